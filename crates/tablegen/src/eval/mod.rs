//! The meaning of the language: folding operators, substituting arguments, and making records.
//!
//! An operator folds as soon as its operands allow, and is otherwise kept as an open node. The order of evaluation
//! is visible, because it numbers the anonymous records, so it is the same as in `llvm-tblgen`.

mod convert;
mod draft;
mod expand;
mod finish;
mod fold;
mod fold_dag;
mod fold_list;
mod fold_record;
mod fold_string;
mod resolve;

pub(crate) use draft::Draft;
pub(crate) use expand::{Entry, Loop};
pub(crate) use finish::Defset;

use crate::diagnostic::{Diagnostic, Severity};
use crate::limits::{self, Limit};
use crate::op::Op;
use crate::pool::{Val, mask};
use crate::record::RecordId;
use crate::shape::{Shape, ShapeId};
use crate::source::{Loc, Trail};
use crate::store::Store;
use crate::symbol::{Symbol, SymbolMap};
use crate::types::Type;
use rustc_hash::FxHashMap;

/// Says that `Evaluator::failure` holds an error. It is empty so that results stay in registers.
pub(crate) struct Failed;

pub(crate) type Outcome<T = ()> = Result<T, Failed>;

/// An error on its way out. It gets its place from the first caller that knows one.
#[derive(Default)]
struct Failure {
    message: String,
    locs: Vec<Loc>,
    notes: Vec<(Loc, String)>,
}

/// The record on whose behalf an expression is evaluated.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum Owner {
    #[default]
    None,
    Draft,
    /// A def in its last pass, which may now refer to itself.
    Def(RecordId),
}

/// Variables of different kinds are substituted at different times, so each kind has its own bits of the mask.
#[derive(Clone, Copy)]
pub(crate) enum VariableKind {
    Param,
    Iterator,
    Field,
}

#[derive(Default)]
pub(crate) struct Evaluator {
    pub store: Store,
    pub messages: Vec<Diagnostic>,
    pub owner: Owner,
    /// The `defset`s that are being collected.
    pub defsets: Vec<Defset>,
    /// Operands of the nodes under construction.
    pub stack: Vec<Val>,
    /// The values of variables, for all substitutions in progress.
    bindings: Vec<resolve::Binding>,
    /// The fields being resolved, to stop at cycles.
    fields_in_progress: Vec<Symbol>,
    /// For each variable's name, one more than the number of its bit in masks.
    mask_bits: SymbolMap<u8>,
    variables_of_kind: [u32; 3],
    last_stamp: u32,
    /// For each `Class<...>` value, where it was first written and the def that it became.
    instances: Vec<(Loc, Option<RecordId>)>,
    /// Pairs of a type and a supertype that were checked lately.
    known_subtypes: [[Option<(Type, Type)>; 32]; 32],
    /// The shape that results when a record of one shape inherits a class of another.
    derived_shapes: FxHashMap<(ShapeId, ShapeId, RecordId), ShapeId>,
    regexes: FxHashMap<Symbol, regex_lite::Regex>,
    /// For building strings.
    text: String,
    anonymous_count: u32,
    last_serial: u32,
    depth: usize,
    steps: usize,
    most_steps: usize,
    failure: Failure,
}

impl Evaluator {
    pub fn new() -> Self {
        let mut evaluator = Evaluator::default();
        evaluator.store.shapes.push(Shape::default());
        evaluator
    }

    #[cold]
    pub fn fail<T>(&mut self, message: impl Into<String>) -> Outcome<T> {
        self.failure = Failure { message: message.into(), ..Failure::default() };
        Err(Failed)
    }

    #[cold]
    pub fn fail_at<T>(&mut self, loc: Loc, message: impl Into<String>) -> Outcome<T> {
        self.failure = Failure { message: message.into(), locs: vec![loc], notes: Vec::new() };
        Err(Failed)
    }

    #[cold]
    pub fn exceed<T>(&mut self, limit: Limit) -> Outcome<T> {
        self.fail(limit.message())
    }

    /// Puts the pending error at `loc`, unless it has a place.
    #[cold]
    pub fn blame(&mut self, loc: Loc) -> Failed {
        if self.failure.locs.is_empty() {
            self.failure.locs.push(loc);
        }
        Failed
    }

    /// Puts the pending error at a record, or if it has a place, notes that the record led there.
    #[cold]
    pub fn blame_record(&mut self, trail: Trail) -> Failed {
        let locs = self.store.sources.locs(trail);
        if self.failure.locs.is_empty() {
            self.failure.locs = locs;
        } else {
            for (index, loc) in locs.into_iter().enumerate() {
                self.note(loc, if index == 0 { "in this record" } else { "instantiated from multiclass" });
            }
        }
        Failed
    }

    /// Adds a note to the pending error. Each place is named once, which keeps runaway recursion readable.
    #[cold]
    pub fn note(&mut self, loc: Loc, message: &str) -> Failed {
        if !self.failure.locs.contains(&loc) && self.failure.notes.iter().all(|note| note.0 != loc) {
            self.failure.notes.push((loc, message.to_owned()));
        }
        Failed
    }

    pub fn report(&mut self, severity: Severity, loc: Loc, message: String) -> Outcome {
        let diagnostic = self.store.sources.diagnostic(severity, &[loc], message);
        let line = diagnostic.position().map_or(0, |position| position.source_line.len());
        self.spend(100 + line + diagnostic.message().len())?;
        self.messages.push(diagnostic);
        Ok(())
    }

    /// The pending error. What `dump` said so far comes with it, since it is there to explain such errors.
    pub fn into_error(self) -> Diagnostic {
        let sources = &self.store.sources;
        let mut error = sources.diagnostic(Severity::Error, &self.failure.locs, self.failure.message);
        for (loc, message) in self.failure.notes {
            error = error.with_note(Some(sources.position(loc)), message);
        }
        let dumps = self.messages.into_iter().filter(|message| message.severity() == Severity::Note);
        dumps.take(100).for_each(|dump| error.push_note(dump));
        error
    }

    /// Lets the budget of steps follow the amount of source read.
    pub fn update_budget(&mut self) {
        self.most_steps = limits::steps(self.store.sources.end()).most;
    }

    #[inline]
    pub fn spend(&mut self, steps: usize) -> Outcome {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > self.most_steps { self.exceed(limits::steps(self.store.sources.end())) } else { Ok(()) }
    }

    /// Runs one level of something that can recurse.
    #[inline(always)]
    fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        if self.depth >= limits::RECURSION.most {
            return self.exceed(limits::RECURSION);
        }
        self.spend(1)?;
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    #[inline]
    pub fn text(&self, symbol: Symbol) -> &str {
        self.store.symbols.text(symbol)
    }

    #[inline]
    pub fn type_of(&self, val: Val) -> Type {
        self.store.type_of(val)
    }

    #[inline]
    pub fn int(&mut self, int: i64) -> Val {
        self.store.pool.make_int(int)
    }

    pub fn variable(&mut self, name: Symbol, ty: Type, kind: VariableKind) -> Outcome<Val> {
        let bit = self.mask_bits.entry(name);
        if *bit == 0 {
            let bits = [mask::PARAMS, mask::ITERATORS, mask::FIELDS][kind as usize];
            let (first, count) = (bits.trailing_zeros(), bits.count_ones());
            self.variables_of_kind[kind as usize] += 1;
            *bit = (1 + first + self.variables_of_kind[kind as usize] % count) as u8;
        }
        self.node_with_mask(Op::Var, ty, &[Val::of_string(name)], self.mask_of(name))
    }

    /// The bit of a variable's name, or none if no expression mentions it.
    #[inline]
    fn mask_of(&self, name: Symbol) -> u64 {
        1 << self.mask_bits.get(name) >> 1
    }

    /// Makes a node without folding it.
    pub fn node(&mut self, op: Op, ty: Type, operands: &[Val]) -> Outcome<Val> {
        let mask = match op {
            Op::Cast | Op::Exists | Op::Instances | Op::Anonymous => mask::FINAL,
            Op::Foreach | Op::Filter | Op::Foldl => mask::BINDER,
            Op::And | Op::Or if self.short_circuit(op, operands[0]).is_some() => mask::ALWAYS,
            _ => 0,
        };
        self.node_with_mask(op, ty, operands, mask)
    }

    #[inline]
    fn node_with_mask(&mut self, op: Op, ty: Type, operands: &[Val], mask: u64) -> Outcome<Val> {
        self.spend(1 + operands.len())?;
        let store = &mut self.store;
        store.pool.intern(op, ty, operands, mask, &store.symbols).or_else(|limit| self.exceed(limit))
    }

    /// Makes a node of the operands that were pushed since the stack was `base` high, and pops them.
    pub fn pop_node(&mut self, op: Op, ty: Type, base: usize) -> Outcome<Val> {
        self.spend(1 + self.stack.len() - base)?;
        let store = &mut self.store;
        let result = store.pool.intern(op, ty, &self.stack[base..], 0, &store.symbols);
        self.stack.truncate(base);
        result.or_else(|limit| self.exceed(limit))
    }

    pub fn pop_list(&mut self, element: Type, base: usize) -> Outcome<Val> {
        let ty = self.store.types.list(element);
        self.pop_node(Op::List, ty, base)
    }

    pub fn pop_bits(&mut self, base: usize) -> Outcome<Val> {
        let width = self.stack.len() - base;
        if width > limits::BITS_WIDTH.most {
            return self.exceed(limits::BITS_WIDTH);
        }
        let ty = self.store.types.bits(width);
        self.pop_node(Op::Bits, ty, base)
    }

    #[inline]
    fn push_operands(&mut self, span: std::ops::Range<usize>) -> Outcome {
        self.stack.extend_from_slice(self.store.pool.slice(span.clone()));
        self.spend(span.len())
    }

    /// A value and its type, for a message.
    pub fn describe(&self, val: Val) -> String {
        let mut text = self.store.show(val);
        if let Some((end, _)) = text.char_indices().nth(300) {
            text.replace_range(end.., "...");
        }
        match self.type_of(val) {
            Type::NONE => text,
            ty => format!("{text} of type '{}'", self.store.show_type(ty)),
        }
    }
}
