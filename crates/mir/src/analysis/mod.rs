//! Facts about control flow. Each analysis keeps its memory, and is stale once an edge changes.

mod cfg;
mod dominators;
mod frequency;
mod loops;

pub use cfg::Cfg;
pub use dominators::Dominators;
pub use frequency::Frequencies;
pub use loops::{Loop, Loops};

use crate::{Block, Function, Reg};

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

    /// Leaves the dominators empty, unless the loops cannot be found without them.
    pub fn compute_without_dominators(&mut self, func: &Function) {
        self.cfg.compute(func);
        self.dominators.clear();
        if !self.loops.compute_if_reducible(&self.cfg) {
            self.dominators.compute(&self.cfg);
            self.loops.compute(&self.cfg, &self.dominators);
        }
        self.frequencies.compute(func, &self.cfg, &self.loops);
    }

    /// The one block outside a loop that leads into it, if code can be added at its end.
    pub fn preheader(&self, func: &Function, id: Loop) -> Option<Block> {
        let predecessors = self.cfg.predecessors(self.loops.header(id));
        let mut outside = predecessors.iter().copied().filter(|&block| !self.loops.contains(id, block));
        let block = outside.next().filter(|_| outside.next().is_none())?;
        func.first_terminator(block).is_some_and(|inst| func.def_count(inst) == 0).then_some(block)
    }

    /// Whether `reg` has one value throughout the loop.
    pub fn is_invariant(&self, func: &Function, id: Loop, reg: Reg) -> bool {
        func.def(reg).is_none_or(|def| !self.loops.contains(id, func.block_of(def)))
    }
}

/// Makes `table` hold `len` copies of `value`, in the memory that it has.
#[inline]
pub fn refill<T: Clone>(table: &mut Vec<T>, len: usize, value: T) {
    table.clear();
    table.resize(len, value);
}
