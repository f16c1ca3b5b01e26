//! Errors, and the barrier that makes one of a panic.

use std::ffi::{CString, c_char, c_int};
use std::panic::{AssertUnwindSafe, catch_unwind};

use gisel::ErrorKind;

/// The values are the header's.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    Input = 1,
    Unsupported = 2,
    Options = 3,
    Link = 4,
    Internal = 5,
    Usage = 6,
}

pub struct Error {
    kind: Kind,
    message: CString,
}

/// Null for success.
pub type Outcome = Option<Box<Error>>;

pub fn c_string(text: impl ToString) -> CString {
    CString::new(text.to_string().replace('\0', "\\0")).unwrap_or_default()
}

impl Error {
    pub fn usage(message: impl ToString) -> Error {
        Error { kind: Kind::Usage, message: c_string(message) }
    }

    pub fn options(message: impl ToString) -> Error {
        Error { kind: Kind::Options, message: c_string(message) }
    }
}

impl From<gisel::Error> for Error {
    fn from(error: gisel::Error) -> Error {
        let kind = match error.kind() {
            ErrorKind::Input => Kind::Input,
            ErrorKind::Unsupported => Kind::Unsupported,
            ErrorKind::Options => Kind::Options,
            ErrorKind::Link => Kind::Link,
            _ => Kind::Internal,
        };
        Error { kind, message: c_string(error) }
    }
}

/// A panic poisons the lock of the compiler that it ran in, which is then replaced.
pub fn guard(work: impl FnOnce() -> Result<(), Error>) -> Outcome {
    let result = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let reason = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        let message = c_string(format!("internal error: {}", reason.unwrap_or("a panic")));
        Err(Error { kind: Kind::Internal, message })
    });
    result.err().map(Box::new)
}

#[unsafe(no_mangle)]
extern "C" fn gisel_error_kind(error: Option<&Error>) -> c_int {
    error.map_or(0, |error| error.kind as c_int)
}

#[unsafe(no_mangle)]
extern "C" fn gisel_error_message(error: Option<&Error>) -> *const c_char {
    error.map_or(c"", |error| &error.message).as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn gisel_error_free(_error: Option<Box<Error>>) {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error() {
        let error = guard(|| panic!("lost in block {}", std::hint::black_box(3))).unwrap();
        assert_eq!((error.kind, &*error.message), (Kind::Internal, c"internal error: lost in block 3"));
    }
}
