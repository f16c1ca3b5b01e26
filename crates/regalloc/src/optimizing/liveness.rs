//! Where each value is live, found by walking up from its uses to its definition.
//!
//! A value that is live anywhere in a loop that does not define it is live in all of the loop. Loops are in one
//! piece, so that is one segment and one step of the walk, however large the loop.
//!
//! Many values that are each live in many blocks would take quadratic time, so the walks have a budget. A value that
//! exceeds it counts as live from its definition to the last place where it could be, which costs only registers.

use gisel_mir::analysis::{ControlFlow, refill};

use super::program::{NONE, Point, Program, Span, Value, push_segment};

/// The edges that all walks together may follow for each block, and that any walk may follow for each use.
const EDGES_PER_BLOCK: usize = 128;
const EDGES_PER_USE: usize = 32;

#[derive(Default)]
pub(super) struct Liveness {
    /// By rank, the last value found live at the block's start and at its end.
    live_in: Vec<u32>,
    live_out: Vec<u32>,
    /// Points that the value is live at, from the start of their block.
    stack: Vec<Point>,
    found: Vec<Span>,
    edges_left: usize,
    /// By rank, the end of the cycles that the block is in, or that overlap those. Empty until the budget runs out.
    cycle_ends: Vec<Point>,
}

impl Liveness {
    pub fn run(&mut self, flow: &ControlFlow, program: &mut Program) {
        refill(&mut self.live_in, program.blocks.len(), NONE);
        refill(&mut self.live_out, program.blocks.len(), NONE);
        program.segments.clear();
        self.cycle_ends.clear();
        self.edges_left = EDGES_PER_BLOCK * program.blocks.len();
        for value in 0..program.values.len() {
            let first = program.segments.len();
            let Value { local, far_uses, .. } = program.values[value];
            program.segments.push(local);
            if far_uses != NONE {
                self.explore(flow, program, value as u32);
                self.found.sort_unstable_by_key(|segment| segment.start);
                self.found.drain(..).for_each(|segment| push_segment(&mut program.segments, first, segment));
            }
            program.values[value].segments = Span::since(first, &program.segments);
        }
    }

    fn explore(&mut self, flow: &ControlFlow, program: &Program, value: u32) {
        let Value { local, mut far_uses, .. } = program.values[value as usize];
        while let Some(&(point, next)) = program.far_uses.get(far_uses as usize) {
            self.stack.push(point);
            far_uses = next;
        }
        self.edges_left += EDGES_PER_USE * self.stack.len();
        let (loops, home) = (&flow.loops, program.block_at(local.start));
        // The last whole loop. Looking no further in it spares a walk through a deep nest for each use.
        let mut covered = 0..0;
        while let Some(point) = self.stack.pop() {
            if covered.contains(&point) {
                continue;
            }
            let mut rank = program.step(point).rank as usize;
            let block = program.blocks[rank].block;
            if block == home.block {
                self.found.push(Span::new(local.start, point + 1));
                continue;
            }
            let around = std::iter::successors(loops.innermost(block), |&id| loops.parent(id));
            let whole_loop = around.take_while(|&id| !loops.contains(id, home.block)).last();
            let mut end = point + 1;
            if let Some(id) = whole_loop {
                rank = program.ranks[loops.header(id).index()] as usize;
                end = program.blocks[rank + loops.blocks(id).len() - 1].points.end;
                covered = program.blocks[rank].points.start..end;
            }
            let is_new = std::mem::replace(&mut self.live_in[rank], value) != value;
            if is_new || whole_loop.is_none() {
                self.found.push(Span::new(program.blocks[rank].points.start, end));
            }
            if !is_new {
                continue;
            }
            let predecessors = flow.cfg.predecessors(program.blocks[rank].block);
            let Some(edges_left) = self.edges_left.checked_sub(predecessors.len()) else {
                return self.estimate(flow, program, local.start);
            };
            self.edges_left = edges_left;
            for &predecessor in predecessors {
                let rank = program.ranks[predecessor.index()] as usize;
                if std::mem::replace(&mut self.live_out[rank], value) != value {
                    self.stack.push(program.blocks[rank].points.end - 1);
                }
            }
        }
    }

    /// Ends a walk with one segment. Only a cycle can lead from a later block to what it has yet to visit.
    #[cold]
    fn estimate(&mut self, flow: &ControlFlow, program: &Program, start: Point) {
        if self.cycle_ends.is_empty() {
            self.find_cycle_ends(flow, program);
        }
        let found = self.found.drain(..).map(|segment| segment.end - 1);
        let last = found.chain(self.stack.drain(..)).fold(start, Point::max);
        self.found.push(Span::new(start, self.cycle_ends[program.step(last).rank as usize].max(last + 1)));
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
