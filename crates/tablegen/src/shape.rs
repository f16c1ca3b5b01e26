//! What records made from the same classes have in common: field names, field types and superclasses.
//!
//! A target has a hundred thousand defs of a hundred fields, but only a few thousand shapes. A record is thus a
//! shape number and an array of value handles, and copying one is a `memcpy`.

use crate::record::RecordId;
use crate::symbol::Symbol;
use crate::types::Type;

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
pub(crate) struct Shape {
    slots: Vec<Slot>,
    /// Open addressing from a name to its slot's number plus one.
    index: Vec<u16>,
    /// Every superclass, each after its own superclasses.
    pub classes: Vec<RecordId>,
    pub direct_classes: Vec<RecordId>,
    /// The type of a def of this shape.
    pub ty: Type,
}

impl Default for Shape {
    fn default() -> Self {
        let (classes, direct_classes) = Default::default();
        Shape { slots: Vec::new(), index: vec![0; 8], classes, direct_classes, ty: Type::ANY_RECORD }
    }
}

impl Shape {
    #[inline]
    pub fn slots(&self) -> &[Slot] {
        &self.slots
    }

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

    #[inline]
    pub fn find(&self, name: Symbol) -> Option<usize> {
        self.probe(name).ok()
    }

    pub fn push(&mut self, slot: Slot) {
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
