//! Moves selected code that is still in SSA form: out of loops, and constants to where they can be shared.

mod constants;
mod hoist;

use gisel_mir::analysis::ControlFlow;
use gisel_mir::op::*;
use gisel_mir::{Constraint, Function, Inst, Operand, Props, Reg};
use gisel_regalloc::RegisterFile;

#[derive(Default)]
pub struct CodeMotion {
    hoisting: hoist::Hoisting,
    sharing: constants::Sharing,
}

impl CodeMotion {
    /// It changes no edge.
    pub fn run(&mut self, func: &mut Function, flow: &ControlFlow, file: &RegisterFile) {
        // The addresses of outgoing arguments are constants only while the stack pointer stays.
        if func.frame.has_dynamic_stack {
            return;
        }
        self.hoisting.run(func, flow, file.far);
        self.sharing.run(func, flow);
    }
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
