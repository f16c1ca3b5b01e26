//! Runs generic MIR, to test what cannot be proved.
//!
//! A function's surroundings are made up from a seed: the contents of memory, and what calls and opaque instructions
//! give. What the surroundings can observe is logged, and [`check_refinement`] compares two such logs.

mod access;
mod machine;
mod memory;
mod partial;
mod pure;
mod random;
mod refine;
mod value;

use partial::Partial;
pub use random::Random;
pub use refine::{Options, RefinementError, check_refinement};
pub use value::Value;

use crate::Function;

/// Why a run did not reach its end.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Stop {
    /// The function has undefined behaviour, or depends on a choice in a way that one run cannot follow.
    Undefined(String),
    /// The interpreter lacks an instruction or a type.
    Unsupported(String),
    OutOfSteps,
}

/// Something that code outside the function can observe.
#[derive(Clone)]
pub struct Event {
    /// Such as `return`, `call` or `volatile load of 32 bits`.
    pub kind: String,
    pub values: Vec<Value>,
    memory: memory::Snapshot,
}

impl std::fmt::Debug for Event {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {:?}", self.kind, self.values)
    }
}

/// Runs `func` and gives its events. The last is its return. Bits that it may choose freely are left unknown.
pub fn run(func: &Function, arguments: &[Value], seed: u64) -> Result<Vec<Event>, Stop> {
    let world = machine::World { seed, arguments: arguments.into(), ..machine::World::default() };
    let mut machine = machine::Machine::new(func, &world, None);
    machine.run(Options::default().steps)?;
    Ok(machine.events)
}
