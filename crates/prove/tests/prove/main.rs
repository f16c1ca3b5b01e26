//! Proves the built-in rules, and tests the prover itself.

mod legalizer;
mod meanings;
mod verdicts;

use std::time::Duration;

use gisel_prove::{Error, Options, Stalls, prove_all};

/// `gisel prove` takes every width, in minutes. The tests take these.
fn sample() -> Options {
    let widths = vec![1, 2, 3, 4, 5, 6, 7, 8, 16, 24, 32, 33, 64, 128];
    // The limit is for a wrong list of stalls, so it leaves room for a busy machine.
    Options { widths, timeout: Duration::from_secs(120), ..Options::default() }
}

#[test]
fn every_built_in_rule_holds() {
    let rules = gisel_combine::builtin_rules().rules;
    let options = Options { stalls: Stalls::builtin(), ..sample() };
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let mut failures = String::new();
    let outcome = prove_all(&rules, &options, threads, |rule, report| {
        let is_narrow = |ty: &gisel_mir::Type| ty.is_int() && ty.bits() <= 8 || *ty == gisel_mir::Type::F16;
        if report.verdict().is_failure() || report.proved.is_empty() || report.tested.iter().any(is_narrow) {
            let counterexample = report.counterexample.as_ref().map(ToString::to_string).unwrap_or_default();
            failures += &format!("{}: {report}\n{counterexample}", rule.name);
        }
        Ok::<(), Error>(())
    });
    outcome.unwrap();
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn every_listed_stall_is_a_rule() {
    let rules = gisel_combine::builtin_rules().rules;
    for name in Stalls::builtin().rules() {
        assert!(rules.iter().any(|rule| rule.name == name), "stalls.txt lists {name}");
    }
}
