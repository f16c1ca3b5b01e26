//! Reads LLVM bitcode and textual IR into generic MIR, one function at a time.
#![allow(unused)]
#[macro_use]
mod error;

pub use error::{Error, Place};
use gisel_mir::{Function, Module, Symbol};

/// A function definition that has not been decoded yet.
#[derive(Debug, Clone, Copy)]
pub struct Body {
    pub symbol: Symbol,
    /// Roughly its number of instructions, for scheduling.
    pub size: usize,
}

/// A module's symbols and data, and where its function bodies are. Workers share it.
pub struct Input<'a> {
    pub module: Module,
    /// In input order.
    pub bodies: Vec<Body>,
    bytes: &'a [u8],
}

impl<'a> Input<'a> {
    /// Reads bitcode or text, whichever `bytes` holds.
    pub fn read(bytes: &'a [u8]) -> Result<Input<'a>, Error> {
        bail!("the reader has not landed yet")
    }
}

/// A worker's buffers for decoding bodies.
#[derive(Default)]
pub struct BodyReader {}

impl BodyReader {
    /// Replaces the contents of `func` with `body`.
    pub fn read(&mut self, input: &Input, body: &Body, func: &mut Function) -> Result<(), Error> {
        bail!("the reader has not landed yet")
    }
}
