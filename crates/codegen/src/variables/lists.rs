//! Goes through the final code, and makes each variable's list of locations.
//!
//! A variable is looked for only within its scope. Outside it a debugger does not ask, so an entry runs on.

use std::ops::Range;

use gisel_emit::{Assembler, CallSite, Code, CodeLabel, CodePoint, Format, LocationEntry, Locations, Milestone};
use gisel_mir::analysis::refill;
use gisel_mir::debug::ScopeTree;
use gisel_mir::op::*;
use gisel_mir::{Anchor, Function, Inst, Operand, clear_map};
use rustc_hash::FxHashMap;

use super::events::Point;
use super::expressions::Expressions;
use super::replay::{Located, LooseSet, Replay};
use super::{Analysis, NONE};

#[derive(Clone, Copy)]
struct List {
    /// Its last entry, if that has no end yet.
    open: u32,
    len: u32,
}

/// What a worker keeps between functions.
#[derive(Default)]
pub struct Lists {
    replay: Replay,
    origins: Vec<Inst>,
    /// The instructions whose work has been done by earlier ones.
    early: Vec<Inst>,
    /// By column, the piece that is in scope.
    visible: Vec<u32>,
    /// The columns that have one.
    shown: LooseSet,
    /// By piece, what its variable's last entry says.
    listed: Vec<Located>,
    /// By variable.
    lists: Vec<List>,
    /// In the order of the code, each with its variable.
    entries: Vec<(u32, LocationEntry)>,
    /// The variables of which one among several pieces has just moved.
    moved: Vec<u32>,
    written: FxHashMap<Located, Range<u32>>,
    out: Locations,
}

struct Lister<'a> {
    analysis: &'a Analysis,
    func: &'a Function,
    expressions: Expressions<'a>,
    scope: u32,
}

impl Lists {
    pub fn make(
        &mut self,
        analysis: &Analysis,
        func: &Function,
        assembler: &Assembler,
        format: &Format,
        code: &Code,
    ) -> Locations {
        let pieces = &analysis.pieces;
        self.replay.reset(analysis, func);
        self.early.clear();
        self.shown = LooseSet::default();
        refill(&mut self.visible, pieces.column_count(), NONE);
        refill(&mut self.listed, pieces.list.len(), Located::NOWHERE);
        refill(&mut self.lists, pieces.variables.len(), List { open: NONE, len: 0 });
        self.entries.clear();
        clear_map(&mut self.written);
        self.out.ops.clear();
        self.out.calls.clear();
        self.out.arguments.clear();
        let expressions =
            Expressions { func, formulas: &analysis.formulas, format, slot_places: &assembler.slot_places };
        Lister { analysis, func, expressions, scope: ScopeTree::FUNCTION }.run(self, assembler, code);
        self.gather(analysis)
    }

    /// Puts the entries of each variable side by side.
    fn gather(&mut self, analysis: &Analysis) -> Locations {
        let mut end = 0;
        let variables = analysis.pieces.variables.iter().zip(&mut self.lists).map(|(tracked, list)| {
            (list.open, end) = (end, end + list.len);
            (tracked.variable, list.open..end)
        });
        let variables = variables.collect();
        let start = CodeLabel::START.into();
        let mut entries = vec![LocationEntry { start, end: start, ops: 0..0 }; self.entries.len()];
        for (variable, entry) in self.entries.drain(..) {
            let next = &mut self.lists[variable as usize].open;
            entries[*next as usize] = entry;
            *next += 1;
        }
        let Locations { calls, arguments, ops, .. } = &self.out;
        Locations { variables, entries, calls: calls.clone(), arguments: arguments.clone(), ops: ops.clone() }
    }

    /// Ends the last entry of a variable, and starts one with `ops` unless that is empty.
    #[inline]
    fn start_entry(&mut self, variable: u32, start: CodePoint, ops: Range<u32>) {
        let list = &mut self.lists[variable as usize];
        if let Some((_, last)) = self.entries.get_mut(std::mem::replace(&mut list.open, NONE) as usize) {
            last.end = start;
        }
        if !ops.is_empty() {
            *list = List { open: self.entries.len() as u32, len: list.len + 1 };
            self.entries.push((variable, LocationEntry { start, end: CodeLabel::END.into(), ops }));
        }
    }
}

impl Lister<'_> {
    fn run(mut self, lists: &mut Lists, assembler: &Assembler, code: &Code) {
        let (analysis, milestones, mut rows) = (self.analysis, assembler.milestones(), assembler.rows());
        self.show(lists, ScopeTree::FUNCTION, true);
        let mut end = milestones.first().map_or(0, |first| code.offset_of(first.0));
        for (index, &(label, milestone)) in milestones.iter().enumerate() {
            let next = milestones.get(index + 1).map_or(CodeLabel::END, |next| next.0);
            let start = std::mem::replace(&mut end, code.offset_of(next));
            let inst = match milestone {
                Milestone::Lead(inst) | Milestone::Inst(inst) => inst,
                Milestone::After(call) => {
                    self.add_call(lists, call, label);
                    continue;
                }
                Milestone::Early(later) => {
                    lists.early.push(later);
                    continue;
                }
            };
            if !lists.early.is_empty() {
                lists.early.retain(|&later| later != inst);
            }
            if start == end || lists.listed.is_empty() {
                continue;
            }
            let mut scope = self.scope;
            while let [(row, loc), later @ ..] = rows
                && code.offset_of(*row) <= start
            {
                (scope, rows) = (analysis.pieces.scope_of(*loc), later);
            }
            if scope != self.scope {
                self.change_scope(lists, scope);
            }
            let (point, is_own) = (analysis.events.points[inst.index()], matches!(milestone, Milestone::Inst(_)));
            if point.block == NONE || point.stands_in || !lists.early.is_empty() {
                self.pass_shared(lists, inst, label, if is_own { end - start } else { 0 });
                continue;
            }
            lists.replay.seek(analysis, &[inst]);
            self.list_moves(lists, label.into());
            if self.has_inside(inst, point, end - start) && is_own {
                lists.replay.go_within(analysis, &[inst]);
                self.list_moves(lists, CodePoint::within(label));
            }
        }
    }

    fn change_scope(&mut self, lists: &mut Lists, to: u32) {
        for (scope, is_entered) in self.analysis.pieces.scopes.between(self.scope, to) {
            self.show(lists, scope, is_entered);
        }
        self.scope = to;
    }

    #[inline]
    fn show(&self, lists: &mut Lists, scope: u32, is_shown: bool) {
        for (number, piece) in self.analysis.pieces.of_scope(scope) {
            let visible = &mut lists.visible[usize::from(piece.column)];
            if is_shown {
                *visible = number;
                lists.replay.stale.add(piece.column);
                lists.shown.add(piece.column);
            } else if *visible == number {
                *visible = NONE;
                lists.shown.remove(piece.column, lists.visible.len());
            }
        }
    }

    /// Passes an instruction that stands for several, or that runs after the work of the early ones. What only leads to
    /// it has no `size`.
    #[inline(never)]
    fn pass_shared(&self, lists: &mut Lists, inst: Inst, label: CodeLabel, size: u32) {
        let (analysis, func) = (self.analysis, self.func);
        lists.origins.clear();
        analysis.events.find_origins(func, inst, &mut lists.origins);
        let own_count = lists.origins.len();
        for after in lists.early.iter().filter_map(|&later| func.next(later)).filter(|_| own_count > 0) {
            analysis.events.find_origins(func, after, &mut lists.origins);
        }
        lists.replay.seek(analysis, &lists.origins);
        self.list_moves(lists, label.into());
        let first = lists.origins.first().map(|first| analysis.events.points[first.index()]);
        if size > 0 && func.opcode(inst) != G_BR && first.is_some_and(|point| self.has_inside(inst, point, size)) {
            lists.replay.go_within(analysis, &lists.origins[..own_count]);
            self.list_moves(lists, CodePoint::within(label));
        }
    }

    /// Whether a debugger can find the program inside an instruction of this size.
    #[inline]
    fn has_inside(&self, inst: Inst, point: Point, size: u32) -> bool {
        let unit = u32::from(self.expressions.format.instruction_unit);
        if size > unit {
            point.is_compound || unit > 1
        } else {
            point.is_compound && matches!(self.func.opcode(inst), CALL | INVOKE)
        }
    }

    /// Starts new entries for the variables that are no longer where their lists say.
    #[inline(always)]
    fn list_moves(&self, lists: &mut Lists, at: CodePoint) {
        if !lists.replay.stale.within(lists.shown).is_empty() {
            self.list_stale(lists, at);
        }
    }

    #[inline(never)]
    fn list_stale(&self, lists: &mut Lists, at: CodePoint) {
        let pieces = &self.analysis.pieces;
        std::mem::take(&mut lists.replay.stale).within(lists.shown).for_each_below(lists.visible.len(), |column| {
            let piece = lists.visible[column];
            let Some(listed) = lists.listed.get_mut(piece as usize) else { return };
            let mut located = lists.replay.locate_piece(self.analysis, piece, column);
            // In an inlined frame, gdb 13 works out an entry value from the registers of the wrong caller.
            if located.places.iter().any(|place| place.is_entry()) && pieces.is_inlined(piece) {
                located = Located::NOWHERE;
            }
            if *listed != located {
                *listed = located;
                self.note_move(lists, pieces.list[piece as usize].variable, located, at);
            }
        });
        if !lists.moved.is_empty() {
            self.list_pieces(lists, at);
        }
    }

    #[inline(never)]
    fn list_pieces(&self, lists: &mut Lists, at: CodePoint) {
        let pieces = &self.analysis.pieces;
        while let Some(variable) = lists.moved.pop() {
            let Range { start, end } = pieces.variables[variable as usize].pieces;
            let all = start as usize..end as usize;
            let ops = self.expressions.pieces(&pieces.list[all.clone()], &lists.listed[all], &mut lists.out.ops);
            lists.start_entry(variable, at, ops);
        }
    }

    #[inline(never)]
    fn note_move(&self, lists: &mut Lists, variable: u32, located: Located, at: CodePoint) {
        if self.analysis.pieces.variables[variable as usize].pieces.len() > 1 {
            if !lists.moved.contains(&variable) {
                lists.moved.push(variable);
            }
        } else if located == Located::NOWHERE {
            lists.start_entry(variable, at, 0..0);
        } else {
            let write = || self.expressions.location(located, &mut lists.out.ops);
            let ops = lists.written.entry(located).or_insert_with(write).clone();
            lists.start_entry(variable, at, ops);
        }
    }

    #[inline(never)]
    fn add_call(&self, lists: &mut Lists, call: Inst, after: CodeLabel) {
        let (analysis, func, Lists { replay, origins, out, .. }) = (self.analysis, self.func, lists);
        let callee = match func.inputs(call)[0] {
            Operand::Address { anchor: Anchor::Symbol(symbol), offset: 0, .. } => Some(symbol),
            _ => None,
        };
        origins.clear();
        analysis.events.find_origins(func, call, origins);
        replay.seek_within(analysis, origins);
        let first = out.arguments.len() as u32;
        for (reg, formula) in origins.first().into_iter().flat_map(|&origin| analysis.inputs.of_call(origin)) {
            let located = replay.locate(analysis, 0, formula);
            let agrees = |(cursor, &origin): (usize, &Inst)| {
                let mut passed = analysis.inputs.of_call(origin);
                passed.any(|other| other.0 == reg && replay.locate(analysis, cursor, other.1) == located)
            };
            if located != Located::NOWHERE
                && (reg.is_some() || callee.is_none())
                && origins.iter().enumerate().skip(1).all(agrees)
            {
                let ops = self.expressions.value(located, &mut out.ops);
                let register = reg.and_then(self.expressions.format.register_number);
                out.arguments.extend((!ops.is_empty()).then_some((register, ops)));
            }
        }
        let (is_tail, arguments) = (func.opcode(call) == TAIL_CALL, first..out.arguments.len() as u32);
        out.calls.push(CallSite { after, is_tail, callee, arguments });
    }
}
