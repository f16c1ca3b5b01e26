//! What is known of calls that stay calls.

mod library;
pub mod summary;
pub mod tail;

use gisel_mir::op::*;
use gisel_mir::{CallHints, CallPromises, Function, Inst, Operand};

use crate::edit::{arguments, for_each_inst, is_call};
use crate::flow::terminators;
use crate::program::View;

/// The hints of a declaration that hold for each call.
const EFFECTS: CallHints =
    CallHints::NO_READS.union(CallHints::NO_WRITES).union(CallHints::ONLY_ARGUMENTS).union(CallHints::ENDS);

/// Adds to each direct call what its callee is declared, known or found to do.
pub fn annotate(func: &mut Function, view: View) {
    for_each_inst(func, |func, inst| {
        if is_call(func, inst) {
            annotate_call(func, view, inst);
        }
    });
    // Cutting a block erases the instruction that the walk would visit next.
    let is_last = |&inst: &Inst| func.opcode(inst) == G_CALL && func.call_data(inst).is_some_and(|call| call.no_return);
    let last_calls: Vec<Inst> = func.blocks().filter_map(|block| func.insts(block).find(is_last)).collect();
    last_calls.into_iter().for_each(|call| terminators::stop_after(func, call));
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
        data.no_return |= summary.no_return && data.tail != gisel_mir::TailCall::Required;
    }
    let name = library::name_of(func, view, symbol, data.promises.hints | declared);
    data.promises = data.promises | name.map_or(CallPromises::default(), library::promises);
    func.calls[site.index()] = data;
    if let Some(name) = name.filter(|_| func.opcode(call) == G_CALL && data.tail != gisel_mir::TailCall::Required) {
        library::simplify(func, view, call, name);
    }
}
