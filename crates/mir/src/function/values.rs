//! Virtual registers and interned constants.

use super::{NIL, linked};
use crate::{Anchor, Constant, Function, Inst, LaneList, Opcode, Reg, RegClass, Type, low_mask, sign_extend};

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
        let (bits, width) = (self.bits_of(reg)?, self.ty(reg).lane_bits());
        if width <= 64 {
            return Some(((bits as i64) << (64 - width)) >> (64 - width));
        }
        sign_extend(bits, width).try_into().ok()
    }

    #[inline]
    pub fn address_of(&self, reg: Reg) -> Option<(Anchor, i32)> {
        if let Constant::Address(anchor, offset) = self.constant(reg)? { Some((anchor, offset)) } else { None }
    }

    #[inline]
    pub fn is_undef(&self, reg: Reg) -> bool {
        matches!(self.constant(reg), Some(Constant::Undef))
    }

    /// The one register that stands for `constant` in `ty`.
    pub fn intern(&mut self, ty: Type, constant: Constant) -> Reg {
        *self.interned.entry((ty, constant)).or_insert_with(|| {
            self.values.push(ValueData { constant: self.constants.len() as u32, ..ValueData::new(ty) });
            self.constants.push(constant);
            Reg::new(self.values.len() - 1)
        })
    }

    /// Every constant with its register, in no useful order.
    #[inline]
    pub fn interned(&self) -> impl Iterator<Item = (Constant, Reg)> + '_ {
        self.interned.iter().map(|(&(_, constant), &reg)| (constant, reg))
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
