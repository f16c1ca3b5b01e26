//! The passes on selected code, for a made-up machine.

mod blocks;
mod frames;
mod inline_asm;

use gisel_codegen::{Context, Options, Relocation, System};
use gisel_mir::module::{FramePointer, FunctionAttributes};
use gisel_mir::text::MirFile;
use gisel_mir::{ClassDesc, Function, InstrDesc, Isa, Module, PhysReg, Props, Shape, SimpleType};

static ISA: Isa = Isa::new(
    &[
        InstrDesc::new("WORK", Shape("v*=?*"), Props::SIDE_EFFECTS),
        InstrDesc::new("PUSH", Shape("="), Props::SIDE_EFFECTS.union(Props::NEEDS_FRAME)),
        InstrDesc::new("BRANCH", Shape("=b"), Props::TERMINATOR),
    ],
    &["r0", "r1", "r2"],
    &[ClassDesc::new("general", &[SimpleType::I32, SimpleType::I64], &[PhysReg(0), PhysReg(1), PhysReg(2)])],
);

/// Semicolons part the lines too.
fn parse(body: &str) -> Function {
    let lines: String = body.split(['\n', ';']).map(|line| format!("    {}\n", line.trim())).collect();
    let text = format!("---\nname: f\ngisel: 1\nbody: |\n{lines}...\n");
    MirFile::parse(&text, &ISA).unwrap().functions.remove(0).func
}

fn context<'a>(module: &'a Module, attributes: &'a FunctionAttributes) -> Context<'a> {
    let options = Options {
        system: System::Linux,
        optimize: true,
        relocation: Relocation::Static,
        frame_pointer: FramePointer::None,
        tls_descriptors: false,
        only_general_registers: false,
        listing: true,
        other_syntax: false,
    };
    Context { module, options, attributes, include_folders: &[] }
}
