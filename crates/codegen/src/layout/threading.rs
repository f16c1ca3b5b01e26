//! Sends each branch to an empty block straight on to where that block goes.

use gisel_mir::op::*;
use gisel_mir::{Block, Function, Inst, Operand, analysis};

/// Longer chains, and cycles, of empty blocks keep some of their jumps.
const MOST_HOPS: usize = 8;

#[derive(Default)]
pub struct Threading {
    /// By block: where it goes, if it is empty.
    onward: Vec<Option<Block>>,
    /// By block: the last table that has it as a target.
    listed_by: Vec<Option<Inst>>,
}

impl Threading {
    pub fn run(&mut self, func: &mut Function) {
        analysis::refill(&mut self.onward, func.block_count(), None);
        let mut any = false;
        for block in func.blocks() {
            let does_nothing = |inst| {
                func.opcode(inst) == IMPLICIT_DEF || func.opcode(inst) == COPY && func.reg(inst, 0) == func.reg(inst, 1)
            };
            let jump = func.insts(block).find(|&inst| !does_nothing(inst)).filter(|&inst| func.opcode(inst) == G_BR);
            let info = func.info(block);
            if let Some(jump) = jump.filter(|_| info.label.is_none() && !info.is_landing_pad) {
                self.onward[block.index()] = func.operand(jump, 0).as_block();
                any = true;
            }
        }
        if !any {
            return;
        }
        analysis::refill(&mut self.listed_by, func.block_count(), None);
        let mut block = Some(func.entry());
        while let Some(current) = block {
            let mut cursor = func.first_terminator(current);
            while let Some(inst) = cursor {
                self.redirect(func, inst);
                cursor = func.next(inst);
            }
            block = func.next_block(current);
        }
    }

    fn redirect(&mut self, func: &mut Function, inst: Inst) {
        // The targets of a table must stay distinct.
        let is_table = matches!(func.opcode(inst), G_BRJT | G_BRINDIRECT);
        if is_table {
            func.inputs(inst)
                .iter()
                .filter_map(Operand::as_block)
                .for_each(|to| self.listed_by[to.index()] = Some(inst));
        }
        for operand in func.operands_mut(inst) {
            if let Operand::Block(to, _) = operand {
                let hops = std::iter::successors(Some(*to), |block| self.onward[block.index()]);
                let end = hops.take(MOST_HOPS).last().unwrap_or(*to);
                if !is_table || self.listed_by[end.index()].replace(inst) != Some(inst) {
                    *to = end;
                }
            }
        }
    }
}
