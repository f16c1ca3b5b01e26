//! Which registers are taken, and by whom.
//!
//! Owners are only asked for on eviction, so they are kept in unsorted lists, one for each chunk of points.

use gisel_mir::{PhysReg, RegSet};

use super::program::{Point, Span};
use super::timeline::Timeline;

const CHUNK: usize = 32;

#[inline]
pub(super) fn chunks_of(span: Span) -> std::ops::Range<usize> {
    span.start as usize / CHUNK..(span.end as usize).div_ceil(CHUNK)
}

/// A segment that a range was given a register for.
#[derive(Clone, Copy)]
pub(super) struct Claim {
    pub range: u32,
    pub weight: f32,
    pub reg: PhysReg,
    span: Span,
}

impl Claim {
    #[inline]
    pub fn overlaps(&self, span: Span) -> bool {
        (self.span.start < span.end) & (span.start < self.span.end)
    }
}

#[derive(Default)]
pub(super) struct Occupancy {
    /// What instructions name or clobber.
    pub fixed: Timeline,
    /// That, and what ranges have been given.
    pub taken: Timeline,
    /// By chunk. Each list lies in one piece, or reading those of a long range would wait for memory at each claim.
    claims: Vec<Vec<Claim>>,
}

impl Occupancy {
    /// Only the `wanted` registers can be claimed.
    pub fn reset(&mut self, points: usize, wanted: RegSet, reservations: &[(Point, RegSet)]) {
        self.fixed.reset(points, wanted, reservations);
        self.taken.copy_from(&self.fixed);
        let chunks = points.div_ceil(CHUNK);
        self.claims.iter_mut().take(chunks).for_each(Vec::clear);
        self.claims.resize_with(self.claims.len().max(chunks), Vec::new);
    }

    #[inline]
    pub fn claim(&mut self, range: u32, weight: f32, reg: PhysReg, span: Span) {
        self.taken.take(reg, span);
        self.claims[chunks_of(span)].iter_mut().for_each(|claims| claims.push(Claim { range, weight, reg, span }));
    }

    pub fn release(&mut self, reg: PhysReg, span: Span) {
        for claims in &mut self.claims[chunks_of(span)] {
            if let Some(index) = claims.iter().rposition(|claim| claim.reg == reg && claim.span == span) {
                claims.remove(index);
            }
        }
        self.taken.release(reg, span);
    }

    /// The claims that reach into one of [`chunks_of`] a span, the newest first.
    #[inline]
    pub fn claims_in(&self, chunk: usize) -> impl Iterator<Item = &Claim> {
        self.claims[chunk].iter().rev()
    }
}
