//! AArch64's assembly language.

mod constraints;
mod matching;
mod spellings;

use gisel_asm::{Argument, Dialect};
use gisel_asm::{Outcome, Program, text};
use gisel_emit::elf_constants::RelocationType;
use gisel_emit::{Branches, Format};
use gisel_mir::{Align, Bank, PhysReg};

use crate::emit::{self, FORMAT, branches};
use crate::machine::register_name;
use crate::relocate;
use crate::tables::Kind;

impl Dialect for crate::AArch64 {
    fn format(&self) -> &'static Format {
        &FORMAT
    }

    fn branches(&self) -> &'static dyn Branches {
        &branches::Jumps
    }

    fn comment(&self) -> &'static str {
        "//"
    }

    fn print(&self, argument: Argument, modifier: &str, _other_syntax: bool) -> Option<String> {
        let general = |reg: PhysReg| register_name(Kind::X, reg.0);
        Some(match (argument, modifier) {
            (Argument::Register { reg, .. }, "a") => format!("[{}]", general(reg)),
            (Argument::Register { reg, .. }, _) => {
                let kind = match (reg.bank(), modifier) {
                    (Bank::General, "" | "x") => Kind::X,
                    (Bank::General, "w") => Kind::W,
                    (Bank::Float, "" | "v") => Kind::Bare { count: 32 },
                    (Bank::Float, "b" | "h" | "s" | "d" | "q") => Kind::Scalar { bits: 8 << "bhsdq".find(modifier)? },
                    _ => return None,
                };
                register_name(kind, reg.0)
            }
            (Argument::Memory { base, offset: 0 }, "" | "a") => format!("[{}]", general(base)),
            (Argument::Memory { base, offset }, "" | "a") => format!("[{}, #{offset}]", general(base)),
            (Argument::Immediate(0), "w" | "x") => format!("{modifier}zr"),
            (Argument::Immediate(value), "" | "c" | "w" | "x") => value.to_string(),
            (Argument::Immediate(value), "n") => value.wrapping_neg().to_string(),
            (Argument::Symbol(text) | Argument::Label(text), "" | "c" | "l") => text.into(),
            _ => return None,
        })
    }

    fn jump(&self) -> &'static str {
        "b"
    }

    fn load_number(&self, reg: PhysReg, number: usize) -> String {
        format!("mov {}, #{number}", register_name(Kind::W, reg.0))
    }

    fn instruction(&self, program: &mut Program, mnemonic: &str, operands: &str) -> Outcome {
        if let Some(register) = operands.strip_prefix(".req") {
            program.register_aliases.insert(mnemonic.into(), register.trim().to_ascii_lowercase());
            return Ok(());
        }
        program.require_alignment(Align::of(4));
        matching::assemble(program, mnemonic, operands)
    }

    fn directive(&self, program: &mut Program, name: &str, operands: &str) -> Option<Outcome> {
        let list = text::operands(operands);
        match (name, &list[..]) {
            (".arch" | ".arch_extension" | ".cpu", _) => {}
            (".unreq", [alias]) => _ = program.register_aliases.remove(&alias.to_ascii_lowercase()),
            (".word" | ".inst", _) => return Some(program.add_numbers(&list, 4)),
            (".xword" | ".dword", _) => return Some(program.add_numbers(&list, 8)),
            (".align", [log, rest @ ..]) => {
                let optional = |index: usize| rest.get(index).copied().filter(|text| !text.is_empty());
                return Some(program.align(true, log, optional(0), optional(1)));
            }
            _ => return None,
        }
        Some(Ok(()))
    }

    fn dwarf_register(&self, name: &str) -> Option<u8> {
        spellings::register(name).map(|(_, reg)| emit::dwarf_number(reg))
    }

    fn resolve(&self, kind: RelocationType, distance: i64, field: &mut [u8]) -> Option<bool> {
        Some(relocate::distance_bits(kind, distance)?.is_some_and(|bits| relocate::add_bits(field, bits)))
    }
}
