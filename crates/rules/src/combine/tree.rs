//! The match tree, which finds the few rules worth trying on an instruction.
//!
//! It switches on the root's opcode, and then on the shape of each input. A case does not lead to a subtree of its
//! own: it gives the set of candidates that accept that shape, and the sets are intersected. So the tree stays as
//! small as the rules, no input is looked at twice, and candidates are tried in the order in which they were written.

use std::collections::BTreeMap;

use super::{Condition, MatchedInst, Number, Predicate, Rule, Source, Term, ValueId, signature};

/// What one load tells of an operand.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    Defined(String),
    Undef,
    Zero,
    /// In a type of more than one bit, like `AllOnes`.
    One,
    AllOnes,
    /// The one-bit constant that is both.
    True,
    /// Any other scalar constant or splat.
    Constant,
    /// An index into the predicates of the root's opcode.
    Predicate(u8),
}

/// A rule, with one order of its commutative operands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Candidate {
    pub rule: usize,
    /// Bit `n` says that the operands of `pattern[n]` are matched the other way round.
    pub swaps: u32,
}

/// Bit `n` stands for `candidates[n]`.
pub type CandidateSet = u64;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Switch {
    pub input: usize,
    pub cases: BTreeMap<Shape, CandidateSet>,
    pub otherwise: CandidateSet,
}

/// At most 64 candidates for one opcode.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Branch {
    pub candidates: Vec<Candidate>,
    pub switches: Vec<Switch>,
}

/// The branches for each opcode that is a rule's root.
pub fn match_tree(rules: &[Rule]) -> BTreeMap<&str, Vec<Branch>> {
    let mut by_opcode: BTreeMap<&str, Vec<Candidate>> = BTreeMap::new();
    for (index, rule) in rules.iter().enumerate() {
        let candidates = orders(rule).into_iter().map(|swaps| Candidate { rule: index, swaps });
        by_opcode.entry(&rule.pattern[0].opcode).or_default().extend(candidates);
    }
    let branches = |all: Vec<Candidate>| all.chunks(64).map(|candidates| branch(rules, candidates)).collect();
    by_opcode.into_iter().map(|(opcode, candidates)| (opcode, branches(candidates))).collect()
}

/// Only this many instructions of a pattern are tried both ways round.
const MOST_SWAPS: usize = 8;

/// The values of [`Candidate::swaps`] to try. The combiner keeps constants on the right, so theirs is fixed.
pub fn orders(rule: &Rule) -> Vec<u32> {
    let mut orders = vec![0];
    for (index, inst) in rule.pattern.iter().enumerate().take(u32::BITS as usize) {
        let Some(at) = signature(&inst.opcode).commutes_at else { continue };
        let (lhs, rhs) = (inst.inputs[at], inst.inputs[at + 1]);
        let is_constant = |value: ValueId| rule.values[value].source.is_constant();
        if is_constant(lhs) && !is_constant(rhs) {
            orders.iter_mut().for_each(|swaps| *swaps |= 1 << index);
        } else if !is_constant(rhs) && lhs != rhs && orders.len() < 1 << MOST_SWAPS {
            orders = orders.iter().flat_map(|&swaps| [swaps, swaps | 1 << index]).collect();
        }
    }
    orders
}

/// Where the operand that the pattern writes at `index` is found.
pub fn input_position(inst: &MatchedInst, index: usize, is_swapped: bool) -> usize {
    match signature(&inst.opcode).commutes_at.filter(|_| is_swapped) {
        Some(at) if index == at => index + 1,
        Some(at) if index == at + 1 => at,
        _ => index,
    }
}

fn branch(rules: &[Rule], candidates: &[Candidate]) -> Branch {
    let mut switches = Vec::new();
    // Most rules want a constant, which comes last, so the last input rules out the most.
    for input in (0..rules[candidates[0].rule].pattern[0].inputs.len()).rev() {
        let mut switch = Switch { input, cases: BTreeMap::new(), otherwise: 0 };
        for (bit, candidate) in candidates.iter().enumerate() {
            let (rule, is_swapped) = (&rules[candidate.rule], candidate.swaps & 1 != 0);
            let value = rule.pattern[0].inputs[input_position(&rule.pattern[0], input, is_swapped)];
            match shapes(rule, value, is_swapped) {
                Some(shapes) => {
                    shapes.into_iter().for_each(|shape| *switch.cases.entry(shape).or_default() |= 1 << bit)
                }
                None => switch.otherwise |= 1 << bit,
            }
        }
        switch.cases.values_mut().for_each(|set| *set |= switch.otherwise);
        switches.extend((!switch.cases.is_empty()).then_some(switch));
    }
    Branch { candidates: candidates.to_vec(), switches }
}

/// The shapes that an input of the root may have; `None` for all.
fn shapes(rule: &Rule, value: ValueId, is_swapped: bool) -> Option<Vec<Shape>> {
    use Shape::*;
    match rule.values[value].source {
        Source::Matched(inst) => Some(vec![Defined(rule.pattern[inst].opcode.clone())]),
        Source::Undef => Some(vec![Undef]),
        Source::Constant => Some(match rule.conditions.iter().find_map(|condition| literal(condition, value)) {
            Some(0) => vec![Zero],
            Some(1) => vec![One, True],
            Some(-1) => vec![AllOnes, True],
            _ => vec![Zero, One, AllOnes, True, Constant],
        }),
        Source::IntPredicate => {
            const SWAPPED: [u8; 10] = [0, 1, 4, 5, 2, 3, 8, 9, 6, 7];
            let choices = rule.conditions.iter().find_map(|condition| predicates(condition, value))?;
            Some(
                choices
                    .into_iter()
                    .map(|index| Predicate(if is_swapped { SWAPPED[index as usize] } else { index }))
                    .collect(),
            )
        }
        _ => None,
    }
}

/// The literal that `condition` requires `value` to be.
fn literal(condition: &Condition, value: ValueId) -> Option<i64> {
    match condition {
        Condition::Compare(Predicate::Int(0), lhs, Number { term: Term::Literal(literal), .. }) => {
            (lhs.term == Term::Value(value)).then_some(*literal)
        }
        _ => None,
    }
}

/// The integer predicates of which `condition` requires `value` to be one.
fn predicates(condition: &Condition, value: ValueId) -> Option<Vec<u8>> {
    match condition {
        Condition::SamePredicate(Predicate::Value(subject), Predicate::Int(index)) if *subject == value => {
            Some(vec![*index])
        }
        Condition::Any(choices) => {
            Some(choices.iter().map(|choice| predicates(choice, value)).collect::<Option<Vec<_>>>()?.concat())
        }
        _ => None,
    }
}
