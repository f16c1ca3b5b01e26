//! Register allocation.

mod check;
mod fast;
mod moves;
mod target;

use gisel_mir::op::*;
use gisel_mir::*;

pub use check::Checker;
pub use fast::FastAllocator;
pub use target::{FormChange, InstructionForms, RegisterFile};

/// Allocates for the speed of the code.
#[derive(Default)]
pub struct OptimizingAllocator {
    fast: FastAllocator,
}

impl OptimizingAllocator {
    pub fn run(
        &mut self,
        func: &mut Function,
        file: &RegisterFile,
        _forms: &dyn InstructionForms,
    ) -> Result<(), Unsupported> {
        self.fast.run(func, file)
    }

    pub fn changes(&self) -> &[(Inst, FormChange)] {
        &[]
    }
}

/// Replaces a register operand and keeps its constraint.
#[inline]
fn assign_operand(func: &mut Function, inst: Inst, index: usize, reg: PhysReg) {
    if let Operand::Reg(operand, _) = &mut func.operands_mut(inst)[index] {
        *operand = reg.reg();
    }
}

fn top_of(func: &Function, block: Block) -> Position {
    func.first(block).map_or(Position::End(block), Position::Before)
}

/// For an invoke, the block that it returns to.
#[inline]
fn return_block(func: &Function, inst: Inst) -> Option<Block> {
    let jump = func.next(inst).filter(|_| func.opcode(inst) == INVOKE)?;
    func.operand(jump, 0).as_block()
}

#[cold]
fn out_of_registers(func: &Function, inst: Inst) -> Unsupported {
    match func.opcode(inst) {
        INLINE_ASM => unsupported!("inline assembly that needs more registers than there are"),
        opcode => unsupported!("{} with too few registers left to allocate", func.desc(opcode).name),
    }
}
