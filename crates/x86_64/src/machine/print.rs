//! The printer: from a [`Code`] to a line of AT&T assembly.

use std::fmt::{Result, Write};

use super::{Code, Condition, Memory, Symbolic};
use crate::tables::{Field, Kind, Slot, Syntax, evex_form};

/// The name of the low `bytes` bytes of a general register.
pub fn general_name(number: u8, bytes: u8) -> String {
    const STEMS: [&str; 8] = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"];
    let stem = STEMS[usize::from(number & 7)];
    match (number, bytes) {
        (Code::HIGH_BYTE.., _) => format!("{}h", &STEMS[usize::from(number & 3)][..1]),
        (8.., 1) => format!("r{number}b"),
        (8.., 2) => format!("r{number}w"),
        (8.., 4) => format!("r{number}d"),
        (8.., _) => format!("r{number}"),
        (_, 1) => format!("{}l", stem.trim_end_matches('x')),
        (_, 2) => stem.to_owned(),
        (_, 4) => format!("e{stem}"),
        _ => format!("r{stem}"),
    }
}

pub(super) fn vector_name(number: u8, bytes: u8) -> String {
    format!("{}mm{number}", ['x', 'y', 'z'][usize::from(bytes / 32)])
}

pub(super) fn index_name(index: u8, memory: Kind) -> String {
    match memory {
        Kind::Scattered(bytes) => vector_name(index - Memory::VECTOR, bytes),
        _ => general_name(index, 8),
    }
}

pub(super) fn syntax_of(code: &Code) -> &'static Syntax {
    Syntax::of(if code.has_far_register() { evex_form(code.opcode) } else { code.opcode })
}

pub(super) fn print_mnemonic(out: &mut impl Write, mnemonic: &str, code: &Code) -> Result {
    match mnemonic.split_once('?') {
        Some((before, after)) => write!(out, "{before}{}{after}", Condition::from_number(code.condition.into()).name()),
        None => out.write_str(mnemonic),
    }
}

/// `sigil` comes before a register's name.
pub(super) fn print_mask(out: &mut impl Write, code: &Code, sigil: &str) -> Result {
    match code.control.mask() {
        0 => Ok(()),
        mask => write!(out, " {{{sigil}k{mask}}}{}", if code.control.zeroes() { " {z}" } else { "" }),
    }
}

/// The number of the register in a slot.
pub(super) fn number_in(code: &Code, slot: Slot) -> u8 {
    match slot.field {
        Field::Reg => code.reg,
        Field::Rm => code.rm,
        Field::Vvvv => code.vvvv,
        Field::Is4 | Field::Immediate => code.immediate as u8 >> 4,
        Field::Fixed(number) => number,
    }
}

/// `symbol` is the text of the symbolic field, if there is one.
pub fn print(out: &mut impl Write, code: &Code, symbol: &str) -> Result {
    let syntax = syntax_of(code);
    print_mnemonic(out, syntax.att, code)?;
    let mut rounding = code.control.rounding_text();
    for (position, slot) in syntax.operands().iter().rev().enumerate() {
        out.write_str(if position == 0 { "\t" } else { ", " })?;
        if syntax.is_indirect {
            out.write_char('*')?;
        }
        if let Some(text) = rounding.take_if(|_| matches!(slot.kind, Kind::Vector(_))) {
            write!(out, "{text}, ")?;
        }
        print_operand(out, code, *slot, symbol)?;
    }
    print_mask(out, code, "%")
}

fn print_operand(out: &mut impl Write, code: &Code, slot: Slot, symbol: &str) -> Result {
    let number = number_in(code, slot);
    match slot.kind {
        Kind::General(bytes) => write!(out, "%{}", general_name(number, bytes)),
        Kind::Vector(bytes) => write!(out, "%{}", vector_name(number, bytes)),
        Kind::Mask => write!(out, "%k{number}"),
        Kind::Stack => write!(out, "%st({number})"),
        Kind::StackTop => out.write_str("%st"),
        Kind::Target => out.write_str(symbol),
        Kind::Immediate(_) if code.symbolic == Symbolic::Immediate => write!(out, "${symbol}"),
        Kind::Immediate(_) => write!(out, "${}", code.immediate),
        Kind::Memory(_) | Kind::Scattered(_) => {
            print_memory(out, code.memory, slot.kind, (code.symbolic == Symbolic::Displacement).then_some(symbol))
        }
    }
}

fn print_memory(out: &mut impl Write, memory: Memory, kind: Kind, symbol: Option<&str>) -> Result {
    let Memory { base, index, shift, segment, displacement } = memory;
    if segment != 0 {
        out.write_str(if segment == Memory::FS { "%fs:" } else { "%gs:" })?;
    }
    let has_registers = base != Memory::NONE || index != Memory::NONE;
    match symbol {
        Some(symbol) => out.write_str(symbol)?,
        None if displacement != 0 || !has_registers => write!(out, "{displacement}")?,
        None => {}
    }
    if !has_registers {
        return Ok(());
    }
    match base {
        Memory::NONE => out.write_char('(')?,
        Memory::RIP => out.write_str("(%rip")?,
        _ => write!(out, "(%{}", general_name(base, 8))?,
    }
    if index != Memory::NONE {
        write!(out, ",%{},{}", index_name(index, kind), 1 << shift)?;
    }
    out.write_char(')')
}
