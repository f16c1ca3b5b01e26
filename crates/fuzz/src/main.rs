//! Looks for programs that gisel compiles wrongly, or in a time that grows faster than they do.

mod abi;
mod compare;
mod configuration;
mod csmith;
mod findings;
mod generate;
mod growth;
mod readers;
mod reduce;
mod stress;
mod target;
mod tools;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use findings::Campaign;

/// Looks for programs that gisel compiles wrongly, or in a time that grows faster than they do.
#[derive(Parser)]
#[command(name = "fuzz")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Runs generated IR functions, compiled by gisel and by llc-22
    Ir(Campaign),
    /// Runs csmith's programs, compiled by gisel and by llc-22
    Csmith(Campaign),
    /// The same with larger programs, which no optimiser has seen
    RawCsmith(Campaign),
    /// Calls random signatures between gisel's code and that of llc-22 or GCC
    Abi(abi::Arguments),
    /// Compiles llvm-stress-22's modules with the verifier on
    Stress(Campaign),
    /// Gives a reader damaged copies of good files
    Readers(readers::Arguments),
    /// Shrinks a finding with llvm-reduce-22
    Reduce(reduce::Arguments),
    /// Prints how time and memory grow for ten times the input
    Growth(growth::Arguments),
}

fn main() -> anyhow::Result<ExitCode> {
    let passed = match Cli::parse().command {
        Command::Ir(campaign) => compare::run(&campaign, &generate::SOURCE)?,
        Command::Csmith(campaign) => compare::run(&campaign, &csmith::SOURCE)?,
        Command::RawCsmith(campaign) => compare::run(&campaign, &csmith::RAW_SOURCE)?,
        Command::Abi(arguments) => abi::run(&arguments)?,
        Command::Stress(campaign) => stress::run(&campaign)?,
        Command::Readers(arguments) => readers::run(&arguments)?,
        Command::Reduce(arguments) => reduce::run(&arguments)?,
        Command::Growth(arguments) => growth::run(&arguments)?,
    };
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
