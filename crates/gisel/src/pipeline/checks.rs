//! What `Options::verify` adds between the passes.

use gisel_codegen::Context;
use gisel_mir::verify::{Stage, verify};
use gisel_regalloc::{Checker, EmissionChecker, RegisterFile};

use super::{Failure, Job, Pass, Worker};

#[derive(Default)]
pub struct Checkers {
    allocation: Checker,
    emission: EmissionChecker,
}

impl Worker {
    pub(super) fn check_mir(&mut self, job: &Job, pass: Pass) -> Result<(), Failure> {
        if !job.plan.verify {
            return Ok(());
        }
        if self.combiner.take_builtin_loop() {
            return Err(Failure::Internal(format!("the combine rules do not settle in {}", pass.name())));
        }
        let stage = match pass {
            Pass::Emit => return Ok(()),
            _ if pass >= Pass::Allocate => Stage::Allocated,
            _ if pass >= Pass::Select => Stage::Selected,
            _ if pass >= Pass::Legalize && job.plan.runs(Pass::Legalize) => Stage::Legal(job.subtarget(&self.func).1),
            _ => Stage::Any,
        };
        verify(&self.func, stage).map_err(|fault| Failure::Internal(format!("bad MIR after {}: {fault}", pass.name())))
    }

    pub(super) fn remember_selection(&mut self, job: &Job) {
        if job.plan.verify {
            self.checkers.allocation.snapshot(&self.func);
        }
    }

    pub(super) fn check_allocation(&mut self, job: &Job, cx: Context, file: &RegisterFile) -> Result<(), Failure> {
        if job.plan.verify {
            let failure = |fault| Failure::Internal(format!("the register allocation is wrong: {fault}"));
            let changes = if cx.options.optimize { self.allocator.changes() } else { &[] };
            self.checkers.allocation.check(&self.func, file, changes).map_err(failure)?;
        }
        self.remember_allocation(job);
        Ok(())
    }

    pub(super) fn remember_allocation(&mut self, job: &Job) {
        if job.plan.verify {
            self.checkers.emission.snapshot(&self.func, &|func, branch| job.target.invert_branch(func, branch));
        }
    }

    pub(super) fn check_emission(&mut self, job: &Job, cx: Context) -> Result<(), Failure> {
        let Some(steps) = self.assembler.steps.take() else { return Ok(()) };
        let (file, contract) = (job.target.register_file(cx, &self.func), job.target.contract(cx, &self.func));
        let failure = |fault| Failure::Internal(format!("the emitted code is wrong: {fault}"));
        self.checkers.emission.check(&self.func, &steps, &file, &contract).map_err(failure)
    }
}
