//! The way in: where to look for included files, which macros are set, and what to load.

use crate::diagnostic::{Diagnostic, Result};
use crate::records::Records;
use crate::{limits, parse};
use std::path::{Path, PathBuf};

/// Options for loading TableGen source.
#[derive(Clone, Default, Debug)]
pub struct Loader {
    pub(crate) include_dirs: Vec<PathBuf>,
    pub(crate) macros: Vec<String>,
    pub(crate) embedded: Vec<(String, String)>,
    pub(crate) ignores_disk: bool,
    pub(crate) allows_unused_arguments: bool,
}

impl Loader {
    pub fn new() -> Self {
        Loader::default()
    }

    /// Adds a folder to search for included files, as `-I` does.
    #[must_use]
    pub fn include_dir(mut self, dir: impl Into<PathBuf>) -> Self {
        self.include_dirs.push(dir.into());
        self
    }

    /// Sets a preprocessor macro, as `-D` does.
    #[must_use]
    pub fn define(mut self, name: impl Into<String>) -> Self {
        self.macros.push(name.into());
        self
    }

    /// Supplies the text for `include "name"`. A file of that name on the include path takes precedence.
    #[must_use]
    pub fn embed(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.embedded.push((name.into(), text.into()));
        self
    }

    /// Includes only what was embedded, whatever files there are.
    #[must_use]
    pub fn only_embedded(mut self) -> Self {
        self.ignores_disk = true;
        self
    }

    /// Turns off the warning about template arguments that are never used.
    #[must_use]
    pub fn allow_unused_template_arguments(mut self) -> Self {
        self.allows_unused_arguments = true;
        self
    }

    /// Loads a file and all that it includes.
    pub fn load_file(&self, path: impl AsRef<Path>) -> Result<Records> {
        let name = path.as_ref().display().to_string();
        match std::fs::read_to_string(path) {
            Ok(text) => self.load(name, text, true),
            Err(error) => Err(Diagnostic::error(format!("cannot read '{name}': {error}"))),
        }
    }

    /// Loads `text`, which messages call `name`.
    pub fn load_text(&self, name: &str, text: &str) -> Result<Records> {
        self.load(name.to_owned(), text.to_owned(), false)
    }

    /// Runs on a thread of its own, so that how deeply an input may recurse does not depend on the caller's stack.
    fn load(&self, name: String, text: String, on_disk: bool) -> Result<Records> {
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(limits::STACK_BYTES);
            match thread.spawn_scoped(scope, || parse::load(self, name, text, on_disk)) {
                Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                Err(error) => Err(Diagnostic::error(format!("cannot start a thread: {error}"))),
            }
        })
    }
}
