//! `G_IS_CONSTANT`, `G_OBJECT_SIZE` and `G_EXPECT`, whose answers get better as calls are inlined.

use gisel_mir::op::*;
use gisel_mir::{Block, Constant, Function, Inst, Module, Operand, Reg, Traits, object_size};

use crate::edit::{Insts, for_each_block, insts_with, replace};
use crate::flow::threading::{fold, target_for};

/// How many instructions may lie between an expectation and its branch.
const DEPTH: usize = 6;
const CERTAIN: u32 = 1 << 16;

fn questions(func: &Function) -> Insts {
    insts_with(func, |opcode| matches!(opcode, G_IS_CONSTANT | G_OBJECT_SIZE | G_EXPECT)).collect()
}

/// Answers those that are certain. Gives whether there were any.
pub fn answer_known(func: &mut Function, module: &Module) -> bool {
    let (questions, mut has_answered) = (questions(func), false);
    if questions.iter().any(|&inst| func.opcode(inst) == G_EXPECT) {
        for_each_block(func, weigh_branch);
    }
    for inst in questions {
        let subject = func.reg(inst, 1);
        let answer = match func.opcode(inst) {
            G_OBJECT_SIZE => object_size::answer(func, module, inst, &[]),
            G_IS_CONSTANT => matches!(func.constant(subject), Some(Constant::Bits(_) | Constant::Lanes(_)))
                .then(|| truth(func, inst, true)),
            _ => (func.is_constant(subject) || !is_returned(func, func.reg(inst, 0))).then_some(subject),
        };
        has_answered |= answer.is_some();
        answer.into_iter().for_each(|answer| replace(func, inst, answer));
    }
    has_answered
}

/// Gives up on those of one kind. Gives whether there were any.
pub fn give_up(func: &mut Function, opcode: gisel_mir::Opcode) -> bool {
    let mut open = questions(func);
    open.retain(|inst| func.opcode(*inst) == opcode);
    for &inst in &open {
        let answer = match opcode {
            G_OBJECT_SIZE => object_size::no_answer(func, inst),
            G_IS_CONSTANT => truth(func, inst, false),
            _ => func.reg(inst, 1),
        };
        replace(func, inst, answer);
    }
    !open.is_empty()
}

fn truth(func: &mut Function, inst: Inst, is_true: bool) -> Reg {
    func.const_bits(func.ty(func.reg(inst, 0)), is_true.into())
}

/// The one operand of a computation that is not a constant.
fn only_variable(func: &Function, inst: Inst) -> Option<Reg> {
    let mut variables = func.uses(inst).filter(|&reg| !func.is_constant(reg));
    variables.next().filter(|_| variables.next().is_none() && func.opcode(inst).is(Traits::PROVABLE))
}

/// Whether the caller may branch on it.
fn is_returned(func: &mut Function, mut value: Reg) -> bool {
    func.track_users();
    for _ in 0..DEPTH {
        match func.users(value).next().map(|user| user.0) {
            Some(user) if only_variable(func, user).is_some() => value = func.reg(user, 0),
            user => return user.is_some_and(|user| func.opcode(user) == G_RETURN),
        }
    }
    false
}

/// What `value` is likely to be, and how likely.
fn expectation(func: &Function, value: Reg, depth: usize) -> Option<(u128, u32)> {
    let def = func.def(value).filter(|_| depth > 0)?;
    if func.opcode(def) == G_EXPECT {
        return Some((func.bits_of(func.reg(def, 2))?, func.imm(def, 3).clamp(0, CERTAIN.into()) as u32));
    }
    let variable = only_variable(func, def)?;
    let (bits, chance) = expectation(func, variable, depth - 1)?;
    Some((fold(func, def, |reg| if reg == variable { Some(bits) } else { func.bits_of(reg) })?, chance))
}

fn weigh_branch(func: &mut Function, block: Block) {
    let is_choice = |&inst: &Inst| matches!(func.opcode(inst), G_BRCOND | G_SWITCH);
    let Some(branch) = func.first_terminator(block).filter(is_choice) else { return };
    let Some((bits, chance)) = expectation(func, func.reg(branch, 0), DEPTH) else { return };
    let likely = target_for(func, branch, bits);
    let others = func.edges(block).filter(|edge| Some(edge.0) != likely).count().max(1) as u32;
    for inst in [Some(branch), func.next(branch)].into_iter().flatten() {
        for operand in func.operands_mut(inst) {
            if let Operand::Block(to, weight) = operand {
                *weight = (if Some(*to) == likely { 16 * chance } else { 16 * (CERTAIN - chance) / others }).max(1);
            }
        }
    }
}
