//! The ELF symbol table: local symbols first, and undefined ones only if something refers to them.

use gisel_mir::Symbol;
use gisel_mir::module::{Comdat, Linkage, SymbolData, SymbolKind, Visibility};
use object::LittleEndian;
use object::elf::*;
use object::write::elf::{Encoder, Sym};

use super::Strings;
use crate::names::private_prefix;
use crate::object::{Content, Object, Relocation, RelocationTarget};

const BLANK: Sym = Sym {
    section: None,
    st_name: 0,
    st_info: SymbolInfo(0),
    st_other: SymbolOther(0),
    st_shndx: SHN_UNDEF,
    st_value: 0,
    st_size: 0,
};

#[derive(Default)]
pub struct Symbols {
    pub entries: Vec<u8>,
    /// For each entry, its section's number if that does not fit the entry.
    pub wide_indices: Vec<u8>,
    pub local_count: u32,
    pub uses_gnu_extension: bool,
    count: u32,
    /// The entry of each symbol, external name, section and comdat. Before it has one, 1 marks it as wanted.
    symbols: Vec<u32>,
    externals: Vec<u32>,
    sections: Vec<u32>,
    signatures: Vec<u32>,
}

impl Symbols {
    /// `groups` are the comdats that have a group section, in the order of those sections.
    pub fn new(
        object: &Object,
        groups: impl ExactSizeIterator<Item = Comdat>,
        relocations: &[Relocation],
        encoder: Encoder<LittleEndian>,
        strings: &mut Strings,
        name_ends: &[u32],
    ) -> Symbols {
        let module = object.module;
        let table = Symbols {
            symbols: vec![0; module.symbols.len()],
            externals: vec![0; object.externals.len()],
            sections: vec![0; object.sections.len()],
            signatures: vec![0; module.comdats.len()],
            entries: Vec::with_capacity(size_of::<Sym64<LittleEndian>>() * (module.symbols.len() + 64)),
            ..Symbols::default()
        };
        let mut builder =
            Builder { object, encoder, strings, name_ends, first_section: groups.len() as u32 + 1, table };
        relocations.iter().for_each(|relocation| *builder.table.entry(relocation.target) = 1);
        if object.options.address_significance {
            significant_places(object)
                .filter(|place| matches!(place, RelocationTarget::Section(_)))
                .for_each(|section| *builder.table.entry(section) = 1);
        }

        builder.add(&[], BLANK);
        if !module.source_file.is_empty() {
            let st_info = SymbolInfo::new(STB_LOCAL, STT_FILE);
            builder.add(&[object.file_name().as_bytes()], Sym { st_info, st_shndx: SHN_ABS, ..BLANK });
        }
        builder.add_sections();
        builder.add_mapping_symbols();
        builder.add_module_symbols(true);
        builder.add_signatures(groups);
        builder.table.local_count = builder.table.count;
        builder.add_module_symbols(false);
        builder.add_externals();
        builder.table
    }

    fn entry(&mut self, target: RelocationTarget) -> &mut u32 {
        match target {
            RelocationTarget::Symbol(symbol) => &mut self.symbols[symbol.index()],
            RelocationTarget::External(index) => &mut self.externals[index as usize],
            RelocationTarget::Section(section) => &mut self.sections[section.index()],
        }
    }

    pub fn index_of(&self, target: RelocationTarget) -> u32 {
        match target {
            RelocationTarget::Symbol(symbol) => self.symbols[symbol.index()],
            RelocationTarget::External(index) => self.externals[index as usize],
            RelocationTarget::Section(section) => self.sections[section.index()],
        }
    }

    /// The entries whose addresses the program may compare.
    pub fn significant(&self, object: &Object) -> impl Iterator<Item = u32> {
        significant_places(object).map(|place| self.index_of(place)).filter(|&index| index != 0)
    }

    /// The entry whose name is the group's.
    pub fn signature(&self, comdat: Comdat) -> u32 {
        self.signatures[comdat.index()]
    }
}

/// A private symbol has no entry, so its section stands for it.
fn significant_places(object: &Object) -> impl Iterator<Item = RelocationTarget> {
    let matters = |data: &SymbolData| !data.local_unnamed_addr && data.thread_local.is_none();
    object.module.symbols().filter(move |(_, data)| matters(data)).map(|(symbol, data)| {
        match object.definition(symbol).filter(|_| data.linkage == Linkage::Private) {
            Some((piece, _)) => RelocationTarget::Section(piece.section),
            None => RelocationTarget::Symbol(symbol),
        }
    })
}

struct Builder<'a> {
    object: &'a Object<'a>,
    encoder: Encoder<LittleEndian>,
    strings: &'a mut Strings,
    /// By section, where its name ends among the strings.
    name_ends: &'a [u32],
    /// The number of the object's first section.
    first_section: u32,
    table: Symbols,
}

impl Builder<'_> {
    fn add(&mut self, name: &[&[u8]], symbol: Sym) -> u32 {
        let st_name = if name.is_empty() { symbol.st_name } else { self.strings.add(name) };
        let wide_index = self.encoder.symbol(&mut self.table.entries, &Sym { st_name, ..symbol });
        self.table.wide_indices.extend(wide_index.unwrap_or(0).to_le_bytes());
        self.table.count += 1;
        self.table.count - 1
    }

    fn add_sections(&mut self) {
        let st_info = SymbolInfo::new(STB_LOCAL, STT_SECTION);
        for index in 0..self.table.sections.len() {
            if self.table.sections[index] != 0 {
                let section = Some(self.first_section + index as u32);
                self.table.sections[index] = self.add(&[], Sym { section, st_info, ..BLANK });
            }
        }
    }

    /// Linkers mend errata only in what these mark as code.
    fn add_mapping_symbols(&mut self) {
        let (object, st_info) = (self.object, SymbolInfo::new(STB_LOCAL, STT_NOTYPE));
        let Some([code, data]) = object.format.mapping_symbols else { return };
        for section in object.sections.iter().filter(|section| section.flags.contains(SHF_EXECINSTR)) {
            let mut current = "";
            for piece in section.pieces.iter().map(|piece| &object.pieces[piece.index()]) {
                let name = if matches!(piece.content, Content::Code(..)) { code } else { data };
                if std::mem::replace(&mut current, name) != name {
                    let section = Some(self.first_section + piece.section.0);
                    self.add(&[name.as_bytes()], Sym { section, st_info, st_value: piece.offset, ..BLANK });
                }
            }
        }
    }

    fn add_externals(&mut self) {
        let st_info = SymbolInfo::new(STB_GLOBAL, STT_NOTYPE);
        for (index, name) in self.object.externals.iter().enumerate() {
            if self.table.externals[index] != 0 {
                self.table.externals[index] = self.add(&[name.as_bytes()], Sym { st_info, ..BLANK });
            }
        }
    }

    /// The comdat that is named after this symbol, if it is in one.
    fn own_comdat(&self, data: &SymbolData) -> Option<Comdat> {
        let is_named = |comdat: &Comdat| self.object.module.comdats[comdat.index()].name == data.name;
        data.comdat.filter(|comdat| data.linkage != Linkage::Private && data.is_defined() && is_named(comdat))
    }

    /// Gives a local symbol to each group that is not named after one of its members.
    fn add_signatures(&mut self, groups: impl Iterator<Item = Comdat>) {
        for data in self.object.module.symbols.iter().filter(|data| !data.linkage.is_local()) {
            if let Some(comdat) = self.own_comdat(data) {
                self.table.signatures[comdat.index()] = 1;
            }
        }
        for (comdat, section) in groups.zip(1..) {
            if self.table.signatures[comdat.index()] == 0 {
                let name = &self.object.module.comdats[comdat.index()].name;
                self.table.signatures[comdat.index()] = self.add(&[name], Sym { section: Some(section), ..BLANK });
            }
        }
    }

    fn add_module_symbols(&mut self, local: bool) {
        for (symbol, data) in self.object.module.symbols().filter(|(_, data)| data.linkage.is_local() == local) {
            let is_listed =
                data.is_defined() && data.linkage != Linkage::Private && !matches!(data.kind, SymbolKind::Reserved);
            let is_declared = !data.is_defined() && self.object.declared_types.contains_key(&symbol);
            if is_listed || is_declared || self.table.symbols[symbol.index()] != 0 {
                let entry = self.describe(symbol, data);
                let index = match self.name_in_section(&entry, data) {
                    Some(st_name) => self.add(&[], Sym { st_name, ..entry }),
                    None => self.add(&[private_prefix(data).as_bytes(), &data.name], entry),
                };
                self.table.symbols[symbol.index()] = index;
                if let Some(comdat) = self.own_comdat(data) {
                    self.table.signatures[comdat.index()] = index;
                }
            }
        }
    }

    /// A section of its own ends in the symbol's name, and can share the string.
    fn name_in_section(&self, entry: &Sym, data: &SymbolData) -> Option<u32> {
        let index = (entry.section? - self.first_section) as usize;
        let is_shared = private_prefix(data).is_empty() && self.object.sections[index].key.name.ends_with(&data.name);
        is_shared.then(|| self.name_ends[index] - data.name.len() as u32)
    }

    fn describe(&mut self, symbol: Symbol, data: &SymbolData) -> Sym {
        let bind = match data.linkage {
            Linkage::External | Linkage::Common => STB_GLOBAL,
            Linkage::ExternalWeak | Linkage::Weak => STB_WEAK,
            Linkage::Internal | Linkage::Private => STB_LOCAL,
        };
        let visibility = match data.visibility {
            Visibility::Default => STV_DEFAULT,
            Visibility::Hidden => STV_HIDDEN,
            Visibility::Protected => STV_PROTECTED,
        };
        let kind = self.object.symbol_type(symbol);
        self.table.uses_gnu_extension |= kind == STT_GNU_IFUNC;
        let st_other = SymbolOther(0).with_visibility(visibility);
        let mut entry = Sym { st_info: SymbolInfo::new(bind, kind), st_other, ..BLANK };
        if let Some((piece, within)) = self.object.definition(symbol) {
            entry.section = Some(self.first_section + piece.section.0);
            entry.st_value = piece.offset.wrapping_add_signed(within);
            entry.st_size = match &data.kind {
                SymbolKind::Variable(variable) => variable.size,
                SymbolKind::Alias { size, .. }
                    if kind != STT_FUNC || self.object.declared_types.contains_key(&symbol) =>
                {
                    *size
                }
                _ => piece.size,
            };
        } else if let SymbolKind::Variable(variable) = &data.kind {
            let (size, align) = Object::shape_of(data, variable);
            (entry.st_shndx, entry.st_value, entry.st_size) = (SHN_COMMON, align.bytes(), size);
        }
        entry
    }
}
