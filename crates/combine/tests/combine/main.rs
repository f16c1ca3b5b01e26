//! Tests of the combiner. Every rewrite that any of them makes is verified, and run against its input.

mod cases;
mod declarative;
mod engine;
mod language;
mod native;
mod notation;
mod target;

use gisel_combine::{Combiner, Event, Options, Stage};
use gisel_mir::interpret::{self, RefinementError, check_refinement};
use gisel_mir::verify::{self, verify};
use gisel_mir::{Function, MemFlags, Ordering};

use target::TestTarget;

struct Combined {
    func: Function,
    /// The rules that fired, in order.
    rules: Vec<String>,
}

impl Combined {
    fn has_fired(&self, rule: &str) -> bool {
        self.rules.iter().any(|fired| fired == rule)
    }
}

fn tracing() -> Options {
    Options { trace: true, ..Options::default() }
}

fn combine(input: &Function, target: &TestTarget, options: &Options) -> Combined {
    let (mut func, mut combiner) = (input.clone(), Combiner::default());
    combiner.run(&mut func, target, target.legality(), target.stage, options);
    let name = |event| if let Event::Fired(firing) = event { Some(firing.rule) } else { None };
    Combined { func, rules: combiner.take_events().into_iter().filter_map(name).collect() }
}

/// The accesses that no rule may add, drop, resize or reorder.
fn ordered_accesses(func: &Function) -> Vec<(u32, MemFlags, Ordering)> {
    let accesses = func.blocks().flat_map(|block| func.insts(block)).filter_map(|inst| func.mem(inst));
    accesses.filter(|access| !access.is_plain()).map(|access| (access.bits, access.flags, access.ordering)).collect()
}

/// Panics unless `output` is sound, legal if `input` was, and refines `input`. Tells whether any run could compare.
fn check(input: &Function, output: &Combined, target: &TestTarget, runs: u32) -> bool {
    let story = || format!("after {:?}\n{input}\nbecame\n{}", output.rules, output.func);
    let legal = verify::Stage::Legal(target.legality());
    let stays_legal = target.stage == Stage::AfterLegalization && verify(input, legal).is_ok();
    if let Err(fault) = verify(&output.func, if stays_legal { legal } else { verify::Stage::Generic }) {
        panic!("{fault} {}", story());
    }
    assert!(output.rules.len() < 500, "rules undo each other {}", story());
    if input.block_count() == 1 {
        assert_eq!(ordered_accesses(input), ordered_accesses(&output.func), "{}", story());
    }
    match check_refinement(input, &output.func, &interpret::Options { runs, ..Default::default() }) {
        Err(RefinementError::Mismatch(report)) => panic!("after {:?}, {report}", output.rules),
        outcome => outcome.is_ok(),
    }
}

/// How many times the usual number of random inputs to try, for long runs outside CI.
fn effort() -> u32 {
    std::env::var("GISEL_TEST_EFFORT").map_or(1, |effort| effort.parse().expect("a number"))
}
