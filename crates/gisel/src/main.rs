//! The process around the command: what happens when memory runs out, or a standard stream is closed.

use std::alloc::{GlobalAlloc, Layout, System};

fn main() -> std::process::ExitCode {
    gisel::cli::main()
}

#[global_allocator]
static ALLOCATOR: ExitsWhenFull = ExitsWhenFull;

/// The system's allocator. Where Rust would abort, it ends the command with an ordinary error.
struct ExitsWhenFull;

// SAFETY: each method passes its caller's promises on to `System`, and gives back that result or does not return.
unsafe impl GlobalAlloc for ExitsWhenFull {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        or_exit(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        or_exit(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        or_exit(unsafe { System.realloc(memory, layout, size) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(memory, layout) }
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

#[used]
// SAFETY: the loader calls each function of this section once, before `main`.
#[unsafe(link_section = ".init_array")]
static BEFORE_THE_RUNTIME: extern "C" fn() = keep_closed_streams_failing;

/// Rust's runtime puts `/dev/null` in place of a closed stream, so the output would be lost with a status of 0.
/// Opened the wrong way round, it holds the number and still fails.
extern "C" fn keep_closed_streams_failing() {
    for (stream, mode) in [(libc::STDIN_FILENO, libc::O_WRONLY), (libc::STDOUT_FILENO, libc::O_RDONLY)] {
        // SAFETY: the path is a C string. `open` takes the lowest free number, which is the stream's.
        unsafe {
            if libc::fcntl(stream, libc::F_GETFD) == -1 {
                libc::open(c"/dev/null".as_ptr(), mode);
            }
        }
    }
}
