//! Why a compilation failed, and what one that did not has to say.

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

/// A message, and the function and line of source that it is about.
#[derive(Debug, Clone, PartialEq, Eq)]
struct Remark {
    message: String,
    function: Option<String>,
    source_line: Option<String>,
}

impl Remark {
    fn new(message: impl fmt::Display) -> Remark {
        Remark { message: message.to_string(), function: None, source_line: None }
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.function, &self.source_line) {
            (Some(function), Some(line)) => write!(f, "in function '{}' at {line}: ", function.escape_debug())?,
            (Some(function), None) => write!(f, "in function '{}': ", function.escape_debug())?,
            (None, _) => {}
        }
        f.write_str(&self.message)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    remark: Remark,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Error {
        Error { kind, remark: Remark::new(message) }
    }

    pub(crate) fn in_function(mut self, name: impl Into<String>) -> Error {
        self.remark.function = Some(name.into());
        self
    }

    pub(crate) fn at(mut self, source_line: Option<String>) -> Error {
        self.remark.source_line = source_line;
        self
    }

    /// Says which of several modules it is about.
    pub(crate) fn in_module(mut self, module: impl fmt::Display) -> Error {
        self.remark.message = format!("{} (in {module})", self.remark.message);
        self
    }

    pub(crate) fn input(problem: impl fmt::Display) -> Error {
        Error::new(ErrorKind::Input, problem)
    }

    pub(crate) fn unsupported(construct: Unsupported) -> Error {
        Error::new(ErrorKind::Unsupported, construct)
    }

    pub(crate) fn reading(problem: gisel_reader::Error) -> Error {
        Error::new(if problem.is_unsupported() { ErrorKind::Unsupported } else { ErrorKind::Input }, problem)
    }

    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The function that was being compiled, once it had been read.
    pub fn function(&self) -> Option<&str> {
        self.remark.function.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.remark.fmt(f)
    }
}

impl std::error::Error for Error {}

/// Something that the input asked to be told, or a request that was dropped. See [`crate::Compiler::warnings`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Warning {
    remark: Remark,
    /// The name by which clang's `-W` flags know it.
    pub(crate) group: Option<&'static str>,
}

impl Warning {
    pub(crate) fn new(message: impl fmt::Display) -> Warning {
        Warning { remark: Remark::new(message), group: None }
    }

    pub(crate) fn in_group(self, group: &'static str) -> Warning {
        Warning { group: Some(group), ..self }
    }

    pub(crate) fn in_function(mut self, name: impl Into<String>, source_line: Option<String>) -> Warning {
        (self.remark.function, self.remark.source_line) = (Some(name.into()), source_line);
        self
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.remark.fmt(f)
    }
}
