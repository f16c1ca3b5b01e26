//! Global and local variables.

use gimli::constants::*;
use gisel_mir::clear_map;
use gisel_mir::debug::{Field, Kind, Metadata, Node, NodeId, Scope, ScopeTree};
use gisel_mir::sort::sort_by_key;
use rustc_hash::FxHashMap;

use super::data::Span;
use super::indexes::NameTable;
use super::location::{Origin, Part};
use super::scopes::CodeRange;
use super::tables::ListKind;
use super::tree::EntryId;
use super::unit::Unit;
use crate::code_debug::CodeDebug;
use crate::locations::part_of;
use crate::{Code, CodeLabel, LocationEntry, Op};

/// One mention of a variable in a function.
#[derive(Debug, Clone, Copy)]
pub struct Local {
    scope: u32,
    rank: u32,
    pub node: NodeId,
    first_mention: u32,
    /// An index into the variables that are followed, then those in the frame. Any other has no place.
    mention: u32,
}

impl Local {
    pub fn scope(&self) -> usize {
        self.scope as usize
    }

    /// The order of the entries.
    fn key(&self) -> u128 {
        [self.scope, self.rank, self.first_mention, self.mention]
            .into_iter()
            .fold(0, |key, part| key << 32 | u128::from(part))
    }
}

/// Parameters come first, in their order.
fn rank(variable: Node) -> u32 {
    (variable.number(Field::Arg) as u32).wrapping_sub(1)
}

fn retained_variables(subprogram: Node) -> impl Iterator<Item = Node> {
    subprogram.get(Field::RetainedNodes).elements().filter(|node| node.kind() == Kind::LocalVariable)
}

/// The variables of a function and of what is inlined in it, by scope. Those whose scope has no code are left out.
#[derive(Default)]
pub struct Locals {
    pub list: Vec<Local>,
    /// By variable and scope.
    first_mentions: FxHashMap<(NodeId, u32), u32>,
}

impl Locals {
    pub fn find_all(&mut self, metadata: &Metadata, source: &CodeDebug, scopes: &ScopeTree) {
        self.list.clear();
        clear_map(&mut self.first_mentions);
        let mut mention = 0;
        let mut add = |node: Node, inlined_at: NodeId| {
            if let Some(scope) = scopes.find(node.id_of(Field::Scope), inlined_at, metadata) {
                let first_mention = *self.first_mentions.entry((node.id, scope)).or_insert(mention);
                self.list.push(Local { scope, rank: rank(node), first_mention, mention, node: node.id });
            }
            mention += 1;
        };
        source.locations.variables.iter().for_each(|(it, _)| add(metadata.node(it.node), it.inlined_at));
        source.variables.iter().for_each(|(it, _)| add(metadata.node(it.variable), it.inlined_at));
        retained_variables(metadata.node(source.subprogram)).for_each(|node| add(node, NodeId::NULL));
        self.list.sort_unstable_by_key(Local::key);
    }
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

    /// `mentions` are all those of one variable, and `ranges` those of its scope.
    pub fn add_local(
        &mut self,
        parent: EntryId,
        mentions: &[Local],
        scope: &Scope,
        ranges: &[CodeRange],
        code: &Code,
        source: &CodeDebug,
    ) {
        let (node, locations) = (self.node(mentions[0].node), &source.locations);
        let origin = self.entries.get(node.id).map(EntryId).filter(|_| scope.inlined_at != NodeId::NULL);
        let entry = self.add_variable(parent, node, origin);
        self.concrete.insert(node.id, entry.0);
        if let Some((_, entries)) = locations.variables.get(mentions[0].mention as usize) {
            let entries = part_of(&locations.entries, entries);
            if self.add_moves(entries, &locations.ops, ranges, code)
                && self.name_table == NameTable::Hashed
                && node.number(Field::Arg) == 0
            {
                self.index(entry, node, DW_TAG_variable, false);
            }
            return;
        }
        let homes =
            mentions.iter().map_while(|it| source.variables.get(it.mention as usize - locations.variables.len()));
        match (homes.clone().next(), homes.clone().count()) {
            (None, _) => {}
            (Some((home, place)), 1) if home.expression.is_empty() => {
                self.add_expression(DW_AT_location, &[Op::Offset(place.register, place.offset)]);
            }
            _ => {
                let parts: Vec<_> = homes.map(|(home, place)| (Origin::Frame(*place), &home.expression[..])).collect();
                self.location(&parts, node);
            }
        }
    }

    /// Says where the open entry's variable is when. Gives whether that names a symbol.
    fn add_moves(&mut self, entries: &[LocationEntry], ops: &[Op], scope: &[CodeRange], code: &Code) -> bool {
        let (Some(&(start, _)), Some(&(_, end))) = (scope.first(), scope.last()) else { return false };
        let names_symbol =
            |entry: &LocationEntry| part_of(ops, &entry.ops).iter().any(|op| matches!(op, Op::Symbol(_)));
        if !entries.iter().any(names_symbol) {
            self.add_entries(entries, ops, (start, end), code);
            return false;
        }
        let entries: Vec<_> =
            entries.iter().filter(|entry| self.can_express(part_of(ops, &entry.ops))).cloned().collect();
        self.add_entries(&entries, ops, (start, end), code);
        entries.iter().any(names_symbol)
    }

    fn add_entries(&mut self, entries: &[LocationEntry], ops: &[Op], (start, end): CodeRange, code: &Code) {
        if let [only] = entries
            && code.offset_at(only.start) <= code.offset_of(start)
            && code.offset_at(only.end) >= code.offset_of(end)
        {
            return self.add_expression(DW_AT_location, part_of(ops, &only.ops));
        }
        let items = entries.iter().map(|entry| {
            let end = if entry.end == CodeLabel::END.into() { end.into() } else { entry.end };
            (Span { code, start: entry.start, end }, part_of(ops, &entry.ops))
        });
        self.list(ListKind::Locations, DW_AT_location, items);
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
        sort_by_key(&mut variables, |&node| rank(node));
        for node in variables {
            // rustc may list a variable twice.
            if self.entries.get(node.id).is_none() {
                let entry = self.add_variable(parent, node, None);
                self.entries.insert(node.id, entry.0);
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
