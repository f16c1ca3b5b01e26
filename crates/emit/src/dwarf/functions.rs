//! Functions: declarations, what inlined copies share, and code with its blocks and inlined calls.

use std::mem::take;

use gimli::constants::*;
use gisel_mir::debug::{Field, Kind, Node, Scope, ScopeTree};

use super::data::Data;
use super::flag;
use super::scopes::CodeRange;
use super::tree::EntryId;
use super::unit::{Unit, has_flag};
use crate::code_debug::CodeDebug;
use crate::{Code, CodeLabel};

/// The bits of [`Field::SpFlags`].
const VIRTUALITY: u64 = 3;
const LOCAL_TO_UNIT: u64 = 1 << 2;
pub const DEFINITION: u64 = 1 << 3;
const MAIN: u64 = 1 << 8;
const DELETED: u64 = 1 << 9;

const FUNCTION: usize = ScopeTree::FUNCTION as usize;

impl<'a> Unit<'a, '_> {
    fn begin_subprogram(&mut self, entry: EntryId, node: Node<'a>) {
        let (declaration, ty, traits) =
            (node.get(Field::Declaration), node.get(Field::Type), node.number(Field::SpFlags));
        if declaration.kind() == Kind::Subprogram {
            self.tree.begin(entry, EntryId::ROOT, DW_TAG_subprogram);
            self.link(DW_AT_specification, declaration);
            self.source_line(node);
        } else {
            self.begin(entry, node, DW_TAG_subprogram);
            self.function_flags(node);
            self.tree.flag(DW_AT_external, traits & LOCAL_TO_UNIT == 0);
            self.tree.flag(DW_AT_explicit, has_flag(node, flag::EXPLICIT));
            self.tree.flag(DW_AT_noreturn, has_flag(node, flag::NO_RETURN));
            self.tree.flag(DW_AT_deleted, traits & DELETED != 0);
            self.tree.flag(DW_AT_main_subprogram, traits & MAIN != 0);
        }
        // A definition may have more to say than its declaration: a constructor's variant, or the type for `auto`.
        if node.get(Field::LinkageName).text() != declaration.get(Field::LinkageName).text() {
            self.string(DW_AT_linkage_name, node.get(Field::LinkageName));
        }
        if ty.id != declaration.get(Field::Type).id {
            self.signature(ty);
        }
        if traits & VIRTUALITY != 0 {
            self.tree.unsigned(DW_AT_virtuality, traits & VIRTUALITY);
            let mut slot = Data { bytes: vec![DW_OP_constu.0], ..Data::default() };
            slot.unsigned(node.number(Field::VirtualIndex));
            self.tree.expression(DW_AT_vtable_elem_location, &slot);
        }
    }

    /// A declaration, or what the inlined copies of a function share.
    pub fn describe_subprogram(&mut self, entry: EntryId, node: Node<'a>) {
        self.begin_subprogram(entry, node);
        if node.number(Field::SpFlags) & DEFINITION == 0 {
            self.tree.flag(DW_AT_declaration, true);
            self.add_parameter_types(entry, node.get(Field::Type));
        } else {
            self.tree.unsigned(DW_AT_inline, DW_INL_inlined.0.into());
            self.add_shared_variables(entry, node);
        }
        self.add_template_parameters(entry, node.get(Field::TemplateParams));
    }

    pub fn add_function(&mut self, entry: EntryId, code: &Code, source: &'a CodeDebug) {
        let (node, mut entries) = (self.node(source.subprogram), take(&mut self.shared.scope_entries));
        self.begin_subprogram(entry, node);
        self.ranges(code, &[(CodeLabel::START, CodeLabel::END)]);
        self.tree.expression_field(DW_AT_frame_base).bytes.extend([1, DW_OP_call_frame_cfa.0]);
        let describes_calls =
            has_flag(node, flag::ALL_CALLS_DESCRIBED) && self.shared.version >= 4 && !source.locations.calls.is_empty();
        self.tree.flag(self.standard_or_gnu(DW_AT_call_all_calls, DW_AT_GNU_all_call_sites), describes_calls);
        self.index(entry, node, DW_TAG_subprogram, node.number(Field::SpFlags) & LOCAL_TO_UNIT == 0);

        let mut rest = &source.outline.locals[..];
        entries.clear();
        for (index, (scope, ranges)) in source.outline.scopes.iter().enumerate() {
            let own = &rest[..rest.iter().take_while(|it| it.scope() == index).count()];
            rest = &rest[own.len()..];
            entries.push(match self.node(scope.node).kind() {
                _ if index == FUNCTION => entry,
                Kind::Subprogram => self.add_inlined_call(entries[scope.parent as usize], code, source, scope, ranges),
                // A block that declares nothing needs no entry.
                _ if own.is_empty() => entries[scope.parent as usize],
                _ => {
                    let block = self.tree.add(entries[scope.parent as usize], DW_TAG_lexical_block);
                    self.ranges(code, ranges);
                    block
                }
            });
            for local in own.chunk_by(|left, right| left.node == right.node) {
                self.add_local(entries[index], local, scope, ranges, code, source);
            }
        }
        self.shared.scope_entries = entries;
        self.add_ellipsis(entry, node.get(Field::Type));
        if describes_calls {
            self.add_call_sites(entry, code, &source.locations);
        }
        self.add_template_parameters(entry, node.get(Field::TemplateParams));
        node.get(Field::RetainedNodes).elements().for_each(|retained| self.require(retained));
        self.describe_pending();
    }

    fn add_inlined_call(
        &mut self,
        parent: EntryId,
        code: &Code,
        source: &CodeDebug,
        scope: &Scope,
        ranges: &[CodeRange],
    ) -> EntryId {
        let node = self.node(scope.node);
        let origin = self.queued(node);
        // The copy's parameters name those of the origin.
        self.describe_pending();
        let entry = self.tree.add(parent, DW_TAG_inlined_subroutine);
        self.tree.link(DW_AT_abstract_origin, origin);
        self.index(entry, node, DW_TAG_inlined_subroutine, false);
        self.ranges(code, ranges);
        let call = source.inlined_calls.get(scope.inlined_at, &self.object.module.debug.metadata);
        self.file(DW_AT_call_file, self.node(call.scope));
        self.tree.unsigned(DW_AT_call_line, call.line.into());
        self.tree.nonzero(DW_AT_call_column, call.column.into());
        entry
    }
}
