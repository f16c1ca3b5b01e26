//! The stack protector: a copy of a secret guard above the locals, compared again before the function leaves.

use gisel_mir::module::StackProtector;
use gisel_mir::op::*;
use gisel_mir::{
    Align, Anchor, Block, Builder, Function, Inst, IntPredicate, MemAccess, MemFlags, Operand, Position, Reg, SlotKind,
    TailCall, Type, Unsupported,
};

use crate::{Context, Target};

/// How much more often the check passes than fails.
const PASS_WEIGHT: u32 = 1 << 20;

pub fn run(func: &mut Function, cx: Context, target: &dyn Target) -> Result<(), Unsupported> {
    if cx.attributes.naked || !needs_guard(func, cx) {
        return Ok(());
    }
    let exits: Vec<Inst> = func.blocks().filter_map(|block| exit_of(func, block)).collect();
    if exits.is_empty() {
        return Ok(());
    }
    let slot = func.new_slot(8, Align::of(8), SlotKind::Guard);
    let copy = func.const_address(Anchor::Slot(slot), 0);
    let access = guard_access();
    let start = func.start_of(func.entry());
    let mut b = Builder::new(func, start);
    let guard = target.load_stack_guard(cx, &mut b)?;
    b.store(guard, copy, access);

    let failure = b.func.new_block();
    b.at = Position::End(failure);
    b.call_library("__stack_chk_fail", &[], &[]);
    b.inst(G_UNREACHABLE, &[], &[]);
    for exit in exits {
        b.at = Position::End(b.func.block_of(exit));
        let rest = b.func.split_block_before(exit);
        let guard = target.load_stack_guard(cx, &mut b)?;
        let saved = b.load(b.ty(guard), copy, access);
        let is_damaged = b.icmp(IntPredicate::Ne, guard, saved);
        b.br_cond(is_damaged, (failure, 1), (rest, PASS_WEIGHT));
    }
    Ok(())
}

/// The guard in a variable, for targets and systems that keep it in one.
pub fn load_global_guard(b: &mut Builder) -> Reg {
    let guard = b.func.external("__stack_chk_guard");
    b.load(Type::I64, guard, guard_access())
}

pub fn guard_access() -> MemAccess {
    MemAccess { flags: MemFlags::VOLATILE, ..MemAccess::new(Type::I64, Align::of(8)) }
}

/// Where `block` leaves the function. The unwinder trusts the frame as a return does, so throwing counts.
fn exit_of(func: &Function, block: Block) -> Option<Inst> {
    let is_return = |inst: Inst| func.opcode(inst) == G_RETURN;
    let leaves = |&inst: &Inst| match func.call_data(inst) {
        Some(call) if call.no_return && !call.no_unwind => true,
        Some(call) if call.tail == TailCall::Allowed => func.next(inst).is_some_and(is_return),
        Some(call) => call.tail == TailCall::Required,
        None => is_return(inst),
    };
    func.insts(block).find(leaves)
}

fn needs_guard(func: &Function, cx: Context) -> bool {
    let has_slot = |kind| func.slots.iter().any(|slot| slot.kind == kind);
    let insts = || func.blocks().flat_map(|block| func.insts(block));
    let has_buffer = || has_slot(SlotKind::Buffer) || insts().any(|inst| func.opcode(inst) == G_DYN_STACKALLOC);
    let has_small_buffer = || {
        let least = cx.attributes.string("stack-protector-buffer-size").and_then(|size| size.parse().ok());
        func.slots.iter().any(|slot| slot.kind == SlotKind::Array && slot.size >= least.unwrap_or(u64::MAX))
    };
    match cx.attributes.stack_protector.max(func.inlined_protector) {
        StackProtector::None => false,
        _ if has_slot(SlotKind::Guard) => false,
        StackProtector::Basic => has_buffer() || has_small_buffer(),
        StackProtector::Strong => {
            has_buffer() || has_slot(SlotKind::Array) || insts().any(|inst| leaks_slot(func, inst))
        }
        StackProtector::Required => true,
    }
}

/// Whether `inst` does anything with a local's address but load from it or store to it.
fn leaks_slot(func: &Function, inst: Inst) -> bool {
    let accessed = matches!(func.opcode(inst), G_LOAD | G_STORE).then_some(1);
    let is_slot =
        |operand: &Operand| matches!(operand.as_reg().and_then(|reg| func.address_of(reg)), Some((Anchor::Slot(_), _)));
    func.operands(inst).iter().enumerate().any(|(index, operand)| Some(index) != accessed && is_slot(operand))
}
