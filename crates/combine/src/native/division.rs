//! Division by a constant as a multiplication by its reciprocal, after Granlund and Montgomery (1994).
//!
//! With `m = ceil(2^p / d)`, `x / d` is `x * m >> p` for all `x` up to `n`, provided that `(m * d - 2^p) * n < 2^p`.

use gisel_mir::op::*;
use gisel_mir::{Builder, Flags, Inst, Opcode, Reg, Type, operands, sign_extend};

use crate::queries::LONGEST_WALK;
use crate::rewriter::{Rewrite, Rewriter};

#[derive(Clone, Copy)]
struct Reciprocal {
    multiplier: u128,
    shift: u32,
}

impl Reciprocal {
    /// The smallest with a shift of at least `least_shift`. The divisor is below 2^63, and `greatest` below 2^64.
    fn new(divisor: u128, greatest: u128, least_shift: u32) -> Reciprocal {
        let at = |shift: u32| Reciprocal { multiplier: (1u128 << shift).div_ceil(divisor), shift };
        let is_exact = |it: &Reciprocal| ((it.multiplier * divisor - (1 << it.shift)) * greatest) >> it.shift == 0;
        (least_shift..127).map(at).find(is_exact).unwrap_or(at(127))
    }
}

struct Divider<'a> {
    builder: Builder<'a>,
    /// The type in which it multiplies. A scalar is extended to 64 bits.
    ty: Type,
}

impl Divider<'_> {
    fn with(&mut self, opcode: Opcode, value: Reg, constant: u128) -> Reg {
        self.builder.binary_imm(opcode, value, constant as i64)
    }

    /// A low multiplication is cheaper than a high one, if the product fits.
    fn unsigned(&mut self, x: Reg, divisor: u128, greatest: u128) -> Reg {
        let width = self.ty.lane_bits();
        let low = Reciprocal::new(divisor, greatest, 0);
        if low.multiplier.saturating_mul(greatest) >> width == 0 && low.shift < width {
            let product = self.with(G_MUL, x, low.multiplier);
            return self.with(G_LSHR, product, low.shift.into());
        }
        let Reciprocal { multiplier, shift } = Reciprocal::new(divisor, greatest, width);
        let (shift, even_bits) = (u128::from(shift - width), divisor.trailing_zeros());
        if multiplier >> width == 0 {
            let high = self.with(G_UMULH, x, multiplier);
            self.with(G_LSHR, high, shift)
        } else if even_bits > 0 {
            let reduced = self.with(G_LSHR, x, even_bits.into());
            self.unsigned(reduced, divisor >> even_bits, greatest >> even_bits)
        } else {
            // The multiplier's top bit adds x once more. Averaging keeps that sum from overflowing.
            let high = self.with(G_UMULH, x, multiplier);
            let difference = self.builder.sub(x, high);
            let half = self.with(G_LSHR, difference, 1);
            let average = self.builder.add(half, high);
            self.with(G_LSHR, average, shift - 1)
        }
    }

    /// `x` is at least `-greatest`. The product rounds down, so a negative quotient is one too small.
    fn signed(&mut self, x: Reg, divisor: u128, greatest: u128) -> Reg {
        let width = self.ty.lane_bits();
        let low = Reciprocal::new(divisor, greatest, 0);
        let floor = if low.multiplier.saturating_mul(greatest) >> (width - 1) == 0 && low.shift < width {
            let product = self.with(G_MUL, x, low.multiplier);
            self.with(G_ASHR, product, low.shift.into())
        } else {
            let Reciprocal { multiplier, shift } = Reciprocal::new(divisor, greatest, width);
            let high = self.with(G_SMULH, x, multiplier);
            let high = if multiplier >> (width - 1) == 0 { high } else { self.builder.add(high, x) };
            self.with(G_ASHR, high, (shift - width).into())
        };
        let sign = self.with(G_ASHR, x, (width - 1).into());
        self.builder.sub(floor, sign)
    }
}

/// The number that an odd one multiplies to 1, modulo 2^64. Each step of Newton's method doubles the correct bits.
fn inverse(odd: u64) -> u64 {
    (0..5).fold(odd, |guess, _| guess.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(guess))))
}

pub fn divide_by_constant(cx: &mut Rewriter, inst: Inst) -> Option<Rewrite> {
    let ([_, x, constant], opcode) = (cx.func.regs(inst), cx.func.opcode(inst));
    let (ty, bits) = (cx.func.ty(x), cx.func.bits_of(constant)?);
    let (width, is_signed) = (ty.lane_bits(), matches!(opcode, G_SDIV | G_SREM));
    if width > 64 || !cx.is_before_legalization() || cx.func.is_constant(x) {
        return None;
    }
    let signed = sign_extend(bits, width);
    let divisor = if is_signed { signed.unsigned_abs() } else { bits };
    if divisor <= 1 {
        return None;
    }
    if matches!(opcode, G_UREM | G_SREM) {
        let rewrite = cx.commit(inst)?;
        let mut builder = cx.builder();
        let quotient = builder.binary(if is_signed { G_SDIV } else { G_UDIV }, x, constant);
        let multiple = builder.mul(quotient, constant);
        let remainder = builder.sub(x, multiple);
        cx.replace(inst, &[remainder]);
        return Some(rewrite);
    }
    if divisor.is_power_of_two() || divisor >> (width - 1) != 0 {
        return None;
    }

    let rewrite = cx.commit(inst)?;
    if cx.func.flags(inst).contains(Flags::EXACT) {
        let (even_bits, mut builder) = (divisor.trailing_zeros(), cx.builder());
        let reduced = builder.binary_imm(if is_signed { G_ASHR } else { G_LSHR }, x, even_bits.into());
        let quotient = builder.binary_imm(G_MUL, reduced, inverse((signed >> even_bits) as u64) as i64);
        cx.replace(inst, &[quotient]);
        return Some(rewrite);
    }
    let greatest = if is_signed { 1 << (width - 1) } else { cx.state.known.bits(cx.func, x).greatest() };
    let mut divider = Divider { builder: cx.builder(), ty: if ty.is_vector() { ty } else { Type::I64 } };
    let wide = divider.builder.cast(if is_signed { G_SEXT } else { G_ZEXT }, divider.ty, x);
    let quotient =
        if is_signed { divider.signed(wide, divisor, greatest) } else { divider.unsigned(wide, divisor, greatest) };
    let quotient = divider.builder.cast(G_TRUNC, ty, quotient);
    let quotient = if signed < 0 { divider.builder.neg(quotient) } else { quotient };
    cx.replace(inst, &[quotient]);
    Some(rewrite)
}

/// A division and the remainder of the same operands become one instruction, where the first of them was.
pub fn pair_division(cx: &mut Rewriter, inst: Inst) -> Option<Rewrite> {
    let [dst, x, y] = cx.func.regs(inst);
    let (wanted, both, is_division) = match cx.func.opcode(inst) {
        G_UDIV => (G_UREM, G_UDIVREM, true),
        G_SDIV => (G_SREM, G_SDIVREM, true),
        G_UREM => (G_UDIV, G_UDIVREM, false),
        _ => (G_SDIV, G_SDIVREM, false),
    };
    let ty = cx.func.ty(dst);
    if cx.func.is_constant(y) || !cx.is_before_legalization() || ty.is_vector() || ty.bits() > 64 {
        return None;
    }
    let is_partner = |&user: &Inst| cx.func.opcode(user) == wanted && cx.func.uses(user).eq([x, y]);
    let mut users = cx.func.users(y).take(LONGEST_WALK).map(|(user, _)| user).filter(is_partner);
    let earlier = users.find(|&partner| cx.precedes(partner, inst));
    drop(users);
    let earlier = earlier?;
    let rewrite = cx.commit(inst)?;
    let [quotient, remainder] = Builder::before(cx.func, earlier).values(both, [ty, ty], operands![x, y]);
    cx.replace(earlier, &[if is_division { remainder } else { quotient }]);
    cx.replace(inst, &[if is_division { quotient } else { remainder }]);
    Some(rewrite)
}
