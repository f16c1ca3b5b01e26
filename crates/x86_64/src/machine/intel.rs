//! The printer for Intel's syntax.

use std::fmt::{Result, Write};

use super::print::{general_name, index_name, number_in, print_mask, print_mnemonic, syntax_of, vector_name};
use super::{Code, Memory, Symbolic};
use crate::tables::{Kind, Slot};

/// The words for the sizes of memory, in bytes.
pub const SIZES: [(&str, u8); 10] = [
    ("byte", 1),
    ("word", 2),
    ("dword", 4),
    ("qword", 8),
    ("tbyte", 10),
    ("xword", 10),
    ("xmmword", 16),
    ("oword", 16),
    ("ymmword", 32),
    ("zmmword", 64),
];

/// `symbol` is the text of the symbolic field, if there is one.
pub fn print_intel(out: &mut impl Write, code: &Code, symbol: &str) -> Result {
    let syntax = syntax_of(code);
    print_mnemonic(out, syntax.intel, code)?;
    let last_vector = syntax.operands().iter().rposition(|slot| matches!(slot.kind, Kind::Vector(_)));
    for (position, &slot) in syntax.operands().iter().enumerate() {
        out.write_str(if position == 0 { "\t" } else { ", " })?;
        print_operand(out, code, slot, symbol)?;
        if position == 0 {
            print_mask(out, code, "")?;
        }
        if let Some(text) = code.control.rounding_text().filter(|_| Some(position) == last_vector) {
            write!(out, ", {text}")?;
        }
    }
    Ok(())
}

fn print_operand(out: &mut impl Write, code: &Code, slot: Slot, symbol: &str) -> Result {
    let number = number_in(code, slot);
    match slot.kind {
        Kind::General(bytes) => out.write_str(&general_name(number, bytes)),
        Kind::Vector(bytes) => out.write_str(&vector_name(number, bytes)),
        Kind::Mask => write!(out, "k{number}"),
        Kind::Stack => write!(out, "st({number})"),
        Kind::StackTop => out.write_str("st"),
        Kind::Target => out.write_str(symbol),
        Kind::Immediate(_) if code.symbolic == Symbolic::Immediate => write!(out, "offset {symbol}"),
        Kind::Immediate(_) => write!(out, "{}", code.immediate),
        Kind::Memory(_) | Kind::Scattered(_) => print_memory(out, code, slot.kind, symbol),
    }
}

fn print_memory(out: &mut impl Write, code: &Code, kind: Kind, symbol: &str) -> Result {
    let Memory { base, index, shift, segment, displacement } = code.memory;
    if let Some((size, _)) = SIZES.iter().find(|size| kind == Kind::Memory(size.1)) {
        write!(out, "{size} ptr ")?;
    }
    if segment != 0 {
        out.write_str(if segment == Memory::FS { "fs:" } else { "gs:" })?;
    }
    let mut terms = Vec::new();
    match base {
        Memory::NONE => {}
        Memory::RIP => terms.push("rip".to_owned()),
        _ => terms.push(general_name(base, 8)),
    }
    if index != Memory::NONE {
        terms.push(format!("{}*{}", index_name(index, kind), 1 << shift));
    }
    if code.symbolic == Symbolic::Displacement {
        terms.push(symbol.to_owned());
    } else if displacement != 0 || terms.is_empty() {
        terms.push(displacement.to_string());
    }
    write!(out, "[{}]", terms.join(" + "))
}
