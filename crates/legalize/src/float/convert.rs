//! Conversions between floats, and to and from integers of any width. Each rounds once.

use gisel_mir::FloatPredicate::{Oge, Ogt, One, Uno};
use gisel_mir::IntPredicate::{Ne, Slt};
use gisel_mir::op::*;
use gisel_mir::{Flags, Opcode, Type, low_mask};

use super::format::{Fields, power_of_two};
use super::library::mode;
use crate::{Op, Val};

pub(super) fn extend<'a>(x: Val<'a>, ty: Type) -> Val<'a> {
    match x.ty() {
        from if from.bits() == 16 && ty != Type::F32 => x.cast(G_FPEXT, Type::F32).cast(G_FPEXT, ty),
        Type::BF16 => (x.to_int().low(32) << 16).bitcast(ty),
        from => x.cx.call(format!("__extend{}{}2", mode(from), mode(ty)), Some(ty), &[x])[0],
    }
}

/// The libgcc of common systems has nothing for `bfloat`.
pub(super) fn truncate<'a>(x: Val<'a>, ty: Type) -> Val<'a> {
    if ty != Type::BF16 {
        return x.cx.call(format!("__trunc{}{}2", mode(x.ty()), mode(ty)), Some(ty), &[x])[0];
    }
    let single = x.cast(G_FPTRUNC, Type::F32);
    let mut bits = single.to_int();
    if x.ty() != Type::F32 {
        // Rounding to the odd neighbour keeps what the second rounding needs to know.
        let back = single.cast(G_FPEXT, x.ty());
        let went_up = back.unary(G_FABS).fcmp(Ogt, x.unary(G_FABS));
        bits = (bits - went_up.unsigned(32)) | back.fcmp(One, x).unsigned(32);
    }
    let (rounded, quiet) = (bits + (bits >> 16 & 1) + 0x7fff, bits | 0x40_0000);
    (single.fcmp(Uno, single).select(quiet, rounded) >> 16).low(16).bitcast(ty)
}

/// A wider register type, or the same one, and an opcode that the target has for it and that covers all `bits`.
fn native_conversion(op: &Op, [signed, unsigned]: [Opcode; 2], float: Type, bits: u32) -> Option<(Opcode, u32)> {
    let handles = |opcode, int| match signed {
        G_SITOFP => op.cx.handles_pair(opcode, float, int),
        _ => op.cx.handles_pair(opcode, int, float),
    };
    let wider = [32, 64].into_iter().filter(|&width| width > bits);
    let choices = wider.flat_map(|width| [(signed, width), (unsigned, width)]);
    choices
        .filter(|&(opcode, _)| opcode == signed || opcode == op.opcode)
        .find(|&(opcode, width)| handles(opcode, Type::int(width)))
}

/// An unsigned conversion from the signed one of the same types. It also serves vectors.
pub(crate) fn lower_with_signed<'a>(op: &Op<'a>) -> Option<Val<'a>> {
    let (cx, ty, x) = (op.cx, op.ty(), op.arg(0));
    let width = if op.opcode == G_FPTOUI { ty.lane_bits() } else { x.lane_bits() };
    match op.opcode {
        G_FPTOUI if cx.handles_pair(G_FPTOSI, ty, x.ty()) => {
            let half = power_of_two(cx, x.ty(), width - 1, false);
            if op.is_strict() {
                // This is slower, but an exact subtraction and a conversion in range raise no exception.
                let is_large = x.fcmp(Oge, half);
                let reduced = x.binary(G_FSUB, is_large.select(half, cx.bits(x.ty(), 0)));
                return Some(reduced.cast(G_FPTOSI, ty) ^ is_large.unsigned(width) << (width - 1));
            }
            let (small, large) = (x.cast(G_FPTOSI, ty), x.binary(G_FSUB, half).cast(G_FPTOSI, ty) ^ cx.sign_bit(ty));
            Some(x.fcmp(Oge, half).select(large, small))
        }
        G_UITOFP if cx.handles_pair(G_SITOFP, ty, x.ty()) && op.is_strict() && Fields::of(ty).fraction + 1 < width => {
            // Only the conversion that counts may raise the inexact exception. Doubling is exact.
            let converted = x.is_negative().select(x >> 1 | x & 1, x).cast(G_SITOFP, ty);
            Some(x.is_negative().select(converted.binary(G_FADD, converted), converted))
        }
        G_UITOFP if cx.handles_pair(G_SITOFP, ty, x.ty()) => {
            let small = x.cast(G_SITOFP, ty);
            let large = if Fields::of(ty).fraction + 1 >= width {
                small.binary(G_FADD, power_of_two(cx, ty, width, false))
            } else {
                // The bit that halving drops stays, to break ties.
                let halved = (x >> 1 | x & 1).cast(G_SITOFP, ty);
                halved.binary(G_FADD, halved)
            };
            Some(x.is_negative().select(large, small))
        }
        _ => None,
    }
}

pub(super) fn to_integer<'a>(op: &Op<'a>) -> Val<'a> {
    let (cx, x, bits) = (op.cx, op.arg(0), op.ty().bits());
    if let Some((opcode, width)) = native_conversion(op, [G_FPTOSI, G_FPTOUI], x.ty(), bits) {
        return x.cast(opcode, Type::int(width)).low(bits);
    }
    if bits > 128 {
        return to_wide_integer(x, bits);
    }
    lower_with_signed(op).unwrap_or_else(|| {
        let wide = Type::int(bits.next_power_of_two().max(if x.ty() == Type::F128 { 32 } else { 64 }));
        let unsigned = if op.opcode == G_FPTOUI { "uns" } else { "" };
        cx.call(format!("__fix{unsigned}{}{}", mode(x.ty()), mode(wide)), Some(wide), &[x])[0].low(bits)
    })
}

/// Shifts the significand into place.
fn to_wide_integer(x: Val, width: u32) -> Val {
    let (cx, fields, bits) = (x.cx, Fields::of(x.ty()), x.to_int());
    let one = cx.bits(bits.ty(), 1 << fields.fraction);
    let significand = bits & cx.bits(bits.ty(), low_mask(fields.fraction)) | one;
    let exponent = ((bits >> fields.exponent_shift).low(32) & fields.top_exponent()) - fields.bias();
    let left = exponent - fields.fraction;
    // Moving right by more than the fraction leaves zero, which is what a number below one gives.
    let right = (-left).binary(G_SMAX, 0).binary(G_SMIN, fields.fraction + 1).unsigned(bits.lane_bits());
    let left = left.binary(G_SMAX, 0).binary(G_SMIN, width - 1).unsigned(width);
    let (magnitude, sign) = ((significand >> right).unsigned(width) << left, bits.sign().signed(width));
    (magnitude ^ sign) - sign
}

pub(super) fn from_integer<'a>(op: &Op<'a>) -> Val<'a> {
    let (cx, ty, x) = (op.cx, op.ty(), op.arg(0));
    let (bits, extension) = (x.lane_bits(), if op.opcode == G_SITOFP { G_SEXT } else { G_ZEXT });
    if op.opcode == G_UITOFP && op.flags.contains(Flags::NNEG) {
        return x.cast(G_SITOFP, ty);
    }
    if let Some((opcode, width)) = native_conversion(op, [G_SITOFP, G_UITOFP], ty, bits) {
        return x.resize(extension, width).cast(opcode, ty);
    }
    match ty {
        Type::BF16 if bits > 24 => from_top_bits(op, Type::F32, 24).cast(G_FPTRUNC, ty),
        // Whatever `f32` has to round is too large for a half anyway.
        Type::BF16 | Type::F16 => x.cast(op.opcode, Type::F32).cast(G_FPTRUNC, ty),
        _ if bits > 128 => from_top_bits(op, ty, 127),
        _ => lower_with_signed(op).unwrap_or_else(|| {
            let wide = x.resize(extension, bits.next_power_of_two().max(64));
            let unsigned = if op.opcode == G_UITOFP { "un" } else { "" };
            cx.call(format!("__float{unsigned}{}{}", mode(wide.ty()), mode(ty)), Some(ty), &[wide])[0]
        }),
    }
}

/// Converts the highest `kept` bits of the magnitude, the last of which says whether any were dropped, and scales.
fn from_top_bits<'a>(op: &Op<'a>, ty: Type, kept: u32) -> Val<'a> {
    let (cx, x, fields) = (op.cx, op.arg(0), Fields::of(ty));
    let (width, int) = (x.lane_bits(), ty.as_int());
    let magnitude = if op.opcode == G_SITOFP { x.unary(G_ABS) } else { x };
    let excess = cx.int(Type::I32, (width - kept).into()) - magnitude.unary(G_CTLZ).unsigned(32);
    let dropped = excess.cmp(Slt, 0).select(excess.like(0), excess);
    let top = magnitude >> dropped.unsigned(width);
    let is_inexact = (top << dropped.unsigned(width)).cmp(Ne, magnitude);
    let mut rounded = top.low(kept + 1) | is_inexact.unsigned(kept + 1);
    // The sign comes before rounding, which may go in one direction.
    if op.opcode == G_SITOFP {
        rounded = x.is_negative().select(-rounded, rounded);
    }
    let exponent = (dropped + fields.bias()).binary(G_UMIN, fields.top_exponent() - 1);
    let scale = exponent.unsigned(int.bits()) << fields.exponent_shift | cx.bits(int, fields.stored_one());
    rounded.cast(G_SITOFP, ty).binary(G_FMUL, scale.bitcast(ty))
}
