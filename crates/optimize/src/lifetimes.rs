//! Locals whose lifetimes never meet share one slot.
//!
//! This runs first, while the markers still describe the blocks. Later passes then see one slot, so none of them can
//! reorder the accesses of two locals in the belief that they lie apart.

use gisel_mir::analysis::{Cfg, refill};
use gisel_mir::debug::Term;
use gisel_mir::sort::sort_by_key;
use gisel_mir::{Anchor, Function, LifetimeMarker, Reg, Slot, SlotData, SlotKind};

/// A set of the slots of one group. Slots share only within their group.
type Set = u64;
const GROUP: usize = Set::BITS as usize;
/// Each group costs a pass over the blocks, so only this many of the largest slots take part.
const MOST_SLOTS: usize = 16 * GROUP;
const NO_PLACE: usize = usize::MAX;

#[derive(Clone, Copy, Default)]
struct BlockState {
    started: Set,
    ended: Set,
    /// What may be alive where the block is entered.
    live: Set,
}

#[derive(Default)]
pub struct SlotSharing {
    cfg: Cfg,
    /// The slots whose lifetime starts somewhere, the largest first.
    candidates: Vec<Slot>,
    /// By slot, its place among the candidates, and the slot that takes it in.
    places: Vec<usize>,
    hosts: Vec<Slot>,
    blocks: Vec<BlockState>,
}

fn members(set: Set) -> impl Iterator<Item = usize> {
    let remainders = std::iter::successors(Some(set), |&rest| Some(rest & rest.wrapping_sub(1)));
    remainders.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}

impl SlotSharing {
    pub fn run(&mut self, func: &mut Function) {
        if !self.find_candidates(func) {
            return;
        }
        self.cfg.compute(func);
        self.hosts.clear();
        self.hosts.extend((0..func.slots.len()).map(Slot::new));
        for group in 0..self.candidates.len().div_ceil(GROUP) {
            self.find_liveness(func, group);
            let conflicts = self.find_conflicts(func, group);
            self.choose_hosts(func, group, &conflicts);
        }
        self.redirect(func);
    }

    fn find_candidates(&mut self, func: &Function) -> bool {
        if func.frame.calls_returns_twice || func.lifetimes.iter().any(|marker| marker.slot.is_none()) {
            return false;
        }
        self.candidates.clear();
        self.candidates.extend(func.lifetimes.iter().filter(|marker| marker.starts).filter_map(|marker| marker.slot));
        sort_by_key(&mut self.candidates, |slot| (std::cmp::Reverse(func.slots[slot.index()].size), *slot));
        self.candidates.dedup();
        self.candidates.truncate(MOST_SLOTS);
        refill(&mut self.places, func.slots.len(), NO_PLACE);
        self.candidates.iter().enumerate().for_each(|(place, slot)| self.places[slot.index()] = place);
        self.candidates.len() > 1
    }

    /// The marker's slot, if that is in the group.
    fn set_of(&self, marker: &LifetimeMarker, group: usize) -> Set {
        let place = marker.slot.map_or(NO_PLACE, |slot| self.places[slot.index()]);
        Set::from(place / GROUP == group) << (place % GROUP)
    }

    fn find_liveness(&mut self, func: &Function, group: usize) {
        refill(&mut self.blocks, func.block_count(), BlockState::default());
        for marker in &func.lifetimes {
            let set = self.set_of(marker, group);
            let state = &mut self.blocks[marker.block.index()];
            if marker.starts {
                state.started |= set;
            } else {
                (state.started, state.ended) = (state.started & !set, state.ended | set);
            }
        }
        let mut is_settled = false;
        while !std::mem::replace(&mut is_settled, true) {
            for &block in self.cfg.reverse_postorder() {
                let BlockState { started, ended, live } = self.blocks[block.index()];
                let leaving = live & !ended | started;
                for &to in self.cfg.successors(block) {
                    let live = &mut self.blocks[to.index()].live;
                    is_settled &= leaving & !*live == 0 || self.cfg.rank(to) > self.cfg.rank(block);
                    *live |= leaving;
                }
            }
        }
    }

    /// For each slot, others that may be alive with it. Of two that conflict, the one that starts later names the other.
    fn find_conflicts(&mut self, func: &Function, group: usize) -> [Set; GROUP] {
        let mut conflicts = [0; GROUP];
        for marker in &func.lifetimes {
            let set = self.set_of(marker, group);
            let live = &mut self.blocks[marker.block.index()].live;
            if marker.starts {
                members(set).for_each(|member| conflicts[member] |= *live);
                *live |= set;
            } else {
                *live &= !set;
            }
        }
        conflicts
    }

    /// Puts each slot in the smallest one that has room, so that small locals stay where offsets are short.
    fn choose_hosts(&mut self, func: &mut Function, group: usize, conflicts: &[Set; GROUP]) {
        // For each host, the slots in it and the conflicts that they name.
        let mut hosts: smallvec::SmallVec<[(Slot, Set, Set); GROUP]> = smallvec::SmallVec::new();
        for (member, &slot) in self.candidates[group * GROUP..].iter().take(GROUP).enumerate() {
            let (own, named) = (1 << member, conflicts[member]);
            let Some(host) = hosts.iter_mut().rfind(|host| host.1 & named == 0 && host.2 & own == 0) else {
                hosts.push((slot, own, named));
                continue;
            };
            (host.1, host.2) = (host.1 | own, host.2 | named);
            self.hosts[slot.index()] = host.0;
            let (guest, host) =
                (std::mem::replace(&mut func.slots[slot.index()], SlotData::UNUSED), &mut func.slots[host.0.index()]);
            host.align = host.align.max(guest.align);
            if guest.kind == SlotKind::Buffer || host.kind == SlotKind::Local {
                host.kind = guest.kind;
            }
        }
    }

    fn redirect(&self, func: &mut Function) {
        for reg in (0..func.reg_count()).map(Reg::new) {
            if let Some((Anchor::Slot(slot), offset)) = func.address_of(reg)
                && self.hosts[slot.index()] != slot
            {
                let shared = func.const_address(Anchor::Slot(self.hosts[slot.index()]), offset);
                func.replace_uses(reg, shared);
            }
        }
        func.debug.variables.iter_mut().for_each(|variable| variable.slot = self.hosts[variable.slot.index()]);
        for term in func.debug.terms.iter_mut() {
            if let Term::Address(Anchor::Slot(slot), _) = term {
                *slot = self.hosts[slot.index()];
            }
        }
    }
}
