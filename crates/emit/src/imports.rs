//! The last step of linking an [`Image`](crate::Image): the addresses of what it does not define.
//!
//! It borrows nothing from the module, so images that refer to each other can all be written before any is bound.

use object::elf::RelocationType;

use crate::{LinkError, Relocator};

pub struct Imports {
    pub(crate) relocator: &'static Relocator,
    pub(crate) entries: Vec<Entry>,
    pub(crate) uses: Vec<Use>,
}

/// A symbol that has a slot. Offsets count from the start of the image.
pub(crate) struct Entry {
    pub name: Box<[u8]>,
    /// Where it is, if the image has it after all.
    pub own: Option<usize>,
    pub is_weak: bool,
    pub slot: usize,
    /// Stands in for a function that is out of reach.
    pub stub: Option<usize>,
}

/// A field that refers to an entry itself, and not to its slot.
pub(crate) struct Use {
    pub entry: usize,
    pub offset: usize,
    pub kind: RelocationType,
    pub addend: i64,
}

impl Imports {
    /// The names that [`Self::bind`] will look up.
    pub fn names(&self) -> impl Iterator<Item = &[u8]> {
        self.entries.iter().filter(|entry| entry.own.is_none()).map(|entry| &*entry.name)
    }

    /// Completes the `memory` that the image was written to, which is at the address `base`.
    pub fn bind(
        &self,
        memory: &mut [u8],
        base: u64,
        mut lookup: impl FnMut(&[u8]) -> Option<u64>,
    ) -> Result<(), LinkError> {
        let name = |entry: &Entry| String::from_utf8_lossy(&entry.name).into_owned();
        let mut addresses = Vec::with_capacity(self.entries.len());
        for entry in &self.entries {
            let address = entry.own.map(|offset| base.wrapping_add(offset as u64)).or_else(|| lookup(&entry.name));
            let address = address.or(entry.is_weak.then_some(0)).ok_or_else(|| LinkError::Undefined(name(entry)))?;
            memory[entry.slot..][..size_of::<u64>()].copy_from_slice(&address.to_le_bytes());
            addresses.push(address);
        }
        for &Use { entry: number, offset, kind, addend } in &self.uses {
            let (entry, place) = (&self.entries[number], base + offset as u64);
            let mut apply =
                |to: u64| (self.relocator.apply)(kind, &mut memory[offset..], place, to.wrapping_add_signed(addend));
            if !(apply(addresses[number]) || entry.stub.is_some_and(|stub| apply(base + stub as u64))) {
                return Err(LinkError::OutOfReach(name(entry)));
            }
        }
        Ok(())
    }
}
