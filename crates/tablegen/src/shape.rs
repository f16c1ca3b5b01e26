//! What records made from the same classes have in common: field names, field types and superclasses.
//!
//! A target has a hundred thousand defs of a hundred fields, but only a few thousand shapes. A record is thus a
//! shape number and an array of value handles, and copying one is a `memcpy`.

use crate::record::RecordId;
use crate::symbol::Symbol;
use crate::types::Type;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Default)]
pub(crate) struct ShapeId(pub u32);

#[derive(Clone, Copy)]
pub(crate) struct Slot {
    pub name: Symbol,
    pub ty: Type,
    /// Declared with `field`, so its value may stay unresolved.
    pub is_loose: bool,
}

#[derive(Clone)]
struct Layout {
    slots: Vec<Slot>,
    /// Open addressing from a name to its slot's number plus one.
    index: Vec<u16>,
}

#[derive(Clone)]
pub(crate) struct Shape {
    /// Shared between shapes that differ only in their classes.
    layout: Arc<Layout>,
    /// Every superclass, each after its own superclasses.
    pub classes: Vec<RecordId>,
    pub direct_classes: Vec<RecordId>,
    /// The type of a def of this shape.
    pub ty: Type,
    /// Until it is shared, the one record that has this shape adds its fields in place.
    pub is_shared: bool,
}

impl Default for Shape {
    fn default() -> Self {
        let layout = Arc::new(Layout { slots: Vec::new(), index: vec![0; 8] });
        Shape { layout, classes: Vec::new(), direct_classes: Vec::new(), ty: Type::ANY_RECORD, is_shared: true }
    }
}

impl Shape {
    #[inline]
    pub fn slots(&self) -> &[Slot] {
        &self.layout.slots
    }

    #[inline]
    pub fn find(&self, name: Symbol) -> Option<usize> {
        self.layout.probe(name).ok()
    }

    pub fn push(&mut self, slot: Slot) {
        Arc::make_mut(&mut self.layout).push(slot);
    }

    /// Adds the fields of `other` that are not here yet.
    pub fn add_fields_of(&mut self, other: &Shape) {
        if self.slots().is_empty() {
            self.layout = other.layout.clone();
            return;
        }
        for &slot in other.slots() {
            if self.find(slot.name).is_none() {
                self.push(slot);
            }
        }
    }
}

impl Layout {
    /// The slot of `name`, or else the free place in the index for it.
    #[inline]
    fn probe(&self, name: Symbol) -> Result<usize, usize> {
        let mut place = (name.0.wrapping_mul(0x9e37_79b9) >> 15) as usize;
        loop {
            place &= self.index.len() - 1;
            let slot = usize::from(self.index[place]).checked_sub(1).ok_or(place)?;
            if self.slots[slot].name == name {
                return Ok(slot);
            }
            place += 1;
        }
    }

    fn push(&mut self, slot: Slot) {
        self.slots.push(slot);
        let mut first_new = self.slots.len() - 1;
        if self.slots.len() * 2 > self.index.len() {
            self.index = vec![0; self.index.len() * 2];
            first_new = 0;
        }
        for number in first_new..self.slots.len() {
            if let Err(place) = self.probe(self.slots[number].name) {
                self.index[place] = number as u16 + 1;
            }
        }
    }
}
