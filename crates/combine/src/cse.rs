//! Common subexpressions, that lie close together in one block.
//!
//! The optimiser before gisel has shared what pays across blocks. What is left comes from expanding addresses and
//! from legalization: it is cheap, and sharing it from afar would cost a register for longer than it saves.

use gisel_mir::analysis::refill;
use gisel_mir::op::*;
use gisel_mir::{Function, Inst, Props, Reg};

use crate::matcher::RuleInfo;
use crate::rewriter::{Rewrite, Rewriter};

pub static RULE: RuleInfo =
    RuleInfo { name: "common_subexpression", group: "cleanup", file: "src/cse.rs", line: line!() };

const MOST_SLOTS: usize = 1024;

/// The latest instruction for each hash. Entries may be stale, since a hit is checked against the function.
#[derive(Default)]
pub struct Recent {
    slots: Vec<Inst>,
}

impl Recent {
    pub fn reset(&mut self, inst_count: usize) {
        refill(&mut self.slots, (4 * inst_count).next_power_of_two().min(MOST_SLOTS), Inst(0));
    }

    fn exchange(&mut self, hash: u64, inst: Inst) -> Inst {
        let slot = (hash >> 40) as usize & (self.slots.len() - 1);
        std::mem::replace(&mut self.slots[slot], inst)
    }
}

impl Rewriter<'_> {
    /// Merges `inst` with an equal instruction nearby. The one that stays keeps the flags that both had.
    #[inline]
    pub(crate) fn share(&mut self, inst: Inst) -> Option<Rewrite> {
        let func = &*self.func;
        let impure = Props::LOADS | Props::STORES | Props::SIDE_EFFECTS | Props::TERMINATOR | Props::READS_FLAGS;
        let is_computation = func.is(inst, Props::GENERIC) || func.opcode(inst).is_target();
        if !is_computation || func.is(inst, impure | Props::WRITES_FLAGS) {
            return None;
        }
        let mut hash = u64::from(func.opcode(inst).0);
        for reg in func.uses(inst) {
            // A twin would be a second use.
            if reg.is_physical() || func.has_one_use(reg) && !func.is_constant(reg) {
                return None;
            }
            hash = (hash.rotate_left(5) ^ u64::from(reg.0)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        }
        let other = self.state.recent.exchange(hash, inst);
        if other == inst || func.block_of(other) != func.block_of(inst) || !are_twins(func, inst, other) {
            return None;
        }
        let (kept, dropped) = if self.precedes(other, inst) { (other, inst) } else { (inst, other) };
        if kept != other && !self.precedes(inst, other) {
            return None;
        }

        let rewrite = self.begin(&RULE, dropped)?;
        self.state.recent.exchange(hash, kept);
        self.state.trace.touch(self.func, kept);
        self.func.set_flags(kept, self.func.flags(kept) & self.func.flags(dropped));
        let results: smallvec::SmallVec<[Reg; 4]> = self.func.defs(kept).collect();
        self.replace(dropped, &results);
        Some(rewrite)
    }
}

fn are_twins(func: &Function, first: Inst, second: Inst) -> bool {
    let has_equal_inputs = match func.opcode(first) {
        opcode if opcode != func.opcode(second) => false,
        G_SHUFFLE_VECTOR => {
            func.uses(first).eq(func.uses(second)) && func.shuffle_mask(first) == func.shuffle_mask(second)
        }
        _ => func.inputs(first) == func.inputs(second),
    };
    has_equal_inputs && func.defs(first).map(|reg| func.ty(reg)).eq(func.defs(second).map(|reg| func.ty(reg)))
}
