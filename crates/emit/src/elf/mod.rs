//! Writes a relocatable ELF file.
//!
//! The section headers are in this order: groups, the object's sections, their relocations, and the tables of
//! symbols and names.

mod compress;
mod output;
mod symbols;

use std::fs::File;
use std::io;
use std::ops::Range;

use gisel_mir::module::Comdat;
use gisel_mir::{Unsupported, unsupported};
use object::LittleEndian;
use object::elf::*;
use object::write::elf::{Encoder, FileHeader, FileHeaderLayout, Rel, SectionHeader};
use smallvec::SmallVec;

use crate::object::{Object, Relocation, SectionId};
use output::Output;
use symbols::Symbols;

/// A table of names, each ending in a zero.
struct Strings(Vec<u8>);

impl Strings {
    fn add(&mut self, parts: &[&[u8]]) -> u32 {
        let start = self.0.len() as u32;
        parts.iter().for_each(|part| self.0.extend_from_slice(part));
        self.0.push(0);
        start
    }
}

struct Writer<'a> {
    object: &'a Object<'a>,
    /// By section, for an object that is loaded already.
    addresses: &'a [u64],
    encoder: Encoder<LittleEndian>,
    out: Output<'a>,
    /// Without the null header, so each section's number is one more than its index.
    headers: Vec<SectionHeader>,
    /// Holds the names of both sections and symbols.
    strings: Strings,
    /// By section, where its name ends among the strings.
    name_ends: Vec<u32>,
    /// Each comdat that has a section, with the numbers of its sections.
    groups: Vec<(Comdat, SmallVec<[u32; 4]>)>,
    /// By comdat.
    group_indices: Vec<Option<usize>>,
}

pub fn write_elf(object: &Object) -> Result<Vec<u8>, Unsupported> {
    write_elf_at(object, &[])
}

/// Writes into an empty file, and holds no more than one section in memory. The inner result is the file's.
pub fn write_elf_to(object: &Object, file: &File) -> Result<io::Result<()>, Unsupported> {
    let largest = stored_sizes(object).max().unwrap_or(0);
    Ok(Writer::new(object, &[], Output::new(largest, Some(file))?).write()?.map(drop))
}

pub(crate) fn write_elf_at(object: &Object, addresses: &[u64]) -> Result<Vec<u8>, Unsupported> {
    let total = stored_sizes(object).fold(0, u64::saturating_add);
    // Room that is never touched costs nothing, and saves moving the bytes as relocations and symbols are added.
    let out = Output::new(total.saturating_add(total.min(1 << 30) * 4), None)?;
    Ok(Writer::new(object, addresses, out).write()?.expect("only a file can fail"))
}

fn stored_sizes(object: &Object) -> impl Iterator<Item = u64> {
    object.sections.iter().filter(|section| section.kind != SHT_NOBITS).map(|section| section.size)
}

impl<'a> Writer<'a> {
    fn new(object: &'a Object, addresses: &'a [u64], mut out: Output<'a>) -> Self {
        let encoder = Encoder::new(LittleEndian, true, object.format.machine);
        out.bytes.resize(encoder.file_header_size() as usize, 0);
        let (group_indices, strings) = (vec![None; object.module.comdats.len()], Strings(vec![0]));
        let headers = Vec::with_capacity(object.module.comdats.len() + 2 * object.sections.len());
        let (name_ends, groups) = Default::default();
        Writer { object, addresses, encoder, out, headers, strings, name_ends, groups, group_indices }
    }

    fn write(mut self) -> Result<io::Result<Vec<u8>>, Unsupported> {
        for comdat in self.object.sections.iter().filter_map(|section| section.key.group) {
            self.group_indices[comdat.index()].get_or_insert_with(|| {
                self.groups.push((comdat, SmallVec::new()));
                self.groups.len() - 1
            });
        }
        self.headers.resize(self.groups.len(), self.encoder.comdat_section_header());

        let mut relocations = Vec::with_capacity(self.object.reference_count());
        let ranges = self.write_contents(&mut relocations)?;
        let comdats = self.groups.iter().map(|group| group.0);
        let symbols =
            Symbols::new(self.object, comdats, &relocations, self.encoder, &mut self.strings, &self.name_ends);
        let has_significance = self.object.options.address_significance;
        let symbol_table = (self.headers.len() + ranges.len() + usize::from(has_significance) + 1) as u32;
        for (section, range) in ranges {
            self.write_relocations(section, &relocations[range], &symbols, symbol_table);
        }
        if has_significance {
            self.write_significance(&symbols, symbol_table);
        }
        self.write_groups(&symbols, symbol_table);
        self.write_tables(&symbols, symbol_table);
        self.finish(symbols.uses_gnu_extension)
    }

    fn add_header(&mut self, mut header: SectionHeader, group: Option<Comdat>) {
        if let Some(index) = group.and_then(|comdat| self.group_indices[comdat.index()]) {
            header.sh_flags |= SHF_GROUP;
            self.groups[index].1.push(self.headers.len() as u32 + 1);
        }
        self.headers.push(header);
    }

    /// Gives the sections that have relocations, each with its part of `relocations`.
    fn write_contents(
        &mut self,
        relocations: &mut Vec<Relocation>,
    ) -> Result<Vec<(SectionId, Range<usize>)>, Unsupported> {
        let mut ranges = Vec::new();
        for (index, section) in self.object.sections.iter().enumerate() {
            let (id, first) = (SectionId::new(index), relocations.len());
            let is_debug = || section.key.name.starts_with(b".debug_") && !section.flags.contains(SHF_ALLOC);
            let compression = self.object.compression.filter(|_| section.kind != SHT_NOBITS && is_debug());
            let sh_offset =
                self.out.align(section.align.bytes().max(compression.map_or(1, |_| compress::HEADER_ALIGN)));
            let start = self.out.bytes.len();
            if section.kind != SHT_NOBITS {
                self.object.write_section(id, &mut self.out.bytes, relocations)?;
            }
            // The name of the relocations ends in the section's.
            let prefix: &[u8] = if relocations.len() > first { RELOCATION_PREFIX } else { b"" };
            ranges.extend((relocations.len() > first).then_some((id, first..relocations.len())));
            let associated = section.key.associated.flatten().and_then(|symbol| self.object.definition(symbol));
            let mut header = SectionHeader {
                sh_name: self.strings.add(&[prefix, &section.key.name]) + prefix.len() as u32,
                sh_type: section.kind,
                sh_flags: section.flags,
                sh_addr: self.addresses.get(index).copied().unwrap_or(0),
                sh_offset,
                sh_size: section.size,
                sh_addralign: section.align.bytes(),
                sh_entsize: section.entry_size.into(),
                sh_link: associated.map_or(0, |(piece, _)| self.groups.len() as u32 + 1 + piece.section.0),
                ..SectionHeader::default()
            };
            self.name_ends.push(header.sh_name + section.key.name.len() as u32);
            let contents = &self.out.bytes[start..];
            if let Some(packed) = compression.and_then(|kind| compress::compress(contents, header.sh_addralign, kind)) {
                (header.sh_size, header.sh_addralign) = (packed.len() as u64, compress::HEADER_ALIGN);
                header.sh_flags |= SHF_COMPRESSED;
                self.out.bytes.truncate(start);
                self.out.bytes.extend(packed);
            }
            self.add_header(header, section.key.group);
        }
        Ok(ranges)
    }

    fn write_relocations(&mut self, id: SectionId, relocations: &[Relocation], symbols: &Symbols, symbol_table: u32) {
        let (sh_offset, index) = (self.out.align(8), self.groups.len() + id.index());
        for relocation in relocations {
            let Relocation { offset: r_offset, kind: r_type, addend: r_addend, target } = *relocation;
            let entry = Rel { r_offset, r_sym: symbols.index_of(target), r_type, r_addend };
            self.encoder.relocation(self.out.next(), true, &entry);
        }
        let header = SectionHeader {
            sh_name: self.headers[index].sh_name - RELOCATION_PREFIX.len() as u32,
            sh_offset,
            sh_size: self.out.position() - sh_offset,
            sh_link: symbol_table,
            sh_info: index as u32 + 1,
            ..self.encoder.relocation_section_header(true)
        };
        self.add_header(header, self.object.sections[id.index()].key.group);
    }

    fn write_significance(&mut self, symbols: &Symbols, sh_link: u32) {
        const ADDRESS_SIGNIFICANCE: SectionType = SectionType(0x6fff_4c03);
        let mut bytes = Vec::new();
        for index in symbols.significant(self.object) {
            _ = leb128::write::unsigned(&mut bytes, index.into());
        }
        let (sh_name, sh_type, sh_flags) = (self.strings.add(&[b".llvm_addrsig"]), ADDRESS_SIGNIFICANCE, SHF_EXCLUDE);
        let header = SectionHeader { sh_name, sh_type, sh_flags, sh_link, sh_addralign: 1, ..SectionHeader::default() };
        self.write_table(header, &bytes);
    }

    fn write_groups(&mut self, symbols: &Symbols, symbol_table: u32) {
        let sh_name = self.strings.add(&[b".group"]);
        self.out.align(4);
        for (header, (comdat, members)) in self.headers.iter_mut().zip(&self.groups) {
            let flags = if self.object.module.comdats[comdat.index()].deduplicate { GRP_COMDAT.0 } else { 0 };
            (header.sh_name, header.sh_link, header.sh_info) = (sh_name, symbol_table, symbols.signature(*comdat));
            (header.sh_offset, header.sh_size) = (self.out.position(), 4 + 4 * members.len() as u64);
            [flags].iter().chain(members).for_each(|word| self.out.next().extend(word.to_le_bytes()));
        }
    }

    fn write_tables(&mut self, symbols: &Symbols, symbol_table: u32) {
        let has_wide_indices = self.headers.len() >= usize::from(SHN_LORESERVE);
        let string_table = symbol_table + 1 + u32::from(has_wide_indices);
        let header = self.encoder.symtab_section_header(string_table, symbols.local_count);
        let sh_name = self.strings.add(&[b".symtab"]);
        self.write_table(SectionHeader { sh_name, ..header }, &symbols.entries);
        if has_wide_indices {
            let sh_name = self.strings.add(&[b".symtab_shndx"]);
            let header = SectionHeader { sh_name, ..self.encoder.symtab_shndx_section_header(symbol_table) };
            self.write_table(header, &symbols.wide_indices);
        }
        let sh_name = self.strings.add(&[b".strtab"]);
        let strings = std::mem::take(&mut self.strings.0);
        self.write_table(SectionHeader { sh_name, ..self.encoder.strtab_section_header() }, &strings);
    }

    fn write_table(&mut self, header: SectionHeader, bytes: &[u8]) {
        let sh_offset = self.out.align(header.sh_addralign);
        self.out.append(bytes);
        self.headers.push(SectionHeader { sh_offset, sh_size: bytes.len() as u64, ..header });
    }

    fn finish(mut self, uses_gnu_extension: bool) -> Result<io::Result<Vec<u8>>, Unsupported> {
        let count = self.headers.len() as u32;
        let layout = FileHeaderLayout {
            e_phoff: 0,
            segment_num: 0,
            e_shoff: self.out.align(8),
            section_num: count + 1,
            shstrtab_index: count,
        };
        self.encoder.null_section_header(self.out.next(), &layout);
        self.headers.iter().for_each(|header| self.encoder.section_header(self.out.next(), header));
        let is_gnu = uses_gnu_extension || self.object.sections.iter().any(|section| section.key.retained);
        let header = FileHeader {
            os_abi: if is_gnu { ELFOSABI_GNU } else { ELFOSABI_NONE },
            e_type: ET_REL,
            e_machine: self.object.format.machine,
            ..FileHeader::default()
        };
        let mut start = Vec::new();
        self.encoder.file_header(&mut start, &header, &layout).map_err(|error| unsupported!("{error}"))?;
        Ok(self.out.finish(&start))
    }
}

const RELOCATION_PREFIX: &[u8] = b".rela";
