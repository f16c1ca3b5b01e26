//! Loops get their test at the bottom, lose what does not change in them, and count in whole registers. Short ones go.

mod counters;
mod hoist;
mod unroll;

use gisel_mir::analysis::{ControlFlow, Loop};
use gisel_mir::{Block, Builder, Function, Operand, Position, operands};
use smallvec::SmallVec;

use crate::edit::{Insts, branch_of, has_plain_edges, is_ordinary, jump_target};
use crate::flow::duplicate::{self, MOST_PREDECESSORS};
pub use counters::widen_counters;
pub use hoist::Hoister;
pub use unroll::unroll;

const LARGEST_HEADER: usize = 16;

/// The block that leads into the loop and nowhere else.
fn preheader(func: &Function, flow: &ControlFlow, id: Loop) -> Option<Block> {
    flow.preheader(func, id).filter(|&block| jump_target(func, block).is_some())
}

/// Gives a preheader to each loop that can have one, and keeps `flow` up to date.
pub fn add_preheaders(func: &mut Function, flow: &mut ControlFlow) {
    let block_count = func.block_count();
    for id in flow.loops.all() {
        let header = flow.loops.header(id);
        let outside: SmallVec<[Block; 4]> =
            flow.cfg.predecessors(header).iter().copied().filter(|&from| !flow.loops.contains(id, from)).collect();
        let is_own =
            preheader(func, flow, id).is_some_and(|block| flow.loops.innermost(block) == flow.loops.parent(id));
        if is_own
            || !is_ordinary(func, header)
            || outside.len() > MOST_PREDECESSORS
            || !outside.iter().all(|&from| has_plain_edges(func, from))
        {
            continue;
        }
        let before = func.new_block_after(func.previous_block(header).unwrap_or(func.entry()));
        func.current_loc = gisel_mir::debug::Loc::NONE;
        for phi in func.phis(header).collect::<Insts>() {
            let value = duplicate::arriving(func, phi, &outside, before);
            let inside = func.incoming(phi).filter(|pair| !outside.contains(&pair.1));
            let inputs: Vec<Operand> =
                [(value, before)].into_iter().chain(inside).flat_map(|(value, from)| *operands![value, from]).collect();
            func.set_inputs(phi, &inputs);
        }
        Builder::new(func, Position::End(before)).br(header);
        outside.iter().for_each(|&from| func.retarget(from, header, before));
    }
    if func.block_count() > block_count {
        flow.compute(func);
    }
}

/// Copies the test at the top of each loop to before it. The first block after the test then heads the loop, and is
/// sure to run once the loop is entered. Gives whether anything changed.
pub fn rotate(func: &mut Function, flow: &ControlFlow) -> bool {
    let mut has_changed = false;
    for id in flow.loops.all() {
        let header = flow.loops.header(id);
        let leaves = |block| flow.cfg.successors(block).iter().any(|&to| !flow.loops.contains(id, to));
        let mut latches = flow.cfg.predecessors(header).iter().filter(|&&from| flow.loops.contains(id, from));
        let tests_at_bottom = latches.all(|&latch| leaves(latch) && branch_of(func, latch).is_some());
        let enters_other_loop = flow.cfg.successors(header).iter().any(|&to| flow.loops.headed_by(to).is_some());
        if let Some(before) = preheader(func, flow, id)
            && leaves(header)
            && !tests_at_bottom
            && !enters_other_loop
            && branch_of(func, header).is_some()
            && duplicate::is_small(func, header, LARGEST_HEADER)
        {
            duplicate::copy_for(func, header, &[before], None);
            has_changed = true;
        }
    }
    has_changed
}
