//! Instructions with fixed registers, clobbers or several results: calls, divisions and inline assembly.

use gisel_mir::op::*;
use gisel_mir::{Constraint, Function, Inst, Operand, PhysReg, Props, RegSet};

use super::{Exhausted, FastAllocator};
use crate::moves::{self, Move, Place, Shape};

/// The registers that an instruction names.
#[derive(Default)]
struct Demands {
    /// Read as fixed inputs.
    inputs: RegSet,
    /// Those of them that the code below expects to hold the same value.
    kept: RegSet,
    /// Written as fixed results or clobbered.
    outputs: RegSet,
    /// Written while the inputs are still needed.
    early: RegSet,
    /// Some result is tied or early.
    has_overlapping: bool,
}

impl FastAllocator {
    #[inline(never)]
    pub(super) fn allocate_constrained(&mut self, func: &mut Function, inst: Inst) -> Result<(), Exhausted> {
        let copied = (func.opcode(inst) == COPY).then(|| moves::copied_bytes(func, inst));
        let spare = self.cheap - self.occupied;
        let demands = self.demands(func, inst);
        self.written |= demands.outputs;
        let mut wanted = RegSet::EMPTY;
        self.wanted.clear();
        for value in func.defs(inst) {
            let reg = self.release(value).inspect(|&reg| wanted.insert(reg));
            self.wanted.push(reg);
        }
        if !self.occupied.is_empty() {
            self.clear_the_way(func, inst, &demands, wanted);
        }
        let (results, locked) = self.allocate_results(func, inst, &demands)?;
        self.allocate_inputs(func, inst, demands.early, locked)?;
        self.after.emit(func, func.after(inst), spare - results);
        if let Some(bytes) = copied {
            moves::finish_copy(func, inst, bytes);
        }
        Ok(())
    }

    fn demands(&self, func: &Function, inst: Inst) -> Demands {
        let mut demands = Demands::default();
        let def_count = func.def_count(inst);
        for (index, operand) in func.operands(inst).iter().enumerate() {
            match *operand {
                Operand::Reg(value, Constraint::Fixed(reg)) if index >= def_count => {
                    demands.inputs.insert(reg);
                    if self.values[value.index()].reg == Some(reg) {
                        demands.kept.insert(reg);
                    }
                }
                Operand::Reg(_, Constraint::Fixed(reg)) => demands.outputs.insert(reg),
                Operand::Reg(_, Constraint::FixedEarly(reg)) => demands.early.insert(reg),
                Operand::Reg(_, Constraint::Tied(_) | Constraint::Early) => demands.has_overlapping = true,
                // Inline assembly may overwrite its clobbers at any time.
                Operand::Clobbers(regs) if func.opcode(inst) == INLINE_ASM => demands.early |= regs.get(),
                Operand::Clobbers(regs) => demands.outputs |= regs.get(),
                _ => {}
            }
        }
        demands.outputs |= demands.early;
        demands
    }

    /// Moves the values that live through `inst` out of the registers that it needs.
    fn clear_the_way(&mut self, func: &mut Function, inst: Inst, demands: &Demands, wanted: RegSet) {
        let mut lost = demands.outputs | (demands.inputs - demands.kept);
        let is_call = func.is(inst, Props::CALL);
        if is_call {
            let is_wide = |reg: &PhysReg| func.ty(self.holders[reg.index()]).bytes() > 8;
            (self.occupied & self.half_preserved).iter().filter(is_wide).for_each(|reg| lost.insert(reg));
        }
        // What other blocks define is reloaded after the instruction that starts this one.
        if matches!(func.opcode(inst), ARGUMENTS | LANDING_PAD) {
            lost = self.allocatable;
        }
        for reg in (self.occupied & lost).iter() {
            let value = self.holders[reg.index()];
            let refuges =
                (self.cheap & self.usable[func.class(value).index()]) - self.occupied - lost - demands.inputs - wanted;
            // With this many to spare, no operand will need the refuge.
            match refuges.first().filter(|_| !is_call && refuges.len() as usize > func.operands(inst).len()) {
                Some(refuge) => {
                    self.release(value);
                    self.occupy(value, refuge);
                    let shape = Shape::of(func, value);
                    self.after.add(Move { to: Place::Reg(reg), from: Place::Reg(refuge), shape });
                }
                None => self.evict(func, func.block_of(inst), reg),
            }
        }
    }

    /// Gives the registers of the results, and the registers that other inputs than their own may not take.
    fn allocate_results(
        &mut self,
        func: &mut Function,
        inst: Inst,
        demands: &Demands,
    ) -> Result<(RegSet, RegSet), Exhausted> {
        let (mut taken, mut locked) = (demands.outputs, demands.inputs | demands.early);
        // Tied and early results have the fewest choices, so they go first.
        for overlapping in [true, false].into_iter().skip(usize::from(!demands.has_overlapping)) {
            for index in 0..self.wanted.len() {
                let Operand::Reg(value, constraint) = func.operand(inst, index) else { continue };
                if value.is_physical() || matches!(constraint, Constraint::Tied(_) | Constraint::Early) != overlapping {
                    continue;
                }
                let wanted = self.wanted[index];
                let reg = match constraint {
                    Constraint::Fixed(reg) | Constraint::FixedEarly(reg) => reg,
                    _ => {
                        let avoid = if overlapping { taken | locked } else { taken };
                        self.pick(func, inst, value, wanted.map_or(RegSet::EMPTY, RegSet::single), avoid)?
                    }
                };
                taken.insert(reg);
                if overlapping {
                    locked.insert(reg);
                }
                self.define(func, inst, index, value, reg);
                if let Some(wanted) = wanted {
                    let shape = Shape::of(func, value);
                    self.after.add(Move { to: Place::Reg(wanted), from: Place::Reg(reg), shape });
                }
            }
        }
        Ok((taken, locked))
    }

    fn allocate_inputs(
        &mut self,
        func: &mut Function,
        inst: Inst,
        early: RegSet,
        mut locked: RegSet,
    ) -> Result<(), Exhausted> {
        let (def_count, len) = (func.def_count(inst), func.operands(inst).len());
        let mut has_free_inputs = false;
        for index in 0..len {
            match func.operand(inst, index) {
                Operand::Reg(result, Constraint::Tied(input)) => {
                    let reg = PhysReg(result.0 as u8);
                    self.use_in(func, inst, input.into(), reg, true, &mut locked)?;
                }
                Operand::Reg(_, Constraint::Fixed(reg)) if index >= def_count => {
                    self.use_in(func, inst, index, reg, !early.contains(reg), &mut locked)?;
                }
                Operand::Reg(value, _) if index >= def_count => has_free_inputs |= !value.is_physical(),
                _ => {}
            }
        }
        if !has_free_inputs {
            return Ok(());
        }
        for index in def_count..len {
            if func.operand(inst, index).as_reg().is_some_and(|reg| !reg.is_physical()) {
                self.use_anywhere(func, inst, index, RegSet::EMPTY, &mut locked)?;
            }
        }
        Ok(())
    }
}
