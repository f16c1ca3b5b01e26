//! Instruction selection: the patterns in `td/patterns`, and Rust for what they cannot say.

mod constants;
mod hints;
mod system;

pub use system::THREAD_REGISTERS;

use gisel_codegen::select::{Description, Patterns, Selector};
use gisel_mir::{Inst, Opcode, PhysReg, Reg, Unsupported};

use crate::op::*;
use crate::tables::{self, Kind};

include!(concat!(env!("OUT_DIR"), "/selector.rs"));
include!(concat!(env!("OUT_DIR"), "/description.rs"));

pub const DESCRIPTION: Description = Description { files: FILES, passes_check: generated::passes_check };

struct AArch64Patterns;

pub fn run(s: &mut Selector) -> Result<(), Unsupported> {
    s.run::<AArch64Patterns>()
}

impl Patterns for AArch64Patterns {
    #[inline]
    fn select(s: &mut Selector, root: Inst) -> Result<bool, Unsupported> {
        match s.func.opcode(root) {
            G_FENCE => system::fence(s, root),
            G_PREFETCH => system::prefetch(s, root),
            G_STACKSAVE | G_STACKRESTORE => system::move_stack_pointer(s, root),
            G_THREAD_POINTER | G_TLS_ADDRESS => system::thread_local(s, root),
            _ => return Ok(select_inst(s, root)),
        }
        Ok(true)
    }

    #[inline]
    fn materialize(s: &mut Selector, constant: Reg) -> Result<bool, Unsupported> {
        Ok(select_constant(s, constant) || constants::materialize(s, constant))
    }

    #[inline]
    fn zero_register(opcode: Opcode, index: usize) -> Option<PhysReg> {
        let description = tables::Description::of(opcode);
        let field = description.fields.get(index)?;
        (matches!(field.kind, Kind::W | Kind::X) && field.multiplier != 0).then_some(crate::reg::XZR)
    }
}
