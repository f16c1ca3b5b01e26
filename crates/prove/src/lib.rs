//! Proves that a combine rule refines what it matches, or finds inputs on which it does not.
//!
//! For each choice of `widths`, a rule becomes a `claim` made of `term`s. The `search` for a counterexample asks
//! questions without quantifiers, which `decide` makes easier and a `diagram` or the `solver` answers.
//! `docs/proving.md` says what a proof covers.

mod claim;
mod counterexample;
mod decide;
mod diagram;
pub mod legalizer;
mod linear;
mod one_bit;
mod parallel;
mod report;
mod search;
pub mod selection;
mod solver;
mod stalls;
mod term;
mod widths;

use std::path::PathBuf;
use std::time::Duration;

use gisel_rules::combine::{Rule, coverage};

use claim::Claim;
pub use counterexample::Counterexample;
pub use report::{Report, Verdict};
use search::Search;
use solver::{Answer, Solver, Unanswered};
pub use stalls::Stalls;
use term::{Graph, Model};
pub use widths::Combinations;
use widths::Instance;

/// The solver could not be run, or it answered nonsense.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error(String);

impl std::fmt::Display for Error {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

#[derive(Debug, Clone)]
pub struct Options {
    pub solver: PathBuf,
    /// For one rule at one choice of types.
    pub timeout: Duration,
    pub stalls: Stalls,
    /// Wider types are left out.
    pub max_width: u32,
    /// The widths for a type that a rule leaves open. By default, all at which a rule can fire.
    pub widths: Vec<u32>,
    /// A rule with more combinations of widths is sampled, and not proved.
    pub most_combinations: usize,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            solver: "z3".into(),
            timeout: Duration::from_secs(20),
            stalls: Stalls::default(),
            max_width: 128,
            widths: coverage::open_widths().collect(),
            most_combinations: 10_000,
        }
    }
}

/// Keeps a solver running between rules.
pub struct Prover<'a> {
    options: &'a Options,
    solver: Solver,
}

/// What became of the instances of one width, the weakest result last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    NeverApplies,
    Proved,
    Tested,
    TimedOut,
}

impl<'a> Prover<'a> {
    pub fn new(options: &'a Options) -> Result<Prover<'a>, Error> {
        Ok(Prover { options, solver: Solver::new(&options.solver)? })
    }

    pub fn prove(&mut self, rule: &Rule) -> Result<Report, Error> {
        let (mut instances, combinations) = widths::instances(rule, self.options);
        let is_partial = self.options.max_width < Options::default().max_width;
        instances.retain(|instance| instance.key.bits() <= self.options.max_width);

        // A counterexample reads best in bytes, so those come first.
        let mut groups: Vec<&[Instance]> = instances.chunk_by(|first, second| first.key == second.key).collect();
        groups.sort_by_key(|group| group[0].key.bits() != 8);

        let (mut report, mut stalled_at) = (Report { is_partial, combinations, ..Report::default() }, u32::MAX);
        for group in groups {
            let (key, mut status) = (group[0].key, Status::NeverApplies);
            for instance in group {
                let graph = Graph::default();
                let claim = Claim::new(&graph, rule, &instance.types);
                let plan = match () {
                    _ if self.options.stalls.lists(&rule.name, key) => Status::Tested,
                    _ if key.bits() >= stalled_at => Status::TimedOut,
                    _ => Status::Proved,
                };
                let (found, model) = self.check(&claim, plan, status == Status::NeverApplies)?;
                if let Some(model) = model {
                    report.counterexample = Some(Counterexample::new(&claim, model, key).into());
                    return Ok(report);
                }
                if found == Status::TimedOut {
                    stalled_at = stalled_at.min(key.bits());
                }
                status = status.max(found);
            }
            match status {
                Status::NeverApplies => {}
                Status::Proved => report.proved.push(key),
                Status::Tested => report.tested.push(key),
                Status::TimedOut => report.timed_out.push(key),
            }
        }
        for list in [&mut report.proved, &mut report.tested, &mut report.timed_out] {
            list.sort_by_key(|key| key.bits());
        }
        Ok(report)
    }

    /// Proves the claim if that is the `plan`. Otherwise, or if time runs out, tests it.
    fn check(&mut self, claim: &Claim, plan: Status, may_never_apply: bool) -> Result<(Status, Option<Model>), Error> {
        self.solver.allow(self.options.timeout);
        match self.attempt(claim, plan, may_never_apply) {
            Ok(outcome) => Ok(outcome),
            Err(Unanswered::Stalled) if plan == Status::Proved => self.check(claim, Status::TimedOut, true),
            Err(Unanswered::Stalled) => Ok((Status::TimedOut, None)),
            Err(Unanswered::Failed(error)) => Err(error),
        }
    }

    fn attempt(&mut self, claim: &Claim, plan: Status, may_never_apply: bool) -> Answer<(Status, Option<Model>)> {
        if may_never_apply || plan != Status::Proved {
            let Some(start) = decide::decide(&mut self.solver, claim.applies)? else {
                return Ok((Status::NeverApplies, None));
            };
            if plan != Status::Proved {
                return Ok((plan, Search::new(claim, &mut self.solver).test(start)?));
            }
        }
        Ok((plan, Search::new(claim, &mut self.solver).prove()?))
    }
}

/// Proves `rules` with `threads` solvers, and gives each report to `receive` in the order of the rules, until it fails.
pub fn prove_all<'r, E: From<Error>>(
    rules: &'r [Rule],
    options: &Options,
    threads: usize,
    receive: impl FnMut(&'r Rule, Report) -> Result<(), E>,
) -> Result<(), E> {
    parallel::in_order(rules, threads, || Prover::new(options), Prover::prove, receive)
}
