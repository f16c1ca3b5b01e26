//! Keeps callee-saved registers out of the frameless region, so that it can run before the prologue.
//!
//! A range that starts there and crosses a call is cut where the frame is made.

use gisel_mir::analysis::Cfg;
use gisel_mir::sort::sort;
use gisel_mir::{Block, Function};

use super::program::{Program, Span, push_segment};
use super::ranges::{Ranges, Stage};

/// The part of a function that is to run before the prologue.
#[derive(Default)]
pub struct Frameless {
    pub blocks: Vec<Block>,
    /// The blocks after those, which make the frame.
    pub borders: Vec<Block>,
}

pub trait FramePlanner {
    /// Looks at the function while its registers are virtual.
    fn plan(&mut self, func: &Function, cfg: &Cfg) -> Option<&Frameless>;
}

#[derive(Default)]
pub(super) struct FramelessSplitter {
    /// The points that have no frame, in order.
    spans: Vec<Span>,
    pieces: Vec<(bool, Span)>,
}

impl FramelessSplitter {
    pub fn split(&mut self, frameless: &Frameless, program: &mut Program, ranges: &mut Ranges) {
        self.spans.clear();
        for block in &frameless.blocks {
            let data = &mut program.blocks[program.ranks[block.index()] as usize];
            data.is_frameless = true;
            self.spans.push(data.points);
        }
        let starts =
            frameless.borders.iter().map(|block| program.blocks[program.ranks[block.index()] as usize].points.start);
        self.spans.extend(starts.map(|start| Span::new(start, start + 1)));
        sort(&mut self.spans);
        for id in 0..ranges.whole_count {
            let range = &ranges.list[id];
            let segments = ranges.segments_of(range);
            let start = program.block_at(segments[0].start);
            let is_candidate =
                start.is_frameless || range.segments.len() > 1 || segments[0].start == start.points.start;
            if is_candidate && segments.iter().any(|&segment| !program.calls_in(segment).is_empty()) {
                self.cut(program, ranges, id);
            }
        }
    }

    fn cut(&mut self, program: &Program, ranges: &mut Ranges, id: usize) {
        let range = ranges.list[id];
        self.pieces.clear();
        for &Span { mut start, end } in ranges.segments_of(&range) {
            let first = self.spans.partition_point(|span| span.end <= start);
            for span in self.spans[first..].iter().take_while(|span| span.start < end) {
                let inside = Span::new(span.start.max(start), span.end.min(end));
                self.pieces.extend([(false, Span::new(start, inside.start)), (true, inside)]);
                start = inside.end;
            }
            self.pieces.push((false, Span::new(start, end)));
        }
        self.pieces.retain(|piece| !piece.1.is_empty());
        if !self.pieces.iter().any(|piece| piece.0) {
            return;
        }
        ranges.list[id].is_replaced = true;
        for side in [true, false] {
            let (first_segment, first_use, mut rest) = (ranges.segments.len(), ranges.uses.len(), range.uses);
            for &(is_frameless, points) in &self.pieces {
                let uses = ranges.take_before(program, &mut rest, points.end);
                if is_frameless == side {
                    push_segment(&mut ranges.segments, first_segment, points);
                    ranges.uses.extend_from_within(uses.range());
                }
            }
            let segments = Span::since(first_segment, &ranges.segments);
            ranges.add(program, range.web, segments, Span::since(first_use, &ranges.uses), Stage::Region(0));
        }
    }
}
