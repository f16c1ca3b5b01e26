//! Adding, changing and removing instructions.

use super::NIL;
use super::insts::InstData;
use super::uses::count_uses;
use crate::debug::Loc;
use crate::{Flags, Function, Inst, InstrDesc, Opcode, Operand, Position, Props, Reg};

impl Function {
    /// Adds an instruction. It becomes the definition of `defs`, even while an older one is still in place.
    #[inline(always)]
    pub fn insert(&mut self, at: Position, opcode: Opcode, defs: &[Reg], inputs: &[Operand]) -> Inst {
        let start = self.operands.len();
        self.operands.extend(defs.iter().map(|&reg| Operand::reg(reg)));
        self.operands.extend_from_slice(inputs);
        self.finish_insert(at, opcode, defs.len(), start)
    }

    /// [`Self::insert`] for a generic instruction, written out at each call, where the kinds of its operands are known.
    /// It suits the few places that make most instructions.
    #[inline(always)]
    pub fn insert_inline(
        &mut self,
        at: Position,
        opcode: Opcode,
        defs: &[Reg],
        inputs: &[Operand],
        flags: Flags,
    ) -> Inst {
        debug_assert!(self.desc(opcode).constraints.is_empty());
        let start = self.operands.len();
        for &reg in defs {
            self.set_def(reg, Inst::new(self.insts.len()));
        }
        count_uses(&mut self.values, inputs, 1);
        for &reg in defs {
            self.operands.push(Operand::reg(reg));
        }
        for &input in inputs {
            self.operands.push(input);
        }
        let inst = self.push_inst(at, opcode, opcode.desc().props, flags, defs.len(), start);
        if self.links.are_kept {
            self.link_inputs(inst);
        }
        inst
    }

    /// Like [`Self::insert`], with the `def_count` results among the operands, so that they can have constraints.
    #[inline]
    pub fn insert_operands(&mut self, at: Position, opcode: Opcode, def_count: usize, operands: &[Operand]) -> Inst {
        let start = self.operands.len();
        self.operands.extend_from_slice(operands);
        self.finish_insert(at, opcode, def_count, start)
    }

    /// Adds a copy of `inst` with the same operands.
    pub fn duplicate(&mut self, inst: Inst, at: Position) -> Inst {
        let (old, start) = (self.insts[inst.index()], self.operands.len());
        self.operands.extend_from_within(old.slots());
        let copy = self.finish_insert(at, old.opcode, old.def_count.into(), start);
        self.set_flags(copy, old.flags);
        self.set_loc(copy, self.loc(inst));
        copy
    }

    fn finish_insert(&mut self, at: Position, opcode: Opcode, def_count: usize, start: usize) -> Inst {
        let desc = self.desc(opcode);
        let inst = self.push_inst(at, opcode, desc.props, Flags::empty(), def_count, start);
        self.attach_new_operands(inst, desc, def_count, start);
        inst
    }

    /// Makes an instruction of the operands from `start` to the end of the arena.
    #[inline(always)]
    fn push_inst(
        &mut self,
        at: Position,
        opcode: Opcode,
        props: Props,
        flags: Flags,
        def_count: usize,
        start: usize,
    ) -> Inst {
        let (inst, len) = (Inst::new(self.insts.len()), (self.operands.len() - start) as u32);
        let loc = match at {
            Position::Before(next) => self.loc(next),
            Position::End(_) => self.current_loc,
        };
        let (block, previous, next) = self.splice(inst, at);
        let (def_count, start) = (def_count as u16, start as u32);
        self.insts.push(InstData { opcode, props, flags, def_count, start, len, previous, next, block });
        if loc != Loc::NONE {
            self.set_loc(inst, loc);
        }
        inst
    }

    /// Enters the operands from `start` to the end of the arena as those of `inst`.
    #[inline(always)]
    fn attach_new_operands(&mut self, inst: Inst, desc: &InstrDesc, def_count: usize, start: usize) {
        let (operands, values) = (&mut self.operands[start..], &mut self.values[..]);
        apply_constraints(operands, desc);
        let (defs, inputs) = operands.split_at(def_count);
        for reg in defs.iter().filter_map(Operand::as_reg).filter(|reg| !reg.is_physical()) {
            values[reg.index()].def = inst.0;
        }
        count_uses(values, inputs, 1);
        if self.links.are_kept {
            self.link_inputs(inst);
        }
    }

    /// A physical register has no one definition, and its entry outlives the function.
    #[inline(always)]
    fn set_def(&mut self, reg: Reg, inst: Inst) {
        if !reg.is_physical() {
            self.values[reg.index()].def = inst.0;
        }
    }

    #[inline(always)]
    fn detach_operands(&mut self, inst: Inst) {
        if self.links.are_kept {
            self.unlink_inputs(inst);
        }
        let (data, values) = (&self.insts[inst.index()], &mut self.values[..]);
        let mut defs_left = data.def_count;
        for operand in &self.operands[data.slots()] {
            let is_def = defs_left != 0;
            defs_left -= u16::from(is_def);
            if let Operand::Reg(reg, _) = *operand {
                let value = &mut values[reg.index()];
                if !is_def {
                    value.use_count = value.use_count.wrapping_sub(1);
                } else if value.def == inst.0 {
                    value.def = NIL;
                }
            }
        }
    }

    /// Points the neighbours at `inst`, and gives its block and links.
    #[inline(always)]
    fn splice(&mut self, inst: Inst, at: Position) -> (u32, u32, u32) {
        let (block, previous, next) = match at {
            Position::Before(next) => {
                let data = &mut self.insts[next.index()];
                (data.block, std::mem::replace(&mut data.previous, inst.0), next.0)
            }
            Position::End(block) => (block.0, std::mem::replace(&mut self.blocks[block.index()].last, inst.0), NIL),
        };
        match self.insts.get_mut(previous as usize) {
            Some(data) => data.next = inst.0,
            None => self.blocks[block as usize].first = inst.0,
        }
        (block, previous, next)
    }

    #[inline]
    fn unlink(&mut self, inst: Inst) {
        let InstData { previous, next, block, .. } = self.insts[inst.index()];
        match self.insts.get_mut(previous as usize) {
            Some(data) => data.next = next,
            None => self.blocks[block as usize].first = next,
        }
        match self.insts.get_mut(next as usize) {
            Some(data) => data.previous = previous,
            None => self.blocks[block as usize].last = previous,
        }
    }

    /// Removes `inst`. Its operands, and the neighbours that it had, can still be read.
    pub fn erase(&mut self, inst: Inst) {
        if !self.debug.bindings.is_empty() {
            return self.erase_among_bindings(inst);
        }
        self.take_out(inst);
    }

    /// A faster [`Self::erase`] for allocated code of a function whose variables have no bindings.
    #[inline]
    pub fn erase_allocated(&mut self, inst: Inst) {
        debug_assert!(self.debug.bindings.is_empty());
        self.unlink(inst);
        self.insts[inst.index()].block = NIL;
    }

    #[cold]
    #[inline(never)]
    fn erase_among_bindings(&mut self, inst: Inst) {
        self.salvage(inst);
        self.leave_bindings(inst);
        self.take_out(inst);
    }

    #[inline(always)]
    fn take_out(&mut self, inst: Inst) {
        self.detach_operands(inst);
        self.unlink(inst);
        self.insts[inst.index()].block = NIL;
    }

    /// Moves one computation. Source variables still change where they did.
    pub fn move_to(&mut self, inst: Inst, at: Position) {
        if !self.debug.bindings.is_empty() && at != Position::Before(inst) {
            self.leave_bindings(inst);
        }
        self.move_with_bindings(inst, at);
    }

    /// Moves an instruction as part of a run that keeps its order.
    pub fn move_with_bindings(&mut self, inst: Inst, at: Position) {
        if at != Position::Before(inst) {
            self.unlink(inst);
            let links = self.splice(inst, at);
            let data = &mut self.insts[inst.index()];
            (data.block, data.previous, data.next) = links;
        }
    }

    /// Changes the opcode and keeps the operands and flags.
    pub fn set_opcode(&mut self, inst: Inst, opcode: Opcode) {
        let desc = self.desc(opcode);
        let data = &mut self.insts[inst.index()];
        (data.opcode, data.props) = (opcode, desc.props);
        apply_constraints(self.operands_mut(inst), desc);
    }

    pub fn set_operand(&mut self, inst: Inst, index: usize, operand: Operand) {
        let slot = self.insts[inst.index()].start as usize + index;
        let old = std::mem::replace(&mut self.operands_mut(inst)[index], operand);
        let is_def = index < self.def_count(inst);
        match old.as_reg() {
            Some(reg) if !is_def => self.remove_use(reg, slot),
            Some(reg) if self.def(reg) == Some(inst) => self.values[reg.index()].def = NIL,
            _ => {}
        }
        match operand.as_reg() {
            Some(reg) if is_def => self.set_def(reg, inst),
            Some(reg) => self.add_use(reg, inst, slot),
            None => {}
        }
    }

    /// Changes a register operand and keeps its constraint.
    #[inline]
    pub fn set_reg(&mut self, inst: Inst, index: usize, reg: Reg) {
        match self.operand(inst, index) {
            Operand::Reg(_, constraint) => self.set_operand(inst, index, Operand::Reg(reg, constraint)),
            _ => self.wrong_operand(inst, index, "a register"),
        }
    }

    /// Gives `inst` another opcode and operands, of which `def_count` are results. It keeps its place and flags.
    pub fn rewrite(&mut self, inst: Inst, opcode: Opcode, def_count: usize, operands: &[Operand]) {
        self.rewrite_inline(inst, opcode, def_count, operands);
    }

    /// [`Self::rewrite`], written out at each call, where the number of operands is known.
    #[inline(always)]
    pub fn rewrite_inline(&mut self, inst: Inst, opcode: Opcode, def_count: usize, operands: &[Operand]) {
        self.detach_operands(inst);
        let start = self.operands.len();
        self.operands.extend_from_slice(operands);
        self.adopt_operands(inst, opcode, def_count, start);
    }

    /// Gives a load or store another opcode, and `place` for its address and its access.
    #[inline(always)]
    pub fn rewrite_access(&mut self, inst: Inst, opcode: Opcode, place: Operand) {
        assert!(!self.links.are_kept && place.as_reg().is_none());
        let [_, address, _] = self.operands_mut(inst) else { panic!("it is no plain access") };
        let old = std::mem::replace(address, place);
        count_uses(&mut self.values, &[old], -1);
        let data = &mut self.insts[inst.index()];
        (data.opcode, data.props, data.len) = (opcode, opcode.desc().props, 2);
    }

    /// A faster [`Self::rewrite`] to a generic opcode, for physical registers, whose uses nothing counts.
    #[inline(always)]
    pub fn rewrite_allocated(&mut self, inst: Inst, opcode: Opcode, def_count: u16, operands: &[Operand]) {
        let start = self.operands.len() as u32;
        operands.iter().for_each(|&operand| self.operands.push(operand));
        let (data, len) = (&mut self.insts[inst.index()], operands.len() as u32);
        (data.opcode, data.props, data.def_count, data.start, data.len) =
            (opcode, opcode.desc().props, def_count, start, len);
    }

    /// Replaces the operands after the results.
    pub fn set_inputs(&mut self, inst: Inst, inputs: &[Operand]) {
        self.detach_operands(inst);
        let (data, start) = (self.insts[inst.index()], self.operands.len());
        self.operands.extend_from_within(data.slots().start..data.use_slots().start);
        self.operands.extend_from_slice(inputs);
        self.adopt_operands(inst, data.opcode, data.def_count.into(), start);
    }

    #[inline(always)]
    fn adopt_operands(&mut self, inst: Inst, opcode: Opcode, def_count: usize, start: usize) {
        let desc = self.desc(opcode);
        let len = (self.operands.len() - start) as u32;
        let data = &mut self.insts[inst.index()];
        *data = InstData { opcode, props: desc.props, def_count: def_count as u16, start: start as u32, len, ..*data };
        self.attach_new_operands(inst, desc, def_count, start);
    }

    /// Drops the input at `index` and the one after it; the last two take their place.
    pub(super) fn swap_remove_pair(&mut self, inst: Inst, index: usize) {
        let last = self.operands(inst).len().checked_sub(2).expect("it has a pair");
        for offset in 0..2 {
            self.set_operand(inst, index + offset, self.operand(inst, last + offset));
            self.set_operand(inst, last + offset, Operand::Imm(0));
        }
        self.insts[inst.index()].len -= 2;
    }
}

#[inline]
fn apply_constraints(operands: &mut [Operand], desc: &InstrDesc) {
    for (operand, &wanted) in operands.iter_mut().zip(desc.constraints) {
        if let Operand::Reg(_, constraint) = operand {
            *constraint = wanted;
        }
    }
}
