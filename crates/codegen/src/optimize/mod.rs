//! The passes that only `-O2` runs, apart from the combiner and the allocator.

use gisel_mir::{Function, Legality};

use crate::{Context, Target};

#[derive(Default)]
pub struct Optimizer {}

impl Optimizer {
    pub fn shape(&mut self, _func: &mut Function, _target: &dyn Target, _legality: &Legality) {}

    pub fn move_code(&mut self, func: &mut Function, _cx: Context, target: &dyn Target) {
        target.peephole(func);
    }
}
