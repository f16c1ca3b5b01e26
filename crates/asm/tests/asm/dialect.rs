//! A language with two instructions: `push VALUE`, and `jump LABEL`.

use gisel_asm::{Argument, Dialect, Outcome, Program};
use gisel_emit::elf_constants::*;
use gisel_emit::names::LabelName;
use gisel_emit::{Branches, Format};
use gisel_mir::PhysReg;

/// It is followed by one byte.
pub const PUSH: u8 = 0xa1;
/// A jump is one of these, and then the distance from its end in one byte or in four.
pub const SHORT: u8 = 0xb1;
pub const LONG: u8 = 0xb4;
pub const NOP: u8 = 0x90;

static FORMAT: Format = Format {
    machine: EM_X86_64,
    absolute: [None, None, None, Some(R_X86_64_64)],
    relative: [None, None, Some(R_X86_64_PC32), None],
    thread_offset: None,
    stub_distance: R_X86_64_PLT32,
    protection: |_| (0, 0),
    large_section: None,
    mapping_symbols: None,
    code_fill: NOP,
    nop: &[0],
    unwind_section_type: SHT_PROGBITS,
    instruction_unit: 1,
    stack_pointer: 7,
    return_address: 16,
    register_number: |reg| Some(reg.0),
    return_address_size: 8,
};

pub struct Toy;

impl Branches for Toy {
    fn size(&self, _kind: u32, distance: i64) -> u32 {
        if i8::try_from(distance - 2).is_ok() { 2 } else { 5 }
    }

    fn encode(&self, _kind: u32, distance: i64, size: u32, out: &mut Vec<u8>) {
        out.push(if size == 2 { SHORT } else { LONG });
        out.extend(&(distance - i64::from(size)).to_le_bytes()[..size as usize - 1]);
    }

    fn print(&self, _kind: u32, _size: u32, target: LabelName, out: &mut String) {
        *out += &format!("\tjump {target}\n");
    }

    fn pad(&self, size: u32, out: &mut Vec<u8>) {
        out.extend(vec![NOP; size as usize]);
    }
}

impl Dialect for Toy {
    fn format(&self) -> &'static Format {
        &FORMAT
    }

    fn branches(&self) -> &'static dyn Branches {
        &Toy
    }

    fn comment(&self) -> &'static str {
        "#"
    }

    fn print(&self, _argument: Argument, _modifier: &str, _other_syntax: bool) -> Option<String> {
        None
    }

    fn jump(&self) -> &'static str {
        "jump"
    }

    fn load_number(&self, _reg: PhysReg, number: usize) -> String {
        format!("push {number}")
    }

    fn instruction(&self, program: &mut Program, mnemonic: &str, operands: &str) -> Outcome {
        match mnemonic {
            "push" => {
                program.add_bytes(&[PUSH]);
                program.add_numbers(&[operands], 1)
            }
            "jump" => {
                let target = program.expression(operands)?;
                program.add_jump(0, &[LONG, 0, 0, 0, 0], R_X86_64_PLT32, &target);
                Ok(())
            }
            _ => Err(format!("unknown instruction '{mnemonic}'")),
        }
    }

    fn directive(&self, _program: &mut Program, _name: &str, _operands: &str) -> Option<Outcome> {
        None
    }

    fn dwarf_register(&self, _name: &str) -> Option<u8> {
        None
    }

    fn resolve(&self, _kind: RelocationType, _distance: i64, _field: &mut [u8]) -> Option<bool> {
        None
    }
}
