//! Writes each distinct check as a piece of its own, so that `gisel explain` can find the first that fails.

use rustc_hash::FxHashMap;

use super::{names, put};
use crate::selection::{Check, Selection, Test};

/// The code of each distinct check, and for each rule the numbers of its checks.
pub fn numbered_checks(selection: &Selection) -> (Vec<String>, Vec<Vec<usize>>) {
    let (mut all, mut numbers) = (Vec::new(), FxHashMap::default());
    let mut number_of = |code: String| {
        *numbers.entry(code).or_insert_with_key(|code: &String| {
            all.push(code.clone());
            all.len() - 1
        })
    };
    let by_rule = selection
        .rules
        .iter()
        .map(|rule| (1..=rule.found.checks.len()).map(|count| number_of(alone(&rule.found.checks[..count]))).collect());
    let by_rule = by_rule.collect();
    (all, by_rule)
}

/// The last of `checks`, after the statements of those before it that bind its variables.
fn alone(checks: &[Check]) -> String {
    let (last, earlier) = checks.split_last().expect("there is one");
    let mut code = match &last.test {
        Test::Switch { binding, subject, case } => format!("{binding} matches!({subject}, {case})"),
        Test::If(condition) => format!("if {condition} {{ true }} else {{ false }}"),
    };
    for check in earlier.iter().rev() {
        let (statement, variable) = match &check.test {
            Test::Switch { binding, subject, .. } if !binding.is_empty() => {
                (binding.clone(), subject.trim_end_matches("_opcode"))
            }
            Test::If(condition) if condition.starts_with("let Some(") => {
                (format!("{condition} else {{ return false }};"), condition.split(['(', ')']).nth(1).unwrap_or(""))
            }
            _ => continue,
        };
        if names::mentions(&code, variable) {
            code = format!("{statement} {code}");
        }
    }
    code
}

/// Being inline, the function is compiled only into a program that calls it.
pub fn write(selection: &Selection, out: &mut String) {
    put!(out, "#[inline]\npub fn passes_check(s: &mut Selector, i: Inst, subject: Reg, check: usize) -> bool {{");
    put!(out, "let depth = 4u8;\nmatch check {{");
    for (number, code) in numbered_checks(selection).0.iter().enumerate() {
        put!(out, "{number} => {{ {code} }}");
    }
    put!(out, "_ => false }} }}");
}
