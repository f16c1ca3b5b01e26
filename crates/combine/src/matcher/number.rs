//! The numbers and predicates that rules compute with. `gisel_rules::combine` defines what each operation means.

use gisel_mir::{FloatFormat, FloatPredicate, IntPredicate, Operand, Type, low_mask, sign_extend};
use gisel_rules::combine::{BinaryOp, CountOp};

/// A number of 1 to 128 bits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Num {
    pub(crate) bits: u128,
    pub(super) width: u32,
}

impl Num {
    /// A rule on wider lanes never fires, so it does not matter what its conditions compute.
    #[inline]
    pub(crate) fn new(bits: u128, width: u32) -> Num {
        let width = width.clamp(1, 128);
        Num { bits: bits & u128::MAX >> (128 - width), width }
    }

    #[inline]
    pub fn literal(value: i64, width: u32) -> Num {
        Num::new(value as u128, width)
    }

    #[inline]
    pub fn wide(value: u32) -> Num {
        Num { bits: value.into(), width: 128 }
    }

    /// `value` is zero, infinite, or normal and exact in the format of `ty`.
    pub fn float(value: f64, ty: Type) -> Num {
        let (exponent_bits, has_integer_bit) = match ty.float_format() {
            Some(FloatFormat::Half) => (5, false),
            Some(FloatFormat::BFloat | FloatFormat::Single) => (8, false),
            Some(FloatFormat::Double) => (11, false),
            Some(FloatFormat::X87) => (15, true),
            Some(FloatFormat::Quad) => (15, false),
            None => return Num::literal(0, ty.lane_bits()),
        };
        let (width, double) = (ty.lane_bits(), u128::from(value.to_bits()));
        let stored_bits = width - 1 - exponent_bits;
        let exponent = match double >> 52 & 0x7ff {
            0 => return Num::new(double >> 63 << (width - 1), width),
            0x7ff => low_mask(exponent_bits),
            biased => biased + low_mask(exponent_bits - 1) - 1023,
        };
        // The fraction, with its first bit at the top.
        let fraction = double << 76;
        let stored = if has_integer_bit { 1 << 127 | fraction >> 1 } else { fraction };
        Num::new(double >> 63 << (width - 1) | exponent << stored_bits | stored >> (128 - stored_bits), width)
    }

    pub fn bits(self) -> u128 {
        self.bits
    }

    #[inline]
    fn as_signed(self) -> i128 {
        sign_extend(self.bits, self.width)
    }

    #[inline(always)]
    pub fn binary(self, op: BinaryOp, other: Num) -> Num {
        match op {
            BinaryOp::And => Num { bits: self.bits & other.bits, ..self },
            BinaryOp::Or => Num { bits: self.bits | other.bits, ..self },
            BinaryOp::Xor => Num { bits: self.bits ^ other.bits, ..self },
            _ => self.compute(op, other),
        }
    }

    fn compute(self, op: BinaryOp, other: Num) -> Num {
        let (lhs, rhs) = (self.bits, other.bits);
        let amount = rhs.min(128) as u32;
        let bits = match op {
            BinaryOp::Add => lhs.wrapping_add(rhs),
            BinaryOp::Sub => lhs.wrapping_sub(rhs),
            BinaryOp::Mul => lhs.wrapping_mul(rhs),
            BinaryOp::UDiv => lhs.checked_div(rhs).unwrap_or(u128::MAX),
            BinaryOp::URem => lhs.checked_rem(rhs).unwrap_or(lhs),
            BinaryOp::And => lhs & rhs,
            BinaryOp::Or => lhs | rhs,
            BinaryOp::Xor => lhs ^ rhs,
            BinaryOp::Shl => lhs.unbounded_shl(amount),
            BinaryOp::LShr => lhs.unbounded_shr(amount),
            BinaryOp::AShr => self.as_signed().unbounded_shr(amount) as u128,
        };
        Num::new(bits, self.width)
    }

    pub fn count(self, op: CountOp) -> Num {
        Num::wide(match op {
            CountOp::LeadingZeros => self.bits.leading_zeros() - (128 - self.width),
            CountOp::TrailingZeros => self.bits.trailing_zeros().min(self.width),
            CountOp::Ones => self.bits.count_ones(),
        })
    }

    #[inline]
    pub fn unsigned(self, width: u32) -> Num {
        Num::new(self.bits, width)
    }

    #[inline]
    pub fn signed(self, width: u32) -> Num {
        Num::new(self.as_signed() as u128, width)
    }
}

impl From<Num> for Operand {
    fn from(number: Num) -> Operand {
        Operand::Imm(number.bits as i64)
    }
}

/// The predicate of either kind of compare.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Comparison {
    Int(IntPredicate),
    Float(FloatPredicate),
}

impl Comparison {
    #[inline]
    pub fn int(index: u8) -> Self {
        Comparison::Int(IntPredicate::ALL[index as usize])
    }

    #[inline]
    pub fn float(index: u8) -> Self {
        Comparison::Float(FloatPredicate::ALL[index as usize])
    }

    #[inline]
    pub(crate) fn index(self) -> u8 {
        match self {
            Comparison::Int(predicate) => predicate as u8,
            Comparison::Float(predicate) => predicate as u8,
        }
    }

    pub fn inverse(self) -> Self {
        match self {
            Comparison::Int(predicate) => Comparison::Int(predicate.inverse()),
            Comparison::Float(predicate) => Comparison::Float(predicate.inverse()),
        }
    }

    pub fn swapped(self) -> Self {
        match self {
            Comparison::Int(predicate) => Comparison::Int(predicate.swapped()),
            Comparison::Float(predicate) => Comparison::Float(predicate.swapped()),
        }
    }

    pub fn both(self, other: Self) -> Self {
        Comparison::float(self.index() & other.index())
    }

    pub fn either(self, other: Self) -> Self {
        Comparison::float(self.index() | other.index())
    }

    /// Numbers are integers, so no float predicate holds of them.
    #[inline(always)]
    pub fn holds(self, lhs: Num, rhs: Num) -> bool {
        match self {
            Comparison::Int(IntPredicate::Eq) => lhs.bits == rhs.bits,
            Comparison::Int(IntPredicate::Ne) => lhs.bits != rhs.bits,
            _ => self.orders(lhs, rhs),
        }
    }

    fn orders(self, lhs: Num, rhs: Num) -> bool {
        let Comparison::Int(predicate) = self else { return false };
        let order = if predicate.is_signed() { lhs.as_signed().cmp(&rhs.as_signed()) } else { lhs.bits.cmp(&rhs.bits) };
        match predicate.unsigned() {
            IntPredicate::Ugt => order.is_gt(),
            IntPredicate::Uge => order.is_ge(),
            IntPredicate::Ult => order.is_lt(),
            _ => order.is_le(),
        }
    }
}

impl From<Comparison> for Operand {
    fn from(comparison: Comparison) -> Operand {
        match comparison {
            Comparison::Int(predicate) => predicate.into(),
            Comparison::Float(predicate) => predicate.into(),
        }
    }
}
