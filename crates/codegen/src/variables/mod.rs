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
//! | Turn instructions into their effects on registers and slots | After allocation | `events`, `holders` |
//! | Cut variables into *pieces*, and make a *formula* of each binding | | `pieces`, `formulas` |
//! | Find what each holder has and each piece is, on all paths to a block | | `flow` |
//! | Replay the effects in the order of the final code, and list each move | After emission | `replay`, `lists`, `expressions` |
//!
//! A *state* is a row of numbers: a value for each holder, and then a *fact*, such as "`n` is `%0`", for each *column*.
//! Pieces whose scopes lie apart share a column, so rows are short, and are copied and compared whole.
//!
//! A state belongs to an instruction, so passes after allocation may move code freely. One that copies or merges
//! instructions says so, and a merged instruction keeps the locations that all of its sources share.

mod events;
mod expressions;
mod flow;
mod formulas;
mod holders;
mod inputs;
mod lists;
mod pieces;
mod replay;

use gisel_emit::{Assembler, Code, Format};
use gisel_mir::Function;
use gisel_mir::analysis::Cfg;
use gisel_mir::debug::{Field, Metadata};
use gisel_regalloc::{Births, OptimizingAllocator, RegisterFile};

/// An absent index.
const NONE: u32 = u32::MAX;
/// The [`Field::EmissionKind`] of a unit that describes variables.
const FULL_DEBUG: u64 = 1;

/// The most spill slots that are followed, and the most columns. It keeps the size of all states linear.
fn most_cells(block_count: usize) -> usize {
    ((1 << 22) / block_count.max(1)).clamp(32, 1024)
}

#[derive(Default)]
pub struct VariableTracker {
    analysis: Analysis,
    lists: lists::Lists,
}

/// What is known of a function once its registers are allocated.
#[derive(Default)]
struct Analysis {
    inputs: inputs::Inputs,
    births: Births,
    cfg: Cfg,
    holders: holders::Holders,
    pieces: pieces::Pieces,
    formulas: formulas::Formulas,
    events: events::Events,
    flow: flow::Flow,
}

impl VariableTracker {
    /// Starts on legal generic code, if the function describes its variables.
    pub fn begin(&mut self, func: &mut Function, metadata: &Metadata) {
        let unit = metadata.node(func.debug.subprogram).get(Field::Unit);
        func.debug.is_followed = unit.number(Field::EmissionKind) == FULL_DEBUG;
        if func.debug.is_followed {
            self.analysis.inputs.note(func);
        }
    }

    pub fn follow(
        &mut self,
        func: &mut Function,
        metadata: &Metadata,
        allocator: &OptimizingAllocator,
        file: &RegisterFile,
    ) {
        let Analysis { inputs, births, cfg, holders, pieces, formulas, events, flow } = &mut self.analysis;
        allocator.find_births(func, births);
        cfg.compute(func);
        let most = most_cells(func.block_count());
        holders.reset(func, most);
        pieces.reset(func, metadata);
        events.collect(func, cfg, births, holders, pieces, metadata);
        holders.finish(file);
        pieces.cut(func, metadata, most);
        formulas.reset(births, inputs.overwrites_arguments);
        events.bind_pieces(func, births, pieces, formulas);
        inputs.write_arguments(func, births, formulas);
        flow::Problem { func, cfg, inputs, births, holders, pieces, events, formulas }.solve(flow);
        // Later passes have no bindings to keep in place.
        func.debug.bindings.clear();
        func.debug.stand_ins.clear();
    }

    pub fn finish(&mut self, func: &Function, assembler: &Assembler, format: &Format, code: &mut Code) {
        self.analysis.events.note_stand_ins(func);
        let locations = self.lists.make(&self.analysis, func, assembler, format, code);
        code.set_locations(locations);
    }
}
