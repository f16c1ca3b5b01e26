//! Writes the functions that build the results of rules.
//!
//! Opcodes and types are arguments, so rules of one shape share a function: a few hundred serve thousands of rules.

use std::collections::BTreeMap;

use gisel_tablegen::Result;

use super::instructions::number_of;
use super::{names, put};
use crate::Target;
use crate::selection::{Binding, Root, Rule, Site, Step};

/// The text of each function from its parameters on, with its number.
#[derive(Default)]
pub struct Shapes(BTreeMap<String, usize>);

/// One function, and the call of it for one rule.
struct Shape {
    parameters: Vec<String>,
    arguments: Vec<String>,
    body: String,
}

impl Shape {
    /// Gives the name of a new parameter.
    fn pass(&mut self, ty: &str, argument: String) -> String {
        let name = format!("p{}", self.parameters.len());
        self.parameters.push(format!("{name}: {ty}"));
        self.arguments.push(argument);
        name
    }
}

impl Shapes {
    /// The call that carries out the steps of the rule in the static `RULE_{number}`. It gives true.
    pub fn call(&mut self, target: &Target, number: usize, rule: &Rule) -> Result<String> {
        let (found, is_root) = (&rule.found, matches!(rule.root, Root::Instruction(_)));
        let mut shape = Shape { parameters: Vec::new(), arguments: Vec::new(), body: String::new() };
        let record = shape.pass("&'static Rule", format!("&RULE_{number}"));
        let insts: Vec<String> = found.insts.iter().map(|inst| shape.pass("Inst", inst.clone())).collect();
        let subject = if is_root { String::new() } else { shape.pass("Reg", "subject".into()) };
        let mut complex = Vec::new();
        for (variable, record) in &found.complex {
            let (count, method) = (record.int("NumOperands")?, if record.is_a("Matcher") { ".operands()" } else { "" });
            let name = shape.pass(&format!("&[Operand; {count}]"), format!("&{variable}{method}"));
            complex.push((0..count).map(|part| format!("{name}[{part}]")).collect::<Vec<_>>());
        }
        put!(shape.body, "let entry = s.begin_rule({record}, &[{}]);", insts.join(", "));

        let at = |site| match site {
            Site::Operand { inst, index } => format!("s.func.operand({}, {index})", insts[inst]),
            Site::Subject => format!("Operand::from({subject})"),
        };
        let mut operands: Vec<String> = Vec::new();
        for (index, &step) in rule.steps.iter().enumerate() {
            let mut with_last =
                |call: &str| format!("{{ let last = {}; {call} }}", operands.pop().expect("it was pushed"));
            let operand = match step {
                Step::Named(name) => at(found.site(name).expect("the name is bound")),
                Step::Complex(name) => {
                    let Some(Binding::Complex(which)) = found.binding(name) else { unreachable!("it is complex") };
                    complex[which].join(", ")
                }
                Step::ComplexPart(which, part) => complex[which][part].clone(),
                Step::Result(index) if is_root => at(Site::Operand { inst: 0, index }),
                Step::Result(_) => "s.destination.into()".into(),
                Step::Int(value) => format!("Operand::Imm({})", shape.pass("i64", value.to_string())),
                Step::NoRegister => "Reg::NONE.into()".into(),
                Step::Physical(register) => format!("PhysReg({}).into()", number_of(register)?),
                Step::NewTemporary(which, ty) => {
                    let ty =
                        shape.pass("SimpleType", format!("SimpleType::{}", target.types[ty].name().to_uppercase()));
                    put!(shape.body, "let t{which} = s.func.new_reg({ty}.ty());");
                    format!("t{which}.into()")
                }
                Step::Temporary(which) => format!("t{which}.into()"),
                Step::Access => format!("s.access_of({})", insts[found.access.unwrap_or(0)]),
                Step::InvariantAccess => "s.invariant_access()".into(),
                Step::ToImmediate => with_last("Operand::Imm(s.number(last))"),
                Step::Pin => {
                    with_last("last.as_reg().filter(|&reg| reg != Reg::NONE).map_or(last, |reg| s.pinned(reg).into())")
                }
                Step::Transform(record) => with_last(&format!("{}(s, last)", names::function(record, "Transform"))),
                Step::Build { instruction, defs } => {
                    let verb = if is_root && index + 1 == rule.steps.len() { "replace_root" } else { "insert" };
                    let opcode = shape.pass("Opcode", format!("op::{instruction}"));
                    put!(shape.body, "let operands = [{}];", std::mem::take(&mut operands).join(", "));
                    put!(shape.body, "s.{verb}(entry, {opcode}, {defs}, &operands);");
                    continue;
                }
                Step::StopIfUnused(index) => {
                    put!(shape.body, "if s.func.use_count(s.func.reg(s.root, {index})) == 0 {{ return true; }}");
                    continue;
                }
            };
            operands.push(operand);
        }
        if is_root {
            insts[1..].iter().for_each(|inst| put!(shape.body, "s.erase_if_dead({inst});"));
            if rule.steps.iter().any(|step| matches!(step, Step::Transform(_))) {
                put!(shape.body, "s.release_consumed();");
            }
        }
        let text = format!("(s: &mut Selector, {}) -> bool {{\n{}true }}", shape.parameters.join(", "), shape.body);
        let count = self.0.len();
        Ok(format!("shape_{}(s, {})", self.0.entry(text).or_insert(count), shape.arguments.join(", ")))
    }

    pub fn write(&self, out: &mut String) {
        self.0.iter().for_each(|(text, number)| put!(out, "#[inline(never)]\nfn shape_{number}{text}"));
    }
}
