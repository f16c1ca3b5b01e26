//! Fills in a [`Code`] from MIR operands, and writes it with its relocation.

use gisel_emit::CodeLabel;
use gisel_emit::elf_constants::*;
use gisel_emit::names::AnchorName;
use gisel_mir::machine::Step;
use gisel_mir::{Anchor, Bank, Opcode, Operand, PhysReg, Reg};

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
pub fn is_general(operand: Operand) -> bool {
    physical(operand).bank() == Bank::General
}

#[inline]
fn number_or_none(reg: Reg) -> u8 {
    if reg == Reg::NONE { Memory::NONE } else { reg.0 as u8 }
}

impl Writer<'_> {
    /// Writes an instruction from its row in the tables. Gives false for a pseudo, which has none.
    #[inline(always)]
    pub fn described(&mut self, opcode: Opcode, operands: &[Operand]) -> bool {
        let Encoding { layout, places, immediate_bytes, prefixes, is_plain, .. } = *Encoding::of(opcode);
        let field = |place: u8| operands.get(usize::from(place)).map_or(0, |&operand| number(operand));
        let mut code = Code::new(opcode);
        (code.reg, code.condition) = (field(places.reg), field(places.condition));
        code.immediate = match operands.get(usize::from(places.immediate)) {
            Some(&Operand::Imm(value)) if immediate_bytes == 4 => (value as i32).into(),
            Some(&Operand::Imm(value)) => value,
            Some(&register) => i64::from(number(register) << 4),
            None => 0,
        };
        // Written out for these two, the encoder keeps the fields in registers and drops most of its tests.
        if is_plain && !self.is_watched {
            if layout == Layout::Register {
                self.put_bare(&Code { rm: field(places.rm), ..code });
                return true;
            }
            if layout == Layout::Memory
                && let Some(memory) = self.memory_at(Address::read(&operands[places.rm.into()..]))
            {
                self.put_bare(&Code { memory, ..code });
                return true;
            }
        }
        let code = Code { vvvv: field(places.vvvv), ..code };
        match layout {
            Layout::Pseudo => return false,
            Layout::Scattered => self.put_scattered(code, operands),
            _ if prefixes.contains(Prefixes::EVEX) => self.put_evex(code, operands),
            Layout::Memory => self.put_with_address(code, Address::read(&operands[places.rm.into()..])),
            _ => self.put(&Code { rm: field(places.rm), ..code }),
        }
        true
    }

    /// The fields of an address, unless it needs a relocation.
    #[inline(always)]
    fn memory_at(&self, Address { origin, index, shift, segment, displacement }: Address) -> Option<Memory> {
        let (base, displacement) = match origin {
            Operand::Address { anchor: Anchor::Slot(slot), offset, .. } => {
                let (base, start) = self.frame.locate(self.layout.place(slot));
                (base, start + offset + displacement)
            }
            Operand::Address { .. } => return None,
            Operand::Reg(base, _) => (number_or_none(base), displacement),
            _ => (Memory::NONE, displacement),
        };
        let memory = Memory { base, index: number_or_none(index), shift, segment, displacement };
        Some(if base == Memory::NONE && memory.index < Memory::VECTOR { memory.with_index_as_base() } else { memory })
    }

    pub fn put_with_address(&mut self, code: Code, address: Address) {
        let Address { origin, index, shift, segment, displacement } = address;
        if let Some(memory) = self.memory_at(address) {
            self.put(&Code { memory, ..code });
        } else if let Operand::Address { modifier, anchor, offset } = origin {
            let memory = Memory { base: Memory::NONE, index: number_or_none(index), shift, segment, displacement };
            self.put_with_symbol(Code { memory, ..code }, modifier, anchor, offset + displacement);
        }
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
        self.put_bare(code);
        if self.is_watched {
            if self.out.listing.is_some() {
                self.list(code, "");
            }
            self.record(code);
        }
    }

    /// [`Self::put`], written out at a call that knows the opcode.
    #[inline(always)]
    pub fn put_inline(&mut self, code: Code) {
        if self.is_watched { self.put(&code) } else { self.put_bare(&code) }
    }

    /// Writes only the bytes.
    #[inline(always)]
    fn put_bare(&mut self, code: &Code) {
        let (start, room) = self.out.make_room();
        let (len, _) = machine::encode_into(code, room);
        self.out.bytes.truncate(start + len);
    }

    pub fn put_relocated(&mut self, code: &Code, reference: Reference) {
        let Reference { kind, suffix, anchor, offset } = reference;
        let (anchor, (start, room)) = (self.cx.referent(anchor), self.out.make_room());
        let (len, immediate_bytes) = machine::encode_into(code, room);
        self.out.bytes.truncate(start + len);
        let tail = if code.symbolic == Symbolic::Displacement { 4 + immediate_bytes } else { 4 };
        let is_absolute = matches!(kind, R_X86_64_32 | R_X86_64_32S | R_X86_64_TPOFF32);
        self.out.relocate_at(start + len - tail, kind, anchor, if is_absolute { offset } else { offset - tail as i32 });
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
