//! Proves the selection patterns of both targets, and shows that the prover refutes wrong ones.

#[expect(dead_code, reason = "nothing is compiled here")]
mod support;

use std::fs;
use std::process::Command;

use support::{GISEL, output_of};

/// The limit leaves room for a busy machine.
fn prove(target: &str) -> Command {
    let mut command = Command::new(GISEL);
    command.args(["prove", "--timeout", "120", "--selection", target]);
    command
}

fn every_pattern_holds(target: &str) {
    let text = output_of(&mut prove(target)).unwrap_or_else(|text| {
        panic!("{}", text.lines().filter(|line| !line.ends_with(": proved")).collect::<Vec<_>>().join("\n"))
    });
    let count = |verdict: &str| text.lines().filter(|line| line.contains(verdict)).count();
    let listed = count(": tested") + count(": assumed");
    assert!(count(": proved") > 900 && listed * 20 <= count(": proved") + listed, "{}", text.lines().last().unwrap());
}

#[test]
fn every_pattern_of_x86_64_holds() {
    every_pattern_holds("x86_64");
}

#[test]
fn every_pattern_of_aarch64_holds() {
    every_pattern_holds("aarch64");
}

/// Each pattern of `broken/TARGET.td` is on the line after a comment that has the start of its verdict.
fn broken_patterns_fail(target: &str) -> usize {
    let folder = env!("CARGO_MANIFEST_DIR");
    let path = format!("{folder}/tests/broken/{target}.td");
    let source = fs::read_to_string(&path).unwrap();
    let comments =
        source.lines().enumerate().filter_map(|(index, line)| Some((index + 2, line.strip_prefix("// => ")?)));
    let expected: Vec<(String, &str)> = comments.map(|(line, verdict)| (format!("{path}:{line}"), verdict)).collect();
    let mut command = prove(&path);
    command.arg("-I").arg(format!("{folder}/../{target}/td"));
    let output = command.args(expected.iter().flat_map(|(place, _)| ["--rule", place])).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(1), "{text}");
    for (place, verdict) in &expected {
        let line = text.lines().find(|line| line.starts_with(&format!("{place} "))).unwrap_or_else(|| panic!("{text}"));
        assert!(line.contains(&format!(": {verdict}")), "expected {verdict}, but found {line}");
    }
    assert!(text.contains("    source:\n      %0:_(") && text.contains("    result:\n"), "{text}");
    expected.iter().filter(|(_, verdict)| verdict.starts_with("refuted")).count()
}

#[test]
fn broken_patterns_are_refuted() {
    assert!(broken_patterns_fail("x86_64") + broken_patterns_fail("aarch64") >= 30);
}

#[test]
fn a_formula_with_a_mistake_gets_an_error_with_its_place() {
    let folder = tempfile::tempdir().unwrap();
    let mistakes = [
        ("r = a +", "expected a value at the end"),
        ("r = a + c", "nothing is named 'c'"),
        ("r = a + low(b, 8)", "expected 32 bits, but found 8"),
        ("r = loop(a)", "does a definition call itself?"),
        ("r = a; Z = a == b", "sets flags that are not in Defs"),
        ("store(0, a); r = a", "stores without mayStore"),
        ("r = a; fualt = a == 0", "it sets 'fualt', which nothing reads"),
        ("q = a", "it must set 'r'"),
    ];
    for (meaning, problem) in mistakes {
        let path = folder.path().join("Toy.td");
        let text = format!(
            "include \"gisel/Target.td\"\n\
             def R0 : Register<\"r0\", 0>; def R1 : Register<\"r1\", 1>; def F : FlagsRegister<\"f\", [\"Z\"]>;\n\
             def GPR : ValueClass<[i32], (add R0, R1)> {{ let ValueBits = 32; }}\n\
             def : Define<\"loop(x)\", \"loop(x)\">;\n\
             def ADD : Instruction {{ let OutOperandList = (outs GPR:$d); let InOperandList = (ins GPR:$x, GPR:$y);\n\
             let Meaning = \"{meaning}\"; }}\n\
             def : Pat<(add i32:$x, i32:$y), (ADD $x, $y)>;"
        );
        fs::write(&path, text).unwrap();
        let error = output_of(&mut prove(path.to_str().unwrap())).unwrap_err();
        assert!(error.contains("Toy.td:5:") && error.contains(problem), "{error}");
    }
}
