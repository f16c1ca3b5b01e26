//! The few total operations from which every opcode's meaning is built. They have SMT-LIB's meanings.

use std::ops;

pub use gisel_opcodes::BitOp;

use crate::{Flags, FloatFormat, IntPredicate, Opcode, low_mask};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Count {
    LeadingZeros,
    TrailingZeros,
    Ones,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Rounding {
    NearestEven,
    NearestAway,
    Up,
    Down,
    TowardZero,
}

/// IEEE 754 operations on the bits of floats, rounding to the nearest even. A NaN result may be any NaN.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum FloatOp {
    Add,
    Mul,
    Div,
    MulAdd,
    Sqrt,
    Round(Rounding),
    /// From this format.
    Convert(FloatFormat),
    FromInt {
        signed: bool,
    },
    /// Truncates. The result may be anything if the number is out of range.
    ToInt {
        signed: bool,
        width: u32,
    },
    /// A function of the C library. A domain may treat it as some unknown function.
    Library(Opcode),
}

/// A bit-vector of 1 to 128 bits, or something that stands for one.
pub trait Domain: Copy {
    fn width(self) -> u32;
    /// The low `width` bits of `bits`, in the same domain as `self`.
    fn constant(self, width: u32, bits: u128) -> Self;
    fn binary(self, op: BitOp, other: Self) -> Self;
    /// One bit.
    fn compare(self, predicate: IntPredicate, other: Self) -> Self;
    /// `self` has one bit.
    fn select(self, if_set: Self, if_clear: Self) -> Self;
    fn resize(self, width: u32, signed: bool) -> Self;
    /// In the width of `self`. Zero has as many leading and trailing zeros as it has bits.
    fn count(self, count: Count) -> Self;
    /// Reverses the order of groups of `group` bits.
    fn reverse(self, group: u32) -> Self;
    /// `self` is the first operand. `format` is the result's, or if that is an integer, the operand's.
    fn float(self, op: FloatOp, format: FloatFormat, others: &[Self]) -> Option<Self>;
}

/// What one run of an instruction knows beyond its inputs.
pub trait Context<D> {
    /// Bits that the instruction is free to pick. Zero always gives the usual result.
    fn choose(&mut self, width: u32) -> Bv<D>;
    /// Whether the instruction has any of `flags`. `None` if it surely has none.
    fn has_flag(&mut self, flags: Flags) -> Option<Bv<D>>;
}

/// Gives a [`Domain`] operators, so that meanings read as formulas. `>>` shifts zeros in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Bv<D>(pub D);

macro_rules! operators {
    ($($name:ident $method:ident $op:ident,)*) => {$(
        impl<D: Domain> ops::$name for Bv<D> {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                self.apply(BitOp::$op, other)
            }
        }
    )*};
}

operators! {
    Add add Add, Sub sub Sub, Mul mul Mul, BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor, Shl shl Shl,
    Shr shr LShr,
}

impl<D: Domain> ops::Not for Bv<D> {
    type Output = Self;
    fn not(self) -> Self {
        self ^ self.number(u128::MAX)
    }
}

impl<D: Domain> Bv<D> {
    pub fn width(self) -> u32 {
        self.0.width()
    }

    pub fn constant(self, width: u32, bits: u128) -> Self {
        Bv(self.0.constant(width, bits & low_mask(width)))
    }

    /// A constant as wide as `self`.
    pub fn number(self, bits: u128) -> Self {
        self.constant(self.width(), bits)
    }

    pub fn truth(self, value: bool) -> Self {
        self.constant(1, value.into())
    }

    /// The least signed number as wide as `self`.
    pub fn sign_bit(self) -> Self {
        self.number(1 << (self.width() - 1))
    }

    pub fn apply(self, op: BitOp, other: Self) -> Self {
        Bv(self.0.binary(op, other.0))
    }

    pub fn compare(self, predicate: IntPredicate, other: Self) -> Self {
        Bv(self.0.compare(predicate, other.0))
    }

    pub fn equals(self, other: Self) -> Self {
        self.compare(IntPredicate::Eq, other)
    }

    pub fn differs(self, other: Self) -> Self {
        self.compare(IntPredicate::Ne, other)
    }

    /// Unsigned.
    pub fn below(self, other: Self) -> Self {
        self.compare(IntPredicate::Ult, other)
    }

    /// Signed.
    pub fn less(self, other: Self) -> Self {
        self.compare(IntPredicate::Slt, other)
    }

    pub fn is_zero(self) -> Self {
        self.equals(self.number(0))
    }

    pub fn is_negative(self) -> Self {
        self.bit(self.width() - 1)
    }

    pub fn bit(self, index: u32) -> Self {
        (self >> self.number(index.into())).zext(1)
    }

    pub fn select(self, if_set: Self, if_clear: Self) -> Self {
        Bv(self.0.select(if_set.0, if_clear.0))
    }

    /// Zero-extends or truncates.
    pub fn zext(self, width: u32) -> Self {
        Bv(self.0.resize(width, false))
    }

    /// Sign-extends or truncates.
    pub fn sext(self, width: u32) -> Self {
        Bv(self.0.resize(width, true))
    }

    pub fn ashr(self, amount: Self) -> Self {
        self.apply(BitOp::AShr, amount)
    }

    /// Whether the unsigned number is at least `bound`, which need not fit its width.
    pub fn is_at_least(self, bound: u32) -> Self {
        if u128::from(bound) > low_mask(self.width()) {
            self.truth(false)
        } else {
            !self.below(self.number(bound.into()))
        }
    }

    /// Whether the integer predicate whose index is `self` holds.
    pub fn int_predicate_holds(self, lhs: Self, rhs: Self) -> Self {
        // Bit `i` of each table is the answer of predicate `i`.
        let table = |bits| (self.constant(16, bits) >> self.zext(16)).bit(0);
        let is_less = table(0b11_1100_0000).select(lhs.less(rhs), lhs.below(rhs));
        lhs.equals(rhs).select(table(0b10_1010_1001), is_less.select(table(0b11_0011_0010), table(0b00_1100_1110)))
    }
}
