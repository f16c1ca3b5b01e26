//! The other ways to write a source tree, by commuting and reassociating, and how to tell that two are the same.

use std::hash::{Hash, Hasher};

use gisel_tablegen::Result;
use rustc_hash::FxHasher;
use smallvec::{SmallVec, smallvec};

use super::facts::Role;
use super::forest::{Forest, Id, Ids, combinations};
use super::parse::Builder;
use crate::pattern::Op;

/// What a tree matches. Names matter only where they ask for the same value twice.
pub struct Shape<'a> {
    /// Of all but the names. A collision would cost one commuted variant, and never select wrongly.
    pub hash: u64,
    /// Those of the leaves, in order.
    names: SmallVec<[Option<&'a str>; 4]>,
}

impl<'a> Shape<'a> {
    pub fn new(forest: &Forest<'_, 'a>, root: Id) -> Self {
        let (mut hasher, mut names) = (FxHasher::default(), SmallVec::new());
        forest.visit(root, &mut |id| {
            let node = &forest[id];
            (node.op, node.children.len(), &node.predicates, node.transform).hash(&mut hasher);
            for types in forest.types_of(id) {
                let distinct = if types.sets.iter().all(|set| *set == types.sets[0]) { 1 } else { types.sets.len() };
                types.sets.iter().take(distinct).for_each(|set| set.first().map(|ty| ty.index()).hash(&mut hasher));
            }
            if let Op::Leaf(_) = node.op {
                names.push(node.name);
            }
        });
        Shape { hash: hasher.finish(), names }
    }

    /// Whether `other` matches the same, given the names that this tree's pattern uses more than once.
    pub fn is_same(&self, other: &Shape, repeated: &[&str]) -> bool {
        let agree = |(a, b): (&Option<&str>, _)| a == b || !a.is_some_and(|name| repeated.contains(&name));
        self.hash == other.hash && self.names.iter().zip(&other.names).all(agree)
    }

    pub fn repeated_names(&self) -> Vec<&'a str> {
        let names = self.names.iter().enumerate();
        names.filter_map(|(index, name)| name.filter(|_| self.names[..index].contains(name))).collect()
    }
}

impl<'a> Builder<'_, '_, 'a> {
    /// Whether the tree has no commutative operator with a constant on its left only.
    pub fn can_match(&self, root: Id) -> bool {
        self.forest.find(root, &mut |id| self.has_constant_on_left(id, &self.forest[id].children)).is_none()
    }

    fn has_constant_on_left(&self, id: Id, children: &[Id]) -> bool {
        let is_constant = |&id: &Id| {
            matches!(self.forest[id].op, Op::Int(_)) || self.forest[id].facts.is_some_and(|facts| facts.is_constant)
        };
        self.forest[id].profile().is_some_and(|profile| profile.is_commutative)
            && children.split_last().is_some_and(|(last, others)| !is_constant(last) && others.iter().any(is_constant))
    }

    /// Every distinct form of a tree, usually starting with its own.
    pub fn variants(&mut self, id: Id, repeated: &[&str]) -> Result<Ids> {
        let forest = &self.forest;
        let can_vary =
            |id| forest[id].profile().is_some_and(|profile| profile.is_commutative || profile.is_associative);
        let Some(profile) = forest[id].profile().filter(|_| forest.find(id, &mut { can_vary }).is_some()) else {
            return Ok(smallvec![id]);
        };
        let mut found = Found { repeated, trees: Vec::new() };
        let mut chain = Ids::new();
        if profile.is_associative {
            self.gather_chain(id, &mut chain);
        }
        let operands = if chain.len() == 3 { chain.clone() } else { self.forest[id].children.clone() };
        let mut choices = operands.iter().map(|&child| self.variants(child, repeated)).collect::<Result<Vec<_>>>()?;
        if chain.len() == 3 {
            self.reassociate(id, &choices, &mut found)?;
            return Ok(found.ids());
        }
        self.combine(id, &choices, &mut found)?;
        let is_register = |&id: &Id| matches!(self.forest[id].role(), Role::Register);
        if profile.is_commutative && operands.len() >= 2 && !operands[..2].iter().any(is_register) {
            choices.swap(0, 1);
            self.combine(id, &choices, &mut found)?;
        }
        Ok(found.ids())
    }

    /// The operands of a nest of one associative operator. A node that is named or tested must stay whole.
    fn gather_chain(&self, id: Id, operands: &mut Ids) {
        let node = &self.forest[id];
        if node.name.is_some() || !node.predicates.is_empty() || node.transform.is_some() {
            return operands.push(id);
        }
        for &child in &node.children {
            if self.forest[child].op == node.op { self.gather_chain(child, operands) } else { operands.push(child) }
        }
    }

    /// All twelve ways to join three operands.
    fn reassociate(&mut self, id: Id, operands: &[Ids], found: &mut Found<'_, 'a>) -> Result<()> {
        let mut splits = Vec::new();
        for [left, right, other] in [[0, 1, 2], [1, 0, 2], [0, 2, 1], [2, 0, 1], [1, 2, 0], [2, 1, 0]] {
            let mut pairs = Found { repeated: found.repeated, trees: Vec::new() };
            self.combine(id, &[operands[left].clone(), operands[right].clone()], &mut pairs)?;
            splits.push([pairs.ids(), operands[other].clone()]);
        }
        splits.iter().try_for_each(|split| self.combine(id, split, found))?;
        splits.into_iter().try_for_each(|[pair, other]| self.combine(id, &[other, pair], found))
    }

    fn combine(&mut self, id: Id, choices: &[Ids], found: &mut Found<'_, 'a>) -> Result<()> {
        for children in combinations(choices) {
            if self.has_constant_on_left(id, &children) {
                continue;
            }
            self.check_size()?;
            let tree = self.forest.rebuild(id, children);
            let shape = Shape::new(self.forest, tree);
            if !found.trees.iter().any(|(_, earlier)| shape.is_same(earlier, found.repeated)) {
                found.trees.push((tree, shape));
            }
        }
        Ok(())
    }
}

/// The distinct trees met so far.
struct Found<'r, 'a> {
    repeated: &'r [&'r str],
    trees: Vec<(Id, Shape<'a>)>,
}

impl Found<'_, '_> {
    fn ids(&self) -> Ids {
        self.trees.iter().map(|&(id, _)| id).collect()
    }
}
