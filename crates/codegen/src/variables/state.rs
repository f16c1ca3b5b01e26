//! What the flow analysis knows at one point.

use gisel_mir::analysis::refill;
use gisel_mir::{PhysReg, Reg, RegSet, Slot};
use gisel_regalloc::Holder;

use super::NONE;

/// A register, what a register held at the function's entry, or a spill slot, as a small number.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place(pub u32);

pub enum PlaceKind {
    Reg(PhysReg),
    Entry(PhysReg),
    Slot(Slot),
}

impl Place {
    pub const NONE: Place = Place(NONE);
    pub const FIRST_SLOT: u32 = 2 * Reg::FIRST_VIRTUAL;

    pub fn entry(reg: PhysReg) -> Place {
        Place(Reg::FIRST_VIRTUAL + u32::from(reg.0))
    }

    #[inline]
    pub fn kind(self) -> PlaceKind {
        match self.0 {
            ..Reg::FIRST_VIRTUAL => PlaceKind::Reg(PhysReg(self.0 as u8)),
            Place::FIRST_SLOT.. => PlaceKind::Slot(Slot(self.0 - Place::FIRST_SLOT)),
            _ => PlaceKind::Entry(PhysReg((self.0 - Reg::FIRST_VIRTUAL) as u8)),
        }
    }
}

impl From<Holder> for Place {
    #[inline]
    fn from(holder: Holder) -> Place {
        match holder {
            Holder::Reg(reg) => Place(reg.0.into()),
            Holder::Slot(slot) => Place(Place::FIRST_SLOT + slot.0),
        }
    }
}

/// The entries of a [`Map`], in the order of their keys.
pub type Entries = Vec<(u32, u32)>;

/// From small numbers to numbers, of which most are [`NONE`].
#[derive(Default)]
pub struct Map {
    values: Vec<u32>,
    present: Vec<u64>,
}

impl Map {
    pub fn reset(&mut self, keys: usize) {
        refill(&mut self.values, keys, NONE);
        refill(&mut self.present, keys.div_ceil(64), 0);
    }

    #[inline]
    pub fn get(&self, key: u32) -> u32 {
        self.values[key as usize]
    }

    /// Gives the old value.
    #[inline]
    pub fn set(&mut self, key: u32, value: u32) -> u32 {
        let word = &mut self.present[key as usize / 64];
        *word = *word & !(1 << (key % 64)) | u64::from(value != NONE) << (key % 64);
        std::mem::replace(&mut self.values[key as usize], value)
    }

    /// The keys that are registers.
    #[inline]
    pub fn registers(&self) -> RegSet {
        RegSet::from_words([self.present[0], self.present[1]])
    }

    #[inline]
    pub fn copy_into(&self, entries: &mut Entries) {
        entries.clear();
        for_each_key(&self.present, |key| entries.push((key, self.values[key as usize])));
    }

    #[inline]
    pub fn clear(&mut self) {
        for_each_key(&self.present, |key| self.values[key as usize] = NONE);
        self.present.fill(0);
    }
}

#[inline]
fn for_each_key(present: &[u64], mut visit: impl FnMut(u32)) {
    for (first, mut word) in (0..).step_by(64).zip(present.iter().copied()) {
        while word != 0 {
            visit(first + word.trailing_zeros());
            word &= word - 1;
        }
    }
}

/// Keeps the entries that `other` has too, and reports the keys for which it has another value.
pub fn intersect(entries: &mut Entries, mut other: &[(u32, u32)], mut differs: impl FnMut(u32)) {
    entries.retain(|&(key, value)| {
        while let [first, rest @ ..] = other
            && first.0 < key
        {
            other = rest;
        }
        let Some(&(_, theirs)) = other.first().filter(|first| first.0 == key) else { return false };
        if theirs != value {
            differs(key);
        }
        theirs == value
    });
}

/// Lists of numbers, one for each value, that are cheap to empty.
#[derive(Default)]
pub struct Lists {
    heads: Vec<u32>,
    /// A value, a member, and the next link.
    links: Vec<[u32; 3]>,
}

impl Lists {
    pub fn reset(&mut self, values: usize) {
        refill(&mut self.heads, values, NONE);
        self.links.clear();
    }

    pub fn clear(&mut self) {
        self.links.drain(..).for_each(|link| self.heads[link[0] as usize] = NONE);
    }

    #[inline]
    pub fn add(&mut self, value: u32, member: u32) {
        let next = std::mem::replace(&mut self.heads[value as usize], self.links.len() as u32);
        self.links.push([value, member, next]);
    }

    /// Drops the members that `keep` rejects.
    #[inline]
    pub fn retain(&mut self, value: u32, mut keep: impl FnMut(u32) -> bool) {
        let (mut previous, mut cursor) = (NONE, self.heads[value as usize]);
        while let Some(&[_, member, next]) = self.links.get(cursor as usize) {
            match self.links.get_mut(previous as usize) {
                _ if keep(member) => previous = cursor,
                Some(link) => link[2] = next,
                None => self.heads[value as usize] = next,
            }
            cursor = next;
        }
    }
}
