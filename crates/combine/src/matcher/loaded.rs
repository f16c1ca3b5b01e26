//! Rules that are loaded at run time: the same match tree as the compiled ones have, walked as data.

use std::sync::Arc;

use gisel_mir::text::print_inst;
use gisel_rules::combine::{Branch, Rule, Shape, match_tree, orders};

use super::attempt::Attempt;
use super::{Inst, Opcode, Rewriter, shape};
use crate::{Event, Miss};

/// Cheap to clone, so that each worker can have them.
#[derive(Debug, Clone, Default)]
pub struct LoadedRules {
    rules: Arc<[Rule]>,
    /// Indexed by the root's opcode.
    tree: Arc<[Vec<Branch>]>,
}

impl LoadedRules {
    pub fn new(rules: Vec<Rule>) -> LoadedRules {
        if rules.is_empty() {
            return LoadedRules::default();
        }
        let mut by_name = match_tree(&rules);
        let tree = Opcode::all().map(|opcode| by_name.remove(opcode.desc().name).unwrap_or_default()).collect();
        LoadedRules { rules: rules.into(), tree }
    }

    pub fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    pub fn find(&self, name: &str) -> Option<&Rule> {
        self.rules.iter().find(|rule| rule.name == name)
    }

    pub(crate) fn combine(&self, cx: &mut Rewriter, root: Inst) -> bool {
        for branch in self.tree.get(cx.func.opcode(root).index()).into_iter().flatten() {
            let live = branch.switches.iter().fold(u64::MAX, |live, switch| {
                let shape = shape_of(cx, root, cx.func.def_count(root) + switch.input);
                live & shape.and_then(|shape| switch.cases.get(&shape).copied()).unwrap_or(switch.otherwise)
            });
            for (_, candidate) in branch.candidates.iter().enumerate().filter(|(bit, _)| live >> bit & 1 != 0) {
                let mut attempt = Attempt::new(cx, &self.rules[candidate.rule], root);
                if attempt.check(candidate.swaps).is_ok() && attempt.apply().is_some() {
                    cx.state.settling.note(candidate.rule, cx.budget);
                    return true;
                }
            }
        }
        false
    }
}

fn shape_of(cx: &Rewriter, inst: Inst, index: usize) -> Option<Shape> {
    Some(match cx.shape(inst, index) {
        shape::UNDEF => Shape::Undef,
        shape::ZERO => Shape::Zero,
        shape::ONE => Shape::One,
        shape::ALLONES => Shape::AllOnes,
        shape::TRUE => Shape::True,
        shape::CONSTANT => Shape::Constant,
        shape::OTHER => return None,
        Opcode(predicate) if cx.func.operand(inst, index).as_reg().is_none() => Shape::Predicate(predicate as u8),
        opcode => Shape::Defined(cx.func.desc(opcode).name.into()),
    })
}

impl Rewriter<'_> {
    /// Records why `rule` does not fire on `root`, if it has the right opcode and does not.
    pub(crate) fn explain(&mut self, rule: &Rule, root: Inst) {
        if self.func.desc(self.func.opcode(root)).name != rule.pattern[0].opcode {
            return;
        }
        let mut furthest = (0, String::new());
        for swaps in orders(rule) {
            let mut attempt = Attempt::new(self, rule, root);
            let Err(failure) = attempt.check(swaps) else { return };
            if attempt.progress >= furthest.0 {
                furthest = (attempt.progress + 1, attempt.describe(failure));
            }
        }
        let miss = Miss { root, instruction: print_inst(self.func, root), reason: furthest.1 };
        self.state.trace.events.push(Event::Missed(miss));
    }
}
