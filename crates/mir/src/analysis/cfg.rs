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
    /// One more than the number of the last edge that was seen to lead here.
    last_edge: u32,
    /// One more than the rank of its last predecessor.
    last_source: u32,
}

#[derive(Default)]
pub struct Cfg {
    nodes: Vec<Node>,
    edges: Edges,
    predecessors: Vec<Block>,
    order: Vec<Block>,
    /// Blocks, with the edges that the search has yet to follow.
    stack: Vec<(Block, Span)>,
}

/// By edge.
#[derive(Default)]
struct Edges {
    targets: Vec<Block>,
    /// The sum of the weights that the terminators give it.
    weights: Vec<f32>,
}

impl Edges {
    /// Lists those out of `block`.
    #[inline(always)]
    fn add_all(&mut self, func: &Function, nodes: &mut [Node], block: Block) -> Span {
        let start = self.targets.len() as u32;
        let mut cursor = func.first_terminator(block);
        while let Some(terminator) = cursor {
            for operand in func.operands(terminator) {
                let Operand::Block(target, weight) = *operand else { continue };
                let node = &mut nodes[target.index()];
                if node.last_edge > start {
                    self.weights[node.last_edge as usize - 1] += weight as f32;
                } else {
                    self.targets.push(target);
                    self.weights.push(weight as f32);
                    (node.predecessors.end, node.last_edge) = (node.predecessors.end + 1, self.targets.len() as u32);
                }
            }
            cursor = func.next(terminator);
        }
        let node = &mut nodes[block.index()];
        (node.rank, node.successors) = (0, Span { start, end: self.targets.len() as u32 });
        node.successors
    }
}

impl Cfg {
    pub fn compute(&mut self, func: &Function) {
        let (successors, predecessors) = Default::default();
        let unreached = Node { successors, predecessors, rank: UNREACHED, last_edge: 0, last_source: 0 };
        refill(&mut self.nodes, func.block_count(), unreached);
        self.stack.resize(self.stack.len().max(func.block_count()), (Block(0), successors));
        self.order.resize(func.block_count(), Block(0));
        let unused = search(func, &mut self.nodes, &mut self.edges, &mut self.stack, &mut self.order);
        self.order.drain(..unused);
        self.predecessors.resize(self.edges.targets.len(), Block(0));
        list_predecessors(&self.order, &self.edges.targets, &mut self.nodes, &mut self.predecessors);
    }

    /// The function's block count when this was computed.
    #[inline]
    pub fn block_count(&self) -> usize {
        self.nodes.len()
    }

    /// Distinct, in the order of the terminators' operands.
    #[inline]
    pub fn successors(&self, block: Block) -> &[Block] {
        &self.edges.targets[self.edge_range(block)]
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

    /// For each of [`Self::successors`], the sum of the weights that the terminators give it.
    #[inline]
    pub fn weights(&self, block: Block) -> &[f32] {
        &self.edges.weights[self.edge_range(block)]
    }

    #[inline]
    pub fn edge_count(&self) -> usize {
        self.edges.targets.len()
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
        let node = &self.nodes[block.index()];
        node.last_source > node.rank
    }

    /// Removes the blocks that the entry does not reach. This analysis stays valid.
    pub fn remove_unreachable(&self, func: &mut Function) {
        if self.order.len() == func.block_count() {
            return;
        }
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

/// Fills `order` from its end, and gives how many places are left.
#[inline(never)]
fn search(
    func: &Function,
    nodes: &mut [Node],
    edges: &mut Edges,
    stack: &mut [(Block, Span)],
    order: &mut [Block],
) -> usize {
    edges.targets.clear();
    edges.weights.clear();
    let (mut depth, mut unused, mut block) = (0, order.len(), func.entry());
    'enter: loop {
        let mut pending = edges.add_all(func, nodes, block);
        loop {
            // Later successors are entered first, so that the first one comes first in reverse postorder.
            while pending.start < pending.end {
                pending.end -= 1;
                let successor = edges.targets[pending.end as usize];
                if nodes[successor.index()].rank == UNREACHED {
                    stack[depth] = (block, pending);
                    (depth, block) = (depth + 1, successor);
                    continue 'enter;
                }
            }
            unused -= 1;
            order[unused] = block;
            if depth == 0 {
                return unused;
            }
            depth -= 1;
            (block, pending) = stack[depth];
        }
    }
}

/// The nodes come with the number of their predecessors as the end of their span.
#[inline(never)]
fn list_predecessors(order: &[Block], targets: &[Block], nodes: &mut [Node], predecessors: &mut [Block]) {
    let mut start = 0;
    for (block, rank) in order.iter().zip(0..) {
        let node = &mut nodes[block.index()];
        node.rank = rank;
        start += std::mem::replace(&mut node.predecessors, Span { start, end: start }).end;
    }
    for (&block, rank) in order.iter().zip(1..) {
        let successors = &targets[nodes[block.index()].successors.range()];
        let mut add = |successor: Block, is_new: bool| {
            let node = &mut nodes[successor.index()];
            node.predecessors.end += u32::from(is_new);
            predecessors[node.predecessors.end as usize - 1] = block;
            node.last_source = rank;
        };
        // One successor and two take the same path, since no processor can guess which it is.
        let (Some(&first), Some(&last)) = (successors.first(), successors.last()) else { continue };
        add(first, true);
        add(last, first != last);
        if successors.len() > 2 {
            successors[1..successors.len() - 1].iter().for_each(|&successor| add(successor, true));
        }
    }
}
