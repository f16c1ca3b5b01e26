//! A folder for the files on the way to one output. What a killed build left there goes when the output is next made.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

/// It is at `OUTPUT.gisel/RANDOM`. The second name keeps out a process of a killed build that is still running.
pub struct Scratch {
    outer: PathBuf,
    pub path: PathBuf,
}

impl Scratch {
    pub fn beside(output: &Path) -> Result<Scratch, String> {
        let mut outer = output.as_os_str().to_owned();
        outer.push(".gisel");
        Scratch::create(outer.into())
            .map_err(|error| format!("cannot make a folder beside {}: {error}", output.display()))
    }

    fn create(outer: PathBuf) -> io::Result<Scratch> {
        match fs::remove_dir_all(&outer) {
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            _ => fs::create_dir(&outer)?,
        }
        Ok(Scratch { path: tempfile::tempdir_in(&outer)?.keep(), outer })
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.path);
        _ = fs::remove_dir(&self.outer);
    }
}

/// Replaces `output` in one step.
pub fn replace(output: &Path, bytes: &[u8]) -> Result<(), String> {
    let scratch = Scratch::beside(output)?;
    let new = scratch.path.join("new");
    let replaced = fs::write(&new, bytes).and_then(|()| fs::rename(&new, output));
    replaced.map_err(|error| format!("cannot write {}: {error}", output.display()))
}
