//! From one record to its patterns: one for each alternative, variant and hardware mode.

use std::sync::Arc;

use gisel_tablegen::{List, Record, Result, Value, compare_numeric};
use smallvec::SmallVec;

use super::forest::Id;
use super::fragments::Fragments;
use super::infer::{Names, Strictness};
use super::instruction_pattern::Halves;
use super::parse::{Builder, Side, is_disabled};
use super::type_set::Candidates;
use super::variants::Shape;
use crate::pattern::{Destination, DropReason, ModeChoice, Node, Op, Pattern};
use crate::target::listed;

/// One source tree, with its pattern for each hardware mode.
pub struct Form<'a> {
    pub shape: Shape<'a>,
    pub patterns: SmallVec<[Pattern<'a>; 1]>,
}

/// A source as it is written, and its other forms.
pub struct Alternative<'a> {
    pub written: Form<'a>,
    pub variants: Vec<Form<'a>>,
    pub repeated_names: Vec<&'a str>,
}

/// What all patterns of a record share.
struct Common<'a> {
    result: Id,
    /// The finished result for each mode that was asked for.
    results: SmallVec<[(usize, Arc<Node<'a>>); 2]>,
    predicates: Arc<[Record<'a>]>,
    destinations: Vec<Destination<'a>>,
    added_complexity: i64,
}

impl<'f, 'a> Builder<'_, 'f, 'a> {
    /// The alternatives of the `Instruction` or `Pattern` that owns this builder.
    pub fn alternatives(&mut self, fragments: &Fragments<'f, 'a>) -> Result<Vec<Result<Alternative<'a>, DropReason>>> {
        let Some(Halves { source, result, destinations }) = self.halves(fragments)? else { return Ok(Vec::new()) };
        let mut sources = self.inline(fragments, source)?;
        let mut result = self.only_alternative(fragments, result)?;
        if sources.is_empty() {
            return Ok(Vec::new());
        }
        self.infer_pattern(&mut sources, &mut result)?;
        if self.forest.find(result, &mut |id| self.forest[id].transform.is_some()).is_some() {
            result = self.wrap_transforms(result)?;
            self.infer(std::slice::from_mut(&mut result), &Names::default(), &[], Strictness::Strict)?;
        }

        let mut predicates: Vec<_> = listed(self.owner, "Predicates").collect();
        predicates.sort_by(|a, b| compare_numeric(a.name(), b.name()));
        predicates.dedup();
        let added_complexity = self.owner.get("AddedComplexity").and_then(Value::to_int).unwrap_or(0);
        let (results, predicates) = (SmallVec::new(), predicates.into());
        let mut common = Common { result, results, predicates, destinations, added_complexity };
        let alternatives = sources.into_iter().map(|source| match self.drop_reason(source, result) {
            Some(reason) => Ok(Err(reason)),
            None => self.alternative(source, &mut common).map(Ok),
        });
        alternatives.collect()
    }

    fn halves(&mut self, fragments: &Fragments<'f, 'a>) -> Result<Option<Halves<'a>>> {
        let null_frag = self.owner.records().def("null_frag");
        let is_disabled = |tree| null_frag.is_some_and(|null_frag| is_disabled(tree, null_frag));
        if let Some(instruction) = self.facts.target.instruction(self.owner) {
            let trees = self.owner.get("Pattern").and_then(Value::as_list);
            let trees = trees.filter(|trees: &List| !trees.is_empty() && !trees.iter().any(is_disabled));
            return trees.map(|trees| self.instruction_halves(fragments, instruction, trees)).transpose();
        }
        let (source, results) = (self.owner.value("PatternToMatch")?, self.owner.list("ResultInstrs")?);
        let Some(result) = results.get(0).filter(|_| !is_disabled(source)) else { return Ok(None) };
        if results.len() > 1 {
            return Err(self.error("a pattern has one result tree; nest the instructions"));
        }
        let (source, result) = (self.parse(source, None, Side::Source)?, self.parse(result, None, Side::Result)?);
        Ok(Some(Halves { source, result, destinations: Vec::new() }))
    }

    fn wrap_transforms(&mut self, id: Id) -> Result<Id> {
        for index in 0..self.forest[id].children.len() {
            self.forest[id].children[index] = self.wrap_transforms(self.forest[id].children[index])?;
        }
        self.wrap_transform(id)
    }

    fn drop_reason(&self, source: Id, result: Id) -> Option<DropReason> {
        let mut is_untyped = |id| self.forest.types_of(id).iter().any(Candidates::is_unknown);
        match self.forest.find(source, &mut is_untyped).or_else(|| self.forest.find(result, &mut is_untyped)) {
            Some(untyped) => Some(DropReason::Untyped(self.describe(untyped))),
            None => (!self.can_match(source)).then_some(DropReason::ConstantOnLeft),
        }
    }

    fn alternative(&mut self, source: Id, common: &mut Common<'a>) -> Result<Alternative<'a>> {
        let written = self.form(source, Shape::new(self.forest, source), common);
        let repeated_names = written.shape.repeated_names();
        let mut variants = Vec::new();
        let trees = self.variants(source, &repeated_names)?;
        for &tree in trees.iter().filter(|_| trees.len() > 1) {
            let shape = Shape::new(self.forest, tree);
            if !shape.is_same(&written.shape, &repeated_names) {
                variants.push(self.form(tree, shape, common));
            }
        }
        Ok(Alternative { written, variants, repeated_names })
    }

    fn form(&self, source: Id, shape: Shape<'a>, common: &mut Common<'a>) -> Form<'a> {
        let mut modes = 0;
        for root in [source, common.result] {
            self.forest.visit(root, &mut |id| self.forest.types_of(id).iter().for_each(|types| modes |= types.modes));
        }
        let special = (1..=self.facts.target.types.modes.len()).filter(|mode| modes >> mode & 1 != 0);
        let default = (0, (modes != 0).then_some(ModeChoice::NoneOf(modes)));
        let choices = special.map(|mode| (mode, Some(ModeChoice::Is(mode)))).chain([default]);
        let patterns = choices.filter_map(|(mode, choice)| self.pattern(source, mode, choice, common)).collect();
        Form { shape, patterns }
    }

    fn pattern(&self, id: Id, number: usize, mode: Option<ModeChoice>, common: &mut Common<'a>) -> Option<Pattern<'a>> {
        let source = self.forest.finish(id, number)?;
        if common.results.iter().all(|entry| entry.0 != number) {
            common.results.push((number, Arc::new(self.forest.finish(common.result, number)?)));
        }
        Some(Pattern {
            record: self.owner,
            complexity: self.size(id, &source).saturating_add(common.added_complexity),
            source,
            result: common.results.iter().find(|entry| entry.0 == number)?.1.clone(),
            predicates: common.predicates.clone(),
            mode,
            destinations: common.destinations.clone(),
            serial: 0,
        })
    }

    /// LLVM's measure of how much a tree covers. Targets tune `AddedComplexity` against these very numbers.
    fn size(&self, id: Id, node: &Node) -> i64 {
        const NODE: i64 = 3;
        const LITERAL: i64 = NODE + 2;
        let complexity = |id| self.forest[id].facts.and_then(|facts| facts.complexity);
        if let Some(complexity) = complexity(id) {
            return NODE.saturating_add(complexity);
        }
        let tested = |node: &Node| i64::from(!node.predicates.is_empty());
        let other = self.facts.target.types.other;
        let children = self.forest[id].children.iter().zip(&node.children).map(|(&id, child)| match child.op {
            Op::Int(_) => LITERAL,
            Op::Leaf(_) if complexity(id).is_some() => self.size(id, child),
            Op::Leaf(_) if self.forest[id].facts.is_some_and(|facts| facts.is_constant) => NODE + 1,
            Op::Leaf(_) | Op::Any => tested(child),
            _ if child.types.first().is_some_and(|&ty| ty != other) => self.size(id, child),
            _ => 0,
        });
        let own = match node.op {
            Op::Int(_) => LITERAL,
            // The intrinsic's number counts as a literal operand.
            Op::Intrinsic(_) => NODE + LITERAL,
            _ => NODE,
        };
        children.fold(own + tested(node), i64::saturating_add)
    }
}
