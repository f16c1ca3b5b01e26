//! The states of memory, as a graph: each write makes a new version, and so does a block that several versions reach.

use gisel_mir::analysis::{Cfg, refill};
use gisel_mir::{Block, Function, Inst};

use super::{Direction, Memory, Place, Reach};

/// How many versions one question may look at.
const MOST_STEPS: usize = 160;
const MOST_STRAIGHT_STEPS: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Version(u32);

enum Node {
    Start,
    Write { inst: Inst, reach: Reach, before: Version },
    Join(Block),
}

#[derive(Default)]
pub struct Versions {
    nodes: Vec<Node>,
    /// By block.
    at_start: Vec<Version>,
    at_end: Vec<Version>,
    /// By node, the last question that came by.
    visits: Vec<u32>,
    question: u32,
    pending: Vec<Version>,
}

impl Versions {
    pub fn compute(&mut self, func: &Function, cfg: &Cfg, memory: &Memory) {
        self.nodes.clear();
        self.nodes.push(Node::Start);
        refill(&mut self.at_start, func.block_count(), Version(0));
        refill(&mut self.at_end, func.block_count(), Version(0));
        for &block in cfg.reverse_postorder() {
            let mut arriving = cfg.predecessors(block).iter().map(|from| self.at_end[from.index()]);
            let mut current = arriving.next().unwrap_or(Version(0));
            if cfg.heads_cycle(block) || arriving.any(|other| other != current) {
                current = self.add(Node::Join(block));
            }
            self.at_start[block.index()] = current;
            for inst in func.insts(block) {
                let reach = memory.reach(func, inst, Direction::Write);
                if !matches!(reach, Reach::Nothing) {
                    current = self.add(Node::Write { inst, reach, before: current });
                }
            }
            self.at_end[block.index()] = current;
        }
        refill(&mut self.visits, self.nodes.len(), 0);
        self.question = 0;
    }

    fn add(&mut self, node: Node) -> Version {
        self.nodes.push(node);
        Version(self.nodes.len() as u32 - 1)
    }

    /// The version at the start of a block, and that which its first write makes.
    pub fn enter(&self, block: Block) -> Cursor {
        let (current, mut next) = (self.at_start[block.index()], self.at_end[block.index()]);
        while next != current
            && let Node::Write { before, .. } = self.nodes[next.0 as usize]
            && before != current
        {
            next = before;
        }
        Cursor { current, next }
    }

    /// Moves past `inst`.
    pub fn advance(&self, cursor: &mut Cursor, inst: Inst) {
        if matches!(self.nodes.get(cursor.next.0 as usize), Some(Node::Write { inst: write, .. }) if *write == inst) {
            *cursor = Cursor { current: cursor.next, next: Version(cursor.next.0 + 1) };
        }
    }

    /// Whether `place` has in `new` what it had in `old`. Every path to `new` must lead through `old`.
    pub fn is_unchanged(
        &mut self,
        func: &Function,
        cfg: &Cfg,
        memory: &mut Memory,
        place: &Place,
        [old, new]: [Version; 2],
    ) -> bool {
        if old == new || place.is_constant {
            return true;
        }
        self.question += 1;
        self.pending.clear();
        self.pending.push(new);
        let mut steps = 0;
        while let Some(version) = self.pending.pop() {
            if version == old || std::mem::replace(&mut self.visits[version.0 as usize], self.question) == self.question
            {
                continue;
            }
            match &self.nodes[version.0 as usize] {
                Node::Write { reach, before, .. }
                    if steps < MOST_STEPS && !memory.may_touch(func, reach, Direction::Write, place) =>
                {
                    steps += 1;
                    self.pending.push(*before);
                }
                Node::Join(block) if steps + cfg.predecessors(*block).len() < MOST_STEPS => {
                    steps += cfg.predecessors(*block).len();
                    self.pending.extend(cfg.predecessors(*block).iter().map(|from| self.at_end[from.index()]));
                }
                _ => return false,
            }
        }
        true
    }

    /// The last instruction that may have written `place`, what it wrote and the version before it, if no join lies between.
    pub fn last_write(
        &self,
        func: &Function,
        memory: &mut Memory,
        place: &Place,
        mut version: Version,
    ) -> Option<(Inst, Place, Version)> {
        for _ in 0..MOST_STRAIGHT_STEPS {
            let Node::Write { inst, reach, before } = &self.nodes[version.0 as usize] else { break };
            if memory.may_touch(func, reach, Direction::Write, place) {
                return if let Reach::Place(written) = *reach { Some((*inst, written, *before)) } else { None };
            }
            version = *before;
        }
        None
    }
}

/// A place in a block.
pub struct Cursor {
    pub current: Version,
    next: Version,
}
