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

#[derive(Default)]
pub struct Dominators {
    nodes: Vec<Node>,
    preorder: Vec<Block>,
    /// By rank in reverse postorder.
    parents: Vec<u32>,
    next_child: Vec<u32>,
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

    fn build_tree(&mut self, cfg: &Cfg) {
        let order = cfg.reverse_postorder();
        refill(&mut self.nodes, cfg.block_count(), Node { parent: None, depth: 0, enter: UNKNOWN, size: 1 });
        for (block, &parent) in order.iter().zip(&self.parents).skip(1).rev() {
            self.nodes[order[parent as usize].index()].size += self.nodes[block.index()].size;
        }
        refill(&mut self.preorder, order.len(), order[0]);
        refill(&mut self.next_child, order.len(), 1);
        self.nodes[order[0].index()].enter = 0;
        for (rank, &block) in order.iter().enumerate().skip(1) {
            let parent_rank = self.parents[rank] as usize;
            let (parent, enter) = (order[parent_rank], self.next_child[parent_rank]);
            let depth = self.nodes[parent.index()].depth + 1;
            let node = &mut self.nodes[block.index()];
            *node = Node { parent: Some(parent), depth, enter, size: node.size };
            self.next_child[parent_rank] += node.size;
            self.next_child[rank] = enter + 1;
            self.preorder[enter as usize] = block;
        }
    }

    /// Makes each block's parent the common ancestor of its earlier predecessors. Tells whether it finished in time.
    fn sweep(&mut self, cfg: &Cfg) -> bool {
        let mut steps = 0;
        for (rank, &block) in cfg.reverse_postorder().iter().enumerate().skip(1) {
            let mut common = UNKNOWN;
            // From the deepest predecessor up, a long chain of them is walked once.
            for &predecessor in cfg.predecessors(block).iter().rev() {
                let mut other = cfg.rank(predecessor);
                if self.parents[other as usize] == UNKNOWN {
                    self.back_edges.push((predecessor, block));
                    continue;
                }
                if common == UNKNOWN {
                    common = other;
                }
                while common != other {
                    let deeper = if common > other { &mut common } else { &mut other };
                    *deeper = self.parents[*deeper as usize];
                    steps += 1;
                }
                if steps > STEPS_PER_EDGE * cfg.edge_count() {
                    return false;
                }
            }
            self.parents[rank] = common;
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
