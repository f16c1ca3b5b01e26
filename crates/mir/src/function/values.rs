//! Virtual registers and interned constants.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::{NIL, linked};
use crate::{Anchor, Constant, Function, Inst, LaneList, Opcode, Reg, RegClass, Slot, Type, low_mask, sign_extend};

#[derive(Clone, Copy)]
pub(super) struct ValueData {
    ty: Type,
    pub(super) def: u32,
    pub(super) use_count: u32,
    pub(super) first_use: u32,
    constant: u32,
}

impl ValueData {
    #[inline]
    pub(super) fn new(ty: Type) -> ValueData {
        ValueData { ty, def: NIL, use_count: 0, first_use: NIL, constant: NIL }
    }
}

#[inline(always)]
fn hash_of(ty: Type, constant: Constant) -> u64 {
    let mut hasher = FxHasher::default();
    ty.hash(&mut hasher);
    match constant {
        Constant::Bits(bits) => bits.hash(&mut hasher),
        Constant::Undef => {}
        Constant::Lanes(list) => list.hash(&mut hasher),
        Constant::Address(anchor, offset) => (anchor, offset).hash(&mut hasher),
    }
    hasher.finish()
}

fn hash_of_reg(values: &[ValueData], constants: &[Constant], reg: Reg) -> u64 {
    let value = &values[reg.index()];
    hash_of(value.ty, constants[value.constant as usize])
}

#[inline(always)]
fn push_constant(values: &mut Vec<ValueData>, constants: &mut Vec<Constant>, ty: Type, constant: Constant) -> Reg {
    values.push(ValueData { constant: constants.len() as u32, ..ValueData::new(ty) });
    constants.push(constant);
    Reg::new(values.len() - 1)
}

impl Function {
    /// One more than the highest register number.
    #[inline]
    pub fn reg_count(&self) -> usize {
        self.values.len()
    }

    #[inline]
    pub fn new_reg(&mut self, ty: Type) -> Reg {
        self.values.push(ValueData::new(ty));
        Reg::new(self.values.len() - 1)
    }

    #[inline]
    pub fn ty(&self, reg: Reg) -> Type {
        self.values[reg.index()].ty
    }

    /// The class of the registers that may hold a value, once it is selected.
    #[inline]
    pub fn class(&self, reg: Reg) -> RegClass {
        self.isa.class_of(self.ty(reg))
    }

    /// Changes the type of a virtual register.
    #[inline]
    pub fn set_ty(&mut self, reg: Reg, ty: Type) {
        debug_assert!(!self.is_constant(reg));
        self.values[reg.index()].ty = ty;
    }

    /// The instruction that defines a virtual register. Constants and physical registers have none.
    #[inline]
    pub fn def(&self, reg: Reg) -> Option<Inst> {
        linked(self.values[reg.index()].def, Inst)
    }

    /// The instruction that defines `reg`, if it has this opcode and a pattern may look into it.
    #[inline]
    pub fn def_with(&self, reg: Reg, opcode: Opcode) -> Option<Inst> {
        self.def(reg).filter(|&inst| self.opcode(inst) == opcode && !self.is_strict(inst))
    }

    #[inline]
    pub fn is_constant(&self, reg: Reg) -> bool {
        self.values[reg.index()].constant != NIL
    }

    #[inline]
    pub fn constant(&self, reg: Reg) -> Option<Constant> {
        self.constants.get(self.values[reg.index()].constant as usize).copied()
    }

    /// The bits of a scalar constant, or of each lane of a splat.
    #[inline]
    pub fn bits_of(&self, reg: Reg) -> Option<u128> {
        if let Constant::Bits(bits) = self.constant(reg)? { Some(bits) } else { None }
    }

    /// A scalar constant or splat, sign-extended, if it fits.
    #[inline]
    pub fn signed_of(&self, reg: Reg) -> Option<i64> {
        let value = &self.values[reg.index()];
        let &Constant::Bits(bits) = self.constants.get(value.constant as usize)? else { return None };
        let width = value.ty.lane_bits();
        if width <= 64 {
            return Some(((bits as i64) << (64 - width)) >> (64 - width));
        }
        sign_extend(bits, width).try_into().ok()
    }

    #[inline]
    pub fn address_of(&self, reg: Reg) -> Option<(Anchor, i32)> {
        match *self.constants.get(self.values[reg.index()].constant as usize)? {
            Constant::Address(anchor, offset) => Some((anchor, offset)),
            _ => None,
        }
    }

    #[inline]
    pub fn is_undef(&self, reg: Reg) -> bool {
        matches!(self.constant(reg), Some(Constant::Undef))
    }

    /// The one register that stands for `constant` in `ty`.
    #[inline]
    pub fn intern(&mut self, ty: Type, constant: Constant) -> Reg {
        // Each kind has its own function, which then gets the key in registers.
        match constant {
            Constant::Bits(bits) => self.intern_bits(ty, bits),
            Constant::Address(Anchor::Slot(slot), 0) if ty == Type::PTR => self.slot_address(slot),
            Constant::Address(anchor, offset) => self.intern_address(ty, anchor, offset),
            _ => self.intern_other(ty, constant),
        }
    }

    fn intern_bits(&mut self, ty: Type, bits: u128) -> Reg {
        self.intern_by_hash(ty, Constant::Bits(bits))
    }

    fn intern_address(&mut self, ty: Type, anchor: Anchor, offset: i32) -> Reg {
        let next = Reg::new(self.values.len());
        let reg = self.intern_by_hash(ty, Constant::Address(anchor, offset));
        if let Anchor::Slot(slot) = anchor
            && reg == next
        {
            self.addresses_within_slots.push((slot, reg));
        }
        reg
    }

    fn intern_other(&mut self, ty: Type, constant: Constant) -> Reg {
        self.intern_by_hash(ty, constant)
    }

    #[inline(always)]
    fn intern_by_hash(&mut self, ty: Type, constant: Constant) -> Reg {
        let (values, constants, hash) = (&mut self.values, &mut self.constants, hash_of(ty, constant));
        let is_same = |reg: &Reg| {
            let value = &values[reg.index()];
            value.ty == ty && constants[value.constant as usize] == constant
        };
        if let Some(&known) = self.interned.find(hash, is_same) {
            return known;
        }
        let reg = push_constant(values, constants, ty, constant);
        self.interned.insert_unique(hash, reg, |&reg| hash_of_reg(values, constants, reg));
        reg
    }

    pub(super) fn add_interned(&mut self, reg: Reg) {
        let hash = |&reg: &Reg| hash_of_reg(&self.values, &self.constants, reg);
        self.interned.insert_unique(hash(&reg), reg, hash);
    }

    fn slot_address(&mut self, slot: Slot) -> Reg {
        while self.slot_addresses.len() <= slot.index() {
            self.slot_addresses.push(Reg::NONE);
        }
        let known = &mut self.slot_addresses[slot.index()];
        if *known == Reg::NONE {
            let address = Constant::Address(Anchor::Slot(slot), 0);
            *known = push_constant(&mut self.values, &mut self.constants, Type::PTR, address);
        }
        *known
    }

    /// Each slot whose address has been asked for, with that constant.
    #[inline]
    pub fn slot_addresses(&self) -> impl Iterator<Item = (Slot, Reg)> + '_ {
        let all = self.slot_addresses.iter().enumerate();
        all.filter(|&(_, &reg)| reg != Reg::NONE).map(|(index, &reg)| (Slot::new(index), reg))
    }

    /// The other constants that point into a slot.
    #[inline]
    pub fn addresses_within_slots(&self) -> impl Iterator<Item = (Slot, Reg)> + '_ {
        self.addresses_within_slots.iter().copied()
    }

    /// The constant or splat with the low bits of `bits`. Lanes are at most 128 bits wide.
    #[inline]
    pub fn const_bits(&mut self, ty: Type, bits: u128) -> Reg {
        debug_assert!(ty.lane_bits() <= 128);
        self.intern(ty, Constant::Bits(bits & low_mask(ty.lane_bits())))
    }

    /// The constant or splat `value`, sign-extended or truncated to `ty`.
    #[inline]
    pub fn const_int(&mut self, ty: Type, value: i64) -> Reg {
        self.const_bits(ty, value as u128)
    }

    pub fn undef(&mut self, ty: Type) -> Reg {
        self.intern(ty, Constant::Undef)
    }

    #[inline]
    pub fn const_address(&mut self, anchor: Anchor, offset: i32) -> Reg {
        self.intern(Type::PTR, Constant::Address(anchor, offset))
    }

    /// The vector of these scalars, if each is `Bits` or `Undef`. Equal lanes give a splat.
    pub fn const_vector(&mut self, lanes: &[Reg]) -> Option<Reg> {
        if !lanes.iter().all(|&lane| matches!(self.constant(lane), Some(Constant::Bits(_) | Constant::Undef))) {
            return None;
        }
        let first = *lanes.first()?;
        let constant = if lanes.iter().all(|&lane| lane == first) {
            self.constant(first)?
        } else {
            Constant::Lanes(*self.interned_lanes.entry(lanes.into()).or_insert_with(|| {
                self.lane_lists.push(lanes.into());
                LaneList::new(self.lane_lists.len() - 1)
            }))
        };
        Some(self.intern(self.ty(first).with_lanes(lanes.len() as u32), constant))
    }

    pub fn lanes(&self, list: LaneList) -> &[Reg] {
        &self.lane_lists[list.index()]
    }

    /// One lane of a constant vector.
    pub fn const_lane(&mut self, vector: Reg, lane: u32) -> Option<Reg> {
        match self.constant(vector)? {
            Constant::Lanes(list) => self.lanes(list).get(lane as usize).copied(),
            same => Some(self.intern(self.ty(vector).element(), same)),
        }
    }

    /// A constant as it lies in memory, with zeros for undefined lanes. An address has no bytes yet.
    pub fn const_bytes(&self, reg: Reg) -> Option<Vec<u8>> {
        let (ty, constant) = (self.ty(reg), self.constant(reg)?);
        let width = ty.lane_bits() as usize;
        let mut bytes = vec![0; ty.bytes() as usize];
        for lane in 0..ty.lanes() as usize {
            let bits = match constant {
                Constant::Bits(bits) => bits,
                Constant::Undef => 0,
                Constant::Lanes(list) => self.bits_of(self.lanes(list)[lane]).unwrap_or(0),
                Constant::Address(..) => return None,
            };
            for bit in (0..width.min(128)).filter(|bit| bits >> bit & 1 != 0) {
                bytes[(lane * width + bit) / 8] |= 1 << ((lane * width + bit) % 8);
            }
        }
        Some(bytes)
    }
}
