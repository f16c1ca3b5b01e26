//! Ends the life of a pointer's or counter's old value at its step, as in `*p++`. One register then holds both values,
//! and the phi that joins them needs no copy.

use gisel_mir::op::*;
use gisel_mir::{Function, Inst, IntPredicate, Operand, Position, Props, Reg};

/// How far a step may move down. The limit keeps the pass linear.
const DISTANCE: usize = 48;

/// Whether the instruction adds a constant.
#[inline]
pub fn is_step(func: &Function, inst: Inst) -> bool {
    matches!(func.opcode(inst), G_ADD | G_PTR_ADD) && func.is_constant(func.reg(inst, 2))
}

pub fn delay(func: &mut Function) {
    for step in (0..func.inst_count()).map(Inst::new) {
        if !is_step(func, step) || func.is_erased(step) {
            continue;
        }
        let [new, old] = func.regs(step);
        let Some(phi) = func.def_with(old, G_PHI).filter(|_| !func.has_one_use(old)) else { continue };
        if let Some(after) = last_use_of_old_value(func, step).and_then(|last| func.next(last)) {
            func.move_to(step, Position::Before(after));
        }
        if func.uses(phi).take(DISTANCE).any(|input| input == new) {
            test_new_value(func, step);
        }
    }
}

/// Among the instructions between `step` and the first use of its result. An access takes a step into its address.
fn last_use_of_old_value(func: &Function, step: Inst) -> Option<Inst> {
    let [new, old] = func.regs(step);
    let is_old = |reg: Reg| reg == old || func.def_with(reg, G_PTR_ADD).is_some_and(|sum| func.reg(sum, 1) == old);
    std::iter::successors(func.next(step), |&inst| func.next(inst))
        .take(DISTANCE)
        .take_while(|&inst| !func.is(inst, Props::TERMINATOR) && func.uses(inst).all(|reg| reg != new))
        .filter(|&inst| func.uses(inst).any(is_old))
        .last()
}

/// Selection puts a comparison at its branch, below the step. So `old == k` becomes `new == k + amount`.
fn test_new_value(func: &mut Function, step: Inst) {
    let [new, old, amount] = func.regs(step);
    let Some((branch, _)) = func.two_way_branch(func.block_of(step)) else { return };
    let condition = func.reg(branch, 0);
    let Some(test) = func.def_with(condition, G_ICMP).filter(|_| func.has_one_use(condition)) else { return };
    let is_equality = matches!(func.operand(test, 1), Operand::IntPredicate(IntPredicate::Eq | IntPredicate::Ne));
    if is_equality
        && func.reg(test, 2) == old
        && func.opcode(step) == G_ADD
        && func.ty(new).bits() <= 64
        && let (Some(limit), Some(amount)) = (func.signed_of(func.reg(test, 3)), func.signed_of(amount))
    {
        let limit = func.const_int(func.ty(new), limit.wrapping_add(amount));
        // The last step may wrap, now that something reads its result.
        func.set_flags(step, Default::default());
        func.set_flags(test, Default::default());
        func.move_to(test, Position::Before(branch));
        func.set_reg(test, 2, new);
        func.set_reg(test, 3, limit);
    }
}
