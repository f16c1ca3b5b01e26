//! Successors, predecessors and reverse postorder of the blocks that the entry reaches.

use super::refill;
use crate::{Block, Function, Operand};

const UNREACHED: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
struct Span {
    start: u32,
    end: u32,
}

impl Span {
    #[inline]
    fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Default)]
pub struct Cfg {
    successor_spans: Vec<Span>,
    successors: Vec<Block>,
    predecessor_spans: Vec<Span>,
    predecessors: Vec<Block>,
    order: Vec<Block>,
    rank: Vec<u32>,
    last_source: Vec<u32>,
    stack: Vec<(Block, u32)>,
}

impl Cfg {
    pub fn compute(&mut self, func: &Function) {
        let count = func.block_count();
        refill(&mut self.successor_spans, count, Span::default());
        refill(&mut self.predecessor_spans, count, Span::default());
        refill(&mut self.rank, count, UNREACHED);
        refill(&mut self.last_source, count, UNREACHED);
        self.successors.clear();
        self.order.clear();

        // Later successors are entered first, so that the first one comes first in reverse postorder.
        self.enter(func, func.entry());
        while let Some((block, cursor)) = self.stack.last_mut() {
            if *cursor == self.successor_spans[block.index()].start {
                self.order.push(*block);
                self.stack.pop();
                continue;
            }
            *cursor -= 1;
            let successor = self.successors[*cursor as usize];
            if self.rank[successor.index()] == UNREACHED {
                self.enter(func, successor);
            }
        }
        self.order.reverse();

        let mut start = 0;
        for (rank, block) in self.order.iter().enumerate() {
            self.rank[block.index()] = rank as u32;
            let span = &mut self.predecessor_spans[block.index()];
            start += std::mem::replace(span, Span { start, end: start }).end;
        }
        refill(&mut self.predecessors, start as usize, Block(0));
        for &block in &self.order {
            for successor in &self.successors[self.successor_spans[block.index()].range()] {
                let span = &mut self.predecessor_spans[successor.index()];
                self.predecessors[span.end as usize] = block;
                span.end += 1;
            }
        }
    }

    #[inline(always)]
    fn enter(&mut self, func: &Function, block: Block) {
        self.rank[block.index()] = 0;
        let start = self.successors.len() as u32;
        let mut cursor = func.first_terminator(block);
        while let Some(terminator) = cursor {
            for operand in func.operands(terminator) {
                if let Operand::Block(successor, _) = *operand
                    && std::mem::replace(&mut self.last_source[successor.index()], block.0) != block.0
                {
                    self.successors.push(successor);
                    self.predecessor_spans[successor.index()].end += 1;
                }
            }
            cursor = func.next(terminator);
        }
        let end = self.successors.len() as u32;
        self.successor_spans[block.index()] = Span { start, end };
        self.stack.push((block, end));
    }

    /// The function's block count when this was computed.
    #[inline]
    pub fn block_count(&self) -> usize {
        self.rank.len()
    }

    /// Distinct, in the order of the terminators' operands.
    #[inline]
    pub fn successors(&self, block: Block) -> &[Block] {
        &self.successors[self.edge_range(block)]
    }

    /// Distinct and reachable, in reverse postorder.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.predecessors[self.predecessor_spans[block.index()].range()]
    }

    /// Edges are numbered densely. These are the numbers of those to [`Self::successors`].
    #[inline]
    pub fn edge_range(&self, block: Block) -> std::ops::Range<usize> {
        self.successor_spans[block.index()].range()
    }

    #[inline]
    pub fn edge_count(&self) -> usize {
        self.successors.len()
    }

    #[inline]
    pub fn reverse_postorder(&self) -> &[Block] {
        &self.order
    }

    /// The position in reverse postorder.
    #[inline]
    pub fn rank(&self, block: Block) -> u32 {
        self.rank[block.index()]
    }

    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.rank(block) != UNREACHED
    }

    /// Whether an edge leads back to `block`, be the cycle a natural loop or not.
    #[inline]
    pub fn heads_cycle(&self, block: Block) -> bool {
        self.predecessors(block).last().is_some_and(|&last| self.rank(last) >= self.rank(block))
    }

    /// Removes the blocks that the entry does not reach. This analysis stays valid.
    pub fn remove_unreachable(&self, func: &mut Function) {
        let dead: Vec<Block> = func.blocks().filter(|&block| !self.is_reachable(block)).collect();
        let mut joined: Vec<Block> = dead.iter().flat_map(|&block| func.edges(block)).map(|(to, _)| to).collect();
        joined.sort_unstable();
        joined.dedup();
        for block in joined {
            func.retain_predecessors(block, |from| self.is_reachable(from));
        }
        dead.into_iter().for_each(|block| func.remove_block(block));
    }
}
