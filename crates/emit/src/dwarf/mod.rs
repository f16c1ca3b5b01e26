//! Debug information, in the version of DWARF that the module asks for.
//!
//! A worker keeps only a function's [`Outline`] and the places of its variables. The entries are made here from the
//! module's metadata. The units of a linked module share their strings and abbreviations. A structure or a
//! declared function is described by the first unit that needs it, and what is smaller is repeated.

#![expect(non_upper_case_globals, reason = "patterns use the names in the DWARF standard")]

mod calls;
mod data;
mod frames;
mod functions;
mod indexes;
mod lines;
mod location;
mod macros;
mod node_map;
mod outline;
mod scopes;
mod sequences;
mod shapes;
mod split;
mod strings;
mod tables;
mod tree;
mod types;
mod unit;
mod variables;

use gisel_mir::Symbol;
use gisel_mir::debug::{Field, NodeId};
use rustc_hash::FxHashMap;

use crate::object::Place;
use crate::{DebugOptions, Object};
pub(crate) use lines::ListedLines;
pub use outline::{Outline, Outliner};
pub use split::write_split_file;
use unit::Unit;

/// For a module that names none.
const DEFAULT_VERSION: u16 = 4;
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
    pub const ALL_CALLS_DESCRIBED: u64 = 1 << 29;
}

/// What the units of a module share.
#[derive(Default)]
struct Shared<'a> {
    version: u16,
    options: DebugOptions,
    /// An assembler will choose the size of each instruction, so distances in code are not known yet.
    is_for_assembler: bool,
    strings: strings::Strings<'a>,
    /// The last unit writes these two tables. Each follows an empty piece, which the units name.
    string_offsets: data::Data,
    string_offsets_origin: Option<Place>,
    shapes: shapes::Shapes,
    abbreviations_origin: Option<Place>,
    /// The entries that later units name and do not repeat, each as an index into `written`: a unit and an offset.
    written_nodes: node_map::NodeMap,
    written: Vec<(Place, u32)>,
    /// The variable that each `GlobalVariableExpression` is attached to.
    described: FxHashMap<NodeId, Symbol>,
    /// By function.
    subprograms: FxHashMap<Symbol, NodeId>,
    files: lines::Files,
    /// Memory for the next function.
    scope_entries: Vec<tree::EntryId>,
}

impl<'a> Object<'a> {
    /// Adds the sections that describe the source, if the module says anything of it.
    pub fn add_debug_info(&mut self, options: &DebugOptions, is_for_assembler: bool) {
        (self.compression, self.listed_lines.repeats_frames) = (options.compression, options.frames);
        if options.frames && !is_for_assembler {
            frames::add(self);
        }
        let debug = &self.module.debug;
        let units = debug.units.iter().map(|&unit| debug.metadata.node(unit));
        let units: Vec<_> = units.filter(|unit| unit.number(Field::EmissionKind) != 0).collect();
        if units.is_empty() {
            return;
        }
        let mut functions = FxHashMap::<_, Vec<_>>::default();
        let mut subprograms: FxHashMap<_, _> = debug.declarations.iter().copied().collect();
        for (code, source) in self.codes().filter_map(|code| Some((code, code.debug.as_deref()?))) {
            let unit = debug.metadata.node(source.subprogram).id_of(Field::Unit);
            functions.entry(unit).or_default().push((code, source));
            subprograms.insert(code.symbol, source.subprogram);
        }
        let asked = options.version.map(i64::from).or_else(|| self.module.flag("Dwarf Version"));
        let version =
            asked.filter(|&version| version > 0).map_or(DEFAULT_VERSION, |version| version.clamp(2, 5) as u16);
        // The lists of a `.dwo` file need lengths that only an assembler would know.
        let is_split = options.split_file.is_some() && version >= 4 && !is_for_assembler;
        let described = debug.globals.iter().map(|&(symbol, node)| (node, symbol)).collect();
        let options = options.clone();
        let mut shared = Shared { version, options, is_for_assembler, described, subprograms, ..Shared::default() };
        shared.strings.are_pieces = is_for_assembler;
        // Debuggers expect one unit in a `.dwo` file, so there the first takes in the others.
        let mut groups = units.chunks(if is_split { units.len() } else { 1 });
        while let Some(nodes) = groups.next() {
            let own: Vec<_> = nodes.iter().flat_map(|node| functions.remove(&node.id).unwrap_or_default()).collect();
            Unit::new(self, &mut shared, nodes[0], is_split, groups.len() == 0).write(nodes, &own);
        }
        shared.strings.finish(self);
        self.listed_lines.files = shared.files.take().into_iter().map(|file| file.path).collect();
    }
}
