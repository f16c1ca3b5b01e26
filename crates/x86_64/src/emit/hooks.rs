//! What attributes add before the prologue and after the epilogue.

use gisel_codegen::hooks::Zeroing;
use gisel_mir::{Anchor, Inst, Name, Operand, RegSet, Type};

use super::Writer;
use super::calls::CALLS;
use crate::machine::Code;
use crate::op::*;
use crate::reg::*;

const X87_REGISTERS: usize = 8;
const X87_RESULTS: usize = 2;

impl Writer<'_> {
    /// The profiler keeps every register and needs no aligned stack, so the checker is not told of its call.
    pub fn entry_hooks(&mut self, profiler: Option<Name>) {
        self.out.mark_patch_site();
        for _ in 0..self.cx.attributes.patchable_nops()[1] {
            self.put(&Code::new(NOP));
        }
        if let Some(name) = profiler {
            let steps = self.out.steps.take();
            self.leave_for(Operand::address(Anchor::External(name), 0), CALLS);
            self.out.steps = steps;
        }
    }

    #[inline]
    pub fn zero_registers(&mut self, exit: Inst) {
        let Some(zeroing) = Zeroing::of(self.cx) else { return };
        let arguments = RegSet::of(&[RAX, RDI, RSI, RDX, RCX, R8, R9]) | RegSet::run(XMM0, XMM7);
        let file = super::register_file(self.cx, self.func);
        let mut volatile = file.allocatable - file.callee_saved;
        // It is never allocated, but inline assembly and callees may use it.
        if volatile.contains(K1) {
            volatile.insert(K0);
        }
        for reg in zeroing.registers(self.func, exit, volatile, arguments).iter() {
            self.clear(reg);
        }
        if !zeroing.only_general && !zeroing.only_arguments {
            let results = &self.func.result_types;
            let may_hold_results = results.contains(&Type::F80) || results.len() > 2;
            let free = X87_REGISTERS - if may_hold_results { X87_RESULTS } else { 0 };
            (0..free).for_each(|_| self.put(&Code::new(FLDZ)));
            (0..free).for_each(|_| self.put(&Code::registers(FSTPr, 0, 0)));
        }
    }
}
