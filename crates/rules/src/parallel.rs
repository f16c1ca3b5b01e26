//! A parallel map that keeps its input's order, so that output never depends on the number of threads.
//!
//! Build scripts link this crate, so it does without a thread pool library.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// Items that a thread takes at a time. Neighbours cost alike, so the batches must be small to balance.
const BATCH: usize = 128;

/// Applies `work` to each item. Every thread gets scratch space of its own from `scratch`.
pub fn map<'i, T: Sync, S, R: Send>(
    items: &'i [T],
    scratch: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, &'i T) -> R + Sync,
) -> impl Iterator<Item = R> {
    let batches: Vec<&[T]> = items.chunks(BATCH).collect();
    let next = AtomicUsize::new(0);
    let worker = || {
        let mut scratch = scratch();
        let mut done = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(&batch) = batches.get(index) else { return done };
            done.push((index, batch.iter().map(|item| work(&mut scratch, item)).collect::<Vec<R>>()));
        }
    };
    let threads = thread::available_parallelism().map_or(1, usize::from).min(batches.len());
    let mut done = thread::scope(|scope| {
        let others: Vec<_> = (1..threads).map(|_| scope.spawn(worker)).collect();
        let mut done = worker();
        for other in others {
            done.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        done
    });
    done.sort_by_key(|&(index, _)| index);
    done.into_iter().flat_map(|(_, results)| results)
}
