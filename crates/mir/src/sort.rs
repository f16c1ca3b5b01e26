//! Sorting for lists that are short or seldom sorted.
//!
//! The standard sorts compile to about 6 KiB for each element type and key, which was a twelfth of the library's
//! code. These share one copy, and pay with an indirect call for each comparison. Hot paths use the standard ones.

use std::cmp::Ordering;

/// As [`slice::sort`].
pub fn sort<T: Ord>(items: &mut [T]) {
    sort_by(items, T::cmp);
}

/// As [`slice::sort_by_key`]: equal items keep their order.
pub fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    sort_by(items, |a, b| key(a).cmp(&key(b)));
}

fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let swaps = swaps_to_sort(items.len(), &|a, b| compare(&items[a], &items[b]));
    for (place, other) in swaps.into_iter().enumerate() {
        items.swap(place, other);
    }
}

/// For each place in turn, the one to swap it with. Empty if the items are in order.
fn swaps_to_sort(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    if (1..count).all(|index| compare(index - 1, index).is_le()) {
        return Vec::new();
    }
    let mut swaps: Vec<usize> = (0..count).collect();
    swaps.sort_by(|&a, &b| compare(a, b));
    let mut place_of: Vec<usize> = (0..count).collect();
    let mut item_at = place_of.clone();
    for (place, swap) in swaps.iter_mut().enumerate() {
        let (wanted, displaced) = (*swap, item_at[place]);
        *swap = place_of[wanted];
        item_at[*swap] = displaced;
        place_of[displaced] = *swap;
    }
    swaps
}

#[cfg(test)]
mod tests {
    use super::sort_by_key;

    #[test]
    fn every_short_list_is_sorted_as_the_standard_library_does() {
        for length in 0..=6 {
            for digits in 0..4_u32.pow(length) {
                let mut ours: Vec<_> = (0..length).map(|index| (digits / 4_u32.pow(index) % 4, index)).collect();
                let mut expected = ours.clone();
                sort_by_key(&mut ours, |item| item.0);
                expected.sort_by_key(|item| item.0);
                assert_eq!(ours, expected);
            }
        }
    }
}
