//! Marks the calls that cannot touch the caller's frame. The legalizer makes jumps of those that a return follows.

use gisel_mir::op::*;
use gisel_mir::{CallHints, Function, Operand, ParamFlags, Slot, TailCall};

use crate::edit::{all_insts, arguments, for_each_inst, insts_with, is_free};
use crate::memory::{Memory, Object};

/// Whether a call is followed by nothing that does any work.
pub fn has_candidate(func: &Function) -> bool {
    insts_with(func, |opcode| opcode == G_CALL).any(|call| {
        let mut rest = std::iter::successors(func.next(call), |&inst| func.next(inst));
        rest.all(|inst| is_free(func, inst) || matches!(func.opcode(inst), G_RETURN | G_BR) || !func.has_effect(inst))
    })
}

pub fn mark(func: &mut Function, memory: &Memory) {
    let reads_frame = |inst| matches!(func.opcode(inst), G_VASTART | G_FRAME_ADDRESS | G_STACKSAVE | G_DYN_STACKALLOC);
    let has_copied_parameter =
        func.params(func.signature.params).iter().any(|param| param.flags.contains(ParamFlags::BY_VALUE));
    let has_escaped = |slot| memory.objects.has_escaped(Object::Slot(Slot::new(slot)));
    if func.frame.calls_returns_twice
        || has_copied_parameter
        || (0..func.slots.len()).any(has_escaped)
        || all_insts(func).any(reads_frame)
    {
        return;
    }
    for_each_inst(func, |func, inst| {
        let is_local = |reg| matches!(memory.objects.of(func, memory.view.module(), reg), Object::Slot(_));
        if let (G_CALL, Some(&Operand::Call(site))) = (func.opcode(inst), func.operands(inst).last())
            && !arguments(func, inst).any(is_local)
        {
            let call = &mut func.calls[site.index()];
            if call.tail == TailCall::No && !call.no_return && !call.promises.hints.contains(CallHints::NEVER_TAIL) {
                call.tail = TailCall::Allowed;
            }
        }
    });
}
