//! Debug information, as DWARF 4, which every tool reads whichever version the front end asked for.
//!
//! A worker keeps only a function's source positions and the places of its variables. The entries are made here from
//! the module's metadata. Each unit is whole in itself: it repeats the types and inlined functions that it shares.

#![expect(non_upper_case_globals, reason = "patterns use the names in the DWARF standard")]

mod data;
mod functions;
mod lines;
mod location;
mod scopes;
mod tree;
mod types;
mod unit;
mod variables;

use gisel_mir::Symbol;
use gisel_mir::debug::{Field, NodeId};
use rustc_hash::FxHashMap;

use crate::Object;
use crate::object::{Place, SectionId};
pub(crate) use lines::ListedLines;
use unit::Unit;

const VERSION: u16 = 4;
const ADDRESS_SIZE: u8 = 8;

/// The bits of [`Field::Flags`].
mod flag {
    pub const ACCESS: u64 = 3;
    pub const FORWARD_DECLARATION: u64 = 1 << 2;
    pub const VIRTUAL: u64 = 1 << 5;
    pub const ARTIFICIAL: u64 = 1 << 6;
    pub const EXPLICIT: u64 = 1 << 7;
    pub const PROTOTYPED: u64 = 1 << 8;
    pub const VECTOR: u64 = 1 << 11;
    pub const STATIC_MEMBER: u64 = 1 << 12;
    pub const LVALUE_REFERENCE: u64 = 1 << 13;
    pub const RVALUE_REFERENCE: u64 = 1 << 14;
    pub const EXPORTS_SYMBOLS: u64 = 1 << 15;
    pub const BIT_FIELD: u64 = 1 << 19;
    pub const NO_RETURN: u64 = 1 << 20;
    pub const PASS_BY_VALUE: u64 = 1 << 22;
    pub const PASS_BY_REFERENCE: u64 = 1 << 23;
    pub const ENUM_CLASS: u64 = 1 << 24;
}

/// What the units of a module share.
#[derive(Default)]
struct Shared<'a> {
    /// An assembler will choose the size of each instruction, so distances in code are not known yet.
    is_for_assembler: bool,
    strings: FxHashMap<std::borrow::Cow<'a, [u8]>, Place>,
    string_section: Option<SectionId>,
    /// The variable that each `GlobalVariableExpression` is attached to.
    described: FxHashMap<NodeId, Symbol>,
    files: lines::Files,
}

impl<'a> Object<'a> {
    /// Adds the sections that describe the source, if the module says anything of it.
    pub fn add_debug_info(&mut self, is_for_assembler: bool) {
        let debug = &self.module.debug;
        if debug.units.is_empty() {
            return;
        }
        let mut functions = FxHashMap::<_, Vec<_>>::default();
        for (code, source) in self.codes().filter_map(|code| Some((code, code.debug.as_deref()?))) {
            let unit = debug.metadata.node(source.subprogram).get(Field::Unit).id;
            functions.entry(unit).or_default().push((code, source));
        }
        let described = debug.globals.iter().map(|&(symbol, node)| (node, symbol)).collect();
        let mut shared = Shared { is_for_assembler, described, ..Shared::default() };
        let units = debug.units.iter().map(|&unit| debug.metadata.node(unit));
        for node in units.filter(|unit| unit.number(Field::EmissionKind) != 0) {
            Unit::new(self, &mut shared, node).write(&functions.remove(&node.id).unwrap_or_default());
        }
        self.listed_lines.files = shared.files.take_paths();
    }
}
