//! Formulas over bit-vectors: the [`gisel_mir::semantics::Domain`] in which opcodes are evaluated for a solver.
//!
//! Equal terms are one node, and constants fold as a term is built. So setting a variable and building again is often
//! a whole proof.

mod model;
mod simplify;
pub mod smt;
#[cfg(test)]
mod tests;

use std::cell::{Cell, RefCell};

use gisel_mir::semantics::{BitOp, Bv, Count, FloatOp};
use gisel_mir::{FloatFormat, IntPredicate, low_mask};
use rustc_hash::FxHashMap;

pub use model::{Model, Program};

/// A term with operators. One bit is a truth value.
pub type Bits<'g> = Bv<Term<'g>>;

/// A node comes after its arguments.
pub type Id = usize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Op {
    Constant(u128),
    Variable(u32),
    /// Never a signed product or division: those are written with the unsigned ones.
    Binary(BitOp),
    /// `Eq`, `Ult` or `Slt`.
    Compare(IntPredicate),
    Select,
    Resize {
        signed: bool,
    },
    Count(Count),
    Reverse(u32),
    /// Every NaN that it gives is [`quiet_nan`].
    Float(FloatOp, FloatFormat),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Node {
    op: Op,
    width: u32,
    args: [Id; 3],
    arity: usize,
}

#[derive(Default)]
pub struct Graph {
    /// Each with a bound on the number of its low bits that can be set.
    nodes: RefCell<Vec<(Node, u32)>>,
    ids: RefCell<FxHashMap<Node, Id>>,
    /// What each term became when it was narrowed to a width. Narrowing goes down through shared parts.
    narrowed: RefCell<FxHashMap<(Id, u32), Option<Id>>>,
    variable_count: Cell<u32>,
}

#[derive(Clone, Copy)]
pub struct Term<'g> {
    pub graph: &'g Graph,
    pub id: Id,
}

impl PartialEq for Term<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

pub fn quiet_nan(format: FloatFormat) -> u128 {
    format.infinity() | format.quiet_bit()
}

impl Graph {
    pub fn constant(&self, width: u32, bits: u128) -> Bits<'_> {
        Bv(self.intern(Op::Constant(bits & low_mask(width)), width, &[]))
    }

    pub fn truth(&self, value: bool) -> Bits<'_> {
        self.constant(1, value.into())
    }

    pub fn variable(&self, width: u32) -> Bits<'_> {
        Bv(self.intern(Op::Variable(self.variable_count.replace(self.variable_count.get() + 1)), width, &[]))
    }

    pub fn all<'g>(&'g self, truths: impl IntoIterator<Item = Bits<'g>>) -> Bits<'g> {
        truths.into_iter().fold(self.truth(true), |all, truth| all & truth)
    }

    pub fn any<'g>(&'g self, truths: impl IntoIterator<Item = Bits<'g>>) -> Bits<'g> {
        truths.into_iter().fold(self.truth(false), |any, truth| any | truth)
    }

    fn intern(&self, op: Op, width: u32, args: &[Term]) -> Term<'_> {
        let ids = [0, 1, 2].map(|index| args.get(index).map_or(0, |arg| arg.id));
        let node = Node { op, width, args: ids, arity: args.len() };
        let id = *self.ids.borrow_mut().entry(node).or_insert_with(|| {
            let active = simplify::active_bits(op, args).min(width);
            let mut nodes = self.nodes.borrow_mut();
            nodes.push((node, active));
            nodes.len() - 1
        });
        Term { graph: self, id }
    }
}

impl<'g> Term<'g> {
    fn node(self) -> Node {
        self.graph.nodes.borrow()[self.id].0
    }

    fn active_bits(self) -> u32 {
        self.graph.nodes.borrow()[self.id].1
    }

    pub fn op(self) -> Op {
        self.graph.nodes.borrow()[self.id].0.op
    }

    pub fn arg(self, index: usize) -> Bits<'g> {
        Bv(Term { id: self.node().args[index], ..self })
    }

    pub fn args(self) -> impl Iterator<Item = Bits<'g>> {
        (0..self.node().arity).map(move |index| self.arg(index))
    }

    pub fn as_constant(self) -> Option<u128> {
        if let Op::Constant(bits) = self.op() { Some(bits) } else { None }
    }

    pub fn is_variable(self) -> bool {
        matches!(self.op(), Op::Variable(_))
    }

    /// The term whose bits this one inverts.
    pub fn as_inverse(self) -> Option<Bits<'g>> {
        let is_inverse =
            self.op() == Op::Binary(BitOp::Xor) && self.arg(1).0.as_constant() == Some(low_mask(self.node().width));
        is_inverse.then(|| self.arg(0))
    }

    /// The nodes that this term is made of, each after its arguments.
    pub fn parts(self) -> Vec<Term<'g>> {
        let nodes = self.graph.nodes.borrow();
        let (mut ids, mut is_seen) = (vec![self.id], vec![false; self.id + 1]);
        let mut next = 0;
        while let Some(&id) = ids.get(next) {
            let node = &nodes[id].0;
            ids.extend(node.args[..node.arity].iter().filter(|&&arg| !std::mem::replace(&mut is_seen[arg], true)));
            next += 1;
        }
        ids.sort_unstable();
        ids.into_iter().map(|id| Term { id, ..self }).collect()
    }

    pub fn variables(self) -> Vec<Bits<'g>> {
        self.parts().into_iter().filter(|part| part.is_variable()).map(Bv).collect()
    }

    /// The truth values that are joined by `and` to make this one.
    pub fn conjuncts(self) -> Vec<Bits<'g>> {
        match (self.op(), self.as_inverse()) {
            (Op::Binary(BitOp::And), _) => self.args().flat_map(|arg| arg.0.conjuncts()).collect(),
            (_, Some(either)) if either.0.op() == Op::Binary(BitOp::Or) => {
                either.0.args().flat_map(|arg| (!arg).0.conjuncts()).collect()
            }
            _ => vec![Bv(self)],
        }
    }

    /// Builds the term again from its leaves up, with what `replace` makes of each new node.
    pub fn rewrite(self, mut replace: impl FnMut(Bits<'g>) -> Bits<'g>) -> Bits<'g> {
        let mut new: Vec<Id> = vec![0; self.id + 1];
        for part in self.parts() {
            let node = part.node();
            let args = node.args.map(|arg| Term { id: new[arg], ..self });
            let is_same = (0..node.arity).all(|index| args[index].id == node.args[index]);
            let built = if is_same { part } else { simplify::build(node.op, node.width, &args[..node.arity]) };
            new[part.id] = replace(Bv(built)).0.id;
        }
        Bv(Term { id: new[self.id], ..self })
    }

    /// With the second term of each pair in place of the first, which is a variable.
    pub fn substitute(self, bindings: &[(Bits<'g>, Bits<'g>)]) -> Bits<'g> {
        self.rewrite(|part| bindings.iter().find(|binding| binding.0.0.id == part.0.id).map_or(part, |found| found.1))
    }
}
