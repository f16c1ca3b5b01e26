//! Locals whose address goes nowhere become values.
//!
//! ```text
//! store %x, %stack.0          %y is %x: the slot is cut in two at byte 4,
//! store %z, %stack.0 + 4      each half is a variable of one type,
//! %y = load %stack.0          and a load takes the value of the store that reaches it, or of a phi
//! ```
//!
//! A local whose address was kept in another is free once that one is a value, so there are a few rounds.

mod accesses;
mod described;
mod pieces;
mod split;
mod ssa;

use gisel_mir::{Function, Slot, SlotData};

use accesses::{Accesses, Shape};

const MOST_ROUNDS: usize = 6;

#[derive(Default)]
pub struct Locals {
    accesses: Accesses,
    splitter: split::Splitter,
    builder: ssa::SsaBuilder,
    described: described::Described,
}

impl Locals {
    /// Gives whether anything changed.
    pub fn run(&mut self, func: &mut Function) -> bool {
        let mut has_changed = false;
        self.builder.forget_flow();
        self.described.find(func);
        for _ in 0..MOST_ROUNDS {
            if func.slots.iter().all(|slot| slot.size == 0) || self.accesses.all_escape(func) {
                break;
            }
            self.accesses.find(func);
            let has_split =
                !func.frame.calls_returns_twice && self.splitter.run(func, &mut self.accesses, &mut self.described);
            if has_split {
                self.accesses.find(func);
            }
            has_changed |= has_split;
            for slot in (0..func.slots.len()).map(Slot::new) {
                let insts = self.accesses.of(slot);
                match self.accesses.shape(slot) {
                    _ if func.slots[slot.index()].size == 0 => continue,
                    Shape::Whole(_) if !accesses::survives_second_return(func, insts) => continue,
                    Shape::Whole(ty) => {
                        self.builder.promote(func, ty, insts);
                        self.described.promote(func, slot, insts, self.builder.phis());
                    }
                    Shape::Unused => insts.iter().for_each(|&marker| func.erase(marker)),
                    Shape::Parts | Shape::Escaped => continue,
                }
                has_changed |= !insts.is_empty();
                func.slots[slot.index()] = SlotData::UNUSED;
            }
            if !self.builder.finish(func) {
                break;
            }
        }
        let slots = &func.slots;
        func.debug.variables.retain(|variable| slots[variable.slot.index()].size != 0);
        func.lifetimes.retain(|marker| marker.slot.is_none_or(|slot| slots[slot.index()].size != 0));
        has_changed
    }
}
