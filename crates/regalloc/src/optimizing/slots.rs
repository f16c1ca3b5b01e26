//! Gives slots to the webs that are in memory anywhere. Webs whose extents do not overlap share one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use gisel_mir::analysis::refill;
use gisel_mir::sort::sort;
use gisel_mir::{Function, Slot};

use super::coalesce::Coalescer;
use super::program::{Point, Program, Span};
use crate::moves::{Place, Shape};

#[derive(Default)]
pub(super) struct Slots {
    /// By web.
    slots: Vec<Option<Slot>>,
    wanted: Vec<(Span, u32)>,
    /// By size, the slots and the points from which they are free.
    pools: [BinaryHeap<Reverse<(Point, Slot)>>; Shape::SIZE_CLASSES],
}

impl Slots {
    /// `places` name a web's slot by the web's number.
    pub fn share_out(
        &mut self,
        func: &mut Function,
        program: &Program,
        coalescer: &Coalescer,
        places: impl Iterator<Item = Place>,
    ) {
        self.wanted.clear();
        for place in places {
            let Place::Slot(Slot(web)) = place else { continue };
            if self.wanted.is_empty() {
                refill(&mut self.slots, program.values.len(), None);
            }
            if self.slots[web as usize].replace(Slot(web)).is_none() {
                let segments = coalescer.segments(program, web);
                self.wanted.push((Span::new(segments[0].start, segments[segments.len() - 1].end), web));
            }
        }
        sort(&mut self.wanted);
        self.pools.iter_mut().for_each(BinaryHeap::clear);
        for &(extent, web) in &self.wanted {
            let shape = program.web_shape(web);
            let pool = &mut self.pools[shape.size_class()];
            let is_free = pool.peek().is_some_and(|first| first.0.0 <= extent.start) && !func.frame.calls_returns_twice;
            let reused = if is_free { pool.pop() } else { None };
            let slot = reused.map_or_else(|| shape.new_slot(func), |Reverse((_, slot))| slot);
            pool.push(Reverse((extent.end, slot)));
            self.slots[web as usize] = Some(slot);
        }
    }

    /// The slot of a web that has one.
    pub fn of(&self, web: u32) -> Option<Slot> {
        if self.wanted.is_empty() { None } else { self.slots[web as usize] }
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
