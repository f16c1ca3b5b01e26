//! Places each function with what it brings along: constants, jump tables, exception and unwind tables.

use gisel_mir::{Align, Symbol};
use object::elf::SHF_ALLOC;
use rustc_hash::FxHashMap;

use super::sections::{EXCEPTION_TABLES, READ_ONLY, RELOCATED, SectionClass};
use super::{Base, CodePlaces, Content, Object, PieceId, Place, Reference, SectionId};
use crate::exceptions::{ExceptionTable, Field};
use crate::{Code, CodeLabel, unwind};

/// What the functions of a module share.
#[derive(Default)]
struct Shared<'a> {
    externals: FxHashMap<&'a [u8], Place>,
    pool: FxHashMap<&'a [u8], Place>,
    pointers: FxHashMap<Symbol, Place>,
    unwind_bytes: Vec<u8>,
    unwind_references: Vec<Reference>,
    /// By personality routine.
    common_entries: FxHashMap<(Option<Symbol>, bool), usize>,
}

impl<'a> Object<'a> {
    pub(super) fn add_functions(&mut self, functions: &'a [Code]) {
        let mut shared = Shared { externals: self.find_externals(functions), ..Shared::default() };
        for code in functions {
            let section = self.code_section(code);
            let places = self.add_belongings(code, &mut shared);
            self.add_unwind_entry(code, places.exceptions, &mut shared);
            let align = code.align.max(self.module[code.symbol].align.unwrap_or_default());
            let attributes = self.module[code.symbol].attributes.as_ref();
            let nops = attributes.map_or([0; 2], |attributes| attributes.patchable_nops());
            let nop_distance = self.add_prefix(code, section, align, nops[0]);
            let shape = (code.bytes.len() as u64, align);
            self.add_piece(
                section,
                Some(code.symbol),
                shape,
                Content::Code(code, (places != *CodePlaces::NONE).then(|| Box::new(places))),
            );
            if nops != [0; 2] {
                self.list_patch_site(code.symbol, if nops[0] > 0 { -nop_distance } else { code.patch_site.into() });
            }
        }
        if !shared.unwind_bytes.is_empty() {
            let section = self.shared_section(SectionClass(".eh_frame", self.format.unwind_section_type, SHF_ALLOC));
            self.add_data(section, Align::of(8), shared.unwind_bytes.into(), shared.unwind_references);
            self.unwind_section = Some(section);
        }
    }

    /// Adds the data that ends where the function starts. It is padded in front, so the function stays aligned.
    /// Gives how far before the function its `nop`s start.
    fn add_prefix(&mut self, code: &Code, section: SectionId, align: Align, nop_count: u16) -> i64 {
        let (prefix, hash) = (self.module[code.symbol].prefix.as_deref(), code.rare().type_hash.map(u64::to_le_bytes));
        let hash = hash.as_ref().map_or(&[][..], |hash| hash);
        let nops = self.format.nop.repeat(nop_count.into());
        let nop_distance = nops.len() + hash.len();
        let size = prefix.map_or(0, |prefix| prefix.size) + nop_distance as u64;
        if size == 0 {
            return 0;
        }
        let padding = align.round_up(size) - size;
        let (mut bytes, mut references) = (vec![self.format.code_fill; padding as usize], Vec::new());
        if let Some(prefix) = prefix {
            bytes.extend(&prefix.bytes);
            bytes.resize((padding + prefix.size) as usize, 0);
            references = self.references_of(prefix);
            references.iter_mut().for_each(|reference| reference.offset += padding);
        }
        bytes.extend(nops.iter().chain(hash));
        self.add_data(section, align, bytes.into(), references);
        nop_distance as i64
    }

    fn list_patch_site(&mut self, function: Symbol, addend: i64) {
        let section = self.patch_site_section(function);
        let reference = Reference { addend, ..Reference::pointer(0, Place::Code(function, CodeLabel::START)) };
        self.add_data(section, Align::of(8), [0; 8][..].into(), vec![reference]);
    }

    /// A library function that the module happens to declare or define is that symbol.
    fn find_externals(&mut self, functions: &'a [Code]) -> FxHashMap<&'a [u8], Place> {
        let mut places = FxHashMap::default();
        let mut longest = 0;
        for name in functions.iter().flat_map(|code| &code.rare().externals) {
            places.entry(name.as_bytes()).or_insert_with(|| {
                longest = longest.max(name.len());
                self.externals.push(name);
                Place::External(self.externals.len() as u32 - 1)
            });
        }
        for (symbol, data) in self.module.symbols().filter(|(_, data)| data.name.len() <= longest) {
            if let Some(place) = places.get_mut(&*data.name) {
                *place = Place::Symbol(symbol);
            }
        }
        places
    }

    fn add_belongings(&mut self, code: &'a Code, shared: &mut Shared<'a>) -> CodePlaces {
        let mut places = CodePlaces {
            externals: code.rare().externals.iter().map(|name| shared.externals[name.as_bytes()]).collect(),
            block_labels: code.rare().block_labels.iter().map(|&label| self.block_place(label)).collect(),
            ..CodePlaces::default()
        };
        for entry in &code.rare().pool {
            places.pool.push(*shared.pool.entry(&entry.bytes).or_insert_with(|| {
                let section = self.shared_section(READ_ONLY);
                self.add_data(section, entry.align, entry.bytes[..].into(), Vec::new())
            }));
        }
        for table in &code.rare().jump_tables {
            places.jump_tables.push(self.add_jump_table(code.symbol, table));
        }
        if let Some((personality, table)) = code.personality.zip(code.exceptions.as_deref()) {
            let table = self.add_exception_table(code.symbol, table, shared);
            places.exceptions = Some((self.pointer_to(personality, shared), table));
        }
        places
    }

    fn add_jump_table(&mut self, function: Symbol, targets: &[CodeLabel]) -> Place {
        let section = self.function_section(READ_ONLY, function);
        let table = Base::Place(Place::Piece(PieceId::new(self.pieces.len())));
        let entry = |(nth, &label)| Reference::distance(4 * nth, Place::Code(function, label), table);
        let content =
            Content::Data { bytes: Vec::new().into(), references: targets.iter().enumerate().map(entry).collect() };
        Place::Piece(self.add_piece(section, None, (4 * targets.len() as u64, Align::of(4)), content))
    }

    fn add_exception_table(&mut self, function: Symbol, table: &'a ExceptionTable, shared: &mut Shared) -> Place {
        let references = table.fields.iter().map(|&(offset, field)| match field {
            Field::Distance(from, to) => {
                Reference::distance(offset, Place::Code(function, to), Base::Place(Place::Code(function, from)))
            }
            Field::TypeInfo(info) => Reference::distance(offset, self.pointer_to(info, shared), Base::Itself),
        });
        let references = references.collect();
        let section = self.function_section(EXCEPTION_TABLES, function);
        self.add_data(section, Align::of(4), table.bytes[..].into(), references)
    }

    /// A word that holds the symbol's address, through which read-only tables reach it in any library.
    fn pointer_to(&mut self, symbol: Symbol, shared: &mut Shared) -> Place {
        *shared.pointers.entry(symbol).or_insert_with(|| {
            let section = self.shared_section(RELOCATED);
            self.add_data(section, Align::of(8), [0; 8][..].into(), vec![Reference::pointer(0, Place::Symbol(symbol))])
        })
    }

    fn add_unwind_entry(&self, code: &Code, exceptions: Option<(Place, Place)>, shared: &mut Shared) {
        let Some(instructions) = &code.unwind else { return };
        let Shared { unwind_bytes: bytes, unwind_references: references, .. } = shared;
        let mut refer = |field: Option<usize>, target: Option<Place>| {
            references.extend(field.zip(target).map(|(field, to)| Reference::distance(field, to, Base::Itself)));
        };
        let (personality, table) = exceptions.unzip();
        let common = *shared.common_entries.entry((code.personality, code.has_key_b)).or_insert_with(|| {
            let start = bytes.len();
            refer(unwind::common_entry(bytes, self.format, personality.is_some(), code.has_key_b), personality);
            start
        });
        let fields = unwind::function_entry(bytes, common, code.bytes.len() as u32, instructions, table.is_some());
        refer(Some(fields.0), Some(Place::Code(code.symbol, CodeLabel::START)));
        refer(fields.1, table);
    }
}
