//! Wide products, high halves and multiplication with overflow.

use gisel_mir::IntPredicate::Ne;
use gisel_mir::Type;
use gisel_mir::op::*;

use super::limbs::carry_chain;
use crate::layout::LIMB_BITS;
use crate::{Val, Values};

/// The code of an unrolled product grows with the square of the width.
const MOST_UNROLLED_LIMBS: usize = 8;

pub(super) fn limbs<'a>(a: Val<'a>, b: Val<'a>) -> Val<'a> {
    let (cx, ty, lhs, rhs) = (a.cx, a.ty(), a.parts(), b.parts());
    if is_sign_extended(&lhs) && is_sign_extended(&rhs) && cx.handles(G_SMULH, Type::I64) {
        return cx.assemble(ty, &[lhs[0] * rhs[0], lhs[0].binary(G_SMULH, rhs[0])]);
    }
    let mut product = Values::from_elem(lhs[0].like(0), lhs.len());
    if lhs.len() <= MOST_UNROLLED_LIMBS {
        for (index, &factor) in rhs.iter().enumerate() {
            add_row(&mut product[index..], &lhs, factor);
        }
        return cx.assemble(ty, &product);
    }
    // Horner's rule, from the top limb of `b`.
    let start = [a.like(0), b, cx.int(Type::I32, lhs.len() as i64)];
    cx.repeat(start, |[sum, rest, count]| {
        product = (sum << LIMB_BITS).parts();
        add_row(&mut product, &lhs, rest.part(lhs.len() as u32 - 1));
        let count = count - 1;
        ([cx.assemble(ty, &product), rest << LIMB_BITS, count], count.cmp(Ne, 0))
    })[0]
}

/// Whether two limbs are the sign-extension of the first.
fn is_sign_extended(limbs: &[Val]) -> bool {
    let &[low, high] = limbs else { return false };
    if let Some(bits) = low.constant() {
        return high.is(bits as i64 >> 63);
    }
    let func = low.cx.func();
    let shift = func.def_with(high.reg, G_ASHR).map(|shift| func.regs::<3>(shift));
    shift.is_some_and(|[_, src, amount]| src == low.reg && func.bits_of(amount) == Some(63))
}

/// Adds as much of `limbs * factor` as fits to `sum`.
fn add_row<'a>(sum: &mut [Val<'a>], limbs: &[Val<'a>], factor: Val<'a>) {
    let halves = |index: usize| {
        let low = limbs[index] * factor;
        (low, if index + 1 < sum.len() { limbs[index].binary(G_UMULH, factor) } else { low })
    };
    let (lows, highs): (Values, Values) = (0..sum.len()).map(halves).unzip();
    for (start, terms) in [(0, lows), (1, highs)] {
        match &mut sum[start..] {
            [] => {}
            [only] => *only = *only + terms[0],
            sum => sum.copy_from_slice(&carry_chain(G_ADD, sum, &terms, None).0),
        }
    }
}

pub(super) fn high<'a>(is_signed: bool, a: Val<'a>, b: Val<'a>) -> Val<'a> {
    let width = a.lane_bits();
    if is_signed && width > 32 {
        return a.binary(G_UMULH, b) - (a.sign() & b) - (b.sign() & a);
    }
    if width != LIMB_BITS {
        return (full_product(is_signed, a, b) >> width).low(width);
    }
    let half = |x: Val<'a>| x & i64::from(u32::MAX);
    let (a_low, a_high, b_low, b_high) = (half(a), a >> 32, half(b), b >> 32);
    let middle = a_high * b_low + ((a_low * b_low) >> 32);
    let other = a_low * b_high + half(middle);
    a_high * b_high + (middle >> 32) + (other >> 32)
}

fn full_product<'a>(is_signed: bool, a: Val<'a>, b: Val<'a>) -> Val<'a> {
    let extension = if is_signed { G_SEXT } else { G_ZEXT };
    let bits = match 2 * a.lane_bits() {
        bits if a.ty().is_vector() => bits,
        bits @ ..=LIMB_BITS => bits.next_multiple_of(32),
        bits => bits.next_multiple_of(LIMB_BITS),
    };
    a.resize(extension, bits) * b.resize(extension, bits)
}

pub(super) fn checked<'a>(is_signed: bool, a: Val<'a>, b: Val<'a>) -> (Val<'a>, Val<'a>) {
    let width = a.lane_bits();
    if width <= 32 || !is_signed && width != LIMB_BITS {
        let full = full_product(is_signed, a, b);
        let low = full.low(width);
        return (low, low.resize(if is_signed { G_SEXT } else { G_ZEXT }, full.lane_bits()).cmp(Ne, full));
    }
    let low = a * b;
    (low, if is_signed { a.binary(G_SMULH, b).cmp(Ne, low.sign()) } else { a.binary(G_UMULH, b).cmp(Ne, 0) })
}
