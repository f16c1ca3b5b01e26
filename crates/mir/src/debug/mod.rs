//! Source-level debug information.

mod bindings;
mod fields;
mod metadata;
mod scopes;
mod terms;

use crate::{Inst, Slot, Symbol};
pub use bindings::*;
pub use fields::*;
pub use metadata::*;
pub use scopes::*;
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

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Location {
    pub line: u32,
    pub column: u32,
    pub scope: NodeId,
    /// The location of the call, if the scope belongs to an inlined function.
    pub inlined_at: NodeId,
}

impl From<Node<'_>> for Location {
    #[inline]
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
