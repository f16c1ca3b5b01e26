//! Replaces the loads of a variable by the values that were stored.
//!
//! Phis may go in the iterated dominance frontier of the stores, but one is only made when a load, or another phi, asks
//! for it. The work is then in the size of that frontier, or of the variable's live range if that is smaller.

use gisel_mir::analysis::{Cfg, Dominators, refill};
use gisel_mir::debug::Loc;
use gisel_mir::op::*;
use gisel_mir::sort::sort_by_key;
use gisel_mir::{Block, Builder, Function, Inst, Operand, Position, Reg, Type, operands};
use rustc_hash::FxHashSet;

use crate::edit::{Insts, slot_address};

/// A block in which the variable may get a new value.
#[derive(Clone, Copy)]
struct Point {
    block: Block,
    stored: Option<Reg>,
    is_join: bool,
    phi: Option<Reg>,
    /// The nearest point that dominates it.
    parent: Option<usize>,
}

#[derive(Default)]
struct Flow {
    is_known: bool,
    cfg: Cfg,
    dominators: Dominators,
    has_frontiers: bool,
    frontiers: Vec<Vec<Block>>,
}

impl Flow {
    fn compute(&mut self, func: &Function) {
        if !std::mem::replace(&mut self.is_known, true) {
            self.cfg.compute(func);
            self.dominators.compute(&self.cfg);
            self.has_frontiers = false;
        }
    }

    fn find_frontiers(&mut self) {
        if std::mem::replace(&mut self.has_frontiers, true) {
            return;
        }
        let count = self.cfg.block_count();
        self.frontiers.resize_with(self.frontiers.len().max(count), Vec::new);
        self.frontiers[..count].iter_mut().for_each(Vec::clear);
        for &join in self.cfg.reverse_postorder().iter().filter(|&&block| self.cfg.predecessors(block).len() > 1) {
            for &predecessor in self.cfg.predecessors(join) {
                let mut runner = Some(predecessor);
                while let Some(block) = runner.filter(|_| runner != self.dominators.parent(join))
                    && self.frontiers[block.index()].last() != Some(&join)
                {
                    self.frontiers[block.index()].push(join);
                    runner = self.dominators.parent(block);
                }
            }
        }
    }
}

#[derive(Default)]
pub struct SsaBuilder {
    flow: Flow,
    /// In the order of the dominator tree, once they are complete.
    points: Vec<Point>,
    /// Places in that order, each with the nearest point that dominates the blocks from there on.
    stretches: Vec<(u32, Option<usize>)>,
    /// By block, its index among the points. An entry counts if the point there agrees.
    indices: Vec<u32>,
    /// The blocks at whose start the variable is live. They are found only when the frontier is large.
    live: FxHashSet<Block>,
    /// Loads that no store precedes in their block.
    open_loads: Vec<Inst>,
    unfilled_phis: Vec<(Reg, Block)>,
    operands: Vec<Operand>,
    /// By the result of a load, what takes its place.
    replacements: Vec<Reg>,
    promoted: Vec<Inst>,
}

impl SsaBuilder {
    pub fn forget_flow(&mut self) {
        self.flow.is_known = false;
    }

    /// `accesses` are all the variable's, with those of one block together and in order.
    pub fn promote(&mut self, func: &mut Function, ty: Type, accesses: &[Inst]) {
        if self.promoted.is_empty() {
            refill(&mut self.replacements, func.reg_count(), Reg::NONE);
        }
        self.promoted.extend(accesses);
        self.points.clear();
        self.open_loads.clear();
        for &inst in accesses {
            let block = func.block_of(inst);
            let own = self.points.last_mut().filter(|point| point.block == block);
            let stored = match (func.opcode(inst), own.as_ref().and_then(|point| point.stored)) {
                (G_STORE, _) => Some(func.reg(inst, 0)),
                (G_LIFETIME_START, _) => Some(func.undef(ty)),
                (G_LOAD, Some(value)) => {
                    self.replace(func, inst, value);
                    continue;
                }
                (G_LOAD, None) => {
                    self.open_loads.push(inst);
                    continue;
                }
                _ => continue,
            };
            match own {
                Some(point) => point.stored = stored,
                None => self.points.push(Point { block, stored, is_join: false, phi: None, parent: None }),
            }
        }
        if !self.open_loads.is_empty() {
            self.answer_open_loads(func, ty);
        }
    }

    /// The phis that the last variable got.
    pub fn phis(&self) -> impl Iterator<Item = (Block, Reg)> + Clone {
        self.points.iter().filter_map(|point| Some((point.block, point.phi?)))
    }

    fn answer_open_loads(&mut self, func: &mut Function, ty: Type) {
        self.flow.compute(func);
        let Flow { cfg, dominators, .. } = &self.flow;
        self.points.retain(|point| cfg.is_reachable(point.block));
        let is_below = |above: Block, block: Block| above != block && dominators.dominates(above, block);
        let one_store_serves = matches!(self.points[..], [only]
            if self.open_loads.iter().all(|&load| is_below(only.block, func.block_of(load))));
        if !one_store_serves {
            self.add_joins(func);
        }
        self.link_points();
        while let Some(load) = self.open_loads.pop() {
            let block = func.block_of(load);
            let value = match self.nearest(block) {
                Some(own) if self.points[own].block != block => self.value_after(func, Some(own), ty),
                Some(own) if self.points[own].is_join => self.phi(func, own, ty),
                Some(own) => self.value_after(func, self.points[own].parent, ty),
                None => func.undef(ty),
            };
            self.replace(func, load, value);
        }
        while let Some((result, block)) = self.unfilled_phis.pop() {
            self.operands.clear();
            for index in 0..self.flow.cfg.predecessors(block).len() {
                let from = self.flow.cfg.predecessors(block)[index];
                let value = self.value_after(func, self.nearest(from), ty);
                self.operands.extend(operands![value, from]);
            }
            let at = func.first(block).map_or(Position::End(block), Position::Before);
            let phi = func.insert(at, G_PHI, &[result], &self.operands);
            func.set_loc(phi, Loc::NONE);
        }
    }

    /// In a ladder of blocks the frontier has no end, and in a long chain the live range has none. So both are tried,
    /// with more patience each time.
    fn add_joins(&mut self, func: &Function) {
        self.flow.find_frontiers();
        self.indices.resize(self.indices.len().max(self.flow.cfg.block_count()), 0);
        self.points.iter().zip(0..).for_each(|(point, index)| self.indices[point.block.index()] = index);
        let (mut next, mut budget) = (0, 32 + 2 * (self.points.len() + self.open_loads.len()));
        loop {
            while next < self.points.len().min(budget) {
                self.add_frontier(next, false);
                next += 1;
            }
            if next == self.points.len() || self.find_live_blocks(func, budget) {
                break;
            }
            budget *= 4;
        }
        while next < self.points.len() {
            self.add_frontier(next, true);
            next += 1;
        }
    }

    fn add_frontier(&mut self, point: usize, only_live: bool) {
        for &block in &self.flow.frontiers[self.points[point].block.index()] {
            match self.points.get_mut(self.indices[block.index()] as usize).filter(|point| point.block == block) {
                Some(point) => point.is_join = true,
                None if only_live && !self.live.contains(&block) => {}
                None => {
                    self.indices[block.index()] = self.points.len() as u32;
                    self.points.push(Point { block, stored: None, is_join: true, phi: None, parent: None });
                }
            }
        }
    }

    /// Gives whether there are at most `budget`.
    fn find_live_blocks(&mut self, func: &Function, budget: usize) -> bool {
        let stores = |block: Block| {
            let point = self.points.get(self.indices[block.index()] as usize);
            point.is_some_and(|point| point.block == block && point.stored.is_some())
        };
        let mut pending: Vec<Block> = self.open_loads.iter().map(|&load| func.block_of(load)).collect();
        self.live = FxHashSet::default();
        while let Some(block) = pending.pop() {
            if self.live.len() + self.flow.cfg.predecessors(block).len() > budget {
                return false;
            }
            if self.live.insert(block) {
                pending.extend(self.flow.cfg.predecessors(block).iter().filter(|&&from| !stores(from)));
            }
        }
        true
    }

    fn link_points(&mut self) {
        let dominators = &self.flow.dominators;
        sort_by_key(&mut self.points, |point| dominators.position(point.block));
        self.stretches.clear();
        let mut open: Option<usize> = None;
        for index in 0..=self.points.len() {
            let start = self.points.get(index).map_or(u32::MAX, |point| dominators.position(point.block));
            while let Some(point) = open.map(|open| self.points[open]).filter(|it| dominators.end(it.block) <= start) {
                open = point.parent;
                self.stretches.push((dominators.end(point.block), open));
            }
            if let Some(point) = self.points.get_mut(index) {
                point.parent = open.replace(index);
                self.stretches.push((start, open));
            }
        }
    }

    fn nearest(&self, block: Block) -> Option<usize> {
        let after = self.stretches.partition_point(|stretch| stretch.0 <= self.flow.dominators.position(block));
        self.stretches[..after].last()?.1
    }

    fn value_after(&mut self, func: &mut Function, point: Option<usize>, ty: Type) -> Reg {
        match point {
            Some(index) => self.points[index].stored.unwrap_or_else(|| self.phi(func, index, ty)),
            None => func.undef(ty),
        }
    }

    fn phi(&mut self, func: &mut Function, index: usize, ty: Type) -> Reg {
        let point = &mut self.points[index];
        *point.phi.get_or_insert_with(|| {
            let result = func.new_reg(ty);
            self.unfilled_phis.push((result, point.block));
            result
        })
    }

    fn replace(&mut self, func: &mut Function, load: Inst, value: Reg) {
        let (result, value) = (func.reg(load, 0), self.resolve(value));
        // Only in unreachable code can a value depend on itself.
        self.replacements[result.index()] = if value == result { func.undef(func.ty(result)) } else { value };
    }

    /// What is stored may itself be a load of a variable.
    fn resolve(&mut self, start: Reg) -> Reg {
        let next = |table: &[Reg], reg: Reg| table.get(reg.index()).copied().filter(|&next| next != Reg::NONE);
        let last = std::iter::successors(Some(start), |&reg| next(&self.replacements, reg)).last().unwrap_or(start);
        let mut reg = start;
        while let Some(onward) = next(&self.replacements, reg) {
            (self.replacements[reg.index()], reg) = (last, onward);
        }
        last
    }

    /// Removes the accesses of the promoted variables. Gives whether one of them held the address of a local.
    pub fn finish(&mut self, func: &mut Function) -> bool {
        let (mut promoted, mut frees_local) = (std::mem::take(&mut self.promoted), false);
        for &inst in &promoted {
            frees_local |= func.opcode(inst) == G_STORE && slot_address(func, func.reg(inst, 0)).is_some();
            func.erase(inst);
        }
        let mut sums = Insts::new();
        for &load in &promoted {
            if func.opcode(load) == G_LOAD {
                let (result, value) = (func.reg(load, 0), self.resolve(func.reg(load, 0)));
                replace_noting_sums(func, result, value, &mut sums);
            }
        }
        // The address of a local takes constant offsets in, so that the next round sees what is accessed.
        while let Some(sum) = sums.pop() {
            let [result, base, offset] = func.regs(sum);
            if let Some(offset) = func.signed_of(offset) {
                let address = Builder::before(func, sum).offset(base, offset);
                replace_noting_sums(func, result, address, &mut sums);
                func.erase(sum);
            }
        }
        promoted.clear();
        self.promoted = promoted;
        frees_local
    }
}

fn replace_noting_sums(func: &mut Function, old: Reg, new: Reg, sums: &mut Insts) {
    if slot_address(func, new).is_some() {
        func.track_users();
        sums.extend(func.users(old).map(|user| user.0).filter(|&user| func.opcode(user) == G_PTR_ADD));
    }
    func.replace_uses(old, new);
}
