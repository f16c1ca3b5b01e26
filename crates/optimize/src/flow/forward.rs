//! Sends edges past blocks that hold only phis and a jump. The phis of the join below then see every value that can
//! arrive, which is what jump threading and if-conversion look for.

use gisel_mir::analysis::{Cfg, refill};
use gisel_mir::op::*;
use gisel_mir::{Block, Function, Operand, Reg, operands};

use super::rename_blocks;
use crate::edit::{Insts, for_each_block, has_plain_edges, is_ordinary};

/// A block is not skipped if that would give the phis below more than this many new operands.
const MOST_NEW_OPERANDS: usize = 512;

#[derive(Default)]
pub struct Forwarder {
    /// By skipped block, where its edges go now.
    targets: Vec<Option<Block>>,
    /// By block, the last join that it was found to lead to, and where among the predecessors.
    leads_to: Vec<Option<(Block, usize)>>,
    /// The predecessors of the current join, skipped ones included, and for each the values of the join's phis.
    sources: Vec<Block>,
    values: Vec<Reg>,
    operands: Vec<Operand>,
}

impl Forwarder {
    /// Gives whether anything changed.
    pub fn run(&mut self, func: &mut Function, cfg: &Cfg) -> bool {
        refill(&mut self.targets, func.block_count(), None);
        refill(&mut self.leads_to, func.block_count(), None);
        let mut has_skipped = false;
        for &join in cfg.reverse_postorder().iter().rev() {
            // A loop keeps the one block that leads into it.
            if self.targets[join.index()].is_none()
                && cfg.predecessors(join).len() > 1
                && !cfg.heads_cycle(join)
                && cfg.predecessors(join).iter().any(|&from| is_empty(func, cfg, from))
            {
                has_skipped |= self.skip_into(func, cfg, join);
            }
        }
        if !has_skipped {
            return false;
        }
        for_each_block(func, |func, block| {
            let mut cursor = func.first_terminator(block);
            while let Some(inst) = cursor {
                rename_blocks(func.operands_mut(inst), &self.targets);
                cursor = func.next(inst);
            }
        });
        for &block in cfg.reverse_postorder() {
            if let Some(join) = self.targets[block.index()] {
                func.skip_bindings(block, join);
                func.remove_block(block);
            }
        }
        true
    }

    fn skip_into(&mut self, func: &mut Function, cfg: &Cfg, join: Block) -> bool {
        let phis: Insts = func.phis(join).collect();
        let width = phis.len();
        self.sources.clear();
        self.values.clear();
        self.add_sources(cfg, join, join);
        self.values.resize(self.sources.len() * width, Reg::NONE);
        phis.iter().enumerate().for_each(|(column, &phi)| self.fill_column(func, phi, column, width));
        let (mut row, mut has_skipped) = (0, false);
        while let Some(&block) = self.sources.get(row) {
            if self.can_skip(func, cfg, block, join, width) {
                (self.targets[block.index()], has_skipped) = (Some(join), true);
                let first_new = self.sources.len();
                self.add_sources(cfg, block, join);
                (first_new..self.sources.len())
                    .for_each(|_| self.values.extend_from_within(row * width..(row + 1) * width));
                for column in 0..width {
                    let own_phi = func
                        .def_with(self.values[row * width + column], G_PHI)
                        .filter(|&phi| func.block_of(phi) == block);
                    own_phi.into_iter().for_each(|phi| self.fill_column(func, phi, column, width));
                }
            }
            row += 1;
        }
        for (column, &phi) in phis.iter().enumerate().filter(|_| has_skipped) {
            self.operands.clear();
            for (row, &from) in self.sources.iter().enumerate().filter(|(_, from)| self.targets[from.index()].is_none())
            {
                self.operands.extend(operands![self.values[row * width + column], from]);
            }
            func.set_inputs(phi, &self.operands);
        }
        has_skipped
    }

    fn add_sources(&mut self, cfg: &Cfg, block: Block, join: Block) {
        for &from in cfg.predecessors(block) {
            if !self.leads(from, join) {
                self.leads_to[from.index()] = Some((join, self.sources.len()));
                self.sources.push(from);
            }
        }
    }

    fn leads(&self, from: Block, join: Block) -> bool {
        self.leads_to[from.index()].is_some_and(|(to, _)| to == join)
    }

    fn fill_column(&mut self, func: &Function, phi: gisel_mir::Inst, column: usize, width: usize) {
        for (value, from) in func.incoming(phi) {
            if let Some((_, row)) = self.leads_to[from.index()] {
                self.values[row * width + column] = value;
            }
        }
    }

    fn can_skip(&self, func: &Function, cfg: &Cfg, block: Block, join: Block, width: usize) -> bool {
        let sources = cfg.predecessors(block);
        // A phi has one value for each predecessor, however many edges come from there.
        is_empty(func, cfg, block)
            && (sources.len() - 1) * width <= MOST_NEW_OPERANDS
            && sources.iter().all(|&from| has_plain_edges(func, from) && (width == 0 || !self.leads(from, join)))
    }
}

fn is_empty(func: &Function, cfg: &Cfg, block: Block) -> bool {
    let only_jumps = func.last(block).is_some_and(|last| {
        func.opcode(last) == G_BR && func.previous(last).is_none_or(|before| func.opcode(before) == G_PHI)
    });
    only_jumps && is_ordinary(func, block) && !cfg.heads_cycle(block)
}
