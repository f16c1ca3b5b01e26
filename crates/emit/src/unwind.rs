//! Call frame information: how to find the caller's frame from any instruction.

use std::fmt;

use crate::Format;

/// Every saved register lies a multiple of this below the frame's base.
const DATA_UNIT: i64 = -8;

/// `DW_EH_PE_pcrel | DW_EH_PE_sdata4`, and the same through a pointer.
pub(crate) const RELATIVE: u8 = 0x1b;
pub(crate) const INDIRECT_RELATIVE: u8 = 0x9b;

/// A change to the frame, with DWARF's register numbers. The base is the stack pointer from before the call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cfi {
    /// The base is this register plus an offset.
    Base(u8, u64),
    BaseRegister(u8),
    BaseOffset(u64),
    /// The register is saved this many bytes below the base.
    Saved(u8, u64),
    /// The register holds the caller's value again.
    Restored(u8),
    RememberState,
    RestoreState,
    /// The return address has been signed, or no longer is.
    NegateSigned,
    /// One byte of any other call frame instruction.
    Byte(u8),
}

impl fmt::Display for Cfi {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Cfi::Base(reg, offset) => write!(f, ".cfi_def_cfa {reg}, {offset}"),
            Cfi::BaseRegister(reg) => write!(f, ".cfi_def_cfa_register {reg}"),
            Cfi::BaseOffset(offset) => write!(f, ".cfi_def_cfa_offset {offset}"),
            Cfi::Saved(reg, below) => write!(f, ".cfi_offset {reg}, -{below}"),
            Cfi::Restored(reg) => write!(f, ".cfi_restore {reg}"),
            Cfi::RememberState => f.write_str(".cfi_remember_state"),
            Cfi::RestoreState => f.write_str(".cfi_restore_state"),
            Cfi::NegateSigned => f.write_str(".cfi_negate_ra_state"),
            Cfi::Byte(byte) => write!(f, ".cfi_escape {byte}"),
        }
    }
}

#[inline]
pub(crate) fn push_unsigned(out: &mut Vec<u8>, value: u64) {
    match value {
        ..0x80 => out.push(value as u8),
        0x80..0x4000 => out.extend_from_slice(&[value as u8 | 0x80, (value >> 7) as u8]),
        _ => push_long(out, value),
    }
}

#[inline(never)]
fn push_long(out: &mut Vec<u8>, value: u64) {
    let _ = leb128::write::unsigned(out, value);
}

pub(crate) fn push_signed(out: &mut Vec<u8>, value: i64) {
    let _ = leb128::write::signed(out, value);
}

impl Cfi {
    fn encode(self, out: &mut Vec<u8>) {
        let units = |below: u64| below / DATA_UNIT.unsigned_abs();
        let (opcode, operands): (u8, &[u64]) = match self {
            Cfi::Base(reg, offset) => (0x0c, &[reg.into(), offset]),
            Cfi::BaseRegister(reg) => (0x0d, &[reg.into()]),
            Cfi::BaseOffset(offset) => (0x0e, &[offset]),
            Cfi::Saved(reg @ ..64, below) => (0x80 | reg, &[units(below)]),
            Cfi::Saved(reg, below) => (0x05, &[reg.into(), units(below)]),
            Cfi::Restored(reg @ ..64) => (0xc0 | reg, &[]),
            Cfi::Restored(reg) => (0x06, &[reg.into()]),
            Cfi::RememberState => (0x0a, &[]),
            Cfi::RestoreState => (0x0b, &[]),
            Cfi::NegateSigned => (0x2d, &[]),
            Cfi::Byte(byte) => (byte, &[]),
        };
        out.push(opcode);
        operands.iter().for_each(|&operand| push_unsigned(out, operand));
    }
}

/// The call frame instructions for changes at rising code offsets.
pub(crate) fn encode(changes: impl ExactSizeIterator<Item = (u32, Cfi)>, format: &Format) -> Vec<u8> {
    let (mut out, mut reached) = (Vec::with_capacity(changes.len() * 4), 0);
    for (offset, change) in changes {
        let step = (offset - reached) / u32::from(format.instruction_unit);
        let [a, b, c, d] = step.to_le_bytes();
        match step {
            0 => {}
            1..0x40 => out.push(0x40 | a),
            0x40..0x100 => out.extend([0x02, a]),
            0x100..0x1_0000 => out.extend([0x03, a, b]),
            _ => out.extend([0x04, a, b, c, d]),
        }
        reached = offset;
        change.encode(&mut out);
    }
    out
}

/// Appends a common information entry. With a personality, it gives the offset of the field for its address.
pub(crate) fn common_entry(
    out: &mut Vec<u8>,
    format: &Format,
    has_personality: bool,
    has_key_b: bool,
) -> Option<usize> {
    entry(out, |out| {
        out.extend([0, 0, 0, 0, 1]);
        out.extend_from_slice(if has_personality { b"zPLR" } else { b"zR" });
        out.extend_from_slice(if has_key_b { b"B\0" } else { b"\0" });
        common_factors(out, format);
        let field = has_personality.then_some(out.len() + 2);
        out.extend_from_slice(match has_personality {
            true => &[7, INDIRECT_RELATIVE, 0, 0, 0, 0, RELATIVE, RELATIVE],
            false => &[1, RELATIVE],
        });
        common_instructions(out, format);
        field
    })
}

pub(crate) fn common_factors(out: &mut Vec<u8>, format: &Format) {
    out.push(format.instruction_unit);
    push_signed(out, DATA_UNIT);
    out.push(format.return_address);
}

/// The frame at a function's first instruction.
pub(crate) fn common_instructions(out: &mut Vec<u8>, format: &Format) {
    Cfi::Base(format.stack_pointer, format.return_address_size.into()).encode(out);
    if format.return_address_size > 0 {
        Cfi::Saved(format.return_address, format.return_address_size.into()).encode(out);
    }
}

/// Appends a function's entry. It gives the offsets of the fields for the code and for the exception table.
pub(crate) fn function_entry(
    out: &mut Vec<u8>,
    common: usize,
    code_size: u32,
    instructions: &[u8],
    has_table: bool,
) -> (usize, Option<usize>) {
    entry(out, |out| {
        out.extend(((out.len() - common) as u32).to_le_bytes());
        let code_field = out.len();
        out.extend([0; 4]);
        out.extend(code_size.to_le_bytes());
        let table_field = has_table.then_some(out.len() + 1);
        out.extend_from_slice(if has_table { &[4, 0, 0, 0, 0] } else { &[0] });
        out.extend_from_slice(instructions);
        (code_field, table_field)
    })
}

/// Wraps what `body` appends in a length and padding.
fn entry<T>(out: &mut Vec<u8>, body: impl FnOnce(&mut Vec<u8>) -> T) -> T {
    let start = out.len();
    out.extend([0; 4]);
    let result = body(out);
    out.resize(out.len().next_multiple_of(4), 0);
    let length = (out.len() - start - 4) as u32;
    out[start..start + 4].copy_from_slice(&length.to_le_bytes());
    result
}
