//! At `-O0`, the busiest slots each get a register for the whole function.
//!
//! The fast allocator leaves many registers untouched, since it keeps nothing in them between blocks. Before
//! legalization, [`Pinning::promote_locals`] makes spill slots of the locals that are worth one. After allocation,
//! [`Pinning::pin_slots`] hands the untouched registers to spill slots, the allocator's own among them.

mod copies;
mod heat;
mod locals;
mod slots;

use gisel_mir::{Inst, Slot};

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

#[derive(Default)]
pub struct Pinning {
    heat: heat::Heat,
    accesses: Vec<(Inst, Slot)>,
    /// The slots that could have a register, with their weights.
    candidates: Vec<(u32, Slot)>,
    locals: Vec<locals::Local>,
    slots: Vec<slots::SpillSlot>,
    /// The copies that stand for the spills and reloads of slots with a register.
    spills: Vec<Inst>,
    reloads: Vec<Inst>,
}

impl Pinning {
    fn sort_candidates(&mut self) {
        self.candidates.sort_unstable_by_key(|&(weight, slot)| (std::cmp::Reverse(weight), slot));
    }
}
