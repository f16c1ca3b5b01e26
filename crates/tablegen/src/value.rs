//! The values of fields, as small copyable views into the loaded records.

use crate::op::Op;
use crate::pool::{Val, View};
use crate::record::Record;
use crate::records::Records;
use std::fmt;

/// A value. It displays as TableGen prints it. The values of defs compare and hash by content, in constant time.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub(crate) records: &'a Records,
    pub(crate) val: Val,
}

/// A [`Value`] taken apart, for matching.
#[derive(Clone, Copy)]
pub enum ValueKind<'a> {
    /// `?`
    Unset,
    Bit(bool),
    Bits(Bits<'a>),
    Int(i64),
    /// A string, written in quotes or as `[{ code }]`.
    String(&'a str),
    List(List<'a>),
    Dag(Dag<'a>),
    Def(Record<'a>),
    /// An expression that is not resolved. Only classes, and fields declared with `field`, have these.
    Unresolved,
}

impl<'a> Value<'a> {
    #[inline]
    fn with(self, val: Val) -> Value<'a> {
        Value { records: self.records, val }
    }

    #[inline]
    fn operands(self) -> &'a [Val] {
        self.records.store.pool.operands(self.val)
    }

    pub fn kind(self) -> ValueKind<'a> {
        match self.records.store.pool.view(self.val) {
            View::Unset => ValueKind::Unset,
            View::Bit(bit) => ValueKind::Bit(bit),
            View::Int(int) => ValueKind::Int(int),
            View::Str(text) | View::Code(text) => ValueKind::String(self.records.text(text)),
            View::Def(id) => ValueKind::Def(self.records.get(id)),
            View::Node(node) => match node.op {
                Op::Bits => ValueKind::Bits(Bits(self)),
                Op::List => ValueKind::List(List(self)),
                Op::Dag => ValueKind::Dag(Dag(self)),
                _ => ValueKind::Unresolved,
            },
        }
    }

    #[inline]
    pub fn is_unset(self) -> bool {
        self.val == Val::UNSET
    }

    #[inline]
    pub fn as_bit(self) -> Option<bool> {
        self.val.bit()
    }

    /// The number in an `int`, and in nothing else.
    #[inline]
    pub fn as_int(self) -> Option<i64> {
        self.records.store.pool.int(self.val)
    }

    /// The number in an `int`, a `bit`, or `bits` that are all known.
    pub fn to_int(self) -> Option<i64> {
        self.records.store.pool.to_int(self.val)
    }

    #[inline]
    pub fn as_str(self) -> Option<&'a str> {
        self.val.symbol().map(|text| self.records.store.symbols.text(text))
    }

    /// Whether this is a string that was written as `[{ code }]`.
    pub fn is_code(self) -> bool {
        self.val.is_code()
    }

    #[inline]
    pub fn as_def(self) -> Option<Record<'a>> {
        self.val.def().map(|id| self.records.get(id))
    }

    #[inline]
    pub fn as_bits(self) -> Option<Bits<'a>> {
        self.records.store.pool.operands_of(self.val, Op::Bits).map(|_| Bits(self))
    }

    #[inline]
    pub fn as_list(self) -> Option<List<'a>> {
        self.records.store.pool.operands_of(self.val, Op::List).map(|_| List(self))
    }

    #[inline]
    pub fn as_dag(self) -> Option<Dag<'a>> {
        self.records.store.pool.operands_of(self.val, Op::Dag).map(|_| Dag(self))
    }

    /// The name, if this is a plain reference to a field.
    fn as_variable(self) -> Option<&'a str> {
        self.records.store.pool.variable_name(self.val).map(|name| self.records.text(name))
    }

    fn to_bit(self) -> Bit<'a> {
        let reference = match self.records.store.pool.operands_of(self.val, Op::BitOf) {
            Some(&[of, index]) => self.with(of).as_variable().zip(self.with(index).as_int()),
            _ => self.as_variable().map(|name| (name, 0)),
        };
        match (reference, self.as_bit()) {
            (Some((name, index)), _) => Bit::Field { name, index: index as u32 },
            (_, Some(bit)) => Bit::Known(bit),
            _ if self.is_unset() => Bit::Unset,
            _ => Bit::Unresolved,
        }
    }
}

/// One bit of a `bits` value.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Bit<'a> {
    Known(bool),
    /// `?`
    Unset,
    /// A bit of one of the record's own unset fields, as `let Inst{4-0} = Rd` leaves them.
    Field {
        name: &'a str,
        index: u32,
    },
    /// Any other expression.
    Unresolved,
}

/// A `bits<n>` value. Bit 0 is the least significant.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Bits<'a>(Value<'a>);

impl<'a> Bits<'a> {
    pub fn len(self) -> usize {
        self.0.operands().len()
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    pub fn get(self, index: usize) -> Option<Bit<'a>> {
        self.0.operands().get(index).map(|&bit| self.0.with(bit).to_bit())
    }

    /// From bit 0 up.
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Bit<'a>> + ExactSizeIterator + Clone {
        self.0.operands().iter().map(move |&bit| self.0.with(bit).to_bit())
    }

    /// The number, if every bit is known and it fits.
    pub fn to_u64(self) -> Option<u64> {
        self.0.to_int().map(|int| int as u64)
    }

    pub fn as_value(self) -> Value<'a> {
        self.0
    }
}

/// A `list<T>` value.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct List<'a>(Value<'a>);

impl<'a> List<'a> {
    #[inline]
    pub fn len(self) -> usize {
        self.0.operands().len()
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(self, index: usize) -> Option<Value<'a>> {
        self.0.operands().get(index).map(|&item| self.0.with(item))
    }

    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Value<'a>> + ExactSizeIterator + Clone {
        self.0.operands().iter().map(move |&item| self.0.with(item))
    }

    pub fn as_value(self) -> Value<'a> {
        self.0
    }
}

/// A `(operator:$name argument:$name, ...)` value.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Dag<'a>(Value<'a>);

/// An argument of a [`Dag`]. A bare `$name` has the value `?`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct DagArg<'a> {
    pub value: Value<'a>,
    /// Without the `$`.
    pub name: Option<&'a str>,
}

impl<'a> Dag<'a> {
    /// The operands are pairs of a value and its name, the operator's first.
    #[inline]
    fn pairs(self) -> &'a [[Val; 2]] {
        self.0.operands().as_chunks().0
    }

    #[inline]
    fn unpack(self, [value, name]: [Val; 2]) -> DagArg<'a> {
        DagArg { value: self.0.with(value), name: self.0.with(name).as_str() }
    }

    #[inline]
    pub fn operator(self) -> Value<'a> {
        self.0.with(self.pairs()[0][0])
    }

    /// The operator's name, without the `$`.
    #[inline]
    pub fn name(self) -> Option<&'a str> {
        self.unpack(self.pairs()[0]).name
    }

    /// The number of arguments.
    #[inline]
    pub fn len(self) -> usize {
        self.pairs().len() - 1
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn arg(self, index: usize) -> Option<DagArg<'a>> {
        self.pairs()[1..].get(index).map(|&pair| self.unpack(pair))
    }

    #[inline]
    pub fn args(self) -> impl DoubleEndedIterator<Item = DagArg<'a>> + ExactSizeIterator + Clone {
        self.pairs()[1..].iter().map(move |&pair| self.unpack(pair))
    }

    pub fn as_value(self) -> Value<'a> {
        self.0
    }
}

impl PartialEq for Value<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.val == other.val
    }
}

impl Eq for Value<'_> {}

impl std::hash::Hash for Value<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.val.hash(state);
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(&self.records.store.show(self.val))
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl fmt::Display for Dag<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}
