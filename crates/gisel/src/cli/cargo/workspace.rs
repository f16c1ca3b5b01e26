//! Chooses where cargo builds, so that nothing mixes with what plain cargo has built.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::command_line::{CommandLine, Kind};
use crate::cli::messages;

const OWN_FOLDER: &str = "gisel";

pub struct Folders {
    target: PathBuf,
    /// For intermediate files. It is `target` unless cargo's settings keep them apart.
    pub build: PathBuf,
    /// Whether cargo is told of `build` too.
    names_build: bool,
    /// Holds both, for a package that `cargo install` fetches.
    temporary: Option<tempfile::TempDir>,
}

impl Folders {
    pub fn choose(line: &CommandLine) -> Result<Folders, String> {
        if line.name == "install" && line.value(&["--path"]).is_none() {
            return Folders::outside_a_package(line);
        }
        let answer = ask_cargo(line)?;
        let target = answer["target_directory"].as_str().ok_or("`cargo metadata` names no target folder")?;
        let build = answer["build_directory"].as_str();
        // A setting can name the target folder itself, and would then not follow it. Naming ours is the quick way
        // to be sure, but an external subcommand would hand that on, and cargo takes braces for a template.
        let can_name_freely = line.kind != Kind::External && !target.contains(['{', '}']);
        let names_build =
            build.is_some_and(|build| build != target || can_name_freely || line.setting("build.build-dir").is_some());
        let (target, build) = (create_own(target.as_ref())?, create_own(build.unwrap_or(target).as_ref())?);
        Ok(Folders { target, build, names_build, temporary: None })
    }

    fn outside_a_package(line: &CommandLine) -> Result<Folders, String> {
        let temporary = tempfile::tempdir().map_err(|error| format!("cannot make a temporary folder: {error}"))?;
        let asked = line.value(&["--target-dir"]).map(OsString::from).or(std::env::var_os("CARGO_TARGET_DIR"));
        let target = create_own(asked.as_ref().map_or(temporary.path(), Path::new))?;
        Ok(Folders { build: target.clone(), target, names_build: true, temporary: Some(temporary) })
    }

    pub fn is_temporary(&self) -> bool {
        self.temporary.is_some()
    }

    /// The command that the user `typed`, in these folders. They go among its arguments where they can: build scripts,
    /// tests and programs inherit the environment, and a cargo that they started would wait for good on the lock.
    pub fn command(&self, line: &CommandLine, typed: &[OsString]) -> Command {
        let mut cargo = Command::new("cargo");
        let mut flags = Vec::new();
        if self.names_build {
            // TOML reads a JSON string as JSON does.
            let quoted = serde_json::Value::from(self.build.to_string_lossy());
            flags.extend(["--config".into(), format!("build.build-dir={quoted}").into()]);
        }
        match line.kind {
            Kind::Building => {
                flags.extend(["--target-dir".into(), self.target.clone().into()]);
                cargo.args(line.with(flags));
            }
            Kind::Reporting => {
                cargo.args(line.with(flags)).env("CARGO_TARGET_DIR", &self.target);
            }
            Kind::External => {
                if line.value(&["--target-dir"]).is_some() {
                    messages::line(format_args!(
                        "gisel: warning: `cargo {}` gets --target-dir as typed, and gisel compiles nothing in that \
                         folder: set CARGO_TARGET_DIR to move gisel's",
                        line.name
                    ));
                }
                cargo.args(typed).env("CARGO_TARGET_DIR", &self.target);
                cargo.envs(self.names_build.then_some(("CARGO_BUILD_BUILD_DIR", &self.build)));
            }
        }
        cargo
    }
}

/// Creates gisel's folder in one of cargo's. cargo marks a folder as a cache only if it creates the folder itself.
fn create_own(cargos: &Path) -> Result<PathBuf, String> {
    let own = cargos.join(OWN_FOLDER);
    let create = || {
        for folder in [cargos, &own].iter().filter(|folder| !folder.exists()) {
            std::fs::create_dir_all(folder)?;
            std::fs::write(folder.join("CACHEDIR.TAG"), "Signature: 8a477f597d28d172789f06886806bc55\n")?;
        }
        // With no `..` in it, it can be told from the start of a path.
        Ok(cargos.canonicalize()?.join(OWN_FOLDER))
    };
    create().map_err(|error: std::io::Error| format!("cannot create {}: {error}", own.display()))
}

/// Asks about the workspace that `line` is about, under the same settings.
fn ask_cargo(line: &CommandLine) -> Result<serde_json::Value, String> {
    let mut query = line.query();
    query.args(["metadata", "--no-deps", "--offline", "--format-version=1"]).args(line.settings());
    let manifest = match line.kind {
        Kind::External => line.value(&["--manifest-path"]).map(PathBuf::from),
        _ if line.name == "install" => line.value(&["--path"]).map(|package| Path::new(package).join("Cargo.toml")),
        _ => line.value(&["--manifest-path", "-m"]).map(PathBuf::from),
    };
    if let Some(manifest) = manifest {
        query.arg("--manifest-path").arg(manifest);
    }
    if line.kind == Kind::Building {
        query.envs(line.value(&["--target-dir"]).map(|folder| ("CARGO_TARGET_DIR", folder)));
    }
    let answer = query.output().map_err(|error| format!("cannot run cargo: {error}"))?;
    if !answer.status.success() {
        messages::print(String::from_utf8_lossy(&answer.stderr));
        return Err("cannot tell where to build: `cargo metadata` failed".into());
    }
    serde_json::from_slice(&answer.stdout).map_err(|error| format!("cannot read what `cargo metadata` says: {error}"))
}
