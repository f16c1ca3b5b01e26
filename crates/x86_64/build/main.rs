//! Generates the instruction tables and the selector from `td/`.

mod encodings;
mod forms;
mod syntax;

use std::path::Path;
use std::process::ExitCode;

use gisel_rules::rust;
use gisel_rules::target::Target;
use gisel_tablegen::{Diagnostic, Result};

use syntax::Described;

fn generate() -> Result<()> {
    let records = rust::load("td/X86.td")?;
    let target = Target::new(&records)?;
    let described = rust::opcodes(&target).into_iter().map(Described::new).collect::<Result<Vec<_>>>()?;
    let tables = encodings::table(&described)? + &syntax::table(&described) + &forms::tables(&described, &records)?;
    write("instructions.rs", &rust::instructions(&target)?)?;
    write("selector.rs", &rust::selector(&target)?)?;
    write("tables.rs", &tables)
}

fn write(name: &str, text: &str) -> Result<()> {
    let path = Path::new(&std::env::var_os("OUT_DIR").unwrap_or_default()).join(name);
    std::fs::write(&path, text).map_err(|error| Diagnostic::error(format!("{}: {error}", path.display())))
}

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed=td");
    generate().map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
