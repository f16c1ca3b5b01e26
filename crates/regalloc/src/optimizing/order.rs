//! Sorting by a number. Keys and indices are packed into words, which sort with hardly a branch.

#[derive(Default)]
pub(super) struct Order {
    entries: Vec<u64>,
}

impl Order {
    #[inline]
    pub fn clear(&mut self) {
        self.entries.clear();
    }

    #[inline]
    pub fn add(&mut self, key: u32, index: u32) {
        self.entries.push(u64::from(key) << 32 | u64::from(index));
    }

    /// The keys with their indices, by key and then by index.
    #[inline]
    pub fn sorted(&mut self) -> impl Iterator<Item = (u32, u32)> + '_ {
        self.entries.sort_unstable();
        self.entries.iter().map(|&entry| ((entry >> 32) as u32, entry as u32))
    }

    /// Items with equal keys keep their order.
    pub fn sort<T: Copy>(&mut self, items: &mut Vec<T>, key: impl Fn(&T) -> u32) {
        if items.is_sorted_by_key(&key) {
            return;
        }
        self.clear();
        items.iter().zip(0..).for_each(|(item, index)| self.add(key(item), index));
        let count = items.len();
        items.extend_from_within(..);
        for (place, (_, index)) in self.sorted().enumerate() {
            items[place] = items[count + index as usize];
        }
        items.truncate(count);
    }
}
