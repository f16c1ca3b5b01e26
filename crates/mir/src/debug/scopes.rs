//! The blocks and inlined calls of one function.

use rustc_hash::FxHashMap;

use super::{Field, InlinedCalls, Kind, Metadata, NodeId};
use crate::clear_map;

/// How many scopes may lie round an instruction. Damaged input can make the chain endless.
const DEEPEST: usize = 1000;

#[derive(Debug, Clone, Copy)]
pub struct Scope {
    /// A block or a subprogram.
    pub node: NodeId,
    /// The call that it was inlined for.
    pub inlined_at: NodeId,
    pub parent: u32,
}

#[derive(Default)]
pub struct ScopeTree {
    /// The function comes first, and every other scope after its parent.
    pub list: Vec<Scope>,
    indices: FxHashMap<(NodeId, NodeId), u32>,
    /// What was asked for last, and the answer.
    latest: ((NodeId, NodeId), u32),
}

impl ScopeTree {
    pub const FUNCTION: u32 = 0;

    pub fn reset(&mut self, subprogram: NodeId) {
        self.list.clear();
        self.list.push(Scope { node: subprogram, inlined_at: NodeId::NULL, parent: Self::FUNCTION });
        clear_map(&mut self.indices);
        self.latest = ((subprogram, NodeId::NULL), Self::FUNCTION);
        self.indices.insert(self.latest.0, Self::FUNCTION);
    }

    /// The index of a scope, which is added with those round it if it is new.
    #[inline]
    pub fn add(&mut self, scope: NodeId, inlined_at: NodeId, calls: &InlinedCalls, metadata: &Metadata) -> u32 {
        if self.latest.0 != (scope, inlined_at) {
            self.latest = ((scope, inlined_at), self.add_within((scope, inlined_at), calls, metadata, 0));
        }
        self.latest.1
    }

    #[inline]
    fn add_within(&mut self, key: (NodeId, NodeId), calls: &InlinedCalls, metadata: &Metadata, depth: usize) -> u32 {
        match self.indices.get(&key) {
            Some(&known) => known,
            None if depth == DEEPEST => Self::FUNCTION,
            None => self.add_new(key, calls, metadata, depth + 1),
        }
    }

    #[inline(never)]
    fn add_new(&mut self, key: (NodeId, NodeId), calls: &InlinedCalls, metadata: &Metadata, depth: usize) -> u32 {
        let (node, inlined_at) = (metadata.node(key.0), key.1);
        let outer = match node.kind() {
            Kind::LexicalBlock | Kind::LexicalBlockFile => (node.id_of(Field::Scope), inlined_at),
            Kind::Subprogram if inlined_at != NodeId::NULL => {
                let call = calls.get(inlined_at, metadata);
                (call.scope, call.inlined_at)
            }
            _ => return Self::FUNCTION,
        };
        let parent = self.add_within(outer, calls, metadata, depth);
        // In a cycle of scopes, it has been added meanwhile.
        *self.indices.entry(key).or_insert_with(|| {
            if node.kind() == Kind::LexicalBlockFile {
                return parent;
            }
            self.list.push(Scope { node: node.id, inlined_at, parent });
            self.list.len() as u32 - 1
        })
    }

    /// `None` if the scope has not been added.
    #[inline]
    pub fn find(&self, scope: NodeId, inlined_at: NodeId, metadata: &Metadata) -> Option<u32> {
        let mut scope = metadata.node(scope);
        for _ in 0..DEEPEST {
            if scope.kind() != Kind::LexicalBlockFile {
                return self.indices.get(&(scope.id, inlined_at)).copied();
            }
            scope = scope.get(Field::Scope);
        }
        None
    }

    /// The scopes that hold only one of `from` and `to`, each with whether that is `to`.
    #[inline]
    pub fn between(&self, mut from: u32, mut to: u32) -> impl Iterator<Item = (u32, bool)> {
        std::iter::from_fn(move || {
            let (scope, is_entered) = (from.max(to), to > from);
            if from == to {
                return None;
            }
            *(if is_entered { &mut to } else { &mut from }) = self.list[scope as usize].parent;
            Some((scope, is_entered))
        })
    }
}
