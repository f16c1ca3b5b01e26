//! The hash index under every interner. The interned items live in dense arrays, so the index holds only numbers.

use std::hash::{BuildHasherDefault, Hasher};

/// Folds one word into a hash.
#[inline(always)]
pub(crate) fn mix(hash: u64, word: u64) -> u64 {
    (hash.rotate_left(26) ^ word).wrapping_mul(0xf135_7aea_2e62_a9c5)
}

/// A `HashMap` for keys that are handles, where SipHash would cost more than the look-up.
pub(crate) type HandleMap<K, V> = std::collections::HashMap<K, V, BuildHasherDefault<HandleHasher>>;

#[derive(Default)]
pub(crate) struct HandleHasher(u64);

impl Hasher for HandleHasher {
    fn finish(&self) -> u64 {
        self.0.rotate_left(26)
    }

    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u32(byte.into()));
    }

    fn write_u32(&mut self, word: u32) {
        self.write_u64(word.into());
    }

    fn write_usize(&mut self, word: usize) {
        self.write_u64(word as u64);
    }

    fn write_u64(&mut self, word: u64) {
        self.0 = mix(self.0, word);
    }
}

/// Open addressing over `(hash, item)` pairs. A stored hash is odd, so zero marks a free slot.
pub(crate) struct Index {
    slots: Vec<(u32, u32)>,
    len: usize,
}

impl Default for Index {
    fn default() -> Self {
        Index { slots: vec![(0, 0); 1024], len: 0 }
    }
}

/// Where `Index::insert` puts an item that `Index::find` missed.
pub(crate) struct Vacancy {
    slot: usize,
    hash: u32,
}

impl Index {
    #[inline(always)]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.slots.len() as u64) >> 32) as usize
    }

    #[inline(always)]
    pub fn find(&self, hash: u64, is_match: impl Fn(u32) -> bool) -> Result<u32, Vacancy> {
        let hash = (hash >> 32) as u32 | 1;
        let mut slot = self.home(hash);
        loop {
            match self.slots[slot] {
                (0, _) => return Err(Vacancy { slot, hash }),
                (stored, item) if stored == hash && is_match(item) => return Ok(item),
                _ => slot = (slot + 1) & (self.slots.len() - 1),
            }
        }
    }

    #[inline]
    pub fn insert(&mut self, vacancy: Vacancy, item: u32) {
        self.slots[vacancy.slot] = (vacancy.hash, item);
        self.len += 1;
        if self.len * 4 > self.slots.len() * 3 {
            self.grow();
        }
    }

    /// Slots are in the order of their hashes, so growing reads and writes memory in sequence.
    #[cold]
    fn grow(&mut self) {
        let size = self.slots.len() * 2;
        for entry in std::mem::replace(&mut self.slots, vec![(0, 0); size]) {
            if entry.0 != 0 {
                let mut slot = self.home(entry.0);
                while self.slots[slot].0 != 0 {
                    slot = (slot + 1) & (size - 1);
                }
                self.slots[slot] = entry;
            }
        }
    }
}
