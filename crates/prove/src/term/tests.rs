//! The steps between an opcode's meaning and the solver's answer, each beside plain arithmetic.

use std::path::Path;
use std::time::Duration;

use gisel_mir::interpret::Random;
use gisel_mir::semantics::BitOp::*;
use gisel_mir::semantics::{Domain, Rounding, Word};

use super::*;
use crate::decide::{ask_solver, decide};
use crate::diagram;
use crate::solver::Solver;

const COUNTS: [Count; 3] = [Count::LeadingZeros, Count::TrailingZeros, Count::Ones];
const UNSIGNED: [BitOp; 12] = [Add, Sub, And, Or, Xor, Shl, LShr, AShr, Mul, UMulHigh, UDiv, URem];

fn solver() -> Solver {
    let mut solver = Solver::new(Path::new("z3")).unwrap();
    solver.allow(Duration::from_secs(600));
    solver
}

/// Makes random terms, each with the value that it must have in `model`.
struct Generator<'g> {
    graph: &'g Graph,
    random: Random,
    model: Model,
    ops: &'g [BitOp],
    widths: &'g [u32],
    made: Vec<(Term<'g>, Word)>,
}

impl<'g> Generator<'g> {
    fn new(graph: &'g Graph, seed: u32, ops: &'g [BitOp], widths: &'g [u32]) -> Self {
        Generator { graph, random: Random::new(seed), model: Model::default(), ops, widths, made: Vec::new() }
    }

    fn leaf(&mut self, width: u32) -> (Term<'g>, Word) {
        let earlier: Vec<_> = self.made.iter().copied().filter(|made| made.1.width() == width).collect();
        let bits = self.random.integer(width);
        let term = match self.random.below(3) {
            0 if !earlier.is_empty() => return self.random.pick(&earlier),
            1 => self.graph.constant(width, bits),
            _ => self.graph.variable(width),
        };
        self.model.set(term, bits);
        (term.0, Word::new(width, bits))
    }

    fn term(&mut self, width: u32, depth: u32) -> (Term<'g>, Word) {
        let (kind, other) = (self.random.below(10), self.random.pick(self.widths));
        let Some(depth) = depth.checked_sub(1 + kind % 2).filter(|_| kind > 0) else {
            let leaf = self.leaf(width);
            self.made.push(leaf);
            return leaf;
        };
        let made = match kind {
            1 | 2 if width == 1 => {
                let (predicate, a, b) =
                    (self.random.pick(&IntPredicate::ALL), self.term(other, depth), self.term(other, depth));
                (a.0.compare(predicate, b.0), a.1.compare(predicate, b.1))
            }
            1 => {
                let (count, a) = (self.random.pick(&COUNTS), self.term(width, depth));
                (a.0.count(count), a.1.count(count))
            }
            3 => {
                let (test, a, b) = (self.term(1, depth), self.term(width, depth), self.term(width, depth));
                (test.0.select(a.0, b.0), test.1.select(a.1, b.1))
            }
            4 | 5 => {
                let (signed, a) = (self.random.one_in(2), self.term(other, depth));
                (a.0.resize(width, signed), a.1.resize(width, signed))
            }
            _ => {
                let (op, a, b) = (self.random.pick(self.ops), self.term(width, depth), self.term(width, depth));
                (a.0.binary(op, b.0), a.1.binary(op, b.1))
            }
        };
        self.made.push(made);
        made
    }
}

#[test]
fn simplified_terms_keep_their_value() {
    let ops = [&UNSIGNED[..], &[SMulHigh, SDiv, SRem]].concat();
    for seed in 0..10_000 {
        let graph = Graph::default();
        let widths: &[u32] = if seed % 4 == 0 { &[1, 8, 33, 128] } else { &[1, 2, 3, 5] };
        let mut generator = Generator::new(&graph, seed, &ops, widths);
        generator.term(widths[seed as usize / 4 % 4], 5);
        for (term, word) in generator.made {
            assert_eq!(generator.model.value(Bv(term)), Some(word.bits()), "seed {seed}");
        }
    }
}

#[test]
fn easier_formulas_keep_a_solution() {
    let mut solver = solver();
    for seed in 0..150 {
        let graph = Graph::default();
        let mut generator =
            Generator::new(&graph, seed, &[Shl, LShr, AShr, Shl, LShr, And, Or, Xor, Add, Mul], &[4, 9, 12]);
        let [(a, first), (b, second)] = [(); 2].map(|()| generator.term(9, 4));
        let mut formula = if first == second { Bv(a).equals(Bv(b)) } else { Bv(a).differs(Bv(b)) };
        // Leaves one solution, in a form that does not become a constant.
        for variable in formula.0.variables() {
            let bits = generator.model.get(variable);
            formula = formula & (variable - variable.number(bits)).below(variable.number(1));
        }
        assert!(matches!(decide(&mut solver, formula), Ok(Some(_))), "seed {seed}");
        assert!(matches!(ask_solver(&mut solver, formula, true), Ok(Some(_))), "seed {seed}");
    }
}

/// Every value of the variables is tried, so a formula without a solution is told from one with a single one.
#[test]
fn diagrams_find_a_solution_exactly_if_there_is_one() {
    let mut counts = [0, 0];
    for seed in 0..4000 {
        let graph = Graph::default();
        let mut generator = Generator::new(&graph, seed, &UNSIGNED, &[1, 2, 3, 4]);
        let truths = [(); 3].map(|()| Bv(generator.term(1, 5).0));
        let formula = truths[0] & (truths[1] | !truths[2]) & Bv(generator.term(3, 3).0).equals(graph.constant(3, 5));
        let (variables, program) = (formula.0.variables(), Program::new(formula));
        let bits: u32 = variables.iter().map(|variable| variable.width()).sum();
        if bits > 12 {
            continue;
        }
        let has_solution = (0..1u128 << bits).any(|mut values| {
            for &variable in &variables {
                generator.model.set(variable, values & low_mask(variable.width()));
                values >>= variable.width();
            }
            program.run(&mut generator.model) == Some(1)
        });
        let Ok(found) = diagram::solve(formula) else { panic!("seed {seed} is too large") };
        assert_eq!(found.map(|mut model| model.holds(formula)), has_solution.then_some(true), "seed {seed}");
        counts[usize::from(has_solution)] += 1;
    }
    assert!(counts[0] > 300 && counts[1] > 300, "{counts:?}");
}

/// The inputs are constants, but the operations on them are not folded.
#[test]
fn diagrams_compute_wide_operations_as_meant() {
    let mut random = Random::new(0);
    for width in [1, 5, 24, 33, 64, 128] {
        let mut ops: Vec<_> = UNSIGNED.map(|op| (Op::Binary(op), width, 2)).into();
        ops.extend([IntPredicate::Eq, IntPredicate::Ult, IntPredicate::Slt].map(|test| (Op::Compare(test), 1, 2)));
        ops.extend(COUNTS.map(|count| (Op::Count(count), width, 1)));
        ops.extend([true, false].map(|signed| (Op::Resize { signed }, 128, 1)));
        ops.extend([1, 8].into_iter().filter(|group| width % group == 0).map(|group| (Op::Reverse(group), width, 1)));
        for (op, result, arity) in ops.repeat(20) {
            let (graph, words) = (Graph::default(), [(); 2].map(|()| Word::new(width, random.integer(width))));
            let args = words.map(|word| graph.constant(width, word.bits()).0);
            let value = graph.constant(result, model::compute(op, result, &words[..arity]).unwrap());
            let same =
                graph.intern(Op::Compare(IntPredicate::Eq), 1, &[graph.intern(op, result, &args[..arity]), value.0]);
            assert!(matches!(diagram::solve(Bv(same)), Ok(Some(_))), "{op:?} of {words:?}");
        }
    }
}

/// Whether the solver computes `op` on constants as [`model::compute`] does, before any simplification here.
fn solver_agrees(solver: &mut Solver, op: Op, width: u32, mut sample: impl FnMut() -> Vec<Word>) -> bool {
    let graph = Graph::default();
    let difference = |_| {
        let words = sample();
        let args: Vec<Term> = words.iter().map(|word| graph.constant(word.width(), word.bits()).0).collect();
        let (term, value) = (graph.intern(op, width, &args), graph.constant(width, model::compute(op, width, &words)?));
        Some(!Bv(graph.intern(Op::Compare(IntPredicate::Eq), 1, &[term, value.0])))
    };
    matches!(solver.solve(graph.any((0..24).filter_map(difference))), Ok(None))
}

#[test]
fn the_solver_reads_integer_operations_as_meant() {
    let (mut solver, mut random) = (solver(), Random::new(0));
    for width in [1, 5, 32, 127] {
        let mut ops: Vec<_> = UNSIGNED.map(|op| (Op::Binary(op), width, 2)).into();
        ops.extend([IntPredicate::Ult, IntPredicate::Slt].map(|predicate| (Op::Compare(predicate), 1, 2)));
        ops.extend(COUNTS.map(|count| (Op::Count(count), width, 1)));
        ops.extend([true, false].map(|signed| (Op::Resize { signed }, 128, 1)));
        ops.extend(
            (width == 32).then_some([Op::Reverse(1), Op::Reverse(8)]).into_iter().flatten().map(|op| (op, width, 1)),
        );
        ops.extend((width > 3).then_some((Op::Resize { signed: false }, 3, 1)));
        for (op, result, arity) in ops {
            let sample = || (0..arity).map(|_| Word::new(width, random.integer(width))).collect();
            assert!(solver_agrees(&mut solver, op, result, sample), "{op:?} at {width}");
        }
    }
}

#[test]
fn the_solver_reads_float_operations_as_meant() {
    use {FloatFormat::*, Rounding::*};
    let (mut solver, mut random) = (solver(), Random::new(0));
    for format in [Half, BFloat, Single, Double, X87, Quad] {
        let mut ops =
            vec![(FloatOp::Add, 2), (FloatOp::Mul, 2), (FloatOp::Div, 2), (FloatOp::MulAdd, 3), (FloatOp::Sqrt, 1)];
        ops.extend([NearestEven, NearestAway, Up, Down, TowardZero].map(|mode| (FloatOp::Round(mode), 1)));
        ops.extend([Half, Double].map(|from| (FloatOp::Convert(from), 1)));
        ops.extend([true, false].map(|signed| (FloatOp::FromInt { signed }, 1)));
        for (op, arity) in ops {
            let mut word = || match op {
                FloatOp::FromInt { .. } => Word::new(33, random.integer(33)),
                FloatOp::Convert(from) => Word::new(from.bits(), random.float(from)),
                _ => Word::new(format.bits(), random.float(format)),
            };
            let sample = || (0..arity).map(|_| word()).collect();
            assert!(solver_agrees(&mut solver, Op::Float(op, format), format.bits(), sample), "{op:?} at {format:?}");
        }
    }
}
