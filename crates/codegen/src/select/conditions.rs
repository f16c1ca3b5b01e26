//! Finds the comparison behind an `i1`, so that a branch or a select can make it anew and read the flags.

use gisel_mir::op::*;
use gisel_mir::{Function, Inst, IntPredicate, Operand, Props, Reg, Type};

/// How many instructions a condition is followed through. C's `__builtin_expect(!!(a < b), 0)` takes four.
const DEPTH: usize = 6;

/// The instruction that defines `reg`, if a second copy of it must give the same value and do nothing else.
#[inline]
pub fn repeatable_def(func: &Function, reg: Reg) -> Option<Inst> {
    func.def(reg).filter(|&def| {
        func.is(def, Props::GENERIC) && !func.is_strict(def) && !func.uses(def).any(|used| func.is_undef(used))
    })
}

/// What an `i1` copies or negates, and whether it negates it.
#[inline]
pub fn underlying(func: &Function, mut condition: Reg) -> (Reg, bool) {
    let mut is_inverted = false;
    for _ in 0..DEPTH {
        let source = func.def(condition).and_then(|def| source_of(func, def));
        let Some((source, inverts)) = source.filter(|&(source, _)| !func.is_undef(source)) else { break };
        (condition, is_inverted) = (source, is_inverted != inverts);
    }
    (condition, is_inverted)
}

#[inline]
fn source_of(func: &Function, inst: Inst) -> Option<(Reg, bool)> {
    match func.opcode(inst) {
        G_XOR if func.bits_of(func.reg(inst, 2)) == Some(1) => Some((func.reg(inst, 1), true)),
        G_FREEZE => Some((func.reg(inst, 1), false)),
        G_ICMP => {
            let Operand::IntPredicate(predicate) = func.operand(inst, 1) else { return None };
            let source = extended_truth(func, func.reg(inst, 2))?;
            let tests_zero = predicate.is_equality() && func.bits_of(func.reg(inst, 3)) == Some(0);
            tests_zero.then_some((source, predicate == IntPredicate::Eq))
        }
        _ => None,
    }
}

/// The `i1` that one or two extensions made `reg` of.
fn extended_truth(func: &Function, reg: Reg) -> Option<Reg> {
    let narrower =
        |&reg: &Reg| Some(func.reg(func.def(reg).filter(|&def| matches!(func.opcode(def), G_ZEXT | G_SEXT))?, 1));
    std::iter::successors(narrower(&reg), narrower).take(2).find(|&source| func.ty(source) == Type::I1)
}
