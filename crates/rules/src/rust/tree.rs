//! The match tree: rules in priority order, with the checks that neighbours share made once.
//!
//! A rule never overtakes an earlier one that could match the same instruction. Only the cases of a switch, which
//! exclude each other, are reordered.

use super::put;
use crate::selection::Test;

/// A rule with the checks that it still has to pass.
pub struct Candidate<'c> {
    pub rule: usize,
    pub checks: Vec<&'c Test>,
}

/// The entries of a list are tried in turn.
pub enum Tree<'c> {
    Rule(usize),
    Test(&'c str, Vec<Tree<'c>>),
    Switch { binding: &'c str, subject: &'c str, cases: Vec<(&'c str, Vec<Tree<'c>>)> },
}

impl<'c> Candidate<'c> {
    fn take(&mut self, is_wanted: impl Fn(&Test) -> bool) -> Option<&'c Test> {
        Some(self.checks.remove(self.checks.iter().position(|check| is_wanted(check))?))
    }
}

/// Whether `other` can be made together with `check`. A case that only overlaps an earlier one would be hidden by it.
fn joins(check: &Test, other: &Test, cases: &[(&str, Vec<Candidate>)]) -> bool {
    let (Test::Switch { subject, .. }, Test::Switch { subject: own, case, .. }) = (check, other) else {
        return check == other;
    };
    let overlaps =
        |known: &str| known != case && known.split(" | ").any(|part| case.split(" | ").any(|own| own == part));
    subject == own && !cases.iter().any(|known| overlaps(known.0))
}

/// Rules that come after one with no check left are dropped.
pub fn build(candidates: Vec<Candidate<'_>>) -> Vec<Tree<'_>> {
    let mut trees = Vec::new();
    let mut candidates = candidates.into_iter().peekable();
    while let Some(first) = candidates.peek() {
        let Some(&check) = first.checks.first() else {
            trees.push(Tree::Rule(first.rule));
            break;
        };
        let mut cases: Vec<(&str, Vec<Candidate>)> = Vec::new();
        while let Some(taken) = candidates.peek_mut().and_then(|next| next.take(|other| joins(check, other, &cases))) {
            let case = if let Test::Switch { case, .. } = taken { case } else { "" };
            let index = cases.iter().position(|known| known.0 == case).unwrap_or_else(|| {
                cases.push((case, Vec::new()));
                cases.len() - 1
            });
            cases[index].1.extend(candidates.next());
        }
        let cases = cases.into_iter().map(|(case, candidates)| (case, build(candidates)));
        trees.push(match check {
            Test::Switch { binding, subject, .. } => Tree::Switch { binding, subject, cases: cases.collect() },
            Test::If(condition) => Tree::Test(condition, cases.flat_map(|case| case.1).collect()),
        });
    }
    trees
}

/// Writes the statements for `trees`. `accept` gives the statement for a rule that has matched.
pub fn write(trees: &[Tree], accept: &mut impl FnMut(usize) -> String, out: &mut String) {
    for tree in trees {
        match tree {
            Tree::Rule(rule) => put!(out, "{}", accept(*rule)),
            Tree::Test(condition, inner) => {
                put!(out, "if {condition} {{");
                write(inner, accept, out);
                put!(out, "}}");
            }
            Tree::Switch { binding, subject, cases } => {
                put!(out, "{binding} match {subject} {{");
                for (case, inner) in cases {
                    put!(out, "{case} => {{");
                    write(inner, accept, out);
                    put!(out, "}}");
                }
                put!(out, "_ => {{}} }}");
            }
        }
    }
}
