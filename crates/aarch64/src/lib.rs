//! The AArch64 target.
//!
//! `td/` describes the registers, the instructions and most of selection. The Rust here is for what a pattern cannot
//! say: the calling convention, addressing modes, the condition flags and the frame.
//!
//! The bits of a register above its value's type are undefined. That holds for `i1` too.

#![expect(non_upper_case_globals, reason = "an opcode's name ends in its operands, in lower case")]

mod alignment;
mod condition;
mod convention;
mod costs;
mod emit;
mod features;
mod inline_asm;
mod legality;
mod lower;
pub mod machine;
mod memory;
mod peephole;
mod placement;
mod protection;
mod relocate;
mod select;
pub mod tables;

use gisel_asm::Dialect;
use gisel_codegen::frame::FrameLayout;
use gisel_codegen::select::Selector;
use gisel_codegen::{Context, OtherFeatures, Subtargets, Target};
use gisel_emit::{Assembler, Code, Format};
use gisel_mir::Features;
use gisel_mir::{Builder, Function, Inst, Isa, Legality, MemAccess, Reg, Unsupported};
use gisel_regalloc::Contract;
use gisel_regalloc::{InstructionForms, RegisterFile};

pub use relocate::RELOCATOR;
pub use select::DESCRIPTION;

include!(concat!(env!("OUT_DIR"), "/instructions.rs"));

/// Armv8-A under AAPCS64.
pub struct AArch64;

impl InstructionForms for AArch64 {}

impl gisel_optimize::AddressingModes for AArch64 {
    fn is_legal_indexed(&self, access: MemAccess, shift: u32, offset: i64) -> bool {
        offset == 0 && (shift == 0 || Some(access.bytes()) == 1u32.checked_shl(shift))
    }
}

impl Target for AArch64 {
    fn isa(&self) -> &'static Isa {
        &ISA
    }

    fn format(&self) -> &'static Format {
        &emit::FORMAT
    }

    fn dialect(&self) -> &'static dyn Dialect {
        &AArch64
    }

    fn subtargets(&self) -> &'static Subtargets {
        &SUBTARGETS
    }

    fn legality(&self, features: Features) -> Legality {
        legality::legality(features)
    }

    fn other_features(&self) -> &'static OtherFeatures {
        &features::FEATURES
    }

    fn load_stack_guard(&self, cx: Context, b: &mut Builder) -> Result<Reg, Unsupported> {
        protection::load_stack_guard(cx, b)
    }

    fn select(&self, selector: &mut Selector) -> Result<(), Unsupported> {
        if selector.func.features & feature::STRICT_ALIGN != 0 {
            alignment::split_unaligned_accesses(selector.func);
        }
        select::run(selector)
    }

    fn peephole(&self, func: &mut Function) {
        gisel_codegen::peephole::run::<AArch64>(func);
    }

    fn register_file(&self, _cx: Context, func: &Function) -> RegisterFile {
        emit::register_file(func)
    }

    fn contract(&self, cx: Context, func: &Function) -> Contract {
        emit::contract(cx, func)
    }

    fn invert_branch(&self, func: &mut Function, branch: Inst) -> bool {
        condition::invert_branch(func, branch)
    }

    fn emit(
        &self,
        cx: Context,
        func: &mut Function,
        frame: &mut FrameLayout,
        out: &mut Assembler,
    ) -> Result<Code, Unsupported> {
        emit::function(cx, func, frame, out)
    }
}
