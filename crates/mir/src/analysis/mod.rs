//! Facts about control flow. Each analysis keeps its memory, and is stale once an edge changes.

mod cfg;
mod dominators;
mod frequency;
mod loops;

pub use cfg::Cfg;
pub use dominators::Dominators;
pub use frequency::Frequencies;
pub use loops::{Loop, Loops};

use crate::Function;

/// All the analyses, for passes that weigh their decisions by where time is spent.
#[derive(Default)]
pub struct ControlFlow {
    pub cfg: Cfg,
    pub dominators: Dominators,
    pub loops: Loops,
    pub frequencies: Frequencies,
}

impl ControlFlow {
    pub fn compute(&mut self, func: &Function) {
        self.cfg.compute(func);
        self.dominators.compute(&self.cfg);
        self.loops.compute(&self.cfg, &self.dominators);
        self.frequencies.compute(func, &self.cfg, &self.loops);
    }
}

/// Makes `table` hold `len` copies of `value`, in the memory that it has.
#[inline]
pub fn refill<T: Clone>(table: &mut Vec<T>, len: usize, value: T) {
    table.clear();
    table.resize(len, value);
}
