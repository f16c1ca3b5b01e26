//! Gives the registers that the fast allocator never wrote to the busiest spill slots.

use gisel_mir::analysis::refill;
use gisel_mir::op::*;
use gisel_mir::{Align, Anchor, Function, Inst, Isa, Operand, PhysReg, RegClass, RegSet, Slot, SlotKind, operands};

use super::{Pinning, SAVING_COST, Usage, copies};
use crate::RegisterFile;

#[derive(Clone, Copy, Default)]
pub(super) struct SpillSlot {
    usage: Usage,
    /// The class of its last access. The allocator may reuse a slot for a value of another class.
    class: Option<RegClass>,
    home: Option<PhysReg>,
}

impl Pinning {
    /// For the fast allocator's code only, where no register holds a value from one block to the next.
    pub fn pin_slots(&mut self, func: &mut Function, file: &RegisterFile) {
        let (working, free) = (file.allocatable & func.frame.written, file.near() - func.frame.written);
        if func.frame.calls_returns_twice || !func.slots.iter().any(|slot| slot.kind == SlotKind::Spill) {
            return;
        }
        self.find_transfers(func);
        self.assign(func, free, file.callee_saved);
        self.spills.clear();
        self.reloads.clear();
        for &(inst, slot) in &self.accesses {
            let Some(home) = self.slots[slot.index()].home else { continue };
            let (reg, bytes) = (func.reg(inst, 0), func.slots[slot.index()].size as i64);
            let (to, from, list) = if func.opcode(inst) == SPILL {
                (home.reg(), reg, &mut self.spills)
            } else {
                (reg, home.reg(), &mut self.reloads)
            };
            func.rewrite(inst, COPY, 1, operands![to, from, bytes]);
            list.push(inst);
        }
        self.reloads.iter().for_each(|&copy| copies::read_in_place(func, copy));
        self.spills.iter().for_each(|&copy| copies::write_in_place(func, copy, working));
        for (slot, _) in func.slots.iter_mut().zip(&self.slots).filter(|(_, state)| state.home.is_some()) {
            (slot.size, slot.align) = (0, Align::ONE);
        }
    }

    fn find_transfers(&mut self, func: &Function) {
        self.heat.compute(func);
        self.accesses.clear();
        refill(&mut self.slots, func.slots.len(), SpillSlot::default());
        for inst in (0..func.inst_count()).map(Inst::new) {
            if matches!(func.opcode(inst), SPILL | RELOAD)
                && !func.is_erased(inst)
                && let &[Operand::Reg(reg, _), Operand::Address { anchor: Anchor::Slot(slot), .. }] =
                    func.operands(inst)
            {
                let (state, class) =
                    (&mut self.slots[slot.index()], reg.physical().map(|reg| func.isa.class_with(reg)));
                state.usage.is_barred |= state.usage.count > 0 && state.class != class;
                state.class = class;
                state.usage.add(self.heat.of(func.block_of(inst)));
                self.accesses.push((inst, slot));
            }
        }
    }

    fn assign(&mut self, func: &mut Function, mut free: RegSet, callee_saved: RegSet) {
        self.candidates.clear();
        for (index, (state, slot)) in self.slots.iter().zip(&func.slots).enumerate() {
            // A call may keep no more than eight bytes of a register.
            if state.usage.count > 0 && !state.usage.is_barred && slot.kind == SlotKind::Spill && slot.size <= 8 {
                self.candidates.push((state.usage.weight, Slot::new(index)));
            }
        }
        self.sort_candidates();
        for &(weight, slot) in &self.candidates {
            let state = &mut self.slots[slot.index()];
            let regs = state.class.map_or(RegSet::EMPTY, |class| free & interchangeable(func.isa, class));
            state.home = (regs - callee_saved).first().or(regs.first().filter(|_| weight >= SAVING_COST));
            if let Some(home) = state.home {
                free.remove(home);
                func.frame.written.insert(home);
            }
        }
    }
}

/// The registers that `class` has in common with each class that it overlaps. An allocated register does not tell
/// which of those its value had.
fn interchangeable(isa: &Isa, class: RegClass) -> RegSet {
    let members = isa.members(class);
    let sharers = isa.classes.iter().filter(|other| !(other.members & members).is_empty());
    sharers.fold(members, |common, other| common & other.members)
}
