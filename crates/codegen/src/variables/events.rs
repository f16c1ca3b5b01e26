//! Allocated code as its effects on holders and pieces. The flow analysis runs each block several times.

use std::ops::Range;

use gisel_mir::analysis::{Cfg, refill};
use gisel_mir::debug::{Metadata, Spot};
use gisel_mir::op::*;
use gisel_mir::{Anchor, Block, Function, Inst, Operand, Props, Reg, RegSet, SlotKind};
use gisel_regalloc::{Births, Holder};

use super::NONE;
use super::formulas::{Formulas, Part};
use super::holders::{Cell, Holders, Loss};
use super::pieces::{Column, Pieces};

#[derive(Clone, Copy)]
pub enum Event {
    Set(Cell, u32),
    Copy {
        to: Cell,
        from: Cell,
        bytes: u8,
    },
    /// Holds the number of a [`Loss`].
    Lose(u32),
    /// A column gets a fact.
    Bind(Column, u32),
    /// So many of [`Events::several`], from this one on.
    BindSeveral(u8, u32),
}

/// Where an instruction is among the events.
#[derive(Clone, Copy)]
pub struct Point {
    /// [`NONE`] for one that came after allocation.
    pub block: u32,
    pub start: u32,
    /// How many events from there on overwrite something while it runs.
    pub count: u16,
    /// It calls, or may become several machine instructions on a target whose others are one each.
    pub is_compound: bool,
    /// It has been copied from others or merged with them.
    pub stands_in: bool,
}

impl Point {
    const NONE: Point = Point { block: NONE, start: 0, count: 0, is_compound: false, stands_in: false };
}

/// Receives what events do to a state.
pub trait State {
    fn value(&self, cell: Cell) -> u32;
    fn set(&mut self, cell: Cell, value: u32);
    fn bind(&mut self, column: Column, fact: u32);
}

#[derive(Default)]
pub struct Events {
    list: Vec<Event>,
    several: Vec<(Column, u32)>,
    /// What holds from the function's first byte on.
    pub initial: Vec<(Column, u32)>,
    /// By block.
    pub ranges: Vec<Range<u32>>,
    /// By instruction.
    pub points: Vec<Point>,
    /// Sorted.
    stand_ins: Vec<(Inst, Inst)>,
    /// By piece.
    is_bound: Vec<bool>,
}

impl Events {
    /// Each binding gets an event that does nothing, until [`Self::bind_pieces`].
    pub fn collect(
        &mut self,
        func: &Function,
        cfg: &Cfg,
        births: &Births,
        holders: &mut Holders,
        pieces: &mut Pieces,
        metadata: &Metadata,
    ) {
        self.list.clear();
        refill(&mut self.ranges, func.block_count(), 0..0);
        refill(&mut self.points, func.inst_count(), Point::NONE);
        // Until it is reached, an instruction's point holds its first result.
        for (index, birth) in births.results.iter().enumerate().rev() {
            self.points[birth.0.index()].start = index as u32;
        }
        for &block in cfg.reverse_postorder() {
            let start = self.position();
            let arrivals = &births.arrivals[births.arrivals.partition_point(|birth| birth.0 < block)..];
            for &(_, holder, value) in arrivals.iter().take_while(|birth| birth.0 == block) {
                self.set(holders, holder, value);
            }
            self.bindings(func, Spot::Start(block), pieces, metadata);
            for inst in func.insts(block) {
                pieces.note_code(func.loc(inst), self.position());
                self.instruction(func, births, holders, block, inst);
                self.bindings(func, Spot::After(inst), pieces, metadata);
            }
            self.ranges[block.index()] = start..self.position();
        }
    }

    #[inline]
    fn position(&self) -> u32 {
        self.list.len() as u32
    }

    #[inline]
    fn set(&mut self, holders: &mut Holders, holder: Holder, value: u32) {
        if let Some(cell) = holders.cell(holder) {
            self.list.push(Event::Set(cell, value));
        }
    }

    #[inline]
    fn bindings(&mut self, func: &Function, spot: Spot, pieces: &mut Pieces, metadata: &Metadata) {
        for binding in func.debug.bindings.at(spot) {
            let count = pieces.note_binding(func, binding, self.position(), metadata);
            (0..count).for_each(|_| self.list.push(Event::BindSeveral(0, 0)));
        }
    }

    #[inline]
    fn instruction(&mut self, func: &Function, births: &Births, holders: &mut Holders, block: Block, inst: Inst) {
        let (opcode, operands, start) = (func.opcode(inst), func.operands(inst), self.position());
        let results = &births.results[self.points[inst.index()].start as usize..];
        let results = &results[..results.iter().take_while(|birth| birth.0 == inst).count()];
        let moved = match (opcode, operands) {
            (COPY, [to, from, Operand::Imm(bytes)]) => register(to).zip(register(from)).zip(Some(*bytes as u8)),
            (SPILL, [from, to]) => register(from).zip(spill_slot(func, to)).map(|(from, to)| ((to.0, from), to.1)),
            (RELOAD, [to, from]) => register(to).zip(spill_slot(func, from)).map(|(to, from)| ((to, from.0), from.1)),
            _ => None,
        };
        let mut is_compound = opcode == INLINE_ASM || func.def_count(inst) > 1 || func.is(inst, Props::CALL);
        if let Some(((to, from), bytes)) = moved {
            match (holders.cell(to), holders.cell(from)) {
                (Some(to), Some(from)) => self.list.push(Event::Copy { to, from, bytes }),
                _ => self.set(holders, to, NONE),
            }
        } else if !matches!(opcode, ARGUMENTS | LANDING_PAD) {
            for to in operands[..func.def_count(inst)].iter().filter_map(register) {
                if results.first().is_none_or(|birth| birth.1 != to) {
                    self.set(holders, to, NONE);
                }
            }
            if func.is(inst, Props::STORES) {
                let slots = operands.iter().filter_map(|operand| spill_slot(func, operand));
                slots.for_each(|(to, _)| self.set(holders, to, NONE));
            }
            if let Some(loss) = loss(func, inst) {
                self.list.push(Event::Lose(holders.loss_number(loss)));
                is_compound = true;
            }
        }
        results.iter().for_each(|&(_, holder, value)| self.set(holders, holder, value));
        let count = if moved.is_some() { 0 } else { (self.position() - start) as u16 };
        self.points[inst.index()] = Point { block: block.0, start, count, is_compound, stands_in: false };
    }

    pub fn bind_pieces(&mut self, func: &Function, births: &Births, pieces: &Pieces, formulas: &mut Formulas) {
        self.several.clear();
        self.initial.clear();
        refill(&mut self.is_bound, pieces.list.len(), false);
        let entry_end = self.ranges[func.entry().index()].end;
        for assignment in &pieces.assignments {
            let first = self.several.len();
            for (number, piece) in pieces.under(assignment) {
                let bits = if piece.fragment.end == u32::MAX { 0 } else { piece.fragment.end - piece.fragment.start };
                let part = Part { offset: piece.fragment.start - assignment.fragment.start, bits };
                let formula = formulas.of(func, births, assignment.term, part);
                let bound = (piece.column, formulas.fact(number, formula));
                self.several.push(bound);
                // A parameter has its first value from the function's first byte on, although its binding follows the
                // code that receives the arguments.
                if assignment.position.is_none_or(|position| position < entry_end)
                    && pieces.variables[piece.variable as usize].is_parameter
                    && !std::mem::replace(&mut self.is_bound[number as usize], true)
                    && formulas.may_be_argument(formula, func)
                {
                    self.initial.push(bound);
                }
            }
            match (assignment.position, &self.several[first..]) {
                (None, _) => self.initial.extend(self.several.drain(first..)),
                (Some(position), &[(column, fact)]) => {
                    self.list[position as usize] = Event::Bind(column, fact);
                    self.several.pop();
                }
                (Some(position), bound) => {
                    self.list[position as usize] = Event::BindSeveral(bound.len() as u8, first as u32);
                }
            }
        }
    }

    #[inline(always)]
    pub fn run(&self, range: Range<u32>, births: &Births, holders: &Holders, state: &mut impl State) {
        let fits = |value: u32, bytes: u8| births.bytes.get(value as usize).is_some_and(|&size| size <= bytes);
        for &event in &self.list[range.start as usize..range.end as usize] {
            match event {
                Event::Set(cell, value) => state.set(cell, value),
                Event::Copy { to, from, bytes } => {
                    state.set(to, if fits(state.value(from), bytes) { state.value(from) } else { NONE });
                }
                Event::Lose(loss) => {
                    for &(cell, bytes) in holders.lost(loss) {
                        if bytes == 0 || !fits(state.value(cell), bytes) {
                            state.set(cell, NONE);
                        }
                    }
                }
                Event::Bind(column, fact) => state.bind(column, fact),
                Event::BindSeveral(count, first) => {
                    let bound = &self.several[first as usize..][..count.into()];
                    bound.iter().for_each(|&(column, fact)| state.bind(column, fact));
                }
            }
        }
    }

    pub fn note_stand_ins(&mut self, func: &Function) {
        self.stand_ins.clone_from(&func.debug.stand_ins);
        self.stand_ins.sort_unstable();
        self.points.resize(func.inst_count(), Point::NONE);
        self.stand_ins.iter().for_each(|pair| self.points[pair.0.index()].stands_in = true);
    }

    /// Adds the instructions with a point that a final instruction stands for, or none if they are not all known.
    pub fn find_origins(&self, func: &Function, inst: Inst, origins: &mut Vec<Inst>) {
        /// How many instructions one may stand for and still have locations.
        const MOST_ORIGINS: usize = 256;
        let (start, mut pending) = (origins.len(), smallvec::SmallVec::<[Inst; 8]>::from_slice(&[inst]));
        for _ in 0..=MOST_ORIGINS {
            let Some(inst) = pending.pop() else { return };
            let point = self.points[inst.index()];
            if point.stands_in {
                let others = &self.stand_ins[self.stand_ins.partition_point(|pair| pair.0 < inst)..];
                others.iter().take_while(|pair| pair.0 == inst).for_each(|pair| pending.push(pair.1));
            }
            if point.block != NONE {
                origins.push(inst);
            } else if !point.stands_in && func.opcode(inst) == G_BR {
                // A new jump changes nothing.
                pending.extend(func.operand(inst, 0).as_block().and_then(|to| func.first(to)));
            } else if !point.stands_in {
                break;
            }
        }
        origins.truncate(start);
    }
}

#[inline]
fn register(operand: &Operand) -> Option<Holder> {
    operand.as_reg().and_then(Reg::physical).map(Holder::Reg)
}

/// With its size.
#[inline]
fn spill_slot(func: &Function, operand: &Operand) -> Option<(Holder, u8)> {
    let Operand::Address { anchor: Anchor::Slot(slot), .. } = *operand else { return None };
    let data = &func.slots[slot.index()];
    (data.kind == SlotKind::Spill).then_some((Holder::Slot(slot), data.size as u8))
}

#[inline]
fn loss(func: &Function, inst: Inst) -> Option<Loss> {
    if func.is(inst, Props::RETURNS) {
        let results = func.uses(inst).filter(|_| func.opcode(inst) == RETURN);
        return Some(Loss::AllBut(results.filter_map(Reg::physical).collect()));
    }
    if !func.operands(inst).iter().any(|operand| matches!(operand, Operand::Clobbers(_))) {
        return None;
    }
    match func.clobbers(inst) {
        RegSet::EMPTY => None,
        regs if func.is(inst, Props::CALL) => Some(Loss::Call(regs)),
        regs => Some(Loss::Registers(regs)),
    }
}
