//! Which registers are taken, and by whom.
//!
//! Owners are only asked for on eviction, so they are kept in unsorted lists, one for each chunk of points.

use gisel_mir::analysis::refill;
use gisel_mir::{PhysReg, RegSet};

use super::program::{NONE, Point, Span};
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
    next: u32,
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
    /// By chunk.
    first_claims: Vec<u32>,
    claims: Vec<Claim>,
}

impl Occupancy {
    /// Only the `wanted` registers can be claimed.
    pub fn reset(&mut self, points: usize, wanted: RegSet, reservations: &[(Point, RegSet)]) {
        self.fixed.reset(points, wanted, reservations);
        self.taken.copy_from(&self.fixed);
        refill(&mut self.first_claims, points.div_ceil(CHUNK), NONE);
        self.claims.clear();
    }

    #[inline]
    pub fn claim(&mut self, range: u32, weight: f32, reg: PhysReg, span: Span) {
        self.taken.take(reg, span);
        for first in &mut self.first_claims[chunks_of(span)] {
            let next = std::mem::replace(first, self.claims.len() as u32);
            self.claims.push(Claim { range, weight, reg, span, next });
        }
    }

    pub fn release(&mut self, reg: PhysReg, span: Span) {
        chunks_of(span).for_each(|chunk| self.drop_claim(chunk, reg, span));
        self.taken.release(reg, span);
    }

    fn drop_claim(&mut self, chunk: usize, reg: PhysReg, span: Span) {
        let (mut previous, mut index) = (NONE, self.first_claims[chunk]);
        while let Some(&claim) = self.claims.get(index as usize) {
            if claim.reg == reg && claim.span == span {
                let before = self.claims.get_mut(previous as usize);
                *before.map_or(&mut self.first_claims[chunk], |before| &mut before.next) = claim.next;
                return;
            }
            (previous, index) = (index, claim.next);
        }
    }

    /// The claims that reach into one of [`chunks_of`] a span.
    #[inline]
    pub fn claims_in(&self, chunk: usize) -> impl Iterator<Item = &Claim> {
        let first = self.claims.get(self.first_claims[chunk] as usize);
        std::iter::successors(first, |claim| self.claims.get(claim.next as usize))
    }
}
