//! The part of a function's description that needs no other function. Its worker makes it, since one thread does all
//! the rest.

use gisel_mir::Function;
use gisel_mir::debug::{Location, Metadata};

use super::scopes::{ScopeFinder, Scopes};
use super::sequences::Lines;
use super::variables::{Local, Locals};
use crate::{Assembler, Code, CodeLabel};

#[derive(Debug, Clone, Default)]
pub struct Outline {
    pub(super) lines: Lines,
    pub(super) scopes: Scopes,
    pub(super) locals: Vec<Local>,
}

/// Each holds until the next, and covers at least one byte.
pub(super) type Positions = [(CodeLabel, Location)];

#[derive(Default)]
pub struct Outliner {
    positions: Vec<(CodeLabel, Location)>,
    scopes: ScopeFinder,
    locals: Locals,
}

impl Outliner {
    /// Completes the code that `assembler` has just made of `func`, once the places of its variables are known.
    pub fn run(&mut self, func: &Function, metadata: &Metadata, assembler: &Assembler, code: &mut Code) {
        let Some(mut source) = code.debug.take() else { return };
        self.find_positions(func, assembler, code);
        let lines = Lines::new(code, source.subprogram, &self.positions, metadata);
        let scopes = self.scopes.find_all(metadata, &source, &self.positions);
        self.locals.find_all(metadata, &source, &self.scopes.tree);
        source.outline = Outline { lines, scopes, locals: self.locals.list.clone() };
        code.debug = Some(source);
    }

    fn find_positions(&mut self, func: &Function, assembler: &Assembler, code: &Code) {
        self.positions.clear();
        let mut last_offset = None;
        for &(label, loc) in assembler.rows() {
            let Some(location) = func.debug.location(loc) else { continue };
            if last_offset.replace(code.offset_of(label)) == Some(code.offset_of(label)) {
                self.positions.pop();
            }
            self.positions.push((label, location));
        }
        if last_offset == Some(code.offset_of(CodeLabel::END)) {
            self.positions.pop();
        }
    }
}
