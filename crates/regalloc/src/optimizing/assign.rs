//! Gives registers to ranges.
//!
//! Long ranges go first, while whole registers are still free, and short ones fill the holes. A range that finds
//! nothing free evicts lighter ones. One that cannot waits until all others are placed, and is then split around what
//! is really in its way.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hint::select_unpredictable;

use gisel_mir::analysis::{Cfg, refill};
use gisel_mir::{Function, PhysReg, RegSet, Unsupported};
use smallvec::SmallVec;

use super::occupancy::{Occupancy, chunks_of};
use super::order::Order;
use super::program::{Point, Program, STEP, Span, Use};
use super::ranges::{Range, Ranges, Stage};
use super::regions::Regions;
use super::timeline::Timeline;
use crate::{InstructionForms, RegisterFile, out_of_registers};

/// An evictor is this much heavier than its victims, which keeps chains of evictions short.
const EVICTION_MARGIN: f32 = 1.05;
/// A range whose calls run less often than this, against the entry, is spilled around them. That is cheaper than
/// saving one more register on every path.
const COLD_CALLS: f64 = 0.1;

/// How many ranges may compete for a point, on average over the function.
const MOST_PRESSURE: u64 = 96;
/// A range that is set aside keeps a register only between uses this close. Longer runs would take quadratic time.
const LONGEST_HOPELESS_GAP: Point = 64 * STEP;

#[derive(Default)]
pub(super) struct Queues {
    order: Vec<u32>,
    /// What the order is made of: the ranges that span blocks, and the others with a fixed use and without.
    global: Order,
    local: [Vec<u32>; 2],
    /// Evicted ranges and the products of splits.
    pub next: Vec<u32>,
    /// Ranges that wait to be split, the costliest first.
    waiting: BinaryHeap<(u32, Reverse<u32>)>,
    victims: Vec<u32>,
    /// By web, the register that a part of it last had.
    last_regs: Vec<Option<PhysReg>>,
    /// Uses that are to be folded into their instruction, with the bytes that they access.
    pub folds: Vec<(u32, u32)>,
}

pub(super) struct Assigner<'a> {
    pub func: &'a mut Function,
    pub cfg: &'a Cfg,
    pub file: &'a RegisterFile,
    pub forms: &'a dyn InstructionForms,
    pub program: &'a mut Program,
    pub ranges: &'a mut Ranges,
    pub occupancy: &'a mut Occupancy,
    pub queues: &'a mut Queues,
    /// The allocatable registers that cost nothing more to write.
    pub paid_for: RegSet,
}

impl Assigner<'_> {
    pub fn run(&mut self, regions: &mut Regions) -> Result<(), Unsupported> {
        self.sort_whole_webs();
        let hopeless = self.set_aside_hopeless();
        for index in 0..self.queues.order.len() {
            let id = self.queues.order[index];
            if !self.try_free(id) {
                self.evict_or_postpone(id)?;
                self.drain()?;
            }
        }
        for id in hopeless {
            self.spill(&{ self.ranges.list[id as usize] }, LONGEST_HOPELESS_GAP);
            self.drain()?;
        }
        while let Some((_, Reverse(id))) = self.queues.waiting.pop() {
            if !self.try_free(id) {
                self.split(regions, id);
                self.drain()?;
            }
        }
        Ok(())
    }

    fn sort_whole_webs(&mut self) {
        let queues = &mut *self.queues;
        queues.order.clear();
        queues.next.clear();
        queues.waiting.clear();
        queues.folds.clear();
        refill(&mut queues.last_regs, self.program.values.len(), None);
        queues.global.clear();
        for (range, id) in self.ranges.list.iter().zip(0..).filter(|(range, _)| !range.is_replaced) {
            let first = self.ranges.segments[range.segments.start as usize];
            if (range.segments.len() == 1) & (first.end < self.program.block_at(first.start).points.end) {
                queues.local[usize::from(!range.has_fixed_use)].push(id);
            } else {
                queues.global.add(!(u32::from(range.has_fixed_use) << 31 | range.length), id);
            }
        }
        queues.order.extend(queues.global.sorted().map(|(_, id)| id));
        // Local ranges pack best in the order in which they start.
        queues.local.iter_mut().for_each(|local| queues.order.append(local));
    }

    /// Takes the lightest ranges out of the order while too many overlap. Each costs time by its length.
    fn set_aside_hopeless(&mut self) -> Vec<u32> {
        let (list, order) = (&self.ranges.list, &mut self.queues.order);
        let length = |id: u32| u64::from(list[id as usize].length);
        let allowed = MOST_PRESSURE * u64::from(STEP) * self.program.steps.len() as u64;
        let mut total: u64 = order.iter().map(|&id| length(id)).sum();
        if total <= allowed {
            return Vec::new();
        }
        let mut hopeless = order.clone();
        hopeless.retain(|&id| matches!(list[id as usize].stage, Stage::Region(_)));
        hopeless.sort_unstable_by_key(|&id| (list[id as usize].weight.to_bits(), id));
        hopeless.retain(|&id| (total > allowed).then(|| total -= length(id)).is_some());
        hopeless.sort_unstable();
        order.retain(|id| hopeless.binary_search(id).is_err());
        hopeless
    }

    fn drain(&mut self) -> Result<(), Unsupported> {
        while let Some(id) = self.queues.next.pop() {
            if !self.try_free(id) {
                self.evict_or_postpone(id)?;
            }
        }
        Ok(())
    }

    fn evict_or_postpone(&mut self, id: u32) -> Result<(), Unsupported> {
        if self.try_evicting(id) {
            return Ok(());
        }
        let range = &self.ranges.list[id as usize];
        if range.stage == Stage::Operand {
            return Err(out_of_registers(self.func, self.ranges.use_at(self.program, range.uses.start).inst));
        }
        self.postpone(id);
        Ok(())
    }

    pub fn postpone(&mut self, id: u32) {
        self.queues.waiting.push((self.ranges.list[id as usize].cost.to_bits(), Reverse(id)));
    }

    fn split(&mut self, regions: &mut Regions, id: u32) {
        let range = self.ranges.list[id as usize];
        match range.stage {
            Stage::Region(generation) if regions.split(self, &range, generation) => {}
            Stage::Region(_) => self.spill(&range, Point::MAX),
            _ => self.cut_run(&range),
        }
    }

    #[inline]
    pub fn usable_by(&self, range: &Range) -> RegSet {
        let reached = if range.stays_near { self.file.near() } else { self.file.allocatable };
        reached & self.func.isa.members(range.class)
    }

    /// Those of `regs` that `timeline` leaves for `range` all through `span`.
    #[inline]
    pub fn free_in(&self, timeline: &Timeline, range: &Range, regs: RegSet, span: Span) -> RegSet {
        let loses_half = range.is_wide && !self.program.calls_in(span).is_empty();
        timeline.free(if loses_half { regs - self.file.half_preserved } else { regs }, span)
    }

    #[inline]
    fn free_for(&self, timeline: &Timeline, range: &Range) -> RegSet {
        let mut regs = self.usable_by(range);
        for &segment in self.ranges.segments_of(range) {
            regs = self.free_in(timeline, range, regs, segment);
            if regs.is_empty() {
                break;
            }
        }
        regs
    }

    #[inline]
    fn try_free(&mut self, id: u32) -> bool {
        let range = &self.ranges.list[id as usize];
        let mut free = self.free_for(&self.occupancy.taken, range);
        let volatile = free - self.file.callee_saved;
        if !volatile.is_empty() && self.program.block_at(self.ranges.segments_of(range)[0].start).is_frameless {
            free = volatile;
        } else if !(free & self.paid_for).is_empty() || !free.is_empty() && self.only_crosses_cold_calls(range) {
            free = free & self.paid_for;
        }
        self.favourite(range, free).inspect(|&reg| self.assign(id, reg)).is_some()
    }

    fn only_crosses_cold_calls(&self, range: &Range) -> bool {
        let totals = &self.program.call_frequencies;
        let calls = self.ranges.segments_of(range).iter().map(|&segment| self.program.calls_in(segment));
        let frequency: f64 = calls.map(|calls| totals[calls.end as usize] - totals[calls.start as usize]).sum();
        range.stage == Stage::Region(0) && frequency > 0.0 && frequency < COLD_CALLS.min(f64::from(range.cost) / 8.0)
    }

    /// The one of `regs` that saves the most copies, or else the cheapest.
    #[inline]
    pub fn favourite(&self, range: &Range, regs: RegSet) -> Option<PhysReg> {
        if !regs.has_several() {
            return regs.first();
        }
        let wished = if range.has_wishes { self.most_wished(range, regs) } else { None };
        wished.or_else(|| self.queues.last_regs[range.web as usize].filter(|&reg| regs.contains(reg))).or_else(|| {
            self.func.isa.classes[range.class.index()].order.iter().copied().find(|&reg| regs.contains(reg))
        })
    }

    #[inline]
    fn most_wished(&self, range: &Range, regs: RegSet) -> Option<PhysReg> {
        let mut votes: SmallVec<[(PhysReg, f32); 8]> = SmallVec::new();
        for used in self.ranges.uses_in(self.program, range.uses) {
            let Some((reg, share)) = self.wish_of(used).filter(|wish| regs.contains(wish.0)) else { continue };
            match votes.iter_mut().find(|vote| vote.0 == reg) {
                Some(vote) => vote.1 += used.frequency * share,
                None => votes.push((reg, used.frequency * share)),
            }
        }
        votes.iter().reduce(|best, vote| if vote.1 > best.1 { vote } else { best }).map(|vote| vote.0)
    }

    /// The register that would save a copy at this use, and how sure that is.
    #[inline]
    fn wish_of(&self, used: &Use) -> Option<(PhysReg, f32)> {
        if let Some(reg) = used.fixed {
            return Some((reg, 1.0));
        }
        let partner = self.program.uses.get(used.partner as usize)?;
        let hope = || self.program.values[self.ranges.webs[partner.value as usize] as usize].hint;
        partner.reg.map(|reg| (reg, 1.0)).or_else(|| Some((hope()?, 0.25)))
    }

    fn try_evicting(&mut self, id: u32) -> bool {
        let range = self.ranges.list[id as usize];
        if range.evictions_left == 0 && range.stage != Stage::Operand {
            return false;
        }
        let Some(reg) = self.cheapest_to_clear(&range) else { return false };
        for &segment in self.ranges.segments_of(&range) {
            for chunk in chunks_of(segment) {
                let claims =
                    self.occupancy.claims_in(chunk).filter(|claim| (claim.reg == reg) & claim.overlaps(segment));
                self.queues.victims.extend(claims.map(|claim| claim.range));
            }
        }
        while let Some(victim) = self.queues.victims.pop() {
            if self.ranges.list[victim as usize].reg == Some(reg) {
                self.unassign(victim, reg);
                self.queues.next.push(victim);
            }
        }
        self.ranges.list[id as usize].evictions_left = range.evictions_left.saturating_sub(1);
        self.assign(id, reg);
        true
    }

    /// The register whose heaviest holder is lightest, if that is lighter than `range`.
    fn cheapest_to_clear(&self, range: &Range) -> Option<PhysReg> {
        let mut candidates = self.free_for(&self.occupancy.fixed, range) & self.paid_for;
        // The bits of weights sort as they do.
        let mut heaviest = [0; RegSet::CAPACITY];
        let limit = (range.weight / EVICTION_MARGIN).to_bits();
        for &segment in self.ranges.segments_of(range) {
            for chunk in chunks_of(segment) {
                if candidates.is_empty() {
                    return None;
                }
                let mut barred = RegSet::EMPTY;
                for claim in self.occupancy.claims_in(chunk) {
                    let weight = select_unpredictable(claim.overlaps(segment), claim.weight.to_bits(), 0);
                    let most = &mut heaviest[claim.reg.index()];
                    *most = weight.max(*most);
                    // The flags are no candidate, so barring them does nothing, and takes no branch.
                    barred.insert(select_unpredictable(weight >= limit, claim.reg, PhysReg::FLAGS));
                }
                candidates = candidates - barred;
            }
        }
        candidates.iter().min_by_key(|reg| heaviest[reg.index()])
    }

    #[inline]
    pub fn assign(&mut self, id: u32, reg: PhysReg) {
        self.set_register(id, Some(reg));
        let range = &self.ranges.list[id as usize];
        self.ranges.segments_of(range).iter().for_each(|&segment| self.occupancy.claim(id, range.weight, reg, segment));
        self.queues.last_regs[range.web as usize] = Some(reg);
        self.paid_for.insert(reg);
    }

    fn unassign(&mut self, id: u32, reg: PhysReg) {
        self.set_register(id, None);
        let range = &self.ranges.list[id as usize];
        self.ranges.segments_of(range).iter().for_each(|&segment| self.occupancy.release(reg, segment));
    }

    #[inline]
    fn set_register(&mut self, id: u32, reg: Option<PhysReg>) {
        let range = &mut self.ranges.list[id as usize];
        range.reg = reg;
        self.ranges.uses[range.uses.range()].iter().for_each(|&index| self.program.uses[index as usize].reg = reg);
    }
}
