//! Branches, selects and truth values. Each sets the flags anew just before it reads them, so flags never have to
//! last; the peephole pass removes the tests that turn out to be needless.

use gisel_codegen::select::{Selector, repeatable_def, underlying};
use gisel_mir::{Bank, FloatPredicate, Inst, IntPredicate, Operand, Reg, Type, operands};

use super::by_length;
use crate::flags::FlagTest;
use crate::lower::float_test;
use crate::machine::Condition;
use crate::op::*;

/// Builds what sets the flags for an `i1`.
fn test_condition(s: &mut Selector, condition: Reg) -> FlagTest {
    let (condition, is_inverted) = underlying(s.func, condition);
    let test = match repeatable_def(s.func, condition).map(|def| (def, s.func.opcode(def))) {
        Some((def, G_ICMP | G_FCMP)) => compare(s, def),
        Some((def, G_TRUNC)) => {
            let whole = s.func.reg(def, 1);
            let one = s.func.const_int(s.func.ty(whole), 1);
            test_bits(s, whole, one)
        }
        _ => {
            s.builder().inst(TEST8ri, &[], operands![condition, 1]);
            Condition::NotEqual.into()
        }
    };
    if is_inverted { test.inverse() } else { test }
}

fn compare(s: &mut Selector, compare: Inst) -> FlagTest {
    let (lhs, rhs) = (s.func.reg(compare, 2), s.func.reg(compare, 3));
    match s.func.operand(compare, 1) {
        Operand::IntPredicate(predicate) if s.func.is_constant(lhs) => {
            compare_integers(s, predicate.swapped(), rhs, lhs)
        }
        Operand::IntPredicate(predicate) => compare_integers(s, predicate, lhs, rhs),
        Operand::FloatPredicate(predicate) => compare_floats(s, predicate, lhs, rhs),
        _ => unreachable!("a comparison has a predicate"),
    }
}

fn compare_floats(s: &mut Selector, predicate: FloatPredicate, lhs: Reg, rhs: Reg) -> FlagTest {
    let predicate = match predicate {
        FloatPredicate::Oeq if lhs == rhs => FloatPredicate::Ord,
        FloatPredicate::Une if lhs == rhs => FloatPredicate::Uno,
        other => other,
    };
    // Zero is a number, so only the other operand can make the pair unordered.
    let asks_for_order = matches!(predicate, FloatPredicate::Ord | FloatPredicate::Uno);
    let rhs = if asks_for_order && s.func.bits_of(rhs) == Some(0) { lhs } else { rhs };
    let (test, swaps) = FlagTest::of_floats(predicate).expect("constant predicates are not legal");
    let (lhs, rhs) = if swaps { (rhs, lhs) } else { (lhs, rhs) };
    s.builder().inst(G_COMPARE, &[], operands![lhs, rhs]);
    test
}

fn compare_integers(s: &mut Selector, predicate: IntPredicate, lhs: Reg, rhs: Reg) -> FlagTest {
    use IntPredicate::*;
    let number = s.func.signed_of(rhs);
    if predicate.is_equality()
        && number == Some(0)
        && let Some(and) = s.func.def_with(lhs, G_AND).filter(|&and| s.can_absorb(and))
    {
        let test = test_bits(s, s.func.reg(and, 1), s.func.reg(and, 2));
        return if predicate == Eq { test.inverse() } else { test };
    }
    // A comparison with zero is shorter, and the flags of the instruction before may answer it.
    let against_zero = match (predicate, number) {
        (Slt, Some(0)) => Some(Condition::Sign),
        (Sgt, Some(-1)) | (Sge, Some(0)) => Some(Condition::NoSign),
        (Slt, Some(1)) => Some(Condition::LessOrEqual),
        _ => None,
    };
    let rhs = if against_zero.is_some() { s.func.const_int(s.func.ty(rhs), 0) } else { rhs };
    s.builder().inst(G_COMPARE, &[], operands![lhs, rhs]);
    against_zero.map_or_else(|| FlagTest::of_integers(predicate), FlagTest::from)
}

/// Tests whether `value & mask` has any bit set.
fn test_bits(s: &mut Selector, value: Reg, mask: Reg) -> FlagTest {
    let ty = s.func.ty(value);
    let shift_of = |reg, opcode| s.func.def_with(reg, opcode).filter(|&shift| ty.bits() >= 32 && s.can_absorb(shift));
    let single_bit = |reg| shift_of(reg, G_SHL).filter(|&shift| s.imm_at(shift, 1) == Some(1));
    let shifted_down = shift_of(value, G_LSHR).filter(|_| s.func.signed_of(mask) == Some(1));
    let place = shifted_down.map(|shift| (s.func.reg(shift, 1), shift));
    let place = place.or_else(|| Some((value, single_bit(mask)?))).or_else(|| Some((mask, single_bit(value)?)));
    if let Some((bits, shift)) = place {
        let place = s.func.reg(shift, 2);
        match s.func.signed_of(place) {
            Some(place) => s.builder().inst(by_length(ty, BT32i, BT64i), &[], operands![bits, place & 63]),
            None => {
                let count = if ty.bits() == 64 { super::shift_count::<63> } else { super::shift_count::<31> };
                let [place] = count(s, place).unwrap_or([place.into()]);
                s.builder().inst(by_length(ty, BT32, BT64), &[], operands![bits, place])
            }
        };
        return Condition::Below.into();
    }
    if let Some(bit) = s.func.bits_of(mask).filter(|bits| bits.is_power_of_two() && bits >> 32 != 0) {
        s.builder().inst(BT64i, &[], operands![value, i64::from(bit.ilog2())]);
        return Condition::Below.into();
    }
    s.builder().inst(G_TEST, &[], operands![value, mask]);
    Condition::NotEqual.into()
}

pub fn branch(s: &mut Selector, root: Inst) {
    let mut test = test_condition(s, s.func.reg(root, 0));
    let mut target = s.func.operand(root, 1);
    if let Some(jump) = s.func.next(root).filter(|_| test.needs_both) {
        target = std::mem::replace(&mut s.func.operands_mut(jump)[0], target);
        test = test.inverse();
    }
    let mut b = s.builder();
    b.inst(JCC, &[], operands![target, test.first]);
    if let Some((second, block)) = test.second.zip(target.as_block()) {
        b.inst(JCC, &[], operands![block, second]);
    }
}

pub fn truth_value(s: &mut Selector, root: Inst) {
    let (result, test) = (s.func.reg(root, 0), compare(s, root));
    let mut b = s.builder();
    let Some(second) = test.second else {
        b.inst(SETCC, &[result], operands![test.first]);
        return;
    };
    let [first, second] = [test.first, second].map(|condition| b.value(SETCC, Type::I1, operands![condition]));
    b.inst(if test.needs_both { AND32rr } else { OR32rr }, &[result], operands![first, second]);
}

pub fn select(s: &mut Selector, root: Inst) {
    let [result, condition, mut if_true, mut if_false] = s.func.regs(root);
    let ty = s.func.ty(result);
    if ty.is_float() && select_by_mask(s, root) {
        return;
    }
    let mut test = test_condition(s, condition);
    // The overwritten operand needs a copy unless this is its last use, and a constant is made anew anyway.
    if test.needs_both || test.second.is_none() && s.func.is_constant(if_true) && !s.func.is_constant(if_false) {
        (test, if_true, if_false) = (test.inverse(), if_false, if_true);
    }
    let mut b = s.builder();
    let mut chosen = if_false;
    for (condition, is_last) in test.second.map(|second| (second, false)).into_iter().chain([(test.first, true)]) {
        let next = if is_last { result } else { b.func.new_reg(ty) };
        match ty.bank() {
            Bank::General => b.inst(by_length(ty, CMOV32, CMOV64), &[next], operands![chosen, if_true, condition]),
            Bank::Float => b.inst(CMOV_VECTOR, &[next], operands![chosen, if_true, condition, i64::from(ty.bytes())]),
        };
        chosen = next;
    }
}

/// Chooses between floats without a branch, where floats of the same type decide.
fn select_by_mask(s: &mut Selector, root: Inst) -> bool {
    let [result, condition, if_true, if_false] = s.func.regs(root);
    let (ty, Some(compare)) = (s.func.ty(result), s.func.def_with(condition, G_FCMP)) else { return false };
    let [_, Operand::FloatPredicate(predicate), Operand::Reg(lhs, _), Operand::Reg(rhs, _)] = *s.func.operands(compare)
    else {
        return false;
    };
    let is_defined = !s.func.is_undef(lhs) && !s.func.is_undef(rhs);
    let Some((test, swaps)) = float_test(predicate).filter(|_| s.func.ty(lhs) == ty && is_defined) else {
        return false;
    };
    let (lhs, rhs) = if swaps { (rhs, lhs) } else { (lhs, rhs) };
    let mut b = s.builder();
    let mask = b.value(by_length(ty, CMPSS, CMPSD), ty, operands![lhs, rhs, test]);
    if b.func.bits_of(if_false) == Some(0) {
        b.inst(ANDPS, &[result], operands![mask, if_true]);
    } else if b.func.bits_of(if_true) == Some(0) {
        b.inst(ANDNPS, &[result], operands![mask, if_false]);
    } else {
        let (set, clear) = (b.binary(ANDPS, if_true, mask), b.binary(ANDNPS, mask, if_false));
        b.inst(ORPS, &[result], operands![clear, set]);
    }
    true
}
