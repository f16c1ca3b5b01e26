//! The instructions that leave for another function, and those that find a library's thread-local variable.

use gisel_emit::elf_constants::*;
use gisel_emit::names::AnchorName;
use gisel_mir::machine::Step;
use gisel_mir::{Anchor, Inst, Opcode, Operand};

use super::Writer;
use super::operands::{Reference, number};
use crate::address::{Address, modifier};
use crate::machine::{Code, Memory, Symbolic};
use crate::op::*;
use crate::reg::{RAX, RDI};

/// Exempts an indirect branch from having to land on `endbr64`.
pub const NO_TRACKING: u8 = 0x3E;
const OPERAND_SIZE: u8 = 0x66;
const REX_W: u8 = 0x48;

/// The forms that take their target from a relocation, a register and memory.
#[derive(Clone, Copy)]
pub struct Forms {
    direct: Opcode,
    register: Opcode,
    memory: Opcode,
}

pub const CALLS: Forms = Forms { direct: CALL64, register: CALL64r, memory: CALL64rm };
pub const JUMPS: Forms = Forms { direct: JMP, register: JMP64r, memory: JMP64rm };

fn relative_to_itself(opcode: Opcode, reg: u8) -> Code {
    Code { symbolic: Symbolic::Displacement, ..Code::with_memory(opcode, reg, Memory::at(Memory::RIP, 0)) }
}

impl Writer<'_> {
    /// A call or a tail call.
    pub fn call(&mut self, inst: Inst, forms: Forms) {
        let target = self.func.inputs(inst)[0];
        let is_untracked = || self.func.call_data(inst).is_some_and(|call| call.untracked);
        if self.tracks_branches && target.as_reg().is_some() && is_untracked() {
            self.put_bytes(&[NO_TRACKING]);
        }
        self.leave_for(target, forms);
    }

    /// Calls or jumps to a symbol or to what a register holds.
    pub fn leave_for(&mut self, target: Operand, forms: Forms) {
        let Operand::Address { anchor, offset, .. } = target else {
            return self.put(&Code::registers(forms.register, 0, number(target)));
        };
        if offset == 0 && self.cx.calls_through_table(anchor) {
            let reference = Reference { kind: R_X86_64_GOTPCRELX, suffix: "@GOTPCREL", anchor, offset };
            return self.put_relocated(&relative_to_itself(forms.memory, 0), reference);
        }
        let is_near = matches!(anchor, Anchor::Symbol(symbol) if self.cx.is_near(symbol));
        let reference = Reference { kind: R_X86_64_PLT32, suffix: if is_near { "" } else { "@PLT" }, anchor, offset };
        self.put_relocated(&Code { symbolic: Symbolic::Immediate, ..Code::new(forms.direct) }, reference);
    }

    /// Linkers look for exactly these bytes, and replace them by a faster sequence of the same length.
    pub fn call_resolver(&mut self, variable: Anchor, resolver: Operand) {
        self.put_bytes(&[OPERAND_SIZE]);
        let description = Address::modified(modifier::THREAD_DESCRIPTION, variable);
        self.put_with_address(Code::registers(LEA64, RDI.number(), 0), description);
        if !matches!(resolver, Operand::Address { anchor, .. } if self.cx.calls_through_table(anchor)) {
            self.put_bytes(&[OPERAND_SIZE]);
        }
        self.put_bytes(&[OPERAND_SIZE, REX_W]);
        self.leave_for(resolver, CALLS);
    }

    /// The descriptor's first word is a function that gives the variable's distance from the thread pointer.
    pub fn call_descriptor(&mut self, anchor: Anchor) {
        const CALL_THROUGH_RAX: [u8; 2] = [0xFF, 0x10];
        let reference = Reference { kind: R_X86_64_GOTPC32_TLSDESC, suffix: "@TLSDESC", anchor, offset: 0 };
        self.put_relocated(&relative_to_itself(LEA64, RAX.number()), reference);
        self.out.relocate(R_X86_64_TLSDESC_CALL, anchor, 0);
        self.out.bytes.extend(CALL_THROUGH_RAX);
        self.out.record(Step::Call);
        let name = AnchorName { module: self.cx.module, func: self.func, anchor };
        self.in_att(|writer| writer.out.print(format_args!("\tcallq\t*{name}@TLSCALL(%rax)")));
        let thread_pointer = Memory { segment: Memory::FS, ..Memory::at(Memory::NONE, 0) };
        self.put(&Code::with_memory(ADD64rm, RAX.number(), thread_pointer));
    }
}
