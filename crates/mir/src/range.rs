//! The integers, of at most 64 bits, that a compare with a constant accepts.

use crate::IntPredicate::{self, Eq, Ule, Ult};

/// The `size` values from `start` up, wrapping around at `modulus`.
#[derive(Clone, Copy)]
pub struct Range {
    pub start: u128,
    pub size: u128,
    pub modulus: u128,
}

impl Range {
    pub fn accepted_by(predicate: IntPredicate, limit: u128, modulus: u128) -> Range {
        let least = if predicate.is_signed() { modulus / 2 } else { 0 };
        let below = (limit + modulus - least) % modulus;
        match predicate.unsigned() {
            Eq => Range { start: limit, size: 1, modulus },
            Ult => Range { start: least, size: below, modulus },
            Ule => Range { start: least, size: below + 1, modulus },
            _ => Range::accepted_by(predicate.inverse(), limit, modulus).complement(),
        }
    }

    pub fn complement(self) -> Range {
        Range { start: (self.start + self.size) % self.modulus, size: self.modulus - self.size, ..self }
    }

    pub fn contains(self, other: Range) -> bool {
        let distance = (other.start + self.modulus - self.start) % self.modulus;
        other.size == 0 || self.size == self.modulus || distance + other.size <= self.size
    }

    /// The union, if `other` starts inside this range or right after it.
    pub fn extended_by(self, other: Range) -> Option<Range> {
        let distance = if other.size == 0 { 0 } else { (other.start + self.modulus - self.start) % self.modulus };
        (distance <= self.size).then(|| Range { size: self.size.max(distance + other.size).min(self.modulus), ..self })
    }

    /// The one bit that is clear throughout this range, and turns it into `other` when set.
    pub fn bit_that_gives(self, other: Range) -> Option<u128> {
        let (bit, last) = (self.start ^ other.start, self.start + self.size.checked_sub(1)?);
        let is_clear = (self.start | last) & bit == 0 && self.size <= bit && last < self.modulus;
        (self.size == other.size && bit.is_power_of_two() && is_clear).then_some(bit)
    }
}
