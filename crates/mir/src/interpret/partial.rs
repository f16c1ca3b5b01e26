//! Words with some bits unknown. One run over them covers every choice that a function leaves open, such as the value
//! of `undef`. A bit is only ever called known if it is, so a check may miss a fault but never invents one.

use std::hash::BuildHasher;

use crate::semantics::{BitOp, Count, Domain, FloatOp, Word};
use crate::{FloatFormat, IntPredicate, low_mask};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Partial {
    /// Unknown bits are zero here.
    known: Word,
    unknown: u128,
}

impl From<Word> for Partial {
    fn from(known: Word) -> Partial {
        Partial { known, unknown: 0 }
    }
}

impl Partial {
    pub fn new(width: u32, bits: u128, unknown: u128) -> Partial {
        Partial { known: Word::new(width, bits & !unknown), unknown: unknown & low_mask(width) }
    }

    pub fn any(width: u32) -> Partial {
        Partial::new(width, 0, u128::MAX)
    }

    /// The bits, if all are known.
    pub fn exact(self) -> Option<u128> {
        (self.unknown == 0).then_some(self.known.bits())
    }

    pub fn ones(self) -> u128 {
        self.known.bits()
    }

    pub fn unknown(self) -> u128 {
        self.unknown
    }

    fn possible(self) -> u128 {
        self.ones() | self.unknown
    }

    /// For an operation that only moves or copies bits.
    fn moved(self, by: impl Fn(Word) -> Word) -> Partial {
        Partial { known: by(self.known), unknown: by(Word::new(self.width(), self.unknown)).bits() }
    }
}

impl Domain for Partial {
    fn width(self) -> u32 {
        self.known.width()
    }

    fn constant(self, width: u32, bits: u128) -> Partial {
        Word::new(width, bits).into()
    }

    fn binary(self, op: BitOp, other: Partial) -> Partial {
        let either = self.unknown | other.unknown;
        let unknown = match op {
            _ if either == 0 => 0,
            BitOp::And => either & self.possible() & other.possible(),
            BitOp::Or => either & !self.ones() & !other.ones(),
            BitOp::Xor => either,
            BitOp::Mul if self.exact() == Some(0) || other.exact() == Some(0) => 0,
            BitOp::Add | BitOp::Sub | BitOp::Mul => !low_mask(either.trailing_zeros()),
            BitOp::Shl | BitOp::LShr | BitOp::AShr if other.unknown == 0 => {
                return self.moved(|word| word.binary(op, other.known));
            }
            _ => u128::MAX,
        };
        Partial::new(self.width(), self.known.binary(op, other.known).bits(), unknown)
    }

    fn compare(self, predicate: IntPredicate, other: Partial) -> Partial {
        let either = self.unknown | other.unknown;
        let differing = (self.ones() ^ other.ones()) & !either;
        // An order is decided by the highest bit that differs.
        let is_decided = if predicate.is_equality() { differing != 0 } else { differing > either };
        if either == 0 || is_decided { self.known.compare(predicate, other.known).into() } else { Partial::any(1) }
    }

    fn select(self, if_set: Partial, if_clear: Partial) -> Partial {
        match self.exact() {
            Some(0) => if_clear,
            Some(_) => if_set,
            None => {
                let unknown = if_set.unknown | if_clear.unknown | (if_set.ones() ^ if_clear.ones());
                Partial::new(if_set.width(), if_set.ones(), unknown)
            }
        }
    }

    fn resize(self, width: u32, signed: bool) -> Partial {
        self.moved(|word| word.resize(width, signed))
    }

    fn count(self, count: Count) -> Partial {
        if self.unknown == 0 { self.known.count(count).into() } else { Partial::new(self.width(), 0, 0xff) }
    }

    fn reverse(self, group: u32) -> Partial {
        self.moved(|word| word.reverse(group))
    }

    fn float(self, op: FloatOp, format: FloatFormat, others: &[Partial]) -> Option<Partial> {
        let width = if let FloatOp::ToInt { width, .. } = op { width } else { format.bits() };
        if self.unknown != 0 || others.iter().any(|other| other.unknown != 0) {
            return Some(Partial::any(width));
        }
        let words: Vec<Word> = others.iter().map(|other| other.known).collect();
        // Some fixed function stands in for one that cannot be computed exactly.
        let stand_in = || {
            let hash = rustc_hash::FxBuildHasher.hash_one((op, self.ones(), words.first().map(|word| word.bits())));
            Word::new(width, format.power_of_two(0) | u128::from(hash) & (format.quiet_bit() - 1))
        };
        Some(self.known.float(op, format, &words).unwrap_or_else(stand_in).into())
    }
}
