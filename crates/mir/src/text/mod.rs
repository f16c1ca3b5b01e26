//! MIR as text, so that each pass can be run and tested alone. `docs/mir.md` describes the format.
//!
//! The syntax is LLVM's. A function that uses only what LLVM has is written so that LLVM can read it, and what
//! LLVM's files hold beyond gisel's model is carried through unchanged.

mod carried;
mod float;
mod print;
mod spelling;

use std::fmt;

pub use carried::Carried;

use crate::{Function, Inst, Module};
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

/// A function as one YAML document, with registers and blocks numbered afresh.
pub fn print_function(func: &Function, module: &Module, types: Types) -> String {
    print::document(func, module, &Carried::default(), types)
}

/// Only the blocks of [`print_function`], without indentation.
pub fn print_body(func: &Function, module: &Module, types: Types) -> String {
    print::body(func, module, types)
}

/// One instruction, with the numbers that its registers and blocks have in memory.
pub fn print_inst(func: &Function, inst: Inst) -> String {
    Printer::as_stored(func, &Module::default(), &Carried::default()).inst(inst)
}

/// For debugging: the blocks, with exact types and the numbers that registers and blocks have in memory.
impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Printer::as_stored(self, &Module::default(), &Carried::default()).body(""))
    }
}
