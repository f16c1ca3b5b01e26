//! Prints to standard error. If that is full or closed, as after `| head`, there is nowhere left to complain, so the
//! text is dropped and the exit status stands alone. `eprint!` would panic.

use std::fmt::Display;
use std::io::{self, Write};

/// One write for each message keeps those of a parallel build apart.
pub fn print(text: impl Display) {
    _ = io::stderr().write_all(text.to_string().as_bytes());
}

pub fn line(text: impl Display) {
    print(format_args!("{text}\n"));
}

pub fn warnings(input: &std::path::Path, compiler: &crate::Compiler) {
    compiler.warnings().for_each(|warning| line(format_args!("gisel: warning: {}: {warning}", input.display())));
}
