//! Terminators that have fewer ways to go than they name.

use gisel_mir::op::*;
use gisel_mir::{Block, Builder, Function, Inst, IntPredicate, Operand, Position};
use smallvec::SmallVec;

use crate::edit::{branch_of, cut_block, is_lifetime_marker, jump_instead, jump_target};

/// How many blocks of nothing may lie between a landing pad and the end of the function.
const LONGEST_CLEANUP: usize = 6;

pub fn simplify(func: &mut Function, block: Block) {
    let Some(terminator) = func.first_terminator(block) else { return };
    match func.opcode(terminator) {
        G_BRCOND => simplify_branch(func, block),
        G_SWITCH => simplify_switch(func, terminator),
        G_INVOKE if cannot_unwind_here(func, terminator) => make_call(func, terminator),
        _ => {}
    }
}

fn is_never_reached(func: &Function, block: Block) -> bool {
    func.insts(block)
        .find(|&inst| !is_lifetime_marker(func, inst))
        .is_some_and(|inst| func.opcode(inst) == G_UNREACHABLE)
}

fn simplify_branch(func: &mut Function, block: Block) {
    let Some((condition, if_true, if_false)) = branch_of(func, block) else { return };
    let target = match func.bits_of(condition) {
        Some(bits) if bits & 1 != 0 => if_true,
        Some(_) => if_false,
        None if if_true == if_false || is_never_reached(func, if_true) => if_false,
        None if is_never_reached(func, if_false) => if_true,
        None => return,
    };
    jump_instead(func, block, target);
}

fn simplify_switch(func: &mut Function, switch: Inst) {
    let (block, value, default) = (func.block_of(switch), func.reg(switch, 0), func.operand(switch, 1));
    let mut cases = func.inputs(switch)[2..].chunks_exact(2);
    if func.bits_of(value).is_some() {
        let chosen = cases.find(|case| case[0].as_reg() == Some(value)).map_or(default, |case| case[1]);
        return chosen.as_block().into_iter().for_each(|target| jump_instead(func, block, target));
    }
    let Operand::Block(default, default_weight) = default else { return };
    let is_impossible = is_never_reached(func, default);
    let others = cases.filter(|case| case[1].as_block() != Some(default)).map(|case| [case[0], case[1]]);
    let (first, otherwise) = match others.take(3).collect::<SmallVec<[_; 3]>>()[..] {
        [] => return jump_instead(func, block, default),
        [only] => (only, Operand::Block(default, default_weight)),
        [first, second] if is_impossible => (first, second[1]),
        _ => return,
    };
    let ([Operand::Reg(case, _), Operand::Block(target, weight)], Operand::Block(other, other_weight)) =
        (first, otherwise)
    else {
        return;
    };
    if other != default {
        func.remove_predecessor(default, block);
    }
    let mut b = Builder::before(func, switch);
    let is_equal = b.icmp(IntPredicate::Eq, value, case);
    b.br_cond(is_equal, (target, weight), (other, other_weight));
    func.erase(switch);
}

fn cannot_unwind_here(func: &Function, invoke: Inst) -> bool {
    let Some(call) = func.call_data(invoke) else { return false };
    let only_cleans_up = call.landing_pad.is_some_and(|pad| func.landing_pads[pad.index()].clauses.is_empty());
    let pad = func.edges(func.block_of(invoke)).next().map(|edge| edge.0);
    call.no_unwind || only_cleans_up && pad.is_some_and(|pad| only_resumes(func, pad))
}

/// Whether the exception that lands in `pad` goes on at once.
fn only_resumes(func: &Function, pad: Block) -> bool {
    const WIDEST_PHI: usize = 128;
    let (mut block, mut before, mut exception) = (pad, pad, None);
    for _ in 0..LONGEST_CLEANUP {
        for inst in func.insts(block) {
            match func.opcode(inst) {
                G_LANDING_PAD => exception = Some(func.reg(inst, 0)),
                G_PHI if func.operands(inst).len() > WIDEST_PHI => return false,
                G_PHI if exception.is_some() && func.incoming_from(inst, before) == exception => {
                    exception = Some(func.reg(inst, 0))
                }
                G_RESUME => return exception == Some(func.reg(inst, 0)),
                G_PHI | G_BR | G_LIFETIME_END => {}
                _ => return false,
            }
        }
        let Some(next) = jump_target(func, block) else { break };
        (block, before) = (next, block);
    }
    false
}

fn make_call(func: &mut Function, invoke: Inst) {
    let mut operands: SmallVec<[Operand; 8]> = func.operands(invoke).into();
    let (pad, Some(&Operand::Call(site))) = (operands.remove(operands.len() - 2), operands.last()) else { return };
    pad.as_block().into_iter().for_each(|pad| func.remove_predecessor(pad, func.block_of(invoke)));
    func.calls[site.index()].landing_pad = None;
    func.rewrite(invoke, G_CALL, func.def_count(invoke), &operands);
}

/// Ends the block after a call that does not return.
pub fn stop_after(func: &mut Function, call: Inst) {
    if let Some(next) = func.next(call).filter(|&next| func.opcode(next) != G_UNREACHABLE) {
        let block = func.block_of(call);
        cut_block(func, next, None);
        func.insert(Position::End(block), G_UNREACHABLE, &[], &[]);
    }
}
