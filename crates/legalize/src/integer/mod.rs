//! Scalar integer operations: done in a wider type, on limbs, or by a formula of simpler operations.

mod bits;
mod divide;
mod formulas;
mod limbs;
mod multiply;
mod resize;
mod shift;
mod widen;

use gisel_mir::Type;
use gisel_mir::op::*;

use super::layout::{LIMB_BITS, Layout};
use super::{Op, Values};
pub(super) use formulas::lower;

pub(super) fn rewrite<'a>(op: &Op<'a>) -> Values<'a> {
    let cx = op.cx;
    if matches!(op.opcode, G_TRUNC | G_ANYEXT | G_ZEXT | G_SEXT) {
        return resize::rewrite(op.opcode, op.arg(0), op.ty()).into();
    }
    if let Some(results) = with_other_second_type(op) {
        return results;
    }
    let ty = if op.opcode == G_SELECT { op.ty() } else { op.arg(0).ty() };
    let rewritten = match cx.layout(ty) {
        Layout::Limbs(_) if ty.bits() % LIMB_BITS == 0 => limbs::rewrite(op),
        Layout::Limbs(count) => widen::widen(op, count * LIMB_BITS),
        _ => wider_type(op, ty).and_then(|bits| widen::widen(op, bits)),
    };
    rewritten.or_else(|| lower(op)).unwrap_or_else(|| op.refuse())
}

/// The width in which to do an operation on at most 64 bits. Formulas are left with only 32 and 64.
fn wider_type(op: &Op, ty: Type) -> Option<u32> {
    let wider = [32, 64].into_iter().filter(|&bits| bits > ty.bits());
    let is_narrow = !matches!(ty.bits(), 32 | 64);
    wider.clone().find(|&bits| is_narrow || op.cx.handles(op.opcode, Type::int(bits)))
}

/// Converts a shift amount, or the result of a count, to a type that goes with the first type.
fn with_other_second_type<'a>(op: &Op<'a>) -> Option<Values<'a>> {
    let (cx, ty, src) = (op.cx, op.ty(), op.arg(0));
    match op.opcode {
        G_CTLZ | G_CTTZ | G_CTLZ_ZERO_UNDEF | G_CTTZ_ZERO_UNDEF | G_CTPOP if ty != src.ty() => {
            Some(src.unary(op.opcode).unsigned(ty.bits()).into())
        }
        G_SHL | G_LSHR | G_ASHR | G_ROTL | G_ROTR | G_FSHL | G_FSHR => {
            let last = op.inputs.len() - 1;
            let amount = op.arg(last);
            let wanted = cx.env.legality.second_types(op.opcode, ty).filter(|second| second.bits() >= 8).last()?;
            if cx.handles_pair(op.opcode, ty, amount.ty()) {
                return None;
            }
            let mut converted = op.clone();
            converted.inputs[last] = amount.unsigned(wanted.bits()).into();
            Some(converted.emit())
        }
        _ => None,
    }
}
