//! Small questions and edits that many passes share.

use gisel_mir::op::*;
use gisel_mir::sort::sort;
use gisel_mir::{
    Align, Anchor, Block, Builder, Function, Inst, MemAccess, Opcode, Operand, Position, Props, Reg, Slot, Traits, Type,
};
use smallvec::SmallVec;

pub type Insts = SmallVec<[Inst; 8]>;

/// Calls `visit` on each instruction of `block`. It may erase the one that it gets.
pub fn for_each_in(func: &mut Function, block: Block, mut visit: impl FnMut(&mut Function, Inst)) {
    let mut cursor = func.first(block);
    while let Some(inst) = cursor {
        cursor = func.next(inst);
        if !func.is_erased(inst) {
            visit(func, inst);
        }
    }
}

/// Calls `visit` on each block. It may not remove the one that it gets.
pub fn for_each_block(func: &mut Function, mut visit: impl FnMut(&mut Function, Block)) {
    let mut cursor = Some(func.entry());
    while let Some(block) = cursor {
        visit(func, block);
        cursor = func.next_block(block);
    }
}

pub fn for_each_inst(func: &mut Function, mut visit: impl FnMut(&mut Function, Inst)) {
    for_each_block(func, |func, block| for_each_in(func, block, &mut visit));
}

pub fn all_insts(func: &Function) -> impl Iterator<Item = Inst> + Clone {
    func.blocks().flat_map(|block| func.insts(block))
}

/// The instructions with such an opcode, oldest first. It is several times as quick as a walk through the blocks.
pub fn insts_with(func: &Function, is_wanted: impl Fn(Opcode) -> bool) -> impl Iterator<Item = Inst> {
    (0..func.inst_count()).map(Inst::new).filter(move |&inst| is_wanted(func.opcode(inst)) && !func.is_erased(inst))
}

/// Makes the users of an instruction's one result read `value`, and erases it.
pub fn replace(func: &mut Function, inst: Inst, value: Reg) {
    func.replace_uses(func.reg(inst, 0), value);
    func.erase(inst);
}

pub fn is_call(func: &Function, inst: Inst) -> bool {
    matches!(func.opcode(inst), G_CALL | G_INVOKE)
}

pub fn is_musttail(func: &Function, inst: Inst) -> bool {
    func.call_data(inst).is_some_and(|call| call.tail == gisel_mir::TailCall::Required)
}

/// The arguments of a call.
pub fn arguments(func: &Function, call: Inst) -> impl Iterator<Item = Reg> + Clone {
    func.uses(call).skip(1)
}

pub fn is_lifetime_marker(func: &Function, inst: Inst) -> bool {
    matches!(func.opcode(inst), G_LIFETIME_START | G_LIFETIME_END)
}

/// Whether no access of `inst` is volatile, atomic or non-temporal.
pub fn is_plain(func: &Function, inst: Inst) -> bool {
    func.inputs(inst).iter().all(|operand| !matches!(operand, Operand::Mem(access) if !access.is_plain()))
}

#[inline]
pub fn slot_address(func: &Function, reg: Reg) -> Option<(Slot, i32)> {
    if let (Anchor::Slot(slot), offset) = func.address_of(reg)? { Some((slot, offset)) } else { None }
}

/// Where `block` goes, if it ends in a jump alone.
pub fn jump_target(func: &Function, block: Block) -> Option<Block> {
    let jump = func.first_terminator(block).filter(|&inst| func.opcode(inst) == G_BR)?;
    func.operand(jump, 0).as_block()
}

/// The condition of a two-way branch, and where it goes if that is true and false.
pub fn branch_of(func: &Function, block: Block) -> Option<(Reg, Block, Block)> {
    let (branch, jump) = func.two_way_branch(block)?;
    Some((func.reg(branch, 0), func.operand(branch, 1).as_block()?, func.operand(jump, 0).as_block()?))
}

/// Whether it ends in a jump, a branch or a switch, whose edges can be sent elsewhere.
pub fn has_plain_edges(func: &Function, block: Block) -> bool {
    func.first_terminator(block).is_some_and(|inst| matches!(func.opcode(inst), G_BR | G_BRCOND | G_SWITCH))
}

/// Whether only ordinary edges can enter it, so that it may be merged, skipped or copied.
pub fn is_ordinary(func: &Function, block: Block) -> bool {
    block != func.entry() && !func.info(block).is_landing_pad && func.info(block).label.is_none()
}

/// Erases `from` and all after it. The phis of the block's successors are mended, but for those of `kept`.
pub fn cut_block(func: &mut Function, from: Inst, kept: Option<Block>) {
    let block = func.block_of(from);
    let mut lost: SmallVec<[Block; 4]> = func.edges(block).map(|edge| edge.0).filter(|&to| Some(to) != kept).collect();
    sort(&mut lost);
    lost.dedup();
    lost.into_iter().for_each(|successor| func.remove_predecessor(successor, block));
    func.current_loc = func.loc(from);
    let mut cursor = Some(from);
    while let Some(inst) = cursor {
        cursor = func.next(inst);
        for index in 0..func.def_count(inst) {
            let result = func.reg(inst, index);
            let undefined = func.undef(func.ty(result));
            func.replace_uses(result, undefined);
        }
        func.erase(inst);
    }
}

/// Makes `block` go straight to `target`, which is one of its successors.
pub fn jump_instead(func: &mut Function, block: Block, target: Block) {
    if let Some(terminator) = func.first_terminator(block) {
        cut_block(func, terminator, Some(target));
        Builder::new(func, Position::End(block)).br(target);
    }
}

/// Whether `inst` may run where it did not: it only computes, and cannot trap.
pub fn is_speculable(func: &Function, inst: Inst) -> bool {
    let opcode = func.opcode(inst);
    if func.is(inst, Props::MAY_TRAP) {
        let divisor = func.uses(inst).nth(1).and_then(|reg| func.signed_of(reg));
        return divisor.is_some_and(|divisor| divisor != 0 && divisor != -1);
    }
    let moves_bits = matches!(
        opcode,
        G_SELECT
            | G_BITCAST
            | G_BUILD_VECTOR
            | G_MERGE_VALUES
            | G_EXTRACT_VECTOR_ELT
            | G_INSERT_VECTOR_ELT
            | G_SHUFFLE_VECTOR
    );
    (moves_bits || opcode.is(Traits::LANEWISE) && !opcode.is(Traits::IN_LIBRARY)) && !func.is_strict(inst)
}

/// Whether selection is likely to make no instruction for it.
pub fn is_free(func: &Function, inst: Inst) -> bool {
    match func.opcode(inst) {
        G_PHI | G_BR | G_TRUNC | G_FREEZE | G_PTRTOINT | G_INTTOPTR | G_UNREACHABLE | G_ARGUMENTS | G_RETURN => true,
        KEEP_ALIVE => true,
        G_PTR_ADD => func.is_constant(func.reg(inst, 2)),
        opcode => opcode.is(Traits::PROVISIONAL),
    }
}

/// A slot that holds one value for a while. Passes that would have to place phis use one, and leave the phis to
/// [`crate::Locals`].
#[derive(Clone, Copy)]
pub struct Variable {
    address: Reg,
    ty: Type,
}

impl Variable {
    pub fn new(func: &mut Function, ty: Type) -> Variable {
        Variable { address: func.new_temporary(ty.bytes().into(), Align::of(8)), ty }
    }

    pub fn address(self) -> Reg {
        self.address
    }

    pub fn access(self) -> MemAccess {
        MemAccess::new(self.ty, Align::of(8))
    }

    pub fn set(self, func: &mut Function, at: Position, value: Reg) -> Inst {
        Builder::new(func, at).store(value, self.address, self.access())
    }

    pub fn get(self, func: &mut Function, at: Position) -> Reg {
        Builder::new(func, at).load(self.ty, self.address, self.access())
    }
}
