//! Registers. There are no sub-registers: one number stands for a whole hardware register, and an instruction's
//! operand class says how much of it is used.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

crate::index_types! {
    /// A value: a physical register, a virtual register or an interned constant.
    pub struct Reg;
}

impl Reg {
    /// Numbers below this are physical.
    pub const FIRST_VIRTUAL: u32 = 72;
    /// An absent register, such as the index of an address that has none.
    pub const NONE: Reg = Reg(Self::FIRST_VIRTUAL - 1);

    #[inline]
    pub const fn is_physical(self) -> bool {
        self.0 < Self::FIRST_VIRTUAL
    }

    #[inline]
    pub const fn physical(self) -> Option<PhysReg> {
        if self.is_physical() { Some(PhysReg(self.0 as u8)) } else { None }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Bank {
    /// Integers and pointers.
    General,
    /// Floats and vectors.
    Float,
}

/// A hardware register: 0 to 31 are general, 32 to 63 float, and 64 to 70 special, such as a zero register.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PhysReg(pub u8);

impl PhysReg {
    #[inline]
    pub const fn new(bank: Bank, number: u8) -> PhysReg {
        PhysReg(bank as u8 * 32 + number)
    }

    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// The number within the bank, which is how instructions encode it.
    #[inline]
    pub const fn number(self) -> u8 {
        self.0 % 32
    }

    #[inline]
    pub const fn bank(self) -> Bank {
        if self.0 & 32 == 0 { Bank::General } else { Bank::Float }
    }

    #[inline]
    pub const fn reg(self) -> Reg {
        Reg(self.0 as u32)
    }
}

/// A set of general and float registers. It never holds a special one.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct RegSet(pub u64);

impl RegSet {
    pub const EMPTY: RegSet = RegSet(0);

    pub const fn of(regs: &[PhysReg]) -> RegSet {
        match regs {
            [] => RegSet::EMPTY,
            [first, rest @ ..] => RegSet(RegSet::single(*first).0 | RegSet::of(rest).0),
        }
    }

    #[inline]
    pub const fn single(reg: PhysReg) -> RegSet {
        RegSet(1u64.unbounded_shl(reg.0 as u32))
    }

    #[inline]
    pub const fn bank(bank: Bank) -> RegSet {
        RegSet((u32::MAX as u64) << (bank as u32 * 32))
    }

    #[inline]
    pub const fn contains(self, reg: PhysReg) -> bool {
        self.0 & RegSet::single(reg).0 != 0
    }

    #[inline]
    pub fn insert(&mut self, reg: PhysReg) {
        self.0 |= RegSet::single(reg).0;
    }

    #[inline]
    pub fn remove(&mut self, reg: PhysReg) {
        self.0 &= !RegSet::single(reg).0;
    }

    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub const fn len(self) -> u32 {
        self.0.count_ones()
    }

    #[inline]
    pub const fn first(self) -> Option<PhysReg> {
        if self.is_empty() { None } else { Some(PhysReg(self.0.trailing_zeros() as u8)) }
    }

    /// The members, in rising order.
    #[inline]
    pub fn iter(mut self) -> impl Iterator<Item = PhysReg> + Clone {
        std::iter::from_fn(move || self.first().inspect(|_| self.0 &= self.0 - 1))
    }
}

impl BitOr for RegSet {
    type Output = RegSet;
    #[inline]
    fn bitor(self, other: RegSet) -> RegSet {
        RegSet(self.0 | other.0)
    }
}

impl BitOrAssign for RegSet {
    #[inline]
    fn bitor_assign(&mut self, other: RegSet) {
        self.0 |= other.0;
    }
}

impl BitAnd for RegSet {
    type Output = RegSet;
    #[inline]
    fn bitand(self, other: RegSet) -> RegSet {
        RegSet(self.0 & other.0)
    }
}

impl Sub for RegSet {
    type Output = RegSet;
    #[inline]
    fn sub(self, other: RegSet) -> RegSet {
        RegSet(self.0 & !other.0)
    }
}
