//! Register allocation: a fast allocator, an optimising one, and the checker of all that happens to registers from there on.
//!
//! Both take selected SSA code and leave physical registers and no phis. They add only `COPY` with the number of
//! bytes to move, `SPILL`, `RELOAD`, copies of rematerializable instructions and blocks on edges, none of which touch
//! the condition flags. A move of four bytes to a general register clears its upper half.

#[cfg(feature = "check")]
mod check;
mod fast;
mod moves;
mod optimizing;
pub mod pinning;
mod target;

use gisel_mir::op::*;
use gisel_mir::{Block, Function, Inst, Operand, PhysReg, Position, Unsupported, unsupported};

#[cfg(feature = "check")]
pub use check::{Checker, EmissionChecker};
pub use fast::FastAllocator;
pub use optimizing::{Births, FramePlanner, Frameless, Holder, OptimizingAllocator};
pub use target::{Contract, FormChange, InstructionForms, RegisterFile};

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
    .at(func.loc(inst))
}
