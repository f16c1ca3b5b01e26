//! Where loaded code finds what it does not define.

use std::ffi::{CString, OsStr, c_char, c_void};
use std::os::unix::ffi::OsStrExt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use gisel::{Definition, Loaded, SharedLibrary};

use crate::arguments::{required, slice, string};
use crate::error::{Error, Outcome, guard};

/// A load works on a snapshot, so a resolver or another thread can make changes meanwhile.
#[derive(Default)]
pub struct Symbols(Mutex<Arc<gisel::Symbols>>);

impl Symbols {
    pub fn snapshot(&self) -> Arc<gisel::Symbols> {
        self.lock().clone()
    }

    /// None of the host's code may run under the lock, since it can call back. No edit unloads a module: `add`
    /// releases none, and the caller of `remove` still has its handle.
    fn lock(&self) -> MutexGuard<'_, Arc<gisel::Symbols>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn change(symbols: Option<&Symbols>, edit: impl FnOnce(&mut gisel::Symbols) -> Result<(), Error>) -> Outcome {
    guard(|| edit(Arc::make_mut(&mut required(symbols, "symbols")?.lock())))
}

#[unsafe(no_mangle)]
extern "C" fn gisel_symbols_new() -> Box<Symbols> {
    Box::default()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn gisel_symbols_define(
    symbols: Option<&Symbols>,
    name: *const c_char,
    address: *const c_void,
) -> Outcome {
    change(symbols, |symbols| {
        // SAFETY: the caller passes a C string.
        symbols.define(unsafe { string(name, "name")? }, address);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn gisel_symbols_add(symbols: Option<&Symbols>, module: Option<&Loaded>) -> Outcome {
    change(symbols, |symbols| required(module, "module").map(|module| _ = symbols.add(module)))
}

#[unsafe(no_mangle)]
extern "C" fn gisel_symbols_remove(symbols: Option<&Symbols>, module: Option<&Loaded>) -> Outcome {
    change(symbols, |symbols| required(module, "module").map(|module| _ = symbols.remove(module)))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn gisel_symbols_open_library(symbols: Option<&Symbols>, path: *const c_char) -> Outcome {
    guard(|| {
        let symbols = required(symbols, "symbols")?;
        // SAFETY: the caller passes a C string, and asks for the library's constructors to run.
        let library = unsafe { SharedLibrary::open(OsStr::from_bytes(string(path, "path")?))? };
        Arc::make_mut(&mut symbols.lock()).add_library(library);
        Ok(())
    })
}

type Answer = Option<Definition>;
type Resolver = unsafe extern "C" fn(*mut c_void, *const c_char, *mut c_void);

#[unsafe(no_mangle)]
unsafe extern "C" fn gisel_symbols_resolve_with(
    symbols: Option<&Symbols>,
    resolver: Option<Resolver>,
    context: *mut c_void,
) -> Outcome {
    change(symbols, |symbols| {
        let (resolver, context) = (required(resolver, "resolver")?, context as usize);
        symbols.resolve_with(move |name| {
            let (name, mut answer): (_, Answer) = (CString::new(name).ok()?, None);
            // SAFETY: the caller vouches for the function and its context, on any thread that loads.
            unsafe { resolver(context as *mut c_void, name.as_ptr(), (&raw mut answer).cast()) };
            answer
        });
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn gisel_symbols_free(symbols: Option<Box<Symbols>>) {
    guard(|| {
        drop(symbols);
        Ok(())
    });
}

#[unsafe(no_mangle)]
extern "C" fn gisel_answer_address(answer: Option<&mut Answer>, address: *const c_void) {
    if let Some(answer) = answer {
        *answer = Some(Definition::Address(address));
    }
}

#[unsafe(no_mangle)]
extern "C" fn gisel_answer_module(answer: Option<&mut Answer>, module: Option<&Loaded>) {
    if let Some(answer) = answer {
        *answer = module.cloned().map(Definition::Loaded);
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn gisel_answer_ir(answer: Option<&mut Answer>, ir: *const u8, size: usize) {
    if let Some(answer) = answer {
        // SAFETY: the caller passes that many bytes.
        *answer = unsafe { slice(ir, size, "ir") }.ok().map(|ir| Definition::Ir(ir.to_vec()));
    }
}
