//! The optimised table: rules merged into a tree that makes each shared check once.
//!
//! A rule moves ahead of another only when they test the same thing for different values, so that no instruction
//! can match both. The first rule that matches is therefore the same as in the plain list.

use std::mem::discriminant;

use rustc_hash::FxHashMap;

use crate::rule::{Check, Rule, Test};

pub enum Branch<'r, 'a> {
    /// A rule, with the checks that are left to it.
    Rule(&'r Rule<'a>, &'r [Check<'a>]),
    Group(&'r [Check<'a>], Vec<Branch<'r, 'a>>),
    /// Two or more checks of which at most one can hold.
    Switch(Vec<(Check<'a>, Vec<Branch<'r, 'a>>)>),
}

/// A rule with its checks in the order in which they are best shared.
pub struct Candidate<'r, 'a> {
    rule: &'r Rule<'a>,
    checks: Vec<Check<'a>>,
}

pub fn candidates<'r, 'a>(rules: &[&'r Rule<'a>]) -> Vec<Candidate<'r, 'a>> {
    let mut candidates: Vec<_> = rules.iter().map(|&rule| Candidate { rule, checks: reorder(&rule.checks) }).collect();
    // LLVM's optimised table has this order. It matters where a combine rule names only an opcode: that goes first.
    candidates.sort_by_key(|candidate| candidate.rule.operand_count);
    candidates
}

/// For the cheap checks that best tell rules apart, the order in which they come first in their instruction.
/// An operand may be looked at only when the opcode or the count says that it is there.
fn earliness(test: &Test) -> Option<u8> {
    match test {
        Test::Opcode(_) | Test::IsBuildVector => Some(0),
        Test::OperandCount { .. } | Test::OperandsAtLeast(_) | Test::OperandsAtMost(_) => Some(1),
        Test::Intrinsic(_) => Some(2),
        Test::Type(_) => Some(3),
        _ => None,
    }
}

/// Whether other checks or the opcode's definition already say this. The first result of an instruction below the
/// root is the operand that led to it.
fn is_redundant(check: &Check) -> bool {
    match check.test {
        Test::OperandCount { implied, .. } => implied,
        Test::Type(_) | Test::AnyPointer { .. } | Test::SameAs { .. } => check.at.insn > 0 && check.at.operand == 0,
        _ => false,
    }
}

fn reorder<'a>(checks: &[Check<'a>]) -> Vec<Check<'a>> {
    let needed = || checks.iter().filter(|check| !is_redundant(check));
    let start = |insn: u32, ordered: &mut Vec<Check<'a>>| {
        let first = ordered.len();
        ordered.extend(needed().filter(|check| check.at.insn == insn && earliness(&check.test).is_some()));
        ordered[first..].sort_by_key(|check| earliness(&check.test));
    };
    // Complex patterns run C++ that may be slow, so they come last.
    let is_late = |check: &&Check| matches!(check.test, Test::Complex { .. });
    let mut ordered = Vec::with_capacity(checks.len());
    start(0, &mut ordered);
    for check in needed().filter(|check| earliness(&check.test).is_none() && !is_late(check)) {
        ordered.push(*check);
        if let Test::Defined { insn, .. } = check.test {
            start(insn, &mut ordered);
        }
    }
    let first_late = ordered.len();
    ordered.extend(needed().filter(is_late));
    ordered[first_late..].sort_by_key(|check| (check.at.insn, check.at.operand));
    ordered
}

/// Whether two checks test one thing, which has only one value.
fn are_alternatives(a: &Check, b: &Check) -> bool {
    let has_one_value =
        matches!(a.test, Test::Opcode(_) | Test::OperandCount { .. } | Test::Intrinsic(_) | Test::Type(_));
    has_one_value && a.at == b.at && discriminant(&a.test) == discriminant(&b.test)
}

/// Some checks leave state behind that a failed rule may have overwritten by the time the next one needs it, and
/// C++ may read that state.
fn can_share(check: &Check) -> bool {
    use Test::{CombinerCode, Complex, FragmentCode, RecordOperand, RecordType};
    !matches!(check.test, Complex { .. } | RecordOperand { .. } | RecordType { .. } | FragmentCode(_) | CombinerCode(_))
}

/// A rule, and the checks that the path to it has not made.
type Pending<'r, 'a> = (&'r Rule<'a>, &'r [Check<'a>]);

pub fn build<'r, 'a>(candidates: &'r [Candidate<'r, 'a>]) -> Vec<Branch<'r, 'a>> {
    branches(&candidates.iter().map(|candidate| (candidate.rule, &candidate.checks[..])).collect::<Vec<_>>())
}

fn branches<'r, 'a>(pending: &[Pending<'r, 'a>]) -> Vec<Branch<'r, 'a>> {
    let belong_together = |a: &Pending, b: &Pending| {
        a.1.first().zip(b.1.first()).is_some_and(|(a, b)| are_alternatives(a, b) || a == b && can_share(a))
    };
    pending.chunk_by(belong_together).map(merge).collect()
}

/// One branch for rules whose next checks are the same or are alternatives.
fn merge<'r, 'a>(run: &[Pending<'r, 'a>]) -> Branch<'r, 'a> {
    let (rule, checks) = run[0];
    if run.len() == 1 {
        return Branch::Rule(rule, checks);
    }
    let is_shared =
        |index: usize| can_share(&checks[index]) && run.iter().all(|other| other.1.get(index) == Some(&checks[index]));
    let shared = (0..checks.len()).take_while(|&index| is_shared(index)).count();
    if shared > 0 {
        let rest: Vec<_> = run.iter().map(|&(rule, checks)| (rule, &checks[shared..])).collect();
        return Branch::Group(&checks[..shared], branches(&rest));
    }
    let mut numbers = FxHashMap::default();
    let mut cases: Vec<(Check, Vec<Pending>)> = Vec::new();
    for &(rule, checks) in run {
        let number = *numbers.entry(checks[0]).or_insert(cases.len());
        if number == cases.len() {
            cases.push((checks[0], Vec::new()));
        }
        cases[number].1.push((rule, &checks[1..]));
    }
    Branch::Switch(cases.into_iter().map(|(check, rest)| (check, branches(&rest))).collect())
}
