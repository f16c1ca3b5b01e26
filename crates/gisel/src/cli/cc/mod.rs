//! `gisel cc` and `gisel c++`: runs the commands that clang would, with gisel in the place of its back end.

mod back_end;
mod direct;
mod jobs;
pub(super) mod jobserver;
mod link;
mod optimizer;
pub mod requests;
mod runner;

use std::ffi::{OsStr, OsString};
use std::io::IsTerminal;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};

use super::{Outcome, files, messages};
use jobs::Listing;
use jobserver::Jobserver;
use runner::Runner;

pub const HELP: &str = "Takes clang's flags. clang makes the bitcode, gisel the objects, and the system's linker the program.

-O1 and -Og use gisel's optimiser in the place of LLVM's. With --optimize-ir, so do the higher levels.

Examples:
  gisel cc -O2 main.c util.c -o program
  gisel c++ -g -c parser.cpp
  make CC='gisel cc' CXX='gisel c++'

The environment variable GISEL_CLANG names clang. Without it, clang-22 to clang-15 and then clang are looked for on PATH.
";

const CLANG_VERSIONS: std::ops::RangeInclusive<u32> = 15..=22;

const VERSION: &str = concat!("Back end: gisel ", env!("CARGO_PKG_VERSION"), "\n");
/// These make clang list its jobs, and turn off link-time optimisation, which would leave code generation to LLVM.
const ADDED_FLAGS: [&str; 2] = ["-###", "-fno-lto"];
/// Optimisations that clang refuses without link-time optimisation.
const NEED_LTO: [&str; 2] = ["-fwhole-program-vtables", "-fvirtual-function-elimination"];
/// clang's messages come through a pipe, so it cannot see the terminal.
const COLOUR: [&str; 3] = ["--start-no-unused-arguments", "-fcolor-diagnostics", "--end-no-unused-arguments"];

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    C,
    Cpp,
}

pub fn run(language: Language, arguments: &[OsString]) -> Outcome {
    if arguments == ["--help"] || arguments == ["-h"] {
        return files::print(HELP).map(|()| ExitCode::SUCCESS);
    }
    let asks_optimizer = arguments.iter().any(|word| word == optimizer::FLAG);
    let is_for_clang = |word: &&OsString| *word != optimizer::FLAG && !NEED_LTO.iter().any(|flag| word == flag);
    let arguments = &arguments.iter().filter(is_for_clang).cloned().collect::<Vec<_>>()[..];
    let jobserver = Jobserver::from_environment();
    let folder = tempfile::tempdir().map_err(|error| format!("cannot make a temporary folder: {error}"))?;
    let program = find_clang()?;
    let cannot_run = |error| format!("cannot run {}: {error}", program.display());
    let has_colour = std::io::stderr().is_terminal()
        && std::env::var_os("TERM").is_some_and(|name| name != "dumb")
        && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let clang = || {
        let mut command = Command::new(&program);
        command.args((language == Language::Cpp).then_some("--driver-mode=g++")).args(if has_colour {
            &COLOUR[..]
        } else {
            &[]
        });
        command
    };
    let (flags, operands) =
        arguments.split_at(arguments.iter().position(|word| word == "--").unwrap_or(arguments.len()));
    let ask = |first: &str, last: &[&str]| {
        clang()
            .arg(first)
            .args(flags)
            .args(last)
            .args(operands)
            .env("TMPDIR", folder.path())
            .stdin(Stdio::null())
            .output()
    };
    let has = |flag: &str| flags.iter().any(|word| word == flag);
    if has("--version") {
        let answer = clang().args(arguments).stderr(Stdio::inherit()).output().map_err(cannot_run)?;
        if !answer.status.success() {
            return Ok(ExitCode::FAILURE);
        }
        // Build tools read clang's lines, so those come first. Many stop after one, so all is written at once.
        return files::print(&(String::from_utf8_lossy(&answer.stdout) + VERSION)).map(|()| ExitCode::SUCCESS);
    }
    let (bitcode, is_verbose) = (&folder.path().join("module.bc"), has("-v") || has("--verbose"));
    let runner = Runner { arguments: flags, is_verbose, asks_optimizer, jobserver, bitcode };
    if direct::needs_no_code(arguments) {
        drop(folder);
        return Err(cannot_run(clang().args(arguments).exec()));
    }
    if let Some(attempt) = direct::attempt(clang(), arguments, asks_optimizer, folder.path(), bitcode) {
        return Ok(if runner.finish(attempt) { ExitCode::SUCCESS } else { ExitCode::FAILURE });
    }
    let answer = ask(ADDED_FLAGS[0], &ADDED_FLAGS[1..]).map_err(cannot_run)?;
    let mut listing = Listing::parse(&answer.stderr);
    if listing.jobs.is_empty() || has("-###") {
        // It is a question, such as -dumpmachine, or a mistake.
        drop(folder);
        return Err(cannot_run(clang().args(arguments).exec()));
    }

    let remarks = listing.remarks.iter().map(|line| String::from_utf8_lossy(line));
    let shown = remarks.clone().filter(|line| is_verbose || line.contains("warning: ") || line.contains("error: "));
    shown.for_each(messages::print);
    if !answer.status.success() || remarks.clone().any(|line| line.contains("error: ")) {
        return Ok(ExitCode::FAILURE);
    }
    if let Some(database) = compilation_database(flags) {
        // The driver writes the entries itself, and not when it only lists its jobs.
        ask("-fdriver-only", &[]).map_err(cannot_run)?;
        if database.is_file() {
            let entries = String::from_utf8_lossy(&files::read(database)?).replace(", \"-fdriver-only\"", "");
            files::write(database, entries.as_bytes())?;
        }
    }
    listing.jobs.iter_mut().for_each(|job| job.forget_flags(&[&ADDED_FLAGS[..], &COLOUR].concat()));
    Ok(if runner.run_all(listing.jobs) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The file that `-MJ` names.
fn compilation_database(flags: &[OsString]) -> Option<&Path> {
    let index = flags.iter().rposition(|word| word.as_bytes().starts_with(b"-MJ"))?;
    match &flags[index].as_bytes()["-MJ".len()..] {
        [] => flags.get(index + 1).map(Path::new),
        joined => Some(Path::new(OsStr::from_bytes(joined))),
    }
}

fn find_clang() -> Result<OsString, String> {
    let names = CLANG_VERSIONS.rev().map(|version| format!("clang-{version}")).chain(["clang".into()]);
    let path = std::env::var_os("PATH").unwrap_or_default();
    let mut candidates = names.flat_map(|name| std::env::split_paths(&path).map(move |folder| folder.join(&name)));
    let found = std::env::var_os("GISEL_CLANG").or_else(|| candidates.find(|path| path.is_file()).map(Into::into));
    found.ok_or_else(|| "clang was not found on PATH: install it, or name it in the variable GISEL_CLANG".into())
}
