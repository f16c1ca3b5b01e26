//! How often each block runs, relative to the entry.
//!
//! Edges get probabilities from branch weights, or else from the shape of the code. One sweep then sends the entry's
//! mass forward, multiplying it at each loop header by the trips that the loop's exits suggest.

use super::{Cfg, Loops, refill};
use crate::op::*;
use crate::{Block, Function, Props};

/// The share of a branch that leaves a loop, or leads only to cold code, against 1 for its siblings.
const EXIT_WEIGHT: f32 = 1.0 / 15.0;
const COLD_WEIGHT: f32 = 1.0 / 2048.0;
/// An exit is listed again for each loop that it leaves. Past this many for each edge, a loop keeps only its likeliest.
const EXITS_PER_EDGE: usize = 4;
const LIKELIEST_EXITS: usize = 8;
const TRIP_RANGE: (f32, f32) = (3.0, 64.0);
const FREQUENCY_RANGE: (f32, f32) = (1e-9, 1e15);

#[derive(Default)]
pub struct Frequencies {
    blocks: Vec<f32>,
    /// By edge number.
    probabilities: Vec<f32>,
    cold: Vec<bool>,
    /// By loop.
    trips: Vec<f32>,
    exits: Vec<(Block, f32)>,
    exit_spans: Vec<std::ops::Range<usize>>,
}

impl Frequencies {
    pub fn compute(&mut self, func: &Function, cfg: &Cfg, loops: &Loops) {
        refill(&mut self.cold, cfg.block_count(), false);
        refill(&mut self.probabilities, cfg.edge_count(), 1.0);
        let any_cold_call = func.calls.iter().any(|call| call.cold);
        let is_cold_call = |inst| func.is(inst, Props::CALL) && func.call_data(inst).is_some_and(|call| call.cold);
        let mut heads_cold_cycle = false;
        for &block in cfg.reverse_postorder().iter().rev() {
            let is_doomed = match *cfg.successors(block) {
                [] => func.last(block).is_some_and(|inst| func.opcode(inst) == G_UNREACHABLE),
                [only] => self.cold[only.index()],
                [first, second] => {
                    self.weigh_edges(cfg, loops, block, &[first, second]);
                    self.cold[first.index()] & self.cold[second.index()]
                }
                ref successors => {
                    self.weigh_edges(cfg, loops, block, successors);
                    successors.iter().all(|successor| self.cold[successor.index()])
                }
            };
            let is_cold = is_doomed | func.info(block).is_landing_pad;
            let is_cold = is_cold || any_cold_call && func.insts(block).any(is_cold_call);
            self.cold[block.index()] = is_cold;
            heads_cold_cycle |= is_cold & cfg.heads_cycle(block);
        }
        // The edges back to such a block were weighed before it was known to be cold.
        if heads_cold_cycle {
            for &block in cfg.reverse_postorder().iter().filter(|&&block| cfg.successors(block).len() > 1) {
                self.weigh_edges(cfg, loops, block, cfg.successors(block));
            }
        }
        self.propagate(cfg, loops);
    }

    /// Inlined, so that the usual two successors take no loop.
    #[inline(always)]
    fn weigh_edges(&mut self, cfg: &Cfg, loops: &Loops, block: Block, successors: &[Block]) {
        let weights = &cfg.weights(block)[..successors.len()];
        let probabilities = &mut self.probabilities[cfg.edge_range(block)][..successors.len()];
        let innermost = loops.innermost(block);
        let total: f32 = weights.iter().sum();
        // Small weights are the compiler's own guesses, which loops and cold code override.
        let is_guess = total <= crate::GUESSED_WEIGHT_TOTAL as f32;
        let least = [1.0, total * 1e-6][usize::from(total > 0.0)];
        for ((probability, &weight), &to) in probabilities.iter_mut().zip(weights).zip(successors) {
            let (is_cold, leaves) = (self.cold[to.index()], innermost.is_some_and(|id| !loops.contains(id, to)));
            let shares = [[1.0, EXIT_WEIGHT], [COLD_WEIGHT; 2]];
            let share = shares[usize::from(is_guess & is_cold)][usize::from(is_guess & leaves)];
            *probability = share * if weight > least { weight } else { least };
        }
        let total: f32 = probabilities.iter().sum();
        probabilities.iter_mut().for_each(|probability| *probability /= total);
    }

    /// Solves each loop on its own, inner ones first, and then multiplies outward in.
    fn propagate(&mut self, cfg: &Cfg, loops: &Loops) {
        refill(&mut self.blocks, cfg.block_count(), 0.0);
        refill(&mut self.trips, loops.all().len(), 0.0);
        self.exits.clear();
        self.exit_spans.clear();
        for id in loops.all() {
            let start = self.exits.len();
            self.sweep(cfg, loops, Some(id));
            let leaving: f32 = self.exits[start..].iter().map(|exit| exit.1).sum();
            if self.exits.len() > EXITS_PER_EDGE * cfg.edge_count() {
                self.exits[start..].sort_by(|left, right| right.1.total_cmp(&left.1));
                self.exits.truncate(start + LIKELIEST_EXITS);
            }
            self.exits[start..].iter_mut().for_each(|exit| exit.1 /= leaving.max(f32::MIN_POSITIVE));
            self.trips[id.index()] = leaving.recip().clamp(TRIP_RANGE.0, TRIP_RANGE.1);
            self.exit_spans.push(start..self.exits.len());
        }
        self.sweep(cfg, loops, None);

        // A header holds the mass that enters its loop, and any other block its share of one trip.
        for &block in loops.order() {
            let (around, trips) = match loops.headed_by(block) {
                Some(id) => (loops.parent(id), self.trips[id.index()]),
                None => (loops.innermost(block), 1.0),
            };
            let scale = around.map_or(1.0, |id| self.blocks[loops.header(id).index()]);
            let frequency = &mut self.blocks[block.index()];
            *frequency = (*frequency * scale * trips).clamp(FREQUENCY_RANGE.0, FREQUENCY_RANGE.1);
        }
    }

    /// Sends one unit of mass through a loop or the whole function, treating inner loops as single blocks.
    #[inline(always)]
    fn sweep(&mut self, cfg: &Cfg, loops: &Loops, region: Option<super::Loop>) {
        let blocks = region.map_or(loops.order(), |id| loops.blocks(id));
        let first = blocks[0];
        self.blocks[first.index()] = 1.0;
        let mut index = 0;
        while let Some(&block) = blocks.get(index) {
            let mass = self.blocks[block.index()];
            let mut send = |exits: &mut Vec<(Block, f32)>, to: Block, share: f32| {
                if region.is_some_and(|id| !loops.contains(id, to)) {
                    exits.push((to, mass * share));
                } else {
                    // What comes back to the first block is never read.
                    self.blocks[to.index()] += mass * share;
                }
            };
            // A block of an inner loop can only be its header, since the rest is stepped over.
            match loops.innermost(block).filter(|&id| Some(id) != region) {
                Some(inner) => {
                    for edge in self.exit_spans[inner.index()].clone() {
                        let (to, share) = self.exits[edge];
                        send(&mut self.exits, to, share);
                    }
                    index += loops.blocks(inner).len();
                }
                None => {
                    for (&to, &share) in cfg.successors(block).iter().zip(&self.probabilities[cfg.edge_range(block)]) {
                        send(&mut self.exits, to, share);
                    }
                    index += 1;
                }
            }
        }
        self.blocks[first.index()] = if region.is_some() { 0.0 } else { 1.0 };
    }

    /// The entry's is 1.
    #[inline]
    pub fn of(&self, block: Block) -> f32 {
        self.blocks[block.index()]
    }

    /// The chance of going to each of [`Cfg::successors`].
    #[inline]
    pub fn probabilities(&self, cfg: &Cfg, block: Block) -> &[f32] {
        &self.probabilities[cfg.edge_range(block)]
    }

    /// How often control goes from `from` to `to`. It takes time in the number of successors.
    #[inline]
    pub fn of_edge(&self, cfg: &Cfg, from: Block, to: Block) -> f32 {
        let nth = cfg.successors(from).iter().position(|&successor| successor == to);
        nth.map_or(0.0, |nth| self.of(from) * self.probabilities(cfg, from)[nth])
    }
}
