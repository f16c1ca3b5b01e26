//! Two branches in a row that test the same value, and share a way out, become one branch on both tests.
//!
//! The combiner can often make one test of the two, as for `c >= '0' && c <= '9'`. If it cannot, the branch is split
//! again before selection.

use gisel_mir::analysis::Cfg;
use gisel_mir::op::*;
use gisel_mir::{Block, Builder, Flags, FloatPredicate, Function, Inst, Operand, Position, Reg};

use super::duplicate::MOST_PREDECESSORS;
use crate::edit::{branch_of, is_ordinary, jump_instead};

/// How many branches before a test of floats are asked.
const MOST_BRANCHES: usize = 4;

/// Gives whether anything changed.
pub fn join_tests(func: &mut Function, cfg: &Cfg) -> bool {
    let blocks = cfg.reverse_postorder().iter();
    let decided: Vec<_> = blocks.filter_map(|&block| Some((block, float_target(func, cfg, block)?))).collect();
    if !decided.is_empty() {
        decided.into_iter().for_each(|(block, target)| jump_instead(func, block, target));
        return true;
    }
    let mut has_changed = false;
    for &second in cfg.reverse_postorder() {
        if let &[first] = cfg.predecessors(second)
            && cfg.successors(second).iter().all(|&to| cfg.predecessors(to).len() <= MOST_PREDECESSORS)
        {
            has_changed |= join(func, first, second).is_some();
        }
    }
    has_changed
}

/// A branch on two floats, in a fixed order: the set of relations for which it goes the first way, and its two ways.
fn float_branch(func: &Function, block: Block) -> Option<([Reg; 2], u8, [Block; 2])> {
    let (condition, if_true, if_false) = branch_of(func, block).filter(|branch| branch.1 != branch.2)?;
    let compare = func.def_with(condition, G_FCMP).filter(|&compare| !func.is_strict(compare))?;
    let &[Operand::FloatPredicate(predicate), Operand::Reg(x, _), Operand::Reg(y, _)] = func.inputs(compare) else {
        return None;
    };
    let (operands, predicate) = if x <= y { ([x, y], predicate) } else { ([y, x], predicate.swapped()) };
    Some((operands, predicate as u8, [if_true, if_false]))
}

/// Where `block` must go, after the branches on the same floats that lead to it.
fn float_target(func: &Function, cfg: &Cfg, block: Block) -> Option<Block> {
    let (operands, wanted, [if_true, if_false]) = float_branch(func, block)?;
    let (mut possible, mut to) = (FloatPredicate::True as u8, block);
    for _ in 0..MOST_BRANCHES {
        let &[from] = cfg.predecessors(to) else { break };
        if let Some((_, relations, [first, _])) = float_branch(func, from).filter(|branch| branch.0 == operands) {
            possible &= if first == to { relations } else { !relations };
        }
        to = from;
    }
    (possible & wanted == 0).then_some(if_false).or((possible & !wanted == 0).then_some(if_true))
}

/// The compare that decides the branch of `block`, if nothing says how often.
fn test_of(func: &Function, block: Block) -> Option<Inst> {
    let (condition, ..) = branch_of(func, block).filter(|_| func.edges(block).all(|edge| edge.1 == 0))?;
    let is_compare = |&def: &Inst| matches!(func.opcode(def), G_ICMP | G_FCMP) && func.block_of(def) == block;
    func.def(condition).filter(is_compare).filter(|&def| func.has_one_use(condition) && !func.is_strict(def))
}

/// Gives the branch that is left.
fn join(func: &mut Function, first: Block, second: Block) -> Option<Inst> {
    let (early, late) = (test_of(func, first)?, test_of(func, second)?);
    let ((a, a_true, a_false), (b, b_true, b_false)) = (branch_of(func, first)?, branch_of(func, second)?);
    let shared = if a_true == second { a_false } else { a_true };
    let onward = if b_true == shared { b_false } else { Some(b_true).filter(|_| b_false == shared)? };
    // The second test is then poison only where the first is.
    let has_same_operands =
        func.uses(late).all(|reg| func.bits_of(reg).is_some() || func.uses(early).any(|other| other == reg));
    let is_alone = func.insts(second).count() == 3 && is_ordinary(func, second);
    let agree = |phi| func.incoming_from(phi, first) == func.incoming_from(phi, second);
    if !has_same_operands || !is_alone || onward == shared || shared == second || !func.phis(shared).all(agree) {
        return None;
    }
    let (branch, jump) = func.two_way_branch(first)?;
    func.move_to(late, Position::Before(branch));
    func.set_flags(late, Flags::empty());
    let mut builder = Builder::before(func, branch);
    let [a, b] =
        [(a, a_true), (b, b_true)].map(|(test, if_true)| if if_true == shared { test } else { builder.not(test) });
    let leaves = builder.or(a, b);
    func.set_reg(branch, 0, leaves);
    func.set_operand(branch, 1, shared.into());
    func.set_operand(jump, 0, onward.into());
    func.remove_predecessor(shared, second);
    func.rename_predecessor(onward, second, first);
    [shared, onward].into_iter().for_each(|to| func.skip_bindings(second, to));
    func.remove_block(second);
    Some(branch)
}
