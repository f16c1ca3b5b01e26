//! The command's allocator gives blocks that are aligned and apart, whichever thread frees or grows them.

#[path = "../src/allocator.rs"]
mod allocator;

use std::alloc::{GlobalAlloc, Layout};

use allocator::Allocator;
use fastrand::Rng;

/// Filled with `mark`.
struct Block {
    start: *mut u8,
    layout: Layout,
    mark: u8,
}

// SAFETY: it owns its memory.
unsafe impl Send for Block {}

impl Block {
    fn bytes(&mut self) -> &mut [u8] {
        assert_eq!(self.start.addr() % self.layout.align(), 0);
        // SAFETY: the block has this size.
        unsafe { std::slice::from_raw_parts_mut(self.start, self.layout.size()) }
    }

    fn check_and_mark(&mut self, count: usize, mark: u8) {
        let old = std::mem::replace(&mut self.mark, mark);
        assert!(self.bytes()[..count].iter().all(|&byte| byte == old));
        self.bytes().fill(mark);
    }
}

fn random_size(rng: &mut Rng) -> usize {
    let most = 1 << rng.usize(..14);
    rng.usize(1..=most)
}

fn churn(blocks: &mut Vec<Block>, mut rng: Rng) {
    for _ in 0..5000 {
        let layout = Layout::from_size_align(random_size(&mut rng), 1 << rng.usize(..7)).unwrap();
        // SAFETY: the size is not zero.
        let mut block = Block { start: unsafe { Allocator.alloc_zeroed(layout) }, layout, mark: 0 };
        block.check_and_mark(layout.size(), rng.u8(1..));
        blocks.push(block);

        let mut block = blocks.swap_remove(rng.usize(..blocks.len()));
        let (old, size) = (block.layout, random_size(&mut rng));
        // SAFETY: the block has that layout, and the size is not zero.
        block.start = unsafe { Allocator.realloc(block.start, old, size) };
        block.layout = Layout::from_size_align(size, old.align()).unwrap();
        block.check_and_mark(old.size().min(size), rng.u8(1..));
        match rng.u8(..4) {
            0 => blocks.push(block),
            // SAFETY: the block has that layout, and is not used again.
            _ => unsafe { Allocator.dealloc(block.start, block.layout) },
        }
    }
}

#[test]
fn blocks_keep_their_bytes_while_threads_exchange_them() {
    let mut owned = [Vec::new(), Vec::new()];
    for round in 0..4 {
        std::thread::scope(|scope| {
            for (blocks, seed) in owned.iter_mut().zip(2 * round..) {
                scope.spawn(move || churn(blocks, Rng::with_seed(seed)));
            }
        });
        owned.reverse();
    }
    owned.iter_mut().flatten().for_each(|block| block.check_and_mark(block.layout.size(), 0));
}
