//! The tables that a unit's entries point into: strings, addresses, and lists of ranges and of locations.
//!
//! DWARF 5 numbers their items. DWARF 4 gives offsets, unless the unit is split off, where GNU's forms number some.

use gimli::constants::*;
use rustc_hash::FxHashMap;

use super::data::{Data, Span};
use super::location::Encoder;
use super::strings::StringId;
use super::unit::Unit;
use super::{ADDRESS_SIZE, Shared};
use crate::Op;
use crate::object::{Base, Place, Reference};

/// The bytes before the first item of DWARF 5's tables of strings and addresses, and of its lists.
const TABLE_HEADER: i64 = 8;
const LISTS_HEADER: i64 = 12;
const STRING_OFFSETS: &str = ".debug_str_offsets";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ListKind {
    Ranges,
    Locations,
}

impl ListKind {
    fn section(self, version: u16) -> &'static str {
        match (self, version) {
            (ListKind::Ranges, 5..) => ".debug_rnglists",
            (ListKind::Ranges, _) => ".debug_ranges",
            (ListKind::Locations, 5..) => ".debug_loclists",
            (ListKind::Locations, _) => ".debug_loc",
        }
    }
}

#[derive(Default)]
struct Lists {
    data: Data,
    starts: Vec<u32>,
    /// An empty piece, which the lists will follow.
    origin: Option<Place>,
}

#[derive(Default)]
pub struct Tables {
    /// The strings of a unit that is split off.
    split_strings: Vec<u8>,
    pub addresses: Addresses,
    lists: [Lists; 2],
}

#[derive(Default)]
pub struct Addresses {
    numbers: FxHashMap<(Place, Base, i64), u32>,
    data: Data,
    /// Every list of a function asks for its start.
    latest: Option<((Place, Base, i64), u32)>,
}

impl Addresses {
    #[inline]
    pub fn number(&mut self, target: Place, base: Base, addend: i64) -> u64 {
        match self.latest {
            Some((known, number)) if known == (target, base, addend) => number.into(),
            _ => self.look_up(target, base, addend).into(),
        }
    }

    fn look_up(&mut self, target: Place, base: Base, addend: i64) -> u32 {
        let number = *self.numbers.entry((target, base, addend)).or_insert_with(|| {
            let offset = self.data.bytes.len() as u64;
            self.data.references.push(Reference { offset, size: ADDRESS_SIZE, target, base, addend });
            self.data.fixed(0, ADDRESS_SIZE);
            (offset / u64::from(ADDRESS_SIZE)) as u32
        });
        self.latest = Some(((target, base, addend), number));
        number
    }
}

/// What DWARF 5 puts before a table. `fields` follow the version.
fn header(fields: &[u8], table: &Data) -> Data {
    let mut out = Data::default();
    out.fixed((2 + fields.len() + table.bytes.len()) as u64, 4);
    out.fixed(5, 2);
    out.bytes.extend(fields);
    out
}

impl Unit<'_, '_> {
    pub fn text(&mut self, name: DwAt, id: StringId) {
        if self.shared.version < 5 && !self.is_split {
            return self.unnumbered_text(name, id);
        }
        let (Shared { string_offsets, strings, .. }, split_strings) =
            (&mut *self.shared, &mut self.tables.split_strings);
        let next = string_offsets.bytes.len() as u32 / 4;
        let number = strings.number(id, next);
        if number == next && self.is_split {
            string_offsets.fixed(split_strings.len() as u64, 4);
            split_strings.extend(strings.text(id).iter().chain(&[0]));
        } else if number == next {
            strings.refer(id, self.object, string_offsets);
        }
        let form = if self.shared.version < 5 { DW_FORM_GNU_str_index } else { DW_FORM_strx };
        self.tree.attribute(name, form).unsigned(number.into());
    }

    pub fn unnumbered_text(&mut self, name: DwAt, id: StringId) {
        self.shared.strings.refer(id, self.object, self.tree.attribute(name, DW_FORM_strp));
    }

    pub fn address(&mut self, name: DwAt, place: Place) {
        if self.is_split {
            let number = self.tables.addresses.number(place, Base::Zero, 0);
            let form = if self.shared.version < 5 { DW_FORM_GNU_addr_index } else { DW_FORM_addrx };
            self.tree.attribute(name, form).unsigned(number);
        } else {
            self.tree.attribute(name, DW_FORM_addr).address(place);
        }
    }

    /// Gives the open entry a new list. What is added to lists of that kind goes there.
    fn begin_list(&mut self, kind: ListKind, name: DwAt) {
        let (version, lists) = (self.shared.version, &mut self.tables.lists[kind as usize]);
        let offset = lists.data.bytes.len() as u32;
        if version >= 5 {
            let form = if kind == ListKind::Ranges { DW_FORM_rnglistx } else { DW_FORM_loclistx };
            self.tree.attribute(name, form).unsigned(lists.starts.len() as u64);
        } else if self.is_split {
            self.tree.own_offset(name, offset);
        } else {
            let origin =
                *lists.origin.get_or_insert_with(|| Data::default().place_in(kind.section(version), self.object));
            self.tree.section_offset(name, origin, offset.into());
        }
        lists.starts.push(offset);
    }

    /// Gives the open entry a list of spans of one function, in order, unless there are none. Those of locations have
    /// their expressions.
    #[inline]
    pub fn list<'l>(&mut self, kind: ListKind, name: DwAt, items: impl Iterator<Item = (Span<'l>, &'l [Op])>) {
        let mut items = items.peekable();
        let Some(&(Span { code, .. }, _)) = items.peek() else { return };
        self.begin_list(kind, name);
        let (version, is_for_assembler, whole) = (self.shared.version, self.shared.is_for_assembler, Span::whole(code));
        // gdb 13 ignores a base address in the location lists of a split unit.
        let is_numbered = self.is_split && kind == ListKind::Locations;
        let mut encoder = Encoder { version, is_split: self.is_split, addresses: &mut self.tables.addresses };
        let out = &mut self.tables.lists[kind as usize].data;
        match version {
            _ if is_numbered => {}
            5.. if is_for_assembler => {}
            // The two kinds of list have the same numbers for this entry and for a pair of offsets.
            5.. => {
                out.bytes.push(DW_RLE_base_addressx.0);
                out.unsigned(encoder.addresses.number(whole.start_place(), Base::Zero, 0));
            }
            _ => {
                out.fixed(u64::MAX, ADDRESS_SIZE);
                out.address(whole.start_place());
            }
        }
        for (span, ops) in items {
            if is_numbered {
                out.bytes.push(DW_LLE_startx_length.0);
                out.unsigned(encoder.addresses.number(span.start_place(), Base::Zero, span.start.beyond().into()));
                let length = span.offsets().len() as u64;
                if version >= 5 { out.unsigned(length) } else { out.fixed(length, 4) }
            } else if version < 5 {
                out.length(Span { end: span.start, ..whole }, ADDRESS_SIZE, is_for_assembler);
                out.length(Span { end: span.end, ..whole }, ADDRESS_SIZE, is_for_assembler);
            } else if is_for_assembler {
                out.bytes.push(if kind == ListKind::Ranges { DW_RLE_start_end.0 } else { DW_LLE_start_end.0 });
                out.refer_past(span.start_place(), span.start.beyond().into(), Base::Zero, ADDRESS_SIZE);
                out.refer_past(span.end_place(), span.end.beyond().into(), Base::Zero, ADDRESS_SIZE);
            } else {
                out.bytes.push(DW_RLE_offset_pair.0);
                out.unsigned(span.offsets().start.into());
                out.unsigned(span.offsets().end.into());
            }
            if kind == ListKind::Locations && version >= 5 {
                encoder.counted(ops, out);
            } else if kind == ListKind::Locations {
                let at = out.bytes.len();
                out.fixed(0, 2);
                encoder.expression(ops, out);
                let length = (out.bytes.len() - at - 2) as u16;
                out.bytes[at..at + 2].copy_from_slice(&length.to_le_bytes());
            }
        }
        match version >= 5 || is_numbered {
            true => out.bytes.push(0),
            false => out.bytes.extend_from_slice(&[0; 2 * ADDRESS_SIZE as usize]),
        }
    }

    /// Says which code the open unit covers. Both ends are addresses, so that a range is empty if the linker discards
    /// it.
    pub fn unit_ranges(&mut self, ranges: &[(Place, Place)]) {
        if ranges.is_empty() {
            return;
        }
        let (version, mut list) = (self.shared.version, Data::default());
        for &(start, end) in ranges {
            list.bytes.extend((version >= 5).then_some(DW_RLE_start_end.0));
            list.address(start);
            list.address(end);
        }
        list.bytes
            .extend(&[0; 2 * ADDRESS_SIZE as usize][..if version >= 5 { 1 } else { 2 * usize::from(ADDRESS_SIZE) }]);
        self.tree.attribute(DW_AT_low_pc, DW_FORM_addr).fixed(0, ADDRESS_SIZE);
        if let Some(table) = self.place_table(ListKind::Ranges.section(version), &[ADDRESS_SIZE, 0, 0, 0, 0, 0], list) {
            self.tree.section_offset(DW_AT_ranges, table, if version >= 5 { LISTS_HEADER } else { 0 });
        }
    }

    /// Like [`Self::place`]. In DWARF 5 the table gets a header that ends in `fields`, and the place is the header's.
    fn place_table(&mut self, section: &'static str, fields: &[u8], table: Data) -> Option<Place> {
        if self.shared.version < 5 {
            return self.place(section, table);
        }
        let start = self.place(section, header(fields, &table));
        self.place(section, table);
        start
    }

    /// Writes the tables of strings and lists. The open entry is the unit's, and has all its strings.
    pub fn finish_own_tables(&mut self) {
        let version = self.shared.version;
        if self.is_split {
            let strings = Data { bytes: std::mem::take(&mut self.tables.split_strings), references: Vec::new() };
            self.place(".debug_str", strings);
        } else if version >= 5 {
            let origin = &mut self.shared.string_offsets_origin;
            let table = *origin.get_or_insert_with(|| Data::default().place_in(STRING_OFFSETS, self.object));
            self.tree.section_offset(DW_AT_str_offsets_base, table, TABLE_HEADER);
        }
        if self.is_last && (version >= 5 || self.is_split) {
            let offsets = std::mem::take(&mut self.shared.string_offsets);
            self.place_table(STRING_OFFSETS, &[0, 0], offsets);
        }
        for (kind, base) in [(ListKind::Ranges, DW_AT_rnglists_base), (ListKind::Locations, DW_AT_loclists_base)] {
            let Lists { data, starts, .. } = std::mem::take(&mut self.tables.lists[kind as usize]);
            if starts.is_empty() {
                continue;
            }
            if version < 5 && self.is_split && kind == ListKind::Ranges {
                self.tables.lists[kind as usize].origin = Some(data.place_in(kind.section(version), self.object));
                continue;
            }
            let mut fields = Data { bytes: vec![ADDRESS_SIZE, 0], ..Data::default() };
            fields.fixed(starts.len() as u64, 4);
            starts.iter().for_each(|&start| fields.fixed(u64::from(start) + 4 * starts.len() as u64, 4));
            if let Some(table) = self.place_table(kind.section(version), &fields.bytes, data).filter(|_| version >= 5) {
                self.tree.section_offset(base, table, LISTS_HEADER);
            }
        }
    }

    /// Writes the tables that the linker has to see. The open entry is the unit's, or its skeleton's.
    pub fn finish_linked_tables(&mut self) {
        if let Some(ranges) = self.tables.lists[ListKind::Ranges as usize].origin {
            self.tree.section_offset(DW_AT_GNU_ranges_base, ranges, 0);
        }
        let addresses = std::mem::take(&mut self.tables.addresses).data;
        if addresses.bytes.is_empty() {
            return;
        }
        let (name, offset) = self.standard_or_gnu((DW_AT_addr_base, TABLE_HEADER), (DW_AT_GNU_addr_base, 0));
        if let Some(table) = self.place_table(".debug_addr", &[ADDRESS_SIZE, 0], addresses) {
            self.tree.section_offset(name, table, offset);
        }
    }
}
