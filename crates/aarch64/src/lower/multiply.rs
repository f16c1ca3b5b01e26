//! A product of 64-bit lanes has an instruction only if both factors fit in 32 bits.

use gisel_mir::{Builder, Function, Inst, Reg, Type, operands};

use crate::op::*;

const HALVES: Type = Type::I32.with_lanes(2);

pub fn widening(b: &mut Builder, inst: Inst) -> Option<Reg> {
    let [product, lhs, rhs] = b.func.regs(inst);
    let (opcode, lhs, rhs) = match [lhs, rhs].map(|factor| unsigned_half(b.func, factor)) {
        [Some(lhs), Some(rhs)] => (UMULL_2S, lhs, rhs),
        _ => (SMULL_2S, signed_half(b.func, lhs)?, signed_half(b.func, rhs)?),
    };
    let [lhs, rhs] = [lhs, rhs].map(|factor| b.resize(G_ZEXT, HALVES, factor));
    Some(b.value(opcode, b.ty(product), operands![lhs, rhs]))
}

/// A value with lanes of 32 or 64 bits, whose low 32 bits give those of `factor` when they are extended by zeros.
fn unsigned_half(func: &Function, factor: Reg) -> Option<Reg> {
    let fits = |reg| func.bits_of(reg).is_some_and(|bits| u32::try_from(bits).is_ok());
    let Some(def) = func.def(factor) else { return fits(factor).then_some(factor) };
    match func.opcode(def) {
        G_ZEXT => Some(func.reg(def, 1)),
        G_AND if func.bits_of(func.reg(def, 2)) == Some(u32::MAX.into()) => Some(func.reg(def, 1)),
        G_AND if fits(func.reg(def, 2)) => Some(factor),
        G_LSHR if func.bits_of(func.reg(def, 2)) >= Some(32) => Some(factor),
        UXTL_2S => Some(factor),
        _ => None,
    }
}

/// The same when they are extended by their sign.
fn signed_half(func: &Function, factor: Reg) -> Option<Reg> {
    let fits = |value: i64| i32::try_from(value).is_ok();
    let Some(def) = func.def(factor) else { return func.signed_of(factor).is_some_and(fits).then_some(factor) };
    match func.opcode(def) {
        G_SEXT => Some(func.reg(def, 1)),
        G_ASHR if func.bits_of(func.reg(def, 2)) >= Some(32) => Some(factor),
        SXTL_2S => Some(factor),
        _ => None,
    }
}
