//! The passes that take one function from IR to machine code, in order.

#[cfg(feature = "verify")]
mod checks;
mod counts;
mod diagnose;
mod history;
mod job;
#[cfg(feature = "optimizer")]
mod optimizer;
mod plan;
mod report;
#[cfg(all(test, feature = "x86_64", feature = "aarch64"))]
mod tests;

use std::time::Instant;

use gisel_codegen::frame::FrameLayout;
use gisel_codegen::motion::CodeMotion;
use gisel_codegen::select::{self, Selector, Trace};
use gisel_codegen::shrink_wrap::ShrinkWrap;
use gisel_codegen::variables::VariableTracker;
use gisel_codegen::{Context, VectorRegisters, banks, hooks, layout, protector};
use gisel_combine::Combiner;
use gisel_combine::Stage::{AfterLegalization, BeforeLegalization};
use gisel_emit::{Assembler, Code};
use gisel_legalize::switch::SwitchLowering;
use gisel_legalize::{Environment, Legalizer};
use gisel_mir::analysis::ControlFlow;
use gisel_mir::debug::{Loc, NodeId};
use gisel_mir::text::{Types, print_function};
use gisel_mir::verify::{Stage, verify};
use gisel_mir::{Function, Legality, Module, Symbol, Unsupported, op, unsupported};
use gisel_optimize::{Locals, Shaper, SlotSharing};
use gisel_reader::{Body, BodyReader, Input};
use gisel_regalloc::pinning::Pinning;
use gisel_regalloc::{FastAllocator, OptimizingAllocator, RegisterFile};

use crate::{Error, ErrorKind, Warning};
pub use counts::PatternCounts;
pub use history::History;
#[cfg(feature = "cli")]
pub use history::{Firing, Stage as HistoryStage};
#[cfg(feature = "files")]
pub use job::relocation;
pub use job::{Job, KnownSubtargets};
#[cfg(feature = "cli")]
pub use plan::WatchedPatterns;
#[cfg(feature = "cli")]
pub use plan::{Explained, Passes};
pub use plan::{Pass, Plan};
pub use report::Report;

/// Only the command looks inside the pipeline, so the library alone compiles none of that code.
const HAS_COMMAND: bool = cfg!(feature = "cli");

/// One thread's function and the memory of each pass.
#[derive(Default)]
pub struct Worker {
    pub func: Function,
    pub report: Report,
    /// Those of the function being compiled.
    warnings: Vec<Warning>,
    history: Option<History>,
    reader: BodyReader,
    locals: Locals,
    #[cfg(feature = "optimizer")]
    optimizer: gisel_optimize::Optimizer,
    slot_sharing: SlotSharing,
    combiner: Combiner,
    shaper: Shaper,
    /// Shared by the passes from `split-returns` to `regalloc`.
    flow: ControlFlow,
    motion: CodeMotion,
    shrink_wrap: ShrinkWrap,
    switches: SwitchLowering,
    legalizer: Legalizer,
    selector: select::Scratch,
    fast_allocator: FastAllocator,
    pinning: Pinning,
    allocator: OptimizingAllocator,
    #[cfg(feature = "verify")]
    checkers: checks::Checkers,
    variables: VariableTracker,
    placement: layout::Placement,
    frame: FrameLayout,
    assembler: Assembler,
    #[cfg(feature = "files")]
    outliner: gisel_emit::Outliner,
}

/// A pass's refusal, or a fault that checking found.
enum Failure {
    Unsupported(Unsupported),
    Internal(String),
    /// One that the input asked for.
    Requested(Error),
}

impl From<Unsupported> for Failure {
    fn from(construct: Unsupported) -> Failure {
        Failure::Unsupported(construct)
    }
}

impl Worker {
    /// Decodes a function body.
    pub fn read(&mut self, job: &Job, input: &Input, body: &Body) -> Result<(), Error> {
        let start = job.plan.time_passes.then(Instant::now);
        self.func.isa = job.target.isa();
        self.reader.follows_values = job.optimizes();
        self.reader.read(input, body, &mut self.func).map_err(Error::reading)?;
        if HAS_COMMAND && job.plan.explained.includes(&job.module[self.func.symbol].name) {
            self.history = Some(History::begin(&mut self.func, job.module));
        }
        self.finish_pass(job, Pass::Translate, start).map_err(|failure| self.describe(job, failure))
    }

    /// Takes a function from MIR text, which nothing has checked yet.
    pub fn adopt(&mut self, job: &Job, func: &Function) -> Result<(), Error> {
        self.func.clone_from(func);
        let name = job.module[func.symbol].display_name();
        let first = Pass::ALL.iter().copied().find(|&pass| pass > Pass::Translate && job.plan.runs(pass));
        let stage = match first {
            Some(pass) if pass > Pass::Allocate => Stage::Allocated,
            Some(pass) if pass > Pass::Select => Stage::Selected,
            _ => Stage::Any,
        };
        verify(func, stage).map_err(|fault| Error::input(fault).in_function(&*name))?;
        #[cfg(feature = "verify")]
        if matches!(stage, Stage::Allocated) {
            self.remember_allocation(job);
        }
        if job.plan.touches_target_instructions() {
            banks::give_floats_their_types(&mut self.func);
        }
        let is_opaque = |&inst: &_| matches!(func.opcode(inst), op::OPAQUE | op::OPAQUE_VALUE | op::OPAQUE_TERMINATOR);
        match func.blocks().flat_map(|block| func.insts(block)).find(is_opaque) {
            Some(inst) if job.plan.runs(Pass::Allocate) || job.plan.runs(Pass::Emit) => {
                let text = gisel_mir::text::print_inst(func, inst);
                Err(Error::unsupported(unsupported!("the unknown instruction `{text}`")).in_function(name))
            }
            _ => Ok(()),
        }
    }

    /// Runs all passes. Gives the code, unless the plan stops short of it.
    pub fn compile(&mut self, job: &Job) -> Result<Option<Code>, Error> {
        let outcome = self.make_values(job);
        #[cfg(feature = "optimizer")]
        let outcome = outcome.and_then(|()| self.run_early_passes(job)).and_then(|()| self.run_late_passes(job));
        self.conclude(job, outcome)?;
        self.generate(job)
    }

    pub fn generate(&mut self, job: &Job) -> Result<Option<Code>, Error> {
        let outcome = self.run_back_end(job);
        self.end_history();
        self.conclude(job, outcome)
    }

    fn conclude<T>(&mut self, job: &Job, outcome: Result<T, Failure>) -> Result<T, Error> {
        if !self.warnings.is_empty() {
            self.report.warnings.extend(self.warnings.drain(..).map(|warning| (Some(self.func.symbol), warning)));
        }
        outcome.map_err(|failure| {
            self.end_history();
            self.describe(job, failure)
        })
    }

    pub fn end_history(&mut self) {
        if let Some(history) = self.history.take() {
            self.report.histories.push(history);
        }
    }

    /// The first pass, which a front end that keeps its variables in memory needs with or without the optimiser.
    fn make_values(&mut self, job: &Job) -> Result<(), Failure> {
        self.func.features = job.subtarget(&self.func).0;
        self.func.no_implicit_float |= job.vector_registers(&self.func) != VectorRegisters::Usable;
        self.pass(job, Pass::LocalsToValues, |w| {
            let attributes = job.context(&w.func).attributes;
            if !attributes.optimize_none && !attributes.naked {
                w.locals.run(&mut w.func);
            }
        })
    }

    fn run_back_end(&mut self, job: &Job) -> Result<Option<Code>, Failure> {
        let (target, cx) = (job.target, job.context(&self.func));
        self.func.optimize_size = cx.attributes.optimize_size;
        let (legality, optimize) = (job.subtarget(&self.func).1, cx.options.optimize);
        #[cfg(feature = "jit")]
        if job.in_memory {
            crate::jit::thread_locals::call_accessor(&mut self.func);
        }
        if let Some(construct) = job.refusal(&self.func).filter(|_| job.plan.runs(Pass::Emit)) {
            return Err(construct.into());
        }

        self.pass(job, Pass::ShareSlots, |w| {
            w.func.bind_writes_to_slots();
            w.slot_sharing.run(&mut w.func);
        })?;
        self.try_pass(job, Pass::StackProtector, |w| {
            hooks::call_profiler(&mut w.func, cx)?;
            Ok(protector::run(&mut w.func, cx, target)?)
        })?;
        self.pass(job, Pass::QuickCombiner, |w| w.combine(job, legality, Pass::QuickCombiner))?;
        self.pass(job, Pass::PreLegalizerCombiner, |w| w.combine(job, legality, Pass::PreLegalizerCombiner))?;
        self.pass(job, Pass::ShapeCode, |w| w.shaper.run(&mut w.func, target))?;
        self.pass(job, Pass::LowerSwitches, |w| w.switches.run(&mut w.func, optimize, allows_jump_tables(cx)))?;
        if job.has_forbidden_callees && job.plan.runs(Pass::Legalize) {
            diagnose::forbidden_calls(job.module, &self.func, &mut self.warnings).map_err(Failure::Requested)?;
        }
        self.pass(job, Pass::PromoteLocals, |w| {
            w.pinning.promote_locals(&mut w.func, legality, |func| target.register_file(cx, func));
        })?;
        self.try_pass(job, Pass::Legalize, |w| {
            let environment = environment(job, cx, &w.func, legality);
            Ok(w.legalizer.run(&mut w.func, environment)?)
        })?;
        self.pass(job, Pass::PostLegalizerCombiner, |w| w.combine(job, legality, Pass::PostLegalizerCombiner))?;
        self.pass(job, Pass::SelectBanks, |w| banks::run(&mut w.func, legality))?;
        if optimize && self.func.debug.subprogram != NodeId::NULL && job.plan.runs(Pass::Allocate) {
            self.variables.begin(&mut self.func, &job.module.debug.metadata);
        }
        self.try_pass(job, Pass::Select, |w| {
            let is_traced = HAS_COMMAND && (w.history.is_some() || job.plan.counts_patterns);
            w.selector.trace = is_traced.then(|| Trace::watching(job.plan.watched.of(target.isa())).into());
            Ok(target.select(&mut Selector::new(&mut w.func, cx, &mut w.selector))?)
        })?;
        self.pass(job, Pass::Peephole, |w| target.peephole(&mut w.func))?;
        self.pass(job, Pass::SplitReturns, |w| {
            w.analyse_flow();
            w.shrink_wrap.split_returns(&mut w.func, &mut w.flow);
        })?;
        let file = target.register_file(cx, &self.func);
        self.pass(job, Pass::HoistCode, |w| {
            if !job.plan.runs(Pass::SplitReturns) {
                w.analyse_flow();
            }
            w.motion.run(&mut w.func, &w.flow, &file);
        })?;
        self.pass(job, Pass::FoldLoads, |w| target.fold_loads(&mut w.func))?;
        self.try_pass(job, Pass::Allocate, |w| w.allocate(job, cx, &file))?;
        self.pass(job, Pass::OrderBlocks, |w| w.placement.run(&mut w.func, cx, target.loop_align()))?;
        self.pass(job, Pass::ShrinkWrap, |w| w.shrink_wrap.place_prologue(&mut w.func, cx, target))?;
        self.pass(job, Pass::TurnBranches, |w| layout::fall_through(&mut w.func, target))?;
        let mut code = None;
        self.try_pass(job, Pass::Emit, |w| w.emit(job, cx).map(|emitted| code = Some(emitted)))?;
        Ok(code)
    }

    fn analyse_flow(&mut self) {
        self.flow.compute_without_dominators(&self.func);
        self.flow.cfg.remove_unreachable(&mut self.func);
    }

    fn combine(&mut self, job: &Job, legality: &Legality, pass: Pass) {
        let (func, stage) =
            (&mut self.func, if pass < Pass::Legalize { BeforeLegalization } else { AfterLegalization });
        // A second run would let a rule that never settles multiply the code again.
        let follows_run = pass == Pass::PostLegalizerCombiner && job.plan.runs(Pass::PreLegalizerCombiner);
        if follows_run && self.combiner.unsettled(&job.combines).next().is_some() {
            return;
        }
        match pass {
            Pass::QuickCombiner => self.combiner.run_quickly(func, job.target, legality, &job.combines),
            _ if follows_run => self.combiner.run_again(func, job.target, legality, &job.combines),
            _ => self.combiner.run(func, job.target, legality, stage, &job.combines),
        }
        self.report_combines(job, pass);
    }

    fn report_combines(&mut self, job: &Job, pass: Pass) {
        let unsettled = self.combiner.unsettled(&job.combines);
        self.warnings.extend(unsettled.map(|rule| diagnose::endless_rule(job.module, &self.func, rule)));
        let events = self.combiner.take_events();
        if !events.is_empty() {
            self.report.combines.push((self.func.symbol, pass, events));
        }
    }

    fn allocate(&mut self, job: &Job, cx: Context, file: &RegisterFile) -> Result<(), Failure> {
        #[cfg(feature = "verify")]
        self.remember_selection(job);
        if cx.options.optimize && !job.plan.runs(Pass::HoistCode) {
            self.analyse_flow();
        }
        match cx.options.optimize {
            true => self.allocator.run(&mut self.func, &mut self.flow, file, job.target, &mut self.shrink_wrap)?,
            false => self.fast_allocator.run(&mut self.func, file)?,
        }
        #[cfg(feature = "verify")]
        self.check_allocation(job, cx, file)?;
        if !cx.options.optimize {
            self.pinning.pin_slots(&mut self.func, file);
        } else if self.func.debug.is_followed {
            self.variables.follow(&mut self.func, &job.module.debug.metadata, &self.allocator, file);
        }
        Ok(())
    }

    fn emit(&mut self, job: &Job, cx: Context) -> Result<Code, Failure> {
        let func = &mut self.func;
        let unwinds = cx.attributes.unwind_table || !cx.attributes.no_unwind || func.personality.is_some();
        // A debugger needs the table to walk the stack.
        let unwinds = unwinds || func.debug.subprogram != NodeId::NULL || job.describes_frames;
        drop_idle_personality(func, job.module);
        if cx.options.only_general_registers {
            diagnose::vector_registers(func, job.target.register_file(cx, func).callee_saved)?;
        }
        self.assembler.begin(func, unwinds, cx.options.listing);
        self.assembler.steps = job.plan.verify.then(Vec::new);
        let mut code = job.target.emit(cx, func, &mut self.frame, &mut self.assembler)?;
        if func.debug.is_followed {
            self.variables.finish(func, &self.assembler, job.target.format(), &mut code);
        }
        #[cfg(feature = "files")]
        self.outliner.run(func, &job.module.debug.metadata, &self.assembler, &mut code);
        #[cfg(feature = "verify")]
        self.check_emission(job, cx)?;
        self.warnings.extend(diagnose::frame_size(job.module, &self.func, self.frame.size));
        Ok(code)
    }

    #[inline(always)]
    fn pass(&mut self, job: &Job, pass: Pass, run: impl FnOnce(&mut Worker)) -> Result<(), Failure> {
        self.try_pass(job, pass, |worker| {
            run(worker);
            Ok(())
        })
    }

    #[inline(always)]
    fn try_pass(
        &mut self,
        job: &Job,
        pass: Pass,
        run: impl FnOnce(&mut Worker) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        if !job.plan.runs(pass) {
            return Ok(());
        }
        let start = job.plan.time_passes.then(Instant::now);
        run(self)?;
        self.finish_pass(job, pass, start)
    }

    #[inline(always)]
    fn finish_pass(&mut self, job: &Job, pass: Pass, start: Option<Instant>) -> Result<(), Failure> {
        if job.watches_passes { self.look_at_pass(job, pass, start) } else { Ok(()) }
    }

    #[inline(never)]
    fn look_at_pass(&mut self, job: &Job, pass: Pass, start: Option<Instant>) -> Result<(), Failure> {
        if let Some(start) = start {
            self.report.add_time(pass, start);
        }
        if HAS_COMMAND && job.plan.print_after_all && pass != Pass::Emit {
            self.report.dumps.push((self.func.symbol, pass, print_function(&self.func, job.module, Types::Exact)));
        }
        let selected = if HAS_COMMAND && pass == Pass::Select { self.selector.trace.take() } else { None };
        if let Some(trace) = selected.as_ref().filter(|_| job.plan.counts_patterns) {
            self.report.patterns.push(PatternCounts::new(&self.func, trace));
        }
        if HAS_COMMAND && let Some(history) = &mut self.history {
            let events = self.report.combines.pop_if(|run| (run.0, run.1) == (history.symbol, pass)).map(|run| run.2);
            history.record(pass, &self.func, job.module, &events.unwrap_or_default(), selected.as_deref());
        }
        #[cfg(feature = "verify")]
        self.check_mir(job, pass)?;
        Ok(())
    }

    fn describe(&self, job: &Job, failure: Failure) -> Error {
        let (loc, error) = match failure {
            Failure::Unsupported(construct) => (construct.loc, Error::unsupported(construct)),
            Failure::Internal(fault) => (Loc::NONE, Error::new(ErrorKind::Internal, fault)),
            Failure::Requested(error) => return error,
        };
        let line = diagnose::source_line(job.module, &self.func, loc);
        error.in_function(job.module[self.func.symbol].display_name()).at(line)
    }
}

/// The routines of C, C++ and their kin do nothing for a function without landing pads. Any other may.
fn drop_idle_personality(func: &mut Function, module: &Module) {
    const IDLE: [&str; 5] = [
        "__gxx_personality_v0",
        "__gcc_personality_v0",
        "__objc_personality_v0",
        "__gnat_eh_personality",
        "rust_eh_personality",
    ];
    let is_idle = |routine: &mut Symbol| IDLE.iter().any(|name| module[*routine].name.ends_with(name.as_bytes()));
    if func.landing_pads.is_empty() {
        func.personality.take_if(is_idle);
    }
}

fn allows_jump_tables(cx: Context) -> bool {
    cx.attributes.string("no-jump-tables") != Some("true")
}

fn environment<'a>(job: &Job, cx: Context<'a>, func: &Function, legality: &'a Legality) -> Environment<'a> {
    let optimize = cx.options.optimize;
    Environment {
        module: cx.module,
        attributes: cx.attributes,
        legality,
        lowering: job.target,
        convention: job.target,
        optimize,
        sibling_calls: cx.attributes.string("disable-tail-calls") != Some("true"),
        implicit_vectors: !cx.attributes.no_implicit_float && !cx.options.only_general_registers,
        has_float_registers: job.vector_registers(func) != VectorRegisters::Absent,
        probe_interval: cx.probe_interval(),
    }
}
