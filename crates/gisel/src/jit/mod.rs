//! Compiling into the memory of this process.
//!
//! Each module is compiled and [placed](place) in memory of its own. The modules of one load are then [linked](link)
//! to each other and to the host, and [started](start). They live and end together, and can keep only earlier loads
//! alive, so counting references is enough.

#[cfg(feature = "debugger")]
mod debugger;
mod link;
mod load;
mod memory;
mod perf;
mod place;
mod start;
mod symbols;
pub(crate) mod thread_locals;
mod thread_storage;
mod weak;

use std::ffi::{c_char, c_int, c_void};
use std::sync::Arc;

use place::Resident;
use rustc_hash::FxHashMap;
pub use symbols::{Definition, SharedLibrary, Symbols};
use weak::Strength;

unsafe extern "C" {
    fn __cxa_finalize(handle: *const u8);
    static environ: *const *const c_char;
}

/// Code and data in memory, from [`crate::Compiler::load`]. A clone refers to the same memory.
///
/// When the last clone is dropped and no other module uses it, its destructors run, and its memory and thread-local
/// variables are freed. A module that calls `atexit` or has thread-local destructors stays until the process ends.
#[derive(Debug, Clone)]
pub struct Loaded(Arc<Group>);

/// A function or variable of a [`Loaded`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoadedSymbol<'a> {
    pub name: &'a [u8],
    pub address: *const c_void,
    /// In bytes.
    pub size: usize,
    pub is_function: bool,
}

/// The modules of one load.
#[derive(Debug, Default)]
struct Group {
    modules: Vec<Resident>,
    exports: FxHashMap<Box<[u8]>, Export>,
    /// The earlier loads that these refer to.
    callees: Vec<Loaded>,
    has_destructors: bool,
}

#[derive(Debug, Clone, Copy)]
struct Export {
    /// For a thread-local variable, that of its descriptor.
    address: usize,
    size: usize,
    kind: ExportKind,
    strength: Strength,
    owner: Owner,
}

/// Whose memory a definition is in.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Owner {
    /// An index into [`Group::modules`].
    Module(usize),
    /// An index into [`Group::callees`], for a weak definition that gave way to an earlier load's.
    Callee(usize),
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum ExportKind {
    Function,
    Variable,
    ThreadLocal,
}

impl Loaded {
    /// The same for each clone, and different from that of any other load that is alive.
    fn identity(&self) -> usize {
        Arc::as_ptr(&self.0) as usize
    }

    /// The address of a function or variable that the module defines, unless it is internal or thread-local.
    pub fn address(&self, name: impl AsRef<[u8]>) -> Option<*const c_void> {
        let export = self.0.exports.get(name.as_ref()).filter(|export| export.kind != ExportKind::ThreadLocal)?;
        Some(export.address as *const c_void)
    }

    /// A function of the module, as a pointer of type `F`.
    ///
    /// # Safety
    /// `F` must be an `extern "C" fn` type with the function's signature. It must not be called once `self` is dropped.
    pub unsafe fn function<F: Copy>(&self, name: impl AsRef<[u8]>) -> Option<F> {
        const { assert!(size_of::<F>() == size_of::<*const c_void>(), "F must be a function pointer") };
        // SAFETY: the sizes are equal, and the caller vouches for the type.
        self.address(name).map(|address| unsafe { std::mem::transmute_copy(&address) })
    }

    /// All that [`Self::address`] can find, in the order of their names.
    pub fn symbols(&self) -> impl Iterator<Item = LoadedSymbol<'_>> {
        let mut exports: Vec<_> =
            self.0.exports.iter().filter(|(_, export)| export.kind != ExportKind::ThreadLocal).collect();
        exports.sort_by_key(|&(name, _)| name);
        exports.into_iter().map(|(name, export)| LoadedSymbol {
            name,
            address: export.address as *const c_void,
            size: export.size,
            is_function: export.kind == ExportKind::Function,
        })
    }
}

impl Group {
    /// The value of `__dso_handle`, under which destructors are registered.
    fn handle(&self) -> *const u8 {
        self.modules.first().map_or(std::ptr::null(), |module| module.memory.at(0))
    }

    /// Gives the callees, which the destructors may still have needed.
    fn unload(&mut self) -> Vec<Loaded> {
        if std::mem::take(&mut self.has_destructors) {
            // SAFETY: the memory is still there, and whoever loaded it vouched for its destructors.
            unsafe { __cxa_finalize(self.handle()) };
        }
        self.modules.clear();
        std::mem::take(&mut self.callees)
    }
}

impl Drop for Group {
    /// A loop, because a chain of callees can be longer than the stack is deep.
    fn drop(&mut self) {
        let mut released = self.unload();
        while let Some(callee) = released.pop() {
            released.extend(Arc::into_inner(callee.0).into_iter().flat_map(|mut group| group.unload()));
        }
    }
}

/// The type of `main` and of constructors.
pub(crate) type Entry = unsafe extern "C" fn(c_int, *const *const c_char, *const *const c_char) -> c_int;

/// # Safety
/// `entry` must be safe to run, and `arguments` ends in a null pointer.
pub(crate) unsafe fn call(entry: Entry, arguments: &[*const c_char]) -> c_int {
    // SAFETY: passed on to the caller.
    unsafe { entry(arguments.len() as c_int - 1, arguments.as_ptr(), environ) }
}
