//! The links through which cargo and rustc start gisel. A link's place tells gisel what to act as.

use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::process::Command;

const ROOT: &str = ".gisel-tools";

#[derive(Clone, Copy)]
pub enum Role {
    Rustc,
    Rustdoc,
    Linker,
}

impl Role {
    fn folder(self) -> &'static str {
        match self {
            Role::Rustc => "wrapper",
            Role::Rustdoc => "rustdoc",
            Role::Linker => "linker",
        }
    }
}

/// For each tool that cargo runs: the variable that names it, and the one that keeps the user's own value.
const RUSTC_WRAPPER: (&str, &str) = ("RUSTC_WRAPPER", "GISEL_CARGO_WRAPPER");
const RUSTDOC: (&str, &str) = ("RUSTDOC", "GISEL_CARGO_RUSTDOC");

/// The links to one executable, each at `BUILD_FOLDER/ROOT/EXECUTABLE/ROLE/NAME`.
pub struct Tools {
    folder: PathBuf,
}

impl Tools {
    pub fn install(build_folder: &Path) -> Result<Tools, String> {
        let executable = std::env::current_exe().map_err(|error| format!("cannot find gisel itself: {error}"))?;
        let key = xxhash_rust::xxh3::xxh3_64(executable.as_os_str().as_bytes());
        let tools = Tools { folder: build_folder.join(ROOT).join(format!("{key:016x}")) };
        link(&executable, &tools.wrapper())?;
        link(&executable, &tools.rustdoc())?;
        Ok(tools)
    }

    pub fn called_as(path: &Path) -> Option<(Role, Tools)> {
        let [_, role, folder, root] = path.ancestors().take(4).collect::<Vec<_>>().try_into().ok()?;
        let mut roles = [Role::Rustc, Role::Rustdoc, Role::Linker].into_iter();
        let role = roles.find(|known| root.ends_with(ROOT) && role.ends_with(known.folder()))?;
        Some((role, Tools { folder: folder.to_owned() }))
    }

    /// Whether `path` is in gisel's build folder. A cargo that a build script, a test or a program starts inherits
    /// the stand-ins, and what it builds anywhere else must be what plain cargo would.
    pub fn owns(&self, path: &Path) -> bool {
        let inside = self.folder.ancestors().nth(2).and_then(|build_folder| path.strip_prefix(build_folder).ok());
        inside.is_some_and(|inside| inside.components().all(|part| part != Component::ParentDir))
    }

    fn wrapper(&self) -> PathBuf {
        self.folder.join(Role::Rustc.folder()).join("gisel")
    }

    fn rustdoc(&self) -> PathBuf {
        self.folder.join(Role::Rustdoc.folder()).join("rustdoc")
    }

    /// The stand-in has the real linker's name, from which rustc tells what flags it takes.
    pub fn linker(&self, real: &Path) -> Result<PathBuf, String> {
        let path = self.folder.join(Role::Linker.folder()).join(real.file_name().unwrap_or(OsStr::new("cc")));
        let executable = std::fs::read_link(self.wrapper()).map_err(|error| failure(&path, error))?;
        link(&executable, &path)?;
        Ok(path)
    }

    /// Makes cargo run the stand-ins, which go on to the user's own choices.
    pub fn stand_in(&self, cargo: &mut Command) {
        for ((variable, keeper), path) in [(RUSTC_WRAPPER, self.wrapper()), (RUSTDOC, self.rustdoc())] {
            let own = std::env::var_os(variable).unwrap_or_default();
            // Under another `gisel cargo`, the user's value is kept already.
            if Tools::called_as(own.as_ref()).is_none() {
                cargo.env(keeper, own);
            }
            cargo.env(variable, path);
        }
    }
}

pub fn users_wrapper() -> Option<OsString> {
    std::env::var_os(RUSTC_WRAPPER.1).filter(|path| !path.is_empty())
}

pub fn users_rustdoc() -> OsString {
    std::env::var_os(RUSTDOC.1).filter(|path| !path.is_empty()).unwrap_or("rustdoc".into())
}

fn link(executable: &Path, path: &Path) -> Result<(), String> {
    let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    match folder.and_then(|()| std::os::unix::fs::symlink(executable, path)) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(failure(path, error)),
        _ => Ok(()),
    }
}

fn failure(path: &Path, error: io::Error) -> String {
    format!("cannot create {}: {error}", path.display())
}
