//! Metadata blocks. Those of functions are read with the module too, so that all nodes are in one graph.

use gisel_mir::debug::{Field, Kind, Metadata, NodeId};
use gisel_mir::{Module, Symbol, sign_extend};

use super::Bitcode;
use super::codes::metadata::*;
use super::codes::{attachment, too_short};
use super::stream::{Block, Record, packed_lengths, signed, text};
use crate::constants::join;
use crate::error::Result;
use crate::header::{Header, add_named_metadata, push_constant_node};
use crate::translate::Attachment;

/// Bitcode numbers each function's nodes from the end of the module's.
#[derive(Clone, Copy)]
pub struct Numbering {
    pub module_count: u32,
    /// How many nodes earlier functions have.
    pub skipped: u32,
}

impl Numbering {
    /// The node with this number, counted from one. Zero is null.
    #[inline]
    pub fn optional(self, number: u64) -> NodeId {
        let number = number as u32;
        NodeId(if number <= self.module_count { number } else { number.saturating_add(self.skipped) })
    }

    /// The node with this number, counted from zero.
    #[inline]
    pub fn node(self, number: u64) -> NodeId {
        self.optional(number.wrapping_add(1))
    }
}

/// Nodes that bitcode does not number, and that go after all that it does.
#[derive(Default)]
pub struct Deferred {
    /// An enumerator with its value.
    enumerators: Vec<(NodeId, i128)>,
    named: Vec<(Vec<u8>, Vec<NodeId>)>,
    attachments: Vec<(Symbol, Attachment, NodeId)>,
}

impl Deferred {
    pub fn finish(self, header: &mut Header, module: &mut Module) {
        header.attachments = self.attachments;
        let store = &mut module.debug.metadata;
        for (enumerator, value) in self.enumerators {
            let value = store.push_integer(value, 128);
            store.set(enumerator, Field::Value, value.0.into());
        }
        self.named.iter().for_each(|(name, nodes)| add_named_metadata(module, name, nodes));
    }
}

pub struct MetadataReader<'a> {
    pub header: &'a Header,
    pub module: &'a mut Module,
    pub record: Record,
    pub deferred: Deferred,
}

impl MetadataReader<'_> {
    pub fn read(&mut self, bitcode: &Bitcode, block: Block, numbering: Numbering) -> Result<()> {
        let MetadataReader { header, module, record, deferred } = self;
        let mut name = Vec::new();
        bitcode.open(block).for_each_in(record, &mut |code, record| {
            let store = &mut module.debug.metadata;
            match (code, &record[..]) {
                (TUPLE | DISTINCT_TUPLE, elements) => {
                    store.push_list(Kind::Tuple, elements.iter().map(|&element| numbering.optional(element)));
                }
                (ARGUMENT_LIST, values) => {
                    store.push_list(Kind::ArgumentList, values.iter().map(|&value| numbering.node(value)));
                }
                (STRINGS, &[count, offset]) => push_strings(store, record.blob(bitcode.bytes), count, offset)?,
                (OLD_STRING, bytes) => _ = store.push_string(&text(bytes)),
                (VALUE, &[_, value]) => push_value(store, header, value),
                (EXPRESSION, [_, elements @ ..]) => _ = store.push_expression(elements),
                (NAME, bytes) => name = text(bytes),
                (NAMED, nodes) => {
                    let nodes = nodes.iter().map(|&node| numbering.node(node)).collect();
                    deferred.named.push((std::mem::take(&mut name), nodes));
                }
                (GLOBAL_ATTACHMENT, &[symbol, ref pairs @ ..]) if symbol < module.symbols.len() as u64 => {
                    for pair in pairs.chunks_exact(2) {
                        let attached = |kind| (Symbol(symbol as u32), kind, numbering.node(pair[1]));
                        deferred.attachments.extend(attachment(pair[0])?.map(attached));
                    }
                }
                (KIND | INDEX_OFFSET | INDEX | GLOBAL_ATTACHMENT, _) => {}
                (_, operands) => push_debug_node(store, code, operands, numbering, deferred),
            }
            Ok(())
        })
    }
}

/// The blob holds the lengths, and from `offset` on the characters.
fn push_strings(store: &mut Metadata, blob: &[u8], count: u64, offset: u64) -> Result<()> {
    let (lengths, mut characters) = blob.split_at_checked(offset as usize).ok_or_else(too_short)?;
    let mut lengths = packed_lengths(lengths);
    for _ in 0..count {
        let split = lengths.next().and_then(|len| characters.split_at_checked(len as usize));
        let string;
        (string, characters) = split.ok_or_else(too_short)?;
        store.push_string(string);
    }
    Ok(())
}

fn push_value(store: &mut Metadata, header: &Header, number: u64) {
    let index = number.min(u32::MAX.into()) as u32;
    match header.constants.get(index as usize) {
        Some(constant) => push_constant_node(store, constant, header.types[constant.ty].mir)
            .unwrap_or_else(|| store.push_index(Kind::Constant, index)),
        None => store.push_index(Kind::Local, index),
    };
}

fn push_debug_node(store: &mut Metadata, code: u32, record: &[u64], numbering: Numbering, deferred: &mut Deferred) {
    let (&variant, given) = record.split_first().unwrap_or((&0, &[]));
    // Older releases write fewer operands.
    let operand = |index: usize| given.get(index).copied().unwrap_or(0);
    // Since LLVM 21, sizes and offsets are nodes.
    let size = |store: &Metadata, index: usize| match variant & if code == COMPOSITE_TYPE { 4 } else { 2 } {
        0 => operand(index),
        _ => store.node(numbering.optional(operand(index))).unsigned().unwrap_or(0) as u64,
    };
    // The kind, the field that each operand after the first holds, and the fields that take more work.
    macro_rules! node {
        ($kind:ident: $($field:tt)*) => { node!(@ $kind [$($field)*]) };
        (@ $kind:ident [$($field:tt)*] $($other:ident = $value:expr),*) => {{
            let others: &[(Field, u64)] = &[$((Field::$other, $value)),*];
            let ((_, mut node), mut indices) = (store.push(Kind::$kind), 0..);
            $(node!(@ node, indices.next().unwrap_or(0), $field);)*
            others.iter().for_each(|&(field, value)| node.set(field, value));
        }};
        (@ $node:ident, $index:expr, _) => { _ = $index };
        (@ $node:ident, $index:expr, $field:ident) => {{
            let (field, value) = (Field::$field, operand($index));
            $node.set(field, if field.is_reference() { numbering.optional(value).0.into() } else { value })
        }};
    }
    match code {
        LOCATION => node!(@ Location [Line Column _ InlinedAt] Scope = numbering.node(operand(2)).0.into()),
        SUBRANGE => node!(Subrange: Count LowerBound),
        ENUMERATOR => {
            let (is_unsigned, width) = (variant >> 1 & 1, operand(0).clamp(1, 128) as u32);
            let bits = join([2, 3].map(|index| signed(operand(index)) as u64));
            let value = if is_unsigned != 0 { bits as i128 } else { sign_extend(bits, width) };
            deferred.enumerators.push((store.next_id(), value));
            node!(@ Enumerator [_ Name] IsUnsigned = is_unsigned);
        }
        BASIC_TYPE => node!(@ BasicType [Tag Name _ _ Encoding] Size = size(store, 2)),
        FILE => node!(File: Filename Directory ChecksumKind Checksum),
        DERIVED_TYPE => node!(@ DerivedType [Tag Name File Line Scope BaseType _ _ _ Flags ExtraData]
            Size = size(store, 6), Offset = size(store, 8)),
        COMPOSITE_TYPE => node!(@ CompositeType [Tag Name File Line Scope BaseType _ Align _ Flags Elements _
            VtableHolder TemplateParams _ Discriminator] Size = size(store, 6)),
        SUBROUTINE_TYPE => node!(SubroutineType: Flags Types),
        COMPILE_UNIT => node!(CompileUnit: Language File Producer IsOptimized CommandLine _ _ EmissionKind Enums
            RetainedTypes _ Globals Imports _ Macros _ _ NameTableKind),
        SUBPROGRAM => node!(Subprogram: Scope Name LinkageName File Line Type ScopeLine _ SpFlags VirtualIndex Flags
            Unit TemplateParams Declaration RetainedNodes),
        LEXICAL_BLOCK => node!(LexicalBlock: Scope File),
        LEXICAL_BLOCK_FILE => node!(LexicalBlockFile: Scope File),
        NAMESPACE => node!(@ Namespace [Scope Name] ExportSymbols = variant >> 1 & 1),
        TEMPLATE_TYPE => node!(TemplateTypeParameter: Name Type),
        TEMPLATE_VALUE => node!(TemplateValueParameter: Tag Name Type _ Value),
        GLOBAL_VARIABLE => {
            node!(GlobalVariable: Scope Name LinkageName File Line Type IsLocal IsDefinition Declaration)
        }
        GLOBAL_VARIABLE_EXPRESSION => node!(GlobalVariableExpression: Var Expr),
        LOCAL_VARIABLE => node!(LocalVariable: Scope Name File Line Type Arg Flags),
        LABEL => _ = store.push(Kind::Label),
        IMPORTED_ENTITY => node!(ImportedEntity: Tag Scope Entity Line Name File),
        MACRO => node!(Macro: MacroType Line Name Value),
        MACRO_FILE => node!(MacroFile: MacroType Line File Nodes),
        _ => _ = store.push(Kind::Other),
    }
}
