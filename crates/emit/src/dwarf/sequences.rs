//! One function's rows of a line table.

use std::mem::replace;

use gimli::constants::*;
use gisel_mir::debug::{Field, Metadata, NodeId};
use smallvec::SmallVec;

use super::ADDRESS_SIZE;
use super::data::Data;
use super::outline::Positions;
use crate::object::Place;
use crate::unwind::{push_signed, push_unsigned};
use crate::{Code, CodeLabel};

/// A special opcode advances the line by one of `LINE_RANGE` steps from `LINE_BASE` on, and the address too.
pub const LINE_BASE: i64 = -5;
pub const LINE_RANGE: u64 = 14;
/// How many operands each standard opcode has.
pub const OPERAND_COUNTS: [u8; 12] = [0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];
pub const FIRST_SPECIAL: u64 = OPERAND_COUNTS.len() as u64 + 1;

#[derive(Debug, Clone, Copy)]
pub struct Row {
    pub label: CodeLabel,
    pub file: NodeId,
    pub line: u32,
    pub column: u32,
    /// A breakpoint on its line belongs here.
    pub is_statement: bool,
    pub ends_prologue: bool,
}

/// One function's part of a table.
#[derive(Debug, Clone)]
pub enum Lines {
    Encoded(Sequence),
    /// For assembly text.
    Listed(Vec<Row>),
}

impl Default for Lines {
    fn default() -> Lines {
        Lines::Encoded(Sequence::default())
    }
}

impl Lines {
    pub fn new(code: &Code, subprogram: NodeId, positions: &Positions, metadata: &Metadata) -> Lines {
        let is_for_assembler = !code.listing().is_empty();
        if !is_for_assembler {
            return Lines::Encoded(Sequence::new(code, subprogram, positions, metadata));
        }
        let mut listed = Vec::new();
        rows(code, subprogram, positions, metadata, |row| listed.push(row));
        Lines::Listed(listed)
    }
}

/// Gives each row of a function to `receive`.
#[inline(always)]
fn rows(code: &Code, subprogram: NodeId, positions: &Positions, metadata: &Metadata, mut receive: impl FnMut(Row)) {
    let mut file = metadata.node(subprogram).id_of(Field::File);
    // The last scope, the last line that was not zero, and the last row's position.
    let (mut scope, mut statement, mut position) = (subprogram, (NodeId::NULL, 0), (NodeId(u32::MAX), 0, 0));
    if code.offset_of(positions.first().map_or(CodeLabel::END, |row| row.0)) > 0 {
        let line = metadata.node(scope).number(Field::ScopeLine) as u32;
        (statement, position) = ((file, line), (file, line, 0));
        receive(Row { label: CodeLabel::START, file, line, column: 0, is_statement: line != 0, ends_prologue: false });
    }
    let mut is_in_body = false;
    for &(label, location) in positions {
        if replace(&mut scope, location.scope) != scope {
            file = metadata.node(scope).id_of(Field::File);
        }
        let (line, column) = (location.line, location.column.min(u16::MAX.into()));
        let ends_prologue = !is_in_body && line != 0;
        is_in_body |= ends_prologue;
        let is_statement = line != 0 && (replace(&mut statement, (file, line)) != (file, line) || ends_prologue);
        if replace(&mut position, (file, line, column)) != position || ends_prologue {
            receive(Row { label, file, line, column, is_statement, ends_prologue });
        }
    }
}

/// The program for one function, but for its address and the numbers of its files, which only its unit knows.
#[derive(Debug, Clone, Default)]
pub struct Sequence {
    bytes: Vec<u8>,
    /// Each with where among the bytes it begins to hold.
    files: SmallVec<[(u32, NodeId); 2]>,
}

impl Sequence {
    fn new(code: &Code, subprogram: NodeId, positions: &Positions, metadata: &Metadata) -> Sequence {
        let (mut out, mut files) = (Vec::with_capacity(4 * positions.len() + 16), SmallVec::new());
        let (mut line, mut column, mut is_statement, mut offset) = (1, 0, true, 0);
        rows(
            code,
            subprogram,
            positions,
            metadata,
            #[inline(always)]
            |row| {
                if files.last().is_none_or(|&(_, file)| file != row.file) {
                    files.push((out.len() as u32, row.file));
                }
                if replace(&mut column, row.column) != row.column {
                    set(&mut out, DW_LNS_set_column, row.column);
                }
                if replace(&mut is_statement, row.is_statement) != row.is_statement {
                    out.push(DW_LNS_negate_stmt.0);
                }
                if row.ends_prologue {
                    out.push(DW_LNS_set_prologue_end.0);
                }
                let mut lines = i64::from(row.line) - i64::from(replace(&mut line, row.line));
                if !(LINE_BASE..LINE_BASE + LINE_RANGE as i64).contains(&lines) {
                    out.push(DW_LNS_advance_line.0);
                    push_signed(&mut out, std::mem::take(&mut lines));
                }
                let bytes = code.offset_of(row.label) - offset;
                offset += bytes;
                let in_place = FIRST_SPECIAL + (lines - LINE_BASE) as u64;
                let special = u8::try_from(in_place + LINE_RANGE * u64::from(bytes)).unwrap_or_else(|_| {
                    set(&mut out, DW_LNS_advance_pc, bytes);
                    in_place as u8
                });
                out.push(special);
            },
        );
        set(&mut out, DW_LNS_advance_pc, code.offset_of(CodeLabel::END) - offset);
        out.extend([0, 1, DW_LNE_end_sequence.0]);
        Sequence { bytes: out, files }
    }

    pub fn append_to(&self, program: &mut Data, code: &Code, mut number_of: impl FnMut(NodeId) -> u32) {
        if code.bytes.is_empty() {
            return;
        }
        program.bytes.extend([0, 1 + ADDRESS_SIZE, DW_LNE_set_address.0]);
        program.address(Place::Code(code.symbol, CodeLabel::START));
        let (mut copied, mut number) = (0, 1);
        for &(start, file) in &self.files {
            program.bytes.extend_from_slice(&self.bytes[replace(&mut copied, start as usize)..start as usize]);
            if replace(&mut number, number_of(file)) != number {
                set(&mut program.bytes, DW_LNS_set_file, number);
            }
        }
        program.bytes.extend_from_slice(&self.bytes[copied..]);
    }
}

#[inline]
fn set(out: &mut Vec<u8>, opcode: DwLns, value: u32) {
    out.push(opcode.0);
    push_unsigned(out, value.into());
}
