//! At `-O0`, the busiest slots each get a register for the whole function.
//!
//! The fast allocator leaves many registers untouched, since it keeps nothing in them between blocks. Before
//! legalization, [`Pinning::promote_locals`] makes spill slots of the locals that are worth one. After allocation,
//! [`Pinning::pin_slots`] hands the untouched registers to spill slots, the allocator's own among them.

mod copies;
mod heat;
mod locals;
mod slots;

use gisel_mir::{Inst, PhysReg, Slot};

/// A slot must be accessed this often, by estimate, to repay the saving and restoring of a register.
const SAVING_COST: u32 = 4;

#[derive(Clone, Copy, Default)]
struct Usage {
    /// The accesses that were seen, and how often they are thought to run.
    count: u32,
    weight: u32,
    is_barred: bool,
}

impl Usage {
    fn add(&mut self, weight: u32) {
        (self.count, self.weight) = (self.count + 1, self.weight.saturating_add(weight));
    }
}

/// A local or a slot that could have a register, by its index. The busiest sort first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate(u64);

impl Candidate {
    fn new(weight: u32, index: usize) -> Candidate {
        Candidate(u64::from(!weight) << 32 | index as u64)
    }

    fn weight(self) -> u32 {
        !(self.0 >> 32) as u32
    }

    fn index(self) -> usize {
        self.0 as u32 as usize
    }
}

#[derive(Default)]
pub struct Pinning {
    heat: heat::Heat,
    accesses: Vec<(Inst, Slot)>,
    candidates: Vec<Candidate>,
    locals: Vec<locals::Local>,
    /// By slot, whether it has to stay in memory whatever its accesses are.
    is_bound: Vec<bool>,
    /// By value, the index of the local whose address it is.
    local_at: Vec<u32>,
    /// Each with such an index.
    local_accesses: Vec<(Inst, u32)>,
    slots: Vec<slots::SpillSlot>,
    /// Those of the slots with a register.
    spills: Vec<Inst>,
    reloads: Vec<(Inst, Slot, PhysReg)>,
}
