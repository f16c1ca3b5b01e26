//! Generates the instruction tables and the selector from `td/`.

mod tables;

use std::process::ExitCode;

fn main() -> ExitCode {
    gisel_rules::rust::build_target("td/AArch64.td", tables::all)
}
