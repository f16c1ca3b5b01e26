//! Shrink-wrapping: paths that need no frame return without making one.
//!
//! The *frameless region* of a function is the blocks that run before anything needs the frame, and from which it can
//! still return. The prologue moves to the region's *borders*, the blocks that it leads to.
//!
//! ```text
//! int f(int n) { return n < 2 ? n : g(n) + n; }
//!
//! entry: if n < 2 goto exit              entry:  if n < 2 goto exit2     frameless
//! call:  r = g(n) + n                    call:   prologue; save = n      a border
//! exit:  return phi(n, r)                        r = g(n) + save
//!                                        exit:   epilogue; return r
//!                                        exit2:  return n                frameless
//! ```
//!
//! 1. [`ShrinkWrap::split_returns`] copies `exit` while the code is in SSA form, so that each path has its own.
//! 2. [`FramePlanner::plan`] names the region to the allocator. That keeps `n` where it arrived until `call`, and only
//!    there moves it to a register that survives `g`, which has to be saved first.
//! 3. [`ShrinkWrap::place_prologue`] finds the region again in the final code, where spills may have made it smaller,
//!    and marks the blocks for the emitter. Only this step has to be right: the others make it likely to succeed.

mod region;

use gisel_mir::analysis::{Cfg, ControlFlow};
use gisel_mir::op::*;
use gisel_mir::{FrameState, Function, Position, RegSet};
use gisel_regalloc::{FramePlanner, Frameless};

use crate::layout::only_jump;
use crate::{Context, Target};
use region::{Region, is_promising};

#[derive(Default)]
pub struct ShrinkWrap {
    region: Region,
    cfg: Cfg,
    frameless: Frameless,
}

impl FramePlanner for ShrinkWrap {
    fn plan(&mut self, func: &Function, cfg: &Cfg) -> Option<&Frameless> {
        let ShrinkWrap { region, frameless, .. } = self;
        if !is_promising(func, RegSet::EMPTY) || !region.find(func, cfg, RegSet::EMPTY) || !region.is_separate(cfg) {
            return None;
        }
        frameless.blocks.clear();
        frameless.blocks.extend(region.blocks(cfg));
        region.borders().clone_into(&mut frameless.borders);
        Some(frameless)
    }
}

impl ShrinkWrap {
    /// Keeps `flow` up to date.
    pub fn split_returns(&mut self, func: &mut Function, flow: &mut ControlFlow) {
        let (region, cfg) = (&mut self.region, &flow.cfg);
        if is_promising(func, RegSet::EMPTY) && region.find(func, cfg, RegSet::EMPTY) && !region.is_separate(cfg) {
            region.separate(func, cfg);
            flow.compute_without_dominators(func);
        }
    }

    pub fn place_prologue(&mut self, func: &mut Function, cx: Context, target: &dyn Target) {
        // Probing the stack takes a register.
        let probes = cx.probe_interval().is_some_and(|interval| may_outgrow(func, interval));
        let is_placed = func.info(func.entry()).frame != FrameState::Present;
        if probes || is_placed {
            return;
        }
        let file = target.register_file(cx, func);
        let (ShrinkWrap { region, cfg, .. }, volatile) = (self, file.allocatable - file.callee_saved);
        if !is_promising(func, volatile) {
            return;
        }
        cfg.compute(func);
        if !region.find(func, cfg, volatile) {
            if region.is_everything(cfg) {
                return_at_once(func, cfg);
            }
            return;
        }
        region.separate(func, cfg);
        region.blocks(cfg).for_each(|block| func.info_mut(block).frame = FrameState::Absent);
        region.borders().iter().for_each(|&block| func.info_mut(block).frame = FrameState::Opens);
        // The unwind table describes a framed block by repeating what it said of a prologue above.
        let first = func.blocks().find(|&block| func.info(block).frame != FrameState::Absent);
        let misplaced = first.filter(|&block| func.info(block).frame == FrameState::Present);
        if let Some(above) = misplaced.and_then(|block| func.previous_block(block)) {
            func.move_block_after(region.borders()[0], above);
        }
    }
}

/// Replaces each jump to a bare return by that return, in a function without a frame.
fn return_at_once(func: &mut Function, cfg: &Cfg) {
    for &exit in cfg.reverse_postorder() {
        let is_idle = |inst| func.opcode(inst) == COPY && func.reg(inst, 0) == func.reg(inst, 1);
        let first = func.insts(exit).find(|&inst| !is_idle(inst));
        let Some(ret) = first.filter(|&inst| func.opcode(inst) == RETURN) else { continue };
        for &from in cfg.predecessors(exit) {
            if let Some(jump) = only_jump(func, from).filter(|_| func.next_block(from) != Some(exit)) {
                func.erase(jump);
                let copy = func.duplicate(ret, Position::End(from));
                func.debug.note_stand_in(copy, ret);
            }
        }
    }
}

fn may_outgrow(func: &Function, bytes: u32) -> bool {
    const SAVED_BYTES: u64 = 1024;
    let start = SAVED_BYTES + u64::from(func.frame.outgoing_size);
    func.slots.iter().fold(start, |sum, slot| sum.saturating_add(slot.size + 2 * slot.align.bytes())) >= bytes.into()
}
