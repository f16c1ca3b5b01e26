//! How generated code names things, and how it reaches what the names of a pattern matched.

use gisel_tablegen::{Record, Result};

use super::formulas;
use crate::formula::{Input, fault};
use crate::selection::{Binding, Formula, Match, Root};

/// The function that holds the code or the formula in a record's `field`.
pub fn function(record: Record, field: &str) -> String {
    format!("{}_{}", field.to_lowercase(), record.id().index())
}

/// The function that tries the cases of `owner`.
pub fn matcher(owner: Record) -> String {
    format!("match_{owner}")
}

pub fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn mentions(code: &str, word: &str) -> bool {
    code.split(|c: char| !c.is_alphanumeric() && c != '_').any(|found| found == word)
}

/// Rust for an input of a pattern's formula.
pub fn input(found: &Match, input: &Input) -> String {
    let (Input::Number(name) | Input::Register(name)) = input else {
        return "compile_error!(\"flags are not known\")".into();
    };
    let (name, part) = name.split_once('.').map_or((name.as_str(), None), |(name, part)| (name, Some(part)));
    let site = found.site(name).expect("a formula sees only the pattern's names");
    match (found.binding(name), part, input) {
        (Some(Binding::Complex(number)), Some(part), _) => format!("{}.r#{part}", found.complex[number].0),
        (Some(Binding::Literal(_)), ..) => found.literal(site),
        (.., Input::Number(_)) => format!("{}.unwrap_or(0)", found.imm(site)),
        _ => found.reg(site),
    }
}

/// A pattern's `Where`.
pub fn condition(formula: &Formula, found: &Match, record: Record) -> Result<String> {
    formulas::block(&formula.circuit, &formula.roots, |own| input(found, own), |roots| format!("{} != 0", roots[0]))
        .map_err(|problem| fault(record, "Where", problem))
}

/// `code`, after a variable for each name that it mentions.
pub fn with_names(code: &str, found: &Match, root: &Root) -> String {
    let reg = if matches!(root, Root::Instruction(_)) { "s.reg_at(i, 0)" } else { "subject" };
    let mut variables = vec![("reg", reg.to_owned()), ("inst", "i".to_owned())];
    for &(name, binding) in &found.bindings {
        let value = match binding {
            Binding::Value(site) => found.reg(site),
            Binding::Immediate(site) => format!("{}.unwrap_or(0)", found.imm(site)),
            Binding::Literal(site) => found.literal(site),
            Binding::Complex(number) => found.complex[number].0.clone(),
            Binding::ComplexPart(..) => continue,
        };
        variables.extend(variables.iter().all(|known| known.0 != name).then_some((name, value)));
    }
    let (names, values): (Vec<&str>, Vec<String>) = variables.into_iter().filter(|it| mentions(code, it.0)).unzip();
    format!("{{ let ({}) = ({}); {code} }}", names.join(", "), values.join(", "))
}
