//! Branches, selects and truth values. Each sets the flags anew just before it reads them.

use gisel_codegen::select::{Selector, repeatable_def, underlying};
use gisel_mir::{FloatPredicate, Function, Inst, IntPredicate, Operand, Reg, Traits, operands};

use super::{by_length, is_arithmetic};
use crate::condition::Condition;
use crate::op::*;
use crate::tables::family;

/// How many conjunctions a condition is followed through.
const DEPTH: u32 = 4;

pub fn comes_from_flags(s: &Selector, condition: Reg) -> bool {
    let def = repeatable_def(s.func, underlying(s.func, condition).0);
    def.is_some_and(|def| matches!(s.func.opcode(def), G_ICMP | G_FCMP) || chain(s, def, DEPTH).is_some())
}

/// Sets the flags for an `i1` of which the root makes no other use, and gives the condition under which it is true.
pub fn consume(s: &mut Selector, condition: Reg) -> Condition {
    let test = set_flags(s, condition, DEPTH);
    s.release(condition);
    test
}

fn set_flags(s: &mut Selector, condition: Reg, depth: u32) -> Condition {
    let (condition, is_inverted) = underlying(s.func, condition);
    let def = repeatable_def(s.func, condition);
    let test = if let Some(def) = def.filter(|&def| matches!(s.func.opcode(def), G_ICMP | G_FCMP)) {
        compare(s, def)
    } else if let Some((first, second, is_and)) = def.and_then(|def| chain(s, def, depth)) {
        let earlier = set_flags(s, first, depth - 1);
        compare_if(s, second, if is_and { earlier } else { earlier.inverse() }, !is_and)
    } else {
        s.builder().inst(TSTWri, &[], operands![condition, 1]);
        Condition::Ne
    };
    if is_inverted { test.inverse() } else { test }
}

/// Reads `inst` as an "and" or an "or" of any condition and an integer comparison.
fn chain(s: &Selector, inst: Inst, depth: u32) -> Option<(Reg, Inst, bool)> {
    let func = &*s.func;
    if depth == 0 || !matches!(func.opcode(inst), G_AND | G_OR | G_SELECT) || !func.has_one_use(func.reg(inst, 0)) {
        return None;
    }
    let (first, second, is_and) = gisel_optimize::logical_parts(func, inst)?;
    let comparison = |reg| repeatable_def(func, reg).filter(|&def| func.opcode(def) == G_ICMP && s.can_absorb(def));
    let either = comparison(second).map(|second| (first, second)).or_else(|| Some((second, comparison(first)?)));
    either.map(|(first, second)| (first, second, is_and))
}

/// The predicate and the operands of an integer comparison, with any constant last.
fn integer_operands(func: &Function, compare: Inst) -> Option<(IntPredicate, Reg, Reg)> {
    let [_, Operand::IntPredicate(predicate), Operand::Reg(lhs, _), Operand::Reg(rhs, _)] = *func.operands(compare)
    else {
        return None;
    };
    Some(if func.is_constant(lhs) { (predicate.swapped(), rhs, lhs) } else { (predicate, lhs, rhs) })
}

/// Makes the comparison if `guard` holds, and else sets the flags to say `otherwise`.
fn compare_if(s: &mut Selector, compare: Inst, guard: Condition, otherwise: bool) -> Condition {
    let Some((predicate, lhs, rhs)) = integer_operands(s.func, compare) else { unreachable!("`chain` found it") };
    let (ty, test) = (s.func.ty(lhs), Condition::of_integers(predicate));
    let (opcode, rhs) = match s.func.signed_of(rhs) {
        Some(value @ 0..32) => (by_length(ty, CCMPWri, CCMPXri), Operand::Imm(value)),
        Some(value @ -31..0) => (by_length(ty, CCMNWri, CCMNXri), Operand::Imm(-value)),
        _ => (by_length(ty, CCMPWrr, CCMPXrr), rhs.into()),
    };
    let flags = if otherwise { test } else { test.inverse() }.witness();
    s.builder().inst(opcode, &[], operands![lhs, rhs, flags, guard]);
    test
}

fn compare(s: &mut Selector, compare: Inst) -> Condition {
    if let Some((predicate, lhs, rhs)) = integer_operands(s.func, compare) {
        return compare_integers(s, predicate, lhs, rhs);
    }
    let Operand::FloatPredicate(predicate) = s.func.operand(compare, 1) else {
        unreachable!("a comparison has a predicate")
    };
    let (lhs, rhs) = (s.func.reg(compare, 2), s.func.reg(compare, 3));
    s.builder().inst(G_COMPARE, &[], operands![lhs, rhs]);
    Condition::of_floats(predicate).unwrap_or_else(|| {
        // Equal operands are made to look unordered.
        let again = family::FCCMP[s.func.ty(lhs).bits().ilog2() as usize - 4];
        s.builder().inst(again, &[], operands![lhs, rhs, Condition::Vs.witness(), Condition::Ne]);
        if predicate == FloatPredicate::One { Condition::Vc } else { Condition::Vs }
    })
}

fn compare_integers(s: &mut Selector, mut predicate: IntPredicate, mut lhs: Reg, mut rhs: Reg) -> Condition {
    use IntPredicate::*;
    let number = s.func.signed_of(rhs);
    if predicate.is_equality()
        && number == Some(0)
        && let Some(and) = s.func.def_with(lhs, G_AND).filter(|_| s.func.has_one_use(lhs))
    {
        let [_, value, mask] = s.func.regs(and);
        s.builder().inst(G_TEST, &[], operands![value, mask]);
        return Condition::of_integers(predicate);
    }
    let fits = |value: i64| is_arithmetic(value) || is_arithmetic(value.wrapping_neg());
    if let Some(value) = number.filter(|&value| !fits(value) && value.unsigned_abs() < 1 << 24) {
        let neighbour = match predicate {
            Ult => Some((Ule, value - 1)),
            Slt => Some((Sle, value - 1)),
            Ugt => Some((Uge, value + 1)),
            Sgt => Some((Sge, value + 1)),
            _ => None,
        };
        if let Some((other, value)) = neighbour.filter(|neighbour| fits(neighbour.1)) {
            (predicate, rhs) = (other, s.func.const_int(s.func.ty(rhs), value));
        }
    }
    let is_foldable = |reg| {
        let def = s.func.def(reg).filter(|&def| s.can_absorb(def));
        def.is_some_and(|def| matches!(s.func.opcode(def), G_SHL | G_LSHR | G_ASHR | G_ZEXT | G_SEXT))
    };
    if number.is_none() && is_foldable(lhs) && !is_foldable(rhs) {
        (predicate, lhs, rhs) = (predicate.swapped(), rhs, lhs);
    }
    s.builder().inst(G_COMPARE, &[], operands![lhs, rhs]);
    Condition::of_integers(predicate)
}

/// What a branch can test without the flags.
enum Direct {
    NonZero(Reg),
    Bit(Reg, u32),
}

/// `condition` as such a test, and whether it is that test's opposite.
fn direct_test(s: &Selector, condition: Reg) -> Option<(Direct, bool)> {
    use IntPredicate::*;
    let func = &*s.func;
    let def = repeatable_def(func, condition);
    let Some((predicate, lhs, rhs)) =
        def.filter(|&def| func.opcode(def) == G_ICMP).and_then(|def| integer_operands(func, def))
    else {
        // The peephole pass takes an overflow or a strict comparison straight from the flags.
        let is_in_flags = comes_from_flags(s, condition)
            || def.is_some_and(|def| func.opcode(def).is(Traits::REPORTS_OVERFLOW))
            || func.def(condition).is_some_and(|def| func.is_strict(def) || func.opcode(def) == CSETW);
        return (!is_in_flags).then_some((Direct::Bit(condition, 0), false));
    };
    let sign = match func.def_with(lhs, G_SEXT).map(|extension| func.reg(extension, 1)) {
        Some(narrow) if func.has_one_use(lhs) => Direct::Bit(narrow, func.ty(narrow).bits() - 1),
        _ => Direct::Bit(lhs, func.ty(lhs).bits() - 1),
    };
    match (predicate, func.signed_of(rhs)?) {
        (Slt, 0) => Some((sign, false)),
        (Sgt, -1) | (Sge, 0) => Some((sign, true)),
        (Eq | Ne, 0) => Some((set_bits(func, lhs)?, predicate == Eq)),
        _ => None,
    }
}

/// The best test of whether `value` is not zero, unless `tst` is better.
fn set_bits(func: &Function, value: Reg) -> Option<Direct> {
    let Some(def) = func.def(value).filter(|_| func.has_one_use(value)) else { return Some(Direct::NonZero(value)) };
    Some(match func.opcode(def) {
        G_AND => {
            let mask = func.bits_of(func.reg(def, 2)).filter(|mask| mask.is_power_of_two())?;
            Direct::Bit(func.reg(def, 1), mask.ilog2())
        }
        G_ZEXT => {
            let narrow = func.reg(def, 1);
            let and = func.def_with(narrow, G_AND).and_then(|_| set_bits(func, narrow));
            and.filter(|test| matches!(test, Direct::Bit(..))).unwrap_or(Direct::NonZero(value))
        }
        _ => Direct::NonZero(value),
    })
}

pub fn branch(s: &mut Selector, root: Inst) {
    let (whole, target) = (s.func.reg(root, 0), s.func.operand(root, 1));
    let (condition, is_inverted) = underlying(s.func, whole);
    let Some((test, is_opposite)) = direct_test(s, condition) else {
        let test = set_flags(s, whole, DEPTH);
        s.builder().inst(Bcc, &[], operands![test, target]);
        return;
    };
    let on_zero = usize::from(is_inverted != is_opposite);
    let mut b = s.builder();
    match test {
        Direct::NonZero(value) => {
            b.inst(by_length(b.ty(value), [CBNZW, CBZW], [CBNZX, CBZX])[on_zero], &[], operands![value, target])
        }
        Direct::Bit(value, bit) => {
            let forms = if bit < 32 { [TBNZW, TBZW] } else { [TBNZX, TBZX] };
            b.inst(forms[on_zero], &[], operands![value, i64::from(bit), target])
        }
    };
}

pub fn truth_value(s: &mut Selector, root: Inst) {
    let (result, test) = (s.func.reg(root, 0), compare(s, root));
    s.builder().inst(CSETW, &[result], operands![test]);
}

/// How much more a select gives if its condition is false, where both values are constants.
pub fn chosen_step(s: &Selector, select: Inst) -> Option<i64> {
    s.imm_at(select, 3)?.checked_sub(s.imm_at(select, 2)?)
}
