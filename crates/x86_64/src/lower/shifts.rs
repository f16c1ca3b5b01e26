//! Vector shifts. SSE moves all lanes by one count, has no shift of bytes, and no arithmetic one of 64-bit lanes.

use gisel_mir::{Inst, Opcode, Reg, operands};

use super::avx512::masks;
use super::vector::{Vectors, picks};
use crate::feature;
use crate::op::*;

#[derive(Clone, Copy)]
enum Count {
    Immediate(i64),
    /// In the low 64 bits of a vector register.
    Register(Reg),
    PerLane(Reg),
}

pub fn lower(v: &mut Vectors, inst: Inst) -> Option<Reg> {
    let (opcode, [_, src, counts]) = (v.b.func.opcode(inst), v.b.func.regs(inst));
    let bits = v.ty.lane_bits();
    if let Some(count) = v.b.func.bits_of(counts) {
        return Some(shift(v, opcode, src, Count::Immediate((count % u128::from(bits)) as i64)));
    }
    if v.ty.bits() == 512 && bits == 8 {
        return None;
    }
    if bits == 16 && masks::are_taken_by(v.b.func, v.ty) || bits >= 32 && v.has(feature::AVX2) {
        return Some(shift(v, opcode, src, Count::PerLane(counts)));
    }
    if opcode == G_SHL && matches!(bits, 16 | 32) && v.b.func.is_constant(counts) {
        let bytes = v.b.func.const_bytes(counts)?;
        let factors = v.constant(bits, |lane| 1 << (u32::from(bytes[lane * bits as usize / 8]) % bits));
        return Some(v.b.mul(src, factors));
    }
    match bits {
        64 => {
            let upper = v.with_imm(PSHUFD, counts, picks([2, 3, 2, 3]));
            let [low, high] = [counts, upper].map(|count| shift(v, opcode, src, Count::Register(count)));
            Some(v.binary(MOVSD, high, low))
        }
        32 => Some(four_counts(v, opcode, src, counts)),
        _ => Some(bit_by_bit(v, opcode, src, counts)),
    }
}

fn shift(v: &mut Vectors, opcode: Opcode, src: Reg, count: Count) -> Reg {
    let bits = v.ty.lane_bits();
    if opcode == G_ASHR && (bits == 8 || bits == 64 && !masks::are_taken_by(v.b.func, v.ty)) {
        // Subtracting the shifted sign bit spreads it upwards.
        let sign = match count {
            Count::Immediate(count) => v.splat(bits, 1 << (i64::from(bits) - 1 - count)),
            _ => {
                let sign = v.splat(bits, 1 << (bits - 1));
                shift(v, G_LSHR, sign, count)
            }
        };
        let shifted = shift(v, G_LSHR, src, count);
        let flipped = v.binary(PXOR, shifted, sign);
        return v.binary(if bits == 8 { PSUBB } else { PSUBQ }, flipped, sign);
    }
    let pick = |left, logical, arithmetic| match opcode {
        G_SHL => v.by_lane(left),
        G_LSHR => v.by_lane(logical),
        _ => v.by_lane(arithmetic),
    };
    match count {
        Count::Immediate(1) if opcode == G_SHL => v.binary(v.by_lane([PADDB, PADDW, PADDD, PADDQ]), src, src),
        Count::Immediate(count) => {
            let (left, logical) = ([PSLLWi, PSLLWi, PSLLDi, PSLLQi], [PSRLWi, PSRLWi, PSRLDi, PSRLQi]);
            let shifted = v.with_imm(pick(left, logical, [PSRAWi, PSRAWi, PSRADi, VPSRAQiZ128]), src, count);
            let kept = if opcode == G_SHL { 0xFF << count } else { 0xFF >> count };
            if bits == 8 { v.and_splat(shifted, 8, kept) } else { shifted }
        }
        Count::Register(count) => {
            v.binary(pick([PSLLW, PSLLW, PSLLD, PSLLQ], [PSRLW, PSRLW, PSRLD, PSRLQ], [PSRAD; 4]), src, count)
        }
        Count::PerLane(counts) => {
            let (left, logical) =
                ([VPSLLVWZ128, VPSLLVWZ128, VPSLLVD, VPSLLVQ], [VPSRLVWZ128, VPSRLVWZ128, VPSRLVD, VPSRLVQ]);
            v.binary(pick(left, logical, [VPSRAVWZ128, VPSRAVWZ128, VPSRAVD, VPSRAVQZ128]), src, counts)
        }
    }
}

/// Shifts the whole vector by each lane's count, and takes one lane from each result.
fn four_counts(v: &mut Vectors, opcode: Opcode, src: Reg, counts: Reg) -> Reg {
    let zeros = v.splat(32, 0);
    let (first, second) = (v.binary(PUNPCKLDQ, counts, zeros), v.with_imm(PSRLQi, counts, 32));
    let (third, fourth) = (v.binary(PUNPCKHDQ, counts, zeros), v.with_imm(PSRLDQ, counts, 12));
    let [a, b, c, d] = [first, second, third, fourth].map(|count| shift(v, opcode, src, Count::Register(count)));
    let (low, high) = (v.binary(PUNPCKLQDQ, a, b), v.binary(PUNPCKHQDQ, c, d));
    v.op(SHUFPS, operands![low, high, picks([0, 3, 0, 3])])
}

/// Shifts by 1, 2, 4 and 8 in the lanes whose counts have that bit.
fn bit_by_bit(v: &mut Vectors, opcode: Opcode, src: Reg, counts: Reg) -> Reg {
    let bits = v.ty.lane_bits();
    (0..bits.ilog2()).fold(src, |value, bit| {
        let step = v.splat(bits, 1 << bit);
        let (present, shifted) = (v.binary(PAND, counts, step), shift(v, opcode, value, Count::Immediate(1 << bit)));
        let mask = v.binary(if bits == 8 { PCMPEQB } else { PCMPEQW }, present, step);
        v.merge(mask, shifted, value)
    })
}
