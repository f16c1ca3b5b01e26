//! The passes that improve generic MIR, apart from the combiner.
//!
//! `-O2` runs [`Locals`], [`SlotSharing`] and [`Shaper`]. The rest is the [`Optimizer`], for IR that has seen no other.
//! It works on one function at a time, callees first, and learns of the others through a [`Program`].

#![cfg_attr(not(feature = "optimizer"), allow(dead_code, reason = "the optimiser shares the helpers"))]

mod bits;
#[cfg(feature = "optimizer")]
mod calls;
#[cfg(feature = "optimizer")]
mod close;
#[cfg(feature = "optimizer")]
mod copy;
#[cfg(feature = "optimizer")]
mod dead_code;
mod edit;
#[cfg(feature = "optimizer")]
mod flow;
#[cfg(feature = "optimizer")]
mod inline;
mod lifetimes;
mod locals;
#[cfg(feature = "optimizer")]
mod loops;
#[cfg(feature = "optimizer")]
mod memory;
#[cfg(feature = "optimizer")]
mod numbering;
#[cfg(feature = "optimizer")]
mod optimizer;
#[cfg(feature = "optimizer")]
mod program;
#[cfg(feature = "optimizer")]
mod questions;
mod shape;

#[cfg(feature = "optimizer")]
pub use inline::{Decision, Verdict};
pub use lifetimes::SlotSharing;
pub use locals::Locals;
#[cfg(feature = "optimizer")]
pub use optimizer::{Optimizer, Surroundings};
#[cfg(feature = "optimizer")]
pub use program::{Callee, Liveness, Program, References};
pub use shape::{AddressingModes, Shaper, logical_parts};
