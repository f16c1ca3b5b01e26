//! Decides a formula with decision diagrams, or gives up.
//!
//! A rule with two types has thousands of instances, and each question costs the solver milliseconds. Sums, compares,
//! casts and most shifts have small diagrams at any width, if bits of equal weight are tested together and shift amounts
//! come first. Products do not, and floats are left to the solver.

mod circuits;
mod nodes;

use std::cmp::Reverse;

use gisel_mir::IntPredicate;
use gisel_mir::semantics::BitOp;
use rustc_hash::FxHashMap;

use crate::one_bit::is_wide_shift;
use crate::term::{Bits, Id, Model, Op, Term};
use nodes::{Bit, FALSE, Nodes, TRUE};

/// About as long as the solver takes on a question that is not trivial.
const MOST_STEPS: usize = 500_000;

/// The diagrams grew too large, or the formula has float arithmetic.
pub struct GaveUp;

/// Values that make `formula` true, if there are any.
pub fn solve(formula: Bits) -> Result<Option<Model>, GaveUp> {
    solve_in_order(formula, &inputs_in_order(formula), MOST_STEPS)
}

/// `inputs` has each bit of each variable.
pub fn solve_in_order(formula: Bits, inputs: &[(Bits, u32)], most_steps: usize) -> Result<Option<Model>, GaveUp> {
    if formula.0.parts().iter().any(|part| matches!(part.op(), Op::Float(..))) {
        return Err(GaveUp);
    }
    let mut builder = Builder { nodes: Nodes::new(most_steps), numbers: FxHashMap::default() };
    for (input, &(variable, bit)) in inputs.iter().enumerate().rev() {
        let number = builder.numbers.entry(variable.0.id).or_insert_with(|| vec![FALSE; variable.width() as usize]);
        number[bit as usize] = builder.nodes.input(input as u32);
    }
    let solutions = builder.narrow(TRUE, formula)?;
    if builder.nodes.is_spent() {
        return Err(GaveUp);
    }
    if solutions == FALSE {
        return Ok(None);
    }
    let mut model = Model::default();
    for input in builder.nodes.solution(solutions) {
        let (variable, bit) = inputs[input as usize];
        model.set(variable, model.get(variable) | 1 << bit);
    }
    Ok(Some(model))
}

/// Each bit of each variable. With high bits first, the carry into a bit is a part of the carry out of it.
fn inputs_in_order(formula: Bits) -> Vec<(Bits, u32)> {
    let is_shift = |part: &Term| matches!(part.op(), Op::Binary(BitOp::Shl | BitOp::LShr | BitOp::AShr));
    let shifts = formula.0.parts().into_iter().filter(is_shift);
    let amounts: Vec<Bits> = shifts.flat_map(|shift| shift.arg(1).0.variables()).collect();
    let (offsets, mut inputs) = (offsets(formula), Vec::new());
    for variable in formula.0.variables() {
        let is_data = variable.width() > 1 && !amounts.contains(&variable);
        inputs.extend((0..variable.width()).map(|bit| (is_data, variable, bit)));
    }
    inputs.sort_by_key(|&(is_data, variable, bit)| {
        (is_data, variable.width() > 1, Reverse(i64::from(bit) + offsets[&variable.0.id]))
    });
    inputs.into_iter().map(|(_, variable, bit)| (variable, bit)).collect()
}

/// How far shifts by constants move each part to the left, along one of its paths to the top of the formula.
fn offsets(formula: Bits) -> FxHashMap<Id, i64> {
    let mut offsets = FxHashMap::default();
    for part in formula.0.parts().into_iter().rev() {
        let own = *offsets.entry(part.id).or_insert(0);
        let amount = || part.arg(1).0.as_constant().map_or(0, |bits| bits.min(128) as i64);
        let distance = match part.op() {
            Op::Binary(BitOp::Shl) => amount(),
            Op::Binary(BitOp::LShr | BitOp::AShr) => -amount(),
            _ => 0,
        };
        part.args().for_each(|arg| _ = offsets.entry(arg.0.id).or_insert(own + distance));
    }
    offsets
}

struct Builder {
    nodes: Nodes,
    numbers: FxHashMap<Id, Vec<Bit>>,
}

impl Builder {
    /// Those of `solutions` in which `truth` holds. Small conditions go first, since two sides that agree under them
    /// may differ elsewhere in ways that no diagram can hold.
    fn narrow(&mut self, mut solutions: Bit, truth: Bits) -> Result<Bit, GaveUp> {
        let mut conjuncts = truth.0.conjuncts();
        conjuncts.sort_by_cached_key(|conjunct| conjunct.0.parts().len());
        for conjunct in conjuncts {
            self.nodes.spend_step();
            if solutions == FALSE || self.nodes.is_spent() {
                break;
            }
            solutions = self.narrow_by_one(solutions, conjunct)?;
        }
        Ok(solutions)
    }

    fn narrow_by_one(&mut self, solutions: Bit, truth: Bits) -> Result<Bit, GaveUp> {
        let (term, is_inverted) = truth.0.as_inverse().map_or((truth.0, false), |inverse| (inverse.0, true));
        let mut cases = Vec::new();
        match (term.op(), is_inverted) {
            (Op::Binary(BitOp::Or), false) | (Op::Binary(BitOp::And), true) => {
                for side in term.args() {
                    cases.push(self.narrow(solutions, if is_inverted { !side } else { side })?);
                }
            }
            (Op::Compare(IntPredicate::Eq), true) if term.parts().into_iter().any(is_wide_shift) => {
                for (a, b) in self.number(term.arg(0))?.into_iter().zip(self.number(term.arg(1))?) {
                    let differ = self.nodes.xor(a, b);
                    cases.push(self.nodes.and(solutions, differ));
                }
            }
            _ => {
                let holds = self.number(truth)?[0];
                cases.push(self.nodes.and(solutions, holds));
            }
        }
        Ok(cases.into_iter().fold(FALSE, |any, case| self.nodes.or(any, case)))
    }

    fn number(&mut self, value: Bits) -> Result<Vec<Bit>, GaveUp> {
        if let Some(known) = self.numbers.get(&value.0.id) {
            return Ok(known.clone());
        }
        let args = value.0.args().map(|arg| self.number(arg)).collect::<Result<Vec<_>, _>>()?;
        let args: Vec<&[Bit]> = args.iter().map(Vec::as_slice).collect();
        let bits = self.nodes.apply(value.0.op(), value.width() as usize, &args).ok_or(GaveUp)?;
        self.numbers.insert(value.0.id, bits.clone());
        Ok(bits)
    }
}
