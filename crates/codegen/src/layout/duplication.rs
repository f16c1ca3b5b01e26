//! An interpreter's handlers all jump to one block that dispatches. With a copy of that block in each, a jump is
//! saved and the processor predicts each dispatch on its own.

use gisel_mir::analysis::ControlFlow;
use gisel_mir::op::*;
use gisel_mir::{Block, Function, Inst, Position, Props};

use super::only_jump;

const MOST_INSTRUCTIONS: usize = 20;
/// Each copy lists every target, which bounds how many there can be.
const MOST_EDGES: usize = 1 << 17;
/// A block through which this many handlers go to the dispatch is copied with it.
const FEWEST_HANDLERS: usize = 8;

pub fn duplicate_indirect_branches(func: &mut Function, flow: &ControlFlow) {
    let cfg = &flow.cfg;
    for &hub in cfg.reverse_postorder() {
        let is_shared = |block| cfg.predecessors(block).len() >= FEWEST_HANDLERS;
        let copies = |&block: &Block| if is_shared(block) { cfg.predecessors(block).len() } else { 1 };
        let edges = || cfg.predecessors(hub).iter().map(copies).sum::<usize>() * cfg.successors(hub).len();
        if !is_hub(func, hub) || cfg.successors(hub).len() < 2 || edges() > MOST_EDGES {
            continue;
        }
        for &block in cfg.predecessors(hub) {
            if let Some(jump) = only_jump(func, block).filter(|_| is_shared(block) && block != hub) {
                replace_jump(func, jump, hub);
                if is_hub(func, block) {
                    cfg.predecessors(block).iter().for_each(|&handler| copy_for(func, flow, handler, block));
                }
            } else {
                copy_for(func, flow, block, hub);
            }
        }
    }
}

/// Gives `handler` a copy of `hub`, if it mostly goes there, and takes a jump to do so.
fn copy_for(func: &mut Function, flow: &ControlFlow, handler: Block, hub: Block) {
    if func.next_block(handler) == Some(hub) || func.last(handler).is_none_or(|last| func.opcode(last) != G_BR) {
        return;
    }
    let is_usual = || flow.frequencies.of_edge(&flow.cfg, handler, hub) > flow.frequencies.of(handler) / 2.0;
    let home = match only_jump(func, handler) {
        None if is_usual() => func.split_edge(handler, hub),
        _ => handler,
    };
    if let Some(jump) = only_jump(func, home) {
        replace_jump(func, jump, hub);
    }
}

fn replace_jump(func: &mut Function, jump: Inst, hub: Block) {
    let block = func.block_of(jump);
    func.erase(jump);
    for inst in func.insts(hub).collect::<Vec<Inst>>() {
        let copy = func.duplicate(inst, Position::End(block));
        func.debug.note_stand_in(copy, inst);
    }
}

#[inline]
fn is_hub(func: &Function, block: Block) -> bool {
    func.last(block).is_some_and(|inst| func.opcode(inst) == G_BRINDIRECT)
        && func.insts(block).nth(MOST_INSTRUCTIONS).is_none()
        && func.insts(block).all(|inst| func.opcode(inst) == CALL || !func.is(inst, Props::SIDE_EFFECTS))
}
