//! Chooses where cargo builds, so that nothing mixes with what plain cargo has built.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

const OWN_FOLDER: &str = "gisel";

pub struct Folders {
    pub target: PathBuf,
    /// For intermediate files, if cargo's settings keep them apart.
    pub build: Option<PathBuf>,
    /// Outside a package, as for `cargo install`, `target` is this one.
    temporary: Option<tempfile::TempDir>,
}

impl Folders {
    /// Takes `--target-dir` out of the arguments.
    pub fn choose(arguments: &mut Vec<OsString>) -> Result<Folders, String> {
        let asked = take_values(arguments, "--target-dir").pop();
        let mut query = metadata_query(arguments);
        query.envs(asked.iter().map(|folder| ("CARGO_TARGET_DIR", folder)));
        let answer = query.output().map_err(|error| format!("cannot run cargo: {error}"))?;
        // If there is a package and cargo cannot read it, the user's own command will say why.
        let answer: serde_json::Value = serde_json::from_slice(&answer.stdout).unwrap_or_default();
        let folder = |key: &str| answer[key].as_str().map(PathBuf::from);
        let asked = asked.and_then(|folder| std::path::absolute(folder).ok());
        let Some(target) = folder("target_directory").or(asked) else {
            let temporary = tempfile::tempdir().map_err(|error| format!("cannot make a temporary folder: {error}"))?;
            return Ok(Folders { target: temporary.path().to_owned(), build: None, temporary: Some(temporary) });
        };
        let build = folder("build_directory").filter(|build| *build != target).map(|build| build.join(OWN_FOLDER));
        create(&target).map_err(|error| format!("cannot create {}: {error}", target.display()))?;
        Ok(Folders { target: target.join(OWN_FOLDER), build, temporary: None })
    }

    pub fn is_temporary(&self) -> bool {
        self.temporary.is_some()
    }
}

/// cargo marks a target folder as a cache only if it creates the folder itself.
fn create(target: &Path) -> std::io::Result<()> {
    for folder in [target.to_owned(), target.join(OWN_FOLDER)].iter().filter(|folder| !folder.exists()) {
        std::fs::create_dir_all(folder)?;
        std::fs::write(folder.join("CACHEDIR.TAG"), "Signature: 8a477f597d28d172789f06886806bc55\n")?;
    }
    Ok(())
}

/// Asks about the workspace that `arguments` are about, under the same settings.
fn metadata_query(arguments: &[OsString]) -> Command {
    let mut query = Command::new("cargo");
    query.args(arguments.first().filter(|word| word.as_bytes().starts_with(b"+")));
    query.args(["metadata", "--no-deps", "--offline", "--format-version=1"]);
    let mut rest = arguments.to_vec();
    for flag in ["--manifest-path", "--config"] {
        query.args(take_values(&mut rest, flag).iter().flat_map(|value| [OsStr::new(flag), value]));
    }
    if rest.iter().find(|word| !matches!(word.as_bytes(), [b'-' | b'+', ..])).is_some_and(|name| name == "install")
        && let Some(package) = take_values(&mut rest, "--path").pop()
    {
        query.arg("--manifest-path").arg(Path::new(&package).join("Cargo.toml"));
    }
    query
}

/// Removes each `FLAG VALUE` and `FLAG=VALUE` that stands before `--`, and gives the values.
fn take_values(arguments: &mut Vec<OsString>, flag: &str) -> Vec<OsString> {
    let (mut values, mut words) = (Vec::new(), std::mem::take(arguments).into_iter());
    while let Some(word) = words.next() {
        match word.as_bytes().strip_prefix(flag.as_bytes()) {
            Some([]) if words.len() > 0 => values.extend(words.next()),
            Some([b'=', value @ ..]) => values.push(OsStr::from_bytes(value).into()),
            _ if word == "--" => arguments.extend([word].into_iter().chain(&mut words)),
            _ => arguments.push(word),
        }
    }
    values
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_programs_own_arguments_stay() {
        let words = |line: &str| line.split(' ').map(OsString::from).collect::<Vec<_>>();
        let mut arguments = words("run --target-dir a --target-dirs --target-dir=b -- --target-dir c");
        assert_eq!(take_values(&mut arguments, "--target-dir"), words("a b"));
        assert_eq!(arguments, words("run --target-dirs -- --target-dir c"));
    }
}
