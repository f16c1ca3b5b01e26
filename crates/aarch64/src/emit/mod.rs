//! From allocated instructions to bytes and assembly text.

mod accesses;
pub(crate) mod branches;
mod exclusive;
mod frame;
mod prologue;
mod pseudos;
mod steps;
mod words;

use gisel_codegen::Context;
use gisel_codegen::emission::{self, Emitter};
use gisel_codegen::frame::FrameLayout;
use gisel_codegen::inline_asm::InlineAssembler;
use gisel_emit::elf_constants::*;
use gisel_emit::{Assembler, Format, FramePlace};
use gisel_mir::{Align, Block, Features, Function, Inst, Slot, Unsupported, unsupported};
use smallvec::SmallVec;

use crate::op::*;
use crate::reg::X16;
use crate::tables::{self, Description};
use crate::{feature, protection};
pub use exclusive::operation_number;
use frame::Frame;
pub use frame::{contract, register_file};
pub(crate) use prologue::dwarf_number;

pub static FORMAT: Format = Format {
    machine: EM_AARCH64,
    absolute: [None, Some(R_AARCH64_ABS16), Some(R_AARCH64_ABS32), Some(R_AARCH64_ABS64)],
    relative: [None, Some(R_AARCH64_PREL16), Some(R_AARCH64_PREL32), Some(R_AARCH64_PREL64)],
    thread_offset: None,
    stub_distance: R_AARCH64_PLT32,
    protection: protection::property,
    large_section: None,
    mapping_symbols: Some(["$x", "$d"]),
    code_fill: 0,
    nop: &[0x1F, 0x20, 0x03, 0xD5],
    unwind_section_type: SHT_PROGBITS,
    instruction_unit: 4,
    stack_pointer: 31,
    return_address: 30,
    register_number: |reg| Some(dwarf_number(reg)),
    return_address_size: 0,
};

const R_AARCH64_PLT32: RelocationType = RelocationType(314);

/// The emitter's own register.
const SCRATCH: i64 = X16.0 as i64;

/// The hints that let a call, a jump or either land.
const CALL_TARGET: i64 = 34;
const JUMP_TARGET: i64 = 36;

/// The extensions that an assembler must be told of.
const EXTENSIONS: [(Features, &str); 10] = [
    (feature::FP16, "fp16"),
    (feature::LSE, "lse"),
    (feature::RCPC, "rcpc"),
    (feature::CRC, "crc"),
    (feature::AES, "aes"),
    (feature::SHA2, "sha2"),
    (feature::SHA3, "sha3"),
    (feature::RDM, "rdma"),
    (feature::DOTPROD, "dotprod"),
    (feature::I8MM, "i8mm"),
];

/// Writes one function.
struct Writer<'a> {
    cx: Context<'a>,
    func: &'a Function,
    layout: &'a FrameLayout,
    frame: Frame,
    out: &'a mut Assembler,
    inline: InlineAssembler,
    /// Later accesses that have been written already, as the second of a pair.
    paired: SmallVec<[Inst; 8]>,
    /// By block, if indirect branches have to land on a mark.
    jump_targets: Vec<bool>,
}

pub fn function(
    cx: Context,
    func: &mut Function,
    layout: &mut FrameLayout,
    out: &mut Assembler,
) -> Result<gisel_emit::Code, Unsupported> {
    let frame = Frame::new(cx, func, layout)?;
    for (_, name) in EXTENSIONS.iter().filter(|extension| func.features & extension.0 != 0) {
        out.print(format_args!("\t.arch_extension {name}"));
    }
    let inline = InlineAssembler::new(&crate::AArch64);
    let mut writer = Writer { cx, func, layout, frame, out, inline, paired: SmallVec::new(), jump_targets: Vec::new() };
    if protection::marks_branch_targets(cx) {
        writer.jump_targets = jump_targets(func);
        writer.put(HINT, &[CALL_TARGET]);
    }
    if cx.attributes.has_hooks {
        if cx.attributes.hook("fentry-call") == Some("true") {
            return Err(unsupported!("the attribute \"fentry-call\" on AArch64"));
        }
        writer.out.mark_patch_site();
        (0..cx.attributes.patchable_nops()[1]).for_each(|_| writer.put(NOP, &[]));
    }
    writer.out.has_key_b = writer.frame.is_signed && protection::has_key_b(cx);
    if func.frame.claimed_bytes != 0 {
        // The unwinder authenticates with the stack pointer that the function was given.
        if writer.frame.is_signed {
            return Err(unsupported!("a signed return address where a tail call's arguments need more stack"));
        }
        writer.claim_arguments();
    }
    emission::walk(func, &mut writer)?;
    let align = cx.module[func.symbol].align.unwrap_or_default().max(Align::of(4));
    let mut code = writer.out.finish(func, align, &FORMAT, &branches::Jumps);
    writer.inline.finish(cx, writer.out, &mut code)?;
    Ok(code)
}

fn jump_targets(func: &Function) -> Vec<bool> {
    let mut targets = vec![false; func.block_count()];
    for block in func.blocks() {
        targets[block.index()] |= func.info(block).label.is_some() || func.info(block).is_landing_pad;
        if func.last(block).is_some_and(|inst| func.opcode(inst) == G_BRJT) {
            func.edges(block).for_each(|(to, _)| targets[to.index()] = true);
        }
    }
    targets
}

impl Emitter for Writer<'_> {
    #[inline]
    fn assembler(&mut self) -> &mut Assembler {
        self.out
    }

    fn frame_place(&self, slot: Slot) -> FramePlace {
        let (base, offset) = self.frame.locate(self.layout.place(slot));
        FramePlace { register: dwarf_number(base), offset }
    }

    fn prologue(&mut self) {
        self.make_frame();
    }

    #[inline]
    fn enter_block(&mut self, block: Block) {
        if self.jump_targets.get(block.index()) == Some(&true) {
            self.put(HINT, &[JUMP_TARGET]);
        }
    }

    #[inline]
    fn instruction(&mut self, inst: Inst) -> Result<(), Unsupported> {
        let (opcode, operands) = (self.func.opcode(inst), self.func.operands(inst));
        if matches!(opcode, SPILL | RELOAD) || tables::access(opcode).is_some() {
            self.access(inst);
        } else if !opcode.is_target() || Description::of(opcode).syntax.is_empty() {
            return self.pseudo(inst);
        } else {
            self.described(opcode, operands);
        }
        Ok(())
    }
}
