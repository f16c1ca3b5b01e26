//! Dynamic stack allocation.

use gisel_mir::IntPredicate::Ugt;
use gisel_mir::op::*;
use gisel_mir::{Align, MemAccess, MemFlags, Type, operands};

use crate::{Op, Val};

const STACK_ALIGN: u64 = 16;

/// Moves the stack pointer past the allocation and a new area for outgoing arguments, whose size must be final.
pub(crate) fn allocate<'a>(op: &Op<'a>) -> Val<'a> {
    let cx = op.cx;
    cx.func_mut().frame.has_dynamic_stack = true;
    // Callees count on what the module promises of the stack.
    let promised = cx.env.module.flag("override-stack-alignment").filter(|bytes| (17..=1 << 30).contains(bytes));
    let align = cx.func().frame.outgoing_align.max(promised.map_or(Align::ONE, |bytes| Align::of(bytes as u64)));
    cx.func_mut().frame.outgoing_align = align;
    let frame = cx.func().frame;
    let stack_align = frame.outgoing_align.bytes().max(STACK_ALIGN);
    let old = cx.value(G_STACKSAVE, Type::PTR, &[]).to_int();
    let start = (old - op.arg(0).unsigned(64)) & -op.imm().max(stack_align as i64);
    let bottom = start - u64::from(frame.outgoing_size).next_multiple_of(stack_align) as i64;
    let move_to = |place: Val<'a>| {
        let pointer = place.bitcast(Type::PTR);
        cx.effect(G_STACKRESTORE, operands![pointer]);
        pointer
    };
    match cx.env.probe_interval {
        None => drop(move_to(bottom)),
        Some(interval) => drop(cx.repeat([old], |[place]| {
            let next = (place - interval).binary(G_UMAX, bottom);
            move_to(next).load(Type::I64, MemAccess { flags: MemFlags::VOLATILE, ..MemAccess::default() }, 0);
            ([next], next.cmp(Ugt, bottom))
        })),
    }
    start.bitcast(op.ty())
}
