//! Random IR functions without undefined behaviour, over integers of any width, floats and vectors.
//!
//! A function computes on what it loads from an input buffer, and stores results in an output buffer. Every value in
//! scope is fully defined, but for the bits of a NaN, which are made canonical before they can be seen. An operation
//! that may give poison is followed by a select that hides it.

pub mod body;
mod calls;
mod constants;
mod control;
mod convert;
mod float;
mod globals;
mod integer;
mod locals;
mod memory;
pub mod types;
mod vector;

use anyhow::Result;
use fastrand::Rng;

use crate::compare::{Case, Source};
use crate::configuration::{Configuration, FIRST_FREE_NODE, Shared};
use crate::tools::Tools;
use body::{Body, Module};

const CASES_PER_PROGRAM: u64 = 25;
/// Cases are joined, so each numbers its metadata within a range of its own.
const NODES_PER_CASE: u64 = 1000;

pub const SOURCE: Source =
    Source { make, cases_per_program: CASES_PER_PROGRAM, cases_per_module: 25, is_portable: true };

/// How many inputs each function runs on.
const ROUNDS: u32 = 24;

fn make(tools: &Tools, shared: &Shared, seed: u64) -> Result<Case> {
    let (name, mut rng) = (format!("ir_{seed:08}"), Rng::with_seed(seed));
    // Most functions are short, so that a fault often shows in one that needs no reduction.
    let steps = 1 + (rng.f32().powi(3) * 40.0) as u32;
    let configuration = Configuration::draw(&mut rng, shared, &tools.target);
    let palette = types::palette(&mut rng, &tools.target);
    let first_node = FIRST_FREE_NODE + seed % CASES_PER_PROGRAM * NODES_PER_CASE;
    let mut module = Module::new(rng, name.clone(), configuration, palette, first_node);
    let mut body = Body::new(&mut module);
    body.scope(|body| body.steps(steps));
    body.finish("void", &name, "", "ret void");
    let text = format!(
        "{}@{name}.name = private constant [{} x i8] c\"{name}\\00\"\n\
         @{name}.entry = global {{ ptr, ptr, i64 }} {{ ptr @{name}.name, ptr @{name}, i64 {ROUNDS} }}, \
         section \"cases\", align 8\n{}",
        module.text(),
        name.len() + 1,
        shared.metadata(),
    );
    Ok(Case { name, module: text.into_bytes() })
}
