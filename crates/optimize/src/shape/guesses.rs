//! Guesses which way a branch goes from what it compares, where no profile says.
//!
//! Values are seldom equal, pointers seldom null, numbers seldom negative and results seldom overflow.

use gisel_mir::op::*;
use gisel_mir::{Block, FloatPredicate, Function, GUESSED_WEIGHT_TOTAL, IntPredicate, Operand, Reg};

const LIKELY: u32 = 20;
const UNLIKELY: u32 = GUESSED_WEIGHT_TOTAL - LIKELY;

pub fn guess_weights(func: &mut Function, block: Block) {
    let Some((branch, jump)) = func.two_way_branch(block) else { return };
    let (Operand::Block(taken, 0), Operand::Block(otherwise, 0)) = (func.operand(branch, 1), func.operand(jump, 0))
    else {
        return;
    };
    if let Some(is_likely) = guess(func, func.reg(branch, 0)) {
        let weight = if is_likely { LIKELY } else { UNLIKELY };
        func.set_operand(branch, 1, Operand::Block(taken, weight));
        func.set_operand(jump, 0, Operand::Block(otherwise, GUESSED_WEIGHT_TOTAL - weight));
    }
}

fn guess(func: &Function, condition: Reg) -> Option<bool> {
    use IntPredicate::*;
    let test = func.def(condition)?;
    let predicate = match (func.opcode(test), func.inputs(test).first()?) {
        (G_UADDO | G_SADDO | G_USUBO | G_SSUBO | G_UMULO | G_SMULO, _) => return Some(false),
        (G_FCMP, Operand::FloatPredicate(FloatPredicate::Oeq | FloatPredicate::Uno)) => return Some(false),
        (G_FCMP, Operand::FloatPredicate(FloatPredicate::Une | FloatPredicate::Ord)) => return Some(true),
        (G_ICMP, &Operand::IntPredicate(predicate)) => predicate,
        _ => return None,
    };
    let (lhs, rhs) = (func.reg(test, 2), func.reg(test, 3));
    let tests_one_bit =
        func.def_with(lhs, G_AND).and_then(|and| func.bits_of(func.reg(and, 2))).is_some_and(u128::is_power_of_two);
    match (predicate, func.signed_of(rhs)) {
        (Eq | Ne, _) if func.ty(lhs).is_pointer() => Some(predicate == Ne),
        (Eq | Ne, Some(0 | -1)) if !tests_one_bit => Some(predicate == Ne),
        (Slt, Some(0 | 1)) => Some(false),
        (Sgt, Some(-1 | 0)) => Some(true),
        _ => None,
    }
}
