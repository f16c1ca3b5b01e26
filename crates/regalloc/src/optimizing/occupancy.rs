//! Which registers are taken at each point, and by whom.
//!
//! One set of registers per point answers for all registers at once, and a set per chunk of points does so for long
//! segments. Owners are only asked for on eviction, so they are kept in unsorted lists per chunk.

use gisel_mir::analysis::refill;
use gisel_mir::{PhysReg, RegSet};

use super::program::{NONE, Point, Span};

const CHUNK: usize = 32;

#[derive(Default)]
pub(super) struct Timeline {
    points: Vec<RegSet>,
    chunks: Vec<RegSet>,
}

#[inline]
fn union(sets: &[RegSet]) -> RegSet {
    sets.iter().fold(RegSet::EMPTY, |all, &set| all | set)
}

#[inline]
fn chunks_of(span: Span) -> std::ops::Range<usize> {
    span.start as usize / CHUNK..(span.end as usize).div_ceil(CHUNK)
}

impl Timeline {
    fn reset(&mut self, points: usize) {
        refill(&mut self.chunks, points.div_ceil(CHUNK), RegSet::EMPTY);
        refill(&mut self.points, self.chunks.len() * CHUNK, RegSet::EMPTY);
    }

    #[inline]
    fn add(&mut self, point: Point, regs: RegSet) {
        self.points[point as usize] |= regs;
        self.chunks[point as usize / CHUNK] |= regs;
    }

    #[inline]
    pub fn at(&self, point: Point) -> RegSet {
        self.points[point as usize]
    }

    /// Those of `regs` that are free all through `span`.
    #[inline]
    pub fn free(&self, regs: RegSet, span: Span) -> RegSet {
        if span.len() as usize <= 2 * CHUNK {
            regs - union(&self.points[span.range()])
        } else {
            self.free_in_long(regs, span)
        }
    }

    fn free_in_long(&self, mut regs: RegSet, span: Span) -> RegSet {
        let (start, end) = (span.start as usize, span.end as usize);
        let (first, last) = (start.div_ceil(CHUNK), end / CHUNK);
        for group in self.chunks[first..last].chunks(CHUNK) {
            regs = regs - union(group);
            if regs.is_empty() {
                return regs;
            }
        }
        regs - union(&self.points[start..first * CHUNK]) - union(&self.points[last * CHUNK..end])
    }
}

/// A segment that a range was given a register for.
#[derive(Clone, Copy)]
pub(super) struct Claim {
    pub range: u32,
    pub reg: PhysReg,
    span: Span,
    next: u32,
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
    pub fn reset(&mut self, points: usize, reservations: &[(Point, RegSet)]) {
        self.fixed.reset(points);
        self.taken.reset(points);
        for &(point, regs) in reservations {
            self.fixed.add(point, regs);
            self.taken.add(point, regs);
        }
        refill(&mut self.first_claims, self.taken.chunks.len(), NONE);
        self.claims.clear();
    }

    #[inline]
    pub fn claim(&mut self, range: u32, reg: PhysReg, span: Span) {
        let set = RegSet::single(reg);
        self.taken.points[span.range()].iter_mut().for_each(|regs| *regs |= set);
        for chunk in chunks_of(span) {
            self.taken.chunks[chunk] |= set;
            let next = std::mem::replace(&mut self.first_claims[chunk], self.claims.len() as u32);
            self.claims.push(Claim { range, reg, span, next });
        }
    }

    pub fn release(&mut self, reg: PhysReg, span: Span) {
        self.taken.points[span.range()].iter_mut().for_each(|regs| regs.remove(reg));
        for chunk in chunks_of(span) {
            self.drop_claim(chunk, reg, span);
            let is_covered = span.start as usize <= chunk * CHUNK && (chunk + 1) * CHUNK <= span.end as usize;
            if is_covered || !union(&self.taken.points[chunk * CHUNK..][..CHUNK]).contains(reg) {
                self.taken.chunks[chunk].remove(reg);
            }
        }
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

    /// The claims that overlap `span`, some of them more than once.
    #[inline]
    pub fn claims_in(&self, span: Span) -> impl Iterator<Item = &Claim> {
        let list = |&first: &u32| {
            std::iter::successors(self.claims.get(first as usize), |claim| self.claims.get(claim.next as usize))
        };
        let claims = self.first_claims[chunks_of(span)].iter().flat_map(list);
        claims.filter(move |claim| claim.span.start < span.end && span.start < claim.span.end)
    }
}
