//! Gives the registers that the fast allocator never wrote to the busiest spill slots.

use gisel_mir::analysis::refill;
use gisel_mir::op::*;
use gisel_mir::{Align, Anchor, Function, Inst, Isa, Operand, PhysReg, Reg, RegSet, Slot, SlotKind, operands};

use super::{Candidate, Pinning, SAVING_COST, Usage, copies};
use crate::RegisterFile;

#[derive(Clone, Copy, Default)]
pub(super) struct SpillSlot {
    usage: Usage,
    /// That of its last access. The allocator may reuse a slot for a value of another class.
    last_reg: Option<PhysReg>,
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
            if func.opcode(inst) == SPILL {
                make_copy(func, inst, slot, [home.reg(), func.reg(inst, 0)]);
                self.spills.push(inst);
            } else {
                self.reloads.push((inst, slot, home));
            }
        }
        for &(reload, slot, home) in &self.reloads {
            if !copies::read_in_place(func, reload, home.reg()) {
                make_copy(func, reload, slot, [func.reg(reload, 0), home.reg()]);
            }
        }
        self.spills.iter().for_each(|&copy| copies::write_in_place(func, copy, working));
        for (slot, _) in func.slots.iter_mut().zip(&self.slots).filter(|(_, state)| state.home.is_some()) {
            (slot.size, slot.align) = (0, Align::ONE);
        }
    }

    #[inline(never)]
    fn find_transfers(&mut self, func: &Function) {
        self.heat.compute(func);
        self.accesses.clear();
        refill(&mut self.slots, func.slots.len(), SpillSlot::default());
        for (inst, opcode) in func.opcodes_from(0) {
            if matches!(opcode, SPILL | RELOAD)
                && !func.is_erased(inst)
                && let &[Operand::Reg(reg, _), Operand::Address { anchor: Anchor::Slot(slot), .. }] =
                    func.operands(inst)
            {
                let (state, reg) = (&mut self.slots[slot.index()], PhysReg(reg.0 as u8));
                if let Some(last) = state.last_reg.replace(reg).filter(|&last| last != reg) {
                    state.usage.is_barred |= func.isa.class_with(last) != func.isa.class_with(reg);
                }
                state.usage.add(self.heat.of(func.block_of(inst)));
                self.accesses.push((inst, slot));
            }
        }
        self.heat.forget();
    }

    fn assign(&mut self, func: &mut Function, mut free: RegSet, callee_saved: RegSet) {
        self.candidates.clear();
        for (index, (state, slot)) in self.slots.iter().zip(&func.slots).enumerate() {
            // A call may keep no more than eight bytes of a register.
            if state.usage.count > 0 && !state.usage.is_barred && slot.kind == SlotKind::Spill && slot.size <= 8 {
                self.candidates.push(Candidate::new(state.usage.weight, index));
            }
        }
        self.candidates.sort_unstable();
        for candidate in &self.candidates {
            let (state, weight) = (&mut self.slots[candidate.index()], candidate.weight());
            let regs = state.last_reg.map_or(RegSet::EMPTY, |reg| free & interchangeable(func.isa, reg));
            state.home = (regs - callee_saved).first().or(regs.first().filter(|_| weight >= SAVING_COST));
            if let Some(home) = state.home {
                free.remove(home);
                func.frame.written.insert(home);
            }
        }
    }
}

fn make_copy(func: &mut Function, transfer: Inst, slot: Slot, [to, from]: [Reg; 2]) {
    let bytes = func.slots[slot.index()].size as i64;
    func.rewrite_allocated(transfer, COPY, 1, operands![to, from, bytes]);
}

/// The registers that the class of `reg` has in common with each class that it overlaps. An allocated register does not
/// tell which of those its value had.
fn interchangeable(isa: &Isa, reg: PhysReg) -> RegSet {
    let members = isa.members(isa.class_with(reg));
    let sharers = isa.classes.iter().filter(|other| !(other.members & members).is_empty());
    sharers.fold(members, |common, other| common & other.members)
}
