//! Reads LLVM bitcode and textual IR into generic MIR, one function at a time.
//!
//! Building IR in memory is most of what a fast back end spends, so there is none. [`Input::read`] reads symbols and
//! data and finds where each function body is. A [`BodyReader`] then decodes one body straight into a reused
//! [`Function`], on any thread. Both forms drive one translator, so a module gives the same MIR in either.

#[macro_use]
mod error;

mod attributes;
mod bitcode;
mod constants;
mod header;
pub mod requests;
mod text;
mod translate;
mod types;

use std::sync::atomic::{AtomicU64, Ordering};

use gisel_mir::{Function, Module, Symbol};

pub use error::{Error, Place};
use header::Header;
use translate::Translator;

/// A function definition that has not been decoded yet.
#[derive(Debug, Clone, Copy)]
pub struct Body {
    pub symbol: Symbol,
    /// Roughly its number of instructions, for scheduling.
    pub size: usize,
    /// Its place in bitcode's list of bodies.
    index: usize,
}

enum Source<'a> {
    Bitcode(Box<bitcode::Bitcode<'a>>),
    Text(Box<text::Text<'a>>),
}

/// A module's symbols and data, and where its function bodies are. Workers share it.
pub struct Input<'a> {
    pub module: Module,
    /// In input order.
    pub bodies: Vec<Body>,
    header: Header,
    source: Source<'a>,
    /// Tells a [`BodyReader`] that it has moved on to another input.
    serial: u64,
}

impl<'a> Input<'a> {
    /// Reads bitcode or text, whichever `bytes` holds.
    pub fn read(bytes: &'a [u8]) -> Result<Input<'a>, Error> {
        Input::read_with(bytes, Header::default())
    }

    /// Reads for the optimiser. Functions keep the promises of the input and hold provisional instructions, and
    /// `available_externally` functions have bodies too.
    pub fn read_open(bytes: &'a [u8]) -> Result<Input<'a>, Error> {
        Input::read_with(bytes, Header { is_open: true, ..Header::default() })
    }

    /// Frees all that only reading the bodies needs.
    pub fn into_module(self) -> Module {
        self.module
    }

    fn read_with(bytes: &'a [u8], mut header: Header) -> Result<Input<'a>, Error> {
        static NEXT_SERIAL: AtomicU64 = AtomicU64::new(1);
        ensure!(bytes.len() < 1 << 31, "unsupported: an input of 2 GiB or more");
        let mut module = Module::default();
        let (source, bodies) = if bitcode::is_bitcode(bytes) {
            let (bitcode, bodies) = bitcode::Bitcode::read(bytes, &mut header, &mut module)?;
            (Source::Bitcode(Box::new(bitcode)), bodies)
        } else {
            let (text, bodies) = text::Text::read(bytes, &mut header, &mut module)?;
            (Source::Text(Box::new(text)), bodies)
        };
        Ok(Input { module, bodies, header, source, serial: NEXT_SERIAL.fetch_add(1, Ordering::Relaxed) })
    }
}

/// A worker's buffers for decoding bodies.
#[derive(Default)]
pub struct BodyReader {
    /// Source variables that are not in the frame get bindings, for code that will be optimised.
    pub follows_values: bool,
    serial: u64,
    scratch: translate::Scratch,
    bitcode: bitcode::Buffers,
}

impl BodyReader {
    /// Replaces the contents of `func` with `body`, which is one of `input`'s.
    pub fn read(&mut self, input: &Input, body: &Body, func: &mut Function) -> Result<(), Error> {
        if self.serial != input.serial {
            *self = BodyReader { serial: input.serial, follows_values: self.follows_values, ..BodyReader::default() };
            self.scratch.types = input.header.types.clone();
        }
        self.scratch.follows_values = self.follows_values;
        let translator = Translator::new(input, body, &mut self.scratch, func);
        match &input.source {
            Source::Bitcode(bitcode) => bitcode::read_body(bitcode, body, &mut self.bitcode, translator),
            Source::Text(text) => text::read_body(input, text, body, translator),
        }
        .map_err(|error| error.within(&input.module[body.symbol].name))
    }
}
