//! What is kept of a compiled function's source.

use gisel_mir::Function;
use gisel_mir::debug::{InlinedCalls, Loc, Location, NodeId, StackVariable};

use crate::{Code, CodeLabel, Locations};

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
    /// Each holds until the next, and covers at least one byte.
    pub rows: Vec<(CodeLabel, Location)>,
    pub variables: Vec<(StackVariable, FramePlace)>,
    pub inlined_calls: InlinedCalls,
    pub locations: Locations,
}

impl CodeDebug {
    pub fn new(
        func: &Function,
        code: &Code,
        rows: &[(CodeLabel, Loc)],
        variables: Vec<(StackVariable, FramePlace)>,
    ) -> CodeDebug {
        let (mut filled, mut last_offset) = (Vec::with_capacity(rows.len()), None);
        for &(label, loc) in rows {
            let Some(location) = func.debug.location(loc) else { continue };
            if last_offset.replace(code.offset_of(label)) == Some(code.offset_of(label)) {
                filled.pop();
            }
            filled.push((label, location));
        }
        if last_offset == Some(code.offset_of(CodeLabel::END)) {
            filled.pop();
        }
        CodeDebug {
            subprogram: func.debug.subprogram,
            rows: filled,
            variables,
            inlined_calls: func.debug.inlined_calls.clone(),
            locations: Locations::default(),
        }
    }
}
