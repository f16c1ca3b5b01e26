//! The optimiser's passes, each a short list of steps.

use gisel_mir::Function;
use gisel_mir::analysis::ControlFlow;
use gisel_mir::op::{G_EXPECT, G_IS_CONSTANT, G_OBJECT_SIZE};

use crate::calls::summary::Summary;
use crate::copy::{Images, compact};
use crate::dead_code::DeadCode;
use crate::flow::threading::Threader;
use crate::flow::{Tidier, selects};
use crate::inline::{Body, Decision, Inliner, Obstacle};
use crate::memory::Aliases;
use crate::memory::dead_stores::DeadStores;
use crate::numbering::Numbering;
use crate::program::{Callee, Program, View};
use crate::{Locals, calls, close, loops, questions};

/// Each step can give the others more to do. They stop when none has, or after this many rounds.
const MOST_ROUNDS: usize = 4;
/// Inlining can make an indirect call direct, or an argument constant.
const MOST_INLINING_ROUNDS: usize = 3;

/// What a pass needs from outside the function.
pub struct Surroundings<'a> {
    pub program: &'a Program<'a>,
    /// Runs the combiner.
    pub combine: &'a mut dyn FnMut(&mut Function),
}

/// Keeps its memory between functions.
#[derive(Default)]
pub struct Optimizer {
    pub locals: Locals,
    flow: ControlFlow,
    tidier: Tidier,
    aliases: Aliases,
    numbering: Numbering,
    dead_code: DeadCode,
    dead_stores: DeadStores,
    threader: Threader,
    inliner: Inliner,
    hoister: loops::Hoister,
    images: Images,
    spare: Function,
}

impl Optimizer {
    pub fn simplify(&mut self, func: &mut Function, around: &mut Surroundings) {
        let view = around.program.view(func.symbol);
        if view.attributes(func).optimize_none {
            return;
        }
        for round in 1..=MOST_ROUNDS {
            questions::answer_known(func, view.module());
            calls::annotate(func, view);
            self.tidier.run(func);
            (around.combine)(func);
            self.tidier.run(func);
            if round == MOST_ROUNDS || !self.improve(func, view) {
                break;
            }
        }
    }

    /// Gives whether the combiner, or these steps, may now find more.
    fn improve(&mut self, func: &mut Function, view: View) -> bool {
        let ControlFlow { cfg, dominators, .. } = &mut self.flow;
        cfg.compute(func);
        cfg.remove_unreachable(func);
        dominators.compute(cfg);
        let mut memory = self.aliases.analyse(func, cfg, view);
        let mut has_changed = self.numbering.run(func, cfg, dominators, &mut memory);
        self.dead_code.run(func);
        if self.dead_stores.run(func, cfg, &mut memory) {
            self.dead_code.run(func);
        }
        has_changed |= questions::answer_known(func, view.module());
        if self.threader.run(func, view) {
            cfg.compute(func);
            cfg.remove_unreachable(func);
            has_changed = true;
        }
        self.locals.run(func) || has_changed
    }

    /// With `explains`, it gives what became of each call.
    pub fn inline(&mut self, func: &mut Function, around: &mut Surroundings, explains: bool) -> Vec<Decision> {
        let view = around.program.view(func.symbol);
        (self.inliner.nesting, self.inliner.decisions) = (0, explains.then(Vec::new));
        for _ in 0..MOST_INLINING_ROUNDS {
            if !self.inliner.run(func, view) {
                break;
            }
            self.tidier.run(func);
            if !view.attributes(func).optimize_none {
                self.locals.run(func);
                self.simplify(func, around);
            }
        }
        self.inliner.decisions.take().unwrap_or_default()
    }

    /// What the callers of `func` get to know of it, once its own calls are inlined.
    pub fn describe(&mut self, func: &Function, program: &Program, is_refused: bool) -> Callee {
        let view = program.view(func.symbol);
        if !view.is_called(func.symbol) {
            return Callee::opaque(Obstacle::Undefined);
        }
        let (ControlFlow { cfg, dominators, .. }, attributes) = (&mut self.flow, view.attributes(func));
        // Another copy of the same source may have been optimised less, and do what this one does not.
        let is_exact = !view.module().is_interposable(func.symbol) && !view.module()[func.symbol].has_one_meaning;
        let summary = (is_exact && !attributes.naked && !attributes.optimize_none).then(|| {
            cfg.compute(func);
            Summary::of(func, cfg, &self.aliases.analyse(func, cfg, view))
        });
        let body = if is_refused { Err(Obstacle::Refused) } else { Body::check(func, view) }.map(|()| {
            let mut copy = Function::default();
            compact(func, &mut copy, &mut self.images);
            Body::new(copy, view, cfg, dominators, self.inliner.nesting)
        });
        Callee::new(summary, body)
    }

    /// No caller will tell any more about the function's parameters.
    pub fn answer_questions(&mut self, func: &mut Function, around: &mut Surroundings) {
        questions::answer_known(func, around.program.view(func.symbol).module());
        // A size is a constant even if it is not known.
        for opcodes in [&[G_OBJECT_SIZE, G_EXPECT][..], &[G_IS_CONSTANT]] {
            if opcodes.iter().filter(|&&opcode| questions::give_up(func, opcode)).count() > 0 {
                self.simplify(func, around);
            }
        }
    }

    pub fn make_selects(&mut self, func: &mut Function, around: &mut Surroundings) {
        if around.program.view(func.symbol).attributes(func).optimize_none {
            return;
        }
        for _ in 0..MOST_ROUNDS {
            self.flow.cfg.compute(func);
            if !selects::convert(func, &self.flow.cfg) {
                break;
            }
            self.tidier.run(func);
            (around.combine)(func);
        }
    }

    pub fn optimize_loops(&mut self, func: &mut Function, around: &mut Surroundings) {
        let view = around.program.view(func.symbol);
        if view.attributes(func).optimize_none || !self.find_loops(func) {
            return;
        }
        if !view.attributes(func).optimize_size && loops::rotate(func, &self.flow) {
            self.locals.run(func);
            self.simplify(func, around);
            self.find_loops(func);
        }
        if loops::widen_counters(func, &self.flow) {
            (around.combine)(func);
            self.find_loops(func);
        }
        self.hoister.run(func, &self.flow, &mut self.aliases.analyse(func, &self.flow.cfg, view));
        if self.hoister.has_variables {
            self.locals.run(func);
        }
        self.improve(func, view);
        self.tidier.run(func);
    }

    /// Gives whether there are any.
    fn find_loops(&mut self, func: &mut Function) -> bool {
        self.flow.compute(func);
        self.flow.cfg.remove_unreachable(func);
        loops::add_preheaders(func, &mut self.flow);
        self.flow.loops.all().len() > 0
    }

    /// Makes it an ordinary function for the back end.
    pub fn close(&mut self, func: &mut Function, program: &Program) {
        let view = program.view(func.symbol);
        self.flow.cfg.compute(func);
        self.flow.cfg.remove_unreachable(func);
        if !view.attributes(func).optimize_none {
            calls::tail::mark(func, &self.aliases.analyse(func, &self.flow.cfg, view));
        }
        // The back end's tables are as long as the highest numbers.
        if func.is_open {
            compact(func, &mut self.spare, &mut self.images);
            std::mem::swap(func, &mut self.spare);
        }
        close::run(func);
    }
}
