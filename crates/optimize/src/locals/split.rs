//! Gives each piece of a local a slot of its own.
//!
//! A copy between two locals becomes loads and stores when the first is cut, and those then say where to cut the
//! second. So locals that have loads or stores go first.

use gisel_mir::op::*;
use gisel_mir::sort::sort_by_key;
use gisel_mir::{Anchor, Builder, Function, Inst, MemAccess, Operand, Reg, Slot, SlotData, SlotKind, Type, operands};
use smallvec::SmallVec;

use super::accesses::{Access, Accesses, Kind, Shape};
use super::described::Described;
use super::pieces::{Piece, Pieces};
use crate::bits;
use crate::edit::{replace, slot_address};

#[derive(Default)]
pub struct Splitter {
    pieces: Pieces,
    accesses: Vec<Access>,
    /// By piece: the address of its slot, unless nothing reads it.
    homes: Vec<Option<Reg>>,
    pending: Vec<Slot>,
}

impl Splitter {
    /// Gives whether anything changed.
    pub fn run(&mut self, func: &mut Function, all: &mut Accesses, described: &mut Described) -> bool {
        let is_typed = |slot| all.of(slot).iter().any(|&inst| matches!(func.opcode(inst), G_LOAD | G_STORE));
        self.pending.clear();
        self.pending.extend((0..func.slots.len()).rev().map(Slot::new).filter(|&slot| all.shape(slot) == Shape::Parts));
        sort_by_key(&mut self.pending, |&slot| is_typed(slot));
        let (mut has_changed, mut is_done) =
            (false, vec![false; if self.pending.is_empty() { 0 } else { func.slots.len() }]);
        while let Some(slot) = self.pending.pop() {
            if all.shape(slot) == Shape::Parts && !std::mem::replace(&mut is_done[slot.index()], true) {
                has_changed |= self.split(func, all, described, slot);
            }
        }
        has_changed
    }

    fn split(&mut self, func: &mut Function, all: &mut Accesses, described: &mut Described, slot: Slot) -> bool {
        self.accesses.clear();
        for &inst in all.of(slot).iter().filter(|&&inst| !func.is_erased(inst)) {
            let names_slot =
                |operand: &Operand| slot_address(func, operand.as_reg()?).filter(|address| address.0 == slot);
            let index = func.operands(inst).iter().position(|operand| names_slot(operand).is_some());
            let Some(access) = index.and_then(|index| Access::of(func, inst, index)) else { return false };
            self.accesses.push(access);
        }
        if !self.pieces.plan(&self.accesses, !func.no_implicit_float) {
            return false;
        }
        let old = std::mem::replace(&mut func.slots[slot.index()], SlotData::UNUSED);
        self.homes.clear();
        self.homes.extend(self.pieces.list.iter().map(|piece| {
            let (size, align) = (u64::from(piece.end - piece.start), old.align.at_offset(piece.start.into()));
            let kind = if piece.ty.is_some() { SlotKind::Local } else { old.kind };
            let home = piece.is_read.then(|| func.new_slot(size, align, kind))?;
            Some(func.const_address(Anchor::Slot(home), 0))
        }));
        if described.has_variable_in(slot) {
            for (piece, home) in self.pieces.list.iter().zip(&self.homes) {
                let bytes = (piece.start.into(), (piece.end - piece.start).into());
                match home.and_then(|home| slot_address(func, home)) {
                    Some((home, _)) => described.move_piece(func, slot, bytes, home),
                    None => described.drop_piece(func, slot, bytes, &self.accesses),
                }
            }
        }
        for index in 0..self.accesses.len() {
            let (access, first_new) = (self.accesses[index], func.inst_count());
            self.rewrite(func, access);
            if matches!(access.kind, Kind::CopyTo | Kind::CopyFrom) {
                (first_new..func.inst_count()).for_each(|new| all.add(func, Inst::new(new)));
                let other = func.reg(access.inst, usize::from(access.kind == Kind::CopyTo));
                self.pending.extend(slot_address(func, other).map(|address| address.0));
            }
        }
        true
    }

    fn rewrite(&self, func: &mut Function, access: Access) {
        let range = if access.kind == Kind::Marker { 0..self.homes.len() } else { self.pieces.under(&access) };
        let pieces = range.filter_map(|index| Some((self.pieces.list[index], self.homes[index]?)));
        let (inst, mut b) = (access.inst, Builder::before(func, access.inst));
        if let Kind::Load(ty) = access.kind {
            let parts: SmallVec<[Reg; 8]> =
                pieces.filter_map(|(piece, home)| read_part(&mut b, access, piece, home)).collect();
            let value = bits::assemble(&mut b, &parts, ty);
            return replace(func, inst, value);
        }
        // The two sides of a move may overlap only if they are in one local, so the order of the pieces is free.
        for (piece, home) in pieces {
            match access.kind {
                Kind::Marker => _ = b.inst(b.func.opcode(inst), &[], operands![home]),
                _ => write_piece(&mut b, access, piece, home),
            }
        }
        func.erase(inst);
    }
}

fn own_access(func: &Function, home: Reg, bits: u32) -> MemAccess {
    let align = slot_address(func, home).map(|(slot, _)| func.slots[slot.index()].align).unwrap_or_default();
    MemAccess { bits, align, ..MemAccess::default() }
}

/// What `load` reads of a piece.
fn read_part(b: &mut Builder, load: Access, piece: Piece, home: Reg) -> Option<Reg> {
    let ty = piece.ty?;
    let whole = b.load(ty, home, own_access(b.func, home, ty.bits()));
    let (start, end) = (piece.start.max(load.start), piece.end.min(load.end));
    let part = match load.kind {
        _ if (start, end) == (piece.start, piece.end) => return Some(whole),
        Kind::Load(wanted) if (start, end) == (load.start, load.end) => wanted,
        _ if end - start > 16 => Type::I8.with_lanes(end - start),
        _ => Type::int(8 * (end - start)),
    };
    Some(bits::extract(b, whole, start - piece.start, part))
}

/// Does to one piece what a store, fill or copy does to all that it covers.
fn write_piece(b: &mut Builder, access: Access, piece: Piece, home: Reg) {
    let (inst, offset) = (access.inst, piece.start - access.start);
    let bits = piece.ty.map_or(0, Type::bits);
    let own = own_access(b.func, home, bits);
    let other = |b: &mut Builder, address: usize, described: usize| {
        let Operand::Mem(whole) = b.func.operand(inst, described) else { unreachable!("a copy has two accesses") };
        (b.offset(b.func.reg(inst, address), offset.into()), whole.part(offset.into(), bits))
    };
    let Some(ty) = piece.ty else {
        let length = b.int(Type::I64, (piece.end - piece.start).into());
        match access.kind {
            Kind::CopyTo => {
                let (from, read) = other(b, 1, 3);
                b.inst(G_MEMCPY, &[], operands![home, from, length, read, own])
            }
            Kind::CopyFrom => {
                let (to, written) = other(b, 0, 4);
                b.inst(G_MEMCPY, &[], operands![to, home, length, own, written])
            }
            _ => b.inst(G_MEMSET, &[], operands![home, b.func.reg(inst, 1), length, own]),
        };
        return;
    };
    let value = match access.kind {
        Kind::Fill => bits::repeated(b.func, b.func.bits_of(b.func.reg(inst, 1)).unwrap_or(0), ty),
        Kind::CopyTo => {
            let (from, read) = other(b, 1, 3);
            b.load(ty, from, read)
        }
        Kind::CopyFrom => {
            let (value, (to, written)) = (b.load(ty, home, own), other(b, 0, 4));
            b.store(value, to, written);
            return;
        }
        _ => bits::extract(b, b.func.reg(inst, 0), offset, ty),
    };
    b.store(value, home, own);
}
