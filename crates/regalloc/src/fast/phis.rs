//! Phis at `-O0`.
//!
//! Each phi gets a slot that only it reads. Predecessors can then store to it whichever edge they take, so no edge is
//! split, and phis that read each other need no ordering.

use gisel_mir::op::*;
use gisel_mir::{Block, Function, Position};

use crate::moves::{Shape, slot_address};

pub(super) fn replace_by_slots(func: &mut Function) {
    let mut cursor = Some(func.entry());
    while let Some(block) = cursor {
        cursor = func.next_block(block);
        if func.first(block).is_some_and(|inst| func.opcode(inst) == G_PHI) {
            replace_in(func, block);
        }
    }
}

fn replace_in(func: &mut Function, block: Block) {
    // The reloads go ahead of any store that the block makes for its own phis.
    let mut start = func.start_of(block);
    while let Some(phi) = func.first(block).filter(|&inst| func.opcode(inst) == G_PHI) {
        let result = func.reg(phi, 0);
        let address = slot_address(Shape::of(func, result).new_slot(func));
        start = Position::Before(func.insert(start, RELOAD, &[result], &[address]));
        for index in (1..func.operands(phi).len()).step_by(2) {
            let value = func.reg(phi, index);
            if let Some(from) = func.operand(phi, index + 1).as_block().filter(|_| !func.is_undef(value)) {
                func.insert(func.before_terminators(from), SPILL, &[], &[value.into(), address]);
            }
        }
        func.erase(phi);
    }
}
