//! A map that keeps its input's order, so that output never depends on the number of threads.

#[cfg(feature = "parallel")]
use rayon::prelude::{IndexedParallelIterator, IntoParallelRefIterator, ParallelIterator};

/// Applies `work` to each item. Every thread gets scratch space of its own from `scratch`.
#[cfg(feature = "parallel")]
pub fn map<'i, T: Sync, S, R: Send>(
    items: &'i [T],
    scratch: impl Fn() -> S + Sync + Send,
    work: impl Fn(&mut S, &'i T) -> R + Sync + Send,
) -> impl Iterator<Item = R> {
    /// Neighbours cost alike, so the batches must be small to balance.
    const BATCH: usize = 128;
    items.par_iter().with_min_len(BATCH).map_init(scratch, work).collect::<Vec<_>>().into_iter()
}

#[cfg(not(feature = "parallel"))]
pub fn map<'i, T, S, R>(
    items: &'i [T],
    scratch: impl Fn() -> S,
    work: impl Fn(&mut S, &'i T) -> R,
) -> impl Iterator<Item = R> {
    let mut scratch = scratch();
    items.iter().map(move |item| work(&mut scratch, item))
}
