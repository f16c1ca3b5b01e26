//! Live ranges: the parts of a web that get one register each. What no range with a register covers is in memory.

use std::hint::select_unpredictable;

use gisel_mir::analysis::refill;
use gisel_mir::{PhysReg, RegClass};

use super::coalesce::Coalescer;
use super::order::Order;
use super::program::{NONE, Point, Program, STEP, Span, Use, UseKind};

/// Added to every length, so that the weights of short ranges follow their uses and not chance distances.
const LENGTH_BIAS: f32 = 25.0 * STEP as f32;
/// A move from or to memory replaces a copy that may have been needed anyway.
const MOVE_COST: f32 = 0.75;
/// Computing a value again, against reloading it.
pub(super) const REMAT_COST: f32 = 0.4;
/// Above the weight of any range that can be split.
const UNSPILLABLE: f32 = 1e30;

/// What is left to try if a range finds no register.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    /// Splitting it into regions of blocks, which its ancestors have been through this many times.
    Region(u8),
    /// Cutting it, a run of uses in one block, where the registers run out.
    Run,
    /// Nothing: it covers one instruction.
    Operand,
}

#[derive(Clone, Copy)]
pub(super) struct Range {
    pub web: u32,
    /// In [`Ranges::segments`] and [`Ranges::uses`].
    pub segments: Span,
    pub uses: Span,
    pub length: u32,
    /// What having it in memory would cost, in all and for each point.
    pub cost: f32,
    pub weight: f32,
    pub reg: Option<PhysReg>,
    pub stage: Stage,
    /// How many more times it may evict others.
    pub evictions_left: u8,
    pub has_fixed_use: bool,
    /// A use would need no copy if it had a certain register.
    pub has_wishes: bool,
    pub stays_near: bool,
    pub is_wide: bool,
    /// Others took its place before assignment began.
    pub is_replaced: bool,
    pub class: RegClass,
}

#[derive(Default)]
pub(super) struct Ranges {
    pub list: Vec<Range>,
    pub segments: Vec<Span>,
    /// Indices of uses. Those of one range are in the order of their points.
    pub uses: Vec<u32>,
    /// By value, its web, and for a web the end of its uses so far.
    pub webs: Vec<u32>,
    cursors: Vec<u32>,
    order: Order,
    /// The ranges before this are whole webs.
    pub whole_count: usize,
}

/// What the use costs if its value is in memory.
#[inline]
pub(super) fn memory_cost(used: &Use, is_remat: bool) -> f32 {
    // By kind: a read, a write, a move from it, a move to it, and none.
    const SHARES: [[f32; 5]; 2] = [[1.0, 1.0, MOVE_COST, MOVE_COST, MOVE_COST], [REMAT_COST, 0.0, 0.0, 0.0, 0.0]];
    used.frequency * SHARES[usize::from(is_remat)][used.kind as usize]
}

impl Ranges {
    /// Makes a range of each web that has a use for a register.
    pub fn build(&mut self, program: &mut Program, coalescer: &Coalescer) {
        self.list.clear();
        self.segments.clear();
        self.webs.clear();
        self.webs.extend((0..program.values.len() as u32).map(|value| program.web_of(value)));
        self.sort_uses(program);
        let mut start = 0;
        for web in 0..program.values.len() {
            let uses = Span::new(std::mem::replace(&mut start, self.cursors[web]), self.cursors[web]);
            if self.webs[web] as usize != web {
                continue;
            }
            let root = &program.values[web];
            let indices = &mut self.uses[uses.range()];
            let is_needed = match root.source {
                Some(_) => indices.iter().any(|&index| program.uses[index as usize].kind == UseKind::Read),
                None => !indices.is_empty() || root.merged != NONE,
            };
            if is_needed {
                let point_of = |index: u32| program.uses[index as usize].point;
                if !indices.is_sorted_by_key(|&index| point_of(index)) {
                    self.order.clear();
                    indices.iter().for_each(|&index| self.order.add(point_of(index), index));
                    indices.iter_mut().zip(self.order.sorted()).for_each(|(place, (_, index))| *place = index);
                }
                let first = self.segments.len();
                match coalescer.segments(program, web as u32) {
                    &[only] => self.segments.push(only),
                    segments => self.segments.extend_from_slice(segments),
                }
                self.add(program, web as u32, Span::since(first, &self.segments), uses, Stage::Region(0));
            }
        }
        self.whole_count = self.list.len();
    }

    fn sort_uses(&mut self, program: &mut Program) {
        refill(&mut self.cursors, program.values.len(), 0);
        let (cursors, webs, values) = (&mut self.cursors[..], &self.webs[..], &program.values[..]);
        for used in &mut program.uses {
            let is_idle = (used.kind == UseKind::MoveTo) & !values[used.value as usize].is_read;
            used.kind = select_unpredictable(is_idle, UseKind::Void, used.kind);
            cursors[webs[used.value as usize] as usize] += u32::from(used.kind != UseKind::Void);
        }
        let mut total = 0;
        for cursor in cursors.iter_mut() {
            total += std::mem::replace(cursor, total);
        }
        // Void uses go to one place past the others.
        refill(&mut self.uses, total as usize + 1, 0);
        let sorted = &mut self.uses[..];
        for (used, index) in program.uses.iter().zip(0..) {
            let (cursor, counts) = (&mut cursors[webs[used.value as usize] as usize], used.kind != UseKind::Void);
            sorted[select_unpredictable(counts, *cursor, total) as usize] = index;
            *cursor += u32::from(counts);
        }
        self.uses.pop();
    }

    #[inline]
    pub fn add(&mut self, program: &Program, web: u32, segments: Span, uses: Span, stage: Stage) -> u32 {
        let root = &program.values[web as usize];
        let length: u32 = self.segments[segments.range()].iter().map(|segment| segment.len()).sum();
        let (mut cost, mut has_fixed_use, mut has_partner, mut stays_near) = (0.0, false, false, false);
        for &index in &self.uses[uses.range()] {
            let used = &program.uses[index as usize];
            cost += memory_cost(used, root.source.is_some());
            has_fixed_use |= used.fixed.is_some();
            has_partner |= used.partner != NONE;
            stays_near |= used.stays_near;
        }
        // An operand that is both read and written may push aside one that is only read.
        let weight =
            if stage == Stage::Operand { UNSPILLABLE * length as f32 } else { cost / (length as f32 + LENGTH_BIAS) };
        self.list.push(Range {
            web,
            segments,
            uses,
            length,
            cost,
            weight,
            reg: None,
            stage,
            evictions_left: 2,
            has_fixed_use,
            has_wishes: has_fixed_use | has_partner,
            stays_near,
            is_replaced: false,
            is_wide: root.web_bytes > 8,
            class: root.shape.class,
        });
        self.list.len() as u32 - 1
    }

    /// Adds a range of one segment.
    pub fn add_local(&mut self, program: &Program, web: u32, segment: Span, uses: Span, stage: Stage) -> u32 {
        self.segments.push(segment);
        self.add(program, web, Span::since(self.segments.len() - 1, &self.segments), uses, stage)
    }

    #[inline]
    pub fn segments_of(&self, range: &Range) -> &[Span] {
        &self.segments[range.segments.range()]
    }

    #[inline]
    pub fn uses_in<'a>(&'a self, program: &'a Program, uses: Span) -> impl DoubleEndedIterator<Item = &'a Use> {
        self.uses[uses.range()].iter().map(|&index| &program.uses[index as usize])
    }

    /// The use at a position in [`Self::uses`].
    #[inline]
    pub fn use_at<'a>(&self, program: &'a Program, position: u32) -> &'a Use {
        &program.uses[self.uses[position as usize] as usize]
    }

    /// Takes those before `limit` off the front of `uses`.
    #[inline]
    pub fn take_before(&self, program: &Program, uses: &mut Span, limit: Point) -> Span {
        let start = uses.start;
        while !uses.is_empty() && self.use_at(program, uses.start).point < limit {
            uses.start += 1;
        }
        Span::new(start, uses.start)
    }
}
