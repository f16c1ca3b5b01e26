//! Where loaded code finds what it does not define.

use std::ffi::{CStr, CString, c_void};
use std::os::unix::ffi::OsStrExt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Loaded;
use crate::{Error, ErrorKind};

/// Libraries that compilers link without being told. Each is opened once a symbol is found nowhere else.
const RUNTIME_LIBRARIES: [&CStr; 4] = [c"libm.so.6", LIBGCC, c"libstdc++.so.6", c"libatomic.so.1"];
const LIBGCC: &CStr = c"libgcc_s.so.1";

unsafe extern "C" {
    fn at_quick_exit(function: extern "C" fn()) -> libc::c_int;
}

/// The symbols that a module loaded by [`crate::Compiler::load`] can use.
///
/// A name is looked for in this order:
/// 1. in the modules that are being loaded;
/// 2. among those given to [`Symbols::define`], and then to [`Symbols::add`];
/// 3. by the callback given to [`Symbols::resolve_with`];
/// 4. in the libraries given to [`Symbols::open_library`];
/// 5. in this process, and last in the system's C, C++ and maths libraries.
#[derive(Debug, Clone, Default)]
pub struct Symbols {
    pub(super) defined: FxHashMap<Box<[u8]>, usize>,
    /// By identity.
    added: FxHashMap<usize, Loaded>,
    /// For each name, the added modules that have it. The last one counts.
    modules: FxHashMap<Box<[u8]>, Vec<Loaded>>,
    pub(super) resolver: Option<Resolver>,
    libraries: Vec<SharedLibrary>,
}

/// A shared library that is in the process for good.
#[derive(Debug, Clone, Copy)]
pub struct SharedLibrary(usize);

impl SharedLibrary {
    /// A name without a slash is searched for as the system does.
    ///
    /// # Safety
    /// The library's constructors run.
    pub unsafe fn open(path: impl AsRef<Path>) -> Result<SharedLibrary, Error> {
        let failure = |reason: &dyn std::fmt::Display| Error::new(ErrorKind::Link, format!("cannot open {reason}"));
        let name = CString::new(path.as_ref().as_os_str().as_bytes()).map_err(|_| failure(&path.as_ref().display()))?;
        // SAFETY: the name ends in a zero, and `dlerror` has a message after `dlopen` has failed.
        unsafe {
            let library = libc::dlopen(name.as_ptr(), libc::RTLD_NOW | libc::RTLD_GLOBAL);
            if library.is_null() {
                return Err(failure(&CStr::from_ptr(libc::dlerror()).to_string_lossy()));
            }
            Ok(SharedLibrary(library as usize))
        }
    }
}

/// An answer from the callback of [`Symbols::resolve_with`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Definition {
    /// One of the host's functions or variables.
    Address(*const c_void),
    /// A module that defines the name. It stays loaded as long as its caller does.
    Loaded(Loaded),
    /// Bitcode or text that defines the name. It is compiled now and becomes part of the same [`Loaded`], so it may
    /// refer back to its caller.
    Ir(Vec<u8>),
}

type Callback = dyn Fn(&[u8]) -> Option<Definition> + Send + Sync;

#[derive(Clone)]
pub(super) struct Resolver(pub Arc<Callback>);

impl std::fmt::Debug for Resolver {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Resolver")
    }
}

// A load that panics leaves no state in `Symbols`.
impl UnwindSafe for Resolver {}
impl RefUnwindSafe for Resolver {}

impl Symbols {
    pub fn new() -> Symbols {
        Symbols::default()
    }

    /// Gives a name to one of the host's functions or variables.
    pub fn define(&mut self, name: impl AsRef<[u8]>, address: *const c_void) -> &mut Symbols {
        self.defined.insert(name.as_ref().into(), address as usize);
        self
    }

    /// Lets later modules use this one's symbols, in place of those of the same names that were added before.
    ///
    /// It stays loaded until it is removed, and then as long as a module that uses it does.
    pub fn add(&mut self, module: &Loaded) -> &mut Symbols {
        self.remove(module).added.insert(module.identity(), module.clone());
        for name in module.0.exports.keys() {
            self.modules.entry(name.clone()).or_default().push(module.clone());
        }
        self
    }

    /// Undoes [`Symbols::add`]. The names that the module hid can be used again.
    pub fn remove(&mut self, module: &Loaded) -> &mut Symbols {
        if self.added.remove(&module.identity()).is_none() {
            return self;
        }
        for name in module.0.exports.keys() {
            let Some(modules) = self.modules.get_mut(name) else { continue };
            modules.retain(|other| other.identity() != module.identity());
            if modules.is_empty() {
                self.modules.remove(name);
            }
        }
        self
    }

    /// Sets the callback that is asked for the names that a module needs, at most once each in a load. With it, a host
    /// compiles only the modules that are referred to. `None` lets the search go on.
    ///
    /// ```
    /// use gisel::{Compiler, Definition, Options, Symbols};
    ///
    /// let mut symbols = Symbols::new();
    /// symbols.resolve_with(|name| (name == b"limit").then(|| Definition::Ir(b"@limit = global i32 9".to_vec())));
    /// let ir = b"@limit = external global i32\n@place = global ptr @limit";
    /// // SAFETY: the modules have no constructors.
    /// let loaded = unsafe { Compiler::new(Options::new()).load(ir, &symbols)? };
    /// assert!(loaded.address("limit").is_some());
    /// # Ok::<(), gisel::Error>(())
    /// ```
    pub fn resolve_with(
        &mut self,
        callback: impl Fn(&[u8]) -> Option<Definition> + Send + Sync + 'static,
    ) -> &mut Symbols {
        self.resolver = Some(Resolver(Arc::new(callback)));
        self
    }

    /// Adds a shared library to the process for good. A name without a slash is searched for as the system does.
    ///
    /// # Safety
    /// The library's constructors run.
    pub unsafe fn open_library(&mut self, path: impl AsRef<Path>) -> Result<&mut Symbols, Error> {
        // SAFETY: passed on to the caller.
        Ok(self.add_library(unsafe { SharedLibrary::open(path)? }))
    }

    /// The second half of [`Symbols::open_library`], for a host that must not hold its lock while constructors run.
    pub fn add_library(&mut self, library: SharedLibrary) -> &mut Symbols {
        self.libraries.push(library);
        self
    }

    /// Whether the name is defined, or in an added module.
    pub(super) fn has(&self, name: &[u8]) -> bool {
        self.defined.contains_key(name) || self.modules.contains_key(name)
    }

    pub(super) fn module_with(&self, name: &[u8]) -> Option<&Loaded> {
        self.modules.get(name)?.last()
    }

    pub(super) fn find_in_libraries(&self, name: &[u8]) -> Option<usize> {
        linked_statically(name).or_else(|| {
            let name = CString::new(name).ok()?;
            let named = self.libraries.iter().find_map(|library| find_in(library.0 as *mut c_void, &name));
            named.or_else(|| processor_model(&name)).or_else(|| find_in_process(&name))
        })
    }
}

/// For a thread-local symbol, it gives this thread's copy.
pub fn find_in_process(name: &CStr) -> Option<usize> {
    // SAFETY: the names end in a zero, and the system's own libraries are safe to load.
    let open = |library: &CStr| unsafe { libc::dlopen(library.as_ptr(), libc::RTLD_LAZY | libc::RTLD_GLOBAL) };
    let opened = RUNTIME_LIBRARIES.into_iter().map(open).filter(|library| !library.is_null());
    std::iter::once(libc::RTLD_DEFAULT).chain(opened).find_map(|library| find_in(library, name))
}

fn find_in(library: *mut c_void, name: &CStr) -> Option<usize> {
    // SAFETY: libraries are never closed, and the name ends in a zero.
    Some(unsafe { libc::dlsym(library, name.as_ptr()) } as usize).filter(|&address| address != 0)
}

/// What `__builtin_cpu_supports` and `target_clones` use. A linker takes it from libgcc's archive. The shared libgcc
/// keeps a copy for old programs, which is found only under its version.
fn processor_model(name: &CStr) -> Option<usize> {
    #[cfg(target_env = "gnu")]
    if name == c"__cpu_model" || name == c"__cpu_indicator_init" {
        // SAFETY: the names end in a zero, and the system's own libraries are safe to load.
        let address = unsafe {
            let library = libc::dlopen(LIBGCC.as_ptr(), libc::RTLD_LAZY);
            if library.is_null() { library } else { libc::dlvsym(library, name.as_ptr(), c"GCC_4.8.0".as_ptr()) }
        };
        return Some(address as usize).filter(|&address| address != 0);
    }
    None
}

/// What the C library leaves out of its shared object.
fn linked_statically(name: &[u8]) -> Option<usize> {
    let function = match name {
        b"atexit" => libc::atexit as *const (),
        b"at_quick_exit" => at_quick_exit as *const (),
        b"pthread_atfork" => libc::pthread_atfork as *const (),
        _ => return None,
    };
    Some(function as usize)
}
