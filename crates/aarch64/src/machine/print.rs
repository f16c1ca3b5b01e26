//! Instructions as assembly text.

use std::fmt::{self, Write};

use gisel_mir::Opcode;

use super::immediates::float_value;
use crate::condition::Condition;
use crate::reg::{SP, XZR};
use crate::tables::{Description, Kind};

/// Appends an instruction. `symbol`, unless it is empty, stands in for the last operand that is no register.
pub fn print(out: &mut String, opcode: Opcode, values: &[i64], symbol: &str) -> fmt::Result {
    let Description { syntax, fields, .. } = *Description::of(opcode);
    let is_symbolic = |index: usize| !symbol.is_empty() && index + 1 == fields.len();
    let operand_in = |text: &str| text.split_once('$').map(|(_, rest)| usize::from(rest.as_bytes()[0] - b'a'));
    let syntax = syntax.replacen(' ', "\t", 1);
    for (nth, part) in syntax.split(['(', ')']).enumerate() {
        if nth % 2 == 1 && operand_in(part).is_some_and(|index| values[index] == 0 && !is_symbolic(index)) {
            continue;
        }
        let mut pieces = part.split('$');
        out.push_str(pieces.next().unwrap_or(""));
        for piece in pieces {
            let index = usize::from(piece.as_bytes()[0] - b'a');
            if is_symbolic(index) {
                // Before a shift, assemblers want the mark of an immediate.
                out.truncate(if piece.len() > 1 && piece.contains("lsl") {
                    out.len()
                } else {
                    out.trim_end_matches('#').len()
                });
                out.push_str(symbol);
            } else {
                operand(out, fields[index].kind, values[index])?;
            }
            out.push_str(&piece[1..]);
        }
    }
    Ok(())
}

fn operand(out: &mut String, kind: Kind, value: i64) -> fmt::Result {
    match kind {
        _ if kind.is_general() || kind.is_float() => out.write_str(&register_name(kind, value as u8)),
        Kind::Named(names) => out.write_str(names.iter().find(|name| name.1 == value).map_or("", |name| name.0)),
        Kind::Opposite => out.write_str(Condition::from_number(value).name()),
        Kind::Target { .. } | Kind::Near | Kind::Page => write!(out, "#{value}"),
        Kind::Logical { bits: 32 } => write!(out, "{:#x}", value as u32),
        Kind::Logical { .. } | Kind::ByteMask => write!(out, "{value:#x}"),
        Kind::Float { .. } => write!(out, "{:?}", float_value(value as u8)),
        _ => write!(out, "{value}"),
    }
}

pub fn register_name(kind: Kind, reg: u8) -> String {
    let letter = |bits: u32| char::from(b"bhsdq"[bits.ilog2() as usize - 3]);
    let (number, is_word) = (reg % 32, matches!(kind, Kind::W | Kind::WOrStack));
    match kind {
        Kind::Scalar { bits } => format!("{}{number}", letter(bits)),
        Kind::Vector { lanes, bits } => format!("v{number}.{lanes}{}", letter(bits)),
        Kind::Bare { .. } => format!("v{number}"),
        _ if reg == SP.0 => if is_word { "wsp" } else { "sp" }.into(),
        _ if reg == XZR.0 => if is_word { "wzr" } else { "xzr" }.into(),
        _ => format!("{}{number}", if is_word { 'w' } else { 'x' }),
    }
}
