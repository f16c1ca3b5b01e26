//! Values and expressions as 32-bit handles.
//!
//! Loading a target is mostly substituting into expressions, and most fields have nothing to substitute. So the
//! handle itself says whether a value is finished. Small integers, strings and defs are wholly inside the handle;
//! everything else is a hash-consed node, so that equal handles mean equal values.

use crate::record::RecordId;
use crate::symbol::Symbol;
use crate::types::Type;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Val(u32);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Op {
    Bits,
    List,
    Dag,
    Var,
    BitOf,
}

#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub op: Op,
    pub ty: Type,
}

pub(crate) enum View {
    Unset,
    Bit(bool),
    Int(i64),
    Str(Symbol),
    Code(Symbol),
    Def(RecordId),
    Node(Node),
}

#[derive(Default)]
pub(crate) struct Pool;

impl Val {
    pub const UNSET: Val = Val(0);
    pub fn symbol(self) -> Option<Symbol> {
        None
    }
    pub fn def(self) -> Option<RecordId> {
        None
    }
    pub fn bit(self) -> Option<bool> {
        None
    }
    pub fn of_def(id: RecordId) -> Val {
        Val(id.0)
    }
}

impl Pool {
    pub fn view(&self, _: Val) -> View {
        View::Unset
    }
    pub fn operands(&self, _: Val) -> &[Val] {
        &[]
    }
    pub fn operands_of(&self, _: Val, _: Op) -> Option<&[Val]> {
        None
    }
    pub fn int(&self, _: Val) -> Option<i64> {
        None
    }
    pub fn to_int(&self, _: Val) -> Option<i64> {
        None
    }
}
