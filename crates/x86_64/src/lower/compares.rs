//! Comparisons, and what is done with their masks.

use gisel_mir::{Builder, Flags, FloatPredicate, Inst, IntPredicate, Opcode, Operand, Reg, Type, low_mask, operands};

use super::saturation::unclamped;
use super::vector::{Vectors, picks, retype};
use crate::feature;
use crate::flags::FlagTest;
use crate::machine::Condition;
use crate::op::*;

fn compare(v: &mut Vectors, predicate: IntPredicate, lhs: Reg, rhs: Reg) -> Reg {
    v.b.value(G_ICMP, v.ty.as_int(), operands![predicate, lhs, rhs])
}

/// The processor tests only for equal and for signed greater.
pub fn integers(v: &mut Vectors, inst: Inst) -> Option<Reg> {
    use IntPredicate::*;
    let Operand::IntPredicate(predicate) = v.b.func.operand(inst, 1) else { return None };
    let (lhs, rhs, bits) = (v.b.func.reg(inst, 2), v.b.func.reg(inst, 3), v.ty.lane_bits());
    v.ty = v.ty.as_int();
    let (ty, has_minimum) = (v.ty, bits == 8 || bits < 64 && v.has(feature::SSE41));
    let (left, right) = (retype(v.b, ty, lhs), retype(v.b, ty, rhs));
    Some(match predicate {
        Eq if bits == 64 && !v.has(feature::SSE41) => {
            let halves = v.binary(PCMPEQD, lhs, rhs);
            let others = v.with_imm(PSHUFD, halves, picks([1, 0, 3, 2]));
            v.binary(PAND, halves, others)
        }
        Sgt if bits == 64 && !v.has(feature::SSE42) => greater_by_halves(v, lhs, rhs),
        Eq => v.binary(v.by_lane([PCMPEQB, PCMPEQW, PCMPEQD, PCMPEQQ]), lhs, rhs),
        Sgt => v.binary(v.by_lane([PCMPGTB, PCMPGTW, PCMPGTD, PCMPGTQ]), lhs, rhs),
        Slt | Ult | Uge => compare(v, predicate.swapped(), rhs, lhs),
        Ule if has_minimum => {
            let least = v.b.binary(G_UMIN, left, right);
            compare(v, Eq, least, left)
        }
        Ugt => {
            let [left, right] = [left, right].map(|value| match v.b.func.bits_of(value) {
                Some(constant) => v.b.func.const_bits(ty, constant ^ 1 << (bits - 1)),
                None => v.b.binary_imm(G_XOR, value, 1 << (bits - 1)),
            });
            compare(v, Sgt, left, right)
        }
        Ne | Sle | Sge | Ule => {
            let inverse = compare(v, predicate.inverse(), lhs, rhs);
            v.b.not(inverse)
        }
    })
}

/// Where the upper halves are equal, `rhs - lhs` borrows into its upper half exactly if `lhs` is greater.
fn greater_by_halves(v: &mut Vectors, lhs: Reg, rhs: Reg) -> Reg {
    let (equal, difference) = (v.binary(PCMPEQD, lhs, rhs), v.binary(PSUBQ, rhs, lhs));
    let (by_lower, by_upper) = (v.binary(PAND, equal, difference), v.binary(PCMPGTD, lhs, rhs));
    let greater = v.binary(POR, by_lower, by_upper);
    v.with_imm(PSHUFD, greater, picks([1, 1, 3, 3]))
}

/// The immediate of `cmpps` that tests `predicate`, and whether the operands have to change places.
fn float_test(predicate: FloatPredicate) -> Option<(i64, bool)> {
    use FloatPredicate::*;
    let find = |wanted| [Oeq, Olt, Ole, Uno, Une, Uge, Ugt, Ord].iter().position(|&known| known == wanted);
    let (immediate, swaps) = find(predicate).map(|at| (at, false)).or(find(predicate.swapped()).map(|at| (at, true)))?;
    Some((immediate as i64, swaps))
}

fn float_mask(v: &mut Vectors, predicate: FloatPredicate, lhs: Reg, rhs: Reg) -> Reg {
    use FloatPredicate::*;
    if let Some((immediate, swaps)) = float_test(predicate) {
        let (lhs, rhs) = if swaps { (rhs, lhs) } else { (lhs, rhs) };
        let opcode = for_floats(v.ty, [CMPSS, CMPSD, CMPPS, CMPPD]);
        return v.op(opcode, operands![lhs, rhs, immediate]);
    }
    let (combine, parts) = match predicate {
        One => (ANDPS, [Ord, Une]),
        Ueq => (ORPS, [Uno, Oeq]),
        _ => return v.splat(32, -i64::from(predicate == True)),
    };
    let [first, second] = parts.map(|part| float_mask(v, part, lhs, rhs));
    v.binary(combine, first, second)
}

/// Picks among the forms for one `float`, one `double`, and vectors of each.
fn for_floats(ty: Type, forms: [Opcode; 4]) -> Opcode {
    forms[usize::from(ty.is_vector()) * 2 + usize::from(ty.lane_bits() == 64)]
}

pub fn floats(v: &mut Vectors, inst: Inst) -> Option<Reg> {
    let Operand::FloatPredicate(predicate) = v.b.func.operand(inst, 1) else { return None };
    Some(float_mask(v, predicate, v.b.func.reg(inst, 2), v.b.func.reg(inst, 3)))
}

/// An `i1` from the flags that the instruction just before has left.
pub fn truth_value(b: &mut Builder, test: FlagTest) -> Reg {
    let mut set = |condition: Condition| b.value(SETCC, Type::I1, operands![condition]);
    let (first, second) = (set(test.first), test.second.map(set));
    second.map_or(first, |second| b.binary(if test.needs_both { G_AND } else { G_OR }, first, second))
}

pub fn signalling(b: &mut Builder, inst: Inst) -> Option<Reg> {
    let Operand::FloatPredicate(predicate) = b.func.operand(inst, 1) else { return None };
    let (test, swaps) = FlagTest::of_floats(predicate)?;
    let [lhs, rhs] = if swaps { [3, 2] } else { [2, 3] }.map(|index| b.func.reg(inst, index));
    b.inst(if b.ty(lhs) == Type::F32 { COMISS } else { COMISD }, &[], operands![lhs, rhs]);
    Some(truth_value(b, test))
}

/// `minps` gives its second operand if either is not a number, so only a NaN in that one needs mending.
pub fn min_max(v: &mut Vectors, inst: Inst) -> Reg {
    let [_, second, first] = v.b.func.regs(inst);
    let is_min = v.b.func.opcode(inst) == G_FMINNUM;
    let opcode = for_floats(v.ty, if is_min { [MINSS, MINSD, MINPS, MINPD] } else { [MAXSS, MAXSD, MAXPS, MAXPD] });
    let infinity = if v.ty.lane_bits() == 32 { f32::INFINITY.to_bits().into() } else { f64::INFINITY.to_bits() };
    let is_number = |bits: u128| bits & low_mask(v.ty.lane_bits() - 1) <= infinity.into();
    if v.b.func.flags(inst).contains(Flags::NNAN) || v.b.func.bits_of(first).is_some_and(is_number) {
        return v.binary(opcode, second, first);
    }
    let (result, is_nan) = (v.binary(opcode, first, second), float_mask(v, FloatPredicate::Uno, second, second));
    v.merge(is_nan, first, result)
}

pub fn select(v: &mut Vectors, inst: Inst) -> Option<Reg> {
    let [_, mask, if_true, if_false] = v.b.func.regs(inst);
    let opcode = v.by_lane([PBLENDVB, PBLENDVB, BLENDVPS, BLENDVPD]);
    // The SSE form wants its mask in `xmm0`.
    let opcode = if v.has(feature::AVX) && !v.is_wide() { crate::tables::vex_form(opcode) } else { opcode };
    (v.ty.lane_bits() >= 32 || v.has_integers()).then(|| v.op(opcode, operands![if_false, if_true, mask]))
}

/// `v` has the type of the result.
pub fn pack_masks(v: &mut Vectors, low: Reg, high: Reg) -> Option<Reg> {
    if !v.has_integers() {
        return None;
    }
    let bits = v.ty.lane_bits();
    let range = (-1 << (bits - 1), (1 << (bits - 1)) - 1);
    let [low, high] =
        [low, high].map(|part| unclamped(v.b.func, part, 2 * bits, range).filter(|_| bits <= 16).unwrap_or(part));
    let packed = match bits {
        8 => v.binary(PACKSSWB, low, high),
        16 => v.binary(PACKSSDW, low, high),
        _ => v.op(SHUFPS, operands![low, high, picks([0, 2, 0, 2])]),
    };
    // Each half of a 256-bit register is packed by itself.
    Some(if v.is_wide() { v.with_imm(VPERMQ, packed, picks([0, 2, 1, 3])) } else { packed })
}

pub fn mask_bits(v: &mut Vectors, mask: Reg) -> Option<Reg> {
    let (opcode, src) = match v.ty.lane_bits() {
        8 if !v.has_integers() => return None,
        8 => (v.sized(PMOVMSKB), mask),
        16 => {
            let high = if v.is_wide() { v.half(mask, true) } else { v.splat(8, 0) };
            (PMOVMSKB, v.narrow().binary(PACKSSWB, mask, high))
        }
        32 => (v.sized(MOVMSKPS), mask),
        _ => (v.sized(MOVMSKPD), mask),
    };
    Some(v.b.value(opcode, Type::I32, operands![src]))
}
