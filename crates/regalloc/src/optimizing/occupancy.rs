//! Which registers are taken at each point, and by whom.
//!
//! One set of registers per point answers for all registers at once, and a set per chunk of points does so for long
//! segments. Owners are only asked for on eviction, so they are kept in unsorted lists per chunk.

use gisel_mir::analysis::refill;
use gisel_mir::{PhysReg, RegSet};

use super::program::{NONE, Point, Span};

const CHUNK: usize = 32;

/// One word of each set.
#[derive(Default)]
struct Plane {
    points: Vec<u64>,
    chunks: Vec<u64>,
}

#[inline]
fn union(words: &[u64]) -> u64 {
    words.iter().fold(0, |all, &word| all | word)
}

#[inline]
fn chunks_of(span: Span) -> std::ops::Range<usize> {
    span.start as usize / CHUNK..(span.end as usize).div_ceil(CHUNK)
}

impl Plane {
    fn reset(&mut self, points: usize) {
        refill(&mut self.chunks, points.div_ceil(CHUNK), 0);
        refill(&mut self.points, self.chunks.len() * CHUNK, 0);
    }

    #[inline]
    fn free(&self, regs: u64, span: Span) -> u64 {
        if span.len() as usize <= 2 * CHUNK {
            regs & !union(&self.points[span.range()])
        } else {
            self.free_in_long(regs, span)
        }
    }

    fn free_in_long(&self, mut regs: u64, span: Span) -> u64 {
        let (start, end) = (span.start as usize, span.end as usize);
        let (first, last) = (start.div_ceil(CHUNK), end / CHUNK);
        for group in self.chunks[first..last].chunks(CHUNK) {
            regs &= !union(group);
            if regs == 0 {
                return regs;
            }
        }
        regs & !union(&self.points[start..first * CHUNK]) & !union(&self.points[last * CHUNK..end])
    }
}

/// The second plane is empty where no register from 64 up is allocated, so such a target scans half as much.
#[derive(Default)]
pub(super) struct Timeline([Plane; 2]);

impl Timeline {
    fn reset(&mut self, points: usize, allocatable: RegSet) {
        self.0[0].reset(points);
        self.0[1].reset(if allocatable.words()[1] == 0 { 0 } else { points });
    }

    #[inline]
    fn add(&mut self, point: Point, regs: RegSet) {
        for (plane, word) in self.0.iter_mut().zip(regs.words()) {
            if let Some(taken) = plane.points.get_mut(point as usize) {
                *taken |= word;
                plane.chunks[point as usize / CHUNK] |= word;
            }
        }
    }

    #[inline]
    pub fn at(&self, point: Point) -> RegSet {
        RegSet::from_words(self.0.each_ref().map(|plane| plane.points.get(point as usize).copied().unwrap_or(0)))
    }

    /// Those of `regs` that are free all through `span`.
    #[inline]
    pub fn free(&self, regs: RegSet, span: Span) -> RegSet {
        let [low, high] = regs.words();
        RegSet::from_words([self.0[0].free(low, span), if high == 0 { 0 } else { self.free_among_high(high, span) }])
    }

    #[cold]
    fn free_among_high(&self, regs: u64, span: Span) -> u64 {
        self.0[1].free(regs, span)
    }

    /// The plane of a register, and its bit there.
    #[inline]
    fn plane_of(&mut self, reg: PhysReg) -> (&mut Plane, u64) {
        (&mut self.0[reg.index() / 64 % 2], 1 << (reg.0 % 64))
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
    pub fn reset(&mut self, points: usize, allocatable: RegSet, reservations: &[(Point, RegSet)]) {
        self.fixed.reset(points, allocatable);
        self.taken.reset(points, allocatable);
        for &(point, regs) in reservations {
            self.fixed.add(point, regs);
            self.taken.add(point, regs);
        }
        refill(&mut self.first_claims, points.div_ceil(CHUNK), NONE);
        self.claims.clear();
    }

    #[inline]
    pub fn claim(&mut self, range: u32, reg: PhysReg, span: Span) {
        let (plane, bit) = self.taken.plane_of(reg);
        plane.points[span.range()].iter_mut().for_each(|word| *word |= bit);
        for chunk in chunks_of(span) {
            plane.chunks[chunk] |= bit;
            let next = std::mem::replace(&mut self.first_claims[chunk], self.claims.len() as u32);
            self.claims.push(Claim { range, reg, span, next });
        }
    }

    pub fn release(&mut self, reg: PhysReg, span: Span) {
        chunks_of(span).for_each(|chunk| self.drop_claim(chunk, reg, span));
        let (plane, bit) = self.taken.plane_of(reg);
        plane.points[span.range()].iter_mut().for_each(|word| *word &= !bit);
        for chunk in chunks_of(span) {
            let is_covered = span.start as usize <= chunk * CHUNK && (chunk + 1) * CHUNK <= span.end as usize;
            if is_covered || union(&plane.points[chunk * CHUNK..][..CHUNK]) & bit == 0 {
                plane.chunks[chunk] &= !bit;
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
