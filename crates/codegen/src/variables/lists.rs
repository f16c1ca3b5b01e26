//! Reads the facts off in the order of the final code, and makes each variable's list of locations.

use std::ops::Range;

use gisel_emit::{Assembler, CallSite, CodeLabel, CodePoint, Format, LocationEntry, Locations, Milestone, Op};
use gisel_mir::debug::Operator;
use gisel_mir::op::*;
use gisel_mir::{Anchor, Function, Inst, Operand, Props, RegSet, Slot, SlotKind};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::events::Point;
use super::flow::{Facts, Located};
use super::formulas::Token;
use super::state::PlaceKind;
use super::{NONE, VariableTracker};

/// How many instructions one may stand for and still have locations.
const MOST_ORIGINS: usize = 256;

type Points = SmallVec<[Point; 4]>;
type Ops = SmallVec<[Op; 8]>;

/// Where each piece is at one point.
struct Cursor<'a> {
    facts: &'a Facts,
    located: Vec<Located>,
    /// The pieces that have been set in this chain of blocks, and those that have been set since the owner last asked.
    set: Vec<u32>,
    touched: Vec<u32>,
    /// The points that can be reached by going on, and the next change.
    ahead: Range<Point>,
    next: usize,
}

impl Cursor<'_> {
    fn clear(&mut self) {
        for piece in self.set.drain(..) {
            self.located[piece as usize] = Located::NOWHERE;
            self.touched.push(piece);
        }
        self.ahead = 0..0;
    }

    fn put(&mut self, piece: u32, located: Located) {
        if std::mem::replace(&mut self.located[piece as usize], located) == Located::NOWHERE {
            self.set.push(piece);
        }
        self.touched.push(piece);
    }

    fn seek(&mut self, point: Point) {
        if !self.ahead.contains(&point) {
            self.clear();
            let block = self.facts.starts.partition_point(|start| start.0 <= point);
            self.next = self.facts.starts[block - 1].1 as usize;
            self.ahead.end = self.facts.starts.get(block).map_or(NONE, |start| start.0);
        }
        self.ahead.start = point;
        while let Some(change) = self.facts.changes.get(self.next).filter(|change| change.point <= point) {
            self.put(change.piece, change.located);
            self.next += 1;
        }
    }

    /// Takes what holds at all of `points`.
    fn seek_all(&mut self, points: &[Point]) {
        let Some((&first, others)) = points.split_first() else { return self.clear() };
        self.seek(first);
        if others.is_empty() {
            return;
        }
        let mut shared: Vec<_> = self.set.iter().map(|&piece| (piece, self.located[piece as usize])).collect();
        for &point in others {
            self.seek(point);
            shared.retain(|&(piece, located)| self.located[piece as usize] == located);
        }
        self.clear();
        shared.into_iter().for_each(|(piece, located)| self.put(piece, located));
    }
}

pub struct Lister<'a> {
    tracker: &'a VariableTracker,
    func: &'a Function,
    assembler: &'a Assembler,
    format: &'a Format,
    stand_ins: Vec<(Inst, Inst)>,
    /// By instruction, its point if it stands for no other.
    sole_points: Vec<Point>,
    cursor: Cursor<'a>,
    /// By piece, what its variable's last entry says.
    listed: Vec<Located>,
    /// By variable, whether its last entry has no end yet.
    is_open: Vec<bool>,
    moved: Vec<u32>,
    written: FxHashMap<Located, Range<u32>>,
    out: Locations,
}

impl<'a> Lister<'a> {
    pub fn new(tracker: &'a VariableTracker, func: &'a Function, assembler: &'a Assembler, format: &'a Format) -> Self {
        let listed = vec![Located::NOWHERE; tracker.pieces.list.len()];
        let (set, touched, moved, written) = Default::default();
        let cursor = Cursor { facts: &tracker.facts, located: listed.clone(), set, touched, ahead: 0..0, next: 0 };
        let mut stand_ins = func.debug.stand_ins.clone();
        stand_ins.sort_unstable();
        let mut sole_points = tracker.events.points.clone();
        sole_points.resize(func.inst_count(), NONE);
        stand_ins.iter().for_each(|pair| sole_points[pair.0.index()] = NONE);
        let variables: Vec<_> = tracker.pieces.variables.iter().map(|tracked| (tracked.variable, Vec::new())).collect();
        let (is_open, out) = (vec![false; variables.len()], Locations { variables, ..Locations::default() });
        Lister {
            tracker,
            func,
            assembler,
            format,
            stand_ins,
            sole_points,
            cursor,
            listed,
            is_open,
            moved,
            written,
            out,
        }
    }

    pub fn run(mut self) -> Locations {
        let assembler = self.assembler;
        let ends = assembler.milestones().iter().skip(1).map(|next| next.0).chain([CodeLabel::END]);
        let mut early = SmallVec::<[Inst; 4]>::new();
        for (&(label, milestone), end) in assembler.milestones().iter().zip(ends) {
            let inst = match milestone {
                Milestone::Lead(inst) | Milestone::Inst(inst) => inst,
                Milestone::After(call) => {
                    self.add_call(call, label);
                    continue;
                }
                Milestone::Early(later) => {
                    early.push(later);
                    continue;
                }
            };
            if !early.is_empty() {
                early.retain(|&mut later| later != inst);
            }
            let size = assembler.offset_of(end) - assembler.offset_of(label);
            if size == 0 || self.listed.is_empty() {
                continue;
            }
            let (point, is_own) = (self.sole_points[inst.index()], milestone == Milestone::Inst(inst));
            if point == NONE || !early.is_empty() {
                self.pass_shared(inst, label, is_own && self.is_compound(inst, size), &early);
                continue;
            }
            self.cursor.seek(point);
            self.list_moves(label.into());
            let changes_within =
                self.tracker.facts.changes.get(self.cursor.next).is_some_and(|next| next.point == point + 1);
            if changes_within && is_own && self.is_compound(inst, size) {
                self.cursor.seek(point + 1);
                self.list_moves(CodePoint { label, is_within: true });
            }
        }
        self.out
    }

    /// Passes an instruction that stands for several, or that runs after the work of the `early` ones.
    fn pass_shared(&mut self, inst: Inst, label: CodeLabel, is_compound: bool, early: &[Inst]) {
        let mut points = self.origins(inst);
        let own_count = points.len();
        for after in early.iter().filter_map(|&later| self.func.next(later)).filter(|_| own_count > 0) {
            points.extend(self.origins(after));
        }
        self.cursor.seek_all(&points);
        self.list_moves(label.into());
        if is_compound {
            points[..own_count].iter_mut().for_each(|point| *point += 1);
            self.cursor.seek_all(&points);
            self.list_moves(CodePoint { label, is_within: true });
        }
    }

    /// Whether a debugger can find the program inside the instruction.
    fn is_compound(&self, inst: Inst, size: u32) -> bool {
        let (func, unit) = (self.func, u32::from(self.format.instruction_unit));
        match func.opcode(inst) {
            CALL | INVOKE => true,
            _ if size <= unit => false,
            _ if unit > 1 || func.is(inst, Props::RETURNS | Props::CALL) => true,
            opcode => opcode == INLINE_ASM || func.def_count(inst) > 1 || func.clobbers(inst) != RegSet::EMPTY,
        }
    }

    /// The points that a final instruction stands for.
    fn origins(&self, inst: Inst) -> Points {
        let (mut points, mut pending) = (Points::new(), SmallVec::<[Inst; 4]>::new());
        pending.push(inst);
        for _ in 0..=MOST_ORIGINS {
            let Some(inst) = pending.pop() else { return points };
            let others = &self.stand_ins[self.stand_ins.partition_point(|pair| pair.0 < inst)..];
            let before = pending.len();
            pending.extend(others.iter().take_while(|pair| pair.0 == inst).map(|pair| pair.1));
            match self.tracker.events.points.get(inst.index()) {
                Some(&point) if point != NONE => points.push(point),
                _ if pending.len() > before => {}
                // A new jump changes nothing.
                _ if self.func.opcode(inst) == G_BR => {
                    pending.extend(self.func.operand(inst, 0).as_block().and_then(|to| self.func.first(to)));
                }
                _ => break,
            }
        }
        Points::new()
    }

    /// Starts new entries for the variables that are no longer where their lists say.
    fn list_moves(&mut self, at: CodePoint) {
        if self.cursor.touched.is_empty() {
            return;
        }
        let pieces = &self.tracker.pieces;
        for piece in self.cursor.touched.drain(..).map(|piece| piece as usize) {
            let located = self.cursor.located[piece];
            if std::mem::replace(&mut self.listed[piece], located) != located {
                self.moved.push(pieces.list[piece].variable);
            }
        }
        if self.moved.len() > 1 {
            self.moved.sort_unstable();
            self.moved.dedup();
        }
        while let Some(variable) = self.moved.pop() {
            let ops = match pieces.variables[variable as usize].pieces.clone() {
                only if only.len() == 1 => self.write(self.listed[only.start as usize]),
                several => self.write_pieces(several),
            };
            let entries = &mut self.out.variables[variable as usize].1;
            if let (true, Some(last)) = (self.is_open[variable as usize], entries.last_mut()) {
                last.end = at;
            }
            self.is_open[variable as usize] = !ops.is_empty();
            entries.extend((!ops.is_empty()).then(|| LocationEntry { start: at, end: CodeLabel::END.into(), ops }));
        }
    }

    fn write(&mut self, located: Located) -> Range<u32> {
        if located == Located::NOWHERE {
            return 0..0;
        }
        if let Some(known) = self.written.get(&located) {
            return known.clone();
        }
        let ops = self.store(&self.location(located).unwrap_or_default());
        self.written.insert(located, ops.clone());
        ops
    }

    fn store(&mut self, ops: &[Op]) -> Range<u32> {
        self.out.ops.extend_from_slice(ops);
        (self.out.ops.len() - ops.len()) as u32..self.out.ops.len() as u32
    }

    fn write_pieces(&mut self, pieces: Range<u32>) -> Range<u32> {
        let (list, mut parts) = (&self.tracker.pieces.list, SmallVec::<[(Ops, u32); 4]>::new());
        for piece in pieces.clone().map(|piece| piece as usize).filter(|&piece| list[piece].fragment.end != u32::MAX) {
            let bits = list[piece].fragment.end - list[piece].fragment.start;
            let ops = self.location(self.listed[piece]).unwrap_or_default();
            match parts.last_mut() {
                Some((last, size)) if continues(last, *size, &ops) => *size += bits,
                _ => parts.push((ops, bits)),
            }
        }
        let is_complete = list[pieces.end as usize - 1].fragment.end != u32::MAX;
        match &parts[..] {
            [(ops, _)] if is_complete || ops.is_empty() => self.store(ops),
            _ => {
                let ops = parts.iter().flat_map(|(ops, bits)| ops.iter().copied().chain([Op::Piece(*bits)]));
                self.store(&ops.collect::<Ops>())
            }
        }
    }

    fn location(&self, located: Located) -> Option<Ops> {
        if located == Located::NOWHERE {
            return None;
        }
        Some(match (self.tracker.formulas.template(located.template), located.places[0].kind()) {
            ([Token::Hole(_), Token::Op(Op::Value)], PlaceKind::Reg(reg)) => {
                Ops::from_slice(&[Op::Register((self.format.register_number)(reg)?)])
            }
            ([Token::Hole(_), Token::Op(Op::Value)], PlaceKind::Slot(slot)) => {
                Ops::from_slice(&[self.address(slot, 0)])
            }
            _ => self.calculation(located)?,
        })
    }

    fn calculation(&self, located: Located) -> Option<Ops> {
        let (mut ops, number) = (Ops::new(), self.format.register_number);
        for &token in self.tracker.formulas.template(located.template) {
            match token {
                Token::Op(op) => match (op, &mut ops[..]) {
                    (Op::Apply(Operator::Add), [.., Op::Offset(_, offset @ 0), Op::Number(added)]) => {
                        *offset = *added;
                        ops.pop();
                    }
                    _ => ops.push(op),
                },
                Token::Slot(slot, offset) => ops.push(self.address(slot, offset)),
                Token::Hole(hole) => match located.places[usize::from(hole)].kind() {
                    PlaceKind::Reg(reg) if reg.bank() != gisel_mir::Bank::General => return None,
                    PlaceKind::Reg(reg) => ops.push(Op::Offset(number(reg)?, 0)),
                    PlaceKind::Entry(reg) => ops.push(Op::Entry(number(reg)?)),
                    PlaceKind::Slot(slot) => {
                        ops.extend([self.address(slot, 0), Op::Load(self.func.slots[slot.index()].size.min(8) as u8)]);
                    }
                },
            }
        }
        Some(ops)
    }

    fn address(&self, slot: Slot, offset: i32) -> Op {
        // This holds in the prologue too.
        if let SlotKind::Incoming(start) = self.func.slots[slot.index()].kind {
            return Op::FromCaller(i64::from(start) + i64::from(offset));
        }
        let place = self.assembler.slot_places[slot.index()];
        Op::Offset(place.register, place.offset + i64::from(offset))
    }

    fn add_call(&mut self, call: Inst, after: CodeLabel) {
        let all = &self.tracker.facts.arguments;
        let passed_at = |point: Point| {
            let rest = all[all.partition_point(|argument| argument.0 < point)..].iter();
            rest.take_while(move |argument| argument.0 == point).map(|argument| (argument.1, argument.2))
        };
        let (points, is_tail) = (self.origins(call), self.func.opcode(call) == TAIL_CALL);
        let callee = match self.func.inputs(call)[0] {
            Operand::Address { anchor: Anchor::Symbol(symbol), offset: 0, .. } => Some(symbol),
            _ => None,
        };
        let mut values = Vec::new();
        for passed @ (reg, located) in points.first().into_iter().flat_map(|&point| passed_at(point)) {
            if points[1..].iter().all(|&point| passed_at(point).any(|other| other == passed))
                && let Some([ops @ .., Op::Value]) = self.calculation(located).as_deref()
                && (reg.is_some() || callee.is_none())
            {
                values.push((reg.and_then(self.format.register_number), self.store(ops)));
            }
        }
        self.out.calls.push(CallSite { after, is_tail, callee, values });
    }
}

/// Whether `next` is nowhere as `last` is, or lies in the frame just after its `bits`.
fn continues(last: &[Op], bits: u32, next: &[Op]) -> bool {
    let is_after =
        |first: i64, second: i64| first.checked_mul(8).map(|start| start + i64::from(bits)) == second.checked_mul(8);
    match (last, next) {
        ([], []) => true,
        (&[Op::Offset(base, first)], &[Op::Offset(other, second)]) => base == other && is_after(first, second),
        (&[Op::FromCaller(first)], &[Op::FromCaller(second)]) => is_after(first, second),
        _ => false,
    }
}
