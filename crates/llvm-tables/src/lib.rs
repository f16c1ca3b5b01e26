//! The C++ include files that `GIMatchTableExecutor.h` of LLVM 21 and 22 expects, from the records of a target.
//!
//! Patterns come from the importer in `gisel-rules`. Here each becomes a rule, which is a list of checks and a list
//! of actions, or is skipped for a reason that LLVM's executor gives. Rules are ordered, merged into a tree, and
//! written as the bytes of a match table. The table's names and layout are a format that LLVM defines.

mod combine;
mod coverage;
mod cpp;
mod features;
mod matcher;
mod opcodes;
mod priority;
mod registers;
mod release;
mod report;
mod rule;
mod select;
mod table;

pub use combine::{Combiner, combiner};
pub use coverage::Coverage;
pub use opcodes::FixedOpcodes;
pub use release::Release;
pub use report::{Hidden, Report, Skipped};
pub use select::{Reason, Selector, SelectorOptions, selector};
