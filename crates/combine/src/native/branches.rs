//! Conditional branches.

use gisel_mir::op::*;
use gisel_mir::sort::sort;
use gisel_mir::{Block, Function, Inst, Reg, Type};
use smallvec::SmallVec;

use crate::rewriter::{Rewrite, Rewriter};

/// The jump that follows a `G_BRCOND`.
fn other_edge(func: &Function, branch: Inst) -> Option<Inst> {
    func.next(branch).filter(|&jump| func.opcode(jump) == G_BR)
}

/// Makes `branch` test `condition`, which is the opposite of its own.
fn invert(cx: &mut Rewriter, branch: Inst, jump: Inst, condition: Reg) {
    cx.change(branch);
    cx.change(jump);
    let (taken, otherwise) = (cx.func.operand(branch, 1), cx.func.operand(jump, 0));
    cx.func.set_reg(branch, 0, condition);
    cx.func.set_operand(branch, 1, otherwise);
    cx.func.set_operand(jump, 0, taken);
}

/// A branch or switch on a constant becomes a jump.
pub fn decided_branch(cx: &mut Rewriter, branch: Inst) -> Option<Rewrite> {
    let (value, block) = (cx.func.reg(branch, 0), cx.func.block_of(branch));
    let bits = cx.func.bits_of(value)?;
    let (target, jump) = if cx.func.opcode(branch) == G_SWITCH {
        let case = cx.func.inputs(branch)[2..].chunks_exact(2).find(|case| case[0].as_reg() == Some(value));
        (case.map_or(cx.func.operand(branch, 1), |case| case[1]), None)
    } else {
        let jump = other_edge(cx.func, branch)?;
        (if bits & 1 != 0 { cx.func.operand(branch, 1) } else { cx.func.operand(jump, 0) }, Some(jump))
    };
    let target = target.as_block()?;
    if cx.func.first_terminator(block) != Some(branch) {
        return None;
    }

    let rewrite = cx.commit(branch)?;
    let mut lost: SmallVec<[Block; 2]> = cx.func.edges(block).map(|edge| edge.0).filter(|&to| to != target).collect();
    sort(&mut lost);
    lost.dedup();
    lost.into_iter().for_each(|successor| cx.func.remove_predecessor(successor, block));
    cx.builder().br(target);
    std::iter::once(branch).chain(jump).for_each(|inst| cx.erase(inst));
    cx.has_lost_edges = true;
    Some(rewrite)
}

pub fn branch_on_not(cx: &mut Rewriter, branch: Inst) -> Option<Rewrite> {
    let [dst, condition, mask] = cx.func.regs(cx.func.def_with(cx.func.reg(branch, 0), G_XOR)?);
    if cx.func.ty(dst) != Type::I1 || cx.func.bits_of(mask) != Some(1) {
        return None;
    }
    let jump = other_edge(cx.func, branch)?;
    let rewrite = cx.commit(branch)?;
    invert(cx, branch, jump, condition);
    Some(rewrite)
}

/// A branch to the next block is inverted, so that its jump is the one that falls through.
pub fn fall_through(cx: &mut Rewriter, branch: Inst) -> Option<Rewrite> {
    if !cx.prefers_fall_through {
        return None;
    }
    let (condition, jump) = (cx.func.reg(branch, 0), other_edge(cx.func, branch)?);
    let next = cx.func.next_block(cx.func.block_of(branch));
    if cx.func.operand(branch, 1).as_block() != next || cx.func.operand(jump, 0).as_block() == next {
        return None;
    }
    let compare = cx.func.def(condition).filter(|&def| matches!(cx.func.opcode(def), G_ICMP | G_FCMP))?;
    if !cx.func.has_one_use(condition) {
        return None;
    }
    let rewrite = cx.commit(branch)?;
    cx.change(compare);
    cx.func.retire_term(condition);
    cx.func.set_operand(compare, 1, cx.predicate(compare, false).inverse().into());
    invert(cx, branch, jump, condition);
    Some(rewrite)
}
