//! Expressions that say where a variable is.

use gimli::constants::*;
use gisel_mir::Symbol;
use gisel_mir::debug::{DW_OP_FRAGMENT, Operator};
use gisel_mir::module::SymbolKind;
use gisel_mir::sort::sort_by_key;

use super::ADDRESS_SIZE;
use super::data::Data;
use super::tables::Addresses;
use super::unit::Unit;
use crate::code_debug::FramePlace;
use crate::object::{Base, Place};
use crate::{Object, Op};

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

impl Unit<'_, '_> {
    /// The location of a variable that never moves, with its size if that is known. `None` if it is nowhere, or if
    /// DWARF lacks one of the operations.
    pub fn fixed_location(&mut self, parts: &[Part], bits: Option<u64>) -> Option<Data> {
        let mut pieces: Vec<_> = parts.iter().filter_map(|&part| self.encode_part(part)).collect();
        // A part without a fragment comes first, and is the whole.
        sort_by_key(&mut pieces, |piece| piece.0);
        let (mut out, mut covered) = (Data::default(), 0u64);
        for (fragment, piece) in pieces {
            let Some((offset, size)) = fragment else { return Some(piece) };
            let size = size.min(bits.unwrap_or(u64::MAX).saturating_sub(offset));
            if bits == Some(size) {
                return Some(piece);
            }
            let Some(gap) = offset.checked_sub(covered).filter(|_| size > 0) else { continue };
            end_piece(&mut out, gap);
            out.append(&piece.bytes, 0, &piece.references);
            end_piece(&mut out, size);
            covered = offset.checked_add(size)?;
        }
        (covered > 0).then_some(out)
    }

    fn encode_part(&mut self, (origin, operations): Part) -> Option<(Option<(u64, u64)>, Data)> {
        let mut out = Data::default();
        match origin {
            Origin::Frame(FramePlace { register, offset }) => {
                out.bytes.push(DW_OP_breg0.0 + register);
                out.signed(offset);
            }
            Origin::Symbol(symbol) => self.encoder().push_address(symbol, &mut out),
            Origin::ThreadLocal(symbol) => {
                if self.is_split {
                    // gdb 13 lacks DWARF 5's own operation for this.
                    out.bytes.push(DW_OP_GNU_const_index.0);
                    out.unsigned(self.tables.addresses.number(Place::Symbol(symbol), Base::ThreadBlock, 0));
                } else {
                    out.bytes.push(DW_OP_const8u.0);
                    out.refer(Place::Symbol(symbol), Base::ThreadBlock, ADDRESS_SIZE);
                }
                out.bytes.push(DW_OP_GNU_push_tls_address.0);
            }
            Origin::Nothing if matches!(opcode(*operations.first()?)?, DW_OP_constu | DW_OP_consts) => {}
            Origin::Nothing => return None,
        }
        append_operations(operations, out)
    }

    #[inline]
    pub fn can_express(&self, ops: &[Op]) -> bool {
        ops.iter().all(|&op| !matches!(op, Op::Symbol(symbol) if !has_address(self.object, symbol)))
    }

    fn encoder(&mut self) -> Encoder<'_> {
        Encoder { version: self.shared.version, is_split: self.is_split, addresses: &mut self.tables.addresses }
    }

    /// Gives the open entry an expression that [`Self::can_express`] allows.
    pub fn add_expression(&mut self, name: DwAt, ops: &[Op]) {
        let (version, is_split, addresses) = (self.shared.version, self.is_split, &mut self.tables.addresses);
        Encoder { version, is_split, addresses }.counted(ops, self.tree.expression_field(name));
    }
}

/// Whether the debug information may name the symbol. It must not ask the linker for one that the code does not.
fn has_address(object: &Object, symbol: Symbol) -> bool {
    object.module.symbols.get(symbol.index()).is_some_and(|data| {
        matches!(data.kind, SymbolKind::Function(_) | SymbolKind::Variable(_))
            && data.thread_local.is_none()
            && !data.is_excluded
            && object.definition(symbol).is_some()
    })
}

/// Writes expressions for one unit.
pub struct Encoder<'a> {
    pub version: u16,
    pub is_split: bool,
    pub addresses: &'a mut Addresses,
}

impl Encoder<'_> {
    fn push_address(&mut self, symbol: Symbol, out: &mut Data) {
        if self.is_split || self.version >= 5 {
            out.bytes.push(if self.version >= 5 { DW_OP_addrx.0 } else { DW_OP_GNU_addr_index.0 });
            out.unsigned(self.addresses.number(Place::Symbol(symbol), Base::Zero, 0));
        } else {
            out.bytes.push(DW_OP_addr.0);
            out.address(Place::Symbol(symbol));
        }
    }

    /// With its length before it.
    #[inline]
    pub fn counted(&mut self, ops: &[Op], out: &mut Data) {
        if let [Op::Register(number @ ..32)] = ops {
            return out.bytes.extend_from_slice(&[1, DW_OP_reg0.0 + number]);
        }
        let at = out.bytes.len();
        out.bytes.push(0);
        self.expression(ops, out);
        out.patch_short_length(at);
    }

    pub fn expression(&mut self, mut ops: &[Op], out: &mut Data) {
        while let Some(&op) = ops.split_off_first() {
            match op {
                Op::Register(number @ ..32) => out.bytes.push(DW_OP_reg0.0 + number),
                Op::Register(number) => out.bytes.extend([DW_OP_regx.0, number]),
                Op::Offset(number, offset) => {
                    out.bytes.push(DW_OP_breg0.0 + number);
                    out.signed(offset);
                }
                Op::FromCaller(offset) => {
                    out.bytes.push(DW_OP_fbreg.0);
                    out.signed(offset);
                }
                Op::Entry(number) => {
                    let operation = if self.version >= 5 { DW_OP_entry_value } else { DW_OP_GNU_entry_value };
                    out.bytes.extend([operation.0, 1, DW_OP_reg0.0 + number]);
                }
                Op::Symbol(symbol) => self.push_address(symbol, out),
                Op::Number(number @ 0..) if ops.first() == Some(&Op::Apply(Operator::Add)) => {
                    ops = &ops[1..];
                    out.bytes.push(DW_OP_plus_uconst.0);
                    out.unsigned(number as u64);
                }
                Op::Number(number @ 0..32) => out.bytes.push(DW_OP_lit0.0 + number as u8),
                Op::Number(number @ 0..) => {
                    out.bytes.push(DW_OP_constu.0);
                    out.unsigned(number as u64);
                }
                Op::Number(number) => {
                    out.bytes.push(DW_OP_consts.0);
                    out.signed(number);
                }
                Op::Apply(operator) => out.bytes.push(operator as u8),
                Op::Load(ADDRESS_SIZE) => out.bytes.push(DW_OP_deref.0),
                Op::Load(bytes) => out.bytes.extend([DW_OP_deref_size.0, bytes]),
                Op::Value => out.bytes.push(DW_OP_stack_value.0),
                Op::Piece(bits) => end_piece(out, bits.into()),
            }
        }
    }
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

/// Adds the IR's operations, and gives their fragment too.
fn append_operations(mut operations: &[u64], mut out: Data) -> Option<(Option<(u64, u64)>, Data)> {
    loop {
        let (operation, rest) = match *operations {
            [] => return Some((None, out)),
            [DW_OP_FRAGMENT, offset, size] => return Some((Some((offset, size)), out)),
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
