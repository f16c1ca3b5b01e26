//! The `Pattern` list of an instruction. It has only a source, so the result is made from the operand list.

use gisel_tablegen::{List, Result};

use super::facts::{Role, has_default_values};
use super::forest::{Id, Ids};
use super::fragments::Fragments;
use super::infer::Strictness;
use super::parse::{Builder, Side};
use crate::pattern::{Destination, Op};
use crate::target::{Instruction, Operand};

/// The two halves of a pattern, before fragments are inlined.
pub struct Halves<'a> {
    pub source: Id,
    pub result: Id,
    pub destinations: Vec<Destination<'a>>,
}

impl<'f, 'a> Builder<'_, 'f, 'a> {
    pub fn instruction_halves(
        &mut self,
        fragments: &Fragments<'f, 'a>,
        instruction: &Instruction<'a>,
        trees: List<'a>,
    ) -> Result<Halves<'a>> {
        let (mut sources, mut outputs, mut inputs) = (Ids::new(), Ids::new(), Vec::new());
        for tree in trees.iter() {
            let mut tree = self.parse(tree, None, Side::Source)?;
            if let (Role::Set, [targets @ .., value]) =
                (self.forest[tree].role(), self.forest[tree].children.as_slice())
            {
                outputs.extend_from_slice(targets);
                tree = *value;
            } else if !self.forest[tree].results.is_empty() {
                return Err(self.error(format!("the value of {} goes nowhere; use 'set'", self.describe(tree))));
            }
            self.find_inputs(fragments, tree, &mut inputs)?;
            sources.push(tree);
        }

        let facts = self.facts.of(instruction.record)?;
        let result = self.forest.add(Op::Instruction(instruction.record), Some(facts), Ids::new(), facts.result_count);
        let mut destinations = Vec::with_capacity(outputs.len());
        for output in outputs {
            let output = self.only_alternative(fragments, output)?;
            destinations.push(self.destination(instruction, output, result)?);
        }
        for (index, operand) in instruction.operands.iter().enumerate() {
            if destinations.contains(&Destination::Operand(index)) {
                continue;
            }
            let Some(place) = inputs.iter().position(|&input| self.forest[input].name == Some(operand.name)) else {
                if operand.has_default && has_default_values(operand.record) {
                    continue;
                }
                return Err(self.error(format!("operand ${} is not in the instruction's pattern", operand.name)));
            };
            let input = inputs.swap_remove(place);
            self.check_class(operand, input)?;
            let child = self.forest.copy_tree(input);
            self.forest[child].predicates.clear();
            let child = self.wrap_transform(child)?;
            self.forest[result].children.push(child);
        }
        if let Some(&unused) = inputs.first() {
            return Err(self.error(format!("{} is not among the instruction's operands", self.describe(unused))));
        }
        Ok(Halves { source: self.forest.copy_tree(sources[0]), result, destinations })
    }

    pub fn only_alternative(&mut self, fragments: &Fragments<'f, 'a>, id: Id) -> Result<Id> {
        match self.inline(fragments, id)?[..] {
            [only] => Ok(only),
            _ => Err(self.error(format!("{} must have exactly one alternative here", self.describe(id)))),
        }
    }

    /// Collects the first node of each name.
    fn find_inputs(&mut self, fragments: &Fragments<'f, 'a>, mut id: Id, inputs: &mut Vec<Id>) -> Result<()> {
        let name = self.forest[id].name;
        if name.is_some() {
            id = self.only_alternative(fragments, id)?;
        }
        for child in self.forest[id].children.clone() {
            self.find_inputs(fragments, child, inputs)?;
        }
        let is_input = name.is_some() && self.forest[id].op.record().is_none_or(|record| record.name() != "srcvalue");
        if is_input && inputs.iter().all(|&input| self.forest[input].name != name) {
            inputs.push(id);
        }
        Ok(())
    }

    /// Finds the operand that `set` names, and gives its type to the result.
    fn destination(&mut self, instruction: &Instruction<'a>, output: Id, result: Id) -> Result<Destination<'a>> {
        let node = &self.forest[output];
        if let (Op::Leaf(register), Role::Register) = (node.op, node.role()) {
            return Ok(Destination::Register(register));
        }
        let index =
            instruction.operands.iter().position(|operand| node.op.is_leaf() && node.name == Some(operand.name));
        let index = index.ok_or_else(|| self.error(format!("{} is not an output to set", self.describe(output))))?;
        self.check_class(&instruction.operands[index], output)?;
        self.constrain(output, Strictness::Strict)?;
        if let Some(value) = self.forest[result].results.clone().nth(index) {
            self.narrow_to(value, self.forest[output].results.start);
        }
        Ok(Destination::Operand(index))
    }

    fn check_class(&self, operand: &Operand<'a>, id: Id) -> Result<()> {
        match (self.forest[id].op, self.forest[id].role()) {
            (Op::Leaf(class), Role::RegisterClass)
                if class != operand.record && !operand.record.is_a("HwModeSelect") =>
            {
                let (name, declared) = (operand.name, operand.record);
                Err(self.error(format!("${name} is '{declared}' in the operand list, but '{class}' in the pattern")))
            }
            _ => Ok(()),
        }
    }

    /// Turns the transform that a fragment left on a node into a node above it.
    pub fn wrap_transform(&mut self, id: Id) -> Result<Id> {
        let Some(transform) = self.forest[id].transform.take() else { return Ok(id) };
        let result_count = self.forest[id].results.len();
        Ok(self.forest.add(
            Op::Transform(transform),
            Some(self.facts.of(transform)?),
            Ids::from_slice(&[id]),
            result_count,
        ))
    }
}
