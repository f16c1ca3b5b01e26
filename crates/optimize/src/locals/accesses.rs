//! Which instructions touch each local, and whether that is all that its address is used for.

use gisel_mir::analysis::refill;
use gisel_mir::op::*;
use gisel_mir::{Anchor, Function, Inst, Operand, Reg, Slot, SlotData, Type};

use crate::edit::{all_insts, is_plain, slot_address};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Unused,
    /// It is only loaded and stored, from its start and in this type.
    Whole(Type),
    /// Each access is of known bytes.
    Parts,
    Escaped,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Load(Type),
    Store(Type),
    CopyTo,
    CopyFrom,
    Fill,
    Marker,
}

#[derive(Clone, Copy)]
pub struct Access {
    pub inst: Inst,
    pub kind: Kind,
    pub start: u32,
    pub end: u32,
}

impl Access {
    /// What `inst` does through the address at `index`, if it stays within known bytes of a local.
    pub fn of(func: &Function, inst: Inst, index: usize) -> Option<Access> {
        let address = func.operand(inst, index).as_reg()?;
        let (slot, offset) = slot_address(func, address).filter(|_| func.ty(address) == Type::PTR)?;
        let length = || u32::try_from(func.bits_of(func.reg(inst, 2))?).ok();
        let value_type =
            || Some(func.ty(func.reg(inst, 0))).filter(|ty| func.mem(inst).is_some_and(|it| it.bits == ty.bits()));
        let (kind, bytes) = match (func.opcode(inst), index) {
            (G_LOAD, 1) => value_type().map(|ty| (Kind::Load(ty), ty.bytes()))?,
            (G_STORE, 1) => value_type().map(|ty| (Kind::Store(ty), ty.bytes()))?,
            (G_MEMCPY | G_MEMMOVE, _)
                if slot_address(func, func.reg(inst, 1 - index.min(1))).is_some_and(|it| it.0 == slot) =>
            {
                return None;
            }
            (G_MEMCPY | G_MEMMOVE, 0) => (Kind::CopyTo, length()?),
            (G_MEMCPY | G_MEMMOVE, 1) => (Kind::CopyFrom, length()?),
            (G_MEMSET, 0) => (Kind::Fill, func.bits_of(func.reg(inst, 1)).and(length())?),
            (G_LIFETIME_START | G_LIFETIME_END, 0) if offset == 0 => (Kind::Marker, 0),
            _ => return None,
        };
        let start = u32::try_from(offset).ok()?;
        let end =
            start.checked_add(bytes).filter(|&end| u64::from(end) <= func.slots[slot.index()].size.min(1 << 30))?;
        is_plain(func, inst).then_some(Access { inst, kind, start, end })
    }
}

#[derive(Default)]
pub struct Accesses {
    shapes: Vec<Shape>,
    /// By slot. Those of one block are together and in order, until one is added.
    insts: Vec<Vec<Inst>>,
}

impl Accesses {
    pub fn find(&mut self, func: &Function) {
        refill(&mut self.shapes, func.slots.len(), Shape::Unused);
        self.insts.resize_with(self.insts.len().max(func.slots.len()), Vec::new);
        for (index, slot) in func.slots.iter().enumerate() {
            self.insts[index].clear();
            if !slot.is_local() {
                self.shapes[index] = Shape::Escaped;
            }
        }
        all_insts(func).for_each(|inst| self.add(func, inst));
    }

    /// Whether a search would find nothing to do, as in most optimised code. It looks only at uses of addresses.
    pub fn all_escape(&mut self, func: &mut Function) -> bool {
        func.track_users();
        self.shapes.clear();
        let is_open = |slot: &SlotData| slot.is_local() && slot.size != 0;
        self.shapes.extend(func.slots.iter().map(|slot| if is_open(slot) { Shape::Unused } else { Shape::Escaped }));
        for reg in (0..func.reg_count()).map(Reg::new) {
            if let Some((Anchor::Slot(slot), _)) = func.address_of(reg)
                && self.shapes[slot.index()] != Shape::Escaped
                && func.users(reg).any(|(user, index)| Access::of(func, user, index).is_none())
            {
                self.shapes[slot.index()] = Shape::Escaped;
            }
        }
        self.shapes.iter().all(|&shape| shape == Shape::Escaped)
    }

    /// Slots that are newer than the search are left out.
    #[inline(always)]
    pub fn add(&mut self, func: &Function, inst: Inst) {
        for (operand, index) in func.inputs(inst).iter().zip(func.def_count(inst)..) {
            let anchor = match *operand {
                Operand::Reg(reg, _) => func.address_of(reg).map(|address| address.0),
                Operand::Address { anchor, .. } => Some(anchor),
                _ => None,
            };
            if let Some(Anchor::Slot(slot)) = anchor
                && self.shapes.get(slot.index()).is_some_and(|&shape| shape != Shape::Escaped)
            {
                self.note(slot, Access::of(func, inst, index));
            }
        }
    }

    fn note(&mut self, slot: Slot, access: Option<Access>) {
        let shape = &mut self.shapes[slot.index()];
        let Some(access) = access else { return *shape = Shape::Escaped };
        *shape = match access.kind {
            Kind::Marker => *shape,
            Kind::Load(ty) | Kind::Store(ty)
                if access.start == 0 && [Shape::Unused, Shape::Whole(ty)].contains(shape) =>
            {
                Shape::Whole(ty)
            }
            _ => Shape::Parts,
        };
        self.insts[slot.index()].push(access.inst);
    }

    pub fn shape(&self, slot: Slot) -> Shape {
        self.shapes.get(slot.index()).copied().unwrap_or(Shape::Escaped)
    }

    pub fn of(&self, slot: Slot) -> &[Inst] {
        &self.insts[slot.index()]
    }
}

/// After `longjmp`, a local has what was last stored, and a value what it had at `setjmp`. The two are the same for a
/// local that is set once, at the start.
pub fn survives_second_return(func: &Function, accesses: &[Inst]) -> bool {
    let mut stores = accesses.iter().filter(|&&inst| func.opcode(inst) == G_STORE);
    let is_argument = |&store: &Inst| func.def_with(func.reg(store, 0), G_ARGUMENTS).is_some();
    !func.frame.calls_returns_twice
        || stores.next().is_some_and(|store| is_argument(store) && func.block_of(*store) == func.entry())
            && stores.next().is_none()
}
