//! Line tables. An object gets one for each unit. Assembly text gets directives, from which the assembler makes one.

use std::fmt::{self, Write};

use gimli::constants::*;
use gisel_mir::Symbol;
use gisel_mir::debug::{Field, Node, NodeId};
use rustc_hash::FxHashMap;

use super::ADDRESS_SIZE;
use super::data::Data;
use super::sequences::{FIRST_SPECIAL, LINE_BASE, LINE_RANGE, OPERAND_COUNTS, Row};
use crate::assembly::Literal;
use crate::names::LabelName;
use crate::{Code, CodeLabel};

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
    /// Each with the number of its file.
    pub(super) rows: FxHashMap<Symbol, Vec<(u32, Row)>>,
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
        for (file, row) in self.rows.get(&code.symbol).into_iter().flatten() {
            if row.label != CodeLabel::START {
                let label = format!("{}:\n", LabelName(code.symbol, row.label));
                let passed;
                (passed, rest) = rest.split_at(rest.find(&label).map_or(0, |start| start + label.len()));
                out.push_str(passed);
            }
            let Row { line, column, .. } = row;
            let prologue = if row.ends_prologue { " prologue_end" } else { "" };
            writeln!(out, "\t.loc {file} {line} {column}{prologue} is_stmt {}", u8::from(row.is_statement))?;
        }
        out.write_str(rest)
    }
}
