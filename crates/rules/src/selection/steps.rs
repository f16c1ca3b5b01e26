//! A pattern's result as a list of steps, which the generator writes as Rust and the prover follows.

use gisel_tablegen::{Diagnostic, Record, Result};

use super::matched::{Binding, Match};
use super::{Root, parts_of};
use crate::target::{Instruction, Type, flag};
use crate::{Node, Op, Pattern, Patterns, Target};

/// Most steps push an operand.
#[derive(Clone, Copy, PartialEq)]
pub enum Step<'a> {
    /// What this name of the source matched.
    Named(&'a str),
    /// All the parts of the complex pattern with this name, or one of them.
    Complex(&'a str),
    ComplexPart(usize, usize),
    /// The register for this result of the root.
    Result(usize),
    Int(i64),
    NoRegister,
    Physical(Record<'a>),
    NewTemporary(usize, Type),
    Temporary(usize),
    Access,
    InvariantAccess,
    ToImmediate,
    /// Makes an undefined operand zero, since each use of one may read other bits.
    Pin,
    Transform(Record<'a>),
    /// Makes an instruction of the operands so far.
    Build {
        instruction: Record<'a>,
        defs: usize,
    },
    /// Ends the rule if nothing reads this result of the root.
    StopIfUnused(usize),
}

pub(super) fn render<'a>(
    target: &Target<'a>,
    all: &Patterns<'a>,
    pattern: &Pattern<'a>,
    root: &Root,
    found: &Match<'a>,
) -> Result<Vec<Step<'a>>> {
    let mut renderer = Renderer { target, all, pattern, found, steps: Vec::new(), temporaries: 0 };
    if let Root::Case(owner) = root {
        if !pattern.result.children.is_empty() && !owner.is_a("Builder") {
            return Err(renderer.error("only the cases of a Builder can build instructions".into()));
        }
        pattern.result.children.iter().try_for_each(|child| renderer.define(child, &[]))?;
    } else {
        let results: Vec<_> = (0..pattern.source.types.len()).map(|index| Some(Step::Result(index))).collect();
        renderer.define(&pattern.result, &results)?;
    }
    if found.access.is_some() && !renderer.steps.contains(&Step::Access) {
        return Err(renderer.error("the source accesses memory, but no instruction of the result may".into()));
    }
    pin_repeated(&renderer.steps, found)
}

fn pin_repeated<'a>(steps: &[Step<'a>], found: &Match) -> Result<Vec<Step<'a>>> {
    let mut by_parts = Vec::new();
    for &step in steps {
        by_parts.push(match step {
            Step::Complex(name) => match found.binding(name) {
                Some(Binding::Complex(number)) if found.complex[number].1.is_a("Matcher") => {
                    (0..parts_of(found.complex[number].1)?.len()).map(|part| Step::ComplexPart(number, part)).collect()
                }
                _ => vec![step],
            },
            _ => vec![step],
        });
    }
    let needs_pin = |step: &Step| {
        let may_be_undefined = match *step {
            Step::Named(name) => matches!(found.binding(name), Some(Binding::Value(_))),
            other => matches!(other, Step::ComplexPart(..)),
        };
        may_be_undefined && by_parts.iter().flatten().filter(|&other| other == step).count() > 1
    };
    let mut pinned = Vec::new();
    for (&step, parts) in steps.iter().zip(&by_parts) {
        if !parts.iter().any(needs_pin) {
            pinned.push(step);
            continue;
        }
        pinned.extend(parts.iter().flat_map(|&part| [part, Step::Pin]));
    }
    Ok(pinned)
}

struct Renderer<'r, 'a> {
    target: &'r Target<'a>,
    all: &'r Patterns<'a>,
    pattern: &'r Pattern<'a>,
    found: &'r Match<'a>,
    steps: Vec<Step<'a>>,
    temporaries: usize,
}

impl<'r, 'a> Renderer<'r, 'a> {
    fn error(&self, message: String) -> Diagnostic {
        self.pattern.record.error(message)
    }

    fn instruction_of(&self, node: &Node<'a>) -> Option<&'r Instruction<'a>> {
        if let Op::Instruction(record) = node.op { self.target.instruction(record) } else { None }
    }

    /// The steps that make a temporary, and that read it.
    fn temporary(&mut self, ty: Type) -> (Step<'a>, Step<'a>) {
        let number = self.temporaries;
        self.temporaries += 1;
        (Step::NewTemporary(number, ty), Step::Temporary(number))
    }

    /// Builds `node` so that it defines the registers that the steps in `results` push. An absent one is unwanted.
    fn define(&mut self, node: &Node<'a>, results: &[Option<Step<'a>>]) -> Result<()> {
        let instruction = self.instruction_of(node);
        match (instruction.map_or("RETYPE", Instruction::name), &*node.children, results) {
            ("SEQUENCE" | "SEQUENCE_VALUE", [first @ .., last], _) => {
                first.iter().try_for_each(|child| self.define(child, &[]))?;
                self.define(last, results)
            }
            ("SECOND_RESULT", [child], _) => self.define(child, &[&[None], results].concat()),
            ("BOTH_RESULTS", [first, second], &[own, Some(Step::Result(index))]) => {
                self.define(first, &[own])?;
                self.steps.push(Step::StopIfUnused(index));
                self.define(second, &results[1..])
            }
            ("UNUSED", _, [Some(Step::Result(0))]) => Ok(()),
            ("BOTH_RESULTS" | "BUILDS" | "UNUSED", ..) => Err(self.error(format!("{} cannot stand here", node.op))),
            (name, ..) => match instruction.filter(|_| name != "RETYPE") {
                Some(instruction) => self.build(node, instruction, results),
                None => {
                    let (&[Some(result)], Some(copy)) = (results, self.target.records.def("COPY")) else {
                        return Err(self.error("a copy must have one result".into()));
                    };
                    let source = self.operand(node, true)?;
                    self.steps.push(result);
                    self.steps.extend(source);
                    self.steps.push(Step::Build { instruction: copy, defs: 1 });
                    Ok(())
                }
            },
        }
    }

    fn build(&mut self, node: &Node<'a>, instruction: &Instruction<'a>, results: &[Option<Step<'a>>]) -> Result<()> {
        let (name, defs) = (instruction.name(), instruction.def_count);
        if results.len() > defs {
            return Err(self.error(format!("'{name}' has {defs} results, but {} are needed", results.len())));
        }
        let mut operands = Vec::new();
        for index in 0..defs {
            operands.push(match results.get(index).copied().flatten() {
                Some(step) => step,
                None => self.temporary(node.types[index]).0,
            });
        }
        let takes_values = name == "COPY" || flag(instruction.record, "isPreISelOpcode");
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
                let takes_register = self.target.registers.class(class).is_some() || takes_values;
                operands.extend(self.operand(child, takes_register)?);
            }
        }
        for extra in children {
            operands.extend(self.operand(extra, false)?);
        }
        if flag(instruction.record, "mayLoad") || flag(instruction.record, "mayStore") {
            let is_intrinsic = self.pattern.source.op.record().is_some_and(|root| root.is_a("IntrinsicNode"));
            let is_invariant = !flag(instruction.record, "mayStore") && !is_intrinsic;
            operands.extend(self.found.access.map(|_| Step::Access).or(is_invariant.then_some(Step::InvariantAccess)));
        }
        self.steps.extend(operands);
        self.steps.push(Step::Build { instruction: instruction.record, defs });
        Ok(())
    }

    fn is_whole_complex(&self, node: &Node<'a>) -> bool {
        matches!(node.name.and_then(|name| self.found.binding(name)), Some(Binding::Complex(_)))
    }

    /// Builds whatever instructions `node` has in it, and gives the steps that then push its value.
    fn operand(&mut self, node: &Node<'a>, takes_register: bool) -> Result<Vec<Step<'a>>> {
        if let Some((name, binding)) = node.name.and_then(|name| Some((name, self.found.binding(name)?)))
            && !matches!(node.op, Op::Transform(_) | Op::Instruction(_))
        {
            return Ok(match binding {
                Binding::Immediate(_) if !takes_register => vec![Step::Named(name), Step::ToImmediate],
                Binding::Value(_) | Binding::Immediate(_) | Binding::Literal(_) => vec![Step::Named(name)],
                Binding::Complex(_) => vec![Step::Complex(name)],
                Binding::ComplexPart(number, part) => vec![Step::ComplexPart(number, part)],
            });
        }
        match (node.op, &*node.children) {
            (Op::Int(value), _) => Ok(vec![Step::Int(value)]),
            (Op::Leaf(none), _) if none.name() == "zero_reg" => Ok(vec![Step::NoRegister]),
            (Op::Leaf(register), _) if register.is_a("Register") => Ok(vec![Step::Physical(register)]),
            (Op::Transform(part), [whole]) if part.is_a("Part") => {
                let Some(Binding::Complex(number)) = whole.name.and_then(|name| self.found.binding(name)) else {
                    return Err(self.error("only a matcher has parts".into()));
                };
                let (name, matcher) = (part.string("PartName")?, self.found.complex[number].1);
                let index = parts_of(matcher)?.iter().position(|part| part.name == name);
                Ok(vec![Step::ComplexPart(
                    number,
                    index.ok_or_else(|| self.error(format!("'{matcher}' has no part '{name}'")))?,
                )])
            }
            (Op::Transform(transform), [child]) => {
                let mut steps = self.operand(child, true)?;
                steps.push(Step::Transform(transform));
                Ok(steps)
            }
            (Op::Instruction(record), [child]) if record.name() == "RETYPE" => self.operand(child, true),
            (Op::Instruction(_), _) => {
                let (new, read) = self.temporary(self.result_type(node));
                self.define(node, &[Some(new)])?;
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
