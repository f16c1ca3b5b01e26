//! One class or def, and typed access to its fields with errors that point at it.

use crate::diagnostic::{Diagnostic, Position, Result, Severity};
use crate::pool::Val;
use crate::records::{Name, Records};
use crate::shape::Slot;
use crate::store::Stored;
use crate::symbol::Symbol;
use crate::value::{Bits, Dag, List, Value};
use std::fmt;

/// A record without the borrow. [`Records::get`] gives the record back.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct RecordId(pub(crate) u32);

impl RecordId {
    /// A dense number below [`Records::id_count`].
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A class or def. Records compare by identity, order by definition, and display as their name.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub(crate) records: &'a Records,
    pub(crate) id: RecordId,
}

/// A field of a record.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    slot: Slot,
    value: Value<'a>,
}

impl<'a> Field<'a> {
    pub fn name(self) -> &'a str {
        self.value.records.text(self.slot.name)
    }

    pub fn value(self) -> Value<'a> {
        self.value
    }

    /// The declared type as TableGen spells it, such as `list<Register>`.
    pub fn type_name(self) -> String {
        self.value.records.store.show_type(self.slot.ty)
    }

    /// Whether it was declared with the `field` keyword.
    pub fn has_field_keyword(self) -> bool {
        self.slot.is_loose
    }
}

impl<'a> Record<'a> {
    #[inline]
    fn stored(self) -> &'a Stored {
        self.records.store.record(self.id)
    }

    #[inline]
    pub fn id(self) -> RecordId {
        self.id
    }

    /// The records that this is one of.
    #[inline]
    pub fn records(self) -> &'a Records {
        self.records
    }

    #[inline]
    pub fn name(self) -> &'a str {
        self.records.store.name_of(self.id)
    }

    #[inline]
    pub fn symbol(self) -> Symbol {
        self.stored().name
    }

    pub fn is_class(self) -> bool {
        self.stored().template.is_some()
    }

    pub fn is_anonymous(self) -> bool {
        self.stored().is_anonymous
    }

    /// Whether it derives from the class of that name, directly or not.
    #[inline]
    pub fn is_a(self, class: impl Name) -> bool {
        let store = &self.records.store;
        let class = store.classes.get(class.symbol(self.records));
        class.is_some_and(|class| store.shape_of(self.id).classes.contains(&class))
    }

    /// Every class that it derives from, each after its own superclasses.
    pub fn superclasses(self) -> impl DoubleEndedIterator<Item = Record<'a>> + ExactSizeIterator + Clone {
        self.records.store.shape_of(self.id).classes.iter().map(move |&id| self.records.get(id))
    }

    pub fn direct_superclasses(self) -> impl DoubleEndedIterator<Item = Record<'a>> + ExactSizeIterator + Clone {
        self.records.store.shape_of(self.id).direct_classes.iter().map(move |&id| self.records.get(id))
    }

    /// The place of the `def` or `class` itself.
    pub fn position(self) -> Position<'a> {
        self.positions()[0]
    }

    /// That place, then those of the `defm`s that instantiated it, the outermost last.
    pub fn positions(self) -> Vec<Position<'a>> {
        let sources = &self.records.store.sources;
        sources.locs(self.stored().trail).into_iter().map(|loc| sources.position(loc)).collect()
    }

    /// A message that shows this record's source line and chain of instantiations.
    pub fn diagnostic(self, severity: Severity, message: impl Into<String>) -> Diagnostic {
        let sources = &self.records.store.sources;
        sources.diagnostic(severity, &sources.locs(self.stored().trail), message.into())
    }

    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        self.diagnostic(Severity::Error, message)
    }

    pub fn warning(self, message: impl Into<String>) -> Diagnostic {
        self.diagnostic(Severity::Warning, message)
    }

    /// The def as a value, as it would be in a dag.
    pub fn as_value(self) -> Value<'a> {
        Value { records: self.records, val: Val::of_def(self.id) }
    }

    /// The fields in the order of declaration, without a class's template arguments.
    pub fn fields(self) -> impl ExactSizeIterator<Item = Field<'a>> + Clone {
        let slots = self.records.store.shape_of(self.id).slots().iter().zip(&self.stored().values);
        slots.map(move |(&slot, &val)| Field { slot, value: Value { records: self.records, val } })
    }

    /// A field's value, if there is such a field.
    #[inline]
    pub fn get(self, field: impl Name) -> Option<Value<'a>> {
        self.lookup(field.symbol(self.records))
    }

    #[inline]
    fn lookup(self, field: Symbol) -> Option<Value<'a>> {
        let stored = self.stored();
        let slot = self.records.store.shape(stored.shape).find(field)?;
        Some(Value { records: self.records, val: stored.values[slot] })
    }

    /// Whether the field exists and is not `?`.
    pub fn is_set(self, field: impl Name) -> bool {
        self.get(field).is_some_and(|value| !value.is_unset())
    }

    #[inline]
    fn typed<T>(self, field: impl Name, expected: &str, read: impl FnOnce(Value<'a>) -> Option<T>) -> Result<T> {
        let value = self.get(field);
        value.and_then(read).ok_or_else(|| self.field_error(&field.describe(self.records), value, expected))
    }

    #[cold]
    fn field_error(self, field: &str, value: Option<Value>, expected: &str) -> Diagnostic {
        self.error(match value {
            None => format!("'{self}' has no field '{field}'"),
            Some(value) => format!("field '{field}' of '{self}' must be {expected}, but is {value}"),
        })
    }

    /// A field's value, of any kind. Like the getters below, it fails if there is no such field.
    pub fn value(self, field: impl Name) -> Result<Value<'a>> {
        self.typed(field, "a value", Some)
    }

    pub fn bit(self, field: impl Name) -> Result<bool> {
        self.typed(field, "a bit", Value::as_bit)
    }

    pub fn bits(self, field: impl Name) -> Result<Bits<'a>> {
        self.typed(field, "bits", Value::as_bits)
    }

    /// An `int`, a `bit`, or `bits` that are all known.
    pub fn int(self, field: impl Name) -> Result<i64> {
        self.typed(field, "an integer", Value::to_int)
    }

    /// A `string` or `code`.
    pub fn string(self, field: impl Name) -> Result<&'a str> {
        self.typed(field, "a string", Value::as_str)
    }

    pub fn def(self, field: impl Name) -> Result<Record<'a>> {
        self.typed(field, "a def", Value::as_def)
    }

    pub fn dag(self, field: impl Name) -> Result<Dag<'a>> {
        self.typed(field, "a dag", Value::as_dag)
    }

    pub fn list(self, field: impl Name) -> Result<List<'a>> {
        self.typed(field, "a list", Value::as_list)
    }

    pub fn defs(self, field: impl Name) -> Result<Vec<Record<'a>>> {
        self.typed(field, "a list of defs", |value| value.as_list()?.iter().map(Value::as_def).collect())
    }

    pub fn ints(self, field: impl Name) -> Result<Vec<i64>> {
        self.typed(field, "a list of integers", |value| value.as_list()?.iter().map(Value::to_int).collect())
    }

    pub fn strings(self, field: impl Name) -> Result<Vec<&'a str>> {
        self.typed(field, "a list of strings", |value| value.as_list()?.iter().map(Value::as_str).collect())
    }
}

impl PartialEq for Record<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Record<'_> {}

impl std::hash::Hash for Record<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl Ord for Record<'_> {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.stored().serial.cmp(&other.stored().serial)
    }
}

impl PartialOrd for Record<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Record<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(self.name())
    }
}

impl fmt::Debug for Record<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(self.name())
    }
}
