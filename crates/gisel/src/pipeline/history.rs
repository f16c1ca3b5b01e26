//! What became of each instruction of a function, pass by pass, for `gisel explain`.
//!
//! Every pass hands an instruction's source position on to what replaces it. So each instruction of the input gets a
//! position of its own, which then names its origin.

use std::collections::{BTreeMap, BTreeSet};

use gisel_codegen::select::Trace;
use gisel_combine::{Event, Miss};
use gisel_mir::debug::Loc;

use gisel_mir::text::{name_symbols, print_inst};
use gisel_mir::{Function, Inst, Module, Symbol};

use super::Pass;

/// The number of an instruction of the input. Zero is for what a pass adds of its own accord.
pub type Origin = u32;

pub struct History {
    pub symbol: Symbol,
    pub name: String,
    pub stages: Vec<Stage>,
    /// What the inliner did with each call, and why, in the order of the input.
    pub calls: Vec<String>,
    /// For an origin, the others whose instructions were folded into its own.
    absorbed: BTreeMap<Origin, BTreeSet<Origin>>,
}

/// The function after a pass.
pub struct Stage {
    pub pass: Pass,
    pub lines: Vec<Line>,
    pub firings: Vec<Firing>,
    pub misses: Vec<Miss>,
}

pub struct Line {
    pub text: String,
    /// These two are absent for a block's label.
    inst: Option<Inst>,
    pub origin: Option<Origin>,
    /// The origins of the values that it reads.
    sources: Vec<Origin>,
}

pub struct Firing {
    pub rule: String,
    /// The rule's file and line.
    pub place: String,
    pub origin: Origin,
    pub before: Vec<String>,
    pub after: Vec<String>,
    /// It is a selection pattern that `--rule` names, or it used such a case.
    pub is_watched: bool,
}

impl History {
    pub fn begin(func: &mut Function, module: &Module) -> History {
        (0..func.inst_count()).for_each(|index| func.set_loc(Inst::new(index), Loc::new(index + 1)));
        func.current_loc = Loc::NONE;
        func.debug.locations.clear();
        let name = module[func.symbol].display_name().into_owned();
        History { symbol: func.symbol, name, stages: Vec::new(), calls: Vec::new(), absorbed: BTreeMap::new() }
    }

    #[cfg(feature = "optimizer")]
    pub fn note_calls(&mut self, module: &Module, decisions: &[gisel_optimize::Decision]) {
        let mut decisions: Vec<_> = decisions.iter().collect();
        gisel_mir::sort::sort_by_key(&mut decisions, |decision| decision.loc);
        self.calls.extend(decisions.into_iter().map(|gisel_optimize::Decision { callee, verdict, .. }| {
            let callee = callee.map_or("an indirect call".into(), |callee| {
                format!("@{}", module[callee].display_name().escape_debug())
            });
            format!("{} {callee}: {verdict}", if verdict.inlines() { "inlined" } else { "did not inline" })
        }));
    }

    pub fn record(&mut self, pass: Pass, func: &Function, module: &Module, events: &[Event], selected: Option<&Trace>) {
        let text = |inst| name_symbols(&print_inst(func, inst), module);
        let mut stage = Stage { pass, lines: Vec::new(), firings: Vec::new(), misses: Vec::new() };
        for block in func.blocks() {
            stage.lines.push(Line { text: format!("bb.{}:", block.0), inst: None, origin: None, sources: Vec::new() });
            stage.lines.extend(func.insts(block).map(|inst| {
                // A physical register has no one definition.
                let values = func.uses(inst).filter(|reg| !reg.is_physical());
                let sources = values.filter_map(|reg| func.def(reg)).map(|def| func.loc(def).0).collect();
                Line { text: text(inst), inst: Some(inst), origin: Some(func.loc(inst).0), sources }
            }));
        }
        let named = |texts: &[(Inst, String)]| texts.iter().map(|(_, text)| name_symbols(text, module)).collect();
        for event in events {
            match event {
                Event::Missed(miss) => {
                    stage.misses.push(Miss { instruction: name_symbols(&miss.instruction, module), ..miss.clone() })
                }
                Event::Fired(firing) => {
                    let mut after: Vec<String> = named(&firing.after);
                    let spell = |reg| name_symbols(&gisel_mir::text::print_value(func, reg), module);
                    after.extend(
                        firing.replaced.iter().map(|&(old, new)| format!("{} becomes {}", spell(old), spell(new))),
                    );
                    let (place, origin) = (format!("{}:{}", firing.file, firing.line), func.loc(firing.root).0);
                    stage.firings.push(Firing {
                        rule: firing.rule.clone(),
                        place,
                        origin,
                        before: named(&firing.before),
                        after,
                        is_watched: false,
                    });
                }
            }
        }
        self.note_absorbed(&stage);
        if let Some(trace) = selected {
            let earlier = self.stages.last().into_iter().flat_map(|stage| &stage.lines);
            let earlier: BTreeMap<Inst, &String> = earlier.filter_map(|line| Some((line.inst?, &line.text))).collect();
            // Selection goes from the last instruction to the first.
            for applied in trace.applied.iter().rev() {
                let (matched, built) = (&applied.matched, &applied.built);
                let (rule, place) = applied.rule.origin.rsplit_once(" at ").unwrap_or_default();
                stage.firings.push(Firing {
                    rule: rule.into(),
                    place: place.into(),
                    origin: built.last().map_or(0, |&inst| func.loc(inst).0),
                    before: matched.iter().rev().filter_map(|inst| Some(earlier.get(inst)?.to_string())).collect(),
                    after: built.iter().copied().map(text).collect(),
                    is_watched: applied.rules().any(|rule| trace.is_watched(rule)),
                });
            }
            stage.misses.extend(trace.missed.iter().rev().map(|missed| Miss {
                root: missed.inst,
                instruction: name_symbols(&missed.text, module),
                reason: missed.reason.clone(),
            }));
        }
        self.stages.push(stage);
    }

    /// An origin that has no instruction left has gone into those that read it.
    fn note_absorbed(&mut self, stage: &Stage) {
        let left: BTreeSet<Origin> = stage.lines.iter().filter_map(|line| line.origin).collect();
        for line in self.stages.last().into_iter().flat_map(|stage| &stage.lines) {
            let gone = line.sources.iter().filter(|source| !left.contains(source));
            self.absorbed.entry(line.origin.unwrap_or(0)).or_default().extend(gone);
        }
        self.absorbed.remove(&0);
    }

    /// `origin` and all that has gone into it.
    pub fn origins_of(&self, origin: Origin) -> BTreeSet<Origin> {
        let (mut all, mut pending) = (BTreeSet::new(), vec![origin]);
        while let Some(next) = pending.pop() {
            if next != 0 && all.insert(next) {
                pending.extend(self.absorbed.get(&next).into_iter().flatten());
            }
        }
        all
    }
}
