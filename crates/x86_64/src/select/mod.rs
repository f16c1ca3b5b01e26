//! Instruction selection: the patterns in `td/patterns`, and Rust for what they cannot say.

mod addresses;
mod avx;
mod branches;
mod constants;
mod masks;
mod system;

use gisel_codegen::select::{Description, Patterns, Selector};
use gisel_mir::{Inst, Reg, Unsupported};

use crate::op::*;

include!(concat!(env!("OUT_DIR"), "/selector.rs"));
include!(concat!(env!("OUT_DIR"), "/description.rs"));

pub const DESCRIPTION: Description = Description { files: FILES, passes_check: generated::passes_check };

struct X86Patterns;

pub fn run(s: &mut Selector) -> Result<(), Unsupported> {
    gisel_codegen::inline_asm::address_symbols_directly(s.cx, s.func);
    s.run::<X86Patterns>()?;
    if s.has(crate::feature::AVX) {
        avx::use_vex_forms(s.func);
    }
    if s.has(crate::feature::AVX512F) {
        masks::improve(s.func);
    }
    Ok(())
}

impl Patterns for X86Patterns {
    #[inline]
    fn select(s: &mut Selector, root: Inst) -> Result<bool, Unsupported> {
        match s.func.opcode(root) {
            G_BRCOND => {
                branches::avoid_float_equality(s, root);
                return Ok(select_inst(s, root));
            }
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
}
