//! A section's bytes, with each reference either worked out or turned into a relocation.

use gisel_mir::module::{Linkage, SymbolKind};
use gisel_mir::{Symbol, Unsupported, unsupported};
use object::elf::{RelocationType, SHF_EXECINSTR, SHF_MERGE, SHF_TLS};

use super::{Base, CodePlaces, Content, Object, Piece, Place, Reference, SectionId};
use crate::Code;
use crate::code::Referent;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RelocationTarget {
    Symbol(Symbol),
    External(u32),
    Section(SectionId),
}

#[derive(Debug, Clone, Copy)]
pub struct Relocation {
    /// From the start of the section.
    pub offset: u64,
    pub kind: RelocationType,
    pub target: RelocationTarget,
    pub addend: i64,
}

impl Object<'_> {
    /// The section and offset of something that this object defines.
    pub(crate) fn locate(&self, place: Place) -> Option<(SectionId, i64)> {
        let (piece, within) = match place {
            Place::Symbol(symbol) => self.definition(symbol)?,
            Place::External(_) | Place::Stub(_) => return None,
            Place::Code(function, label) => {
                (self.definition(function)?.0, self.codes[function.index()]?.offset_of(label).into())
            }
            Place::Piece(piece) => (&self.pieces[piece.index()], 0),
        };
        Some((piece.section, within.wrapping_add(piece.offset as i64)))
    }

    /// Whether relocations must name the symbol itself, and not its section and offset.
    pub(crate) fn needs_symbol(&self, symbol: Symbol) -> bool {
        let data = &self.module[symbol];
        data.linkage != Linkage::Private
            || data.is_far
            || matches!(data.kind, SymbolKind::Ifunc(_))
            || self
                .definition(symbol)
                .is_none_or(|(piece, _)| self.sections[piece.section.index()].flags.intersects(SHF_MERGE | SHF_TLS))
    }

    fn relocation(&self, offset: u64, kind: RelocationType, place: Place, addend: i64) -> Relocation {
        let (target, within) = match place {
            Place::External(index) => (RelocationTarget::External(index), 0),
            Place::Stub(symbol) => (RelocationTarget::Symbol(symbol), 0),
            Place::Symbol(symbol) if self.needs_symbol(symbol) => (RelocationTarget::Symbol(symbol), 0),
            _ => {
                let (section, within) = self.locate(place).expect("only symbols can be undefined");
                (RelocationTarget::Section(section), within)
            }
        };
        Relocation { offset, kind, target, addend: addend.wrapping_add(within) }
    }

    /// Appends the section's bytes and its relocations.
    pub(crate) fn write_section(
        &self,
        id: SectionId,
        out: &mut Vec<u8>,
        relocations: &mut Vec<Relocation>,
    ) -> Result<(), Unsupported> {
        let (section, start) = (&self.sections[id.index()], out.len());
        let fill = if section.flags.contains(SHF_EXECINSTR) { self.format.code_fill } else { 0 };
        for piece in section.pieces.iter().map(|piece| &self.pieces[piece.index()]) {
            let at = start + piece.offset as usize;
            out.resize(at, fill);
            match &piece.content {
                Content::Code(code, places) => {
                    out.extend_from_slice(&code.bytes);
                    self.relocate_code(piece, code, places.as_deref().unwrap_or(CodePlaces::NONE), relocations);
                }
                Content::Data { bytes, references } => {
                    out.extend_from_slice(bytes);
                    out.resize(at + piece.size as usize, 0);
                    for reference in references {
                        let field = &mut out[at + reference.offset as usize..][..reference.size.into()];
                        relocations.extend(self.resolve(piece, reference, field)?);
                    }
                }
            }
        }
        Ok(())
    }

    fn relocate_code(&self, piece: &Piece, code: &Code, places: &CodePlaces, relocations: &mut Vec<Relocation>) {
        relocations.extend(code.relocations.iter().map(|relocation| {
            let place = match relocation.target {
                Referent::Symbol(symbol) => Place::Symbol(symbol),
                Referent::External(index) => places.externals[index as usize],
                Referent::BlockLabel(index) => places.block_labels[index as usize],
                Referent::Pool(index) => places.pool[index as usize],
                Referent::JumpTable(index) => places.jump_tables[index as usize],
            };
            let offset = piece.offset + u64::from(relocation.offset);
            self.relocation(offset, relocation.kind, place, relocation.addend.into())
        }));
    }

    /// Fills in `field`, or leaves it to the linker.
    fn resolve(
        &self,
        piece: &Piece,
        reference: &Reference,
        field: &mut [u8],
    ) -> Result<Option<Relocation>, Unsupported> {
        let Reference { size, target, base, mut addend, .. } = *reference;
        let offset = piece.offset + reference.offset;
        let refuse = |what| {
            let owner = piece.symbol.map(|symbol| self.module[symbol].display_name()).unwrap_or_default();
            unsupported!("{what}, in the initialiser of '{owner}'")
        };
        if let Base::Place(base) = base {
            let (home, from) = self.locate(base).ok_or_else(|| refuse("a distance from an undefined symbol"))?;
            if home != piece.section {
                let to = self.locate(target).filter(|to| to.0 == home);
                let (_, to) = to.ok_or_else(|| refuse("a distance between two other sections"))?;
                let distance = i128::from(to.wrapping_sub(from).wrapping_add(addend));
                field.copy_from_slice(&distance.to_le_bytes()[..size.into()]);
                return Ok(None);
            }
            addend = addend.wrapping_add((offset as i64).wrapping_sub(from));
        }
        let kinds = if base == Base::Zero { &self.format.absolute } else { &self.format.relative };
        let kind = [1, 2, 4, 8].iter().position(|&known| known == size).and_then(|index| kinds[index]);
        let kind = match (target, base) {
            (Place::Stub(_), _) => Some(self.format.stub_distance),
            (_, Base::ThreadBlock) => self.format.thread_offset.map(|(kind, _)| kind),
            _ => kind,
        };
        let kind = kind.ok_or_else(|| refuse("an address of a size that has no relocation"))?;
        Ok(Some(self.relocation(offset, kind, target, addend)))
    }
}
