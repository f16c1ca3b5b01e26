//! Call lowering.

mod abi;

pub use abi::*;
