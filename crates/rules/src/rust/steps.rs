//! A pattern's result as the steps that the selector carries out.

use gisel_tablegen::{Diagnostic, Record, Result};

use super::checks::{Binding, Match, Site, function_name};
use super::instructions::number_of;
use crate::target::{Instruction, Type, flag};
use crate::{Node, Op, Pattern, Patterns, Target};

/// The selector's limit on values passed between the instructions of one rule.
const TEMPORARIES: usize = 24;
/// `Reg::NONE`.
const NO_REGISTER: usize = 71;

pub struct Steps<'a> {
    pub steps: Vec<String>,
    /// The transforms whose code the steps call.
    pub transforms: Vec<Record<'a>>,
}

pub fn render<'a>(
    target: &Target<'a>,
    all: &Patterns<'a>,
    pattern: &Pattern<'a>,
    found: &Match<'a>,
) -> Result<Steps<'a>> {
    let out = Steps { steps: Vec::new(), transforms: Vec::new() };
    let mut renderer = Renderer { target, all, pattern, found, out, temporaries: 0, has_access: false };
    let results: Vec<String> = match found.insts.is_empty() {
        true => vec!["Destination".to_owned()],
        false => (0..pattern.source.types.len()).map(|index| operand_step(Site::Operand { inst: 0, index })).collect(),
    };
    renderer.define(&pattern.result, &results)?;
    if found.access.is_some() && !renderer.has_access {
        return Err(renderer.error("the source accesses memory, but no instruction of the result may".into()));
    }
    let mut out = renderer.out;
    if let Some(last) = out.steps.last_mut().filter(|_| !found.insts.is_empty()) {
        *last = last.replacen("Build", "Replace", 1);
    }
    Ok(out)
}

fn operand_step(site: Site) -> String {
    match site {
        Site::Operand { inst, index } => format!("Operand {{ inst: {inst}, index: {index} }}"),
        Site::Constant => "Constant".to_owned(),
    }
}

struct Renderer<'r, 'a> {
    target: &'r Target<'a>,
    all: &'r Patterns<'a>,
    pattern: &'r Pattern<'a>,
    found: &'r Match<'a>,
    out: Steps<'a>,
    temporaries: usize,
    has_access: bool,
}

impl<'r, 'a> Renderer<'r, 'a> {
    fn error(&self, message: String) -> Diagnostic {
        self.pattern.record.error(message)
    }

    fn instruction_of(&self, node: &Node<'a>) -> Option<&'r Instruction<'a>> {
        if let Op::Instruction(record) = node.op { self.target.instruction(record) } else { None }
    }

    /// The steps that make a temporary, and that read it.
    fn temporary(&mut self, ty: Type) -> Result<(String, String)> {
        let (number, name) = (self.temporaries, self.target.types[ty].name().to_uppercase());
        if number == TEMPORARIES {
            return Err(self.error(format!("a result can pass at most {TEMPORARIES} values between instructions")));
        }
        self.temporaries += 1;
        Ok((format!("NewTemporary({number}, SimpleType::{name})"), format!("Temporary({number})")))
    }

    /// Builds `node` so that it defines the registers that the steps in `results` push. An empty one is unwanted.
    fn define(&mut self, node: &Node<'a>, results: &[String]) -> Result<()> {
        let instruction = self.instruction_of(node);
        match (instruction.map_or("RETYPE", Instruction::name), &*node.children) {
            ("SEQUENCE" | "SEQUENCE_VALUE", [first @ .., last]) => {
                first.iter().try_for_each(|child| self.define(child, &[]))?;
                self.define(last, results)
            }
            ("SECOND_RESULT", [child]) => self.define(child, &[&[String::new()], results].concat()),
            (name, _) => match instruction.filter(|_| name != "RETYPE") {
                Some(instruction) => self.build(node, instruction, results),
                None => {
                    let [result] = results else { return Err(self.error("a copy must have one result".into())) };
                    let source = self.operand(node, true)?;
                    self.out.steps.push(result.clone());
                    self.out.steps.extend(source);
                    self.out.steps.push("Build { opcode: op::COPY, defs: 1 }".to_owned());
                    Ok(())
                }
            },
        }
    }

    fn build(&mut self, node: &Node<'a>, instruction: &Instruction<'a>, results: &[String]) -> Result<()> {
        let (name, defs) = (instruction.name(), instruction.def_count);
        if results.len() > defs {
            return Err(self.error(format!("'{name}' has {defs} results, but {} are needed", results.len())));
        }
        let mut operands = Vec::new();
        for index in 0..defs {
            operands.push(match results.get(index).filter(|step| !step.is_empty()) {
                Some(step) => step.clone(),
                None => self.temporary(node.types[index])?.0,
            });
        }
        let mut children = node.children.iter();
        for (index, operand) in instruction.operands.iter().enumerate().skip(defs) {
            if instruction.takes_default(index, children.len() > 0) {
                for value in self.all.default_operands.get(operand.record).into_iter().flatten() {
                    operands.extend(self.operand(value, false)?);
                }
                continue;
            }
            let is_whole = children.as_slice().first().is_some_and(|child| self.is_whole_complex(child));
            let classes = match &operand.parts[..] {
                parts @ [_, ..] if !is_whole => parts.iter().map(|part| part.record).collect(),
                _ => vec![operand.record],
            };
            for (class, child) in classes.into_iter().zip(&mut children) {
                let takes_register = self.target.registers.class(class).is_some() || name == "COPY";
                operands.extend(self.operand(child, takes_register)?);
            }
        }
        for extra in children {
            operands.extend(self.operand(extra, false)?);
        }
        if flag(instruction.record, "mayLoad") || flag(instruction.record, "mayStore") {
            self.has_access = true;
            let is_intrinsic = self.pattern.source.op.record().is_some_and(|root| root.is_a("IntrinsicNode"));
            let is_invariant = !flag(instruction.record, "mayStore") && !is_intrinsic;
            let inherited = self.found.access.map(|inst| format!("Access {{ inst: {inst} }}"));
            operands.extend(inherited.or_else(|| is_invariant.then(|| "InvariantAccess".to_owned())));
        }
        self.out.steps.extend(operands);
        self.out.steps.push(format!("Build {{ opcode: op::{name}, defs: {defs} }}"));
        Ok(())
    }

    fn is_whole_complex(&self, node: &Node<'a>) -> bool {
        matches!(node.name.and_then(|name| self.found.binding(name)), Some(Binding::Complex(_)))
    }

    /// Builds whatever instructions `node` has in it, and gives the steps that then push its value.
    fn operand(&mut self, node: &Node<'a>, takes_register: bool) -> Result<Vec<String>> {
        if let Some(binding) = node.name.and_then(|name| self.found.binding(name))
            && !matches!(node.op, Op::Transform(_) | Op::Instruction(_))
        {
            return Ok(match binding {
                Binding::Immediate(site) if !takes_register => vec![operand_step(site), "ToImmediate".to_owned()],
                Binding::Value(site) | Binding::Immediate(site) => vec![operand_step(site)],
                Binding::Complex(number) => vec![format!("Complex({number})")],
                Binding::ComplexPart(number, part) => vec![format!("ComplexPart({number}, {part})")],
            });
        }
        match (node.op, &*node.children) {
            (Op::Int(value), _) => Ok(vec![format!("Int({value})")]),
            (Op::Leaf(none), _) if none.name() == "zero_reg" => Ok(vec![format!("Physical({NO_REGISTER})")]),
            (Op::Leaf(register), _) if register.is_a("Register") => {
                Ok(vec![format!("Physical({})", number_of(register)?)])
            }
            (Op::Transform(transform), [child]) => {
                self.out.transforms.push(transform);
                let mut steps = self.operand(child, true)?;
                steps.push(format!("Transform({})", function_name(transform)));
                Ok(steps)
            }
            (Op::Instruction(record), [child]) if record.name() == "RETYPE" => self.operand(child, true),
            (Op::Instruction(_), _) => {
                let (new, read) = self.temporary(self.result_type(node))?;
                self.define(node, &[new])?;
                Ok(vec![read])
            }
            (other, _) => Err(self.error(format!("'{other}' cannot be an operand of a result"))),
        }
    }

    /// Inference knows nothing of what the standard pseudo instructions pass on.
    fn result_type(&self, node: &Node<'a>) -> Type {
        match (self.instruction_of(node).map(Instruction::name), &*node.children) {
            (Some("SECOND_RESULT"), [child]) if child.types.len() > 1 => child.types[1],
            (Some("SEQUENCE_VALUE"), [.., last]) => self.result_type(last),
            _ => node.types[0],
        }
    }
}
