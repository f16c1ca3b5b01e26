//! From allocated instructions to bytes and assembly text.

pub(crate) mod branches;
mod calls;
mod evex;
mod frame;
mod hooks;
mod listing;
mod moves;
mod operands;
mod prologue;
mod pseudos;
mod steps;

use gisel_codegen::Context;
use gisel_codegen::emission::{self, Emitter};
use gisel_codegen::frame::FrameLayout;
use gisel_codegen::inline_asm::InlineAssembler;
use gisel_emit::elf_constants::*;
use gisel_emit::{Assembler, CodeLabel, Format, FramePlace};
use gisel_mir::{Align, Anchor, Block, Function, Inst, Operand, PhysReg, Slot, Unsupported};

use crate::address::Address;
use crate::machine::{Code, Condition, Memory};
use crate::op::*;
use crate::{feature, flags, protection};
use frame::Frame;
pub use frame::{contract, register_file};
pub(crate) use prologue::dwarf_number;

pub static FORMAT: Format = Format {
    machine: EM_X86_64,
    absolute: [Some(R_X86_64_8), Some(R_X86_64_16), Some(R_X86_64_32), Some(R_X86_64_64)],
    relative: [Some(R_X86_64_PC8), Some(R_X86_64_PC16), Some(R_X86_64_PC32), Some(R_X86_64_PC64)],
    thread_offset: Some((R_X86_64_DTPOFF64, "@DTPOFF")),
    stub_distance: R_X86_64_PLT32,
    protection: protection::property,
    large_section: Some(SHF_X86_64_LARGE),
    mapping_symbols: None,
    code_fill: 0xCC,
    nop: &[0x90],
    unwind_section_type: SHT_X86_64_UNWIND,
    instruction_unit: 1,
    stack_pointer: 7,
    return_address: 16,
    register_number: |reg| match reg.0 {
        0..16 => Some(dwarf_number(reg)),
        32..48 => Some(17 + reg.number()),
        48..64 => Some(67 - 16 + reg.number()),
        64..72 => Some(118 + reg.number()),
        _ => None,
    },
    return_address_size: 8,
};

const SHF_X86_64_LARGE: SectionFlags = SectionFlags(0x1000_0000);
const FUNCTION_ALIGN: Align = Align::of(16);

/// Writes one function.
pub(crate) struct Writer<'a> {
    cx: Context<'a>,
    func: &'a Function,
    layout: &'a FrameLayout,
    frame: Frame,
    out: &'a mut Assembler,
    inline: InlineAssembler,
    has_avx: bool,
    tracks_branches: bool,
    /// Instructions are listed, or recorded for the checker.
    is_watched: bool,
}

pub fn function(
    cx: Context,
    func: &mut Function,
    layout: &mut FrameLayout,
    out: &mut Assembler,
) -> Result<gisel_emit::Code, Unsupported> {
    let frame = Frame::new(cx, func, layout)?;
    let profiler = (cx.attributes.hook("fentry-call") == Some("true")).then(|| func.intern_name("__fentry__"));
    let (has_avx, tracks_branches) = (func.features & feature::AVX != 0, protection::tracks_branches(cx.module));
    let inline = InlineAssembler::new(&crate::X86_64);
    let is_watched = out.listing.is_some() || out.steps.is_some();
    let mut writer = Writer { cx, func, layout, frame, out, inline, has_avx, tracks_branches, is_watched };
    writer.switch_syntax(true);
    if !cx.attributes.untracked {
        writer.mark_indirect_target();
    }
    if cx.attributes.has_hooks {
        writer.entry_hooks(profiler);
    }
    if func.frame.claimed_bytes != 0 {
        writer.claim_arguments();
    }
    emission::walk(func, &mut writer)?;
    writer.switch_syntax(false);
    let least = if cx.attributes.optimize_size { Align::ONE } else { FUNCTION_ALIGN };
    let align = cx.module[func.symbol].align.unwrap_or(least).max(least);
    let mut code = writer.out.finish(func, align, &FORMAT, &branches::Jumps);
    writer.inline.finish(cx, writer.out, &mut code)?;
    Ok(code)
}

impl Writer<'_> {
    #[inline]
    fn is_word(&self, reg: Operand, slot: Slot) -> bool {
        operands::is_general(reg) && self.func.slots[slot.index()].size == 8
    }

    #[inline]
    fn memory_of(&self, slot: Slot) -> Memory {
        let (base, displacement) = self.frame.locate(self.layout.place(slot));
        Memory::at(base, displacement)
    }

    fn mark_indirect_target(&mut self) {
        if self.tracks_branches {
            self.put(&Code::new(ENDBR64));
        }
    }
}

impl Emitter for Writer<'_> {
    #[inline]
    fn assembler(&mut self) -> &mut Assembler {
        self.out
    }

    fn frame_place(&self, slot: Slot) -> FramePlace {
        let (base, offset) = self.frame.locate(self.layout.place(slot));
        FramePlace { register: prologue::dwarf_number(PhysReg(base)), offset: offset.into() }
    }

    fn prologue(&mut self) {
        self.make_frame();
    }

    #[inline]
    fn enter_block(&mut self, block: Block) {
        let info = self.func.info(block);
        if info.label.is_some() || info.is_landing_pad {
            self.mark_indirect_target();
        }
    }

    #[inline]
    fn instruction(&mut self, inst: Inst) -> Result<(), Unsupported> {
        let (opcode, operands) = (self.func.opcode(inst), self.func.operands(inst));
        match (opcode, operands) {
            (JCC, &[Operand::Block(target, _), Operand::Imm(condition)]) => {
                self.branch(Condition::from_number(condition), CodeLabel::of(target));
            }
            (G_BR, &[Operand::Block(target, _)]) => self.out.branch(branches::ALWAYS, CodeLabel::of(target)),
            (RELOAD, &[reg, Operand::Address { anchor: Anchor::Slot(slot), .. }]) if self.is_word(reg, slot) => {
                self.put_inline(Code::with_memory(MOV64rm, operands::number(reg), self.memory_of(slot)));
            }
            (SPILL, &[reg, Operand::Address { anchor: Anchor::Slot(slot), .. }]) if self.is_word(reg, slot) => {
                self.put_inline(Code::with_memory(MOV64mr, operands::number(reg), self.memory_of(slot)));
            }
            (MOV32ri, &[result, Operand::Imm(0)]) if flags::are_dead_after(self.func, inst) => {
                let number = operands::number(result);
                self.put(&Code::registers(XOR32rr, number, number));
            }
            (ADD32ri | ADD64ri, &[result, _, Operand::Imm(step @ (1 | -1))])
                if flags::are_dead_after(self.func, inst) =>
            {
                let forms = if step == 1 { [INC32r, INC64r] } else { [DEC32r, DEC64r] };
                self.put(&Code { rm: operands::number(result), ..Code::new(forms[usize::from(opcode == ADD64ri)]) });
            }
            (ADD32mi | ADD64mi, &[_, _, _, Operand::Imm(step @ (1 | -1)), _])
                if flags::are_dead_after(self.func, inst) =>
            {
                let forms = if step == 1 { [INC32m, INC64m] } else { [DEC32m, DEC64m] };
                self.put_with_address(Code::new(forms[usize::from(opcode == ADD64mi)]), Address::read(operands));
            }
            (COPY, &[to, from, Operand::Imm(bytes)]) if operands::is_general(to) && operands::is_general(from) => {
                let (to, from) = (operands::number(to), operands::number(from));
                match bytes {
                    ..=4 => self.put_inline(Code::registers(MOV32rr, from, to)),
                    _ => self.put_inline(Code::registers(MOV64rr, from, to)),
                }
            }
            _ if opcode.is_target() && self.described(opcode, operands) => {}
            _ => return self.pseudo(inst),
        }
        Ok(())
    }
}
