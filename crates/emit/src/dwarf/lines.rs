//! Line tables. An object gets one for each unit. Assembly text gets directives, from which the assembler makes one.

use std::fmt::{self, Write};

use gimli::constants::*;
use gisel_mir::Symbol;
use gisel_mir::debug::{Field, Metadata, Node, NodeId};
use rustc_hash::FxHashMap;

use super::ADDRESS_SIZE;
use super::data::Data;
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
/// A [`Field::ChecksumKind`].
const MD5: u64 = 1;

pub struct File {
    pub path: Vec<u8>,
    md5: Option<u128>,
}

/// The source files of one table.
#[derive(Default)]
pub struct Files {
    /// Relative paths start here.
    pub directory: Vec<u8>,
    /// The number of the unit's own file, which comes first.
    pub first: u32,
    list: Vec<File>,
    by_path: FxHashMap<Vec<u8>, u32>,
    by_node: FxHashMap<NodeId, u32>,
    latest: Option<(NodeId, u32)>,
}

impl Files {
    #[inline]
    pub fn number(&mut self, file: Node) -> u32 {
        match self.latest {
            Some((known, number)) if known == file.id => number,
            _ => {
                let number = self.look_up(file);
                self.latest = Some((file.id, number));
                number
            }
        }
    }

    #[inline(never)]
    fn look_up(&mut self, file: Node) -> u32 {
        *self.by_node.entry(file.id).or_insert_with(|| {
            let (directory, name) = (file.get(Field::Directory).text(), file.get(Field::Filename).text());
            let mut path = match name {
                [] => b"<unknown>".to_vec(),
                _ if name[0] == b'/' || directory.is_empty() || directory == self.directory => name.to_vec(),
                _ => [directory, b"/", name].concat(),
            };
            if let Some([b'/', relative @ ..]) =
                path.strip_prefix(&self.directory[..]).filter(|_| !self.directory.is_empty())
            {
                path = relative.to_vec();
            }
            // A zero would end the table.
            path.iter_mut().filter(|byte| **byte == 0).for_each(|byte| *byte = b'?');
            *self.by_path.entry(path).or_insert_with_key(|path| {
                let digits = str::from_utf8(file.get(Field::Checksum).text()).ok();
                let digits = digits.filter(|_| file.number(Field::ChecksumKind) == MD5);
                self.list
                    .push(File { path: path.clone(), md5: digits.and_then(|it| u128::from_str_radix(it, 16).ok()) });
                self.first + self.list.len() as u32 - 1
            })
        })
    }

    /// Ends the table.
    pub fn take(&mut self) -> Vec<File> {
        std::mem::take(self).list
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

/// Gives each row of a function to `receive`.
#[inline(always)]
pub fn rows(code: &Code, source: &CodeDebug, metadata: &Metadata, files: &mut Files, mut receive: impl FnMut(Row)) {
    let mut file = files.number(metadata.node(source.subprogram).get(Field::File));
    // The last scope, the last line that was not zero, and the last row's position.
    let (mut scope, mut statement, mut position) = (source.subprogram, (0, 0), (u32::MAX, 0, 0));
    if code.offset_of(source.rows.first().map_or(CodeLabel::END, |row| row.0)) > 0 {
        let line = metadata.node(scope).number(Field::ScopeLine) as u32;
        (statement, position) = ((file, line), (file, line, 0));
        receive(Row { label: CodeLabel::START, file, line, column: 0, is_statement: line != 0, ends_prologue: false });
    }
    let mut is_in_body = false;
    for &(label, location) in &source.rows {
        if std::mem::replace(&mut scope, location.scope) != scope {
            file = files.number(metadata.node(scope).get(Field::File));
        }
        let (line, column) = (location.line, location.column.min(u16::MAX.into()));
        let ends_prologue = !is_in_body && line != 0;
        is_in_body |= ends_prologue;
        let is_statement =
            line != 0 && (std::mem::replace(&mut statement, (file, line)) != (file, line) || ends_prologue);
        if std::mem::replace(&mut position, (file, line, column)) != position || ends_prologue {
            receive(Row { label, file, line, column, is_statement, ends_prologue });
        }
    }
}

/// Appends the sequence of one function to a line program.
pub fn encode(code: &Code, source: &CodeDebug, metadata: &Metadata, files: &mut Files, out: &mut Data) {
    if code.bytes.is_empty() {
        return;
    }
    out.bytes.extend([0, 1 + ADDRESS_SIZE, DW_LNE_set_address.0]);
    out.address(Place::Code(code.symbol, CodeLabel::START));
    let mut state =
        Row { label: CodeLabel::START, file: 1, line: 1, column: 0, is_statement: true, ends_prologue: false };
    let mut offset = 0;
    let set = |out: &mut Data, opcode: DwLns, value: u64| {
        out.bytes.push(opcode.0);
        out.unsigned(value);
    };
    rows(
        code,
        source,
        metadata,
        files,
        #[inline(always)]
        |row| {
            if row.file != state.file {
                set(out, DW_LNS_set_file, row.file.into());
            }
            if row.column != state.column {
                set(out, DW_LNS_set_column, row.column.into());
            }
            if row.is_statement != state.is_statement {
                out.bytes.push(DW_LNS_negate_stmt.0);
            }
            if row.ends_prologue {
                out.bytes.push(DW_LNS_set_prologue_end.0);
            }
            let mut lines = i64::from(row.line) - i64::from(state.line);
            if !(LINE_BASE..LINE_BASE + LINE_RANGE as i64).contains(&lines) {
                out.bytes.push(DW_LNS_advance_line.0);
                out.signed(std::mem::take(&mut lines));
            }
            let bytes = code.offset_of(row.label) - offset;
            offset += bytes;
            let in_place = FIRST_SPECIAL + (lines - LINE_BASE) as u64;
            let special = u8::try_from(in_place + LINE_RANGE * u64::from(bytes)).unwrap_or_else(|_| {
                set(out, DW_LNS_advance_pc, bytes.into());
                in_place as u8
            });
            out.bytes.push(special);
            state = row;
        },
    );
    set(out, DW_LNS_advance_pc, (code.offset_of(CodeLabel::END) - offset).into());
    out.bytes.extend([0, 1, DW_LNE_end_sequence.0]);
}

/// What goes before a line program. It ends the table of files.
pub fn header(version: u16, files: &mut Files, program_size: usize) -> Data {
    let mut out = Data::default();
    out.fixed(0, 4);
    out.fixed(version.into(), 2);
    if version >= 5 {
        out.bytes.extend([ADDRESS_SIZE, 0]);
    }
    let header = out.bytes.len();
    out.fixed(0, 4);
    // Addresses count bytes, an instruction is one operation, and rows start as statements.
    out.bytes.extend(&[1, 1, 1][usize::from(version < 4)..]);
    out.bytes.extend([LINE_BASE as u8, LINE_RANGE as u8, FIRST_SPECIAL as u8]);
    out.bytes.extend(OPERAND_COUNTS);
    if version >= 5 {
        let directory = std::mem::take(&mut files.directory);
        describe_files(&directory, &files.take(), &mut out);
    } else {
        // Paths are whole, so the list of directories is empty. No file has a time or a size.
        out.bytes.push(0);
        files.take().iter().for_each(|file| out.bytes.extend(file.path.iter().chain(&[0; 4])));
        out.bytes.push(0);
    }
    out.patch_length(header);
    out.patch(0, (out.bytes.len() + program_size - 4) as u32);
    out
}

/// DWARF 5 numbers from zero, with the unit's own directory and file first.
fn describe_files(directory: &[u8], files: &[File], out: &mut Data) {
    let [path, string] = [DW_LNCT_path.0 as u8, DW_FORM_string.0 as u8];
    out.bytes.extend([1, path, string, 1]);
    out.bytes.extend(directory.iter().filter(|&&byte| byte != 0).chain(&[0]));
    let has_checksums = files.iter().all(|file| file.md5.is_some());
    out.bytes.extend([
        2 + u8::from(has_checksums),
        path,
        string,
        DW_LNCT_directory_index.0 as u8,
        DW_FORM_udata.0 as u8,
    ]);
    if has_checksums {
        out.bytes.extend([DW_LNCT_MD5.0 as u8, DW_FORM_data16.0 as u8]);
    }
    out.unsigned(files.len() as u64);
    for file in files {
        out.bytes.extend(file.path.iter().chain(&[0, 0]));
        out.bytes.extend(file.md5.filter(|_| has_checksums).into_iter().flat_map(u128::to_be_bytes));
    }
}

/// The line table as assembly text gives it.
#[derive(Default)]
pub struct ListedLines {
    pub(super) files: Vec<Vec<u8>>,
    pub(super) rows: FxHashMap<Symbol, Vec<Row>>,
    /// The assembler is to write `.debug_frame` too.
    pub(super) repeats_frames: bool,
}

impl ListedLines {
    pub fn write_files(&self, out: &mut String) -> fmt::Result {
        if self.repeats_frames {
            writeln!(out, "\t.cfi_sections .eh_frame, .debug_frame")?;
        }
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
