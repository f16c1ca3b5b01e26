//! Rotates, funnel shifts, bit fields and shifts of several limbs.

use gisel_mir::IntPredicate::Ne;
use gisel_mir::op::*;
use gisel_mir::{Opcode, operands};

use crate::layout::LIMB_BITS;
use crate::{Op, Val, Values};

pub(super) fn rotate_or_funnel<'a>(op: &Op<'a>) -> Val<'a> {
    let (cx, ty, width) = (op.cx, op.ty(), op.ty().lane_bits());
    let count = op.inputs.len();
    let (high, low, amount) = (op.arg(0), op.arg(count - 2), op.arg(count - 1));
    let is_left = matches!(op.opcode, G_ROTL | G_FSHL);
    if width == 1 {
        return if is_left { high } else { low };
    }
    let amount = if width.is_power_of_two() {
        amount.unsigned(width)
    } else {
        amount.unsigned(amount.lane_bits().max(width)).binary(G_UREM, width).low(width)
    };
    // Another opcode is tried only if the target lacks this one, since it may have declined both.
    let prefers = |other| !cx.handles(op.opcode, ty) && cx.handles(other, ty);
    let [same, reverse, opposite] = if is_left { [G_ROTL, G_ROTR, G_FSHR] } else { [G_ROTR, G_ROTL, G_FSHL] };
    if high.reg == low.reg && op.opcode != same && cx.handles(same, ty) {
        return high.binary(same, amount);
    }
    if high.reg == low.reg && (prefers(reverse) || op.opcode != same && cx.handles(reverse, ty)) {
        return high.binary(reverse, -amount);
    }
    let amount = if width.is_power_of_two() { amount & (width - 1) } else { amount };
    match amount.constant().map(|bits| bits as u32) {
        Some(0) if is_left => high,
        Some(0) => low,
        Some(bits) if prefers(opposite) => cx.value(opposite, ty, operands![high, low, high.like(width - bits)]),
        Some(bits) if is_left => high << bits | low >> (width - bits),
        Some(bits) => high << (width - bits) | low >> bits,
        // The other half moves in two steps, since a shift by the whole width is poison.
        None => {
            let rest = if width.is_power_of_two() { amount ^ (width - 1) } else { amount.like(width - 1) - amount };
            if is_left { high << amount | low >> 1 >> rest } else { high << 1 << rest | low >> amount }
        }
    }
}

pub(super) fn extract_field<'a>(op: &Op<'a>) -> Val<'a> {
    let (src, width) = (op.arg(0), op.ty().lane_bits());
    let (position, size) = (op.arg(1).unsigned(width), op.arg(2).unsigned(width));
    let unused = src.like(width) - size;
    let at_top = src << (unused - position);
    match (op.opcode, size.constant()) {
        (G_SBFX, _) => at_top.sar(unused),
        (_, Some(1..)) => at_top >> unused,
        // An empty field would take a shift by the whole width.
        _ => size.cmp(Ne, 0).select(at_top >> unused, src.like(0)),
    }
}

/// Shifts by the bits within a limb, and then moves whole limbs by each higher bit of `amount`.
pub(super) fn limbs<'a>(opcode: Opcode, value: Val<'a>, amount: Val<'a>) -> Val<'a> {
    let cx = value.cx;
    // Limbs are listed so that they move towards the front.
    let mut limbs = value.parts();
    if opcode == G_SHL {
        limbs.reverse();
    }
    let last = limbs[limbs.len() - 1];
    let (fill, within) = (if opcode == G_ASHR { last.sign() } else { last.like(0) }, amount & (LIMB_BITS - 1));
    let funnel = |pair: &[Val<'a>]| match opcode {
        _ if within.is(0) => pair[0],
        G_SHL if pair[1].is(0) => pair[0] << within,
        G_SHL => cx.value(G_FSHL, last.ty(), operands![pair[0], pair[1], within]),
        _ if pair[1].is(0) => pair[0] >> within,
        _ => cx.value(G_FSHR, last.ty(), operands![pair[1], pair[0], within]),
    };
    let skipped = amount.constant().map_or(0, |bits| (bits / u128::from(LIMB_BITS)) as usize).min(limbs.len() - 1);
    let mut shifted: Values = limbs[skipped..].windows(2).map(funnel).collect();
    shifted.push(last.binary(opcode, within));
    shifted.resize(limbs.len(), fill);
    let distances = (0..).map(|bit| 1 << bit).take_while(|&distance| distance < limbs.len());
    for distance in distances.filter(|_| amount.constant().is_none()) {
        let moves = (amount & (distance as u32 * LIMB_BITS)).cmp(Ne, 0);
        for index in 0..shifted.len() {
            shifted[index] = moves.select(shifted.get(index + distance).copied().unwrap_or(fill), shifted[index]);
        }
    }
    if opcode == G_SHL {
        shifted.reverse();
    }
    cx.assemble(value.ty(), &shifted)
}
