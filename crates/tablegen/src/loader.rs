//! The way in: where to look for included files, which macros are set, and what to load.

use crate::diagnostic::{Diagnostic, Result};
use crate::records::Records;
use std::path::{Path, PathBuf};

/// Options for loading TableGen source.
#[derive(Clone, Default, Debug)]
pub struct Loader {
    pub(crate) include_dirs: Vec<PathBuf>,
    pub(crate) macros: Vec<String>,
    pub(crate) embedded: Vec<(String, String)>,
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

    fn load(&self, name: String, _text: String, _on_disk: bool) -> Result<Records> {
        Err(Diagnostic::error(format!("cannot load '{name}': there is no parser")))
    }
}
