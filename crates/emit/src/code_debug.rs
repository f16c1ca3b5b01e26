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
        let ends = rows.iter().skip(1).map(|row| row.0).chain([CodeLabel::END]);
        let filled = rows.iter().zip(ends).filter(|(row, end)| code.offset_of(row.0) < code.offset_of(*end));
        let rows = filled.filter_map(|(&(label, loc), _)| Some((label, func.debug.location(loc)?))).collect();
        CodeDebug {
            subprogram: func.debug.subprogram,
            rows,
            variables,
            inlined_calls: func.debug.inlined_calls.clone(),
            locations: Locations::default(),
        }
    }
}
