//! The combiner: rewrites generic instructions into fewer or cheaper ones.
//!
//! Most rules are data in `rules/*.td`, which the build compiles to Rust and `gisel prove` proves. Those over memory,
//! control flow or any number of operands are Rust, in `native/`. `docs/combines.md` describes both kinds.

mod cse;
mod engine;
mod known;
pub mod matcher;
mod native;
mod queries;
mod quick;
#[cfg(feature = "read")]
mod read;
mod rewriter;
mod settling;
mod target;
mod trace;
mod worklist;

use gisel_mir::{Function, Legality};
pub use gisel_rules::combine::Rule;

pub use matcher::{LoadedRules, RuleInfo};
#[cfg(feature = "read")]
pub use read::{builtin_rules, read_rules, try_builtin_rules};
use rewriter::{Rewriter, State};
pub use target::*;
pub use trace::{Event, Firing, Miss};

#[allow(
    unused_mut,
    clippy::complexity,
    clippy::wildcard_imports,
    reason = "generated from parts that do not know their place"
)]
mod builtin {
    use crate::matcher::*;
    include!(concat!(env!("OUT_DIR"), "/rules.rs"));
}

/// Every built-in rule: the declarative ones, and then those in Rust.
pub fn rule_list() -> impl Iterator<Item = &'static RuleInfo<'static>> {
    builtin::RULES.rules.iter().chain(native::rule_list())
}

/// Which rules run, and what is recorded of them.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// The names of rules that do not run.
    pub disabled: Vec<String>,
    /// Rules that are interpreted, and tried before all others.
    pub loaded: LoadedRules,
    /// Records an [`Event::Fired`] for each rewrite.
    pub trace: bool,
    /// Records an [`Event::Missed`] wherever this rule fails on an instruction with its root's opcode.
    pub watched: Option<Rule>,
}

impl Options {
    /// Every rule that could run, in the order that they are tried.
    pub fn all_rules(&self) -> impl Iterator<Item = RuleInfo<'_>> {
        self.loaded.rules().iter().map(RuleInfo::of).chain(rule_list().map(|rule| RuleInfo { ..*rule }))
    }

    /// A name among [`Self::disabled`] that no rule has.
    pub fn unknown_rule(&self) -> Option<&str> {
        let is_known = |name: &str| self.all_rules().any(|known| known.name == name);
        self.disabled.iter().map(String::as_str).find(|name| !is_known(name))
    }
}

/// Keeps its memory between functions.
#[derive(Default)]
pub struct Combiner {
    state: State,
    /// How many instructions the function had when the last run ended.
    combined: usize,
}

impl Combiner {
    pub fn run(
        &mut self,
        func: &mut Function,
        target: &dyn CombineTarget,
        legality: &Legality,
        stage: Stage,
        options: &Options,
    ) {
        Rewriter::new(func, target, legality, stage, options, &mut self.state).run(0);
        self.combined = func.inst_count();
    }

    /// The run after legalization, for the function of the last run. It passes over what has not changed since.
    pub fn run_again(
        &mut self,
        func: &mut Function,
        target: &dyn CombineTarget,
        legality: &Legality,
        options: &Options,
    ) {
        let mut rewriter = Rewriter::new(func, target, legality, Stage::AfterLegalization, options, &mut self.state);
        // Any loaded rule may be one that waits for legalization.
        rewriter.run(if rewriter.has_extra_rules { 0 } else { self.combined });
    }

    /// For `-O0`, before legalization: combines only divisions by constants and conditions that are constant, and moves constants to the right.
    pub fn run_quickly(
        &mut self,
        func: &mut Function,
        target: &dyn CombineTarget,
        legality: &Legality,
        options: &Options,
    ) {
        Rewriter::new(func, target, legality, Stage::BeforeLegalization, options, &mut self.state).run_quickly();
    }

    /// The loaded rules that were still firing when the last run had spent its budget.
    pub fn unsettled<'a>(&self, options: &'a Options) -> impl Iterator<Item = &'a Rule> {
        self.state.settling.unsettled().iter().map(|&index| &options.loaded.rules()[index])
    }

    /// Whether the built-in rules alone have spent a budget since the last call. The code is right all the same.
    pub fn take_builtin_loop(&mut self) -> bool {
        std::mem::take(&mut self.state.settling.has_builtin_loop)
    }

    /// What the options asked to record, since the last call.
    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.state.trace.events)
    }
}
