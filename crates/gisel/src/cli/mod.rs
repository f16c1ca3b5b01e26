//! The `gisel` command.

#![warn(clippy::print_stdout, clippy::print_stderr, reason = "they panic when the stream is full or closed")]

mod cargo;
mod cc;
mod coverage;
mod debug_flags;
mod explain;
mod files;
mod flags;
mod huge_pages;
mod llc;
mod messages;
mod patterns;
mod prove;
mod run;
mod tblgen;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

pub use cc::requests::{FLAGS as CLANG_FLAGS, LLVM_OPTIONS};

/// What a subcommand gives back: its exit code, or a message for the user.
type Outcome = Result<ExitCode, String>;

/// Called through a link with one of these names, the command acts as that subcommand.
const LINK_NAMES: [(&str, &str); 4] =
    [("llc", "llc"), ("llvm-tblgen", "tblgen"), ("gisel-cc", "cc"), ("gisel-c++", "c++")];

const EXAMPLES: &str = "Examples:
  gisel run program.ll
  gisel llc -O2 -filetype=obj -relocation-model=pic program.bc -o program.o
  gisel cc -O2 main.c -o program
  gisel cargo run --release
  gisel help llc";

/// A code generator for LLVM IR: x86-64 and AArch64, with no LLVM linked.
#[derive(Parser)]
#[command(name = "gisel", version, propagate_version = true, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Llc(llc::Arguments),
    Run(run::Arguments),
    /// Compile and link C, with clang as the front end
    #[command(override_help = cc::HELP)]
    Cc,
    /// The same for C++
    #[command(name = "c++", override_help = cc::HELP)]
    Cpp,
    /// Run cargo, with gisel in the place of LLVM's code generator
    #[command(override_help = cargo::HELP)]
    Cargo,
    Tblgen(tblgen::Arguments),
    Coverage(coverage::Arguments),
    Prove(prove::Arguments),
    Explain(explain::Arguments),
}

pub fn main() -> ExitCode {
    let mut arguments: Vec<OsString> = std::env::args_os().collect();
    if let Some(outcome) = cargo::act_as_tool(&arguments) {
        return outcome.unwrap_or_else(fail);
    }
    let called_as = arguments.first().and_then(|path| Path::new(path).file_name());
    if let Some((_, subcommand)) = LINK_NAMES.iter().find(|(link, _)| called_as.is_some_and(|name| name == *link)) {
        arguments.insert(1, subcommand.into());
    }
    if let Some(message) = tblgen::hand_over(&arguments) {
        return fail(message);
    }
    // The drivers' flags are for clang or cargo to read.
    let is_driver = arguments.get(1).is_some_and(|name| name == "cc" || name == "c++" || name == "cargo");
    let passed_on = if is_driver { arguments.split_off(2) } else { Vec::new() };
    flags::accept_single_dashes(&Cli::command(), &mut arguments);
    let outcome = match Cli::try_parse_from(arguments) {
        Ok(Cli { command: Command::Llc(arguments) }) => llc::run(arguments),
        Ok(Cli { command: Command::Run(arguments) }) => run::run(arguments),
        Ok(Cli { command: Command::Cc }) => cc::run(cc::Language::C, &passed_on),
        Ok(Cli { command: Command::Cpp }) => cc::run(cc::Language::Cpp, &passed_on),
        Ok(Cli { command: Command::Cargo }) => cargo::run(&passed_on),
        Ok(Cli { command: Command::Tblgen(arguments) }) => tblgen::run(arguments),
        Ok(Cli { command: Command::Coverage(arguments) }) => coverage::run(arguments),
        Ok(Cli { command: Command::Prove(arguments) }) => prove::run(arguments),
        Ok(Cli { command: Command::Explain(arguments) }) => explain::run(arguments),
        Err(usage) if usage.use_stderr() => {
            messages::print(usage);
            Ok(ExitCode::FAILURE)
        }
        Err(help) => files::print(&help.to_string()).map(|()| ExitCode::SUCCESS),
    };
    outcome.unwrap_or_else(fail)
}

fn fail(message: String) -> ExitCode {
    messages::line(format_args!("gisel: error: {message}"));
    ExitCode::FAILURE
}
