//! Messages for people who edit `.td` files: the place, the source line, and how the record came to be.

use std::fmt;

/// The result of anything that can blame a place in a `.td` file.
pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Severity {
    Error,
    Warning,
    Note,
}

/// A place in a file. It displays as `file:line:column`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Position<'a> {
    pub file: &'a str,
    /// Counted from 1.
    pub line: u32,
    /// In bytes, counted from 1.
    pub column: u32,
    pub source_line: &'a str,
}

impl fmt::Display for Position<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// A message with its notes. It owns its text, and displays as compilers' messages do, without a last newline.
#[derive(Clone, PartialEq, Eq)]
pub struct Diagnostic(Box<Message>);

#[derive(Clone, PartialEq, Eq)]
struct Message {
    severity: Severity,
    text: String,
    place: Option<Place>,
    notes: Vec<Diagnostic>,
}

#[derive(Clone, PartialEq, Eq)]
struct Place {
    file: String,
    line: u32,
    column: u32,
    source_line: String,
}

impl Diagnostic {
    pub fn new(severity: Severity, position: Option<Position>, message: impl Into<String>) -> Self {
        let place = position.map(|Position { file, line, column, source_line }| Place {
            file: file.to_owned(),
            line,
            column,
            source_line: source_line.to_owned(),
        });
        Diagnostic(Box::new(Message { severity, text: message.into(), place, notes: Vec::new() }))
    }

    /// An error that belongs to no place. [`Record::error`](crate::Record::error) makes one that does.
    pub fn error(message: impl Into<String>) -> Self {
        Diagnostic::new(Severity::Error, None, message)
    }

    #[must_use]
    pub fn with_note(mut self, position: Option<Position>, message: impl Into<String>) -> Self {
        self.0.notes.push(Diagnostic::new(Severity::Note, position, message));
        self
    }

    pub(crate) fn push_note(&mut self, note: Diagnostic) {
        self.0.notes.push(note);
    }

    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// The message alone, without place or notes.
    pub fn message(&self) -> &str {
        &self.0.text
    }

    pub fn position(&self) -> Option<Position<'_>> {
        let Place { file, line, column, source_line } = self.0.place.as_ref()?;
        Some(Position { file, line: *line, column: *column, source_line })
    }

    pub fn notes(&self) -> &[Diagnostic] {
        &self.0.notes
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let severity = match self.severity() {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "note",
        };
        match self.position() {
            None => write!(out, "{severity}: {}", self.message())?,
            Some(position) => {
                let before = position.source_line.char_indices().take_while(|c| c.0 + 1 < position.column as usize);
                let indent: String = before.map(|(_, c)| if c == '\t' { c } else { ' ' }).collect();
                write!(out, "{position}: {severity}: {}\n{}\n{indent}^", self.message(), position.source_line)?;
            }
        }
        self.notes().iter().try_for_each(|note| write!(out, "\n{note}"))
    }
}

/// The same as `Display`, so that `unwrap` and `main` in a build script show a readable message.
impl fmt::Debug for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl std::error::Error for Diagnostic {}
