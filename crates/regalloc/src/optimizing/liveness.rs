//! Where each value is live, found by walking up from its uses to its definition.
//!
//! A value that is live anywhere in a loop that does not define it is live in all of the loop. Loops are in one
//! piece, so that is one segment and one step of the walk, however large the loop.

use gisel_mir::analysis::{ControlFlow, refill};

use super::program::{NONE, Point, Program, Span, Value, push_segment};

#[derive(Default)]
pub(super) struct Liveness {
    /// By rank, the last value found live at the block's start and at its end.
    live_in: Vec<u32>,
    live_out: Vec<u32>,
    /// Points that the value is live at, from the start of their block.
    stack: Vec<Point>,
    found: Vec<Span>,
}

impl Liveness {
    pub fn run(&mut self, flow: &ControlFlow, program: &mut Program) {
        refill(&mut self.live_in, program.blocks.len(), NONE);
        refill(&mut self.live_out, program.blocks.len(), NONE);
        program.segments.clear();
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
            for &predecessor in flow.cfg.predecessors(program.blocks[rank].block) {
                let rank = program.ranks[predecessor.index()] as usize;
                if std::mem::replace(&mut self.live_out[rank], value) != value {
                    self.stack.push(program.blocks[rank].points.end - 1);
                }
            }
        }
    }
}
