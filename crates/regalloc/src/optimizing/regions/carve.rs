//! Makes the ranges for a chosen region and for the rest.
//!
//! In a block on the border, the region reaches inward as far as the uses that its register is free for. Each
//! connected part on either side becomes a range of its own.

use super::bundles::DisjointSets;
use super::{BlockSegment, GENERATIONS, Goal};
use crate::optimizing::assign::Assigner;
use crate::optimizing::program::{GAP, NONE, Point, READ, STEP, Span, Use, gap_of, push_segment};
use crate::optimizing::ranges::{Range, Stage};
use gisel_mir::RegSet;
use gisel_mir::analysis::refill;

/// The first place for a move after a use.
#[inline]
pub(super) fn boundary_after(used: &Use) -> Point {
    if used.needs_register() { gap_of(used.point) + STEP } else { used.point + 1 }
}

/// The last place for a move before a use.
#[inline]
pub(super) fn boundary_before(used: &Use) -> Point {
    gap_of(used.point) + if used.needs_register() { READ } else { GAP }
}

#[derive(Clone, Copy)]
struct Fragment {
    /// A node that it touches. With none it is a part of its own.
    node: u32,
    /// The next fragment of its part.
    next: u32,
    points: Span,
    uses: Span,
    is_inside: bool,
}

#[derive(Default)]
pub(super) struct Carver {
    fragments: Vec<Fragment>,
    parts: DisjointSets,
    /// By the node that stands for a part, its first fragment and whether any has a use.
    heads: Vec<(u32, bool)>,
}

impl Carver {
    pub fn carve(
        &mut self,
        assigner: &mut Assigner,
        range: &Range,
        block_segments: &[BlockSegment],
        region: &[bool],
        goal: Goal,
        generation: u8,
    ) {
        self.fragments.clear();
        self.parts.reset(region.len());
        let is_inside = |node: u32| region.get(node as usize).copied().unwrap_or(false);
        for in_block in block_segments {
            let Span { start, end } = in_block.points;
            let reach = Reach { assigner, range, goal, in_block };
            let (enters, leaves) = (is_inside(in_block.entry), is_inside(in_block.exit));
            let is_whole = enters
                && leaves
                && if in_block.is_used { reach.allows(in_block.points) } else { in_block.leading.allows(goal) };
            if is_whole || !enters && !leaves {
                self.add([in_block.entry, in_block.exit], in_block.points, in_block.uses, is_whole);
                continue;
            }
            let head_end = if enters { reach.inward_from_entry() } else { start };
            let tail_start = if leaves { reach.inward_from_exit(head_end) } else { end };
            let mut rest = in_block.uses;
            for (from, to, is_inside) in
                [(start, head_end, true), (head_end, tail_start, false), (tail_start, end, true)]
            {
                if from < to {
                    let entry = if from == start { in_block.entry } else { NONE };
                    let exit = if to == end { in_block.exit } else { NONE };
                    let uses = assigner.ranges.take_before(assigner.program, &mut rest, to);
                    self.add([entry, exit], Span::new(from, to), uses, is_inside);
                }
            }
        }
        let parts = self.parts.flatten();
        refill(&mut self.heads, region.len(), (NONE, false));
        for (index, fragment) in self.fragments.iter_mut().enumerate().rev() {
            if let Some(&part) = parts.get(fragment.node as usize) {
                let head = &mut self.heads[part as usize];
                (fragment.next, *head) = (head.0, (index as u32, head.1 | !fragment.uses.is_empty()));
            }
        }
        let connected = self.heads.iter().filter(|head| head.1).map(|head| &self.fragments[head.0 as usize]);
        let lone = self.fragments.iter().filter(|fragment| fragment.node == NONE && !fragment.uses.is_empty());
        for first in connected.chain(lone) {
            add_part(assigner, range, first, &self.fragments, goal, generation);
        }
    }

    #[inline]
    fn add(&mut self, [entry, exit]: [u32; 2], points: Span, uses: Span, is_inside: bool) {
        if entry != NONE && exit != NONE {
            self.parts.join(entry, exit);
        }
        self.fragments.push(Fragment { node: entry.min(exit), next: NONE, points, uses, is_inside });
    }
}

fn add_part(assigner: &mut Assigner, range: &Range, first: &Fragment, all: &[Fragment], goal: Goal, generation: u8) {
    let ranges = &mut *assigner.ranges;
    let (first_segment, first_use) = (ranges.segments.len(), ranges.uses.len());
    for fragment in std::iter::successors(Some(first), |fragment| all.get(fragment.next as usize)) {
        push_segment(&mut ranges.segments, first_segment, fragment.points);
        if !fragment.uses.is_empty() {
            ranges.uses.extend_from_within(fragment.uses.range());
        }
    }
    let (segments, uses) = (Span::since(first_segment, &ranges.segments), Span::since(first_use, &ranges.uses));
    let stage = Stage::Region(if first.is_inside { generation } else { GENERATIONS });
    let id = ranges.add(assigner.program, range.web, segments, uses, stage);
    match goal {
        Goal::Register(reg) if first.is_inside => assigner.assign(id, reg),
        _ if first.is_inside => assigner.queues.next.push(id),
        _ => assigner.postpone(id),
    }
}

/// How far the region gets into one segment.
struct Reach<'a, 'b> {
    assigner: &'a Assigner<'b>,
    range: &'a Range,
    goal: Goal,
    in_block: &'a BlockSegment,
}

impl Reach<'_, '_> {
    fn allows(&self, span: Span) -> bool {
        let assigner = self.assigner;
        match self.goal {
            Goal::Register(reg) => {
                !assigner.free_in(&assigner.occupancy.taken, self.range, RegSet::single(reg), span).is_empty()
            }
            Goal::Core { avoids_calls } => !avoids_calls || assigner.program.calls_in(span).is_empty(),
        }
    }

    fn uses(&self) -> impl DoubleEndedIterator<Item = &Use> {
        self.assigner.ranges.uses_in(self.assigner.program, self.in_block.uses)
    }

    /// Where the part that starts at the entry ends. The terminators' inputs belong with the exit.
    fn inward_from_entry(&self) -> Point {
        let Span { start, end } = self.in_block.points;
        let limit = if self.in_block.exit == NONE { end } else { end - 2 };
        let mut reached = start + 1;
        for used in self.uses() {
            let next = boundary_after(used).min(end);
            if next > limit || next > reached && !self.allows(Span::new(reached - 1, next)) {
                break;
            }
            reached = reached.max(next);
        }
        reached
    }

    /// Where the part that ends at the exit starts, which is not before `limit`.
    fn inward_from_exit(&self, limit: Point) -> Point {
        let Span { start, end } = self.in_block.points;
        let limit = if self.in_block.entry == NONE { limit } else { limit.max(start + 1) };
        let mut reached = end - 2;
        for used in self.uses().rev() {
            let next = boundary_before(used).max(start);
            if next < limit || next < reached && !self.allows(Span::new(next, reached + 1)) {
                break;
            }
            reached = reached.min(next);
        }
        reached
    }
}
