//! What opcodes mean.
