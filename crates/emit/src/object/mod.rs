//! Code and data placed in sections: what ELF, assembly text and loading into memory all start from.
//!
//! Everything is a piece of a section. A piece of data is bytes plus references, which stay symbolic here so that
//! assembly text can print them and the other outputs can resolve them.

mod functions;
mod notes;
mod resolve;
mod sections;
mod variables;

use std::borrow::Cow;

use gisel_mir::module::{BlockLabel, SymbolKind};
use gisel_mir::{Align, Module, Symbol, Unsupported, unsupported};
use hashbrown::HashTable;
use object::elf::{STT_FUNC, STT_GNU_IFUNC, STT_NOTYPE, STT_OBJECT, STT_TLS, SymbolType};

use crate::assembled::DeclaredTypes;
#[cfg(feature = "files")]
use crate::dwarf::ListedLines;
use crate::{Code, CodeLabel, Compression, Format};
pub(crate) use resolve::{Relocation, RelocationTarget};
#[cfg(feature = "files")]
pub(crate) use sections::SectionClass;
pub use sections::SectionOptions;
pub(crate) use sections::{Section, SectionKey};

gisel_mir::index_types! {
    pub struct SectionId;
    pub struct PieceId;
}

/// Something that has an address.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Place {
    Symbol(Symbol),
    /// A function, or the stub through which the linker lets it be called.
    Stub(Symbol),
    /// An index into [`Object::externals`].
    External(u32),
    Code(Symbol, CodeLabel),
    Piece(PieceId),
}

/// What a reference is measured from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Base {
    Zero,
    Itself,
    /// The start of the module's thread-local storage.
    ThreadBlock,
    Place(Place),
}

/// `target - base + addend`, in `size` bytes at `offset` in its piece.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Reference {
    pub offset: u64,
    pub size: u8,
    pub target: Place,
    pub base: Base,
    pub addend: i64,
}

impl Reference {
    pub fn pointer(offset: usize, target: Place) -> Reference {
        Reference { offset: offset as u64, size: 8, target, base: Base::Zero, addend: 0 }
    }

    pub fn distance(offset: usize, target: Place, base: Base) -> Reference {
        Reference { offset: offset as u64, size: 4, target, base, addend: 0 }
    }
}

pub(crate) enum Content<'a> {
    Code(&'a Code, Option<Box<CodePlaces>>),
    /// Bytes past the end of `bytes` are zero. The references are in order.
    Data {
        bytes: Cow<'a, [u8]>,
        references: Vec<Reference>,
    },
}

/// Where the entries of a function's tables have gone.
#[derive(Default, PartialEq)]
pub(crate) struct CodePlaces {
    pub externals: Vec<Place>,
    pub block_labels: Vec<Place>,
    pub pool: Vec<Place>,
    pub jump_tables: Vec<Place>,
    /// A pointer to the personality routine, and the exception table.
    pub exceptions: Option<(Place, Place)>,
}

impl CodePlaces {
    /// Those of most functions.
    pub const NONE: &CodePlaces = &CodePlaces {
        externals: Vec::new(),
        block_labels: Vec::new(),
        pool: Vec::new(),
        jump_tables: Vec::new(),
        exceptions: None,
    };
}

pub(crate) struct Piece<'a> {
    pub section: SectionId,
    pub offset: u64,
    pub size: u64,
    pub align: Align,
    pub symbol: Option<Symbol>,
    pub content: Content<'a>,
}

pub struct Object<'a> {
    pub(crate) module: &'a Module,
    pub(crate) format: &'a Format,
    pub(crate) sections: Vec<Section>,
    pub(crate) pieces: Vec<Piece<'a>>,
    /// Names that code uses and the module does not declare.
    pub(crate) externals: Vec<&'a str>,
    /// Holds the unwind tables, which assembly text leaves to the assembler.
    pub(crate) unwind_section: Option<SectionId>,
    /// What assembly text says symbols are.
    pub declared_types: DeclaredTypes,
    #[cfg(feature = "files")]
    pub(crate) listed_lines: ListedLines,
    pub(crate) compression: Option<Compression>,
    /// The debug sections that go to a file of their own.
    pub(crate) split_sections: Vec<(&'static str, Vec<u8>)>,
    pub(crate) options: SectionOptions,
    /// By symbol.
    definitions: Vec<Option<PieceId>>,
    codes: Vec<Option<&'a Code>>,
    section_ids: HashTable<SectionId>,
}

impl<'a> Object<'a> {
    /// Places a module's data and the code of its functions.
    pub fn new(
        module: &'a Module,
        functions: &'a [Code],
        format: &'a Format,
        options: SectionOptions,
    ) -> Result<Self, Unsupported> {
        // These lists are long and made when much memory is in use, so they should not have to grow.
        const SHARED: usize = 64;
        let tables_of = |code: &Code| {
            usize::from(code.exceptions.is_some()) + code.rare().jump_tables.len() + code.rare().pool.len()
        };
        let piece_count = module.symbols.len() + functions.iter().map(tables_of).sum::<usize>() + SHARED;
        let own_sections = module.comdats.len() + if options.function_sections { functions.len() } else { 0 };
        let section_count = own_sections + own_sections / 4 + SHARED;
        let mut object = Object {
            module,
            format,
            sections: Vec::with_capacity(section_count),
            pieces: Vec::with_capacity(piece_count),
            externals: Vec::new(),
            unwind_section: None,
            declared_types: DeclaredTypes::default(),
            #[cfg(feature = "files")]
            listed_lines: ListedLines::default(),
            compression: None,
            split_sections: Vec::new(),
            options,
            definitions: vec![None; module.symbols.len()],
            codes: vec![None; module.symbols.len()],
            section_ids: HashTable::with_capacity(section_count),
        };
        for code in functions {
            object.codes[code.symbol.index()] = Some(code);
        }
        object.add_functions(functions);
        object.add_variables();
        object.add_notes();
        object.check_aliases()?;
        Ok(object)
    }

    /// The source's name without its folders, which differ from one build to the next.
    pub(crate) fn file_name(&self) -> &'a str {
        self.module.source_file.rsplit('/').next().unwrap_or_default()
    }

    pub(crate) fn codes(&self) -> impl Iterator<Item = &'a Code> {
        self.codes.iter().copied().flatten()
    }

    /// The most relocations that it can need.
    #[cfg(feature = "files")]
    pub(crate) fn reference_count(&self) -> usize {
        let count = |piece: &Piece| match &piece.content {
            Content::Code(code, _) => code.relocations.len(),
            Content::Data { references, .. } => references.len(),
        };
        self.pieces.iter().map(count).sum()
    }

    pub(crate) fn add_piece(
        &mut self,
        section: SectionId,
        symbol: Option<Symbol>,
        (size, align): (u64, Align),
        content: Content<'a>,
    ) -> PieceId {
        let (id, home) = (PieceId::new(self.pieces.len()), &mut self.sections[section.index()]);
        let offset = align.round_up(home.size);
        home.size = offset + size;
        home.align = home.align.max(align);
        home.pieces.push(id);
        self.pieces.push(Piece { section, offset, size, align, symbol, content });
        if let Some(symbol) = symbol {
            self.definitions[symbol.index()] = Some(id);
        }
        id
    }

    /// Adds data that has no symbol.
    pub(crate) fn add_data(
        &mut self,
        section: SectionId,
        align: Align,
        bytes: Cow<'a, [u8]>,
        references: Vec<Reference>,
    ) -> Place {
        let shape = (bytes.len() as u64, align);
        Place::Piece(self.add_piece(section, None, shape, Content::Data { bytes, references }))
    }

    /// A block that is never jumped to may have been removed. Any address in its function then serves.
    fn block_place(&self, label: BlockLabel) -> Place {
        let blocks = self.codes[label.function.index()].map_or(&[][..], |code| &code.rare().labelled_blocks);
        match blocks.binary_search_by_key(&label.block, |entry| entry.0) {
            Ok(index) => Place::Code(label.function, blocks[index].1),
            Err(_) => Place::Symbol(label.function),
        }
    }

    /// The piece that holds a symbol, and the offset in it. It follows aliases, and an ifunc is at its resolver.
    pub(crate) fn definition(&self, mut symbol: Symbol) -> Option<(&Piece<'a>, i64)> {
        let mut total = 0i64;
        for _ in 0..self.module.symbols.len() {
            match self.module[symbol].kind {
                SymbolKind::Alias { target, offset, .. } => (symbol, total) = (target, total.wrapping_add(offset)),
                SymbolKind::Ifunc(resolver) => symbol = resolver,
                _ => return Some((&self.pieces[self.definitions[symbol.index()]?.index()], total)),
            }
        }
        None
    }

    pub(crate) fn symbol_type(&self, symbol: Symbol) -> SymbolType {
        let data = &self.module[symbol];
        match (&data.kind, self.definition(symbol)) {
            _ if data.thread_local.is_some() => STT_TLS,
            _ if self.declared_types.contains_key(&symbol) => self.declared_types[&symbol],
            (SymbolKind::Ifunc(_), _) => STT_GNU_IFUNC,
            (SymbolKind::Alias { target, .. }, _) if matches!(self.module[*target].kind, SymbolKind::Ifunc(_)) => {
                STT_GNU_IFUNC
            }
            (_, Some((Piece { content: Content::Code(..), .. }, _))) => STT_FUNC,
            (SymbolKind::Variable(_) | SymbolKind::Alias { .. }, _) => STT_OBJECT,
            _ => STT_NOTYPE,
        }
    }

    fn check_aliases(&self) -> Result<(), Unsupported> {
        let is_alias = |kind: &SymbolKind| matches!(kind, SymbolKind::Alias { .. } | SymbolKind::Ifunc(_));
        match self.module.symbols().find(|(symbol, data)| is_alias(&data.kind) && self.definition(*symbol).is_none()) {
            Some((_, data)) => Err(unsupported!("the alias '{}' leads to no definition", data.display_name())),
            None => Ok(()),
        }
    }
}
