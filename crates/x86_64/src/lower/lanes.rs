//! Moves values into and out of vector lanes, and converts the low lanes of a vector.

use gisel_legalize::Custom;
use gisel_mir::{Builder, Inst, Opcode, Reg, SimpleType, Type, operands};

use super::avx512::masks;
use super::vector::{Vectors, picks, retype};
use crate::feature;
use crate::op::*;

/// The lane that a constant index names.
fn lane_of(v: &Vectors, index: Reg) -> Option<i64> {
    v.b.func.signed_of(index).filter(|lane| (0..v.ty.lanes().into()).contains(lane))
}

pub fn extract(v: &mut Vectors, inst: Inst) -> Option<Reg> {
    let [_, src, index] = v.b.func.regs(inst);
    let (lane, per_half) = (lane_of(v, index)?, i64::from(128 / v.ty.lane_bits()));
    let src = if v.is_wide() { v.half(src, lane >= per_half) } else { src };
    Some(extract_lane(&mut v.narrow(), src, lane % per_half))
}

fn extract_lane(v: &mut Vectors, src: Reg, lane: i64) -> Reg {
    let (element, bits) = (v.ty.element(), v.ty.lane_bits());
    if element.is_float() || bits >= 32 && (lane == 0 || !v.has(feature::SSE41)) {
        let first = lane * i64::from(bits / 32);
        let lowest = if lane == 0 { src } else { v.with_imm(PSHUFD, src, picks([first, first | 1, 2, 3])) };
        let opcode = if bits == 32 { MOVD_OUT } else { MOVQ_OUT };
        return if element.is_float() { lowest } else { v.b.value(opcode, element, operands![lowest]) };
    }
    if bits >= 32 {
        return v.b.value(if bits == 32 { PEXTRD } else { PEXTRQ }, element, operands![src, lane]);
    }
    let holder = match (bits, lane) {
        (_, 0) => v.b.value(MOVD_OUT, Type::I32, operands![src]),
        (16, _) => v.b.value(PEXTRW, Type::I32, operands![src, lane]),
        _ if v.has(feature::SSE41) => v.b.value(PEXTRB, Type::I32, operands![src, lane]),
        _ => {
            let word = v.b.value(PEXTRW, Type::I32, operands![src, lane / 2]);
            if lane % 2 == 0 { word } else { v.b.binary_imm(G_LSHR, word, 8) }
        }
    };
    v.b.cast(G_TRUNC, element, holder)
}

/// A 128-bit vector with `value` in its first lane.
fn in_first_lane(v: &mut Vectors, value: Reg) -> Reg {
    match v.b.ty(value) {
        ty if ty.is_float() => value,
        ty => v.narrow().op(if ty.bits() == 64 { MOVQ_IN } else { MOVD }, operands![value]),
    }
}

/// Whether the lanes after the first are the zeros that `movd` and `movq` leave there.
fn is_left_by_a_move(v: &mut Vectors, vector: Reg) -> bool {
    let is_zero = |lane| v.b.func.const_lane(vector, lane).is_some_and(|lane| v.b.func.bits_of(lane) == Some(0));
    !v.ty.is_float() && v.ty.lane_bits() >= 32 && v.ty.bits() == 128 && (1..v.ty.lanes()).all(is_zero)
}

pub fn insert(v: &mut Vectors, inst: Inst) -> Option<Reg> {
    let [_, vector, value, index] = v.b.func.regs(inst);
    let (lane, per_half) = (lane_of(v, index)?, i64::from(128 / v.ty.lane_bits()));
    if lane == 0 && (v.b.func.is_undef(vector) || is_left_by_a_move(v, vector)) {
        return Some(in_first_lane(v, value));
    }
    if v.ty.bits() == 512 {
        return None;
    }
    if !v.is_wide() {
        return Some(insert_lane(v, vector, value, lane));
    }
    let half = v.half(vector, lane >= per_half);
    let half = insert_lane(&mut v.narrow(), half, value, lane % per_half);
    Some(v.op(VINSERTF128, operands![vector, half, lane / per_half]))
}

fn insert_lane(v: &mut Vectors, vector: Reg, value: Reg, lane: i64) -> Reg {
    let (bits, has_inserts) = (v.ty.lane_bits(), v.has(feature::SSE41));
    if !v.ty.is_float() && (bits == 16 || has_inserts) {
        return v.op(v.by_lane([PINSRB, PINSRW, PINSRD, PINSRQ]), operands![vector, value, lane]);
    }
    if bits == 8 {
        let shift = lane % 2 * 8;
        let (word, byte) =
            (v.b.value(PEXTRW, Type::I32, operands![vector, lane / 2]), v.b.resize(G_ZEXT, Type::I32, value));
        let (kept, placed) = (v.b.binary_imm(G_AND, word, 0xFF00 >> shift), v.b.binary_imm(G_SHL, byte, shift));
        let word = v.b.or(kept, placed);
        return v.op(PINSRW, operands![vector, word, lane / 2]);
    }
    let value = in_first_lane(v, value);
    match (bits, lane) {
        (64, 0) => v.binary(MOVSD, vector, value),
        (64, _) => v.binary(UNPCKLPD, vector, value),
        (_, 0) => v.binary(MOVSS, vector, value),
        _ if has_inserts => v.op(INSERTPS, operands![vector, value, lane << 4]),
        _ => {
            // The value first joins the lane that shares its half.
            let pair = v.op(SHUFPS, operands![value, vector, picks([0, 0, lane ^ 1, lane ^ 1])]);
            match lane {
                1 => v.op(SHUFPS, operands![pair, vector, picks([2, 0, 2, 3])]),
                2 => v.op(SHUFPS, operands![vector, pair, picks([0, 1, 0, 2])]),
                _ => v.op(SHUFPS, operands![vector, pair, picks([0, 1, 2, 0])]),
            }
        }
    }
}

pub fn build(v: &mut Vectors, inst: Inst) -> Option<Reg> {
    let lanes: Vec<Reg> = v.b.func.uses(inst).collect();
    if lanes.iter().all(|&lane| lane == lanes[0]) {
        let first = in_first_lane(v, lanes[0]);
        let (first, undefined) = (retype(v.b, v.ty, first), v.b.func.undef(v.ty));
        return Some(v.b.shuffle(first, undefined, &vec![0; lanes.len()]));
    }
    if v.ty.bits() == 512 {
        return None;
    }
    if v.is_wide() {
        let (low, high) = lanes.split_at(lanes.len() / 2);
        let (low, high) = (v.b.build_vector(low), v.b.build_vector(high));
        return Some(v.join(low, high));
    }
    let has_inserts = !v.ty.is_float() && (v.ty.lane_bits() == 16 || v.has(feature::SSE41));
    if has_inserts { None } else { interleaved(v, &lanes) }
}

/// Puts `lanes` at the start of a register by interleaving ever longer runs. `None` if all are undefined.
fn interleaved(v: &mut Vectors, lanes: &[Reg]) -> Option<Reg> {
    if let &[lane] = lanes {
        return (!v.b.func.is_undef(lane)).then(|| in_first_lane(v, lane));
    }
    let (low, high) = lanes.split_at(lanes.len() / 2);
    let opcode = match (low.len() as u32 * v.ty.lane_bits(), v.ty.is_float()) {
        (8, _) => PUNPCKLBW,
        (16, _) => PUNPCKLWD,
        (32, false) => PUNPCKLDQ,
        (32, true) => UNPCKLPS,
        (_, false) => PUNPCKLQDQ,
        (_, true) => MOVLHPS,
    };
    match (interleaved(v, low), interleaved(v, high)) {
        (low, None) => low,
        (low, Some(high)) => Some(v.binary(opcode, low.unwrap_or(high), high)),
    }
}

pub fn unmerge(b: &mut Builder, inst: Inst) -> Custom {
    let [low, high, src] = b.func.regs(inst);
    b.inst(COPY, &[low], operands![src]);
    match b.func.def_with(src, VEXTRACTF64X4Z) {
        Some(upper) => b.inst(VEXTRACTF32X4Z, &[high], operands![b.func.reg(upper, 1), 3]),
        None if b.ty(src).bits() == 512 => b.inst(VEXTRACTF64X4Z, &[high], operands![src, 1]),
        None => b.inst(VEXTRACTF128, &[high], operands![src, 1]),
    };
    Custom::Replaced
}

/// Puts the first lane of `src` in every lane.
pub fn broadcast(v: &mut Vectors, src: Reg) -> Reg {
    let func = &*v.b.func;
    let first = func.def_with(src, COPY).or(func.def_with(src, G_BITCAST)).map_or(src, |cast| func.reg(cast, 1));
    let moved = func.def_with(first, if v.ty.lane_bits() == 64 { MOVQ_IN } else { MOVD });
    match moved.filter(|_| masks::are_taken_by(func, v.ty)) {
        Some(moved) => {
            let opcode = v.by_lane([VPBROADCASTBrZ128, VPBROADCASTWrZ128, VPBROADCASTDrZ128, VPBROADCASTQrZ128]);
            let integer = func.reg(moved, 1);
            v.op(opcode, operands![integer])
        }
        None => v.op(v.by_lane([VPBROADCASTB, VPBROADCASTW, VPBROADCASTD, VPBROADCASTQ]), operands![src]),
    }
}

/// `v` has the type of the result.
pub fn convert_low(v: &mut Vectors, conversion: Opcode, src: Reg) -> Option<Reg> {
    use SimpleType::*;
    let from = v.b.ty(src);
    let opcode = match (conversion, from.simple(), v.ty.simple()) {
        (G_FPEXT, V4F32, V2F64) => CVTPS2PD,
        (G_FPTRUNC, V2F64, V4F32) => CVTPD2PS,
        (G_SITOFP, V4I32, V2F64) => CVTDQ2PD,
        (G_FPTOSI, V2F64, V4I32) => CVTTPD2DQ,
        (G_ZEXT | G_ANYEXT | G_SEXT, ..) if v.has(feature::SSE41) && v.has_integers() => {
            let forms = match (from.lane_bits(), v.ty.lane_bits()) {
                (8, 16) => [PMOVZXBW, PMOVSXBW],
                (8, 32) => [PMOVZXBD, PMOVSXBD],
                (8, 64) => [PMOVZXBQ, PMOVSXBQ],
                (16, 32) => [PMOVZXWD, PMOVSXWD],
                (16, 64) => [PMOVZXWQ, PMOVSXWQ],
                _ => [PMOVZXDQ, PMOVSXDQ],
            };
            forms[usize::from(conversion == G_SEXT)]
        }
        _ => return None,
    };
    Some(v.op(opcode, operands![src]))
}
