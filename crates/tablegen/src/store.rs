//! Everything that loading produces and that outlives it.

use crate::pool::{Pool, Val};
use crate::record::RecordId;
use crate::shape::{Shape, ShapeId};
use crate::source::{Sources, Trail};
use crate::symbol::{Symbol, SymbolMap, Symbols};
use crate::types::Types;

pub(crate) struct Stored {
    pub name: Symbol,
    pub shape: ShapeId,
    pub values: Box<[Val]>,
    pub trail: Trail,
    /// Orders records by when they were begun, which is not when they were finished.
    pub serial: u32,
    pub is_class: bool,
    pub is_anonymous: bool,
}

#[derive(Default)]
pub(crate) struct Store {
    pub sources: Sources,
    pub symbols: Symbols,
    pub types: Types,
    pub pool: Pool,
    pub shapes: Vec<Shape>,
    pub records: Vec<Stored>,
    pub defs: SymbolMap<Option<RecordId>>,
    pub classes: SymbolMap<Option<RecordId>>,
}

impl Store {
    #[inline]
    pub fn record(&self, id: RecordId) -> &Stored {
        &self.records[id.index()]
    }

    #[inline]
    pub fn shape(&self, shape: ShapeId) -> &Shape {
        &self.shapes[shape.0 as usize]
    }

    #[inline]
    pub fn shape_of(&self, id: RecordId) -> &Shape {
        self.shape(self.record(id).shape)
    }

    pub fn name_of(&self, id: RecordId) -> &str {
        self.symbols.text(self.record(id).name)
    }
}
