//! Blocks, their order, and edits to control flow. Edges are not stored: they are the terminators' block operands.

use super::{NIL, linked};
use crate::op::*;
use crate::{Align, Block, Function, Inst, Operand, Position, Props, Reg, debug, op, operands};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct BlockInfo {
    /// For a block that `blockaddress` may name, its position in the input function.
    pub label: Option<u32>,
    /// Entered only by unwinding.
    pub is_landing_pad: bool,
    pub align: Align,
    pub frame: FrameState,
}

/// Whether the function's frame exists while a block runs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum FrameState {
    /// It does. In the entry block, that is from the prologue on.
    #[default]
    Present,
    /// It does not, so a return has no epilogue.
    Absent,
    /// The block starts with the prologue.
    Opens,
}

#[derive(Clone, Copy)]
pub(super) struct BlockData {
    pub(super) first: u32,
    pub(super) last: u32,
    previous: u32,
    next: u32,
    info: BlockInfo,
}

impl Function {
    /// One more than the highest block number, removed blocks included.
    #[inline]
    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// The first block. No edge leads to it.
    #[inline]
    pub fn entry(&self) -> Block {
        Block(self.first_block)
    }

    #[inline]
    pub fn last_block(&self) -> Block {
        Block(self.last_block)
    }

    #[inline]
    pub fn next_block(&self, block: Block) -> Option<Block> {
        linked(self.blocks[block.index()].next, Block)
    }

    #[inline]
    pub fn previous_block(&self, block: Block) -> Option<Block> {
        linked(self.blocks[block.index()].previous, Block)
    }

    /// The blocks, in layout order.
    #[inline]
    pub fn blocks(&self) -> impl Iterator<Item = Block> + Clone + '_ {
        std::iter::successors(linked(self.first_block, Block), |&block| self.next_block(block))
    }

    #[inline]
    pub fn info(&self, block: Block) -> &BlockInfo {
        &self.blocks[block.index()].info
    }

    #[inline]
    pub fn info_mut(&mut self, block: Block) -> &mut BlockInfo {
        &mut self.blocks[block.index()].info
    }

    /// Adds an empty block at the end.
    #[inline]
    pub fn new_block(&mut self) -> Block {
        self.new_block_after(Block(self.last_block))
    }

    pub fn new_block_after(&mut self, previous: Block) -> Block {
        let block = Block::new(self.blocks.len());
        self.blocks.push(BlockData { first: NIL, last: NIL, previous: NIL, next: NIL, info: BlockInfo::default() });
        self.link_block(block, previous.0);
        block
    }

    fn link_block(&mut self, block: Block, previous: u32) {
        let next = match self.blocks.get_mut(previous as usize) {
            Some(data) => std::mem::replace(&mut data.next, block.0),
            None => std::mem::replace(&mut self.first_block, block.0),
        };
        match self.blocks.get_mut(next as usize) {
            Some(data) => data.previous = block.0,
            None => self.last_block = block.0,
        }
        let data = &mut self.blocks[block.index()];
        (data.previous, data.next) = (previous, next);
    }

    fn unlink_block(&mut self, block: Block) {
        let BlockData { previous, next, .. } = self.blocks[block.index()];
        match self.blocks.get_mut(previous as usize) {
            Some(data) => data.next = next,
            None => self.first_block = next,
        }
        match self.blocks.get_mut(next as usize) {
            Some(data) => data.previous = previous,
            None => self.last_block = previous,
        }
    }

    pub fn move_block_after(&mut self, block: Block, previous: Block) {
        self.unlink_block(block);
        self.link_block(block, previous.0);
    }

    /// Lays the function out as `order`, which holds every block that is still needed.
    pub fn set_block_order(&mut self, order: &[Block]) {
        (self.first_block, self.last_block) = (NIL, NIL);
        for &block in order {
            self.link_block(block, self.last_block);
        }
    }

    /// Removes a block and its instructions. Phis that name it are the caller's to mend.
    pub fn remove_block(&mut self, block: Block) {
        while let Some(inst) = self.last(block) {
            self.erase(inst);
        }
        self.unlink_block(block);
    }

    #[inline]
    pub fn first(&self, block: Block) -> Option<Inst> {
        linked(self.blocks[block.index()].first, Inst)
    }

    #[inline]
    pub fn last(&self, block: Block) -> Option<Inst> {
        linked(self.blocks[block.index()].last, Inst)
    }

    #[inline]
    pub fn insts(&self, block: Block) -> impl Iterator<Item = Inst> + Clone + '_ {
        std::iter::successors(self.first(block), |&inst| self.next(inst))
    }

    #[inline]
    pub fn insts_backward(&self, block: Block) -> impl Iterator<Item = Inst> + Clone + '_ {
        std::iter::successors(self.last(block), |&inst| self.previous(inst))
    }

    #[inline]
    pub fn phis(&self, block: Block) -> impl Iterator<Item = Inst> + Clone + '_ {
        self.insts(block).take_while(|&inst| self.opcode(inst) == G_PHI)
    }

    /// A phi's values, each with its predecessor.
    #[inline]
    pub fn incoming(&self, phi: Inst) -> impl Iterator<Item = (Reg, Block)> + Clone + '_ {
        self.inputs(phi).chunks_exact(2).filter_map(|pair| Some((pair[0].as_reg()?, pair[1].as_block()?)))
    }

    #[inline]
    pub fn first_terminator(&self, block: Block) -> Option<Inst> {
        self.insts_backward(block).take_while(|&inst| self.is(inst, Props::TERMINATOR)).last()
    }

    /// The earliest place for ordinary instructions: after phis, arguments and a landing pad's values.
    pub fn start_of(&self, block: Block) -> Position {
        let is_header =
            |inst| matches!(self.opcode(inst), G_PHI | G_ARGUMENTS | ARGUMENTS | G_LANDING_PAD | LANDING_PAD);
        self.insts(block).find(|&inst| !is_header(inst)).map_or(Position::End(block), Position::Before)
    }

    /// The latest place for ordinary instructions.
    #[inline]
    pub fn before_terminators(&self, block: Block) -> Position {
        self.first_terminator(block).map_or(Position::End(block), Position::Before)
    }

    /// The edges out of `block` with their weights, in operand order. A target may come more than once.
    #[inline]
    pub fn edges(&self, block: Block) -> impl Iterator<Item = (Block, u32)> + Clone + '_ {
        std::iter::successors(self.first_terminator(block), |&inst| self.next(inst))
            .flat_map(|inst| self.inputs(inst))
            .filter_map(|operand| if let Operand::Block(to, weight) = *operand { Some((to, weight)) } else { None })
    }

    /// Sends the edges from `block` to `old` to `new`. Phis are the caller's to mend.
    pub fn retarget(&mut self, block: Block, old: Block, new: Block) {
        self.retarget_each(block, |to| if to == old { new } else { to });
    }

    /// Sends each edge out of `block` to the `image` of its target.
    pub fn retarget_each(&mut self, block: Block, image: impl Fn(Block) -> Block) {
        let mut cursor = self.first_terminator(block);
        while let Some(inst) = cursor {
            self.map_block_operands(inst, &image);
            cursor = self.next(inst);
        }
    }

    /// Makes the phis of `block` take from `new` what they took from `old`.
    pub fn rename_predecessor(&mut self, block: Block, old: Block, new: Block) {
        let mut cursor = self.first(block);
        while let Some(phi) = cursor.filter(|&inst| self.opcode(inst) == G_PHI) {
            self.map_block_operands(phi, |from| if from == old { new } else { from });
            cursor = self.next(phi);
        }
    }

    /// What a phi takes from `predecessor`.
    pub fn incoming_from(&self, phi: Inst, predecessor: Block) -> Option<Reg> {
        self.incoming(phi).find(|&(_, from)| from == predecessor).map(|(value, _)| value)
    }

    /// Makes the phis of `block` take from `new` the `image` of what they take from `old`.
    pub fn add_predecessor(&mut self, block: Block, old: Block, new: Block, image: impl Fn(Reg) -> Reg) {
        let mut cursor = self.first(block);
        while let Some(phi) = cursor.filter(|&inst| self.opcode(inst) == G_PHI) {
            if let Some(value) = self.incoming_from(phi, old) {
                let mut inputs: smallvec::SmallVec<[Operand; 16]> = self.inputs(phi).into();
                inputs.extend_from_slice(operands![image(value), new]);
                self.set_inputs(phi, &inputs);
            }
            cursor = self.next(phi);
        }
    }

    /// Drops what the phis of `block` take from `predecessor`.
    pub fn remove_predecessor(&mut self, block: Block, predecessor: Block) {
        let mut cursor = self.first(block);
        while let Some(phi) = cursor.filter(|&inst| self.opcode(inst) == G_PHI) {
            let pair = self.incoming(phi).position(|(_, from)| from == predecessor);
            if let Some(pair) = pair {
                self.swap_remove_pair(phi, 1 + 2 * pair);
            }
            cursor = self.next(phi);
        }
    }

    /// Drops what the phis of `block` take from each predecessor that `keep` rejects.
    pub fn retain_predecessors(&mut self, block: Block, keep: impl Fn(Block) -> bool) {
        let mut cursor = self.first(block);
        while let Some(phi) = cursor.filter(|&inst| self.opcode(inst) == G_PHI) {
            for index in (1..self.operands(phi).len()).step_by(2).rev() {
                if self.operand(phi, index + 1).as_block().is_some_and(|from| !keep(from)) {
                    self.swap_remove_pair(phi, index);
                }
            }
            cursor = self.next(phi);
        }
    }

    fn map_block_operands(&mut self, inst: Inst, image: impl Fn(Block) -> Block) {
        for operand in self.operands_mut(inst) {
            if let Operand::Block(block, _) = operand {
                *block = image(*block);
            }
        }
    }

    /// Moves `inst` and all after it to a new next block, and mends the successors' phis. The old block is left
    /// without a terminator. It takes time in the number of instructions moved.
    pub fn split_block_before(&mut self, inst: Inst) -> Block {
        let old = self.block_of(inst);
        let new = self.new_block_after(old);
        let mut cursor = Some(inst);
        while let Some(moved) = cursor {
            cursor = self.next(moved);
            self.move_with_bindings(moved, Position::End(new));
        }
        let successors: smallvec::SmallVec<[Block; 4]> = self.edges(new).map(|(to, _)| to).collect();
        for successor in successors {
            self.rename_predecessor(successor, old, new);
        }
        new
    }

    /// Puts a new block, laid out after `from`, on the edges from `from` to `to`. The new block takes over the label
    /// of an indirect branch's target, so only one indirect branch may lead to `to`.
    pub fn split_edge(&mut self, from: Block, to: Block) -> Block {
        let middle = self.new_block_for_edge(from, to);
        self.retarget(from, to, middle);
        middle
    }

    /// All of [`Self::split_edge`] but changing the branch, which for many edges [`Self::retarget_each`] does at once.
    pub fn new_block_for_edge(&mut self, from: Block, to: Block) -> Block {
        let middle = self.new_block_after(from);
        let jump = self.insert(Position::End(middle), G_BR, &[], operands![to]);
        self.set_loc(jump, debug::Loc::NONE);
        self.rename_predecessor(to, from, middle);
        self.info_mut(middle).is_landing_pad = self.info(to).is_landing_pad;
        if self.last(from).is_some_and(|inst| self.opcode(inst) == G_BRINDIRECT) {
            self.info_mut(middle).label = self.info_mut(to).label.take();
        }
        middle
    }
}

impl Function {
    /// The conditional branch and the jump that end a block of generic code.
    pub fn two_way_branch(&self, block: Block) -> Option<(Inst, Inst)> {
        let jump = self.last(block).filter(|&inst| self.opcode(inst) == op::G_BR)?;
        Some((self.previous(jump).filter(|&inst| self.opcode(inst) == op::G_BRCOND)?, jump))
    }
}
