//! The dominator tree. One sweep in reverse postorder finds it for nearly every function. It is wrong for some cycles
//! with several entries, and slow for some ladders, and those take Lengauer and Tarjan's algorithm.

mod lengauer_tarjan;

use super::{Cfg, refill};
use crate::Block;

const UNKNOWN: u32 = u32::MAX;
/// How many steps up the tree the sweep may take, for each edge.
const STEPS_PER_EDGE: usize = 32;

#[derive(Clone, Copy)]
struct Node {
    parent: Option<Block>,
    depth: u32,
    /// The subtree is `size` long from `enter`, in preorder.
    enter: u32,
    size: u32,
}

#[derive(Clone, Copy)]
struct Subtree {
    size: u32,
    depth: u32,
    /// The place in preorder for the next child.
    next_child: u32,
}

#[derive(Default)]
pub struct Dominators {
    nodes: Vec<Node>,
    preorder: Vec<Block>,
    /// By rank in reverse postorder.
    parents: Vec<u32>,
    subtrees: Vec<Subtree>,
    back_edges: Vec<(Block, Block)>,
}

impl Dominators {
    pub fn compute(&mut self, cfg: &Cfg) {
        refill(&mut self.parents, cfg.reverse_postorder().len(), UNKNOWN);
        self.parents[0] = 0;
        self.back_edges.clear();
        if self.sweep(cfg) {
            self.build_tree(cfg);
            // The sweep ignores back edges, which change nothing if each goes to a dominator.
            if self.back_edges.iter().all(|&(from, to)| self.dominates(to, from)) {
                return;
            }
        }
        lengauer_tarjan::find_parents(cfg, &mut self.parents);
        self.build_tree(cfg);
    }

    /// Forgets all blocks.
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.preorder.clear();
    }

    fn build_tree(&mut self, cfg: &Cfg) {
        let order = cfg.reverse_postorder();
        refill(&mut self.nodes, cfg.block_count(), Node { parent: None, depth: 0, enter: UNKNOWN, size: 1 });
        refill(&mut self.subtrees, order.len(), Subtree { size: 1, depth: 0, next_child: 1 });
        self.preorder.resize(order.len(), order[0]);
        let (parents, subtrees) = (&self.parents[..order.len()], &mut self.subtrees[..order.len()]);
        let (nodes, preorder) = (&mut self.nodes[..], &mut self.preorder[..]);
        for rank in (1..order.len()).rev() {
            subtrees[parents[rank] as usize].size += subtrees[rank].size;
        }
        (nodes[order[0].index()], preorder[0]) =
            (Node { parent: None, depth: 0, enter: 0, size: subtrees[0].size }, order[0]);
        for rank in 1..order.len() {
            let (parent, size) = (parents[rank] as usize, subtrees[rank].size);
            let (enter, depth) = (subtrees[parent].next_child, subtrees[parent].depth + 1);
            subtrees[parent].next_child += size;
            subtrees[rank] = Subtree { size, depth, next_child: enter + 1 };
            nodes[order[rank].index()] = Node { parent: Some(order[parent]), depth, enter, size };
            preorder[enter as usize] = order[rank];
        }
    }

    /// Makes each block's parent the common ancestor of its earlier predecessors. Tells whether it finished in time.
    fn sweep(&mut self, cfg: &Cfg) -> bool {
        let (parents, mut steps) = (&mut self.parents[..], 0);
        for (&block, rank) in cfg.reverse_postorder().iter().zip(0..).skip(1) {
            // The first is the earliest, so it does not close a cycle.
            let [first, others @ ..] = cfg.predecessors(block) else { continue };
            let mut common = cfg.rank(*first);
            if !others.is_empty() {
                common = UNKNOWN;
                // From the deepest predecessor up, a long chain of them is walked once.
                for &predecessor in cfg.predecessors(block).iter().rev() {
                    let mut other = cfg.rank(predecessor);
                    if other >= rank {
                        self.back_edges.push((predecessor, block));
                        continue;
                    }
                    if common == UNKNOWN {
                        common = other;
                    }
                    while common != other {
                        (common, other) = (common.min(other), parents[common.max(other) as usize]);
                        steps += 1;
                    }
                    if steps > STEPS_PER_EDGE * cfg.edge_count() {
                        return false;
                    }
                }
            }
            parents[rank as usize] = common;
        }
        true
    }

    /// The immediate dominator.
    #[inline]
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.nodes[block.index()].parent
    }

    #[inline]
    pub fn depth(&self, block: Block) -> u32 {
        self.nodes[block.index()].depth
    }

    /// The place in [`Self::preorder`]. Unreachable blocks come last.
    #[inline]
    pub fn position(&self, block: Block) -> u32 {
        self.nodes[block.index()].enter
    }

    /// The place after the last block that it dominates.
    #[inline]
    pub fn end(&self, block: Block) -> u32 {
        self.position(block).saturating_add(self.nodes[block.index()].size)
    }

    /// Every block dominates itself. Both must be reachable.
    #[inline]
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        let above = &self.nodes[above.index()];
        self.nodes[below.index()].enter.wrapping_sub(above.enter) < above.size
    }

    /// The deepest block that dominates both, if it is at most `most_steps` above the higher one.
    pub fn common(&self, first: Block, second: Block, most_steps: usize) -> Option<Block> {
        let (higher, lower) = if self.depth(first) < self.depth(second) { (first, second) } else { (second, first) };
        let ancestors = std::iter::successors(Some(higher), |&block| self.parent(block));
        ancestors.take(most_steps + 1).find(|&ancestor| self.dominates(ancestor, lower))
    }

    /// The reachable blocks, each directly followed by those that it dominates.
    #[inline]
    pub fn preorder(&self) -> &[Block] {
        &self.preorder
    }
}
