//! `gisel cargo`: cargo, with gisel in the place of LLVM's code generator.
//!
//! ```text
//! gisel cargo -> cargo -> gisel as rustc's wrapper -> rustc -> gisel as the linker -> the linker
//!                         compiles the bitcode in                compiles the bitcode
//!                         the archives that rustc wrote          among its arguments
//! ```
//!
//! rustc writes bitcode where it would write objects, as it does for a linker that optimises. Each stand-in is a link
//! to this executable, and gets what it needs to know from the environment.

pub(super) mod archive;
mod command_line;
mod linker;
pub(super) mod objects;
mod rustc;
mod scratch;
mod tools;
mod unit;
mod workspace;

use std::ffi::OsString;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, ExitCode};

use super::Outcome;
use command_line::CommandLine;
use tools::{Role, Tools};
use workspace::Folders;

pub const HELP: &str = "Run cargo, with gisel in the place of LLVM's code generator

Usage: gisel cargo [CARGO'S ARGUMENTS]

What is built goes in the folder `gisel` of cargo's target folder.

Environment:
  GISEL_OPTIMIZER  The optimiser of optimised profiles: gisel or llvm [default: gisel]

Examples:
  gisel cargo run --release
  gisel cargo test --workspace
  GISEL_OPTIMIZER=llvm gisel cargo build --release
";

/// Names this build of gisel and its optimiser. Each unit depends on its value, so a change rebuilds them all.
const IDENTITY: &str = "GISEL_CARGO_IDENTITY";
const OPTIMIZER: &str = "GISEL_OPTIMIZER";

pub fn run(arguments: &[OsString]) -> Outcome {
    let Some(line) = CommandLine::read(arguments) else {
        return Err(become_process(Command::new("cargo").args(arguments)));
    };
    let executable = objects::map(Path::new("/proc/self/exe"))?;
    let identity = format!("{:032x}-{}", xxhash_rust::xxh3::xxh3_128(&executable), keeps_llvms_optimizer()?);

    let folders = Folders::choose(&line)?;
    let tools = Tools::install(&folders.build)?;
    let mut cargo = folders.command(&line, arguments);
    cargo.env(IDENTITY, identity);
    tools.stand_in(&mut cargo);
    if folders.is_temporary() { wait_for(&mut cargo) } else { Err(become_process(&mut cargo)) }
}

/// Does the work of a stand-in, if this process was started as one.
pub fn act_as_tool(arguments: &[OsString]) -> Option<Outcome> {
    let (called_as, arguments) = arguments.split_first()?;
    let (role, tools) = Tools::called_as(Path::new(called_as))?;
    Some(match role {
        Role::Rustc => rustc::wrap_rustc(arguments, &tools),
        Role::Rustdoc => rustc::wrap_rustdoc(arguments, &tools),
        Role::Linker => linker::link(arguments),
    })
}

fn keeps_llvms_optimizer() -> Result<bool, String> {
    let choice = std::env::var_os(OPTIMIZER).unwrap_or_default();
    match choice.to_str() {
        Some("" | "gisel") => Ok(false),
        Some("llvm") => Ok(true),
        _ => Err(format!("{OPTIMIZER} is '{}': it must be gisel or llvm", choice.display())),
    }
}

/// It returns only with an error.
fn become_process(command: &mut Command) -> String {
    let error = command.exec();
    format!("cannot run {}: {error}", command.get_program().display())
}

fn wait_for(command: &mut Command) -> Outcome {
    let status = command.status();
    let program = command.get_program().display();
    let status = status.map_err(|error| format!("cannot run {program}: {error}"))?;
    match status.signal() {
        Some(_) => Err(format!("{program} ended with {status}")),
        None => Ok(ExitCode::from(status.code().unwrap_or(1) as u8)),
    }
}
