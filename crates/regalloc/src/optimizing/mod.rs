//! The allocator of `-O2`: priorities, eviction and splitting over live ranges.
//!
//! Values that phis and two-address instructions connect are coalesced into webs. Each web starts as one range, and
//! is split only when it finds no register: first into regions of blocks, then into runs of uses within a block. The
//! function is not touched until every range has its place, so a decision that is taken back costs little.
//!
//! An example, on a machine with the registers `a` and `b`, which a call overwrites:
//!
//! ```text
//!                                 web {i0, i, next}   web {k}        result
//! entry:  k = LOAD; i0 = 0        |                   | b            b = LOAD; a = 0
//! loop:   i = phi(i0, next)       |                   | b
//!         next = ADD i, k         | a                 | b            a = ADD a, b
//!         if next < 99 goto loop  |                   | b
//! exit:   CALL                                        : slot         SPILL b; CALL
//!         RETURN k                                    | a            a = RELOAD; RETURN a
//! ```
//!
//! | Phase | File | In the example |
//! |---|---|---|
//! | Number the instructions, and list each value's uses | `collect` | |
//! | Find where each value is live | `liveness` | `k` from `entry` to the return |
//! | Join values into *webs* | `coalesce` | `i0`, `i` and `next` are never live at once, so the phi and the tie need no copy |
//! | Make a *range* of each web, weighted by its uses | `ranges` | |
//! | Give each range a register that is free all through it | `assign` | The counter gets `a`. `k` crosses the call, finds none, and waits |
//! | Split what waits into the *region* of blocks where a register pays, and the rest | `regions` | A minimum cut gives `k` the register `b` in `entry` and `loop`, and puts its store on the edge out of the loop |
//! | Leave the rest in memory, with a register only for each *run* of uses between calls | `local` | The return reloads `k` where it wants it |
//! | Add the moves between a web's ranges, and write the registers in | `transfers`, `slots`, `rewrite` | |

mod assign;
mod births;
mod coalesce;
mod collect;
mod frameless;
mod liveness;
mod local;
mod occupancy;
mod order;
mod program;
mod ranges;
mod regions;
mod rewrite;
mod slots;
mod timeline;
mod transfers;

use gisel_mir::analysis::ControlFlow;
use gisel_mir::op::*;
use gisel_mir::{Constraint, Function, Inst, Operand, RegSet, Unsupported};
use smallvec::SmallVec;

use super::{FormChange, InstructionForms, RegisterFile, moves};
use assign::Assigner;
pub use births::{Births, Holder};
pub use frameless::{FramePlanner, Frameless};

/// Allocates for the speed of the code.
#[derive(Default)]
pub struct OptimizingAllocator {
    program: program::Program,
    collector: collect::Collector,
    frameless: frameless::FramelessSplitter,
    liveness: liveness::Liveness,
    coalescer: coalesce::Coalescer,
    ranges: ranges::Ranges,
    occupancy: occupancy::Occupancy,
    queues: assign::Queues,
    regions: regions::Regions,
    rewriter: rewrite::Rewriter,
    /// The instructions that stand in for the results of invokes.
    receivers: Vec<Inst>,
}

impl OptimizingAllocator {
    /// `flow` has to be up to date, and is stale afterward. It needs no dominators.
    pub fn run(
        &mut self,
        func: &mut Function,
        flow: &mut ControlFlow,
        file: &RegisterFile,
        forms: &dyn InstructionForms,
        planner: &mut dyn FramePlanner,
    ) -> Result<(), Unsupported> {
        func.forget_users();
        self.prepare(func, flow);
        let (flow, program) = (&*flow, &mut self.program);
        let frameless = planner.plan(func, &flow.cfg);
        self.collector.run(func, flow, forms, program)?;
        if !file.far.is_empty() {
            collect::keep_near(func, forms, program);
        }
        self.liveness.run(flow, program);
        self.coalescer.run(func, flow, forms, program);
        self.ranges.build(program, &self.coalescer);
        if let Some(frameless) = frameless {
            self.frameless.split(frameless, program, &mut self.ranges);
        }
        let classes = func.isa.classes.iter().zip(program.widest).filter(|&(_, bytes)| bytes > 0);
        let wanted = classes.fold(RegSet::EMPTY, |regs, (class, _)| regs | class.members);
        self.occupancy.reset(program.steps.len() * program::STEP as usize, wanted, &self.collector.reservations);
        self.regions.start_function();

        let paid_for = file.allocatable - (file.callee_saved - func.frame.written);
        let (ranges, occupancy, queues) = (&mut self.ranges, &mut self.occupancy, &mut self.queues);
        let mut assigner = Assigner { func, cfg: &flow.cfg, file, forms, program, ranges, occupancy, queues, paid_for };
        assigner.run(&mut self.regions)?;

        self.collector.phis.iter().for_each(|&phi| discard(assigner.func, phi));
        self.rewriter.run(&mut assigner, flow, &self.coalescer);
        self.receivers.iter().for_each(|&receiver| func.erase(receiver));
        self.collector.copies.iter().for_each(|&(copy, bytes)| moves::finish_copy(func, copy, bytes));
        Ok(())
    }

    /// The changes of form that the last run made.
    pub fn changes(&self) -> &[(Inst, FormChange)] {
        &self.rewriter.changes
    }

    /// Sees to it that no block is unreachable and no terminator has a result.
    fn prepare(&mut self, func: &mut Function, flow: &mut ControlFlow) {
        flow.cfg.remove_unreachable(func);
        self.receivers.clear();
        let block_count = func.block_count();
        for &block in flow.cfg.reverse_postorder() {
            let Some(invoke) = func.last(block).and_then(|jump| func.previous(jump)) else { continue };
            let Some(mut next) = super::return_block(func, invoke).filter(|_| func.def_count(invoke) > 0) else {
                continue;
            };
            if flow.cfg.predecessors(next).len() > 1 || func.phis(next).next().is_some() {
                next = func.split_edge(block, next);
            }
            // Nothing can go after a terminator, so the results arrive in the next block as arguments do.
            let results: SmallVec<[Operand; 4]> = func.operands(invoke)[..func.def_count(invoke)].into();
            self.receivers.push(func.insert_operands(super::top_of(func, next), ARGUMENTS, results.len(), &results));
            for (index, result) in results.into_iter().enumerate() {
                if let Operand::Reg(_, Constraint::Fixed(reg)) = result {
                    super::assign_operand(func, invoke, index, reg);
                }
            }
        }
        if func.block_count() > block_count {
            flow.compute_without_dominators(func);
        }
    }
}

/// Erases an instruction, once nothing asks for definitions or counts of uses any more.
#[inline]
fn discard(func: &mut Function, inst: Inst) {
    if func.debug.bindings.is_empty() { func.erase_allocated(inst) } else { func.erase(inst) }
}
