//! From a record's dags to trees.

use gisel_tablegen::{Dag, Diagnostic, Record, Result, Value, ValueKind};

use super::facts::{FactTable, Role};
use super::forest::{Forest, Id, Ids};
use crate::pattern::Op;

/// A pattern of more nodes than this has a fragment or commutative operator that multiplies out of hand.
const MAX_NODES: usize = 1 << 18;

/// Which half of a pattern a tree is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Source,
    Result,
}

/// The work on one record. The steps that follow parsing add their methods in their own files.
pub struct Builder<'b, 'f, 'a> {
    pub facts: &'f FactTable<'f, 'a>,
    pub forest: &'b mut Forest<'f, 'a>,
    /// The record that errors point at.
    pub owner: Record<'a>,
    /// How many scopes of predicates it has opened.
    pub scopes: u32,
}

impl<'b, 'f, 'a> Builder<'b, 'f, 'a> {
    pub fn new(facts: &'f FactTable<'f, 'a>, forest: &'b mut Forest<'f, 'a>, owner: Record<'a>) -> Self {
        Builder { facts, forest, owner, scopes: 0 }
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.owner.error(message)
    }

    pub fn describe(&self, id: Id) -> String {
        self.forest.describe(id, &self.facts.target.types)
    }

    pub fn check_size(&self) -> Result<()> {
        if self.forest.len() > MAX_NODES {
            return Err(self.error("the pattern has too many alternatives"));
        }
        Ok(())
    }

    pub fn parse(&mut self, value: Value<'a>, name: Option<&'a str>, side: Side) -> Result<Id> {
        let id = match value.kind() {
            ValueKind::Dag(dag) => return self.parse_dag(dag, name, side),
            ValueKind::Def(record) => {
                let facts = self.facts.of(record)?;
                match facts.role {
                    Role::Node(_) | Role::Fragment => {
                        self.forest.add(Op::Node(record), Some(facts), Ids::new(), facts.result_count)
                    }
                    _ if facts.leaf.is_some() => self.forest.add(Op::Leaf(record), Some(facts), Ids::new(), 1),
                    _ => return Err(self.error(format!("'{record}' cannot be a leaf of a pattern"))),
                }
            }
            ValueKind::Unset if name.is_some() => self.forest.add(Op::Any, None, Ids::new(), 1),
            _ => match (value.to_int(), name) {
                (Some(number), None) => self.forest.add(Op::Int(number), None, Ids::new(), 1),
                (Some(number), Some(name)) => return Err(self.error(format!("{number} cannot have the name ${name}"))),
                (None, _) => return Err(self.error(format!("{value} cannot be part of a pattern"))),
            },
        };
        self.forest[id].name = name;
        Ok(id)
    }

    fn parse_dag(&mut self, dag: Dag<'a>, name: Option<&'a str>, side: Side) -> Result<Id> {
        let Some(record) = dag.operator().as_def() else {
            let casts = dag.operator().as_list().ok_or_else(|| self.error(format!("{dag} has no operator")))?;
            return self.parse_cast(dag, &casts.iter().filter_map(Value::as_def).collect::<Vec<_>>(), name, side);
        };
        let facts = self.facts.of(record)?;
        let op = match (&facts.role, side) {
            (Role::ValueType, _) => return self.parse_cast(dag, &[record], name, side),
            (Role::Node(_) | Role::Fragment | Role::Set, _) => Op::Node(record),
            (Role::Complex, _) => Op::Complex(record),
            (Role::Intrinsic(_), Side::Source) => Op::Intrinsic(record),
            (Role::Instruction(_), Side::Result) => Op::Instruction(record),
            (Role::Transform, Side::Result) => Op::Transform(record),
            (_, Side::Source) => return Err(self.error(format!("'{record}' is not an operator that can be matched"))),
            (_, Side::Result) => return Err(self.error(format!("'{record}' is not an operator that can be built"))),
        };
        let mut children = Ids::new();
        for arg in dag.args() {
            children.push(self.parse(arg.value, arg.name, side)?);
        }
        if matches!(op, Op::Complex(_)) && children.iter().any(|&child| self.forest[child].name.is_none()) {
            return Err(self.error(format!("every operand of '{record}' needs a name")));
        }
        let id = self.forest.add(op, Some(facts), children, facts.result_count);
        self.forest[id].name = dag.name().or(name);
        Ok(id)
    }

    /// `(i32 x)`, or `([i32, i1] x)` for a node with two results.
    fn parse_cast(&mut self, dag: Dag<'a>, types: &[Record<'a>], name: Option<&str>, side: Side) -> Result<Id> {
        let Some(arg) = dag.arg(0).filter(|_| dag.len() == 1 && name.is_none()) else {
            return Err(self.error(format!("the cast {dag} must have one operand, and no name of its own")));
        };
        let id = self.parse(arg.value, arg.name, side)?;
        let results = self.forest[id].results.clone();
        if results.len() != types.len() {
            return Err(self.error(format!("{dag} gives {} types to {} results", types.len(), results.len())));
        }
        for (result, &ty) in results.zip(types) {
            let facts = self.facts.of(ty)?;
            let (Role::ValueType, Some([allowed, _])) = (&facts.role, &facts.leaf) else {
                return Err(self.error(format!("'{ty}' is not a value type")));
            };
            self.narrow(result, allowed);
        }
        Ok(id)
    }
}

/// Whether a dag uses `null_frag`, which switches its pattern off.
pub fn is_disabled(value: Value, null_frag: Record) -> bool {
    match value.kind() {
        ValueKind::Def(record) => record == null_frag,
        ValueKind::Dag(dag) => {
            dag.operator().as_def() == Some(null_frag) || dag.args().any(|arg| is_disabled(arg.value, null_frag))
        }
        _ => false,
    }
}
