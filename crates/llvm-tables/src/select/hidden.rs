//! Rules that can never fire, because an earlier rule asks for nothing that they do not.
//!
//! This compares the checks as they are written. It does not know that one predicate implies another, or that two
//! classes are in one bank, so what it reports is hidden for certain, and it misses some that are.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::features::Features;
use crate::rule::{Check, Place, Rule, Test};

/// Each hidden rule, with the first that hides it.
pub fn find<'r, 'a>(rules: &[&'r Rule<'a>], features: &Features) -> Vec<(&'r Rule<'a>, &'r Rule<'a>)> {
    let mut paths = FxHashMap::default();
    let mut earlier = FxHashMap::<Vec<Test>, Vec<(&Rule, Vec<Check>)>>::default();
    let mut hidden = Vec::new();
    for &rule in rules {
        let demands = demands(rule, features, &mut paths);
        let at_root = demands.iter().filter(|check| check.at.insn == 0).map(|check| check.test);
        let kind = at_root.filter(|test| matches!(test, Test::Opcode(_) | Test::Intrinsic(_))).collect();
        let rivals = earlier.entry(kind).or_default();
        let met: FxHashSet<Check> = demands.iter().copied().collect();
        match rivals.iter().find(|(_, theirs)| theirs.iter().all(|check| met.contains(check))) {
            Some(&(winner, _)) => hidden.push((rule, winner)),
            None => rivals.push((rule, demands)),
        }
    }
    hidden
}

/// A rule's checks in a form that does not depend on what else it checks: each feature alone, and each instruction
/// known by the path to it from the root.
fn demands<'a>(rule: &Rule<'a>, features: &Features, paths: &mut FxHashMap<(Place, bool), u32>) -> Vec<Check<'a>> {
    let mut path_of = vec![0];
    let mut demands = Vec::new();
    for &Check { at, test } in &rule.checks {
        let by_path = |place: Place| Place { insn: path_of[place.insn as usize], ..place };
        let at = by_path(at);
        let test = match test {
            Test::Features(set) => {
                let each = features.sets[set as usize].iter().map(|&feature| Test::Features(feature as u32));
                demands.extend(each.map(|test| Check { at, test }));
                continue;
            }
            // It applies to every recorded instruction, so recording one says as much.
            Test::SafeToFold { .. } => continue,
            Test::Defined { through_copies, .. } => {
                let next = paths.len() as u32 + 1;
                let insn = *paths.entry((at, through_copies)).or_insert(next);
                path_of.push(insn);
                Test::Defined { insn, through_copies }
            }
            Test::SameAs { other, through_copies } => Test::SameAs { other: by_path(other), through_copies },
            Test::Complex { matcher, .. } => Test::Complex { renderer: 0, matcher },
            test => test,
        };
        demands.push(Check { at, test });
    }
    demands
}
