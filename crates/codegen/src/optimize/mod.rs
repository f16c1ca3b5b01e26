//! The passes that only `-O2` runs, apart from the combiner and the allocator.
//!
//! The input has been through LLVM's optimiser, which leaves it in a form that suits analysis. These passes give it
//! the form that suits a processor.

mod conditions;
mod constants;
mod guesses;
mod hoist;
pub mod peephole;
mod returns;
mod sink;
mod steps;
mod strides;

use gisel_mir::analysis::{ControlFlow, Loop};
use gisel_mir::op::*;
use gisel_mir::*;

use crate::Target;
pub use conditions::logical_parts;

#[derive(Default)]
pub struct Optimizer {
    flow: ControlFlow,
    blocks: Vec<Block>,
    strides: strides::StrengthReduction,
    head: crate::shrink_wrap::Head,
    hoisting: hoist::Hoisting,
    sharing: constants::Sharing,
}

impl Optimizer {
    /// Reshapes generic code, before legalization.
    pub fn shape(&mut self, func: &mut Function, target: &dyn Target) {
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
        self.flow.compute(func);
        self.flow.cfg.remove_unreachable(func);
        if separate_adjacent_loops(func, &self.flow) {
            self.flow.compute(func);
        }
        func.track_users();
        self.strides.run(func, &self.flow, target);
        sink::run(func, &self.flow);
        steps::delay(func);
    }

    /// Moves selected code, which is still in SSA form.
    pub fn move_code(&mut self, func: &mut Function, target: &dyn Target) {
        target.peephole(func);
        // The addresses of outgoing arguments are constants only while the stack pointer stays.
        if func.frame.has_dynamic_stack {
            return;
        }
        self.flow.compute(func);
        self.flow.cfg.remove_unreachable(func);
        if self.head.find(func, &self.flow.cfg, RegSet::EMPTY) && !self.head.is_separate(&self.flow.cfg) {
            self.head.separate(func, &self.flow.cfg);
            self.flow.compute(func);
        }
        self.hoisting.run(func, &self.flow);
        self.sharing.run(func, &self.flow);
        constants::sink_onto_edges(func, &self.flow);
        target.fold_loads(func);
    }
}

/// The one block outside a loop that leads into it, if code can be added at its end.
fn preheader(func: &Function, flow: &ControlFlow, id: Loop) -> Option<Block> {
    let predecessors = flow.cfg.predecessors(flow.loops.header(id));
    let mut outside = predecessors.iter().copied().filter(|&block| !flow.loops.contains(id, block));
    let block = outside.next().filter(|_| outside.next().is_none())?;
    func.first_terminator(block).is_some_and(|inst| func.def_count(inst) == 0).then_some(block)
}

/// Puts a block before each loop that another leads straight into, so that code can be moved out of the second.
fn separate_adjacent_loops(func: &mut Function, flow: &ControlFlow) -> bool {
    let block_count = func.block_count();
    for id in flow.loops.all() {
        let is_in_other_loop = |&before: &Block| flow.loops.innermost(before) != flow.loops.parent(id);
        if let Some(before) = preheader(func, flow, id).filter(is_in_other_loop)
            && two_way_branch(func, before).is_some()
        {
            func.split_edge(before, flow.loops.header(id));
        }
    }
    func.block_count() > block_count
}

/// Whether `reg` has one value throughout the loop.
fn is_invariant(func: &Function, flow: &ControlFlow, id: Loop, reg: Reg) -> bool {
    func.def(reg).is_none_or(|def| !flow.loops.contains(id, func.block_of(def)))
}

/// The conditional branch and the jump that end a block of generic code.
pub(crate) fn two_way_branch(func: &Function, block: Block) -> Option<(Inst, Inst)> {
    let jump = func.last(block).filter(|&inst| func.opcode(inst) == G_BR)?;
    Some((func.previous(jump).filter(|&inst| func.opcode(inst) == G_BRCOND)?, jump))
}

/// Whether a selected instruction makes a constant from nothing.
fn is_constant_maker(func: &Function, inst: Inst) -> bool {
    func.is(inst, Props::REMATERIALIZABLE) && func.def_count(inst) == 1 && func.uses(inst).all(Reg::is_physical)
}

/// Whether the one use of `reg` would cost a copy if the value had to outlive it.
fn is_consumed(func: &Function, reg: Reg) -> bool {
    func.users(reg).any(|(user, index)| {
        let is_tied =
            |def: &Operand| matches!(def, Operand::Reg(_, Constraint::Tied(tied)) if usize::from(*tied) == index);
        let overwrites_other = func.is(user, Props::COMMUTATIVE)
            && func.operand(user, 2).as_reg().is_some_and(|other| other != reg && func.has_one_use(other));
        matches!(func.opcode(user), G_PHI | COPY)
            || matches!(func.operand(user, index), Operand::Reg(_, Constraint::Fixed(_)))
            || func.operands(user)[..func.def_count(user)].iter().any(is_tied) && !overwrites_other
    })
}
