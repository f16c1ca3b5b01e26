//! The interpreter runs random functions before the optimiser and after each of its passes, and checks that every
//! result refines the input. `GISEL_TEST_EFFORT=50` tries fifty times as many.

mod source;

use std::collections::BTreeSet;

use gisel_combine::{CombineTarget, Combiner, Stage};
use gisel_mir::interpret::{self, RefinementError, check_refinement};
use gisel_mir::verify::{self, verify};
use gisel_mir::{Function, Legality};
use gisel_optimize::{Optimizer, Program, References, Surroundings};
use gisel_reader::{Body, BodyReader, Input};
use source::Calls;

const SEEDS: u64 = 250;

type Pass = fn(&mut Optimizer, &mut Function, &mut Surroundings);

const EARLY_PASSES: [(&str, Pass); 4] = [
    ("locals-to-values", |_, func, _| _ = gisel_optimize::Locals::default().run(func)),
    ("clean-up", Optimizer::clean_up),
    ("inline", |optimizer, func, around| _ = optimizer.inline(func, around, false)),
    ("simplify", Optimizer::simplify),
];
const LATE_PASSES: [(&str, Pass); 2] =
    [("make-selects", Optimizer::make_selects), ("optimize-loops", Optimizer::optimize_loops)];

struct PlainTarget;

impl CombineTarget for PlainTarget {}

fn read(input: &Input, body: &Body) -> Function {
    let mut func = Function::default();
    BodyReader::default().read(input, body, &mut func).unwrap();
    func
}

/// Gives `f` after each pass that changed it.
fn stages(text: &str) -> Vec<(&'static str, Function)> {
    let input = Input::read_open(text.as_bytes()).unwrap_or_else(|error| panic!("{error}\n{text}"));
    let mut references: Vec<_> = input.module.symbols.iter().map(|_| None).collect();
    input.bodies.iter().for_each(|body| references[body.symbol.index()] = Some(References::of(&read(&input, body))));
    let program = Program::new(&input.module, &references, &[]);
    let (mut optimizer, mut combiner, legality) = (Optimizer::default(), Combiner::default(), Legality::new(&[]));
    let mut combine =
        |func: &mut Function| combiner.run(func, &PlainTarget, &legality, Stage::Optimizing, &Default::default());
    let (mut around, mut stages) = (Surroundings { program: &program, combine: &mut combine }, Vec::new());
    for &symbol in program.order() {
        let mut func = read(&input, input.bodies.iter().find(|body| body.symbol == symbol).unwrap());
        let is_root = *input.module[symbol].name == *b"f";
        for (name, pass) in EARLY_PASSES.iter().chain(LATE_PASSES.iter().filter(|_| is_root)) {
            let before = func.to_string();
            pass(&mut optimizer, &mut func, &mut around);
            verify(&func, verify::Stage::Any).unwrap_or_else(|fault| panic!("after {name}: {fault}\n{text}"));
            if is_root && func.to_string() != before {
                let mut closed = func.clone();
                // Then its slots keep their numbers, and so their addresses.
                closed.is_open = false;
                Optimizer::default().close(&mut closed, &program);
                stages.push((*name, closed));
            }
        }
        program.publish(symbol, optimizer.describe(&mut func, &program, false));
    }
    stages
}

/// Gives the passes whose changes were compared with the input.
fn check(calls: Calls) -> BTreeSet<&'static str> {
    let effort: u64 = std::env::var("GISEL_TEST_EFFORT").map_or(1, |effort| effort.parse().unwrap());
    let mut checked = BTreeSet::new();
    for seed in 0..SEEDS * effort {
        let text = source::module(seed, calls);
        let reference = source::module(seed, if calls == Calls::Kept { Calls::Expanded } else { calls });
        let reference = Input::read(reference.as_bytes()).unwrap();
        let original = read(&reference, &reference.bodies[0]);
        // The interpreter does not follow calls.
        for (name, func) in stages(&text).iter().skip_while(|stage| calls == Calls::Kept && stage.0 != "inline") {
            let options = interpret::Options { runs: 6, seed, tracks_poison: false, ..Default::default() };
            match check_refinement(&original, func, &options) {
                Ok(_) => _ = checked.insert(*name),
                Err(RefinementError::Inconclusive(_)) => {}
                Err(mismatch) => panic!("seed {seed}, after {name}: {mismatch}"),
            }
        }
    }
    checked
}

#[test]
fn each_pass_refines_its_input() {
    let expected = ["locals-to-values", "clean-up", "simplify", "make-selects", "optimize-loops"];
    assert_eq!(check(Calls::None), expected.into());
}

#[test]
fn inlined_calls_do_what_their_bodies_would() {
    assert!(check(Calls::Kept).contains("inline"));
}
