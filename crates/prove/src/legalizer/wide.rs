//! Terms of more than 128 bits, as a [`Domain`], so that an opcode has its usual meaning on many limbs.
//!
//! A number is a list of terms of `CHUNK` bits. Tests choose small chunks, and compare with plain arithmetic.

use gisel_mir::FloatFormat;
use gisel_mir::IntPredicate::{self, *};
use gisel_mir::semantics::BitOp::{self, *};
use gisel_mir::semantics::{Bv, Count, Domain, FloatOp};

use super::soft_floats;
use super::wires::{slice, tidy};
use crate::term::{Bits, Graph};

const MOST_CHUNKS: usize = 5;

#[derive(Clone, Copy)]
pub struct Wide<'g, const CHUNK: u32 = 128> {
    width: u32,
    /// Lowest first. The last one in use may be narrower.
    chunks: [Bits<'g>; MOST_CHUNKS],
}

pub type Number<'g> = Bv<Wide<'g>>;

impl<'g, const CHUNK: u32> Wide<'g, CHUNK> {
    /// `chunk` is given the first bit of each chunk, and its width.
    pub fn from_fn(width: u32, mut chunk: impl FnMut(u32, u32) -> Bits<'g>) -> Bv<Self> {
        let mut chunks = [chunk(0, width.min(CHUNK)); MOST_CHUNKS];
        for index in 1..width.div_ceil(CHUNK) {
            chunks[index as usize] = chunk(index * CHUNK, CHUNK.min(width - index * CHUNK));
        }
        Bv(Wide { width, chunks })
    }

    pub fn of(term: Bits<'g>) -> Bv<Self> {
        Self::from_fn(term.width(), |low, len| slice(term, low, len))
    }

    pub fn zero(graph: &'g Graph, width: u32) -> Bv<Self> {
        Self::from_fn(width, |_, len| graph.constant(len, 0))
    }

    pub fn chunks(&self) -> &[Bits<'g>] {
        &self.chunks[..self.width.div_ceil(CHUNK) as usize]
    }

    /// The whole number, which has at most 128 bits.
    pub fn term(self) -> Bits<'g> {
        self.slice(0, self.width)
    }

    /// At most 128 bits, from `low` on. There are zeros above the number.
    pub fn slice(self, low: u32, len: u32) -> Bits<'g> {
        let mut bits = self.chunks[0].constant(len, 0);
        for (&chunk, start) in self.chunks().iter().zip((0..).step_by(CHUNK as usize)) {
            if start < low + len && low < start + chunk.width() {
                let piece = slice(chunk, low.saturating_sub(start), len);
                bits = bits | piece << piece.number(start.saturating_sub(low).into());
            }
        }
        bits
    }

    fn sign(self) -> Bits<'g> {
        self.slice(self.width - 1, 1)
    }

    fn zip(self, other: Self, mut each: impl FnMut(Bits<'g>, Bits<'g>) -> Bits<'g>) -> Self {
        Self::from_fn(self.width, |low, len| each(self.slice(low, len), other.slice(low, len))).0
    }

    fn add(self, other: Self, op: BitOp) -> Self {
        let mut carry = self.chunks[0].truth(false);
        self.zip(other, |a, b| {
            let result = a.apply(op, b).apply(op, carry.zext(a.width()));
            let (lesser, greater) = if op == Add { (result, a) } else { (a, b) };
            carry = lesser.below(greater) | carry & lesser.equals(greater);
            result
        })
    }

    fn shift_by(self, op: BitOp, distance: u32) -> Self {
        let moved = |number: Self, low: u32, len: u32| match op {
            Shl if distance >= low + len => number.chunks[0].constant(len, 0),
            Shl if distance > low => number.slice(0, len) << number.chunks[0].constant(len, (distance - low).into()),
            Shl => number.slice(low - distance, len),
            _ => number.slice(low + distance, len),
        };
        let shifted = |number| Self::from_fn(self.width, |low, len| moved(number, low, len));
        if op != AShr {
            return shifted(self).0;
        }
        let signs = Self::from_fn(self.width, |_, len| self.sign().sext(len));
        (shifted((Bv(self) ^ signs).0) ^ signs).0
    }

    fn shift(self, op: BitOp, amount: Self) -> Self {
        let stages = self.width.next_power_of_two().ilog2();
        let stage = |value: Self, log| Self::of(amount.slice(log, 1)).0.select(value.shift_by(op, 1 << log), value);
        let is_far = !Bv(amount.shift_by(LShr, stages)).is_zero();
        is_far.0.select(self.shift_by(op, self.width), (0..stages).fold(self, stage))
    }

    /// The low `width` bits of the product.
    fn multiply(self, other: Self, width: u32) -> Self {
        let mut sum = Self::zero(self.chunks[0].0.graph, width);
        for (&a, a_low) in self.chunks().iter().zip((0..).step_by(CHUNK as usize)) {
            for (&b, b_low) in other.chunks().iter().zip((0..).step_by(CHUNK as usize)) {
                for (op, place) in [(Mul, a_low + b_low), (UMulHigh, a_low + b_low + CHUNK)] {
                    let half = Self::of(a.zext(CHUNK).apply(op, b.zext(CHUNK)));
                    sum = sum + Bv(half.zext(width).0.shift_by(Shl, place));
                }
            }
        }
        sum.0
    }

    /// Quotients of up to 128 bits are all taken in that width, so that equal operands give equal terms.
    fn quotient(self, divisor: Self) -> Self {
        Self::of(tidy(self.slice(0, 128)).apply(UDiv, tidy(divisor.slice(0, 128))).zext(self.width)).0
    }

    /// The quotient and the remainder.
    fn long_division(self, divisor: Self) -> [Self; 2] {
        let divisor = Bv(divisor).zext(self.width + 1);
        let (mut quotient, mut rest) = (Bv(self).number(0), divisor.number(0));
        for bit in (0..self.width).rev() {
            let append = |to: Bv<Self>, bit: Bv<Self>| Bv(to.0.shift_by(Shl, 1)) | bit.zext(to.width());
            rest = append(rest, Self::of(self.slice(bit, 1)));
            let fits = !rest.below(divisor);
            (quotient, rest) = (append(quotient, fits), fits.select(rest - divisor, rest));
        }
        [quotient.0, rest.zext(self.width).0]
    }
}

pub fn negated_if<D: Domain>(condition: Bv<D>, value: Bv<D>) -> Bv<D> {
    condition.select(value.number(0) - value, value)
}

impl<const CHUNK: u32> Domain for Wide<'_, CHUNK> {
    fn width(self) -> u32 {
        self.width
    }

    /// `Bv` writes all ones as `u128::MAX`, whatever the width.
    fn constant(self, width: u32, bits: u128) -> Self {
        let chunk = |low| if bits == u128::MAX { bits } else { bits.unbounded_shr(low) };
        Self::from_fn(width, |low, len| self.chunks[0].constant(len, chunk(low))).0
    }

    fn binary(self, op: BitOp, other: Self) -> Self {
        let (a, b, width) = (Bv(self), Bv(other), self.width);
        let magnitude = |value: Bv<Self>| negated_if(value.is_negative(), value);
        match op {
            UDiv | URem if width > CHUNK => self.long_division(other)[usize::from(op == URem)],
            SRem if width > CHUNK => negated_if(a.is_negative(), magnitude(a).apply(URem, magnitude(b))).0,
            UDiv => self.quotient(other),
            SDiv => negated_if(a.is_negative() ^ b.is_negative(), magnitude(a).apply(UDiv, magnitude(b))).0,
            URem => (a - a.apply(UDiv, b) * b).0,
            SRem => (a - a.apply(SDiv, b) * b).0,
            _ if width <= CHUNK => Self::of(self.term().apply(op, other.term())).0,
            And | Or | Xor => self.zip(other, |a, b| a.apply(op, b)),
            Add | Sub => self.add(other, op),
            Shl | LShr | AShr => self.shift(op, other),
            Mul => self.multiply(other, width),
            UMulHigh => self.multiply(other, 2 * width).shift_by(LShr, width).resize(width, false),
            SMulHigh => {
                let excess = |negative: Bv<Self>, factor| negative.is_negative().select(factor, a.number(0));
                (a.apply(UMulHigh, b) - excess(a, b) - excess(b, a)).0
            }
        }
    }

    /// The highest chunk in which the two differ decides, and only the top one has a sign.
    fn compare(self, predicate: IntPredicate, other: Self) -> Self {
        let top = self.chunks().len() - 1;
        let of_chunk = |index: usize| {
            let predicate = if index == top { predicate } else { predicate.unsigned() };
            self.chunks[index].compare(predicate, other.chunks[index])
        };
        let next = |lower, index: usize| {
            let are_equal = self.chunks[index].equals(other.chunks[index]);
            match predicate {
                Eq => are_equal & lower,
                Ne => !are_equal | lower,
                _ => are_equal.select(lower, of_chunk(index)),
            }
        };
        Self::of((1..=top).fold(of_chunk(0), next)).0
    }

    fn select(self, if_set: Self, if_clear: Self) -> Self {
        if_set.zip(if_clear, |a, b| self.term().select(a, b))
    }

    fn resize(self, width: u32, signed: bool) -> Self {
        let chunk = |low: u32, len: u32| match self.chunks().get((low / CHUNK) as usize) {
            Some(chunk) => Bv(chunk.0.resize(len, signed)),
            None => (self.sign() & self.sign().truth(signed)).sext(len),
        };
        Self::from_fn(width, chunk).0
    }

    fn count(self, count: Count) -> Self {
        let mut chunks = self.chunks().to_vec();
        if count == Count::TrailingZeros {
            chunks.reverse();
        }
        // A chunk that the count reaches earlier comes later.
        let mut total = Bv(chunks[0].0.count(count)).zext(CHUNK.min(self.width));
        for &chunk in &chunks[1..] {
            let within = Bv(chunk.0.count(count)).zext(total.width());
            total = match count {
                Count::Ones => total + within,
                _ => chunk.is_zero().select(total + total.number(chunk.width().into()), within),
            };
        }
        Self::of(total).zext(self.width).0
    }

    fn reverse(self, group: u32) -> Self {
        Self::from_fn(self.width, |low, len| Bv(self.slice(self.width - low - len, len).0.reverse(group))).0
    }

    /// Integers are converted as magnitudes of 128 bits, so that equal numbers give equal terms.
    fn float(self, op: FloatOp, format: FloatFormat, others: &[Self]) -> Option<Self> {
        let apply = |op, first: Bv<Self>| {
            let others: Vec<_> = others.iter().map(|other| tidy(other.term()).0).collect();
            Some(Self::of(Bv(tidy(first.0.term()).0.float(op, format, &others)?)))
        };
        let (operand, is_negative) = (Bv(self), Bv(self).is_negative());
        let result = match op {
            FloatOp::FromInt { .. } if self.width > CHUNK => soft_floats::compute(op, format, &[operand])?,
            FloatOp::ToInt { width, .. } if width > CHUNK => soft_floats::compute(op, format, &[operand])?,
            FloatOp::FromInt { signed } => {
                let is_negative = is_negative & operand.truth(signed);
                let size = apply(FloatOp::FromInt { signed: false }, negated_if(is_negative, operand).zext(128))?;
                is_negative.select(size | size.sign_bit(), size)
            }
            FloatOp::ToInt { width, .. } => {
                let size = apply(FloatOp::ToInt { signed: false, width: 128 }, operand & !operand.sign_bit())?;
                negated_if(is_negative, size.zext(width))
            }
            _ => apply(op, operand)?,
        };
        Some(result.0)
    }
}
