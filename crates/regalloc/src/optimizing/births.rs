//! Tells where each value of the last function was first put, so that source variables can be followed from there.

use gisel_mir::op::*;
use gisel_mir::{Block, Function, Inst, PhysReg, Slot};

use super::OptimizingAllocator;
use super::program::{NONE, Point};
use super::transfers::home;
use crate::moves::Place;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Holder {
    Reg(PhysReg),
    Slot(Slot),
}

/// Values are numbered from zero. A value and its copies have one number.
#[derive(Default)]
pub struct Births {
    /// By virtual register, or `u32::MAX` for one that no instruction defines.
    pub values: Vec<u32>,
    /// By value, the bytes that a move has to carry.
    pub bytes: Vec<u8>,
    /// Results, in the order of the instructions' numbers.
    pub results: Vec<(Inst, Holder, u32)>,
    /// Phis, arguments and what unwinding delivers, in the order of the blocks' numbers.
    pub arrivals: Vec<(Block, Holder, u32)>,
}

impl OptimizingAllocator {
    pub fn find_births(&self, func: &Function, births: &mut Births) {
        let program = &self.program;
        births.values.clone_from(&self.collector.values);
        births.bytes.clear();
        births.bytes.extend(program.values.iter().map(|value| value.shape.bytes));
        births.results.clear();
        births.arrivals.clear();

        let mut pieces = Vec::new();
        for range in self.ranges.list.iter().filter(|range| program.values[range.web as usize].has_phi) {
            let Some(reg) = range.reg else { continue };
            pieces.extend(self.ranges.segments_of(range).iter().map(|&points| (range.web, points, reg)));
        }
        pieces.sort_unstable();
        let register_at = |web: u32, point: Point| {
            let piece = pieces.get(pieces.partition_point(|piece| (piece.0, piece.1.end) <= (web, point)))?;
            (piece.0 == web && piece.1.start <= point).then_some(Holder::Reg(piece.2))
        };
        let slot_of = |web: u32| match home(program, web) {
            Place::Slot(_) => self.rewriter.slots.of(web).map(Holder::Slot),
            _ => None,
        };
        for (value, data) in (0..).zip(&program.values) {
            let Some(used) = program.uses.get(data.definition as usize) else { continue };
            let in_register = used.fixed.or(used.reg).map(Holder::Reg);
            let Some(holder) = in_register.or_else(|| slot_of(self.ranges.webs[value as usize])) else { continue };
            match func.opcode(used.inst) {
                ARGUMENTS | LANDING_PAD => births.arrivals.push((program.block_at(used.point).block, holder, value)),
                _ => births.results.push((used.inst, holder, value)),
            }
        }
        for &phi in &self.collector.phis {
            let result = func.reg(phi, 0);
            let value = self.collector.values[result.index()];
            let (data, web) = (&program.values[value as usize], self.ranges.webs[value as usize]);
            let block = program.block_at(data.local.start).block;
            // The move for a phi with one input may come after the start of its block.
            if self.liveness.predecessor_count(program.step(data.local.start).rank) == 1 {
                births.values[result.index()] =
                    func.uses(phi).next().map_or(NONE, |input| births.values[input.index()]);
            } else if data.is_read {
                let holder = register_at(web, data.local.start).or_else(|| slot_of(web));
                births.arrivals.extend(holder.map(|holder| (block, holder, value)));
            }
        }
        births.results.sort_unstable_by_key(|birth| (birth.0, birth.2));
        births.arrivals.sort_unstable_by_key(|birth| (birth.0, birth.2));
    }
}
