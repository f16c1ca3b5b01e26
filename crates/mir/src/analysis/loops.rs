//! Natural loops and how they nest. A cycle with several entries is not a loop here.

use super::{Cfg, Dominators, refill};
use crate::Block;

crate::index_types! {
    /// Inner loops have lower numbers than the loops around them.
    pub struct Loop;
}

#[derive(Clone, Copy)]
struct LoopData {
    header: Block,
    parent: Option<Loop>,
    /// While loops are being found, a loop further out: a shortcut to the outermost one.
    outer: Loop,
    depth: u32,
    /// The loop's blocks, those of inner loops included, are `len` from `start`.
    start: u32,
    len: u32,
}

#[derive(Default)]
pub struct Loops {
    loops: Vec<LoopData>,
    innermost: Vec<Option<Loop>>,
    blocks: Vec<Block>,
    position: Vec<u32>,
    cursors: Vec<u32>,
    stack: Vec<Block>,
}

impl Loops {
    pub fn compute(&mut self, cfg: &Cfg, dominators: &Dominators) {
        self.find(cfg, |header, from| dominators.dominates(header, from));
    }

    /// Needs no dominators, but fails if a cycle has several entries.
    pub fn compute_if_reducible(&mut self, cfg: &Cfg) -> bool {
        self.find(cfg, |header, from| cfg.rank(from) >= cfg.rank(header))
    }

    /// Tells whether each block that passed for a latch was one.
    fn find(&mut self, cfg: &Cfg, is_latch: impl Fn(Block, Block) -> bool) -> bool {
        self.loops.clear();
        refill(&mut self.innermost, cfg.block_count(), None);
        for &header in cfg.reverse_postorder().iter().rev().filter(|&&block| cfg.heads_cycle(block)) {
            self.stack.extend(cfg.predecessors(header).iter().filter(|&&from| is_latch(header, from)));
            if !self.stack.is_empty() && !self.collect(cfg, header) {
                self.stack.clear();
                return false;
            }
        }
        self.arrange(cfg);
        true
    }

    /// Walks back from the latches on the stack, stepping over inner loops. Tells whether all ways met the header.
    fn collect(&mut self, cfg: &Cfg, header: Block) -> bool {
        let id = Loop::new(self.loops.len());
        self.loops.push(LoopData { header, parent: None, outer: id, depth: 1, start: 0, len: 1 });
        self.innermost[header.index()] = Some(id);
        while let Some(block) = self.stack.pop() {
            let (entered_at, len) = match self.innermost[block.index()].map(|inner| self.outermost(inner)) {
                Some(inner) if inner == id => continue,
                Some(inner) => {
                    let data = &mut self.loops[inner.index()];
                    (data.parent, data.outer) = (Some(id), id);
                    (data.header, data.len)
                }
                None if cfg.rank(block) < cfg.rank(header) => return false,
                None => {
                    self.innermost[block.index()] = Some(id);
                    (block, 1)
                }
            };
            self.loops[id.index()].len += len;
            cfg.predecessors(entered_at).iter().for_each(|&from| self.stack.push(from));
        }
        true
    }

    fn outermost(&mut self, mut id: Loop) -> Loop {
        while self.loops[id.index()].outer != id {
            let skipped = self.loops[self.loops[id.index()].outer.index()].outer;
            self.loops[id.index()].outer = skipped;
            id = skipped;
        }
        id
    }

    fn arrange(&mut self, cfg: &Cfg) {
        let order = cfg.reverse_postorder();
        refill(&mut self.blocks, order.len(), order[0]);
        if self.loops.is_empty() {
            return self.blocks.copy_from_slice(order);
        }
        refill(&mut self.position, cfg.block_count(), u32::MAX);
        refill(&mut self.cursors, self.loops.len() + 1, 0);
        let cursor_of = |id: Option<Loop>| id.map_or(0, |id| id.index() + 1);
        for &block in order {
            let id = self.innermost[block.index()];
            if let Some(id) = id.filter(|&id| self.header(id) == block) {
                let parent = self.parent(id);
                let depth = parent.map_or(1, |parent| self.loops[parent.index()].depth + 1);
                let data = &mut self.loops[id.index()];
                (data.depth, data.start) = (depth, self.cursors[cursor_of(parent)]);
                self.cursors[cursor_of(parent)] += data.len;
                self.cursors[cursor_of(Some(id))] = data.start;
            }
            let cursor = &mut self.cursors[cursor_of(id)];
            self.blocks[*cursor as usize] = block;
            self.position[block.index()] = *cursor;
            *cursor += 1;
        }
    }

    /// Inner loops first.
    #[inline]
    pub fn all(&self) -> impl DoubleEndedIterator<Item = Loop> + ExactSizeIterator + use<> {
        (0..self.loops.len()).map(Loop::new)
    }

    #[inline]
    pub fn innermost(&self, block: Block) -> Option<Loop> {
        self.innermost[block.index()]
    }

    /// The loop that `block` heads.
    #[inline]
    pub fn headed_by(&self, block: Block) -> Option<Loop> {
        self.innermost(block).filter(|&id| self.header(id) == block)
    }

    #[inline]
    pub fn header(&self, id: Loop) -> Block {
        self.loops[id.index()].header
    }

    #[inline]
    pub fn parent(&self, id: Loop) -> Option<Loop> {
        self.loops[id.index()].parent
    }

    /// The number of loops around `block`.
    #[inline]
    pub fn depth(&self, block: Block) -> u32 {
        self.innermost(block).map_or(0, |id| self.loops[id.index()].depth)
    }

    #[inline]
    pub fn contains(&self, id: Loop, block: Block) -> bool {
        let data = &self.loops[id.index()];
        self.position[block.index()].wrapping_sub(data.start) < data.len
    }

    /// The loop's part of [`Self::order`], header first.
    #[inline]
    pub fn blocks(&self, id: Loop) -> &[Block] {
        let data = &self.loops[id.index()];
        &self.blocks[data.start as usize..][..data.len as usize]
    }

    /// The reachable blocks in a reverse postorder that keeps each loop in one piece.
    #[inline]
    pub fn order(&self) -> &[Block] {
        &self.blocks
    }
}
