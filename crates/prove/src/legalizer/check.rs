//! Proves or tests one claim.

use gisel_mir::interpret::Random;
use gisel_mir::semantics::Domain;
use gisel_mir::{FloatFormat, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::claim::{Claim, Fault};
use super::strategy::solve;
use crate::decide::decide;
use crate::solver::{Answer, Solver, Unanswered};
use crate::term::{Bits, Id, Model, Op, Program, Term};

const SAMPLES: usize = 2000;
/// An unrolled loop gets fewer samples, so that they compute about this many terms.
const MOST_SAMPLED_TERMS: usize = 8_000_000;

/// A formula, whatever its variables are called: each node's operation, width and arguments.
type Outline = Vec<(Op, u32, [u32; 3])>;

fn outline(formula: Bits) -> Outline {
    fn place(term: Term, nodes: &mut Outline, places: &mut FxHashMap<Id, u32>) -> u32 {
        if let Some(&known) = places.get(&term.id) {
            return known;
        }
        let mut args = [0; 3];
        args.iter_mut().zip(term.args()).for_each(|(index, arg)| *index = place(arg.0, nodes, places));
        nodes.push((if term.is_variable() { Op::Variable(0) } else { term.op() }, term.width(), args));
        *places.entry(term.id).or_insert(nodes.len() as u32 - 1)
    }
    let mut nodes = Outline::new();
    place(formula.0, &mut nodes, &mut FxHashMap::default());
    nodes
}

/// Most lanes and most targets ask what was asked before.
pub struct Checker {
    pub solver: Solver,
    proved: FxHashSet<Outline>,
    tested: FxHashSet<Outline>,
}

impl Checker {
    pub fn new(solver: Solver) -> Checker {
        Checker { solver, proved: FxHashSet::default(), tested: FxHashSet::default() }
    }

    /// A counterexample, or `None` if there is none.
    pub fn prove(&mut self, claim: &Claim) -> Answer<Option<Model>> {
        for fault in claim.faults() {
            let alone = claim.alone(&fault);
            let outline = outline(alone);
            if self.proved.contains(&outline) {
                continue;
            }
            if solve(&mut self.solver, alone)?.is_none() {
                self.proved.insert(outline);
            } else if let Some(model) = solve(&mut self.solver, claim.whole(&fault))? {
                return self.confirm(claim, &fault, model).map(Some);
            }
        }
        Ok(None)
    }

    /// A counterexample among random and edge values.
    pub fn test(&mut self, claim: &Claim, float: Option<FloatFormat>) -> Answer<Option<Model>> {
        for fault in claim.faults() {
            if !self.tested.insert(outline(claim.alone(&fault))) {
                continue;
            }
            let formula = claim.whole(&fault);
            let (variables, program) = (formula.0.variables(), Program::new(formula));
            let (mut random, mut model) = (Random::new(variables.len()), Model::default());
            let lanes = claim.arguments[0].iter().flat_map(|(_, value)| value);
            let poisons: Vec<Bits> = lanes.map(|lane| lane.poison.0.term()).collect();
            for _ in 0..SAMPLES.min(MOST_SAMPLED_TERMS / formula.0.parts().len()) {
                for &variable in &variables {
                    let (width, other) = (variable.width(), random.pick(&variables));
                    let format = float.filter(|format| format.bits() == width).or(Type::int(width).float_format());
                    let bits = match format.filter(|_| float.is_some() && !random.one_in(3)) {
                        _ if poisons.contains(&variable) => random.one_in(8 * poisons.len() as u32).into(),
                        _ if other.width() == width && random.one_in(8) => model.get(other),
                        Some(format) => random.float(format),
                        None => random.integer(width),
                    };
                    model.set(variable, bits);
                }
                if program.run(&mut model).ok_or(Unanswered::Stalled)? == 1 {
                    return self.confirm(claim, &fault, model).map(Some);
                }
            }
        }
        Ok(None)
    }

    /// `model` defeats every guess. If another choice excuses it, the claim is neither proved nor refuted.
    fn confirm<'g>(&mut self, claim: &Claim<'_, 'g>, fault: &Fault<'g>, mut model: Model) -> Answer<Model> {
        let formula = claim.whole(fault);
        for variable in formula.0.variables() {
            let mut plainer = model.clone();
            plainer.set(variable, 0);
            if plainer.holds(formula) {
                model = plainer;
            }
        }
        match decide(&mut self.solver, claim.excuses(fault, &model))? {
            Some(_) => Err(Unanswered::Stalled),
            None => Ok(model),
        }
    }
}
