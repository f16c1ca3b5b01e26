//! What LLVM derives from a target's registers: the sub-registers of sub-registers, and the classes that are needed
//! to constrain them.
//!
//! A match table names inferred classes, and `-gen-register-info` defines them. The names record which step first
//! met a set of registers, so the steps here must come in the same order as there.

mod classes;
mod infer;
mod set;
mod sub_registers;

pub use classes::{ClassId, Classes};
