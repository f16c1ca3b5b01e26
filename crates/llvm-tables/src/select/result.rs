//! From the result tree of a pattern to the actions that build it.

use gisel_rules::pattern::Destination;
use gisel_rules::target::Instruction;
use gisel_rules::{Node, Op, Pattern};
use gisel_tablegen::{Record, Value};

use super::constraints::Form;
use super::context::Context;
use super::skip::{Attempt, Reason, Skip};
use super::source::Source;
use crate::rule::{Access, Action, Place, Render, Test, Text, TypeRef};

/// The actions for a pattern whose source has been matched. The root's results gain their bank checks.
pub fn actions<'a>(
    context: &Context<'_, 'a>,
    pattern: &Pattern<'a>,
    source: &mut Source<'_, 'a>,
) -> Attempt<'a, Vec<Action<'a>>> {
    let result = &*pattern.result;
    let Op::Instruction(record) = result.op else { return plain_copy(context, result, source) };
    let instruction = context.instruction(record)?;
    let result_count = pattern.source.types.len();
    let output_count = instruction.def_count + instruction.implicit_defs.len();
    if output_count < result_count && !(output_count == 0 && source.matcher.insns[0].tests.contains(&Test::NoUse)) {
        return Err(Skip(Reason::TooFewOutputs, result.op));
    }
    let kept = result_count.min(instruction.def_count);
    for output in 0..kept {
        source.require_bank(Place { insn: 0, operand: output as u32 }, context.class_of(result, output)?);
    }
    let mut builder =
        Builder { context, source, steps: Vec::new(), order: Vec::new(), new: Vec::new(), temporaries: 0 };
    builder.root(result, kept)?;
    for destination in &pattern.destinations {
        if let Destination::Register(register) = *destination {
            return Err(Skip(Reason::ImplicitResult, Op::Leaf(register)));
        }
    }
    Ok(builder.finish())
}

/// A result that is just one of the source's operands.
fn plain_copy<'a>(
    context: &Context<'_, 'a>,
    leaf: &Node<'a>,
    source: &mut Source<'_, 'a>,
) -> Attempt<'a, Vec<Action<'a>>> {
    let class = leaf.op.record().filter(|_| leaf.op.is_leaf()).and_then(|record| context.classes.of(record));
    let (class, (from, _)) =
        class.zip(source.operand(leaf.name)).ok_or(Skip(Reason::UnsupportedResultNode, leaf.op))?;
    source.require_bank(Place::default(), class);
    Ok(vec![
        Action::Build { new: 0, opcode: context.copy.record },
        Action::Add { new: 0, operand: Render::Copy(Place::default()) },
        Action::Add { new: 0, operand: Render::Copy(from) },
        Action::ConstrainToClass { new: 0, operand: 0, class: Text(class as u32) },
        Action::EraseRootAndDone,
    ])
}

/// A place in the list of actions: just before the step of this number.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Before(usize);

/// The executor puts each new instruction just before the root, so an operand must be built before its user. The tree
/// is walked from the top, which makes the list grow towards its front.
struct Builder<'c, 'a> {
    context: &'c Context<'c, 'a>,
    source: &'c Source<'c, 'a>,
    /// In the order in which they were made. [`Action::Build`] stands for the whole of an instruction.
    steps: Vec<Action<'a>>,
    order: Vec<Before>,
    new: Vec<NewInstruction<'c, 'a>>,
    temporaries: u32,
}

struct NewInstruction<'c, 'a> {
    instruction: &'c Instruction<'a>,
    operands: Vec<Render<'a>>,
}

impl<'c, 'a> Builder<'c, 'a> {
    fn insert(&mut self, at: Before, action: Action<'a>) -> Before {
        let position = self.order.iter().position(|&step| step == at).unwrap_or(self.order.len());
        self.order.insert(position, Before(self.steps.len()));
        self.steps.push(action);
        self.order[position]
    }

    fn start(&mut self, at: Before, instruction: &'c Instruction<'a>, operands: &[Render<'a>]) -> (usize, Before) {
        let new = self.new.len();
        self.new.push(NewInstruction { instruction, operands: operands.to_vec() });
        (new, self.insert(at, Action::Build { new: new as u32, opcode: instruction.record }))
    }

    /// A temporary for result number `result` of a node.
    fn temporary(&mut self, at: Before, node: &Node<'a>, result: usize) -> Attempt<'a, (u32, Before)> {
        let ty = self.context.llt(*node.types.get(result).ok_or(Skip(Reason::TooFewOutputs, node.op))?)?;
        let temporary = self.temporaries;
        self.temporaries += 1;
        Ok((temporary, self.insert(at, Action::MakeTemporary { temporary, ty: TypeRef::Known(ty) })))
    }

    fn opcode(&self, node: &Node<'a>) -> Attempt<'a, &'c Instruction<'a>> {
        match (Form::of(node), node.op) {
            (Form::CopyToClass { .. } | Form::Extract { .. }, _) => Ok(self.context.copy),
            (_, Op::Instruction(record)) => self.context.instruction(record),
            (_, op) => Err(Skip(Reason::UnsupportedResultNode, op)),
        }
    }

    /// The first `kept` outputs are the source's results.
    fn root(&mut self, node: &Node<'a>, kept: usize) -> Attempt<'a> {
        let end = Before(usize::MAX);
        let results: Vec<_> = (0..kept as u32).map(|operand| Render::Copy(Place { insn: 0, operand })).collect();
        let (new, mut at) = self.start(end, self.opcode(node)?, &results);
        for &(register, from) in &self.source.registers {
            at = self.start(at, self.context.copy, &[Render::Register(register, Access::Def), Render::Copy(from)]).1;
        }
        self.unused_outputs(at, new, node)?;
        self.inputs(at, new, node)?;
        self.constrain(end, new, node)
    }

    /// Builds an instruction into a temporary. Also gives the place for whatever is built next.
    fn nested(&mut self, at: Before, node: &Node<'a>) -> Attempt<'a, (u32, Before)> {
        let instruction = self.opcode(node)?;
        if instruction.def_count == 0 {
            return Err(Skip(Reason::TooFewOutputs, node.op));
        }
        let (temporary, front) = self.temporary(at, node, 0)?;
        let (new, _) = self.start(at, instruction, &[Render::Temporary(temporary, Access::Def)]);
        let front = self.unused_outputs(front, new, node)?;
        let front = self.inputs(front, new, node)?;
        self.constrain(at, new, node)?;
        Ok((temporary, front))
    }

    fn unused_outputs(&mut self, mut at: Before, new: usize, node: &Node<'a>) -> Attempt<'a, Before> {
        let NewInstruction { instruction, ref operands } = self.new[new];
        for (index, output) in instruction.defs().iter().enumerate().skip(operands.len()) {
            if output.record.is_a("OptionalDefOperand") {
                for default in self.context.defaults.get(output.record).into_iter().flatten() {
                    let register = self.register(default).ok_or(Skip(Reason::UnsupportedResultNode, default.op))?;
                    self.new[new].operands.push(Render::Register(register, Access::DeadDef));
                }
            } else {
                let temporary;
                (temporary, at) = self.temporary(at, node, index)?;
                self.new[new].operands.push(Render::Temporary(temporary, Access::DeadDef));
            }
        }
        Ok(at)
    }

    fn inputs(&mut self, mut at: Before, new: usize, node: &Node<'a>) -> Attempt<'a, Before> {
        match Form::of(node) {
            Form::CopyToClass { value, .. } => self.input(at, new, value),
            Form::Extract { whole, index } => {
                let operand = self.extraction(at, whole, index)?;
                self.new[new].operands.push(operand);
                Ok(at)
            }
            Form::Sequence { parts, .. } => parts.iter().try_fold(at, |at, part| self.input(at, new, part)),
            _ => {
                let instruction = self.new[new].instruction;
                let mut children = node.children.iter();
                for (index, operand) in instruction.operands.iter().enumerate().skip(instruction.def_count) {
                    let values = match instruction.takes_default(index, children.len() > 0) {
                        true => self.context.defaults.get(operand.record).map(Vec::as_slice),
                        false => children.next().map(std::slice::from_ref),
                    };
                    for value in values.ok_or(Skip(Reason::OperandInParts, node.op))? {
                        at = self.input(at, new, value)?;
                    }
                }
                if children.len() > 0 { Err(Skip(Reason::OperandInParts, node.op)) } else { Ok(at) }
            }
        }
    }

    fn extraction(&mut self, at: Before, whole: &Node<'a>, index: &Node<'a>) -> Attempt<'a, Render<'a>> {
        let (index, number) = self.context.sub_index(index)?;
        if !whole.op.is_leaf() {
            return Ok(Render::TemporarySubRegister { temporary: self.nested(at, whole)?.0, index });
        }
        let class = self.context.class_of(whole, 0)?;
        if self.context.extraction(class, index).is_some_and(|(needed, _)| needed != class) {
            return Err(Skip(Reason::SubRegisterNeedsCopy, whole.op));
        }
        match self.source.complex_part(whole.name) {
            Some((renderer, part)) => Ok(Render::ComplexPart { renderer, part, sub_register: Some(number) }),
            None => Ok(Render::CopySubRegister { from: self.matched(whole)?.0, index: number }),
        }
    }

    fn input(&mut self, mut at: Before, new: usize, node: &Node<'a>) -> Attempt<'a, Before> {
        let operand = match node.op {
            _ if node.name.is_some() => self.named(node)?,
            Op::Int(value) => Render::Immediate(value),
            Op::Transform(transform) => self.transformed(transform, &node.children[0])?,
            Op::Instruction(_) => {
                let temporary;
                (temporary, at) = self.nested(at, node)?;
                Render::Temporary(temporary, Access::Use)
            }
            Op::Leaf(record) if record.name() == "undef_tied_input" => {
                let (temporary, _) = self.temporary(at, node, 0)?;
                self.start(at, self.context.implicit_def, &[Render::Temporary(temporary, Access::Def)]);
                Render::Temporary(temporary, Access::Use)
            }
            _ => match (self.register(node), self.context.sub_index(node)) {
                (Some(register), _) => Render::Register(register, Access::Use),
                (_, Ok((_, number))) => Render::Immediate(number.into()),
                _ => return Err(Skip(Reason::UnsupportedResultNode, node.op)),
            },
        };
        self.new[new].operands.push(operand);
        Ok(at)
    }

    fn register(&self, node: &Node<'a>) -> Option<Record<'a>> {
        node.op
            .record()
            .filter(|&record| self.context.target.registers.id(record).is_some() || record.name() == "zero_reg")
    }

    fn matched(&self, node: &Node<'a>) -> Attempt<'a, (Place, u32)> {
        self.source.operand(node.name).ok_or(Skip(Reason::UnsupportedResultNode, node.op))
    }

    fn matched_instruction(&self, node: &Node<'a>) -> Attempt<'a, u32> {
        self.source.matcher.insn_named(node.name).ok_or(Skip(Reason::UnsupportedResultNode, node.op))
    }

    fn named(&self, node: &Node<'a>) -> Attempt<'a, Render<'a>> {
        if let Some((renderer, part)) = self.source.complex_part(node.name) {
            return Ok(Render::ComplexPart { renderer, part, sub_register: None });
        }
        let copy = || Ok(Render::Copy(self.matched(node)?.0));
        match node.op {
            Op::Node(record) => match record.name() {
                "imm" => Ok(Render::ConstantOf { insn: self.matched_instruction(node)? }),
                "fpimm" => Ok(Render::FloatConstantOf { insn: self.matched_instruction(node)? }),
                "bb" | "timm" | "tframeindex" => copy(),
                _ => Err(Skip(Reason::UnsupportedResultNode, node.op)),
            },
            Op::Leaf(record) if self.context.counterparts.get(record).is_some() => {
                Ok(Render::Complex { renderer: self.matched(node)?.1 })
            }
            Op::Leaf(record) if self.context.classes.of(record).is_some() => {
                let zero = record.get("GIZeroRegister").and_then(Value::as_def);
                zero.map_or_else(copy, |zero| Ok(Render::CopyOrZero { from: self.matched(node)?.0, zero }))
            }
            Op::Leaf(record) if record.is_a("ValueType") => copy(),
            Op::Leaf(record) if record.is_a("ComplexPattern") => Err(Skip(Reason::UnmappedComplexPattern, node.op)),
            Op::Any => copy(),
            op => Err(Skip(Reason::UnsupportedResultNode, op)),
        }
    }

    fn transformed(&self, transform: Record<'a>, operand: &Node<'a>) -> Attempt<'a, Render<'a>> {
        let renderer =
            *self.context.counterparts.get(transform).ok_or(Skip(Reason::UnmappedTransform, Op::Leaf(transform)))?;
        if transform.get("Opcode").and_then(Value::as_def).is_some_and(|opcode| opcode.name() == "timm") {
            return Ok(Render::CustomOperand { from: self.matched(operand)?.0, renderer });
        }
        Ok(Render::Custom { insn: self.matched_instruction(operand)?, renderer })
    }

    fn constrain(&mut self, at: Before, new: usize, node: &Node<'a>) -> Attempt<'a> {
        let new = new as u32;
        let Some(classes) = self.context.operand_classes(node)? else {
            self.insert(at, Action::ConstrainToDefinition { new });
            return Ok(());
        };
        for (operand, class) in classes {
            self.insert(at, Action::ConstrainToClass { new, operand, class: Text(class as u32) });
        }
        Ok(())
    }

    fn finish(self) -> Vec<Action<'a>> {
        // If the root keeps its operands as they are, a change of opcode is all that it needs.
        let unchanged =
            (0..self.source.matcher.insns[0].operands.len() as u32).map(|operand| Place { insn: 0, operand });
        let mutates = self.new[0].operands.iter().copied().eq(unchanged.map(Render::Copy));
        let operand_count: usize = self.new.iter().map(|new| new.operands.len()).sum();
        let mut actions = Vec::with_capacity(self.steps.len() + operand_count + 2);
        for action in self.order.iter().map(|step| self.steps[step.0]) {
            let Action::Build { new, opcode } = action else {
                actions.push(action);
                continue;
            };
            let NewInstruction { instruction, operands } = &self.new[new as usize];
            let add = |operand| Action::Add { new, operand };
            if new == 0 && mutates {
                actions.push(Action::Mutate { opcode });
                actions.extend(instruction.implicit_defs.iter().map(|&def| add(Render::ImplicitDeadDef(def))));
                actions.extend(instruction.implicit_uses.iter().map(|&used| add(Render::ImplicitUse(used))));
                continue;
            }
            actions.push(action);
            actions.extend(operands.iter().copied().map(add));
            let implicit_defs = 0..instruction.implicit_defs.len() as u32;
            actions.extend(implicit_defs.map(|index| Action::MarkImplicitDefDead { new, index }));
            if self.context.accesses_memory(opcode) {
                actions.push(Action::MergeMemoryOperands { new, count: self.source.matcher.insns.len() as u32 });
            }
        }
        actions.push(if mutates { Action::Done } else { Action::EraseRootAndDone });
        actions
    }
}
