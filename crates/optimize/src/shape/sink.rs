//! Moves a computation down to the block that needs it: it then runs less often, or can be folded into its user.

use gisel_mir::analysis::{ControlFlow, refill};
use gisel_mir::op::*;
use gisel_mir::{Block, Function, Inst, Props};

use super::may_change_memory;

/// A value with more users than this is needed nearly everywhere.
const MOST_USERS: u32 = 8;
/// Nor is it moved for users that are more levels of the dominator tree apart.
const FARTHEST_USERS: usize = 64;
/// How much rarer the destination must be, for a move that keeps more registers live.
const RARER: f32 = 0.9;
/// A load passes at most this many branches.
const FARTHEST_LOAD: usize = 8;

#[derive(Default)]
pub struct Sinking {
    /// By block, once a load has asked: whether it may change memory.
    changes_memory: Vec<Option<bool>>,
}

impl Sinking {
    pub fn run(&mut self, func: &mut Function, flow: &ControlFlow) {
        refill(&mut self.changes_memory, func.block_count(), None);
        for &block in flow.cfg.reverse_postorder() {
            if flow.cfg.successors(block).is_empty() {
                continue;
            }
            let mut memory_changes_later = false;
            let mut cursor = func.last(block);
            while let Some(inst) = cursor {
                cursor = func.previous(inst);
                if func.has_effect(inst) {
                    memory_changes_later |= may_change_memory(func, inst);
                } else if func.def_count(inst) == 1
                    && func.is(inst, Props::GENERIC)
                    && !(memory_changes_later && func.is(inst, Props::LOADS))
                    && let Some(to) = destination(func, flow, inst)
                    && (!func.is(inst, Props::LOADS) || self.keeps_memory(func, flow, block, to))
                {
                    func.move_to(inst, func.start_of(to));
                }
            }
        }
    }

    /// Whether only one path leads from `from` to `to`, and the blocks between them leave memory as it is.
    fn keeps_memory(&mut self, func: &Function, flow: &ControlFlow, from: Block, mut to: Block) -> bool {
        for _ in 0..FARTHEST_LOAD {
            let &[above] = flow.cfg.predecessors(to) else { return false };
            if above == from {
                return true;
            }
            let changes_memory = || func.insts(above).any(|inst| may_change_memory(func, inst));
            if *self.changes_memory[above.index()].get_or_insert_with(changes_memory) {
                return false;
            }
            to = above;
        }
        false
    }
}

fn destination(func: &Function, flow: &ControlFlow, inst: Inst) -> Option<Block> {
    let (result, home) = (func.reg(inst, 0), func.block_of(inst));
    if func.use_count(result) > MOST_USERS {
        return None;
    }
    let mut common = None;
    for (user, index) in func.users(result) {
        let needed_in =
            if func.opcode(user) == G_PHI { func.operand(user, index + 1).as_block()? } else { func.block_of(user) };
        if needed_in == home {
            return None;
        }
        common = Some(flow.dominators.common(common.unwrap_or(needed_in), needed_in, FARTHEST_USERS)?);
    }
    let to = common.filter(|&to| to != home && !func.info(to).is_landing_pad)?;
    // Out of a loop, the operands would have to outlive the values that replace them.
    if flow.loops.innermost(to) != flow.loops.innermost(home) {
        return None;
    }
    let ratio = flow.frequencies.of(to) / flow.frequencies.of(home);
    let registers = func.uses(inst).filter(|&reg| !func.is_constant(reg)).count();
    let is_next = flow.cfg.predecessors(to) == [home];
    (registers <= 1 && ratio <= 1.001 || is_next && ratio < RARER).then_some(to)
}
