//! Line tables. An object gets one for each unit. Assembly text gets directives, from which the assembler makes one.

use std::fmt::{self, Write};

use gimli::constants::*;
use gisel_mir::Symbol;
use gisel_mir::debug::{Field, Location, Metadata, Node, NodeId};
use rustc_hash::FxHashMap;

use super::data::Data;
use super::{ADDRESS_SIZE, VERSION};
use crate::assembly::Literal;
use crate::code_debug::CodeDebug;
use crate::names::LabelName;
use crate::object::Place;
use crate::{Code, CodeLabel};

/// A special opcode advances the line by one of `LINE_RANGE` steps from `LINE_BASE` on, and the address too.
const LINE_BASE: i64 = -5;
const LINE_RANGE: u64 = 14;
/// How many operands each standard opcode has.
const OPERAND_COUNTS: [u8; 12] = [0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];
const FIRST_SPECIAL: u64 = OPERAND_COUNTS.len() as u64 + 1;

/// The source files of one table, numbered from one.
#[derive(Default)]
pub struct Files {
    /// Relative paths start here.
    pub directory: Vec<u8>,
    paths: Vec<Vec<u8>>,
    by_path: FxHashMap<Vec<u8>, u32>,
    by_node: FxHashMap<NodeId, u32>,
}

impl Files {
    pub fn number(&mut self, file: Node) -> u32 {
        *self.by_node.entry(file.id).or_insert_with(|| {
            let (directory, name) = (file.get(Field::Directory).text(), file.get(Field::Filename).text());
            let mut path = match name {
                [] => b"<unknown>".to_vec(),
                _ if name[0] == b'/' || directory.is_empty() || directory == self.directory => name.to_vec(),
                _ => [directory, b"/", name].concat(),
            };
            // A zero would end the table.
            path.iter_mut().filter(|byte| **byte == 0).for_each(|byte| *byte = b'?');
            *self.by_path.entry(path).or_insert_with_key(|path| {
                self.paths.push(path.clone());
                self.paths.len() as u32
            })
        })
    }

    /// Ends the table.
    pub fn take_paths(&mut self) -> Vec<Vec<u8>> {
        std::mem::take(self).paths
    }
}

#[derive(Clone, Copy)]
pub struct Row {
    label: CodeLabel,
    file: u32,
    line: u32,
    column: u32,
    /// A breakpoint on its line belongs here.
    is_statement: bool,
    ends_prologue: bool,
}

pub fn rows(code: &Code, source: &CodeDebug, metadata: &Metadata, files: &mut Files) -> Vec<Row> {
    let line = metadata.node(source.subprogram).number(Field::ScopeLine) as u32;
    let opening = (CodeLabel::START, Location { line, scope: source.subprogram, ..Location::default() });
    let has_prologue = code.offset_of(source.rows.first().map_or(CodeLabel::END, |row| row.0)) > 0;
    let (mut rows, mut is_in_body) = (Vec::<Row>::with_capacity(source.rows.len() + 1), false);
    // The last scope with its file, and the last line that was not zero.
    let (mut scope, mut statement) = (None, (0, 0));
    for &(label, location) in has_prologue.then_some(&opening).into_iter().chain(&source.rows) {
        let file = match scope {
            Some((known, file)) if known == location.scope => file,
            _ => files.number(metadata.node(location.scope).get(Field::File)),
        };
        scope = Some((location.scope, file));
        let (line, column) = (location.line, location.column.min(u16::MAX.into()));
        let ends_prologue = !is_in_body && line != 0 && label != CodeLabel::START;
        is_in_body |= ends_prologue;
        let is_statement =
            line != 0 && (std::mem::replace(&mut statement, (file, line)) != (file, line) || ends_prologue);
        if ends_prologue || rows.last().is_none_or(|last| (last.file, last.line, last.column) != (file, line, column)) {
            rows.push(Row { label, file, line, column, is_statement, ends_prologue });
        }
    }
    rows
}

/// Appends the sequence of one function to a line program.
pub fn encode(code: &Code, rows: &[Row], out: &mut Data) {
    if rows.is_empty() {
        return;
    }
    out.bytes.extend([0, 1 + ADDRESS_SIZE, DW_LNE_set_address.0]);
    out.address(Place::Code(code.symbol, CodeLabel::START));
    let mut state =
        Row { label: CodeLabel::START, file: 1, line: 1, column: 0, is_statement: true, ends_prologue: false };
    let set = |out: &mut Data, opcode: DwLns, value: u64| {
        out.bytes.push(opcode.0);
        out.unsigned(value);
    };
    for row in rows {
        if row.file != state.file {
            set(out, DW_LNS_set_file, row.file.into());
        }
        if row.column != state.column {
            set(out, DW_LNS_set_column, row.column.into());
        }
        out.bytes.extend((row.is_statement != state.is_statement).then_some(DW_LNS_negate_stmt.0));
        out.bytes.extend(row.ends_prologue.then_some(DW_LNS_set_prologue_end.0));
        let mut lines = i64::from(row.line) - i64::from(state.line);
        if !(LINE_BASE..LINE_BASE + LINE_RANGE as i64).contains(&lines) {
            out.bytes.push(DW_LNS_advance_line.0);
            out.signed(std::mem::take(&mut lines));
        }
        let bytes = u64::from(code.offset_of(row.label) - code.offset_of(state.label));
        let in_place = FIRST_SPECIAL + (lines - LINE_BASE) as u64;
        let special = u8::try_from(in_place + LINE_RANGE * bytes).unwrap_or_else(|_| {
            set(out, DW_LNS_advance_pc, bytes);
            in_place as u8
        });
        out.bytes.push(special);
        state = *row;
    }
    set(out, DW_LNS_advance_pc, (code.offset_of(CodeLabel::END) - code.offset_of(state.label)).into());
    out.bytes.extend([0, 1, DW_LNE_end_sequence.0]);
}

pub fn table(paths: &[Vec<u8>], program: &Data) -> Data {
    let mut out = Data::default();
    out.fixed(0, 4);
    out.fixed(VERSION.into(), 2);
    let header = out.bytes.len();
    out.fixed(0, 4);
    // Addresses count bytes, an instruction is one operation, and rows start as statements.
    out.bytes.extend([1, 1, 1, LINE_BASE as u8, LINE_RANGE as u8, FIRST_SPECIAL as u8]);
    out.bytes.extend(OPERAND_COUNTS);
    // Paths are whole, so the list of directories is empty. No file has a time or a size.
    out.bytes.push(0);
    paths.iter().for_each(|path| out.bytes.extend(path.iter().chain(&[0; 4])));
    out.bytes.push(0);
    out.patch_length(header);
    out.append(&program.bytes, 0, &program.references);
    out.patch_length(0);
    out
}

/// The line table as assembly text gives it.
#[derive(Default)]
pub struct ListedLines {
    pub(super) files: Vec<Vec<u8>>,
    pub(super) rows: FxHashMap<Symbol, Vec<Row>>,
}

impl ListedLines {
    pub fn write_files(&self, out: &mut String) -> fmt::Result {
        self.files.iter().zip(1..).try_for_each(|(path, number)| writeln!(out, "\t.file {number} {}", Literal(path)))
    }

    /// Writes a function's instructions, with a directive after the label of each row.
    pub fn write_listing(&self, code: &Code, out: &mut String) -> fmt::Result {
        let mut rest = code.listing();
        for row in self.rows.get(&code.symbol).into_iter().flatten() {
            if row.label != CodeLabel::START {
                let label = format!("{}:\n", LabelName(code.symbol, row.label));
                let passed;
                (passed, rest) = rest.split_at(rest.find(&label).map_or(0, |start| start + label.len()));
                out.push_str(passed);
            }
            let Row { file, line, column, .. } = row;
            let prologue = if row.ends_prologue { " prologue_end" } else { "" };
            writeln!(out, "\t.loc {file} {line} {column}{prologue} is_stmt {}", u8::from(row.is_statement))?;
        }
        out.write_str(rest)
    }
}
