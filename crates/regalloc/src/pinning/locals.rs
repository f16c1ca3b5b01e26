//! Turns the loads and stores of the busiest locals into reloads and spills.
//!
//! A local qualifies if it is one scalar whose address goes nowhere else. Selection cannot fold a reload into its user,
//! so only as many are chosen as are likely to get a register.

use gisel_mir::analysis::refill;
use gisel_mir::op::*;
use gisel_mir::{Align, Function, Inst, Legality, Operand, Reg, RegClass, Slot, SlotData, SlotKind, Type};

use super::{Candidate, Pinning, SAVING_COST, Usage};
use crate::RegisterFile;
use crate::moves::slot_address;

/// How many registers of a class the allocator is expected to take in a function without calls.
const WORKING_REGISTERS: u32 = 4;

#[derive(Clone, Copy)]
pub(super) struct Local {
    slot: Slot,
    address: Reg,
    usage: Usage,
    /// The type of its last access, and the bits of that.
    ty: Type,
    bits: u32,
    is_promoted: bool,
}

impl Local {
    #[inline(never)]
    fn change_type(&mut self, func: &Function, legality: &Legality, ty: Type) {
        let is_whole = u64::from(ty.bits()) == 8 * func.slots[self.slot.index()].size;
        let is_alike = self.ty == Type::NONE || func.isa.class_of(self.ty) == func.isa.class_of(ty);
        self.usage.is_barred |= !(is_whole && is_alike && legality.is_legal(G_LOAD, ty, ty));
        (self.ty, self.bits) = (ty, ty.bits());
    }
}

/// In [`Pinning::local_at`], for any other value.
const NO_LOCAL: u32 = u32::MAX;

impl Pinning {
    pub fn promote_locals(
        &mut self,
        func: &mut Function,
        legality: &Legality,
        file: impl FnOnce(&Function) -> RegisterFile,
    ) {
        self.heat.forget();
        // After `longjmp`, people expect the values that their locals had last.
        if func.frame.calls_returns_twice || !self.find_locals(func) {
            return;
        }
        let Some(has_calls) = self.find_accesses(func, legality) else { return };
        self.find_candidates(func, has_calls);
        if self.candidates.is_empty() {
            return;
        }
        self.choose(func, &file(func), has_calls);
        func.forget_users();
        for &(inst, local) in &self.local_accesses {
            let Local { slot, is_promoted: true, .. } = self.locals[local as usize] else { continue };
            match func.opcode(inst) {
                G_STORE => func.rewrite_access(inst, SPILL, slot_address(slot)),
                _ => func.rewrite_access(inst, RELOAD, slot_address(slot)),
            }
        }
    }

    /// Lists the locals that could have a register if their accesses allow it. Gives whether there are any.
    fn find_locals(&mut self, func: &Function) -> bool {
        refill(&mut self.is_bound, func.slots.len(), false);
        // A debugger reads, changes and watches its variables in memory.
        func.debug.variables.iter().for_each(|variable| self.is_bound[variable.slot.index()] = true);
        for (slot, _) in func.addresses_within_slots().filter(|&(_, address)| func.use_count(address) > 0) {
            self.is_bound[slot.index()] = true;
        }
        self.locals.clear();
        refill(&mut self.local_at, func.reg_count(), NO_LOCAL);
        for (slot, address) in func.slot_addresses() {
            let data = &func.slots[slot.index()];
            // rustc declares every local as an array of bytes.
            if data.is_local() && data.size <= 8 && !self.is_bound[slot.index()] {
                self.local_at[address.index()] = self.locals.len() as u32;
                self.locals.push(Local {
                    slot,
                    address,
                    usage: Usage::default(),
                    ty: Type::NONE,
                    bits: 0,
                    is_promoted: false,
                });
            }
        }
        !self.locals.is_empty()
    }

    /// Gives whether there are calls, or nothing for code that is lowered already and so can name a slot directly.
    #[inline(never)]
    fn find_accesses(&mut self, func: &Function, legality: &Legality) -> Option<bool> {
        self.heat.compute(func);
        self.local_accesses.clear();
        let mut has_calls = false;
        for (inst, opcode) in func.opcodes_from(0) {
            match opcode {
                G_LOAD | G_STORE => self.note_access(func, legality, inst),
                G_CALL | G_INVOKE => has_calls |= !func.is_erased(inst),
                ARGUMENTS | INLINE_ASM | SPILL | RELOAD => return None,
                _ if opcode.is_target() && !func.is_erased(inst) => return None,
                _ => {}
            }
        }
        Some(has_calls)
    }

    #[inline(always)]
    fn note_access(&mut self, func: &Function, legality: &Legality, inst: Inst) {
        let [Operand::Reg(value, _), Operand::Reg(address, _), Operand::Mem(access)] = func.operands(inst) else {
            return;
        };
        let index = self.local_at[address.index()];
        let Some(local) = self.locals.get_mut(index as usize).filter(|_| !func.is_erased(inst)) else { return };
        if local.ty != func.ty(*value) {
            local.change_type(func, legality, func.ty(*value));
        }
        if access.bits == local.bits && access.is_plain() {
            local.usage.add(self.heat.of(func.block_of(inst)));
            self.local_accesses.push((inst, index));
        }
    }

    /// A local qualifies if each operand that holds its address has been counted as an access.
    fn find_candidates(&mut self, func: &Function, has_calls: bool) {
        self.candidates.clear();
        for (index, local) in self.locals.iter().enumerate() {
            let Usage { count, weight, is_barred } = local.usage;
            let is_worth_it = weight >= if has_calls { SAVING_COST } else { 1 };
            if is_worth_it && !is_barred && count == func.use_count(local.address) {
                self.candidates.push(Candidate::new(weight, index));
            }
        }
        self.candidates.sort_unstable();
    }

    fn choose(&mut self, func: &mut Function, file: &RegisterFile, has_calls: bool) {
        // For each class, the registers left that need no saving, and those that do.
        let mut left = [(0, 0); RegClass::LIMIT];
        for (left, class) in left.iter_mut().zip(func.isa.classes) {
            let regs = file.near() & class.members;
            let cheap = if has_calls { 0 } else { (regs - file.callee_saved).len().saturating_sub(WORKING_REGISTERS) };
            *left = (cheap, (regs & file.callee_saved).len());
        }
        for candidate in &self.candidates {
            let local = &mut self.locals[candidate.index()];
            let (weight, slot) = (candidate.weight(), local.slot);
            match &mut left[func.isa.class_of(local.ty).index()] {
                (cheap @ 1.., _) => *cheap -= 1,
                (_, saved @ 1..) if weight >= SAVING_COST => *saved -= 1,
                _ => continue,
            }
            local.is_promoted = true;
            let size = func.slots[slot.index()].size.max(4);
            func.slots[slot.index()] = SlotData { size, align: Align::of(size), kind: SlotKind::Spill };
        }
    }
}
