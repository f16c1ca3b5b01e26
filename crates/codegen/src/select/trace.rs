//! What selection records for `gisel explain` and `gisel coverage`.

use std::cmp::Reverse;
use std::sync::Arc;

use gisel_mir::text::print_inst;
use gisel_mir::{Inst, Reg};

use super::{Rule, Selector};

/// Makes one check, by the numbers of `gisel_rules::rust::numbered_checks`, on a root or on the subject of a case.
pub type PassesCheck = fn(&mut Selector, Inst, Reg, usize) -> bool;

/// A target's patterns, for the tools that read them at run time.
#[derive(Clone, Copy)]
pub struct Description {
    /// The name and the text of each TableGen file, the top one first.
    pub files: &'static [(&'static str, &'static str)],
    pub passes_check: PassesCheck,
}

#[derive(Default)]
pub struct Trace {
    pub applied: Vec<Applied>,
    pub watched: Arc<[Watched]>,
    pub missed: Vec<Missed>,
    /// The cases that have matched since the last rule began.
    cases: Vec<&'static Rule>,
    /// Where the rules for the current root start in `applied`, and what is to be said if none of them is watched.
    first_applied: usize,
    pending: Vec<Missed>,
}

/// One use of a rule, or of a case that builds instructions.
pub struct Applied {
    pub rule: &'static Rule,
    /// The cases that found its operands.
    pub cases: Vec<&'static Rule>,
    /// The root first.
    pub matched: Vec<Inst>,
    pub built: Vec<Inst>,
}

/// A rule whose checks are made one by one on each instruction that could be its root.
#[derive(Debug)]
pub struct Watched {
    pub record: u32,
    pub opcodes: Vec<String>,
    /// A case is tried on the operands of what is selected.
    pub is_case: bool,
    /// The number of each check, and what is so if it fails.
    pub checks: Vec<(usize, String)>,
    pub passes_check: PassesCheck,
}

pub struct Missed {
    pub inst: Inst,
    /// The instruction as it was then.
    pub text: String,
    /// The first check that failed, in the watched rule that got furthest. It is empty if none did.
    pub reason: String,
}

impl Applied {
    pub fn rules(&self) -> impl Iterator<Item = &'static Rule> {
        [self.rule].into_iter().chain(self.cases.iter().copied())
    }
}

impl Trace {
    pub fn watching(watched: Arc<[Watched]>) -> Trace {
        Trace { watched, ..Trace::default() }
    }

    #[cold]
    pub(super) fn begin(&mut self, rule: &'static Rule, matched: &[Inst]) -> usize {
        let cases = std::mem::take(&mut self.cases);
        self.applied.push(Applied { rule, cases, matched: matched.to_vec(), built: Vec::new() });
        self.applied.len() - 1
    }

    pub fn is_watched(&self, rule: &Rule) -> bool {
        self.watched.iter().any(|watched| watched.record == rule.record)
    }

    /// Closes the record of the last root.
    pub fn end_root(&mut self) {
        let cases = std::mem::take(&mut self.cases);
        if let Some(root) = self.applied.get_mut(self.first_applied) {
            root.cases.extend(cases);
        }
        let (own, mut pending) = (&self.applied[self.first_applied..], std::mem::take(&mut self.pending));
        if !own.iter().flat_map(Applied::rules).any(|rule| self.is_watched(rule)) {
            let winner = own.first().map_or("Rust code", |applied| applied.rule.origin);
            for missed in pending.iter_mut().filter(|missed| missed.reason.is_empty()) {
                missed.reason = format!("it matches, but what was selected is {winner}");
            }
            self.missed.extend(pending);
        }
        self.first_applied = self.applied.len();
    }
}

impl Selector<'_> {
    #[inline]
    pub fn note_case(&mut self, case: &'static Rule) {
        #[cold]
        #[inline(never)]
        fn note(trace: &mut Trace, case: &'static Rule) {
            trace.cases.push(case);
        }
        if let Some(trace) = &mut self.scratch.trace {
            note(trace, case);
        }
    }

    #[cold]
    #[inline(never)]
    pub(super) fn trace_root(&mut self, root: Inst) {
        // The checks run without a trace, so that they leave nothing in it.
        let Some(mut trace) = self.scratch.trace.take() else { return };
        trace.end_root();
        let candidates: Vec<(Inst, Reg)> = match trace.watched.first() {
            Some(rule) if rule.is_case => {
                self.func.uses(root).filter_map(|reg| Some((self.func.def(reg)?, reg))).collect()
            }
            Some(_) => vec![(root, Reg::NONE)],
            None => Vec::new(),
        };
        trace.pending = candidates
            .into_iter()
            .filter_map(|(inst, subject)| self.try_watched(&trace.watched, inst, subject))
            .collect();
        self.scratch.trace = Some(trace);
    }

    fn try_watched(&mut self, watched: &[Watched], inst: Inst, subject: Reg) -> Option<Missed> {
        let name = self.func.desc(self.func.opcode(inst)).name;
        let attempts = watched.iter().filter(|rule| rule.opcodes.iter().any(|opcode| opcode == name)).map(|rule| {
            let failed = rule.checks.iter().position(|check| !(rule.passes_check)(self, inst, subject, check.0));
            (failed.unwrap_or(usize::MAX), failed.map_or("", |index| &rule.checks[index].1))
        });
        let (_, reason) = attempts.min_by_key(|attempt| Reverse(attempt.0))?;
        Some(Missed { inst, text: print_inst(self.func, inst), reason: reason.into() })
    }
}
