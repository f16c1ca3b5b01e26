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
    pub fn optional(self, number: u64) -> NodeId {
        let number = number as u32;
        NodeId(if number <= self.module_count { number } else { number.saturating_add(self.skipped) })
    }

    /// The node with this number, counted from zero.
    pub fn node(self, number: u64) -> NodeId {
        self.optional(number.wrapping_add(1))
    }
}

/// The kind of a debug record, and the field that each of its operands after the first holds.
fn layout(code: u32) -> (Kind, &'static [Option<Field>]) {
    macro_rules! layout {
        ($kind:ident: $($field:tt)*) => { (Kind::$kind, &[$(layout!(@ $field)),*]) };
        (@ _) => { None };
        (@ $field:ident) => { Some(Field::$field) };
    }
    match code {
        LOCATION => layout!(Location: Line Column _ InlinedAt),
        SUBRANGE => layout!(Subrange: Count LowerBound),
        ENUMERATOR => layout!(Enumerator: _ Name),
        BASIC_TYPE => layout!(BasicType: Tag Name Size Align Encoding),
        FILE => layout!(File: Filename Directory ChecksumKind Checksum),
        DERIVED_TYPE => layout!(DerivedType: Tag Name File Line Scope BaseType Size Align Offset Flags ExtraData),
        COMPOSITE_TYPE => layout!(CompositeType: Tag Name File Line Scope BaseType Size Align Offset Flags Elements _
            VtableHolder TemplateParams _ Discriminator),
        SUBROUTINE_TYPE => layout!(SubroutineType: Flags Types),
        COMPILE_UNIT => {
            layout!(CompileUnit: Language File Producer IsOptimized CommandLine _ _ EmissionKind Enums RetainedTypes _
            Globals Imports _ Macros _ _ NameTableKind)
        }
        SUBPROGRAM => layout!(Subprogram: Scope Name LinkageName File Line Type ScopeLine _ SpFlags VirtualIndex Flags
            Unit TemplateParams Declaration RetainedNodes),
        LEXICAL_BLOCK => layout!(LexicalBlock: Scope File Line Column),
        LEXICAL_BLOCK_FILE => layout!(LexicalBlockFile: Scope File),
        NAMESPACE => layout!(Namespace: Scope Name),
        TEMPLATE_TYPE => layout!(TemplateTypeParameter: Name Type),
        TEMPLATE_VALUE => layout!(TemplateValueParameter: Tag Name Type _ Value),
        GLOBAL_VARIABLE => {
            layout!(GlobalVariable: Scope Name LinkageName File Line Type IsLocal IsDefinition Declaration)
        }
        GLOBAL_VARIABLE_EXPRESSION => layout!(GlobalVariableExpression: Var Expr),
        LOCAL_VARIABLE => layout!(LocalVariable: Scope Name File Line Type Arg Flags),
        LABEL => layout!(Label: Scope Name File Line),
        IMPORTED_ENTITY => layout!(ImportedEntity: Tag Scope Entity Line Name File),
        MACRO => layout!(Macro: MacroType Line Name Value),
        MACRO_FILE => layout!(MacroFile: MacroType Line File Nodes),
        _ => layout!(Other:),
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
            let value = Field::Value.with(store.push_integer(value, 128).0.into());
            let words = [store.node(enumerator).words(), &[value]].concat();
            let complete = store.push(Kind::Enumerator, words);
            store.fill(enumerator, complete);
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
                    store.push(Kind::Tuple, elements.iter().map(|&element| numbering.optional(element).0.into()));
                }
                (ARGUMENT_LIST, values) => {
                    store.push(Kind::ArgumentList, values.iter().map(|&value| numbering.node(value).0.into()));
                }
                (STRINGS, &[count, offset]) => push_strings(store, record.blob(bitcode.bytes), count, offset)?,
                (OLD_STRING, bytes) => _ = store.push_string(&text(bytes)),
                (VALUE, &[_, value]) => push_value(store, header, value),
                (EXPRESSION, [_, elements @ ..]) => _ = store.push(Kind::Expression, elements.iter().copied()),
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
    match header.constants.get(number as usize) {
        Some(constant) => push_constant_node(store, constant, header.types[constant.ty].mir)
            .unwrap_or_else(|| store.push(Kind::Constant, [number])),
        None => store.push(Kind::Local, [number]),
    };
}

fn push_debug_node(store: &mut Metadata, code: u32, operands: &[u64], numbering: Numbering, deferred: &mut Deferred) {
    let (kind, fields) = layout(code);
    let (&variant, operands) = operands.split_first().unwrap_or((&0, &[]));
    // Since LLVM 21, sizes and offsets are nodes.
    let sizes_are_nodes = variant & if code == COMPOSITE_TYPE { 4 } else { 2 } != 0;
    let mut words = smallvec::SmallVec::<[u64; 20]>::new();
    for (&field, &operand) in fields.iter().zip(operands).filter(|&(_, &operand)| operand != 0) {
        let Some(field) = field else { continue };
        words.push(field.with(match field {
            _ if field.is_reference() => numbering.optional(operand).0.into(),
            Field::Size | Field::Offset if sizes_are_nodes => {
                store.node(numbering.optional(operand)).unsigned().unwrap_or(0) as u64
            }
            _ => operand,
        }));
    }
    match (code, operands) {
        (LOCATION, &[_, _, scope, ..]) => words.push(Field::Scope.with(numbering.node(scope).0.into())),
        (NAMESPACE, _) => words.push(Field::ExportSymbols.with(variant >> 1 & 1)),
        (ENUMERATOR, &[width, _, ref value @ ..]) => {
            let (is_unsigned, width) = (variant >> 1 & 1, width.clamp(1, 128) as u32);
            let bits = join([0, 1].map(|index| value.get(index).map_or(0, |&word| signed(word) as u64)));
            let value = if is_unsigned != 0 { bits as i128 } else { sign_extend(bits, width) };
            words.push(Field::IsUnsigned.with(is_unsigned));
            deferred.enumerators.push((store.next_id(), value));
        }
        _ => {}
    }
    store.push(kind, words.iter().copied());
}
