//! Why a compilation failed.

use std::fmt;

use gisel_mir::Unsupported;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input could not be read as IR or MIR. The message starts with the position.
    Input,
    /// The input uses something that gisel does not compile.
    Unsupported,
    /// The options name something that does not exist, such as a target.
    Options,
    /// A module could not be loaded into memory, as when it uses a symbol that nothing defines.
    Link,
    /// gisel caught a fault of its own.
    Internal,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    function: Option<String>,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Error {
        Error { kind, message: message.to_string(), function: None }
    }

    pub(crate) fn in_function(self, name: impl Into<String>) -> Error {
        Error { function: Some(name.into()), ..self }
    }

    pub(crate) fn input(problem: impl fmt::Display) -> Error {
        Error::new(ErrorKind::Input, problem)
    }

    pub(crate) fn unsupported(construct: Unsupported) -> Error {
        Error::new(ErrorKind::Unsupported, construct)
    }

    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The function that was being compiled, once it had been read.
    pub fn function(&self) -> Option<&str> {
        self.function.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(function) = &self.function {
            write!(f, "in function '{}': ", function.escape_debug())?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
