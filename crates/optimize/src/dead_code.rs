//! Removes what no effect depends on, cycles of phis included.

use gisel_mir::analysis::refill;
use gisel_mir::op::*;
use gisel_mir::{CallHints, Function, Inst};

use crate::edit::{all_insts, for_each_inst};

#[derive(Default)]
pub struct DeadCode {
    is_needed: Vec<bool>,
    pending: Vec<Inst>,
}

/// Whether a call does nothing but give its results.
pub fn is_pure_call(func: &Function, inst: Inst) -> bool {
    let is_pure = |call: &gisel_mir::CallData| {
        call.no_unwind && !call.no_return && call.promises.hints.contains(CallHints::NO_WRITES | CallHints::ENDS)
    };
    func.opcode(inst) == G_CALL && func.call_data(inst).is_some_and(is_pure) && !func.strict_floats
}

impl DeadCode {
    pub fn run(&mut self, func: &mut Function) {
        refill(&mut self.is_needed, func.inst_count(), false);
        for root in all_insts(func).filter(|&inst| func.has_effect(inst) && !is_pure_call(func, inst)) {
            self.need(root);
            while let Some(inst) = self.pending.pop() {
                func.uses(inst).filter_map(|reg| func.def(reg)).for_each(|def| self.need(def));
            }
        }
        // Users come first, so that a term can be followed through several dead instructions.
        for inst in (0..if func.debug.bindings.is_empty() { 0 } else { func.inst_count() }).rev().map(Inst::new) {
            if !self.is_needed[inst.index()] && !func.is_erased(inst) {
                func.salvage(inst);
            }
        }
        for_each_inst(func, |func, inst| {
            if !self.is_needed[inst.index()] {
                func.erase(inst);
            }
        });
    }

    fn need(&mut self, inst: Inst) {
        if !std::mem::replace(&mut self.is_needed[inst.index()], true) {
            self.pending.push(inst);
        }
    }
}
