//! Tail merging: blocks that end in the same instructions and then go to the same place share one copy.
//!
//! The tails of a block's predecessors are entered, last instruction first, in a trie. A tail that follows a path
//! some way jumps into the block that laid that path.

use std::hash::{Hash, Hasher};

use gisel_mir::analysis::ControlFlow;
use gisel_mir::op::*;
use gisel_mir::{
    Block, CallData, Function, Inst, MemAccess, MemFlags, Operand, Position, Props, Signature, TailCall, debug,
    operands,
};
use rustc_hash::{FxHashMap, FxHasher};

use super::only_jump;

const MOST_LENGTH: usize = 48;
/// Within a loop a shorter tail is not worth the risk of one more jump.
const LEAST_LENGTH_IN_LOOP: usize = 3;
const LEAST_LENGTH: usize = 2;

#[derive(Default)]
pub struct TailMerging {
    /// From an instruction of a tail, and the hash of one before it, to that one.
    trie: FxHashMap<(Option<Inst>, u64), Inst>,
    members: Vec<Block>,
}

impl TailMerging {
    /// Gives whether anything changed.
    pub fn run(&mut self, func: &mut Function, flow: &ControlFlow) -> bool {
        let mut changed = false;
        for &join in flow.cfg.reverse_postorder().iter().filter(|&&block| flow.cfg.predecessors(block).len() > 1) {
            if func.last(join).is_some_and(|inst| func.opcode(inst) == G_BRINDIRECT) || func.info(join).is_landing_pad {
                continue;
            }
            let goes_there = |&block: &Block| {
                only_jump(func, block).is_some_and(|jump| func.operand(jump, 0).as_block() == Some(join))
            };
            self.members.extend(flow.cfg.predecessors(join).iter().copied().filter(goes_there));
            changed |= self.merge(func, flow);
        }
        let is_dead_end = |&block: &Block| func.last(block).is_some_and(|inst| func.opcode(inst) == G_UNREACHABLE);
        self.members.extend(flow.cfg.reverse_postorder().iter().copied().filter(is_dead_end));
        changed |= self.merge(func, flow);
        // Each tail call has an epilogue of its own.
        if func.frame.has_calls {
            let leaves = |&block: &Block| func.last(block).is_some_and(|inst| func.opcode(inst) == TAIL_CALL);
            self.members.extend(flow.cfg.reverse_postorder().iter().copied().filter(leaves));
        }
        changed | self.merge(func, flow)
    }

    fn merge(&mut self, func: &mut Function, flow: &ControlFlow) -> bool {
        let mut changed = false;
        if self.members.len() > 1 {
            // The busiest blocks keep their tails.
            self.members.sort_by(|&a, &b| flow.frequencies.of(b).total_cmp(&flow.frequencies.of(a)));
            self.trie.clear();
            self.trie.shrink_to(self.members.len() * 16);
            for index in 0..self.members.len() {
                let block = self.members[index];
                let least = if flow.loops.depth(block) > 0 { LEAST_LENGTH_IN_LOOP } else { LEAST_LENGTH };
                if let Some((own, shared)) = self.enter(func, block, least) {
                    jump_into(func, own, shared);
                    changed = true;
                }
            }
        }
        self.members.clear();
        changed
    }

    /// Adds the block's tail to the trie. Gives the first instruction of the longest tail that can be shared, here and
    /// where it was seen before.
    fn enter(&mut self, func: &Function, block: Block, least: usize) -> Option<(Inst, Inst)> {
        let (mut node, mut best, mut flags_are_live) = (None, None, false);
        let tail = func.insts_backward(block).skip_while(|&inst| matches!(func.opcode(inst), G_BR | G_UNREACHABLE));
        let tail = tail.take(MOST_LENGTH).take_while(|&inst| is_shareable(func, inst));
        for (passed, inst) in tail.enumerate() {
            let known = *self.trie.entry((node, hash_of(func, inst))).or_insert(inst);
            if known != inst && !is_same(func, known, inst) {
                break;
            }
            node = Some(known);
            // The flags are never live from one block into the next.
            flags_are_live = func.is(inst, Props::READS_FLAGS) || flags_are_live && !func.is(inst, Props::WRITES_FLAGS);
            let is_worth_a_jump =
                passed + 1 >= least || func.previous(inst).is_none() || func.opcode(inst) == TAIL_CALL;
            if known != inst && !flags_are_live && is_worth_a_jump {
                best = Some((inst, known));
            }
        }
        best
    }
}

fn is_shareable(func: &Function, inst: Inst) -> bool {
    match func.opcode(inst) {
        ARGUMENTS | LANDING_PAD | INLINE_ASM => false,
        opcode => opcode == TAIL_CALL || !func.is(inst, Props::TERMINATOR),
    }
}

/// The operands, less what no longer affects the code. [`site`] stands for that of a call.
fn essence(func: &Function, inst: Inst) -> impl Iterator<Item = Operand> {
    let hints = MemFlags::INVARIANT | MemFlags::DEREFERENCEABLE;
    func.operands(inst).iter().filter_map(move |&operand| match operand {
        Operand::Reg(reg, _) => Some(Operand::reg(reg)),
        Operand::Mem(access) => Some(Operand::Mem(MemAccess { note: 0, flags: access.flags - hints, ..access })),
        Operand::Call(_) => None,
        other => Some(other),
    })
}

/// What a call says of itself, less what lowering has turned into operands.
fn site(func: &Function, inst: Inst) -> Option<CallData> {
    func.call_data(inst).map(|&site| CallData {
        signature: Signature::default(),
        tail: TailCall::No,
        promises: Default::default(),
        ..site
    })
}

fn hash_of(func: &Function, inst: Inst) -> u64 {
    let mut hasher = FxHasher::default();
    func.opcode(inst).hash(&mut hasher);
    for operand in func.operands(inst) {
        match *operand {
            Operand::Reg(reg, _) => reg.hash(&mut hasher),
            Operand::Imm(_) | Operand::Address { .. } => operand.hash(&mut hasher),
            _ => {}
        }
    }
    hasher.finish()
}

fn is_same(func: &Function, first: Inst, second: Inst) -> bool {
    func.opcode(first) == func.opcode(second)
        && func.def_count(first) == func.def_count(second)
        && func.flags(first) == func.flags(second)
        && site(func, first) == site(func, second)
        && essence(func, first).eq(essence(func, second))
}

/// Replaces the tail from `own` on by a jump to `shared`.
fn jump_into(func: &mut Function, own: Inst, shared: Inst) {
    let (block, mut home) = (func.block_of(own), func.block_of(shared));
    func.current_loc = debug::Loc::NONE;
    if func.previous(shared).is_some() || func.info(home).is_landing_pad {
        let tail = func.split_block_before(shared);
        func.insert(Position::End(home), G_BR, &[], operands![tail]);
        home = tail;
    }
    let (mut cursor, mut twin) = (Some(own), Some(shared));
    while let Some(inst) = cursor {
        cursor = func.next(inst);
        // The shared tail may have been cut into several blocks.
        while let Some(jump) = twin.filter(|&twin| cursor.is_some() && func.opcode(twin) == G_BR) {
            twin = func.operand(jump, 0).as_block().and_then(|to| func.first(to));
        }
        if let Some(kept) = twin {
            func.debug.note_stand_in(kept, inst);
            twin = func.next(kept);
        }
        func.erase(inst);
    }
    func.insert(Position::End(block), G_BR, &[], operands![home]);
}
