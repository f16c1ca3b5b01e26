//! One compile unit. A node gets its entry when something first names it, and is described later from a queue, so
//! that long chains and cycles of types need no recursion.

use std::collections::VecDeque;

use gimli::constants::*;
use gisel_mir::Align;
use gisel_mir::debug::{Field, Kind, Node, NodeId};
use object::elf::SectionFlags;
use rustc_hash::FxHashMap;

use super::data::{Data, Span};
use super::location::Part;
use super::tree::{EntryId, Tree};
use super::{ADDRESS_SIZE, Shared, flag, lines};
use crate::code_debug::CodeDebug;
use crate::object::{Content, Place};
use crate::{Code, CodeLabel, Object};

/// How many links of a chain of scopes or type aliases are followed. Damaged input can make one endless.
pub const LONGEST_CHAIN: usize = 1000;

pub struct Unit<'a, 'o> {
    pub object: &'o mut Object<'a>,
    pub shared: &'o mut Shared<'a>,
    pub tree: Tree,
    node: Node<'a>,
    /// For a function, this is the entry that its inlined copies share.
    pub entries: FxHashMap<NodeId, EntryId>,
    /// The entries of the functions that have code, and the latest of each of their variables.
    pub concrete: FxHashMap<NodeId, EntryId>,
    pub global_parts: FxHashMap<NodeId, Vec<Part<'a>>>,
    pending: VecDeque<(EntryId, Node<'a>)>,
}

impl<'a, 'o> Unit<'a, 'o> {
    pub fn new(object: &'o mut Object<'a>, shared: &'o mut Shared<'a>, node: Node<'a>) -> Self {
        let (entries, concrete, global_parts, pending) = Default::default();
        Unit { object, shared, tree: Tree::new(), node, entries, concrete, global_parts, pending }
    }

    pub fn write(mut self, functions: &[(&'a Code, &'a CodeDebug)]) {
        let (node, file) = (self.node, self.node.get(Field::File));
        // In assembly text all units have one table of files.
        if !self.shared.is_for_assembler || self.object.module.debug.units.len() == 1 {
            self.shared.files.directory = file.get(Field::Directory).text().to_vec();
        }
        self.shared.files.number(file);
        let entries: Vec<_> = functions.iter().map(|_| self.tree.reserve()).collect();
        self.concrete.extend(functions.iter().map(|(_, source)| source.subprogram).zip(entries.iter().copied()));
        self.add_globals(node.get(Field::Globals));
        for (&(code, source), entry) in functions.iter().zip(entries) {
            self.add_function(entry, code, source);
        }
        for list in [Field::Enums, Field::RetainedTypes, Field::Imports] {
            node.get(list).elements().for_each(|element| _ = self.entry(element));
        }
        self.describe_pending();

        self.tree.begin_root();
        match [Field::Producer, Field::CommandLine].map(|field| node.get(field).text()) {
            [producer, []] => self.text(DW_AT_producer, producer.into()),
            both => self.text(DW_AT_producer, both.join(&b' ').into()),
        }
        self.tree.attribute(DW_AT_language, DW_FORM_data2).fixed(node.number(Field::Language), 2);
        self.string(DW_AT_name, file.get(Field::Filename));
        self.string(DW_AT_comp_dir, file.get(Field::Directory));
        let table = self.line_table(functions);
        self.tree.section_offset(DW_AT_stmt_list, table);
        self.unit_ranges(functions);
        self.tree.write(self.object);
    }

    fn line_table(&mut self, functions: &[(&Code, &CodeDebug)]) -> Place {
        let mut program = Data::default();
        for &(code, source) in functions {
            let rows = lines::rows(code, source, &self.object.module.debug.metadata, &mut self.shared.files);
            match self.shared.is_for_assembler {
                true => _ = self.object.listed_lines.rows.insert(code.symbol, rows),
                false => lines::encode(code, &rows, &mut program),
            }
        }
        // The assembler appends its table to an empty section.
        let table = if self.shared.is_for_assembler {
            program
        } else {
            lines::table(&self.shared.files.take_paths(), &program)
        };
        table.place_in(".debug_line", self.object)
    }

    /// Both ends of a function are addresses, so that its range is empty if the linker discards it.
    fn unit_ranges(&mut self, functions: &[(&Code, &CodeDebug)]) {
        let mut list = Data::default();
        for span in functions.iter().filter(|(code, _)| !code.bytes.is_empty()).map(|(code, _)| Span::whole(code)) {
            list.address(span.start_place());
            list.address(span.end_place());
        }
        if !list.bytes.is_empty() {
            self.tree.attribute(DW_AT_low_pc, DW_FORM_addr).fixed(0, ADDRESS_SIZE);
            self.range_list(list);
        }
    }

    /// Says which of a function's code the open entry covers.
    pub fn ranges(&mut self, code: &Code, ranges: &[(CodeLabel, CodeLabel)]) {
        let is_for_assembler = self.shared.is_for_assembler;
        if let &[(start, end)] = ranges {
            let span = Span { code, start, end };
            self.tree.attribute(DW_AT_low_pc, DW_FORM_addr).address(span.start_place());
            self.tree.attribute(DW_AT_high_pc, DW_FORM_data4).length(span, 4, is_for_assembler);
            return;
        }
        let (mut list, whole) = (Data::default(), Span::whole(code));
        // This pair sets the base of the others.
        list.fixed(u64::MAX, ADDRESS_SIZE);
        list.address(whole.start_place());
        for end in ranges.iter().flat_map(|&(start, end)| [start, end]) {
            list.length(Span { end, ..whole }, ADDRESS_SIZE, is_for_assembler);
        }
        self.range_list(list);
    }

    fn range_list(&mut self, mut list: Data) {
        list.bytes.extend([0; 2 * ADDRESS_SIZE as usize]);
        let list = list.place_in(".debug_ranges", self.object);
        self.tree.section_offset(DW_AT_ranges, list);
    }

    pub fn node(&self, id: NodeId) -> Node<'a> {
        self.object.module.debug.metadata.node(id)
    }

    /// The entry of a node, if it is of a kind that stands on its own.
    pub fn entry(&mut self, node: Node<'a>) -> Option<EntryId> {
        use Kind::*;
        match node.kind() {
            Subprogram => Some(self.concrete.get(&node.id).copied().unwrap_or_else(|| self.queued(node))),
            BasicType | DerivedType | CompositeType | SubroutineType | Namespace | GlobalVariable => {
                Some(self.queued(node))
            }
            ImportedEntity => matches!(
                node.get(Field::Entity).kind(),
                Subprogram | Namespace | GlobalVariable | BasicType | DerivedType | CompositeType | ImportedEntity
            )
            .then(|| self.queued(node)),
            _ => None,
        }
    }

    pub fn queued(&mut self, node: Node<'a>) -> EntryId {
        *self.entries.entry(node.id).or_insert_with(|| {
            let entry = self.tree.reserve();
            self.pending.push_back((entry, node));
            entry
        })
    }

    pub fn describe_pending(&mut self) {
        while let Some((entry, node)) = self.pending.pop_front() {
            match node.kind() {
                Kind::Subprogram => self.describe_subprogram(entry, node),
                Kind::GlobalVariable => self.describe_global(entry, node),
                Kind::Namespace => {
                    self.begin(entry, node, DW_TAG_namespace);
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
        let scopes = std::iter::successors(Some(node), |scope| Some(scope.get(Field::Scope))).skip(1);
        let is_block = |scope: &Node| matches!(scope.kind(), Kind::LexicalBlock | Kind::LexicalBlockFile);
        scopes
            .take(LONGEST_CHAIN)
            .find(|scope| !is_block(scope))
            .and_then(|scope| self.entry(scope))
            .unwrap_or(EntryId::ROOT)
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

    pub fn source_line(&mut self, node: Node) {
        let line = node.number(Field::Line);
        if line != 0 {
            self.file(DW_AT_decl_file, node);
            self.tree.unsigned(DW_AT_decl_line, line);
        }
    }

    pub fn file(&mut self, name: DwAt, owner: Node) {
        let number = self.shared.files.number(owner.get(Field::File));
        self.tree.unsigned(name, number.into());
    }

    pub fn link(&mut self, name: DwAt, target: Node<'a>) {
        if let Some(entry) = self.entry(target) {
            self.tree.link(name, entry);
        }
    }

    pub fn string(&mut self, name: DwAt, string: Node<'a>) {
        self.text(name, string.text().into());
    }

    /// Each string is a piece of its own, because a linker that merges strings moves them apart.
    fn text(&mut self, name: DwAt, text: std::borrow::Cow<'a, [u8]>) {
        if text.is_empty() {
            return;
        }
        let Shared { strings, string_section, .. } = self.shared;
        let piece = *strings.entry(text).or_insert_with_key(|text| {
            let add_section = || self.object.string_section(".debug_str".into(), SectionFlags(0), 1);
            let section = *string_section.get_or_insert_with(add_section);
            let content = Content::Data { bytes: text.clone(), references: Vec::new() };
            Place::Piece(self.object.add_piece(section, None, (text.len() as u64 + 1, Align::ONE), content))
        });
        self.tree.attribute(name, DW_FORM_strp).section_offset(piece);
    }
}

pub fn tag_of(node: Node) -> DwTag {
    DwTag(node.number(Field::Tag) as u16)
}

pub fn has_flag(node: Node, flag: u64) -> bool {
    node.number(Field::Flags) & flag != 0
}
