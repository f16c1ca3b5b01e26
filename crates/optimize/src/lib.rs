//! The passes that improve generic MIR, apart from the combiner.
//!
//! `-O2` runs [`Locals`], [`SlotSharing`] and [`Shaper`]. The rest is the [`Optimizer`], for IR that has seen no other.
//! It works on one function at a time, callees first, and learns of the others through a [`Program`].

mod bits;
mod calls;
mod close;
mod copy;
mod dead_code;
mod edit;
mod flow;
mod inline;
mod lifetimes;
mod locals;
mod loops;
mod memory;
mod numbering;
mod optimizer;
mod program;
mod questions;
mod shape;

pub use inline::{Decision, Verdict};
pub use lifetimes::SlotSharing;
pub use locals::Locals;
pub use optimizer::{Optimizer, Surroundings};
pub use program::{Callee, Liveness, Program, References};
pub use shape::{AddressingModes, Shaper, logical_parts};
