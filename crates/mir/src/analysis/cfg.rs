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

#[derive(Clone, Copy)]
struct Node {
    successors: Span,
    predecessors: Span,
    rank: u32,
    /// The last block that was seen to lead here.
    last_source: u32,
}

#[derive(Default)]
pub struct Cfg {
    nodes: Vec<Node>,
    successors: Vec<Block>,
    predecessors: Vec<Block>,
    order: Vec<Block>,
    stack: Vec<(Block, u32)>,
}

impl Cfg {
    pub fn compute(&mut self, func: &Function) {
        let (successors, predecessors) = Default::default();
        refill(
            &mut self.nodes,
            func.block_count(),
            Node { successors, predecessors, rank: UNREACHED, last_source: UNREACHED },
        );
        self.successors.clear();
        self.order.clear();

        // Later successors are entered first, so that the first one comes first in reverse postorder.
        self.enter(func, func.entry());
        while let Some((block, cursor)) = self.stack.last_mut() {
            if *cursor == self.nodes[block.index()].successors.start {
                self.order.push(*block);
                self.stack.pop();
                continue;
            }
            *cursor -= 1;
            let successor = self.successors[*cursor as usize];
            if self.nodes[successor.index()].rank == UNREACHED {
                self.enter(func, successor);
            }
        }
        self.order.reverse();

        let mut start = 0;
        for (rank, block) in self.order.iter().enumerate() {
            self.nodes[block.index()].rank = rank as u32;
            let span = &mut self.nodes[block.index()].predecessors;
            start += std::mem::replace(span, Span { start, end: start }).end;
        }
        refill(&mut self.predecessors, start as usize, Block(0));
        for &block in &self.order {
            for successor in &self.successors[self.nodes[block.index()].successors.range()] {
                let span = &mut self.nodes[successor.index()].predecessors;
                self.predecessors[span.end as usize] = block;
                span.end += 1;
            }
        }
    }

    #[inline(always)]
    fn enter(&mut self, func: &Function, block: Block) {
        self.nodes[block.index()].rank = 0;
        let start = self.successors.len() as u32;
        let mut cursor = func.first_terminator(block);
        while let Some(terminator) = cursor {
            for operand in func.operands(terminator) {
                if let Operand::Block(successor, _) = *operand
                    && std::mem::replace(&mut self.nodes[successor.index()].last_source, block.0) != block.0
                {
                    self.successors.push(successor);
                    self.nodes[successor.index()].predecessors.end += 1;
                }
            }
            cursor = func.next(terminator);
        }
        let end = self.successors.len() as u32;
        self.nodes[block.index()].successors = Span { start, end };
        self.stack.push((block, end));
    }

    /// The function's block count when this was computed.
    #[inline]
    pub fn block_count(&self) -> usize {
        self.nodes.len()
    }

    /// Distinct, in the order of the terminators' operands.
    #[inline]
    pub fn successors(&self, block: Block) -> &[Block] {
        &self.successors[self.edge_range(block)]
    }

    /// Distinct and reachable, in reverse postorder.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.predecessors[self.nodes[block.index()].predecessors.range()]
    }

    /// Edges are numbered densely. These are the numbers of those to [`Self::successors`].
    #[inline]
    pub fn edge_range(&self, block: Block) -> std::ops::Range<usize> {
        self.nodes[block.index()].successors.range()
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
        self.nodes[block.index()].rank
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
