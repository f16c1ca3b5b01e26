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

/// A label, or the byte after it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct CodePoint(u32);

impl CodePoint {
    /// The callers in a backtrace are looked up there, inside their calls.
    #[inline]
    pub fn within(label: CodeLabel) -> CodePoint {
        CodePoint(label.0 << 1 | 1)
    }

    #[inline]
    pub(crate) fn label(self) -> CodeLabel {
        CodeLabel(self.0 >> 1)
    }

    /// Its distance from the label.
    #[inline]
    pub(crate) fn beyond(self) -> u32 {
        self.0 & 1
    }
}

impl From<CodeLabel> for CodePoint {
    #[inline]
    fn from(label: CodeLabel) -> CodePoint {
        CodePoint(label.0 << 1)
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
    /// In [`Locations::arguments`].
    pub arguments: Range<u32>,
}

#[derive(Debug, Clone, Default)]
pub struct Locations {
    /// Each with its part of `entries`.
    pub variables: Vec<(Variable, Range<u32>)>,
    /// Those of one variable are in the order of the code. What they say outside its scope means nothing.
    pub entries: Vec<LocationEntry>,
    pub calls: Vec<CallSite>,
    /// Registers, each with an expression for what it held that is still right when the callee has overwritten all
    /// that it may. One without a register is the address that was called.
    pub arguments: Vec<(Option<u8>, Range<u32>)>,
    pub ops: Vec<Op>,
}

#[inline]
pub(crate) fn part_of<'a, T>(list: &'a [T], range: &Range<u32>) -> &'a [T] {
    &list[range.start as usize..range.end as usize]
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
