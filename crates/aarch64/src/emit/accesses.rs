//! Loads and stores. Their forms are picked here, where the frame has its layout, and neighbours become pairs.

use gisel_mir::{Anchor, Inst, MemAccess, Opcode, Operand, PhysReg, Props, Reg, RegSet};

use super::words::number;
use super::{SCRATCH, Writer};
use crate::machine;
use crate::memory::transfers;
use crate::memory::{Index, is_paged_offset, is_scaled_offset, is_unscaled_offset};
use crate::op::*;
use crate::relocate::LOW_BITS;
use crate::tables::{self, Access, Form};

/// How many instructions the second of a pair may move up.
const PAIR_DISTANCE: usize = 8;

#[derive(Clone, Copy)]
enum Place {
    Offset(i64, i64),
    Indexed(i64, Index),
    Symbol(Anchor, i32),
}

#[derive(Clone, Copy)]
struct Transfer {
    access: Access,
    /// The register, or what is prefetched.
    value: i64,
    place: Place,
}

/// An access that can move up to another, and the instruction that makes both.
struct Partner {
    later: Inst,
    is_upper: bool,
    opcode: Opcode,
    values: [i64; 4],
}

impl Writer<'_> {
    #[inline]
    fn transfer(&self, inst: Inst) -> Option<Transfer> {
        let (opcode, operands) = (self.func.opcode(inst), self.func.operands(inst));
        let in_frame = |slot, offset| {
            let (base, start) = self.frame.locate(self.layout.place(slot));
            Place::Offset(base.0.into(), start + offset)
        };
        if let (SPILL | RELOAD, &[Operand::Reg(reg, _), Operand::Address { anchor: Anchor::Slot(slot), .. }]) =
            (opcode, operands)
        {
            let forms = transfers(reg.physical()?.bank(), self.func.slots[slot.index()].size.ilog2());
            let access = tables::access(forms[usize::from(opcode == SPILL)])?;
            return Some(Transfer { access, value: reg.0.into(), place: in_frame(slot, 0) });
        }
        let access = tables::access(opcode)?;
        let place = match (operands[1], operands[2]) {
            (Operand::Address { anchor: Anchor::Slot(slot), .. }, offset) => in_frame(slot, number(offset)),
            (Operand::Address { anchor, .. }, offset) => Place::Symbol(anchor, number(offset) as i32),
            (base, Operand::Reg(index, _)) => Place::Indexed(number(base), Index::read(index, number(operands[3]))),
            (base, offset) => Place::Offset(number(base), number(offset)),
        };
        Some(Transfer { access, value: number(operands[0]), place })
    }

    pub fn access(&mut self, inst: Inst) {
        if let Some(index) = self.paired.iter().position(|&done| done == inst) {
            self.paired.swap_remove(index);
            return;
        }
        let Some(transfer) = self.transfer(inst) else { return };
        if self.cx.options.optimize && self.put_pair(inst, transfer) {
            return;
        }
        let Transfer { access, value, place } = transfer;
        match place {
            Place::Offset(base, offset) => self.put_at_offset(access, value, base, offset),
            Place::Symbol(anchor, offset) => self.put_at_symbol(access, value, anchor, offset),
            Place::Indexed(base, Index { reg, extension, is_scaled }) => {
                let (index, amount) = (reg.0.into(), if is_scaled { access.log.into() } else { 0 });
                match extension {
                    Some(extension) => {
                        self.put(access.form(Form::IndexedByWord), &[value, base, index, extension, amount])
                    }
                    None => self.put(access.form(Form::Indexed), &[value, base, index, amount]),
                }
            }
        }
    }

    #[inline]
    fn put_at_offset(&mut self, access: Access, value: i64, base: i64, offset: i64) {
        if is_scaled_offset(offset, access.log) {
            self.put(access.form(Form::Scaled), &[value, base, offset]);
        } else if is_unscaled_offset(offset) {
            self.put(access.form(Form::Unscaled), &[value, base, offset]);
        } else if is_paged_offset(offset, access.log) {
            self.put_sum(SCRATCH, base, offset & !0xFFF);
            self.put(access.form(Form::Scaled), &[value, SCRATCH, offset & 0xFFF]);
        } else {
            self.put_constant(SCRATCH, offset as u64);
            self.put(access.form(Form::Indexed), &[value, base, SCRATCH, 0]);
        }
    }

    /// The address is a multiple of the access's size.
    pub fn put_at_symbol(&mut self, access: Access, value: i64, anchor: Anchor, offset: i32) {
        let rest = self.put_page(SCRATCH, anchor, offset, LOW_BITS[usize::from(access.log)]);
        self.put_relocated(access.form(Form::Scaled), &[value, SCRATCH, 0], rest);
    }

    /// Writes `inst` together with a later access of the bytes beside it, and tells whether there was one.
    fn put_pair(&mut self, inst: Inst, first: Transfer) -> bool {
        let Some(Partner { later, is_upper, opcode, values }) = self.partner(inst, first) else { return false };
        self.put(opcode, &values);
        self.paired.push(later);
        if self.func.debug.is_followed {
            self.out.pass(gisel_emit::Milestone::Early(later));
        }
        if let Some(steps) = &mut self.out.steps {
            super::steps::share_pair(later, is_upper, steps);
        }
        true
    }

    fn partner(&self, inst: Inst, first: Transfer) -> Option<Partner> {
        let func = self.func;
        let is_plain = |inst| func.mem(inst).is_none_or(MemAccess::is_plain);
        let (pair, loads) = (first.access.pair.filter(|_| is_plain(inst))?, func.is(inst, Props::LOADS));
        let Place::Offset(base, offset) = first.place else { return None };
        let set_of = |regs: &mut dyn Iterator<Item = Reg>| {
            regs.fold(RegSet::EMPTY, |set, reg| set | RegSet::single(PhysReg(reg.0 as u8)))
        };
        let (mut written, mut read) = (set_of(&mut func.defs(inst)), RegSet::EMPTY);
        // What the instructions in between access, as offsets from the base.
        let mut passed: smallvec::SmallVec<[std::ops::Range<i64>; PAIR_DISTANCE]> = Default::default();
        for later in std::iter::successors(func.next(inst), |&inst| func.next(inst)).take(PAIR_DISTANCE) {
            if written.contains(PhysReg(base as u8))
                || func.is(later, Props::SIDE_EFFECTS | Props::TERMINATOR)
                || !is_plain(later)
            {
                return None;
            }
            let second = self.transfer(later).and_then(|second| match second.place {
                Place::Offset(other, start) if other == base => Some((second, start..start + (1 << second.access.log))),
                _ => None,
            });
            if let Some((second, bytes)) = second.clone().filter(|(second, _)| second.access.pair == Some(pair)) {
                let is_free = !(if loads { written | read } else { written }).contains(PhysReg(second.value as u8));
                let is_apart = passed.iter().all(|other| other.end <= bytes.start || bytes.end <= other.start);
                let values = match bytes.start > offset {
                    true => [first.value, second.value, base, offset],
                    false => [second.value, first.value, base, bytes.start],
                };
                let is_beside =
                    (bytes.start - offset).abs() == 1 << first.access.log && machine::encode(pair, &values).is_some();
                if is_beside && is_free && is_apart && !self.paired.contains(&later) {
                    return Some(Partner { later, is_upper: bytes.start > offset, opcode: pair, values });
                }
            }
            if func.is(later, if loads { Props::STORES } else { Props::LOADS | Props::STORES }) {
                passed.push(second?.1);
            }
            written |= set_of(&mut func.defs(later));
            read |= set_of(&mut func.uses(later));
        }
        None
    }
}
