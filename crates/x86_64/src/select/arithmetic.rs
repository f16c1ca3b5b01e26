//! Integer operations that use fixed registers or the flags.

use gisel_codegen::select::Selector;
use gisel_mir::{Inst, operands};

use super::{by_length, by_width};
use crate::address::Address;
use crate::machine::Condition;
use crate::op::*;

pub fn divide(s: &mut Selector, root: Inst) {
    let opcode = s.func.opcode(root);
    let (first, defs) = (s.func.reg(root, 0), s.func.def_count(root));
    let (ty, dividend, divisor) = (s.func.ty(first), s.func.reg(root, defs), s.func.reg(root, defs + 1));
    let results = match opcode {
        G_SDIV | G_UDIV => [first, s.func.new_reg(ty)],
        G_SREM | G_UREM => [s.func.new_reg(ty), first],
        _ => s.func.regs(root),
    };
    let is_signed = matches!(opcode, G_SDIV | G_SREM | G_SDIVREM);
    let is_hot = s.cx.options.optimize && !s.cx.attributes.optimize_size && !s.cx.attributes.cold;
    let mut b = s.builder();
    let (form, high) = if is_hot && ty.bits() == 64 && [dividend, divisor].iter().all(|&reg| !b.func.is_undef(reg)) {
        let both = b.binary(OR64rr, dividend, divisor);
        (if is_signed { IDIV_SHORTCUT } else { DIV_SHORTCUT }, b.value(SHR64ri, ty, operands![both, 32]))
    } else if is_signed {
        (by_length(ty, IDIV32, IDIV64), b.value(by_length(ty, CDQ, CQO), ty, operands![dividend]))
    } else {
        (by_length(ty, DIV32, DIV64), b.int(ty, 0))
    };
    b.inst(form, &results, operands![dividend, high, divisor]);
}

pub fn with_overflow(s: &mut Selector, root: Inst) {
    let (opcode, [result, overflow, lhs, rhs]) = (s.func.opcode(root), s.func.regs(root));
    let ty = s.func.ty(result);
    let immediate = s.func.signed_of(rhs).filter(|&value| i32::try_from(value).is_ok());
    let mut b = s.builder();
    if matches!(opcode, G_UADDE | G_SADDE | G_USUBE | G_SSUBE) {
        b.inst(BT32i, &[], operands![b.func.reg(root, 4), 0]);
    }
    let forms = match opcode {
        G_UADDO | G_SADDO => {
            by_width(ty, [[ADD8rr, ADD8ri], [ADD16rr, ADD16ri], [ADD32rr, ADD32ri], [ADD64rr, ADD64ri]])
        }
        G_USUBO | G_SSUBO => {
            by_width(ty, [[SUB8rr, SUB8ri], [SUB16rr, SUB16ri], [SUB32rr, SUB32ri], [SUB64rr, SUB64ri]])
        }
        G_UADDE | G_SADDE => [by_length(ty, ADC32rr, ADC64rr), by_length(ty, ADC32ri, ADC64ri)],
        G_USUBE | G_SSUBE => [by_length(ty, SBB32rr, SBB64rr), by_length(ty, SBB32ri, SBB64ri)],
        _ => [by_length(ty, IMUL32rr, IMUL64rr), by_length(ty, IMUL32ri, IMUL64ri)],
    };
    match immediate {
        _ if opcode == G_UMULO => {
            let high = b.func.new_reg(ty);
            b.inst(by_length(ty, MULWIDE32, MULWIDE64), &[result, high], operands![lhs, rhs])
        }
        Some(value) => b.inst(forms[1], &[result], operands![lhs, value]),
        None => b.inst(forms[0], &[result], operands![lhs, rhs]),
    };
    if b.func.use_count(overflow) > 0 {
        let carries = matches!(opcode, G_UADDO | G_USUBO | G_UADDE | G_USUBE);
        b.inst(SETCC, &[overflow], operands![if carries { Condition::Below } else { Condition::Overflow }]);
    }
}

/// Multiplies by 3, 5 or 9 times a power of two, one cycle sooner than `imul`.
pub fn multiply_by_sum_and_shift(s: &mut Selector, root: Inst) -> bool {
    let [result, value, factor] = s.func.regs(root);
    let Some(factor) = s.func.signed_of(factor).filter(|&factor| factor > 0 && factor % 2 == 0) else { return false };
    let (ty, odd) = (s.func.ty(result), factor >> factor.trailing_zeros());
    let suits = !ty.is_vector() && ty.bits() >= 32 && matches!(odd, 3 | 5 | 9);
    if !suits || s.cx.attributes.optimize_size || s.func.is_constant(value) {
        return false;
    }
    let mut b = s.builder();
    let address = Address { index: value, shift: odd.ilog2() as u8, ..Address::at(value) };
    let sum = b.value(by_length(ty, LEA32, LEA64), ty, &address.operands());
    b.inst(by_length(ty, SHL32ri, SHL64ri), &[result], operands![sum, i64::from(factor.trailing_zeros())]);
    true
}

pub fn absolute(s: &mut Selector, root: Inst) {
    let [result, value] = s.func.regs(root);
    let (ty, mut b) = (s.func.ty(result), s.builder());
    let negated = b.value(by_length(ty, NEG32r, NEG64r), ty, operands![value]);
    b.inst(by_length(ty, CMOV32, CMOV64), &[result], operands![negated, value, Condition::Sign]);
}
