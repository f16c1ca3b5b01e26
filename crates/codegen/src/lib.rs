//! Instruction selection, and the target-independent passes on selected code: code motion, frames and layout.

pub mod banks;
mod context;
pub mod emission;
pub mod frame;
pub mod hooks;
pub mod inline_asm;
pub mod layout;
pub mod motion;
pub mod peephole;
pub mod protector;
pub mod runtime;
pub mod select;
pub mod shrink_wrap;
mod subtarget;
mod target;
pub mod variables;

pub use context::{Context, Options, Relocation, System};
pub use subtarget::{Change, Feature, OtherFeatures, Subtargets, VectorRegisters};
pub use target::Target;
