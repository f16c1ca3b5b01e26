//! x86-64's assembly language, in AT&T's and in Intel's syntax.

mod constraints;
mod decorations;
mod matching;
mod operands;
mod special_registers;
mod spellings;

pub use operands::register;

use gisel_asm::{Argument, Dialect};
use gisel_asm::{Outcome, Program, text};
use gisel_emit::elf_constants::*;
use gisel_emit::{Branches, Format};
use gisel_mir::{Bank, PhysReg};

use crate::emit::{self, FORMAT, branches};
use crate::machine::{Code, general_name};
use crate::tables::Kind;

impl Dialect for crate::X86_64 {
    fn format(&self) -> &'static Format {
        &FORMAT
    }

    fn branches(&self) -> &'static dyn Branches {
        &branches::Jumps
    }

    fn comment(&self) -> &'static str {
        "#"
    }

    fn other_syntax(&self) -> Option<(&'static str, &'static str)> {
        Some((".intel_syntax noprefix", ".att_syntax"))
    }

    fn print(&self, argument: Argument, modifier: &str, is_intel: bool) -> Option<String> {
        let (percent, dollar) = if is_intel { ("", "") } else { ("%", "$") };
        let is_sizing = matches!(modifier, "" | "b" | "h" | "w" | "k" | "q" | "x" | "t" | "g" | "V");
        let upper = if modifier == "H" { 8 } else { 0 };
        let memory = |offset: &str, base: &str| match (is_intel, offset) {
            (true, "0") => format!("[{base}]"),
            (true, _) => format!("[{base} + {offset}]"),
            (false, "0") => format!("(%{base})"),
            (false, _) => format!("{offset}(%{base})"),
        };
        Some(match (argument, modifier) {
            (Argument::Register { reg, bits }, "a") => memory("0", &register_name(reg, bits, "")?),
            (Argument::Register { reg, bits }, "A") => format!("*%{}", register_name(reg, bits, "")?),
            (Argument::Register { reg, bits }, "V") => register_name(reg, bits, "")?,
            (Argument::Register { reg, bits }, _) => format!("{percent}{}", register_name(reg, bits, modifier)?),
            (Argument::Memory { base, offset }, _) if is_sizing || matches!(modifier, "H" | "P" | "a") => {
                memory(&(i64::from(offset) + upper).to_string(), &general_name(base.number(), 8))
            }
            (Argument::Global(text), "H") => memory(&format!("{text}+8"), "rip"),
            (Argument::Global(text), "P") => text.into(),
            (Argument::Global(text), _) if is_sizing => memory(text, "rip"),
            (Argument::Global(text) | Argument::Symbol(text), "a") => memory(text, "rip"),
            (Argument::Immediate(value), "a" | "c" | "p" | "P") => value.to_string(),
            (Argument::Immediate(value), "n") => value.wrapping_neg().to_string(),
            (Argument::Immediate(value), _) if is_sizing => format!("{dollar}{value}"),
            (Argument::Symbol(text), "c" | "l" | "p" | "P") => text.into(),
            (Argument::Symbol(text), _) if is_sizing => format!("{}{text}", if is_intel { "offset " } else { "$" }),
            (Argument::Label(text), "" | "c" | "l" | "P") => text.into(),
            (Argument::Stack(depth), "") => format!("{percent}st({depth})"),
            _ => return None,
        })
    }

    fn jump(&self) -> &'static str {
        "jmp"
    }

    fn load_number(&self, reg: PhysReg, number: usize) -> String {
        format!("movl ${number}, %{}", general_name(reg.number(), 4))
    }

    fn instruction(&self, program: &mut Program, mnemonic: &str, operands: &str) -> Outcome {
        let operands = spellings::with_bare_port(mnemonic, operands);
        let (mut mnemonic, mut operands) = (mnemonic.to_owned(), &*operands);
        while let Some(prefix) = spellings::prefix(&mnemonic) {
            program.add_bytes(&[prefix]);
            if operands.is_empty() {
                return Ok(());
            }
            let (next, rest) = text::first_word(operands);
            (mnemonic, operands) = (next.to_ascii_lowercase(), rest);
        }
        let needs_evex = mnemonic == "{evex}";
        if needs_evex || mnemonic == "{vex}" {
            let (name, rest) = text::first_word(operands);
            let start = if needs_evex { "" } else { "{vex} " };
            (mnemonic, operands) = (format!("{start}{}", name.to_ascii_lowercase()), rest);
        }
        matching::assemble(program, &mnemonic, operands, needs_evex)
    }

    fn directive(&self, program: &mut Program, name: &str, operands: &str) -> Option<Outcome> {
        let list = text::operands(operands);
        match (name, &list[..]) {
            (".intel_syntax", [] | ["noprefix"]) => program.other_syntax = true,
            (".att_syntax", [] | ["prefix"]) => program.other_syntax = false,
            (".code64", []) | (".arch", _) => {}
            (".word", _) => return Some(program.add_numbers(&list, 2)),
            (".align", [bytes, rest @ ..]) => {
                let optional = |index: usize| rest.get(index).copied().filter(|text| !text.is_empty());
                return Some(program.align(false, bytes, optional(0), optional(1)));
            }
            _ => return None,
        }
        Some(Ok(()))
    }

    fn dwarf_register(&self, name: &str) -> Option<u8> {
        match operands::register(name) {
            Some((Kind::General(8), number)) => Some(emit::dwarf_number(PhysReg(number))),
            Some((Kind::Vector(_), number)) => (FORMAT.register_number)(PhysReg::new(Bank::Float, number)),
            _ => (name == "rip").then_some(FORMAT.return_address),
        }
    }

    fn resolve(&self, kind: RelocationType, distance: i64, field: &mut [u8]) -> Option<bool> {
        let (bytes, fits) = match kind {
            R_X86_64_PC8 => (1, i8::try_from(distance).is_ok()),
            R_X86_64_PC32 | R_X86_64_PLT32 => (4, i32::try_from(distance).is_ok()),
            _ => return None,
        };
        field[..bytes].copy_from_slice(&distance.to_le_bytes()[..bytes]);
        Some(fits)
    }
}

fn register_name(reg: PhysReg, bits: u32, modifier: &str) -> Option<String> {
    let number = reg.number();
    Some(match (reg.bank(), modifier) {
        (Bank::General, "" | "P") => general_name(number, bits.div_ceil(8).next_power_of_two().min(8) as u8),
        (Bank::General, "h") if number < 4 => general_name(Code::HIGH_BYTE + number, 1),
        (Bank::General, "b" | "w" | "k" | "q") => general_name(number, 1 << "bwkq".find(modifier)?),
        (Bank::Float, "") if bits > 256 => format!("zmm{number}"),
        (Bank::Float, "g") => format!("zmm{number}"),
        (Bank::Float, "") if bits > 128 => format!("ymm{number}"),
        (Bank::Float, "" | "x") => format!("xmm{number}"),
        (Bank::Float, "t") => format!("ymm{number}"),
        (Bank::Mask, "") => format!("k{number}"),
        _ => return None,
    })
}
