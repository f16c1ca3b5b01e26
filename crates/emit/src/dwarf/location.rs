//! Expressions that say where a variable is.

use gimli::constants::*;
use gisel_mir::Symbol;
use gisel_mir::sort::sort_by_key;

use super::ADDRESS_SIZE;
use super::data::Data;
use crate::code_debug::FramePlace;
use crate::object::{Base, Place};

/// Ends an expression that gives only some of a variable. Its operands are an offset and a size, in bits.
const FRAGMENT: u64 = 0x1000;

/// The address that an expression starts from.
#[derive(Clone, Copy)]
pub enum Origin {
    Frame(FramePlace),
    Symbol(Symbol),
    ThreadLocal(Symbol),
    /// The expression makes a value of its own.
    Nothing,
}

/// An origin, and the IR's expression that leads from it to the variable or to a fragment of it.
pub type Part<'a> = (Origin, &'a [u64]);

/// `None` if the variable is nowhere, or if DWARF lacks one of the operations.
pub fn encode(parts: &[Part]) -> Option<Data> {
    let mut pieces: Vec<_> = parts.iter().filter_map(|&part| encode_part(part)).collect();
    // A part without a fragment comes first, and is the whole.
    sort_by_key(&mut pieces, |piece| piece.0);
    let (mut out, mut covered) = (Data::default(), 0u64);
    for (fragment, piece) in pieces {
        let Some((offset, size)) = fragment else { return Some(piece) };
        let Some(gap) = offset.checked_sub(covered) else { continue };
        end_piece(&mut out, gap);
        out.append(&piece.bytes, 0, &piece.references);
        end_piece(&mut out, size);
        covered = offset.checked_add(size)?;
    }
    (covered > 0).then_some(out)
}

fn end_piece(out: &mut Data, bits: u64) {
    if !bits.is_multiple_of(8) {
        out.bytes.push(DW_OP_bit_piece.0);
        out.unsigned(bits);
        out.unsigned(0);
    } else if bits > 0 {
        out.bytes.push(DW_OP_piece.0);
        out.unsigned(bits / 8);
    }
}

fn encode_part((origin, mut operations): Part) -> Option<(Option<(u64, u64)>, Data)> {
    let mut out = Data::default();
    match origin {
        Origin::Frame(FramePlace { register, offset }) => {
            out.bytes.push(DW_OP_breg0.0 + register);
            out.signed(offset);
        }
        Origin::Symbol(symbol) => {
            out.bytes.push(DW_OP_addr.0);
            out.address(Place::Symbol(symbol));
        }
        Origin::ThreadLocal(symbol) => {
            out.bytes.push(DW_OP_const8u.0);
            out.refer(Place::Symbol(symbol), Base::ThreadBlock, ADDRESS_SIZE);
            out.bytes.push(DW_OP_GNU_push_tls_address.0);
        }
        Origin::Nothing if matches!(opcode(*operations.first()?)?, DW_OP_constu | DW_OP_consts) => {}
        Origin::Nothing => return None,
    }
    loop {
        let (operation, rest) = match *operations {
            [] => return Some((None, out)),
            [FRAGMENT, offset, size] => return Some((Some((offset, size)), out)),
            [operation, ref rest @ ..] => (opcode(operation)?, rest),
        };
        operations = rest;
        out.bytes.push(operation.0);
        match operation {
            DW_OP_constu | DW_OP_plus_uconst => out.unsigned(*operations.split_off_first()?),
            DW_OP_consts => out.signed(*operations.split_off_first()? as i64),
            DW_OP_deref_size => out.fixed(*operations.split_off_first()?, 1),
            DW_OP_deref | DW_OP_plus | DW_OP_minus | DW_OP_mul | DW_OP_and | DW_OP_or | DW_OP_stack_value => {}
            _ => return None,
        }
    }
}

fn opcode(operation: u64) -> Option<DwOp> {
    operation.try_into().ok().map(DwOp)
}
