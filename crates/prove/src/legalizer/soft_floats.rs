//! Float operations as integer operations, by their definitions.
//!
//! With one unknown operand, decision diagrams settle in moments what takes the solver seconds. And the solver has no
//! conversions of more than 128 bits. Tests compare each with the constant folder's.

use gisel_mir::semantics::{Bv, Count, Domain, FloatOp, Rounding};
use gisel_mir::{FloatFormat, low_mask};

use super::wide::negated_if;
use crate::term::{Bits, Op, quiet_nan};

/// Enough for any exponent, as a signed number.
const SCALE_BITS: u32 = 18;

/// `significand * 2^scale`, with a sign.
struct Exact<D> {
    is_negative: Bv<D>,
    significand: Bv<D>,
    scale: Bv<D>,
}

/// The number of bits after the binary point.
fn fraction_bits(format: FloatFormat) -> u32 {
    format.quiet_bit().ilog2() + 1
}

fn bias(format: FloatFormat) -> u32 {
    low_mask(format.exponent_bits() - 1) as u32
}

fn magnitude<D: Domain>(float: Bv<D>) -> Bv<D> {
    float & !float.sign_bit()
}

fn is_infinite<D: Domain>(float: Bv<D>, format: FloatFormat) -> Bv<D> {
    magnitude(float).equals(float.number(format.infinity()))
}

fn with_sign<D: Domain>(is_negative: Bv<D>, magnitude: Bv<D>) -> Bv<D> {
    is_negative.select(magnitude | magnitude.sign_bit(), magnitude)
}

/// `None` for an operation that has no definition here.
pub fn compute<D: Domain>(op: FloatOp, format: FloatFormat, operands: &[Bv<D>]) -> Option<Bv<D>> {
    let operand = operands[0];
    let unless_special = |from: FloatFormat, result: Bv<D>| {
        let infinity = with_sign(operand.is_negative(), result.number(format.infinity()));
        let result = is_infinite(operand, from).select(infinity, result);
        operand.is_nan(from).select(result.number(quiet_nan(format)), result)
    };
    Some(match op {
        FloatOp::Convert(from) => unless_special(from, Exact::of(operand, from).nearest(format)),
        FloatOp::Round(rounding) => unless_special(format, round(operand, format, rounding)),
        FloatOp::FromInt { signed } => {
            let is_negative = operand.is_negative() & operand.truth(signed);
            let (significand, scale) = (negated_if(is_negative, operand), operand.constant(SCALE_BITS, 0));
            Exact { is_negative, significand, scale }.nearest(format)
        }
        FloatOp::ToInt { width, .. } => Exact::of(operand, format).truncated(width),
        FloatOp::Add | FloatOp::Mul => arithmetic(op, format, operand, operands[1]),
        _ => return None,
    })
}

/// A sum or a product.
fn arithmetic<D: Domain>(op: FloatOp, format: FloatFormat, a: Bv<D>, b: Bv<D>) -> Bv<D> {
    let is_swapped = magnitude(a).below(magnitude(b));
    let (large, small) = (is_swapped.select(b, a), is_swapped.select(a, b));
    let (exact, is_invalid) = match op {
        FloatOp::Add => {
            let cancels = is_infinite(small, format) & (a ^ b).is_negative();
            (Exact::of(large, format).plus(Exact::of(small, format)), cancels)
        }
        _ => {
            let is_invalid = is_infinite(large, format) & magnitude(small).is_zero();
            (Exact::of(a, format).times(Exact::of(b, format)), is_invalid)
        }
    };
    let infinity = with_sign(exact.is_negative, a.number(format.infinity()));
    let result = is_infinite(large, format).select(infinity, exact.nearest(format));
    (large.is_nan(format) | is_invalid).select(a.number(quiet_nan(format)), result)
}

impl<D: Domain> Exact<D> {
    /// A finite float.
    fn of(float: Bv<D>, format: FloatFormat) -> Self {
        let (fraction, exponent_bits) = (fraction_bits(format), format.exponent_bits());
        let field = (float >> float.number((format.bits() - 1 - exponent_bits).into())).zext(exponent_bits);
        let exponent = field.is_zero().select(field.number(1), field).zext(SCALE_BITS);
        let stored = float.zext(fraction).zext(fraction + 1);
        Exact {
            is_negative: float.is_negative(),
            significand: with_sign(!field.is_zero(), stored),
            scale: exponent - exponent.number((bias(format) + fraction).into()),
        }
    }

    /// Three more bits, the last of which says whether any were lost, round as the whole sum would.
    fn plus(self, smaller: Self) -> Self {
        let width = (self.significand.width() + 4).max(SCALE_BITS);
        let [large, small] = [self.significand, smaller.significand].map(|it| it.zext(width) << it.constant(width, 3));
        let distance = (self.scale - smaller.scale).zext(width);
        let aligned = small >> distance | (small >> distance << distance).differs(small).zext(width);
        let significand = large + negated_if(self.is_negative ^ smaller.is_negative, aligned);
        let is_negative = self.is_negative & (smaller.is_negative | !significand.is_zero());
        Exact { is_negative, significand, scale: self.scale - self.scale.number(3) }
    }

    fn times(self, other: Self) -> Self {
        let width = 2 * self.significand.width();
        Exact {
            is_negative: self.is_negative ^ other.is_negative,
            significand: self.significand.zext(width) * other.significand.zext(width),
            scale: self.scale + other.scale,
        }
    }

    /// Rounds to the nearest even.
    fn nearest(self, format: FloatFormat) -> Bv<D> {
        let fraction = fraction_bits(format);
        let width = self.significand.width().max(fraction + 2).max(SCALE_BITS);
        let (digits, small) = (self.significand.zext(width), |bits: u32| self.scale.number(bits.into()));
        let zeros = Bv(digits.0.count(Count::LeadingZeros));
        let normalized = digits << zeros;
        // One less than the exponent's field, since the leading one is added to it. A subnormal number has none.
        let exponent = self.scale + small(width - 2 + bias(format)) - zeros.zext(SCALE_BITS);
        let is_subnormal = exponent.is_negative();
        let dropped = (small(width - 2 - fraction) - is_subnormal.select(exponent, small(0))).zext(width);
        let halves = normalized >> dropped;
        let rounds_up = halves.bit(0) & (halves.bit(1) | (halves << dropped).differs(normalized));

        let (field, one) = (is_subnormal.select(small(0), exponent).zext(format.bits()), digits.number(1));
        let number = |bits: u32| field.number(bits.into());
        let mut bits =
            (field << number(fraction)) + (halves >> one).zext(format.bits()) + rounds_up.zext(format.bits());
        if format == FloatFormat::X87 {
            let field = bits >> number(fraction);
            bits = field << number(64) | with_sign(!field.is_zero(), bits.zext(63).zext(64)).zext(format.bits());
        }
        let overflows = !exponent.less(small(2 * bias(format)));
        let bits = digits.is_zero().select(number(0), overflows.select(bits.number(format.infinity()), bits));
        with_sign(self.is_negative, bits)
    }

    /// The low bits of the whole part.
    fn truncated(self, width: u32) -> Bv<D> {
        let work = width.max(self.significand.width()).max(SCALE_BITS);
        let (digits, has_fraction) = (self.significand.zext(work), self.scale.is_negative());
        let distance = negated_if(has_fraction, self.scale).zext(work);
        negated_if(self.is_negative, has_fraction.select(digits >> distance, digits << distance).zext(width))
    }
}

/// A finite float, rounded to a whole number.
fn round<D: Domain>(float: Bv<D>, format: FloatFormat, rounding: Rounding) -> Bv<D> {
    let Exact { is_negative, scale, .. } = Exact::of(float, format);
    let (size, power) = (magnitude(float), |exponent| float.number(format.power_of_two(exponent)));
    let (zero, one) = (float.number(0), float.number(1));
    // From 1 on, the bits of a float count on as it does, in steps of `unit`.
    let (is_small, unit) = (size.below(power(0)), one << (scale.number(0) - scale).zext(format.bits()));
    let (whole, rest) = (is_small.select(zero, size & !(unit - one)), is_small.select(size, size & (unit - one)));
    let half = is_small.select(power(-1), unit >> one);
    let rounds_up = match rounding {
        Rounding::TowardZero => float.truth(false),
        Rounding::Up => !is_negative & !rest.is_zero(),
        Rounding::Down => is_negative & !rest.is_zero(),
        Rounding::NearestAway => !rest.below(half),
        // The exponent of 1 is odd.
        Rounding::NearestEven => half.below(rest) | rest.equals(half) & !(whole & unit).is_zero(),
    };
    let mut next = whole + unit;
    if format == FloatFormat::X87 {
        // A carry through the stored one has to leave it set.
        next = next | one << float.number(63);
    }
    let rounded = rounds_up.select(is_small.select(power(0), next), whole);
    scale.is_negative().select(with_sign(is_negative, rounded), float)
}

/// What is true of the float operations in `formula`, and often all that a proof needs to know of them.
pub fn facts(formula: Bits) -> Bits {
    let sums = formula.0.parts().into_iter().filter_map(|sum| {
        let Op::Float(FloatOp::Add, format) = sum.op() else { return None };
        let is_finite = |float| magnitude(float).below(Bv(sum).number(format.infinity()));
        Some(!is_finite(Bv(sum)) | is_finite(sum.arg(0)) & is_finite(sum.arg(1)))
    });
    formula.0.graph.all(sums) & widening_facts(formula)
}

/// What follows for the conversions in `formula` from widening being exact: it keeps the sign, the class and the
/// order, and narrowing undoes it. That is all that a compare needs, whose diagram would otherwise be large.
fn widening_facts(formula: Bits) -> Bits {
    let conversions = formula.0.parts().into_iter().filter_map(|part| match part.op() {
        Op::Float(FloatOp::Convert(from), to) => Some((from, to, part.arg(0), Bv(part))),
        _ => None,
    });
    let (conversions, mut facts): (Vec<_>, Vec<_>) = (conversions.collect(), Vec::new());
    // x87's bits have patterns that are no number, and the two short formats do not hold each other.
    let widens = |from: FloatFormat, to: FloatFormat| from.bits() < to.bits() && from != FloatFormat::X87;
    for &(from, to, narrow, wide) in conversions.iter().filter(|&&(from, to, ..)| widens(from, to)) {
        let mut kept = vec![
            narrow.is_negative().equals(wide.is_negative()),
            magnitude(narrow).is_zero().equals(magnitude(wide).is_zero()),
            is_infinite(narrow, from).equals(is_infinite(wide, to)),
            !wide.is_nan(to),
        ];
        for &(other_from, other_to, source, result) in &conversions {
            if (other_from, other_to) == (from, to) {
                let order = magnitude(narrow).below(magnitude(source)).equals(magnitude(wide).below(magnitude(result)));
                kept.push(source.is_nan(from) | order);
            } else if (other_from, other_to) == (to, from) {
                kept.push(source.differs(wide) | result.equals(narrow));
            }
        }
        facts.push(narrow.is_nan(from) | formula.0.graph.all(kept));
    }
    formula.0.graph.all(facts)
}
