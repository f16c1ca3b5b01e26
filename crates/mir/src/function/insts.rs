//! Reading, adding, changing and removing instructions.

use std::ops::Range;

use super::{NIL, linked};
use crate::debug::{Loc, NodeId};
use crate::{Block, Flags, Function, Inst, InstrDesc, MemAccess, Opcode, Operand, Props, Reg, RegSet};

#[derive(Clone, Copy)]
pub(super) struct InstData {
    opcode: Opcode,
    props: Props,
    flags: Flags,
    def_count: u16,
    pub(super) start: u32,
    len: u32,
    previous: u32,
    next: u32,
    pub(super) block: u32,
}

impl InstData {
    #[inline]
    fn slots(&self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }

    #[inline]
    pub(super) fn use_slots(&self) -> Range<usize> {
        self.start as usize + self.def_count as usize..self.slots().end
    }
}

const _: () = assert!(size_of::<InstData>() == 32 && size_of::<Operand>() == 16);

/// Where a new instruction goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Position {
    Before(Inst),
    End(Block),
}

#[cold]
#[track_caller]
fn wrong_operand(opcode: Opcode, index: usize, wanted: &str) -> ! {
    panic!("operand {index} of {opcode:?} is not {wanted}")
}

impl Function {
    /// The most results that an instruction can have.
    pub const MAX_RESULTS: usize = u16::MAX as usize;

    /// One more than the highest instruction number, erased instructions included.
    #[inline]
    pub fn inst_count(&self) -> usize {
        self.insts.len()
    }

    #[inline]
    pub fn desc(&self, opcode: Opcode) -> &'static InstrDesc {
        self.isa.desc(opcode)
    }

    #[inline]
    pub fn opcode(&self, inst: Inst) -> Opcode {
        self.insts[inst.index()].opcode
    }

    /// Whether the opcode has any of `props`.
    #[inline]
    pub fn is(&self, inst: Inst, props: Props) -> bool {
        self.insts[inst.index()].props.intersects(props)
    }

    #[inline]
    pub fn flags(&self, inst: Inst) -> Flags {
        self.insts[inst.index()].flags
    }

    #[inline]
    pub fn set_flags(&mut self, inst: Inst, flags: Flags) {
        self.insts[inst.index()].flags = flags;
    }

    #[inline]
    pub fn loc(&self, inst: Inst) -> Loc {
        self.locs.get(inst.index()).copied().unwrap_or(Loc::NONE)
    }

    #[inline]
    pub fn set_loc(&mut self, inst: Inst, loc: Loc) {
        match self.locs.get_mut(inst.index()) {
            Some(known) => *known = loc,
            None if loc == Loc::NONE => {}
            None => self.add_loc(inst, loc),
        }
    }

    #[cold]
    fn add_loc(&mut self, inst: Inst, loc: Loc) {
        self.locs.resize((inst.index() + 1).next_multiple_of(128), Loc::NONE);
        self.locs[inst.index()] = loc;
    }

    /// The metadata that names the source type of an access, or null.
    #[inline]
    pub fn tag(&self, inst: Inst) -> NodeId {
        self.tags.get(inst.index()).copied().unwrap_or(NodeId::NULL)
    }

    pub fn set_tag(&mut self, inst: Inst, tag: NodeId) {
        if tag != self.tag(inst) {
            self.tags.resize(self.tags.len().max(inst.index() + 1), NodeId::NULL);
            self.tags[inst.index()] = tag;
        }
    }

    #[inline]
    pub fn block_of(&self, inst: Inst) -> Block {
        Block(self.insts[inst.index()].block)
    }

    #[inline]
    pub fn is_erased(&self, inst: Inst) -> bool {
        self.insts[inst.index()].block == NIL
    }

    /// The next instruction in the block.
    #[inline]
    pub fn next(&self, inst: Inst) -> Option<Inst> {
        linked(self.insts[inst.index()].next, Inst)
    }

    #[inline]
    pub fn previous(&self, inst: Inst) -> Option<Inst> {
        linked(self.insts[inst.index()].previous, Inst)
    }

    /// The position just after `inst`.
    #[inline]
    pub fn after(&self, inst: Inst) -> Position {
        self.next(inst).map_or(Position::End(self.block_of(inst)), Position::Before)
    }

    /// All operands, results first.
    #[inline]
    pub fn operands(&self, inst: Inst) -> &[Operand] {
        &self.operands[self.insts[inst.index()].slots()]
    }

    /// Changing a register through this leaves definitions and use counts stale, which suits only code that has
    /// left SSA form.
    #[inline]
    pub fn operands_mut(&mut self, inst: Inst) -> &mut [Operand] {
        &mut self.operands[self.insts[inst.index()].slots()]
    }

    #[inline]
    pub fn def_count(&self, inst: Inst) -> usize {
        self.insts[inst.index()].def_count.into()
    }

    /// The operands after the results.
    #[inline]
    pub fn inputs(&self, inst: Inst) -> &[Operand] {
        &self.operands[self.insts[inst.index()].use_slots()]
    }

    #[inline]
    pub fn defs(&self, inst: Inst) -> impl DoubleEndedIterator<Item = Reg> + Clone + '_ {
        self.operands(inst)[..self.def_count(inst)].iter().filter_map(Operand::as_reg)
    }

    /// The registers and constants that `inst` reads.
    #[inline]
    pub fn uses(&self, inst: Inst) -> impl DoubleEndedIterator<Item = Reg> + Clone + '_ {
        self.inputs(inst).iter().filter_map(Operand::as_reg)
    }

    /// Indices count from the first result.
    #[inline]
    pub fn operand(&self, inst: Inst, index: usize) -> Operand {
        let data = &self.insts[inst.index()];
        debug_assert!(index < data.len as usize, "{:?} has no operand {index}", data.opcode);
        self.operands[data.start as usize + index]
    }

    /// The operand at `index`, which must be a register.
    #[inline]
    pub fn reg(&self, inst: Inst, index: usize) -> Reg {
        self.operand(inst, index).as_reg().unwrap_or_else(|| wrong_operand(self.opcode(inst), index, "a register"))
    }

    /// The first `N` operands, which must be registers: `let [dst, lhs, rhs] = func.regs(inst)`.
    #[inline]
    pub fn regs<const N: usize>(&self, inst: Inst) -> [Reg; N] {
        std::array::from_fn(|index| self.reg(inst, index))
    }

    #[inline]
    pub fn imm(&self, inst: Inst, index: usize) -> i64 {
        self.operand(inst, index).as_imm().unwrap_or_else(|| wrong_operand(self.opcode(inst), index, "an immediate"))
    }

    /// The memory access, if the last operand is one.
    #[inline]
    pub fn mem(&self, inst: Inst) -> Option<MemAccess> {
        if let Some(&Operand::Mem(access)) = self.operands(inst).last() { Some(access) } else { None }
    }

    /// The registers that its operands say are overwritten.
    #[inline]
    pub fn clobbers(&self, inst: Inst) -> RegSet {
        self.inputs(inst).iter().fold(RegSet::EMPTY, |all, operand| match operand {
            Operand::Clobbers(regs) => all | regs.get(),
            _ => all,
        })
    }

    /// Whether `inst` matters even when its results are unused. A load that says nothing of its access does.
    #[inline]
    pub fn has_effect(&self, inst: Inst) -> bool {
        self.is(inst, Props::SIDE_EFFECTS | Props::STORES | Props::TERMINATOR)
            || self.is(inst, Props::LOADS) && !self.mem(inst).is_some_and(MemAccess::is_plain)
            || self.is_strict(inst)
    }

    /// Whether `inst` uses a float environment that the program can see. It then runs exactly where and as it is
    /// written: it is not folded, shared, moved or removed.
    #[inline]
    pub fn is_strict(&self, inst: Inst) -> bool {
        self.strict_floats && self.is(inst, Props::FLOAT_ENVIRONMENT)
    }

    /// Whether removing `inst` changes nothing. Instructions that write the condition flags are not judged.
    #[inline]
    pub fn is_dead(&self, inst: Inst) -> bool {
        self.def_count(inst) > 0
            && self.defs(inst).all(|reg| self.use_count(reg) == 0 && !reg.is_physical())
            && !self.has_effect(inst)
            && !self.is(inst, Props::WRITES_FLAGS)
    }

    /// Adds an instruction. It becomes the definition of `defs`, even while an older one is still in place.
    #[inline(always)]
    pub fn insert(&mut self, at: Position, opcode: Opcode, defs: &[Reg], inputs: &[Operand]) -> Inst {
        let start = self.operands.len();
        self.operands.extend(defs.iter().map(|&reg| Operand::reg(reg)));
        self.operands.extend_from_slice(inputs);
        self.finish_insert(at, opcode, defs.len(), start)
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
        let inst = Inst::new(self.insts.len());
        let desc = self.desc(opcode);
        let loc = match at {
            Position::Before(next) => self.loc(next),
            Position::End(_) => self.current_loc,
        };
        if loc != Loc::NONE {
            self.add_loc(inst, loc);
        }
        let (block, previous, next) = self.splice(inst, at);
        self.insts.push(InstData {
            opcode,
            props: desc.props,
            flags: Flags::empty(),
            def_count: def_count as u16,
            start: start as u32,
            len: (self.operands.len() - start) as u32,
            previous,
            next,
            block,
        });
        self.attach_new_operands(inst, desc, def_count, start);
        inst
    }

    /// Enters the operands from `start` to the end of the arena as those of `inst`.
    #[inline(always)]
    fn attach_new_operands(&mut self, inst: Inst, desc: &InstrDesc, def_count: usize, start: usize) {
        if self.links.are_kept {
            self.make_room_for_links();
        }
        apply_constraints(&mut self.operands[start..], desc);
        for slot in start..self.operands.len() {
            if let Operand::Reg(reg, _) = self.operands[slot] {
                if slot - start < def_count {
                    self.set_def(reg, inst);
                } else {
                    self.add_use(reg, inst, slot);
                }
            }
        }
    }

    /// A physical register has no one definition, and its entry outlives the function.
    #[inline(always)]
    fn set_def(&mut self, reg: Reg, inst: Inst) {
        if !reg.is_physical() {
            self.values[reg.index()].def = inst.0;
        }
    }

    #[inline]
    fn detach_operands(&mut self, inst: Inst) {
        let data = self.insts[inst.index()];
        let first_use = data.use_slots().start;
        for slot in data.slots() {
            if let Operand::Reg(reg, _) = self.operands[slot] {
                if slot >= first_use {
                    self.remove_use(reg, slot);
                } else if self.values[reg.index()].def == inst.0 {
                    self.values[reg.index()].def = NIL;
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
            _ => wrong_operand(self.opcode(inst), index, "a register"),
        }
    }

    /// Gives `inst` another opcode and operands, of which `def_count` are results. It keeps its place and flags.
    pub fn rewrite(&mut self, inst: Inst, opcode: Opcode, def_count: usize, operands: &[Operand]) {
        self.detach_operands(inst);
        let start = self.operands.len();
        self.operands.extend_from_slice(operands);
        self.adopt_operands(inst, opcode, def_count, start);
    }

    /// Replaces the operands after the results.
    pub fn set_inputs(&mut self, inst: Inst, inputs: &[Operand]) {
        self.detach_operands(inst);
        let (data, start) = (self.insts[inst.index()], self.operands.len());
        self.operands.extend_from_within(data.slots().start..data.use_slots().start);
        self.operands.extend_from_slice(inputs);
        self.adopt_operands(inst, data.opcode, data.def_count.into(), start);
    }

    fn adopt_operands(&mut self, inst: Inst, opcode: Opcode, def_count: usize, start: usize) {
        let desc = self.desc(opcode);
        let len = (self.operands.len() - start) as u32;
        let data = &mut self.insts[inst.index()];
        *data = InstData { opcode, props: desc.props, def_count: def_count as u16, start: start as u32, len, ..*data };
        self.attach_new_operands(inst, desc, def_count, start);
    }

    /// Drops the input at `index` and the one after it; the last two take their place.
    pub(super) fn swap_remove_pair(&mut self, inst: Inst, index: usize) {
        let last = self.operands(inst).len() - 2;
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
