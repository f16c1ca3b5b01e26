//! A small inner loop whose trips can be counted becomes one copy of its body for each. Its counter is then a constant
//! in each copy, and the arrays that it indexes can become values.

use gisel_mir::analysis::{ControlFlow, Loop};
use gisel_mir::debug::Spot;
use gisel_mir::op::*;
use gisel_mir::sort::sort;
use gisel_mir::{Block, Function, Operand, Reg};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::edit::{Insts, branch_of, is_free, is_ordinary};
use crate::flow::duplicate::{self, MOST_PREDECESSORS};
use crate::flow::threading::fold;

const MOST_TRIPS: usize = 16;
const MOST_BLOCKS: usize = 8;
const MOST_INSTRUCTIONS: usize = 100;
/// The instructions of all copies together, without those that become constants.
const LARGEST_RESULT: usize = 120;

/// Gives whether anything changed. The loop itself is left behind a branch on constants.
pub fn unroll(func: &mut Function, flow: &ControlFlow) -> bool {
    let mut has_changed = false;
    for id in flow.loops.all() {
        let Some(counted) = Counted::new(func, flow, id) else { continue };
        let Some(trips) = counted.trips(func) else { continue };
        duplicate::keep_in_variables(func, counted.blocks);
        (0..trips).fold(counted.before, |before, _| counted.peel(func, before));
        has_changed = true;
    }
    has_changed
}

struct Counted<'a> {
    /// The header first, and each after its predecessors.
    blocks: &'a [Block],
    before: Block,
    latch: Block,
}

impl<'a> Counted<'a> {
    fn new(func: &Function, flow: &'a ControlFlow, id: Loop) -> Option<Self> {
        let blocks = Some(flow.loops.blocks(id)).filter(|blocks| blocks.len() <= MOST_BLOCKS)?;
        let (&[_, latch], before) = (flow.cfg.predecessors(blocks[0]), super::preheader(func, flow, id)?) else {
            return None;
        };
        let is_plain = |&block: &Block| {
            is_ordinary(func, block)
                && (block == blocks[0] || !flow.cfg.heads_cycle(block))
                && flow
                    .cfg
                    .successors(block)
                    .iter()
                    .all(|&to| flow.cfg.predecessors(to).len() <= MOST_PREDECESSORS / MOST_TRIPS * 2)
        };
        let insts = blocks.iter().flat_map(|&block| func.insts(block));
        let is_small =
            insts.clone().nth(MOST_INSTRUCTIONS).is_none() && { insts }.all(|inst| duplicate::can_copy(func, inst));
        (is_small && blocks.iter().all(is_plain) && !func.frame.calls_returns_twice).then_some(Counted {
            blocks,
            before,
            latch,
        })
    }

    /// Runs the loop on what is constant, until the latch leaves it.
    fn trips(&self, func: &Function) -> Option<usize> {
        let ((condition, if_true, _), header) = (branch_of(func, self.latch)?, self.blocks[0]);
        let (mut known, mut from, mut size) = (FxHashMap::<Reg, u128>::default(), self.before, 0);
        for trip in 1..=MOST_TRIPS {
            let value = |known: &FxHashMap<Reg, u128>, reg| func.bits_of(reg).or_else(|| known.get(&reg).copied());
            let arriving = |phi| Some((func.reg(phi, 0), value(&known, func.incoming_from(phi, from)?)?));
            known = func.phis(header).filter_map(arriving).collect();
            for inst in self.blocks.iter().flat_map(|&block| func.insts(block)) {
                match fold(func, inst, |reg| value(&known, reg)) {
                    Some(bits) => _ = known.insert(func.reg(inst, 0), bits),
                    None if func.opcode(inst) == G_PTR_ADD && value(&known, func.reg(inst, 2)).is_some() => {}
                    None => size += usize::from(!is_free(func, inst) && func.opcode(inst) != G_BRCOND),
                }
            }
            let goes_on = (value(&known, condition).filter(|_| size <= LARGEST_RESULT)? != 0) == (if_true == header);
            if !goes_on {
                return Some(trip);
            }
            from = self.latch;
        }
        None
    }

    /// Puts a copy of the body between `before` and the header. Gives the copy of the latch.
    fn peel(&self, func: &mut Function, before: Block) -> Block {
        let header = self.blocks[0];
        let mut last = func.previous_block(header).unwrap_or(before);
        let mut copies = SmallVec::<[Block; MOST_BLOCKS]>::new();
        for _ in self.blocks {
            last = func.new_block_after(last);
            copies.push(last);
        }
        let copy_of = |block| self.blocks.iter().position(|&own| own == block).map(|index| copies[index]);
        let mut images: FxHashMap<Reg, Reg> =
            func.phis(header).filter_map(|phi| Some((func.reg(phi, 0), func.incoming_from(phi, before)?))).collect();
        let mut spots = duplicate::CopiedSpots::new();
        for (&block, &copy) in self.blocks.iter().zip(&copies) {
            duplicate::note_spot(func, &mut spots, Spot::Start(block), copy);
            for inst in func.insts(block).collect::<Insts>() {
                if block == header && func.opcode(inst) == G_PHI {
                    duplicate::note_spot(func, &mut spots, Spot::After(inst), copy);
                    continue;
                }
                let results: SmallVec<[Reg; 2]> = func.defs(inst).collect();
                images.extend(results.into_iter().map(|reg| (reg, func.new_reg(func.ty(reg)))));
                let new = duplicate::copy_inst(func, inst, copy, |reg| images.get(&reg).copied().unwrap_or(reg));
                duplicate::note_spot(func, &mut spots, Spot::After(inst), copy);
                let is_phi = func.opcode(new) == G_PHI;
                for operand in func.operands_mut(new) {
                    if let Operand::Block(named, _) = operand
                        && (is_phi || *named != header)
                    {
                        *named = copy_of(*named).unwrap_or(*named);
                    }
                }
            }
            let mut outside: SmallVec<[Block; 4]> =
                func.edges(copy).map(|edge| edge.0).filter(|to| !copies.contains(to)).collect();
            sort(&mut outside);
            outside.dedup();
            outside
                .into_iter()
                .for_each(|to| func.add_predecessor(to, block, copy, |reg| images.get(&reg).copied().unwrap_or(reg)));
        }
        for (from, to) in spots {
            func.copy_bindings(from, to, &|reg| images.get(&reg).copied().unwrap_or(reg));
        }
        func.remove_predecessor(header, before);
        func.retarget(before, header, copies[0]);
        copy_of(self.latch).unwrap_or(before)
    }
}
