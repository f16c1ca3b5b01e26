//! Reads inputs and writes outputs. The name `-` is a standard stream.

use std::fs;
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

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

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    let mut file = tempfile::Builder::new().permissions(fs::Permissions::from_mode(0o666)).tempfile_in(folder)?;
    file.as_file_mut().write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}
