//! The process around the command: its allocator, and what happens when a standard stream is closed.

mod allocator;

fn main() -> std::process::ExitCode {
    gisel::cli::main()
}

#[global_allocator]
static ALLOCATOR: allocator::Allocator = allocator::Allocator;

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
