//! Fills in a [`Code`] from MIR operands, and writes it with its relocation.

use gisel_emit::CodeLabel;
use gisel_emit::elf_constants::*;
use gisel_emit::names::AnchorName;
use gisel_mir::machine::Step;
use gisel_mir::{Anchor, Opcode, Operand, PhysReg, Reg};

use super::Writer;
use crate::address::{Address, modifier};
use crate::machine::{self, Code, Condition, Memory, Symbolic};
use crate::tables::{Encoding, Layout, Prefixes};

/// What the linker puts in an instruction's 32-bit field.
#[derive(Clone, Copy)]
pub struct Reference {
    pub kind: RelocationType,
    /// How assembly text asks for that relocation.
    pub suffix: &'static str,
    pub anchor: Anchor,
    pub offset: i32,
}

/// The number with which a register, or a place on the x87 stack, is encoded.
#[inline]
pub fn number(operand: Operand) -> u8 {
    match operand {
        Operand::Reg(reg, _) => reg.0 as u8 % 32,
        Operand::Imm(place) => place as u8,
        _ => 0,
    }
}

pub fn physical(operand: Operand) -> PhysReg {
    PhysReg(operand.as_reg().unwrap_or(Reg::NONE).0 as u8)
}

#[inline]
fn number_or_none(reg: Reg) -> u8 {
    if reg == Reg::NONE { Memory::NONE } else { reg.0 as u8 }
}

impl Writer<'_> {
    /// Writes an instruction from its row in the tables. Gives false for a pseudo, which has none.
    #[inline]
    pub fn described(&mut self, opcode: Opcode, operands: &[Operand]) -> bool {
        let Encoding { layout, places, immediate_bytes, prefixes, .. } = *Encoding::of(opcode);
        let field = |place: u8| operands.get(usize::from(place)).map_or(0, |&operand| number(operand));
        let mut code = Code::new(opcode);
        (code.reg, code.vvvv, code.condition) = (field(places.reg), field(places.vvvv), field(places.condition));
        code.immediate = match operands.get(usize::from(places.immediate)) {
            Some(&Operand::Imm(value)) if immediate_bytes == 4 => (value as i32).into(),
            Some(&Operand::Imm(value)) => value,
            Some(&register) => i64::from(number(register) << 4),
            None => 0,
        };
        match layout {
            Layout::Pseudo => return false,
            Layout::Scattered => self.put_scattered(code, operands),
            _ if prefixes.contains(Prefixes::EVEX) => self.put_evex(code, operands),
            Layout::Memory => self.put_with_address(code, Address::read(&operands[places.rm.into()..])),
            _ => self.put(&Code { rm: field(places.rm), ..code }),
        }
        true
    }

    #[inline]
    pub fn put_with_address(&mut self, mut code: Code, address: Address) {
        let Address { origin, index, shift, segment, displacement } = address;
        code.memory = Memory { base: Memory::NONE, index: number_or_none(index), shift, segment, displacement };
        match origin {
            Operand::Address { anchor: Anchor::Slot(slot), offset, .. } => {
                let (base, start) = self.frame.locate(self.layout.place(slot));
                (code.memory.base, code.memory.displacement) = (base, start + offset + displacement);
            }
            Operand::Address { modifier, anchor, offset } => {
                return self.put_with_symbol(code, modifier, anchor, offset + displacement);
            }
            Operand::Reg(base, _) => code.memory.base = number_or_none(base),
            _ => {}
        }
        if code.memory.base == Memory::NONE && code.memory.index < Memory::VECTOR {
            code.memory = code.memory.with_index_as_base();
        }
        self.put(&code);
    }

    fn put_with_symbol(&mut self, mut code: Code, modifier: u8, anchor: Anchor, offset: i32) {
        let (kind, suffix) = match modifier {
            modifier::GOT => (R_X86_64_REX_GOTPCRELX, "@GOTPCREL"),
            modifier::THREAD_OFFSET => (R_X86_64_TPOFF32, "@TPOFF"),
            modifier::GOT_THREAD_OFFSET => (R_X86_64_GOTTPOFF, "@GOTTPOFF"),
            modifier::THREAD_DESCRIPTION => (R_X86_64_TLSGD, "@TLSGD"),
            _ if code.memory.index == Memory::NONE => (R_X86_64_PC32, ""),
            _ => (R_X86_64_32S, ""),
        };
        code.memory = match kind {
            R_X86_64_TPOFF32 | R_X86_64_32S => code.memory.with_index_as_base(),
            _ => Memory { base: Memory::RIP, ..code.memory },
        };
        (code.symbolic, code.memory.displacement) = (Symbolic::Displacement, 0);
        self.put_relocated(&code, Reference { kind, suffix, anchor, offset });
    }

    pub fn put(&mut self, code: &Code) {
        let (encoded, start) = (machine::encode(code), self.out.bytes.len());
        // A copy of a fixed size is faster than one of the true size.
        self.out.bytes.extend_from_slice(&encoded.buffer[..16]);
        self.out.bytes.truncate(start + encoded.len);
        if self.out.listing.is_some() {
            self.list(code, "");
        }
        self.record(code);
    }

    pub fn put_relocated(&mut self, code: &Code, reference: Reference) {
        let Reference { kind, suffix, anchor, offset } = reference;
        let (encoded, anchor) = (machine::encode(code), self.cx.referent(anchor));
        let tail = if code.symbolic == Symbolic::Displacement { 4 + encoded.immediate_bytes } else { 4 };
        let (before, after) = encoded.bytes().split_at(encoded.len - tail);
        let is_absolute = matches!(kind, R_X86_64_32 | R_X86_64_32S | R_X86_64_TPOFF32);
        self.out.bytes.extend_from_slice(before);
        self.out.relocate(kind, anchor, if is_absolute { offset } else { offset - tail as i32 });
        self.out.bytes.extend_from_slice(after);
        if self.out.listing.is_some() {
            let name = AnchorName { module: self.cx.module, func: self.func, anchor };
            self.list(code, &if offset == 0 { format!("{name}{suffix}") } else { format!("{name}{suffix}{offset:+}") });
        }
        self.record(code);
    }

    #[inline]
    fn record(&mut self, code: &Code) {
        if let Some(steps) = &mut self.out.steps {
            super::steps::record(code, steps);
        }
    }

    /// Jumps to `target` if `condition` holds.
    #[inline]
    pub fn branch(&mut self, condition: Condition, target: CodeLabel) {
        self.out.record(Step::Read(PhysReg::FLAGS));
        self.out.branch(condition as u32, target);
    }

    /// Prefixes that belong to no instruction's description.
    pub fn put_bytes(&mut self, bytes: &[u8]) {
        self.out.bytes.extend_from_slice(bytes);
        bytes.iter().for_each(|byte| self.out.print(format_args!("\t.byte\t{byte:#x}")));
    }
}
