//! Stands in for the linker: compiles the bitcode among its arguments, and runs the real one on the objects.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::process::Command;

use memmap2::Mmap;

use super::objects::{self, File, Level, Settings};
use super::scratch::Scratch;
use super::{Outcome, archive, wait_for};
use crate::cli::cc::jobserver::Jobserver;
use crate::cli::files;

const LINKER: &str = "GISEL_CARGO_LINKER";
const LEVEL: &str = "GISEL_CARGO_LEVEL";
const IS_STATIC: &str = "GISEL_CARGO_STATIC";
const CACHE: &str = "GISEL_CARGO_CACHE";

/// Leaves word for the stand-in that `rustc` will start.
pub fn instruct(rustc: &mut Command, real_linker: &Path, settings: &Settings) {
    rustc.env(LINKER, real_linker).env(LEVEL, settings.level.name()).env(IS_STATIC, settings.is_static.to_string());
    rustc.env(CACHE, settings.cache.clone().unwrap_or_default());
}

fn instructions() -> Option<(Command, Settings)> {
    let settings = Settings {
        level: Level::named(&std::env::var(LEVEL).ok()?)?,
        is_static: std::env::var(IS_STATIC).ok()?.parse().ok()?,
        cache: std::env::var_os(CACHE).filter(|path| !path.is_empty()).map(PathBuf::from),
    };
    Some((Command::new(std::env::var_os(LINKER)?), settings))
}

pub fn link(arguments: &[OsString]) -> Outcome {
    let jobserver = Jobserver::from_environment();
    let (mut linker, settings) = instructions().ok_or("this link is for rustc to run, under `gisel cargo`")?;
    // When the arguments are too long for a command line, rustc passes them all in a file.
    let list = if let [only] = arguments { only.as_bytes().strip_prefix(b"@") } else { None };
    let mut arguments = match list {
        Some(path) => read_list(&files::read(OsStr::from_bytes(path).as_ref())?),
        None => arguments.to_vec(),
    };
    arguments.retain(|word| !is_for_llvms_plugin(word.as_bytes()));

    let output = arguments.iter().skip_while(|word| *word != "-o").nth(1).map(PathBuf::from).unwrap_or_default();
    let scratch = Scratch::beside(&output)?;
    replace_bitcode(&mut arguments, &settings, &jobserver, &scratch.path)?;

    if list.is_some() {
        let path = scratch.path.join("arguments");
        files::write(&path, &write_list(&arguments))?;
        arguments = vec![OsString::from_iter(["@".as_ref(), path.as_os_str()])];
    }
    wait_for(linker.args(arguments))
}

fn is_for_llvms_plugin(word: &[u8]) -> bool {
    word.strip_prefix(b"-Wl,").unwrap_or(word).starts_with(b"-plugin-opt=")
}

/// Puts the path of a compiled file in place of each that is or holds bitcode.
fn replace_bitcode(
    arguments: &mut [OsString],
    settings: &Settings,
    jobserver: &Jobserver,
    scratch: &Path,
) -> Result<(), String> {
    let mut inputs: Vec<(usize, PathBuf, Mmap)> = Vec::new();
    for (index, path) in arguments.iter().map(PathBuf::from).enumerate() {
        if path.extension().is_some_and(|extension| extension == "o" || extension == "rlib") && path.is_file() {
            let bytes = objects::map(&path)?;
            inputs.push((index, path, bytes));
        }
    }
    let mut contents = Vec::new();
    for (_, path, bytes) in &inputs {
        contents.push(match archive::is_archive(bytes) {
            true => archive::members(bytes).map_err(|error| format!("{}: {error}", path.display()))?,
            false => vec![File { name: path.file_name().unwrap_or_default().as_bytes(), bytes }],
        });
    }
    let modules: Vec<File> = contents.iter().flatten().copied().filter(objects::is_bitcode).collect();
    let compiled = objects::compile(&modules, settings, jobserver)?;

    let mut compiled = compiled.iter();
    for ((index, path, bytes), members) in inputs.iter().zip(&contents) {
        if !members.iter().any(objects::is_bitcode) {
            continue;
        }
        let mut new_path = scratch.join(index.to_string()).with_extension(path.extension().unwrap_or_default());
        if archive::is_archive(bytes) {
            files::write(&new_path, &archive::with_objects(members, &mut compiled)?)?;
        } else if let Some(object) = compiled.next() {
            new_path = object.path_or_write(new_path)?;
        }
        arguments[*index] = new_path.into();
    }
    Ok(())
}

/// A line holds one argument, with a backslash before each space and backslash.
fn read_list(text: &[u8]) -> Vec<OsString> {
    let unescape = |line: &[u8]| {
        let mut bytes = line.iter().copied();
        let plain =
            std::iter::from_fn(|| bytes.next().and_then(|byte| if byte == b'\\' { bytes.next() } else { Some(byte) }));
        OsString::from_vec(plain.collect())
    };
    text.split(|&byte| byte == b'\n').filter(|line| !line.is_empty()).map(unescape).collect()
}

fn write_list(arguments: &[OsString]) -> Vec<u8> {
    let mut text = Vec::new();
    for argument in arguments {
        for &byte in argument.as_bytes() {
            text.extend(b"\\ '\"".contains(&byte).then_some(b'\\'));
            text.push(byte);
        }
        text.push(b'\n');
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_of_arguments_keeps_its_spaces_and_backslashes() {
        let (text, arguments) = (b"-o\nmy\\ a\\\\b\n", ["-o", "my a\\b"].map(OsString::from));
        assert_eq!(read_list(text), arguments);
        assert_eq!(write_list(&arguments), text);
    }
}
