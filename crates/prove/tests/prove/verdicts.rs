//! The prover must refute what is wrong, and call nothing proved that it has not proved.

use std::time::Duration;

use gisel_mir::interpret::{self, Stop, Value};
use gisel_mir::verify::{Stage, verify};
use gisel_mir::{Function, Type};
use gisel_prove::{Counterexample, Options, Prover, Report, Stalls, Verdict};
use gisel_rules::combine::{self, Rule};

fn rules(text: &str) -> Vec<Rule> {
    let records = combine::loader().load_text("test.td", &format!("include \"gisel/Combine.td\"\n{text}"));
    combine::read(&records.unwrap()).unwrap().rules
}

fn patient() -> Options {
    Options { timeout: Duration::from_secs(120), ..Options::default() }
}

fn prove(rule: &str, options: Options) -> Report {
    Prover::new(&options).unwrap().prove(&rules(&format!("def rule : Rule<{rule}>;"))[0]).unwrap()
}

/// `None` stands for a result that is poison or left to choice.
fn results(func: &Function, counterexample: &Counterexample) -> Result<Vec<Option<u128>>, Stop> {
    let parameters = func.defs(func.first(func.entry()).unwrap()).zip(&counterexample.arguments);
    let arguments: Vec<Value> = parameters.map(|(reg, &bits)| Value::new(func.ty(reg).bits(), [bits])).collect();
    Ok(interpret::run(func, &arguments, 0)?[0].values.iter().flat_map(Value::lanes).collect())
}

#[test]
fn broken_rules_are_refuted() {
    let (options, rules) = (patient(), rules(include_str!("broken.td")));
    let (mut prover, mut confirmed) = (Prover::new(&options).unwrap(), 0);
    for rule in &rules {
        let report = prover.prove(rule).unwrap();
        let counterexample = report.counterexample.as_ref().unwrap_or_else(|| panic!("{}: {report}", rule.name));
        let before = results(&counterexample.before, counterexample).expect("the pattern is defined");
        let is_valid = verify(&counterexample.after, Stage::Generic).is_ok();
        if is_valid && !before.contains(&None) {
            assert_ne!(Ok(before), results(&counterexample.after, counterexample), "{}\n{counterexample}", rule.name);
            confirmed += 1;
        }
    }
    assert!(confirmed >= 30, "the interpreter confirmed {confirmed} of {}", rules.len());
}

#[test]
fn llvms_own_rules_are_proved_refuted_or_set_aside() {
    let folder = std::process::Command::new("llvm-config-22").arg("--includedir").output().unwrap().stdout;
    let loader = combine::loader().include_dir(String::from_utf8(folder).unwrap().trim());
    let text = "include \"llvm/Target/Target.td\"\ninclude \"llvm/Target/GlobalISel/Combine.td\"";
    let (all, options) = (combine::read(&loader.load_text("llvm.td", text).unwrap()).unwrap(), patient());
    for (name, verdict) in [("AMinusBPlusBMinusC", Verdict::Refuted), ("APlusBMinusB", Verdict::Proved)] {
        let rule = all.rules.iter().find(|rule| rule.name == name).unwrap();
        assert_eq!(Prover::new(&options).unwrap().prove(rule).unwrap().verdict(), verdict, "{name}");
    }
    assert!(all.unchecked.iter().any(|rule| rule.name == "extending_loads" && rule.reason == "it embeds C++"));
}

#[test]
fn a_rule_that_never_applies_fails() {
    let report = prove("(G_ADD $x, const:$c), (use $x), (when (is_power_of_two $c), (eq $c, 0))", patient());
    assert_eq!(report.verdict(), Verdict::NeverApplies);
    assert!(report.verdict().is_failure());
}

#[test]
fn only_widths_where_the_rule_applies_are_reported() {
    let report = prove("(G_SUB $x, 0), (use $x), (when (ugt (width $x), 5), (ult (width $x), 64))", patient());
    assert_eq!(report.to_string(), "proved at 6-63");
    let report = prove("(G_SUB i32:$x, 0), (use $x)", Options { max_width: 8, ..patient() });
    assert_eq!(report.verdict(), Verdict::Skipped);
}

#[test]
fn a_rule_that_is_wrong_at_one_width_is_refuted_there() {
    for width in (1..=64).chain([128]) {
        let rule = format!("(G_ADD $x, $y), (G_AND $x, $y), (when (eq (width $x), {width}))");
        assert_eq!(prove(&rule, patient()).to_string(), format!("refuted at {width}"));
    }
    let pair = "(G_ZEXT $x), (G_SEXT $x), (when (eq (width $x), 23), (eq (width $root), 41))";
    assert_eq!(prove(pair, patient()).to_string(), "refuted at 41");
    let amount = "(G_SHL $x, $n), (use $x), (when (eq (width $x), 16), (eq (width $n), 32))";
    assert_eq!(prove(amount, patient()).to_string(), "refuted at 16");
}

#[test]
fn a_sample_of_the_combinations_is_called_one() {
    const THREE_TYPES: &str = "(G_TRUNC (G_TRUNC $x)), (G_TRUNC $x)";
    let report = prove(THREE_TYPES, patient());
    assert_eq!(report.to_string(), "proved at 8-64 128; combinations of widths are sampled, and it fires at no other");
    let report = prove(THREE_TYPES, Options { most_combinations: 500, ..patient() });
    assert!(report.verdict().is_failure() && report.to_string().starts_with("only sampled"), "{report}");
}

const DISTRIBUTES: &str = "(G_MUL $x, (G_OR disjoint, $y, $z)), (G_ADD (G_MUL $x, $y), (G_MUL $x, $z))";

#[test]
fn a_time_out_is_no_proof() {
    let report = prove(DISTRIBUTES, Options { timeout: Duration::ZERO, max_width: 16, ..Options::default() });
    assert_eq!(report.verdict(), Verdict::TimedOut);
    assert!(report.verdict().is_failure() && !report.proved.contains(&Type::I16), "{report}");
}

#[test]
fn listed_widths_are_tested() {
    let listing = || Options { stalls: Stalls::parse("# slow\r\nrule 3").unwrap(), ..patient() };
    assert_eq!(prove(DISTRIBUTES, listing()).to_string(), "proved at 1-2; tested at 3-64 128");
    let ranges = Options { stalls: Stalls::parse("rule 9-15 64").unwrap(), ..patient() };
    assert_eq!(prove("(G_SUB $x, 0), (use $x)", ranges).to_string(), "proved at 1-8 16-63; tested at 9-15 64 128");
    let wrong = format!("{}, (when (ugt (width $x), 32))", DISTRIBUTES.replace("disjoint, ", ""));
    assert_eq!(prove(&wrong, listing()).to_string(), "refuted at 33");
}

#[test]
fn a_bad_list_of_stalls_names_its_line() {
    assert_eq!(Stalls::parse("a 16\nb wide\n").unwrap_err(), "2: expected a rule's name and a width");
}
