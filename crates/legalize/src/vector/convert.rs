//! Conversions between vectors whose lanes differ in width.
//!
//! The target's own instruction comes first. Without one, integers widen by interleaving and narrow by taking every
//! other lane, and other conversions change the width of the integer side first.

use gisel_mir::op::*;
use gisel_mir::{Flags, Type};

use super::mask;
use crate::{Op, Val, Values};

pub(super) fn rewrite<'a>(op: &Op<'a>) -> Option<Val<'a>> {
    let (cx, ty, src) = (op.cx, op.ty(), op.arg(0));
    let (from, to) = (src.lane_bits(), ty.lane_bits());
    if op.values().count() != 1 || op.types.len() != 1 {
        return None;
    }
    let is_step = from.max(to) == 2 * from.min(to);
    if let Some(converted) = (is_step || !shares_steps(op)).then(|| in_chunks(op)).flatten() {
        return Some(converted);
    }
    let fits_signed_half = op.flags.contains(Flags::NSW) || op.flags.contains(Flags::NUW) && !is_step;
    let shifts = cx.handles(G_ASHR, cx.vector_part(ty)?);
    let widens_natively = cx.vector_types(Type::int(from * 2)).any(|step| cx.handles(G_SEXT, step));
    Some(match op.opcode {
        G_ANYEXT => src.unsigned(to),
        G_SEXT if shifts && to < 64 && (is_step || !widens_natively) => repeat_lanes(src, to).sar(to - from),
        G_SEXT if is_step => interleave(src, src.sign()),
        G_ZEXT if is_step => interleave(src, src.like(0)),
        G_SEXT | G_ZEXT => src.resize(op.opcode, to / 2).resize(op.opcode, to),
        G_TRUNC if matches!(from, 16 | 32) && to <= from / 2 && fits_signed_half => mask::narrow(src).low(to),
        G_TRUNC if is_step => {
            let halves = src.bitcast(ty.with_lanes(ty.lanes() * 2));
            halves.shuffle(halves, &(0..ty.lanes() as i32).map(|lane| lane * 2).collect::<Vec<_>>())
        }
        G_TRUNC => src.low(from / 2).low(to),
        G_SITOFP if from < 32 && to >= 32 => src.signed(32).cast(G_SITOFP, ty),
        G_UITOFP if from < 32 && to >= 32 => src.unsigned(32).cast(G_SITOFP, ty),
        G_UITOFP if op.flags.contains(Flags::NNEG) => src.cast(G_SITOFP, ty),
        G_SITOFP | G_UITOFP if from < to && cx.handles(op.opcode, cx.vector_part(ty)?) => {
            src.resize(if op.opcode == G_SITOFP { G_SEXT } else { G_ZEXT }, to).cast(op.opcode, ty)
        }
        G_FPTOSI | G_FPTOUI if to < 32 && from >= 32 => src.cast(G_FPTOSI, ty.with_int_lanes(32)).low(to),
        G_FPTOSI | G_FPTOUI if to < from && cx.handles(op.opcode, cx.vector_part(src.ty())?.as_int()) => {
            src.cast(op.opcode, src.ty().as_int()).low(to)
        }
        _ => return None,
    })
}

/// Whether the target resizes integers a step at a time anyway, and there are several registers to share the narrow steps.
fn shares_steps(op: &Op) -> bool {
    let [words, bytes] = [Type::I16, Type::I8].map(|lane| lane.with_lanes(8));
    let (wide, is_native) = match op.opcode {
        G_TRUNC => (op.arg(0).ty(), op.cx.handles_pair(G_TRUNC, bytes, words)),
        G_ZEXT | G_SEXT => (op.ty(), op.cx.handles_pair(op.opcode, words, bytes)),
        _ => return false,
    };
    is_native && wide.bits() > 128
}

/// Converts as many lanes at a time as a register holds of the wider kind.
fn in_chunks<'a>(op: &Op<'a>) -> Option<Val<'a>> {
    let (cx, ty, src) = (op.cx, op.ty(), op.arg(0));
    let fitting = cx.vector_part(if ty.lane_bits() > src.lane_bits() { ty } else { src.ty() })?.lanes();
    let chunks = |lanes: u32| (0..ty.lanes()).step_by(lanes as usize).map(move |start| src.subvector(start, lanes));
    let is_native = |&lanes: &u32| {
        lanes != ty.lanes() && cx.handles_pair(op.opcode, ty.with_lanes(lanes), src.ty().with_lanes(lanes))
    };
    let converted: Values = match [fitting, fitting * 2].into_iter().find(is_native) {
        Some(lanes) => chunks(lanes).map(|chunk| chunk.cast(op.opcode, ty.with_lanes(lanes))).collect(),
        None => {
            let (piece, source) = (ty.with_lanes(fitting), cx.vector_part(src.ty().with_lanes(fitting))?);
            let register = cx.vector_part(piece).filter(|register| register.lanes() != source.lanes())?;
            let convert = |chunk: Val| {
                let low = chunk.part(0).reg;
                let result = cx.with_builder(|b| cx.env.lowering.convert_low_lanes(b, op.opcode, register, low))?;
                Some(cx.assemble(piece, &[cx.val(result)]))
            };
            chunks(fitting).map(convert).collect::<Option<_>>()?
        }
    };
    Some(cx.concat(&converted, ty.lanes()))
}

/// Lanes twice as wide, with those of `low` in their low halves.
fn interleave<'a>(low: Val<'a>, high: Val<'a>) -> Val<'a> {
    let lanes = low.lanes() as i32;
    let mask: Vec<i32> = (0..lanes).flat_map(|lane| [lane, lanes + lane]).collect();
    low.shuffle(high, &mask).bitcast(low.ty().with_int_lanes(low.lane_bits() * 2))
}

/// Fills lanes of `bits` bits with copies of the narrower ones.
pub(super) fn repeat_lanes(mut value: Val, bits: u32) -> Val {
    while value.lane_bits() < bits {
        value = interleave(value, value);
    }
    value
}
