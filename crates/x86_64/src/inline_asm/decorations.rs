//! What AVX-512 writes in braces: masks, rounding and broadcasts.

use gisel_asm::Outcome;

use super::operands::register;
use crate::machine::{self, Code, Control};
use crate::tables::{self, Encoding, Kind, Layout, Syntax};

#[derive(Clone, Copy, Default)]
pub struct Decorations {
    pub control: Control,
    /// How many lanes one in memory stands for, or 0.
    pub copies: u8,
    pub needs_evex: bool,
}

impl Decorations {
    /// Takes them off the operands, and drops an operand that has nothing else.
    pub fn take(texts: &mut Vec<&str>, destination: usize, needs_evex: bool) -> Outcome<Decorations> {
        let mut found = Decorations { needs_evex, ..Decorations::default() };
        for (index, text) in texts.iter_mut().enumerate() {
            while let Some((rest, word)) = text.trim_end().strip_suffix('}').and_then(|rest| rest.rsplit_once('{')) {
                found.add(&word.trim().to_ascii_lowercase(), index == destination)?;
                *text = rest.trim_end();
            }
        }
        if found.control.rounding_text().is_some() && found.copies == 0 {
            texts.retain(|text| !text.is_empty());
        }
        if found.control.zeroes() && found.control.mask() == 0 {
            return Err("'{z}' needs a mask".into());
        }
        Ok(found)
    }

    fn add(&mut self, word: &str, is_destination: bool) -> Outcome {
        let control = self.control;
        let is_first_mode = control.rounding_text().is_none();
        let mode = ["rn-sae", "rd-sae", "ru-sae", "rz-sae"].iter().position(|&name| name == word);
        let copies = word.strip_prefix("1to").and_then(|count| count.parse().ok()).filter(|&count| count > 1);
        self.control = match (register(word), mode, copies) {
            (Some((Kind::Mask, number @ 1..)), ..) if is_destination && control.mask() == 0 => {
                control.with_mask(number)
            }
            (_, Some(mode), _) if is_first_mode => control.rounding(mode as u8),
            (.., Some(copies)) if is_first_mode => {
                self.copies = copies;
                control.broadcasting()
            }
            _ if word == "sae" && is_first_mode => control.quiet(),
            _ if word == "z" && is_destination => control.zeroing(),
            _ => return Err(format!("'{{{word}}}' is not supported here")),
        };
        self.needs_evex = true;
        Ok(())
    }

    /// Whether the instruction can have them.
    pub fn suit(self, code: &Code) -> bool {
        let encoding = Encoding::of(code.opcode);
        let is_register = encoding.layout == Layout::Register;
        let to_memory =
            matches!(Syntax::of(code.opcode).operands(), [first, ..] if matches!(first.kind, Kind::Memory(_)));
        match self.copies {
            _ if !encoding.is_evex() => !self.needs_evex,
            _ if to_memory && (self.control.zeroes() || self.copies != 0) => false,
            _ if encoding.layout == Layout::Scattered => {
                self.control == Control::default().with_mask(self.control.mask().max(1))
            }
            0 => is_register || self.control.rounding_text().is_none(),
            copies => {
                tables::memory_bytes(code.opcode)
                    == Some(u32::from(copies) * u32::from(machine::memory_unit(code, encoding)))
            }
        }
    }
}
