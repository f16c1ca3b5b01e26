//! The meaning of float opcodes. Signs, classes and order are read from the bits, and only arithmetic is left to the
//! domain. Arithmetic may give any NaN for a NaN, and it never traps.
//!
//! `contract`, `reassoc`, `arcp` and `afn` speak of several instructions together, so they have no meaning here.

use super::integer::boolean;
use super::{Bv, Computed, Context, Domain, FloatOp, Operation, Rounding};
use crate::op::*;
use crate::{Flags, FloatFormat, Opcode, Props, Traits, Type};

impl FloatFormat {
    pub const fn exponent_bits(self) -> u32 {
        [5, 8, 8, 11, 15, 15][self as usize]
    }

    /// The bits of `2^exponent`, which is infinity if that is too large. It must not be subnormal.
    pub const fn power_of_two(self, exponent: i32) -> u128 {
        let (shift, most) = (self.bits() - 1 - self.exponent_bits(), (1 << self.exponent_bits()) - 1);
        let biased = exponent.saturating_add(most / 2);
        // x87 stores the leading one.
        let leading = if matches!(self, FloatFormat::X87) { 1 << 63 } else { 0 };
        (if biased < most { biased } else { most } as u128) << shift | leading
    }

    pub const fn infinity(self) -> u128 {
        self.power_of_two(i32::MAX)
    }

    /// The top bit of the fraction, which is set in a quiet NaN.
    pub const fn quiet_bit(self) -> u128 {
        1 << (self.infinity().trailing_zeros() - 1)
    }
}

impl<D: Domain> Bv<D> {
    fn magnitude(self) -> Self {
        self & !self.sign_bit()
    }

    fn negated(self) -> Self {
        self ^ self.sign_bit()
    }

    pub fn is_nan(self, format: FloatFormat) -> Self {
        self.number(format.infinity()).below(self.magnitude())
    }

    fn is_signalling(self, format: FloatFormat) -> Self {
        self.is_nan(format) & (self & self.number(format.quiet_bit())).is_zero()
    }

    fn is_infinite(self, format: FloatFormat) -> Self {
        self.magnitude().equals(self.number(format.infinity()))
    }

    /// The order of numbers, with -0 before +0.
    fn precedes(self, other: Self) -> Self {
        let key = |bits: Self| bits ^ bits.is_negative().sext(bits.width()).magnitude();
        key(self).less(key(other))
    }

    fn are_zeros(self, other: Self) -> Self {
        (self | other).magnitude().is_zero()
    }
}

/// The work of one instruction, and the poison that its flags have found so far.
struct Evaluation<'a, D, C> {
    context: &'a mut C,
    poison: Bv<D>,
}

impl<D: Domain, C: Context<D>> Evaluation<'_, D, C> {
    /// Applies `nnan`, `ninf` and `nsz` to an input or a result.
    fn flagged(&mut self, bits: Bv<D>, format: FloatFormat) -> Bv<D> {
        if let Some(is_set) = self.context.has_flag(Flags::NNAN) {
            self.poison = self.poison | is_set & bits.is_nan(format);
        }
        if let Some(is_set) = self.context.has_flag(Flags::NINF) {
            self.poison = self.poison | is_set & bits.is_infinite(format);
        }
        let Some(is_set) = self.context.has_flag(Flags::NSZ) else { return bits };
        (is_set & bits.magnitude().is_zero() & self.context.choose(1)).select(bits.negated(), bits)
    }

    /// `bits`, or any NaN in place of one.
    fn any_nan(&mut self, bits: Bv<D>, format: FloatFormat) -> Bv<D> {
        let other = self.context.choose(format.bits());
        let nan = other.is_nan(format).select(other, bits) | bits.number(format.infinity());
        bits.is_nan(format).select(nan, bits)
    }

    fn extremum(&mut self, opcode: Opcode, a: Bv<D>, b: Bv<D>, format: FloatFormat) -> Bv<D> {
        let is_minimum = matches!(opcode, G_FMINNUM | G_FMINIMUM | G_FMINIMUMNUM);
        let mut takes_first = if is_minimum { a.precedes(b) } else { b.precedes(a) };
        let (first_is_nan, second_is_nan) = (a.is_nan(format), b.is_nan(format));
        let mut gives_nan = first_is_nan & second_is_nan;
        match opcode {
            G_FMINIMUM | G_FMAXIMUM => gives_nan = first_is_nan | second_is_nan,
            G_FMINNUM | G_FMAXNUM => {
                // Processors differ on zeros of both signs and on signalling NaNs.
                takes_first = takes_first ^ a.are_zeros(b) & self.context.choose(1);
                gives_nan = gives_nan | (a.is_signalling(format) | b.is_signalling(format)) & self.context.choose(1);
            }
            _ => {}
        }
        let number = (second_is_nan | !first_is_nan & takes_first).select(a, b);
        gives_nan.select(first_is_nan.select(a, b) | a.number(format.quiet_bit()), number)
    }

    fn float_to_int(&mut self, opcode: Opcode, bits: Bv<D>, format: FloatFormat, width: u32) -> Option<Bv<D>> {
        let signed = !matches!(opcode, G_FPTOUI | G_FPTOUI_SAT);
        let rounding = match opcode {
            G_LROUND | G_LLROUND => Rounding::NearestAway,
            G_INTRINSIC_LRINT | G_INTRINSIC_LLRINT => Rounding::NearestEven,
            _ => Rounding::TowardZero,
        };
        let whole = Bv(bits.0.float(FloatOp::Round(rounding), format, &[])?);
        let exact = Bv(whole.0.float(FloatOp::ToInt { signed, width }, format, &[])?);
        let limit = bits.number(format.power_of_two(width as i32 - i32::from(signed)));
        let least = if signed { limit } else { bits.number(0) };
        let too_low = bits.is_negative() & (least.below(whole.magnitude()) | bits.is_infinite(format));
        let too_high = !bits.is_negative() & !whole.below(limit);
        let is_outside = bits.is_nan(format) | too_low | too_high;
        Some(match opcode {
            G_FPTOSI | G_FPTOUI => {
                self.poison = self.poison | is_outside;
                exact
            }
            G_FPTOSI_SAT | G_FPTOUI_SAT => {
                let lowest = if signed { exact.sign_bit() } else { exact.number(0) };
                bits.is_nan(format).select(exact.number(0), too_low.select(lowest, too_high.select(!lowest, exact)))
            }
            _ => is_outside.select(self.context.choose(width) ^ exact.sign_bit(), exact),
        })
    }

    /// An opcode that rounds, from inputs whose flags were applied.
    fn arithmetic(
        &mut self,
        opcode: Opcode,
        [a, b, c]: [Bv<D>; 3],
        from: FloatFormat,
        to: FloatFormat,
    ) -> Option<Bv<D>> {
        let compute = |op, first: Bv<D>, others: &[D]| first.0.float(op, to, others).map(Bv);
        let round = |rounding| compute(FloatOp::Round(rounding), a, &[]);
        let fused = || compute(FloatOp::MulAdd, a, &[b.0, c.0]);
        let unfused = || compute(FloatOp::Add, compute(FloatOp::Mul, a, &[b.0])?, &[c.0]);
        match opcode {
            G_FADD => compute(FloatOp::Add, a, &[b.0]),
            G_FSUB => compute(FloatOp::Add, a, &[b.is_nan(to).select(b, b.negated()).0]),
            G_FMUL => compute(FloatOp::Mul, a, &[b.0]),
            G_FDIV => compute(FloatOp::Div, a, &[b.0]),
            G_FMA => fused(),
            G_FMAD => unfused(),
            G_FMULADD => Some(self.context.choose(1).select(unfused()?, fused()?)),
            G_FSQRT => compute(FloatOp::Sqrt, a, &[]),
            G_FCEIL => round(Rounding::Up),
            G_FFLOOR => round(Rounding::Down),
            G_INTRINSIC_TRUNC => round(Rounding::TowardZero),
            G_INTRINSIC_ROUND => round(Rounding::NearestAway),
            G_FRINT | G_FNEARBYINT | G_INTRINSIC_ROUNDEVEN => round(Rounding::NearestEven),
            G_FPEXT | G_FPTRUNC => compute(FloatOp::Convert(from), a, &[]),
            _ if opcode.is(Traits::IN_LIBRARY) => {
                compute(FloatOp::Library(opcode), a, &[b.0][..opcode.desc().shape.inputs().len() - 1])
            }
            _ if opcode.is(Traits::PICKS_FLOAT) => Some(self.extremum(opcode, a, b, to)),
            _ => None,
        }
    }

    /// An opcode whose result is a float, as its first input is.
    fn float_to_float(&mut self, operation: &Operation, mut inputs: [Bv<D>; 3]) -> Option<Bv<D>> {
        let opcode = operation.opcode;
        let (from, to) = (operation.inputs[0].float_format()?, operation.results[0].float_format()?);
        let float_count = if matches!(opcode, G_FPOWI | G_FLDEXP) { 1 } else { inputs.len() };
        for (bits, ty) in inputs.iter_mut().zip(operation.inputs).take(float_count).filter(|pair| pair.1 != Type::NONE)
        {
            *bits = self.flagged(*bits, ty.float_format()?);
        }
        let [a, b, _] = inputs;
        let result = match opcode {
            G_FNEG => a.negated(),
            G_FABS => a.magnitude(),
            G_FCOPYSIGN => b.is_negative().select(a | a.sign_bit(), a.magnitude()),
            G_FCANONICALIZE => {
                let quiet = a.is_nan(to).select(a.number(to.quiet_bit()), a.number(0));
                self.any_nan(a, to) | quiet
            }
            _ => {
                let result = self.arithmetic(opcode, inputs, from, to)?;
                self.any_nan(result, to)
            }
        };
        Some(self.flagged(result, to))
    }
}

pub(super) fn evaluate<D: Domain>(
    operation: &Operation,
    inputs @ [a, b, c]: [Bv<D>; 3],
    context: &mut impl Context<D>,
) -> Option<Computed<D>> {
    let mut evaluation = Evaluation { context, poison: a.truth(false) };
    let (opcode, result_type) = (operation.opcode, operation.results[0]);
    let result = match opcode {
        G_FCMP | G_STRICT_FCMPS => {
            let format = operation.inputs[1].float_format()?;
            let (lhs, rhs) = (evaluation.flagged(b, format), evaluation.flagged(c, format));
            let is_equal = lhs.equals(rhs) | lhs.are_zeros(rhs);
            let ordered = is_equal.select(a.bit(0), lhs.precedes(rhs).select(a.bit(2), a.bit(1)));
            boolean(result_type, (lhs.is_nan(format) | rhs.is_nan(format)).select(a.bit(3), ordered))
        }
        G_IS_FPCLASS => boolean(result_type, is_in_class(a, operation.inputs[0].float_format()?, b)),
        G_SITOFP | G_UITOFP => {
            let result =
                a.0.float(FloatOp::FromInt { signed: opcode == G_SITOFP }, result_type.float_format()?, &[])?;
            let is_negative = || a.is_negative() & a.truth(opcode == G_UITOFP);
            return Some(Computed::value(Bv(result)).promising(context, Flags::NNEG, is_negative));
        }
        _ if !opcode.desc().props.contains(Props::FLOAT_RESULT) => {
            evaluation.float_to_int(opcode, a, operation.inputs[0].float_format()?, result_type.lane_bits())?
        }
        _ => evaluation.float_to_float(operation, inputs)?,
    };
    Some(Computed::value(result).poison_if(evaluation.poison))
}

/// The value that a `G_SELECT` chose, under its fast-math flags.
pub(super) fn selected<D: Domain>(ty: Type, bits: Bv<D>, context: &mut impl Context<D>) -> Computed<D> {
    let mut evaluation = Evaluation { context, poison: bits.truth(false) };
    let result = ty.float_format().map_or(bits, |format| evaluation.flagged(bits, format));
    Computed::value(result).poison_if(evaluation.poison)
}

/// Bits 0 and 1 of `classes` are the signalling and quiet NaNs, and bits 2 to 9 go from minus to plus infinity.
fn is_in_class<D: Domain>(bits: Bv<D>, format: FloatFormat, classes: Bv<D>) -> Bv<D> {
    let signed = |negative: u32| bits.is_negative().select(classes.bit(negative), classes.bit(11 - negative));
    let least_normal = bits.number(format.power_of_two(2 - (1 << (format.exponent_bits() - 1))));
    let small = bits.magnitude().is_zero().select(signed(5), signed(4));
    let finite = bits.magnitude().below(least_normal).select(small, signed(3));
    let nan = bits.is_signalling(format).select(classes.bit(0), classes.bit(1));
    bits.is_nan(format).select(nan, bits.is_infinite(format).select(signed(2), finite))
}
