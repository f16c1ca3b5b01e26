//! Unrolling leaves a loop two counters that run side by side. The wider one serves for both.

use gisel_mir::op::*;
use gisel_mir::{Block, Builder, Function, Inst, Reg};
use smallvec::SmallVec;

/// Each counter is compared with each other one.
const MOST_COUNTERS: usize = 8;
/// How far apart the two steps may be.
const DISTANCE: usize = 64;

/// A phi that starts at a constant, and grows by a constant.
#[derive(Clone, Copy)]
struct Counter {
    phi: Inst,
    step: Inst,
    /// The start, the amount, and the blocks that they come from.
    course: (i64, i64, Block, Block),
}

fn counter(func: &Function, phi: Inst) -> Option<Counter> {
    let mut incoming = func.incoming(phi);
    let (first, second, None) = (incoming.next()?, incoming.next()?, incoming.next()) else { return None };
    let ((start, before), (next, latch)) = if func.is_constant(first.0) { (first, second) } else { (second, first) };
    let (value, start) = (func.reg(phi, 0), func.signed_of(start)?);
    let step = func.def_with(next, G_ADD).filter(|&step| func.reg(step, 1) == value)?;
    let is_plain = !func.ty(value).is_vector() && func.ty(value).bits() <= 64;
    is_plain.then_some(Counter { phi, step, course: (start, func.signed_of(func.reg(step, 2))?, before, latch) })
}

pub fn merge(func: &mut Function, header: Block) {
    let counters = func.phis(header).filter_map(|phi| counter(func, phi));
    let mut counters: SmallVec<[Counter; MOST_COUNTERS]> = counters.take(MOST_COUNTERS).collect();
    counters.sort_by_key(|counter| std::cmp::Reverse(func.ty(func.reg(counter.phi, 0)).bits()));
    while let Some(narrow) = counters.pop() {
        if let Some(&wide) = counters.iter().find(|wide| wide.course == narrow.course) {
            replace(func, narrow, wide);
        }
    }
}

fn replace(func: &mut Function, narrow: Counter, wide: Counter) {
    if !is_ready_for(func, wide.step, narrow.step) {
        return;
    }
    // Its overflow would now spoil the other's users as well.
    func.set_flags(wide.step, Default::default());
    let start = func.start_of(func.block_of(wide.phi));
    for (old, new, at) in [(narrow.phi, wide.phi, start), (narrow.step, wide.step, func.after(wide.step))] {
        let [old_value, new_value]: [Reg; 2] = [old, new].map(|inst| func.reg(inst, 0));
        let ty = func.ty(old_value);
        func.current_loc = func.loc(old);
        let value = Builder::new(func, at).cast(G_TRUNC, ty, new_value);
        func.replace_uses(old_value, value);
    }
    func.erase(narrow.phi);
    func.erase(narrow.step);
}

/// Whether the result of `new` is there in time for every user of `old`.
fn is_ready_for(func: &Function, new: Inst, old: Inst) -> bool {
    let after = |inst| std::iter::successors(func.next(inst), |&inst| func.next(inst)).take(DISTANCE);
    let is_unneeded = |&inst: &Inst| func.uses(inst).all(|reg| reg != func.reg(old, 0));
    after(new).any(|inst| inst == old) || after(old).take_while(is_unneeded).any(|inst| inst == new)
}
