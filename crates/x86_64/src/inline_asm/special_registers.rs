//! Moves to and from the control, debug and segment registers. Those have no class, so no record describes these.

use gisel_asm::{Outcome, Program, text};

use super::operands;
use crate::tables::Kind;

const SEGMENTS: [&str; 6] = ["es", "cs", "ss", "ds", "fs", "gs"];
const FS: u8 = 4;
const GS: u8 = 5;

const OPERAND_SIZE: u8 = 0x66;
const REX: u8 = 0x40;
const ESCAPE: u8 = 0x0F;

#[derive(Clone, Copy, PartialEq)]
enum Family {
    Control,
    Debug,
    Segment,
}

/// The family and number of the register with this name.
fn special_register(name: &str) -> Option<(Family, u8)> {
    let name = name.to_ascii_lowercase();
    if let Some(number) = SEGMENTS.iter().position(|&known| known == name) {
        return Some((Family::Segment, number as u8));
    }
    let (family, digits) = match name.split_at_checked(2)? {
        ("cr", digits) => (Family::Control, digits),
        ("dr" | "db", digits) => (Family::Debug, digits),
        _ => return None,
    };
    (0..16u8).find(|number| number.to_string() == digits).map(|number| (family, number))
}

/// Adds the instruction, or gives `None` if it names no such register.
pub fn assemble(program: &mut Program, mnemonic: &str, operands: &str) -> Option<Outcome> {
    let split = |stem| Some((stem, mnemonic.strip_prefix(stem)?));
    let (stem, suffix) = ["mov", "push", "pop"].into_iter().find_map(split)?;
    let is_intel = program.other_syntax;
    // What may be a register's name, in Intel's order.
    let mut names: Vec<_> =
        text::operands(operands).into_iter().map(|text| text.strip_prefix('%').or(is_intel.then_some(text))).collect();
    if !is_intel {
        names.reverse();
    }
    let (position, (family, number)) =
        names.iter().enumerate().find_map(|(position, name)| Some((position, special_register((*name)?)?)))?;
    let bytes = match (stem, &names[..]) {
        ("mov", [_, _]) => {
            names[1 - position].and_then(|other| encode_move(family, number, position == 0, other, suffix))
        }
        ("push" | "pop", [_]) if family == Family::Segment && matches!(suffix, "" | "q") => match number {
            FS => Some(vec![ESCAPE, 0xA0 + u8::from(stem == "pop")]),
            GS => Some(vec![ESCAPE, 0xA8 + u8::from(stem == "pop")]),
            _ => None,
        },
        _ => None,
    };
    let bytes = bytes.ok_or_else(|| format!("the instruction '{mnemonic}' does not take these operands"));
    Some(bytes.map(|bytes| program.add_bytes(&bytes)))
}

/// A move between a special register, which it `writes` or reads, and the general register named `other`.
fn encode_move(family: Family, special: u8, writes: bool, other: &str, suffix: &str) -> Option<Vec<u8>> {
    let (Kind::General(size), general) = operands::register(other)? else { return None };
    if !matches!((suffix, size), ("" | "w", 2) | ("" | "l", 4) | ("" | "q", 8)) {
        return None;
    }
    let (is_escaped, read_opcode) = match (family, size) {
        (Family::Control, 8) => (true, 0x20),
        (Family::Debug, 8) => (true, 0x21),
        (Family::Segment, _) => (false, 0x8C),
        _ => return None,
    };
    let is_wide = family == Family::Segment && size == 8;
    let extension = u8::from(is_wide) << 3 | (special >> 3) << 2 | general >> 3;
    let mut bytes = Vec::new();
    // A segment register takes 16 bits whatever the size.
    bytes.extend((size == 2 && !writes).then_some(OPERAND_SIZE));
    bytes.extend((extension != 0).then_some(REX | extension));
    bytes.extend(is_escaped.then_some(ESCAPE));
    bytes.extend([read_opcode + 2 * u8::from(writes), 0xC0 | (special & 7) << 3 | general & 7]);
    Some(bytes)
}
