//! Writes the allocation into the function: registers, moves, the forms of instructions, and what is left of phis.

use std::collections::BTreeMap;
use std::hint::select_unpredictable;

use gisel_mir::analysis::ControlFlow;
use gisel_mir::op::*;
use gisel_mir::{Block, Inst, PhysReg, Position, Props, Reg, RegSet};

use super::assign::Assigner;
use super::coalesce::Coalescer;
use super::order::Order;
use super::program::{NONE, Point, Span, Use, UseKind};
use super::slots::Slots;
use super::transfers::{Transfers, home};
use crate::moves::{self, Move, ParallelMove, Place, Shape};
use crate::{FormChange, assign_operand, top_of};

/// The moves of an edge that is at least this likely may run ahead of the branch, which saves a block.
const LIKELY_ENOUGH: f32 = 0.2;

/// A move on the edge between the blocks of two ranks.
type EdgeMove = ((u32, u32), Move);

#[derive(Default)]
pub(super) struct Rewriter {
    transfers: Transfers,
    pub slots: Slots,
    /// Moves with the boundaries that they happen at.
    moves: Vec<(Point, Move)>,
    edge_moves: Vec<EdgeMove>,
    /// The new blocks on the edges out of one block, by the edge's target.
    detours: BTreeMap<Block, Block>,
    order: Order,
    /// The uses that take more than a register in their operand.
    other_uses: Vec<u32>,
    parallel: ParallelMove,
    unused_constants: Vec<Inst>,
    pub changes: Vec<(Inst, FormChange)>,
}

impl Assigner<'_> {
    #[inline]
    fn place_of(&self, used: &Use) -> Place {
        used.reg.map_or_else(|| home(self.program, self.ranges.webs[used.value as usize]), Place::Reg)
    }

    #[inline]
    fn shape_of(&self, used: &Use) -> Shape {
        self.program.values[used.value as usize].shape
    }

    /// Whether a value arrived in the fixed register that `used` wants, and nothing has written that since. If so,
    /// no move may borrow it in between.
    #[inline]
    fn keep_where_it_arrived(&mut self, used: &Use) -> bool {
        let program = &*self.program;
        let arrival = program.uses.get(program.values[used.value as usize].definition as usize);
        let (Some(reg), Some(arrival)) = (used.fixed, arrival) else { return false };
        let (span, regs) = (Span::new(arrival.point, used.point + 1), RegSet::single(reg));
        let is_intact = arrival.fixed == used.fixed
            && program.step(span.start).rank == program.step(used.point).rank
            && program.calls_in(span).is_empty()
            && self.occupancy.taken.free(regs, span) == regs;
        if is_intact {
            self.occupancy.taken.take(reg, span);
        }
        is_intact
    }

    /// The registers that moves may overwrite on the way from one point to another.
    fn spare_between(&self, from: Point, to: Point) -> RegSet {
        self.paid_for - self.occupancy.taken.at(from) - self.occupancy.taken.at(to)
    }
}

impl Rewriter {
    /// The phis are gone already.
    pub fn run(&mut self, assigner: &mut Assigner, flow: &ControlFlow, coalescer: &Coalescer) {
        self.moves.clear();
        self.changes.clear();
        self.set_operands(assigner);
        self.find_edge_moves(assigner);
        let program = &*assigner.program;
        self.transfers.find(program, assigner.ranges, &flow.cfg, &mut self.moves);
        self.slots.clear();
        for step in self.moves.iter().map(|entry| &entry.1).chain(self.edge_moves.iter().map(|entry| &entry.1)) {
            self.slots.want(program, coalescer, step.to);
            self.slots.want(program, coalescer, step.from);
        }
        for &(index, _) in &assigner.queues.folds {
            let web = assigner.ranges.webs[program.uses[index as usize].value as usize];
            self.slots.want(program, coalescer, home(program, web));
        }
        self.slots.share_out(assigner.func, program, coalescer);

        self.parallel.start_function(assigner.file.allocatable, program.widest);
        self.emit_moves(assigner);
        self.mend_ties(assigner);
        self.fold(assigner);
        self.emit_edge_moves(assigner, flow);
        self.unused_constants.drain(..).for_each(|inst| super::discard(assigner.func, inst));
    }

    fn set_operands(&mut self, assigner: &mut Assigner) {
        let mut written = RegSet::EMPTY;
        let (func, uses) = (&mut *assigner.func, &assigner.program.uses);
        self.other_uses.clear();
        self.other_uses.resize(uses.len(), 0);
        let mut count = 0;
        for (used, index) in uses.iter().zip(0..) {
            let is_plain = used.needs_register() & used.reg.is_some();
            if let Some(reg) = select_unpredictable(is_plain, used.reg, used.fixed) {
                assign_operand(func, used.inst, used.operand as usize, reg);
                written.insert(select_unpredictable(is_plain, reg, PhysReg::FLAGS));
            }
            let is_in_place = (used.fixed.is_some() & (used.fixed == used.reg)) | (used.kind == UseKind::Void);
            self.other_uses[count] = index;
            count += usize::from(!is_plain & !is_in_place);
        }
        for &index in &self.other_uses[..count] {
            let used = &{ assigner.program.uses[index as usize] };
            if used.kind == UseKind::MoveFrom && used.fixed != used.reg && assigner.keep_where_it_arrived(used) {
                continue;
            }
            let mut add = |at: Point, to: Place, from: Place| {
                if to != from {
                    self.moves.push((at, Move { to, from, shape: assigner.shape_of(used) }));
                }
            };
            match (used.kind, used.reg, used.fixed) {
                (UseKind::Write, None, _) if assigner.program.values[used.value as usize].source.is_some() => {
                    self.unused_constants.push(used.inst);
                }
                (UseKind::MoveFrom, _, Some(fixed)) => add(used.point + 1, Place::Reg(fixed), assigner.place_of(used)),
                (UseKind::MoveTo, _, Some(fixed)) => add(used.point, assigner.place_of(used), Place::Reg(fixed)),
                (UseKind::MoveFrom, _, None) if assigner.func.opcode(used.inst) != G_PHI => {
                    let Some(reg) = assigner.program.uses[used.partner as usize].reg else { continue };
                    add(used.point + 1, Place::Reg(reg), assigner.place_of(used));
                    assign_operand(assigner.func, used.inst, used.operand as usize, reg);
                }
                _ => {}
            }
        }
        assigner.func.frame.written |= written;
    }

    fn find_edge_moves(&mut self, assigner: &Assigner) {
        self.edge_moves.clear();
        let uses = &assigner.program.uses;
        for input in assigner.program.phi_inputs.iter().filter(|input| input.target != NONE) {
            let (source, target) = (&uses[input.source as usize], &uses[input.target as usize]);
            let (to, from, shape) = (assigner.place_of(target), assigner.place_of(source), assigner.shape_of(target));
            let shape = Shape { bytes: shape.bytes.min(assigner.shape_of(source).bytes), ..shape };
            self.edge_moves.push(((input.from, input.to), Move { to, from, shape }));
        }
    }

    fn resolve(slots: &Slots, step: Move) -> Move {
        Move { to: slots.resolve(step.to), from: slots.resolve(step.from), ..step }
    }

    fn emit_moves(&mut self, assigner: &mut Assigner) {
        self.order.sort(&mut self.moves, |entry| entry.0);
        for group in self.moves.chunk_by(|left, right| left.0 == right.0) {
            let at = group[0].0;
            group.iter().for_each(|entry| self.parallel.add(Self::resolve(&self.slots, entry.1)));
            let spare = assigner.spare_between(at - 1, at);
            self.parallel.emit(assigner.func, Position::Before(assigner.program.step(at).inst), spare);
        }
    }

    /// Where a loose tie's result did not get the register of its source, exchanges, unties or copies.
    fn mend_ties(&mut self, assigner: &mut Assigner) {
        for index in 0..assigner.program.ties.len() {
            let (func, program, forms) = (&mut *assigner.func, &mut *assigner.program, assigner.forms);
            let tie = program.ties[index];
            let (result, source) = (program.uses[tie.result as usize], program.uses[tie.source as usize]);
            let mut is_untied = false;
            if let (true, Some(to), Some(from)) = (tie.is_loose && result.reg != source.reg, result.reg, source.reg) {
                if program.uses.get(tie.other as usize).is_some_and(|other| other.reg == result.reg) {
                    program.commute(func, forms, index as u32);
                } else if !program.step(result.point).is_folded && forms.can_untie(func, result.inst) {
                    forms.untie(func, result.inst);
                    is_untied = true;
                } else {
                    let bytes = program.values[source.value as usize].shape.bytes;
                    moves::load(func, Position::Before(result.inst), to, Place::Reg(from), bytes);
                    assign_operand(func, result.inst, source.operand as usize, to);
                }
            }
            self.changes.extend(program.ties[index].is_commuted.then_some((result.inst, FormChange::Commuted)));
            self.changes.extend(is_untied.then_some((result.inst, FormChange::Untied)));
        }
    }

    fn fold(&mut self, assigner: &mut Assigner) {
        for &(index, bytes) in &assigner.queues.folds {
            let used = &assigner.program.uses[index as usize];
            if let Place::Slot(slot) = self.slots.resolve(assigner.place_of(used)) {
                assigner.forms.fold(assigner.func, used.inst, used.operand as usize, slot);
                self.changes.push((used.inst, FormChange::Folded { index: used.operand as usize, slot, bytes }));
            }
        }
    }

    fn emit_edge_moves(&mut self, assigner: &mut Assigner, flow: &ControlFlow) {
        self.edge_moves.iter_mut().for_each(|entry| entry.1 = Self::resolve(&self.slots, entry.1));
        self.edge_moves.retain(|entry| entry.1.to != entry.1.from);
        // They come in the order of their targets.
        self.order.sort(&mut self.edge_moves, |entry| entry.0.0);
        for leaving in self.edge_moves.chunk_by(|left, right| left.0.0 == right.0.0) {
            let mut may_hoist = true;
            for edge in leaving.chunk_by(|left, right| left.0 == right.0) {
                let [from, to] = [edge[0].0.0, edge[0].0.1].map(|rank| assigner.program.blocks[rank as usize]);
                let mut spare = assigner.spare_between(from.points.end - 1, to.points.start);
                let terminator = assigner.program.step(from.points.end - 1).inst;
                let at = if assigner.func.opcode(terminator) == G_BR {
                    Position::Before(terminator)
                } else if flow.cfg.predecessors(to.block).len() == 1 {
                    top_of(assigner.func, to.block)
                } else if may_hoist && can_hoist(assigner, flow, leaving, edge) {
                    (may_hoist, spare) = (false, RegSet::EMPTY);
                    Position::Before(terminator)
                } else {
                    let middle = assigner.func.new_block_for_edge(from.block, to.block);
                    self.detours.insert(to.block, middle);
                    top_of(assigner.func, middle)
                };
                edge.iter().for_each(|entry| self.parallel.add(entry.1));
                self.parallel.emit(assigner.func, at, spare);
            }
            if !self.detours.is_empty() {
                let from = assigner.program.blocks[leaving[0].0.0 as usize].block;
                assigner.func.retarget_each(from, |to| self.detours.get(&to).copied().unwrap_or(to));
                self.detours.clear();
            }
        }
    }
}

/// Whether the moves of `edge`, among those `leaving` its block, are worth making before the branch and harm nothing.
fn can_hoist(assigner: &Assigner, flow: &ControlFlow, leaving: &[EdgeMove], edge: &[EdgeMove]) -> bool {
    let (func, program) = (&*assigner.func, &*assigner.program);
    let [from, to] = [edge[0].0.0, edge[0].0.1].map(|rank| program.blocks[rank as usize].block);
    let successors = flow.cfg.successors(from);
    let terminators = || std::iter::successors(func.first_terminator(from), |&inst| func.next(inst));
    if successors.len() != 2
        || terminators().any(|inst| func.is(inst, Props::CALL))
        || flow.frequencies.of_edge(&flow.cfg, from, to)
            < flow.frequencies.of(from) * LIKELY_ENOUGH * edge.len() as f32 / 2.0
    {
        return false;
    }
    let other = program.ranks[successors[usize::from(successors[0] == to)].index()];
    let mut needed = assigner.occupancy.taken.at(program.blocks[other as usize].points.start);
    leaving.iter().filter(|entry| entry.0.1 == other).for_each(|entry| needed |= entry.1.from.regs());
    terminators().flat_map(|inst| func.uses(inst)).filter_map(Reg::physical).for_each(|reg| needed.insert(reg));
    edge.iter().all(|entry| matches!(entry.1.to, Place::Reg(reg) if !needed.contains(reg)))
}
