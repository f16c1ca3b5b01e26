//! What the fuzzers know of a target: the file `fuzz.txt` in its crate.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

const CRATES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
const FILE: &str = "fuzz.txt";

#[derive(Debug, Clone)]
pub struct Target {
    pub name: String,
    /// The first line: the IR type of C's `long double`.
    pub long_double: String,
    /// The other lines: function attributes that change the generated code.
    pub attributes: Vec<String>,
}

impl Target {
    pub fn named(name: &str) -> Result<Target> {
        let path = Path::new(CRATES).join(name).join(FILE);
        let text = fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let mut lines = text.lines().map(str::to_owned);
        Ok(Target { name: name.into(), long_double: lines.next().unwrap_or_default(), attributes: lines.collect() })
    }

    pub fn all() -> Result<Vec<Target>> {
        let crates = fs::read_dir(CRATES)?.flatten().filter(|entry| entry.path().join(FILE).exists());
        crates.map(|entry| Target::named(&entry.file_name().to_string_lossy())).collect()
    }

    pub fn triple(&self) -> String {
        format!("{}-linux-gnu", self.name)
    }
}
