//! Where each value is live, found by walking up from its uses to its definition.
//!
//! A value that is live anywhere in a loop that does not define it is live in all of the loop. Loops are in one
//! piece, so that is one segment and one step of the walk, however large the loop.
//!
//! Many values that are each live in many blocks would take quadratic time, so the walks have a budget. A value that
//! exceeds it counts as live from its definition to the last place where it could be, which costs only registers.

use gisel_mir::analysis::{ControlFlow, Loop, refill};

use super::order::Order;
use super::program::{NONE, Point, Program, Span, Value, push_segment};

/// The edges that all walks together may follow for each block, and that any walk may follow for each use.
const EDGES_PER_BLOCK: usize = 128;
const EDGES_PER_USE: usize = 32;

/// What a walk needs of a block, in one place.
#[derive(Clone, Copy)]
struct Node {
    points: Span,
    /// In [`Liveness::predecessors`].
    predecessors: Span,
    innermost: Option<Loop>,
    /// The last value found live at its start and at its end.
    live_in: u32,
    live_out: u32,
}

#[derive(Default)]
pub(super) struct Liveness {
    /// By rank.
    nodes: Vec<Node>,
    predecessors: Vec<u32>,
    /// The ranks of blocks, each with a point until which the value is live from its start.
    stack: Vec<(u32, Point)>,
    /// The starts and the ends of segments.
    found: Order,
    edges_left: usize,
    /// By rank, the end of the cycles that the block is in, or that overlap those. Empty until the budget runs out.
    cycle_ends: Vec<Point>,
}

impl Liveness {
    pub fn run(&mut self, flow: &ControlFlow, program: &mut Program) {
        self.nodes.clear();
        self.predecessors.clear();
        self.nodes.extend(program.blocks.iter().map(|data| {
            let first = self.predecessors.len();
            self.predecessors.extend(flow.cfg.predecessors(data.block).iter().map(|from| program.ranks[from.index()]));
            let (predecessors, innermost) = (Span::since(first, &self.predecessors), flow.loops.innermost(data.block));
            Node { points: data.points, predecessors, innermost, live_in: NONE, live_out: NONE }
        }));
        program.segments.clear();
        self.cycle_ends.clear();
        self.edges_left = EDGES_PER_BLOCK * program.blocks.len();
        for value in 0..program.values.len() {
            let first = program.segments.len();
            let Value { local, far_uses, .. } = program.values[value];
            program.segments.push(local);
            if far_uses != NONE {
                self.explore(flow, program, value as u32);
                for (start, end) in self.found.sorted() {
                    push_segment(&mut program.segments, first, Span::new(start, end));
                }
            }
            program.values[value].segments = Span::since(first, &program.segments);
        }
    }

    pub fn predecessor_count(&self, rank: u32) -> u32 {
        self.nodes[rank as usize].predecessors.len()
    }

    fn explore(&mut self, flow: &ControlFlow, program: &Program, value: u32) {
        let Value { local, mut far_uses, .. } = program.values[value as usize];
        while let Some(&(point, next)) = program.far_uses.get(far_uses as usize) {
            self.stack.push((program.step(point).rank, point + 1));
            far_uses = next;
        }
        self.edges_left += EDGES_PER_USE * self.stack.len();
        self.found.clear();
        let (loops, home) = (&flow.loops, program.step(local.start).rank);
        let (home_block, home_loop) = (program.blocks[home as usize].block, self.nodes[home as usize].innermost);
        // The last whole loop. Looking no further in it spares a walk through a deep nest for each use.
        let mut covered = 0..0;
        // The walk mostly goes up block by block, so one segment grows for a while.
        let mut growing = local;
        let (nodes, sources, mut stack) =
            (&mut self.nodes[..], &self.predecessors[..], std::mem::take(&mut self.stack));
        let mut next = stack.pop();
        while let Some((mut rank, mut end)) = next.take().or_else(|| stack.pop()) {
            if covered.contains(&rank) {
                continue;
            }
            let innermost = nodes[rank as usize].innermost;
            if innermost != home_loop {
                let around = std::iter::successors(innermost, |&id| loops.parent(id));
                if let Some(id) = around.take_while(|&id| !loops.contains(id, home_block)).last() {
                    rank = program.ranks[loops.header(id).index()];
                    covered = rank..rank + loops.blocks(id).len() as u32;
                    end = nodes[covered.end as usize - 1].points.end;
                }
            }
            let node = &mut nodes[rank as usize];
            let (start, predecessors) = (if rank == home { local.start } else { node.points.start }, node.predecessors);
            if (start <= growing.end) & (growing.start <= end) {
                growing = Span::new(start.min(growing.start), end.max(growing.end));
            } else {
                self.found.add(growing.start, growing.end);
                growing = Span::new(start, end);
            }
            if (std::mem::replace(&mut node.live_in, value) == value) | (rank == home) {
                continue;
            }
            let Some(edges_left) = self.edges_left.checked_sub(predecessors.len() as usize) else {
                self.stack = stack;
                return self.estimate(flow, program, local.start, growing.end);
            };
            self.edges_left = edges_left;
            for &from in &sources[predecessors.range()] {
                let node = &mut nodes[from as usize];
                if std::mem::replace(&mut node.live_out, value) != value
                    && let Some(earlier) = next.replace((from, node.points.end))
                {
                    stack.push(earlier);
                }
            }
        }
        self.stack = stack;
        self.found.add(growing.start, growing.end);
    }

    /// Ends a walk with one segment. Only a cycle can lead from a later block to what it has yet to visit.
    #[cold]
    fn estimate(&mut self, flow: &ControlFlow, program: &Program, start: Point, end: Point) {
        if self.cycle_ends.is_empty() {
            self.find_cycle_ends(flow, program);
        }
        let end = self.found.sorted().chain(self.stack.drain(..)).map(|(_, end)| end).fold(end, Point::max);
        self.found.clear();
        self.found.add(start, self.cycle_ends[program.step(end - 1).rank as usize].max(end));
    }

    fn find_cycle_ends(&mut self, flow: &ControlFlow, program: &Program) {
        refill(&mut self.cycle_ends, program.blocks.len(), 0);
        let (mut first, mut last) = (0, None);
        for (rank, data) in program.blocks.iter().enumerate() {
            let sources = flow.cfg.predecessors(data.block).iter().map(|from| program.ranks[from.index()] as usize);
            last = last.max(sources.filter(|&source| source >= rank).max());
            if last == Some(rank) {
                self.cycle_ends[first..=rank].fill(data.points.end);
                last = None;
            }
            if last.is_none() {
                first = rank + 1;
            }
        }
    }
}
