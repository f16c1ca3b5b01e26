//! Moves the step of a pointer or counter below the last use of its old value, as in `*p++`. One register then holds
//! both values, and the phi that joins them needs no copy.

use gisel_mir::op::*;
use gisel_mir::{Function, Inst, Position, Props};

/// How far a step may move down. The limit keeps the pass linear.
const DISTANCE: usize = 24;

pub fn delay(func: &mut Function) {
    for inst in (0..func.inst_count()).map(Inst::new) {
        if matches!(func.opcode(inst), G_ADD | G_PTR_ADD)
            && !func.is_erased(inst)
            && let Some(after) = last_use_of_old_value(func, inst).and_then(|last| func.next(last))
        {
            func.move_to(inst, Position::Before(after));
        }
    }
}

/// Among the instructions between `step` and the first use of its result.
fn last_use_of_old_value(func: &Function, step: Inst) -> Option<Inst> {
    let [new, old, amount] = func.regs(step);
    func.def_with(old, G_PHI).filter(|_| func.is_constant(amount) && !func.has_one_use(old))?;
    std::iter::successors(func.next(step), |&inst| func.next(inst))
        .take(DISTANCE)
        .take_while(|&inst| !func.is(inst, Props::TERMINATOR) && func.uses(inst).all(|reg| reg != new))
        .filter(|&inst| func.uses(inst).any(|reg| reg == old))
        .last()
}
