//! Global and local variables. A local has a location only if it lives in the frame.

use gimli::constants::*;
use gisel_mir::debug::{Field, Kind, Metadata, Node, NodeId};
use gisel_mir::sort::sort_by_key;
use rustc_hash::FxHashMap;

use super::location::{self, Origin, Part};
use super::scopes::{Scope, Scopes};
use super::tree::EntryId;
use super::unit::Unit;
use crate::code_debug::CodeDebug;

pub struct Local<'a> {
    node: Node<'a>,
    /// An index into [`Scopes::list`].
    pub scope: usize,
    parts: Vec<Part<'a>>,
}

/// Parameters come first, in their order.
fn rank(variable: Node) -> u64 {
    variable.number(Field::Arg).wrapping_sub(1)
}

fn retained_variables(subprogram: Node) -> impl Iterator<Item = Node> {
    subprogram.get(Field::RetainedNodes).elements().filter(|node| node.kind() == Kind::LocalVariable)
}

/// The variables of a function and of what is inlined in it, by scope. Those whose scope has no code are left out.
pub fn locals<'a>(metadata: &'a Metadata, source: &'a CodeDebug, scopes: &Scopes) -> Vec<Local<'a>> {
    let placed = source.variables.iter().map(|(variable, place)| {
        (metadata.node(variable.variable), variable.inlined_at, Some((Origin::Frame(*place), &variable.expression[..])))
    });
    let retained = retained_variables(metadata.node(source.subprogram)).map(|node| (node, NodeId::NULL, None));
    let (mut locals, mut indices) = (Vec::new(), FxHashMap::default());
    for (node, inlined_at, part) in placed.chain(retained) {
        let Some(scope) = scopes.find(node.get(Field::Scope).id, inlined_at) else { continue };
        let index = *indices.entry((node.id, scope)).or_insert_with(|| {
            locals.push(Local { node, scope, parts: Vec::new() });
            locals.len() - 1
        });
        locals[index].parts.extend(part);
    }
    locals.sort_by_cached_key(|local| (local.scope, rank(local.node)));
    locals
}

impl<'a> Unit<'a, '_> {
    fn add_variable(&mut self, parent: EntryId, node: Node<'a>, origin: Option<EntryId>) -> EntryId {
        let entry =
            self.tree.add(parent, if node.number(Field::Arg) == 0 { DW_TAG_variable } else { DW_TAG_formal_parameter });
        if let Some(origin) = origin {
            self.tree.link(DW_AT_abstract_origin, origin);
        } else {
            self.declaration(node);
            self.link(DW_AT_type, node.get(Field::Type));
        }
        entry
    }

    fn location(&mut self, parts: &[Part]) {
        if let Some(expression) = location::encode(parts) {
            self.tree.expression(DW_AT_location, &expression);
        }
    }

    pub fn add_local(&mut self, parent: EntryId, local: &Local<'a>, scope: &Scope) {
        let origin = self.entries.get(&local.node.id).copied().filter(|_| scope.inlined_at != NodeId::NULL);
        let entry = self.add_variable(parent, local.node, origin);
        self.concrete.insert(local.node.id, entry);
        self.location(&local.parts);
    }

    /// The parameters of an inlined function, so that a backtrace names them even where they have no place.
    pub fn add_shared_parameters(&mut self, parent: EntryId, subprogram: Node<'a>) {
        let mut parameters: Vec<_> =
            retained_variables(subprogram).filter(|node| node.number(Field::Arg) != 0).collect();
        sort_by_key(&mut parameters, |&node| rank(node));
        for node in parameters {
            let entry = self.add_variable(parent, node, None);
            self.entries.insert(node.id, entry);
        }
    }

    /// `list` holds pairs of a variable and an expression. The optimiser may have split a variable into several.
    pub fn add_globals(&mut self, list: Node<'a>) {
        let object = &*self.object;
        let origin = |pair: Node| match self.shared.described.get(&pair.id) {
            Some(&symbol) if object.module[symbol].is_defined() => match object.module[symbol].thread_local {
                None => Origin::Symbol(symbol),
                Some(_) => object.format.thread_offset.map_or(Origin::Nothing, |_| Origin::ThreadLocal(symbol)),
            },
            _ => Origin::Nothing,
        };
        // String literals are variables without a name.
        let named = list.elements().filter(|pair| !pair.get(Field::Var).get(Field::Name).text().is_empty());
        for pair in named.clone() {
            let part = (origin(pair), pair.get(Field::Expr).words());
            self.global_parts.entry(pair.get(Field::Var).id).or_default().push(part);
        }
        named.for_each(|pair| _ = self.entry(pair.get(Field::Var)));
    }

    pub fn describe_global(&mut self, entry: EntryId, node: Node<'a>) {
        let (member, ty) = (node.get(Field::Declaration), node.get(Field::Type));
        if member.kind() == Kind::DerivedType {
            self.tree.begin(entry, EntryId::ROOT, DW_TAG_variable);
            self.link(DW_AT_specification, member);
        } else {
            self.begin(entry, node, DW_TAG_variable);
            self.tree.flag(DW_AT_external, node.number(Field::IsLocal) == 0);
        }
        if ty.id != member.get(Field::BaseType).id {
            self.link(DW_AT_type, ty);
        }
        self.string(DW_AT_linkage_name, node.get(Field::LinkageName));
        match self.global_parts.remove(&node.id) {
            Some(parts) if node.number(Field::IsDefinition) != 0 => self.location(&parts),
            _ => self.tree.flag(DW_AT_declaration, true),
        }
    }
}
