//! What cargo asks of one run of rustc.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// The flags that matter here and have a value, which may be the next word.
const FLAGS: [&str; 9] =
    ["-C", "--codegen", "--crate-name", "--crate-type", "--emit", "--extern", "--out-dir", "--print", "--target"];

pub struct Unit {
    /// Each flag with its value, in order. `-C NAME=VALUE` is listed under `NAME`.
    flags: Vec<(String, String)>,
}

impl Unit {
    pub fn read(arguments: &[OsString]) -> Result<Unit, String> {
        let mut words = Vec::new();
        for argument in arguments.iter().map(|argument| argument.to_string_lossy()) {
            match argument.strip_prefix('@') {
                Some(path) => {
                    let text = std::fs::read_to_string(path).map_err(|error| format!("cannot read {path}: {error}"))?;
                    words.extend(text.lines().map(String::from));
                }
                None => words.push(argument.into_owned()),
            }
        }
        Ok(Unit::new(words))
    }

    fn new(words: Vec<String>) -> Unit {
        let split = |text: &str| {
            let (name, value) = text.split_once('=').unwrap_or((text, ""));
            (name.to_owned(), value.to_owned())
        };
        let (mut flags, mut words) = (Vec::new(), words.into_iter());
        while let Some(word) = words.next() {
            let (flag, value) = match word.as_str() {
                "-O" => ("-C".to_owned(), "opt-level=3".to_owned()),
                flag if FLAGS.contains(&flag) => (word, words.next().unwrap_or_default()),
                joined if joined.starts_with("-C") => ("-C".to_owned(), joined[2..].to_owned()),
                joined if joined.starts_with('-') => split(joined),
                _ => continue,
            };
            flags.push(match flag.as_str() {
                "-C" | "--codegen" => {
                    let (name, value) = split(&value);
                    (name.replace('_', "-"), value)
                }
                _ => (flag, value),
            });
        }
        Unit { flags }
    }

    /// The last value given.
    pub fn value(&self, flag: &str) -> Option<&str> {
        self.flags.iter().rfind(|(name, _)| name == flag).map(|(_, value)| value.as_str())
    }

    pub fn is_off(&self, flag: &str) -> bool {
        matches!(self.value(flag), Some("n" | "no" | "off" | "false"))
    }

    /// Whether one of a flag's lists has `item`, as `--emit=dep-info,link` has `link`.
    pub fn lists(&self, flag: &str, item: &str) -> bool {
        let lists = self.flags.iter().filter(|(name, _)| name == flag);
        lists.flat_map(|(_, list)| list.split(',')).any(|listed| listed == item)
    }

    /// The files of the crates that it uses.
    pub fn libraries(&self) -> impl Iterator<Item = &Path> {
        let crates = self.flags.iter().filter(|(name, _)| name == "--extern");
        crates.filter_map(|(_, value)| value.split_once('=')).map(|(_, path)| Path::new(path))
    }

    /// Whether it makes a library or a program, in the way that cargo asks for one.
    pub fn generates_code(&self) -> bool {
        self.lists("--emit", "link") && self.value("--print").is_none() && self.output("", "").is_some()
    }

    /// The name that sets the unit's files apart from those of all others.
    pub fn stem(&self) -> Option<String> {
        Some(format!("{}{}", self.value("--crate-name")?, self.value("extra-filename").unwrap_or("")))
    }

    pub fn output(&self, prefix: &str, suffix: &str) -> Option<PathBuf> {
        Some(Path::new(self.value("--out-dir")?).join(format!("{prefix}{}{suffix}", self.stem()?)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unit(line: &str) -> Unit {
        Unit::new(line.split(' ').map(String::from).collect())
    }

    #[test]
    fn every_spelling_is_read_and_the_last_counts() {
        for line in ["-C opt-level=3", "-Copt_level=3", "--codegen opt-level=3", "--codegen=opt-level=3", "-O"] {
            assert_eq!(unit(&format!("-Copt-level=1 {line}")).value("opt-level"), Some("3"), "{line}");
        }
    }

    #[test]
    fn only_units_that_link_generate_code() {
        let build = "--crate-name a --out-dir deps -C extra-filename=-1 --emit=dep-info,metadata";
        assert!(!unit(build).generates_code());
        assert!(!unit(&format!("{build},link --print=cfg")).generates_code());
        assert!(unit(&format!("{build},link")).generates_code());
        assert_eq!(unit(build).output("lib", ".rlib"), Some("deps/liba-1.rlib".into()));
    }
}
