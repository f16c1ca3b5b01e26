//! The one check that every move, merge or resizing of a memory access has to pass.

use gisel_mir::op::*;
use gisel_mir::{Align, Anchor, Function, Inst, MemAccess, Opcode, Operand, Props, Reg, Slot, Type, low_mask};

use crate::Preference;
use crate::queries::LONGEST_WALK;
use crate::rewriter::Rewriter;

/// Bytes at a constant distance from a base.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Location {
    base: Base,
    pub offset: i64,
    pub bytes: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Base {
    Anchor(Anchor),
    Value(Reg),
}

impl Location {
    /// What a plain or extending load or a store touches, if that is whole bytes.
    pub fn of(func: &Function, inst: Inst) -> Option<Location> {
        const LONGEST_CHAIN: usize = 4;
        let access =
            func.mem(inst).filter(|_| matches!(func.opcode(inst), G_LOAD | G_SEXTLOAD | G_ZEXTLOAD | G_STORE))?;
        let (mut pointer, mut offset) = (func.reg(inst, 1), 0i64);
        for _ in 0..LONGEST_CHAIN {
            let Some(sum) = func.def_with(pointer, G_PTR_ADD) else { break };
            let Some(step) = func.signed_of(func.reg(sum, 2)) else { break };
            (pointer, offset) = (func.reg(sum, 1), offset.checked_add(step)?);
        }
        let (base, start) = func.address_of(pointer).map_or((Base::Value(pointer), 0), |at| (Base::Anchor(at.0), at.1));
        // Offsets this small neither overflow below nor wrap around the address space.
        let offset = i64::from(i32::try_from(offset).ok()?) + i64::from(start);
        (access.bits > 0 && access.bits.is_multiple_of(8)).then_some(Location { base, offset, bytes: access.bytes() })
    }

    pub fn part(self, offset: u32, bytes: u32) -> Location {
        Location { offset: self.offset + i64::from(offset), bytes, ..self }
    }

    /// How far this lies past `other`, if that is known.
    pub fn distance_from(self, other: Location) -> Option<i64> {
        (self.base == other.base).then_some(self.offset - other.offset)
    }

    fn may_overlap(self, other: Location, func: &Function) -> bool {
        let is_local = |slot: Slot| func.slots[slot.index()].is_local();
        match (self.distance_from(other), self.base, other.base) {
            (Some(distance), ..) => distance < other.bytes.into() && -distance < self.bytes.into(),
            // Two symbols may be aliases, but nothing else names a local slot.
            (_, Base::Anchor(Anchor::Slot(slot)), Base::Anchor(_))
            | (_, Base::Anchor(_), Base::Anchor(Anchor::Slot(slot))) => !is_local(slot),
            _ => true,
        }
    }
}

/// What a rule wants to do to memory accesses.
pub enum Change<'a> {
    /// Loads, or stores, become one access of `location`, just before `at`.
    Join { accesses: &'a [Inst], location: Location, at: Inst },
    /// What an instruction reads and writes is accessed in several pieces or not at all, in the same place.
    Dissolve(Inst),
}

impl Rewriter<'_> {
    /// Whether `change` keeps every volatile and atomic access as it is, touches no new byte, writes all the old ones,
    /// and passes nothing that could tell.
    pub(super) fn is_safe(&self, change: Change) -> bool {
        let func = &*self.func;
        let is_plain =
            |inst| func.inputs(inst).iter().all(|it| !matches!(it, Operand::Mem(access) if !access.is_plain()));
        match change {
            Change::Dissolve(inst) => func.mem(inst).is_some() && is_plain(inst),
            Change::Join { accesses, location, at } if accesses == [at] && Location::of(func, at) == Some(location) => {
                func.mem(at).is_some_and(|access| !access.is_atomic())
            }
            Change::Join { accesses, location, at } => {
                accesses.iter().all(|&inst| is_plain(inst) && can_sink(func, inst, at, accesses))
                    && covers(func, accesses, location) == Some(true)
            }
        }
    }

    /// Whether one access of `ty` with this alignment is worth making.
    pub(super) fn is_fast_access(&self, ty: Type, align: Align) -> bool {
        align.bytes() >= ty.bytes().into() || self.prefers(Preference::UnalignedAccess, ty)
    }

    /// Whether a load or store of `value` may be made now, with `bits` in memory.
    pub(super) fn can_access(&self, opcode: Opcode, value: Type, bits: u32) -> bool {
        let memory = if bits == value.bits() { value } else { value.with_int_lanes(bits / value.lanes()) };
        let is_ordinary = !value.is_vector() && value.bits() <= 64 && matches!(bits, 8 | 16 | 32 | 64);
        self.is_before_legalization() && is_ordinary || self.legality.is_legal(opcode, value, memory)
    }
}

/// Whether the accesses touch all of `location`, and stores touch nothing else and nothing twice.
fn covers(func: &Function, accesses: &[Inst], location: Location) -> Option<bool> {
    let (mut touched, mut total) = (0, 0);
    for &inst in accesses {
        let old = Location::of(func, inst)?;
        let start = old.distance_from(location)?;
        let clamp = |position: i64| low_mask(position.clamp(0, location.bytes.into()) as u32);
        touched |= clamp(start + i64::from(old.bytes)) & !clamp(start);
        total += old.bytes;
    }
    let writes = accesses.iter().any(|&inst| func.is(inst, Props::STORES));
    Some(location.bytes <= 128 && touched == low_mask(location.bytes) && (!writes || total == location.bytes))
}

/// Whether `access` can move down its block to `at`, together with its `companions`.
fn can_sink(func: &Function, access: Inst, at: Inst, companions: &[Inst]) -> bool {
    let Some(own) = Location::of(func, access) else { return false };
    let conflicts = if func.is(access, Props::STORES) { Props::LOADS | Props::STORES } else { Props::STORES };
    let blocks = |inst: Inst| {
        let is_ordered =
            func.is(inst, Props::LOADS | Props::STORES) && !func.mem(inst).is_some_and(MemAccess::is_plain);
        let overlaps = || Location::of(func, inst).is_none_or(|other| own.may_overlap(other, func));
        func.is(inst, Props::SIDE_EFFECTS) || is_ordered || func.is(inst, conflicts) && overlaps()
    };
    let mut path = std::iter::successors(Some(access), |&inst| func.next(inst)).take(LONGEST_WALK);
    path.find(|&inst| inst == at || !companions.contains(&inst) && blocks(inst)) == Some(at)
}
