//! The domain of plain numbers. Floats are computed in software, so that every host gives the same bits.

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round};

use super::{BitOp, Count, Domain, FloatOp, Rounding};
use crate::op::*;
use crate::{FloatFormat, IntPredicate, low_mask, sign_extend};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Word {
    bits: u128,
    width: u32,
}

impl Word {
    #[inline]
    pub fn new(width: u32, bits: u128) -> Word {
        Word { bits: bits & low_mask(width), width }
    }

    /// Zero-extended.
    #[inline]
    pub fn bits(self) -> u128 {
        self.bits
    }

    #[inline]
    pub fn signed(self) -> i128 {
        sign_extend(self.bits, self.width)
    }

    fn product_high(self, other: Word) -> u128 {
        let [a, b] = [self.bits, other.bits].map(|bits| [bits & low_mask(64), bits >> 64]);
        let first = a[0] * b[1] + ((a[0] * b[0]) >> 64);
        let second = a[1] * b[0] + (first & low_mask(64));
        let high = a[1] * b[1] + (first >> 64) + (second >> 64);
        high << (128 - self.width) | self.bits.wrapping_mul(other.bits).unbounded_shr(self.width)
    }
}

/// Evaluates `$body` with `$name` as the software type of `$format`.
macro_rules! with_format {
    ($format:expr, $name:ident => $body:expr) => {
        with_format!($format, $name, $body; Half Half, BFloat BFloat, Single Single, Double Double, X87 X87DoubleExtended, Quad Quad)
    };
    ($format:expr, $name:ident, $body:expr; $($variant:ident $type:ty),*) => {
        match $format {
            $(FloatFormat::$variant => {
                type $name = $type;
                $body
            })*
        }
    };
}

impl Domain for Word {
    #[inline]
    fn width(self) -> u32 {
        self.width
    }

    #[inline]
    fn constant(self, width: u32, bits: u128) -> Word {
        Word::new(width, bits)
    }

    #[inline]
    fn binary(self, op: BitOp, other: Word) -> Word {
        let (a, b) = (self.bits, other.bits);
        let amount = b.min(128) as u32;
        let bits = match op {
            BitOp::Add => a.wrapping_add(b),
            BitOp::Sub => a.wrapping_sub(b),
            BitOp::Mul => a.wrapping_mul(b),
            BitOp::UMulHigh => self.product_high(other),
            BitOp::SMulHigh => {
                let excess = |negative: Word, factor| if negative.signed() < 0 { factor } else { 0 };
                self.product_high(other).wrapping_sub(excess(self, b)).wrapping_sub(excess(other, a))
            }
            BitOp::UDiv => a.checked_div(b).unwrap_or(u128::MAX),
            BitOp::URem => a.checked_rem(b).unwrap_or(a),
            BitOp::SDiv if b == 0 => [u128::MAX, 1][usize::from(self.signed() < 0)],
            BitOp::SDiv => self.signed().wrapping_div(other.signed()) as u128,
            BitOp::SRem if b == 0 => a,
            BitOp::SRem => self.signed().wrapping_rem(other.signed()) as u128,
            BitOp::And => a & b,
            BitOp::Or => a | b,
            BitOp::Xor => a ^ b,
            BitOp::Shl => a.unbounded_shl(amount),
            BitOp::LShr => a.unbounded_shr(amount),
            BitOp::AShr => self.signed().unbounded_shr(amount) as u128,
        };
        Word::new(self.width, bits)
    }

    #[inline]
    fn compare(self, predicate: IntPredicate, other: Word) -> Word {
        use IntPredicate::*;
        let order = if predicate.is_signed() { self.signed().cmp(&other.signed()) } else { self.bits.cmp(&other.bits) };
        let holds = match predicate {
            Eq => order.is_eq(),
            Ne => order.is_ne(),
            Ugt | Sgt => order.is_gt(),
            Uge | Sge => order.is_ge(),
            Ult | Slt => order.is_lt(),
            Ule | Sle => order.is_le(),
        };
        Word::new(1, holds.into())
    }

    #[inline]
    fn select(self, if_set: Word, if_clear: Word) -> Word {
        if self.bits != 0 { if_set } else { if_clear }
    }

    #[inline]
    fn resize(self, width: u32, signed: bool) -> Word {
        Word::new(width, if signed { self.signed() as u128 } else { self.bits })
    }

    fn count(self, count: Count) -> Word {
        let count = match count {
            Count::LeadingZeros => self.bits.leading_zeros() - (128 - self.width),
            Count::TrailingZeros => self.bits.trailing_zeros().min(self.width),
            Count::Ones => self.bits.count_ones(),
        };
        Word::new(self.width, count.into())
    }

    fn reverse(self, group: u32) -> Word {
        let groups = (0..self.width / group).map(|index| self.bits >> (index * group) & low_mask(group));
        Word::new(self.width, groups.fold(0, |reversed, next| reversed << group | next))
    }

    fn float(self, op: FloatOp, format: FloatFormat, others: &[Word]) -> Option<Word> {
        let bits = match op {
            FloatOp::Convert(from) => convert_float(from, format, self.bits),
            // A `double` has over twice the digits of the shorter formats, so rounding twice does no harm.
            FloatOp::Sqrt if format.bits() <= 64 => {
                let root = f64::from_bits(convert_float(format, FloatFormat::Double, self.bits) as u64).sqrt();
                let root = if root.is_nan() { Double::NAN.to_bits() } else { root.to_bits().into() };
                convert_float(FloatFormat::Double, format, root)
            }
            _ => with_format!(format, F => compute::<F>(op, self, others)?),
        };
        Some(Word::new(if let FloatOp::ToInt { width, .. } = op { width } else { format.bits() }, bits))
    }
}

/// Rounds to the nearest even.
pub fn convert_float(from: FloatFormat, to: FloatFormat, bits: u128) -> u128 {
    // Every format fits in the widest, so only the second step rounds.
    let wide: Quad = with_format!(from, F => F::from_bits(bits).convert(&mut false).value);
    with_format!(to, F => FloatConvert::<F>::convert(wide, &mut false).value.to_bits())
}

/// Of the library's functions, only exact results are computed: the last digits of the others differ among libraries.
fn compute<F: Float>(op: FloatOp, first: Word, others: &[Word]) -> Option<u128> {
    let a = F::from_bits(first.bits & low_mask(F::BITS as u32));
    let other = |index: usize| F::from_bits(others[index].bits);
    let result = match op {
        FloatOp::Add => (a + other(0)).value,
        FloatOp::Mul => (a * other(0)).value,
        FloatOp::Div => (a / other(0)).value,
        FloatOp::MulAdd => a.mul_add(other(0), other(1)).value,
        FloatOp::Round(rounding) => {
            let mode = match rounding {
                Rounding::NearestEven => Round::NearestTiesToEven,
                Rounding::NearestAway => Round::NearestTiesToAway,
                Rounding::Up => Round::TowardPositive,
                Rounding::Down => Round::TowardNegative,
                Rounding::TowardZero => Round::TowardZero,
            };
            a.round_to_integral(mode).value
        }
        FloatOp::FromInt { signed: true } => F::from_i128(first.signed()).value,
        FloatOp::FromInt { signed: false } => F::from_u128(first.bits).value,
        FloatOp::ToInt { signed: true, .. } => return Some(a.to_i128(128).value as u128),
        FloatOp::ToInt { signed: false, .. } => return Some(a.to_u128(128).value),
        FloatOp::Library(G_FREM) => a.c_fmod(other(0)).value,
        FloatOp::Library(G_FLDEXP) => a.scalbn(others[0].signed().clamp(-(1 << 20), 1 << 20) as i32),
        // By squaring, as the runtime libraries do.
        FloatOp::Library(G_FPOWI) => {
            let (one, count) = (F::from_u128(1).value, others[0].signed().unsigned_abs());
            let squares = std::iter::successors(Some(a), |&square| Some((square * square).value));
            let factors = (0..128 - count.leading_zeros()).zip(squares).filter(|(bit, _)| count >> bit & 1 != 0);
            let power = factors.fold(one, |power, (_, square)| (power * square).value);
            if others[0].signed() < 0 { (one / power).value } else { power }
        }
        FloatOp::Library(G_FLOG2) if a.is_normal() && a == F::from_u128(1).value.scalbn(a.ilogb()) => {
            F::from_i128(a.ilogb().into()).value
        }
        FloatOp::Library(_) | FloatOp::Sqrt | FloatOp::Convert(_) => return None,
    };
    Some(result.to_bits())
}
