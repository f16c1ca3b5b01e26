//! The passes that improve generic MIR, apart from the combiner. Only `-O2` runs them.

mod lifetimes;
mod shape;

pub use lifetimes::SlotSharing;
pub use shape::{AddressingModes, Shaper, logical_parts};
