//! gisel's C interface. `include/gisel.h` describes each function, and what its caller promises.
//!
//! A handle arrives as an `Option` of a reference or a box, which has the layout of a pointer that may be null.

mod arguments;
mod compiler;
mod error;
mod module;
mod options;
mod symbols;

use std::ffi::c_char;

#[unsafe(no_mangle)]
pub extern "C" fn gisel_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
