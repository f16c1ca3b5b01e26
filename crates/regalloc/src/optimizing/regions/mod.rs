//! Splits a range that spans blocks into the region where a register pays, and the rest.
//!
//! The bundles that the range touches are the nodes of a graph, and the blocks that it passes through are the links.
//! For a given register, a minimum cut places the stores and reloads where they run least. If no free register helps
//! much, the range is instead cut down to its hot core, which is then heavy enough to evict others.

mod bundles;
mod carve;
mod elimination;
mod goals;
mod min_cut;

use gisel_mir::PhysReg;
use gisel_mir::analysis::refill;

use super::assign::Assigner;
use super::program::{NONE, Span};
use super::ranges::{REMAT_COST, Range, memory_cost};
use super::timeline::Group;
use bundles::{BlockEnds, Bundles};
use carve::Carver;
use elimination::Graph;
use goals::{CANDIDATES, Demands, FIRST_CORE, Goal, Part, Room};

/// How often a range, and then the region that it keeps, is split. What is left outside is not split again.
const GENERATIONS: u8 = 2;
/// What holding a register costs others, for each point of a block that has none free.
const CROWDING_COST: f32 = 0.01;
/// A core has yet to win a register, so it must promise this much more than a free one gives.
const CORE_MARGIN: f32 = 1.25;
/// Saving and restoring one more register, against the entry's frequency.
const CALLEE_SAVE_COST: f32 = 0.5;
/// A range that spans more blocks than this for each use stays in memory between them. It may span twice as many if
/// its uses run often, and any number if they also run at least this share as often as the busiest block.
const BLOCKS_PER_USE: u32 = 6;
const OFTEN: f32 = 8.0;
const BUSY_SHARE: f32 = 0.25;
/// What each node of a region costs, for each run of its block. It only makes the smaller of equal regions win.
const NODE_COST: f32 = 2e-5;

/// The part of a range's segment that lies in one block.
#[derive(Clone, Copy)]
struct BlockSegment {
    points: Span,
    uses: Span,
    /// The nodes at its ends, if it reaches those of the block.
    entry: u32,
    exit: u32,
    frequency: f32,
    /// Whether it has uses other than moves at the ends of the block.
    is_used: bool,
    /// From the entry through the first use, and from the last use to the exit. With no use, both are all of it.
    leading: Part,
    trailing: Part,
    /// What the first use gains from a register.
    first_gain: f32,
}

#[derive(Clone, Copy)]
struct Node {
    bundle: u32,
    /// The registers that are free at each of its ends of blocks.
    free: Part,
    /// What the moves at those ends gain from a register.
    gain: f32,
}

#[derive(Default)]
pub(super) struct Regions {
    bundles: Bundles,
    /// The frequency of the function's busiest block.
    hottest: f32,
    /// By bundle, its node for the current range.
    node_numbers: Vec<u32>,
    nodes: Vec<Node>,
    block_segments: Vec<BlockSegment>,
    /// What a reload and a store cost the current range.
    reload: f32,
    store: f32,
    group: Group,
    crosses_calls: bool,
    graph: Graph,
    /// By node, the best region so far, and one that may take its place.
    region: Vec<bool>,
    core: Vec<bool>,
    carver: Carver,
}

impl Regions {
    /// Most functions split nothing, so the tables wait for the first split.
    pub fn start_function(&mut self) {
        self.bundles.blocks.clear();
    }

    fn make_tables(&mut self, assigner: &Assigner) {
        let count = self.bundles.compute(assigner.cfg, assigner.program);
        refill(&mut self.node_numbers, count, NONE);
        self.nodes.clear();
        self.hottest = self.bundles.blocks.iter().map(|block| block.frequency).fold(0.0, f32::max);
    }

    /// Replaces `range` by smaller ones, unless it is best in memory between all its blocks.
    pub fn split(&mut self, assigner: &mut Assigner, range: &Range, generation: u8) -> bool {
        if generation >= GENERATIONS || range.uses.is_empty() {
            return false;
        }
        if self.bundles.blocks.is_empty() {
            self.make_tables(assigner);
        }
        if self.is_too_sparse(assigner, range) {
            return false;
        }
        self.gather(assigner, range);
        if self.nodes.is_empty() {
            return false;
        }
        let candidates = self.candidates(assigner, range);
        self.build_graph(&Demands::new(candidates));
        let mut best = (0.0, None);
        for (index, reg) in candidates.into_iter().flatten().enumerate() {
            let saving = if assigner.paid_for.contains(reg) { 0.0 } else { CALLEE_SAVE_COST };
            if let Some(gain) = self.graph.gain_above(index, best.0 + saving) {
                best = (gain - saving, Some(Goal::Register(reg)));
                self.graph.region(index, &mut self.region);
            }
        }
        for avoids_calls in [false, true].into_iter().skip(generation.into()) {
            let index = FIRST_CORE + usize::from(avoids_calls);
            if avoids_calls && !self.crosses_calls || self.graph.gain_above(index, best.0 * CORE_MARGIN).is_none() {
                continue;
            }
            self.graph.region(index, &mut self.core);
            if avoids_calls || self.is_core_smaller(range) {
                best.1 = Some(Goal::Core { avoids_calls });
                std::mem::swap(&mut self.region, &mut self.core);
                break;
            }
        }
        let Some(goal) = best.1 else { return false };
        self.carver.carve(assigner, range, &self.block_segments, &self.region, goal, generation + 1);
        true
    }

    /// Splitting takes time by a range's blocks, and gains by its uses.
    fn is_too_sparse(&self, assigner: &Assigner, range: &Range) -> bool {
        let rank = |point| assigner.program.step(point).rank;
        let segments = assigner.ranges.segments_of(range).iter();
        let blocks: u32 = segments.map(|segment| rank(segment.end - 1) - rank(segment.start) + 1).sum();
        let allowed = BLOCKS_PER_USE * (range.uses.len() + 2);
        match range.cost >= OFTEN {
            true => blocks > 2 * allowed && range.cost < self.hottest * BUSY_SHARE,
            false => blocks > allowed,
        }
    }

    fn gather(&mut self, assigner: &Assigner, range: &Range) {
        let (program, ranges) = (&*assigner.program, &*assigner.ranges);
        self.nodes.drain(..).for_each(|node| self.node_numbers[node.bundle as usize] = NONE);
        self.block_segments.clear();
        self.weigh_stores(assigner, range);
        self.crosses_calls = false;
        let usable = assigner.usable_by(range);
        self.group = usable.first().map(Group::of).unwrap_or_default();
        let across_calls = if range.is_wide { usable - assigner.file.half_preserved } else { usable };
        let room = Room {
            taken: assigner.occupancy.taken.plane(self.group),
            usable: self.group.word(usable),
            usable_across_calls: self.group.word(across_calls),
        };
        let point_of_first = |uses: Span| if uses.is_empty() { NONE } else { ranges.use_at(program, uses.start).point };
        let (mut rest, mut next_use) = (range.uses, point_of_first(range.uses));
        for segment in ranges.segments_of(range) {
            for rank in program.step(segment.start).rank..program.step(segment.end - 1).rank + 1 {
                let block = self.bundles.blocks[rank as usize];
                let points = Span::new(segment.start.max(block.points.start), segment.end.min(block.points.end));
                if (next_use >= points.end) & (points == block.points) {
                    self.add_passage(&room, &block, Span::new(rest.start, rest.start));
                } else {
                    let uses = ranges.take_before(program, &mut rest, points.end);
                    next_use = point_of_first(rest);
                    self.add_segment(assigner, range, &room, &block, points, uses);
                }
            }
        }
    }

    /// A value that is seldom defined is stored there once, and then leaves a register almost for nothing.
    fn weigh_stores(&mut self, assigner: &Assigner, range: &Range) {
        let program = &*assigner.program;
        if program.values[range.web as usize].source.is_some() {
            (self.reload, self.store) = (REMAT_COST, 0.0);
        } else {
            let definitions = assigner.ranges.uses_in(program, range.uses).filter(|used| used.is_definition());
            let written: f32 = definitions.map(|used| used.frequency).sum();
            (self.reload, self.store) = (1.0, (3.0 * written / range.cost).clamp(0.05, 1.0));
        }
    }

    /// A block that the range only passes through, as most are.
    #[inline]
    fn add_passage(&mut self, room: &Room, block: &BlockEnds, uses: Span) {
        let BlockEnds { points, frequency, has_call, .. } = *block;
        let whole = room.part(points, has_call);
        let entry = self.touch(block.entering, frequency, room.at_entry(block), 0.0);
        let exit = self.touch(block.leaving, frequency, room.at_exit(block), 0.0);
        self.crosses_calls |= has_call;
        self.block_segments.push(BlockSegment {
            points,
            uses,
            entry,
            exit,
            frequency,
            is_used: false,
            leading: whole,
            trailing: whole,
            first_gain: 0.0,
        });
    }

    #[inline]
    fn add_segment(
        &mut self,
        assigner: &Assigner,
        range: &Range,
        room: &Room,
        block: &BlockEnds,
        points: Span,
        uses: Span,
    ) {
        let (program, ranges, frequency) = (&*assigner.program, &*assigner.ranges, block.frequency);
        let is_remat = program.values[range.web as usize].source.is_some();
        let part = |span: Span| room.part(span, !program.calls_in(span).is_empty());
        let gain = |uses: Span| ranges.uses_in(program, uses).map(|used| memory_cost(used, is_remat)).sum::<f32>();
        let mut at_exit = uses;
        let at_entry = ranges.take_before(program, &mut at_exit, block.points.start + 1);
        let inside = ranges.take_before(program, &mut at_exit, block.points.end - 1);
        let (mut entry, mut exit) = (NONE, NONE);
        if points.start == block.points.start {
            entry = self.touch(block.entering, frequency, room.at_entry(block), gain(at_entry));
        }
        if points.end == block.points.end {
            exit = self.touch(block.leaving, frequency, room.at_exit(block), gain(at_exit));
        }
        let (mut leading, mut trailing, mut first_gain) = (Part::default(), Part::default(), 0.0);
        if inside.is_empty() {
            leading = part(points);
            trailing = leading;
        } else {
            let (first, last) = (ranges.use_at(program, inside.start), ranges.use_at(program, inside.end - 1));
            if entry != NONE {
                leading = part(Span::new(points.start, carve::boundary_after(first).min(points.end)));
                first_gain = memory_cost(first, is_remat);
            }
            if exit != NONE {
                trailing = part(Span::new(carve::boundary_before(last).max(points.start), points.end));
            }
        }
        let is_used = !inside.is_empty();
        self.crosses_calls |= leading.has_call | trailing.has_call;
        self.block_segments.push(BlockSegment {
            points,
            uses,
            entry,
            exit,
            frequency,
            is_used,
            leading,
            trailing,
            first_gain,
        });
    }

    #[inline]
    fn touch(&mut self, bundle: u32, frequency: f32, end: Part, gain: f32) -> u32 {
        let number = &mut self.node_numbers[bundle as usize];
        if *number == NONE {
            *number = self.nodes.len() as u32;
            self.nodes.push(Node { bundle, free: end, gain: -NODE_COST * frequency });
        }
        let node = &mut self.nodes[*number as usize];
        node.free = Part { free: node.free.free & end.free, has_call: node.free.has_call | end.has_call };
        node.gain += gain;
        *number
    }

    /// The registers that are least in the way, above all next to uses. Those that score the same count as one.
    fn candidates(&self, assigner: &Assigner, range: &Range) -> [Option<PhysReg>; CANDIDATES] {
        let mut scores = [0f32; u32::BITS as usize];
        let mut useful = 0;
        let mut credit = |regs: u32, amount: f32| {
            for (index, score) in scores.iter_mut().enumerate() {
                *score += f32::from_bits(amount.to_bits() & u32::from(regs & 1 << index != 0).wrapping_neg());
            }
        };
        for segment in &self.block_segments {
            if segment.is_used {
                credit(segment.leading.free, segment.frequency);
                credit(segment.trailing.free, segment.frequency * 0.5);
                useful |= segment.leading.free | segment.trailing.free;
            } else if segment.leading.free != 0 {
                credit(segment.leading.free, segment.frequency * 0.1);
            }
        }
        self.nodes.iter().for_each(|node| useful |= if node.gain > 0.0 { node.free.free } else { 0 });
        let paid_for = self.group.word(assigner.paid_for);
        // Scores are not negative, so their sign bit is spare.
        let keys: [u32; u32::BITS as usize] =
            std::array::from_fn(|index| scores[index].to_bits() | (paid_for >> index) << 31);
        std::array::from_fn(|_| {
            let (mut top, mut equals, mut rest) = (0, 0, useful);
            while rest != 0 {
                let (key, bit) = (keys[rest.trailing_zeros() as usize], rest & rest.wrapping_neg());
                equals = if key > top { 0 } else { equals } | if key >= top { bit } else { 0 };
                (top, rest) = (top.max(key), rest ^ bit);
            }
            useful &= !equals;
            assigner.favourite(range, self.group.set(equals))
        })
    }

    fn build_graph(&mut self, demands: &Demands) {
        let graph = &mut self.graph;
        graph.reset(self.nodes.iter().map(|node| demands.cost(node.free, -node.gain, f32::INFINITY)));
        for segment in &self.block_segments {
            let &BlockSegment { entry, exit, frequency, leading, trailing, .. } = segment;
            let (reload, store) = (self.reload * frequency, self.store * frequency);
            if segment.is_used {
                if entry != NONE {
                    graph.charge(entry, demands.cost(leading, -segment.first_gain, store));
                }
                if exit != NONE {
                    graph.charge(exit, demands.cost(trailing, -store, reload));
                }
            } else if entry != NONE && exit != NONE {
                // Where no register is free, only a core is allowed.
                let crowding = CROWDING_COST * frequency * (segment.points.len() * u32::from(leading.free == 0)) as f32;
                graph.charge(entry, demands.cost(leading, 0.0, store));
                graph.charge(exit, demands.cost(leading, crowding, reload));
                graph.link([entry, exit], [demands.cost(leading, store, 0.0), demands.cost(leading, reload, 0.0)]);
            }
        }
        graph.reduce();
    }

    /// Whether the core stands a better chance than the whole range did.
    fn is_core_smaller(&self, range: &Range) -> bool {
        let is_inside = |node: u32| self.core.get(node as usize).copied().unwrap_or(true);
        let kept = |segment: &BlockSegment| u32::from(is_inside(segment.entry) & is_inside(segment.exit));
        let length: u32 = self.block_segments.iter().map(|segment| segment.points.len() * kept(segment)).sum();
        length < range.length - range.length / 4
    }
}
