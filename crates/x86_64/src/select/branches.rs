//! What the patterns for conditions cannot say.

use gisel_codegen::select::Selector;
use gisel_mir::{FloatPredicate, Inst, Operand, Reg, Type, operands};

use crate::op::*;

/// Whether `condition` is a comparison that only the root needs, and that one condition answers.
pub fn is_lone_comparison(s: &Selector, condition: Reg) -> bool {
    s.func.def(condition).filter(|&def| s.can_absorb(def)).is_some_and(|def| match s.func.opcode(def) {
        G_ICMP => true,
        G_FCMP => !matches!(s.func.operand(def, 1), Operand::FloatPredicate(FloatPredicate::Oeq | FloatPredicate::Une)),
        _ => false,
    })
}

/// Two jumps can test that either of two conditions holds, but not that both do. So a branch on the equality of floats
/// changes places with the jump after it, which a pattern cannot see.
#[inline]
pub fn avoid_float_equality(s: &mut Selector, branch: Inst) {
    let Some(compare) = s.func.def_with(s.func.reg(branch, 0), G_FCMP) else { return };
    let ([_, Operand::FloatPredicate(FloatPredicate::Oeq), lhs, rhs], Some(jump)) =
        (s.func.operands(compare), s.func.next(branch))
    else {
        return;
    };
    let inputs = *operands![FloatPredicate::Une, *lhs, *rhs];
    let differs = s.builder().value(G_FCMP, Type::I1, &inputs);
    s.func.set_reg(branch, 0, differs);
    let (taken, other) = (s.func.operand(branch, 1), s.func.operand(jump, 0));
    (s.func.operands_mut(branch)[1], s.func.operands_mut(jump)[0]) = (other, taken);
    if s.func.is_dead(compare) {
        s.func.erase(compare);
    }
}
