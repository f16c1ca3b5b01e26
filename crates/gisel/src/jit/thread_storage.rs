//! Each thread's copies of the thread-local variables of loaded code.
//!
//! A thread reads its own table without a lock. All else happens under the registry's: making a copy, and freeing
//! copies when their thread ends or their module is unloaded.

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ffi::{CStr, c_void};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use super::symbols::find_in_process;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Descriptor {
    /// The variable's first value, or the name of one that the host defines.
    source: *const u8,
    /// Its place in each thread's table. No other variable has it until this one is unloaded.
    index: usize,
    size: usize,
    /// Zero for one of the host's.
    align: usize,
}

/// One thread's variables.
#[derive(Default)]
struct Table {
    addresses: Vec<AtomicPtr<u8>>,
    /// The thread has begun to end.
    is_ending: bool,
}

thread_local! {
    static TABLE: Cell<*mut Table> = const { Cell::new(null_mut()) };
}

struct Registry {
    tables: Vec<*mut Table>,
    /// By index, for variables of which gisel has made a copy.
    layouts: Vec<Option<Layout>>,
    free_indices: Vec<usize>,
}

// SAFETY: a table changes size or is freed only under the lock, and its entries are atomic.
unsafe impl Send for Registry {}

fn registry() -> MutexGuard<'static, Registry> {
    static REGISTRY: Mutex<Registry> =
        Mutex::new(Registry { tables: Vec::new(), layouts: Vec::new(), free_indices: Vec::new() });
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Registry {
    fn free_copy(&self, table: &Table, index: usize) {
        let copy = table.addresses.get(index).map_or(null_mut(), |entry| entry.swap(null_mut(), Ordering::Relaxed));
        if let Some(layout) = self.layouts[index].filter(|_| !copy.is_null()) {
            // SAFETY: `first_use` allocated it with this layout, and the table had the only pointer.
            unsafe { alloc::dealloc(copy, layout) };
        }
    }
}

/// The variables of one module. Dropping it frees the copies of all threads.
#[derive(Debug, Default)]
pub struct Storage {
    indices: Vec<usize>,
}

impl Storage {
    pub fn new_index(&mut self) -> usize {
        let mut registry = registry();
        let index = registry.free_indices.pop().unwrap_or_else(|| {
            registry.layouts.push(None);
            registry.layouts.len() - 1
        });
        self.indices.push(index);
        index
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        for &index in &self.indices {
            let mut registry = registry();
            for &table in &registry.tables {
                // SAFETY: a table is alive while it is in the registry.
                registry.free_copy(unsafe { &*table }, index);
            }
            registry.layouts[index] = None;
            registry.free_indices.push(index);
        }
    }
}

/// The address of this thread's copy of a variable.
pub extern "C" fn address(descriptor: &Descriptor) -> *mut u8 {
    // SAFETY: only this thread resizes or frees its table.
    let entry = unsafe { TABLE.get().as_ref() }.and_then(|table| table.addresses.get(descriptor.index));
    let known = entry.map(|entry| entry.load(Ordering::Relaxed)).filter(|address| !address.is_null());
    known.unwrap_or_else(|| first_use(descriptor))
}

#[cold]
fn first_use(descriptor: &Descriptor) -> *mut u8 {
    let layout = Layout::from_size_align(descriptor.size.max(1), descriptor.align).ok();
    // SAFETY: `source` holds either a name or `size` bytes.
    let address = unsafe {
        match layout {
            None if descriptor.align != 0 => null_mut(),
            None => find_in_process(CStr::from_ptr(descriptor.source.cast())).unwrap_or(0) as *mut u8,
            Some(layout) => {
                let copy = alloc::alloc(layout);
                if copy.is_null() {
                    alloc::handle_alloc_error(layout);
                }
                copy.copy_from_nonoverlapping(descriptor.source, descriptor.size);
                copy
            }
        }
    };
    let mut registry = registry();
    if TABLE.get().is_null() {
        TABLE.set(Box::into_raw(Box::default()));
        registry.tables.push(TABLE.get());
        free_when_thread_ends();
    }
    registry.layouts[descriptor.index] = layout;
    // SAFETY: the lock keeps other threads from the table.
    let addresses = unsafe { &mut (*TABLE.get()).addresses };
    addresses.resize_with(addresses.len().max(descriptor.index + 1), AtomicPtr::default);
    addresses[descriptor.index] = AtomicPtr::new(address);
    address
}

fn free_when_thread_ends() {
    static KEY: OnceLock<Option<libc::pthread_key_t>> = OnceLock::new();
    let create = || {
        let mut key = 0;
        // SAFETY: `release` takes what is stored under the key.
        (unsafe { libc::pthread_key_create(&mut key, Some(release)) } == 0).then_some(key)
    };
    if let Some(key) = *KEY.get_or_init(create) {
        // SAFETY: the key exists.
        unsafe { libc::pthread_setspecific(key, TABLE.get().cast()) };
    }
}

/// It waits one round of destructors, because those of the loaded code may still use the variables.
unsafe extern "C" fn release(table: *mut c_void) {
    let (table, mut registry) = (table.cast::<Table>(), registry());
    // SAFETY: `first_use` made the box, and the lock keeps other threads from it.
    if !std::mem::replace(unsafe { &mut (*table).is_ending }, true) {
        return free_when_thread_ends();
    }
    TABLE.set(null_mut());
    registry.tables.retain(|&other| other != table);
    // SAFETY: as above, and nothing refers to it any more.
    let table = unsafe { Box::from_raw(table) };
    (0..table.addresses.len()).for_each(|index| registry.free_copy(&table, index));
}
