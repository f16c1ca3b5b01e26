//! The order in which a decision diagram tests the bits of the variables, which decides whether it stays small.
//!
//! Bits that are added or compared have to be neighbours, and shift amounts have to come first. Legal code shifts limbs
//! to and fro, so each variable gets a weight: the place of its lowest bit, as the longest slices of it line up.

use std::cmp::Reverse;

use gisel_mir::semantics::{BitOp, Bv};
use rustc_hash::{FxHashMap, FxHashSet};

use super::wires::{Content, Tracer};
use crate::term::{Bits, Id, Op};

/// Higher bits of an amount only say whether it is too large.
const AMOUNT_BITS: u32 = 8;

/// A forest in which each term has a distance from its parent.
#[derive(Default)]
struct Weights(FxHashMap<Id, (Id, i64)>);

impl Weights {
    fn find(&self, mut id: Id) -> (Id, i64) {
        let mut weight = 0;
        while let Some(&(parent, distance)) = self.0.get(&id) {
            (id, weight) = (parent, weight + distance);
        }
        (id, weight)
    }

    /// Has no effect on terms that are lined up already.
    fn line_up(&mut self, source: Id, user: Id, distance: i64) {
        let [(source, source_weight), (user, user_weight)] = [source, user].map(|id| self.find(id));
        let distance = user_weight + distance - source_weight;
        if source != user {
            self.0.insert(source.max(user), if source > user { (user, distance) } else { (source, -distance) });
        }
    }
}

/// Bits whose weights differ by a multiple of `period` are neighbours too.
pub fn inputs_in_order(formula: Bits, period: i64) -> Vec<(Bits, u32)> {
    let (mut tracer, mut slices, mut amounts) = (Tracer::default(), Vec::new(), Amounts::default());
    for part in formula.0.parts() {
        if tracer.is_wiring(Bv(part)) {
            continue;
        }
        let is_shift = matches!(part.op(), Op::Binary(BitOp::Shl | BitOp::LShr | BitOp::AShr));
        if is_shift {
            amounts.mark(&mut tracer, part.arg(1), 0, AMOUNT_BITS);
        }
        for run in part.args().take(if is_shift { 1 } else { 3 }).flat_map(|arg| tracer.runs(arg)) {
            if let Content::Slice(source, low) = run.content {
                slices.push((Reverse(run.len), source.0.id, part.id, i64::from(run.place) - i64::from(low)));
            }
        }
    }
    slices.sort_by_key(|slice| slice.0);
    let mut weights = Weights::default();
    for (_, source, user, distance) in slices.into_iter().filter(|slice| slice.0.0 > 1) {
        weights.line_up(source, user, distance);
    }

    let (variables, mut lowest) = (formula.0.variables(), FxHashMap::default());
    for (root, weight) in variables.iter().map(|variable| weights.find(variable.0.id)) {
        lowest.entry(root).and_modify(|known: &mut i64| *known = weight.min(*known)).or_insert(weight);
    }
    let mut inputs: Vec<_> = variables.iter().flat_map(|&it| (0..it.width()).map(move |bit| (it, bit))).collect();
    inputs.sort_by_cached_key(|&(variable, bit)| {
        let (root, weight) = weights.find(variable.0.id);
        let is_data = !amounts.bits.contains(&(variable.0.id, bit));
        (variable.width() > 1, is_data, Reverse((i64::from(bit) + weight - lowest[&root]) % period))
    });
    inputs
}

/// The bits of variables on which shift amounts depend most.
#[derive(Default)]
struct Amounts {
    bits: FxHashSet<(Id, u32)>,
    seen: FxHashSet<(Id, u32, u32)>,
}

impl Amounts {
    /// Follows the bits `from..to` of `term`.
    fn mark(&mut self, tracer: &mut Tracer, term: Bits, from: u32, to: u32) {
        if !self.seen.insert((term.0.id, from, to)) {
            return;
        }
        for run in tracer.runs(term).into_iter().filter(|run| run.place < to && from < run.place + run.len) {
            let Content::Slice(source, low) = run.content else { continue };
            let (from, to) = (low + from.saturating_sub(run.place), low + run.len.min(to - run.place));
            match source.0.op() {
                Op::Variable(_) => self.bits.extend((from..to).map(|bit| (source.0.id, bit))),
                Op::Binary(_) | Op::Select => source.0.args().for_each(|arg| self.mark(tracer, arg, from, to)),
                _ => {}
            }
        }
    }
}
