//! The blocks and inlined calls of one function, each with the code that it covers.

use gisel_mir::debug::{Field, InlinedCalls, Kind, Location, Metadata, Node, NodeId};
use rustc_hash::FxHashMap;

use super::unit::LONGEST_CHAIN;
use crate::CodeLabel;
use crate::code_debug::CodeDebug;

pub struct Scope<'a> {
    /// A block or a subprogram.
    pub node: Node<'a>,
    /// The call that it was inlined for.
    pub inlined_at: NodeId,
    pub parent: usize,
    pub ranges: Vec<(CodeLabel, CodeLabel)>,
}

pub struct Scopes<'a> {
    metadata: &'a Metadata,
    calls: &'a InlinedCalls,
    /// The function comes first, and every other scope after its parent.
    pub list: Vec<Scope<'a>>,
    indices: FxHashMap<(NodeId, NodeId), usize>,
}

pub const FUNCTION: usize = 0;

impl<'a> Scopes<'a> {
    pub fn new(metadata: &'a Metadata, source: &'a CodeDebug) -> Self {
        let (node, ranges) = (metadata.node(source.subprogram), vec![(CodeLabel::START, CodeLabel::END)]);
        let list = vec![Scope { node, inlined_at: NodeId::NULL, parent: FUNCTION, ranges }];
        let mut scopes = Scopes { metadata, calls: &source.inlined_calls, list, indices: FxHashMap::default() };
        let (mut current, mut key) = (FUNCTION, (source.subprogram, NodeId::NULL));
        scopes.indices.insert(key, FUNCTION);
        for &(label, Location { scope, inlined_at, .. }) in &source.rows {
            if std::mem::replace(&mut key, (scope, inlined_at)) != key {
                let next = scopes.add(scope, inlined_at, 0);
                scopes.switch(current, next, label);
                current = next;
            }
        }
        scopes
    }

    /// `None` if the scope has no code.
    pub fn find(&self, scope: NodeId, inlined_at: NodeId) -> Option<usize> {
        let mut chain = std::iter::successors(Some(self.metadata.node(scope)), |scope| Some(scope.get(Field::Scope)));
        let scope = chain.by_ref().take(LONGEST_CHAIN).find(|scope| scope.kind() != Kind::LexicalBlockFile)?;
        self.indices.get(&(scope.id, inlined_at)).copied()
    }

    fn add(&mut self, scope: NodeId, inlined_at: NodeId, depth: usize) -> usize {
        if let Some(&known) = self.indices.get(&(scope, inlined_at)) {
            return known;
        }
        // A cycle of scopes ends here.
        self.indices.insert((scope, inlined_at), FUNCTION);
        let (node, call) = (self.metadata.node(scope), self.calls.get(inlined_at, self.metadata));
        let mut index = match node.kind() {
            _ if depth == LONGEST_CHAIN => return FUNCTION,
            Kind::LexicalBlock | Kind::LexicalBlockFile => self.add(node.get(Field::Scope).id, inlined_at, depth + 1),
            Kind::Subprogram if inlined_at != NodeId::NULL => self.add(call.scope, call.inlined_at, depth + 1),
            _ => return FUNCTION,
        };
        if node.kind() != Kind::LexicalBlockFile {
            self.list.push(Scope { node, inlined_at, parent: index, ranges: Vec::new() });
            index = self.list.len() - 1;
        }
        self.indices.insert((scope, inlined_at), index);
        index
    }

    /// At `label`, leaves the scopes that hold only `from` and enters those that hold only `to`.
    fn switch(&mut self, mut from: usize, mut to: usize, label: CodeLabel) {
        while from != to {
            if from > to {
                let scope = &mut self.list[from];
                scope.ranges.last_mut().into_iter().for_each(|range| range.1 = label);
                from = scope.parent;
            } else {
                self.list[to].ranges.push((label, CodeLabel::END));
                to = self.list[to].parent;
            }
        }
    }
}
