//! Reads inputs and writes outputs. The name `-` is a standard stream.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, RawFd};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, CWD};

const OPEN_FILES: &str = "/proc/self/fd";
/// As many as Linux follows.
const MOST_LINKS: usize = 40;

pub fn is_stream(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn read(path: &Path) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let file = if is_stream(path) { duplicate(io::stdin()) } else { File::open(path) };
    match file.and_then(|mut file| file.read_to_end(&mut bytes)) {
        Ok(_) => Ok(bytes),
        Err(error) => Err(format!("cannot read {}: {error}", path.display())),
    }
}

/// Unlike `io::stdout()`, this reports a stream that is closed.
pub fn standard_output() -> io::Result<File> {
    duplicate(io::stdout())
}

fn duplicate(open: impl AsFd) -> io::Result<File> {
    Ok(open.as_fd().try_clone_to_owned()?.into())
}

pub fn print(text: &str) -> Result<(), String> {
    write(Path::new("-"), text.as_bytes())
}

/// A file gets all of `bytes` or stays as it was, wherever its folder lets it be replaced.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), String> {
    let result = destination(path).and_then(|destination| match destination {
        Destination::Open(mut file) => file.write_all(bytes),
        Destination::Special => fs::write(path, bytes),
        Destination::Regular(real) => match replace(&real, bytes) {
            Err(error) if is_fixed_in_place(&error) && real.exists() => fs::write(real, bytes),
            result => result,
        },
    });
    result.map_err(|error| cannot_write(path, error))
}

fn cannot_write(path: &Path, error: io::Error) -> String {
    let name = if is_stream(path) { Path::new("the output") } else { path };
    format!("cannot write {}: {error}", name.display())
}

/// The folder is read-only, or the file is a mount point.
fn is_fixed_in_place(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem | ErrorKind::ResourceBusy)
}

enum Destination {
    /// A file that the command was given open, as by `/dev/stdout`. Others write to it before and after.
    Open(File),
    /// A device, a pipe, or a file that another process has open.
    Special,
    /// A name that is no link. The file need not exist.
    Regular(PathBuf),
}

fn destination(path: &Path) -> io::Result<Destination> {
    if is_stream(path) {
        return standard_output().map(Destination::Open);
    }
    let mut path = path.to_owned();
    for _ in 0..=MOST_LINKS {
        let Ok(target) = fs::read_link(&path) else {
            let is_special = fs::metadata(&path).is_ok_and(|existing| !existing.is_file());
            return Ok(if is_special { Destination::Special } else { Destination::Regular(path) });
        };
        let folder = folder_of(&path);
        if rustix::fs::statfs(folder)?.f_type == rustix::fs::PROC_SUPER_MAGIC {
            let Some(number) = own_descriptor(&path) else { return Ok(Destination::Special) };
            // SAFETY: its link shows that the descriptor is open, and no other thread closes one.
            return duplicate(unsafe { BorrowedFd::borrow_raw(number) }).map(Destination::Open);
        }
        path = folder.join(target);
    }
    Err(io::Error::from_raw_os_error(libc::ELOOP))
}

fn own_descriptor(link: &Path) -> Option<RawFd> {
    if fs::canonicalize(folder_of(link)).ok()? != fs::canonicalize(OPEN_FILES).ok()? {
        return None;
    }
    link.file_name()?.to_str()?.parse().ok()
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

/// The new file has no name until it is whole, so not even a kill leaves a part of it behind.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if let Some(mut draft) = Draft::beside(path.to_owned()) {
        draft.file.write_all(bytes)?;
        return draft.put_in_place();
    }
    // Network file systems have no unnamed files.
    let create = |name: &Path| File::options().write(true).create_new(true).open(name);
    let mut file = tempfile::Builder::new().make_in(folder_of(path), create)?;
    file.as_file_mut().write_all(bytes)?;
    Ok(file.into_temp_path().persist(path)?)
}

/// An unnamed file that is to take the place of a regular one.
pub struct Draft {
    pub file: File,
    path: PathBuf,
}

impl Draft {
    /// If there is none, the output must go through [`write`].
    pub fn for_output(path: &Path) -> Option<Draft> {
        let Ok(Destination::Regular(real)) = destination(path) else { return None };
        Draft::beside(real)
    }

    fn beside(path: PathBuf) -> Option<Draft> {
        let file = File::options().read(true).write(true).custom_flags(libc::O_TMPFILE).open(folder_of(&path)).ok()?;
        Path::new(OPEN_FILES).exists().then_some(Draft { file, path })
    }

    /// `written` is how filling it went, and `name` what the user calls it.
    pub fn finish(mut self, written: io::Result<()>, name: &Path) -> Result<(), String> {
        let result = written.and_then(|()| match self.put_in_place() {
            Err(error) if is_fixed_in_place(&error) && self.path.exists() => {
                self.file.rewind()?;
                io::copy(&mut self.file, &mut File::create(&self.path)?).map(drop)
            }
            result => result,
        });
        result.map_err(|error| cannot_write(name, error))
    }

    fn put_in_place(&self) -> io::Result<()> {
        let open = format!("{OPEN_FILES}/{}", self.file.as_raw_fd());
        let give_name = |name: &Path| Ok(rustix::fs::linkat(CWD, &open, CWD, name, AtFlags::SYMLINK_FOLLOW)?);
        let named = tempfile::Builder::new().make_in(folder_of(&self.path), give_name)?;
        Ok(named.into_temp_path().persist(&self.path)?)
    }
}
