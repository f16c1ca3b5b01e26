//! LLVM's optimiser leaves code in a form that suits analysis. These steps give it the form that suits a processor.

mod conditions;
mod contents;
mod counters;
mod guesses;
mod joins;
mod phis;
mod returns;
mod sink;
mod steps;
mod strides;

use gisel_mir::analysis::ControlFlow;
use gisel_mir::op::*;
use gisel_mir::{Block, Function, Inst, MemAccess};

pub use conditions::logical_parts;

/// What a target's loads and stores can compute for themselves.
pub trait AddressingModes {
    /// Whether an access can add an index shifted left by `shift` to its base, and then `offset`, at no cost.
    fn is_legal_indexed(&self, access: MemAccess, shift: u32, offset: i64) -> bool;
}

#[derive(Default)]
pub struct Shaper {
    flow: ControlFlow,
    blocks: Vec<Block>,
    joins: joins::Joins,
    sinking: sink::Sinking,
    strides: strides::StrengthReduction,
}

impl Shaper {
    pub fn run(&mut self, func: &mut Function, target: &dyn AddressingModes) {
        self.blocks.clear();
        self.blocks.extend(func.blocks());
        for &block in &self.blocks {
            returns::return_after_tail_call(func, block);
        }
        while let Some(block) = self.blocks.pop() {
            match conditions::split_condition(func, block) {
                Some(second) => self.blocks.extend([block, second]),
                None => guesses::guess_weights(func, block),
            }
        }
        if func.next_block(func.entry()).is_none() {
            return;
        }
        self.blocks.extend(func.blocks().filter(|&block| func.phis(block).next().is_some()));
        for &block in &self.blocks {
            phis::pass_tested_values(func, block);
            self.joins.share_constants(func, block);
        }
        self.flow.compute(func);
        self.flow.cfg.remove_unreachable(func);
        if separate_adjacent_loops(func, &self.flow) {
            self.flow.compute(func);
        }
        func.track_users();
        self.blocks.retain(|&block| func.phis(block).nth(1).is_some());
        self.blocks.sort_unstable_by_key(|&block| self.flow.cfg.rank(block));
        for &block in &self.blocks {
            // The new sum may be the last step that a loop's header was waiting for.
            if phis::step_after_joining(func, block)
                && let &[header] = self.flow.cfg.successors(block)
                && let &[_, _] = self.flow.cfg.predecessors(header)
            {
                phis::step_after_joining(func, header);
            }
        }
        self.flow.loops.all().for_each(|id| counters::merge(func, self.flow.loops.header(id)));
        self.strides.run(func, &self.flow, target);
        self.sinking.run(func, &self.flow);
        steps::delay(func);
    }
}

/// Puts a block before each loop that another leads straight into, so that code can be moved out of the second.
fn separate_adjacent_loops(func: &mut Function, flow: &ControlFlow) -> bool {
    let block_count = func.block_count();
    for id in flow.loops.all() {
        let is_in_other_loop = |&before: &Block| flow.loops.innermost(before) != flow.loops.parent(id);
        if let Some(before) = flow.preheader(func, id).filter(is_in_other_loop)
            && func.two_way_branch(before).is_some()
        {
            func.split_edge(before, flow.loops.header(id));
        }
    }
    func.block_count() > block_count
}

fn may_change_memory(func: &Function, inst: Inst) -> bool {
    func.has_effect(inst) && !matches!(func.opcode(inst), G_BR | G_BRCOND | G_SWITCH)
}
