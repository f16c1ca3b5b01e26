//! The x86-64 target.
//!
//! `td/` describes the registers, the instructions and selection. The Rust here is for what a pattern cannot say: the
//! calling convention, lowering, the frame and the encoder.
//!
//! A value may be narrower than the instructions that work on it, so the bits of its register above its type are
//! undefined. That holds for `i1` too.

#![expect(non_upper_case_globals, reason = "an opcode's name ends in its operands, in lower case")]

mod address;
mod convention;
mod costs;
mod emit;
mod features;
mod flags;
mod forms;
mod inline_asm;
mod legality;
mod loads;
mod lower;
pub mod machine;
mod other_conventions;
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
use gisel_mir::module::FunctionAttributes;
use gisel_mir::{Builder, Function, Inst, Isa, Legality, MemAccess, Reg, Unsupported};
use gisel_regalloc::Contract;
use gisel_regalloc::RegisterFile;

pub use relocate::RELOCATOR;
pub use select::DESCRIPTION;

include!(concat!(env!("OUT_DIR"), "/instructions.rs"));

/// x86-64 under the System V ABI.
pub struct X86_64;

impl gisel_optimize::AddressingModes for X86_64 {
    fn is_legal_indexed(&self, _access: MemAccess, shift: u32, offset: i64) -> bool {
        shift <= 3 && i32::try_from(offset).is_ok()
    }
}

impl Target for X86_64 {
    fn isa(&self) -> &'static Isa {
        &ISA
    }

    fn format(&self) -> &'static Format {
        &emit::FORMAT
    }

    fn dialect(&self) -> &'static dyn Dialect {
        &X86_64
    }

    fn subtargets(&self) -> &'static Subtargets {
        &SUBTARGETS
    }

    fn features_for(&self, features: Features, attributes: &FunctionAttributes) -> Features {
        features::with_vector_width(features, attributes)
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
        select::run(selector)
    }

    fn peephole(&self, func: &mut Function) {
        gisel_codegen::peephole::run::<X86_64>(func);
    }

    fn loop_align(&self) -> gisel_mir::Align {
        gisel_mir::Align::of(16)
    }

    fn fold_loads(&self, func: &mut Function) {
        loads::fold(func);
    }

    fn register_file(&self, cx: Context, func: &Function) -> RegisterFile {
        emit::register_file(cx, func)
    }

    fn contract(&self, cx: Context, func: &Function) -> Contract {
        emit::contract(cx, func)
    }

    fn invert_branch(&self, func: &mut Function, branch: Inst) -> bool {
        func.opcode(branch) == op::JCC && flags::invert_condition(func, branch)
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
