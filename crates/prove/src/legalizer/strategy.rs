//! Decides a formula about legal code: with decision diagrams, knowing ever more about its hard operations, and last
//! with the solver. Each easier formula has a solution if the real one has.

use gisel_mir::semantics::{BitOp, FloatOp};

use super::order::inputs_in_order;
use super::products::{is_product, multiply_out};
use super::soft_floats;
use super::wide::Wide;
use crate::decide::{decide, without_arithmetic};
use crate::diagram::{self, GaveUp};
use crate::solver::{Answer, Solver};
use crate::term::{Bits, Model, Op};

/// The period of the order of a diagram's inputs, and the steps that it gets.
type Attempt = (i64, usize);

const TINY: [Attempt; 1] = [(i64::MAX, 150_000)];
const SHORT: [Attempt; 1] = [(i64::MAX, 400_000)];
const LONG: [Attempt; 1] = [(i64::MAX, 5_000_000)];
/// The solver has little chance with sums of many limbs.
const LIMBS: [Attempt; 3] = [SHORT[0], (32, 400_000), LONG[0]];

/// Values that make `formula` true, if there are any.
pub fn solve(solver: &mut Solver, formula: Bits) -> Answer<Option<Model>> {
    if has_floats(formula) {
        return solve_with_floats(solver, merge_equals(formula));
    }
    let formula = if has(formula, |op| op == Op::Binary(BitOp::UDiv)) { merge_equals(formula) } else { formula };
    let answer = draw(without_arithmetic(multiply_out(formula)), &LIMBS).ok();
    // Products of few bits have small diagrams too.
    let answer = answer.and_then(|answer| settled(formula, answer)).or_else(|| draw(formula, &SHORT).ok());
    answer.map_or_else(|| decide(solver, formula), Ok)
}

fn solve_with_floats(solver: &mut Solver, formula: Bits) -> Answer<Option<Model>> {
    let vaguer = without_arithmetic(formula & soft_floats::facts(formula));
    if let Some(answer) = settled(formula, draw(vaguer, &TINY).or_else(|GaveUp| solver.solve(vaguer))?) {
        return Ok(answer);
    }
    let rounded = spell_out(formula, |op| matches!(op, FloatOp::Round(_) | FloatOp::Convert(_)));
    let whole = spell_out(formula, |_| true);
    if rounded != formula && has_floats(rounded) {
        let answer = draw(without_arithmetic(rounded), &SHORT).ok();
        if let Some(answer) = answer.and_then(|answer| settled(formula, answer)) {
            return Ok(answer);
        }
    }
    draw(whole, &LONG).or_else(|GaveUp| decide(solver, if has_floats(whole) { formula } else { whole }))
}

/// The answer for an easier formula, if it is one for `formula`.
fn settled(formula: Bits, mut answer: Option<Model>) -> Option<Option<Model>> {
    answer.as_mut().is_none_or(|model| model.holds(formula)).then_some(answer)
}

fn has(formula: Bits, is_wanted: impl Fn(Op) -> bool) -> bool {
    formula.0.parts().iter().any(|part| is_wanted(part.op()))
}

fn has_floats(formula: Bits) -> bool {
    has(formula, |op| matches!(op, Op::Float(..)))
}

fn draw(formula: Bits, attempts: &[Attempt]) -> Result<Option<Model>, GaveUp> {
    let attempt = |&(period, steps)| diagram::solve_in_order(formula, &inputs_in_order(formula, period), steps).ok();
    attempts.iter().find_map(attempt).ok_or(GaveUp)
}

/// With integer operations in place of those float operations that are wanted, and have one unknown behind them.
fn spell_out(formula: Bits, is_wanted: impl Fn(FloatOp) -> bool) -> Bits {
    formula.0.rewrite(|part| {
        let Op::Float(op, format) = part.0.op() else { return part };
        let supports: Vec<_> = part.0.args().map(|arg| arg.0.variables()).filter(|it| !it.is_empty()).collect();
        let are_related = matches!(&supports[..], [a, b] if a.iter().any(|it| it.width() > 1 && b.contains(it)));
        if !is_wanted(op) || supports.len() > 1 && !are_related {
            return part;
        }
        let operands: Vec<_> = part.0.args().map(<Wide>::of).collect();
        soft_floats::compute(op, format, &operands).map_or(part, |result| result.0.term())
    })
}

/// The same formula, with one term for all the products, quotients or float operations that have equal operands.
fn merge_equals<'g>(formula: Bits<'g>) -> Bits<'g> {
    let mut seen: Vec<Bits> = Vec::new();
    formula.0.rewrite(|part| {
        let (term, commutes) = (part.0, is_product(part.0));
        if !commutes && !matches!(term.op(), Op::Float(..) | Op::Binary(BitOp::UDiv)) {
            return part;
        }
        // Arithmetic makes the same of every NaN.
        let format = match term.op() {
            Op::Float(FloatOp::Convert(from), _) => Some(from),
            Op::Float(FloatOp::Add | FloatOp::Mul | FloatOp::Round(_), format) => Some(format),
            _ => None,
        };
        let are_equal = |(a, b): (Bits<'g>, Bits<'g>)| {
            let are_nans = || format.map_or(a.truth(false), |format| a.is_nan(format) & b.is_nan(format));
            let differ = || without_arithmetic(a.differs(b) & !are_nans());
            a == b || a.width() == b.width() && matches!(draw(differ(), &SHORT), Ok(None))
        };
        let is_same = |other: &&Bits<'g>| {
            let crossed = || [(term.arg(0), other.0.arg(1)), (term.arg(1), other.0.arg(0))].into_iter().all(are_equal);
            other.0.op() == term.op() && (term.args().zip(other.0.args()).all(are_equal) || commutes && crossed())
        };
        seen.iter().find(is_same).copied().unwrap_or_else(|| {
            seen.push(part);
            part
        })
    })
}
