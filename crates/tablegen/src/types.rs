//! Types, interned, and the relations between them.
//!
//! A record type is the set of classes that a value is known to derive from.

use crate::pool::{Val, View};
use crate::record::RecordId;
use crate::store::Store;
use crate::symbol::Symbol;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Type(u32);

impl Type {
    /// What `?` has in place of a type.
    pub const NONE: Type = Type(0);
    pub const BIT: Type = Type(1);
    pub const INT: Type = Type(2);
    pub const STRING: Type = Type(3);
    pub const DAG: Type = Type(4);
    /// The record type with no classes, which every def has.
    pub const ANY_RECORD: Type = Type(5);

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// `!isa` and its like carry a type as an operand.
    pub fn to_operand(self) -> Val {
        Val::of_index(self.index())
    }

    pub fn from_operand(operand: Val) -> Type {
        Type(operand.index() as u32)
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum TypeKind {
    None,
    Bit,
    Int,
    String,
    Dag,
    /// Sorted by name.
    Record(Box<[RecordId]>),
    Bits(u32),
    List(Type),
}

pub(crate) struct Types {
    kinds: Vec<TypeKind>,
    index: FxHashMap<TypeKind, Type>,
    /// By element type and by width: the two kinds that are asked for constantly. `Type::NONE` if not yet made.
    lists: Vec<Type>,
    bits: Vec<Type>,
}

impl Default for Types {
    fn default() -> Self {
        use TypeKind::*;
        let mut types = Types { kinds: Vec::new(), index: FxHashMap::default(), lists: Vec::new(), bits: Vec::new() };
        for kind in [None, Bit, Int, String, Dag, Record(Box::new([]))] {
            types.intern(kind);
        }
        types
    }
}

impl Types {
    pub fn intern(&mut self, kind: TypeKind) -> Type {
        *self.index.entry(kind).or_insert_with_key(|kind| {
            self.kinds.push(kind.clone());
            Type(self.kinds.len() as u32 - 1)
        })
    }

    #[inline]
    pub fn kind(&self, ty: Type) -> &TypeKind {
        &self.kinds[ty.index()]
    }

    pub fn list(&mut self, element: Type) -> Type {
        self.remembered(|types| &mut types.lists, element.index(), TypeKind::List(element))
    }

    pub fn bits(&mut self, width: usize) -> Type {
        self.remembered(|types| &mut types.bits, width, TypeKind::Bits(width as u32))
    }

    #[inline(always)]
    fn remembered(&mut self, table: fn(&mut Self) -> &mut Vec<Type>, index: usize, kind: TypeKind) -> Type {
        if table(self).len() <= index {
            table(self).resize(index + 1, Type::NONE);
        }
        if table(self)[index] == Type::NONE {
            table(self)[index] = self.intern(kind);
        }
        table(self)[index]
    }

    #[inline]
    pub fn element(&self, list: Type) -> Option<Type> {
        if let TypeKind::List(element) = *self.kind(list) { Some(element) } else { None }
    }

    #[inline]
    pub fn width(&self, bits: Type) -> Option<usize> {
        if let TypeKind::Bits(width) = *self.kind(bits) { Some(width as usize) } else { None }
    }

    #[inline]
    pub fn classes(&self, record: Type) -> Option<&[RecordId]> {
        if let TypeKind::Record(classes) = self.kind(record) { Some(classes) } else { None }
    }
}

impl Store {
    #[inline(always)]
    pub fn type_of(&self, val: Val) -> Type {
        match self.pool.view(val) {
            View::Unset => Type::NONE,
            View::Bit(_) => Type::BIT,
            View::Int(_) => Type::INT,
            View::Str(_) | View::Code(_) => Type::STRING,
            View::Def(id) => self.shape_of(id).ty,
            View::Node(node) => node.ty,
        }
    }

    pub fn record_type(&mut self, mut classes: Vec<RecordId>) -> Type {
        classes.sort_by(|&a, &b| self.name_of(a).cmp(self.name_of(b)));
        classes.dedup();
        self.types.intern(TypeKind::Record(classes.into()))
    }

    #[inline]
    fn any_derives_from(&self, classes: &[RecordId], base: RecordId) -> bool {
        classes.iter().any(|&class| class == base || self.shape_of(class).classes.contains(&base))
    }

    /// Whether every value of type `from` is, unchanged, a value of type `to`.
    #[inline]
    pub fn is_subtype(&self, from: Type, to: Type) -> bool {
        from == to || self.is_proper_subtype(from, to)
    }

    fn is_proper_subtype(&self, from: Type, to: Type) -> bool {
        match (self.types.kind(from), self.types.kind(to)) {
            (TypeKind::Record(from), TypeKind::Record(to)) => to.iter().all(|&base| self.any_derives_from(from, base)),
            (&TypeKind::List(from), &TypeKind::List(to)) => self.is_subtype(from, to),
            _ => false,
        }
    }

    /// Whether a value of type `from` may convert to `to`. The value decides whether it does.
    pub fn is_convertible(&self, from: Type, to: Type) -> bool {
        use TypeKind::{Bit, Bits, Int, List};
        match (self.types.kind(from), self.types.kind(to)) {
            (Bit | Bits(_), Int) | (Int, Bit | Bits(_)) | (Bit, Bits(1)) | (Bits(1), Bit) => true,
            (&List(from), &List(to)) => self.is_convertible(from, to),
            _ => self.is_subtype(from, to),
        }
    }

    /// A type that both convert to, as for the two arms of an `!if`. `Type::NONE` agrees with everything.
    pub fn common_type(&mut self, a: Type, b: Type) -> Option<Type> {
        if a == b || b == Type::NONE {
            Some(a)
        } else if let (Some(a), Some(b)) = (self.types.classes(a), self.types.classes(b)) {
            let (mut pending, mut common) = (a.to_vec(), Vec::new());
            while let Some(class) = pending.pop() {
                if self.any_derives_from(b, class) {
                    common.push(class);
                } else {
                    pending.extend(&self.shape_of(class).direct_classes);
                }
            }
            Some(self.record_type(common))
        } else if a == Type::NONE || self.is_convertible(a, b) {
            Some(b)
        } else if self.is_convertible(b, a) {
            Some(a)
        } else {
            let element = self.common_type(self.types.element(a)?, self.types.element(b)?)?;
            Some(self.types.list(element))
        }
    }

    /// The type of `record.field`.
    pub fn field_type(&self, record: Val, field: Symbol) -> Option<Type> {
        let in_record = |&id: &RecordId| self.shape_of(id).find(field).map(|slot| self.shape_of(id).slots()[slot].ty);
        match record.def() {
            Some(def) => in_record(&def),
            None => self.types.classes(self.type_of(record))?.iter().find_map(in_record),
        }
    }
}
