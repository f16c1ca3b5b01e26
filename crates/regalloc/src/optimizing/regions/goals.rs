//! What a region can be made for, and which parts of a range allow it.

use gisel_mir::PhysReg;

use super::bundles::BlockEnds;
use super::elimination::{Costs, GOALS};
use crate::optimizing::program::Span;
use crate::optimizing::timeline::{Group, Plane};

/// How many of the most promising registers get a cut computed.
pub(super) const CANDIDATES: usize = 3;
/// The graph's goals are the candidates, and then from here the core, without and with avoiding calls.
pub(super) const FIRST_CORE: usize = CANDIDATES;

/// What a region is made for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Goal {
    Register(PhysReg),
    Core { avoids_calls: bool },
}

#[derive(Clone, Copy, Default)]
pub(super) struct Part {
    /// Of the range's group.
    pub free: u32,
    pub has_call: bool,
}

impl Part {
    #[inline]
    pub fn allows(self, goal: Goal) -> bool {
        match goal {
            Goal::Register(reg) => self.free & Group::bit(reg) != 0,
            Goal::Core { avoids_calls } => !(avoids_calls && self.has_call),
        }
    }
}

/// [`Part::allows`] for all goals at once.
pub(super) struct Demands {
    /// By goal, the register that has to be free, and ones if there must be no call.
    regs: [u32; GOALS],
    no_call: [u32; GOALS],
}

impl Demands {
    pub fn new(candidates: [Option<PhysReg>; CANDIDATES]) -> Demands {
        Demands {
            regs: std::array::from_fn(|goal| candidates.get(goal).copied().flatten().map_or(0, Group::bit)),
            no_call: std::array::from_fn(|goal| if goal == FIRST_CORE + 1 { u32::MAX } else { 0 }),
        }
    }

    /// `allowed` for the goals that `part` allows, and `barred` for the others.
    #[inline(always)]
    pub fn cost(&self, part: Part, allowed: f32, barred: f32) -> Costs {
        let mut costs = Costs::default();
        for (goal, cost) in costs.0.iter_mut().enumerate() {
            let unmet = self.regs[goal] & !part.free | self.no_call[goal] & u32::from(part.has_call);
            let mask = u32::from(unmet == 0).wrapping_neg();
            *cost = f32::from_bits(allowed.to_bits() & mask | barred.to_bits() & !mask);
        }
        costs
    }
}

/// The registers that a range may have. Of a class that is in several groups, a region can have those of the first.
pub(super) struct Room<'a> {
    pub taken: &'a Plane,
    pub usable: u32,
    /// Those that keep all of the value through a call.
    pub usable_across_calls: u32,
}

impl Room<'_> {
    #[inline]
    pub fn part(&self, span: Span, has_call: bool) -> Part {
        Part { free: self.taken.free(self.usable_if(has_call), span), has_call }
    }

    #[inline]
    fn usable_if(&self, has_call: bool) -> u32 {
        if has_call { self.usable_across_calls } else { self.usable }
    }

    #[inline]
    pub fn at_entry(&self, block: &BlockEnds) -> Part {
        Part { free: self.usable & !self.taken.at(block.points.start), has_call: false }
    }

    #[inline]
    pub fn at_exit(&self, block: &BlockEnds) -> Part {
        let taken = self.taken.at(block.points.end - 2) | self.taken.at(block.points.end - 1);
        Part { free: self.usable_if(block.ends_with_call) & !taken, has_call: block.ends_with_call }
    }
}
