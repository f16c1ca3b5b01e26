//! Runs single operations beside `llc`'s code for them, on random and edge values.
//!
//! `GISEL_SEED=N` draws other values, and with it every constant argument is tried and not a few of each.

#[expect(dead_code, reason = "the programs here write bytes")]
#[path = "../support/mod.rs"]
mod support;

mod arm_headers;
mod compare;
#[path = "../support/host.rs"]
mod host;
mod intrinsics;
mod refusals;
mod rust_arch;
mod strict;
mod values;
mod x86_headers;
