//! Runs the optimiser's passes, with the combiner and the rest of the module at hand.

use gisel_combine::Stage;
use gisel_mir::Function;
use gisel_optimize::{Optimizer, References, Surroundings};
use gisel_reader::{Body, Input};

use super::{Failure, Job, Pass, Worker};
use crate::Error;

impl Worker {
    /// Reads a function only to learn what it refers to.
    pub fn scan(&mut self, job: &Job, input: &Input, body: &Body) -> Result<References, Error> {
        self.func.isa = job.target.isa();
        let (reader, func) = (&mut self.reader, &mut self.func);
        let scan = || reader.read(input, body, func).map(|()| References::of(func));
        self.report.time(Pass::ReadModule, scan).map_err(Error::reading)
    }

    /// Lets the callers of the current function go on. Gives whether its body is kept for them.
    pub fn publish(&mut self, job: &Job) -> bool {
        let (is_refused, func) = (job.refusal(&self.func).is_some(), &mut self.func);
        let callee = self.report.time(Pass::Inline, || self.optimizer.describe(func, &job.program, is_refused));
        job.program.publish(func.symbol, callee);
        job.program.with_kept(func.symbol, |_| ()).is_some()
    }

    /// The passes after which the function can be inlined in turn.
    pub fn optimize_as_callee(&mut self, job: &Job) -> Result<(), Error> {
        let outcome = self.make_values(job).and_then(|()| self.run_early_passes(job));
        self.conclude(job, outcome)
    }

    pub fn finish_optimizing(&mut self, job: &Job) -> Result<(), Error> {
        let outcome = self.run_late_passes(job);
        self.conclude(job, outcome)
    }

    pub(super) fn run_early_passes(&mut self, job: &Job) -> Result<(), Failure> {
        self.pass(job, Pass::CleanUp, |w| w.optimize(job, Pass::CleanUp, Optimizer::clean_up))?;
        self.pass(job, Pass::Inline, |w| w.inline(job))?;
        self.pass(job, Pass::Simplify, |w| w.optimize(job, Pass::Simplify, Optimizer::simplify))
    }

    pub(super) fn run_late_passes(&mut self, job: &Job) -> Result<(), Failure> {
        self.pass(job, Pass::AnswerQuestions, |w| w.optimize(job, Pass::AnswerQuestions, Optimizer::answer_questions))?;
        self.pass(job, Pass::MakeSelects, |w| w.optimize(job, Pass::MakeSelects, Optimizer::make_selects))?;
        self.pass(job, Pass::OptimizeLoops, |w| w.optimize(job, Pass::OptimizeLoops, Optimizer::optimize_loops))?;
        self.pass(job, Pass::FinishOptimizing, |w| w.optimizer.close(&mut w.func, &job.program))
    }

    fn inline(&mut self, job: &Job) {
        let explains = self.history.is_some();
        let decisions =
            self.optimize(job, Pass::Inline, |optimizer, func, around| optimizer.inline(func, around, explains));
        if let Some(history) = &mut self.history {
            history.note_calls(job.module, &decisions);
        }
    }

    fn optimize<T>(
        &mut self,
        job: &Job,
        pass: Pass,
        run: impl FnOnce(&mut Optimizer, &mut Function, &mut Surroundings) -> T,
    ) -> T {
        let (combiner, legality, mut has_run) = (&mut self.combiner, job.subtarget(&self.func).1, false);
        let mut combine = |func: &mut Function| {
            // Each further run would let a rule that never settles multiply the code again.
            if !std::mem::replace(&mut has_run, true) || combiner.unsettled(&job.combines).next().is_none() {
                combiner.run(func, job.target, legality, Stage::Optimizing, &job.combines);
            }
        };
        let result = run(
            &mut self.optimizer,
            &mut self.func,
            &mut Surroundings { program: &job.program, combine: &mut combine },
        );
        if has_run {
            self.report_combines(job, pass);
        }
        result
    }
}
