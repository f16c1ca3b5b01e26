//! Splitting inside blocks, which is where every range ends up that stays in memory between them.
//!
//! Uses between two calls form a run that shares one reload. A run that finds no register is cut where the free ones
//! give out. A use left on its own is folded into its instruction, or gets a register for that instruction alone.

use super::assign::Assigner;
use super::program::{NONE, Point, STEP, Span, UseKind, gap_of};
use super::ranges::{Range, Stage};

impl Assigner<'_> {
    /// Leaves `range` in memory, except around its uses. Two that are more than `longest_gap` apart share no run.
    pub fn spill(&mut self, range: &Range, longest_gap: Point) {
        let mut rest = range.uses;
        for index in range.segments.range() {
            let mut uses = self.ranges.take_before(self.program, &mut rest, self.ranges.segments[index].end);
            while !uses.is_empty() {
                let block = self.program.block_at(self.point_at(uses.start)).points;
                // What is moved where the block is entered or left has to agree with its neighbours.
                self.ranges.take_before(self.program, &mut uses, block.start + 1);
                let inside = self.ranges.take_before(self.program, &mut uses, block.end - 1);
                self.ranges.take_before(self.program, &mut uses, block.end);
                self.split_into_runs(range, inside, longest_gap);
            }
        }
    }

    fn point_at(&self, position: u32) -> Point {
        self.ranges.use_at(self.program, position).point
    }

    fn split_into_runs(&mut self, range: &Range, uses: Span, longest_gap: Point) {
        let mut start = uses.start;
        for next in uses.start + 1..=uses.end {
            let is_cut = next == uses.end || {
                let gap = Span::new(self.point_at(next - 1), self.point_at(next));
                gap.len() > longest_gap || !self.program.calls_in(gap).is_empty()
            };
            if is_cut {
                let run = Span::new(std::mem::replace(&mut start, next), next);
                let id = self.add_run(range, run);
                self.queues.next.extend(id);
            }
        }
    }

    /// Cuts a run into the longest pieces that have a register free.
    pub fn cut_run(&mut self, range: &Range) {
        let usable = self.usable_by(range) & self.paid_for;
        let mut rest = range.uses;
        while !rest.is_empty() {
            let mut piece = self.take_instruction(&mut rest);
            let mut covered = self.extent(piece);
            let mut free = self.free_in(&self.occupancy.taken, range, usable, covered);
            while !rest.is_empty() {
                let mut later = rest;
                let more = self.take_instruction(&mut later);
                let end = self.extent(more).end;
                // From one point back, so that a call in the instruction just taken counts as crossed.
                let still_free = self.free_in(&self.occupancy.taken, range, free, Span::new(covered.end - 1, end));
                if still_free.is_empty() {
                    break;
                }
                (piece.end, covered.end, free, rest) = (more.end, end, still_free, later);
            }
            let Some(id) = self.add_run(range, piece) else { continue };
            match self.favourite(&self.ranges.list[id as usize], free) {
                Some(reg) => self.assign(id, reg),
                None => self.queues.next.push(id),
            }
        }
    }

    /// Takes the uses that one instruction needs a register for, or else one move, off the front of `uses`.
    fn take_instruction(&self, uses: &mut Span) -> Span {
        let first = self.ranges.use_at(self.program, uses.start);
        let limit = if first.needs_register() { gap_of(first.point) + STEP } else { first.point + 1 };
        self.ranges.take_before(self.program, uses, limit)
    }

    /// The points from the first of these uses to the last.
    fn extent(&self, uses: Span) -> Span {
        let last = self.ranges.use_at(self.program, uses.end - 1);
        let is_written = self
            .ranges
            .uses_in(self.program, uses)
            .rev()
            .take_while(|used| used.point == last.point)
            .any(|used| used.kind == UseKind::Write);
        Span::new(self.point_at(uses.start), if is_written { gap_of(last.point) + STEP } else { last.point + 1 })
    }

    /// Makes a range of uses that follow each other in a block, unless they can do without a register.
    fn add_run(&mut self, range: &Range, mut uses: Span) -> Option<u32> {
        let is_remat = self.program.values[range.web as usize].source.is_some();
        let kind_at = |position| self.ranges.use_at(self.program, position).kind;
        while !uses.is_empty() && kind_at(uses.start) == UseKind::MoveFrom {
            uses.start += 1;
        }
        while !uses.is_empty()
            && (kind_at(uses.end - 1) == UseKind::MoveTo || is_remat && kind_at(uses.end - 1) != UseKind::Read)
        {
            uses.end -= 1;
        }
        if uses.is_empty() {
            return None;
        }
        let is_alone = self.take_instruction(&mut { uses }) == uses;
        if is_alone
            && (!self.ranges.use_at(self.program, uses.start).needs_register()
                || !is_remat && self.try_folding(range, uses))
        {
            return None;
        }
        let stage = if is_alone { Stage::Operand } else { Stage::Run };
        Some(self.ranges.add_local(self.program, range.web, self.extent(uses), uses, stage))
    }

    /// Lets an instruction work on the slot in place of these, its operands.
    fn try_folding(&mut self, range: &Range, uses: Span) -> bool {
        let [first, last] = [uses.start, uses.end - 1].map(|position| self.ranges.uses[position as usize]);
        let used = self.program.uses[last as usize];
        let step = *self.program.step(used.point);
        let tie = self.program.ties.get(step.tie as usize).copied();
        let is_tied = used.partner != NONE;
        let mut operand = used.operand as usize;
        let mut commutes = false;
        match tie {
            _ if step.is_folded || uses.len() > 2 => return false,
            Some(tie) if (tie.source, tie.result) == (first, last) => {}
            Some(tie) if uses.len() == 1 && tie.other == last => {}
            Some(tie) if uses.len() == 1 && tie.source == last && tie.other != NONE => (operand, commutes) = (2, true),
            _ if uses.len() == 1 && !is_tied => {}
            _ => return false,
        }
        let size = u32::from(self.program.web_shape(range.web).bytes);
        let fits = |&bytes: &u32| if used.kind == UseKind::Write { bytes == size } else { bytes <= size };
        let Some(bytes) = self.forms.folded_bytes(self.func, used.inst, operand).filter(fits) else { return false };
        if commutes {
            self.program.commute(self.func, self.forms, step.tie);
        }
        self.program.steps[(used.point / STEP) as usize].is_folded = true;
        self.queues.folds.push((last, bytes));
        true
    }
}
