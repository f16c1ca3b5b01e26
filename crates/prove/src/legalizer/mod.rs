//! Proves that what the legalizer makes of an instruction refines it.
//!
//! No formula is written down a second time. Each `case` of the `formulas` is a function of one instruction, which
//! the legalizer itself rewrites for each `target`. A `machine` runs the function before and after on terms, and a
//! `claim` compares the results, as the `carriers` hold them.

mod carriers;
mod case;
mod check;
mod claim;
mod formulas;
mod library;
mod machine;
mod order;
mod products;
mod soft_floats;
mod strategy;
mod target;
mod tasks;
#[cfg(test)]
mod tests;
mod variants;
mod wide;
mod wires;

use std::collections::BTreeSet;
use std::fmt;
use std::time::Duration;

use gisel_mir::Type;

use crate::solver::{Solver, Unanswered};
use crate::term::Graph;
use crate::{Counterexample, Error, Options, Report, Stalls, Status, Verdict, parallel};
use check::Checker;
use claim::{Claim, text};
pub use formulas::{Formula, QUICK_WIDTHS, all_widths, formulas, opcodes};
pub use target::Target;
pub use tasks::Plan;
use tasks::Task;

/// The formulas on which the solver stalls.
pub fn stalls() -> Stalls {
    Stalls::parse(include_str!("../../legalizer-stalls.txt")).expect("a test reads it")
}

/// What became of one formula.
#[derive(Default)]
pub struct Outcome {
    pub name: String,
    pub report: Report,
    /// How many different pieces of legal code were proved, and how many only tested.
    pub proved: usize,
    pub tested: usize,
}

impl Outcome {
    fn record(&mut self, key: Type, status: Status) {
        let Report { proved, tested, timed_out, .. } = &mut self.report;
        let (list, count) = match status {
            Status::Proved => (&mut *proved, &mut self.proved),
            Status::Tested => (&mut *tested, &mut self.tested),
            _ => (&mut *timed_out, &mut self.tested),
        };
        *count += 1;
        if !list.contains(&key) {
            list.push(key);
            list.sort_by_key(|key| (key.is_float(), key.bits()));
        }
        proved.retain(|key| !timed_out.contains(key));
        tested.retain(|key| !timed_out.contains(key));
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}: {}", self.name, self.report)?;
        let integers = self.report.proved.iter().filter(|ty| ty.is_int() && ty.bits() > 64);
        let counts: BTreeSet<u32> = integers.map(|ty| ty.bits().div_ceil(64)).collect();
        if counts.is_empty() || self.report.counterexample.is_some() {
            return Ok(());
        }
        write!(out, "; limbs proved: {}", counts.iter().map(u32::to_string).collect::<Vec<_>>().join(" "))
    }
}

struct Prover<'a> {
    plan: Plan<'a>,
    timeout: Duration,
    checker: Checker,
}

impl<'a> Prover<'a> {
    fn prove(&mut self, formula: &'a Formula) -> Result<Vec<Outcome>, Error> {
        let mut outcomes = formula.names().map(|name| Outcome { name, ..Outcome::default() });
        for task in self.plan.tasks(formula) {
            let outcome = &mut outcomes[usize::from(task.target.is_minimal)];
            let report = &mut outcome.report;
            if report.counterexample.is_some() {
                continue;
            }
            let aim = match () {
                _ if task.is_listed => Status::Tested,
                _ if report.timed_out.contains(&task.key) => Status::TimedOut,
                _ => Status::Proved,
            };
            let (status, counterexample) = self.check(&task, aim)?;
            report.counterexample = counterexample.map(Box::new);
            if report.counterexample.is_none() {
                outcome.record(task.key, status);
            }
        }
        // Nothing was rewritten if every target has the instruction, or refuses it.
        Ok(outcomes.into_iter().filter(|outcome| outcome.report.verdict() != Verdict::NeverApplies).collect())
    }

    /// Proves the task if that is the `aim`. Otherwise, or if time runs out, tests it.
    fn check(&mut self, task: &Task, aim: Status) -> Result<(Status, Option<Counterexample>), Error> {
        let (graph, Task { case, target, before, after, .. }) = (Graph::default(), task);
        let claim = Claim::new(&graph, case.opcode, [before, after], target.long_double()).map_err(|construct| {
            Error(format!("cannot follow {construct} in this code for {}:\n{}", target.name, text(after)))
        })?;
        self.checker.solver.allow(self.timeout);
        let answer = match aim {
            Status::Proved => self.checker.prove(&claim),
            _ => self.checker.test(&claim, case.float_format()),
        };
        match answer {
            Ok(model) => Ok((aim, model.map(|model| claim.counterexample(model, task.key, &target.name)))),
            Err(Unanswered::Stalled) if aim == Status::Proved => self.check(task, Status::TimedOut),
            Err(Unanswered::Stalled) => Ok((Status::TimedOut, None)),
            Err(Unanswered::Failed(error)) => Err(error),
        }
    }
}

/// Proves `formulas` with `threads` solvers, and gives each outcome to `receive` in their order, until it fails.
/// Of `options`, only the solver and its time count.
pub fn prove_all<'a, E: From<Error>>(
    formulas: &'a [Formula],
    plan: Plan<'a>,
    options: &Options,
    threads: usize,
    mut receive: impl FnMut(Outcome) -> Result<(), E>,
) -> Result<(), E> {
    let new_prover =
        || Ok(Prover { plan, timeout: options.timeout, checker: Checker::new(Solver::new(&options.solver)?) });
    let receive_each = |_, outcomes: Vec<Outcome>| outcomes.into_iter().try_for_each(&mut receive);
    parallel::in_order(formulas, threads, new_prover, Prover::prove, receive_each)
}
