//! LLVM's optimiser gives a function one return. A call that jumps to it can be a tail call only with a return of
//! its own.

use gisel_mir::op::*;
use gisel_mir::{Block, Function, Inst, Operand, TailCall};

/// Each edge is looked up in the phi, so one that is wider than this is left alone.
const MOST_PHI_OPERANDS: usize = 256;

pub fn return_after_tail_call(func: &mut Function, block: Block) {
    if let Some((jump, exit, result)) = jump_to_return(func, block) {
        func.remove_predecessor(exit, block);
        func.rewrite(jump, G_RETURN, 0, result.as_slice());
    }
}

/// The jump after a tail call, the block that it goes to, and the result of the call if that block returns one.
fn jump_to_return(func: &Function, block: Block) -> Option<(Inst, Block, Option<Operand>)> {
    let jump = func.last(block).filter(|&inst| func.opcode(inst) == G_BR)?;
    let call = func.previous(jump).filter(|&inst| func.opcode(inst) == G_CALL)?;
    func.call_data(call).filter(|data| data.tail != TailCall::No)?;
    let exit = func.operand(jump, 0).as_block()?;
    let ret = func.last(exit).filter(|&inst| func.opcode(inst) == G_RETURN)?;
    let first = func.first(exit)?;
    let result = match *func.operands(ret) {
        [] if first == ret => None,
        [Operand::Reg(returned, _)]
            if func.def_with(returned, G_PHI) == Some(first) && func.next(first) == Some(ret) =>
        {
            let mut incoming = func.incoming(first).take(MOST_PHI_OPERANDS / 2);
            let (value, _) = incoming.find(|&(_, from)| from == block)?;
            Some(Operand::reg(func.def(value).filter(|&def| def == call).map(|_| value)?))
        }
        _ => return None,
    };
    Some((jump, exit, result))
}
