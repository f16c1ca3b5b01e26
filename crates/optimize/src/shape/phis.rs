//! Gives phis fewer values to carry, since each takes a register or an instruction on its edge.

use gisel_mir::op::*;
use gisel_mir::{Block, Builder, Function, Inst, IntPredicate, Operand, Reg};

use super::steps::is_step;

/// Each phi is compared with each other one, so a block with more is left alone.
const MOST_PHIS: usize = 12;

/// Where a branch has found that `x == k`, a phi takes `x` and not `k`, which would have to be made.
pub fn pass_tested_values(func: &mut Function, block: Block) {
    let mut cursor = func.first(block);
    while let Some(phi) = cursor.filter(|&inst| func.opcode(inst) == G_PHI) {
        for index in (1..func.operands(phi).len()).step_by(2) {
            let input = func.reg(phi, index);
            if func.is_constant(input)
                && let Some((value, constant, to)) =
                    func.operand(phi, index + 1).as_block().and_then(|from| equality(func, from))
                && (constant, to) == (input, block)
            {
                func.set_reg(phi, index, value);
            }
        }
        cursor = func.next(phi);
    }
}

/// A value that is in a register anyway, a constant, and the block to which `block` goes only if they are equal.
fn equality(func: &Function, block: Block) -> Option<(Reg, Reg, Block)> {
    let (branch, jump) = func.two_way_branch(block)?;
    let test = func.def_with(func.reg(branch, 0), G_ICMP)?;
    let (taken, otherwise) = (func.operand(branch, 1).as_block()?, func.operand(jump, 0).as_block()?);
    let to = match func.operand(test, 1) {
        Operand::IntPredicate(IntPredicate::Eq) => taken,
        Operand::IntPredicate(IntPredicate::Ne) => otherwise,
        _ => return None,
    };
    let (value, constant) = (func.reg(test, 2), func.reg(test, 3));
    let is_at_hand = !func.has_one_use(value) || func.def_with(value, G_CALL).is_some();
    (taken != otherwise && is_at_hand && func.bits_of(constant).is_some()).then_some((value, constant, to))
}

/// `phi(a + k, b + k)` beside `phi(a, b)` becomes a sum. Gives whether one did.
pub fn step_after_joining(func: &mut Function, block: Block) -> bool {
    if func.phis(block).nth(MOST_PHIS).is_some() {
        return false;
    }
    let (mut cursor, mut changed) = (func.first(block), false);
    while let Some(phi) = cursor.filter(|&inst| func.opcode(inst) == G_PHI) {
        cursor = func.next(phi);
        let Some(first) = func.uses(phi).next().and_then(|value| lone_step(func, value)) else { continue };
        let Some(base) = phi_behind(func, phi, first) else { continue };
        let (opcode, amount, result) = (func.opcode(first), func.reg(first, 2), func.reg(phi, 0));
        let steps: Vec<Inst> = func.uses(phi).filter_map(|value| func.def(value)).collect();
        let starts: Vec<Inst> = func.uses(base).filter_map(|value| func.def(value)).collect();
        for start in starts {
            // Its overflow would now spoil `phi` as well.
            if is_step(func, start) {
                func.set_flags(start, Default::default());
            }
        }
        let (start, at) = (func.reg(base, 0), func.start_of(block));
        func.current_loc = func.loc(phi);
        let sum = Builder::new(func, at).binary(opcode, start, amount);
        func.replace_uses(result, sum);
        func.erase(phi);
        steps.into_iter().for_each(|step| func.erase(step));
        changed = true;
    }
    changed
}

/// The addition of a constant that gives `value`, if nothing else needs it.
fn lone_step(func: &Function, value: Reg) -> Option<Inst> {
    func.def(value).filter(|&def| is_step(func, def) && func.has_one_use(value))
}

/// The phi beside `phi` from which a step like `model` leads to it, on every edge.
fn phi_behind(func: &Function, phi: Inst, model: Inst) -> Option<Inst> {
    let amount = func.signed_of(func.reg(model, 2))?;
    let parts = |step| Some((func.reg(step, 1), func.signed_of(func.reg(step, 2))?));
    let is_ahead = |value, start| {
        let Some(own) = lone_step(func, value).and_then(parts) else { return false };
        let of_start = func.def(start).filter(|&def| is_step(func, def)).and_then(parts);
        // A sum that wraps in 64 bits is another number in a wider type.
        let ahead_of_root = of_start.and_then(|(root, offset)| Some((root, offset.checked_add(amount)?)));
        own == (start, amount) || Some(own) == ahead_of_root
    };
    let is_behind = |&base: &Inst| {
        func.incoming(phi).zip(func.incoming(base)).all(|(own, other)| own.1 == other.1 && is_ahead(own.0, other.0))
    };
    func.phis(func.block_of(phi)).filter(|&base| base != phi).find(is_behind)
}
