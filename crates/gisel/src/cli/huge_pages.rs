//! Page faults are a tenth of the time. A heap of huge pages saves most of them, for some more memory.

use crate::{Compiler, OptLevel};

/// A smaller module would not fill one huge page.
const LEAST_INPUT_BYTES: usize = 128 << 10;

/// Prepares the process's heap for compiling a module of `input_bytes`.
pub fn prepare(compiler: &Compiler, input_bytes: usize) {
    // At `-O0`, memory counts for more, so only the part of the heap that is sure to be filled gets them.
    let factor = if compiler.options.opt_level == OptLevel::O0 { 3 } else { 16 };
    if input_bytes >= LEAST_INPUT_BYTES {
        grow_heap(input_bytes.saturating_mul(factor).min(256 << 20));
    }
}

/// It is only advice, so no result is checked.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn grow_heap(bytes: usize) {
    const PAGE: usize = 4 << 10;
    const USUAL_PADDING: i32 = 128 << 10;
    /// The most that glibc takes. Larger blocks get mappings of their own.
    const LARGEST_BLOCK: i32 = 32 << 20;
    // Only the first arena lies in the heap. Workers seldom allocate, so a few can share one.
    let arenas = std::thread::available_parallelism().map_or(1, usize::from).div_ceil(4);
    // SAFETY: these calls change how memory is provided, and no contents. The block that is freed is the one just made.
    unsafe {
        let start = libc::sbrk(0);
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGEST_BLOCK);
        libc::mallopt(libc::M_ARENA_MAX, arenas as i32);
        libc::mallopt(libc::M_TRIM_THRESHOLD, i32::MAX);
        libc::mallopt(libc::M_TOP_PAD, bytes as i32);
        libc::free(std::hint::black_box(libc::malloc(1 << 20)));
        libc::mallopt(libc::M_TOP_PAD, USUAL_PADDING);
        let start = start.map_addr(|address| address.next_multiple_of(PAGE));
        libc::madvise(start, libc::sbrk(0).addr().saturating_sub(start.addr()), libc::MADV_HUGEPAGE);
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn grow_heap(_bytes: usize) {}
