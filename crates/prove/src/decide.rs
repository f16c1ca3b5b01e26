//! Makes a formula easy before the solver sees it.
//!
//! The solver expands operations into circuits, and it is slow to see that two wide ones agree. Every step here keeps
//! all the solutions of a formula, so if the easier one has none, neither has the original.

use gisel_mir::interpret::Random;
use gisel_mir::semantics::{BitOp, Bv, Domain, FloatOp};
use gisel_mir::{FloatFormat, IntPredicate, low_mask};

use crate::solver::{Answer, Solver, Unanswered};
use crate::term::{Bits, Model, Op, Program, Term, quiet_nan};
use crate::{diagram, linear, one_bit};

/// Up to this width, circuits are small.
pub const NARROW: u32 = 8;

/// Values that make `formula` true, if there are any.
pub fn decide(solver: &mut Solver, formula: Bits) -> Answer<Option<Model>> {
    let (simpler, bindings) = propagate(formula);
    let simpler = linear::cancel(simpler);
    let found = match (lucky_guess(simpler), cases(simpler)) {
        (Some(model), _) => Some(model),
        (None, Some((variable, values))) => decide_cases(solver, simpler, variable, &values)?,
        (None, None) => decide_whole(solver, simpler)?,
    };
    let Some(mut model) = found else { return Ok(None) };
    bindings.into_iter().for_each(|(variable, value)| model.set(variable, value.0.as_constant().unwrap_or(0)));
    if model.holds(formula) { Ok(Some(model)) } else { Err(Unanswered::Stalled) }
}

/// A formula that has a solution mostly has many.
fn lucky_guess(formula: Bits) -> Option<Model> {
    const GUESSES: u32 = 16;
    let (variables, program) = (formula.0.variables(), Program::new(formula));
    let (mut model, mut random) = (Model::default(), Random::new(0));
    for _ in 0..GUESSES {
        if program.run(&mut model)? == 1 {
            return Some(model);
        }
        variables.iter().for_each(|&variable| model.set(variable, random.integer(variable.width())));
    }
    None
}

/// Sets the variables that the formula requires to be constants.
fn propagate(mut formula: Bits) -> (Bits, Vec<(Bits, Bits)>) {
    let mut all = Vec::new();
    loop {
        let bindings: Vec<_> = formula.0.conjuncts().into_iter().filter_map(binding).collect();
        if bindings.is_empty() {
            return (formula, all);
        }
        formula = formula.0.substitute(&bindings);
        all.extend(bindings);
    }
}

fn binding(truth: Bits) -> Option<(Bits, Bits)> {
    let (variable, value) = match (truth.0.op(), truth.0.as_inverse()) {
        (Op::Compare(IntPredicate::Eq), _) => (truth.0.arg(0), truth.0.arg(1)),
        (_, Some(inverse)) => (inverse, truth.truth(false)),
        _ => (truth, truth.truth(true)),
    };
    (variable.0.is_variable() && value.0.as_constant().is_some()).then_some((variable, value))
}

fn is_wide_product(term: Term) -> bool {
    term.width() > NARROW && matches!(term.op(), Op::Binary(BitOp::Mul | BitOp::UMulHigh | BitOp::UDiv | BitOp::URem))
}

/// A variable and its likely values, if each of those turns wide products or shifts into wires.
fn cases(formula: Bits) -> Option<(Bits, Vec<u128>)> {
    let parts = formula.0.parts();
    let shifts: Vec<Term> = parts.iter().copied().filter(|&part| one_bit::is_wide_shift(part)).collect();
    let has_product = parts.iter().any(|&part| is_wide_product(part));
    if shifts.is_empty() && !has_product {
        return None;
    }
    let conjuncts = formula.0.conjuncts();
    for variable in formula.0.variables().into_iter().filter(|variable| has_product && variable.width() > NARROW) {
        let own = formula.0.graph.all(conjuncts.iter().copied().filter(|part| part.0.variables() == [variable]));
        let admits = |bits: &u128| own.0.substitute(&[(variable, variable.number(*bits))]).0.as_constant() == Some(1);
        if ![3, 45, !45].iter().any(admits) {
            let powers =
                (0..variable.width()).flat_map(|log| [1 << log, u128::MAX << log & low_mask(variable.width())]);
            return Some((variable, powers.filter(admits).collect()));
        }
    }
    let amounts = shifts.iter().map(|shift| shift.arg(1).0.variables());
    let mut variables: Vec<Bits> = amounts.flatten().filter(|variable| variable.width() > 1).collect();
    variables.sort_by_key(|variable| variable.0.id);
    variables.dedup();
    let &[variable] = variables.as_slice() else { return None };
    let widest = shifts.iter().map(|shift| shift.width()).max()?;
    let carries = |part: &Term| {
        let is_sum = part.width() == widest && matches!(part.op(), Op::Binary(BitOp::Add | BitOp::Sub));
        is_sum && part.variables() != [variable]
    };
    (has_product || parts.iter().any(carries))
        .then(|| (variable, (0..u128::from(widest)).take_while(|&bits| bits <= low_mask(variable.width())).collect()))
}

fn decide_cases<'g>(
    solver: &mut Solver,
    formula: Bits<'g>,
    variable: Bits<'g>,
    values: &[u128],
) -> Answer<Option<Model>> {
    let mut rest = formula;
    for &value in values {
        let is_case = variable.equals(variable.number(value));
        if let Some(model) = decide(solver, formula & is_case)? {
            return Ok(Some(model));
        }
        rest = rest & !is_case;
    }
    decide_whole(solver, rest)
}

fn decide_whole(solver: &mut Solver, formula: Bits) -> Answer<Option<Model>> {
    let mut may_be_vague = true;
    if let Ok(found) = diagram::solve(without_arithmetic(formula)) {
        let Some(mut model) = found else { return Ok(None) };
        if model.holds(formula) {
            return Ok(Some(model));
        }
        may_be_vague = false;
    }
    ask_solver(solver, formula, may_be_vague)
}

/// `may_be_vague` unless the formula is known to have a false solution once its arithmetic is gone.
pub fn ask_solver(solver: &mut Solver, formula: Bits, may_be_vague: bool) -> Answer<Option<Model>> {
    let formula = one_bit::compare_one_bit(formula);
    let vaguer = without_arithmetic(formula);
    if may_be_vague && vaguer != formula {
        let Some(mut model) = solver.solve(vaguer)? else { return Ok(None) };
        if model.holds(formula) {
            return Ok(Some(model));
        }
    }
    solver.solve(formula)
}

/// Results of which it is known that equal operations on equal arguments give equal ones.
#[derive(Default)]
pub struct Applications<'g, K>(Vec<(K, Vec<Bits<'g>>, Bits<'g>)>);

impl<'g, K: PartialEq> Applications<'g, K> {
    pub fn apply(&mut self, key: K, args: Vec<Bits<'g>>, result: impl FnOnce() -> Bits<'g>) -> Bits<'g> {
        let earlier = self.0.iter().find(|other| other.0 == key && other.1 == args).map(|other| other.2);
        earlier.unwrap_or_else(|| {
            let result = result();
            self.0.push((key, args, result));
            result
        })
    }

    /// `formula`, with that knowledge.
    pub fn constrain(&self, mut formula: Bits<'g>) -> Bits<'g> {
        for (index, (key, args, result)) in self.0.iter().enumerate() {
            for (_, others, other) in self.0[..index].iter().filter(|other| other.0 == *key) {
                let differences = args.iter().zip(others).map(|(&arg, &other)| arg.differs(other));
                formula = formula & (formula.0.graph.any(differences) | result.equals(*other));
            }
        }
        formula
    }
}

/// With unknown functions in place of wide products and float arithmetic. Most rules only move those around.
pub fn without_arithmetic<'g>(formula: Bits<'g>) -> Bits<'g> {
    let mut applications = Applications(Vec::new());
    let vaguer = formula.0.rewrite(|part| {
        let (op, args) = (part.0.op(), part.0.args().collect::<Vec<_>>());
        let mut unknown = |args: Vec<Bits<'g>>| {
            let op = match op {
                Op::Float(FloatOp::FromInt { .. }, format) => Op::Float(FloatOp::FromInt { signed: false }, format),
                other => other,
            };
            let key = (op, part.width(), args.iter().map(|arg| arg.width()).collect::<Vec<_>>());
            applications.apply(key, args, || formula.0.graph.variable(part.width()))
        };
        match op {
            // A number that is not negative converts the same with a sign as without.
            Op::Float(FloatOp::FromInt { signed }, _) => {
                unknown(vec![args[0], args[0].is_negative() & part.truth(signed)])
            }
            Op::Float(op, format) => unknown_float(op, format, &args, unknown),
            Op::Binary(BitOp::URem) if is_wide_product(part.0) && args[1].0.as_constant() > Some(0) => {
                let (dividend, divisor, remainder) = (args[0], args[1], unknown(args));
                dividend.below(divisor).select(dividend, remainder.below(divisor).select(remainder, part.number(0)))
            }
            _ if is_wide_product(part.0) => unknown(args),
            _ => part,
        }
    });
    applications.constrain(vaguer)
}

/// What is still known: a NaN gives a NaN, sums and products commute, and signs multiply.
fn unknown_float<'g>(
    op: FloatOp,
    format: FloatFormat,
    args: &[Bits<'g>],
    mut unknown: impl FnMut(Vec<Bits<'g>>) -> Bits<'g>,
) -> Bits<'g> {
    let magnitude = |bits: Bits<'g>| bits & !bits.sign_bit();
    let sorted = |a: Bits<'g>, b: Bits<'g>| vec![a.below(b).select(a, b), a.below(b).select(b, a)];
    let sign = || (args[0] ^ args[1]) & args[0].sign_bit();
    let factors = || sorted(magnitude(args[0]), magnitude(args[1]));
    let (result, from) = match op {
        FloatOp::Add => (unknown(sorted(args[0], args[1])), format),
        FloatOp::Mul => (magnitude(unknown(factors())) | sign(), format),
        FloatOp::Div => (magnitude(unknown(vec![magnitude(args[0]), magnitude(args[1])])) | sign(), format),
        FloatOp::MulAdd => (unknown([factors(), vec![sign(), args[2]]].concat()), format),
        FloatOp::Convert(from) => (unknown(args.into()), from),
        FloatOp::Sqrt | FloatOp::Round(_) => (unknown(args.into()), format),
        FloatOp::FromInt { .. } | FloatOp::ToInt { .. } | FloatOp::Library(_) => return unknown(args.into()),
    };
    let is_nan = args.iter().fold(result.is_nan(format), |is_nan, arg| is_nan | arg.is_nan(from));
    is_nan.select(Bv(result.0.constant(format.bits(), quiet_nan(format))), result)
}
