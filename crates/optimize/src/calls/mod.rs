//! What is known of calls that stay calls.

mod library;
pub mod summary;
pub mod tail;

use gisel_mir::op::*;
use gisel_mir::{CallHints, CallPromises, Function, Inst, Operand, ParamFlags};
use smallvec::SmallVec;

use crate::edit::{arguments, insts_with, is_musttail};
use crate::flow::terminators;
use crate::program::View;

/// The hints of a declaration that hold for each call.
const EFFECTS: CallHints =
    CallHints::NO_READS.union(CallHints::NO_WRITES).union(CallHints::ONLY_ARGUMENTS).union(CallHints::ENDS);

/// Adds to each direct call what its callee is declared, known or found to do.
pub fn annotate(func: &mut Function, view: View) {
    let calls: SmallVec<[Inst; 32]> = insts_with(func, |opcode| matches!(opcode, G_CALL | G_INVOKE)).collect();
    for call in calls {
        // It may have followed a call that does not return.
        if !func.is_erased(call) {
            annotate_call(func, view, call);
            note_copies(func, call);
        }
        let is_last = func.opcode(call) == G_CALL && func.call_data(call).is_some_and(|call| call.no_return);
        if is_last && !func.is_erased(call) && !is_musttail(func, call) {
            terminators::stop_after(func, call);
        }
    }
}

/// The call itself reads what it passes by value, whatever the callee does.
fn note_copies(func: &mut Function, call: Inst) {
    if let Some(&Operand::Call(site)) = func.operands(call).last()
        && func
            .params(func.calls[site.index()].signature.params)
            .iter()
            .any(|param| param.flags.contains(ParamFlags::BY_VALUE))
    {
        func.calls[site.index()].promises.hints -= CallHints::NO_READS;
    }
}

fn annotate_call(func: &mut Function, view: View, call: Inst) {
    let (Some(symbol), Some(&Operand::Call(site))) = (view.callee_of(func, call), func.operands(call).last()) else {
        return;
    };
    let declared = view.module()[symbol].attributes.as_ref().map(|attributes| attributes.hints).unwrap_or_default();
    let mut data = func.calls[site.index()];
    data.promises.hints |= declared & EFFECTS;
    if let Some(summary) = view.callee(symbol).and_then(|callee| callee.summary.as_ref())
        && arguments(func, call).map(|reg| func.ty(reg)).eq(summary.parameters.iter().copied())
    {
        data.promises = data.promises | summary.promises;
        data.no_unwind |= summary.no_unwind;
        data.no_return |= summary.no_return;
    }
    let name = library::name_of(func, view, symbol, data.promises.hints | declared);
    data.promises = data.promises | name.map_or(CallPromises::default(), library::promises);
    func.calls[site.index()] = data;
    if let Some(name) = name.filter(|_| func.opcode(call) == G_CALL && data.tail != gisel_mir::TailCall::Required) {
        library::simplify(func, view, call, name);
    }
}
