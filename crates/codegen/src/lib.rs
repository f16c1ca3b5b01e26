//! The target-independent passes between generic MIR and machine code.

pub mod banks;
pub mod calls;
mod context;
pub mod emission;
pub mod frame;
pub mod inline_asm;
pub mod layout;
pub mod legalize;
pub mod lifetimes;
pub mod optimize;
pub mod pinning;
pub mod protector;
pub mod regalloc;
pub mod select;
mod shrink_wrap;
mod subtarget;
pub mod switch;
mod target;

pub use context::{Context, Options, Relocation, System};
pub use subtarget::{Change, Feature, OtherFeatures, Subtargets};
pub use target::Target;
