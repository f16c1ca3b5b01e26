//! Finds where the source variables of optimised code are.
//!
//! ```text
//!                              holders            bindings     so `n` is
//! entry:  rbx = COPY rdi       rdi = %0           n = %0       in rdi
//!         CALL                 rdi = rbx = %0                  in rbx, which lasts longer
//!         rbx = ADD rbx, rax   rbx = %0                        in rbx
//!         ...                  rbx = %1                        what rdi held at the entry
//! ```
//!
//! | Phase | When | File |
//! |---|---|---|
//! | Note what phis and calls take, while that is still plain | Before selection | `inputs` |
//! | Cut variables into *pieces*, and make a *formula* of each binding | After allocation | `pieces`, `formulas` |
//! | Turn instructions into their effects on registers and slots | | `events` |
//! | Find what each holder has and each piece is, on all paths to a point | | `flow` |
//! | Read those facts off in the order of the final code | After emission | `lists` |
//!
//! A fact belongs to an instruction, so passes after allocation may move code freely. One that copies or merges
//! instructions says so, and a merged instruction keeps the facts that all of its sources share.

mod events;
mod flow;
mod formulas;
mod inputs;
mod lists;
mod pieces;
mod state;

use gisel_emit::{Assembler, Code, Format};
use gisel_mir::Function;
use gisel_mir::analysis::Cfg;
use gisel_mir::debug::{Field, Metadata};
use gisel_regalloc::{Births, OptimizingAllocator, RegisterFile};

/// An absent index.
const NONE: u32 = u32::MAX;
/// The [`Field::EmissionKind`] of a unit that describes variables.
const FULL_DEBUG: u64 = 1;

#[derive(Default)]
pub struct VariableTracker {
    inputs: inputs::Inputs,
    births: Births,
    cfg: Cfg,
    pieces: pieces::Pieces,
    formulas: formulas::Formulas,
    events: events::Events,
    flow: flow::Flow,
    facts: flow::Facts,
}

impl VariableTracker {
    /// Starts on legal generic code, if the function describes its variables.
    pub fn begin(&mut self, func: &mut Function, metadata: &Metadata) {
        let unit = metadata.node(func.debug.subprogram).get(Field::Unit);
        func.debug.is_followed = unit.number(Field::EmissionKind) == FULL_DEBUG;
        if func.debug.is_followed {
            self.inputs.note(func);
        }
    }

    pub fn follow(
        &mut self,
        func: &mut Function,
        metadata: &Metadata,
        allocator: &OptimizingAllocator,
        file: &RegisterFile,
    ) {
        let VariableTracker { inputs, births, cfg, pieces, formulas, events, flow, facts } = self;
        allocator.find_births(func, births);
        cfg.compute(func);
        pieces.cut(func, cfg, metadata);
        formulas.reset(births, inputs.overwrites_arguments);
        events.collect(func, cfg, births, pieces, formulas);
        flow::Problem { func, cfg, file, inputs, births, pieces, events, formulas }.solve(flow, facts);
        // Later passes have no bindings to keep in place.
        func.debug.bindings.clear();
        func.debug.stand_ins.clear();
    }

    pub fn finish(&mut self, func: &Function, assembler: &Assembler, format: &Format, code: &mut Code) {
        code.set_locations(lists::Lister::new(self, func, assembler, format).run());
    }
}
