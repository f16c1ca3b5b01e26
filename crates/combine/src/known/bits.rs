//! What is known of the bits of an integer, and what follows for the result of each operation.
//!
//! A fact need not hold when the value is poison. None relies on a flag, since flags may be dropped later.

use gisel_mir::{low_mask, sign_extend};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct KnownBits {
    pub zeros: u128,
    pub ones: u128,
    /// From 1 to 128.
    pub width: u32,
}

impl KnownBits {
    #[inline]
    pub fn unknown(width: u32) -> Self {
        KnownBits { zeros: 0, ones: 0, width }
    }

    #[inline]
    pub fn constant(bits: u128, width: u32) -> Self {
        Self::unknown(width).with(!bits, bits)
    }

    pub fn at_most(limit: u128, width: u32) -> Self {
        Self::unknown(width).with(!low_mask(128 - limit.leading_zeros()), 0)
    }

    #[inline]
    fn with(self, zeros: u128, ones: u128) -> Self {
        let mask = low_mask(self.width);
        KnownBits { zeros: zeros & mask, ones: ones & mask, width: self.width }
    }

    pub fn is_unknown(self) -> bool {
        self.zeros | self.ones == 0
    }

    pub fn greatest(self) -> u128 {
        !self.zeros & low_mask(self.width)
    }

    fn as_constant(self) -> Option<u128> {
        (self.greatest() == self.ones).then_some(self.ones)
    }

    pub fn leading_zeros(self) -> u32 {
        (self.zeros << (128 - self.width)).leading_ones()
    }

    /// How many top bits are known to be equal.
    pub fn sign_bits(self) -> u32 {
        self.leading_zeros().max(self.not().leading_zeros()).max(1)
    }

    /// What holds of a value that is either of the two.
    pub fn meet(self, other: Self) -> Self {
        KnownBits { zeros: self.zeros & other.zeros, ones: self.ones & other.ones, ..self }
    }

    /// What holds if both do.
    fn join(self, other: Self) -> Self {
        self.with((self.zeros | other.zeros) & !self.ones, (self.ones | other.ones) & !self.zeros)
    }

    pub fn not(self) -> Self {
        KnownBits { zeros: self.ones, ones: self.zeros, ..self }
    }

    pub fn and(self, other: Self) -> Self {
        KnownBits { zeros: self.zeros | other.zeros, ones: self.ones & other.ones, ..self }
    }

    pub fn or(self, other: Self) -> Self {
        self.not().and(other.not()).not()
    }

    pub fn xor(self, other: Self) -> Self {
        self.and(other.not()).or(self.not().and(other))
    }

    /// A bit of the sum is known where both inputs are, and the least and the greatest sum carry the same into it.
    pub fn add_with_carry(self, other: Self, carry: Self) -> Self {
        let least = self.ones.wrapping_add(other.ones).wrapping_add(carry.ones);
        let greatest = self.greatest().wrapping_add(other.greatest()).wrapping_add(carry.greatest());
        let known = (self.zeros | self.ones) & (other.zeros | other.ones) & !(least ^ greatest);
        self.with(known & !least, known & least)
    }

    pub fn add(self, other: Self) -> Self {
        self.add_with_carry(other, Self::constant(0, 1))
    }

    pub fn sub(self, other: Self) -> Self {
        self.add_with_carry(other.not(), Self::constant(1, 1))
    }

    pub fn mul(self, other: Self) -> Self {
        let exact = low_mask((self.zeros | self.ones).trailing_ones().min((other.zeros | other.ones).trailing_ones()));
        let (low, trailing) =
            (self.ones.wrapping_mul(other.ones), self.zeros.trailing_ones() + other.zeros.trailing_ones());
        let bound = Self::at_most(self.greatest().saturating_mul(other.greatest()), self.width);
        self.with(exact & !low | low_mask(trailing) | bound.zeros, exact & low)
    }

    pub fn umulh(self, other: Self) -> Self {
        let bits = self.width.saturating_sub(self.leading_zeros() + other.leading_zeros());
        Self::at_most(low_mask(bits), self.width)
    }

    pub fn udiv(self, other: Self) -> Self {
        Self::at_most(self.greatest() / other.ones.max(1), self.width)
    }

    pub fn urem(self, other: Self) -> Self {
        Self::at_most(self.greatest().min(other.greatest().saturating_sub(1)), self.width)
    }

    pub fn is_non_negative(self) -> bool {
        self.leading_zeros() > 0
    }

    pub fn umin(self, other: Self) -> Self {
        self.meet(other).join(Self::at_most(self.greatest().min(other.greatest()), self.width))
    }

    pub fn umax(self, other: Self) -> Self {
        self.not().umin(other.not()).not()
    }

    pub fn sign_only(self) -> Self {
        let sign = 1 << (self.width - 1);
        self.with(self.zeros & sign, self.ones & sign)
    }

    /// Turns the signed order into the unsigned one, and back.
    pub fn flip_sign(self) -> Self {
        self.xor(Self::constant(1 << (self.width - 1), self.width))
    }

    /// The least that `amount` can be, and whether it is just that. `None` if every shift by it is poison.
    fn shift_amount(self, amount: Self) -> Option<(u32, bool)> {
        (amount.ones < self.width.into()).then(|| (amount.ones as u32, amount.as_constant().is_some()))
    }

    pub fn shl(self, amount: Self) -> Self {
        match self.shift_amount(amount) {
            Some((count, true)) => self.with(self.zeros << count | low_mask(count), self.ones << count),
            Some((least, false)) => self.with(low_mask(self.zeros.trailing_ones() + least), 0),
            None => self.with(0, 0),
        }
    }

    pub fn lshr(self, amount: Self) -> Self {
        match self.shift_amount(amount) {
            Some((count, true)) => self.with(!(self.greatest() >> count), self.ones >> count),
            Some((least, false)) => Self::at_most(self.greatest() >> least, self.width),
            None => self.with(0, 0),
        }
    }

    pub fn ashr(self, amount: Self) -> Self {
        let Some((count, is_exact)) = self.shift_amount(amount) else { return self.with(0, 0) };
        let shift = |bits| (sign_extend(bits, self.width) >> count) as u128;
        let shifted = self.with(shift(self.zeros), shift(self.ones));
        let kept = if is_exact { u128::MAX } else { !low_mask(self.width - shifted.sign_bits()) };
        self.with(shifted.zeros & kept, shifted.ones & kept)
    }

    /// The high half of `self` and `low` side by side, shifted left. A right shift by `n` is one by `width - n`.
    pub fn funnel(self, low: Self, amount: Self, is_left: bool) -> Self {
        let Some(amount) = amount.as_constant() else { return self.with(0, 0) };
        let count = (amount % u128::from(self.width)) as u32;
        let count = if is_left { count } else { self.width - count };
        let shift = |high: u128, low: u128| high.unbounded_shl(count) | low.unbounded_shr(self.width - count);
        self.with(shift(self.zeros, low.zeros), shift(self.ones, low.ones))
    }

    /// Truncates, or extends with unknown bits.
    pub fn resize(self, width: u32) -> Self {
        Self::unknown(width).with(self.zeros, self.ones)
    }

    pub fn zext(self, width: u32) -> Self {
        Self::unknown(width).with(!self.greatest(), self.ones)
    }

    pub fn sext(self, width: u32) -> Self {
        let extend = |bits| sign_extend(bits, self.width) as u128;
        Self::unknown(width).with(extend(self.zeros), extend(self.ones))
    }

    /// `reverse` turns all 128 bits around, in units that divide the width.
    pub fn reversed(self, reverse: fn(u128) -> u128) -> Self {
        self.with(reverse(self.zeros) >> (128 - self.width), reverse(self.ones) >> (128 - self.width))
    }

    /// The field that `G_UBFX` or `G_SBFX` extracts, if its size is known.
    pub fn field(self, position: Self, size: Self) -> Option<Self> {
        let size = size.as_constant().filter(|size| (1..=self.width.into()).contains(size))?;
        Some(self.lshr(position).resize(size as u32))
    }
}
