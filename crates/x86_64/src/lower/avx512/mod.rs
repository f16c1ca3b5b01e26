//! Lowering for AVX-512. What it lacks for 512 bits, the legalizer does in halves.

pub mod gathers;
pub mod intrinsics;
pub mod masks;
pub mod rotates;
pub mod shuffles;
