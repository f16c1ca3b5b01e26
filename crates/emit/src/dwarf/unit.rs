//! One compile unit. A node gets its entry when something first names it, and is described later from a queue, so
//! that long chains and cycles of types need no recursion.

use std::collections::VecDeque;
use std::hash::DefaultHasher;

use gimli::constants::*;
use gisel_mir::debug::{Field, Kind, Node, NodeId};
use gisel_mir::sort::sort_by_key;
use rustc_hash::FxHashMap;

use super::data::{Data, Span};
use super::functions::DEFINITION;
use super::indexes::{NameTable, Named};
use super::location::Part;
use super::node_map::NodeMap;
use super::scopes::CodeRange;
use super::sequences::Lines;
use super::tables::{ListKind, Tables};
use super::tree::{EntryId, Header, Layout, Tree};
use super::{Shared, flag, lines};
use crate::code_debug::CodeDebug;
use crate::object::Place;
use crate::{Code, Object};

/// How many links of a chain of scopes or type aliases are followed. Damaged input can make one endless.
pub const LONGEST_CHAIN: usize = 1000;

pub struct Unit<'a, 'o> {
    pub object: &'o mut Object<'a>,
    pub shared: &'o mut Shared<'a>,
    pub tree: Tree,
    pub tables: Tables,
    pub node: Node<'a>,
    pub is_split: bool,
    pub is_last: bool,
    /// Takes in all that is split off.
    pub signature: DefaultHasher,
    pub name_table: NameTable,
    pub named: Vec<Named>,
    /// For a function, this is the entry that its inlined copies share.
    pub entries: NodeMap,
    /// The entries of the functions that have code, and the latest of each of their variables.
    pub concrete: NodeMap,
    pub global_parts: FxHashMap<NodeId, Vec<Part<'a>>>,
    pending: VecDeque<(EntryId, Node<'a>)>,
    /// What later units need not repeat.
    offered: Vec<(NodeId, EntryId)>,
}

impl<'a, 'o> Unit<'a, 'o> {
    pub fn new(
        object: &'o mut Object<'a>,
        shared: &'o mut Shared<'a>,
        node: Node<'a>,
        is_split: bool,
        is_last: bool,
    ) -> Self {
        let (tables, signature, named, entries, concrete, global_parts, pending, offered) = Default::default();
        let (tree, name_table) =
            (Tree::new(shared.version, std::mem::take(&mut shared.shapes)), NameTable::of(node, shared.version));
        Unit {
            object,
            shared,
            tree,
            tables,
            node,
            is_split,
            is_last,
            offered,
            signature,
            name_table,
            named,
            entries,
            concrete,
            global_parts,
            pending,
        }
    }

    /// `sources` are the module's units whose contents it describes.
    pub fn write(mut self, sources: &[Node<'a>], functions: &[(&'a Code, &'a CodeDebug)]) {
        let file = self.node.get(Field::File);
        // In assembly text all units have one table of files.
        if !self.shared.is_for_assembler || self.object.module.debug.units.len() == 1 {
            self.shared.files.directory = file.get(Field::Directory).text().to_vec();
        }
        self.shared.files.first = (self.shared.version < 5 || self.shared.is_for_assembler).into();
        self.shared.files.number(file);
        let entries: Vec<_> = functions.iter().map(|_| self.tree.reserve()).collect();
        functions
            .iter()
            .zip(&entries)
            .for_each(|((_, source), entry)| self.concrete.insert(source.subprogram, entry.0));
        sources.iter().for_each(|source| self.add_globals(source.get(Field::Globals)));
        for (&(code, source), entry) in functions.iter().zip(entries) {
            self.add_function(entry, code, source);
        }
        for list in [Field::Enums, Field::RetainedTypes, Field::Imports] {
            sources.iter().flat_map(|source| source.get(list).elements()).for_each(|element| self.require(element));
        }
        self.describe_pending();

        let macros = self.macro_records();
        let line_table = self.line_table(functions);
        self.describe_root();
        self.add_macros(&macros, line_table);
        self.finish_own_tables();
        let (mut header, mut split_layout) = (Header { kind: DW_UT_compile, signature: None }, None);
        if self.is_split {
            let signature = self.sign();
            split_layout = Some(self.write_tree(Header { kind: DW_UT_split_compile, signature: Some(signature) }).2);
            header = self.begin_skeleton(signature);
        }
        let ranges = self.covered_code(functions);
        self.tree.section_offset(DW_AT_stmt_list, line_table, 0);
        self.tree.flag(DW_AT_GNU_pubnames, matches!(self.name_table, NameTable::Public | NameTable::Gnu));
        self.finish_linked_tables();
        self.unit_ranges(&ranges);
        let (Some(unit), size, layout) = self.write_tree(header) else { return };
        for &(node, entry) in &self.offered {
            if let Some(offset) = layout.offset_of(entry) {
                self.shared.written_nodes.insert(node, self.shared.written.len() as u32);
                self.shared.written.push((unit, offset));
            }
        }
        self.write_name_tables(unit, size, &split_layout.unwrap_or(layout));
        if self.shared.options.address_ranges && !ranges.is_empty() {
            self.write_address_ranges(unit, &ranges);
        }
    }

    fn describe_root(&mut self) {
        let (node, file) = (self.node, self.node.get(Field::File));
        self.tree.begin_root(DW_TAG_compile_unit);
        match [Field::Producer, Field::CommandLine].map(|field| node.get(field).text()) {
            [_, []] => self.string(DW_AT_producer, node.get(Field::Producer)),
            both => self.own_text(DW_AT_producer, both.join(&b' ')),
        }
        self.tree.attribute(DW_AT_language, DW_FORM_data2).fixed(node.number(Field::Language), 2);
        self.string(DW_AT_name, file.get(Field::Filename));
        match self.shared.options.split_file.clone().filter(|_| self.is_split) {
            Some(name) => self.own_text(self.file_attribute(), name),
            None => self.string(DW_AT_comp_dir, file.get(Field::Directory)),
        }
    }

    /// Gives the unit's place, its size and its layout.
    fn write_tree(&mut self, header: Header) -> (Option<Place>, usize, Layout) {
        let origin = &mut self.shared.abbreviations_origin;
        let table = (!self.is_split)
            .then(|| *origin.get_or_insert_with(|| Data::default().place_in(".debug_abbrev", self.object)));
        let (unit, layout) = self.tree.write(header, table);
        match std::mem::take(&mut self.tree.shapes) {
            shapes if self.is_last => _ = self.place(".debug_abbrev", shapes.into_table()),
            shapes => self.shared.shapes = shapes,
        }
        let size = unit.bytes.len();
        (self.place(".debug_info", unit), size, layout)
    }

    fn line_table(&mut self, functions: &[(&Code, &CodeDebug)]) -> Place {
        let mut program = Data::default();
        for &(code, source) in functions {
            let (metadata, files) = (&self.object.module.debug.metadata, &mut self.shared.files);
            let mut number = |file| files.number(metadata.node(file));
            match &source.outline.lines {
                Lines::Encoded(sequence) => sequence.append_to(&mut program, code, number),
                Lines::Listed(rows) => {
                    let numbered = rows.iter().map(|&row| (number(row.file), row));
                    self.object.listed_lines.rows.insert(code.symbol, numbered.collect());
                }
            }
        }
        // The assembler appends its table to an empty section.
        let header = match self.shared.is_for_assembler {
            true => Data::default(),
            false => lines::header(self.shared.version, &mut self.shared.files, program.bytes.len()),
        };
        let start = header.place_in(".debug_line", self.object);
        program.place_in(".debug_line", self.object);
        start
    }

    /// The runs of functions that lie side by side.
    fn covered_code(&self, functions: &[(&Code, &CodeDebug)]) -> Vec<(Place, Place)> {
        let filled = functions.iter().map(|function| function.0).filter(|code| !code.bytes.is_empty());
        let mut placed: Vec<_> =
            filled.filter_map(|code| Some((self.object.definition(code.symbol)?.0, code))).collect();
        sort_by_key(&mut placed, |(piece, _)| (piece.section, piece.offset));
        let runs = placed.chunk_by(|(first, _), (second, _)| {
            first.section == second.section && second.align.round_up(first.offset + first.size) == second.offset
        });
        runs.map(|run| (Span::whole(run[0].1).start_place(), Span::whole(run[run.len() - 1].1).end_place())).collect()
    }

    /// Says which of a function's code the open entry covers.
    pub fn ranges(&mut self, code: &Code, ranges: &[CodeRange]) {
        let span = |&(start, end): &CodeRange| Span { code, start: start.into(), end: end.into() };
        let [only] = ranges else {
            return self.list(ListKind::Ranges, DW_AT_ranges, ranges.iter().map(|range| (span(range), &[][..])));
        };
        self.address(DW_AT_low_pc, span(only).start_place());
        match self.shared.version {
            4.. => {
                self.tree.attribute(DW_AT_high_pc, DW_FORM_data4).length(span(only), 4, self.shared.is_for_assembler)
            }
            _ => self.address(DW_AT_high_pc, span(only).end_place()),
        }
    }

    #[inline]
    pub fn node(&self, id: NodeId) -> Node<'a> {
        self.object.module.debug.metadata.node(id)
    }

    /// The entry of a node, if it is of a kind that stands on its own.
    #[inline]
    pub fn entry(&mut self, node: Node<'a>) -> Option<EntryId> {
        use Kind::*;
        match node.kind() {
            Subprogram => Some(self.concrete.get(node.id).map(EntryId).unwrap_or_else(|| self.queued(node))),
            BasicType | DerivedType | CompositeType | SubroutineType | Namespace | GlobalVariable => {
                Some(self.queued(node))
            }
            ImportedEntity if is_imported(node.get(Field::Entity)) => Some(self.queued(node)),
            _ => None,
        }
    }

    #[inline]
    pub fn queued(&mut self, node: Node<'a>) -> EntryId {
        self.entries.get(node.id).map(EntryId).unwrap_or_else(|| {
            let entry = self.tree.reserve();
            self.entries.insert(node.id, entry.0);
            self.pending.push_back((entry, node));
            entry
        })
    }

    pub fn describe_pending(&mut self) {
        while let Some((entry, node)) = self.pending.pop_front() {
            if !self.is_last && is_worth_sharing(node) {
                self.offered.push((node.id, entry));
            }
            match node.kind() {
                Kind::Subprogram => self.describe_subprogram(entry, node),
                Kind::GlobalVariable => self.describe_global(entry, node),
                Kind::Namespace => {
                    self.begin(entry, node, DW_TAG_namespace);
                    self.index(entry, node, DW_TAG_namespace, true);
                    self.tree.flag(DW_AT_export_symbols, node.number(Field::ExportSymbols) != 0);
                }
                Kind::ImportedEntity => {
                    self.begin(entry, node, tag_of(node));
                    self.link(DW_AT_import, node.get(Field::Entity));
                }
                _ => self.describe_type(entry, node),
            }
        }
    }

    /// The entry that holds what is declared in a node's scope. What a block declares goes to its function.
    pub fn parent_of(&mut self, node: Node<'a>) -> EntryId {
        let mut scope = node.get(Field::Scope);
        for _ in 0..LONGEST_CHAIN {
            if !matches!(scope.kind(), Kind::LexicalBlock | Kind::LexicalBlockFile) {
                break;
            }
            scope = scope.get(Field::Scope);
        }
        self.entry(scope).unwrap_or(EntryId::ROOT)
    }

    /// Starts an entry in the node's scope, with what any declaration has.
    pub fn begin(&mut self, entry: EntryId, node: Node<'a>, tag: DwTag) {
        let parent = self.parent_of(node);
        self.tree.begin(entry, parent, tag);
        self.declaration(node);
    }

    pub fn declaration(&mut self, node: Node<'a>) {
        self.string(DW_AT_name, node.get(Field::Name));
        self.source_line(node);
        let flags = node.number(Field::Flags);
        self.tree.flag(DW_AT_artificial, flags & flag::ARTIFICIAL != 0);
        let access = [DwAccess(0), DW_ACCESS_private, DW_ACCESS_protected, DW_ACCESS_public];
        self.tree.nonzero(DW_AT_accessibility, access[(flags & flag::ACCESS) as usize].0.into());
    }

    #[inline]
    pub fn source_line(&mut self, node: Node) {
        let line = node.number(Field::Line);
        if line != 0 {
            self.file(DW_AT_decl_file, node);
            self.tree.unsigned(DW_AT_decl_line, line);
        }
    }

    #[inline]
    pub fn file(&mut self, name: DwAt, owner: Node) {
        let number = self.shared.files.number(owner.get(Field::File));
        self.tree.unsigned(name, number.into());
    }

    pub fn link(&mut self, name: DwAt, target: Node<'a>) {
        if let Some(written) = self.elsewhere(target) {
            self.tree.link_across(name, written);
        } else if let Some(entry) = self.entry(target) {
            self.tree.link(name, entry);
        }
    }

    /// Sees to it that some unit describes the node.
    pub fn require(&mut self, node: Node<'a>) {
        if self.elsewhere(node).is_none() {
            self.entry(node);
        }
    }

    /// Where an earlier unit has described the node, unless this one does too.
    #[inline]
    fn elsewhere(&self, node: Node) -> Option<(Place, u32)> {
        let index = self.shared.written_nodes.get(node.id).filter(|_| self.entries.get(node.id).is_none())?;
        Some(self.shared.written[index as usize])
    }

    /// Adds nothing unless `string` is one, with some text.
    #[inline]
    pub fn string(&mut self, name: DwAt, string: Node<'a>) {
        if !string.text().is_empty() {
            let id = self.shared.strings.of_node(string);
            self.text(name, id);
        }
    }

    fn own_text(&mut self, name: DwAt, text: Vec<u8>) {
        let id = self.shared.strings.add(text.into());
        self.text(name, id);
    }
}

/// A reference to another unit costs a relocation. A member would bring its whole structure with it.
fn is_worth_sharing(node: Node) -> bool {
    match node.kind() {
        Kind::CompositeType => tag_of(node) != DW_TAG_array_type,
        Kind::Subprogram => node.number(Field::SpFlags) & DEFINITION == 0,
        Kind::DerivedType => node.get(Field::Scope).kind() == Kind::CompositeType,
        _ => false,
    }
}

fn is_imported(entity: Node) -> bool {
    use Kind::*;
    matches!(
        entity.kind(),
        Subprogram | Namespace | GlobalVariable | BasicType | DerivedType | CompositeType | ImportedEntity
    )
}

#[inline]
pub fn tag_of(node: Node) -> DwTag {
    DwTag(node.number(Field::Tag) as u16)
}

#[inline]
pub fn has_flag(node: Node, flag: u64) -> bool {
    node.number(Field::Flags) & flag != 0
}
