//! Type-based alias analysis, over the `!tbaa` metadata of LLVM's language reference.
//!
//! A tag is a type and an offset in it. From there a path leads down through the member at that offset, and on from a
//! scalar type to the more general ones, until the root. Two accesses may alias if one's type lies on the other's path
//! at the same offset.

use gisel_mir::debug::{Kind, Metadata, Node, NodeId};
use rustc_hash::FxHashMap;

/// The graph may be damaged.
const LONGEST_PATH: usize = 64;

#[derive(Default)]
pub struct AccessTypes {
    program: u64,
    answers: FxHashMap<(NodeId, NodeId), bool>,
}

impl AccessTypes {
    pub fn begin(&mut self, program: u64) {
        if std::mem::replace(&mut self.program, program) != program {
            self.answers.clear();
        }
    }

    pub fn may_alias(&mut self, metadata: &Metadata, first: NodeId, second: NodeId) -> bool {
        if first == second || first == NodeId::NULL || second == NodeId::NULL {
            return true;
        }
        *self.answers.entry((first.min(second), first.max(second))).or_insert_with(|| {
            let (Some(first), Some(second)) = (path(metadata.node(first)), path(metadata.node(second))) else {
                return true;
            };
            let meets = |one: &[(NodeId, u128)], other: &[(NodeId, u128)]| other.contains(&one[0]);
            first.last() != second.last() || meets(&first, &second) || meets(&second, &first)
        })
    }
}

/// Each type with the offset of the access in it. It is absent for a tag of another form.
fn path(tag: Node) -> Option<Vec<(NodeId, u128)>> {
    let mut parts = tag.elements();
    let (mut ty, accessed, mut offset) = (parts.next()?, parts.next()?, parts.next()?.unsigned()?);
    let mut path = Vec::new();
    while path.len() < LONGEST_PATH {
        path.push((ty.id, offset));
        let mut fields = ty.elements();
        fields.next().filter(|name| name.kind() == Kind::String)?;
        if fields.len() == 0 {
            return path.iter().any(|step| step.0 == accessed.id).then_some(path);
        }
        let members =
            std::iter::from_fn(|| Some((fields.next()?, fields.next().and_then(Node::unsigned).unwrap_or(0))));
        let (member, start) = members.take_while(|member| member.1 <= offset).last()?;
        (ty, offset) = (member, offset - start);
    }
    None
}
