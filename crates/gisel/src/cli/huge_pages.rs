//! Page faults are a tenth of the time. A heap of huge pages saves most of them, for some more memory.

use std::sync::Once;

/// A smaller module would not fill one huge page.
const LEAST_INPUT_BYTES: usize = 128 << 10;
/// A virtual machine may hand free huge pages back to its host, and such a page costs more than its small ones would. A
/// few that were freed lately are mostly at hand.
const MOST_BYTES: usize = 16 << 20;

/// Prepares the process's heap for compiling a module of `input_bytes`. Later modules reuse what the first one got.
pub fn prepare(input_bytes: usize) {
    static GROWN: Once = Once::new();
    if input_bytes >= LEAST_INPUT_BYTES {
        GROWN.call_once(|| grow_heap(input_bytes.saturating_mul(16).min(MOST_BYTES)));
    }
}

/// It is only advice, so no result is checked.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn grow_heap(bytes: usize) {
    const HUGE_PAGE: usize = 2 << 20;
    const USUAL_PADDING: i32 = 128 << 10;
    /// The most that glibc takes. Larger blocks get mappings of their own.
    const LARGEST_BLOCK: i32 = 32 << 20;
    // Only the first arena lies in the heap. Workers cut small blocks from chunks, so a few can share one.
    let arenas = std::thread::available_parallelism().map_or(1, usize::from).div_ceil(4);
    let bytes = bytes.next_multiple_of(HUGE_PAGE);
    // SAFETY: these calls change how memory is provided, and no contents.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGEST_BLOCK);
        libc::mallopt(libc::M_ARENA_MAX, arenas as i32);
        libc::mallopt(libc::M_TRIM_THRESHOLD, i32::MAX);
        libc::mallopt(libc::M_TOP_PAD, (bytes + HUGE_PAGE) as i32);
        // A block that is never touched makes the heap grow, and takes the room below the first huge page.
        let end = libc::sbrk(0);
        let start = end.map_addr(|address| (address + HUGE_PAGE / 2).next_multiple_of(HUGE_PAGE));
        std::hint::black_box(libc::malloc(start.addr() - end.addr()));
        libc::mallopt(libc::M_TOP_PAD, USUAL_PADDING);
        libc::madvise(start, bytes, libc::MADV_HUGEPAGE);
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn grow_heap(_bytes: usize) {}
