//! The `gisel` command.

mod files;
mod flags;
mod llc;
mod tblgen;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

/// What a subcommand gives back: its exit code, or a message for the user.
type Outcome = Result<ExitCode, String>;

/// Called through a link with one of these names, the command acts as that subcommand.
const LINK_NAMES: [(&str, &str); 2] = [("llc", "llc"), ("llvm-tblgen", "tblgen")];

/// A code generator for LLVM IR: x86-64 and AArch64, with no LLVM linked.
#[derive(Parser)]
#[command(name = "gisel", version, propagate_version = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Llc(llc::Arguments),
    Tblgen(tblgen::Arguments),
}

pub fn main() -> ExitCode {
    let mut arguments: Vec<OsString> = std::env::args_os().collect();
    let called_as = arguments.first().and_then(|path| Path::new(path).file_name());
    if let Some((_, subcommand)) = LINK_NAMES.iter().find(|(link, _)| called_as.is_some_and(|name| name == *link)) {
        arguments.insert(1, subcommand.into());
    }
    if let Some(message) = tblgen::hand_over(&arguments) {
        return fail(message);
    }
    flags::accept_single_dashes(&Cli::command(), &mut arguments);
    let outcome = match Cli::try_parse_from(arguments) {
        Ok(Cli { command: Command::Llc(arguments) }) => llc::run(arguments),
        Ok(Cli { command: Command::Tblgen(arguments) }) => tblgen::run(arguments),
        Err(usage) => {
            let _ = usage.print();
            Ok(ExitCode::from(u8::from(usage.use_stderr())))
        }
    };
    outcome.unwrap_or_else(fail)
}

fn fail(message: String) -> ExitCode {
    eprintln!("gisel: error: {message}");
    ExitCode::FAILURE
}
