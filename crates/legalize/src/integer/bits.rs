//! Counting and reversing bits, in lanes of 8, 16, 32 or 64.

use gisel_mir::IntPredicate::Eq;
use gisel_mir::op::*;
use gisel_mir::{Opcode, low_mask};

use crate::Val;

pub(super) fn lower(opcode: Opcode, x: Val) -> Option<Val> {
    let width = x.lane_bits();
    let is_legal = |opcode| x.cx.env.legality.is_legal(opcode, x.ty(), x.ty());
    let handles = |opcode| x.cx.handles(opcode, x.ty());
    let unless_zero = |count| {
        let count = x.unary(count);
        x.cmp(Eq, 0).select(x.like(width), count)
    };
    Some(match opcode {
        G_CTLZ_ZERO_UNDEF if is_legal(G_CTLZ) || !handles(opcode) => x.unary(G_CTLZ),
        G_CTTZ_ZERO_UNDEF if is_legal(G_CTTZ) || !handles(opcode) => x.unary(G_CTTZ),
        G_CTLZ if handles(G_CTLZ_ZERO_UNDEF) => unless_zero(G_CTLZ_ZERO_UNDEF),
        G_CTTZ if handles(G_CTTZ_ZERO_UNDEF) => unless_zero(G_CTTZ_ZERO_UNDEF),
        G_CTLZ | G_CTLZ_ZERO_UNDEF => (!(0..width.ilog2()).fold(x, |x, step| x | x >> (1 << step))).unary(G_CTPOP),
        G_CTTZ | G_CTTZ_ZERO_UNDEF if handles(G_BITREVERSE) && handles(G_CTLZ) => x.unary(G_BITREVERSE).unary(G_CTLZ),
        G_CTTZ | G_CTTZ_ZERO_UNDEF => (!x & (x - 1)).unary(G_CTPOP),
        G_CTPOP => count_ones(x),
        G_BSWAP => (3..width.ilog2()).fold(x, |x, step| swap_groups(x, 1 << step)),
        G_BITREVERSE => [4, 2, 1].into_iter().fold(if width > 8 { x.unary(G_BSWAP) } else { x }, swap_groups),
        _ => return None,
    })
}

/// The constant that has the lower of each two neighbouring groups of `size` bits set.
fn lower_groups(x: Val, size: u32) -> Val {
    x.cx.bits(x.ty(), u128::MAX / low_mask(2 * size) * low_mask(size))
}

fn swap_groups(x: Val, size: u32) -> Val {
    if 2 * size == x.lane_bits() {
        return x.binary(G_ROTL, size);
    }
    let mask = lower_groups(x, size);
    (x & mask) << size | x >> size & mask
}

fn count_ones(x: Val) -> Val {
    let width = x.lane_bits();
    let pairs = x - (x >> 1 & lower_groups(x, 1));
    let nibbles = (pairs & lower_groups(x, 2)) + (pairs >> 2 & lower_groups(x, 2));
    let bytes = (nibbles + (nibbles >> 4)) & lower_groups(x, 4);
    // Either way the top byte gets the sum of all.
    let sums = if x.ty().is_vector() {
        (3..width.ilog2()).fold(bytes, |sum, step| sum + (sum << (1 << step)))
    } else {
        bytes * x.cx.bits(x.ty(), u128::MAX / 0xff)
    };
    sums >> (width - 8)
}
