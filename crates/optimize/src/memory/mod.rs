//! Alias analysis: whether two instructions may touch the same bytes.
//!
//! Three things can tell that they do not: constant distances from one pointer, the objects that the pointers lead
//! into, and the types that the source gave to the accesses.

pub mod constants;
pub mod dead_stores;
mod objects;
mod types;
pub mod versions;

use gisel_mir::analysis::Cfg;
use gisel_mir::debug::NodeId;
use gisel_mir::module::{Linkage, SymbolKind};
use gisel_mir::op::*;
use gisel_mir::{Anchor, CallHints, Function, Inst, MemFlags, Props, Reg, Type};

use crate::edit::{arguments, is_plain};
use crate::program::View;
pub use objects::{Object, Objects};
use types::AccessTypes;

const UNKNOWN_SIZE: u64 = 1 << 62;
const LONGEST_CHAIN: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Base {
    Anchor(Anchor),
    Value(Reg),
}

/// Bytes at a constant distance from a base.
#[derive(Clone, Copy)]
pub struct Place {
    pub base: Base,
    pub offset: i64,
    pub size: u64,
    pub object: Object,
    pub tag: NodeId,
    /// Nothing writes it while the function runs.
    pub is_constant: bool,
}

impl Place {
    /// For a question about a write. A store may give memory a new type, so only a read is sure to meet its own.
    pub fn untyped(&self) -> Place {
        Place { tag: NodeId::NULL, ..*self }
    }

    /// How far `inner` lies past the start, if it lies wholly inside.
    pub fn offset_of(&self, inner: &Place) -> Option<u64> {
        let distance = inner.offset.wrapping_sub(self.offset) as u64;
        let is_inside = self.size != UNKNOWN_SIZE && distance <= self.size && inner.size <= self.size - distance;
        (self.base == inner.base && is_inside).then_some(distance)
    }
}

/// What an instruction writes, or what it reads.
#[derive(Clone, Copy)]
pub enum Reach {
    Nothing,
    Place(Place),
    /// What the call's promises allow.
    Call(Inst),
    /// All that other code can get at.
    Anything,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Read,
    Write,
}

#[derive(Default)]
pub struct Aliases {
    pub objects: Objects,
    types: AccessTypes,
}

/// The answers for one function. They hold while instructions are removed or replaced by equal values.
pub struct Memory<'a> {
    pub objects: &'a Objects,
    pub view: View<'a>,
    types: &'a mut AccessTypes,
}

impl Aliases {
    pub fn analyse<'a>(&'a mut self, func: &Function, cfg: &Cfg, view: View<'a>) -> Memory<'a> {
        self.objects.compute(func, cfg, view.module());
        self.types.begin(view.serial());
        Memory { objects: &self.objects, view, types: &mut self.types }
    }
}

impl Memory<'_> {
    pub fn place(&self, func: &Function, address: Reg, size: Option<u64>) -> Place {
        let (mut pointer, mut offset) = (address, 0i64);
        for _ in 0..LONGEST_CHAIN {
            let Some(sum) = func.def_with(pointer, G_PTR_ADD) else { break };
            let Some(step) = func.signed_of(func.reg(sum, 2)) else { break };
            (pointer, offset) = (func.reg(sum, 1), offset.wrapping_add(step));
        }
        let (base, start) = match func.address_of(pointer) {
            Some((anchor, start)) if func.ty(pointer) == Type::PTR => (Base::Anchor(anchor), start),
            _ => (Base::Value(pointer), 0),
        };
        let object = self.objects.of(func, self.view.module(), pointer);
        let is_constant = match object {
            Object::Symbol(symbol) => self.view.constant(symbol).is_some(),
            Object::Exclusive(reg) => self.objects.promises(func, reg).is_unwritten,
            _ => false,
        };
        let size = size.map_or(UNKNOWN_SIZE, |size| size.min(UNKNOWN_SIZE));
        Place { base, offset: offset.wrapping_add(start.into()), size, object, tag: NodeId::NULL, is_constant }
    }

    /// What a load or store touches.
    pub fn accessed(&self, func: &Function, inst: Inst) -> Place {
        let access = func.mem(inst).unwrap_or_default();
        let place = self.place(func, func.reg(inst, 1), Some(access.bytes().into()));
        let is_constant = place.is_constant || access.flags.contains(MemFlags::INVARIANT);
        Place { tag: func.tag(inst), is_constant, ..place }
    }

    /// What a copy or a fill touches through the operand at `index`.
    pub fn block_at(&self, func: &Function, inst: Inst, index: usize) -> Place {
        self.place(func, func.reg(inst, index), func.bits_of(func.reg(inst, 2)).map(|size| size as u64))
    }

    pub fn reach(&self, func: &Function, inst: Inst, direction: Direction) -> Reach {
        if !func.is(inst, Props::LOADS | Props::STORES | Props::SIDE_EFFECTS) {
            return Reach::Nothing;
        }
        let is_write = direction == Direction::Write;
        match func.opcode(inst) {
            G_CALL | G_INVOKE => {
                let excluded = if is_write { CallHints::NO_WRITES } else { CallHints::NO_READS };
                let is_excluded = func.call_data(inst).is_some_and(|call| call.promises.hints.contains(excluded));
                if is_excluded { Reach::Nothing } else { Reach::Call(inst) }
            }
            G_LIFETIME_START | G_LIFETIME_END if is_write => {
                let address = func.reg(inst, 0);
                let size = crate::edit::slot_address(func, address).map(|(slot, _)| func.slots[slot.index()].size);
                Reach::Place(self.place(func, address, size))
            }
            G_LIFETIME_START | G_LIFETIME_END | G_ARGUMENTS | G_LANDING_PAD | G_PREFETCH | KEEP_ALIVE => Reach::Nothing,
            _ if !is_plain(func, inst) => Reach::Anything,
            G_LOAD | G_STORE if is_write == (func.opcode(inst) == G_STORE) => Reach::Place(self.accessed(func, inst)),
            G_MEMSET if !is_write => Reach::Nothing,
            G_LOAD | G_STORE => Reach::Nothing,
            G_MEMCPY | G_MEMMOVE | G_MEMSET => Reach::Place(self.block_at(func, inst, usize::from(!is_write))),
            _ => Reach::Anything,
        }
    }

    pub fn may_touch(&mut self, func: &Function, reach: &Reach, direction: Direction, place: &Place) -> bool {
        match reach {
            Reach::Nothing => false,
            _ if direction == Direction::Write && place.is_constant => false,
            Reach::Place(other) => self.may_overlap(place, other),
            Reach::Anything => !self.objects.is_hidden(place.object),
            Reach::Call(call) => self.call_may_touch(func, *call, direction, place.object),
        }
    }

    pub fn may_overlap(&mut self, first: &Place, second: &Place) -> bool {
        if first.base == second.base {
            let distance = second.offset.wrapping_sub(first.offset) as u64;
            return distance < first.size || distance.wrapping_neg() < second.size;
        }
        !self.objects.are_apart(first.object, second.object)
            && self.types.may_alias(&self.view.module().debug.metadata, first.tag, second.tag)
    }

    fn call_may_touch(&self, func: &Function, call: Inst, direction: Direction, object: Object) -> bool {
        let promises = func.call_data(call).map(|call| call.promises).unwrap_or_default();
        if !self.objects.is_hidden(object) && !promises.hints.contains(CallHints::ONLY_ARGUMENTS) {
            return true;
        }
        arguments(func, call).enumerate().any(|(position, argument)| {
            func.ty(argument).is_pointer()
                && !(direction == Direction::Write && promises.unwritten.contains(position))
                && !self.objects.are_apart(object, self.objects.of(func, self.view.module(), argument))
        })
    }

    /// Whether reading `place` cannot fault, wherever its address is known.
    pub fn is_readable(&self, func: &Function, place: &Place) -> bool {
        let size = match place.base {
            Base::Anchor(Anchor::Slot(slot)) => func.slots[slot.index()].size,
            Base::Anchor(Anchor::Symbol(symbol)) => match self.view.module().symbols.get(symbol.index()) {
                Some(data) if data.linkage != Linkage::ExternalWeak && !matches!(data.kind, SymbolKind::Reserved) => {
                    data.size.unwrap_or(0)
                }
                _ => 0,
            },
            Base::Value(reg) => self.objects.promises(func, reg).readable.into(),
            Base::Anchor(_) => 0,
        };
        u64::try_from(place.offset).is_ok_and(|start| start + place.size <= size)
    }
}
