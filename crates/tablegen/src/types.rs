//! Types, interned. A record type is the set of classes that a value is known to derive from.

use crate::record::RecordId;
use crate::table::HandleMap;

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
    index: HandleMap<TypeKind, Type>,
}

impl Default for Types {
    fn default() -> Self {
        use TypeKind::*;
        let mut types = Types { kinds: Vec::new(), index: HandleMap::default() };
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
        &self.kinds[ty.0 as usize]
    }
}
