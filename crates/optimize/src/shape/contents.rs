//! What memory holds along a run of loads and stores, whose addresses are each an origin and a constant offset.

use std::ops::Range;

use gisel_mir::op::*;
use gisel_mir::{Function, Inst, Reg};

/// A value that is kept longer would cost a register.
const MOST_VALUES: usize = 8;

/// Different origins may overlap anywhere.
#[derive(Default)]
pub struct Contents<Origin> {
    values: Vec<(Origin, Range<i64>, Reg)>,
}

impl<Origin: Clone + PartialEq> Contents<Origin> {
    pub fn forget(&mut self) {
        self.values.clear();
    }

    /// Takes note of a load or a store. Gives what a load would read, if that is known.
    pub fn pass(&mut self, func: &Function, inst: Inst, place: Option<&(Origin, i64)>) -> Option<Reg> {
        let (Some(access), Some((origin, offset))) = (func.mem(inst).filter(|access| access.is_plain()), place) else {
            if func.has_effect(inst) {
                self.forget();
            }
            return None;
        };
        let (value, bytes) = (func.reg(inst, 0), *offset..offset + i64::from(access.bytes()));
        let ty = func.ty(value);
        let is_whole = ty.bits() == access.bits && ty.lane_bits().is_multiple_of(8);
        if func.opcode(inst) == G_STORE {
            let is_apart = |old: &Range<i64>| old.end <= bytes.start || bytes.end <= old.start;
            self.values.retain(|old| old.0 == *origin && is_apart(&old.1));
        } else if let Some(old) =
            self.values.iter().find(|old| old.1 == bytes && func.ty(old.2) == ty && old.0 == *origin)
        {
            return is_whole.then_some(old.2);
        }
        if is_whole {
            if self.values.len() == MOST_VALUES {
                self.values.remove(0);
            }
            self.values.push((origin.clone(), bytes, value));
        }
        None
    }
}
