//! How instructions are stored, and what can be asked of one.

use std::ops::Range;

use super::{NIL, linked};
use crate::debug::{Loc, NodeId};
use crate::{Block, Flags, Function, Inst, InstrDesc, MemAccess, Opcode, Operand, Props, Reg, RegSet};

#[derive(Clone, Copy)]
pub(super) struct InstData {
    pub(super) opcode: Opcode,
    pub(super) props: Props,
    pub(super) flags: Flags,
    pub(super) def_count: u16,
    /// Its `len` operands are in the arena before it is written, and the arena shrinks only when all instructions go.
    pub(super) start: u32,
    pub(super) len: u32,
    pub(super) previous: u32,
    pub(super) next: u32,
    pub(super) block: u32,
}

impl InstData {
    #[inline]
    pub(super) fn slots(&self) -> Range<usize> {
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

impl Function {
    /// The most results that an instruction can have.
    pub const MAX_RESULTS: usize = u16::MAX as usize;

    /// One more than the highest instruction number, erased instructions included.
    #[inline]
    pub fn inst_count(&self) -> usize {
        self.insts.len()
    }

    /// The instructions from `first` on by number, which is faster than following the blocks. Erased ones come too.
    #[inline]
    pub fn opcodes_from(&self, first: usize) -> impl Iterator<Item = (Inst, Opcode)> + '_ {
        self.insts[first..].iter().zip(first..).map(|(data, index)| (Inst::new(index), data.opcode))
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
        let slots = self.insts[inst.index()].slots();
        // SAFETY: see `InstData::start`. Every pass comes through here, and the check was 3% of their instructions.
        unsafe { self.operands.get_unchecked(slots) }
    }

    /// Changing a register through this leaves definitions and use counts stale, which suits only code that has
    /// left SSA form.
    #[inline]
    pub fn operands_mut(&mut self, inst: Inst) -> &mut [Operand] {
        let slots = self.insts[inst.index()].slots();
        // SAFETY: as in `operands`.
        unsafe { self.operands.get_unchecked_mut(slots) }
    }

    #[inline]
    pub fn def_count(&self, inst: Inst) -> usize {
        self.insts[inst.index()].def_count.into()
    }

    /// The operands after the results.
    #[inline]
    pub fn inputs(&self, inst: Inst) -> &[Operand] {
        &self.operands(inst)[self.def_count(inst)..]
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
        self.operands(inst)[index]
    }

    /// The operand at `index`, which must be a register.
    #[inline]
    pub fn reg(&self, inst: Inst, index: usize) -> Reg {
        let Operand::Reg(reg, _) = self.operands(inst)[index] else { self.wrong_operand(inst, index, "a register") };
        reg
    }

    /// The first `N` operands, which must be registers: `let [dst, lhs, rhs] = func.regs(inst)`.
    #[inline]
    pub fn regs<const N: usize>(&self, inst: Inst) -> [Reg; N] {
        std::array::from_fn(|index| self.reg(inst, index))
    }

    #[inline]
    pub fn imm(&self, inst: Inst, index: usize) -> i64 {
        let Operand::Imm(value) = self.operands(inst)[index] else { self.wrong_operand(inst, index, "an immediate") };
        value
    }

    #[cold]
    #[inline(never)]
    #[track_caller]
    pub(super) fn wrong_operand(&self, inst: Inst, index: usize, wanted: &str) -> ! {
        panic!("operand {index} of {:?} is not {wanted}", self.opcode(inst))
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
    #[inline(always)]
    pub fn is_dead(&self, inst: Inst) -> bool {
        let is_used = |operand: &Operand| operand.as_reg().is_some_and(|reg| self.use_count(reg) != 0);
        self.def_count(inst) > 0 && !self.operands(inst).first().is_some_and(is_used) && self.gives_nothing(inst)
    }

    fn gives_nothing(&self, inst: Inst) -> bool {
        self.defs(inst).all(|reg| self.use_count(reg) == 0 && !reg.is_physical())
            && !self.has_effect(inst)
            && !self.is(inst, Props::WRITES_FLAGS)
    }
}
