//! The files that were read. They share one range of offsets, so a location is a single number.

use crate::diagnostic::{Diagnostic, Position, Severity};
use std::sync::{Arc, OnceLock};

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub(crate) struct Loc(pub u32);

/// A definition's location, and those of the `defm`s that instantiated it. Copies of a record share the tail.
#[derive(Clone, Copy, Default)]
pub(crate) struct Trail(u32);

#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub loc: Loc,
    pub earlier: Option<Trail>,
    /// The `defm` reached the def through a `foreach` or `if`. LLVM's JSON leaves such steps out.
    #[cfg_attr(not(feature = "json"), expect(dead_code, reason = "only the dump of records leaves these steps out"))]
    pub is_through_loop: bool,
}

pub(crate) struct File {
    pub name: String,
    pub text: Arc<String>,
    pub base: u32,
    pub on_disk: bool,
    line_starts: OnceLock<Vec<u32>>,
}

#[derive(Default)]
pub(crate) struct Sources {
    pub files: Vec<File>,
    steps: Vec<Step>,
}

impl Sources {
    /// The first offset that no file uses.
    pub fn end(&self) -> usize {
        self.files.last().map_or(0, |file| file.base as usize + file.text.len() + 1)
    }

    pub fn add(&mut self, name: String, mut text: String, on_disk: bool) -> &File {
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        let (base, text) = (self.end() as u32, Arc::new(text));
        self.files.push(File { name, text, base, on_disk, line_starts: OnceLock::new() });
        &self.files[self.files.len() - 1]
    }

    /// The trail of something that is defined at `loc`.
    pub fn trail(&mut self, loc: Loc) -> Trail {
        self.add_step(Step { loc, earlier: None, is_through_loop: false })
    }

    pub fn add_step(&mut self, step: Step) -> Trail {
        self.steps.push(step);
        Trail(self.steps.len() as u32 - 1)
    }

    /// The definition first, the outermost `defm` last.
    pub fn steps(&self, trail: Trail) -> Vec<Step> {
        let step = |trail: Trail| self.steps[trail.0 as usize];
        let mut steps: Vec<Step> = std::iter::successors(Some(step(trail)), |last| last.earlier.map(step)).collect();
        steps.reverse();
        steps
    }

    pub fn locs(&self, trail: Trail) -> Vec<Loc> {
        self.steps(trail).into_iter().map(|step| step.loc).collect()
    }

    fn file(&self, loc: Loc) -> &File {
        &self.files[self.files.partition_point(|file| file.base <= loc.0) - 1]
    }

    pub fn position(&self, loc: Loc) -> Position<'_> {
        let file = self.file(loc);
        let starts = file.line_starts.get_or_init(|| {
            std::iter::once(0).chain(file.text.match_indices('\n').map(|(at, _)| at as u32 + 1)).collect()
        });
        let offset = loc.0 - file.base;
        let line = starts.partition_point(|&start| start <= offset);
        let start = starts[line - 1];
        let source_line = file.text[start as usize..].lines().next().unwrap_or("");
        Position { file: &file.name, line: line as u32, column: offset - start + 1, source_line }
    }

    /// A message at the first of `locs`, with the others as the chain of instantiations.
    pub fn diagnostic(&self, severity: Severity, locs: &[Loc], message: String) -> Diagnostic {
        let first = Diagnostic::new(severity, locs.first().map(|&loc| self.position(loc)), message);
        let chain = locs.iter().skip(1);
        chain.fold(first, |all, &loc| all.with_note(Some(self.position(loc)), "instantiated from multiclass"))
    }
}
