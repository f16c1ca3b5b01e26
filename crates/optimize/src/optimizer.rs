//! The optimiser's passes, each a short list of steps.

use gisel_mir::Function;
use gisel_mir::analysis::ControlFlow;
use gisel_mir::op::{G_EXPECT, G_INLINE_ASM, G_IS_CONSTANT, G_OBJECT_SIZE};

use crate::calls::summary::Summary;
use crate::copy::{Images, compact};
use crate::dead_code::DeadCode;
use crate::edit::insts_with;
use crate::flow::threading::Threader;
use crate::flow::{Tidier, chains, selects};
use crate::inline::{Body, Decision, Inliner, Obstacle};
use crate::memory::Aliases;
use crate::memory::dead_stores::DeadStores;
use crate::numbering::Numbering;
use crate::program::{Callee, Program};
use crate::{Locals, calls, close, inline, loops, questions};

/// Each step can give the others more to do. They stop when none has, or after this many rounds.
const MOST_ROUNDS: usize = 4;
/// They also stop when a round changes the size by less than one part in this many. The next would gain next to nothing.
const LEAST_GAIN: usize = 10;
/// Inlining can make an indirect call direct, or an argument constant.
const MOST_INLINING_ROUNDS: usize = 3;

/// What a pass needs from outside the function.
pub struct Surroundings<'a> {
    pub program: &'a Program<'a>,
    /// Runs the combiner.
    pub combine: &'a mut dyn FnMut(&mut Function),
}

impl Surroundings<'_> {
    fn is_off(&self, func: &Function) -> bool {
        let attributes = self.program.view(func.symbol).attributes(func);
        attributes.optimize_none || attributes.naked
    }
}

fn live_count(func: &Function) -> usize {
    insts_with(func, |_| true).count()
}

/// Whether it may fail to build if a constant is missed.
fn needs_constants(func: &Function) -> bool {
    insts_with(func, |opcode| matches!(opcode, G_IS_CONSTANT | G_OBJECT_SIZE | G_INLINE_ASM)).next().is_some()
}

/// Keeps its memory between functions.
#[derive(Default)]
pub struct Optimizer {
    locals: Locals,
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
    is_simplified: bool,
}

impl Optimizer {
    /// Enough to show the inliner which arguments are constant and which calls are dead.
    pub fn clean_up(&mut self, func: &mut Function, around: &mut Surroundings) {
        if !around.is_off(func) {
            self.tidier.run(func, &mut self.flow.cfg);
            self.fold(func, around);
        }
    }

    fn fold(&mut self, func: &mut Function, around: &mut Surroundings) {
        let view = around.program.view(func.symbol);
        questions::answer_known(func, view.module());
        calls::annotate(func, view);
        (around.combine)(func);
        self.tidier.run(func, &mut self.flow.cfg);
    }

    /// With `explains`, it gives what became of each call.
    pub fn inline(&mut self, func: &mut Function, around: &mut Surroundings, explains: bool) -> Vec<Decision> {
        (self.inliner.nesting, self.inliner.decisions, self.is_simplified) = (0, explains.then(Vec::new), false);
        for round in 0..MOST_INLINING_ROUNDS {
            if self.inliner.run(func, around.program.view(func.symbol), round) {
                self.tidier.run(func, &mut self.flow.cfg);
                self.resimplify(func, around, MOST_ROUNDS);
            } else if !self.is_simplified && inline::has_indirect_call(func) {
                self.simplify(func, around);
            } else {
                break;
            }
            self.is_simplified = true;
        }
        self.inliner.decisions.take().unwrap_or_default()
    }

    /// Does nothing just after the inliner has done the same.
    pub fn simplify(&mut self, func: &mut Function, around: &mut Surroundings) {
        if !std::mem::take(&mut self.is_simplified) && !around.is_off(func) {
            self.flow.cfg.compute(func);
            self.flow.cfg.remove_unreachable(func);
            self.improve(func, around, MOST_ROUNDS);
        }
    }

    /// For after a pass that has added code.
    fn resimplify(&mut self, func: &mut Function, around: &mut Surroundings, rounds: usize) {
        if !around.is_off(func) {
            self.locals.run(func);
            self.fold(func, around);
            self.improve(func, around, rounds);
        }
    }

    /// Needs the graph of blocks to be up to date, and leaves it so.
    fn improve(&mut self, func: &mut Function, around: &mut Surroundings, rounds: usize) {
        let view = around.program.view(func.symbol);
        let mut size = live_count(func);
        for round in 1..=rounds {
            let ControlFlow { cfg, dominators, .. } = &mut self.flow;
            dominators.compute(cfg);
            let mut memory = self.aliases.analyse(func, cfg, view);
            let has_learnt = self.numbering.run(func, cfg, dominators, &mut memory);
            self.dead_code.run(func);
            let has_lost_stores = round <= 2 && self.dead_stores.run(func, cfg, &mut memory);
            if has_lost_stores {
                self.dead_code.run(func);
            }
            let has_threaded = self.threader.run(func, cfg, view);
            if has_threaded {
                cfg.compute(func);
                cfg.remove_unreachable(func);
            }
            if !(self.locals.run(func) || has_learnt || has_threaded) {
                break;
            }
            self.fold(func, around);
            let before = std::mem::replace(&mut size, live_count(func));
            if before.abs_diff(size) * LEAST_GAIN < before && !needs_constants(func) {
                break;
            }
        }
    }

    /// What the callers of `func` get to know of it, once its own calls are inlined.
    pub fn describe(&mut self, func: &mut Function, program: &Program, is_refused: bool) -> Callee {
        let view = program.view(func.symbol);
        if !view.is_called(func.symbol) {
            return Callee::opaque(Obstacle::Undefined);
        }
        let (cfg, attributes) = (&mut self.flow.cfg, view.attributes(func));
        // Another copy of the same source may have been optimised less, and do what this one does not.
        let is_exact = !view.module().is_interposable(func.symbol) && !view.module()[func.symbol].has_one_meaning;
        let summary = (is_exact && !attributes.naked && !attributes.optimize_none).then(|| {
            cfg.compute(func);
            Summary::of(func, cfg, &self.aliases.analyse(func, cfg, view))
        });
        let body = if is_refused { Err(Obstacle::Refused) } else { Body::check(func, view) }.map(|()| {
            self.compact(func);
            let ControlFlow { cfg, dominators, .. } = &mut self.flow;
            Body::new(func.tight_clone(), view, cfg, dominators, self.inliner.nesting)
        });
        Callee::new(summary, body)
    }

    /// No caller will tell any more about the function's parameters.
    pub fn answer_questions(&mut self, func: &mut Function, around: &mut Surroundings) {
        if questions::answer_known(func, around.program.view(func.symbol).module()) {
            self.resimplify(func, around, MOST_ROUNDS);
        }
        // A size is a constant even if it is not known.
        for opcodes in [&[G_OBJECT_SIZE, G_EXPECT][..], &[G_IS_CONSTANT]] {
            if opcodes.iter().filter(|&&opcode| questions::give_up(func, opcode)).count() > 0 {
                self.resimplify(func, around, MOST_ROUNDS);
            }
        }
    }

    pub fn make_selects(&mut self, func: &mut Function, around: &mut Surroundings) {
        if around.is_off(func) {
            return;
        }
        self.flow.cfg.compute(func);
        for _ in 0..2 * MOST_ROUNDS {
            if chains::join_tests(func, &self.flow.cfg) {
                self.fold(func, around);
            } else if selects::convert(func, &self.flow.cfg) {
                self.tidier.run(func, &mut self.flow.cfg);
            } else {
                break;
            }
        }
    }

    pub fn optimize_loops(&mut self, func: &mut Function, around: &mut Surroundings) {
        let view = around.program.view(func.symbol);
        if around.is_off(func) || !self.find_loops(func) {
            return;
        }
        let may_grow = !view.attributes(func).optimize_size;
        if may_grow && loops::rotate(func, &self.flow) {
            self.locals.run(func);
            self.fold(func, around);
            self.find_loops(func);
        }
        if may_grow && loops::unroll(func, &self.flow) {
            self.resimplify(func, around, 2);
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
        self.tidier.run(func, &mut self.flow.cfg);
        // The back end's combiner comes next.
        self.improve(func, &mut Surroundings { program: around.program, combine: &mut |_| () }, 1);
    }

    /// Gives whether there are any.
    fn find_loops(&mut self, func: &mut Function) -> bool {
        let ControlFlow { cfg, dominators, loops, frequencies } = &mut self.flow;
        cfg.compute(func);
        cfg.remove_unreachable(func);
        dominators.compute(cfg);
        loops.compute(cfg, dominators);
        if loops.all().len() == 0 {
            return false;
        }
        frequencies.compute(func, cfg, loops);
        loops::add_preheaders(func, &mut self.flow);
        true
    }

    /// Makes it an ordinary function for the back end.
    pub fn close(&mut self, func: &mut Function, program: &Program) {
        let view = program.view(func.symbol);
        self.flow.cfg.compute(func);
        self.flow.cfg.remove_unreachable(func);
        if !view.attributes(func).optimize_none && calls::tail::has_candidate(func) {
            calls::tail::mark(func, &self.aliases.analyse(func, &self.flow.cfg, view));
        }
        // The back end's tables are as long as the highest numbers.
        if func.is_open && 2 * func.inst_count() > 3 * live_count(func) {
            self.compact(func);
        }
        close::run(func);
    }

    fn compact(&mut self, func: &mut Function) {
        compact(func, &mut self.spare, &mut self.images);
        std::mem::swap(func, &mut self.spare);
    }
}
