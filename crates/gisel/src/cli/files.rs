//! Reads inputs and writes outputs. The name `-` is a standard stream.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use rustix::fs::{AtFlags, CWD};

const OPEN_FILES: &str = "/proc/self/fd";

pub fn is_stream(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn read(path: &Path) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let result = if is_stream(path) { io::stdin().read_to_end(&mut bytes).map(|_| bytes) } else { fs::read(path) };
    result.map_err(|error| format!("cannot read {}: {error}", path.display()))
}

/// A file gets all of `bytes` or stays as it was.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), String> {
    let result = match fs::metadata(path) {
        _ if is_stream(path) => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
        Ok(existing) if !existing.is_file() => fs::write(path, bytes),
        Ok(_) => fs::canonicalize(path).and_then(|real| replace(&real, bytes)),
        Err(_) => replace(path, bytes),
    };
    result.map_err(|error| format!("cannot write {}: {error}", path.display()))
}

/// The new file has no name until it is whole, so not even a kill leaves a part of it behind.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let names = tempfile::Builder::new();
    let whole = match File::options().write(true).custom_flags(libc::O_TMPFILE).open(folder) {
        Ok(mut file) if Path::new(OPEN_FILES).exists() => {
            file.write_all(bytes)?;
            names.make_in(folder, |name| give_name(&file, name))?.into_temp_path()
        }
        // Network file systems have no unnamed files.
        _ => {
            let mut file = names.make_in(folder, |name| File::options().write(true).create_new(true).open(name))?;
            file.as_file_mut().write_all(bytes)?;
            file.into_temp_path()
        }
    };
    Ok(whole.persist(path)?)
}

fn give_name(file: &File, name: &Path) -> io::Result<()> {
    let open = format!("{OPEN_FILES}/{}", file.as_raw_fd());
    Ok(rustix::fs::linkat(CWD, open, CWD, name, AtFlags::SYMLINK_FOLLOW)?)
}
