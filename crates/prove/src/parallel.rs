//! Shares proofs among threads.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

use crate::Error;

/// The terms of an unrolled loop are thousands of nodes deep.
const STACK_BYTES: usize = 256 << 20;

/// Does `work` on each item, with a worker on each thread. The results go to `receive` in order, until it fails.
pub fn in_order<'i, T: Sync, W: Send, R: Send, E: From<Error>>(
    items: &'i [T],
    threads: usize,
    new_worker: impl Fn() -> Result<W, Error>,
    work: impl Fn(&mut W, &'i T) -> Result<R, Error> + Sync,
    mut receive: impl FnMut(&'i T, R) -> Result<(), E>,
) -> Result<(), E> {
    let workers = (0..threads.min(items.len()).max(1)).map(|_| new_worker()).collect::<Result<Vec<_>, _>>()?;
    let (next, work) = (&AtomicUsize::new(0), &work);
    std::thread::scope(|scope| {
        let (sender, results) = mpsc::channel();
        for (mut worker, sender) in workers.into_iter().zip(std::iter::repeat(sender)) {
            let run = move || {
                let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                let mut own = indices.map_while(|index| Some((index, items.get(index)?)));
                own.try_for_each(|(index, item)| sender.send((index, work(&mut worker, item))).ok())
            };
            let started = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, run);
            started.map_err(|error| Error(format!("cannot start a thread: {error}")))?;
        }
        let (mut early, mut due) = (BTreeMap::new(), 0);
        for (index, result) in results {
            early.insert(index, result?);
            while let Some(result) = early.remove(&due) {
                receive(&items[due], result)?;
                due += 1;
            }
        }
        Ok(())
    })
}
