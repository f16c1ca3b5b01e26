//! Checks that each definition dominates its uses. Every pass relies on it, and one that follows a cycle never ends.
//!
//! Most uses are of a value from the same block or the entry block, and need no thought. The others are noted as they
//! are read. Code that nothing reaches may use any value.

use std::ops::Range;

use gisel_mir::analysis::{Cfg, Dominators};
use gisel_mir::op::*;
use gisel_mir::sort::sort;
use gisel_mir::{Block, Function, Inst, Reg};

use super::Translator;
use crate::error::{Error, Result};

/// How many edges to look at before asking the dominator tree.
const MOST_EDGES: usize = 48;

#[derive(Clone, Copy)]
struct Use {
    reg: Reg,
    block: Block,
    /// The number of the IR instruction.
    instruction: u32,
}

#[derive(Default)]
pub(super) struct Dominance {
    /// The registers of the blocks between the entry and the current one.
    earlier: Range<u32>,
    uses: Vec<Use>,
    cfg: Cfg,
    tree: Dominators,
}

impl Dominance {
    pub fn clear(&mut self) {
        self.earlier = 0..0;
        self.uses.clear();
    }
}

#[cold]
fn not_dominated(instruction: usize) -> Error {
    error!("an instruction uses a value that is not defined on every path to it").in_instruction(instruction)
}

impl Translator<'_> {
    /// Ends the current block's registers.
    pub(super) fn note_end_of_block(&mut self) {
        let (earlier, count) = (&mut self.scratch.dominance.earlier, self.func.reg_count() as u32);
        // The result of an invoke is not defined in its landing pad.
        if self.block == self.func.entry() && self.scratch.flow.invokers.is_empty() {
            earlier.start = count;
        }
        earlier.end = count;
    }

    /// What the translator reads once the function has ended is no use in the last block.
    pub(super) fn stop_noting_uses(&mut self) {
        self.scratch.dominance.earlier = 0..0;
    }

    #[inline(always)]
    pub(super) fn note_use(&mut self, reg: Reg) {
        if self.scratch.dominance.earlier.contains(&reg.0) {
            self.note_use_in(reg, self.block, self.instruction_count());
        }
    }

    #[inline(never)]
    pub(super) fn note_use_in(&mut self, reg: Reg, block: Block, instruction: usize) {
        self.scratch.dominance.uses.push(Use { reg, block, instruction: instruction as u32 });
    }

    /// For a use that was read before its definition.
    pub(super) fn note_forward_use(&mut self, reg: Reg, user: Inst) -> Result<()> {
        let block = self.func.block_of(user);
        // The operands of a phi are used in its predecessors, and were noted with it.
        if self.func.opcode(user) == G_PHI || !self.is_reached(block) {
            return Ok(());
        }
        let instruction = self.scratch.starts.partition_point(|&start| start <= user.0).saturating_sub(1);
        let is_later = |def: Inst| def >= user && self.func.block_of(def) == block && self.func.opcode(def) != G_PHI;
        if self.func.def(reg).is_some_and(is_later) {
            return Err(not_dominated(instruction));
        }
        self.note_use_in(reg, block, instruction);
        Ok(())
    }

    /// Gives the noted uses of placeholders to the registers that replace them.
    pub(super) fn rename_uses(&mut self, mut rename: impl FnMut(&mut Function, Reg) -> Reg) {
        for used in &mut self.scratch.dominance.uses {
            if self.func.def(used.reg).is_none() {
                used.reg = rename(self.func, used.reg);
            }
        }
    }

    /// `cycles` are placeholders that stand for themselves, through instructions that make no code.
    pub(super) fn check_cycles(&mut self, mut cycles: Vec<Reg>) -> Result<()> {
        if cycles.is_empty() {
            return Ok(());
        }
        sort(&mut cycles);
        for index in 0..self.scratch.placeholders.len() {
            let (_, placeholder, (block, instruction)) = self.scratch.placeholders[index];
            let parts = self.parts(placeholder)?;
            if self.is_reached(block) && self.scratch.parts[parts].iter().any(|reg| cycles.binary_search(reg).is_ok()) {
                return Err(not_dominated(instruction));
            }
        }
        Ok(())
    }

    pub(super) fn check_dominance(&mut self) -> Result<()> {
        let mut has_tree = false;
        for index in 0..self.scratch.dominance.uses.len() {
            let Use { reg, block, instruction } = self.scratch.dominance.uses[index];
            let Some(home) = self.home_of(reg) else { continue };
            // Once there is a tree, it answers sooner.
            if home == self.func.entry() || !has_tree && self.is_only_way_to(home, block) || !self.is_reached(block) {
                continue;
            }
            let Dominance { cfg, tree, .. } = &mut self.scratch.dominance;
            if !std::mem::replace(&mut has_tree, true) {
                cfg.compute(self.func);
                tree.compute(cfg);
            }
            if !cfg.is_reachable(home) || !tree.dominates(home, block) {
                return Err(not_dominated(instruction as usize));
            }
        }
        Ok(())
    }

    /// A block that the translator has added counts as reached.
    fn is_reached(&self, block: Block) -> bool {
        self.scratch.flow.blocks.get(block.index()).is_none_or(|state| state.is_reached)
    }

    /// The first block in which `reg` has its value, unless it is a constant.
    fn home_of(&self, reg: Reg) -> Option<Block> {
        let def = self.func.def(reg)?;
        let block = self.func.block_of(def);
        if self.func.opcode(def) == G_INVOKE { self.func.edges(block).last().map(|edge| edge.0) } else { Some(block) }
    }

    /// Front ends number the blocks of an expression in a row. If the only edges into those after `home` come from it
    /// or from among them, it dominates them all.
    fn is_only_way_to(&self, home: Block, block: Block) -> bool {
        let (flow, mut last, mut current, mut edges_left) = (&self.scratch.flow, block.0, home.0, MOST_EDGES);
        while current < last {
            current += 1;
            let Some(state) = flow.blocks.get(current as usize) else { return false };
            let mut cursor = state.last_incoming;
            loop {
                let Some(left) = edges_left.checked_sub(1) else { return false };
                edges_left = left;
                let Some(edge) = flow.edges.get(cursor as usize) else { break };
                if edge.from < home {
                    return false;
                }
                (last, cursor) = (last.max(edge.from.0), edge.previous_incoming);
            }
        }
        home <= block
    }
}
