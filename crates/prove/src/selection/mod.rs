//! Proves that a selection pattern refines its source, or finds values on which it does not.
//!
//! A pattern that uses a matcher, such as an addressing mode, is proved from the matcher's promise alone, and each
//! case of the matcher is proved to keep it. So the work grows with the sum of the two, and not with their product.

mod claim;
mod execute;
mod factors;
mod generic;
mod promises;
mod source;
mod steps;
mod verdict;
mod wide;

use gisel_mir::FloatFormat::{Double, Half, Single};
use gisel_mir::interpret::Random;
use gisel_rules::selection::{Rule, Selection, Step};
use gisel_rules::target::text;
use gisel_tablegen::Record;

use crate::decide::decide;
use crate::solver::{Answer, Solver, Unanswered};
use crate::term::{Bits, Graph, Model, Program};
use crate::{Error, Options};
pub use claim::type_named;
use claim::{Claim, Obligation, Obstacle, Variants};
pub use execute::{Inputs, execute, holds};
pub use verdict::{Report, Verdict};

/// How many values are tried where the solver is not.
const SAMPLES: u32 = 2000;

/// Proves the patterns that `records` define, and gives each report to `receive` in their order, until it fails.
pub fn prove_all<'r, E: From<Error>>(
    selection: &'r Selection<'r, 'r>,
    records: &[Record<'r>],
    options: &Options,
    threads: usize,
    mut receive: impl FnMut(Record<'r>, Report) -> Result<(), E>,
) -> Result<(), E> {
    let work = |solver: &mut Solver, &record: &Record<'r>| Prover { selection, options, solver }.pattern(record);
    crate::parallel::in_order(
        records,
        threads,
        || Solver::new(&options.solver),
        work,
        |&record, report| receive(record, report),
    )
}

struct Prover<'p, 'r> {
    selection: &'r Selection<'r, 'r>,
    options: &'p Options,
    solver: &'p mut Solver,
}

impl<'r> Prover<'_, 'r> {
    /// The weakest verdict of the pattern's forms.
    fn pattern(&mut self, record: Record<'r>) -> Result<Report, Error> {
        let mut weakest: Option<Report> = None;
        for rule in self.selection.rules_of(record) {
            let mut variants = Variants::default();
            loop {
                let report = self.variant(rule, &mut variants)?;
                if report.verdict.is_failure() && report.verdict != Verdict::NeverApplies {
                    return Ok(report);
                }
                weakest = weakest.filter(|weakest| weakest.verdict >= report.verdict).or(Some(report));
                if !variants.advance() {
                    break;
                }
            }
        }
        Ok(weakest.expect("a record has a rule"))
    }

    fn variant(&mut self, rule: &'r Rule<'r>, variants: &mut Variants) -> Result<Report, Error> {
        let (record, source) = (rule.pattern.record, rule.title(self.selection.target));
        let report =
            |verdict, reason: &str| Report { verdict, source, reason: reason.into(), counterexample: String::new() };
        if renames_intrinsic(rule) {
            return Ok(report(Verdict::RenamesIntrinsic, ""));
        }
        if !text(record, "PartsCode").is_empty() {
            return Ok(report(Verdict::Assumed, "it is written in Rust"));
        }
        let graph = Graph::default();
        let claim = match Claim::new(&graph, self.selection, rule, variants) {
            Ok(claim) => claim,
            Err(Obstacle::Uncheckable(reason)) => return Ok(report(Verdict::NotCheckable, &reason)),
            Err(Obstacle::Malformed(diagnostic)) => return Err(Error(diagnostic.to_string())),
        };
        let stalls = text(record, "Stalls");
        self.solver.allow(self.options.timeout);
        let start = match decide(self.solver, claim.applies()) {
            Ok(Some(start)) => start,
            Ok(None) => return Ok(report(Verdict::NeverApplies, "")),
            Err(Unanswered::Stalled) => return Ok(report(Verdict::TimedOut, "on whether it applies")),
            Err(Unanswered::Failed(error)) => return Err(error),
        };
        let mut stalled = None;
        for obligation in &claim.obligations {
            let (applies, fails) = (claim.applies(), fails_for_every_guess(&claim, obligation));
            let found = match stalls.is_empty() && stalled.is_none() {
                _ if fails.0.as_constant() == Some(0) => continue,
                true => self.solve(applies, fails),
                false => Err(Unanswered::Stalled),
            };
            let found = match found {
                Ok(found) => found,
                Err(Unanswered::Failed(error)) => return Err(error),
                Err(Unanswered::Stalled) => {
                    stalled = stalled.or(Some(&obligation.what));
                    sample(applies, fails, start.clone())
                }
            };
            if let Some(model) = found {
                let counterexample = verdict::counterexample(&claim, obligation, plainest(applies & fails, model));
                return Ok(Report { counterexample, ..report(Verdict::Refuted, &obligation.what) });
            }
        }
        Ok(match stalled {
            _ if !stalls.is_empty() => report(Verdict::Tested, stalls),
            Some(what) => report(Verdict::TimedOut, &format!("on whether {what}")),
            None => report(Verdict::Proved, ""),
        })
    }

    /// Leaves out the assumptions that share no variable with the question, since they are known to have a solution.
    fn solve(&mut self, applies: Bits, fails: Bits) -> Answer<Option<Model>> {
        let (mut others, mut related) = (applies.0.conjuncts(), fails);
        loop {
            let variables = related.0.variables();
            let near: Vec<Bits> =
                others.extract_if(.., |it| it.0.variables().iter().any(|own| variables.contains(own))).collect();
            if near.is_empty() {
                break;
            }
            related = related & fails.0.graph.all(near);
        }
        self.solver.allow(self.options.timeout);
        if let Some((factor, values)) = factors::few_factors(related) {
            let mut rest = fails.truth(true);
            for value in values.into_iter().map(|value| factor.number(value)) {
                if decide(self.solver, related.0.substitute(&[(factor, value)]))?.is_some() {
                    return decide(self.solver, applies & fails & factor.equals(value));
                }
                rest = rest & factor.differs(value);
            }
            if decide(self.solver, applies & rest)?.is_none() {
                return Ok(None);
            }
        }
        match decide(self.solver, related)? {
            Some(_) => decide(self.solver, applies & fails),
            None => Ok(None),
        }
    }
}

fn renames_intrinsic(rule: &Rule) -> bool {
    let source = &rule.pattern.source;
    let is_operand = |node: &gisel_rules::Node| node.children.is_empty();
    let builds = rule.steps.iter().filter(|step| matches!(step, Step::Build { .. }));
    let passes_once = |node: &gisel_rules::Node| {
        rule.steps.iter().filter(|&&step| Some(step) == node.name.map(Step::Named)).count() == 1
    };
    let invents =
        |step: &Step| matches!(step, Step::Int(_) | Step::NoRegister | Step::Transform(_) | Step::Physical(_));
    source.op.record().is_some_and(|root| root.is_a("IntrinsicNode"))
        && source.children.iter().all(passes_once)
        && !rule.steps.iter().any(invents)
        && source.children.iter().all(is_operand)
        && builds.count() == 1
}

/// The source needs only one choice that agrees with the result. Solvers are poor at such alternating quantifiers, so
/// a few are guessed: every setting of the single bits, and for wider choices, such as a NaN, the result itself.
fn fails_for_every_guess<'g>(claim: &Claim<'g, '_>, obligation: &Obligation<'g>) -> Bits<'g> {
    let (graph, fails, variables) = (claim.graph, obligation.fails, obligation.fails.0.variables());
    let choices: Vec<_> = claim.choices.iter().filter(|choice| variables.contains(&choice.variable)).collect();
    let found = obligation.values.map_or(graph.truth(false), |[_, found]| found);
    let bit_count = choices.iter().filter(|it| it.variable.width() == 1).map(|it| it.ordinal + 1).max().unwrap_or(0);
    let mut all = graph.truth(true);
    for wide in [found, found ^ found.sign_bit(), found.number(0)] {
        for bits in 0..1u32 << bit_count {
            let guess =
                |width, ordinal| if width == 1 { graph.truth(bits >> ordinal & 1 != 0) } else { wide.zext(width) };
            let guesses: Vec<_> =
                choices.iter().map(|it| (it.variable, guess(it.variable.width(), it.ordinal))).collect();
            let guessed = fails.0.substitute(&guesses);
            if !all.0.conjuncts().contains(&guessed) {
                all = all & guessed;
            }
        }
    }
    all
}

/// A counterexample among random and edge values. It walks from `model` through values to which the rule applies.
fn sample(applies: Bits, fails: Bits, mut model: Model) -> Option<Model> {
    let (variables, mut random) = (fails.0.variables(), Random::new(0));
    let (applies, fails) = (Program::new(applies), Program::new(fails));
    for _ in 0..SAMPLES {
        for &variable in &variables {
            let old = model.get(variable);
            let format = [Half, Single, Double].into_iter().find(|format| format.bits() == variable.width());
            let bits = match format.filter(|_| random.one_in(2)) {
                Some(format) => random.float(format),
                None => random.integer(variable.width()),
            };
            model.set(variable, bits);
            if applies.run(&mut model) != Some(1) {
                model.set(variable, old);
            }
        }
        if fails.run(&mut model) == Some(1) {
            return Some(model);
        }
    }
    None
}

/// With as many variables at zero or one as it can spare.
fn plainest(formula: Bits, mut model: Model) -> Model {
    let program = Program::new(formula);
    for variable in formula.0.variables() {
        for bits in [0, 1, model.get(variable)] {
            model.set(variable, bits);
            if program.run(&mut model) == Some(1) {
                break;
            }
        }
    }
    model
}
