//! Register allocation.

mod target;

use gisel_mir::{Function, Unsupported, unsupported};

pub use target::{InstructionForms, RegisterFile};

/// Allocates in one pass.
#[derive(Default)]
pub struct FastAllocator {}

impl FastAllocator {
    pub fn run(&mut self, _func: &mut Function, _file: &RegisterFile) -> Result<(), Unsupported> {
        Err(unsupported!("register allocation"))
    }
}

/// Allocates for the speed of the code.
#[derive(Default)]
pub struct OptimizingAllocator {}

impl OptimizingAllocator {
    pub fn run(
        &mut self,
        _func: &mut Function,
        _file: &RegisterFile,
        _forms: &dyn InstructionForms,
    ) -> Result<(), Unsupported> {
        Err(unsupported!("register allocation"))
    }
}

/// Checks an allocation.
#[derive(Default)]
pub struct Checker {}

impl Checker {
    /// Remembers the function as it is before allocation.
    pub fn snapshot(&mut self, _func: &Function) {}

    pub fn check(&mut self, _func: &Function, _file: &RegisterFile) -> Result<(), String> {
        Ok(())
    }
}
