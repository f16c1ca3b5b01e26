//! Bundles: the ends of blocks that edges join. A web is in one place all over a bundle, so splitting it never puts a
//! move on an edge.

use gisel_mir::analysis::Cfg;

use crate::optimizing::program::Program;

/// Sets of small numbers. The lowest member of each stands for it.
#[derive(Default)]
pub(super) struct DisjointSets {
    parents: Vec<u32>,
}

impl DisjointSets {
    pub fn reset(&mut self, len: usize) {
        self.parents.clear();
        self.parents.extend(0..len as u32);
    }

    #[inline]
    pub fn find(&mut self, mut member: u32) -> u32 {
        while self.parents[member as usize] != member {
            let grandparent = self.parents[self.parents[member as usize] as usize];
            self.parents[member as usize] = grandparent;
            member = grandparent;
        }
        member
    }

    #[inline]
    pub fn join(&mut self, first: u32, second: u32) {
        let (first, second) = (self.find(first), self.find(second));
        self.parents[first.max(second) as usize] = first.min(second);
    }
}

#[derive(Default)]
pub(super) struct Bundles {
    ends: DisjointSets,
}

impl Bundles {
    /// Gives one more than the highest bundle number.
    pub fn compute(&mut self, cfg: &Cfg, program: &Program) -> usize {
        self.ends.reset(2 * program.blocks.len());
        for (rank, data) in (0..).zip(&program.blocks) {
            for successor in cfg.successors(data.block) {
                self.ends.join(2 * rank + 1, 2 * program.ranks[successor.index()]);
            }
        }
        2 * program.blocks.len()
    }

    #[inline]
    pub fn entering(&mut self, rank: u32) -> u32 {
        self.ends.find(2 * rank)
    }

    #[inline]
    pub fn leaving(&mut self, rank: u32) -> u32 {
        self.ends.find(2 * rank + 1)
    }
}
