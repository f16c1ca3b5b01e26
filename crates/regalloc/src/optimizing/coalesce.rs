//! Joins the values of phis and two-address instructions into webs, the hottest first.
//!
//! The values of a web are never live at once, so they can share a register or a slot with no move between them.

use gisel_mir::Function;
use gisel_mir::analysis::ControlFlow;

use super::collect::new_use;
use super::order::Order;
use super::program::{NONE, PhiInput, Program, Span, Tie, Use, UseKind, Value};
use crate::InstructionForms;
use crate::moves::Place;

/// A move on an edge is dearer than a two-address copy that runs as often: it may need a block and a jump.
const PHI_BONUS: f32 = 2.0;
/// A constant for a phi is made ahead of a branch if its edge is at least this likely.
const LIKELY_ENOUGH: f32 = 0.1;
/// The inputs of a phi with more than this are joined before all others, whatever their frequency.
const WIDE_PHI: usize = 1024;

/// An affinity is the index of a phi's input, or that of a tie with this added.
const FIRST_TIE: u32 = 1 << 31;

#[derive(Default)]
pub(super) struct Coalescer {
    /// The segments of the webs that have several values. Those past `list_count` are spare.
    lists: Vec<Vec<Span>>,
    list_count: usize,
    spare_lists: Vec<u32>,
    affinities: Order,
}

impl Coalescer {
    pub fn run(
        &mut self,
        func: &mut Function,
        flow: &ControlFlow,
        forms: &dyn InstructionForms,
        program: &mut Program,
    ) {
        self.list_count = 0;
        self.spare_lists.clear();
        let mut affinities = std::mem::take(&mut self.affinities);
        affinities.clear();
        // The bits of positive floats sort as they do.
        let key = |frequency: f32| !frequency.to_bits();
        for index in 0..program.ties.len() {
            let tie = program.ties[index];
            if tie.is_loose {
                let frequency = program.uses[tie.result as usize].frequency;
                // Without phis, the order of the code is as good as any.
                affinities
                    .add(if program.phi_inputs.is_empty() { 0 } else { key(frequency) }, FIRST_TIE + index as u32);
            } else {
                self.join_or_separate(program, tie);
            }
        }
        for (index, input) in program.phi_inputs.iter().enumerate() {
            let Use { frequency, point, .. } = program.uses[input.source as usize];
            // In the order of the code, each new segment of a web goes at the end of its list.
            let is_wide = flow.cfg.predecessors(program.blocks[input.to as usize].block).len() > WIDE_PHI;
            affinities.add(if is_wide { point } else { key(frequency * PHI_BONUS) }, index as u32);
        }
        for (_, affinity) in affinities.sorted() {
            match affinity.checked_sub(FIRST_TIE) {
                Some(tie) => self.join_loose_tie(func, forms, program, tie),
                None => self.join_phi(flow, program, affinity as usize),
            }
        }
        self.affinities = affinities;
    }

    /// Where the web is live.
    #[inline]
    pub fn segments<'a>(&'a self, program: &'a Program, web: u32) -> &'a [Span] {
        let root = &program.values[web as usize];
        self.lists.get(root.merged as usize).map_or_else(|| &program.segments[root.segments.range()], Vec::as_slice)
    }

    /// These come first and in order, so that the result is still alone if it has to grow.
    fn join_or_separate(&mut self, program: &mut Program, tie: Tie) {
        let (source, result) = (program.uses[tie.source as usize], program.uses[tie.result as usize]);
        if source.kind == UseKind::Read && !self.join(program, source.value, result.value) {
            program.separate(tie);
            let value = &program.values[result.value as usize];
            program.segments[value.segments.start as usize].start = value.local.start;
        }
    }

    fn join_phi(&mut self, flow: &ControlFlow, program: &mut Program, index: usize) {
        let input = program.phi_inputs[index];
        let source = program.uses[input.source as usize];
        let is_better_on_edge = matches!(program.values[source.value as usize].source, Some(Place::Remat(_)))
            && !is_worth_making_early(flow, program, &input);
        let is_unused = !program.values[input.result as usize].is_read;
        if is_unused || !is_better_on_edge && self.join(program, source.value, input.result) {
            program.uses[input.source as usize].kind = UseKind::Void;
            return;
        }
        let (target, entry) = (program.uses.len() as u32, program.blocks[input.to as usize].points.start);
        let move_to = new_use(UseKind::MoveTo, input.result, source.inst, 0, entry, source.frequency);
        program.uses.push(Use { partner: input.source, ..move_to });
        program.uses[input.source as usize].partner = target;
        program.phi_inputs[index].target = target;
    }

    fn join_loose_tie(&mut self, func: &mut Function, forms: &dyn InstructionForms, program: &mut Program, index: u32) {
        let tie = program.ties[index as usize];
        let inst = program.uses[tie.result as usize].inst;
        let mut web_at = |index: u32| program.web_of(program.uses[index as usize].value);
        let (result, source) = (web_at(tie.result), web_at(tie.source));
        let other = (tie.other != NONE).then(|| web_at(tie.other));
        let goal = program.values[result as usize];
        let appeal = |web: u32| {
            let root = &program.values[web as usize];
            (web == result, root.has_phi, root.hint.is_some() && root.hint == goal.hint)
        };
        let order = match other {
            Some(other) if appeal(other) > appeal(source) => [Some(other), Some(source)],
            _ => [Some(source), other],
        };
        for web in order.into_iter().flatten() {
            let root = &program.values[web as usize];
            // With a three-address form, both ends are free to follow their own fixed registers.
            let is_better_apart = web != result
                && goal.hint.is_some()
                && (root.hint != goal.hint)
                && !goal.has_phi
                && forms.can_untie(func, inst);
            if !is_better_apart && self.join(program, web, result) {
                if web != source {
                    program.commute(func, forms, index);
                }
                return;
            }
        }
    }

    /// Makes one web of two values' webs, unless they are live at the same time.
    fn join(&mut self, program: &mut Program, first: u32, second: u32) -> bool {
        let (mut large, mut small) = (program.web_of(first), program.web_of(second));
        if large == small {
            return true;
        }
        let (mut staying, mut moving) = (self.segments(program, large), self.segments(program, small));
        let has_list = |web: u32| program.values[web as usize].merged != NONE;
        if (staying.len(), has_list(large)) < (moving.len(), has_list(small)) {
            (large, small, staying, moving) = (small, large, moving, staying);
        }
        let (kept, gone) = (&program.values[large as usize], &program.values[small as usize]);
        if kept.stays_alone | gone.stays_alone | (kept.shape.class != gone.shape.class) || overlap(staying, moving) {
            return false;
        }
        let merged =
            if kept.merged == NONE { self.new_list(&program.segments[kept.segments.range()]) } else { kept.merged };
        let mut list = std::mem::take(&mut self.lists[merged as usize]);
        self.segments(program, small).iter().for_each(|&segment| insert(&mut list, segment));
        self.lists[merged as usize] = list;
        self.spare_lists.extend(Some(gone.merged).filter(|&list| list != NONE));

        let (ring, Value { next, has_phi, web_bytes, hint, .. }) = (kept.next, *gone);
        let gone = &mut program.values[small as usize];
        (gone.parent, gone.next, gone.source) = (large, ring, None);
        let kept = &mut program.values[large as usize];
        (kept.next, kept.source, kept.merged) = (next, None, merged);
        kept.has_phi |= has_phi;
        kept.web_bytes = kept.web_bytes.max(web_bytes);
        kept.hint = kept.hint.or(hint);
        true
    }

    fn new_list(&mut self, segments: &[Span]) -> u32 {
        let index = self.spare_lists.pop().unwrap_or_else(|| {
            self.list_count += 1;
            self.lists.resize_with(self.lists.len().max(self.list_count), Vec::new);
            self.list_count as u32 - 1
        });
        let list = &mut self.lists[index as usize];
        list.clear();
        list.extend_from_slice(segments);
        index
    }
}

/// Whether a constant for a phi is best made ahead of a branch, which spares its edge a block.
fn is_worth_making_early(flow: &ControlFlow, program: &Program, input: &PhiInput) -> bool {
    let [from, to] = [input.from, input.to].map(|rank| &program.blocks[rank as usize]);
    let is_in_loop = flow.loops.innermost(from.block).is_some();
    let taken = || if is_in_loop { flow.frequencies.of_edge(&flow.cfg, from.block, to.block) } else { to.frequency };
    flow.cfg.successors(from.block).len() == 2 && taken() >= from.frequency * LIKELY_ENOUGH
}

fn overlap(mut large: &[Span], small: &[Span]) -> bool {
    small.iter().any(|segment| {
        large = &large[large.partition_point(|other| other.end <= segment.start)..];
        large.first().is_some_and(|other| other.start < segment.end)
    })
}

/// Adds a segment that overlaps no other, and joins it to those that it touches.
fn insert(list: &mut Vec<Span>, segment: Span) {
    let at = list.partition_point(|other| other.start < segment.start);
    let touches_previous = at > 0 && list[at - 1].end == segment.start;
    let touches_next = list.get(at).is_some_and(|next| next.start == segment.end);
    match (touches_previous, touches_next) {
        (true, true) => list[at - 1].end = list.remove(at).end,
        (true, false) => list[at - 1].end = segment.end,
        (false, true) => list[at].start = segment.start,
        (false, false) => list.insert(at, segment),
    }
}
