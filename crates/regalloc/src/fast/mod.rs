//! The allocator of `-O0`: one backward walk over each block.
//!
//! Walking backward, a value's uses are met before its definition, so the definition lands in the register that a
//! call or a two-address instruction wants. The state is what the code below expects in each register. To take a
//! register away is to reload it below, and to spill after the definition once that is reached. Between blocks,
//! values are in slots.

mod constrained;
mod phis;

use gisel_mir::op::*;
use gisel_mir::{
    Block, Constraint, Function, Inst, Operand, PhysReg, Position, Reg, RegClass, RegSet, Slot, Unsupported,
};

use super::moves::{self, Move, ParallelMove, Place, Shape};
use super::{RegisterFile, out_of_registers};

#[derive(Clone, Copy, Default)]
struct Value {
    reg: Option<PhysReg>,
    /// The slot is free again above the definition.
    borrows_slot: bool,
    uses_seen: u32,
    slot: Option<Slot>,
}

/// Allocates in one pass.
#[derive(Default)]
pub struct FastAllocator {
    values: Vec<Value>,
    /// The value in each occupied register.
    holders: Vec<Reg>,
    occupied: RegSet,
    allocatable: RegSet,
    /// The same, by class.
    usable: [RegSet; RegClass::LIMIT],
    /// The allocatable registers that need no saving.
    cheap: RegSet,
    half_preserved: RegSet,
    written: RegSet,
    free_slots: [Vec<Slot>; Shape::SIZE_CLASSES],
    /// The moves that follow the current instruction.
    after: ParallelMove,
    /// Results of invokes, to be stored at the start of the block that they return to.
    late_spills: Vec<(Block, Slot, PhysReg)>,
    /// Where the code below expects each result of the current instruction.
    wanted: Vec<Option<PhysReg>>,
}

/// The registers of an instruction cannot all be had at once.
struct Exhausted;

impl FastAllocator {
    pub fn run(&mut self, func: &mut Function, file: &RegisterFile) -> Result<(), Unsupported> {
        phis::replace_by_slots(func);
        // Nothing writes the entries of physical registers.
        self.values.truncate(Reg::FIRST_VIRTUAL as usize);
        self.values.resize(func.reg_count(), Value::default());
        self.holders.resize(RegSet::CAPACITY, Reg::NONE);
        self.free_slots.iter_mut().for_each(Vec::clear);
        self.late_spills.clear();
        // Nothing here moves from memory to memory, so no register is ever borrowed.
        self.after.start_function(file.allocatable, [0; RegClass::LIMIT]);
        (self.allocatable, self.cheap) = (file.allocatable, file.near() - file.callee_saved);
        for (usable, class) in self.usable.iter_mut().zip(func.isa.classes) {
            *usable = file.near() & class.members;
        }
        (self.half_preserved, self.occupied, self.written) = (file.half_preserved, RegSet::EMPTY, RegSet::EMPTY);

        let mut cursor = Some(func.last_block());
        while let Some(block) = cursor {
            self.allocate_block(func, block)?;
            cursor = func.previous_block(block);
        }
        for &(block, slot, reg) in &self.late_spills {
            moves::store(func, super::top_of(func, block), slot, reg);
        }
        func.frame.written |= self.written;
        Ok(())
    }

    fn allocate_block(&mut self, func: &mut Function, block: Block) -> Result<(), Unsupported> {
        let mut cursor = func.last(block);
        while let Some(inst) = cursor {
            cursor = func.previous(inst);
            let outcome = match (func.opcode(inst), func.operands(inst)) {
                (G_BR, _) => continue,
                // A quarter of all instructions read or write a promoted local.
                (RELOAD | SPILL, &[Operand::Reg(value, Constraint::Any), _]) if !value.is_physical() => {
                    self.allocate_transfer(func, inst, value)
                }
                _ => match plain_operands(func, inst) {
                    Some(0) if func.opcode(inst) != COPY => continue,
                    Some(virtuals) => self.allocate_plain(func, inst, virtuals),
                    None => self.allocate_constrained(func, inst),
                },
            };
            outcome.map_err(|Exhausted| out_of_registers(func, inst))?;
        }
        if !self.occupied.is_empty() {
            self.occupied.iter().for_each(|reg| self.evict(func, block, reg));
            self.after.emit(func, super::top_of(func, block), RegSet::EMPTY);
        }
        Ok(())
    }

    #[inline(always)]
    fn allocate_transfer(&mut self, func: &mut Function, inst: Inst, value: Reg) -> Result<(), Exhausted> {
        if func.opcode(inst) == RELOAD {
            self.allocate_result(func, inst, value)?;
        } else {
            self.use_anywhere(func, inst, 0, RegSet::EMPTY, &mut RegSet::default())?;
        }
        self.after.emit(func, func.after(inst), RegSet::EMPTY);
        Ok(())
    }

    /// For the only result of an instruction.
    #[inline(always)]
    fn allocate_result(&mut self, func: &mut Function, inst: Inst, value: Reg) -> Result<PhysReg, Exhausted> {
        let reg = match self.release(value) {
            Some(reg) => reg,
            None => self.pick(func, inst, value, RegSet::EMPTY, RegSet::EMPTY)?,
        };
        self.define(func, inst, 0, value, reg);
        Ok(reg)
    }

    /// Allocates an instruction with at most one result and no fixed register.
    #[inline(always)]
    fn allocate_plain(&mut self, func: &mut Function, inst: Inst, mut virtuals: u32) -> Result<(), Exhausted> {
        let copied = (func.opcode(inst) == COPY).then(|| moves::copied_bytes(func, inst));
        let (mut locked, mut result) = (RegSet::EMPTY, RegSet::EMPTY);
        if virtuals & 1 != 0
            && func.def_count(inst) == 1
            && let Operand::Reg(value, constraint) = func.operand(inst, 0)
        {
            virtuals &= !1;
            let reg = self.allocate_result(func, inst, value)?;
            result = RegSet::single(reg);
            if let Constraint::Tied(index) = constraint {
                virtuals &= !1u32.unbounded_shl(index.into());
                locked = result;
                self.use_in(func, inst, index.into(), reg, true, &mut locked)?;
            }
        }
        while virtuals != 0 {
            self.use_anywhere(func, inst, virtuals.trailing_zeros() as usize, result, &mut locked)?;
            virtuals &= virtuals - 1;
        }
        self.after.emit(func, func.after(inst), RegSet::EMPTY);
        if let Some(bytes) = copied {
            moves::finish_copy(func, inst, bytes);
        }
        Ok(())
    }

    /// Ends the life of a value at its definition, and gives the register that the code below expects it in.
    #[inline]
    fn release(&mut self, value: Reg) -> Option<PhysReg> {
        self.values[value.index()].reg.take().inspect(|&reg| self.occupied.remove(reg))
    }

    #[inline]
    fn occupy(&mut self, value: Reg, reg: PhysReg) {
        self.values[value.index()].reg = Some(reg);
        self.holders[reg.index()] = value;
        self.occupied.insert(reg);
    }

    /// Writes the result `index` to `reg`, and spills it if anything reloads it.
    #[inline(always)]
    fn define(&mut self, func: &mut Function, inst: Inst, index: usize, value: Reg, reg: PhysReg) {
        super::assign_operand(func, inst, index, reg);
        self.written.insert(reg);
        let state = self.values[value.index()];
        if state.slot.is_some() || state.uses_seen < func.use_count(value) {
            self.spill(func, inst, value, reg);
        }
    }

    #[inline(never)]
    fn spill(&mut self, func: &mut Function, inst: Inst, value: Reg, reg: PhysReg) {
        let (state, shape) = (&mut self.values[value.index()], Shape::of(func, value));
        let slot = *state.slot.get_or_insert_with(|| shape.new_slot(func));
        if state.borrows_slot {
            self.free_slots[shape.size_class()].push(slot);
        }
        match super::return_block(func, inst) {
            Some(block) => self.late_spills.push((block, slot, reg)),
            None => self.after.add(Move { to: Place::Slot(slot), from: Place::Reg(reg), shape }),
        }
    }

    /// Gives the input `index` a register outside `locked`, unless its value has one, and locks it.
    #[inline(always)]
    fn use_anywhere(
        &mut self,
        func: &mut Function,
        inst: Inst,
        index: usize,
        preferred: RegSet,
        locked: &mut RegSet,
    ) -> Result<PhysReg, Exhausted> {
        let value = func.reg(inst, index);
        let state = &mut self.values[value.index()];
        state.uses_seen += 1;
        let reg = match state.reg {
            Some(reg) => reg,
            None => {
                let preferred = fixed_result(func, value).map_or(preferred, RegSet::single);
                let reg = self.pick(func, inst, value, preferred, *locked)?;
                self.occupy(value, reg);
                reg
            }
        };
        locked.insert(reg);
        super::assign_operand(func, inst, index, reg);
        Ok(reg)
    }

    /// Puts the input `index` in `reg`, which is locked and holds no other value. With `may_stay`, a value that has
    /// no register yet is expected there above, too.
    #[inline(always)]
    fn use_in(
        &mut self,
        func: &mut Function,
        inst: Inst,
        index: usize,
        reg: PhysReg,
        may_stay: bool,
        locked: &mut RegSet,
    ) -> Result<(), Exhausted> {
        let value = func.reg(inst, index);
        let is_new = !value.is_physical() && self.values[value.index()].reg.is_none();
        if !(may_stay && is_new && self.usable[func.class(value).index()].contains(reg)) {
            return self.copy_in(func, inst, index, reg, locked);
        }
        self.occupy(value, reg);
        self.values[value.index()].uses_seen += 1;
        super::assign_operand(func, inst, index, reg);
        Ok(())
    }

    /// The same for a value that has another register above, unless it has this one already.
    #[inline(never)]
    fn copy_in(
        &mut self,
        func: &mut Function,
        inst: Inst,
        index: usize,
        reg: PhysReg,
        locked: &mut RegSet,
    ) -> Result<(), Exhausted> {
        let value = func.reg(inst, index);
        let (from, bytes) = match value.physical() {
            Some(reserved) => (reserved, 8),
            None => (self.use_anywhere(func, inst, index, RegSet::EMPTY, locked)?, Shape::of(func, value).bytes),
        };
        if from != reg {
            moves::load(func, Position::Before(inst), reg, Place::Reg(from), bytes);
            super::assign_operand(func, inst, index, reg);
        }
        Ok(())
    }

    /// Frees a register for `value` that is not in `avoid`.
    #[inline(always)]
    fn pick(
        &mut self,
        func: &mut Function,
        inst: Inst,
        value: Reg,
        preferred: RegSet,
        avoid: RegSet,
    ) -> Result<PhysReg, Exhausted> {
        let candidates = self.usable[func.class(value).index()] - avoid;
        let free = candidates - self.occupied;
        match (free & preferred).first().or_else(|| (free & self.cheap).first()) {
            Some(reg) => Ok(reg),
            None => self.pick_under_pressure(func, inst, candidates),
        }
    }

    #[cold]
    fn pick_under_pressure(
        &mut self,
        func: &mut Function,
        inst: Inst,
        candidates: RegSet,
    ) -> Result<PhysReg, Exhausted> {
        if let Some(reg) = (candidates - self.occupied).first() {
            return Ok(reg);
        }
        // The oldest value is likely to be defined furthest up.
        let victim = candidates.iter().min_by_key(|reg| self.holders[reg.index()]).ok_or(Exhausted)?;
        self.evict(func, func.block_of(inst), victim);
        Ok(victim)
    }

    /// Reloads `reg` after the current instruction, so that it is free from there up.
    fn evict(&mut self, func: &mut Function, block: Block, reg: PhysReg) {
        let value = self.holders[reg.index()];
        self.release(value);
        let (state, shape) = (&mut self.values[value.index()], Shape::of(func, value));
        let slot = *state.slot.get_or_insert_with(|| {
            state.borrows_slot = state.uses_seen == func.use_count(value)
                && func.def(value).is_some_and(|def| func.block_of(def) == block)
                && !func.frame.calls_returns_twice;
            let reused = if state.borrows_slot { self.free_slots[shape.size_class()].pop() } else { None };
            reused.unwrap_or_else(|| shape.new_slot(func))
        });
        self.after.add(Move { to: Place::Reg(reg), from: Place::Slot(slot), shape });
    }
}

/// If the instruction is plain, the set of its operands that are virtual registers.
#[inline]
fn plain_operands(func: &Function, inst: Inst) -> Option<u32> {
    let operands = func.operands(inst);
    if operands.len() > 32 || func.def_count(inst) > 1 {
        return None;
    }
    let mut virtuals = 0;
    for (index, operand) in operands.iter().enumerate() {
        match *operand {
            Operand::Reg(reg, Constraint::Any | Constraint::Tied(_)) => {
                virtuals |= u32::from(!reg.is_physical()) << index;
            }
            Operand::Reg(..) | Operand::Clobbers(_) | Operand::Asm(_) => return None,
            _ => {}
        }
    }
    Some(virtuals)
}

/// The register that the definition of `value` has to write.
#[inline(always)]
fn fixed_result(func: &Function, value: Reg) -> Option<PhysReg> {
    // Bounded, since each argument of a function searches the same list.
    for operand in func.operands(func.def(value)?).iter().take(16) {
        match *operand {
            Operand::Reg(reg, Constraint::Fixed(fixed)) if reg == value => return Some(fixed),
            Operand::Reg(reg, _) if reg != value => {}
            _ => break,
        }
    }
    None
}
