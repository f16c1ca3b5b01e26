//! A cheap guess at how often each block runs. Front ends keep a loop's blocks together, so each backward branch is
//! taken to close a loop.

use gisel_mir::analysis::refill;
use gisel_mir::{Block, Function, Operand, Props};

/// A loop is taken to run two to this power times.
const TRIP_BITS: u32 = 3;
const DEEPEST: u32 = 5;

#[derive(Clone, Copy, Default)]
struct BlockHeat {
    is_seen: bool,
    /// The last block that branches back to this one.
    latch: Option<Block>,
    loops_closed: u32,
    weight: u32,
}

#[derive(Default)]
pub(super) struct Heat(Vec<BlockHeat>);

impl Heat {
    pub fn forget(&mut self) {
        self.0.clear();
    }

    /// Keeps what it knows of `func` unless that has got more blocks.
    pub fn compute(&mut self, func: &Function) {
        if self.0.len() == func.block_count() {
            return;
        }
        refill(&mut self.0, func.block_count(), BlockHeat::default());
        let mut has_loops = false;
        for block in func.blocks() {
            self.0[block.index()] = BlockHeat { is_seen: true, weight: 1, ..BlockHeat::default() };
            let mut cursor = func.last(block);
            while let Some(terminator) = cursor.filter(|&inst| func.is(inst, Props::TERMINATOR)) {
                for operand in func.operands(terminator) {
                    if let Operand::Block(to, _) = *operand
                        && self.0[to.index()].is_seen
                    {
                        (self.0[to.index()].latch, has_loops) = (Some(block), true);
                    }
                }
                cursor = func.previous(terminator);
            }
        }
        if !has_loops {
            return;
        }
        let mut depth = 0;
        for block in func.blocks() {
            if let Some(latch) = self.0[block.index()].latch {
                self.0[latch.index()].loops_closed += 1;
                depth += 1;
            }
            let heat = &mut self.0[block.index()];
            heat.weight = 1 << (TRIP_BITS * DEEPEST.min(depth));
            depth -= heat.loops_closed;
        }
    }

    #[inline]
    pub fn of(&self, block: Block) -> u32 {
        self.0[block.index()].weight
    }
}
