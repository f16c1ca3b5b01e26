//! Tells cargo's own options from the words that it passes on, and finds those that decide where it builds.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::process::Command;

const BUILDING: &str = "bench build check clean doc fix install package publish run rustc rustdoc test";
const REPORTING: &str = "metadata report";
const UNRELATED: &str = "add config fetch generate-lockfile help info init locate-project login logout new owner \
    pkgid read-manifest remove search tree uninstall update vendor verify-project version yank";
const BUILT_IN_ALIASES: [(&str, &str); 6] =
    [("b", "build"), ("c", "check"), ("d", "doc"), ("r", "run"), ("rm", "remove"), ("t", "test")];

/// These pass on all words from the first that is no option. The others do so only after `--`.
const PASSING_ON: &str = "run rustc rustdoc";
/// The options that matter here and have a value, and all that can stand before a name or a word that is passed on.
const WITH_VALUE: &str = "-C -F -Z -j -m -p --bench --bin --color --config --crate-type --example --explain \
    --features --jobs --lockfile-path --manifest-path --message-format --output-format --package --path --print \
    --profile --target --target-dir --test";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// It takes `--target-dir`.
    Building,
    /// It reads cargo's folders, and does not take `--target-dir`.
    Reporting,
    /// Another program, such as `cargo-nextest`. Its arguments are its own.
    External,
}

pub struct CommandLine {
    toolchain: Option<OsString>,
    /// The options before the subcommand's name.
    before: Vec<Flag>,
    pub name: String,
    pub kind: Kind,
    after: Vec<Flag>,
    passed_on: Vec<OsString>,
}

/// An option and its value, or any other word.
struct Flag {
    name: OsString,
    value: Option<OsString>,
}

impl CommandLine {
    /// Expands aliases. It gives nothing if the command has no use for cargo's folders.
    pub fn read(arguments: &[OsString]) -> Option<CommandLine> {
        let mut words = arguments.iter().cloned().peekable();
        let toolchain = words.next_if(|word| word.as_bytes().starts_with(b"+"));
        let (before, after, passed_on) = (Vec::new(), Vec::new(), words.collect());
        let mut line = CommandLine { toolchain, before, name: String::new(), kind: Kind::External, after, passed_on };
        line.find_subcommand()?;
        line.kind = match line.name.as_str() {
            name if is_in(UNRELATED, name) => return None,
            name if is_in(REPORTING, name) => Kind::Reporting,
            // clippy hands its options to `cargo check`.
            name if is_in(BUILDING, name) || name == "clippy" => Kind::Building,
            _ => Kind::External,
        };
        line.after = take_flags(&mut line.passed_on, is_in(PASSING_ON, &line.name));
        let asks_for_help = line.flags().any(|flag| flag.name == "-h" || flag.name == "--help");
        (!asks_for_help).then_some(line)
    }

    fn find_subcommand(&mut self) -> Option<()> {
        let mut expanded = Vec::new();
        loop {
            self.before.extend(take_flags(&mut self.passed_on, true));
            // cargo has its own message for a missing name, and for an alias that leads back to itself.
            let name = self.passed_on.first()?.to_string_lossy().into_owned();
            if expanded.contains(&name) {
                return None;
            }
            let Some(words) = self.alias(&name) else {
                self.passed_on.remove(0);
                self.name = name;
                return Some(());
            };
            self.passed_on.splice(..1, words);
            expanded.push(name);
        }
    }

    fn alias(&self, name: &str) -> Option<Vec<OsString>> {
        if [BUILDING, REPORTING, UNRELATED].iter().any(|list| is_in(list, name)) {
            return None;
        }
        match self.setting(&format!("alias.{name}")) {
            Some(serde_json::Value::String(text)) => Some(text.split_whitespace().map(OsString::from).collect()),
            Some(words) => words.as_array()?.iter().map(|word| word.as_str().map(OsString::from)).collect(),
            None => BUILT_IN_ALIASES.iter().find(|(short, _)| *short == name).map(|(_, full)| vec![full.into()]),
        }
    }

    /// A value from cargo's files or its environment. The stable `cargo --list` shows aliases too, but with no way to
    /// tell `["a b"]` from `["a", "b"]`.
    pub fn setting(&self, key: &str) -> Option<serde_json::Value> {
        let mut query = self.query();
        query.args(["config", "get", "-Zunstable-options", "--format=json-value", key]).env("RUSTC_BOOTSTRAP", "1");
        serde_json::from_slice(&query.output().ok()?.stdout).ok()
    }

    /// The same cargo in the same folder, with no subcommand yet.
    pub fn query(&self) -> Command {
        let mut cargo = Command::new("cargo");
        cargo.args(&self.toolchain).args(self.before.iter().filter(|flag| flag.name == "-C").flat_map(Flag::words));
        cargo
    }

    fn flags(&self) -> impl Iterator<Item = &Flag> {
        self.before.iter().chain(&self.after)
    }

    /// The last value of an option of the subcommand, which may have several names.
    pub fn value(&self, names: &[&str]) -> Option<&OsStr> {
        self.after.iter().rfind(|flag| names.iter().any(|name| flag.name == *name))?.value.as_deref()
    }

    /// Each `--config` and `-Z` that is for cargo. Other programs have their own meanings for `--config`.
    pub fn settings(&self) -> impl Iterator<Item = &OsString> {
        let flags = self.flags().filter(|flag| flag.is_setting() && (self.kind != Kind::External || flag.name == "-Z"));
        flags.flat_map(Flag::words)
    }

    /// The command's arguments, with `folders` in place of its `--target-dir`. All settings go before them and after
    /// the name: the last counts, and cargo forgets those before the name if there are any after it.
    pub fn with(&self, folders: Vec<OsString>) -> Vec<OsString> {
        let stays = |flag: &&Flag| !flag.is_setting();
        let is_target =
            |flag: &Flag| self.kind == Kind::Building && flag.name == "--target-dir" && flag.value.is_some();
        let mut words = Vec::from_iter(self.toolchain.clone());
        words.extend(self.before.iter().filter(stays).flat_map(Flag::words).cloned());
        words.push(self.name.clone().into());
        words.extend(self.settings().cloned().chain(folders));
        words.extend(self.after.iter().filter(stays).filter(|flag| !is_target(flag)).flat_map(Flag::words).cloned());
        words.extend_from_slice(&self.passed_on);
        words
    }
}

impl Flag {
    fn new(name: &[u8], value: Option<&[u8]>) -> Flag {
        Flag { name: OsStr::from_bytes(name).into(), value: value.map(|value| OsStr::from_bytes(value).into()) }
    }

    fn words(&self) -> impl Iterator<Item = &OsString> {
        [&self.name].into_iter().chain(&self.value)
    }

    fn is_setting(&self) -> bool {
        (self.name == "--config" || self.name == "-Z") && self.value.is_some()
    }
}

fn is_in(list: &str, word: impl AsRef<[u8]>) -> bool {
    list.split(' ').any(|listed| listed.as_bytes() == word.as_ref())
}

/// Takes the words before `--`, or with `only_options`, those before the first that is no option.
fn take_flags(arguments: &mut Vec<OsString>, only_options: bool) -> Vec<Flag> {
    let (mut flags, mut words) = (Vec::new(), std::mem::take(arguments).into_iter().peekable());
    let is_option = |word: &OsString| matches!(word.as_bytes(), [b'-', _, ..]);
    while let Some(word) = words.next_if(|word| word != "--" && (is_option(word) || !only_options)) {
        flags.extend(split(word.as_bytes()));
        if let Some(last) = flags.last_mut().filter(|last| last.value.is_none())
            && is_in(WITH_VALUE, last.name.as_bytes())
        {
            last.value = words.next_if(|word| word != "--");
        }
    }
    arguments.extend(words);
    flags
}

/// `--bin=app` is `--bin app`, and `-qpapp` is `-q -p app`.
fn split(word: &[u8]) -> Vec<Flag> {
    if let Some(equals) = word.iter().position(|&byte| byte == b'=')
        && is_in(WITH_VALUE, &word[..equals])
    {
        return vec![Flag::new(&word[..equals], Some(&word[equals + 1..]))];
    }
    if let [b'-', letters @ ..] = word
        && !letters.starts_with(b"-")
        && let Some(at) = letters.iter().position(|&letter| is_in(WITH_VALUE, [b'-', letter]))
    {
        let value = Some(&letters[at + 1..]).filter(|value| !value.is_empty());
        let valued = Flag::new(&[b'-', letters[at]], value.map(|value| value.strip_prefix(b"=").unwrap_or(value)));
        return (at > 0).then(|| Flag::new(&word[..=at], None)).into_iter().chain([valued]).collect();
    }
    vec![Flag::new(word, None)]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rewritten(line: &str) -> Option<String> {
        let line = CommandLine::read(&line.split(' ').map(OsString::from).collect::<Vec<_>>())?;
        line.with(vec!["OURS".into()]).join(OsStr::new(" ")).into_string().ok()
    }

    #[test]
    fn only_cargos_own_options_are_taken() {
        for (typed, expected) in [
            ("run --target-dir=a --target-dirs -- --target-dir c", "run OURS --target-dirs -- --target-dir c"),
            ("run -q dist --target-dir out --config=x -h", "run OURS -q dist --target-dir out --config=x -h"),
            ("run --bin a -qp b -j=1 --target-dir out - -Zx", "run OURS --bin a -q -p b -j 1 - -Zx"),
            ("rustc --crate-type lib --target-dir a x --config b", "rustc OURS --crate-type lib x --config b"),
            ("test name --target-dir a --config b -- --config c", "test --config b OURS name -- --config c"),
            (
                "+beta --color never --config a -vZb build -Z c",
                "+beta --color never -v build --config a -Z b -Z c OURS",
            ),
            ("bench --target-dir", "bench OURS --target-dir"),
        ] {
            assert_eq!(rewritten(typed).as_deref(), Some(expected));
        }
    }

    #[test]
    fn what_builds_nothing_is_left_to_cargo() {
        for line in ["--version", "--explain E0001", "new run", "build --help", "-h test"] {
            assert_eq!(rewritten(line), None, "{line}");
        }
    }
}
