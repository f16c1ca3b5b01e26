//! The match tree: rules in priority order, with the checks that neighbours share made once.
//!
//! A rule never overtakes an earlier one that could match the same instruction. Only the cases of a switch, which
//! exclude each other, are reordered.

use super::checks::Check;
use super::put;

/// A rule with the checks that it still has to pass.
pub struct Candidate<'c> {
    pub rule: usize,
    pub checks: Vec<&'c Check>,
}

/// The entries of a list are tried in turn.
pub enum Tree<'c> {
    Rule(usize),
    Test(&'c str, Vec<Tree<'c>>),
    Switch { binding: &'c str, subject: &'c str, cases: Vec<(&'c str, Vec<Tree<'c>>)> },
}

impl<'c> Candidate<'c> {
    fn take(&mut self, is_wanted: impl Fn(&Check) -> bool) -> Option<&'c Check> {
        Some(self.checks.remove(self.checks.iter().position(|check| is_wanted(check))?))
    }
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
        let is_shared = |other: &Check| match (check, other) {
            (Check::Switch { subject, .. }, Check::Switch { subject: other, .. }) => subject == other,
            _ => check == other,
        };
        let mut cases: Vec<(&str, Vec<Candidate>)> = Vec::new();
        while let Some(taken) = candidates.peek_mut().and_then(|candidate| candidate.take(is_shared)) {
            let case = if let Check::Switch { case, .. } = taken { case } else { "" };
            let index = cases.iter().position(|known| known.0 == case).unwrap_or_else(|| {
                cases.push((case, Vec::new()));
                cases.len() - 1
            });
            cases[index].1.extend(candidates.next());
        }
        let cases = cases.into_iter().map(|(case, candidates)| (case, build(candidates)));
        trees.push(match check {
            Check::Switch { binding, subject, .. } => Tree::Switch { binding, subject, cases: cases.collect() },
            Check::Test(condition) => Tree::Test(condition, cases.flat_map(|case| case.1).collect()),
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
