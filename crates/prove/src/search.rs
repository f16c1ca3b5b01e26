//! Looks for inputs on which no choice of the old code agrees with the new code.
//!
//! Solvers are poor at such alternating quantifiers. So the choices are guessed, as terms: a rule that holds with one
//! of a few guesses is proved. Inputs that defeat them all are a counterexample, or else they suggest another guess.

use gisel_mir::interpret::Random;
use gisel_mir::semantics::{Bv, Domain};

use crate::claim::Claim;
use crate::decide::decide;
use crate::solver::{Answer, Solver, Unanswered};
use crate::term::{Bits, Model, Program};

const MOST_GUESSES: usize = 64;
/// How many values are tried where the solver is not.
const SAMPLES: u32 = 2000;

pub struct Search<'a, 'g> {
    claim: &'a Claim<'g>,
    solver: &'a mut Solver,
    guesses: Vec<Vec<Bits<'g>>>,
    /// The rule applies, and none of the guesses helps.
    formula: Bits<'g>,
}

impl<'a, 'g> Search<'a, 'g> {
    pub fn new(claim: &'a Claim<'g>, solver: &'a mut Solver) -> Self {
        let formula = claim.guesses.iter().fold(claim.applies, |formula, guess| formula & claim.differs_from(guess));
        Search { claim, solver, guesses: claim.guesses.clone(), formula }
    }

    /// A counterexample, or `None` if there is none.
    pub fn prove(mut self) -> Answer<Option<Model>> {
        while let Some(model) = decide(self.solver, self.formula)? {
            if let Some(counterexample) = self.examine(model)? {
                return Ok(Some(counterexample));
            }
        }
        Ok(None)
    }

    /// A counterexample among random and edge values. It walks from `start` through values to which the rule applies.
    pub fn test(mut self, start: Model) -> Answer<Option<Model>> {
        let variables = self.formula.0.variables();
        let (applies, mut fails) = (Program::new(self.claim.applies), Program::new(self.formula));
        let (mut random, mut model) = (Random::new((&self.claim.rule.name, self.claim.types)), start);
        for _ in 0..SAMPLES {
            for &variable in &variables {
                let old = model.get(variable);
                model.set(variable, self.sample(variable, &variables, &model, &mut random));
                if applies.run(&mut model) != Some(1) {
                    model.set(variable, old);
                }
            }
            if fails.run(&mut model).ok_or(Unanswered::Stalled)? == 1 {
                if let Some(counterexample) = self.examine(model.clone())? {
                    return Ok(Some(counterexample));
                }
                fails = Program::new(self.formula);
            }
        }
        Ok(None)
    }

    fn sample(&self, variable: Bits<'g>, all: &[Bits<'g>], model: &Model, random: &mut Random) -> u128 {
        let (width, other) = (variable.width(), random.pick(all));
        let float = self.claim.types.iter().find(|ty| ty.is_float() && ty.bits() == width);
        match float.and_then(|ty| ty.float_format()) {
            _ if self.claim.switches.contains(&variable) => random.one_in(4).into(),
            _ if other.width() == width && random.one_in(4) => model.get(other),
            Some(format) => random.float(format),
            None => random.integer(width),
        }
    }

    /// `model` defeats every guess. Gives it back, made plainer, if it is a counterexample, or else adds a guess.
    fn examine(&mut self, mut model: Model) -> Answer<Option<Model>> {
        let Some(guess) = self.agreeing_choices(&mut model)? else { return self.plainest(model).map(Some) };
        if self.guesses.len() == MOST_GUESSES {
            return Err(Unanswered::Stalled);
        }
        self.formula = self.formula & self.claim.differs_from(&guess);
        self.guesses.push(guess);
        Ok(None)
    }

    /// With as many variables at zero as it can spare, flags and poison first.
    fn plainest(&mut self, mut model: Model) -> Answer<Model> {
        for &variable in self.claim.switches.iter().chain(&self.formula.0.variables()) {
            let mut plainer = model.clone();
            plainer.set(variable, 0);
            if model.get(variable) != 0 && plainer.holds(self.formula) && self.agreeing_choices(&mut plainer)?.is_none()
            {
                model = plainer;
            }
        }
        Ok(model)
    }

    fn agreeing_choices(&mut self, model: &mut Model) -> Answer<Option<Vec<Bits<'g>>>> {
        let claim = self.claim;
        if claim.choices.is_empty() {
            return Ok(None);
        }
        if let Some(guess) = self.nearby_guess(model) {
            return Ok(Some(guess));
        }
        let is_input = |part: Bits<'g>| part.0.is_variable() && !claim.choices.contains(&part);
        let differs = claim.differs.0.rewrite(|part| if is_input(part) { part.number(model.get(part)) } else { part });
        let found = decide(self.solver, !differs)?;
        Ok(found.map(|found| claim.choices.iter().map(|&choice| choice.number(found.get(choice))).collect()))
    }

    /// An earlier guess with one choice changed to a simple term, which is likely to serve for other inputs too.
    fn nearby_guess(&self, model: &mut Model) -> Option<Vec<Bits<'g>>> {
        let (choices, differs) = (&self.claim.choices, Program::new(self.claim.differs));
        for (index, choice) in choices.iter().enumerate() {
            let candidates = self.candidates(choice.width());
            let values: Vec<u128> = candidates.iter().map(|&term| model.value(term)).collect::<Option<_>>()?;
            for guess in &self.guesses {
                let mut trial = model.clone();
                for (&choice, &term) in choices.iter().zip(guess) {
                    trial.set(choice, model.value(term)?);
                }
                for (&term, &value) in candidates.iter().zip(&values) {
                    trial.set(*choice, value);
                    if differs.run(&mut trial) == Some(0) {
                        return Some([&guess[..index], &[term], &guess[index + 1..]].concat());
                    }
                }
            }
        }
        None
    }

    fn candidates(&self, width: u32) -> Vec<Bits<'g>> {
        let terms: Vec<Bits> = self.claim.ingredients.iter().map(|term| term.zext(width)).collect();
        let (result, zero) = (terms[0], terms[0].number(0));
        let mut all = vec![zero, !zero];
        if width > 1 {
            all.extend(&terms);
            all.extend([zero - result, !result, result ^ result.sign_bit(), Bv(result.0.reverse(1))]);
            all.extend(width.is_multiple_of(8).then(|| Bv(result.0.reverse(8))));
            all.extend(
                terms[1..].iter().flat_map(|&term| [result - term, result + term, term - result, result ^ term]),
            );
        }
        all
    }
}
