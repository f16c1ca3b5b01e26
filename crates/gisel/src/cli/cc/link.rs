//! Compiles the bitcode that another compiler has left among a linker's inputs, alone or in archives.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::jobs::Job;
use super::jobserver::Jobserver;
use crate::cli::cargo::archive;
use crate::cli::cargo::objects::{self, File, Object};
use crate::cli::{files, messages};
use crate::{Compiler, Options};

/// Puts a compiled file, named after `scratch`, in the place of each input that is or holds bitcode. `arguments` are
/// what the user wrote: a library is looked for only in the folders that those name.
pub fn compile_bitcode(
    job: &mut Job,
    arguments: &[OsString],
    scratch: &Path,
    jobserver: &Jobserver,
) -> Result<(), String> {
    let (folders, mut is_static) = (library_folders(arguments), false);
    for index in 1..job.0.len() {
        let word = job.0[index].as_bytes();
        let path = match word {
            _ if job.0[index - 1] == "-o" => None,
            b"-static" | b"-Bstatic" | b"-Bdynamic" => {
                is_static = word != b"-Bdynamic";
                None
            }
            [b'-', b'l', name @ ..] => find_library(name, &folders, is_static),
            _ => Some(PathBuf::from(&job.0[index])).filter(|path| path.is_file()),
        };
        // The linker reports a file that cannot be read.
        let Some((bytes, path)) = path.and_then(|path| Some((objects::map(&path).ok()?, path))) else { continue };
        let compiled =
            compile_file(&path, &bytes, jobserver).map_err(|error| format!("{}: {error}", path.display()))?;
        if let Some(compiled) = compiled {
            let name = [format!("{index}-").as_bytes(), path.file_name().unwrap_or_default().as_bytes()].concat();
            let new_path = scratch.with_file_name(OsStr::from_bytes(&name));
            files::write(&new_path, &compiled)?;
            job.0[index] = new_path.into();
        }
    }
    Ok(())
}

fn library_folders(arguments: &[OsString]) -> Vec<&Path> {
    let folder = |index: usize| match arguments[index].as_bytes().strip_prefix(b"-L")? {
        [] => arguments.get(index + 1).map(Path::new),
        joined => Some(Path::new(OsStr::from_bytes(joined))),
    };
    (0..arguments.len()).filter_map(folder).collect()
}

/// The file that `-l` means, in the linker's order.
fn find_library(name: &[u8], folders: &[&Path], is_static: bool) -> Option<PathBuf> {
    let names = match name.strip_prefix(b":") {
        Some(exact) => vec![exact.to_vec()],
        None => {
            [".so", ".a"][usize::from(is_static)..].iter().map(|end| [b"lib", name, end.as_bytes()].concat()).collect()
        }
    };
    let mut paths = folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(OsStr::from_bytes(name))));
    paths.find(|path| path.is_file())
}

/// Gives nothing for a file without bitcode.
fn compile_file(path: &Path, bytes: &[u8], jobserver: &Jobserver) -> Result<Option<Vec<u8>>, String> {
    let compile = |module: &File| {
        let (threads, _tokens) = jobserver.threads();
        let mut compiler = Compiler::new(Options::new().function_sections(true).data_sections(true).threads(threads));
        let object = compiler.object(module.bytes);
        messages::warnings(path, &compiler);
        object.map_err(|error| error.to_string())
    };
    if !archive::is_archive(bytes) {
        return Some(File { name: b"", bytes }).filter(objects::is_bitcode).as_ref().map(compile).transpose();
    }
    let members = archive::members(bytes).unwrap_or_default();
    let mut compiled = Vec::new();
    for member in members.iter().filter(|member| objects::is_bitcode(member)) {
        let object = compile(member).map_err(|error| format!("{}: {error}", String::from_utf8_lossy(member.name)))?;
        compiled.push(Object::InMemory(object));
    }
    if compiled.is_empty() { Ok(None) } else { archive::with_objects(&members, &mut compiled.iter()).map(Some) }
}
