//! Combine rules: from the records of `Combine.td` to a rule IR, a match tree and Rust.
//!
//! The IR names opcodes by their text, so that build scripts need not compile the machine IR.

pub mod coverage;
#[cfg(feature = "read")]
pub mod dialect;
#[cfg(feature = "read")]
mod emit;
mod expr;
#[cfg(feature = "read")]
mod load;
mod rule;
mod signature;
#[cfg(feature = "read")]
mod stages;
mod tree;

#[cfg(feature = "read")]
pub use emit::emit;
pub use expr::*;
#[cfg(feature = "read")]
pub use load::{loader, read, read_runnable};
pub use rule::*;
pub use signature::{Signature, Slot};
pub use tree::*;

/// The rules of one input, in the order of definition.
#[derive(Debug, Clone, Default)]
pub struct Rules {
    pub rules: Vec<Rule>,
    /// Only a file in LLVM's dialect has any.
    pub unchecked: Vec<Unchecked>,
}

/// A rule that the IR cannot express, such as one that embeds C++.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Unchecked {
    pub name: String,
    pub reason: String,
}
