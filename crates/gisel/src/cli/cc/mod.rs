//! `gisel cc` and `gisel c++`: runs the commands that clang would, with gisel in the place of its back end.

mod back_end;
mod jobs;

use std::ffi::OsString;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode, Stdio};

use super::Outcome;
use back_end::{BackEnd, Jobserver};
use jobs::{Job, Listing};

pub const HELP: &str = "Takes clang's flags. clang makes the bitcode, gisel the objects, and the system's linker the program.

Examples:
  gisel cc -O2 main.c util.c -o program
  gisel c++ -g -c parser.cpp
  make CC='gisel cc' CXX='gisel c++'

The environment variable GISEL_CLANG names clang. Without it, clang-22 to clang-15 and then clang are looked for on PATH.
";

const CLANG_VERSIONS: std::ops::RangeInclusive<u32> = 15..=22;

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    C,
    Cpp,
}

pub fn run(language: Language, arguments: &[OsString]) -> Outcome {
    if arguments == ["--help"] || arguments == ["-h"] {
        return super::files::write("-".as_ref(), HELP.as_bytes()).map(|()| ExitCode::SUCCESS);
    }
    let jobserver = Jobserver::from_environment();
    let folder = tempfile::tempdir().map_err(|error| format!("cannot make a temporary folder: {error}"))?;
    let program = find_clang()?;
    let clang = || {
        let mut command = Command::new(&program);
        command.args((language == Language::Cpp).then_some("--driver-mode=g++"));
        command
    };
    // Link-time optimisation would leave code generation to LLVM, in the linker.
    let (flags, operands) =
        arguments.split_at(arguments.iter().position(|word| word == "--").unwrap_or(arguments.len()));
    let mut ask = clang();
    ask.arg("-###").args(flags).arg("-fno-lto").args(operands).env("TMPDIR", folder.path()).stdin(Stdio::null());
    let answer = ask.output().map_err(|error| format!("cannot run {}: {error}", program.display()))?;
    let listing = Listing::parse(&answer.stderr);
    if listing.jobs.is_empty() || arguments.iter().any(|word| word == "-###") {
        // It is a question, such as --version, or a mistake.
        drop(folder);
        return Err(format!("cannot run {}: {}", program.display(), clang().args(arguments).exec()));
    }

    let is_verbose = flags.iter().any(|word| word == "-v" || word == "--verbose");
    let says = |line: &[u8], word: &str| String::from_utf8_lossy(line).contains(word);
    let shown = listing.remarks.iter().filter(|line| is_verbose || says(line, "warning: ") || says(line, "error: "));
    shown.for_each(|line| drop(std::io::stderr().write_all(line)));
    if !answer.status.success() || listing.remarks.iter().any(|line| says(line, "error: ")) {
        return Ok(ExitCode::FAILURE);
    }
    let bitcode = folder.path().join("module.bc");
    for mut job in listing.jobs {
        let back_end = BackEnd::split_from(&mut job, &bitcode)?;
        if !execute(&job, is_verbose)? {
            return Ok(ExitCode::FAILURE);
        }
        back_end.map(|back_end| back_end.run(&bitcode, &jobserver)).transpose()?;
    }
    Ok(ExitCode::SUCCESS)
}

fn find_clang() -> Result<OsString, String> {
    let names = CLANG_VERSIONS.rev().map(|version| format!("clang-{version}")).chain(["clang".into()]);
    let path = std::env::var_os("PATH").unwrap_or_default();
    let mut candidates = names.flat_map(|name| std::env::split_paths(&path).map(move |folder| folder.join(&name)));
    let found = std::env::var_os("GISEL_CLANG").or_else(|| candidates.find(|path| path.is_file()).map(Into::into));
    found.ok_or_else(|| "clang was not found on PATH: install it, or name it in the variable GISEL_CLANG".into())
}

/// Gives whether the job succeeded. One that fails has said why.
fn execute(job: &Job, is_verbose: bool) -> Result<bool, String> {
    if is_verbose {
        // CMake reads the linker's command from this line, and wants only the program in quotes.
        let arguments: Vec<_> = job.0[1..].iter().map(|word| word.to_string_lossy()).collect();
        eprintln!(" \"{}\" {}", job.0[0].display(), arguments.join(" "));
    }
    let status = Command::new(&job.0[0]).args(&job.0[1..]).status();
    match status.map_err(|error| format!("cannot run {}: {error}", job.0[0].display()))? {
        status if status.code().is_none() => Err(format!("{} ended with {status}", job.0[0].display())),
        status => Ok(status.success()),
    }
}
