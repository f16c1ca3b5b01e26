//! Block placement, on allocated code: which block follows which, so that the usual path takes few branches.

mod chains;
mod duplication;
mod merging;
mod threading;

use gisel_mir::analysis::ControlFlow;
use gisel_mir::op::*;
use gisel_mir::{Align, Block, Function, GUESSED_WEIGHT_TOTAL, Inst, Operand, Props};

use crate::{Context, Target};

/// A loop is aligned if it runs this many times for each entry to the function, and for each run of the padding.
const LEAST_TRIPS: f32 = 4.0;

#[derive(Default)]
pub struct Placement {
    flow: ControlFlow,
    threading: threading::Threading,
    merging: merging::TailMerging,
    chains: chains::Chains,
}

impl Placement {
    pub fn run(&mut self, func: &mut Function, cx: Context, loop_align: Align) {
        if func.next_block(func.entry()).is_some() {
            self.threading.run(func);
            self.flow.compute_without_dominators(func);
            if !func.frame.has_unique_calls && self.merging.run(func, &self.flow) {
                self.threading.run(func);
                self.flow.compute_without_dominators(func);
            }
            let order = self.chains.order(func, &self.flow);
            func.set_block_order(order);
            weigh_far_branches(func, &self.flow);
            if !cx.attributes.optimize_size && !cx.attributes.cold {
                if loop_align > Align::ONE {
                    align_loops(func, &self.flow, loop_align);
                }
                if !func.frame.has_unique_calls {
                    duplication::duplicate_indirect_branches(func, &self.flow);
                }
            }
        }
    }
}

/// Where neither target of a branch follows it, tells [`fall_through`] which is the likelier.
fn weigh_far_branches(func: &mut Function, flow: &ControlFlow) {
    for &block in flow.cfg.reverse_postorder() {
        let next = func.next_block(block);
        if let &[first, second] = flow.cfg.successors(block)
            && next != Some(first)
            && next != Some(second)
            && let Some(jump) = func.last(block).filter(|&inst| func.opcode(inst) == G_BR)
            && let Some((branch, index)) = branch_before(func, jump)
        {
            for (inst, index) in [(branch, index), (jump, 0)] {
                if let Operand::Block(to, weight) = &mut func.operands_mut(inst)[index] {
                    let share = flow.frequencies.probabilities(&flow.cfg, block)[usize::from(*to == second)];
                    *weight = (share * GUESSED_WEIGHT_TOTAL as f32) as u32;
                }
            }
        }
    }
}

/// Aligns the block of each hot innermost loop that comes first in the layout.
fn align_loops(func: &mut Function, flow: &ControlFlow, align: Align) {
    let ControlFlow { cfg, loops, frequencies, .. } = flow;
    for id in loops.all() {
        let is_inside = |block: &Block| loops.innermost(*block) == Some(id);
        if !loops.blocks(id).iter().all(is_inside) {
            continue;
        }
        let upward = std::iter::successors(Some(loops.header(id)), |&block| func.previous_block(block));
        let Some(top) = upward.take_while(is_inside).last() else { continue };
        let falling_in = func.previous_block(top).map_or(0.0, |above| frequencies.of_edge(cfg, above, top));
        if frequencies.of(top) >= LEAST_TRIPS * falling_in.max(0.25) {
            func.info_mut(top).align = align;
        }
    }
}

/// Turns a conditional branch around where that spares the jump after it, always or more often than not.
pub fn fall_through(func: &mut Function, target: &dyn Target) {
    let mut cursor = Some(func.entry());
    while let Some(block) = cursor {
        cursor = func.next_block(block);
        if let Some(jump) = func.last(block).filter(|&inst| func.opcode(inst) == G_BR)
            && let otherwise @ Operand::Block(other, other_weight) = func.operand(jump, 0)
            && cursor != Some(other)
            && let Some((branch, index)) = branch_before(func, jump)
            && let Operand::Block(taken, weight) = func.operand(branch, index)
            && (cursor == Some(taken) || other_weight > weight)
            && target.invert_branch(func, branch)
        {
            func.operands_mut(jump)[0] = std::mem::replace(&mut func.operands_mut(branch)[index], otherwise);
        }
    }
}

/// The conditional branch before a jump, and the index of its target.
#[inline]
fn branch_before(func: &Function, jump: Inst) -> Option<(Inst, usize)> {
    let branch =
        func.previous(jump).filter(|&inst| func.opcode(inst).is_target() && func.is(inst, Props::TERMINATOR))?;
    Some((branch, func.operands(branch).iter().position(|operand| operand.as_block().is_some())?))
}

/// The jump that ends a block, if it is the block's only terminator.
pub(crate) fn only_jump(func: &Function, block: Block) -> Option<Inst> {
    func.first_terminator(block).filter(|&inst| func.opcode(inst) == G_BR)
}
