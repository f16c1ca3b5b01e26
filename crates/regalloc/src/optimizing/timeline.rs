//! Which registers are taken at each point.
//!
//! One set of registers per point answers for all registers at once, and a set per chunk of points does so for long
//! segments. The registers come in groups of 32, so that a chunk is one cache line, which is read and written whole.

use gisel_mir::analysis::refill;
use gisel_mir::{PhysReg, RegSet};

use super::program::{Point, Span};

const CHUNK: usize = 16;
const GROUP_SIZE: usize = u32::BITS as usize;
const GROUPS: usize = RegSet::CAPACITY.div_ceil(GROUP_SIZE);

/// Thirty-two registers with neighbouring numbers. A word stands for a set of them.
#[derive(Clone, Copy, Default)]
pub(super) struct Group(usize);

impl Group {
    #[inline]
    pub fn of(reg: PhysReg) -> Group {
        Group(reg.index() / GROUP_SIZE)
    }

    #[inline]
    pub fn bit(reg: PhysReg) -> u32 {
        1 << (reg.index() % GROUP_SIZE)
    }

    #[inline]
    pub fn word(self, regs: RegSet) -> u32 {
        words(regs)[self.0]
    }

    #[inline]
    pub fn set(self, word: u32) -> RegSet {
        from_words(std::array::from_fn(|group| if group == self.0 { word } else { 0 }))
    }
}

#[inline]
fn words(regs: RegSet) -> [u32; GROUPS] {
    let [low, high] = regs.words();
    [low as u32, (low >> 32) as u32, high as u32, (high >> 32) as u32]
}

#[inline]
fn from_words(words: [u32; GROUPS]) -> RegSet {
    let join = |low: u32, high: u32| u64::from(low) | u64::from(high) << 32;
    RegSet::from_words([join(words[0], words[1]), join(words[2], words[3])])
}

#[inline]
fn union(words: &[u32]) -> u32 {
    words.iter().fold(0, |all, &word| all | word)
}

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Row([u32; CHUNK]);

/// By their number, ones for the first points of a chunk.
static PREFIXES: [Row; CHUNK + 1] = {
    let (mut rows, mut count) = ([Row([0; CHUNK]); CHUNK + 1], 0);
    while count < CHUNK {
        rows[count + 1] = rows[count];
        rows[count + 1].0[count] = u32::MAX;
        count += 1;
    }
    rows
};

/// The first and the last chunk of a span that is not empty, with the points of each that are in it.
struct Ends {
    first: usize,
    last: usize,
    head: [u32; CHUNK],
    /// None, if it is the first chunk too.
    tail: &'static [u32; CHUNK],
}

impl Ends {
    #[inline(always)]
    fn of(span: Span) -> Ends {
        let (start, end) = (span.start as usize, span.end as usize);
        let (first, last) = (start / CHUNK, (end - 1) / CHUNK);
        let mut head = PREFIXES[(end - first * CHUNK).min(CHUNK)].0;
        for (word, before) in head.iter_mut().zip(PREFIXES[start % CHUNK].0) {
            *word &= !before;
        }
        Ends { first, last, head, tail: &PREFIXES[((end - 1) % CHUNK + 1) * usize::from(first != last)].0 }
    }
}

/// The timeline of one group. All is by chunk.
#[derive(Default)]
pub(super) struct Plane {
    rows: Vec<Row>,
    /// What segments that pass right through the chunk take. The row leaves those out.
    passing: Vec<u32>,
    /// What is taken at any of its points.
    anywhere: Vec<u32>,
}

impl Plane {
    #[inline]
    pub fn at(&self, point: Point) -> u32 {
        let chunk = point as usize / CHUNK;
        self.rows.get(chunk).map_or(u32::MAX, |row| row.0[point as usize % CHUNK] | self.passing[chunk])
    }

    /// Those of `regs` that are free all through `span`.
    pub fn free(&self, mut regs: u32, span: Span) -> u32 {
        if span.is_empty() {
            return regs;
        }
        let Ends { first, last, head, tail } = Ends::of(span);
        let Some(last_row) = self.rows.get(last) else { return 0 };
        let (first_row, mut taken) = (&self.rows[first], self.passing[first] | self.passing[last]);
        for index in 0..CHUNK {
            taken |= first_row.0[index] & head[index] | last_row.0[index] & tail[index];
        }
        regs &= !taken;
        if last - first > 1 { self.free_in_chunks(regs, first + 1..last) } else { regs }
    }

    #[inline]
    fn free_in_chunks(&self, mut regs: u32, chunks: std::ops::Range<usize>) -> u32 {
        for some in self.anywhere[chunks].chunks(64) {
            if regs == 0 {
                break;
            }
            regs &= !union(some);
        }
        regs
    }

    /// Updates all but what is taken anywhere in the first and the last chunk, and gives those.
    #[inline(always)]
    fn update(&mut self, bit: u32, span: Span, change: impl Fn(u32, u32) -> u32) -> [usize; 2] {
        let Ends { first, last, head, tail } = Ends::of(span);
        for (chunk, window) in [(first, &head), (last, tail)] {
            for (word, inside) in self.rows[chunk].0.iter_mut().zip(window) {
                *word = change(*word, inside & bit);
            }
        }
        if last - first > 1 {
            let middle = self.passing[first + 1..last].iter_mut().zip(&mut self.anywhere[first + 1..last]);
            middle.for_each(|(passing, anywhere)| {
                (*passing, *anywhere) = (change(*passing, bit), change(*anywhere, bit))
            });
        }
        [first, last]
    }

    fn take(&mut self, bit: u32, span: Span) {
        for chunk in self.update(bit, span, |word, bit| word | bit) {
            self.anywhere[chunk] |= bit;
        }
    }

    fn release(&mut self, bit: u32, span: Span) {
        for chunk in self.update(bit, span, |word, bit| word & !bit) {
            self.anywhere[chunk] = union(&self.rows[chunk].0) | self.passing[chunk];
        }
    }
}

/// A group that the function has no use for is left out, and counts as taken everywhere.
#[derive(Default)]
pub(super) struct Timeline([Plane; GROUPS]);

impl Timeline {
    pub fn reset(&mut self, points: usize, wanted: RegSet, reservations: &[(Point, RegSet)]) {
        for (group, plane) in self.0.iter_mut().enumerate() {
            let chunks = if words(wanted)[group] == 0 { 0 } else { points.div_ceil(CHUNK) };
            refill(&mut plane.rows, chunks, Row::default());
            refill(&mut plane.passing, chunks, 0);
            refill(&mut plane.anywhere, chunks, 0);
            if chunks == 0 {
                continue;
            }
            for &(point, regs) in reservations {
                let (chunk, word) = (point as usize / CHUNK, words(regs)[group]);
                plane.rows[chunk].0[point as usize % CHUNK] |= word;
                plane.anywhere[chunk] |= word;
            }
        }
    }

    pub fn copy_from(&mut self, other: &Timeline) {
        for (plane, original) in self.0.iter_mut().zip(&other.0) {
            plane.rows.clone_from(&original.rows);
            plane.passing.clone_from(&original.passing);
            plane.anywhere.clone_from(&original.anywhere);
        }
    }

    #[inline]
    pub fn plane(&self, group: Group) -> &Plane {
        &self.0[group.0]
    }

    #[inline]
    pub fn at(&self, point: Point) -> RegSet {
        let [first, second, third, fourth] = &self.0;
        from_words([first.at(point), second.at(point), third.at(point), fourth.at(point)])
    }

    /// Those of `regs` that are free all through `span`.
    #[inline(always)]
    pub fn free(&self, regs: RegSet, span: Span) -> RegSet {
        let [first, second, third, fourth] = words(regs);
        let free = |group: usize, word: u32| if word == 0 { 0 } else { self.0[group].free(word, span) };
        from_words([free(0, first), free(1, second), free(2, third), free(3, fourth)])
    }

    #[inline]
    pub fn take(&mut self, reg: PhysReg, span: Span) {
        self.0[Group::of(reg).0].take(Group::bit(reg), span);
    }

    /// Undoes [`Self::take`] of the same span.
    pub fn release(&mut self, reg: PhysReg, span: Span) {
        self.0[Group::of(reg).0].release(Group::bit(reg), span);
    }
}
