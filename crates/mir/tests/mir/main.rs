//! Functions in memory and as text: edits, analyses, the verifier and the interpreter.

mod analyses;
mod editing;
mod faults;
mod interpreter;
mod text;

use gisel_mir::text::{MirFile, ParseError};
use gisel_mir::{Function, Isa};

/// The sum of the numbers below the argument.
const SUM: &str = "\
bb.0:
  %0:_(i32) = G_CONSTANT i32 0
  %1:_(i32) = G_CONSTANT i32 1
  %2:_(i32) = G_ARGUMENTS
  G_BR %bb.1

bb.1:
  %3:_(i32) = G_PHI %0, %bb.0, %6, %bb.1
  %4:_(i32) = G_PHI %0, %bb.0, %5, %bb.1
  %5:_(i32) = nuw G_ADD %4, %3
  %6:_(i32) = G_ADD %3, %1
  %7:_(i1) = G_ICMP intpred(ult), %6, %2
  G_BRCOND %7, %bb.1
  G_BR %bb.2

bb.2:
  G_RETURN %5
";

/// The body starts on line 5 of the file, and is indented by four spaces.
fn document(body: &str) -> String {
    let lines: String = body.lines().map(|line| format!("    {line}\n")).collect();
    format!("---\nname: f\ngisel: 1\nbody: |\n{lines}...\n")
}

fn try_parse(body: &str) -> Result<Function, ParseError> {
    Ok(MirFile::parse(&document(body), Isa::GENERIC)?.functions.remove(0).func)
}

fn parse(body: &str) -> Function {
    try_parse(body).unwrap()
}
