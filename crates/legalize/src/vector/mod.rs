//! Vector operations: split to fit registers, replaced by a formula, or as a last resort done lane by lane.

mod convert;
mod formulas;
mod lanes;
pub(super) mod mask;
pub(super) mod reduce;
pub(super) mod shuffle;

use gisel_mir::op::*;
use gisel_mir::{Props, Type};

use super::layout::Layout;
use super::{Op, Val, Values};

/// Operations that only move lanes.
pub(super) fn rearrange<'a>(op: &Op<'a>) -> Val<'a> {
    let (cx, ty) = (op.cx, op.ty());
    match op.opcode {
        G_BUILD_VECTOR => lanes::build(&op.values().collect::<Values>()),
        G_BUILD_VECTOR_TRUNC => cx.vector(&op.values().map(|lane| lane.low(ty.lane_bits())).collect::<Values>()),
        G_EXTRACT_VECTOR_ELT => lanes::extract(op.arg(0), op.arg(1)),
        G_INSERT_VECTOR_ELT => lanes::insert(op.arg(0), op.arg(1), op.arg(2)),
        G_CONCAT_VECTORS if cx.is_register(ty) && cx.is_register(op.arg(0).ty()) && op.inputs.len() == 2 => {
            cx.vector(&op.values().flat_map(Val::each_lane).collect::<Values>())
        }
        G_CONCAT_VECTORS => cx.concat(&op.values().collect::<Values>(), ty.lanes()),
        _ => shuffle::rewrite(op),
    }
}

/// Operations that treat each lane alike.
pub(super) fn compute<'a>(op: &Op<'a>) -> Values<'a> {
    let (cx, mut vectors) = (op.cx, op.all_types().filter(|ty| ty.is_vector()));
    let rewritten = if op.is_strict() || op.opcode == G_STRICT_FCMPS {
        in_whole_registers(op)
    } else if vectors.clone().any(|ty| cx.layout(ty) == Layout::Mask) {
        mask::rewrite(op)
    } else if vectors.clone().any(|ty| cx.layout(ty) == Layout::Scalars) {
        None
    } else if vectors.any(|ty| ty.lane_bits() != op.ty().lane_bits()) {
        convert::rewrite(op).map(Values::from)
    } else if let Layout::Vectors(part, count) = cx.layout(op.ty()) {
        split(op, part, count)
    } else {
        halve(op).or_else(|| formulas::lower(op))
    };
    rewritten.unwrap_or_else(|| scalarize(op))
}

/// Padding lanes and formulas could raise exceptions of their own, so a strict operation is only ever split.
fn in_whole_registers<'a>(op: &Op<'a>) -> Option<Values<'a>> {
    let (ty, mut types) = (op.ty(), op.all_types());
    match op.cx.layout(ty) {
        _ if types.any(|other| other.lane_bits() != ty.lane_bits() || !other.is_vector()) => None,
        Layout::Vectors(part, count) if ty.lanes() % part.lanes() == 0 => split(op, part, count),
        Layout::Register if op.opcode == G_FMULADD => formulas::lower(op),
        _ => None,
    }
}

/// One operation for each register.
fn split<'a>(op: &Op<'a>, part: Type, count: u32) -> Option<Values<'a>> {
    let (cx, lanes) = (op.cx, op.ty().lanes());
    let traps_on_padding = op.opcode.desc().props.contains(Props::MAY_TRAP) && lanes % part.lanes() != 0;
    let has_like_parts = |ty: Type| cx.vector_part(ty).is_some_and(|other| other.lanes() == part.lanes());
    if traps_on_padding || !op.all_types().filter(|ty| ty.is_vector()).all(has_like_parts) {
        return None;
    }
    let of_part = |index: u32| {
        let value = |value: Val<'a>| if value.ty().is_vector() { value.part(index) } else { value };
        let live_lanes = lanes.min(op.live_lanes).saturating_sub(index * part.lanes());
        Op { live_lanes, ..op.map(|ty| ty.with_lanes(part.lanes()), value) }.emit()
    };
    Some(gather(op, (0..count).map(of_part).collect(), |ty, parts| cx.assemble(ty, parts)))
}

/// A target may have an operation only for the smaller of its vector registers.
fn halve<'a>(op: &Op<'a>) -> Option<Values<'a>> {
    let (cx, half) = (op.cx, op.ty().lanes() / 2);
    let decisive = if matches!(op.opcode, G_ICMP | G_FCMP) { op.arg(0).ty() } else { op.ty() };
    let lacks_integers = decisive.is_int() && !cx.handles(G_ADD, decisive);
    if half < 2 || !cx.is_register(decisive.with_lanes(half)) {
        return None;
    }
    let of_half = |index| {
        let value = |value: Val<'a>| if value.ty().is_vector() { value.subvector(index * half, half) } else { value };
        let live_lanes = op.live_lanes.saturating_sub(index * half);
        Op { live_lanes, ..op.map(|ty| ty.with_lanes(half), value) }.emit()
    };
    let join = || gather(op, vec![of_half(0), of_half(1)], |ty, halves| cx.concat(halves, ty.lanes()));
    (lacks_integers || cx.handles(op.opcode, decisive.with_lanes(half))).then(join)
}

fn scalarize<'a>(op: &Op<'a>) -> Values<'a> {
    let (cx, is_compare) = (op.cx, matches!(op.opcode, G_ICMP | G_FCMP | G_STRICT_FCMPS));
    let of_lane = |lane| {
        if lane >= op.live_lanes {
            return op.types.iter().map(|ty| cx.undef(ty.element())).collect();
        }
        let mut scalar = op.map(|ty| if is_compare { Type::I1 } else { ty.element() }, |value| value.lane(lane));
        scalar.live_lanes = u32::MAX;
        if op.opcode == G_SELECT {
            scalar.inputs[0] = scalar.arg(0).low(1).into();
        }
        if is_compare { scalar.value().signed(op.ty().lane_bits()).into() } else { scalar.emit() }
    };
    gather(op, (0..op.ty().lanes()).map(of_lane).collect(), |_, lanes| cx.vector(lanes))
}

/// Joins each result of `op` from the corresponding results of its pieces.
fn gather<'a>(op: &Op<'a>, pieces: Vec<Values<'a>>, join: impl Fn(Type, &[Val<'a>]) -> Val<'a>) -> Values<'a> {
    let result = |(index, &ty)| join(ty, &pieces.iter().map(|piece: &Values<'a>| piece[index]).collect::<Values>());
    op.types.iter().enumerate().map(result).collect()
}
