//! The preprocessor's definitions. Both versions' sections have the same records, and DWARF 5's has a header.

use gimli::constants::*;
use gisel_mir::debug::{Field, Kind, Node};
use rustc_hash::FxHashSet;

use super::data::Data;
use super::unit::Unit;
use crate::object::Place;

/// The header names a line table.
const HAS_LINE_TABLE: u8 = 2;

impl Unit<'_, '_> {
    /// This numbers files, so it comes before the line table.
    pub fn macro_records(&mut self) -> Vec<u8> {
        let (mut out, mut seen) = (Data::default(), FxHashSet::default());
        let mut open = vec![self.node.get(Field::Macros).elements()];
        while let Some(list) = open.last_mut() {
            let Some(node): Option<Node> = list.next() else {
                open.pop();
                out.bytes.extend((!open.is_empty()).then_some(DW_MACRO_end_file.0));
                continue;
            };
            // Damaged input can make a file include itself.
            if node.kind() == Kind::MacroFile && seen.insert(node.id) {
                out.bytes.push(DW_MACRO_start_file.0);
                out.unsigned(node.number(Field::Line));
                out.unsigned(self.shared.files.number(node.get(Field::File)).into());
                open.push(node.get(Field::Nodes).elements());
            } else if node.kind() == Kind::Macro {
                let is_removed = node.number(Field::MacroType) == DW_MACRO_undef.0.into();
                out.bytes.push(if is_removed { DW_MACRO_undef.0 } else { DW_MACRO_define.0 });
                out.unsigned(node.number(Field::Line));
                let words =
                    [node.get(Field::Name).text(), if is_removed { b"" } else { b" " }, node.get(Field::Value).text()];
                out.bytes.extend(words.into_iter().flatten().filter(|&&byte| byte != 0).chain(&[0]));
            }
        }
        out.bytes
    }

    /// The open entry is the unit's.
    pub fn add_macros(&mut self, records: &[u8], line_table: Place) {
        if records.is_empty() {
            return;
        }
        let mut out = Data::default();
        if self.shared.version >= 5 {
            out.fixed(5, 2);
            out.bytes.push(HAS_LINE_TABLE);
            if self.is_split { out.fixed(0, 4) } else { out.section_offset(line_table) }
        }
        out.bytes.extend(records.iter().chain(&[0]));
        let (name, section) =
            self.standard_or_gnu((DW_AT_macros, ".debug_macro"), (DW_AT_macro_info, ".debug_macinfo"));
        match self.place(section, out) {
            Some(table) => self.tree.section_offset(name, table, 0),
            None => self.tree.own_offset(name, 0),
        }
    }
}
