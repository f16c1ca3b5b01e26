//! Generates the instruction tables and the selector from `td/`.

mod encodings;
mod forms;
mod syntax;

use std::process::ExitCode;

use gisel_rules::rust;
use gisel_rules::target::Target;
use gisel_tablegen::Result;

use syntax::Described;

fn tables(target: &Target) -> Result<String> {
    let described = rust::opcodes(target).into_iter().map(Described::new).collect::<Result<Vec<_>>>()?;
    Ok(encodings::table(&described)?
        + &syntax::table(&described)
        + &forms::tables(&described)
        + &rust::intrinsics(target)?)
}

fn main() -> ExitCode {
    rust::build_target("td/X86.td", tables)
}
