//! Writes a target's selector: a match tree for each root opcode, one for constants, and one for each list of cases.

use std::collections::{BTreeMap, BTreeSet};

use gisel_tablegen::{Record, Result};

use super::building::Shapes;
use super::tree::{self, Candidate, Tree};
use super::{cases, explain, formulas, names, put};
use crate::Target;
use crate::formula::{Input, fault};
use crate::selection::{Root, Selection, Step, place_of};
use crate::target::text;

/// Generated code is not held to the lints that help people.
pub const ALLOW: &str = "#[allow(unused, unreachable_code, unreachable_patterns, non_snake_case, non_camel_case_types, \
                         clippy::all, clippy::wildcard_imports)]";
const PRELUDE: &str =
    "use gisel_codegen::select::{Rule, Selector};\nuse gisel_mir::*;\nuse super::*;\nuse crate::{feature, op, reg};";

/// The functions `select_inst(s, root) -> bool` and `select_constant(s, constant) -> bool`, and the module `generated`
/// with `match_NAME` for each matcher. The code in patterns sees `gisel_mir::*`, the crate's `feature`, `op` and `reg`,
/// and the items of the module that includes this.
pub fn selector(target: &Target) -> Result<String> {
    let selection = Selection::new(target)?;
    let mut writer =
        Writer { selection: &selection, reached: BTreeSet::new(), shapes: Shapes::default(), out: String::new() };
    put!(writer.out, "use generated::{{select_constant, select_inst}};\n{ALLOW}\npub mod generated {{\n{PRELUDE}");
    writer.matchers()?;
    let Writer { reached, shapes, mut out, .. } = writer;
    let live: BTreeSet<_> = reached.iter().map(|&rule| selection.rules[rule].pattern.record).collect();
    if let Some(hidden) = selection.rules.iter().find(|rule| !live.contains(&rule.pattern.record)) {
        let source = hidden.pattern.source.display(&target.types);
        return Err(hidden.pattern.record.error(format!("an earlier pattern always matches before {source}")));
    }
    for number in reached {
        let (rule, record) = (&selection.rules[number], selection.rules[number].pattern.record);
        let origin = format!("{} at {}", rule.title(target), place_of(record));
        put!(out, "static RULE_{number}: Rule = Rule {{ origin: {origin:?}, record: {} }};", record.id().index());
    }
    shapes.write(&mut out);
    let transforms = selection.rules.iter().flat_map(|rule| &rule.steps);
    let transforms =
        transforms.filter_map(|step| if let Step::Transform(record) = *step { Some(record) } else { None });
    for transform in transforms.collect::<BTreeSet<_>>() {
        write_transform(&selection, transform, &mut out)?;
    }
    for fragment in selection.rules.iter().flat_map(|rule| &rule.found.fragments).collect::<BTreeSet<_>>() {
        write_fragment(&selection, *fragment, &mut out)?;
    }
    explain::write(&selection, &mut out);
    put!(out, "}}");
    Ok(out)
}

struct Writer<'w, 'a> {
    selection: &'w Selection<'w, 'a>,
    /// The rules that some tree has.
    reached: BTreeSet<usize>,
    shapes: Shapes,
    out: String,
}

impl<'w, 'a> Writer<'w, 'a> {
    fn numbers(&self, is_wanted: impl Fn(&Root<'a>) -> bool) -> Vec<usize> {
        (0..self.selection.rules.len()).filter(|&number| is_wanted(&self.selection.rules[number].root)).collect()
    }

    fn matchers(&mut self) -> Result<()> {
        for owner in self.selection.target.records.defs_of("Cases") {
            cases::begin(owner, &mut self.out)?;
            let is_total = self.body(&self.numbers(|root| *root == Root::Case(owner)), "None")?;
            if owner.is_a("Builder") && !is_total {
                return Err(owner.error("a builder's last case must match everything"));
            }
        }
        put!(self.out, "#[inline(never)]\npub fn select_constant(s: &mut Selector, subject: Reg) -> bool {{");
        self.body(&self.numbers(|root| *root == Root::Constant), "false")?;

        let mut by_opcode: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for (number, rule) in self.selection.rules.iter().enumerate() {
            if let Root::Instruction(opcodes) = &rule.root {
                opcodes.iter().for_each(|opcode| by_opcode.entry(opcode).or_default().push(number));
            }
        }
        let mut by_rules: BTreeMap<Vec<usize>, Vec<&str>> = BTreeMap::new();
        by_opcode.into_iter().for_each(|(opcode, numbers)| by_rules.entry(numbers).or_default().push(opcode));
        let mut dispatch = String::new();
        for (numbers, opcodes) in by_rules {
            let name = format!("select_{}", opcodes[0].to_lowercase());
            put!(self.out, "#[inline(never)]\npub fn {name}(s: &mut Selector, i: Inst) -> bool {{");
            self.body(&numbers, "false")?;
            put!(dispatch, "op::{} => {name}(s, i),", opcodes.join(" | op::"));
        }
        put!(self.out, "#[inline]\npub fn select_inst(s: &mut Selector, i: Inst) -> bool {{");
        put!(self.out, "match s.func.opcode(i) {{\n{dispatch}_ => false }} }}");
        Ok(())
    }

    /// The statements for a rule that has matched.
    fn accept(&mut self, number: usize) -> Result<String> {
        let (selection, rule) = (self.selection, &self.selection.rules[number]);
        let call = match rule.root {
            Root::Case(_) if rule.steps.is_empty() => format!("s.note_case(&RULE_{number})"),
            _ => self.shapes.call(selection.target, number, rule)?,
        };
        match rule.root {
            Root::Case(owner) => cases::accept(selection, owner, rule, &format!("{call};")),
            _ => Ok(format!("return {call};")),
        }
    }

    /// Ends a function with the tree of these rules. Gives whether one of them always matches.
    fn body(&mut self, numbers: &[usize], otherwise: &str) -> Result<bool> {
        let rules = &self.selection.rules;
        let tests = |rule: usize| rules[rule].found.checks.iter().map(|check| &check.test).collect();
        let trees = tree::build(numbers.iter().map(|&rule| Candidate { rule, checks: tests(rule) }).collect());
        let mut statements = BTreeMap::new();
        for &number in numbers {
            statements.insert(number, self.accept(number)?);
        }
        let mut accept = |rule: usize| {
            self.reached.insert(rule);
            statements[&rule].clone()
        };
        tree::write(&trees, &mut accept, &mut self.out);
        put!(self.out, "{otherwise}\n}}");
        Ok(matches!(trees.last(), Some(Tree::Rule(_))))
    }
}

fn write_transform(selection: &Selection, record: Record, out: &mut String) -> Result<()> {
    let mut value = format!("{{ {} }}", text(record, "XFormFunction"));
    if !text(record, "Formula").is_empty() {
        let formula = selection.transform_formula(record)?;
        let input = |input: &Input| if matches!(input, Input::Register(_)) { "reg" } else { "imm" }.to_owned();
        let cast = if formula.circuit.is_register(formula.roots[0]) { "" } else { " as i64" };
        value = formulas::block(&formula.circuit, &formula.roots, input, |roots| format!("{}{cast}", roots[0]))
            .map_err(|problem| fault(record, "Formula", problem))?;
    }
    put!(out, "fn {}(s: &mut Selector, operand: Operand) -> Operand {{", names::function(record, "Transform"));
    put!(out, "let (reg, imm) = (operand.as_reg().unwrap_or(Reg::NONE), s.number(operand));");
    put!(out, "Operand::from({value}) }}");
    Ok(())
}

fn write_fragment(selection: &Selection, record: Record, out: &mut String) -> Result<()> {
    let mut write = |field, takes_imm, code: &str| {
        let parameters = if takes_imm { "imm: i64" } else { "reg: Reg, inst: Inst" };
        if !code.is_empty() {
            put!(out, "fn {}(s: &Selector, {parameters}) -> bool {{ {code} }}", names::function(record, field));
        }
    };
    write("ImmediateCode", true, text(record, "ImmediateCode"));
    write("PredicateCode", false, text(record, "PredicateCode"));
    if !text(record, "Holds").is_empty() {
        let formula = selection.fact_formula(record, "Holds")?;
        let input = |input: &Input| match input {
            Input::Number(name) if name != "imm" => format!("facts.{name}"),
            _ => "imm".to_owned(),
        };
        let code = formulas::block(&formula.circuit, &formula.roots, input, |roots| format!("{} != 0", roots[0]));
        let (code, takes_imm) = (code.map_err(|problem| fault(record, "Holds", problem))?, formula.reads_number("imm"));
        write("Holds", takes_imm, &if takes_imm { code } else { format!("let facts = s.access_facts(inst); {code}") });
    }
    Ok(())
}
