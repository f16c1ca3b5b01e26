//! From what C passes to what Rust takes.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;

use crate::error::{Error, Outcome, guard};

pub fn required<T>(argument: Option<T>, name: &str) -> Result<T, Error> {
    argument.ok_or_else(|| Error::usage(format!("the argument '{name}' is NULL")))
}

/// # Safety
/// `pointer` is null, or a C string that lasts for `'a`.
pub unsafe fn string<'a>(pointer: *const c_char, name: &str) -> Result<&'a [u8], Error> {
    // SAFETY: passed on to the caller.
    required((!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_bytes()), name)
}

/// # Safety
/// `pointer` is null, or leads to `count` items that last for `'a`.
pub unsafe fn slice<'a, T>(pointer: *const T, count: usize, name: &str) -> Result<&'a [T], Error> {
    if count == 0 {
        return Ok(&[]);
    }
    // SAFETY: passed on to the caller.
    required((!pointer.is_null()).then(|| unsafe { std::slice::from_raw_parts(pointer, count) }), name)
}

/// Where the caller wants a new handle.
pub type Destination<'a, T> = Option<&'a mut MaybeUninit<Option<Box<T>>>>;

/// Stores what `make` gives, or null if it fails.
pub fn produce<T>(result: Destination<T>, make: impl FnOnce() -> Result<T, Error>) -> Outcome {
    guard(|| {
        let result = required(result, "result")?.write(None);
        *result = Some(Box::new(make()?));
        Ok(())
    })
}
