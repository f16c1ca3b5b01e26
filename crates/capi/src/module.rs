//! Loading into memory.

use std::ffi::{CString, c_char, c_int, c_void};

use gisel::Loaded;

use crate::arguments::{Destination, produce, required, slice, string};
use crate::compiler::Compiler;
use crate::error::{Outcome, guard};
use crate::symbols::Symbols;

#[repr(C)]
struct Ir {
    data: *const u8,
    size: usize,
}

#[unsafe(no_mangle)]
unsafe extern "C" fn gisel_load(
    compiler: Option<&Compiler>,
    ir: *const u8,
    size: usize,
    symbols: Option<&Symbols>,
    result: Destination<Loaded>,
) -> Outcome {
    // SAFETY: passed on to the caller.
    unsafe { gisel_load_all(compiler, &Ir { data: ir, size }, 1, symbols, result) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn gisel_load_all(
    compiler: Option<&Compiler>,
    modules: *const Ir,
    count: usize,
    symbols: Option<&Symbols>,
    result: Destination<Loaded>,
) -> Outcome {
    // SAFETY: the caller passes that many modules and bytes, and asks for their constructors to run.
    produce(result, || unsafe {
        let modules = slice(modules, count, "modules")?.iter().map(|module| slice(module.data, module.size, "ir"));
        let modules = modules.collect::<Result<Vec<_>, _>>()?;
        let symbols = symbols.map(Symbols::snapshot).unwrap_or_default();
        required(compiler, "compiler")?.run(|compiler| compiler.load_all(&modules, &symbols))
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn gisel_module_lookup(module: Option<&Loaded>, name: *const c_char) -> *const c_void {
    // SAFETY: the caller passes a C string.
    let name = unsafe { string(name, "name") }.ok();
    module.zip(name).and_then(|(module, name)| module.address(name)).unwrap_or(std::ptr::null())
}

type Visitor = unsafe extern "C" fn(*mut c_void, *const c_char, *const c_void, usize, c_int);

#[unsafe(no_mangle)]
unsafe extern "C" fn gisel_module_each_symbol(module: Option<&Loaded>, visit: Option<Visitor>, context: *mut c_void) {
    let (Some(module), Some(visit)) = (module, visit) else { return };
    for symbol in module.symbols() {
        if let Ok(name) = CString::new(symbol.name) {
            // SAFETY: the caller vouches for the function and its context.
            unsafe { visit(context, name.as_ptr(), symbol.address, symbol.size, symbol.is_function.into()) };
        }
    }
}

#[unsafe(no_mangle)]
extern "C" fn gisel_module_free(module: Option<Box<Loaded>>) {
    guard(|| {
        drop(module);
        Ok(())
    });
}
