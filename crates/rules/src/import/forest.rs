//! Pattern trees while they are worked on. They live in one arena, since alternatives and variants share subtrees.

use std::fmt::Write;
use std::ops::{Index, IndexMut, Range};

use gisel_tablegen::Record;
use smallvec::SmallVec;

use super::facts::{Facts, Profile, Role};
use super::type_set::{Candidates, TypeSet};
use crate::pattern::{Node, Op, Predicate, PredicateOperand};
use crate::target::{Type, Types};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Id(u32);

pub type Ids = SmallVec<[Id; 4]>;

/// A [`Node`] whose types are still open. A fragment or `set` is an [`Op::Node`] here.
#[derive(Clone)]
pub struct Draft<'f, 'a> {
    pub op: Op<'a>,
    pub facts: Option<&'f Facts>,
    pub name: Option<&'a str>,
    pub children: Ids,
    /// Its results' places in [`Forest::types`].
    pub results: Range<usize>,
    pub predicates: Vec<Predicate<'a>>,
    pub transform: Option<Record<'a>>,
    pub flags: Option<Record<'a>>,
    pub predicate_operand: Option<PredicateOperand>,
}

impl<'f> Draft<'f, '_> {
    pub fn role(&self) -> &'f Role {
        self.facts.map_or(&Role::Leaf, |facts| &facts.role)
    }

    pub fn profile(&self) -> Option<&'f Profile> {
        match self.role() {
            Role::Node(profile) | Role::Intrinsic(profile) if !self.op.is_leaf() => Some(profile),
            _ => None,
        }
    }

    /// The place of its first result, which is what it gives as an operand.
    pub fn value(&self) -> Option<usize> {
        self.results.clone().next()
    }
}

#[derive(Default)]
pub struct Forest<'f, 'a> {
    nodes: Vec<Draft<'f, 'a>>,
    pub types: Vec<Candidates>,
}

impl<'f, 'a> Forest<'f, 'a> {
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.types.clear();
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn add(&mut self, op: Op<'a>, facts: Option<&'f Facts>, children: Ids, result_count: usize) -> Id {
        let results = self.types.len()..self.types.len() + result_count;
        self.types.resize_with(results.end, Candidates::default);
        let (name, transform, flags, predicate_operand) = (None, None, None, None);
        self.push(Draft {
            op,
            facts,
            name,
            children,
            results,
            predicates: Vec::new(),
            transform,
            flags,
            predicate_operand,
        })
    }

    fn push(&mut self, node: Draft<'f, 'a>) -> Id {
        self.nodes.push(node);
        Id(self.nodes.len() as u32 - 1)
    }

    /// A copy of one node, with other children.
    pub fn rebuild(&mut self, id: Id, children: Ids) -> Id {
        let start = self.types.len();
        self.types.extend_from_within(self[id].results.clone());
        let node = &self[id];
        self.push(Draft { children, results: start..self.types.len(), predicates: node.predicates.clone(), ..*node })
    }

    pub fn copy_tree(&mut self, id: Id) -> Id {
        let children = self[id].children.clone().into_iter().map(|child| self.copy_tree(child)).collect();
        self.rebuild(id, children)
    }

    /// Copies a tree of another forest. Below the root, `substitute` may give a tree of this one to use instead.
    pub fn graft(&mut self, other: &Self, id: Id, substitute: &impl Fn(&Draft) -> Option<Id>) -> Id {
        let node = &other[id];
        let child = |&child: &Id| substitute(&other[child]).unwrap_or_else(|| self.graft(other, child, substitute));
        let children = node.children.iter().map(child).collect();
        let start = self.types.len();
        self.types.extend_from_slice(other.types_of(id));
        self.push(Draft { children, results: start..self.types.len(), predicates: node.predicates.clone(), ..*node })
    }

    pub fn types_of(&self, id: Id) -> &[Candidates] {
        &self.types[self[id].results.clone()]
    }

    /// The first node of a tree, parents before children, for which `test` holds.
    pub fn find(&self, id: Id, test: &mut impl FnMut(Id) -> bool) -> Option<Id> {
        if test(id) { Some(id) } else { self[id].children.iter().find_map(|&child| self.find(child, test)) }
    }

    pub fn visit(&self, id: Id, visit: &mut impl FnMut(Id)) {
        visit(id);
        self[id].children.iter().for_each(|&child| self.visit(child, visit));
    }

    /// Gives `ty` to the values in a tree of which nothing is known.
    pub fn assume(&mut self, id: Id, ty: Type) {
        self[id].children.clone().into_iter().for_each(|child| self.assume(child, ty));
        for value in self[id].results.clone() {
            if self.types[value].is_unknown() {
                self.types[value] = TypeSet::of(ty).into();
            }
        }
    }

    /// The finished tree for one hardware mode, unless a node has no type there.
    pub fn finish(&self, id: Id, mode: usize) -> Option<Node<'a>> {
        let node = &self[id];
        let mut types = SmallVec::new();
        for candidates in self.types_of(id) {
            let ty = Some(candidates).filter(|candidates| !candidates.is_unknown())?.in_mode(mode).first()?;
            types.push(Type { address_space: candidates.address_space, ..ty });
        }
        let mut children = Vec::with_capacity(node.children.len());
        for &child in &node.children {
            children.push(self.finish(child, mode)?);
        }
        Some(Node {
            op: node.op,
            name: node.name,
            types,
            children: children.into(),
            predicates: node.predicates.as_slice().into(),
            transform: node.transform,
            flags: node.flags,
            predicate_operand: node.predicate_operand,
        })
    }

    /// The tree with the types that each node may still have, for a message.
    pub fn describe(&self, id: Id, types: &Types) -> String {
        let node = &self[id];
        let mut text = node.op.to_string();
        for candidates in self.types_of(id).iter().filter(|candidates| !candidates.is_unknown()) {
            let all = candidates.sets.iter().fold(candidates.sets[0], |all, &set| all | set);
            let _ = write!(text, ":[{}]", all.iter().map(|ty| types[ty].name()).collect::<Vec<_>>().join(" "));
        }
        if !node.op.is_leaf() {
            let children: Vec<_> = node.children.iter().map(|&child| self.describe(child, types)).collect();
            text = format!("({text}{}{})", if children.is_empty() { "" } else { " " }, children.join(", "));
        }
        node.name.map_or(text.clone(), |name| format!("{text}:${name}"))
    }
}

impl<'f, 'a> Index<Id> for Forest<'f, 'a> {
    type Output = Draft<'f, 'a>;

    fn index(&self, id: Id) -> &Self::Output {
        &self.nodes[id.0 as usize]
    }
}

impl IndexMut<Id> for Forest<'_, '_> {
    fn index_mut(&mut self, id: Id) -> &mut Self::Output {
        &mut self.nodes[id.0 as usize]
    }
}

/// Every way to pick one of each list of choices, with the last list changing fastest.
pub fn combinations(choices: &[Ids]) -> impl Iterator<Item = Ids> {
    let count = choices.iter().fold(1, |count: usize, list| count.saturating_mul(list.len()));
    (0..count).map(move |mut number| {
        let pick = |list: &Ids| {
            let picked = list[number % list.len()];
            number /= list.len();
            picked
        };
        let mut picked: Ids = choices.iter().rev().map(pick).collect();
        picked.reverse();
        picked
    })
}
