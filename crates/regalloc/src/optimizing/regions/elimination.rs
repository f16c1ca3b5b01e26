//! The cheapest way to put each node of a graph in a register or in memory, for several goals at once.
//!
//! A node with at most two neighbours can be left out: whatever those two choose, its own best choice follows, and so
//! its costs pass on to them and to a link between them. Structured code vanishes that way, in one pass that serves
//! all goals. What is left takes a minimum cut for each goal that is asked for.

use std::ops::{Add, AddAssign, Sub};

use gisel_mir::analysis::refill;

use super::min_cut::MinCut;
use crate::optimizing::program::NONE;

pub(super) const GOALS: usize = 8;
/// The size of the table that finds a link by its ends.
const RECENT_BITS: u32 = 12;

/// By goal.
#[derive(Clone, Copy, Default)]
#[repr(align(16))]
pub(super) struct Costs(pub [f32; GOALS]);

impl Costs {
    const ZERO: Costs = Costs([0.0; GOALS]);

    #[inline(always)]
    fn zip(mut self, other: Costs, combine: impl Fn(f32, f32) -> f32) -> Costs {
        for (own, other) in self.0.iter_mut().zip(other.0) {
            *own = combine(*own, other);
        }
        self
    }

    #[inline(always)]
    fn min(self, other: Costs) -> Costs {
        self.zip(other, |left, right| if left < right { left } else { right })
    }
}

impl Add for Costs {
    type Output = Costs;
    #[inline(always)]
    fn add(self, other: Costs) -> Costs {
        self.zip(other, f32::add)
    }
}

impl Sub for Costs {
    type Output = Costs;
    #[inline(always)]
    fn sub(self, other: Costs) -> Costs {
        self.zip(other, f32::sub)
    }
}

impl AddAssign for Costs {
    #[inline(always)]
    fn add_assign(&mut self, other: Costs) {
        *self = *self + other;
    }
}

#[derive(Clone, Copy)]
struct Node {
    /// What a register costs here more than memory.
    bias: Costs,
    first_end: u32,
    /// The number of its links, or [`GONE`].
    degree: u32,
    /// Its number in the cut, if it is left for that.
    number: u32,
}

/// The degree of a node that is left out. The spare node starts with it, and so is never low enough to be next.
const GONE: u32 = u32::MAX;

/// One end of a link. The index of the other differs in the lowest bit.
#[derive(Clone, Copy)]
struct End {
    /// What it costs if only this end is in a register.
    alone: Costs,
    node: u32,
    next: u32,
    is_gone: bool,
}

/// An end of a link that costs nothing and leads to a spare node. It stands in where a node has fewer than two links.
const NO_LINK: u32 = 0;

#[derive(Default)]
pub(super) struct Graph {
    nodes: Vec<Node>,
    ends: Vec<End>,
    /// The first end of a link, by a hash of its nodes. A miss only leaves two links where one would do.
    recent: Vec<u32>,
    stack: Vec<u32>,
    /// The nodes that were left out, with their own ends of the links that they had then.
    eliminated: Vec<(u32, [u32; 2])>,
    /// What those cost if all the rest is in memory.
    settled: Costs,
    /// No choice for the rest costs less than this.
    least_for_rest: Costs,
    rest: Vec<u32>,
    rest_links: Vec<u32>,
    cut: MinCut,
}

impl Graph {
    pub fn reset(&mut self, biases: impl Iterator<Item = Costs>) {
        self.nodes.clear();
        self.nodes.extend(biases.map(|bias| Node { bias, first_end: NONE, degree: 0, number: NONE }));
        let spare = self.nodes.len() as u32;
        self.nodes.push(Node { bias: Costs::ZERO, first_end: NONE, degree: GONE, number: NONE });
        refill(&mut self.ends, 2, End { alone: Costs::ZERO, node: spare, next: NONE, is_gone: true });
        self.recent.resize(1 << RECENT_BITS, NO_LINK);
    }

    /// Adds to the cost of having `node` in a register. A negative cost is a gain.
    #[inline(always)]
    pub fn charge(&mut self, node: u32, cost: Costs) {
        self.nodes[node as usize].bias += cost;
    }

    /// Adds what it costs if only the first of two nodes is in a register, and if only the second is.
    #[inline(always)]
    pub fn link(&mut self, nodes: [u32; 2], alone: [Costs; 2]) {
        if nodes[0] == nodes[1] {
            return;
        }
        let (low, high) = (nodes[0].min(nodes[1]), nodes[0].max(nodes[1]));
        let hash = (low.wrapping_mul(0x85eb_ca6b) ^ high).wrapping_mul(0x9e37_79b9) >> (u32::BITS - RECENT_BITS);
        let known = &mut self.recent[hash as usize];
        if let Some([first, second]) = self.ends.get_mut(*known as usize..*known as usize + 2)
            && !first.is_gone & (first.node.min(second.node) == low) & (first.node.max(second.node) == high)
        {
            let is_reversed = usize::from(first.node != nodes[0]);
            first.alone += alone[is_reversed];
            second.alone += alone[is_reversed ^ 1];
            return;
        }
        *known = self.ends.len() as u32;
        for side in 0..2 {
            let data = &mut self.nodes[nodes[side] as usize];
            let next = std::mem::replace(&mut data.first_end, self.ends.len() as u32);
            data.degree += 1;
            self.ends.push(End { alone: alone[side], node: nodes[side], next, is_gone: false });
        }
    }

    /// Leaves out all the nodes that it can. Nothing may be charged or linked afterward.
    pub fn reduce(&mut self) {
        self.eliminated.clear();
        self.settled = Costs::ZERO;
        let count = self.nodes.len() as u32 - 1;
        for reached in 0..count {
            let mut next = Some(reached);
            while let Some(node) = next {
                if self.nodes[node as usize].degree <= 2 {
                    for neighbour in self.eliminate(node) {
                        if neighbour < reached && self.nodes[neighbour as usize].degree <= 2 {
                            self.stack.push(neighbour);
                        }
                    }
                }
                next = self.stack.pop();
            }
        }
        self.gather_rest(count);
    }

    /// Gives the neighbours that it had.
    #[inline(always)]
    fn eliminate(&mut self, node: u32) -> [u32; 2] {
        let Node { bias, first_end: mut cursor, degree, .. } = self.nodes[node as usize];
        self.nodes[node as usize].degree = GONE;
        let mut own = [NO_LINK; 2];
        for end in &mut own[..degree as usize] {
            while self.ends[cursor as usize].is_gone {
                cursor = self.ends[cursor as usize].next;
            }
            (*end, cursor) = (cursor, self.ends[cursor as usize].next);
        }
        self.eliminated.push((node, own));
        let mut detach = |end: u32| {
            let [near, far] = [end as usize, end as usize ^ 1];
            (self.ends[near].is_gone, self.ends[far].is_gone) = (true, true);
            self.nodes[self.ends[far].node as usize].degree -= 1;
            (self.ends[far].node, self.ends[near].alone, self.ends[far].alone)
        };
        let (first, without_first, first_alone) = detach(own[0]);
        let (second, without_second, second_alone) = detach(own[1]);

        // The node's least cost, by which neighbours are in a register.
        let neither = Costs::ZERO.min(bias + without_first + without_second);
        let only_first = first_alone.min(bias + without_second);
        let only_second = second_alone.min(bias + without_first);
        let both = (first_alone + second_alone).min(bias);
        self.settled += neither;
        self.charge(first, only_first - neither);
        self.charge(second, both - only_first);
        if degree == 2 {
            // Only rounding can make this negative.
            let apart = Costs::ZERO - Costs::ZERO.min((both - only_first) - (only_second - neither));
            self.link([first, second], [Costs::ZERO, apart]);
        }
        [first, second]
    }

    fn gather_rest(&mut self, count: u32) {
        self.rest.clear();
        self.rest_links.clear();
        self.least_for_rest = Costs::ZERO;
        if self.eliminated.len() == count as usize {
            return;
        }
        self.rest.extend((0..count).filter(|&node| self.nodes[node as usize].degree != GONE));
        for (number, &node) in (0..).zip(&self.rest) {
            self.nodes[node as usize].number = number;
            self.least_for_rest += Costs::ZERO.min(self.nodes[node as usize].bias);
        }
        self.rest_links.extend((0..self.ends.len() as u32).step_by(2).filter(|&end| !self.ends[end as usize].is_gone));
    }

    /// What the best region for `goal` gains over having every node in memory, if that is more than `floor`.
    pub fn gain_above(&mut self, goal: usize, floor: f32) -> Option<f32> {
        let mut gain = -self.settled.0[goal];
        if gain - self.least_for_rest.0[goal] <= floor {
            return None;
        }
        if !self.rest.is_empty() {
            self.cut.reset(self.rest.iter().map(|&node| self.nodes[node as usize].bias.0[goal]));
            for &end in &self.rest_links {
                let (from, to) = (&self.ends[end as usize], &self.ends[end as usize + 1]);
                let number = |end: &End| self.nodes[end.node as usize].number;
                self.cut.link(number(from), number(to), to.alone.0[goal], from.alone.0[goal]);
            }
            gain += self.cut.solve();
        }
        (gain > floor).then_some(gain)
    }

    /// Tells by node which are in the region that [`Self::gain_above`] has just found.
    pub fn region(&self, goal: usize, inside: &mut Vec<bool>) {
        refill(inside, self.nodes.len(), false);
        (0..).zip(&self.rest).for_each(|(number, &node)| inside[node as usize] = self.cut.is_in_register(number));
        for &(node, own) in self.eliminated.iter().rev() {
            let pull = |end: u32| {
                let (near, far) = (&self.ends[end as usize], &self.ends[end as usize ^ 1]);
                [near.alone.0[goal], -far.alone.0[goal]][usize::from(inside[far.node as usize])]
            };
            inside[node as usize] = self.nodes[node as usize].bias.0[goal] + pull(own[0]) + pull(own[1]) < 0.0;
        }
        inside.pop();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Costs are small whole numbers, so that sums are exact.
    #[test]
    fn the_region_is_the_best_of_all() {
        let (mut random, mut graph, mut inside) = (fastrand::Rng::with_seed(1), Graph::default(), Vec::new());
        for _ in 0..2000 {
            let count = random.u32(1..=7);
            let bias = |random: &mut fastrand::Rng| match random.i8(-9..=10) {
                10 => f32::INFINITY,
                cost => cost.into(),
            };
            let biases: Vec<_> = (0..count).map(|_| Costs(std::array::from_fn(|_| bias(&mut random)))).collect();
            let costs = |random: &mut fastrand::Rng| Costs(std::array::from_fn(|_| random.u8(0..5).into()));
            let links: Vec<_> = (0..random.u32(0..3 * count))
                .map(|_| ([random.u32(..count), random.u32(..count)], [costs(&mut random), costs(&mut random)]))
                .collect();
            graph.reset(biases.iter().copied());
            links.iter().for_each(|&(nodes, alone)| graph.link(nodes, alone));
            graph.reduce();
            for goal in 0..GOALS {
                let cost_of = |is_inside: &dyn Fn(u32) -> bool| {
                    let own = (0..count).filter(|&node| is_inside(node)).map(|node| biases[node as usize].0[goal]);
                    let cut = links.iter().filter(|(nodes, _)| is_inside(nodes[0]) != is_inside(nodes[1]));
                    own.chain(cut.map(|(nodes, alone)| alone[usize::from(is_inside(nodes[1]))].0[goal])).sum::<f32>()
                };
                let least = (0..1 << count).map(|set| cost_of(&|node| set >> node & 1 != 0)).fold(0.0, f32::min);
                assert_eq!(graph.gain_above(goal, -least), None);
                assert_eq!(graph.gain_above(goal, -least - 0.5), Some(-least));
                graph.region(goal, &mut inside);
                assert_eq!(cost_of(&|node| inside[node as usize]), least);
            }
        }
    }
}
