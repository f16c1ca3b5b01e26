//! Selection patterns as the importer leaves them: fragments inlined, every type known, variants written out.

use std::fmt;
use std::sync::Arc;

use gisel_tablegen::{Record, RecordId};
use smallvec::SmallVec;

use crate::RecordMap;
use crate::target::{Type, Types};

/// All that [`import`](crate::import) found.
pub struct Patterns<'a> {
    /// In the order to try them: by falling complexity, then in the order of definition.
    pub patterns: Vec<Pattern<'a>>,
    /// Patterns that are well formed but of no use. LLVM drops these too, mostly without a word.
    pub dropped: Vec<Dropped<'a>>,
    /// The values of each `OperandWithDefaultOps`.
    pub default_operands: RecordMap<Vec<Node<'a>>>,
}

#[derive(Clone, Debug)]
pub struct Dropped<'a> {
    pub record: Record<'a>,
    pub reason: DropReason,
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub enum DropReason {
    /// Nothing gives this node a type.
    Untyped(String),
    /// Constants are moved to the right of a commutative operator before selection.
    ConstantOnLeft,
}

impl fmt::Display for DropReason {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            DropReason::Untyped(node) => write!(out, "nothing gives {node} a type"),
            DropReason::ConstantOnLeft => write!(out, "a constant on the left of a commutative operator never matches"),
        }
    }
}

/// One tree to match and the tree that replaces it. A record gives one for each alternative of its fragments,
/// order of commutative operands, and hardware mode.
#[derive(Clone, Debug)]
pub struct Pattern<'a> {
    /// The `Pattern` or `Instruction` that defines it. `record.position()` is its file and line.
    pub record: Record<'a>,
    pub source: Node<'a>,
    /// Its named nodes stand for the source's nodes of the same name. Default operands are not filled in.
    pub result: Arc<Node<'a>>,
    /// The `Predicate`s that must all hold, sorted by name.
    pub predicates: Arc<[Record<'a>]>,
    /// Set if its types depend on the hardware mode.
    pub mode: Option<ModeChoice>,
    /// Where an instruction's `(set ...)` puts each result of the source. Empty for a `Pat`, whose results go to
    /// the outputs in order, and then to the first implicit def.
    pub destinations: Vec<Destination<'a>>,
    /// How much the source covers, plus `AddedComplexity`.
    pub complexity: i64,
    /// Its place in the order in which LLVM meets patterns, which breaks ties in LLVM's tables.
    pub serial: usize,
}

/// The hardware mode that a pattern is for, by the numbers of [`Types::modes`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum ModeChoice {
    Is(usize),
    /// The default: none of the modes whose bits are set.
    NoneOf(u64),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Destination<'a> {
    /// A place in the instruction's operands.
    Operand(usize),
    /// A `Register` that the instruction defines implicitly, such as the flags.
    Register(Record<'a>),
}

/// What a node is.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Op<'a> {
    /// An `SDNode`. Written bare, as in `imm:$k` or `bb:$target`, it is a node without children.
    Node(Record<'a>),
    /// An `Intrinsic`, whose children are its arguments.
    Intrinsic(Record<'a>),
    /// An `Instruction`, in a result.
    Instruction(Record<'a>),
    /// An `SDNodeXForm` applied to the one child, in a result.
    Transform(Record<'a>),
    /// A `ComplexPattern` whose children name its parts, as in `(addr $base, $offset)`.
    Complex(Record<'a>),
    /// Any other def: a register class or operand, register, value type, condition code, sub-register index,
    /// or a `ComplexPattern` named as a whole.
    Leaf(Record<'a>),
    Int(i64),
    /// A bare `$name`.
    Any,
}

impl<'a> Op<'a> {
    pub fn record(self) -> Option<Record<'a>> {
        match self {
            Op::Node(record) | Op::Intrinsic(record) | Op::Instruction(record) | Op::Transform(record) => Some(record),
            Op::Complex(record) | Op::Leaf(record) => Some(record),
            Op::Int(_) | Op::Any => None,
        }
    }

    pub fn is_leaf(self) -> bool {
        matches!(self, Op::Leaf(_) | Op::Int(_) | Op::Any)
    }
}

impl fmt::Display for Op<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Op::Int(value) => write!(out, "{value}"),
            op => out.write_str(op.record().map_or("?", Record::name)),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Node<'a> {
    pub op: Op<'a>,
    /// Without the `$`. Two source nodes of one name must match the same value.
    pub name: Option<&'a str>,
    /// One for each result. An instruction's first implicit def counts as a last result if it has just one type.
    pub types: SmallVec<[Type; 1]>,
    pub children: Box<[Node<'a>]>,
    /// The fragments rooted here that test something, innermost first.
    pub predicates: Box<[Predicate<'a>]>,
    /// The `OperandTransform` of the fragment rooted here. In results it has become an [`Op::Transform`] node.
    pub transform: Option<Record<'a>>,
    /// The fragment rooted here that is also a `GISelFlags`.
    pub flags: Option<Record<'a>>,
    /// Set if a predicate further up reads this node as an operand.
    pub predicate_operand: Option<PredicateOperand>,
}

/// A use of a `PatFrags` that has `PredicateCode` or `ImmediateCode`, or sets `IsLoad`, `IsStore`, `IsAtomic`,
/// `HasNoUse` or `HasOneUse`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Predicate<'a> {
    pub fragment: Record<'a>,
    /// Set if the fragment has `PredicateCodeUsesOperands`.
    pub scope: Option<Scope>,
}

/// Tells one use of a fragment from every other.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Scope(pub(crate) RecordId, pub(crate) u32);

/// Operand number `index` of the [`Predicate`] with this scope.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct PredicateOperand {
    pub scope: Scope,
    pub index: u32,
}

impl<'a> Node<'a> {
    /// Whether `test` holds for this node or one below it. Parents are tested before their children.
    pub fn any<'n>(&'n self, test: &mut impl FnMut(&'n Node<'a>) -> bool) -> bool {
        test(self) || self.children.iter().any(|child| child.any(test))
    }

    /// The tree on one line, as in `(add:i32 GPR:i32:$a, (imm:i32)<simm12>:$b)`.
    pub fn display<'n>(&'n self, types: &'n Types<'a>) -> impl fmt::Display {
        NodeText(self, types)
    }
}

struct NodeText<'n, 'a>(&'n Node<'a>, &'n Types<'a>);

impl fmt::Display for NodeText<'_, '_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let NodeText(node, types) = *self;
        if !node.op.is_leaf() {
            out.write_str("(")?;
        }
        node.op.fmt(out)?;
        for &ty in &node.types {
            out.write_str(":")?;
            out.write_str(types[ty].name())?;
        }
        for (index, child) in node.children.iter().enumerate() {
            out.write_str(if index == 0 { " " } else { ", " })?;
            NodeText(child, types).fmt(out)?;
        }
        if !node.op.is_leaf() {
            out.write_str(")")?;
        }
        for predicate in &node.predicates {
            write!(out, "<{}>", predicate.fragment)?;
        }
        node.name.map_or(Ok(()), |name| write!(out, ":${name}"))
    }
}
