//! Where the source variables of an optimised function are, and what its calls pass.

use std::ops::Range;

use gisel_mir::debug::{Operator, Variable};
use gisel_mir::{Inst, Symbol};

use crate::CodeLabel;

/// A step of a DWARF expression. Registers have DWARF's numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Op {
    /// The variable is in this register.
    Register(u8),
    /// Pushes the register plus an offset.
    Offset(u8, i64),
    /// Pushes the stack pointer from before the call, plus an offset.
    FromCaller(i64),
    /// Pushes what the register held when the function was entered.
    Entry(u8),
    Symbol(Symbol),
    Number(i64),
    Apply(Operator),
    Load(u8),
    /// What has been pushed is the variable's value, and not its address.
    Value,
    /// The steps since the last piece give so many bits of the variable.
    Piece(u32),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct CodePoint {
    pub label: CodeLabel,
    /// It is one byte on. The callers in a backtrace are looked up there, inside their calls.
    pub is_within: bool,
}

impl From<CodeLabel> for CodePoint {
    fn from(label: CodeLabel) -> CodePoint {
        CodePoint { label, is_within: false }
    }
}

#[derive(Debug, Clone)]
pub struct LocationEntry {
    pub start: CodePoint,
    pub end: CodePoint,
    /// In [`Locations::ops`].
    pub ops: Range<u32>,
}

#[derive(Debug, Clone)]
pub struct CallSite {
    pub after: CodeLabel,
    pub is_tail: bool,
    pub callee: Option<Symbol>,
    /// Registers, each with an expression for what it held that is still right when the callee has overwritten all
    /// that it may. One without a register is the address that was called.
    pub values: Vec<(Option<u8>, Range<u32>)>,
}

#[derive(Debug, Clone, Default)]
pub struct Locations {
    /// The entries of each are in the order of the code, and none is empty.
    pub variables: Vec<(Variable, Vec<LocationEntry>)>,
    pub calls: Vec<CallSite>,
    pub ops: Vec<Op>,
}

impl Locations {
    pub fn ops(&self, range: &Range<u32>) -> &[Op] {
        &self.ops[range.start as usize..range.end as usize]
    }
}

/// What lies at a label, in a function whose variables are followed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Milestone {
    /// A prologue or a mark for branches, which leads to this instruction and changes no value.
    Lead(Inst),
    Inst(Inst),
    /// The return address of this call.
    After(Inst),
    /// The last instruction has done the work of this later one too.
    Early(Inst),
}
