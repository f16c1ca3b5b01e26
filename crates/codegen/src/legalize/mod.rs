//! The legalizer.

mod target;

use gisel_mir::{Function, Legality, Unsupported, unsupported};

use crate::calls::CallingConvention;
pub use target::{Custom, Lowering};

/// Everything that legalizing one function depends on.
#[derive(Clone, Copy)]
pub struct Environment<'a> {
    pub legality: &'a Legality,
    pub lowering: &'a dyn Lowering,
    pub convention: &'a dyn CallingConvention,
    pub optimize: bool,
    /// Calls marked `tail` may become jumps.
    pub sibling_calls: bool,
    /// A dynamic allocation touches the stack at least once in this many bytes.
    pub probe_interval: Option<u32>,
}

#[derive(Default)]
pub struct Legalizer {}

impl Legalizer {
    pub fn run(&mut self, _func: &mut Function, _environment: Environment) -> Result<(), Unsupported> {
        Err(unsupported!("legalization"))
    }
}
