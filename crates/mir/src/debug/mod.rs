//! Source-level debug information.
//!
//! It is the IR's metadata graph, kept flat and untyped: a node is a kind and a few fields. Input may be corrupt, so
//! a missing node reads as [`Kind::Null`], a missing field as zero, and the graph may have cycles anywhere.

mod bindings;
mod terms;

use crate::{Inst, Slot, Symbol};
pub use bindings::*;
pub use terms::*;

crate::index_types! {
    /// An instruction's place in the source; see [`FunctionDebug::location`].
    pub struct Loc;
    pub struct NodeId;
}

impl Loc {
    pub const NONE: Loc = Loc(0);
}

impl NodeId {
    pub const NULL: NodeId = NodeId(0);
}

impl Default for NodeId {
    fn default() -> NodeId {
        NodeId::NULL
    }
}

/// Those from `Expression` to `MacroFile` are the IR's nodes of that name with the prefix `DI`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    Null,
    String,
    /// Its words are the low and high half, sign-extended, and the width.
    Integer,
    /// Its word is the number that bitcode gives to an argument or instruction.
    Local,
    /// Any other constant of bitcode. Its word is its number.
    Constant,
    /// Its word is a [`Symbol`].
    Symbol,
    Tuple,
    /// The values that one expression calculates with.
    ArgumentList,
    Expression,
    Location,
    File,
    CompileUnit,
    Subprogram,
    LexicalBlock,
    LexicalBlockFile,
    Namespace,
    BasicType,
    DerivedType,
    CompositeType,
    SubroutineType,
    Subrange,
    Enumerator,
    TemplateTypeParameter,
    TemplateValueParameter,
    GlobalVariable,
    GlobalVariableExpression,
    LocalVariable,
    Label,
    ImportedEntity,
    Macro,
    MacroFile,
    Other,
}

/// Named as in textual IR. Those from `Name` on refer to nodes, and the others are numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Field {
    Tag,
    Line,
    Column,
    ScopeLine,
    Size,
    Align,
    Offset,
    Encoding,
    Flags,
    SpFlags,
    Language,
    EmissionKind,
    Arg,
    VirtualIndex,
    IsLocal,
    IsDefinition,
    IsOptimized,
    IsUnsigned,
    ExportSymbols,
    ChecksumKind,
    NameTableKind,
    /// Whether a macro is defined or undefined.
    MacroType,
    Name,
    LinkageName,
    Filename,
    Directory,
    Checksum,
    Producer,
    /// The `flags` of a compile unit.
    CommandLine,
    Scope,
    File,
    Type,
    BaseType,
    Elements,
    Types,
    TemplateParams,
    Discriminator,
    ExtraData,
    VtableHolder,
    Declaration,
    Unit,
    InlinedAt,
    Count,
    LowerBound,
    Value,
    Var,
    Expr,
    Entity,
    Enums,
    RetainedTypes,
    RetainedNodes,
    Globals,
    Imports,
    Macros,
    /// What a file of macros holds.
    Nodes,
}

impl Field {
    const VALUE_BITS: u32 = 56;

    #[inline]
    pub fn is_reference(self) -> bool {
        self >= Field::Name
    }

    /// The word that gives this field `value`.
    #[inline]
    pub fn with(self, value: u64) -> u64 {
        (self as u64) << Self::VALUE_BITS | value & ((1 << Self::VALUE_BITS) - 1)
    }
}

#[derive(Debug, Clone, Copy, Default)]
struct NodeData {
    kind: Kind,
    start: u32,
    len: u32,
}

#[derive(Debug, Clone, Default)]
pub struct Metadata {
    /// Node 1 comes first.
    nodes: Vec<NodeData>,
    words: Vec<u64>,
    text: Vec<u8>,
}

impl Metadata {
    pub fn next_id(&self) -> NodeId {
        NodeId::new(self.nodes.len() + 1)
    }

    pub fn push(&mut self, kind: Kind, words: impl IntoIterator<Item = u64>) -> NodeId {
        let start = self.words.len();
        self.words.extend(words);
        self.push_data(kind, start, self.words.len())
    }

    pub fn push_string(&mut self, text: &[u8]) -> NodeId {
        self.text.extend_from_slice(text);
        self.push_data(Kind::String, self.text.len() - text.len(), self.text.len())
    }

    pub fn push_integer(&mut self, value: i128, bits: u32) -> NodeId {
        self.push(Kind::Integer, [value as u64, (value >> 64) as u64, bits.into()])
    }

    fn push_data(&mut self, kind: Kind, start: usize, end: usize) -> NodeId {
        self.nodes.push(NodeData { kind, start: start as u32, len: (end - start) as u32 });
        NodeId::new(self.nodes.len())
    }

    /// Gives `id`, which was pushed to hold a place, the contents of `source`.
    pub fn fill(&mut self, id: NodeId, source: NodeId) {
        self.nodes[id.index() - 1] = self.node(source).data;
    }

    #[inline]
    pub fn node(&self, id: NodeId) -> Node<'_> {
        Node { store: self, id, data: self.nodes.get(id.index().wrapping_sub(1)).copied().unwrap_or_default() }
    }

    pub fn clear(&mut self) {
        self.nodes.clear();
        self.words.clear();
        self.text.clear();
    }
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    store: &'a Metadata,
    pub id: NodeId,
    data: NodeData,
}

/// DWARF's tags for `typedef`, `const`, `volatile`, `restrict` and `_Atomic`.
const ALIAS_TAGS: [u64; 5] = [0x16, 0x26, 0x35, 0x37, 0x47];

impl<'a> Node<'a> {
    #[inline]
    pub fn kind(self) -> Kind {
        self.data.kind
    }

    pub fn is_null(self) -> bool {
        self.kind() == Kind::Null
    }

    #[inline]
    pub fn words(self) -> &'a [u64] {
        if self.kind() == Kind::String { &[] } else { &self.store.words[self.range()] }
    }

    /// Empty unless it is a string.
    #[inline]
    pub fn text(self) -> &'a [u8] {
        if self.kind() == Kind::String { &self.store.text[self.range()] } else { &[] }
    }

    fn range(self) -> std::ops::Range<usize> {
        self.data.start as usize..self.data.start as usize + self.data.len as usize
    }

    pub fn signed(self) -> Option<i128> {
        match (self.kind(), self.words()) {
            (Kind::Integer, &[low, high, _]) => Some(i128::from(high as i64) << 64 | i128::from(low)),
            _ => None,
        }
    }

    pub fn unsigned(self) -> Option<u128> {
        Some(self.signed()? as u128 & crate::low_mask(self.words()[2] as u32))
    }

    /// Empty unless it is a tuple or a list of arguments.
    pub fn elements(self) -> impl ExactSizeIterator<Item = Node<'a>> + Clone {
        let words = if matches!(self.kind(), Kind::Tuple | Kind::ArgumentList) { self.words() } else { &[] };
        words.iter().map(move |&id| self.store.node(NodeId(id as u32)))
    }

    #[inline]
    pub fn number(self, field: Field) -> u64 {
        let words = if self.kind() as u8 >= Kind::Location as u8 { self.words() } else { &[] };
        words.iter().map(|word| word ^ field.with(0)).find(|value| value >> Field::VALUE_BITS == 0).unwrap_or(0)
    }

    #[inline]
    pub fn get(self, field: Field) -> Node<'a> {
        self.store.node(NodeId(self.number(field) as u32))
    }

    /// The size of a variable, if its type has one. It looks through aliases and qualifiers.
    pub fn variable_bits(self) -> Option<u64> {
        const LONGEST_CHAIN: usize = 64;
        let inner = |ty: &Node<'a>| (ty.kind() == Kind::DerivedType).then(|| ty.get(Field::BaseType));
        let types = std::iter::successors(Some(self.get(Field::Type)), inner).take(LONGEST_CHAIN);
        // A pointer may leave its size out.
        let is_alias = |ty: &Node| ty.kind() == Kind::DerivedType && ALIAS_TAGS.contains(&ty.number(Field::Tag));
        Some({ types }.find(|ty| !is_alias(ty))?.number(Field::Size)).filter(|&bits| bits != 0)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Location {
    pub line: u32,
    pub column: u32,
    pub scope: NodeId,
    /// The location of the call, if the scope belongs to an inlined function.
    pub inlined_at: NodeId,
}

impl From<Node<'_>> for Location {
    fn from(node: Node) -> Location {
        Location {
            line: node.number(Field::Line) as u32,
            column: node.number(Field::Column) as u32,
            scope: NodeId(node.number(Field::Scope) as u32),
            inlined_at: NodeId(node.number(Field::InlinedAt) as u32),
        }
    }
}

impl Metadata {
    /// `FILE:LINE` for a message, if the location has both.
    pub fn source_line(&self, location: Location) -> Option<String> {
        let file = self.node(location.scope).get(Field::File).get(Field::Filename).text();
        (location.line != 0 && !file.is_empty()).then(|| format!("{}:{}", String::from_utf8_lossy(file), location.line))
    }
}

/// A source variable that lives in the frame for the whole of its scope.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StackVariable {
    pub variable: NodeId,
    pub inlined_at: NodeId,
    pub slot: Slot,
    /// The IR's expression that leads from the slot's address to the variable's.
    pub expression: Vec<u64>,
}

/// What a function says about its source.
#[derive(Debug, Clone, Default)]
pub struct FunctionDebug {
    /// Null if the function has no debug information.
    pub subprogram: NodeId,
    /// `Loc(1)` comes first.
    pub locations: Vec<Location>,
    pub variables: Vec<StackVariable>,
    pub inlined_calls: InlinedCalls,
    pub bindings: Bindings,
    pub terms: Terms,
    /// Each instruction that has been copied from another or merged with it since allocation, and that other.
    pub stand_ins: Vec<(Inst, Inst)>,
    /// The places of its variables are followed from instruction to instruction.
    pub is_followed: bool,
}

/// The places of the calls that gisel has inlined into one function. The module's metadata is shared and cannot grow,
/// so these have numbers beyond its own.
#[derive(Debug, Clone, Default)]
pub struct InlinedCalls(Vec<Location>);

impl InlinedCalls {
    const FIRST: u32 = 1 << 31;

    pub fn add(&mut self, call: Location) -> NodeId {
        self.0.push(call);
        NodeId(Self::FIRST + self.0.len() as u32 - 1)
    }

    /// The place that an `inlined_at` stands for.
    pub fn get(&self, id: NodeId, metadata: &Metadata) -> Location {
        let own = id.0.checked_sub(Self::FIRST).and_then(|index| self.0.get(index as usize));
        own.copied().unwrap_or_else(|| metadata.node(id).into())
    }
}

impl FunctionDebug {
    #[inline]
    pub fn clear(&mut self) {
        if self.subprogram == NodeId::NULL
            && self.locations.is_empty()
            && self.variables.is_empty()
            && self.bindings.is_empty()
        {
            return;
        }
        self.bindings.clear();
        self.terms.clear();
        self.stand_ins.clear();
        (self.subprogram, self.is_followed) = (NodeId::NULL, false);
        self.locations.clear();
        self.variables.clear();
        self.inlined_calls.0.clear();
    }

    pub fn note_stand_in(&mut self, inst: Inst, other: Inst) {
        self.stand_ins.extend(self.is_followed.then_some((inst, other)));
    }

    #[inline]
    pub fn location(&self, loc: Loc) -> Option<Location> {
        self.locations.get(loc.index().wrapping_sub(1)).copied()
    }
}

/// What a module says about its source.
#[derive(Debug, Clone, Default)]
pub struct ModuleDebug {
    pub metadata: Metadata,
    /// The compile units. A module without debug information has none.
    pub units: Vec<NodeId>,
    /// Variables, in order, each with a `GlobalVariableExpression` that describes it.
    pub globals: Vec<(Symbol, NodeId)>,
    /// Functions that the module only declares, each with its subprogram.
    pub declarations: Vec<(Symbol, NodeId)>,
}
