//! The combiner of `-O0`. It runs the rules only where they cost little and save much, and leaves the rest of the
//! function as its source had it.

use gisel_mir::Inst;
use gisel_mir::op::*;

use crate::rewriter::Rewriter;

impl Rewriter<'_> {
    pub(crate) fn run_quickly(&mut self) {
        let (mut has_started, mut next, end) = (false, 0, self.func.inst_count());
        while let Some(inst) = self.next_candidate(next).filter(|inst| inst.index() < end) {
            next = inst.index() + 1;
            match self.func.opcode(inst) {
                // Selection patterns look for an immediate on the right.
                G_ADD | G_MUL | G_AND | G_OR | G_XOR
                    if self.starts_with_constant(inst) && !self.reads_only_constants(inst) =>
                {
                    let [_, lhs, rhs] = self.func.regs(inst);
                    self.func.set_reg(inst, 1, rhs);
                    self.func.set_reg(inst, 2, lhs);
                }
                _ if self.is_worth_combining(inst) => {
                    if !std::mem::replace(&mut has_started, true) {
                        self.start();
                        self.forget_visits();
                    }
                    self.combine_from(inst);
                }
                _ => {}
            }
        }
        self.func.forget_users();
        if has_started {
            self.end();
        }
    }

    /// The first instruction from `first` on that has a constant where one may matter.
    fn next_candidate(&self, first: usize) -> Option<Inst> {
        let func = &*self.func;
        let is_candidate = |&(inst, opcode): &(Inst, _)| {
            let index = match opcode {
                G_SDIV | G_UDIV | G_SREM | G_UREM | G_ICMP => 2,
                G_ADD | G_MUL | G_AND | G_OR | G_XOR | G_ZEXT | G_SEXT | G_TRUNC => 1,
                _ => return false,
            };
            func.is_constant(func.reg(inst, index))
        };
        func.opcodes_from(first).find(is_candidate).map(|(inst, _)| inst)
    }

    fn starts_with_constant(&self, inst: Inst) -> bool {
        !self.func.is_erased(inst) && self.func.is_constant(self.func.reg(inst, 1))
    }

    #[inline]
    fn is_worth_combining(&self, inst: Inst) -> bool {
        match self.func.opcode(inst) {
            // Every difference of pointers is one of these, and a division takes tens of cycles.
            G_SDIV | G_UDIV | G_SREM | G_UREM => self.divides_by_constant(inst),
            // `__builtin_constant_p` and its kin guard code that must not reach the linker.
            G_ICMP => self.func.is_constant(self.func.reg(inst, 2)) && self.reads_only_constants(inst),
            G_ZEXT | G_SEXT | G_TRUNC | G_AND | G_OR | G_XOR => {
                self.starts_with_constant(inst) && self.reads_only_constants(inst)
            }
            _ => false,
        }
    }

    fn reads_only_constants(&self, inst: Inst) -> bool {
        !self.func.is_erased(inst) && self.func.uses(inst).all(|reg| self.func.is_constant(reg))
    }

    /// A division by zero stays, since people who debug expect its trap.
    fn divides_by_constant(&self, inst: Inst) -> bool {
        !self.func.is_erased(inst) && self.func.bits_of(self.func.reg(inst, 2)).is_some_and(|divisor| divisor != 0)
    }
}
