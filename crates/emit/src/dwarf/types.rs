//! Types and their members.

use gimli::constants::*;
use gisel_mir::debug::{Field, Kind, Node};

use super::data::Data;
use super::flag;
use super::tree::EntryId;
use super::unit::{LONGEST_CHAIN, Unit, has_flag, tag_of};

impl<'a> Unit<'a, '_> {
    pub fn describe_type(&mut self, entry: EntryId, node: Node<'a>) {
        let tag = if node.kind() == Kind::SubroutineType { DW_TAG_subroutine_type } else { tag_of(node) };
        self.begin(entry, node, tag);
        if !has_flag(node, flag::FORWARD_DECLARATION | flag::STATIC_MEMBER) && tag != DW_TAG_member {
            self.index(entry, node, tag, false);
        }
        self.link(DW_AT_type, node.get(Field::BaseType));
        match node.kind() {
            Kind::BasicType => {
                self.tree.nonzero(DW_AT_encoding, node.number(Field::Encoding));
                if tag == DW_TAG_base_type {
                    self.size(node);
                }
            }
            Kind::SubroutineType => {
                self.signature(node);
                self.function_flags(node);
                self.add_parameter_types(entry, node);
            }
            Kind::CompositeType => self.composite(entry, node, tag),
            _ if tag == DW_TAG_ptr_to_member_type => self.link(DW_AT_containing_type, node.get(Field::ExtraData)),
            _ if has_flag(node, flag::STATIC_MEMBER) => {
                self.tree.flag(DW_AT_external, true);
                self.tree.flag(DW_AT_declaration, true);
                self.integer(DW_AT_const_value, node.get(Field::ExtraData), is_signed(node));
            }
            _ => {}
        }
    }

    fn size(&mut self, node: Node) {
        self.tree.unsigned(DW_AT_byte_size, node.number(Field::Size).div_ceil(8));
    }

    /// The result of a subroutine type.
    pub fn signature(&mut self, ty: Node<'a>) {
        if let Some(result) = ty.get(Field::Types).elements().next() {
            self.link(DW_AT_type, result);
        }
    }

    /// What both a subprogram and a subroutine type can say.
    pub fn function_flags(&mut self, node: Node) {
        self.tree.flag(DW_AT_prototyped, has_flag(node, flag::PROTOTYPED));
        self.tree.flag(DW_AT_reference, has_flag(node, flag::LVALUE_REFERENCE));
        self.tree.flag(DW_AT_rvalue_reference, has_flag(node, flag::RVALUE_REFERENCE));
    }

    pub fn add_parameter_types(&mut self, parent: EntryId, ty: Node<'a>) {
        for parameter in ty.get(Field::Types).elements().skip(1).filter(|parameter| !parameter.is_null()) {
            self.tree.add(parent, DW_TAG_formal_parameter);
            self.link(DW_AT_type, parameter);
            self.tree.flag(DW_AT_artificial, has_flag(parameter, flag::ARTIFICIAL));
        }
        self.add_ellipsis(parent, ty);
    }

    /// A null parameter stands for `...`.
    pub fn add_ellipsis(&mut self, parent: EntryId, ty: Node) {
        if ty.get(Field::Types).elements().skip(1).any(Node::is_null) {
            self.tree.add(parent, DW_TAG_unspecified_parameters);
        }
    }

    fn composite(&mut self, entry: EntryId, node: Node<'a>, tag: DwTag) {
        let (is_declaration, is_vector) = (has_flag(node, flag::FORWARD_DECLARATION), has_flag(node, flag::VECTOR));
        self.tree.flag(DW_AT_declaration, is_declaration);
        self.tree.flag(DW_AT_GNU_vector, is_vector);
        self.tree.flag(DW_AT_enum_class, has_flag(node, flag::ENUM_CLASS));
        self.tree.flag(DW_AT_export_symbols, has_flag(node, flag::EXPORTS_SYMBOLS));
        if !is_declaration && (tag != DW_TAG_array_type || is_vector) {
            self.size(node);
        }
        self.tree.nonzero(DW_AT_alignment, node.number(Field::Align) / 8);
        if has_flag(node, flag::PASS_BY_VALUE | flag::PASS_BY_REFERENCE) {
            let passing =
                if has_flag(node, flag::PASS_BY_VALUE) { DW_CC_pass_by_value } else { DW_CC_pass_by_reference };
            self.tree.unsigned(DW_AT_calling_convention, passing.0.into());
        }
        self.link(DW_AT_containing_type, node.get(Field::VtableHolder));
        node.get(Field::Elements).elements().for_each(|element| self.add_element(entry, element));
        self.add_template_parameters(entry, node.get(Field::TemplateParams));
    }

    fn add_element(&mut self, parent: EntryId, node: Node<'a>) {
        match (node.kind(), tag_of(node)) {
            (Kind::Enumerator, _) => {
                self.tree.add(parent, DW_TAG_enumerator);
                self.string(DW_AT_name, node.get(Field::Name));
                self.integer(DW_AT_const_value, node.get(Field::Value), node.number(Field::IsUnsigned) == 0);
            }
            (Kind::Subrange, _) => {
                self.tree.add(parent, DW_TAG_subrange_type);
                self.bound(DW_AT_lower_bound, node.get(Field::LowerBound));
                // The count of an array without one is negative.
                if node.get(Field::Count).signed().is_none_or(|count| count >= 0) {
                    self.bound(DW_AT_count, node.get(Field::Count));
                }
            }
            (_, DW_TAG_member | DW_TAG_inheritance) if !has_flag(node, flag::STATIC_MEMBER) => {
                let entry = self.tree.reserve();
                self.describe_member(entry, parent, node);
            }
            (_, DW_TAG_variant_part) => self.add_variants(parent, node),
            (_, DW_TAG_friend) => {}
            // Methods, static members and nested types find their parent through their scope.
            _ => _ = self.entry(node),
        }
    }

    /// A number, or the variable that holds it.
    fn bound(&mut self, name: DwAt, bound: Node) {
        match self.concrete.get(bound.id) {
            Some(variable) => self.tree.link(name, EntryId(variable)),
            None => self.integer(name, bound, true),
        }
    }

    fn describe_member(&mut self, entry: EntryId, parent: EntryId, node: Node<'a>) {
        self.tree.begin(entry, parent, tag_of(node));
        self.declaration(node);
        self.link(DW_AT_type, node.get(Field::BaseType));
        let offset = node.number(Field::Offset);
        if has_flag(node, flag::BIT_FIELD) {
            self.tree.unsigned(DW_AT_bit_size, node.number(Field::Size));
            self.tree.unsigned(DW_AT_data_bit_offset, offset);
        } else if has_flag(node, flag::VIRTUAL) {
            // The distance to a virtual base is in the virtual table, `offset` bytes before where the object points.
            let mut path = Data { bytes: vec![DW_OP_dup.0, DW_OP_deref.0, DW_OP_constu.0], ..Data::default() };
            path.unsigned(offset);
            path.bytes.extend([DW_OP_minus.0, DW_OP_deref.0, DW_OP_plus.0]);
            self.tree.expression(DW_AT_data_member_location, &path);
            self.tree.unsigned(DW_AT_virtuality, DW_VIRTUALITY_virtual.0.into());
        } else if self.shared.version == 2 {
            let mut path = Data { bytes: vec![DW_OP_plus_uconst.0], ..Data::default() };
            path.unsigned(offset / 8);
            self.tree.expression(DW_AT_data_member_location, &path);
        } else {
            self.tree.unsigned(DW_AT_data_member_location, offset / 8);
        }
    }

    /// The variants of a Rust enum. Each member holds the value that the discriminant has for it, if only one does.
    fn add_variants(&mut self, parent: EntryId, node: Node<'a>) {
        let (part, discriminant) = (self.tree.add(parent, DW_TAG_variant_part), node.get(Field::Discriminator));
        if discriminant.kind() == Kind::DerivedType {
            let entry = self.tree.reserve();
            self.tree.link(DW_AT_discr, entry);
            self.describe_member(entry, part, discriminant);
        }
        for member in node.get(Field::Elements).elements().filter(|&member| tag_of(member) == DW_TAG_member) {
            let (variant, entry) = (self.tree.add(part, DW_TAG_variant), self.tree.reserve());
            self.integer(DW_AT_discr_value, member.get(Field::ExtraData), is_signed(discriminant));
            self.describe_member(entry, variant, member);
        }
    }

    pub fn add_template_parameters(&mut self, parent: EntryId, list: Node<'a>) {
        for parameter in list.elements() {
            if tag_of(parameter) == DW_TAG_GNU_template_parameter_pack {
                let pack = self.tree.add(parent, DW_TAG_GNU_template_parameter_pack);
                self.string(DW_AT_name, parameter.get(Field::Name));
                parameter.get(Field::Value).elements().for_each(|member| self.add_template_parameter(pack, member));
            } else {
                self.add_template_parameter(parent, parameter);
            }
        }
    }

    fn add_template_parameter(&mut self, parent: EntryId, node: Node<'a>) {
        let (ty, value) = (node.get(Field::Type), node.get(Field::Value));
        match node.kind() {
            Kind::TemplateTypeParameter => self.tree.add(parent, DW_TAG_template_type_parameter),
            Kind::TemplateValueParameter => self.tree.add(parent, tag_of(node)),
            _ => return,
        };
        self.string(DW_AT_name, node.get(Field::Name));
        self.link(DW_AT_type, ty);
        self.integer(DW_AT_const_value, value, is_signed(ty));
        self.string(DW_AT_GNU_template_name, value);
    }

    /// Adds nothing unless `node` is an integer.
    fn integer(&mut self, name: DwAt, node: Node, is_signed: bool) {
        let (Some(signed), Some(unsigned)) = (node.signed(), node.unsigned()) else { return };
        match (is_signed, i64::try_from(signed), u64::try_from(unsigned)) {
            (true, Ok(value), _) => self.tree.signed(name, value),
            (false, _, Ok(value)) => self.tree.unsigned(name, value),
            _ => self.tree.attribute(name, DW_FORM_block1).bytes.extend([16].into_iter().chain(signed.to_le_bytes())),
        }
    }
}

/// Looks through members, aliases, qualifiers and enumerations.
fn is_signed(ty: Node) -> bool {
    let mut chain = std::iter::successors(Some(ty), |ty| Some(ty.get(Field::BaseType))).take(LONGEST_CHAIN);
    let base = chain.find(|ty| ty.get(Field::BaseType).is_null());
    base.is_some_and(|base| matches!(DwAte(base.number(Field::Encoding) as u8), DW_ATE_signed | DW_ATE_signed_char))
}
