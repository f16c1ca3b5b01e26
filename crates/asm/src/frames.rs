//! The `.cfi_` directives. They describe a procedure of the text's own, or else the function that holds the text.

use gisel_emit::Cfi;

use super::{Item, NameId, Outcome, Program};

const EXTENDED_OFFSET: u8 = 0x11;
const UNDEFINED: u8 = 0x07;
const SAME_VALUE: u8 = 0x08;
const IN_REGISTER: u8 = 0x09;

pub(super) struct Procedure {
    pub start: NameId,
    pub changes: Vec<(NameId, Cfi)>,
    pub end: Option<NameId>,
}

#[derive(Default)]
pub(super) struct State {
    pub procedures: Vec<Procedure>,
    /// How far the frame's base is from its register, and last the present value.
    base_offsets: Vec<i64>,
}

impl Program {
    /// Says how the function's frame stands where a statement begins.
    pub fn set_base_offset(&mut self, offset: u64) {
        self.frames.base_offsets.pop();
        self.frames.base_offsets.push(offset as i64);
    }

    pub(super) fn frame_directive(&mut self, name: &str, operands: &[&str]) -> Option<Outcome> {
        let is_open = self.frames.procedures.last().is_some_and(|procedure| procedure.end.is_none());
        let here = self.here();
        match (name, operands, self.frames.procedures.last_mut().filter(|_| is_open)) {
            ("startproc", [], None) => {
                self.frames.procedures.push(Procedure { start: here, changes: Vec::new(), end: None });
                self.frames.base_offsets.push(self.dialect.format().return_address_size.into());
            }
            ("endproc", [], Some(open)) => {
                open.end = Some(here);
                self.frames.base_offsets.pop();
            }
            ("startproc" | "endproc", [], _) => return Some(Err("procedures do not nest".into())),
            _ => return self.changes(name, operands).transpose().map(|changes| self.record(here, changes?, is_open)),
        }
        Some(Ok(()))
    }

    fn record(&mut self, here: NameId, changes: Vec<Cfi>, is_open: bool) -> Outcome {
        match self.frames.procedures.last_mut().filter(|_| is_open) {
            Some(open) => open.changes.extend(changes.into_iter().map(|change| (here, change))),
            None if self.streams[self.sections.current].section.is_none() => {
                self.stream().items.extend(changes.into_iter().map(Item::Frame));
            }
            None => return Err("it stands outside any procedure".into()),
        }
        Ok(())
    }

    fn changes(&mut self, name: &str, operands: &[&str]) -> Outcome<Option<Vec<Cfi>>> {
        let base = self.frames.base_offsets.last().copied().unwrap_or(0);
        let raw = |bytes: &[u8]| bytes.iter().map(|&byte| Cfi::Byte(byte)).collect();
        Ok(Some(match (name, operands) {
            ("def_cfa", [reg, offset]) => vec![Cfi::Base(self.dwarf_register(reg)?, self.move_base(0, offset)?)],
            ("def_cfa_offset", [offset]) => vec![Cfi::BaseOffset(self.move_base(0, offset)?)],
            ("adjust_cfa_offset", [step]) => vec![Cfi::BaseOffset(self.move_base(base, step)?)],
            ("def_cfa_register", [reg]) => vec![Cfi::BaseRegister(self.dwarf_register(reg)?)],
            ("offset" | "rel_offset", [reg, offset]) => {
                let offset = self.constant(offset)?.wrapping_sub(if name == "offset" { 0 } else { base });
                let mut bytes = vec![EXTENDED_OFFSET, self.dwarf_register(reg)?];
                let _ = leb128::write::signed(&mut bytes, offset / -8);
                match offset {
                    _ if offset % 8 != 0 => return Err("the offset is not a multiple of 8".into()),
                    ..=0 => vec![Cfi::Saved(bytes[1], offset.unsigned_abs())],
                    _ => raw(&bytes),
                }
            }
            ("restore", [reg]) => vec![Cfi::Restored(self.dwarf_register(reg)?)],
            ("undefined", [reg]) => raw(&[UNDEFINED, self.dwarf_register(reg)?]),
            ("same_value", [reg]) => raw(&[SAME_VALUE, self.dwarf_register(reg)?]),
            ("register", [reg, home]) => raw(&[IN_REGISTER, self.dwarf_register(reg)?, self.dwarf_register(home)?]),
            ("remember_state", []) => {
                self.frames.base_offsets.push(base);
                vec![Cfi::RememberState]
            }
            ("restore_state", []) => {
                self.frames.base_offsets.pop();
                vec![Cfi::RestoreState]
            }
            ("negate_ra_state" | "window_save", []) => vec![Cfi::NegateSigned],
            ("escape", _) => {
                operands.iter().map(|byte| Ok(Cfi::Byte(self.constant(byte)? as u8))).collect::<Outcome<_>>()?
            }
            _ => return Ok(None),
        }))
    }

    fn move_base(&mut self, from: i64, step: &str) -> Outcome<u64> {
        let offset = from.wrapping_add(self.constant(step)?).try_into().map_err(|_| "the offset is negative")?;
        self.set_base_offset(offset);
        Ok(offset)
    }

    fn dwarf_register(&mut self, text: &str) -> Outcome<u8> {
        let named = self.dialect.dwarf_register(&text.trim_start_matches('%').to_ascii_lowercase());
        let number = named.or_else(|| u8::try_from(self.constant(text).ok()?).ok().filter(|&number| number < 128));
        number.ok_or_else(|| format!("unknown register '{text}'"))
    }
}
