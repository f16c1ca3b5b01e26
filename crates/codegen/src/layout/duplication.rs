//! An interpreter's handlers all jump to one block that dispatches. With a copy of that block in each, a jump is
//! saved and the processor predicts each dispatch on its own.

use gisel_mir::analysis::Cfg;
use gisel_mir::op::*;
use gisel_mir::{Block, Function, Inst, Position, Props};

use super::only_jump;

const MOST_INSTRUCTIONS: usize = 20;
/// Each copy lists every target, which bounds how many there can be.
const MOST_EDGES: usize = 1 << 17;

pub fn duplicate_indirect_branches(func: &mut Function, cfg: &Cfg) {
    for &hub in cfg.reverse_postorder() {
        if !is_hub(func, hub) || cfg.predecessors(hub).len() * cfg.successors(hub).len() > MOST_EDGES {
            continue;
        }
        let body: Vec<Inst> = func.insts(hub).collect();
        for &block in cfg.predecessors(hub) {
            if let Some(jump) = only_jump(func, block).filter(|_| func.next_block(block) != Some(hub)) {
                func.erase(jump);
                for &inst in &body {
                    let copy = func.duplicate(inst, Position::End(block));
                    func.debug.note_stand_in(copy, inst);
                }
            }
        }
    }
}

fn is_hub(func: &Function, block: Block) -> bool {
    func.last(block).is_some_and(|inst| func.opcode(inst) == G_BRINDIRECT)
        && func.insts(block).nth(MOST_INSTRUCTIONS).is_none()
        && func.insts(block).all(|inst| func.opcode(inst) == CALL || !func.is(inst, Props::SIDE_EFFECTS))
}
