//! The combiner: rewrites generic instructions into fewer or cheaper ones.

mod target;

use gisel_mir::{Function, Legality};

pub use target::*;

/// Keeps its memory between functions.
#[derive(Default)]
pub struct Combiner {}

impl Combiner {
    pub fn run(&mut self, _func: &mut Function, _target: &dyn CombineTarget, _legality: &Legality, _stage: Stage) {}
}
