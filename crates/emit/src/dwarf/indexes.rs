//! The sections that lead from a name or an address to a unit, so that a debugger need not read them all.

use gimli::constants::*;
use gisel_mir::debug::{Field, Kind, Node, NodeId};
use gisel_mir::sort::sort_by_key;

use super::ADDRESS_SIZE;
use super::data::Data;
use super::tree::{EntryId, Layout};
use super::unit::{LONGEST_CHAIN, Unit};
use crate::object::{Base, Place};

const ANONYMOUS: &[u8] = b"(anonymous namespace)";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NameTable {
    None,
    /// `.debug_pubnames` and `.debug_pubtypes`.
    Public,
    /// GNU's form of those, from which linkers make `.gdb_index`.
    Gnu,
    /// `.debug_names`.
    Hashed,
}

impl NameTable {
    pub fn of(unit: Node, version: u16) -> NameTable {
        match unit.number(Field::NameTableKind) {
            0 if version >= 5 => NameTable::Hashed,
            0 => NameTable::Public,
            1 => NameTable::Gnu,
            _ => NameTable::None,
        }
    }
}

/// Something that can be looked up.
#[derive(Clone, Copy)]
pub struct Named {
    entry: EntryId,
    node: NodeId,
    tag: DwTag,
    is_external: bool,
}

fn own_name<'a>(node: Node<'a>) -> &'a [u8] {
    match node.get(Field::Name).text() {
        [] if node.kind() == Kind::Namespace => ANONYMOUS,
        name => name,
    }
}

/// With the namespaces and types that it lies in. What lies in a function has none.
fn qualified_name(node: Node) -> Option<Vec<u8>> {
    let scopes = std::iter::successors(Some(node), |scope| Some(scope.get(Field::Scope))).skip(1).take(LONGEST_CHAIN);
    let mut names = vec![own_name(node)];
    for scope in scopes.take_while(|scope| !matches!(scope.kind(), Kind::Null | Kind::File | Kind::CompileUnit)) {
        if !matches!(scope.kind(), Kind::Namespace | Kind::CompositeType) {
            return None;
        }
        names.extend(Some(own_name(scope)).filter(|name| !name.is_empty()));
    }
    names.reverse();
    Some(names.join(&b"::"[..]))
}

/// Bernstein's hash, of the name in lower case.
fn name_hash(name: &[u8]) -> u32 {
    let fold =
        |letter: char| if letter.to_lowercase().len() == 1 { letter.to_lowercase().next() } else { Some(letter) };
    let folded: String = String::from_utf8_lossy(name).chars().filter_map(fold).collect();
    folded.bytes().fold(5381, |hash, byte| hash.wrapping_mul(33).wrapping_add(byte.into()))
}

impl<'a> Unit<'a, '_> {
    #[inline]
    pub fn index(&mut self, entry: EntryId, node: Node, tag: DwTag, is_external: bool) {
        if self.name_table != NameTable::None && !own_name(node).is_empty() {
            self.named.push(Named { entry, node: node.id, tag, is_external });
        }
    }

    /// `unit` is what the linker sees, and `layout` is that of the entries, which may be split off.
    pub fn write_name_tables(&mut self, unit: Place, unit_size: usize, layout: &Layout) {
        let named = std::mem::take(&mut self.named).into_iter();
        let named: Vec<_> = named.filter_map(|named| Some((named, layout.offset_of(named.entry)?))).collect();
        let sections = match self.name_table {
            NameTable::None => return,
            NameTable::Hashed => return self.write_hashed_names(unit, &named),
            NameTable::Public => [".debug_pubnames", ".debug_pubtypes"],
            NameTable::Gnu => [".debug_gnu_pubnames", ".debug_gnu_pubtypes"],
        };
        for (section, lists_types) in sections.into_iter().zip([false, true]) {
            let mut out = Data::default();
            out.fixed(0, 4);
            out.fixed(2, 2);
            out.section_offset(unit);
            out.fixed(unit_size as u64, 4);
            for &(Named { node, tag, is_external, .. }, offset) in &named {
                // GDB's numbers for the kinds of symbol.
                let (kind, is_type) = match tag {
                    DW_TAG_inlined_subroutine => continue,
                    DW_TAG_subprogram => (3, false),
                    DW_TAG_variable | DW_TAG_enumerator => (2, false),
                    _ => (1, tag != DW_TAG_namespace),
                };
                let Some(name) = qualified_name(self.node(node)).filter(|_| is_type == lists_types) else { continue };
                out.fixed(offset.into(), 4);
                out.bytes
                    .extend((self.name_table == NameTable::Gnu).then_some(kind << 4 | u8::from(!is_external) << 7));
                out.bytes.extend(name.into_iter().filter(|&byte| byte != 0).chain([0]));
            }
            out.fixed(0, 4);
            out.patch_length(0);
            out.place_in(section, self.object);
        }
    }

    /// Each tag is the code of its abbreviation.
    fn write_hashed_names(&mut self, unit: Place, named: &[(Named, u32)]) {
        let mut entries = Vec::new();
        for &(Named { node, tag, .. }, offset) in named {
            let node = self.node(node);
            let (name, linkage) = (own_name(node), node.get(Field::LinkageName));
            entries.push((name_hash(name), name, tag.0, offset, node.id_of(Field::Name)));
            if !linkage.text().is_empty() && linkage.text() != name {
                entries.push((name_hash(linkage.text()), linkage.text(), tag.0, offset, linkage.id));
            }
        }
        if entries.is_empty() {
            return;
        }
        let bucket_count = entries.len().div_ceil(4) as u32;
        sort_by_key(&mut entries, |entry| (entry.0 % bucket_count, *entry));
        let [mut hashes, mut strings, mut starts, mut abbreviations, mut pool] = <[Data; 5]>::default();
        let (mut buckets, mut count) = (vec![0u32; bucket_count as usize], 0);
        for group in entries.chunk_by(|left, right| left.1 == right.1) {
            let (hash, name, .., string) = group[0];
            count += 1;
            if let first @ 0 = &mut buckets[(hash % bucket_count) as usize] {
                *first = count;
            }
            hashes.fixed(hash.into(), 4);
            let id = match self.node(string) {
                string if string.text().is_empty() => self.shared.strings.add(name.into()),
                string => self.shared.strings.of_node(string),
            };
            self.shared.strings.refer(id, self.object, &mut strings);
            starts.fixed(pool.bytes.len() as u64, 4);
            for &(_, _, tag, offset, _) in group {
                pool.unsigned(tag.into());
                pool.fixed(offset.into(), 4);
            }
            pool.bytes.push(0);
        }
        for tag in entries.iter().map(|entry| entry.2).collect::<std::collections::BTreeSet<_>>() {
            for number in [tag, tag, DW_IDX_die_offset.0, DW_FORM_ref4.0, 0, 0] {
                abbreviations.unsigned(number.into());
            }
        }
        abbreviations.bytes.push(0);

        let mut out = Data::default();
        // The length, the version, one unit, no type units, and at the end no augmentation.
        for word in [0, 5, 1, 0, 0, bucket_count, count, abbreviations.bytes.len() as u32, 0] {
            out.fixed(word.into(), 4);
        }
        out.section_offset(unit);
        buckets.into_iter().for_each(|first| out.fixed(first.into(), 4));
        for part in [hashes, strings, starts, abbreviations, pool] {
            out.append(&part.bytes, 0, &part.references);
        }
        out.bytes.resize(out.bytes.len().next_multiple_of(4), 0);
        out.patch_length(0);
        out.place_in(".debug_names", self.object);
    }

    pub fn write_address_ranges(&mut self, unit: Place, ranges: &[(Place, Place)]) {
        let mut out = Data::default();
        out.fixed(0, 4);
        out.fixed(2, 2);
        out.section_offset(unit);
        // The pairs are aligned to their size.
        out.bytes.extend([ADDRESS_SIZE, 0, 0, 0, 0, 0]);
        for &(start, end) in ranges {
            out.address(start);
            out.refer(end, Base::Place(start), ADDRESS_SIZE);
        }
        out.bytes.extend([0; 2 * ADDRESS_SIZE as usize]);
        out.patch_length(0);
        out.place_in(".debug_aranges", self.object);
    }
}
