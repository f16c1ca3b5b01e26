//! The moves inside a web that was split: copies between its ranges, reloads, and stores.
//!
//! A value never changes, so once it is in its slot it stays there. It is stored either where it leaves a register
//! for the first time on each path, or once after its definition, whichever runs less.

use gisel_mir::analysis::{Cfg, Dominators, refill};
use gisel_mir::{Block, PhysReg, Slot};

use super::program::{GAP, Point, Program, STEP, Span, Value, WRITE, gap_of};
use super::ranges::Ranges;
use crate::moves::{Move, Place};

/// A segment of a web that has a register.
#[derive(Clone, Copy)]
struct Piece {
    web: u32,
    points: Span,
    reg: PhysReg,
}

/// A boundary where a value has to be in its slot.
#[derive(Clone, Copy)]
struct Access {
    at: Point,
    /// The register to store. Without one it is a reload.
    stored: Option<PhysReg>,
}

#[derive(Default)]
pub(super) struct Transfers {
    pieces: Vec<Piece>,
    accesses: Vec<Access>,
    /// Empty until the function needs them.
    dominators: Dominators,
}

/// Where the web is when it has no register. Until slots are shared out, each web has the slot of its own number.
#[inline]
pub(super) fn home(program: &Program, web: u32) -> Place {
    program.values[web as usize].source.unwrap_or(Place::Slot(Slot(web)))
}

impl Transfers {
    pub fn find(&mut self, program: &Program, ranges: &Ranges, cfg: &Cfg, moves: &mut Vec<(Point, Move)>) {
        let mut pieces = std::mem::take(&mut self.pieces);
        pieces.clear();
        for range in &ranges.list[ranges.whole_count..] {
            let Some(reg) = range.reg else { continue };
            pieces.extend(ranges.segments_of(range).iter().map(|&points| Piece { web: range.web, points, reg }));
        }
        pieces.sort_unstable_by_key(|piece| u64::from(piece.web) << 32 | u64::from(piece.points.start));
        self.dominators.clear();
        for pieces in pieces.chunk_by(|left, right| left.web == right.web) {
            let web = pieces[0].web;
            for value in program.web_values(web) {
                self.accesses.clear();
                for &segment in &program.segments[value.segments.range()] {
                    self.follow(program, pieces, value, segment, moves);
                }
                if value.source.is_none() {
                    self.place_stores(program, cfg, pieces, value, moves);
                }
            }
        }
        self.pieces = pieces;
    }

    /// Adds the copies and reloads within one segment of a value, and notes where it leaves a register.
    fn follow(
        &mut self,
        program: &Program,
        pieces: &[Piece],
        value: &Value,
        segment: Span,
        moves: &mut Vec<(Point, Move)>,
    ) {
        let is_inner = |at: Point| segment.start < at && at < segment.end && program.block_at(at).points.start != at;
        let first = pieces.partition_point(|piece| piece.points.end <= segment.start);
        for (index, piece) in pieces.iter().enumerate().skip(first) {
            let Span { start, end } = piece.points;
            if start >= segment.end {
                break;
            }
            let previous =
                index.checked_sub(1).map(|index| pieces[index]).filter(|previous| previous.points.end == start);
            if is_inner(start) {
                if previous.is_none() {
                    self.accesses.push(Access { at: start, stored: None });
                }
                let from = previous.map_or(home(program, piece.web), |previous| Place::Reg(previous.reg));
                moves.push((start, Move { to: Place::Reg(piece.reg), from, shape: value.shape }));
            }
            if is_inner(end) && pieces.get(index + 1).is_none_or(|next| next.points.start != end) {
                // The result may take the register, so a value that is read and then left is stored first.
                let at = if end % STEP == WRITE { end - 1 } else { end };
                let stored = if start < at { Some(piece.reg) } else { previous.map(|previous| previous.reg) };
                self.accesses.extend(stored.map(|_| Access { at, stored }));
            }
        }
    }

    fn place_stores(
        &mut self,
        program: &Program,
        cfg: &Cfg,
        pieces: &[Piece],
        value: &Value,
        moves: &mut Vec<(Point, Move)>,
    ) {
        let defined = value.local.start;
        let holder = pieces.get(pieces.partition_point(|piece| piece.points.end <= defined));
        let Some(holder) = holder.filter(|piece| piece.points.start <= defined) else { return };
        let block_of = |access: &Access| program.block_at(access.at);
        let dominators = &mut self.dominators;
        if self.accesses.len() > 1 {
            if dominators.preorder().is_empty() {
                dominators.compute(cfg);
            }
            let position = |access: &Access| dominators.position(block_of(access).block);
            self.accesses.sort_unstable_by_key(|access| u64::from(position(access)) << 32 | u64::from(access.at));
        }
        let mut above: Option<Block> = None;
        self.accesses.retain(|access| {
            let block = block_of(access).block;
            let is_first = !above.is_some_and(|above| dominators.dominates(above, block));
            if is_first {
                above = Some(block);
            }
            is_first && access.stored.is_some()
        });
        let late: f32 = self.accesses.iter().map(|access| block_of(access).frequency).sum();
        // Fewer stores are worth a little more frequency.
        let allowance = 1.0 + 0.25 * (self.accesses.len() as f32 - 1.0).min(4.0);
        let home_block = program.block_at(defined);
        if late > 0.0 && home_block.frequency <= late * allowance && !home_block.is_frameless {
            let at = if defined % STEP == GAP { defined + 1 } else { gap_of(defined) + STEP };
            refill(&mut self.accesses, 1, Access { at, stored: Some(holder.reg) });
        }
        let (to, shape) = (home(program, holder.web), value.shape);
        let stores = self.accesses.iter().filter_map(|access| Some((access.at, Place::Reg(access.stored?))));
        moves.extend(stores.map(|(at, from)| (at, Move { to, from, shape })));
    }
}
