//! The *shape* of an entry is its tag, and its attributes with their forms: what an abbreviation says of it.
//!
//! Shapes that start alike share a path in a tree, so each attribute takes an entry one step further, with no hashing.

use gimli::constants::*;

use super::data::Data;

/// How many trees the tags are spread over.
const ROOTS: u32 = 128;

#[derive(Clone, Copy, Default)]
struct Step {
    /// A tag and no form, or an attribute and its form.
    key: [u16; 2],
    parent: u32,
    /// Zero is none, since a root follows nothing.
    first_child: u32,
    sibling: u32,
    /// The numbers of its abbreviations without and with children, or zero.
    codes: [u32; 2],
}

pub struct Shapes {
    steps: Vec<Step>,
    table: Data,
    count: u32,
}

impl Default for Shapes {
    fn default() -> Shapes {
        Shapes { steps: vec![Step::default(); ROOTS as usize], table: Data::default(), count: 0 }
    }
}

impl Shapes {
    #[inline]
    pub fn of_tag(&mut self, tag: DwTag) -> u32 {
        self.step(u32::from(tag.0) % ROOTS, [tag.0, 0])
    }

    #[inline]
    pub fn with_attribute(&mut self, shape: u32, name: DwAt, form: DwForm) -> u32 {
        self.step(shape, [name.0, form.0])
    }

    #[inline]
    fn step(&mut self, parent: u32, key: [u16; 2]) -> u32 {
        let first = self.steps[parent as usize].first_child;
        if first != 0 && self.steps[first as usize].key == key { first } else { self.search(parent, key) }
    }

    #[inline(never)]
    fn search(&mut self, parent: u32, key: [u16; 2]) -> u32 {
        let (mut last, mut next) = (0, self.steps[parent as usize].first_child);
        while next != 0 {
            if self.steps[next as usize].key == key {
                return next;
            }
            (last, next) = (next, self.steps[next as usize].sibling);
        }
        let new = self.steps.len() as u32;
        match last {
            0 => self.steps[parent as usize].first_child = new,
            _ => self.steps[last as usize].sibling = new,
        }
        self.steps.push(Step { key, parent, ..Step::default() });
        new
    }

    /// The number of a shape's abbreviation.
    #[inline]
    pub fn code(&mut self, shape: u32, has_children: bool) -> u32 {
        match self.steps[shape as usize].codes[usize::from(has_children)] {
            0 => self.abbreviate(shape, has_children),
            code => code,
        }
    }

    #[cold]
    fn abbreviate(&mut self, shape: u32, has_children: bool) -> u32 {
        self.count += 1;
        self.steps[shape as usize].codes[usize::from(has_children)] = self.count;
        self.table.unsigned(self.count.into());
        self.list_path(shape, has_children);
        self.table.bytes.extend([0, 0]);
        self.count
    }

    fn list_path(&mut self, shape: u32, has_children: bool) {
        let Step { key: [name, form], parent, .. } = self.steps[shape as usize];
        if parent >= ROOTS {
            self.list_path(parent, has_children);
        }
        self.table.unsigned(name.into());
        self.table.unsigned(if parent >= ROOTS { form.into() } else { has_children.into() });
    }

    /// The abbreviations that have been asked for.
    pub fn into_table(mut self) -> Data {
        self.table.bytes.push(0);
        self.table
    }
}
