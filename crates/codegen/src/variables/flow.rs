//! Finds which value each holder has, and which formula each piece has, on every path to a point.
//!
//! No stale value survives: a path leads to each definition that has not passed it, and on that path no holder has the
//! value and no piece names it. The blocks of a cycle are run until what leaves them settles, and then every block once to
//! note the facts.

use gisel_mir::analysis::{Cfg, refill};
use gisel_mir::op::*;
use gisel_mir::{Bank, Block, Function, Inst, PhysReg, Props, Reg, RegSet};
use gisel_regalloc::{Births, Holder, RegisterFile};

use super::NONE;
use super::events::{Event, Events, Point};
use super::formulas::{BARE, Formula, Formulas, MOST_HOLES, Part};
use super::inputs::Inputs;
use super::pieces::Pieces;
use super::state::{Entries, Lists, Map, Place, PlaceKind, intersect};

/// The most pieces, and the most holders, that are known at the end of a block. It keeps the work linear.
const MOST_KNOWN: usize = 1024;
/// From this round on a block can only lose facts, so that the rounds end.
const LAST_FREE_ROUND: usize = 6;
/// After this round, a block that has not settled forgets all.
const LAST_ROUND: usize = 32;

/// A block that only the one before it leads to goes on from that one's state, in chains of up to so many. Reading the
/// facts of a point then starts from the top of its chain.
const LONGEST_CHAIN: usize = 6;

/// A formula whose holes have places.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Located {
    pub template: u32,
    pub places: [Place; MOST_HOLES],
}

impl Located {
    pub const NOWHERE: Located = Located { template: NONE, places: [Place::NONE; MOST_HOLES] };
}

#[derive(Clone, Copy)]
pub struct Change {
    pub point: Point,
    pub piece: u32,
    pub located: Located,
}

#[derive(Default)]
pub struct Facts {
    /// In the order of their points. At the start of a chain of blocks every piece is nowhere.
    pub changes: Vec<Change>,
    /// For each chain, its first point and its first change.
    pub starts: Vec<(Point, u32)>,
    /// What calls pass, in the order of their points.
    pub arguments: Vec<(Point, Option<PhysReg>, Located)>,
}

#[derive(Clone, Default)]
struct Exit {
    is_known: bool,
    is_due: bool,
    holders: Entries,
    pieces: Entries,
}

#[derive(Default)]
pub struct Flow {
    /// By block.
    exits: Vec<Exit>,
    /// The state between two blocks.
    passing: Exit,
    conflicts: Vec<u32>,
    /// The state within one.
    holders: Map,
    pieces: Map,
    /// By value, places that have had it and pieces that have named it in this block.
    places: Lists,
    watchers: Lists,
    /// By value, the register that it arrived in.
    entries: Vec<Place>,
    /// By piece, where it was last said to be. The pieces that may have moved since.
    located: Vec<Located>,
    stale: Vec<u32>,
}

impl Flow {
    /// Copies the state within a block to `self.passing`.
    fn save(&mut self) {
        self.holders.copy_into(&mut self.passing.holders);
        self.pieces.copy_into(&mut self.passing.pieces);
        self.passing.holders.truncate(MOST_KNOWN);
        self.passing.pieces.truncate(MOST_KNOWN);
        (self.passing.is_known, self.passing.is_due) = (true, false);
    }

    /// Ends a chain of blocks whose facts have been noted.
    fn forget(&mut self, facts: &Facts) {
        self.holders.clear();
        self.pieces.clear();
        self.places.clear();
        self.watchers.clear();
        self.stale.clear();
        for change in &facts.changes[facts.starts.last().map_or(0, |start| start.1 as usize)..] {
            self.located[change.piece as usize] = Located::NOWHERE;
        }
    }
}

pub struct Problem<'a> {
    pub func: &'a Function,
    pub cfg: &'a Cfg,
    pub file: &'a RegisterFile,
    pub inputs: &'a Inputs,
    pub births: &'a Births,
    pub pieces: &'a Pieces,
    pub events: &'a Events,
    pub formulas: &'a mut Formulas,
}

impl Problem<'_> {
    pub fn solve(mut self, flow: &mut Flow, facts: &mut Facts) {
        self.reset(flow, facts);
        let order = self.cfg.reverse_postorder();
        // The blocks before this rank have settled, and so many have run since the state was last loaded.
        let (mut settled, mut chain) = (0, 0);
        for (rank, &block) in order.iter().enumerate() {
            if rank >= settled && self.cfg.heads_cycle(block) {
                settled = self.end_of_cycles(rank);
                self.settle(flow, facts, &order[rank..settled]);
            }
            if chain == 0 {
                facts.starts.push((
                    self.func.first(block).map_or(NONE, |first| self.events.points[first.index()]),
                    facts.changes.len() as u32,
                ));
                self.enter::<true>(flow, block);
            }
            self.run::<true>(flow, facts, block);
            if rank >= settled && !self.cfg.successors(block).is_empty() {
                flow.save();
                std::mem::swap(&mut flow.exits[block.index()], &mut flow.passing);
            }
            chain += 1;
            if chain == LONGEST_CHAIN || order.get(rank + 1).is_none_or(|&next| self.cfg.predecessors(next) != [block])
            {
                chain = 0;
                flow.forget(facts);
            }
        }
    }

    /// The first rank after `start` that no edge leads back across.
    fn end_of_cycles(&self, start: usize) -> usize {
        let (cfg, mut rank, mut end) = (self.cfg, start, start + 1);
        while rank < end {
            let sources =
                cfg.predecessors(cfg.reverse_postorder()[rank]).iter().filter(|&&from| cfg.is_reachable(from));
            end = sources.fold(end, |end, &from| end.max(cfg.rank(from) as usize + 1));
            rank += 1;
        }
        end
    }

    fn settle(&mut self, flow: &mut Flow, facts: &mut Facts, blocks: &[Block]) {
        let (mut is_settled, mut round) = (false, 0);
        while !std::mem::replace(&mut is_settled, true) {
            for &block in blocks {
                if std::mem::take(&mut flow.exits[block.index()].is_due) && self.revisit(flow, facts, block, round) {
                    for &to in self.cfg.successors(block) {
                        flow.exits[to.index()].is_due = true;
                        is_settled &= self.cfg.rank(to) > self.cfg.rank(block);
                    }
                }
            }
            round += 1;
        }
    }

    fn reset(&self, flow: &mut Flow, facts: &mut Facts) {
        let (func, value_count) = (self.func, self.births.bytes.len());
        flow.exits.resize_with(flow.exits.len().max(func.block_count()), Exit::default);
        flow.exits[..func.block_count()].iter_mut().for_each(|exit| (exit.is_known, exit.is_due) = (false, true));
        flow.holders.reset(Place::FIRST_SLOT as usize + func.slots.len());
        flow.pieces.reset(self.pieces.list.len());
        flow.places.reset(value_count);
        flow.watchers.reset(value_count);
        refill(&mut flow.located, self.pieces.list.len(), Located::NOWHERE);
        refill(&mut flow.entries, value_count, Place::NONE);
        for &(block, holder, value) in &self.births.arrivals {
            if let (true, Holder::Reg(reg)) = (block == func.entry(), holder)
                && reg.bank() == Bank::General
            {
                flow.entries[value as usize] = Place::entry(reg);
            }
        }
        facts.changes.clear();
        facts.starts.clear();
        facts.arguments.clear();
    }

    /// Gives whether what leaves the block has changed.
    fn revisit(&mut self, flow: &mut Flow, facts: &mut Facts, block: Block, round: usize) -> bool {
        self.enter::<false>(flow, block);
        self.run::<false>(flow, facts, block);
        flow.save();
        flow.holders.clear();
        flow.pieces.clear();
        let (old, new) = (&mut flow.exits[block.index()], &mut flow.passing);
        if round >= LAST_FREE_ROUND {
            intersect(&mut new.holders, &old.holders, |_| ());
            intersect(&mut new.pieces, &old.pieces, |_| ());
        }
        if old.is_known && old.holders == new.holders && old.pieces == new.pieces {
            return false;
        }
        if round > LAST_ROUND {
            new.holders.clear();
            new.pieces.clear();
        }
        std::mem::swap(old, new);
        true
    }

    /// The predecessors that have run. The others are taken to agree, and are checked when they have.
    fn sources<'f>(&self, exits: &'f [Exit], block: Block) -> impl Iterator<Item = (Block, &'f Exit)> + Clone {
        let all = self.cfg.predecessors(block).iter().map(|&from| (from, &exits[from.index()]));
        all.filter(|(_, exit)| exit.is_known)
    }

    /// Puts in `flow.passing` what all predecessors agree on.
    fn meet(&mut self, flow: &mut Flow, block: Block) {
        let Flow { exits, passing, conflicts, .. } = flow;
        passing.holders.clear();
        passing.pieces.clear();
        for (index, (_, exit)) in self.sources(exits, block).enumerate() {
            if index == 0 {
                let is_in_scope =
                    |entry: &&(u32, u32)| self.pieces.list[entry.0 as usize].last_rank >= self.cfg.rank(block);
                passing.holders.extend_from_slice(&exit.holders);
                passing.pieces.extend(exit.pieces.iter().filter(is_in_scope));
            } else {
                intersect(&mut passing.holders, &exit.holders, |_| ());
                intersect(&mut passing.pieces, &exit.pieces, |piece| conflicts.push(piece));
            }
        }
        for piece in conflicts.drain(..) {
            passing.pieces.extend(self.joining_phi(exits, block, piece).map(|formula| (piece, formula)));
        }
    }

    /// The phi that takes from each predecessor what `piece` is there.
    fn joining_phi(&mut self, exits: &[Exit], block: Block, piece: u32) -> Option<u32> {
        let (func, births, cfg, inputs) = (self.func, self.births, self.cfg, self.inputs);
        let on_edge = |from: Block| {
            let above = |&below: &Block| {
                cfg.predecessors(below).first().copied().filter(|_| cfg.predecessors(below).len() == 1)
            };
            let origin = std::iter::successors(Some(from), above).find(|from| from.index() < inputs.block_count);
            origin.map_or(&[][..], |origin| inputs.on_edge(origin, block))
        };
        let sources: smallvec::SmallVec<[_; 4]> = self.sources(exits, block).collect();
        let phi = on_edge(sources.first()?.0).iter().find(|phi| {
            sources.iter().all(|&(from, exit)| {
                let edge = on_edge(from);
                let input = edge.binary_search_by_key(&phi.result, |other| other.result).map(|index| edge[index].input);
                let held = exit.pieces.binary_search_by_key(&piece, |entry| entry.0).map(|index| exit.pieces[index].1);
                matches!((input, held), (Ok(input), Ok(held)) if self.formulas.of(func, births, input, Part::ANY) == held)
            })
        })?;
        // Equal formulas for values of two widths agree only in the narrower.
        let fragment = self.pieces.list[piece as usize].fragment;
        let gisel_mir::debug::Term::Value(result, _) = func.debug.terms.get(phi.result) else { return None };
        let part = Part { offset: 0, bits: fragment.end - fragment.start };
        let formula = self.formulas.of(func, births, phi.result, part);
        (formula != NONE && func.ty(result).bits() >= part.bits).then_some(formula)
    }

    fn enter<const NOTES: bool>(&mut self, flow: &mut Flow, block: Block) {
        self.meet(flow, block);
        for index in 0..flow.passing.holders.len() {
            let (place, value) = flow.passing.holders[index];
            self.set::<NOTES>(flow, Place(place), value);
        }
        for index in 0..flow.passing.pieces.len() {
            let (piece, formula) = flow.passing.pieces[index];
            self.bind::<NOTES>(flow, piece, formula);
        }
    }

    fn run<const NOTES: bool>(&mut self, flow: &mut Flow, facts: &mut Facts, block: Block) {
        for &event in self.events.of(block) {
            match event {
                Event::Reach(point) if NOTES => self.note_changes(flow, facts, point),
                Event::Call(call) if NOTES => self.note_arguments(flow, facts, call),
                Event::Reach(_) | Event::Call(_) => {}
                Event::Set(place, value) => self.set::<NOTES>(flow, place, value),
                Event::Copy { to, from, bytes } => {
                    let value = flow.holders.get(from.0);
                    let fits = self.births.bytes.get(value as usize).is_some_and(|&size| size <= bytes);
                    self.set::<NOTES>(flow, to, if fits { value } else { NONE });
                }
                Event::Clobber(inst) => self.clobber::<NOTES>(flow, inst),
                Event::Leave(inst) if NOTES => self.leave(flow, inst),
                Event::Leave(_) => {}
                Event::Bind(piece, formula) => self.bind::<NOTES>(flow, piece, formula),
            }
        }
    }

    #[inline]
    fn set<const NOTES: bool>(&self, flow: &mut Flow, place: Place, value: u32) {
        let old = flow.holders.set(place.0, value);
        if !NOTES || old == value {
            return;
        }
        if value != NONE {
            flow.places.add(value, place.0);
        }
        for moved in [old, value].into_iter().filter(|&moved| moved != NONE) {
            flow.watchers.retain(moved, |piece| {
                let is_watching = self.values_of(flow.pieces.get(piece)).contains(&moved);
                if is_watching {
                    flow.stale.push(piece);
                }
                is_watching
            });
        }
    }

    /// What a formula and its fallback name.
    #[inline]
    fn values_of(&self, formula: u32) -> [u32; 2 * MOST_HOLES] {
        if formula == NONE {
            return [NONE; 2 * MOST_HOLES];
        }
        let [first, second] = self.formulas.get(formula).values;
        let [third, fourth] = self.formulas.fallback(formula).map_or([NONE; MOST_HOLES], |other| other.values);
        [first, second, third, fourth]
    }

    #[inline]
    fn bind<const NOTES: bool>(&self, flow: &mut Flow, piece: u32, formula: u32) {
        if flow.pieces.set(piece, formula) != formula && NOTES {
            flow.stale.push(piece);
            self.values_of(formula)
                .into_iter()
                .filter(|&value| value != NONE)
                .for_each(|value| flow.watchers.add(value, piece));
        }
    }

    fn clobber<const NOTES: bool>(&self, flow: &mut Flow, inst: Inst) {
        let mut lost = self.func.clobbers(inst) & flow.holders.registers();
        if self.func.is(inst, Props::CALL) {
            let is_wide = |reg: &PhysReg| self.births.bytes[flow.holders.get(reg.0.into()) as usize] > 8;
            lost |= (self.file.half_preserved & flow.holders.registers()).iter().filter(is_wide).collect::<RegSet>();
        }
        lost.iter().for_each(|reg| self.set::<NOTES>(flow, Holder::Reg(reg).into(), NONE));
    }

    fn leave(&self, flow: &mut Flow, exit: Inst) {
        let results = self.func.uses(exit).filter(|_| self.func.opcode(exit) == RETURN);
        let kept: RegSet = results.filter_map(Reg::physical).collect();
        let slots = (Place::FIRST_SLOT..).take(self.func.slots.len());
        for place in (flow.holders.registers() - kept).iter().map(|reg| reg.0.into()).chain(slots) {
            self.set::<true>(flow, Place(place), NONE);
        }
    }

    #[inline]
    fn note_changes(&self, flow: &mut Flow, facts: &mut Facts, point: Point) {
        while let Some(piece) = flow.stale.pop() {
            let located = self.locate(flow, flow.pieces.get(piece));
            if std::mem::replace(&mut flow.located[piece as usize], located) != located {
                facts.changes.push(Change { point, piece, located });
            }
        }
    }

    fn note_arguments(&mut self, flow: &mut Flow, facts: &mut Facts, call: Inst) {
        for (reg, term) in self.inputs.of_call(call) {
            let formula = self.formulas.of(self.func, self.births, term, Part::ANY);
            let located = self.locate(flow, formula);
            if located != Located::NOWHERE {
                facts.arguments.push((self.events.points[call.index()], reg, located));
            }
        }
    }

    fn locate(&self, flow: &mut Flow, formula: u32) -> Located {
        if formula == NONE {
            return Located::NOWHERE;
        }
        let located = self.fill(flow, self.formulas.get(formula));
        located.or_else(|| self.fill(flow, self.formulas.fallback(formula)?)).unwrap_or(Located::NOWHERE)
    }

    #[inline]
    fn fill(&self, flow: &mut Flow, Formula { template, values }: Formula) -> Option<Located> {
        let mut places = [Place::NONE; MOST_HOLES];
        for (place, value) in places.iter_mut().zip(values).filter(|&(_, value)| value != NONE) {
            *place = self.best_place(flow, value, template == BARE)?;
        }
        Some(Located { template, places })
    }

    /// The one that is likely to last longest, which keeps lists short. The choice does not depend on the path.
    #[inline]
    fn best_place(&self, flow: &mut Flow, value: u32, is_bare: bool) -> Option<Place> {
        // Debuggers calculate only with general registers.
        let mut best = (3, flow.entries[value as usize].0);
        flow.places.retain(value, |place| {
            let is_there = flow.holders.get(place) == value;
            match Place(place).kind() {
                _ if !is_there => {}
                PlaceKind::Reg(reg) if !is_bare && reg.bank() != Bank::General => {}
                PlaceKind::Reg(reg) => {
                    best = best.min((if self.file.callee_saved.contains(reg) { 1 } else { 2 }, place))
                }
                _ => best = best.min((0, place)),
            }
            is_there
        });
        (best.1 != NONE).then_some(Place(best.1))
    }
}
