//! The second operands that arithmetic can shift or extend on the way.

use gisel_codegen::select::Selector;
use gisel_mir::op::*;
use gisel_mir::{Function, Operand, Reg, Type};

use crate::memory::extension::{SIGNED, ZERO_WORD};

/// `reg` as another value shifted left by a constant.
pub fn left_shift(func: &Function, reg: Reg) -> Option<(Reg, i64)> {
    let def = func.def(reg).filter(|&def| matches!(func.opcode(def), G_SHL | G_MUL))?;
    let number = func.bits_of(func.reg(def, 2))?;
    let amount =
        if func.opcode(def) == G_SHL { number } else { number.is_power_of_two().then(|| number.ilog2())?.into() };
    (amount < func.ty(reg).bits().into()).then(|| (func.reg(def, 1), amount as i64))
}

/// `reg` as the low bits of another value, with their number and whether they are extended by their sign.
pub fn extension(func: &Function, reg: Reg) -> Option<(Reg, u32, bool)> {
    let def = func.def(reg)?;
    let (bits, is_signed) = match func.opcode(def) {
        opcode @ (G_ZEXT | G_SEXT) => (func.ty(func.reg(def, 1)).bits(), opcode == G_SEXT),
        G_SEXT_INREG => (func.imm(def, 2) as u32, true),
        G_AND => {
            (func.bits_of(func.reg(def, 2)).filter(|&mask| mask != 0 && mask & (mask + 1) == 0)?.count_ones(), false)
        }
        _ => return None,
    };
    let source = func.reg(def, 1);
    // A load extends for free.
    let is_load = func.def_with(source, G_LOAD).is_some() && func.has_one_use(source) && func.opcode(def) != G_AND;
    (bits < func.ty(reg).bits() && !is_load).then_some((source, bits, is_signed))
}

/// An extension that another instruction can make, with its encoding.
fn encoded_extension(s: &Selector, reg: Reg) -> Option<(Reg, i64)> {
    let (source, bits, is_signed) = extension(s.func, reg).filter(|found| matches!(found.1, 8 | 16 | 32))?;
    let is_near = s.func.has_one_use(reg) || s.func.block_of(s.func.def(reg)?) == s.func.block_of(s.root);
    is_near.then(|| (source, i64::from(bits.ilog2() - 3) + if is_signed { SIGNED } else { 0 }))
}

pub fn word_extension(s: &Selector, reg: Reg) -> Option<(Reg, i64)> {
    encoded_extension(s, reg).filter(|found| found.1 & !SIGNED == ZERO_WORD)
}

pub fn shifted<const ROTATES: bool>(s: &mut Selector, reg: Reg) -> Option<[Operand; 3]> {
    let def = s.func.def(reg).filter(|&def| s.can_absorb(def))?;
    let kind = match s.func.opcode(def) {
        G_LSHR => 1,
        G_ASHR => 2,
        G_ROTR | G_ROTL if ROTATES => 3,
        _ => return left_shift(s.func, reg).map(|(source, amount)| [source.into(), 0.into(), amount.into()]),
    };
    let amount = s.imm_at(def, 2)?;
    let amount = if s.func.opcode(def) == G_ROTL { amount.wrapping_neg() } else { amount };
    Some([s.func.reg(def, 1).into(), kind.into(), (amount & i64::from(s.func.ty(reg).bits() - 1)).into()])
}

pub fn extended(s: &mut Selector, reg: Reg) -> Option<[Operand; 3]> {
    let shift = left_shift(s.func, reg).filter(|&(_, amount)| amount <= 4 && s.func.has_one_use(reg));
    let (reg, amount) = shift.unwrap_or((reg, 0));
    encoded_extension(s, reg).map(|(source, extension)| [source.into(), extension.into(), amount.into()])
}

/// A shift reads only the low bits of its amount.
pub fn amount<const BITS: u32>(s: &mut Selector, mut reg: Reg) -> Option<[Operand; 1]> {
    while let Some((source, ..)) = extension(s.func, reg).filter(|found| found.1 >= BITS.ilog2()) {
        reg = source;
    }
    Some([reg.into()])
}

/// A 64-bit factor that is the extension of a word.
pub fn word<const IS_SIGNED: bool>(s: &mut Selector, reg: Reg) -> Option<[Operand; 1]> {
    if let Some(value) = s.func.signed_of(reg) {
        let fits = if IS_SIGNED { i32::try_from(value).is_ok() } else { u32::try_from(value).is_ok() };
        return fits.then(|| [s.func.const_int(Type::I32, value).into()]);
    }
    extension(s.func, reg)
        .filter(|&(_, bits, is_signed)| bits == 32 && is_signed == IS_SIGNED)
        .map(|found| [found.0.into()])
}
