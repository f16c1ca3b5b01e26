//! Block placement, on allocated code: which block follows which, so that the usual path takes few branches.

mod chains;
mod duplication;
mod merging;
mod threading;

use gisel_mir::analysis::ControlFlow;
use gisel_mir::op::*;
use gisel_mir::{Align, Block, Function, Inst, Props};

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
            self.flow.compute(func);
            if !func.frame.has_unique_calls && self.merging.run(func, &self.flow) {
                self.threading.run(func);
                self.flow.compute(func);
            }
            let order = self.chains.order(func, &self.flow);
            func.set_block_order(order);
            if !cx.attributes.optimize_size && !cx.attributes.cold {
                align_loops(func, &self.flow, loop_align);
                if !func.frame.has_unique_calls {
                    duplication::duplicate_indirect_branches(func, &self.flow.cfg);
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

/// Turns a conditional branch around where that spares the jump after it.
pub fn fall_through(func: &mut Function, target: &dyn Target) {
    let mut block = func.entry();
    while let Some(next) = func.next_block(block) {
        if let Some((branch, index, jump)) = two_way_branch(func, block)
            && func.operand(branch, index).as_block() == Some(next)
            && target.invert_branch(func, branch)
        {
            let otherwise = func.operand(jump, 0);
            func.operands_mut(jump)[0] = std::mem::replace(&mut func.operands_mut(branch)[index], otherwise);
        }
        block = next;
    }
}

/// The last conditional branch of a block, the index of its target, and the jump after it.
fn two_way_branch(func: &Function, block: Block) -> Option<(Inst, usize, Inst)> {
    let jump = func.last(block).filter(|&inst| func.opcode(inst) == G_BR)?;
    let branch =
        func.previous(jump).filter(|&inst| func.is(inst, Props::TERMINATOR) && func.opcode(inst).is_target())?;
    Some((branch, func.operands(branch).iter().position(|operand| operand.as_block().is_some())?, jump))
}

/// The jump that ends a block, if it is the block's only terminator.
fn only_jump(func: &Function, block: Block) -> Option<Inst> {
    func.first_terminator(block).filter(|&inst| func.opcode(inst) == G_BR)
}
