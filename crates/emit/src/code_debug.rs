//! What is kept of a compiled function's source.

use gisel_mir::debug::{InlinedCalls, NodeId, StackVariable};

use crate::Locations;

/// Where a slot is while the body of its function runs.
#[derive(Debug, Clone, Copy)]
pub struct FramePlace {
    /// By DWARF's number.
    pub register: u8,
    pub offset: i64,
}

#[derive(Debug, Clone)]
pub struct CodeDebug {
    pub subprogram: NodeId,
    pub variables: Vec<(StackVariable, FramePlace)>,
    pub inlined_calls: InlinedCalls,
    pub locations: Locations,
    #[cfg(feature = "files")]
    pub outline: crate::dwarf::Outline,
}
