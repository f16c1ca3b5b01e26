//! Registers. There are no sub-registers: one number stands for a whole hardware register, and an instruction's
//! operand class says how much of it is used.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

crate::index_types! {
    /// A value: a physical register, a virtual register or an interned constant.
    pub struct Reg;
}

impl Reg {
    /// Numbers below this are physical.
    pub const FIRST_VIRTUAL: u32 = 128;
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

/// The kinds of value that generic code, C's conventions and inline assembly tell apart. Register allocation
/// goes by [`crate::RegClass`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Bank {
    /// Integers and pointers.
    General,
    /// Floats and vectors.
    Float,
    /// [`crate::Type::MASK`], which no convention passes.
    Mask,
}

/// A hardware register. Those from [`RegSet::CAPACITY`] on are special, such as a zero register.
///
/// A target with inline assembly numbers its general registers from 0, its float registers from 32 and its masks from
/// 64.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PhysReg(pub u8);

impl PhysReg {
    /// The condition flags, on a target that has them.
    pub const FLAGS: PhysReg = PhysReg(Reg::NONE.0 as u8 - 1);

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
        match self.0 / 32 {
            1 => Bank::Float,
            2 => Bank::Mask,
            _ => Bank::General,
        }
    }

    #[inline]
    pub const fn reg(self) -> Reg {
        Reg(self.0 as u32)
    }
}

/// A set of registers. It never holds a special one.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct RegSet(u128);

/// A load costs less than a shift of 128 bits.
static SINGLES: [RegSet; 256] = {
    let (mut singles, mut index) = ([RegSet::EMPTY; 256], 0);
    while index < RegSet::CAPACITY {
        singles[index] = RegSet(1 << index);
        index += 1;
    }
    singles
};

impl RegSet {
    /// As many as an operand has bits for.
    pub const CAPACITY: usize = 120;
    pub const EMPTY: RegSet = RegSet(0);

    pub const fn of(mut regs: &[PhysReg]) -> RegSet {
        let mut set = RegSet::EMPTY;
        while let [first, rest @ ..] = regs {
            (set, regs) = (set.union(RegSet::single(*first)), rest);
        }
        set
    }

    #[inline]
    pub const fn single(reg: PhysReg) -> RegSet {
        SINGLES[reg.index()]
    }

    /// From `first` to `last`, both included.
    pub const fn run(first: PhysReg, last: PhysReg) -> RegSet {
        RegSet((2 << last.0) - (1 << first.0))
    }

    /// As the bits of the first 64 registers, and those of the rest.
    #[inline]
    pub const fn words(self) -> [u64; 2] {
        [self.0 as u64, (self.0 >> 64) as u64]
    }

    #[inline]
    pub const fn from_words([low, high]: [u64; 2]) -> RegSet {
        RegSet(low as u128 | (high as u128) << 64)
    }

    #[inline]
    pub const fn union(self, other: RegSet) -> RegSet {
        RegSet(self.0 | other.0)
    }

    #[inline]
    pub const fn without(self, other: RegSet) -> RegSet {
        RegSet(self.0 & !other.0)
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
    pub const fn has_several(self) -> bool {
        self.0 & self.0.wrapping_sub(1) != 0
    }

    #[inline]
    pub const fn first(self) -> Option<PhysReg> {
        match self.words() {
            [0, 0] => None,
            [0, high] => Some(PhysReg(64 + high.trailing_zeros() as u8)),
            [low, _] => Some(PhysReg(low.trailing_zeros() as u8)),
        }
    }

    /// The members, in rising order.
    #[inline]
    pub fn iter(mut self) -> impl Iterator<Item = PhysReg> + Clone {
        std::iter::from_fn(move || self.first().inspect(|_| self.0 &= self.0 - 1))
    }
}

/// A [`RegSet`] as an operand holds it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct PackedRegSet([u8; RegSet::CAPACITY / 8]);

impl PackedRegSet {
    #[inline]
    pub fn new(set: RegSet) -> PackedRegSet {
        let [bytes @ .., _] = set.0.to_le_bytes();
        PackedRegSet(bytes)
    }

    #[inline]
    pub fn get(self) -> RegSet {
        let mut bytes = [0; 16];
        bytes[..self.0.len()].copy_from_slice(&self.0);
        RegSet(u128::from_le_bytes(bytes))
    }
}

impl FromIterator<PhysReg> for RegSet {
    fn from_iter<I: IntoIterator<Item = PhysReg>>(regs: I) -> RegSet {
        regs.into_iter().fold(RegSet::EMPTY, |set, reg| set | RegSet::single(reg))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sets_hold_every_ordinary_register_and_no_special_one() {
        let regs = [PhysReg(0), PhysReg(63), PhysReg(64), PhysReg(119)];
        let set = RegSet::of(&regs) | RegSet::single(PhysReg::FLAGS);
        assert_eq!(set.iter().collect::<Vec<_>>(), regs);
        assert_eq!(PackedRegSet::new(set).get(), set);
        assert_eq!(RegSet::run(PhysReg(63), PhysReg(64)), RegSet::of(&regs[1..3]));
    }
}
