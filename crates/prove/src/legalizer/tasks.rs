//! The pieces of legal code that there are to prove for a formula.

use gisel_mir::{Flags, Function, Opcode, Operand, Type};
use rustc_hash::FxHashSet;

use super::case::Case;
use super::claim::text;
use super::{Formula, Target};
use crate::Stalls;

/// What to prove, and on which targets.
#[derive(Clone, Copy)]
pub struct Plan<'a> {
    pub targets: &'a [Target<'a>],
    pub stalls: &'a Stalls,
    /// Wider types are left out.
    pub max_width: u32,
    /// Of a formula's pieces of code that have the same opcodes, only the first is taken.
    pub is_quick: bool,
}

/// What a target makes of a case.
pub(super) struct Task<'a> {
    /// The type under which it is reported.
    pub key: Type,
    pub case: &'a Case,
    pub flags: Flags,
    pub target: &'a Target<'a>,
    pub is_listed: bool,
    pub before: Function,
    pub after: Function,
}

impl<'a> Plan<'a> {
    /// Those of one key come together. A counterexample reads best in bytes, so those come first.
    pub(super) fn tasks(self, formula: &'a Formula) -> impl Iterator<Item = Task<'a>> {
        let mut cases: Vec<_> = formula.cases.iter().filter(|(key, _)| key.bits() <= self.max_width).collect();
        // The shorter floats are rounded twice, and `i1` hides most faults.
        let is_poor_sample = |key: Type| key.is_float() && key.bits() == 16 || key.bits() < 8;
        cases.sort_by_key(|&&(key, _)| (is_poor_sample(key), key.bits(), key.is_float(), key == Type::BF16));
        let mut seen = FxHashSet::default();
        let tasks = cases.into_iter().flat_map(move |(key, case)| self.tasks_of(formula, *key, case));
        tasks.filter(move |task| !self.is_quick || seen.insert((task.is_listed, vocabulary(&task.after))))
    }

    /// Those that differ. The same code for fewer flags says more, since a flag only lets the original do more.
    fn tasks_of(self, formula: &Formula, key: Type, case: &'a Case) -> Vec<Task<'a>> {
        let (mut all, names): (Vec<(String, Task)>, _) = (Vec::new(), formula.names());
        for flags in case.flag_sets() {
            let before = case.function(flags);
            let unchanged = text(&before);
            // Beyond two limbs, a minimal table only makes the same formulas longer.
            for target in self.targets.iter().filter(|target| !target.is_minimal || key.bits() <= 128) {
                let mut after = before.clone();
                if target.legalize(&mut after).is_err() {
                    continue;
                }
                let code = text(&after);
                if code != unchanged && !all.iter().any(|(known, task)| *known == code && flags.contains(task.flags)) {
                    let is_listed = self.stalls.lists(&names[usize::from(target.is_minimal)], key);
                    all.push((code, Task { key, case, flags, target, is_listed, before: before.clone(), after }));
                }
            }
        }
        all.into_iter().map(|(_, task)| task).collect()
    }

    /// Counts the pieces of code that are to be proved and not just tested, and legalizes each `repeats` more times.
    /// So the lines of the legalizer that run more often with a repeat are those that the proofs reach.
    pub fn rehearse(self, formula: &'a Formula, repeats: usize) -> usize {
        let tasks = self.tasks(formula).filter(|task| !task.is_listed);
        let repeat = |task: &Task| (0..repeats).all(|_| task.target.legalize(&mut task.before.clone()).is_ok());
        tasks.filter(repeat).count()
    }
}

/// The opcodes of a function, each with its integer predicate, in the order in which they first appear.
fn vocabulary(func: &Function) -> Vec<(Opcode, Option<u8>)> {
    let mut words = Vec::new();
    for inst in func.blocks().flat_map(|block| func.insts(block)) {
        let predicate = match func.inputs(inst).first() {
            Some(&Operand::IntPredicate(predicate)) => Some(predicate as u8),
            _ => None,
        };
        if !words.contains(&(func.opcode(inst), predicate)) {
            words.push((func.opcode(inst), predicate));
        }
    }
    words
}
