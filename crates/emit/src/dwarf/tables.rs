//! The tables that a unit's entries point into: strings, addresses, and lists of ranges and of locations.
//!
//! DWARF 5 numbers their items. DWARF 4 gives offsets, unless the unit is split off, where GNU's forms number some.

use std::borrow::Cow;

use gimli::constants::*;
use gisel_mir::Align;
use object::elf::SectionFlags;
use rustc_hash::FxHashMap;

use super::data::{Data, Span};
use super::unit::Unit;
use super::{ADDRESS_SIZE, Shared};
use crate::object::{Base, Content, Place, Reference};
use crate::{CodeLabel, CodePoint, Object, Op};

/// The bytes before the first item of DWARF 5's tables of strings and addresses, and of its lists.
const TABLE_HEADER: i64 = 8;
const LISTS_HEADER: i64 = 12;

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
pub struct Tables<'a> {
    string_numbers: FxHashMap<Cow<'a, [u8]>, u32>,
    string_offsets: Data,
    /// The strings of a unit that is split off.
    split_strings: Vec<u8>,
    address_numbers: FxHashMap<(Place, Base, i64), u32>,
    addresses: Data,
    lists: [Lists; 2],
}

/// Each string is a piece of its own, because a linker that merges strings moves them apart.
pub fn string_piece<'a>(object: &mut Object<'a>, shared: &mut Shared<'a>, text: Cow<'a, [u8]>) -> Place {
    let Shared { strings, string_section, .. } = shared;
    *strings.entry(text).or_insert_with_key(|text| {
        let section =
            *string_section.get_or_insert_with(|| object.string_section(".debug_str".into(), SectionFlags(0), 1));
        let content = Content::Data { bytes: text.clone(), references: Vec::new() };
        Place::Piece(object.add_piece(section, None, (text.len() as u64 + 1, Align::ONE), content))
    })
}

/// Puts DWARF 5's header before a table. `fields` follow the version.
fn with_header(fields: &[u8], parts: &[&Data]) -> Data {
    let mut out = Data::default();
    out.fixed(0, 4);
    out.fixed(5, 2);
    out.bytes.extend(fields);
    parts.iter().for_each(|part| out.append(&part.bytes, 0, &part.references));
    out.patch_length(0);
    out
}

impl<'a> Unit<'a, '_> {
    pub fn text(&mut self, name: DwAt, text: Cow<'a, [u8]>) {
        if text.is_empty() {
            return;
        }
        if self.shared.version < 5 && !self.is_split {
            return self.unnumbered_text(name, text);
        }
        let Tables { string_numbers, string_offsets, split_strings, .. } = &mut self.tables;
        let number = *string_numbers.entry(text).or_insert_with_key(|text| {
            if self.is_split {
                string_offsets.fixed(split_strings.len() as u64, 4);
                split_strings.extend(text.iter().chain(&[0]));
            } else {
                string_offsets.section_offset(string_piece(self.object, self.shared, text.clone()));
            }
            string_offsets.bytes.len() as u32 / 4 - 1
        });
        let form = if self.shared.version < 5 { DW_FORM_GNU_str_index } else { DW_FORM_strx };
        self.tree.attribute(name, form).unsigned(number.into());
    }

    pub fn unnumbered_text(&mut self, name: DwAt, text: Cow<'a, [u8]>) {
        let piece = string_piece(self.object, self.shared, text);
        self.tree.attribute(name, DW_FORM_strp).section_offset(piece);
    }

    pub fn address_number(&mut self, target: Place, base: Base, addend: i64) -> u64 {
        let Tables { address_numbers, addresses, .. } = &mut self.tables;
        u64::from(*address_numbers.entry((target, base, addend)).or_insert_with(|| {
            let offset = addresses.bytes.len() as u64;
            addresses.references.push(Reference { offset, size: ADDRESS_SIZE, target, base, addend });
            addresses.fixed(0, ADDRESS_SIZE);
            (offset / u64::from(ADDRESS_SIZE)) as u32
        }))
    }

    fn point_number(&mut self, span: Span, point: CodePoint) -> u64 {
        self.address_number(Place::Code(span.code.symbol, point.label), Base::Zero, point.is_within.into())
    }

    pub fn address(&mut self, name: DwAt, place: Place) {
        if self.is_split {
            let number = self.address_number(place, Base::Zero, 0);
            let form = if self.shared.version < 5 { DW_FORM_GNU_addr_index } else { DW_FORM_addrx };
            self.tree.attribute(name, form).unsigned(number);
        } else {
            self.tree.attribute(name, DW_FORM_addr).address(place);
        }
    }

    /// Gives the open entry a new list. What is added to lists of that kind goes there, until [`Self::end_list`].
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

    fn end_list(&mut self, kind: ListKind) {
        let is_coded = self.shared.version >= 5 || self.is_split && kind == ListKind::Locations;
        let end = &[0; 2 * ADDRESS_SIZE as usize][..if is_coded { 1 } else { 2 * usize::from(ADDRESS_SIZE) }];
        self.tables.lists[kind as usize].data.bytes.extend(end);
    }

    /// Gives the open entry a list of spans of one function, in order. Those of locations have their expressions.
    pub fn list(&mut self, kind: ListKind, name: DwAt, items: &[(Span, &[Op])]) {
        let Some(&(Span { code, .. }, _)) = items.first() else { return };
        self.begin_list(kind, name);
        let (version, is_for_assembler, whole) = (self.shared.version, self.shared.is_for_assembler, Span::whole(code));
        // gdb 13 ignores a base address in the location lists of a split unit.
        let is_numbered = self.is_split && kind == ListKind::Locations;
        let mut out = std::mem::take(&mut self.tables.lists[kind as usize].data);
        match version {
            _ if is_numbered => {}
            5.. if is_for_assembler => {}
            // The two kinds of list have the same numbers for this entry and for a pair of offsets.
            5.. => {
                out.bytes.push(DW_RLE_base_addressx.0);
                out.unsigned(self.point_number(whole, CodeLabel::START.into()));
            }
            _ => {
                out.fixed(u64::MAX, ADDRESS_SIZE);
                out.address(whole.start_place());
            }
        }
        for &(span, ops) in items {
            if is_numbered {
                out.bytes.push(DW_LLE_startx_length.0);
                out.unsigned(self.point_number(span, span.start));
                let length = span.offsets().len() as u64;
                if version >= 5 { out.unsigned(length) } else { out.fixed(length, 4) }
            } else if version < 5 {
                out.length(Span { end: span.start, ..whole }, ADDRESS_SIZE, is_for_assembler);
                out.length(Span { end: span.end, ..whole }, ADDRESS_SIZE, is_for_assembler);
            } else if is_for_assembler {
                out.bytes.push(if kind == ListKind::Ranges { DW_RLE_start_end.0 } else { DW_LLE_start_end.0 });
                out.refer_past(span.start_place(), span.start.is_within.into(), Base::Zero, ADDRESS_SIZE);
                out.refer_past(span.end_place(), span.end.is_within.into(), Base::Zero, ADDRESS_SIZE);
            } else {
                out.bytes.push(DW_RLE_offset_pair.0);
                out.unsigned(span.offsets().start.into());
                out.unsigned(span.offsets().end.into());
            }
            if kind == ListKind::Locations {
                let expression = self.encode(ops);
                match version {
                    5.. => out.unsigned(expression.bytes.len() as u64),
                    _ => out.fixed(expression.bytes.len() as u64, 2),
                }
                out.append(&expression.bytes, 0, &expression.references);
                self.spare = expression;
            }
        }
        self.tables.lists[kind as usize].data = out;
        self.end_list(kind);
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
        let (table, offset) = match version {
            5.. => (with_header(&[ADDRESS_SIZE, 0, 0, 0, 0, 0], &[&list]), LISTS_HEADER),
            _ => (list, 0),
        };
        let table = table.place_in(ListKind::Ranges.section(version), self.object);
        self.tree.section_offset(DW_AT_ranges, table, offset);
    }

    /// Writes the tables of strings and lists. The open entry is the unit's, and has all its strings.
    pub fn finish_own_tables(&mut self) {
        let (version, mut offsets) = (self.shared.version, std::mem::take(&mut self.tables.string_offsets));
        if version >= 5 {
            offsets = with_header(&[0, 0], &[&offsets]);
        }
        if self.is_split {
            let strings = Data { bytes: std::mem::take(&mut self.tables.split_strings), references: Vec::new() };
            self.place(".debug_str", strings);
        }
        if (version >= 5 || self.is_split)
            && let Some(table) = self.place(".debug_str_offsets", offsets)
        {
            self.tree.section_offset(DW_AT_str_offsets_base, table, TABLE_HEADER);
        }
        for (kind, base) in [(ListKind::Ranges, DW_AT_rnglists_base), (ListKind::Locations, DW_AT_loclists_base)] {
            let Lists { mut data, starts, .. } = std::mem::take(&mut self.tables.lists[kind as usize]);
            if starts.is_empty() {
                continue;
            }
            if version < 5 && self.is_split && kind == ListKind::Ranges {
                self.tables.lists[kind as usize].origin = Some(data.place_in(kind.section(version), self.object));
                continue;
            }
            if version >= 5 {
                let mut index = Data::default();
                index.fixed(starts.len() as u64, 4);
                starts.iter().for_each(|&start| index.fixed(u64::from(start) + 4 * starts.len() as u64, 4));
                data = with_header(&[ADDRESS_SIZE, 0], &[&index, &data]);
            }
            if let Some(table) = self.place(kind.section(version), data).filter(|_| version >= 5) {
                self.tree.section_offset(base, table, LISTS_HEADER);
            }
        }
    }

    /// Writes the tables that the linker has to see. The open entry is the unit's, or its skeleton's.
    pub fn finish_linked_tables(&mut self) {
        if let Some(ranges) = self.tables.lists[ListKind::Ranges as usize].origin {
            self.tree.section_offset(DW_AT_GNU_ranges_base, ranges, 0);
        }
        let addresses = std::mem::take(&mut self.tables.addresses);
        if addresses.bytes.is_empty() {
            return;
        }
        let (name, table, offset) = match self.shared.version {
            5.. => (DW_AT_addr_base, with_header(&[ADDRESS_SIZE, 0], &[&addresses]), TABLE_HEADER),
            _ => (DW_AT_GNU_addr_base, addresses, 0),
        };
        let table = table.place_in(".debug_addr", self.object);
        self.tree.section_offset(name, table, offset);
    }
}
