//! Proofs rest on these parts, so each is compared with plain arithmetic.

use gisel_mir::interpret::Random;
use gisel_mir::semantics::BitOp::{self, *};
use gisel_mir::semantics::{Bv, Count, Domain, FloatOp, Rounding, Word};
use gisel_mir::{FloatFormat, IntPredicate};

use super::products::Expansion;
use super::soft_floats;
use super::wide::Wide;
use super::wires::tidy;
use crate::term::{Bits, Graph, Model, Program, quiet_nan};

const FORMATS: [FloatFormat; 6] = {
    use FloatFormat::*;
    [Half, BFloat, Single, Double, X87, Quad]
};
const BIT_OPS: [BitOp; 15] = [Add, Sub, Mul, UMulHigh, SMulHigh, UDiv, SDiv, URem, SRem, And, Or, Xor, Shl, LShr, AShr];

/// Everything that a domain does with integers.
fn operations<D: Domain>(a: D, b: D) -> Vec<D> {
    let mut all: Vec<D> = BIT_OPS.map(|op| a.binary(op, b)).into();
    all.extend(IntPredicate::ALL.map(|predicate| a.compare(predicate, b)));
    all.extend([Count::LeadingZeros, Count::TrailingZeros, Count::Ones].map(|count| a.count(count)));
    all.extend([1, 20, 64, 100].into_iter().flat_map(|width| [a.resize(width, false), a.resize(width, true)]));
    all.extend([a.reverse(1), Bv(b).bit(0).0.select(a, b), (!Bv(a)).0]);
    all.extend(a.width().is_multiple_of(8).then(|| a.reverse(8)));
    all
}

#[test]
fn numbers_in_chunks_compute_as_words_do() {
    for width in [1, 7, 32, 33, 40, 64, 65, 80] {
        let graph = Graph::default();
        let [a, b] = [width; 2].map(|width| graph.variable(width));
        let terms = operations(Wide::<32>::of(a).0, Wide::<32>::of(b).0);
        let programs: Vec<Program> = terms.iter().map(|term| Program::new(term.term())).collect();
        let (mut random, mut model) = (Random::new(width), Model::default());
        for _ in 0..500 {
            let values = [a, b].map(|variable| random.integer(variable.width()));
            model.set(a, values[0]);
            model.set(b, values[1]);
            let words = operations(Word::new(width, values[0]), Word::new(width, values[1]));
            for (index, (program, word)) in programs.iter().zip(words).enumerate() {
                assert_eq!(program.run(&mut model), Some(word.bits()), "operation {index} on i{width} {values:x?}");
            }
        }
    }
}

/// Checks the definition, and the form in which a claim has the operation.
fn check_float(op: FloatOp, format: FloatFormat, width: u32, mut sample: impl FnMut(&mut Random) -> Option<u128>) {
    let (graph, mut random, mut model) = (Graph::default(), Random::new(width), Model::default());
    let operand = graph.variable(width);
    let defined = soft_floats::compute(op, format, &[<Wide>::of(operand)]).unwrap().0;
    let others = [<Wide>::of(operand).0.float(op, format, &[]).unwrap().term(), defined.term()];
    let in_chunks = Wide::<32>::of(operand).0.float(op, format, &[]).unwrap().term();
    let programs = [others[0], others[1], in_chunks].map(Program::new);
    for bits in (0..1500).filter_map(|_| sample(&mut random)) {
        let mut expected = Word::new(width, bits).float(op, format, &[]).unwrap();
        if !matches!(op, FloatOp::ToInt { .. }) && Bv(expected).is_nan(format).0.bits() != 0 {
            expected = Word::new(format.bits(), quiet_nan(format));
        }
        model.set(operand, bits);
        for program in &programs {
            assert_eq!(program.run(&mut model), Some(expected.bits()), "{op:?} {format:?} of {bits:#x}");
        }
    }
}

/// Often at a tie, or at the limits of a narrower format.
fn float(random: &mut Random, format: FloatFormat) -> u128 {
    let reach = (1 << (format.exponent_bits() - 1)) - 2;
    let limit: i32 = random.pick(&[0, 10, 23, 52, 63, 112, 15, 127, 1023, -14, -24, -126, -133, -149, -1022, -1074]);
    let exponent = (limit + random.below(5) as i32 - 2).clamp(-reach, reach);
    let near = format.power_of_two(exponent) | random.integer(format.quiet_bit().ilog2() + 1);
    if random.one_in(2) { random.float(format) } else { near | u128::from(random.one_in(2)) << (format.bits() - 1) }
}

#[test]
fn floats_round_and_convert_as_words_do() {
    use Rounding::*;
    for format in FORMATS {
        for rounding in [NearestEven, NearestAway, Up, Down, TowardZero] {
            check_float(FloatOp::Round(rounding), format, format.bits(), |random| Some(float(random, format)));
        }
        for from in FORMATS {
            check_float(FloatOp::Convert(from), format, from.bits(), |random| Some(float(random, from)));
        }
        for (width, signed) in [1, 12, 32, 65, 128].into_iter().flat_map(|width| [(width, false), (width, true)]) {
            check_float(FloatOp::FromInt { signed }, format, width, |random| Some(random.integer(width)));
            let limit = format.power_of_two(width as i32 - i32::from(signed));
            let fits = |bits: &u128| bits & !(u128::from(signed) << (format.bits() - 1)) < limit;
            let sample = |random: &mut Random| Some(float(random, format)).filter(fits);
            check_float(FloatOp::ToInt { signed, width }, format, format.bits(), sample);
        }
    }
}

#[test]
fn floats_add_and_multiply_as_words_do() {
    for (format, op) in FORMATS.into_iter().flat_map(|format| [(format, FloatOp::Add), (format, FloatOp::Mul)]) {
        let (graph, mut random, mut model) = (Graph::default(), Random::new(0), Model::default());
        let [a, b] = [format.bits(); 2].map(|width| graph.variable(width));
        let defined = soft_floats::compute(op, format, &[a, b].map(<Wide>::of)).unwrap().0.term();
        let [found, expected] = [defined, Bv(a.0.float(op, format, &[b.0]).unwrap())].map(Program::new);
        for _ in 0..20_000 {
            let first = float(&mut random, format);
            let near = first ^ random.integer(format.quiet_bit().ilog2()) ^ 1 << (format.bits() - 1);
            let second = if random.one_in(4) { near } else { float(&mut random, format) };
            model.set(a, first);
            model.set(b, second);
            assert_eq!(found.run(&mut model), expected.run(&mut model), "{op:?} {format:?} {first:#x} {second:#x}");
        }
    }
}

#[test]
fn the_facts_about_floats_hold() {
    for (from, to) in FORMATS.into_iter().flat_map(|from| FORMATS.map(|to| (from, to))) {
        let (graph, mut random, mut model) = (Graph::default(), Random::new(0), Model::default());
        let convert = |float, from, to| Bv(Domain::float(float, FloatOp::Convert(from), to, &[]).unwrap());
        let variables = [from.bits(); 2].map(|width| graph.variable(width));
        let [a, b] = variables.map(|variable| convert(variable.0, from, to));
        let facts = soft_floats::facts(
            convert(a.0, to, from).is_zero() & Bv(a.0.float(FloatOp::Add, to, &[b.0]).unwrap()).is_zero(),
        );
        for _ in 0..500 {
            variables.iter().for_each(|&variable| model.set(variable, float(&mut random, from)));
            assert!(model.holds(facts), "{from:?} {to:?} {:x?}", variables.map(|variable| model.get(variable)));
        }
    }
}

/// Mostly slices of the variables, moved about and multiplied.
fn random_term<'g>(random: &mut Random, variables: &[Bits<'g>], width: u32, depth: u32) -> Bits<'g> {
    if depth == 0 {
        return Bv(random.pick(variables).0.resize(width, random.one_in(2)));
    }
    let [a, b] = [(); 2].map(|()| random_term(random, variables, width, depth - 1));
    let constant = a.number(random.integer(width));
    match random.below(6) {
        0 => a.apply(random.pick(&[Shl, LShr, AShr]), a.number(random.below(width + 1).into())),
        1 => a.apply(random.pick(&[And, Or, Xor, Mul]), constant),
        2 => Bv(a.zext(1 + random.below(width)).0.resize(width, random.one_in(2))),
        3 => <Wide>::of(a).apply(URem, <Wide>::of(constant)).0.term(),
        _ => a.apply(random.pick(&[Mul, UMulHigh, Or, And]), b),
    }
}

#[test]
fn tidying_and_multiplying_out_keep_the_value() {
    for seed in 0..600 {
        let (graph, mut random, mut model) = (Graph::default(), Random::new(seed), Model::default());
        let variables = [1, 24, 64, 128].map(|width| graph.variable(width));
        let width = random.pick(&[8, 33, 64, 128]);
        let term = random_term(&mut random, &variables, width, 1 + seed % 3);
        let mut expansion = Expansion::default();
        let (tidied, expanded) = (tidy(term), expansion.expand(term));
        for _ in 0..20 {
            variables.iter().for_each(|&variable| model.set(variable, random.integer(variable.width())));
            for &(unknown, meaning) in &expansion.unknowns {
                let value = model.value(meaning).unwrap();
                model.set(unknown, value);
            }
            let expected = model.value(term);
            assert_eq!([model.value(tidied), model.value(expanded)], [expected; 2], "seed {seed}");
            assert!(expansion.facts.iter().all(|&fact| model.holds(fact)), "seed {seed}");
        }
    }
}
