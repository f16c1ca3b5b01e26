//! The hash index under every interner. The interned items live in dense arrays, so the index holds only numbers.

use std::hash::{BuildHasher, Hash};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

#[inline]
pub(crate) fn hash(key: impl Hash) -> u64 {
    FxBuildHasher.hash_one(key)
}

/// Each item is kept with half of its hash, so that growing never looks at the items.
#[derive(Default)]
pub(crate) struct Index(HashTable<(u32, u32)>);

/// What `Index::insert` needs of an item that `Index::find` missed.
pub(crate) struct Vacancy(u32);

/// The table takes its tags from the top bits.
#[inline]
fn widen(half: u32) -> u64 {
    u64::from(half).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl Index {
    #[inline]
    pub fn find(&self, hash: u64, is_match: impl Fn(u32) -> bool) -> Result<u32, Vacancy> {
        let half = hash as u32;
        let found = self.0.find(widen(half), |&(stored, item)| stored == half && is_match(item));
        found.map(|&(_, item)| item).ok_or(Vacancy(half))
    }

    #[inline]
    pub fn insert(&mut self, Vacancy(half): Vacancy, item: u32) {
        self.0.insert_unique(widen(half), (half, item), |&(stored, _)| widen(stored));
    }
}
