//! Everything that loading produces and that outlives it.

use crate::pool::{Pool, Val};
use crate::record::RecordId;
use crate::shape::{Shape, ShapeId};
use crate::source::{Loc, Sources, Trail};
use crate::symbol::{Symbol, SymbolMap, Symbols};
use crate::types::{Type, Types};

pub(crate) struct Stored {
    pub name: Symbol,
    pub shape: ShapeId,
    pub values: Box<[Val]>,
    pub trail: Trail,
    /// Orders records by when they were begun, which is not when they were finished.
    pub serial: u32,
    /// Only a class has one.
    pub template: Option<TemplateId>,
    pub is_anonymous: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct TemplateId(pub u32);

/// How a class or multiclass is parameterised.
pub(crate) struct Template {
    /// `Class:` or `Multiclass::`, which makes its parameters' names unique.
    pub prefix: String,
    pub params: Vec<Param>,
    /// The variable that `NAME` means inside it.
    pub name_variable: Symbol,
    pub checks: Vec<Check>,
}

#[derive(Clone, Copy)]
pub(crate) struct Param {
    pub short_name: Symbol,
    pub name: Symbol,
    pub variable: Val,
    pub ty: Type,
    pub default: Val,
    pub has_default: bool,
    pub is_used: bool,
    pub loc: Loc,
}

/// An `assert`, or without a condition a `dump`.
#[derive(Clone, Copy)]
pub(crate) struct Check {
    pub loc: Loc,
    pub condition: Option<Val>,
    pub message: Val,
}

#[derive(Default)]
pub(crate) struct Store {
    pub sources: Sources,
    pub symbols: Symbols,
    pub types: Types,
    pub pool: Pool,
    pub shapes: Vec<Shape>,
    pub records: Vec<Stored>,
    pub templates: Vec<Template>,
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

    #[inline]
    pub fn template(&self, id: TemplateId) -> &Template {
        &self.templates[id.0 as usize]
    }

    pub fn template_mut(&mut self, id: TemplateId) -> &mut Template {
        &mut self.templates[id.0 as usize]
    }

    pub fn name_of(&self, id: RecordId) -> &str {
        self.symbols.text(self.record(id).name)
    }
}
