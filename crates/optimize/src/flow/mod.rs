//! Passes that change the edges between blocks. Each is one sweep, and leaves the tidying to [`Tidier`].

pub mod chains;
pub mod conditions;
pub mod duplicate;
mod forward;
pub mod selects;
pub mod terminators;
pub mod threading;

use gisel_mir::analysis::{Cfg, refill};
use gisel_mir::debug::Spot;
use gisel_mir::op::*;
use gisel_mir::{Block, Function, Operand, Position};

use crate::edit::{for_each_block, for_each_in, is_ordinary, jump_target, replace};

/// Folds branches, removes the blocks that nothing reaches, and merges or skips those that add nothing.
#[derive(Default)]
pub struct Tidier {
    /// By block, the one that took its instructions.
    hosts: Vec<Option<Block>>,
    forwarder: forward::Forwarder,
}

impl Tidier {
    /// Leaves `cfg` up to date.
    pub fn run(&mut self, func: &mut Function, cfg: &mut Cfg) {
        for_each_block(func, terminators::simplify);
        cfg.compute(func);
        if func.next_block(func.entry()).is_none() {
            return;
        }
        cfg.remove_unreachable(func);
        if self.merge_chains(func, cfg) {
            cfg.compute(func);
        }
        if self.forwarder.run(func, cfg) {
            cfg.compute(func);
        }
    }

    fn merge_chains(&mut self, func: &mut Function, cfg: &Cfg) -> bool {
        refill(&mut self.hosts, func.block_count(), None);
        let mut has_merged = false;
        for &block in cfg.reverse_postorder() {
            let &[before] = cfg.predecessors(block) else { continue };
            while let Some(phi) = func.first(block).filter(|&inst| func.opcode(inst) == G_PHI) {
                replace(func, phi, func.reg(phi, 1));
            }
            let host = self.hosts[before.index()].unwrap_or(before);
            if let Some(jump) =
                func.last(host).filter(|_| jump_target(func, host).is_some() && is_ordinary(func, block))
            {
                func.erase(jump);
                func.debug.bindings.transfer(Spot::Start(block), func.spot_before(Position::End(host)));
                for_each_in(func, block, |func, inst| func.move_with_bindings(inst, Position::End(host)));
                func.remove_block(block);
                (self.hosts[block.index()], has_merged) = (Some(host), true);
            }
        }
        if has_merged {
            rename_predecessors(func, &self.hosts);
        }
        has_merged
    }
}

/// Gives phis the new names of their predecessors, all in one sweep, since one phi may have thousands.
pub fn rename_predecessors(func: &mut Function, names: &[Option<Block>]) {
    for_each_block(func, |func, block| {
        let mut cursor = func.first(block);
        while let Some(phi) = cursor.filter(|&inst| func.opcode(inst) == G_PHI) {
            rename_blocks(func.operands_mut(phi), names);
            cursor = func.next(phi);
        }
    });
}

fn rename_blocks(operands: &mut [Operand], names: &[Option<Block>]) {
    for operand in operands {
        if let Operand::Block(block, _) = operand
            && let Some(&Some(new)) = names.get(block.index())
        {
            *block = new;
        }
    }
}
