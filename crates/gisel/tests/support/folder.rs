//! Runs shell commands in a temporary folder.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::support::{GISEL, output_of};

/// An empty folder to work in. Its name has a space and letters that are not ASCII.
pub struct Folder(pub tempfile::TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(tempfile::Builder::new().prefix("gisel größe ").tempdir().unwrap());
        files.iter().for_each(|(name, text)| fs::write(folder.path(name), text).unwrap());
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// A shell command, in which `gisel` is the one under test.
    pub fn shell(&self, line: &str) -> Command {
        let own = PathBuf::from(GISEL).parent().unwrap().to_owned();
        let path = std::env::var_os("PATH").unwrap();
        let path = std::env::join_paths([own].into_iter().chain(std::env::split_paths(&path))).unwrap();
        let mut command = Command::new("bash");
        command.args(["-ec", line]).current_dir(self.0.path()).env("PATH", path);
        command.env_remove("CARGO_MAKEFLAGS").env_remove("MAKEFLAGS");
        command
    }

    #[track_caller]
    pub fn succeeds(&self, line: &str) -> String {
        output_of(&mut self.shell(line)).unwrap_or_else(|message| panic!("{message}"))
    }

    /// Gives the message of a command that must exit with 1.
    #[track_caller]
    pub fn fails(&self, line: &str) -> String {
        let output = self.shell(line).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr).into_owned();
        assert_eq!(output.status.code(), Some(1), "{line}: {message}");
        message
    }
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}
