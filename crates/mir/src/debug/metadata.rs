//! The IR's metadata graph, kept flat and untyped: a node is a kind and a few fields.
//!
//! Input may be corrupt, so a missing node reads as [`Kind::Null`], a missing field as zero, and the graph may have
//! cycles anywhere.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Field, Kind, NodeId};

/// Its kind says which list of the store `start` and `len` point into. One that is only an index has that in `start`.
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
    /// Fields, and the elements of lists.
    fields: Vec<u32>,
    words: Vec<u64>,
    text: Vec<u8>,
    interned: FxHashMap<Box<[u8]>, NodeId>,
}

/// The fields of one node, for writing.
pub struct Fields<'a> {
    kind: Kind,
    words: &'a mut [u32],
}

impl Fields<'_> {
    /// Does nothing if the field is not kept for this kind of node.
    #[inline(always)]
    pub fn set(&mut self, field: Field, value: u64) {
        if let Some(position) = field.position_in(self.kind) {
            self.words[position] = value as u32;
            if field.is_wide() {
                self.words[position + 1] = (value >> 32) as u32;
            }
        }
    }
}

impl Metadata {
    #[inline]
    pub fn next_id(&self) -> NodeId {
        NodeId::new(self.nodes.len() + 1)
    }

    /// A node whose fields are all zero.
    #[inline(always)]
    pub fn push(&mut self, kind: Kind) -> (NodeId, Fields<'_>) {
        let start = self.fields.len();
        self.fields.extend(std::iter::repeat_n(0, kind.length()));
        (self.push_data(kind, start..start), Fields { kind, words: &mut self.fields[start..] })
    }

    /// A tuple or a list of arguments.
    pub fn push_list(&mut self, kind: Kind, elements: impl IntoIterator<Item = NodeId>) -> NodeId {
        let start = self.fields.len();
        self.fields.extend(elements.into_iter().map(|element| element.0));
        self.push_data(kind, start..self.fields.len())
    }

    /// A local, a constant or a symbol.
    #[inline]
    pub fn push_index(&mut self, kind: Kind, index: u32) -> NodeId {
        self.push_data(kind, index as usize..index as usize)
    }

    pub fn push_expression(&mut self, words: &[u64]) -> NodeId {
        self.push_words(Kind::Expression, words)
    }

    pub fn push_integer(&mut self, value: i128, bits: u32) -> NodeId {
        self.push_words(Kind::Integer, &[value as u64, (value >> 64) as u64, bits.into()])
    }

    /// For input that spells a string out wherever it is used.
    pub fn intern_string(&mut self, text: &[u8]) -> NodeId {
        self.interned.get(text).copied().unwrap_or_else(|| {
            self.interned.insert(text.into(), self.next_id());
            self.push_string(text)
        })
    }

    /// An object has a copy of the text for each node.
    pub fn push_string(&mut self, text: &[u8]) -> NodeId {
        self.text.extend_from_slice(text);
        self.push_data(Kind::String, self.text.len() - text.len()..self.text.len())
    }

    #[inline]
    fn push_words(&mut self, kind: Kind, words: &[u64]) -> NodeId {
        self.words.extend_from_slice(words);
        self.push_data(kind, self.words.len() - words.len()..self.words.len())
    }

    #[inline]
    fn push_data(&mut self, kind: Kind, range: Range<usize>) -> NodeId {
        self.nodes.push(NodeData { kind, start: range.start as u32, len: (range.end - range.start) as u32 });
        NodeId::new(self.nodes.len())
    }

    /// Changes a field of a node that has been pushed.
    pub fn set(&mut self, id: NodeId, field: Field, value: u64) {
        let NodeData { kind, start, .. } = self.node(id).data;
        if field.position_in(kind).is_some() {
            Fields { kind, words: &mut self.fields[start as usize..] }.set(field, value);
        }
    }

    /// Gives `id`, which was pushed to hold a place, the contents of `source`.
    pub fn fill(&mut self, id: NodeId, source: NodeId) {
        self.nodes[id.index() - 1] = self.node(source).data;
    }

    #[inline]
    pub fn node(&self, id: NodeId) -> Node<'_> {
        Node { store: self, id, data: self.nodes.get(id.index().wrapping_sub(1)).copied().unwrap_or_default() }
    }

    /// Makes room for about what this much bitcode with debug information holds. Growing by steps would copy it all twice.
    pub fn reserve_for(&mut self, bitcode_bytes: usize) {
        self.nodes.reserve(bitcode_bytes / 24);
        self.fields.reserve(bitcode_bytes / 6);
        self.text.reserve(bitcode_bytes / 4);
    }

    pub fn shrink_to_fit(&mut self) {
        self.nodes.shrink_to_fit();
        self.fields.shrink_to_fit();
        self.text.shrink_to_fit();
    }

    pub fn clear(&mut self) {
        self.nodes.clear();
        self.fields.clear();
        self.words.clear();
        self.text.clear();
        self.interned.clear();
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

    #[inline]
    pub fn is_null(self) -> bool {
        self.kind() == Kind::Null
    }

    /// Empty unless it is an integer or an expression.
    #[inline]
    pub fn words(self) -> &'a [u64] {
        if matches!(self.kind(), Kind::Integer | Kind::Expression) { &self.store.words[self.range()] } else { &[] }
    }

    /// Empty unless it is a string.
    #[inline]
    pub fn text(self) -> &'a [u8] {
        if self.kind() == Kind::String { &self.store.text[self.range()] } else { &[] }
    }

    /// What a local, a constant or a symbol stands for.
    #[inline]
    pub fn index(self) -> u32 {
        self.data.start
    }

    #[inline]
    fn range(self) -> Range<usize> {
        self.data.start as usize..self.data.start as usize + self.data.len as usize
    }

    #[inline]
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
    #[inline]
    pub fn elements(self) -> impl ExactSizeIterator<Item = Node<'a>> + Clone {
        let is_list = matches!(self.kind(), Kind::Tuple | Kind::ArgumentList);
        let ids = if is_list { &self.store.fields[self.range()] } else { &[] };
        ids.iter().map(move |&id| self.store.node(NodeId(id)))
    }

    #[inline(always)]
    pub fn number(self, field: Field) -> u64 {
        let Some(position) = field.position_in(self.kind()) else { return 0 };
        let word = |position| u64::from(self.store.fields[self.data.start as usize + position]);
        if field.is_wide() { word(position + 1) << 32 | word(position) } else { word(position) }
    }

    /// The node that a field names, without looking it up.
    #[inline(always)]
    pub fn id_of(self, field: Field) -> NodeId {
        NodeId(self.number(field) as u32)
    }

    #[inline(always)]
    pub fn get(self, field: Field) -> Node<'a> {
        self.store.node(self.id_of(field))
    }

    /// The size of a variable, if its type has one. It looks through aliases and qualifiers.
    pub fn variable_bits(self) -> Option<u64> {
        const LONGEST_CHAIN: usize = 64;
        let mut ty = self.get(Field::Type);
        for _ in 0..LONGEST_CHAIN {
            // A pointer may leave its size out.
            if ty.kind() != Kind::DerivedType || !ALIAS_TAGS.contains(&ty.number(Field::Tag)) {
                return Some(ty.number(Field::Size)).filter(|&bits| bits != 0);
            }
            ty = ty.get(Field::BaseType);
        }
        None
    }
}
