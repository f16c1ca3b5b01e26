//! Follows each value from selected code to the machine instructions that are encoded, in two legs that share no code
//! with the passes that they check.
//!
//! [`Checker`] holds allocated code to the code before allocation. [`EmissionChecker`] holds what is emitted to that
//! allocated code, across slot pinning, layout, shrink-wrapping, the frame, pseudo instructions and pairing.

mod allocation;
mod emission;

use gisel_mir::{Function, Inst};

pub use allocation::Checker;
pub use emission::EmissionChecker;

/// What survives in each register when the upper halves of vectors are cleared, and when a call half preserves it.
const LOWER_HALF_BYTES: u32 = 16;
const HALF_PRESERVED_BYTES: u32 = 8;

fn fault(func: &Function, inst: Inst, problem: impl std::fmt::Display) -> String {
    let (name, block) = (func.desc(func.opcode(inst)).name, func.block_of(inst));
    let position = func.insts(block).take_while(|&other| other != inst).count();
    format!("{name}, instruction {position} of bb.{}, {problem}", block.0)
}
