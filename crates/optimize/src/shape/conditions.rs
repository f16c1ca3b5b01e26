//! Turns a branch on `a && b` or `a || b` into two branches, which is shorter than making the truth values.

use gisel_mir::op::*;
use gisel_mir::{Block, Builder, Flags, Function, Inst, Operand, Position, Reg, Type};
use smallvec::SmallVec;

/// Adding an edge copies each phi of its target, so wide phis are left alone.
const MOST_PHI_OPERANDS: usize = 128;

/// Gives the block of the second branch. Either branch may be split again.
pub fn split_condition(func: &mut Function, block: Block) -> Option<Block> {
    let (branch, jump) = func.two_way_branch(block)?;
    let logic = local_def(func, block, func.reg(branch, 0))?;
    let (first, second, is_and) = logical_parts(func, logic)?;
    let (Operand::Block(taken, taken_weight), Operand::Block(otherwise, other_weight)) =
        (func.operand(branch, 1), func.operand(jump, 0))
    else {
        return None;
    };
    // The first test can go straight to `early`; only the second can go to `late`.
    let (early, late) = if is_and { (otherwise, taken) } else { (taken, otherwise) };
    let is_wide = |to| func.phis(to).next().is_some_and(|phi| func.operands(phi).len() > MOST_PHI_OPERANDS);
    let is_test = |reg| local_def(func, block, reg).is_some_and(|def| is_condition(func, def));
    let is_unpredictable = (func.flags(branch) | func.flags(logic)).contains(Flags::UNPREDICTABLE);
    if early == late || is_unpredictable || !is_test(first) && !is_test(second) || is_wide(early) || is_wide(late) {
        return None;
    }

    let middle = func.new_block_after(block);
    func.rename_predecessor(late, block, middle);
    func.add_predecessor(early, block, middle, |value| value);
    func.current_loc = func.loc(branch);
    for inst in [jump, branch, logic] {
        func.erase(inst);
    }
    // Each test is taken to cause half of the early exits.
    let (early_weight, late_weight) = if is_and { (other_weight, taken_weight) } else { (taken_weight, other_weight) };
    let half = early_weight.div_ceil(2);
    let steps = [(block, first, (middle, late_weight.saturating_add(half))), (middle, second, (late, late_weight))];
    for (from, condition, onward) in steps {
        let (if_true, if_false) = if is_and { (onward, (early, half)) } else { ((early, half), onward) };
        Builder::new(func, Position::End(from)).br_cond(condition, if_true, if_false);
    }
    bring_along(func, block, second, middle);
    Some(middle)
}

/// The instruction in `block` whose result is used only here.
fn local_def(func: &Function, block: Block, reg: Reg) -> Option<Inst> {
    func.def(reg).filter(|&def| func.has_one_use(reg) && func.block_of(def) == block)
}

/// The two operands of an operation on `i1`, and whether it is an "and" and not an "or".
pub fn logical_parts(func: &Function, inst: Inst) -> Option<(Reg, Reg, bool)> {
    match func.opcode(inst) {
        opcode @ (G_AND | G_OR) => Some((func.reg(inst, 1), func.reg(inst, 2), opcode == G_AND)),
        G_SELECT => {
            let [_, condition, if_true, if_false] = func.regs(inst);
            match (func.bits_of(if_true), func.bits_of(if_false)) {
                (None, Some(0)) => Some((condition, if_true, true)),
                (Some(1), None) => Some((condition, if_false, false)),
                _ => None,
            }
        }
        _ => None,
    }
}

fn is_condition(func: &Function, inst: Inst) -> bool {
    matches!(func.opcode(inst), G_ICMP | G_FCMP | G_FREEZE) || logical_parts(func, inst).is_some()
}

/// Moves the second test to its branch, so that it can be split in turn. Sinking brings its operands later.
fn bring_along(func: &mut Function, from: Block, condition: Reg, to: Block) {
    let mut pending: SmallVec<[Reg; 8]> = [condition].into_iter().collect();
    while let Some(reg) = pending.pop() {
        if let Some(def) = local_def(func, from, reg)
            .filter(|&def| func.ty(reg) == Type::I1 && is_condition(func, def) && !func.is_strict(def))
        {
            func.move_to(def, func.start_of(to));
            pending.extend(func.uses(def));
        }
    }
}
