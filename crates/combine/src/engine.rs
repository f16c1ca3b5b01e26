//! The order of work: one sweep in layout order, with the neighbours of each change revisited before it goes on.
//!
//! Optimised input gives rules little to do, so most instructions are looked at once.

use gisel_mir::op::*;
use gisel_mir::{Inst, Props, Type};

use crate::rewriter::Rewriter;
use crate::{builtin, native};

/// Rules that undo each other stop when they have spent this.
const REWRITES_PER_INSTRUCTION: usize = 16;
const REWRITES_PER_FUNCTION: usize = 1024;
/// A folded branch removes blocks, which may decide more branches.
const MOST_SWEEPS: usize = 4;

impl Rewriter<'_> {
    /// The first `combined` instructions have been through a run before legalization.
    pub(crate) fn run(&mut self, mut combined: usize) {
        self.start();
        for _ in 0..MOST_SWEEPS {
            self.sweep(std::mem::take(&mut combined));
            if !std::mem::take(&mut self.has_lost_edges) {
                break;
            }
            self.state.cfg.compute(self.func);
            self.state.cfg.remove_unreachable(self.func);
        }
        self.end();
    }

    pub(crate) fn end(&mut self) {
        self.state.settling.end_run(self.budget);
    }

    pub(crate) fn start(&mut self) {
        self.func.track_users();
        self.budget = REWRITES_PER_FUNCTION + REWRITES_PER_INSTRUCTION * self.func.inst_count();
    }

    pub(crate) fn forget_visits(&mut self) {
        self.state.worklist.reset(self.func.inst_count());
        self.state.recent.reset(self.func.inst_count());
        self.state.known.forget();
    }

    fn sweep(&mut self, combined: usize) {
        self.forget_visits();
        let indexes = self.legality.is_legal(G_INDEXED_LOAD, Type::I64, Type::I64);
        let mut block = self.func.blocks().next();
        while let Some(current) = block {
            let mut cursor = self.func.first(current);
            // An erased instruction still knows the one that followed it.
            while let Some(inst) = cursor {
                if inst.index() < combined && !self.may_combine_now(inst, combined, indexes) {
                    self.state.worklist.reach(inst);
                } else {
                    self.combine_from(inst);
                }
                cursor = self.func.next(inst);
            }
            block = self.func.next_block(current);
        }
    }

    /// Whether a rule that waits for legalization starts at `inst`, or legalization has changed what is around it.
    #[inline]
    fn may_combine_now(&self, inst: Inst, combined: usize, indexes: bool) -> bool {
        let func = &*self.func;
        let is_new = |def: Inst| def.index() >= combined && func.is(def, Props::GENERIC);
        match func.opcode(inst) {
            G_AND | G_LSHR | G_ASHR | G_SEXT_INREG => true,
            G_LOAD | G_SEXTLOAD | G_ZEXTLOAD | G_STORE if indexes => true,
            _ => func.is_dead(inst) || func.uses(inst).any(|reg| func.def(reg).is_some_and(is_new)),
        }
    }

    /// Visits `inst` unless it has had its turn, and then what that makes or changes among the visited.
    #[inline]
    pub(crate) fn combine_from(&mut self, inst: Inst) {
        let mut next = self.state.worklist.reach(inst).then_some(inst);
        while let Some(inst) = next {
            self.visit(inst);
            next = self.state.worklist.pop();
        }
    }

    #[inline]
    fn visit(&mut self, inst: Inst) {
        if self.func.is_erased(inst) {
            return;
        }
        if self.func.is_dead(inst) {
            self.erase(inst);
            return self.erase_unused();
        }
        if self.func.is_strict(inst) {
            return;
        }
        // Without `read`, the interpreter of loaded rules is left out of the build.
        let has_fired = native::normalize(self, inst)
            || cfg!(feature = "read") && self.has_extra_rules && self.try_extra_rules(inst)
            || (builtin::RULES.combine)(self, inst)
            || native::combine(self, inst)
            || self.share(inst).is_some();
        if has_fired {
            self.finish();
        }
    }

    fn try_extra_rules(&mut self, inst: Inst) -> bool {
        let options = self.options;
        if let Some(rule) = &options.watched {
            self.explain(rule, inst);
        }
        options.loaded.combine(self, inst)
    }
}
