//! Gives each register and spill slot that a function uses a *cell* of the state.

use std::ops::Range;

use gisel_mir::analysis::refill;
use gisel_mir::{Bank, Function, PhysReg, Reg, RegSet, Slot, clear_map};
use gisel_regalloc::{Holder, RegisterFile};
use rustc_hash::FxHashMap;

use super::NONE;

pub type Cell = u16;

const NO_CELL: Cell = Cell::MAX;

/// A register, what a register held at the function's entry, or a spill slot. Of two, the lesser is likely to last
/// longer, which keeps lists short.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place(u32);

pub enum PlaceKind {
    Reg(PhysReg),
    Entry(PhysReg),
    Slot(Slot),
}

impl Place {
    pub const NONE: Place = Place(NONE);
    const PRESERVED: u32 = 1 << 30;
    const VOLATILE: u32 = 2 << 30;
    const ENTRY: u32 = 3 << 30;

    pub fn entry(reg: PhysReg) -> Place {
        Place(Place::ENTRY + u32::from(reg.0))
    }

    #[inline]
    pub fn kind(self) -> PlaceKind {
        match self.0 {
            ..Place::PRESERVED => PlaceKind::Slot(Slot(self.0)),
            Place::PRESERVED..Place::ENTRY => PlaceKind::Reg(PhysReg(self.0 as u8)),
            Place::ENTRY.. => PlaceKind::Entry(PhysReg(self.0 as u8)),
        }
    }

    #[inline]
    pub fn is_entry(self) -> bool {
        (Place::ENTRY..NONE).contains(&self.0)
    }

    /// Debuggers calculate only with general registers.
    #[inline]
    pub fn can_be_an_operand(self) -> bool {
        !matches!(self.kind(), PlaceKind::Reg(reg) if reg.bank() != Bank::General)
    }
}

/// What an instruction overwrites besides its results.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Loss {
    Registers(RegSet),
    /// And wide values in the registers of which a callee preserves half.
    Call(RegSet),
    /// The epilogue leaves only the registers that a return reads.
    AllBut(RegSet),
}

#[derive(Default)]
pub struct Holders {
    /// By cell.
    list: Vec<Holder>,
    pub places: Vec<Place>,
    /// By register, and then by slot.
    cells: Vec<Cell>,
    slots_left: usize,
    losses: Vec<Loss>,
    loss_numbers: FxHashMap<Loss, u32>,
    /// By loss, its part of `lost`: cells, each with the most bytes that a value may have and stay there.
    loss_ranges: Vec<Range<usize>>,
    lost: Vec<(Cell, u8)>,
}

impl Holders {
    pub fn reset(&mut self, func: &Function, most_slots: usize) {
        self.list.clear();
        refill(&mut self.cells, Reg::FIRST_VIRTUAL as usize + func.slots.len(), NO_CELL);
        self.slots_left = most_slots;
        self.losses.clear();
        clear_map(&mut self.loss_numbers);
    }

    /// `None` for a slot that is not followed.
    #[inline]
    pub fn cell(&mut self, holder: Holder) -> Option<Cell> {
        let index = match holder {
            Holder::Reg(reg) => reg.index(),
            Holder::Slot(slot) => Reg::FIRST_VIRTUAL as usize + slot.index(),
        };
        match self.cells[index] {
            NO_CELL => self.add(holder, index),
            cell => Some(cell),
        }
    }

    #[inline(never)]
    fn add(&mut self, holder: Holder, index: usize) -> Option<Cell> {
        self.slots_left = self.slots_left.checked_sub(matches!(holder, Holder::Slot(_)).into())?;
        self.cells[index] = self.list.len() as Cell;
        self.list.push(holder);
        Some(self.cells[index])
    }

    pub fn loss_number(&mut self, loss: Loss) -> u32 {
        *self.loss_numbers.entry(loss).or_insert_with(|| {
            self.losses.push(loss);
            self.losses.len() as u32 - 1
        })
    }

    /// Ends the numbering.
    pub fn finish(&mut self, file: &RegisterFile) {
        self.places.clear();
        self.places.extend(self.list.iter().map(|&holder| match holder {
            Holder::Slot(slot) => Place(slot.0),
            Holder::Reg(reg) if file.callee_saved.contains(reg) => Place(Place::PRESERVED + u32::from(reg.0)),
            Holder::Reg(reg) => Place(Place::VOLATILE + u32::from(reg.0)),
        }));
        self.loss_ranges.clear();
        self.lost.clear();
        for &loss in &self.losses {
            let start = self.lost.len();
            self.lost.extend((0..).zip(&self.list).filter_map(|(cell, &holder)| match (loss, holder) {
                (Loss::AllBut(kept), Holder::Reg(reg)) if kept.contains(reg) => None,
                (Loss::AllBut(_), _) => Some((cell, 0)),
                (Loss::Registers(regs) | Loss::Call(regs), Holder::Reg(reg)) if regs.contains(reg) => Some((cell, 0)),
                (Loss::Call(_), Holder::Reg(reg)) if file.half_preserved.contains(reg) => Some((cell, 8)),
                _ => None,
            }));
            self.loss_ranges.push(start..self.lost.len());
        }
    }

    /// The cells that a loss reaches, each with the most bytes that a value may have and stay there.
    #[inline]
    pub fn lost(&self, loss: u32) -> &[(Cell, u8)] {
        &self.lost[self.loss_ranges[loss as usize].clone()]
    }
}
