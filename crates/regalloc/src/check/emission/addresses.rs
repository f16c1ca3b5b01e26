//! Which registers hold known numbers, or addresses at a known distance from the stack pointer.

use gisel_mir::PhysReg;
use gisel_mir::machine::{Step, Sum};
use smallvec::SmallVec;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Origin {
    /// The address is a plain number.
    Zero,
    /// What the first known register held.
    Start,
    /// What the stack pointer became when it was aligned.
    Aligned,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Address {
    pub origin: Origin,
    pub offset: i64,
}

impl Address {
    pub const START: Address = Address { origin: Origin::Start, offset: 0 };

    pub fn plus(self, bytes: i64) -> Address {
        Address { offset: self.offset.wrapping_add(bytes), ..self }
    }
}

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Addresses(SmallVec<[(PhysReg, Address); 4]>);

impl Addresses {
    pub fn starting_at(reg: PhysReg) -> Addresses {
        Addresses([(reg, Address::START)].into_iter().collect())
    }

    pub fn of(&self, reg: PhysReg) -> Option<Address> {
        self.0.iter().find(|known| known.0 == reg).map(|known| known.1)
    }

    fn number_in(&self, reg: PhysReg) -> Option<i64> {
        self.of(reg).filter(|value| value.origin == Origin::Zero).map(|value| value.offset)
    }

    pub fn sum(&self, sum: Sum) -> Option<Address> {
        let base = sum.base.map_or(Some(Address { origin: Origin::Zero, offset: 0 }), |base| self.of(base))?;
        let index = sum.index.map_or(Some(0), |index| self.number_in(index))?;
        Some(base.plus(index.wrapping_mul(sum.scale.into())).plus(sum.offset))
    }

    pub fn apply(&mut self, step: Step) {
        let Some(to) = step.written() else { return };
        let value = match step {
            Step::Copy { from, bytes: 8.., .. } => self.of(from),
            Step::Add { sum, .. } => self.sum(sum),
            Step::AlignDown { from, .. } if self.of(from).is_some_and(|value| value.origin == Origin::Start) => {
                Some(Address { origin: Origin::Aligned, offset: 0 })
            }
            Step::Insert { bits, mask, .. } => {
                self.number_in(to).map(|old| Address { origin: Origin::Zero, offset: old & !mask | bits })
            }
            _ => None,
        };
        self.retain(|reg, _| reg != to);
        self.0.extend(value.map(|value| (to, value)));
    }

    pub fn retain(&mut self, keep: impl Fn(PhysReg, Address) -> bool) {
        self.0.retain(|&mut (reg, value)| keep(reg, value));
    }
}
