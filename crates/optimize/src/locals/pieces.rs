//! Where to cut a local, so that every write covers whole pieces.
//!
//! A load cuts too, unless it reads from the middle of what one store wrote: it can take its bits from that value.

use gisel_mir::Type;
use gisel_mir::sort::sort_by_key;

use super::accesses::{Access, Kind};
use crate::bits::is_regular;

/// Bytes that are only copied stay in memory if there are more than these in a row.
const MOST_COPIED_BYTES: u32 = 64;
/// Up to this many go in integers, and more in vectors.
const MOST_INTEGER_BYTES: u32 = 24;
const VECTOR: Type = Type::I64.with_lanes(2);
/// Cutting may make this many accesses of each old one, on average, and this many more.
const MOST_GROWTH: usize = 8;
const FREE_GROWTH: usize = 256;

#[derive(Clone, Copy, Default)]
pub struct Piece {
    pub start: u32,
    pub end: u32,
    /// Absent for one that stays in memory.
    pub ty: Option<Type>,
    pub is_read: bool,
    is_loaded_or_stored: bool,
}

#[derive(Clone, Copy)]
struct Cut {
    offset: u32,
    bounds_write: bool,
    is_inside_store: bool,
}

#[derive(Default)]
pub struct Pieces {
    cuts: Vec<Cut>,
    /// In order, without gaps.
    pub list: Vec<Piece>,
    spare: Vec<Piece>,
}

impl Pieces {
    /// Gives whether cutting is possible and gains anything.
    pub fn plan(&mut self, accesses: &[Access], may_use_vectors: bool) -> bool {
        self.cut(accesses);
        let work: usize = accesses.iter().map(|access| self.under(access).len()).sum();
        if work > MOST_GROWTH * accesses.len() + FREE_GROWTH {
            return false;
        }
        accesses.iter().for_each(|access| self.note(access));
        self.choose_other_types(if may_use_vectors { MOST_COPIED_BYTES } else { MOST_INTEGER_BYTES })
            && accesses.iter().all(|access| self.fits(access))
            && self.list.iter().any(|piece| piece.ty.is_some() || !piece.is_read)
    }

    /// The indices of the pieces that an access touches.
    pub fn under(&self, access: &Access) -> std::ops::Range<usize> {
        let first = self.list.partition_point(|piece| piece.end <= access.start);
        let last = self.list.partition_point(|piece| piece.start < access.end);
        if access.start == access.end { 0..0 } else { first..last }
    }

    fn cut(&mut self, accesses: &[Access]) {
        self.cuts.clear();
        for access in accesses.iter().filter(|access| access.start < access.end) {
            let bounds_write = !matches!(access.kind, Kind::Load(_));
            self.cuts.extend([access.start, access.end].map(|offset| Cut {
                offset,
                bounds_write,
                is_inside_store: false,
            }));
        }
        sort_by_key(&mut self.cuts, |cut| (cut.offset, !cut.bounds_write));
        self.cuts.dedup_by_key(|cut| cut.offset);
        for store in accesses.iter().filter(|access| matches!(access.kind, Kind::Store(_))) {
            let first = self.cuts.partition_point(|cut| cut.offset <= store.start);
            let inside = self.cuts[first..].iter_mut().take_while(|cut| cut.offset < store.end);
            inside.for_each(|cut| cut.is_inside_store = true);
        }
        self.cuts.retain(|cut| cut.bounds_write || !cut.is_inside_store);
        self.list.clear();
        let between = |pair: &[Cut]| Piece { start: pair[0].offset, end: pair[1].offset, ..Piece::default() };
        self.list.extend(self.cuts.windows(2).map(between));
    }

    fn note(&mut self, access: &Access) {
        for index in self.under(access) {
            let piece = &mut self.list[index];
            piece.is_read |= matches!(access.kind, Kind::Load(_) | Kind::CopyFrom);
            if let Kind::Load(ty) | Kind::Store(ty) = access.kind {
                piece.is_loaded_or_stored = true;
                // An integer may be just the way in which other values are moved.
                let is_better = piece.ty.is_none_or(|old| old.is_int() && !old.is_vector());
                if is_better && (piece.start, piece.end) == (access.start, access.end) {
                    piece.ty = Some(ty);
                }
            }
        }
    }

    /// Gives types to the pieces that no load or store fits.
    fn choose_other_types(&mut self, most_copied: u32) -> bool {
        std::mem::swap(&mut self.list, &mut self.spare);
        self.list.clear();
        for &piece in &self.spare {
            let bytes = piece.end - piece.start;
            match piece.ty {
                None if piece.is_loaded_or_stored && bytes > 16 => return false,
                None if piece.is_loaded_or_stored => self.list.push(Piece { ty: Some(Type::int(8 * bytes)), ..piece }),
                None if piece.is_read && bytes <= most_copied => {
                    let mut start = piece.start;
                    while start < piece.end {
                        let ty = match piece.end - start {
                            16.. if bytes > MOST_INTEGER_BYTES => VECTOR,
                            left => Type::int(8 << (start | 8).trailing_zeros().min(left.ilog2())),
                        };
                        self.list.push(Piece { start, end: start + ty.bytes(), ty: Some(ty), ..piece });
                        start += ty.bytes();
                    }
                }
                _ => self.list.push(piece),
            }
        }
        true
    }

    fn fits(&self, access: &Access) -> bool {
        let pieces = &self.list[self.under(access)];
        let are_regular = pieces.iter().all(|piece| piece.ty.is_none_or(is_regular));
        match (access.kind, pieces) {
            (Kind::Load(ty) | Kind::Store(ty), [only]) if only.ty == Some(ty) => true,
            (Kind::Load(ty) | Kind::Store(ty), _) => are_regular && is_regular(ty),
            _ => are_regular,
        }
    }
}
