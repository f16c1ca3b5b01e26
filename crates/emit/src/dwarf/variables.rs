//! Global and local variables.

use gimli::constants::*;
use gisel_mir::debug::{Field, Kind, Metadata, Node, NodeId};
use rustc_hash::FxHashMap;

use super::data::Span;
use super::indexes::NameTable;
use super::location::{Origin, Part};
use super::scopes::{Scope, Scopes};
use super::tables::ListKind;
use super::tree::EntryId;
use super::unit::Unit;
use crate::code_debug::CodeDebug;
use crate::{Code, LocationEntry, Locations, Op};

pub struct Local<'a> {
    node: Node<'a>,
    /// An index into [`Scopes::list`].
    pub scope: usize,
    /// Where it is throughout, or else where it is when.
    parts: Vec<Part<'a>>,
    entries: &'a [LocationEntry],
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
        let part = (Origin::Frame(*place), &variable.expression[..]);
        (metadata.node(variable.variable), variable.inlined_at, Some(part), &[][..])
    });
    let followed = source.locations.variables.iter();
    let followed =
        followed.map(|(variable, entries)| (metadata.node(variable.node), variable.inlined_at, None, &entries[..]));
    let retained = retained_variables(metadata.node(source.subprogram)).map(|node| (node, NodeId::NULL, None, &[][..]));
    let (mut locals, mut indices) = (Vec::new(), FxHashMap::default());
    for (node, inlined_at, part, entries) in followed.chain(placed).chain(retained) {
        let Some(scope) = scopes.find(node.get(Field::Scope).id, inlined_at) else { continue };
        let index = *indices.entry((node.id, scope)).or_insert_with(|| {
            locals.push(Local { node, scope, parts: Vec::new(), entries });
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

    pub fn add_local(&mut self, parent: EntryId, local: &Local<'a>, scope: &Scope, code: &Code, locations: &Locations) {
        let origin = self.entries.get(&local.node.id).copied().filter(|_| scope.inlined_at != NodeId::NULL);
        let entry = self.add_variable(parent, local.node, origin);
        self.concrete.insert(local.node.id, entry);
        if local.entries.is_empty() {
            self.location(&local.parts, local.node);
            return;
        }
        let is_in_scope = |span: std::ops::Range<u32>| {
            let next = scope.ranges.get(scope.ranges.partition_point(|range| code.offset_of(range.1) <= span.start));
            !span.is_empty() && next.is_some_and(|range| code.offset_of(range.0) < span.end)
        };
        // Outside its scope a variable may be said to be anywhere, which joins entries.
        let mut items = Vec::<(Span, &[Op])>::with_capacity(local.entries.len());
        for entry in local.entries {
            let (span, ops) = (Span { code, start: entry.start, end: entry.end }, locations.ops(&entry.ops));
            match items.last_mut() {
                _ if !is_in_scope(span.offsets()) || !self.can_express(ops) => {}
                Some((last, same)) if *same == ops && !is_in_scope(last.offsets().end..span.offsets().start) => {
                    last.end = span.end;
                }
                _ => items.push((span, ops)),
            }
        }
        match items[..] {
            [(span, ops)] if !is_in_scope(0..span.offsets().start) && !is_in_scope(span.offsets().end..u32::MAX) => {
                self.add_expression(DW_AT_location, ops);
            }
            _ => self.list(ListKind::Locations, DW_AT_location, &items),
        }
        let names_symbol = || items.iter().any(|item| item.1.iter().any(|op| matches!(op, Op::Symbol(_))));
        if self.name_table == NameTable::Hashed && local.node.number(Field::Arg) == 0 && names_symbol() {
            self.index(entry, local.node, DW_TAG_variable, false);
        }
    }

    /// Gives whether the variable is anywhere.
    fn location(&mut self, parts: &[Part], variable: Node) -> bool {
        let is_cut = parts.iter().any(|part| !part.1.is_empty());
        let expression = self.fixed_location(parts, is_cut.then(|| variable.variable_bits()).flatten());
        expression.inspect(|expression| self.tree.expression(DW_AT_location, expression)).is_some()
    }

    /// The variables of an inlined function's outermost scope, so that they are named even where they have no place.
    pub fn add_shared_variables(&mut self, parent: EntryId, subprogram: Node<'a>) {
        let mut variables: Vec<_> =
            retained_variables(subprogram).filter(|node| node.get(Field::Scope).id == subprogram.id).collect();
        variables.sort_by_cached_key(|&node| rank(node));
        for node in variables {
            // rustc may list a variable twice.
            if !self.entries.contains_key(&node.id) {
                let entry = self.add_variable(parent, node, None);
                self.entries.insert(node.id, entry);
            }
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
            Some(parts) if node.number(Field::IsDefinition) != 0 => {
                if self.location(&parts, node) {
                    self.index(entry, node, DW_TAG_variable, node.number(Field::IsLocal) == 0);
                }
            }
            _ => self.tree.flag(DW_AT_declaration, true),
        }
    }
}
