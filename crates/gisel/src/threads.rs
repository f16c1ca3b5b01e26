//! Shares a list of tasks among workers.

use std::sync::atomic::{AtomicUsize, Ordering};

const WORKER_STACK_BYTES: usize = 16 << 20;

/// Starts the tasks in order, each on the first worker that is free. Gives each with its result, in no order.
pub fn share<Worker: Send, T: Send>(
    workers: &mut [Worker],
    tasks: &[usize],
    run: impl Fn(&mut Worker, usize) -> T + Sync,
) -> Vec<(usize, T)> {
    let next = AtomicUsize::new(0);
    let work = |worker: &mut Worker| {
        let taken = std::iter::from_fn(|| tasks.get(next.fetch_add(1, Ordering::Relaxed)));
        taken.map(|&task| (task, run(worker, task))).collect::<Vec<_>>()
    };
    let count = workers.len().min(tasks.len());
    if count <= 1 {
        return work(&mut workers[0]);
    }
    std::thread::scope(|scope| {
        let (own, others) = workers[..count].split_at_mut(1);
        // If a thread cannot be started, the others do its share.
        let start = |worker| {
            std::thread::Builder::new().stack_size(WORKER_STACK_BYTES).spawn_scoped(scope, || work(worker)).ok()
        };
        let handles: Vec<_> = others.iter_mut().filter_map(start).collect();
        let mut done = work(&mut own[0]);
        for handle in handles {
            done.extend(handle.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        done
    })
}
