//! Finds the frameless region, and gives it blocks of its own.

use gisel_mir::analysis::{Cfg, refill};
use gisel_mir::op::*;
use gisel_mir::sort::sort;
use gisel_mir::{Anchor, Block, Function, Inst, Operand, Position, Props, Reg, RegSet};
use smallvec::SmallVec;

const MOST_PROLOGUES: usize = 2;
/// How often a frameless region with too many ways out is cut back.
const MOST_ATTEMPTS: usize = 4;
/// A returning block of up to this length is copied for the region, if other blocks lead to it too.
const MOST_COPIED: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    /// It needs no frame, and neither does any block before it.
    Clear,
    /// A short returning block that needs no frame, wherever it is reached from.
    Exit,
    Frameless,
    Framed,
}

#[derive(Default)]
pub struct Region {
    states: Vec<State>,
    stack: Vec<Block>,
    /// The blocks that are not framed, in reverse postorder.
    blocks: Vec<Block>,
    /// The framed blocks that the region leads to.
    borders: Vec<Block>,
}

/// Whether the function might have a frameless region, if that may use the `volatile` registers. It looks at one block.
pub fn is_promising(func: &Function, volatile: RegSet) -> bool {
    let frame = &func.frame;
    let is_pinned = frame.has_dynamic_stack || frame.needs_frame_pointer || frame.calls_returns_twice;
    !(is_pinned || func.signature.is_variadic || func.optimize_size)
        && func.next_block(func.entry()).is_some()
        && !needs_frame(func, func.entry(), volatile)
}

fn needs_frame(func: &Function, block: Block, volatile: RegSet) -> bool {
    let is_in_frame = |operand: &Operand| match *operand {
        Operand::Reg(reg, _) => reg.physical().is_some_and(|reg| !(RegSet::single(reg) - volatile).is_empty()),
        Operand::Address { anchor, .. } => matches!(anchor, Anchor::Slot(_)),
        Operand::Clobbers(regs) => !(regs.get() - volatile).is_empty(),
        _ => false,
    };
    // Mostly it is a call, which shows without a look at any operand.
    func.insts(block).any(|inst| func.is(inst, Props::NEEDS_FRAME) || func.opcode(inst) == G_BRINDIRECT)
        || func.insts(block).any(|inst| func.operands(inst).iter().any(is_in_frame))
}

fn returns(func: &Function, block: Block) -> bool {
    func.last(block).is_some_and(|inst| func.is(inst, Props::RETURNS))
}

impl Region {
    /// Tells whether there is a frameless region, and something after it.
    pub fn find(&mut self, func: &Function, cfg: &Cfg, volatile: RegSet) -> bool {
        refill(&mut self.states, func.block_count(), State::Clear);
        self.blocks.clear();
        for &block in cfg.reverse_postorder() {
            let is_exit = cfg.successors(block).is_empty()
                && returns(func, block)
                && func.insts(block).nth(MOST_COPIED).is_none();
            let follows_frame = || cfg.predecessors(block).iter().any(|&from| self.is(from, State::Framed));
            if !is_exit && follows_frame() || block != func.entry() && needs_frame(func, block, volatile) {
                self.states[block.index()] = State::Framed;
            } else {
                self.states[block.index()] = if is_exit { State::Exit } else { State::Clear };
                self.blocks.push(block);
            }
        }
        for _ in 0..MOST_ATTEMPTS {
            if !self.settle(func, cfg) {
                return false;
            }
            if self.count_prologues(cfg) <= MOST_PROLOGUES {
                return !self.borders.is_empty();
            }
            let leads_out = |&&block: &&Block| cfg.successors(block).iter().any(|&to| self.is(to, State::Framed));
            if let Some(&last) = self.blocks.iter().rfind(leads_out) {
                self.states[last.index()] = State::Framed;
            }
        }
        false
    }

    /// Whether [`Self::find`] met no block that needs a frame.
    pub fn is_everything(&self, cfg: &Cfg) -> bool {
        self.blocks.len() == cfg.reverse_postorder().len()
    }

    #[inline]
    fn is(&self, block: Block, state: State) -> bool {
        self.states[block.index()] == state
    }

    /// Frames the blocks that follow a framed one, or that cannot return without one. Tells whether the entry is left.
    fn settle(&mut self, func: &Function, cfg: &Cfg) -> bool {
        for &block in &self.blocks {
            if self.is(block, State::Frameless) {
                self.states[block.index()] = State::Clear;
            }
            if cfg.predecessors(block).iter().any(|&from| self.is(from, State::Framed)) {
                self.stack.push(block);
            }
        }
        self.spread(State::Framed, |block| cfg.successors(block));
        for &block in self.blocks.iter().filter(|&&block| returns(func, block)) {
            match self.states[block.index()] {
                State::Exit => self.stack.extend(cfg.predecessors(block)),
                _ => self.stack.push(block),
            }
        }
        self.spread(State::Frameless, |block| cfg.predecessors(block));
        for &block in &self.blocks {
            if self.is(block, State::Clear) {
                self.states[block.index()] = State::Framed;
            }
        }
        self.blocks.retain(|block| self.states[block.index()] != State::Framed);
        self.is(func.entry(), State::Frameless)
    }

    /// Gives `state` to the clear blocks on the stack, and to the clear blocks that they lead to.
    fn spread<'a>(&mut self, state: State, neighbours: impl Fn(Block) -> &'a [Block]) {
        while let Some(block) = self.stack.pop() {
            if self.is(block, State::Clear) {
                self.states[block.index()] = state;
                self.stack.extend(neighbours(block));
            }
        }
    }

    /// A border that framed blocks lead to as well takes a prologue on each edge from the region.
    fn count_prologues(&mut self, cfg: &Cfg) -> usize {
        self.borders.clear();
        let successors = self.blocks.iter().flat_map(|&block| cfg.successors(block));
        self.borders.extend(successors.filter(|to| self.states[to.index()] == State::Framed));
        sort(&mut self.borders);
        self.borders.dedup();
        self.borders.iter().map(|&border| self.shared_entries(cfg, border).len().max(1)).sum()
    }

    /// The predecessors in the region, if there are others too.
    fn shared_entries(&self, cfg: &Cfg, block: Block) -> SmallVec<[Block; 4]> {
        let all = cfg.predecessors(block);
        let entries: SmallVec<_> = all.iter().copied().filter(|&from| self.is(from, State::Frameless)).collect();
        if entries.len() < all.len() { entries } else { SmallVec::new() }
    }

    /// Whether [`Self::separate`] would change nothing.
    pub fn is_separate(&self, cfg: &Cfg) -> bool {
        self.blocks.iter().chain(&self.borders).all(|&block| self.shared_entries(cfg, block).is_empty())
    }

    /// Gives the region returns and ways out of its own. The new blocks do not disturb a layout.
    pub fn separate(&mut self, func: &mut Function, cfg: &Cfg) {
        for border in std::mem::take(&mut self.borders) {
            let entries = self.shared_entries(cfg, border);
            self.borders.extend(entries.is_empty().then_some(border));
            for from in entries {
                let middle = func.split_edge(from, border);
                settle_in_layout(func, from, middle, border);
                self.borders.push(middle);
            }
        }
        for index in 0..self.blocks.len() {
            let (exit, entries) = (self.blocks[index], self.shared_entries(cfg, self.blocks[index]));
            if let Some(&last) = entries.last() {
                let copy = copy_exit(func, exit, |from| self.states.get(from.index()) == Some(&State::Frameless));
                entries.iter().for_each(|&from| func.retarget(from, exit, copy));
                let above = func.previous_block(exit).filter(|above| entries.contains(above));
                settle_in_layout(func, above.unwrap_or(last), copy, exit);
                self.states[exit.index()] = State::Framed;
                self.blocks[index] = copy;
            }
        }
    }

    /// The blocks that run without a frame.
    pub fn blocks<'a>(&'a self, cfg: &'a Cfg) -> impl Iterator<Item = Block> + 'a {
        self.blocks.iter().copied().filter(|&block| {
            self.states.get(block.index()) != Some(&State::Exit)
                || cfg.predecessors(block).iter().all(|&from| self.is(from, State::Frameless))
        })
    }

    /// The blocks that make the frame.
    pub fn borders(&self) -> &[Block] {
        &self.borders
    }
}

/// Places `new`, which `from` now goes to in place of `old`, where it breaks no fall-through.
fn settle_in_layout(func: &mut Function, from: Block, new: Block, old: Block) {
    let next = std::iter::successors(func.next_block(from), |&block| func.next_block(block)).find(|&next| next != new);
    let falls_elsewhere = next.is_some_and(|next| next != old && func.edges(from).any(|(to, _)| to == next));
    let place = if falls_elsewhere { func.last_block() } else { from };
    if place != new {
        func.move_block_after(new, place);
    }
}

/// Copies a block with no successors. The copy's phis take over the inputs from the predecessors that `moves`.
fn copy_exit(func: &mut Function, exit: Block, moves: impl Fn(Block) -> bool) -> Block {
    let copy = func.new_block();
    let mut renamed: SmallVec<[(Reg, Reg); MOST_COPIED]> = SmallVec::new();
    for inst in func.insts(exit).collect::<SmallVec<[Inst; MOST_COPIED]>>() {
        let mut operands: SmallVec<[Operand; 8]> = func.operands(inst).into();
        for (index, operand) in operands.iter_mut().enumerate() {
            let Operand::Reg(reg, _) = operand else { continue };
            if index < func.def_count(inst) && !reg.is_physical() {
                renamed.push((*reg, func.new_reg(func.ty(*reg))));
            }
            *reg = renamed.iter().find(|pair| pair.0 == *reg).map_or(*reg, |pair| pair.1);
        }
        let new = func.insert_operands(Position::End(copy), func.opcode(inst), func.def_count(inst), &operands);
        func.set_flags(new, func.flags(inst));
        func.set_loc(new, func.loc(inst));
        func.debug.note_stand_in(new, inst);
    }
    for (from, to) in func.spots(exit).zip(func.spots(copy)).collect::<SmallVec<[_; MOST_COPIED]>>() {
        func.copy_bindings(from, to, &|reg| renamed.iter().find(|pair| pair.0 == reg).map_or(reg, |pair| pair.1));
    }
    func.retain_predecessors(copy, &moves);
    func.retain_predecessors(exit, |from| !moves(from));
    copy
}
