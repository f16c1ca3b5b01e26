//! Combine rules: from the records of `Combine.td` to a rule IR, a match tree and Rust.
//!
//! The IR names opcodes by their text, so that build scripts need not compile the machine IR.

mod expr;
mod rule;

pub use expr::*;
pub use rule::*;
