//! Multiplies products out, so that long multiplication can be compared with one wide product.
//!
//! Every factor is cut at the same places, into digits. With `a = a0 + a1 * 2^64`, and `b` alike, the low 128 bits of
//! `a * b` become `a0 b0 + (a0 b1 + a1 b0) * 2^64`. Both sides of a claim are then sums of the same digit products, and
//! all that is kept of each of those is its greatest value. So what holds afterwards holds for the real products.

use std::collections::BTreeSet;

use gisel_mir::low_mask;
use gisel_mir::semantics::BitOp;
use rustc_hash::FxHashMap;

use super::wide::Wide;
use super::wires::{Content, Run, runs, slice, tidy};
use crate::term::{Bits, Id, Op, Term};

/// The product of two digits fits a term.
const LONGEST_DIGIT: u32 = 64;

pub fn is_product(term: Term) -> bool {
    matches!(term.op(), Op::Binary(BitOp::Mul | BitOp::UMulHigh))
}

#[derive(Default)]
pub struct Expansion<'g> {
    cuts: FxHashMap<Id, BTreeSet<u32>>,
    /// Each new variable, with the term that it stands for.
    pub unknowns: Vec<(Bits<'g>, Bits<'g>)>,
    pub facts: Vec<Bits<'g>>,
}

/// A formula without products that has a solution if `formula` has.
pub fn multiply_out(formula: Bits) -> Bits {
    let mut expansion = Expansion::default();
    let expanded = expansion.expand(formula);
    expanded & formula.0.graph.all(expansion.facts)
}

impl<'g> Expansion<'g> {
    pub fn expand(&mut self, term: Bits<'g>) -> Bits<'g> {
        let term = term.0.rewrite(|part| self.remainder(part).unwrap_or(part));
        let factors = term.0.parts().into_iter().filter(|&part| is_product(part)).flat_map(Term::args);
        for run in factors.flat_map(runs) {
            if let Content::Slice(source, low) = run.content {
                self.cuts.entry(source.0.id).or_default().extend([low, low + run.len]);
            }
        }
        term.0.rewrite(|part| if is_product(part.0) { self.product(part) } else { part })
    }

    /// An unknown below `c` for `a - a / c * c`, if `c` is a constant.
    fn remainder(&mut self, term: Bits<'g>) -> Option<Bits<'g>> {
        let is = |term: Bits, op| term.0.op() == Op::Binary(op);
        if !is(term, BitOp::Sub) || !is(term.0.arg(1), BitOp::Mul) {
            return None;
        }
        let (minuend, [factor, constant]) = (term.0.arg(0), [0, 1].map(|index| term.0.arg(1).0.arg(index)));
        let Content::Slice(quotient, _) = runs(factor).first()?.content else { return None };
        if !is(quotient, BitOp::UDiv) {
            return None;
        }
        let (dividend, divisor) = (quotient.0.arg(0), quotient.0.arg(1));
        let bound = divisor.0.as_constant().filter(|&bits| bits != 0)?;
        let pairs = [(minuend, dividend), (factor, quotient), (constant, divisor)];
        if term.width() > quotient.width()
            || pairs.iter().any(|&(low, whole)| tidy(low) != tidy(whole.zext(term.width())))
        {
            return None;
        }
        let remainder = self.unknown(dividend.apply(BitOp::URem, divisor).zext(bound.ilog2() + 1));
        self.facts.push(remainder.below(remainder.number(bound)));
        Some(remainder.zext(term.width()))
    }

    fn unknown(&mut self, value: Bits<'g>) -> Bits<'g> {
        if let Some(&(variable, _)) = self.unknowns.iter().find(|known| known.1 == value) {
            return variable;
        }
        let variable = value.0.graph.variable(value.width());
        self.unknowns.push((variable, value));
        variable
    }

    fn product(&mut self, term: Bits<'g>) -> Bits<'g> {
        let (a, b) = (term.0.arg(0), term.0.arg(1));
        let skipped = if term.0.op() == Op::Binary(BitOp::Mul) { 0 } else { term.width() };
        let width = skipped + a.width();
        let mut sum = <Wide>::zero(a.0.graph, width);
        for first in self.digits(a) {
            for second in self.digits(b).into_iter().filter(|second| first.place + second.place < width) {
                let lift = |bits| <Wide>::of(bits).zext(width);
                let shifted = |bits, distance: u32| lift(bits) << sum.number(distance.min(width).into());
                let place = first.place + second.place;
                // `len` copies of a bit are that bit times `2^len - 1`.
                let times_copies = |truth: Bits<'g>, len: u32, other: Run<'g>| {
                    let bits = truth.select(value_of(other), truth.constant(other.len, 0));
                    if len == 1 { shifted(bits, place) } else { shifted(bits, place + len) - shifted(bits, place) }
                };
                sum = sum
                    + match (first.content, second.content) {
                        (Content::Copies(truth), _) => times_copies(truth, first.len, second),
                        (_, Content::Copies(truth)) => times_copies(truth, second.len, first),
                        _ if first.len == 1 => times_copies(value_of(first), 1, second),
                        _ if second.len == 1 => times_copies(value_of(second), 1, first),
                        _ => shifted(self.digit_product(value_of(first), value_of(second)), place),
                    };
            }
        }
        sum.0.slice(skipped, a.width())
    }

    fn digit_product(&mut self, a: Bits<'g>, b: Bits<'g>) -> Bits<'g> {
        let width = a.width() + b.width();
        let product = self.unknown(a.zext(width) * b.zext(width));
        self.facts.push(!product.number(low_mask(a.width()) * low_mask(b.width())).below(product));
        product
    }

    fn digits(&self, factor: Bits<'g>) -> Vec<Run<'g>> {
        let mut digits = Vec::new();
        for run in runs(factor) {
            let Content::Slice(source, low) = run.content else {
                digits.push(run);
                continue;
            };
            let cuts = self.cuts.get(&source.0.id);
            let is_cut = |bit: &u32| bit.is_multiple_of(LONGEST_DIGIT) || cuts.is_some_and(|cuts| cuts.contains(bit));
            let mut start = low;
            for end in (low + 1..low + run.len).filter(is_cut).chain([low + run.len]) {
                let place = run.place + start - low;
                digits.push(Run { place, len: end - start, content: Content::Slice(source, start) });
                start = end;
            }
        }
        digits
    }
}

fn value_of(run: Run) -> Bits {
    match run.content {
        Content::Slice(source, low) => slice(source, low, run.len),
        Content::Copies(truth) => truth.sext(run.len),
    }
}
