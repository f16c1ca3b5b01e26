//! Shows loaded code to gdb, through its JIT interface: a list of ELF files in memory, and a function in which it keeps
//! a breakpoint.

use std::ptr::null_mut;
use std::sync::{LazyLock, Mutex, PoisonError};

use gisel_emit::{Image, Object};
use gisel_mir::Module;

use crate::Error;

// The symbols are weak because each JIT in a program defines them, and Rust has no stable way to say so.
std::arch::global_asm!(
    ".pushsection .text.__jit_debug_register_code,\"ax\",@progbits",
    ".p2align 2",
    ".weak __jit_debug_register_code",
    ".type __jit_debug_register_code,@function",
    "__jit_debug_register_code:",
    "ret",
    ".size __jit_debug_register_code,.-__jit_debug_register_code",
    ".popsection",
    ".pushsection .data.__jit_debug_descriptor,\"aw\",@progbits",
    ".p2align 3",
    ".weak __jit_debug_descriptor",
    ".type __jit_debug_descriptor,@object",
    "__jit_debug_descriptor:",
    ".long 1",
    ".zero 20",
    ".size __jit_debug_descriptor,24",
    ".popsection",
);

unsafe extern "C" {
    fn __jit_debug_register_code();
    static mut __jit_debug_descriptor: List;
}

#[repr(C)]
struct List {
    version: u32,
    action: u32,
    /// The entry that `action` is about.
    relevant: *mut Entry,
    first: *mut Entry,
}

#[repr(C)]
struct Entry {
    next: *mut Entry,
    previous: *mut Entry,
    file: *const u8,
    size: u64,
}

const REGISTER: u32 = 1;
const UNREGISTER: u32 = 2;

static LIST_LOCK: Mutex<()> = Mutex::new(());

/// Writing the file would slow down every small load, so a module with only names to show waits for a reason.
static SHOWS_ALL: LazyLock<bool> = LazyLock::new(|| {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let is_traced = status.lines().any(|line| line.strip_prefix("TracerPid:").is_some_and(|pid| pid.trim() != "0"));
    is_traced || std::env::var_os("GISEL_JIT_GDB").is_some_and(|value| value == "1")
});

pub fn with_debug_info(mut object: Object) -> Object {
    object.add_debug_info(&Default::default(), false);
    object
}

pub fn show(module: &Module, image: &Image, base: usize) -> Result<Option<Registration>, Error> {
    if module.debug.units.is_empty() && !*SHOWS_ALL {
        return Ok(None);
    }
    Ok(Some(Registration::new(image.elf_at(base as u64).map_err(Error::unsupported)?)))
}

/// Keeps a file in the list.
#[derive(Debug)]
pub struct Registration {
    entry: *mut Entry,
    _file: Vec<u8>,
}

// SAFETY: the entry is touched only under the lock.
unsafe impl Send for Registration {}
// SAFETY: as above.
unsafe impl Sync for Registration {}

impl Registration {
    fn new(mut file: Vec<u8>) -> Registration {
        file.shrink_to_fit();
        let _lock = LIST_LOCK.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the lock is held, and each entry in the list is alive.
        unsafe {
            let next = __jit_debug_descriptor.first;
            let entry = Entry { next, previous: null_mut(), file: file.as_ptr(), size: file.len() as u64 };
            let entry = Box::into_raw(Box::new(entry));
            if let Some(next) = next.as_mut() {
                next.previous = entry;
            }
            __jit_debug_descriptor.first = entry;
            announce(REGISTER, entry);
            Registration { entry, _file: file }
        }
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let _lock = LIST_LOCK.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: as in `new`, which made the box.
        unsafe {
            let Entry { next, previous, .. } = *self.entry;
            if let Some(next) = next.as_mut() {
                next.previous = previous;
            }
            match previous.as_mut() {
                Some(previous) => previous.next = next,
                None => __jit_debug_descriptor.first = next,
            }
            announce(UNREGISTER, self.entry);
            drop(Box::from_raw(self.entry));
        }
    }
}

/// # Safety
/// The lock must be held.
unsafe fn announce(action: u32, entry: *mut Entry) {
    // SAFETY: passed on to the caller.
    unsafe {
        (__jit_debug_descriptor.action, __jit_debug_descriptor.relevant) = (action, entry);
        __jit_debug_register_code();
    }
}
