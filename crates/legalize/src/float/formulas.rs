//! Float operations in terms of comparisons and bits. Each formula also serves vectors.

use gisel_mir::FloatPredicate::*;
use gisel_mir::op::*;
use gisel_mir::{Flags, IntPredicate, Type, low_mask, operands};

use super::format::{Fields, power_of_two};
use crate::{Op, Val};

pub(crate) fn lower<'a>(op: &Op<'a>) -> Option<Val<'a>> {
    let (cx, ty, a) = (op.cx, op.ty(), op.arg(0));
    let sign = || cx.sign_bit(ty.as_int());
    Some(match op.opcode {
        G_FNEG => (a.to_int() ^ sign()).bitcast(ty),
        G_FABS => (a.to_int() & !sign()).bitcast(ty),
        G_FCOPYSIGN => {
            let (source, bits) = (op.arg(1).to_int(), ty.lane_bits());
            let source = if source.lane_bits() == bits { source } else { source.sign().signed(bits) };
            (a.to_int() & !sign() | source & sign()).bitcast(ty)
        }
        G_FMULADD if cx.env.legality.is_legal(G_FMA, ty, ty) => op.with_opcode(G_FMA).value(),
        G_FMULADD | G_FMAD => {
            let step = |opcode, lhs: Val, rhs: Val| {
                Op { flags: op.flags, ..Op::new(cx, opcode, &[ty], operands![lhs, rhs]) }.value()
            };
            step(G_FADD, step(G_FMUL, a, op.arg(1)), op.arg(2))
        }
        // The barrier keeps the multiplication, which quiets a signalling NaN.
        G_FCANONICALIZE => a.binary(G_FMUL, power_of_two(cx, ty, 0, false).unary(G_CONSTANT_FOLD_BARRIER)),
        // The C library knows what these do with a signalling NaN.
        G_FMINNUM | G_FMAXNUM if op.is_strict() => return None,
        G_FMINNUM | G_FMAXNUM | G_FMINIMUM | G_FMAXIMUM | G_FMINIMUMNUM | G_FMAXIMUMNUM => extreme(op),
        G_FCMP if matches!(op.float_predicate(), False | True) => cx.int(ty, -i64::from(op.float_predicate() == True)),
        G_FPTOSI_SAT | G_FPTOUI_SAT => saturate(op),
        G_IS_FPCLASS => is_in_class(a, op.imm() as u32),
        _ => return None,
    })
}

/// The product is exact in an `f64`, and may lie just between two `bfloat`s. An addend that is too small to change it
/// there still has to break that tie, so it moves the sum by the last bit.
pub(super) fn fused_bfloat<'a>(op: &Op<'a>) -> Val<'a> {
    let [a, b, addend] = op.args().map(|value| value.cast(G_FPEXT, Type::F64));
    let product = a.binary(G_FMUL, b);
    let sum = product.binary(G_FADD, addend);
    let (bits, addend_bits) = (sum.to_int(), addend.to_int());
    let infinity = power_of_two(op.cx, Type::F64, Fields::of(Type::F64).top_exponent(), false).to_int();
    let is_lost = sum.fcmp(Oeq, product) & (addend_bits << 1).cmp(IntPredicate::Ne, 0);
    let is_finite = (bits << 1).cmp(IntPredicate::Ult, infinity << 1);
    let moved = bits + ((bits ^ addend_bits).sign() | 1);
    (is_lost & is_finite).select(moved, bits).bitcast(Type::F64).cast(G_FPTRUNC, op.ty())
}

fn extreme<'a>(op: &Op<'a>) -> Val<'a> {
    let [a, b] = op.args();
    let is_least = matches!(op.opcode, G_FMINNUM | G_FMINIMUM | G_FMINIMUMNUM);
    // This is `b` if either is NaN.
    let mut result = a.fcmp(if is_least { Olt } else { Ogt }, b).select(a, b);
    if !op.flags.contains(Flags::NSZ) && !matches!(op.opcode, G_FMINNUM | G_FMAXNUM) {
        // Equal numbers differ only in the sign of a zero.
        let merged = a.to_int().binary(if is_least { G_OR } else { G_AND }, b.to_int()).bitcast(a.ty());
        result = a.fcmp(Oeq, b).select(merged, result);
    }
    match op.opcode {
        _ if op.flags.contains(Flags::NNAN) => result,
        G_FMINNUM | G_FMAXNUM => b.fcmp(Uno, b).select(a, result),
        _ => {
            // A sum of numbers could raise an exception.
            let nan_of = |x: Val<'a>| if op.is_strict() { x.fcmp(Uno, x).select(x, x.like(0)) } else { x };
            let quiet = nan_of(a).binary(G_FADD, nan_of(b));
            if matches!(op.opcode, G_FMINIMUM | G_FMAXIMUM) {
                return a.fcmp(Uno, b).select(quiet, result);
            }
            let unless_b = a.fcmp(Uno, a).select(quiet, a);
            b.fcmp(Uno, b).select(unless_b, result)
        }
    }
}

/// The plain conversion is poison out of range, but then it is not chosen.
fn saturate<'a>(op: &Op<'a>) -> Val<'a> {
    let (cx, ty, x) = (op.cx, op.ty(), op.arg(0));
    let (zero, bound) = (cx.int(ty, 0), |bits, is_negative| power_of_two(cx, x.ty(), bits, is_negative));
    if op.opcode == G_FPTOUI_SAT {
        let converted = x.cast(G_FPTOUI, ty);
        let below_top = x.fcmp(Oge, bound(ty.lane_bits(), false)).select(!zero, converted);
        return x.fcmp(Ogt, x.like(0)).select(below_top, zero);
    }
    let (least, converted) = (cx.sign_bit(ty), x.cast(G_FPTOSI, ty));
    let below_top = x.fcmp(Oge, bound(ty.lane_bits() - 1, false)).select(!least, converted);
    let clamped = x.fcmp(Ole, bound(ty.lane_bits() - 1, true)).select(least, below_top);
    x.fcmp(Uno, x).select(zero, clamped)
}

/// Each class is a range of the bits below the sign, so neighbouring classes share a comparison.
fn is_in_class(x: Val, classes: u32) -> Val {
    let (cx, fields, bits) = (x.cx, Fields::of(x.ty()), x.to_int());
    let constant = |value| cx.bits(bits.ty(), value);
    let infinity = u128::from(fields.top_exponent()) << fields.fraction;
    let quiet = infinity | 1 << (fields.fraction - 1);
    let mut magnitude = bits & !cx.sign_bit(bits.ty());
    if fields.stored_one() != 0 {
        // Without its stored one, a number is a NaN to x87, and LLVM does not call it signalling. With an exponent of
        // zero, the stored one counts as an exponent of one, and is in the place for that already.
        let exponent = magnitude >> fields.exponent_shift;
        let packed = exponent << fields.fraction | bits & constant(low_mask(fields.fraction));
        let large = (bits >> fields.fraction).low(1).select(packed, constant(quiet));
        magnitude = exponent.cmp(IntPredicate::Eq, 0).select(magnitude, large);
    }
    // Zero, subnormal, normal, infinite, signalling and quiet: where each starts, and its bits for either sign.
    let starts = [0, 1, 1 << fields.fraction, infinity, infinity + 1, quiet];
    let signs = [(6, 5), (7, 4), (8, 3), (9, 2), (0, 0), (1, 1)].map(|(p, n)| (classes >> p & 1, classes >> n & 1));
    let (mut result, mut first) = (cx.int(x.ty().with_int_lanes(1), 0), 0);
    for run in signs.chunk_by(|a, b| a == b) {
        let (start, end) = (starts[first], starts.get(first + run.len()));
        first += run.len();
        let is_within = || match end {
            Some(end) if end - start == 1 => magnitude.cmp(IntPredicate::Eq, constant(start)),
            Some(end) => (magnitude - constant(start)).cmp(IntPredicate::Ult, constant(end - start)),
            None => magnitude.cmp(IntPredicate::Sge, constant(start)),
        };
        result = match run[0] {
            (0, 0) => result,
            (0, _) => result | is_within() & bits.is_negative(),
            (_, 0) => result | is_within() & bits.cmp(IntPredicate::Sge, 0),
            _ => result | is_within(),
        };
    }
    result
}
