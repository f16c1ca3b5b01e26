//! Orders blocks by joining them into chains along the busiest edges (after Pettis and Hansen).
//!
//! Loops go first, from the inside out, and each becomes one chain, so that it stays in one piece. Its rare paths are
//! left for the end.

use gisel_mir::analysis::{ControlFlow, Loop};
use gisel_mir::op::*;
use gisel_mir::{Block, Function};

/// Falling through an unconditional edge saves the whole jump, and not only its being taken.
const JUMP_BONUS: f32 = 2.1;
/// A loop whose latch tests already has the best shape, so its back edge gives way to most others.
const BACK_EDGE_DISCOUNT: f32 = 0.3;
/// Chains that run less often than this, relative to the header or the entry, leave their loop or go last.
const RARE_IN_LOOP: f32 = 1.0 / 200.0;
const RARE: f32 = 1.0 / 200.0;
/// A way to a block stays near it if it is taken at least this often, against the busier one.
const NOT_RARE: f32 = 0.25;
/// An edge that leaves more loops than this belongs to none.
const MOST_LEVELS: usize = 32;
/// How far down its chain a loop's header is looked for.
const MOST_ABOVE: usize = 32;

#[derive(Clone, Copy)]
struct Link {
    next: Option<Block>,
    has_previous: bool,
    /// At either end of a chain, the other end.
    other_end: Block,
    /// At the head of a chain, the frequency of its busiest block.
    heat: f32,
}

struct Edge {
    /// The innermost loop that has both ends; the function as a whole comes after every loop.
    region: u32,
    weight: f32,
    from: Block,
    to: Block,
}

#[derive(Default)]
pub struct Chains {
    links: Vec<Link>,
    edges: Vec<Edge>,
    heads: Vec<Block>,
    /// By loop: the head of its chain when it was finished.
    tops: Vec<Block>,
    order: Vec<Block>,
}

impl Chains {
    pub fn order(&mut self, func: &Function, flow: &ControlFlow) -> &[Block] {
        let alone =
            |block| Link { next: None, has_previous: false, other_end: block, heat: flow.frequencies.of(block) };
        self.links.clear();
        self.links.extend((0..func.block_count()).map(Block::new).map(alone));
        self.collect_edges(func, flow);

        self.tops.clear();
        let mut done = 0;
        for id in flow.loops.all() {
            done = self.join_edges(done, id.0);
            self.close_loop(flow, id);
        }
        self.join_edges(done, u32::MAX);

        self.order.clear();
        for is_rare in [false, true] {
            for &head in flow.loops.order() {
                let link = self.links[head.index()];
                if !link.has_previous && (link.heat < RARE) == is_rare {
                    self.order.extend(std::iter::successors(Some(head), |block| self.links[block.index()].next));
                }
            }
        }
        &self.order
    }

    fn collect_edges(&mut self, func: &Function, flow: &ControlFlow) {
        let ControlFlow { cfg, loops, frequencies, .. } = flow;
        self.edges.clear();
        for &from in
            loops.order().iter().filter(|&&block| func.last(block).is_some_and(|inst| func.opcode(inst) == G_BR))
        {
            let successors = cfg.successors(from);
            for (&to, &probability) in successors.iter().zip(frequencies.probabilities(cfg, from)) {
                if to == from || func.info(to).is_landing_pad && !func.info(from).is_landing_pad {
                    continue;
                }
                let around = std::iter::successors(loops.innermost(from), |&id| loops.parent(id));
                let region = around.take(MOST_LEVELS).find(|&id| loops.contains(id, to));
                let is_back_edge = region.is_some_and(|id| loops.header(id) == to);
                let bonus = match successors.len() {
                    1 if is_back_edge && !follows_exit_test(flow, from) => 1.0,
                    1 => JUMP_BONUS,
                    _ if is_back_edge => BACK_EDGE_DISCOUNT,
                    _ => 1.0,
                };
                let taken = frequencies.of(from) * probability;
                if region.is_none() && passes_over_sibling(flow, from, to, taken) {
                    continue;
                }
                let weight = taken * bonus;
                self.edges.push(Edge { region: region.map_or(u32::MAX, |id| id.0), weight, from, to });
            }
        }
        // The sort is stable, so of equal edges the first in the source wins.
        self.edges.sort_by_key(|edge| u64::from(edge.region) << 32 | u64::from(!edge.weight.to_bits()));
    }

    /// Joins along the edges of one region, which start at `first`. Gives where they end.
    fn join_edges(&mut self, first: usize, region: u32) -> usize {
        let count = self.edges[first..].iter().take_while(|edge| edge.region == region).count();
        for index in first..first + count {
            let Edge { from, to, .. } = self.edges[index];
            let (tail, head) = (self.links[from.index()], self.links[to.index()]);
            if tail.next.is_none() && !head.has_previous && tail.other_end != to {
                self.append(tail.other_end, to);
            }
        }
        first + count
    }

    /// Puts the chain that starts at `second` after the one that starts at `first`.
    fn append(&mut self, first: Block, second: Block) {
        let (tail, Link { other_end: end, heat, .. }) =
            (self.links[first.index()].other_end, self.links[second.index()]);
        self.links[tail.index()].next = Some(second);
        self.links[second.index()].has_previous = true;
        self.links[end.index()].other_end = first;
        let head = &mut self.links[first.index()];
        (head.other_end, head.heat) = (end, head.heat.max(heat));
    }

    /// Makes one chain of all that are not rare in the loop.
    fn close_loop(&mut self, flow: &ControlFlow, id: Loop) {
        let (loops, header) = (&flow.loops, flow.loops.header(id));
        let least = flow.frequencies.of(header) * RARE_IN_LOOP;
        self.heads.clear();
        let mut rest = loops.blocks(id);
        while let Some(&block) = rest.first() {
            let inner = loops.headed_by(block).filter(|&inner| inner != id);
            let head = inner.map_or(block, |inner| self.tops[inner.index()]);
            let link = self.links[head.index()];
            self.heads.extend((!link.has_previous && link.heat >= least).then_some(head));
            rest = &rest[inner.map_or(1, |inner| loops.blocks(inner).len())..];
        }
        // The chain that falls into the header goes first, and the rest keep their order.
        let is_top = |head: Block| {
            std::iter::successors(Some(head), |block| self.links[block.index()].next)
                .take(MOST_ABOVE)
                .any(|block| block == header)
        };
        let top =
            self.heads.iter().copied().find(|&head| is_top(head)).or(self.heads.first().copied()).unwrap_or(header);
        for index in 0..self.heads.len() {
            if self.heads[index] != top {
                self.append(top, self.heads[index]);
            }
        }
        self.tops.push(top);
    }
}

/// Whether only a test that may leave the loop leads to `latch`. Above the header, the latch then needs no jump.
fn follows_exit_test(flow: &ControlFlow, latch: Block) -> bool {
    let (&[test], Some(id)) = (flow.cfg.predecessors(latch), flow.loops.innermost(latch)) else { return false };
    matches!(flow.cfg.successors(test), &[first, second] if flow.loops.contains(id, first) != flow.loops.contains(id, second))
}

/// Whether falling from `from` into `to` would send a later way there, which is not rare, far off. Outside loops,
/// the long jumps there and back cost more than the short one that is saved.
fn passes_over_sibling(flow: &ControlFlow, from: Block, to: Block, taken: f32) -> bool {
    let ControlFlow { cfg, frequencies, .. } = flow;
    cfg.predecessors(to).last().is_some_and(|&last| {
        last != from
            && !cfg.heads_cycle(to)
            && cfg.successors(last).len() <= 2
            && frequencies.of_edge(cfg, last, to) >= NOT_RARE * taken
    })
}
