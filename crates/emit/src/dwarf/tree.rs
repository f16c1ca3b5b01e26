//! The entries of one unit. They are described in any order, each in one go, and are encoded as they are described.

use std::ops::Range;

use gimli::constants::*;
use rustc_hash::FxHashMap;

use super::ADDRESS_SIZE;
use super::data::Data;
use crate::object::{Base, Place};
use crate::unwind::push_unsigned;

gisel_mir::index_types! {
    pub struct EntryId;
}

impl EntryId {
    pub const ROOT: EntryId = EntryId(0);
}

#[derive(Default)]
struct Entry {
    shape: u32,
    /// Its parts of [`Tree::values`].
    bytes: Range<u32>,
    references: Range<u32>,
    first_child: Option<EntryId>,
    last_child: Option<EntryId>,
    next: Option<EntryId>,
}

/// A tag, and the attributes and their forms as an abbreviation lists them.
type Shape = (u16, Vec<u8>);

#[derive(Default)]
pub struct Tree {
    version: u16,
    entries: Vec<Entry>,
    values: Data,
    /// Fields that name an entry: their owner, their offset in `values`, and their target.
    links: Vec<(EntryId, u32, EntryId)>,
    shapes: Vec<Shape>,
    shape_numbers: FxHashMap<Shape, u32>,
    /// The entry that attributes go to, and its shape so far.
    open: Option<EntryId>,
    shape: Shape,
    /// By shape, the numbers of its abbreviations without and with children.
    codes: Vec<[u32; 2]>,
}

/// What DWARF 5 says of a unit before its entries.
pub struct Header {
    pub kind: DwUt,
    pub signature: Option<u64>,
}

/// Where each entry and its values start. Scopes that form a cycle leave entries that nothing leads to.
pub struct Layout(Vec<Option<(u32, u32)>>);

impl Layout {
    pub fn offset_of(&self, entry: EntryId) -> Option<u32> {
        Some(self.0[entry.index()]?.0)
    }
}

fn widen(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

impl Tree {
    pub fn new(version: u16) -> Tree {
        Tree { version, entries: vec![Entry::default()], ..Tree::default() }
    }

    /// An entry that can be named and given children before it is described.
    pub fn reserve(&mut self) -> EntryId {
        self.entries.push(Entry::default());
        EntryId::new(self.entries.len() - 1)
    }

    /// Starts to describe a reserved entry, as the last child of `parent`.
    pub fn begin(&mut self, id: EntryId, parent: EntryId, tag: DwTag) {
        match self.entries[parent.index()].last_child.replace(id) {
            Some(previous) => self.entries[previous.index()].next = Some(id),
            None => self.entries[parent.index()].first_child = Some(id),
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

    fn open(&mut self, id: EntryId, tag: DwTag) {
        self.close();
        let entry = &mut self.entries[id.index()];
        (entry.bytes.start, entry.references.start) =
            (self.values.bytes.len() as u32, self.values.references.len() as u32);
        (self.open, self.shape.0) = (Some(id), tag.0);
    }

    fn close(&mut self) {
        let Some(id) = self.open.take() else { return };
        let entry = &mut self.entries[id.index()];
        (entry.bytes.end, entry.references.end) = (self.values.bytes.len() as u32, self.values.references.len() as u32);
        entry.shape = self.shape_numbers.get(&self.shape).copied().unwrap_or_else(|| {
            self.shape_numbers.insert(self.shape.clone(), self.shapes.len() as u32);
            self.shapes.push(self.shape.clone());
            self.shapes.len() as u32 - 1
        });
        self.shape.1.clear();
    }

    /// Adds an attribute, whose value the caller appends.
    #[inline]
    pub fn attribute(&mut self, name: DwAt, form: DwForm) -> &mut Data {
        push_unsigned(&mut self.shape.1, name.0.into());
        push_unsigned(&mut self.shape.1, form.0.into());
        &mut self.values
    }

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
    pub fn nonzero(&mut self, name: DwAt, value: u64) {
        if value != 0 {
            self.unsigned(name, value);
        }
    }

    pub fn signed(&mut self, name: DwAt, value: i64) {
        self.attribute(name, DW_FORM_sdata).signed(value);
    }

    pub fn link(&mut self, name: DwAt, target: EntryId) {
        self.links.extend(self.open.map(|owner| (owner, self.values.bytes.len() as u32, target)));
        self.attribute(name, DW_FORM_ref4).fixed(0, 4);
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
        let out = self.attribute(name, if self.version >= 4 { DW_FORM_exprloc } else { DW_FORM_block });
        out.unsigned(expression.bytes.len() as u64);
        out.append(&expression.bytes, 0, &expression.references);
    }

    /// Every entry that the root leads to, before its children. `None` ends a list of children.
    fn in_order(&self) -> impl Iterator<Item = Option<EntryId>> {
        let mut stack = vec![Some(EntryId::ROOT)];
        std::iter::from_fn(move || {
            let step = stack.pop()?;
            if let Some(id) = step {
                let entry = &self.entries[id.index()];
                stack.extend((id != EntryId::ROOT).then_some(entry.next));
                stack.extend(entry.first_child.map(Some));
            }
            Some(step)
        })
    }

    /// Gives each entry's abbreviation a number, and gives the table.
    pub fn abbreviations(&mut self) -> Data {
        self.close();
        let (mut table, mut count, codes) = (Data::default(), 0, &mut self.codes);
        codes.resize(self.shapes.len(), [0; 2]);
        for entry in &self.entries {
            let has_children = entry.first_child.is_some();
            let code = &mut codes[entry.shape as usize][usize::from(has_children)];
            if *code == 0 {
                count += 1;
                *code = count;
                let (tag, attributes) = &self.shapes[entry.shape as usize];
                table.unsigned(count.into());
                table.unsigned((*tag).into());
                table.bytes.push(has_children.into());
                table.bytes.extend(attributes.iter().chain(&[0, 0]));
            }
        }
        table.bytes.push(0);
        table
    }

    /// `abbreviations` has no place if the unit has its section to itself.
    pub fn write(&self, header: Header, abbreviations: Option<Place>) -> (Data, Layout) {
        let (mut out, codes) = (Data::default(), &self.codes);
        out.bytes.reserve(self.values.bytes.len() + 2 * self.entries.len());
        out.fixed(0, 4);
        out.fixed(self.version.into(), 2);
        if self.version >= 5 {
            out.bytes.extend([header.kind.0, ADDRESS_SIZE]);
        }
        match abbreviations {
            Some(table) => out.section_offset(table),
            None => out.fixed(0, 4),
        }
        match (self.version, header.signature) {
            (..5, _) => out.bytes.push(ADDRESS_SIZE),
            (_, Some(signature)) => out.fixed(signature, 8),
            (_, None) => {}
        }
        let mut offsets = vec![None; self.entries.len()];
        for step in self.in_order() {
            let Some(id) = step else {
                out.bytes.push(0);
                continue;
            };
            let (entry, start) = (&self.entries[id.index()], out.bytes.len() as u32);
            out.unsigned(codes[entry.shape as usize][usize::from(entry.first_child.is_some())].into());
            offsets[id.index()] = Some((start, out.bytes.len() as u32));
            let references = &self.values.references[widen(&entry.references)];
            out.append(&self.values.bytes[widen(&entry.bytes)], entry.bytes.start as usize, references);
        }
        for &(owner, at, target) in &self.links {
            if let (Some((_, values)), Some((target, _))) = (offsets[owner.index()], offsets[target.index()]) {
                out.patch((values + at - self.entries[owner.index()].bytes.start) as usize, target);
            }
        }
        out.patch_length(0);
        (out, Layout(offsets))
    }
}
