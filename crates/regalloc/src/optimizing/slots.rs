//! Gives slots to the webs that are in memory anywhere. Webs whose extents do not overlap share one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use gisel_mir::{Function, Slot};

use super::coalesce::Coalescer;
use super::order::Order;
use super::program::{Point, Program};
use crate::moves::{Place, Shape};

#[derive(Default)]
pub(super) struct Slots {
    /// By web, or empty if none has a slot.
    slots: Vec<Option<Slot>>,
    wanted: Order,
    /// By size, the slots and the points from which they are free.
    pools: [BinaryHeap<Reverse<(Point, Slot)>>; Shape::SIZE_CLASSES],
}

impl Slots {
    pub fn clear(&mut self) {
        self.wanted.clear();
        self.slots.clear();
    }

    /// `place` names a web's slot by the web's number.
    #[inline(always)]
    pub fn want(&mut self, program: &Program, coalescer: &Coalescer, place: Place) {
        let Place::Slot(Slot(web)) = place else { return };
        if self.slots.is_empty() {
            self.slots.resize(program.values.len(), None);
        }
        if self.slots[web as usize].replace(Slot(web)).is_none() {
            self.wanted.add(coalescer.segments(program, web)[0].start, web);
        }
    }

    pub fn share_out(&mut self, func: &mut Function, program: &Program, coalescer: &Coalescer) {
        self.pools.iter_mut().for_each(BinaryHeap::clear);
        for (start, web) in self.wanted.sorted() {
            let end = coalescer.segments(program, web).last().map_or(start, |segment| segment.end);
            let shape = program.web_shape(web);
            let pool = &mut self.pools[shape.size_class()];
            let is_free = pool.peek().is_some_and(|first| first.0.0 <= start) && !func.frame.calls_returns_twice;
            let reused = if is_free { pool.pop() } else { None };
            let slot = reused.map_or_else(|| shape.new_slot(func), |Reverse((_, slot))| slot);
            pool.push(Reverse((end, slot)));
            self.slots[web as usize] = Some(slot);
        }
    }

    /// The slot of a web that has one.
    pub fn of(&self, web: u32) -> Option<Slot> {
        self.slots.get(web as usize).copied().flatten()
    }

    /// The real slot in place of a web's.
    #[inline]
    pub fn resolve(&self, place: Place) -> Place {
        match place {
            Place::Slot(web) => self.slots[web.index()].map_or(place, Place::Slot),
            _ => place,
        }
    }
}
