//! The cheapest way to put each node of a graph in a register or in memory, as a minimum cut.
//!
//! Nodes that prefer memory have a surplus, and nodes that prefer a register a deficit. Surplus flows along links
//! toward the nearest deficit. The nodes that can still reach a deficit afterward are the smallest best region.

use gisel_mir::analysis::refill;

use crate::optimizing::program::NONE;

/// Any cut gives correct code, so the search stops after this many linear rounds.
const MOST_ROUNDS: usize = 8;

#[derive(Clone, Copy)]
struct Arc {
    to: u32,
    next: u32,
    capacity: f32,
}

#[derive(Default)]
pub(super) struct MinCut {
    /// By node, what a register costs there more than memory.
    surplus: Vec<f32>,
    first_arcs: Vec<u32>,
    /// An arc and its reverse differ in the lowest bit of their index.
    arcs: Vec<Arc>,
    distances: Vec<u32>,
    reached: Vec<u32>,
    deficits: Vec<u32>,
    /// The costs as they were given.
    biases: Vec<f32>,
    links: Vec<[f32; 2]>,
}

impl MinCut {
    /// Takes the cost of having each node in a register. A negative cost is a gain.
    pub fn reset(&mut self, biases: impl Iterator<Item = f32>) {
        self.biases.clear();
        self.biases.extend(biases);
        refill(&mut self.first_arcs, self.biases.len(), NONE);
        self.arcs.clear();
        self.links.clear();
    }

    #[inline]
    fn charge(&mut self, node: u32, cost: f32) {
        self.biases[node as usize] += cost;
    }

    #[inline]
    fn is_barred(&self, node: u32) -> bool {
        self.biases[node as usize] == f32::INFINITY
    }

    /// It costs `reload` if only `to` is in a register, and `store` if only `from` is.
    #[inline]
    pub fn link(&mut self, from: u32, to: u32, reload: f32, store: f32) {
        // A node that cannot have a register leaves the graph.
        if self.is_barred(from) {
            self.charge(to, reload);
        } else if self.is_barred(to) {
            self.charge(from, store);
        } else if reload + store > 0.0 {
            for (from, to, capacity) in [(from, to, reload), (to, from, store)] {
                let next = std::mem::replace(&mut self.first_arcs[from as usize], self.arcs.len() as u32);
                self.arcs.push(Arc { to, next, capacity });
            }
            self.links.push([reload, store]);
        }
    }

    /// Finds the region, and gives what it gains over having every node in memory.
    pub fn solve(&mut self) -> f32 {
        self.surplus.clone_from(&self.biases);
        refill(&mut self.distances, self.surplus.len(), NONE);
        self.reached.clear();
        self.deficits.clear();
        self.deficits.extend((0..).zip(&self.surplus).filter(|(_, surplus)| **surplus < 0.0).map(|(node, _)| node));
        for _ in 0..MOST_ROUNDS {
            if !self.search() {
                break;
            }
            self.push_surplus();
        }
        let mut cost: f32 = self.reached.iter().map(|&node| self.biases[node as usize]).sum();
        for (pair, &[reload, store]) in self.arcs.chunks_exact(2).zip(&self.links) {
            match (self.is_in_register(pair[1].to), self.is_in_register(pair[0].to)) {
                (false, true) => cost += reload,
                (true, false) => cost += store,
                _ => {}
            }
        }
        -cost
    }

    /// Finds the distance from each node to a deficit. Tells whether any surplus can still reach one.
    fn search(&mut self) -> bool {
        self.reached.drain(..).for_each(|node| self.distances[node as usize] = NONE);
        self.deficits.retain(|&node| self.surplus[node as usize] < 0.0);
        self.deficits.iter().for_each(|&node| self.distances[node as usize] = 0);
        self.reached.extend_from_slice(&self.deficits);
        let (mut cursor, mut meets_surplus) = (0, false);
        while let Some(&node) = self.reached.get(cursor) {
            cursor += 1;
            meets_surplus |= self.surplus[node as usize] > 0.0;
            let mut index = self.first_arcs[node as usize] as usize;
            while let Some(&Arc { to, next, .. }) = self.arcs.get(index) {
                if self.distances[to as usize] == NONE && self.arcs[index ^ 1].capacity > 0.0 {
                    self.distances[to as usize] = self.distances[node as usize] + 1;
                    self.reached.push(to);
                }
                index = next as usize;
            }
        }
        meets_surplus
    }

    /// Moves surplus one step closer, from the farthest nodes in. Nodes that keep some drop out of the region.
    fn push_surplus(&mut self) {
        for &node in self.reached.iter().rev() {
            let node = node as usize;
            let mut index = self.first_arcs[node] as usize;
            while self.surplus[node] > 0.0
                && let Some(&Arc { to, next, capacity }) = self.arcs.get(index)
            {
                if self.distances[to as usize] < self.distances[node] {
                    let amount = capacity.min(self.surplus[node]);
                    self.arcs[index].capacity -= amount;
                    self.arcs[index ^ 1].capacity += amount;
                    self.surplus[node] -= amount;
                    self.surplus[to as usize] += amount;
                }
                index = next as usize;
            }
            if self.surplus[node] > 0.0 {
                self.distances[node] = NONE;
            }
        }
        self.reached.retain(|&node| self.distances[node as usize] != NONE);
    }

    #[inline]
    pub fn is_in_register(&self, node: u32) -> bool {
        self.distances[node as usize] != NONE
    }
}
