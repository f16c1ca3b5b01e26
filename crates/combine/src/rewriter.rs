//! The function under rewriting. Rules change it through this, so that the neighbours of a change are revisited.
//!
//! A rule checks all that it needs, calls [`Rewriter::begin`], and only then changes anything.

use gisel_mir::analysis::Cfg;
use gisel_mir::{Builder, Flags, Function, Inst, Legality, Opcode, Operand, Reg, Type};

use crate::cse::Recent;
use crate::known::Known;
use crate::matcher::RuleInfo;
use crate::settling::Settling;
use crate::trace::Trace;
use crate::worklist::Worklist;
use crate::{CombineTarget, Options, Preference, Stage};

/// The memory that outlives a function.
#[derive(Default)]
pub struct State {
    pub worklist: Worklist,
    pub known: Known,
    pub recent: Recent,
    pub cfg: Cfg,
    pub trace: Trace,
    pub settling: Settling,
    /// Values that have lost a use.
    released: Vec<Reg>,
}

/// What a rule gives back when it fires. Only [`Rewriter::begin`] makes one, so no rule can fire without a budget.
pub struct Rewrite(());

pub struct Rewriter<'a> {
    pub func: &'a mut Function,
    pub(crate) target: &'a dyn CombineTarget,
    pub(crate) legality: &'a Legality,
    pub(crate) stage: Stage,
    pub(crate) options: &'a Options,
    pub(crate) state: &'a mut State,
    pub(crate) has_extra_rules: bool,
    pub(crate) prefers_fall_through: bool,
    /// The Rust rules that are worth trying, as bits.
    pub(crate) native_rules: u64,
    /// The rewrites that are left.
    pub(crate) budget: usize,
    /// Some blocks may have become unreachable.
    pub(crate) has_lost_edges: bool,
    /// The Rust rule that is being tried.
    pub(crate) native_rule: usize,
    /// New instructions go before this one.
    root: Inst,
    first_new: usize,
}

impl<'a> Rewriter<'a> {
    pub(crate) fn new(
        func: &'a mut Function,
        target: &'a dyn CombineTarget,
        legality: &'a Legality,
        stage: Stage,
        options: &'a Options,
        state: &'a mut State,
    ) -> Self {
        state.settling.reset();
        Rewriter {
            has_extra_rules: options.watched.is_some() || !options.loaded.is_empty(),
            prefers_fall_through: stage != Stage::Optimizing && target.prefers(func, Preference::FallThrough, Type::I1),
            native_rules: crate::native::admitted(stage, legality),
            func,
            target,
            legality,
            stage,
            options,
            state,
            budget: 0,
            has_lost_edges: false,
            native_rule: 0,
            root: Inst(0),
            first_new: 0,
        }
    }

    pub(crate) fn is_enabled(&self, rule: &RuleInfo) -> bool {
        !self.options.disabled.iter().any(|name| name == rule.name)
    }

    /// Starts a rewrite of `root`, unless the rule is turned off or the budget is spent.
    #[inline(never)]
    pub fn begin(&mut self, rule: &RuleInfo, root: Inst) -> Option<Rewrite> {
        self.budget = self.budget.checked_sub(1).filter(|_| self.is_enabled(rule))?;
        (self.root, self.first_new) = (root, self.func.inst_count());
        if self.options.trace {
            self.state.trace.begin(rule, root);
        }
        Some(Rewrite(()))
    }

    /// Writes before the root.
    pub(crate) fn builder(&mut self) -> Builder<'_> {
        Builder::before(self.func, self.root)
    }

    /// Adds an instruction before the root. A constant shift amount gets a type that is legal.
    #[inline(never)]
    pub fn build<const N: usize>(
        &mut self,
        opcode: Opcode,
        types: [Type; N],
        inputs: &[Operand],
        flags: u32,
    ) -> [Reg; N] {
        let results = types.map(|ty| self.func.new_reg(ty));
        let inst = self.builder().inst(opcode, &results, inputs);
        self.func.set_flags(inst, Flags::from_bits_retain(flags));
        self.make_amounts_legal(inst);
        results
    }

    fn make_amounts_legal(&mut self, inst: Inst) {
        let (opcode, (ty, amount)) = (self.func.opcode(inst), self.func.legality_types(inst));
        if self.is_before_legalization() || !self.takes_amount(opcode) || self.legality.is_legal(opcode, ty, amount) {
            return;
        }
        let Some(legal) = self.amount_type(opcode, ty) else { return };
        for index in opcode.type_operands().1..self.func.operands(inst).len() {
            if let Some(bits) = self.func.bits_of(self.func.reg(inst, index)) {
                let amount = self.func.const_bits(legal, bits);
                self.func.set_reg(inst, index, amount);
            }
        }
    }

    /// Makes the users of `inst` read `results`, and erases it.
    #[inline(never)]
    pub fn replace(&mut self, inst: Inst, results: &[Reg]) {
        self.state.trace.touch(self.func, inst);
        for (index, &result) in results.iter().enumerate() {
            let old = self.func.reg(inst, index);
            // Only in unreachable code can a value depend on itself.
            let new = if self.func.def(result) == Some(inst) { self.func.undef(self.func.ty(old)) } else { result };
            self.revisit_users(old);
            self.func.replace_uses(old, new);
            if let Some(firing) = &mut self.state.trace.open {
                firing.replaced.push((old, new));
            }
            self.state.released.push(new);
        }
        self.erase(inst);
    }

    pub(crate) fn erase(&mut self, inst: Inst) {
        self.release_inputs(inst);
        self.func.erase(inst);
    }

    /// Announces that `inst` is about to change in place.
    pub(crate) fn change(&mut self, inst: Inst) {
        self.release_inputs(inst);
        self.state.worklist.revisit(inst);
        for index in 0..self.func.def_count(inst) {
            self.revisit_users(self.func.reg(inst, index));
        }
    }

    fn release_inputs(&mut self, inst: Inst) {
        self.state.trace.touch(self.func, inst);
        self.state.released.extend(self.func.uses(inst).filter(|reg| !reg.is_physical()));
    }

    fn revisit_users(&mut self, reg: Reg) {
        self.func.users(reg).for_each(|(user, _)| self.state.worklist.revisit(user));
    }

    /// Erases what has lost its last use. A value that is down to one may now suit a rule on its user, or on theirs.
    pub(crate) fn erase_unused(&mut self) {
        while let Some(reg) = self.state.released.pop() {
            let Some(def) = self.func.def(reg) else { continue };
            match self.func.use_count(reg) {
                0 if self.func.is_dead(def) => self.erase(def),
                0 => self.state.worklist.revisit(def),
                1 => {
                    let user = self.only_user(reg);
                    let next = user.and_then(|user| self.only_user(self.func.defs(user).next()?));
                    [next, user].into_iter().flatten().for_each(|inst| self.state.worklist.revisit(inst));
                }
                _ => {}
            }
        }
    }

    /// Ends a rewrite.
    pub(crate) fn finish(&mut self) {
        self.erase_unused();
        self.state.worklist.add_new(self.func.inst_count());
        // A fact may rest on poison that the rewrite took away.
        self.state.known.forget();
        self.state.trace.end(self.func, self.first_new);
    }
}
