//! Block placement.

use gisel_mir::op::*;
use gisel_mir::*;

use crate::{Context, Target};

#[derive(Default)]
pub struct Placement {}

impl Placement {
    pub fn run(&mut self, func: &mut Function, _cx: Context, target: &dyn Target) {
        fall_through(func, target);
    }
}

/// Turns a conditional branch to the next block around, so that the jump after it is not needed.
fn fall_through(func: &mut Function, target: &dyn Target) {
    let mut block = func.entry();
    while let Some(next) = func.next_block(block) {
        if let Some((branch, jump)) = two_way_branch(func, block)
            && func.inputs(branch).iter().any(|operand| operand.as_block() == Some(next))
        {
            exchange_targets(func, target, branch, jump);
        }
        block = next;
    }
}

/// The last conditional branch of a block, and the jump after it.
fn two_way_branch(func: &Function, block: Block) -> Option<(Inst, Inst)> {
    let jump = func.last(block).filter(|&inst| func.opcode(inst) == G_BR)?;
    let branch =
        func.previous(jump).filter(|&inst| func.is(inst, Props::TERMINATOR) && func.opcode(inst).is_target())?;
    Some((branch, jump))
}

fn exchange_targets(func: &mut Function, target: &dyn Target, branch: Inst, jump: Inst) {
    if target.invert_branch(func, branch)
        && let Some(index) = func.operands(branch).iter().position(|operand| operand.as_block().is_some())
    {
        let otherwise = func.operand(jump, 0);
        func.operands_mut(jump)[0] = std::mem::replace(&mut func.operands_mut(branch)[index], otherwise);
    }
}
