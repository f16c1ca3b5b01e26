//! Bundles: the ends of blocks that edges join. A web is in one place all over a bundle, so splitting it never puts a
//! move on an edge.

use gisel_mir::analysis::Cfg;

use crate::optimizing::program::{Program, Span};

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
    fn find(&mut self, mut member: u32) -> u32 {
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

    /// By member, the one that stands for its set.
    pub fn flatten(&mut self) -> &[u32] {
        // A parent is lower than its child, so it has had its turn.
        for member in 0..self.parents.len() {
            self.parents[member] = self.parents[self.parents[member] as usize];
        }
        &self.parents
    }
}

/// What a split asks of each block that its range is in.
#[derive(Clone, Copy)]
pub(super) struct BlockEnds {
    pub points: Span,
    pub frequency: f32,
    /// The bundles where it is entered and left.
    pub entering: u32,
    pub leaving: u32,
    pub has_call: bool,
    pub ends_with_call: bool,
}

#[derive(Default)]
pub(super) struct Bundles {
    ends: DisjointSets,
    /// By rank.
    pub blocks: Vec<BlockEnds>,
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
        let bundles = self.ends.flatten();
        self.blocks.clear();
        self.blocks.extend(program.blocks.iter().zip(bundles.chunks_exact(2)).map(|(block, ends)| BlockEnds {
            points: block.points,
            frequency: block.frequency,
            entering: ends[0],
            leaving: ends[1],
            has_call: !program.calls_in(block.points).is_empty(),
            ends_with_call: !program.calls_in(Span::new(block.points.end - 2, block.points.end)).is_empty(),
        }));
        bundles.len()
    }
}
