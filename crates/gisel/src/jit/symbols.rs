//! Where loaded code finds what it does not define.

use std::collections::HashMap;
use std::ffi::{CStr, CString, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::thread_locals;
use crate::{Error, ErrorKind};

/// Libraries that compilers link without being told. Each is opened once a symbol is found nowhere else.
const RUNTIME_LIBRARIES: [&CStr; 4] = [c"libm.so.6", c"libgcc_s.so.1", c"libstdc++.so.6", c"libatomic.so.1"];

unsafe extern "C" {
    fn at_quick_exit(function: extern "C" fn()) -> libc::c_int;
}

/// The symbols that a module loaded by [`crate::Compiler::load`] can use.
///
/// A name is looked up among those given to [`Symbols::define`], then in the libraries given to
/// [`Symbols::open_library`], then in this process, and last in the system's C, C++ and maths libraries.
#[derive(Debug, Clone, Default)]
pub struct Symbols {
    defined: HashMap<Box<[u8]>, usize>,
    libraries: Vec<usize>,
}

impl Symbols {
    pub fn new() -> Symbols {
        Symbols::default()
    }

    /// Gives a name to one of the host's functions or variables, or to one of another loaded module.
    pub fn define(&mut self, name: impl AsRef<[u8]>, address: *const c_void) -> &mut Symbols {
        self.defined.insert(name.as_ref().into(), address as usize);
        self
    }

    /// Adds a shared library to the process for good. A name without a slash is searched for as the system does.
    ///
    /// # Safety
    /// The library's constructors run.
    pub unsafe fn open_library(&mut self, path: impl AsRef<Path>) -> Result<&mut Symbols, Error> {
        let failure = |reason: &dyn std::fmt::Display| Error::new(ErrorKind::Link, format!("cannot open {reason}"));
        let name = CString::new(path.as_ref().as_os_str().as_bytes()).map_err(|_| failure(&path.as_ref().display()))?;
        // SAFETY: the name ends in a zero, and `dlerror` has a message after `dlopen` has failed.
        unsafe {
            let library = libc::dlopen(name.as_ptr(), libc::RTLD_NOW | libc::RTLD_GLOBAL);
            if library.is_null() {
                return Err(failure(&CStr::from_ptr(libc::dlerror()).to_string_lossy()));
            }
            self.libraries.push(library as usize);
        }
        Ok(self)
    }

    pub(crate) fn find(&self, name: &[u8]) -> Option<usize> {
        self.defined.get(name).copied().or_else(|| linked_statically(name)).or_else(|| {
            let name = CString::new(name).ok()?;
            let named = self.libraries.iter().find_map(|&library| find_in(library as *mut c_void, &name));
            named.or_else(|| find_in_process(&name))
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

/// What the C library leaves out of its shared object, and gisel's own support.
fn linked_statically(name: &[u8]) -> Option<usize> {
    let function = match name {
        b"atexit" => libc::atexit as *const (),
        b"at_quick_exit" => at_quick_exit as *const (),
        b"pthread_atfork" => libc::pthread_atfork as *const (),
        _ if name == thread_locals::ACCESSOR.as_bytes() => thread_locals::address as *const (),
        _ => return None,
    };
    Some(function as usize)
}
