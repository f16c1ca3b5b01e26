//! Writes a target's selector: a match tree for each root opcode, and one for constants.

use std::collections::{BTreeMap, BTreeSet};

use gisel_tablegen::{Record, Result};

use super::checks::{Match, analyse, complex_pattern, function_name};
use super::tree::{self, Candidate};
use super::{put, steps};
use crate::target::{listed, text};
use crate::{Op, Pattern, Patterns, Target, import};

/// Generated code is not held to the lints that help people.
const ALLOW: &str = "#[allow(unused, unreachable_code, unreachable_patterns, clippy::all, clippy::wildcard_imports)]";
const PRELUDE: &str = "use gisel_codegen::select::{Rule, Selector, Step};\nuse gisel_mir::*;\nuse super::*;\nuse crate::{feature, op, reg};";

/// The key of the rules that place constants.
const CONSTANT: &str = "";

struct Rule<'p, 'a> {
    pattern: &'p Pattern<'a>,
    found: Match<'a>,
}

/// The functions `select_inst(s, root) -> bool` and `select_constant(s, constant) -> bool`. The code in patterns sees
/// `gisel_mir::*`, the crate's `feature`, `op` and `reg`, and the items of the module that includes this.
pub fn selector(target: &Target) -> Result<String> {
    let patterns = import(target)?;
    if let Some(dropped) = patterns.dropped.iter().find(|dropped| is_unused(&patterns, dropped.record)) {
        return Err(dropped.record.error(dropped.reason.to_string()));
    }
    let mut rules = Vec::new();
    let mut by_root: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for pattern in &patterns.patterns {
        let roots = roots(pattern)?;
        for is_constant in [false, true] {
            let mut roots = roots.iter().filter(|root| (**root == CONSTANT) == is_constant).peekable();
            if roots.peek().is_some() {
                roots.for_each(|root| by_root.entry(root).or_default().push(rules.len()));
                rules.push(Rule { pattern, found: analyse(target, pattern, is_constant)? });
            }
        }
    }

    let mut out = format!("use generated::{{select_constant, select_inst}};\n{ALLOW}\nmod generated {{\n{PRELUDE}\n");
    let reached = write_matchers(&rules, by_root, &mut out);
    let live: BTreeSet<_> = reached.iter().map(|&rule| rules[rule].pattern.record).collect();
    if let Some(hidden) = rules.iter().find(|rule| !live.contains(&rule.pattern.record)) {
        let source = hidden.pattern.source.display(&target.types);
        return Err(hidden.pattern.record.error(format!("an earlier pattern always matches before {source}")));
    }
    let mut code = BTreeSet::new();
    for number in reached {
        let Rule { pattern, found } = &rules[number];
        let rendered = steps::render(target, &patterns, pattern, found)?;
        let origin = format!("{} at {}", pattern.source.display(&target.types), pattern.record.position());
        let steps = rendered.steps.join(", Step::");
        put!(out, "static RULE_{number}: Rule = Rule {{ origin: {origin:?}, steps: &[Step::{steps}] }};");
        code.extend(rendered.transforms.iter().chain(&found.fragments).copied());
    }
    code.into_iter().for_each(|record| write_code(record, &mut out));
    put!(out, "}}");
    Ok(out)
}

fn is_unused(patterns: &Patterns, record: Record) -> bool {
    patterns.patterns.iter().all(|pattern| pattern.record != record)
}

/// The opcodes that the pattern's root can be.
fn roots<'a>(pattern: &Pattern<'a>) -> Result<BTreeSet<&'a str>> {
    let nodes = match (complex_pattern(&pattern.source), pattern.source.op) {
        (Some(complex), _) => listed(complex, "RootNodes").collect(),
        (None, Op::Node(node)) => vec![node],
        (None, Op::Int(_)) => return Ok([CONSTANT].into()),
        _ => Vec::new(),
    };
    if nodes.is_empty() {
        return Err(pattern.record.error("the root must be a node, a constant, or a complex pattern with root nodes"));
    }
    Ok(nodes.into_iter().flat_map(|node| text(node, "Opcode").split(' ')).collect())
}

/// Gives the rules that can be reached.
fn write_matchers(rules: &[Rule], mut by_root: BTreeMap<&str, Vec<usize>>, out: &mut String) -> BTreeSet<usize> {
    let mut reached = BTreeSet::new();
    let mut write = |name: &str, parameter: &str, numbers: &[usize], out: &mut String| {
        let candidate = |&rule: &usize| Candidate { rule, checks: rules[rule].found.checks.iter().collect() };
        let mut accept = |rule: usize| {
            reached.insert(rule);
            let Match { insts, complex, .. } = &rules[rule].found;
            let complex: Vec<_> = complex.iter().map(|parts| format!("&{parts}")).collect();
            format!("return s.apply(&RULE_{rule}, &[{}], &[{}]);", insts.join(", "), complex.join(", "))
        };
        put!(out, "#[inline(never)]\npub fn {name}(s: &mut Selector, {parameter}) -> bool {{");
        tree::write(&tree::build(numbers.iter().map(candidate).collect()), &mut accept, out);
        put!(out, "false\n}}");
    };
    write("select_constant", "constant: Reg", &by_root.remove(CONSTANT).unwrap_or_default(), out);

    let mut by_rules: BTreeMap<Vec<usize>, Vec<&str>> = BTreeMap::new();
    by_root.into_iter().for_each(|(root, numbers)| by_rules.entry(numbers).or_default().push(root));
    let mut dispatch = String::new();
    for (numbers, roots) in by_rules {
        let name = format!("select_{}", roots[0].to_lowercase());
        write(&name, "i: Inst", &numbers, out);
        put!(dispatch, "op::{} => {name}(s, i),", roots.join(" | op::"));
    }
    put!(
        out,
        "pub fn select_inst(s: &mut Selector, i: Inst) -> bool {{\nmatch s.func.opcode(i) {{\n{dispatch}_ => false }} }}"
    );
    reached
}

fn write_code(record: Record, out: &mut String) {
    let name = function_name(record);
    put!(out, "// {record}");
    if record.is_a("SDNodeXForm") {
        put!(out, "fn {name}(s: &mut Selector, operand: Operand) -> Operand {{");
        put!(out, "let (reg, imm) = (operand.as_reg().unwrap_or(Reg::NONE), s.imm(operand).unwrap_or(0));");
        put!(out, "Operand::from({{ {} }}) }}", text(record, "XFormFunction"));
    } else if !text(record, "ImmediateCode").is_empty() {
        put!(out, "fn {name}(s: &Selector, imm: i64) -> bool {{ {} }}", text(record, "ImmediateCode"));
    } else {
        put!(out, "fn {name}(s: &Selector, reg: Reg, inst: Inst) -> bool {{ {} }}", text(record, "PredicateCode"));
    }
}
