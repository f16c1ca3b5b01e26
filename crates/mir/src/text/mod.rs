//! MIR as text, so that each pass can be run and tested alone. `docs/mir.md` describes the format.
//!
//! The syntax is LLVM's. A function that uses only what LLVM has is written so that LLVM can read it, and what
//! LLVM's files hold beyond gisel's model is carried through unchanged.

#![cfg_attr(not(feature = "parse"), allow(dead_code, reason = "each spelling is defined in both directions"))]

mod carried;
mod float;
#[cfg(feature = "parse")]
mod parse;
mod print;
mod spelling;

use std::fmt;

pub use carried::Carried;
#[cfg(feature = "parse")]
pub use parse::ParseError;

#[cfg(feature = "parse")]
use crate::Isa;
use crate::{Function, Inst, Module, Reg};
use print::Printer;

/// How types are written.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Types {
    /// `s32`. A function that LLVM could not read anyway keeps its float types, because calls depend on them.
    #[default]
    Llvm,
    /// `i32` and `f32`.
    Exact,
}

/// The contents of a `.mir` file.
#[derive(Clone, Default)]
pub struct MirFile {
    /// The LLVM IR module that leads the file, as it was written.
    pub embedded_ir: Option<String>,
    pub module: Module,
    pub functions: Vec<MirFunction>,
}

#[derive(Clone, Default)]
pub struct MirFunction {
    pub func: Function,
    pub carried: Carried,
}

impl MirFile {
    /// Reads a file whose target instructions and registers are those of `isa`.
    #[cfg(feature = "parse")]
    pub fn parse(text: &str, isa: &'static Isa) -> Result<MirFile, ParseError> {
        parse::file(text, isa, Module::default())
    }

    /// Like [`Self::parse`], with the symbols that a reader found in [`embedded_ir`].
    #[cfg(feature = "parse")]
    pub fn parse_with_module(text: &str, isa: &'static Isa, module: Module) -> Result<MirFile, ParseError> {
        parse::file(text, isa, module)
    }

    pub fn print(&self, types: Types) -> String {
        let ir = self.embedded_ir.iter().map(|ir| format!("--- |\n{}\n...\n", ir.trim_end()));
        let document = |function: &MirFunction| print::document(&function.func, &self.module, &function.carried, types);
        ir.chain(self.functions.iter().map(document)).collect()
    }
}

/// The LLVM IR module that leads a file, if one does.
#[cfg(feature = "parse")]
pub fn embedded_ir(text: &str) -> Option<&str> {
    parse::embedded_ir(text)
}

/// Whether any function of a file is marked as using what LLVM's MIR lacks.
pub fn has_extensions(text: &str) -> bool {
    text.lines().any(|line| line.starts_with("gisel:"))
}

/// A function as one YAML document, with registers and blocks numbered afresh.
pub fn print_function(func: &Function, module: &Module, types: Types) -> String {
    print::document(func, module, &Carried::default(), types)
}

/// Only the blocks of [`print_function`], without indentation.
pub fn print_body(func: &Function, module: &Module, types: Types) -> String {
    print::body(func, module, types)
}

/// One instruction for people to read: constants are spelt out, and registers, blocks and symbols have the numbers
/// that they have in memory.
pub fn print_inst(func: &Function, inst: Inst) -> String {
    Printer::inline(func, &Module::default(), &Carried::default()).inst(inst)
}

/// A register or a constant, as [`print_inst`] writes it.
pub fn print_value(func: &Function, reg: Reg) -> String {
    Printer::inline(func, &Module::default(), &Carried::default()).reg(reg)
}

/// Puts names in place of the symbols' numbers in what [`print_inst`] gave.
pub fn name_symbols(text: &str, module: &Module) -> String {
    let mut pieces = text.split(spelling::NUMBERED_SYMBOL);
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |named, piece| {
        let (number, rest) = piece.split_at(piece.bytes().take_while(u8::is_ascii_digit).count());
        match number.parse().ok().and_then(|number: usize| module.symbols.get(number)) {
            Some(symbol) => format!("{named}@{}{rest}", spelling::name(&symbol.name)),
            None => format!("{named}{}{piece}", spelling::NUMBERED_SYMBOL),
        }
    })
}

/// For debugging: the blocks, with exact types and the numbers that registers and blocks have in memory.
impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Printer::as_stored(self, &Module::default(), &Carried::default()).body(""))
    }
}
