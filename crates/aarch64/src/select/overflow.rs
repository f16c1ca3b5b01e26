//! Sums that give or take a carry.

use gisel_codegen::select::Selector;
use gisel_mir::{Inst, Opcode, Operand, operands};

use super::{by_length, is_arithmetic};
use crate::condition::Condition;
use crate::op::*;

pub fn select(s: &mut Selector, root: Inst) {
    let (opcode, [result, overflow, lhs, rhs]) = (s.func.opcode(root), s.func.regs(root));
    let (ty, adds) = (s.func.ty(result), matches!(opcode, G_UADDO | G_SADDO | G_UADDE | G_SADDE));
    let pick = |adding: [Opcode; 2], subtracting| {
        let [word, double] = if adds { adding } else { subtracting };
        by_length(ty, word, double)
    };
    let mut b = s.builder();
    let (form, rhs) = match b.func.signed_of(rhs) {
        _ if matches!(opcode, G_UADDE | G_SADDE | G_USUBE | G_SSUBE) => {
            b.inst(if adds { SET_CARRY } else { SET_BORROW }, &[], operands![b.func.reg(root, 4)]);
            (pick([ADCSW, ADCSX], [SBCSW, SBCSX]), rhs.into())
        }
        Some(value) if is_arithmetic(value) => (pick([ADDSWri, ADDSXri], [SUBSWri, SUBSXri]), Operand::Imm(value)),
        _ => (pick([ADDSWrr, ADDSXrr], [SUBSWrr, SUBSXrr]), rhs.into()),
    };
    b.inst(form, &[result], operands![lhs, rhs]);
    if b.func.use_count(overflow) > 0 {
        let condition = match opcode {
            G_UADDO | G_UADDE => Condition::Hs,
            G_USUBO | G_USUBE => Condition::Lo,
            _ => Condition::Vs,
        };
        b.inst(CSETW, &[overflow], operands![condition]);
    }
}
