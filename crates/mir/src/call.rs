//! What a call says beyond its operands. Aggregates are flattened: each scalar or vector in one is a value.

use crate::{Align, LandingPad, Type};

crate::index_types! {
    pub struct CallSite;
    pub struct InlineAsm;
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Convention {
    #[default]
    C,
    Fast,
    Cold,
    PreserveMost,
    PreserveAll,
    /// Any other, by its number in bitcode.
    Other(u16),
}

bitflags::bitflags! {
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
    pub struct ParamFlags: u16 {
        const SIGN_EXTEND = 1;
        const ZERO_EXTEND = 1 << 1;
        const STRUCT_RETURN = 1 << 2;
        /// The pointer stands for a copy of `size` bytes on the stack.
        const BY_VALUE = 1 << 3;
        const IN_REGISTER = 1 << 4;
        const NEST = 1 << 5;
        /// Passed in the `...` part of the list.
        const VARIADIC = 1 << 6;
        /// Part of an array-typed value.
        const IN_ARRAY = 1 << 7;
        /// Comes from the same aggregate as the value before it.
        const CONTINUES = 1 << 8;
        /// The IR type was a vector of one lane.
        const ONE_LANE = 1 << 9;
    }
}

/// How one argument or result is passed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Param {
    pub flags: ParamFlags,
    /// From `alignstack`, or the alignment of a `BY_VALUE` copy.
    pub stack_align: Option<Align>,
    pub size: u32,
}

/// A run of [`Param`]s, which [`crate::Function::param`] reads. Values past its end are plain, so the empty
/// list serves most calls.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct ParamList {
    pub(crate) start: u32,
    pub(crate) len: u32,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Signature {
    pub convention: Convention,
    pub is_variadic: bool,
    pub params: ParamList,
    pub results: ParamList,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum TailCall {
    #[default]
    No,
    /// The callee does not touch the caller's frame.
    Allowed,
    Required,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct CallData {
    pub signature: Signature,
    pub tail: TailCall,
    pub no_return: bool,
    pub no_unwind: bool,
    pub cold: bool,
    /// The callee may lack the mark on which indirect branches must land.
    pub untracked: bool,
    /// Set on an invoke.
    pub landing_pad: Option<LandingPad>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct InlineAsmData {
    pub template: String,
    /// In LLVM IR's syntax.
    pub constraints: String,
    pub intel_syntax: bool,
    pub aligns_stack: bool,
    /// For each argument, its `elementtype` if that is a scalar or vector.
    pub element_types: Vec<Option<Type>>,
}
