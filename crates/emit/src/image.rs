//! An object linked for one address in memory.
//!
//! The image has three segments, each in pages of its own: code, constants and data. What the host defines may be out
//! of an instruction's reach, so it gets a slot among the constants for its address, and a stub that jumps there.

use std::ops::Range;

use gisel_mir::module::{Linkage, SymbolKind};
use gisel_mir::sort::sort_by_key;
use gisel_mir::{Symbol, Unsupported, unsupported};
use object::elf::*;
use rustc_hash::FxHashMap;

use crate::imports::{Entry, Imports, Use};
use crate::object::{Content, Object, Place, Relocation, RelocationTarget, Section, SectionId};

/// How a target's relocations are applied.
pub struct Relocator {
    /// Whether the relocation leads to a slot that holds the target's address, and not to the target.
    pub uses_slot: fn(RelocationType) -> bool,
    /// Makes the field, which starts at address `place`, refer to `target`. It tells whether that is within reach.
    pub apply: fn(kind: RelocationType, field: &mut [u8], place: u64, target: u64) -> bool,
    /// Jumps to the address in a slot. Its size is a power of two.
    pub stub: &'static [u8],
    /// The stub's references to the slot: offset, kind and addend.
    pub stub_relocations: &'static [(usize, RelocationType, i64)],
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum LinkError {
    Undefined(String),
    OutOfReach(String),
}

/// Offsets and ranges count from the start of the image.
pub struct Image<'a> {
    object: &'a Object<'a>,
    relocator: &'static Relocator,
    pub code: Range<usize>,
    pub constants: Range<usize>,
    pub size: usize,
    pub align: usize,
    /// By section, for those that are loaded.
    offsets: Vec<Option<usize>>,
    /// The symbols that are undefined or chosen by a resolver, each with the number of its slot and stub.
    imports: FxHashMap<Import, usize>,
    stubs: usize,
    slots: usize,
    contents: Vec<u8>,
    /// Each section's offset, and its part of `contents` and of `relocations`.
    parts: Vec<(usize, Range<usize>, Range<usize>)>,
    relocations: Vec<Relocation>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Import {
    Symbol(Symbol),
    External(u32),
}

#[derive(Clone, Copy, PartialEq)]
enum Segment {
    Code,
    Constants,
    Data,
}

const POINTER: usize = 8;
/// The reach of the small code model.
const MOST_STORED_BYTES: u64 = 1 << 31;

impl Segment {
    fn of(section: &Section) -> Option<Segment> {
        section.flags.contains(SHF_ALLOC).then_some(match section.flags {
            flags if flags.contains(SHF_EXECINSTR) => Segment::Code,
            flags if flags.contains(SHF_WRITE) => Segment::Data,
            _ => Segment::Constants,
        })
    }
}

impl<'a> Image<'a> {
    pub fn new(object: &'a Object<'a>, relocator: &'static Relocator, page: usize) -> Result<Self, Unsupported> {
        let (mut contents, mut relocations, mut parts) = (Vec::new(), Vec::new(), Vec::new());
        let is_stored = |section: &Section| section.flags.contains(SHF_ALLOC) && section.kind != SHT_NOBITS;
        let stored = object.sections.iter().filter(|section| is_stored(section));
        let size = stored.fold(0u64, |total, section| total.saturating_add(section.size));
        if size > MOST_STORED_BYTES || contents.try_reserve_exact(size as usize).is_err() {
            return Err(unsupported!("{size} bytes of code and data, which do not fit in memory"));
        }
        for (index, section) in object.sections.iter().enumerate() {
            if is_stored(section) {
                let starts = (contents.len(), relocations.len());
                object.write_section(SectionId::new(index), &mut contents, &mut relocations)?;
                parts.push((index, starts.0..contents.len(), starts.1..relocations.len()));
            }
        }
        let mut image = Image {
            object,
            relocator,
            code: 0..0,
            constants: 0..0,
            size: 0,
            align: page,
            offsets: vec![None; object.sections.len()],
            imports: FxHashMap::default(),
            stubs: 0,
            slots: 0,
            contents,
            parts,
            relocations,
        };
        image.find_imports();
        image.lay_out(page);
        image.parts.iter_mut().for_each(|part| part.0 = image.offsets[part.0].unwrap_or(0));
        Ok(image)
    }

    fn find_imports(&mut self) {
        let mut add = |import| {
            let next = self.imports.len();
            self.imports.entry(import).or_insert(next);
        };
        let module = self.object.module;
        let ifuncs = module.symbols().filter(|(_, data)| matches!(data.kind, SymbolKind::Ifunc(_)));
        ifuncs.for_each(|(symbol, _)| add(Import::Symbol(symbol)));
        for relocation in &self.relocations {
            match relocation.target {
                RelocationTarget::External(index) => add(Import::External(index)),
                RelocationTarget::Symbol(symbol)
                    if !module[symbol].is_defined() || (self.relocator.uses_slot)(relocation.kind) =>
                {
                    add(Import::Symbol(symbol));
                }
                _ => {}
            }
        }
    }

    fn lay_out(&mut self, page: usize) {
        let stub_size = self.relocator.stub.len();
        self.place(Segment::Code);
        self.stubs = self.reserve(self.imports.len() * stub_size, stub_size);
        self.code = 0..self.reserve(0, page);
        self.slots = self.reserve(self.imports.len() * POINTER, POINTER);
        self.place(Segment::Constants);
        self.constants = self.code.end..self.reserve(0, page);
        self.place(Segment::Data);
    }

    fn reserve(&mut self, size: usize, align: usize) -> usize {
        let start = self.size.checked_next_multiple_of(align).unwrap_or(usize::MAX);
        (self.size, self.align) = (start.saturating_add(size), self.align.max(align));
        start
    }

    /// Sections of one name go together, as a linker would have them.
    fn place(&mut self, segment: Segment) {
        let sections = self.object.sections.iter().enumerate();
        let mut members: Vec<_> = sections.filter(|(_, section)| Segment::of(section) == Some(segment)).collect();
        members.sort_by_key(|(_, section)| &section.key.name);
        for (index, section) in members {
            // An entry of length zero ends the unwind tables.
            let terminator = if self.object.unwind_section == Some(SectionId::new(index)) { 4 } else { 0 };
            let size = section.size as usize + terminator;
            self.offsets[index] = Some(self.reserve(size, section.align.bytes() as usize));
        }
    }

    /// Fills `memory`, which is zero and will be at the address `base`. Gives what is left to do.
    pub fn write(&self, memory: &mut [u8], base: u64) -> Result<Imports, LinkError> {
        let mut imports: Vec<_> = self.imports.iter().map(|(&import, &number)| (number, import)).collect();
        sort_by_key(&mut imports, |import| import.0);
        let mut pending = Imports { relocator: self.relocator, entries: Vec::new(), uses: Vec::new() };
        for (number, import) in imports {
            pending.entries.push(self.entry(import, number));
            if !self.write_stub(memory, base, number) {
                return Err(LinkError::OutOfReach(self.name_of(import)));
            }
        }
        for (start, bytes, relocations) in &self.parts {
            memory[*start..][..bytes.len()].copy_from_slice(&self.contents[bytes.clone()]);
            for relocation in &self.relocations[relocations.clone()] {
                let offset = start + relocation.offset as usize;
                pending.uses.extend(self.relocate(relocation, &mut memory[offset..], base, offset)?);
            }
        }
        Ok(pending)
    }

    fn slot(&self, number: usize) -> usize {
        self.slots + number * POINTER
    }

    fn stub(&self, number: usize) -> usize {
        self.stubs + number * self.relocator.stub.len()
    }

    fn write_stub(&self, memory: &mut [u8], base: u64, number: usize) -> bool {
        let (stub, slot) = (self.stub(number), base + self.slot(number) as u64);
        memory[stub..][..self.relocator.stub.len()].copy_from_slice(self.relocator.stub);
        self.relocator.stub_relocations.iter().all(|&(within, kind, addend)| {
            let offset = stub + within;
            (self.relocator.apply)(kind, &mut memory[offset..], base + offset as u64, slot.wrapping_add_signed(addend))
        })
    }

    fn entry(&self, import: Import, number: usize) -> Entry {
        let (slot, stub) = (self.slot(number), Some(self.stub(number)));
        match import {
            Import::External(index) => {
                let name = self.object.externals[index as usize].as_bytes().into();
                Entry { name, own: None, is_weak: false, slot, stub }
            }
            Import::Symbol(symbol) => {
                let data = &self.object.module[symbol];
                Entry {
                    name: data.name.clone(),
                    own: self.offset_of(symbol).or_else(|| self.section_bound(&data.name)),
                    is_weak: data.linkage == Linkage::ExternalWeak,
                    slot,
                    stub: stub.filter(|_| data.is_function()),
                }
            }
        }
    }

    /// The value that linkers give to `__start_NAME` and `__stop_NAME`.
    fn section_bound(&self, name: &[u8]) -> Option<usize> {
        let start_of = name.strip_prefix(b"__start_");
        let wanted = start_of.or(name.strip_prefix(b"__stop_"))?;
        let ranges = self.ranges_of(|section| *section.key.name == *wanted).map(|(_, range)| range);
        ranges.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).map(|all| start_of.map_or(all.end, |_| all.start))
    }

    /// Gives the reference back if it needs an import's address.
    fn relocate(
        &self,
        relocation: &Relocation,
        field: &mut [u8],
        base: u64,
        offset: usize,
    ) -> Result<Option<Use>, LinkError> {
        let Relocation { kind, target, addend, .. } = *relocation;
        let mut apply =
            |to: u64| (self.relocator.apply)(kind, field, base + offset as u64, to.wrapping_add_signed(addend));
        let import = match target {
            RelocationTarget::Symbol(symbol) => Import::Symbol(symbol),
            RelocationTarget::External(index) => Import::External(index),
            RelocationTarget::Section(section) => {
                let start = self.offsets[section.index()].filter(|_| !(self.relocator.uses_slot)(kind));
                let name = || String::from_utf8_lossy(&self.object.sections[section.index()].key.name).into_owned();
                let done = start.is_some_and(|start| apply(base + start as u64));
                return if done { Ok(None) } else { Err(LinkError::OutOfReach(name())) };
            }
        };
        let done = match (self.imports.get(&import), import) {
            (Some(&number), _) if (self.relocator.uses_slot)(kind) => apply(base + self.slot(number) as u64),
            (Some(&entry), _) => return Ok(Some(Use { entry, offset, kind, addend })),
            (None, Import::Symbol(symbol)) => self.offset_of(symbol).is_some_and(|to| apply(base + to as u64)),
            (None, Import::External(_)) => false,
        };
        if done { Ok(None) } else { Err(LinkError::OutOfReach(self.name_of(import))) }
    }

    fn name_of(&self, import: Import) -> String {
        match import {
            Import::Symbol(symbol) => self.object.module[symbol].display_name().into_owned(),
            Import::External(index) => self.object.externals[index as usize].to_owned(),
        }
    }

    /// Where a symbol is, if the object defines it. An ifunc is at its stub.
    pub fn offset_of(&self, symbol: Symbol) -> Option<usize> {
        match self.object.module[symbol].kind {
            SymbolKind::Ifunc(_) => Some(self.stub(self.imports[&Import::Symbol(symbol)])),
            SymbolKind::Alias { target, .. } if matches!(self.object.module[target].kind, SymbolKind::Ifunc(_)) => {
                self.offset_of(target)
            }
            _ => self.defined_at(symbol),
        }
    }

    /// The bytes of a symbol that the object defines, and whether they are code.
    pub fn extent_of(&self, symbol: Symbol) -> Option<(Range<usize>, bool)> {
        let (start, (piece, _)) = (self.offset_of(symbol)?, self.object.definition(symbol)?);
        let is_code = matches!(piece.content, Content::Code(..));
        let size = match self.object.module[symbol].kind {
            _ if self.defined_at(symbol) != Some(start) => self.relocator.stub.len() as u64,
            SymbolKind::Alias { size, .. } if !is_code => size,
            _ => piece.size,
        };
        Some((start..start.saturating_add(size as usize), is_code))
    }

    /// The object as ELF, with each section at its address: what a debugger reads.
    #[cfg(feature = "files")]
    pub fn elf_at(&self, base: u64) -> Result<Vec<u8>, Unsupported> {
        let addresses: Vec<_> = self.offsets.iter().map(|offset| offset.map_or(0, |at| base + at as u64)).collect();
        crate::elf::write_elf_at(self.object, &addresses)
    }

    fn defined_at(&self, symbol: Symbol) -> Option<usize> {
        let (section, within) = self.object.locate(Place::Symbol(symbol))?;
        Some(self.offsets[section.index()]?.wrapping_add_signed(within as isize))
    }

    /// For each ifunc, its resolver and the slot that must get the resolver's result.
    pub fn ifuncs(&self) -> impl Iterator<Item = (usize, usize)> {
        let ifuncs = self.object.module.symbols().filter(|(_, data)| matches!(data.kind, SymbolKind::Ifunc(_)));
        ifuncs.filter_map(|(symbol, _)| {
            Some((self.defined_at(symbol)?, self.slot(self.imports[&Import::Symbol(symbol)])))
        })
    }

    pub fn unwind_tables(&self) -> Option<usize> {
        self.offsets[self.object.unwind_section?.index()]
    }

    /// The places of the pointers to constructors, in the order of their calls.
    pub fn constructors(&self) -> Vec<usize> {
        [SHT_PREINIT_ARRAY, SHT_INIT_ARRAY].into_iter().flat_map(|kind| self.pointers_by_priority(kind)).collect()
    }

    /// The same for destructors, in the reverse order of their calls.
    pub fn destructors(&self) -> Vec<usize> {
        self.pointers_by_priority(SHT_FINI_ARRAY)
    }

    fn pointers_by_priority(&self, kind: SectionType) -> Vec<usize> {
        let priority = |section: &Section| {
            let suffix = section.key.name.rsplit(|&byte| byte == b'.').next()?;
            str::from_utf8(suffix).ok()?.parse::<u32>().ok()
        };
        let mut arrays: Vec<_> = self.ranges_of(|section| section.kind == kind).collect();
        sort_by_key(&mut arrays, |(section, _)| priority(section).unwrap_or(u32::MAX));
        arrays
            .into_iter()
            .flat_map(|(_, range)| (0..range.len() / POINTER).map(move |nth| range.start + nth * POINTER))
            .collect()
    }

    fn ranges_of(&self, wanted: impl Fn(&Section) -> bool) -> impl Iterator<Item = (&Section, Range<usize>)> {
        let sections = self.object.sections.iter().zip(&self.offsets).filter(move |(section, _)| wanted(section));
        sections.filter_map(|(section, &start)| Some((section, start?..start? + section.size as usize)))
    }
}

/// Writes `bytes` at the start of `field`, and tells whether there were any and they fit.
pub fn fill<const N: usize>(field: &mut [u8], bytes: Option<[u8; N]>) -> bool {
    let (Some(field), Some(bytes)) = (field.first_chunk_mut(), bytes) else { return false };
    *field = bytes;
    true
}
