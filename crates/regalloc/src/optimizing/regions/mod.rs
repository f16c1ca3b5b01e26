//! Splits a range that spans blocks into the region where a register pays, and the rest.
//!
//! The bundles that the range touches are the nodes of a graph, and the blocks that it passes through are the links.
//! For a given register, a minimum cut places the stores and reloads where they run least. If no free register helps
//! much, the range is instead cut down to its hot core, which is then heavy enough to evict others.

mod bundles;
mod carve;
mod min_cut;

use gisel_mir::analysis::{Cfg, refill};
use gisel_mir::{PhysReg, RegSet};

use super::assign::Assigner;
use super::program::{BlockData, NONE, Program, Span};
use super::ranges::{REMAT_COST, Range, memory_cost};
use bundles::Bundles;
use carve::Carver;
use min_cut::MinCut;

/// How many of the most promising registers get a cut computed.
const CANDIDATES: usize = 3;
/// How often the parts of a range are split into regions again.
const GENERATIONS: u8 = 4;
/// What holding a register costs others, for each point of a block that has none free.
const CROWDING_COST: f32 = 0.01;
/// A core has yet to win a register, so it must promise this much more than a free one gives.
const CORE_MARGIN: f32 = 1.25;
/// Saving and restoring one more register, against the entry's frequency.
const CALLEE_SAVE_COST: f32 = 0.5;
/// A range that spans more blocks than this for each use stays in memory between them, unless it is busy: its uses
/// run this often, and at least this share as often as the busiest block.
const BLOCKS_PER_USE: u32 = 12;
const LEAST_BUSY_COST: f32 = 8.0;
const BUSY_SHARE: f32 = 0.25;

/// What a region is made for.
#[derive(Clone, Copy, PartialEq)]
enum Goal {
    Register(PhysReg),
    Core { avoids_calls: bool },
}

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

#[derive(Clone, Copy, Default)]
struct Part {
    free: RegSet,
    has_call: bool,
}

impl Part {
    #[inline]
    fn allows(self, goal: Goal) -> bool {
        match goal {
            Goal::Register(reg) => self.free.contains(reg),
            Goal::Core { avoids_calls } => !(avoids_calls && self.has_call),
        }
    }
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
    cut: MinCut,
    /// By node, the best region so far.
    region: Vec<bool>,
    carver: Carver,
}

impl Regions {
    pub fn start_function(&mut self, cfg: &Cfg, program: &Program) {
        let count = self.bundles.compute(cfg, program);
        refill(&mut self.node_numbers, count, NONE);
        self.nodes.clear();
        self.hottest = program.blocks.iter().map(|block| block.frequency).fold(0.0, f32::max);
    }

    /// Replaces `range` by smaller ones, unless it is best in memory between all its blocks.
    pub fn split(&mut self, assigner: &mut Assigner, range: &Range, generation: u8) -> bool {
        if generation >= GENERATIONS || range.uses.is_empty() {
            return false;
        }
        if self.is_too_sparse(assigner, range) {
            return false;
        }
        self.gather(assigner, range);
        if self.nodes.is_empty() {
            return false;
        }
        let mut best = (0.0, None);
        for reg in self.candidates(assigner, range).into_iter().flatten() {
            let saving = if assigner.paid_for.contains(reg) { 0.0 } else { CALLEE_SAVE_COST };
            let gain = self.solve(Goal::Register(reg)) - saving;
            if gain > best.0 {
                best = (gain, Some(Goal::Register(reg)));
                self.keep_region();
            }
        }
        let crosses_calls =
            self.block_segments.iter().any(|segment| segment.leading.has_call || segment.trailing.has_call);
        for avoids_calls in [false, true].into_iter().skip(generation.into()) {
            let goal = Goal::Core { avoids_calls };
            if (crosses_calls || !avoids_calls)
                && self.solve(goal) > best.0 * CORE_MARGIN
                && self.is_smaller(goal, range)
            {
                best.1 = Some(goal);
                self.keep_region();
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
        let is_busy = range.cost >= LEAST_BUSY_COST.max(self.hottest * BUSY_SHARE);
        blocks > BLOCKS_PER_USE * (range.uses.len() + 2) && !is_busy
    }

    fn gather(&mut self, assigner: &Assigner, range: &Range) {
        let (program, ranges) = (&*assigner.program, &*assigner.ranges);
        self.nodes.drain(..).for_each(|node| self.node_numbers[node.bundle as usize] = NONE);
        self.block_segments.clear();
        self.weigh_stores(assigner, range);
        let (mut rest, usable) = (range.uses, assigner.usable_by(range));
        for segment in ranges.segments_of(range) {
            for rank in program.step(segment.start).rank..=program.step(segment.end - 1).rank {
                let block = program.blocks[rank as usize].points;
                let points = Span::new(segment.start.max(block.start), segment.end.min(block.end));
                let uses = ranges.take_before(program, &mut rest, points.end);
                match uses.is_empty() && points == block {
                    true => self.add_passage(assigner, range, usable, rank, uses),
                    false => self.add_segment(assigner, range, rank, points, uses),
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
    fn add_passage(&mut self, assigner: &Assigner, range: &Range, usable: RegSet, rank: u32, uses: Span) {
        let (program, taken) = (&*assigner.program, &assigner.occupancy.taken);
        let BlockData { points, frequency, .. } = program.blocks[rank as usize];
        let whole = Part {
            free: assigner.free_in(taken, range, usable, points),
            has_call: !program.calls_in(points).is_empty(),
        };
        let last = Span::new(points.end - 2, points.end);
        let at_exit = match whole.has_call && !program.calls_in(last).is_empty() {
            true => Part { free: assigner.free_in(taken, range, usable, last), has_call: true },
            false => Part { free: usable - taken.at(last.start) - taken.at(last.start + 1), has_call: false },
        };
        let (entering, leaving) = (self.bundles.entering(rank), self.bundles.leaving(rank));
        let entry = self.touch(entering, Part { free: usable - taken.at(points.start), has_call: false }, 0.0);
        let exit = self.touch(leaving, at_exit, 0.0);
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
    fn add_segment(&mut self, assigner: &Assigner, range: &Range, rank: u32, points: Span, uses: Span) {
        let (program, ranges) = (&*assigner.program, &*assigner.ranges);
        let BlockData { points: block, frequency, .. } = program.blocks[rank as usize];
        let is_remat = program.values[range.web as usize].source.is_some();
        let part = |span: Span| Part {
            free: assigner.free_in(&assigner.occupancy.taken, range, assigner.usable_by(range), span),
            has_call: !program.calls_in(span).is_empty(),
        };
        let gain = |uses: Span| ranges.uses_in(program, uses).map(|used| memory_cost(used, is_remat)).sum::<f32>();
        let mut at_exit = uses;
        let at_entry = ranges.take_before(program, &mut at_exit, block.start + 1);
        let inside = ranges.take_before(program, &mut at_exit, block.end - 1);
        let (mut entry, mut exit) = (NONE, NONE);
        if points.start == block.start {
            let bundle = self.bundles.entering(rank);
            entry = self.touch(bundle, part(Span::new(block.start, block.start + 1)), gain(at_entry));
        }
        if points.end == block.end {
            let bundle = self.bundles.leaving(rank);
            exit = self.touch(bundle, part(Span::new(block.end - 2, block.end)), gain(at_exit));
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
    fn touch(&mut self, bundle: u32, end: Part, gain: f32) -> u32 {
        let number = &mut self.node_numbers[bundle as usize];
        if *number == NONE {
            *number = self.nodes.len() as u32;
            self.nodes.push(Node { bundle, free: end, gain: 0.0 });
        }
        let node = &mut self.nodes[*number as usize];
        node.free = Part { free: node.free.free & end.free, has_call: node.free.has_call || end.has_call };
        node.gain += gain;
        *number
    }

    /// The registers that are least in the way, above all next to uses. Those that score the same count as one.
    fn candidates(&self, assigner: &Assigner, range: &Range) -> [Option<PhysReg>; CANDIDATES] {
        let mut scores = [0f32; RegSet::CAPACITY];
        let mut useful = RegSet::EMPTY;
        let mut credit = |regs: RegSet, amount: f32| regs.iter().for_each(|reg| scores[reg.index()] += amount);
        for segment in self.block_segments.iter().filter(|segment| segment.is_used) {
            credit(segment.leading.free, segment.frequency);
            credit(segment.trailing.free, segment.frequency * 0.5);
            useful |= segment.leading.free | segment.trailing.free;
        }
        self.nodes.iter().filter(|node| node.gain > 0.0).for_each(|node| useful |= node.free.free);
        for segment in self.block_segments.iter().filter(|segment| !segment.is_used) {
            credit(segment.leading.free & useful, segment.frequency * 0.1);
        }
        std::array::from_fn(|_| {
            let key = |reg: PhysReg| (assigner.paid_for.contains(reg), scores[reg.index()].to_bits());
            let top = useful.iter().map(key).max()?;
            let equals = useful.iter().filter(|&reg| key(reg) == top).collect::<RegSet>();
            useful = useful - equals;
            assigner.favourite(range, equals)
        })
    }

    /// Leaves the best region for `goal` in the cut, and gives its gain.
    fn solve(&mut self, goal: Goal) -> f32 {
        let cut = &mut self.cut;
        cut.reset(self.nodes.len());
        for (number, node) in (0..).zip(&self.nodes) {
            cut.charge(number, if node.free.allows(goal) { -node.gain } else { f32::INFINITY });
        }
        for segment in &self.block_segments {
            let &BlockSegment { entry, exit, frequency, .. } = segment;
            let (reload, store) = (self.reload * frequency, self.store * frequency);
            if segment.is_used {
                if entry != NONE {
                    cut.charge(entry, if segment.leading.allows(goal) { -segment.first_gain } else { store });
                }
                if exit != NONE {
                    cut.charge(exit, if segment.trailing.allows(goal) { -store } else { reload });
                }
            } else if entry != NONE && exit != NONE {
                if !segment.leading.allows(goal) {
                    cut.charge(entry, store);
                    cut.charge(exit, reload);
                    continue;
                }
                cut.link(entry, exit, reload, store);
                if segment.leading.free.is_empty() && matches!(goal, Goal::Core { .. }) {
                    cut.charge(exit, CROWDING_COST * frequency * segment.points.len() as f32);
                }
            }
        }
        cut.solve()
    }

    fn keep_region(&mut self) {
        self.region.clear();
        self.region.extend((0..self.nodes.len() as u32).map(|node| self.cut.is_in_register(node)));
    }

    /// Whether the core in the cut stands a better chance than the whole range did.
    fn is_smaller(&self, goal: Goal, range: &Range) -> bool {
        let is_inside = |node: u32| node == NONE || self.cut.is_in_register(node);
        let kept = self.block_segments.iter().filter(|segment| is_inside(segment.entry) && is_inside(segment.exit));
        let length: u32 = kept.map(|segment| segment.points.len()).sum();
        goal == Goal::Core { avoids_calls: true } || length < range.length - range.length / 4
    }
}
