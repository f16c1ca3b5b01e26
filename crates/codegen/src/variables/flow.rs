//! Finds which value each holder has, and which fact each column has, on every path to the start of a block.
//!
//! No stale value survives: a path leads to each definition that has not passed it, and on that path no holder has the
//! value and no fact names it. The blocks of a cycle are run until what leaves them settles.

use gisel_mir::analysis::{Cfg, refill};
use gisel_mir::debug::Term;
use gisel_mir::{Block, Function};
use gisel_regalloc::Births;

use super::NONE;
use super::events::{Events, State};
use super::formulas::{Fact, Formulas, Part};
use super::holders::{Cell, Holders};
use super::inputs::{Inputs, Phi};
use super::pieces::{Column, Pieces};

/// From this round on a block can only lose facts, so that the rounds end.
const LAST_FREE_ROUND: usize = 6;
/// After this round, a block that has not settled forgets all.
const LAST_ROUND: usize = 32;
/// Both halves of a state are a multiple of this long, for vector instructions.
pub const CHUNK: usize = 4;

#[derive(Clone, Copy, Default)]
struct Rows {
    /// Where its states are. A block with one predecessor starts with that one's last.
    entry: usize,
    exit: usize,
    has_run: bool,
    is_due: bool,
}

#[derive(Default)]
pub struct Flow {
    /// It only grows.
    states: Vec<u32>,
    /// By block.
    rows: Vec<Rows>,
    /// The length of a state, and where its columns start.
    pub width: usize,
    pub first_column: usize,
    current: Vec<u32>,
    /// The predecessors that have run, each with the block that phis know it as, and its last state.
    sources: Vec<(Option<Block>, usize)>,
}

impl Flow {
    #[inline]
    pub fn entry(&self, block: Block) -> &[u32] {
        &self.states[self.rows[block.index()].entry..][..self.width]
    }
}

struct Halves<'a> {
    values: &'a mut [u32],
    facts: &'a mut [u32],
}

impl State for Halves<'_> {
    #[inline]
    fn value(&self, cell: Cell) -> u32 {
        self.values[usize::from(cell)]
    }

    #[inline]
    fn set(&mut self, cell: Cell, value: u32) {
        self.values[usize::from(cell)] = value;
    }

    #[inline]
    fn bind(&mut self, column: Column, fact: u32) {
        self.facts[usize::from(column)] = fact;
    }
}

pub struct Problem<'a> {
    pub func: &'a Function,
    pub cfg: &'a Cfg,
    pub inputs: &'a mut Inputs,
    pub births: &'a Births,
    pub holders: &'a Holders,
    pub pieces: &'a Pieces,
    pub events: &'a Events,
    pub formulas: &'a mut Formulas,
}

impl Problem<'_> {
    pub fn solve(mut self, flow: &mut Flow) {
        self.reset(flow);
        let (order, mut rank) = (self.cfg.reverse_postorder(), 0);
        while rank < order.len() {
            let end = if self.cfg.heads_cycle(order[rank]) { self.end_of_cycles(rank) } else { rank + 1 };
            self.settle(flow, &order[rank..end]);
            rank = end;
        }
    }

    fn reset(&self, flow: &mut Flow) {
        flow.first_column = self.holders.places.len().next_multiple_of(CHUNK);
        flow.width = flow.first_column + self.pieces.column_count().next_multiple_of(CHUNK);
        refill(&mut flow.current, flow.width, NONE);
        refill(&mut flow.rows, self.func.block_count(), Rows::default());
        let mut size = 0;
        let mut new_row = || {
            size += flow.width;
            size - flow.width
        };
        for &block in self.cfg.reverse_postorder() {
            let entry = match *self.cfg.predecessors(block) {
                [only] if block != self.func.entry() => flow.rows[only.index()].exit,
                _ => new_row(),
            };
            let exit = if self.cfg.successors(block).is_empty() { entry } else { new_row() };
            flow.rows[block.index()] = Rows { entry, exit, has_run: false, is_due: true };
        }
        flow.states.resize(flow.states.len().max(size), NONE);
    }

    /// The first rank after `start` that no edge leads back across.
    fn end_of_cycles(&self, start: usize) -> usize {
        let (cfg, mut rank, mut end) = (self.cfg, start, start + 1);
        while rank < end {
            let sources = cfg.predecessors(cfg.reverse_postorder()[rank]);
            end = sources.last().map_or(end, |&from| end.max(cfg.rank(from) as usize + 1));
            rank += 1;
        }
        end
    }

    fn settle(&mut self, flow: &mut Flow, blocks: &[Block]) {
        let (mut is_settled, mut round) = (false, 0);
        while !std::mem::replace(&mut is_settled, true) {
            for &block in blocks {
                if std::mem::take(&mut flow.rows[block.index()].is_due) && self.visit(flow, block, round) {
                    for &to in self.cfg.successors(block) {
                        flow.rows[to.index()].is_due = true;
                        is_settled &= self.cfg.rank(to) > self.cfg.rank(block);
                    }
                }
            }
            round += 1;
        }
    }

    /// Gives whether what leaves the block has changed.
    fn visit(&mut self, flow: &mut Flow, block: Block, round: usize) -> bool {
        let Rows { entry, exit, has_run, .. } = flow.rows[block.index()];
        if self.cfg.predecessors(block).len() == 1 && block != self.func.entry() {
            flow.current.copy_from_slice(&flow.states[entry..][..flow.width]);
        } else {
            self.meet(flow, block);
            flow.states[entry..][..flow.width].copy_from_slice(&flow.current);
        }
        if self.cfg.successors(block).is_empty() {
            return false;
        }
        let (values, facts) = flow.current.split_at_mut(flow.first_column);
        let range = self.events.ranges[block.index()].clone();
        self.events.run(range, self.births, self.holders, &mut Halves { values, facts });
        let old = &mut flow.states[exit..][..flow.width];
        if round >= LAST_FREE_ROUND {
            intersect(&mut flow.current, old);
        }
        if has_run && *old == *flow.current {
            return false;
        }
        if round > LAST_ROUND {
            flow.current.fill(NONE);
        }
        old.copy_from_slice(&flow.current);
        flow.rows[block.index()].has_run = true;
        true
    }

    /// Puts in `flow.current` what all predecessors agree on. Those that have not run are taken to, and are checked
    /// when they have.
    fn meet(&mut self, flow: &mut Flow, block: Block) {
        let Flow { states, rows, width, first_column, current, sources } = flow;
        if block == self.func.entry() {
            current.fill(NONE);
            self.events.initial.iter().for_each(|&(column, fact)| current[*first_column + usize::from(column)] = fact);
            return;
        }
        sources.clear();
        for &from in self.cfg.predecessors(block).iter().filter(|from| rows[from.index()].has_run) {
            let exit = rows[from.index()].exit;
            match sources.is_empty() {
                true => current.copy_from_slice(&states[exit..][..*width]),
                false => intersect(current, &states[exit..][..*width]),
            }
            sources.push((self.origin_of_edge(from), exit));
        }
        let phis = self.inputs.phis_of(block);
        if phis.is_empty() || sources.len() < 2 {
            return;
        }
        let firsts = &states[sources[0].1..][*first_column..*width];
        for ((fact, &first), column) in current[*first_column..].iter_mut().zip(firsts).zip(*first_column..) {
            if *fact != first {
                let held = sources.iter().map(|&(from, exit)| (from, states[exit + column]));
                *fact = self.joining_phi(phis.clone(), first, held).unwrap_or(NONE);
            }
        }
    }

    /// Looks past the blocks that have been put on the edge since the phis were noted.
    fn origin_of_edge(&self, mut from: Block) -> Option<Block> {
        while from.index() >= self.inputs.block_count {
            let &[above] = self.cfg.predecessors(from) else { return None };
            from = above;
        }
        Some(from)
    }

    /// The fact for a phi that takes from each predecessor what a piece is there.
    fn joining_phi(
        &mut self,
        mut phis: std::ops::Range<usize>,
        first: u32,
        held: impl Iterator<Item = (Option<Block>, u32)> + Clone,
    ) -> Option<u32> {
        let (func, births, piece) = (self.func, self.births, self.formulas.facts[first as usize].piece);
        let is_of_piece = |fact: u32| self.formulas.facts.get(fact as usize).is_some_and(|it| it.piece == piece);
        if !held.clone().all(|(_, fact)| is_of_piece(fact)) {
            return None;
        }
        let phi = phis.find(|&phi| {
            held.clone().all(|(from, fact)| {
                let Fact { formula, .. } = self.formulas.facts[fact as usize];
                from.is_some_and(|from| self.inputs.formula_on_edge(phi, from, func, births, self.formulas) == formula)
            })
        })?;
        // Equal formulas for values of two widths agree only in the narrower.
        let (fragment, &Phi { result, .. }) = (self.pieces.list[piece as usize].fragment, self.inputs.phi(phi));
        let Term::Value(reg, _) = func.debug.terms.get(result) else { return None };
        let part = Part { offset: 0, bits: fragment.end - fragment.start };
        let formula = self.formulas.of(func, births, result, part);
        (func.ty(reg).bits() >= part.bits).then(|| self.formulas.fact(piece, formula))
    }
}

#[inline]
fn intersect(state: &mut [u32], other: &[u32]) {
    for (own, other) in state.as_chunks_mut::<CHUNK>().0.iter_mut().zip(other.as_chunks::<CHUNK>().0) {
        *own = std::array::from_fn(|index| if own[index] == other[index] { own[index] } else { NONE });
    }
}
