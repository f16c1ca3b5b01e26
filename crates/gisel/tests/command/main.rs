//! The command and the library, as users meet them.

mod cc;
mod explain;
#[path = "../support/folder.rs"]
mod folder;
mod library;
mod llc;
mod loading;
mod optimizer;
mod patterns;
mod prove;
mod reading;
mod released;
mod run;
mod streams;
#[path = "../support/mod.rs"]
#[allow(dead_code, reason = "each test binary uses a part")]
mod support;

use folder::{Folder, assert_has};

const EXAMPLE: &str = include_str!("../../../../examples/primes.ll");
const EXAMPLE_PRINTS: &str = "There are 78498 primes below 1000000.\n";
