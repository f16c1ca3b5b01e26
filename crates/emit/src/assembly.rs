//! Writes an object as text for the GNU and LLVM assemblers.

use std::fmt::{self, Display, Write};

use gisel_mir::module::{Linkage, SymbolData, SymbolKind, Visibility};
use gisel_mir::{Symbol, Unsupported, unsupported};
use object::elf::*;

use crate::names::{BLOCK, EntryName, LabelName, POOL, Quoted, TABLE, is_spellable};
use crate::object::{Base, CodePlaces, Content, Object, Piece, PieceId, Place, Reference, Section};
use crate::unwind::{INDIRECT_RELATIVE, RELATIVE};
use crate::{Code, CodeLabel};

const BYTES_IN_A_LINE: usize = 64;
/// The upper half of LLVM's own section types, which the GNU assembler has no names for.
const LLVM_TYPES: u32 = 0x6fff;

pub fn write_assembly(object: &Object) -> Result<String, Unsupported> {
    let module = object.module;
    let symbols = module.symbols.iter().map(|data| &*data.name);
    let comdats = module.comdats.iter().map(|comdat| &*comdat.name);
    let sections = object.sections.iter().map(|section| &*section.key.name);
    if let Some(name) = symbols.chain(comdats).chain(sections).find(|name| !is_spellable(name)) {
        return Err(unsupported!("the name \"{}\" in assembly text; -filetype=obj takes it", name.escape_ascii()));
    }
    let mut printer = Printer { object, out: String::new() };
    printer.module().map_err(|_| unsupported!("an address in a field that is not 1, 2, 4 or 8 bytes long"))?;
    Ok(printer.out)
}

struct Printer<'a> {
    object: &'a Object<'a>,
    out: String,
}

struct PlaceName<'a>(&'a Object<'a>, Place);

impl Display for PlaceName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.1 {
            Place::Symbol(symbol) => Quoted::symbol(&self.0.module[symbol]).fmt(f),
            Place::Stub(symbol) => write!(f, "{}@PLT", Quoted::symbol(&self.0.module[symbol])),
            Place::External(index) => Quoted::new(self.0.externals[index as usize].as_bytes()).fmt(f),
            Place::Code(function, label) => LabelName(function, label).fmt(f),
            Place::Piece(piece) => write!(f, ".Ldata{}", piece.0),
        }
    }
}

/// Any bytes as a string literal.
pub(crate) struct Literal<'a>(pub &'a [u8]);

impl Display for Literal<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for &byte in self.0 {
            match byte {
                b' '..=b'~' if !matches!(byte, b'"' | b'\\') => f.write_char(byte.into())?,
                _ => write!(f, "\\{byte:03o}")?,
            }
        }
        f.write_char('"')
    }
}

impl<'a> Printer<'a> {
    fn name(&self, place: Place) -> PlaceName<'a> {
        PlaceName(self.object, place)
    }

    fn module(&mut self) -> fmt::Result {
        let object = self.object;
        if !object.module.source_file.is_empty() {
            writeln!(self.out, "\t.file {}", Literal(object.file_name().as_bytes()))?;
        }
        if !object.module.assembly.is_empty() {
            writeln!(self.out, "\t.text\n{}", object.module.assembly)?;
        }
        object.listed_lines.write_files(&mut self.out)?;
        for (index, section) in object.sections.iter().enumerate() {
            if let Some(comments) = self.comments_in(section) {
                comments.into_iter().try_for_each(|comment| writeln!(self.out, "\t.ident {}", Literal(comment)))?;
            } else if object.unwind_section.is_none_or(|unwind| unwind.index() != index) {
                self.section_header(section, index)?;
                section.pieces.iter().try_for_each(|&piece| self.piece(piece))?;
            }
        }
        object.module.symbols().try_for_each(|(symbol, data)| self.symbol_without_piece(symbol, data))
    }

    /// The GNU assembler warns if `.comment` is written like any other section.
    fn comments_in(&self, section: &Section) -> Option<Vec<&'a [u8]>> {
        if *section.key.name != *b".comment" {
            return None;
        }
        let comment = |id: &PieceId| match &self.object.pieces[id.index()] {
            Piece { symbol: None, content: Content::Data { bytes, .. }, .. } => bytes.strip_suffix(&[0]),
            _ => None,
        };
        section.pieces.iter().map(comment).collect()
    }

    fn section_header(&mut self, section: &Section, index: usize) -> fmt::Result {
        let letters = [
            (SHF_ALLOC, 'a'),
            (SHF_WRITE, 'w'),
            (SHF_EXECINSTR, 'x'),
            (SHF_MERGE, 'M'),
            (SHF_STRINGS, 'S'),
            (SHF_TLS, 'T'),
            (SHF_GNU_RETAIN, 'R'),
            (SHF_LINK_ORDER, 'o'),
            (SHF_EXCLUDE, 'e'),
        ];
        let letters = letters.into_iter().chain(self.object.format.large_section.map(|large| (large, 'l')));
        let letters = letters.filter(|(flag, _)| section.flags.contains(*flag)).map(|entry| entry.1);
        let letters: String = letters.chain(section.key.group.map(|_| 'G')).collect();
        let kind = match section.kind {
            SHT_NOBITS => "nobits",
            SHT_NOTE => "note",
            SHT_INIT_ARRAY => "init_array",
            SHT_FINI_ARRAY => "fini_array",
            SHT_PREINIT_ARRAY => "preinit_array",
            kind if kind.0 >> 16 == LLVM_TYPES => &format!("{:#x}", kind.0),
            _ => "progbits",
        };
        write!(self.out, "\n\t.section {},\"{letters}\",@{kind}", Quoted::new(&section.key.name))?;
        if section.flags.contains(SHF_MERGE) {
            write!(self.out, ",{}", section.entry_size)?;
        }
        match section.key.associated {
            Some(Some(symbol)) if self.object.definition(symbol).is_some() => {
                write!(self.out, ",{}", self.name(Place::Symbol(symbol)))?
            }
            Some(_) => self.out.push_str(",0"),
            None => {}
        }
        if let Some(comdat) = section.key.group.map(|comdat| &self.object.module.comdats[comdat.index()]) {
            write!(self.out, ",{}{}", Quoted::new(&comdat.name), if comdat.deduplicate { ",comdat" } else { "" })?;
        }
        if section.key.retained || section.key.associated.is_some() {
            write!(self.out, ",unique,{index}")?;
        }
        writeln!(self.out)
    }

    fn attributes(&mut self, symbol: Symbol, data: &SymbolData) -> fmt::Result {
        let name = Quoted::symbol(data);
        match data.linkage {
            Linkage::External if data.is_defined() => writeln!(self.out, "\t.globl {name}")?,
            Linkage::Weak | Linkage::ExternalWeak => writeln!(self.out, "\t.weak {name}")?,
            _ => {}
        }
        match data.visibility {
            Visibility::Default => {}
            Visibility::Hidden => writeln!(self.out, "\t.hidden {name}")?,
            Visibility::Protected => writeln!(self.out, "\t.protected {name}")?,
        }
        match self.object.symbol_type(symbol) {
            STT_FUNC => writeln!(self.out, "\t.type {name},@function"),
            STT_GNU_IFUNC => writeln!(self.out, "\t.type {name},@gnu_indirect_function"),
            STT_OBJECT | STT_TLS if data.is_defined() => writeln!(self.out, "\t.type {name},@object"),
            _ => Ok(()),
        }
    }

    fn symbol_without_piece(&mut self, symbol: Symbol, data: &SymbolData) -> fmt::Result {
        let name = Quoted::symbol(data);
        match &data.kind {
            SymbolKind::ExternalFunction | SymbolKind::ExternalVariable => {}
            SymbolKind::Variable(variable) if data.linkage == Linkage::Common => {
                let (size, align) = Object::shape_of(data, variable);
                writeln!(self.out, "\t.comm {name},{size},{}", align.bytes())?;
            }
            &SymbolKind::Alias { target, offset, size } => {
                writeln!(self.out, "\t.set {name}, {}{offset:+}", self.name(Place::Symbol(target)))?;
                if self.object.symbol_type(symbol) == STT_OBJECT {
                    writeln!(self.out, "\t.size {name}, {size}")?;
                }
            }
            &SymbolKind::Ifunc(resolver) => {
                writeln!(self.out, "\t.set {name}, {}", self.name(Place::Symbol(resolver)))?
            }
            _ => return Ok(()),
        }
        self.attributes(symbol, data)
    }

    fn piece(&mut self, id: PieceId) -> fmt::Result {
        let piece = &self.object.pieces[id.index()];
        let name = self.name(piece.symbol.map_or(Place::Piece(id), Place::Symbol));
        if let Some(symbol) = piece.symbol {
            self.attributes(symbol, &self.object.module[symbol])?;
        }
        if piece.align.0 > 0 {
            writeln!(self.out, "\t.p2align {}", piece.align.0)?;
        }
        writeln!(self.out, "{name}:")?;
        match &piece.content {
            Content::Code(code, places) => self.code(code, places.as_deref().unwrap_or(CodePlaces::NONE))?,
            Content::Data { bytes, references } => self.data(piece, bytes, references)?,
        }
        if piece.symbol.is_some() {
            writeln!(self.out, "\t.size {name}, .-{name}\n")?;
        }
        Ok(())
    }

    fn code(&mut self, code: &Code, places: &CodePlaces) -> fmt::Result {
        writeln!(self.out, "{}:", LabelName(code.symbol, CodeLabel::START))?;
        if code.unwind.is_some() {
            writeln!(self.out, "\t.cfi_startproc")?;
            if code.has_key_b {
                writeln!(self.out, "\t.cfi_b_key_frame")?;
            }
            if let Some((personality, table)) = places.exceptions {
                writeln!(self.out, "\t.cfi_personality {INDIRECT_RELATIVE}, {}", self.name(personality))?;
                writeln!(self.out, "\t.cfi_lsda {RELATIVE}, {}", self.name(table))?;
            }
        }
        self.object.listed_lines.write_listing(code, &mut self.out)?;
        if code.unwind.is_some() {
            writeln!(self.out, "\t.cfi_endproc")?;
        }
        for (kind, entries) in [(POOL, &places.pool), (TABLE, &places.jump_tables), (BLOCK, &places.block_labels)] {
            for (index, &place) in entries.iter().enumerate() {
                writeln!(self.out, "\t.set {}, {}", EntryName(kind, code.symbol, index), self.name(place))?;
            }
        }
        Ok(())
    }

    fn data(&mut self, piece: &Piece, bytes: &[u8], references: &[Reference]) -> fmt::Result {
        let mut done = 0;
        for reference in references {
            self.plain_bytes(bytes, done, reference.offset)?;
            self.reference(reference)?;
            done = reference.offset + u64::from(reference.size);
        }
        self.plain_bytes(bytes, done, piece.size)
    }

    fn plain_bytes(&mut self, bytes: &[u8], start: u64, end: u64) -> fmt::Result {
        let given = &bytes[bytes.len().min(start as usize)..bytes.len().min(end as usize)];
        let significant = given.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        for line in given[..significant].chunks(BYTES_IN_A_LINE) {
            writeln!(self.out, "\t.ascii {}", Literal(line))?;
        }
        match end - start - significant as u64 {
            0 => Ok(()),
            zeros => writeln!(self.out, "\t.zero {zeros}"),
        }
    }

    fn reference(&mut self, reference: &Reference) -> fmt::Result {
        let directive = match reference.size {
            1 => "byte",
            2 => "short",
            4 => "long",
            8 => "quad",
            _ => return Err(fmt::Error),
        };
        write!(self.out, "\t.{directive} {}", self.name(reference.target))?;
        match reference.base {
            Base::Zero => {}
            Base::ThreadBlock => self.out.extend(self.object.format.thread_offset.map(|(_, suffix)| suffix)),
            Base::Itself => self.out.push_str("-."),
            Base::Place(base) => write!(self.out, "-{}", self.name(base))?,
        }
        if reference.addend != 0 {
            write!(self.out, "{:+}", reference.addend)?;
        }
        writeln!(self.out)
    }
}
