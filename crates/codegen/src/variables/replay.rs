//! Steps through the states of instructions in any order, and says where pieces are there.
//!
//! A *cursor* has the state of one instruction. It goes on within a block by running events, and to another block by
//! taking what differs in that one's first state. A merged instruction has a cursor for each of its sources.

use gisel_mir::analysis::refill;
use gisel_mir::{Bank, Block, Function, Inst};
use gisel_regalloc::Holder;

use super::events::{Point, State};
use super::flow::CHUNK;
use super::formulas::{BARE, Formula, MOST_HOLES};
use super::holders::{Cell, Place};
use super::pieces::Column;
use super::{Analysis, NONE};

/// A formula whose holes have places.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Located {
    pub template: u32,
    pub places: [Place; MOST_HOLES],
}

impl Located {
    pub const NOWHERE: Located = Located { template: NONE, places: [Place::NONE; MOST_HOLES] };
}

/// Cells or columns. A bit stands for all that are a multiple of 64 apart, so a set may hold more than was added.
#[derive(Clone, Copy, Default)]
pub struct LooseSet(u64);

impl LooseSet {
    const ALL: LooseSet = LooseSet(u64::MAX);

    #[inline]
    pub fn add(&mut self, member: u16) {
        self.0 |= 1 << (member % 64);
    }

    /// Does nothing if its bit stands for another that is below `count`.
    #[inline]
    pub fn remove(&mut self, member: u16, count: usize) {
        self.0 &= !(u64::from(usize::from(member % 64) + 64 >= count) << (member % 64));
    }

    #[inline]
    pub fn within(self, other: LooseSet) -> LooseSet {
        LooseSet(self.0 & other.0)
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// All that was added must be below `count`.
    #[inline(always)]
    pub fn for_each_below(mut self, count: usize, mut visit: impl FnMut(usize)) {
        while self.0 != 0 {
            let mut member = self.0.trailing_zeros() as usize;
            loop {
                visit(member);
                member += 64;
                if member >= count {
                    break;
                }
            }
            self.0 &= self.0 - 1;
        }
    }
}

#[derive(Clone, Copy)]
struct Value {
    /// The columns with a fact that names it.
    watchers: LooseSet,
    /// The cells that have had it.
    cells: LooseSet,
    /// The register that it arrived in.
    entry: Place,
}

/// Where a value is in the list of them. [`NONE`] has a place too, which saves branches that are hard to predict.
#[inline]
fn slot_of(value: u32) -> usize {
    value.wrapping_add(1) as usize
}

#[derive(Default)]
struct Cursor {
    state: Vec<u32>,
    block: u32,
    /// The next event.
    next: u32,
    /// What that one and the others of its instruction overwrite is gone already.
    is_within: bool,
}

#[derive(Default)]
pub struct Replay {
    cursors: Vec<Cursor>,
    /// How many have been used for this function, and how many the present instruction has.
    started: usize,
    active: usize,
    values: Vec<Value>,
    /// The columns whose pieces may have moved.
    pub stale: LooseSet,
}

/// Changes the state of a cursor, and notes what that may move. `WITHIN` an instruction, no result exists yet.
struct Watched<'a, const WITHIN: bool> {
    held: &'a mut [u32],
    facts: &'a mut [u32],
    values: &'a mut [Value],
    stale: LooseSet,
}

impl<const WITHIN: bool> State for Watched<'_, WITHIN> {
    #[inline]
    fn value(&self, cell: Cell) -> u32 {
        self.held[usize::from(cell)]
    }

    #[inline]
    fn set(&mut self, cell: Cell, value: u32) {
        let value = if WITHIN { NONE } else { value };
        let old = std::mem::replace(&mut self.held[usize::from(cell)], value);
        let moved = self.values[slot_of(old)].watchers.0 | self.values[slot_of(value)].watchers.0;
        self.stale.0 |= if old == value { 0 } else { moved };
        self.values[slot_of(value)].cells.add(cell);
    }

    #[inline]
    fn bind(&mut self, column: Column, fact: u32) {
        self.facts[usize::from(column)] = fact;
        self.stale.add(column);
    }
}

impl Watched<'_, false> {
    fn load(&mut self, state: &[u32]) {
        let (held, facts) = state.split_at(self.held.len());
        for (index, chunk) in held.as_chunks::<CHUNK>().0.iter().enumerate() {
            if *chunk != self.held.as_chunks().0[index] {
                (0..CHUNK).for_each(|lane| self.set((index * CHUNK + lane) as Cell, chunk[lane]));
            }
        }
        let own = self.facts.as_chunks_mut::<CHUNK>().0;
        for (index, (own, chunk)) in own.iter_mut().zip(facts.as_chunks::<CHUNK>().0).enumerate() {
            let changed = (0..CHUNK).fold(0, |bits, lane| bits | u64::from(own[lane] != chunk[lane]) << lane);
            self.stale.0 |= changed << (index * CHUNK % 64);
            *own = *chunk;
        }
    }
}

impl Replay {
    pub fn reset(&mut self, analysis: &Analysis, func: &Function) {
        let Analysis { births, formulas, pieces, .. } = analysis;
        (self.started, self.active, self.stale) = (0, 0, LooseSet::default());
        let unseen = Value { watchers: LooseSet::default(), cells: LooseSet::default(), entry: Place::NONE };
        refill(&mut self.values, births.bytes.len() + 1, unseen);
        for &(block, holder, value) in &births.arrivals {
            if let (true, Holder::Reg(reg)) = (block == func.entry(), holder)
                && reg.bank() == Bank::General
            {
                self.values[slot_of(value)].entry = Place::entry(reg);
            }
        }
        for fact in &formulas.facts {
            let column = pieces.list[fact.piece as usize].column;
            let mut watch = |formula: Formula| {
                for value in formula.values.into_iter().take_while(|&value| value != NONE) {
                    self.values[slot_of(value)].watchers.add(column);
                }
            };
            watch(formulas.get(fact.formula));
            formulas.fallback(fact.formula).into_iter().for_each(watch);
        }
    }

    /// Goes to just before all of `origins`.
    #[inline(always)]
    pub fn seek(&mut self, analysis: &Analysis, origins: &[Inst]) {
        if self.active != origins.len() {
            self.activate(origins.len(), analysis.flow.width);
        }
        for (index, inst) in origins.iter().enumerate() {
            let (Point { block, start, .. }, cursor) = (analysis.events.points[inst.index()], &self.cursors[index]);
            if (cursor.block, cursor.next, cursor.is_within) != (block, start, false) {
                self.move_cursor(analysis, index, block, start);
            }
        }
    }

    fn activate(&mut self, count: usize, width: usize) {
        (self.active, self.stale) = (count, LooseSet::ALL);
        self.cursors.resize_with(self.cursors.len().max(count), Cursor::default);
        for cursor in self.cursors[..count].iter_mut().skip(self.started) {
            refill(&mut cursor.state, width, NONE);
            cursor.block = NONE;
        }
        self.started = self.started.max(count);
    }

    fn move_cursor(&mut self, analysis: &Analysis, index: usize, block: u32, start: u32) {
        let (Analysis { births, holders, events, flow, .. }, cursor) = (analysis, &mut self.cursors[index]);
        let (held, facts) = cursor.state.split_at_mut(flow.first_column);
        let mut watched = Watched::<false> { held, facts, values: &mut self.values, stale: self.stale };
        if cursor.block != block || start < cursor.next + u32::from(cursor.is_within) {
            watched.load(flow.entry(Block(block)));
            cursor.next = events.ranges[block as usize].start;
        }
        events.run(cursor.next..start, births, holders, &mut watched);
        (self.stale, cursor.block, cursor.next, cursor.is_within) = (watched.stale, block, start, false);
    }

    /// Goes on to where `origins`, which the last seek began with, have overwritten all that they may.
    pub fn go_within(&mut self, analysis: &Analysis, origins: &[Inst]) {
        for (cursor, inst) in self.cursors.iter_mut().zip(origins) {
            let Point { start, count, .. } = analysis.events.points[inst.index()];
            let (held, facts) = cursor.state.split_at_mut(analysis.flow.first_column);
            let mut watched = Watched::<true> { held, facts, values: &mut self.values, stale: self.stale };
            analysis.events.run(start..start + u32::from(count), &analysis.births, &analysis.holders, &mut watched);
            (self.stale, cursor.is_within) = (watched.stale, count > 0);
        }
    }

    /// Does both steps, unless they have just been done.
    pub fn seek_within(&mut self, analysis: &Analysis, origins: &[Inst]) {
        let is_there = |(cursor, inst): (&Cursor, &Inst)| {
            let point = analysis.events.points[inst.index()];
            (cursor.block, cursor.next, cursor.is_within) == (point.block, point.start, true)
        };
        if self.active != origins.len() || !self.cursors.iter().zip(origins).all(is_there) {
            self.seek(analysis, origins);
            self.go_within(analysis, origins);
        }
    }

    /// Where a piece is for all cursors.
    #[inline(always)]
    pub fn locate_piece(&self, analysis: &Analysis, piece: u32, column: usize) -> Located {
        match self.active {
            1 => self.locate_for(analysis, 0, piece, column),
            _ => self.locate_shared(analysis, piece, column),
        }
    }

    #[inline(never)]
    fn locate_shared(&self, analysis: &Analysis, piece: u32, column: usize) -> Located {
        let mut shared = Located::NOWHERE;
        for cursor in 0..self.active {
            let located = self.locate_for(analysis, cursor, piece, column);
            if located == Located::NOWHERE || std::mem::replace(&mut shared, located) != located && cursor > 0 {
                return Located::NOWHERE;
            }
        }
        shared
    }

    #[inline(always)]
    fn locate_for(&self, analysis: &Analysis, cursor: usize, piece: u32, column: usize) -> Located {
        let fact = self.cursors[cursor].state[analysis.flow.first_column + column];
        match analysis.formulas.facts.get(fact as usize) {
            Some(fact) if fact.piece == piece => self.locate(analysis, cursor, fact.formula),
            _ => Located::NOWHERE,
        }
    }

    /// What a formula comes to for one cursor.
    #[inline(always)]
    pub fn locate(&self, analysis: &Analysis, cursor: usize, formula: u32) -> Located {
        let (held, formulas) = (&self.cursors[cursor].state[..analysis.holders.places.len()], &analysis.formulas);
        let own = formulas.get(formula);
        if own.template != BARE {
            return self.fill(analysis, held, own);
        }
        match self.best_place(analysis, held, own.values[0], true) {
            Place::NONE => {
                formulas.fallback(formula).map_or(Located::NOWHERE, |other| self.fill(analysis, held, other))
            }
            place => Located { template: BARE, places: [place, Place::NONE] },
        }
    }

    #[inline(never)]
    fn fill(&self, analysis: &Analysis, held: &[u32], Formula { template, values }: Formula) -> Located {
        let mut places = [Place::NONE; MOST_HOLES];
        for (place, value) in places.iter_mut().zip(values).take_while(|&(_, value)| value != NONE) {
            *place = self.best_place(analysis, held, value, template == BARE);
            if *place == Place::NONE {
                return Located::NOWHERE;
            }
        }
        Located { template, places }
    }

    /// The choice does not depend on the path.
    #[inline(always)]
    fn best_place(&self, analysis: &Analysis, held: &[u32], value: u32, is_bare: bool) -> Place {
        let Value { cells, entry: mut best, .. } = self.values[slot_of(value)];
        cells.for_each_below(held.len(), |cell| {
            if held[cell] == value && (is_bare || analysis.holders.places[cell].can_be_an_operand()) {
                best = best.min(analysis.holders.places[cell]);
            }
        });
        best
    }
}
