//! The entries of one unit. They are described in any order, each in one go, and are encoded as they are described.

use gimli::constants::*;

use super::ADDRESS_SIZE;
use super::data::Data;
use super::shapes::Shapes;
use crate::object::{Base, Place, Reference};

gisel_mir::index_types! {
    pub struct EntryId;
}

impl EntryId {
    pub const ROOT: EntryId = EntryId(0);
}

/// The root is no one's child, so its number stands for none.
#[derive(Clone, Copy, Default)]
struct Entry {
    /// An index into [`Tree::records`].
    record: u32,
    first_child: u32,
    last_child: u32,
    next: u32,
}

/// An entry's description. Its parts of the tree's lists end where those of the next record start.
#[derive(Clone, Copy, Default)]
struct Record {
    shape: u32,
    bytes: u32,
    references: u32,
    links: u32,
}

pub struct Tree {
    version: u16,
    entries: Vec<Entry>,
    records: Vec<Record>,
    values: Data,
    /// Fields that name an entry: their offset in `values`, and their target.
    links: Vec<(u32, EntryId)>,
    pub shapes: Shapes,
    /// Of the entry that attributes go to, so far.
    shape: u32,
}

/// What DWARF 5 says of a unit before its entries.
pub struct Header {
    pub kind: DwUt,
    pub signature: Option<u64>,
}

/// Where each entry starts. Scopes that form a cycle leave entries that nothing leads to, which have zero.
pub struct Layout(Vec<u32>);

impl Layout {
    pub fn offset_of(&self, entry: EntryId) -> Option<u32> {
        Some(self.0[entry.index()]).filter(|&offset| offset != 0)
    }
}

impl Tree {
    pub fn new(version: u16, shapes: Shapes) -> Tree {
        let (records, values, links) = Default::default();
        Tree { version, entries: vec![Entry::default()], records, values, links, shapes, shape: 0 }
    }

    /// An entry that can be named and given children before it is described.
    #[inline]
    pub fn reserve(&mut self) -> EntryId {
        self.entries.push(Entry::default());
        EntryId::new(self.entries.len() - 1)
    }

    /// Starts to describe a reserved entry, as the last child of `parent`.
    #[inline]
    pub fn begin(&mut self, id: EntryId, parent: EntryId, tag: DwTag) {
        match std::mem::replace(&mut self.entries[parent.index()].last_child, id.0) {
            0 => self.entries[parent.index()].first_child = id.0,
            previous => self.entries[previous as usize].next = id.0,
        }
        self.open(id, tag);
    }

    pub fn begin_root(&mut self, tag: DwTag) {
        self.open(EntryId::ROOT, tag);
    }

    /// The values of all attributes so far.
    pub fn contents(&self) -> &[u8] {
        &self.values.bytes
    }

    /// Starts to describe a new entry.
    pub fn add(&mut self, parent: EntryId, tag: DwTag) -> EntryId {
        let id = self.reserve();
        self.begin(id, parent, tag);
        id
    }

    #[inline]
    fn open(&mut self, id: EntryId, tag: DwTag) {
        self.entries[id.index()].record = self.records.len() as u32;
        self.end_record();
        self.shape = self.shapes.of_tag(tag);
    }

    #[inline]
    fn end_record(&mut self) {
        if let Some(last) = self.records.last_mut() {
            last.shape = self.shape;
        }
        let [bytes, references, links] =
            [self.values.bytes.len(), self.values.references.len(), self.links.len()].map(|len| len as u32);
        self.records.push(Record { shape: 0, bytes, references, links });
    }

    /// Adds an attribute, whose value the caller appends.
    #[inline]
    pub fn attribute(&mut self, name: DwAt, form: DwForm) -> &mut Data {
        self.shape = self.shapes.with_attribute(self.shape, name, form);
        &mut self.values
    }

    #[inline]
    pub fn flag(&mut self, name: DwAt, holds: bool) {
        match (holds, self.version) {
            (false, _) => {}
            (true, 4..) => _ = self.attribute(name, DW_FORM_flag_present),
            (true, _) => self.attribute(name, DW_FORM_flag).bytes.push(1),
        }
    }

    pub fn unsigned(&mut self, name: DwAt, value: u64) {
        self.attribute(name, DW_FORM_udata).unsigned(value);
    }

    /// A number that is left out when it is zero.
    #[inline]
    pub fn nonzero(&mut self, name: DwAt, value: u64) {
        if value != 0 {
            self.unsigned(name, value);
        }
    }

    pub fn signed(&mut self, name: DwAt, value: i64) {
        self.attribute(name, DW_FORM_sdata).signed(value);
    }

    pub fn link(&mut self, name: DwAt, target: EntryId) {
        self.links.push((self.values.bytes.len() as u32, target));
        self.attribute(name, DW_FORM_ref4).fixed(0, 4);
    }

    /// Names an entry of another unit.
    pub fn link_across(&mut self, name: DwAt, (unit, offset): (Place, u32)) {
        let size = if self.version == 2 { ADDRESS_SIZE } else { 4 };
        self.attribute(name, DW_FORM_ref_addr).refer_past(unit, offset.into(), Base::Zero, size);
    }

    fn offset_field(&mut self, name: DwAt) -> &mut Data {
        self.attribute(name, if self.version >= 4 { DW_FORM_sec_offset } else { DW_FORM_data4 })
    }

    pub fn section_offset(&mut self, name: DwAt, piece: Place, addend: i64) {
        self.offset_field(name).refer_past(piece, addend, Base::Zero, 4);
    }

    /// An offset that the linker does not change.
    pub fn own_offset(&mut self, name: DwAt, offset: u32) {
        self.offset_field(name).fixed(offset.into(), 4);
    }

    pub fn expression(&mut self, name: DwAt, expression: &Data) {
        let out = self.expression_field(name);
        out.unsigned(expression.bytes.len() as u64);
        out.append(&expression.bytes, 0, &expression.references);
    }

    /// The caller appends the length and the expression.
    pub fn expression_field(&mut self, name: DwAt) -> &mut Data {
        self.attribute(name, if self.version >= 4 { DW_FORM_exprloc } else { DW_FORM_block })
    }

    /// `table` is where the caller will put the abbreviations, unless the unit has that section to itself.
    pub fn write(&mut self, header: Header, table: Option<Place>) -> (Data, Layout) {
        /// Most entries are this short, and a copy of a fixed size is cheap.
        const SHORT: usize = 16;
        self.end_record();
        self.values.bytes.extend([0; SHORT]);
        let mut out = self.header(header, table);
        out.bytes.reserve(self.values.bytes.len() + 2 * self.entries.len());
        out.references.reserve(self.values.references.len());
        let (mut offsets, mut parents, mut forward, mut id) = (vec![0; self.entries.len()], Vec::new(), Vec::new(), 0);
        loop {
            let Entry { record, first_child, next, .. } = self.entries[id];
            let [start, end] = [self.records[record as usize], self.records[record as usize + 1]];
            offsets[id] = out.bytes.len() as u32;
            out.unsigned(self.shapes.code(start.shape, first_child != 0).into());
            let (at, length) = (out.bytes.len(), (end.bytes - start.bytes) as usize);
            let (values, shift) = (&self.values.bytes[start.bytes as usize..], (at as u32).wrapping_sub(start.bytes));
            if length <= SHORT {
                out.bytes.extend_from_slice(&values[..SHORT]);
                out.bytes.truncate(at + length);
            } else {
                out.bytes.extend_from_slice(&values[..length]);
            }
            for reference in &self.values.references[start.references as usize..end.references as usize] {
                out.references
                    .push(Reference { offset: shift.wrapping_add(reference.offset as u32).into(), ..*reference });
            }
            for &(field, target) in &self.links[start.links as usize..end.links as usize] {
                let field = shift.wrapping_add(field) as usize;
                match offsets[target.index()] {
                    0 => forward.push((field as u32, target)),
                    known => out.patch(field, known),
                }
            }
            if first_child != 0 {
                parents.push(next);
            }
            id = if first_child != 0 { first_child } else { next } as usize;
            while id == 0
                && let Some(next) = parents.pop()
            {
                out.bytes.push(0);
                id = next as usize;
            }
            if id == 0 {
                break;
            }
        }
        forward.into_iter().for_each(|(field, target)| out.patch(field as usize, offsets[target.index()]));
        out.patch_length(0);
        (out, Layout(offsets))
    }

    fn header(&self, header: Header, table: Option<Place>) -> Data {
        let mut out = Data::default();
        out.fixed(0, 4);
        out.fixed(self.version.into(), 2);
        if self.version >= 5 {
            out.bytes.extend([header.kind.0, ADDRESS_SIZE]);
        }
        match table {
            Some(table) => out.section_offset(table),
            None => out.fixed(0, 4),
        }
        match (self.version, header.signature) {
            (..5, _) => out.bytes.push(ADDRESS_SIZE),
            (_, Some(signature)) => out.fixed(signature, 8),
            (_, None) => {}
        }
        out
    }
}
