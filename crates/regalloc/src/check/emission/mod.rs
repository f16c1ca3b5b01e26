//! Checks that the emitted machine instructions compute what the allocated code did.
//!
//! The two programs are walked side by side. They may differ in their moves and jumps, but every other instruction
//! must come in the same order on every path. Each input of such an instruction makes a demand: this place of the
//! emitted code holds what that place of the allocated code does. So does each register that a return must preserve.
//! Demands flow backward, a move on either side renames its half, and the instruction that writes both halves meets it.
//!
//! ```text
//! allocated                 emitted                 demands above the line
//!                           push rbx                rbx = rbx at entry, rdi = rdi
//! rax = LOAD rdi            mov rbx, [rdi]          [sp] = rbx at entry, rdi = rdi
//! SPILL rax, slot                                   [sp] = rbx at entry, rbx = rax
//! CALL                      call                    [sp] = rbx at entry, rbx = slot
//! rax = RELOAD slot         mov rax, rbx            [sp] = rbx at entry, rbx = slot
//!                           pop rbx                 [sp] = rbx at entry, rax = rax
//! RETURN rax                ret                     rbx = rbx at entry, rax = rax
//! ```

mod addresses;
mod demands;
mod expansions;
mod frame;
mod product;

use gisel_mir::machine::Step;
use gisel_mir::{Anchor, Function, Inst, Opcode, Operand, PhysReg, Props, Slot, op};

use crate::{Contract, RegisterFile};

#[derive(Default)]
pub struct EmissionChecker {
    allocated: Function,
    /// The same, with each conditional branch turned around.
    inverted: Function,
}

impl EmissionChecker {
    /// Remembers the allocated function. `invert` gives a conditional branch the opposite condition.
    pub fn snapshot(&mut self, func: &Function, invert: &dyn Fn(&mut Function, Inst) -> bool) {
        self.allocated.clone_from(func);
        self.inverted.clone_from(func);
        for inst in func.blocks().flat_map(|block| func.insts(block)) {
            if func.is(inst, Props::TERMINATOR) && func.opcode(inst).is_target() {
                invert(&mut self.inverted, inst);
            }
        }
    }

    /// `func` is the function in its last form, and `steps` are what its emitter recorded.
    pub fn check(
        &self,
        func: &Function,
        steps: &[Step],
        file: &RegisterFile,
        contract: &Contract,
    ) -> Result<(), String> {
        let expansions = expansions::Expansions::new(func, steps)?;
        expansions.check(func, file, contract)?;
        let emitted = frame::Emitted::new(func, &expansions, file, contract)?;
        let programs =
            product::Programs { allocated: &self.allocated, inverted: &self.inverted, func, emitted: &emitted };
        demands::follow(&programs.pair_up(file, contract)?, &self.allocated, func)
    }
}

/// Whether the instruction only moves values, or says where they have arrived.
fn is_move(opcode: Opcode) -> bool {
    matches!(
        opcode,
        op::COPY | op::SPILL | op::RELOAD | op::IMPLICIT_DEF | op::ARGUMENTS | op::LANDING_PAD | op::KEEP_ALIVE
    )
}

fn named_slot(func: &Function, inst: Inst) -> Option<Slot> {
    func.inputs(inst).iter().find_map(|operand| match *operand {
        Operand::Address { anchor: Anchor::Slot(slot), .. } => Some(slot),
        _ => None,
    })
}

fn register_name(func: &Function, reg: PhysReg) -> String {
    match func.isa.register_names.get(reg.index()) {
        Some(name) if !name.is_empty() => format!("${name}"),
        _ => format!("$physreg{}", reg.0),
    }
}
