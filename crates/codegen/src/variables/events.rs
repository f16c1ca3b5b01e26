//! Allocated code as its effects on holders and pieces. The flow analysis runs each block several times.

use std::ops::Range;

use gisel_mir::analysis::{Cfg, refill};
use gisel_mir::debug::Spot;
use gisel_mir::op::*;
use gisel_mir::{Anchor, Block, Function, Inst, Operand, Props, Reg, RegSet, SlotKind};
use gisel_regalloc::{Births, Holder};

use super::NONE;
use super::formulas::{Formulas, Part};
use super::pieces::{Assignment, Pieces};
use super::state::Place;

/// Each instruction has two points: before it, and within it, where it has overwritten what it may.
pub type Point = u32;

#[derive(Clone, Copy)]
pub enum Event {
    /// What has happened so far holds at this point.
    Reach(Point),
    Set(Place, u32),
    Copy {
        to: Place,
        from: Place,
        bytes: u8,
    },
    /// Overwrites the registers that an operand of the instruction lists.
    Clobber(Inst),
    /// The epilogue, which leaves only the registers that a return reads.
    Leave(Inst),
    /// The callee is running.
    Call(Inst),
    /// A piece gets a formula.
    Bind(u32, u32),
}

#[derive(Default)]
pub struct Events {
    list: Vec<Event>,
    /// By block.
    ranges: Vec<Range<usize>>,
    /// By instruction, the point before it.
    pub points: Vec<Point>,
    /// By instruction, its first result among the births.
    results: Vec<u32>,
}

impl Events {
    pub fn of(&self, block: Block) -> &[Event] {
        &self.list[self.ranges[block.index()].clone()]
    }

    pub fn collect(&mut self, func: &Function, cfg: &Cfg, births: &Births, pieces: &Pieces, formulas: &mut Formulas) {
        self.list.clear();
        refill(&mut self.ranges, func.block_count(), 0..0);
        refill(&mut self.points, func.inst_count(), NONE);
        refill(&mut self.results, func.inst_count(), NONE);
        for (index, birth) in births.results.iter().enumerate().rev() {
            self.results[birth.0.index()] = index as u32;
        }
        let (mut point, mut assignments) = (0, pieces.assignments.iter().peekable());
        for &block in cfg.reverse_postorder() {
            let start = self.list.len();
            let arrivals = &births.arrivals[births.arrivals.partition_point(|birth| birth.0 < block)..];
            let arrivals = arrivals.iter().take_while(|birth| birth.0 == block);
            self.list.extend(arrivals.map(|&(_, holder, value)| Event::Set(holder.into(), value)));
            for spot in func.spots(block) {
                if let Spot::After(inst) = spot {
                    self.points[inst.index()] = point;
                    self.instruction(func, births, inst, point);
                    point += 2;
                }
                while let Some(&assignment) = assignments.next_if(|assignment| assignment.spot == spot) {
                    self.assign(func, births, pieces, formulas, assignment);
                }
            }
            if block == func.entry() {
                self.bind_parameters_first(pieces, formulas);
            }
            self.ranges[block.index()] = start..self.list.len();
        }
    }

    fn assign(
        &mut self,
        func: &Function,
        births: &Births,
        pieces: &Pieces,
        formulas: &mut Formulas,
        assignment: Assignment,
    ) {
        for piece in pieces.under(assignment) {
            let fragment = pieces.list[piece as usize].fragment;
            let bits = if fragment.end == u32::MAX { 0 } else { fragment.end - fragment.start };
            let part = Part { offset: fragment.start - assignment.fragment.start, bits };
            self.list.push(Event::Bind(piece, formulas.of(func, births, assignment.term, part)));
        }
    }

    /// A parameter has its first value from the function's first byte on, although its binding follows the code that
    /// receives the arguments.
    fn bind_parameters_first(&mut self, pieces: &Pieces, formulas: &Formulas) {
        let (mut is_bound, mut firsts) = (vec![false; pieces.list.len()], Vec::new());
        for &event in &self.list {
            if let Event::Bind(piece, formula) = event
                && pieces.variables[pieces.list[piece as usize].variable as usize].is_parameter
                && !std::mem::replace(&mut is_bound[piece as usize], true)
                && formula != NONE
                && formulas.get(formula).values[0] != NONE
            {
                firsts.push(event);
            }
        }
        self.list.splice(0..0, firsts);
    }

    fn instruction(&mut self, func: &Function, births: &Births, inst: Inst, point: Point) {
        let (opcode, operands) = (func.opcode(inst), func.operands(inst));
        self.list.push(Event::Reach(point));
        let slot_at = |operand: &Operand| match *operand {
            Operand::Address { anchor: Anchor::Slot(slot), .. } if func.slots[slot.index()].kind == SlotKind::Spill => {
                Some((Holder::Slot(slot).into(), func.slots[slot.index()].size as u8))
            }
            _ => None,
        };
        let register = |operand: &Operand| operand.as_reg().and_then(Reg::physical).map(|reg| Holder::Reg(reg).into());
        let moved = match (opcode, operands) {
            (ARGUMENTS | LANDING_PAD, _) => return,
            (COPY, [to, from, Operand::Imm(bytes)]) => register(to).zip(register(from)).zip(Some(*bytes as u8)),
            (SPILL, [from, to]) => register(from).zip(slot_at(to)).map(|(from, (to, bytes))| ((to, from), bytes)),
            (RELOAD, [to, from]) => register(to).zip(slot_at(from)).map(|(to, (from, bytes))| ((to, from), bytes)),
            _ => None,
        };
        let results = births.results.get(self.results[inst.index()] as usize..).unwrap_or_default();
        let results =
            results.iter().take_while(|birth| birth.0 == inst).map(|birth| Event::Set(birth.1.into(), birth.2));
        if let Some(((to, from), bytes)) = moved {
            self.list.push(Event::Copy { to, from, bytes });
            return self.list.extend(results);
        }
        let before = self.list.len();
        self.list.extend(operands[..func.def_count(inst)].iter().filter_map(register).map(|to| Event::Set(to, NONE)));
        if func.is(inst, Props::STORES) {
            self.list.extend(operands.iter().filter_map(slot_at).map(|(to, _)| Event::Set(to, NONE)));
        }
        if func.is(inst, Props::RETURNS) {
            self.list.push(Event::Leave(inst));
        } else if func.clobbers(inst) != RegSet::EMPTY {
            self.list.push(Event::Clobber(inst));
        }
        if self.list.len() > before {
            self.list.push(Event::Reach(point + 1));
        }
        if matches!(opcode, CALL | INVOKE | TAIL_CALL) {
            self.list.push(Event::Call(inst));
        }
        self.list.extend(results);
    }
}
