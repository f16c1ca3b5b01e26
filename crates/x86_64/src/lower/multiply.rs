//! The vector multiplications that are no single instruction. Most are made of `pmuludq`, which multiplies the even
//! 32-bit lanes into 64 bits each.

use gisel_legalize::Custom;
use gisel_mir::{Function, Inst, Opcode, Reg, operands};

use super::vector::{Vectors, picks};
use crate::feature;
use crate::op::*;

/// How far a factor is followed back.
const MOST_STEPS: usize = 8;

pub fn lower(v: &mut Vectors, inst: Inst) -> Reg {
    let (opcode, [_, lhs, rhs]) = (v.b.func.opcode(inst), v.b.func.regs(inst));
    match (opcode, v.ty.lane_bits()) {
        (G_MUL, 8) => bytes(v, lhs, rhs),
        (G_UMULH, _) => halves_of_products(v, PMULUDQ, lhs, rhs, 1),
        _ if v.has(feature::SSE41) => halves_of_products(v, PMULDQ, lhs, rhs, 1),
        _ => {
            // Read as unsigned, a negative factor adds the other one to the upper half.
            let unsigned = halves_of_products(v, PMULUDQ, lhs, rhs, 1);
            [(lhs, rhs), (rhs, lhs)].into_iter().fold(unsigned, |high, (factor, other)| {
                let negative = v.with_imm(PSRADi, factor, 31);
                let excess = v.binary(PAND, negative, other);
                v.binary(PSUBD, high, excess)
            })
        }
    }
}

/// The lower (0) or upper (1) half of each product of 32-bit lanes.
fn halves_of_products(v: &mut Vectors, multiply: Opcode, lhs: Reg, rhs: Reg, half: i64) -> Reg {
    let [odd_lhs, odd_rhs] = [lhs, rhs].map(|factor| match v.b.func.bits_of(factor) {
        Some(_) => factor,
        None => v.with_imm(PSHUFD, factor, picks([1, 1, 3, 3])),
    });
    let (even, odd) = (v.binary(multiply, lhs, rhs), v.binary(multiply, odd_lhs, odd_rhs));
    let halves = v.op(SHUFPS, operands![even, odd, picks([half, half + 2, half, half + 2])]);
    v.with_imm(PSHUFD, halves, picks([0, 2, 1, 3]))
}

/// A product of 32-bit lanes.
pub fn doublewords(v: &mut Vectors, inst: Inst) -> Custom {
    let (func, [_, lhs, rhs]) = (&*v.b.func, v.b.func.regs(inst));
    let (Some(first), Some(second)) = (signed_words(func, lhs), signed_words(func, rhs)) else {
        return match v.has(feature::SSE41) {
            true => Custom::Legal,
            false => Custom::Value(halves_of_products(v, PMULUDQ, lhs, rhs, 0)),
        };
    };
    // `pmaddwd` adds the products of both words, so one of them is made zero.
    let [(lhs, is_upper), (rhs, _)] = if first.1 == second.1 { [first, second] } else { [(lhs, false), (rhs, false)] };
    let alone = v.and_splat(rhs, 32, if is_upper { 0xFFFF_0000 } else { 0xFFFF });
    Custom::Value(v.binary(PMADDWD, alone, lhs))
}

/// A vector of whose words the 32-bit lanes of `value` are plainly the sign extensions, and whether of the upper ones.
fn signed_words(func: &Function, value: Reg) -> Option<(Reg, bool)> {
    let Some(def) = func.def(value) else {
        return func.bits_of(value).filter(|&bits| i16::try_from(bits as i32).is_ok()).map(|_| (value, false));
    };
    match func.opcode(def) {
        PSRADi | VPSRADiY if func.imm(def, 2) == 16 => {
            let is_raise = |&up: &Inst| matches!(func.opcode(up), PSLLDi | VPSLLDiY) && func.imm(up, 2) == 16;
            let raise = func.def(func.reg(def, 1)).filter(is_raise);
            Some((func.reg(raise.unwrap_or(def), 1), raise.is_none()))
        }
        PSRADi | VPSRADiY if func.imm(def, 2) > 16 => Some((value, false)),
        _ => None,
    }
}

fn bytes(v: &mut Vectors, lhs: Reg, rhs: Reg) -> Reg {
    let products = v.binary(PMULLW, lhs, rhs);
    let even = v.and_splat(products, 16, 0xFF);
    let (odd_lhs, odd_rhs) = (v.with_imm(PSRLWi, lhs, 8), v.and_splat(rhs, 16, 0xFF00));
    let odd = v.binary(PMULLW, odd_lhs, odd_rhs);
    v.binary(POR, even, odd)
}

pub fn quadwords(v: &mut Vectors, inst: Inst) -> Custom {
    let (func, [_, lhs, rhs]) = (&*v.b.func, v.b.func.regs(inst));
    if let (Some(lhs), Some(rhs)) = (signed_halves(func, lhs), signed_halves(func, rhs))
        && v.has(feature::SSE41)
    {
        return Custom::Value(v.binary(PMULDQ, lhs, rhs));
    }
    let is_whole = |factor| !fits_lower_halves(func, factor);
    if is_whole(lhs) && is_whole(rhs) && v.has(feature::AVX512DQ) && (v.ty.bits() == 512 || v.has(feature::AVX512VL)) {
        return Custom::Legal;
    }
    let [low_lhs, low_rhs] = [lhs, rhs].map(|factor| lower_halves(v, factor));
    if v.b.func.bits_of(rhs).is_some_and(|bits| bits as u32 == 0) {
        return Custom::Value(cross_product(v, rhs, low_lhs));
    }
    let mut product = v.binary(PMULUDQ, low_lhs, low_rhs);
    for (factor, other) in [(lhs, low_rhs), (rhs, low_lhs)] {
        if !fits_lower_halves(v.b.func, factor) {
            let cross = cross_product(v, factor, other);
            product = v.binary(PADDQ, product, cross);
        }
    }
    Custom::Value(product)
}

/// What the upper halves of `factor` and the lower ones of `other` add to a product.
fn cross_product(v: &mut Vectors, factor: Reg, other: Reg) -> Reg {
    let upper = match v.b.func.bits_of(factor) {
        Some(bits) => v.splat(64, (bits >> 32) as i64),
        None => v.with_imm(PSRLQi, factor, 32),
    };
    let product = v.binary(PMULUDQ, other, upper);
    v.with_imm(PSLLQi, product, 32)
}

/// A value with the same lower halves, which is all that `pmuludq` reads. It leaves out what only clears the rest.
fn lower_halves(v: &mut Vectors, value: Reg) -> Reg {
    let func = &*v.b.func;
    let Some((source, start @ (0 | 1))) = origin(func, value, 0) else { return value };
    let is_regular = (1..v.ty.lanes()).all(|lane| origin(func, value, 2 * lane) == Some((source, 2 * lane + start)));
    match start {
        0 if is_regular => source,
        1 if is_regular && fits_lower_halves(func, value) => v.with_imm(PSHUFD, source, picks([1, 1, 3, 3])),
        _ => value,
    }
}

/// A value of whose lower halves the lanes of `value` are plainly the sign extensions.
fn signed_halves(func: &Function, value: Reg) -> Option<Reg> {
    let Some(def) = func.def(value) else {
        return func.bits_of(value).filter(|&bits| i32::try_from(bits as i64).is_ok()).map(|_| value);
    };
    let shifted = |inst: Inst, opcodes: [Opcode; 3]| {
        (opcodes.contains(&func.opcode(inst)) && func.imm(inst, 2) == 32).then(|| func.reg(inst, 1))
    };
    match func.opcode(def) {
        G_SEXT | PMOVSXDQ | VPMOVSXDQY => Some(value),
        _ => {
            let raised = shifted(def, [VPSRAQiZ128, VPSRAQiZ256, VPSRAQiZ])?;
            Some(func.def(raised).and_then(|up| shifted(up, [PSLLQi, VPSLLQiY, VPSLLQiZ])).unwrap_or(value))
        }
    }
}

/// Whether the upper half of each 64-bit lane is plainly zero.
fn fits_lower_halves(func: &Function, value: Reg) -> bool {
    (0..func.ty(value).lanes()).all(|lane| origin(func, value, 2 * lane + 1).is_none())
}

/// The vector of the same size, and the 32-bit lane of it, that this lane of `value` is a copy of. `None` is zero.
fn origin(func: &Function, mut value: Reg, mut lane: u32) -> Option<(Reg, u32)> {
    let constant = |vector: Reg, lane: u32| {
        let bytes = func.const_bytes(vector)?;
        Some(u32::from_le_bytes(*bytes.get(4 * lane as usize..)?.first_chunk()?))
    };
    for _ in 0..MOST_STEPS {
        let Some(def) = func.def(value) else { break };
        let (input, is_upper, within) = (|index| func.reg(def, index), lane % 2 == 1, lane % 4);
        let is_long = func.ty(value).lane_bits() == 64;
        let (source, from) = match func.opcode(def) {
            G_BITCAST if func.ty(input(1)).is_vector() => (input(1), lane),
            G_AND if constant(input(2), lane) == Some(0) => return None,
            G_AND if constant(input(2), lane) == Some(u32::MAX) => (input(1), lane),
            G_ZEXT if is_upper && is_long && func.ty(input(1)).lane_bits() <= 32 => return None,
            PMOVZXDQ | VPMOVZXDQY if is_upper => return None,
            PSRLQi | VPSRLQiY | VPSRLQiZ if is_upper && func.imm(def, 2) >= 32 => return None,
            PSHUFD | VPSHUFDY | VPSHUFDZ => (input(1), lane - within + (func.imm(def, 2) as u32 >> (2 * within) & 3)),
            PUNPCKLDQ => (input(1 + usize::from(is_upper)), within / 2),
            PUNPCKHDQ => (input(1 + usize::from(is_upper)), 2 + within / 2),
            VPERMD => match constant(input(1), lane) {
                Some(index) => (input(2), index % 8),
                None => break,
            },
            _ => break,
        };
        if func.ty(source).bits() != func.ty(value).bits() {
            break;
        }
        (value, lane) = (source, from);
    }
    (constant(value, lane) != Some(0)).then_some((value, lane))
}
