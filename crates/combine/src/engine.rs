//! The order of work: one sweep in layout order, with the neighbours of each change revisited before it goes on.
//!
//! Optimised input gives rules little to do, so most instructions are looked at once.

use gisel_mir::{Inst, Opcode, Props, Reg};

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
        // Counting what earlier runs have erased would let each run of such rules multiply the work.
        let live = self.func.opcodes_from(0).filter(|&(inst, _)| !self.func.is_erased(inst)).count();
        self.budget = REWRITES_PER_FUNCTION + REWRITES_PER_INSTRUCTION * live;
    }

    pub(crate) fn forget_visits(&mut self) {
        self.state.worklist.reset(self.func.inst_count());
        self.state.recent.reset(self.func.inst_count());
        self.state.known.forget();
    }

    fn sweep(&mut self, combined: usize) {
        self.forget_visits();
        if combined > 0 {
            self.pass_over_unchanged(combined);
        }
        let mut block = self.func.blocks().next();
        while let Some(current) = block {
            let mut cursor = self.func.first(current);
            // An erased instruction still knows the one that followed it.
            while let Some(inst) = cursor {
                self.combine_from(inst);
                cursor = self.func.next(inst);
            }
            block = self.func.next_block(current);
        }
    }

    /// Counts the first `combined` instructions as visited, but for those where a rule that waits for legalization
    /// starts, and those whose inputs or users legalization has changed.
    fn pass_over_unchanged(&mut self, combined: usize) {
        let (func, worklist) = (&*self.func, &mut self.state.worklist);
        // The last entry is for a target's opcodes.
        let mut is_late = [false; Opcode::GENERIC_COUNT + 1];
        let late_roots = builtin::RULES.late_roots.iter().chain(native::late_roots(self.native_rules));
        late_roots.for_each(|root| is_late[root.index()] = true);
        let last = is_late.len() - 1;
        worklist.pass_over(func.opcodes_from(0).take(combined).map(|(_, opcode)| !is_late[opcode.index().min(last)]));
        for inst in (combined..func.inst_count()).map(Inst::new) {
            if !func.is_erased(inst) & func.is(inst, Props::GENERIC) {
                for result in func.defs(inst).filter(|reg| !reg.is_physical()) {
                    func.users(result).for_each(|(user, _)| worklist.await_sweep(user));
                }
            }
        }
        for reg in (Reg::FIRST_VIRTUAL..func.reg_count() as u32).map(Reg) {
            let def = std::hint::select_unpredictable(func.use_count(reg) == 0, func.def(reg), None);
            if let Some(def) = def.filter(|&def| func.is_dead(def)) {
                worklist.await_sweep(def);
            }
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
