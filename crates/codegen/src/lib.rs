//! The target-independent passes between generic MIR and machine code.

pub mod calls;
pub mod legalize;
pub mod regalloc;
pub mod switch;
