//! Compiling into the memory of this process.

mod load;
mod memory;
mod symbols;
pub(crate) mod thread_locals;

use std::collections::HashMap;
use std::ffi::{c_char, c_int, c_void};

use gisel_emit::{Image, LinkError, Object, Relocator};
use gisel_mir::Module;
use gisel_mir::module::Linkage;

use crate::{Error, ErrorKind};
use memory::Memory;
pub use symbols::Symbols;

unsafe extern "C" {
    fn __register_frame(tables: *const u8);
    fn __deregister_frame(tables: *const u8);
    fn __cxa_atexit(function: *const c_void, argument: *const c_void, handle: *const u8) -> c_int;
    fn __cxa_finalize(handle: *const u8);
    static environ: *const *const c_char;
}

/// Functions that keep a pointer to the caller's code, with no way to take it back.
const KEEPERS: [&[u8]; 6] =
    [b"atexit", b"on_exit", b"at_quick_exit", b"pthread_atfork", b"__cxa_thread_atexit", b"__cxa_thread_atexit_impl"];

/// A module's code and data in memory, from [`crate::Compiler::load`].
///
/// Dropping it runs the module's destructors and frees the memory. A module that calls `atexit` or has thread-local
/// destructors stays until the process ends.
#[derive(Debug)]
pub struct Loaded {
    memory: Option<Memory>,
    exports: HashMap<Box<[u8]>, usize>,
    unwind_tables: Option<usize>,
    has_destructors: bool,
    must_stay: bool,
}

/// Makes the module's code reach the host's symbols at any distance.
fn prepare(module: &mut Module) {
    for data in &mut module.symbols {
        // A thread-local symbol will be a descriptor in the module.
        data.dso_local = data.is_defined() || data.thread_local.is_some();
        if data.linkage == Linkage::Common {
            data.linkage = Linkage::Weak;
        }
    }
}

impl Loaded {
    /// Links the object and runs its constructors, which get `arguments` as `main` would.
    ///
    /// # Safety
    /// The constructors and ifunc resolvers must be safe to run. `arguments` ends in a null pointer.
    pub(crate) unsafe fn new(
        module: &Module,
        object: &Object,
        relocator: &Relocator,
        symbols: &Symbols,
        arguments: &[*const c_char],
    ) -> Result<Loaded, Error> {
        let image = Image::new(object, relocator, memory::page_size()).map_err(Error::unsupported)?;
        let mut memory = Memory::new(image.size, image.align)?;
        let (base, mut has_destructors, mut must_stay) = (memory.at(0), false, false);
        let lookup = |name: &[u8]| {
            must_stay |= KEEPERS.contains(&name);
            has_destructors |= name == b"__dso_handle";
            if name == b"__dso_handle" { Some(base as u64) } else { symbols.find(name).map(|address| address as u64) }
        };
        image.link(memory.bytes(), base as u64, lookup).map_err(describe)?;
        memory.make_executable(image.code.clone())?;
        for (resolver, slot) in image.ifuncs() {
            // SAFETY: the resolver's code is in place, and the slot is an aligned word that is still writable.
            unsafe {
                let resolver: extern "C" fn(u64) -> usize = std::mem::transmute(memory.at(resolver));
                memory.at(slot).cast::<usize>().write(resolver(libc::getauxval(libc::AT_HWCAP)));
            }
        }
        memory.make_read_only(image.constants.clone())?;

        let exported = module.symbols().filter(|(_, data)| !data.linkage.is_local());
        let exports =
            exported.filter_map(|(symbol, data)| Some((data.name.clone(), image.offset_of(symbol)?))).collect();
        let (unwind_tables, destructors) = (image.unwind_tables(), image.destructors());
        has_destructors |= !destructors.is_empty();
        // SAFETY: the tables and arrays are linked, and the caller vouches for the functions in them.
        unsafe {
            let pointer = |offset| memory.at(offset).cast::<*const c_void>().read_unaligned();
            unwind_tables.inspect(|&tables| __register_frame(memory.at(tables)));
            for destructor in destructors {
                __cxa_atexit(pointer(destructor), std::ptr::null(), base);
            }
            for constructor in image.constructors() {
                let constructor: Entry = std::mem::transmute(pointer(constructor));
                call(constructor, arguments);
            }
        }
        Ok(Loaded { memory: Some(memory), exports, unwind_tables, has_destructors, must_stay })
    }

    /// The address of a function or variable that the module defines, unless it is internal or thread-local.
    pub fn address(&self, name: impl AsRef<[u8]>) -> Option<*const c_void> {
        Some(self.memory.as_ref()?.at(*self.exports.get(name.as_ref())?).cast_const().cast())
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
}

impl Drop for Loaded {
    fn drop(&mut self) {
        let Some(memory) = self.memory.take() else { return };
        if self.must_stay {
            return std::mem::forget(memory);
        }
        // SAFETY: these undo what loading registered, while the memory is still there.
        unsafe {
            if self.has_destructors {
                __cxa_finalize(memory.at(0));
            }
            self.unwind_tables.inspect(|&tables| __deregister_frame(memory.at(tables)));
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

fn describe(error: LinkError) -> Error {
    let message = match error {
        LinkError::Undefined(name) => format!("undefined symbol '{}'", name.escape_debug()),
        LinkError::OutOfReach(name) => format!("'{}' is too far away for a reference to it", name.escape_debug()),
    };
    Error::new(ErrorKind::Link, message)
}
