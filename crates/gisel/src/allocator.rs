//! The command's allocator. Each compiled function leaves a few small blocks behind, and workers that took them from
//! the C library one by one spent a twentieth of `-O0` on its lock. So each thread cuts its own from larger chunks.
//!
//! Where Rust would abort for lack of memory, it ends the command with an ordinary error.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::{self, NonNull};

/// The size and the alignment of each small block is a multiple of this.
const STEP: usize = 16;
const LARGEST_SMALL: usize = 2048;
/// Chunks double in size, so a thread that ends early leaves little unused.
const CHUNK_BYTES: (usize, usize) = (2 * LARGEST_SMALL, 64 << 10);

pub struct Allocator;

/// A free block starts with the address of the next one of its size.
type FreeList = Option<NonNull<u8>>;

/// Chunks are never given back, so a block may join the lists of any thread.
struct Pool {
    /// By size in steps.
    free: [Cell<FreeList>; LARGEST_SMALL / STEP + 1],
    /// What is left of the last chunk.
    rest: Cell<(*mut u8, usize)>,
    next_chunk_bytes: Cell<usize>,
}

thread_local! {
    static POOL: Pool = const {
        Pool {
            free: [const { Cell::new(None) }; LARGEST_SMALL / STEP + 1],
            rest: Cell::new((ptr::null_mut(), 0)),
            next_chunk_bytes: Cell::new(CHUNK_BYTES.0),
        }
    };
}

impl Pool {
    fn take(&self, steps: usize) -> *mut u8 {
        if let Some(block) = self.free[steps].get() {
            // SAFETY: `give` wrote the link, and nothing else has the block.
            self.free[steps].set(unsafe { block.cast::<FreeList>().read() });
            return block.as_ptr();
        }
        let (bytes, rest) = (steps * STEP, self.rest.get());
        let (start, left) = if rest.1 >= bytes { rest } else { self.new_chunk() };
        self.rest.set((start.wrapping_add(bytes), left - bytes));
        start
    }

    #[cold]
    fn new_chunk(&self) -> (*mut u8, usize) {
        let bytes = self.next_chunk_bytes.get();
        self.next_chunk_bytes.set(CHUNK_BYTES.1.min(2 * bytes));
        // SAFETY: the size is not zero, and both are powers of two.
        (or_exit(unsafe { System.alloc(Layout::from_size_align_unchecked(bytes, STEP)) }), bytes)
    }

    /// # Safety
    ///
    /// Some pool gave `block` for this many steps, and nothing uses it any more.
    unsafe fn give(&self, block: *mut u8, steps: usize) {
        // SAFETY: a step is large and aligned enough for the link.
        unsafe { block.cast::<FreeList>().write(self.free[steps].replace(NonNull::new(block))) }
    }
}

/// The size in steps, if the block is small.
fn steps_of(layout: Layout) -> Option<usize> {
    (layout.size() <= LARGEST_SMALL && layout.align() <= STEP).then(|| layout.size().div_ceil(STEP))
}

// SAFETY: a block's layout alone says whether it is a pool's or the system's, and each gets back only its own. Callers
// promise that no size is zero.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match steps_of(layout) {
            Some(steps) => POOL.with(|pool| pool.take(steps)),
            // SAFETY: as above.
            None => or_exit(unsafe { System.alloc(layout) }),
        }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above, and only the new block is written.
        unsafe {
            if steps_of(layout).is_none() {
                return or_exit(System.alloc_zeroed(layout));
            }
            let block = self.alloc(layout);
            block.write_bytes(0, layout.size());
            block
        }
    }

    unsafe fn realloc(&self, block: *mut u8, old: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above. The caller promises that the new layout is valid, and the copy fits both blocks.
        unsafe {
            let new = Layout::from_size_align_unchecked(size, old.align());
            match (steps_of(old), steps_of(new)) {
                (None, None) => or_exit(System.realloc(block, old, size)),
                (before, after) if before == after => block,
                _ => {
                    let moved = self.alloc(new);
                    moved.copy_from_nonoverlapping(block, old.size().min(size));
                    self.dealloc(block, old);
                    moved
                }
            }
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe {
            match steps_of(layout) {
                Some(steps) => POOL.with(|pool| pool.give(block, steps)),
                None => System.dealloc(block, layout),
            }
        }
    }
}

fn or_exit(memory: *mut u8) -> *mut u8 {
    const MESSAGE: &str = "gisel: error: out of memory\n";
    if memory.is_null() {
        // SAFETY: the pointer and length are those of one string. Neither call allocates or takes a lock.
        unsafe {
            libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
            libc::_exit(1);
        }
    }
    memory
}
