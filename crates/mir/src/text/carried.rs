//! What MIR text says beyond a [`crate::Function`], kept so that it can be written back.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Block, Operand, Reg, Slot, Type};

/// Surrounds an operand's index in a template: text whose registers and blocks are renumbered when it is printed.
/// No text that is read holds it.
pub(super) const HOLE: char = '\0';

#[derive(Debug, Clone, Default)]
pub struct Carried {
    /// The YAML keys that gisel does not know, as a template over `key_operands`.
    pub(super) keys: String,
    pub(super) key_operands: Vec<Operand>,
    /// What follows the name of a register that has a class or bank, or a type that gisel lacks.
    pub(super) regs: FxHashMap<Reg, String>,
    pub(super) blocks: FxHashMap<Block, CarriedBlock>,
    /// A slot's number in the text, and its whole entry if that says more than gisel knows.
    pub(super) slots: FxHashMap<Slot, (u32, Option<String>)>,
    /// The constants that were written as floats, which a type such as `s32` does not record.
    pub(super) floats: FxHashSet<(Type, u128)>,
}

#[derive(Debug, Clone, Default)]
pub(super) struct CarriedBlock {
    /// With its leading dot.
    pub name: String,
    pub attributes: Vec<String>,
    pub live_ins: Vec<String>,
}
