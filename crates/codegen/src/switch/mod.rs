//! Switch lowering.

use gisel_mir::Function;

#[derive(Default)]
pub struct SwitchLowering {}

impl SwitchLowering {
    pub fn run(&mut self, _func: &mut Function, _optimize: bool, _jump_tables: bool) {}
}
