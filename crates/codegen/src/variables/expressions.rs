//! Writes where a variable is as the steps of a DWARF expression.

use std::ops::Range;

use gisel_emit::{Format, FramePlace, Op};
use gisel_mir::debug::Operator;
use gisel_mir::{Bank, Function, Slot, SlotKind};

use super::formulas::{BARE, Formulas, Token};
use super::holders::PlaceKind;
use super::pieces::Piece;
use super::replay::Located;

/// Each method appends to a list of steps, and gives what it has added. That is empty for what is nowhere.
pub struct Expressions<'a> {
    pub func: &'a Function,
    pub formulas: &'a Formulas,
    pub format: &'a Format,
    pub slot_places: &'a [FramePlace],
}

fn since(start: usize, ops: &[Op]) -> Range<u32> {
    start as u32..ops.len() as u32
}

impl Expressions<'_> {
    pub fn location(&self, located: Located, ops: &mut Vec<Op>) -> Range<u32> {
        let start = ops.len();
        match (located.template, located.places[0].kind()) {
            _ if located == Located::NOWHERE => {}
            (BARE, PlaceKind::Reg(reg)) => ops.extend((self.format.register_number)(reg).map(Op::Register)),
            (BARE, PlaceKind::Slot(slot)) => ops.push(self.address(slot, 0)),
            _ => return self.calculation(located, ops),
        }
        since(start, ops)
    }

    /// A variable with several pieces, each of which is in its own place.
    pub fn pieces(&self, pieces: &[Piece], located: &[Located], ops: &mut Vec<Op>) -> Range<u32> {
        let (start, is_complete) = (ops.len(), pieces.last().is_some_and(|piece| piece.fragment.end != u32::MAX));
        // The steps of the last part start here, and are followed by its size.
        let mut last = None;
        for (piece, &located) in pieces.iter().zip(located).filter(|(piece, _)| piece.fragment.end != u32::MAX) {
            let (bits, next) = (piece.fragment.end - piece.fragment.start, ops.len());
            self.location(located, ops);
            if let Some(last) = last
                && let (&[ref steps @ .., Op::Piece(size)], own) = ops[last..].split_at(next - last)
                && continues(steps, size, own)
            {
                ops.truncate(next);
                ops[next - 1] = Op::Piece(size + bits);
            } else {
                ops.push(Op::Piece(bits));
                last = Some(next);
            }
        }
        if last == Some(start) && (is_complete || ops.len() == start + 1) {
            ops.pop();
        }
        since(start, ops)
    }

    /// The value of an argument, without the step that says that it is one.
    pub fn value(&self, located: Located, ops: &mut Vec<Op>) -> Range<u32> {
        let start = ops.len();
        let is_value = !self.calculation(located, ops).is_empty() && ops.last() == Some(&Op::Value);
        ops.truncate(if is_value { ops.len() - 1 } else { start });
        since(start, ops)
    }

    fn calculation(&self, located: Located, ops: &mut Vec<Op>) -> Range<u32> {
        let start = ops.len();
        for &token in self.formulas.template(located.template) {
            match token {
                Token::Op(op) => match (op, &mut ops[start..]) {
                    (Op::Apply(Operator::Add), [.., Op::Offset(_, offset @ 0), Op::Number(added)]) => {
                        *offset = *added;
                        ops.pop();
                    }
                    _ => ops.push(op),
                },
                Token::Slot(slot, offset) => ops.push(self.address(slot, offset)),
                Token::Hole(hole) => {
                    let (place, number) = (located.places[usize::from(hole)].kind(), self.format.register_number);
                    let last = match place {
                        PlaceKind::Reg(reg) if reg.bank() != Bank::General => None,
                        PlaceKind::Reg(reg) => number(reg).map(|number| Op::Offset(number, 0)),
                        PlaceKind::Entry(reg) => number(reg).map(Op::Entry),
                        PlaceKind::Slot(slot) => {
                            ops.push(self.address(slot, 0));
                            Some(Op::Load(self.func.slots[slot.index()].size.min(8) as u8))
                        }
                    };
                    let Some(last) = last else {
                        ops.truncate(start);
                        break;
                    };
                    ops.push(last);
                }
            }
        }
        since(start, ops)
    }

    fn address(&self, slot: Slot, offset: i32) -> Op {
        // This holds in the prologue too.
        if let SlotKind::Incoming(start) = self.func.slots[slot.index()].kind {
            return Op::FromCaller(i64::from(start) + i64::from(offset));
        }
        let place = self.slot_places[slot.index()];
        Op::Offset(place.register, place.offset + i64::from(offset))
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
