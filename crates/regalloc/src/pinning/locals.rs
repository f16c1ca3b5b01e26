//! Turns the loads and stores of the busiest locals into reloads and spills.
//!
//! A local qualifies if it is one scalar whose address goes nowhere else. Selection cannot fold a reload into its user,
//! so only as many are chosen as are likely to get a register.

use gisel_mir::analysis::refill;
use gisel_mir::op::*;
use gisel_mir::{Align, Anchor, Constant, Function, Inst, Legality, Operand, RegClass, Slot, SlotData, SlotKind, Type};

use super::{Pinning, SAVING_COST, Usage};
use crate::RegisterFile;

/// How many registers of a class the allocator is expected to take in a function without calls.
const WORKING_REGISTERS: u32 = 4;

#[derive(Clone, Copy, Default)]
pub(super) struct Local {
    usage: Usage,
    /// The operands that hold its address, accesses or not.
    mentions: u32,
    /// The type of its last access.
    ty: Option<Type>,
    is_promoted: bool,
}

impl Pinning {
    pub fn promote_locals(&mut self, func: &mut Function, legality: &Legality, file: &RegisterFile) {
        // After `longjmp`, people expect the values that their locals had last.
        if func.slots.is_empty() || func.frame.calls_returns_twice {
            return;
        }
        let Some(has_calls) = self.find_accesses(func, legality) else { return };
        self.find_candidates(func);
        self.choose(func, file, has_calls);
        for &(inst, slot) in self.accesses.iter().filter(|(_, slot)| self.locals[slot.index()].is_promoted) {
            let operands = [func.operand(inst, 0), Operand::address(Anchor::Slot(slot), 0)];
            match func.opcode(inst) {
                G_STORE => func.rewrite(inst, SPILL, 0, &operands),
                _ if func.is_dead(inst) => func.erase(inst),
                _ => func.rewrite(inst, RELOAD, 1, &operands),
            }
        }
    }

    /// Gives whether there are calls, or nothing for code that is lowered already and so can name a slot directly.
    fn find_accesses(&mut self, func: &Function, legality: &Legality) -> Option<bool> {
        self.heat.compute(func);
        self.accesses.clear();
        refill(&mut self.locals, func.slots.len(), Local::default());
        let mut has_calls = false;
        for inst in (0..func.inst_count()).map(Inst::new).filter(|&inst| !func.is_erased(inst)) {
            match func.opcode(inst) {
                G_LOAD | G_STORE => self.note_access(func, legality, inst),
                G_CALL | G_INVOKE => has_calls = true,
                ARGUMENTS | INLINE_ASM | SPILL | RELOAD => return None,
                opcode if opcode.is_target() => return None,
                _ => {}
            }
        }
        Some(has_calls)
    }

    #[inline]
    fn note_access(&mut self, func: &Function, legality: &Legality, inst: Inst) {
        let &[Operand::Reg(value, _), Operand::Reg(address, _), Operand::Mem(access)] = func.operands(inst) else {
            return;
        };
        let Some((Anchor::Slot(slot), 0)) = func.address_of(address) else { return };
        let (local, ty) = (&mut self.locals[slot.index()], func.ty(value));
        let is_whole = access.bits == ty.bits() && u64::from(access.bits) == 8 * func.slots[slot.index()].size;
        let is_alike = local.ty.replace(ty).is_none_or(|last| func.isa.class_of(last) == func.isa.class_of(ty));
        local.usage.is_barred |= !(is_whole && is_alike && access.is_plain() && legality.is_legal(G_LOAD, ty, ty));
        local.usage.add(self.heat.of(func.block_of(inst)));
        self.accesses.push((inst, slot));
    }

    fn find_candidates(&mut self, func: &Function) {
        for (constant, reg) in func.interned() {
            if let Constant::Address(Anchor::Slot(slot), _) = constant {
                self.locals[slot.index()].mentions += func.use_count(reg);
            }
        }
        // A debugger reads, changes and watches its variables in memory.
        func.debug.variables.iter().for_each(|variable| self.locals[variable.slot.index()].usage.is_barred = true);
        self.candidates.clear();
        for (index, (local, slot)) in self.locals.iter().zip(&func.slots).enumerate() {
            let Usage { count, weight, is_barred } = local.usage;
            if !is_barred && count == local.mentions && slot.kind == SlotKind::Local && slot.size <= 8 {
                self.candidates.push((weight, Slot::new(index)));
            }
        }
        self.sort_candidates();
    }

    fn choose(&mut self, func: &mut Function, file: &RegisterFile, has_calls: bool) {
        // For each class, the registers left that need no saving, and those that do.
        let mut left = [(0, 0); RegClass::LIMIT];
        for (left, class) in left.iter_mut().zip(func.isa.classes) {
            let regs = file.near() & class.members;
            let cheap = if has_calls { 0 } else { (regs - file.callee_saved).len().saturating_sub(WORKING_REGISTERS) };
            *left = (cheap, (regs & file.callee_saved).len());
        }
        for &(weight, slot) in &self.candidates {
            let local = &mut self.locals[slot.index()];
            let Some(ty) = local.ty else { continue };
            match &mut left[func.isa.class_of(ty).index()] {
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
