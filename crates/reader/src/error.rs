//! What is wrong with an input, and where.

use std::fmt;

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// A place in the input.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// In bitcode.
    Byte(usize),
    /// In text. Both count from one, and columns count characters.
    Text { line: usize, column: usize },
}

/// Displays as `LINE:COLUMN: message` or `byte N: message`, ready to follow a file name and a colon.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Debug, Clone, PartialEq, Eq)]
struct Details {
    message: String,
    place: Option<Place>,
    /// The number of the instruction at fault, if that was found only when its function ended.
    instruction: Option<usize>,
}

impl Error {
    #[cold]
    pub(crate) fn new(message: fmt::Arguments) -> Error {
        Error(Box::new(Details { message: message.to_string(), place: None, instruction: None }))
    }

    /// Gives the error a place, unless it has one.
    #[cold]
    pub(crate) fn at(mut self, place: impl FnOnce() -> Place) -> Error {
        self.0.place.get_or_insert_with(place);
        self
    }

    #[cold]
    pub(crate) fn in_instruction(mut self, number: usize) -> Error {
        self.0.instruction = Some(number);
        self
    }

    pub(crate) fn instruction(&self) -> Option<usize> {
        self.0.instruction
    }

    #[cold]
    pub(crate) fn noting(mut self, note: fmt::Arguments) -> Error {
        self.0.message += &format!(" ({note})");
        self
    }

    /// Names the function or variable that was being read.
    #[cold]
    pub(crate) fn within(self, name: &[u8]) -> Error {
        self.noting(format_args!("in @{}", String::from_utf8_lossy(name)))
    }

    /// Names the line of the source program, if there is one.
    #[cold]
    pub(crate) fn in_source(self, line: Option<String>) -> Error {
        match line {
            Some(line) => self.noting(format_args!("at {line}")),
            None => self,
        }
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Whether the input is sound, and uses something that gisel does not compile.
    pub fn is_unsupported(&self) -> bool {
        self.0.message.starts_with("unsupported")
    }

    pub fn place(&self) -> Option<Place> {
        self.0.place
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.place {
            Some(Place::Byte(offset)) => write!(f, "byte {offset}: ")?,
            Some(Place::Text { line, column }) => write!(f, "{line}:{column}: ")?,
            None => {}
        }
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {}

macro_rules! error {
    ($($text:tt)*) => { $crate::Error::new(format_args!($($text)*)) };
}

macro_rules! bail {
    ($($text:tt)*) => { return Err(error!($($text)*)) };
}

macro_rules! ensure {
    ($condition:expr, $($text:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            bail!($($text)*);
        }
    };
}
