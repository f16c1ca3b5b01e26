//! Type inference. Every value starts with nothing known, and constraints narrow it until nothing changes.

use gisel_tablegen::{Record, Result};

use super::facts::{Constraint, Profile, Role};
use super::forest::{Id, Ids};
use super::lattice::Relation;
use super::parse::Builder;
use super::type_set::{Candidates, TypeSet};
use crate::pattern::Op;
use crate::target::Instruction;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strictness {
    Strict,
    /// For fragments: most are for types that this target does not have, which matters only if it uses them.
    AllowContradictions,
}

/// The named values of some trees, as their names and their places among the forest's types.
#[derive(Default)]
pub struct Names<'a> {
    first: Vec<(&'a str, usize)>,
    /// Each later value of a name, with the first.
    repeats: Vec<(usize, usize)>,
}

impl Names<'_> {
    fn get(&self, name: &str) -> Option<usize> {
        self.first.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
    }
}

impl<'f, 'a> Builder<'_, 'f, 'a> {
    pub fn names(&self, roots: &[Id]) -> Names<'a> {
        let mut names = Names::default();
        for &root in roots {
            self.forest.visit(root, &mut |id| {
                let Some((name, value)) = self.forest[id].name.zip(self.forest[id].value()) else { return };
                match names.get(name) {
                    Some(first) => names.repeats.extend((first != value).then_some((value, first))),
                    None => names.first.push((name, value)),
                }
            });
        }
        names
    }

    /// Types the alternatives of a source and their result together.
    pub fn infer_pattern(&mut self, sources: &mut Ids, result: &mut Id) -> Result<()> {
        let (source_names, result_names) = (self.names(sources), self.names(&[*result]));
        let mut inherited = Vec::with_capacity(result_names.first.len());
        for &(name, value) in &result_names.first {
            let origin = source_names.get(name);
            inherited.push((value, origin.ok_or_else(|| self.error(format!("${name} is not in the source pattern")))?));
        }
        // A result that is just `GPR:$x` may give the value another type, as a bit cast does.
        if matches!((self.forest[*result].op, self.forest[*result].role()), (Op::Leaf(_), Role::RegisterClass)) {
            inherited.clear();
        }
        let mut source_changed = true;
        loop {
            if source_changed {
                self.infer(sources, &source_names, &[], Strictness::Strict)?;
            }
            self.infer(std::slice::from_mut(result), &result_names, &inherited, Strictness::Strict)?;
            let mut result_changed = false;
            source_changed = false;
            for &source in sources.iter() {
                for (matched, built) in self.forest[source].results.clone().zip(self.forest[*result].results.clone()) {
                    let before = self.forest.types[matched].clone();
                    source_changed |= self.narrow_to(matched, built);
                    if self.forest.types[matched].is_contradiction() {
                        self.forest.types[matched] = before;
                        let (source, result) = (self.describe(source), self.describe(*result));
                        return Err(self.error(format!("{source} and its result {result} have no type in common")));
                    }
                    result_changed |= self.narrow_to(built, matched);
                }
            }
            if !source_changed && !result_changed {
                sources.iter().try_for_each(|&source| self.check_settled(source))?;
                if !self.pick_instruction_type(*result) {
                    return self.check_settled(*result);
                }
            }
        }
    }

    pub fn check_settled(&self, root: Id) -> Result<()> {
        match self.forest.find(root, &mut |id| self.forest.types_of(id).iter().any(Candidates::is_ambiguous)) {
            Some(open) => Err(self.error(format!("{} can have more than one type; add a cast", self.describe(open)))),
            None => Ok(()),
        }
    }

    /// The type of a value between two instructions does not matter, so the innermost open one gets its first.
    fn pick_instruction_type(&mut self, id: Id) -> bool {
        if self.forest[id].children.clone().into_iter().any(|child| self.pick_instruction_type(child)) {
            return true;
        }
        let mut results = self.forest[id].results.clone();
        let first = |_, set: TypeSet| set.first().into_iter().collect();
        matches!(self.forest[id].op, Op::Instruction(_))
            && results.any(|result| self.forest.types[result].update(first))
    }

    /// Narrows the trees as far as they go. Each `inherited` pair narrows its first value to its second.
    pub fn infer(
        &mut self,
        roots: &mut [Id],
        names: &Names,
        inherited: &[(usize, usize)],
        strictness: Strictness,
    ) -> Result<()> {
        let mut changed = true;
        while changed {
            changed = false;
            for root in roots.iter_mut() {
                changed |= self.constrain(*root, strictness)?;
                changed |= self.drop_trivial_casts(root);
            }
            for &(value, origin) in inherited {
                changed |= self.narrow_to(value, origin);
            }
            for &(value, first) in &names.repeats {
                changed |= self.unify(first, value);
            }
        }
        Ok(())
    }

    pub fn narrow(&mut self, value: usize, allowed: &Candidates) -> bool {
        self.facts.lattice.meet(&mut self.forest.types[value], allowed)
    }

    pub fn narrow_to(&mut self, value: usize, other: usize) -> bool {
        let pair = self.forest.types.get_disjoint_mut([value, other]);
        pair.is_ok_and(|[value, other]| self.facts.lattice.meet(value, other))
    }

    fn unify(&mut self, a: usize, b: usize) -> bool {
        self.narrow_to(a, b) | self.narrow_to(b, a)
    }

    /// Removes each `bitconvert` that turned out to convert a type to itself.
    fn drop_trivial_casts(&mut self, id: &mut Id) -> bool {
        let node = &self.forest[*id];
        if node.profile().is_some_and(|profile| profile.is_bitcast)
            && node.name.is_none()
            && node.predicates.is_empty()
            && let (&[operand], [to]) = (node.children.as_slice(), self.forest.types_of(*id))
            && to.is_settled()
            && self.forest.types_of(operand).first().is_some_and(|from| from.same_types(to))
        {
            *id = operand;
            self.drop_trivial_casts(id);
            return true;
        }
        let mut changed = false;
        for index in 0..node.children.len() {
            let mut child = self.forest[*id].children[index];
            if self.drop_trivial_casts(&mut child) {
                self.forest[*id].children[index] = child;
                changed = true;
            }
        }
        changed
    }

    /// One pass over a tree.
    pub fn constrain(&mut self, id: Id, strictness: Strictness) -> Result<bool> {
        let node = &self.forest[id];
        let (op, facts, value) = (node.op, node.facts, node.results.start);
        let leaf_types = facts.and_then(|facts| facts.leaf.as_ref());
        let mut changed = match (op, leaf_types) {
            (Op::Leaf(_), Some(types)) => self.narrow(value, &types[usize::from(node.name.is_none())]),
            (Op::Int(number), _) => self.constrain_literal(value, number)?,
            (Op::Instruction(record), _) => self.constrain_instruction(id, record)?,
            (Op::Complex(_), Some([types, _])) => !self.is_untyped(types) && self.narrow(value, types),
            (Op::Transform(record), _) if node.children.len() != 1 => {
                return Err(self.error(format!("transform '{record}' takes one operand")));
            }
            _ => false,
        };
        for index in 0..self.forest[id].children.len() {
            changed |= self.constrain(self.forest[id].children[index], strictness)?;
        }
        if let Some(profile) = self.forest[id].profile() {
            changed |= self.constrain_node(id, profile)?;
        }
        if strictness == Strictness::Strict && self.forest.types_of(id).iter().any(Candidates::is_contradiction) {
            return Err(self.error(format!("no type meets all that is asked of {}", self.describe(id))));
        }
        Ok(changed)
    }

    fn is_untyped(&self, types: &Candidates) -> bool {
        types.sets.first().and_then(TypeSet::first).is_some_and(|ty| self.facts.target.types[ty].name() == "untyped")
    }

    fn constrain_literal(&mut self, value: usize, number: i64) -> Result<bool> {
        let lattice = &self.facts.lattice;
        let types = &mut self.forest.types[value];
        let changed = lattice.restrict(types, lattice.integers);
        if !(-1..=1).contains(&number) && types.is_settled() {
            let fits = |bits| bits == 0 || bits >= 64 || number >> bits == 0 || number >> (bits - 1) == -1;
            if let Some(ty) = types.sets.iter().filter_map(TypeSet::first).find(|&ty| !fits(lattice.types[ty].bits)) {
                return Err(self.error(format!("{number} does not fit in {}", lattice.types[ty].name())));
            }
        }
        Ok(changed)
    }

    fn constrain_node(&mut self, id: Id, profile: &Profile) -> Result<bool> {
        let node = &self.forest[id];
        if let Some(expected) = profile.operand_count.filter(|&expected| expected != node.children.len()) {
            return Err(self.error(format!(
                "'{}' takes {expected} operands, but has {}",
                node.op,
                node.children.len()
            )));
        }
        let lattice = &self.facts.lattice;
        let mut changed = false;
        for (number, constraint) in &profile.constraints {
            let value = self.numbered_value(id, *number)?;
            changed |= match *constraint {
                Constraint::Is(ref allowed) => self.narrow(value, allowed),
                Constraint::OfKind(kind) => lattice.restrict(&mut self.forest.types[value], kind),
                Constraint::SameAs(other) => self.unify(value, self.numbered_value(id, other)?),
                Constraint::Related(relation, other) => {
                    let other = self.numbered_value(id, other)?;
                    let pair = self.forest.types.get_disjoint_mut([value, other]);
                    pair.is_ok_and(|[value, other]| lattice.relate(relation, value, other))
                }
                Constraint::HasElement(ref element) => self.relate_to_fixed(Relation::ElementOf, element, value),
                Constraint::NamesSmallerType(other) => {
                    let named = self.named_type(id, *number)?;
                    self.relate_to_fixed(Relation::Smaller, named, self.numbered_value(id, other)?)
                }
            };
        }
        Ok(changed)
    }

    fn relate_to_fixed(&mut self, relation: Relation, fixed: &Candidates, value: usize) -> bool {
        let types = &mut self.forest.types[value];
        let before = types.clone();
        self.facts.lattice.relate(relation, &mut fixed.clone(), types) && types.sets != before.sets
    }

    /// The place of a value in a type profile's numbering: results first, then operands.
    fn numbered_value(&self, id: Id, number: usize) -> Result<usize> {
        let node = &self.forest[id];
        let value = match number.checked_sub(node.results.len()) {
            None => Some(node.results.start + number),
            Some(operand) => node.children.get(operand).and_then(|&child| self.forest[child].value()),
        };
        value.ok_or_else(|| self.error(format!("{} has no value number {number} to constrain", self.describe(id))))
    }

    /// The type that an operand such as the `i8` of `(sext_inreg $x, i8)` names.
    fn named_type(&self, id: Id, number: usize) -> Result<&'f Candidates> {
        let node = &self.forest[id];
        let operand = number.checked_sub(node.results.len()).and_then(|operand| node.children.get(operand));
        match operand.and_then(|&operand| self.forest[operand].facts).map(|facts| (&facts.role, &facts.leaf)) {
            Some((Role::ValueType, Some([named, _]))) => Ok(named),
            _ => Err(self.error(format!("'{}' needs a value type as an operand", node.op))),
        }
    }

    fn constrain_instruction(&mut self, id: Id, record: Record<'a>) -> Result<bool> {
        let Some(instruction) = self.facts.target.instruction(record) else { return Ok(false) };
        let mut results = self.forest[id].results.clone();
        let mut changed = false;
        if let Role::Instruction(Some(implicit)) = self.forest[id].role() {
            results.end -= 1;
            changed |= self.narrow(results.end, implicit);
        }
        for (value, def) in results.clone().zip(instruction.defs()) {
            changed |= self.narrow(value, &self.facts.of(def.record)?.operand);
        }
        if instruction.name() == "INSERT_SUBREG" && !results.is_empty() {
            changed |= self.unify(results.start, self.numbered_value(id, self.forest[id].results.len())?);
        }
        Ok(changed | self.constrain_operands(id, instruction, results.len())?)
    }

    fn constrain_operands(&mut self, id: Id, instruction: &Instruction<'a>, first: usize) -> Result<bool> {
        let given = self.forest[id].children.len();
        let miscounted =
            |this: &Self, how| this.error(format!("{given} operands are too {how} for '{}'", instruction.name()));
        let (mut next, mut changed) = (0, false);
        for (index, operand) in instruction.operands.iter().enumerate().skip(first) {
            if instruction.takes_default(index, next < given) {
                continue;
            }
            // An operand with parts takes one child that fills them all, or a child for each.
            let child = self.forest[id].children.get(next).map(|&child| &self.forest[child]);
            let width =
                child.and_then(|child| child.facts.filter(|_| matches!(child.op, Op::Leaf(_) | Op::Complex(_))));
            let by_parts = width.map_or(1, |facts| facts.width) < operand.parts.len();
            for part in 0..if by_parts { operand.parts.len() } else { 1 } {
                let record = if by_parts { operand.parts[part].record } else { operand.record };
                let child = *self.forest[id].children.get(next).ok_or_else(|| miscounted(self, "few"))?;
                let value = self.forest[child].value();
                let value = value.ok_or_else(|| self.error(format!("{} gives no value", self.describe(child))))?;
                changed |= self.narrow(value, &self.facts.of(record)?.operand);
                next += 1;
            }
        }
        if next < given && !instruction.is_variadic {
            return Err(miscounted(self, "many"));
        }
        Ok(changed)
    }
}
