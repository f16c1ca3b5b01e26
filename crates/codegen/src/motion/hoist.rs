//! Moves out of loops what selection and legalization put in them: constants, and computations on invariant values.
//!
//! Each hoisted value takes a register for the whole loop, so only the busiest blocks give any, and few. The allocator
//! puts a constant back if it has no register for it.

use gisel_mir::analysis::{ControlFlow, Loop};
use gisel_mir::{Block, Function, Inst, MemFlags, Position, Props, RegSet, analysis};

use super::constants::same_computation;
use super::{is_constant_maker, is_consumed};

/// How many values one loop may take out, of the first class of registers and of each other one. Each far
/// register adds one.
const MOST_VALUES: [usize; 2] = [6, 12];
/// A block must be in at least this share of the trips.
const LEAST_SHARE: f32 = 0.3;
/// A value leaves at most this many nested loops, which keeps deep nests linear.
const MOST_LEVELS: usize = 3;

#[derive(Default)]
pub struct Hoisting {
    /// By loop.
    hoisted: Vec<Vec<Inst>>,
    has_busy_call: Vec<bool>,
    far: RegSet,
}

impl Hoisting {
    pub fn run(&mut self, func: &mut Function, flow: &ControlFlow, far: RegSet) {
        let count = flow.loops.all().len();
        if count == 0 {
            return;
        }
        self.far = far;
        func.track_users();
        self.hoisted.iter_mut().take(count).for_each(Vec::clear);
        self.hoisted.resize_with(self.hoisted.len().max(count), Vec::new);
        analysis::refill(&mut self.has_busy_call, count, false);
        let busy_blocks = flow.loops.order().iter().filter_map(|&block| {
            flow.loops.innermost(block).filter(|&id| is_busy(flow, id, block)).map(|id| (block, id))
        });
        for (block, id) in busy_blocks.clone() {
            self.has_busy_call[id.index()] |= func.insts(block).any(|inst| func.is(inst, Props::CALL));
        }
        for (block, id) in busy_blocks {
            let mut cursor = func.first(block);
            while let Some(inst) = cursor {
                cursor = func.next(inst);
                if is_movable(func, inst) {
                    let mut around = Some(id);
                    for _ in 0..MOST_LEVELS {
                        around = around.and_then(|id| self.hoist(func, flow, id, inst));
                    }
                }
            }
        }
    }

    /// Gives the loop that `inst` is in afterwards, if it may go further.
    fn hoist(&mut self, func: &mut Function, flow: &ControlFlow, id: Loop, inst: Inst) -> Option<Loop> {
        if !func.uses(inst).all(|reg| flow.is_invariant(func, id, reg)) || self.has_busy_call[id.index()] {
            return None;
        }
        let result = func.reg(inst, 0);
        if is_constant_maker(func, inst) && is_consumed(func, result) {
            return None;
        }
        let hoisted = &mut self.hoisted[id.index()];
        if let Some(&twin) =
            hoisted.iter().find(|&&other| !func.is_erased(other) && same_computation(func, other, inst))
        {
            func.replace_uses(result, func.reg(twin, 0));
            func.erase(inst);
            return None;
        }
        let class = func.class(result);
        let taken = hoisted.iter().filter(|&&other| func.class(func.reg(other, 0)) == class).count();
        let most = MOST_VALUES[class.index().min(1)] + (self.far & func.isa.members(class)).len() as usize;
        let before = flow.preheader(func, id).filter(|_| taken < most)?;
        if flow.frequencies.of(before) >= flow.frequencies.of(func.block_of(inst)) {
            return None;
        }
        func.move_to(inst, Position::Before(before_branch_test(func, before)?));
        hoisted.push(inst);
        flow.loops.innermost(before).filter(|&outer| is_busy(flow, outer, before))
    }
}

fn is_busy(flow: &ControlFlow, id: Loop, block: Block) -> bool {
    flow.frequencies.of(block) >= flow.frequencies.of(flow.loops.header(id)) * LEAST_SHARE
}

fn is_movable(func: &Function, inst: Inst) -> bool {
    const SAFE: MemFlags = MemFlags::INVARIANT.union(MemFlags::DEREFERENCEABLE);
    func.opcode(inst).is_target()
        && func.def_count(inst) == 1
        && !func.reg(inst, 0).is_physical()
        && !func.is(inst, Props::READS_FLAGS | Props::WRITES_FLAGS | Props::MAY_TRAP)
        && !func.has_effect(inst)
        && (!func.is(inst, Props::LOADS) || func.mem(inst).is_some_and(|access| access.flags.contains(SAFE)))
        && (is_constant_maker(func, inst) || func.uses(inst).any(|reg| !reg.is_physical()))
}

/// The last place in a block that does not part a compare from its branch, which processors fuse.
fn before_branch_test(func: &Function, block: Block) -> Option<Inst> {
    let branch = func.first_terminator(block)?;
    let is_test = |&inst: &Inst| {
        func.is(branch, Props::READS_FLAGS) && func.def_count(inst) == 0 && func.is(inst, Props::WRITES_FLAGS)
    };
    Some(func.previous(branch).filter(is_test).unwrap_or(branch))
}
