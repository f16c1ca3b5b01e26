//! The calling side of a call.

use gisel_mir::op::*;
use gisel_mir::{
    Align, Anchor, Bank, CallData, CallSite, Convention, MemAccess, MemFlags, Operand, ParamFlags, PhysReg, Position,
    SlotData, SlotKind, TailCall, Type, operands,
};

use super::callee::{Operands, incoming, insert};
use super::pieces::Carrier;
use super::place::{self, Arguments, Place, ResultArea};
use super::{Abi, positional, tail};
use crate::{Cx, Op, Val, Values};

pub(super) fn site_of(op: &Op) -> Option<CallSite> {
    if let Some(&Operand::Call(site)) = op.inputs.last() { Some(site) } else { None }
}

pub(super) fn call<'a>(op: &Op<'a>, abi: &Abi, site: CallData) -> Values<'a> {
    let (cx, signature) = (op.cx, site.signature);
    let results = place::carriers(cx, abi, op.types.iter().copied(), signature.results);
    let result_places = (abi.place_results)(&results);
    let mut values: Values = op.values().skip(1).collect();
    let mut carriers = place::carriers(cx, abi, values.iter().map(|value| value.ty()), signature.params);
    if result_places.is_none() {
        carriers.insert(0, place::hidden_pointer(cx, abi));
    }
    let declared_carriers = abi.is_positional.then(|| positional::pass_addresses(&mut carriers));
    let arguments = Arguments::place(cx, abi, &carriers, signature.is_variadic);
    let site = CallData { popped_bytes: arguments.popped_bytes(cx, abi), ..site };
    let passes_copies = declared_carriers.as_ref().is_some_and(|declared| declared.iter().any(positional::is_copied));
    let results_in = result_places.as_deref();
    let jump = tail::jump(
        op,
        &tail::Call { abi, site, carriers: &carriers, arguments: &arguments, results: results_in, passes_copies },
    );
    let is_tail = jump.is_some();
    let tail_start = is_tail.then(|| tail::make_room(&mut cx.func_mut(), site.popped_bytes));
    if let Some(index) = site_of(op).filter(|_| site.popped_bytes != 0) {
        cx.func_mut().calls[index.index()] = site;
    }
    if result_places.is_none() {
        let own = cx.caller.result_address.get().filter(|_| is_tail).map(|reg| cx.val(reg));
        values.insert(0, own.unwrap_or_else(|| ResultArea::of(&results).allocate(cx)));
    }

    // Results come first among the operands, then the callee.
    let mut operands = Operands::new();
    let mut pieces = Values::new();
    if let Some(places) = result_places.as_ref().filter(|_| !is_tail) {
        let types = results.iter().flat_map(|carrier| std::iter::repeat_n(carrier.piece, carrier.count as usize));
        pieces.extend(types.map(|ty| cx.fresh(ty)));
        for (piece, place) in pieces.iter().zip(places) {
            if let Place::Register(reg) = *place {
                operands.push(Operand::fixed(piece.reg, reg));
            }
        }
    }
    let def_count = operands.len();
    operands.push(callee(op.arg(0), jump));
    match &declared_carriers {
        Some(declared) => {
            let split = |index: usize| positional::split(abi, &declared[index], values[index]);
            pass_arguments(&carriers, split, &arguments, tail_start, &mut operands);
            if signature.is_variadic {
                positional::repeat_floats(cx, abi, def_count + 1, &mut operands);
            }
        }
        None => {
            let split = |index: usize| carriers[index].split(abi, values[index]);
            pass_arguments(&carriers, split, &arguments, tail_start, &mut operands);
        }
    }
    if let Some(forwarded) = cx.caller.forwarded.get().filter(|_| is_tail && site.tail == TailCall::Required) {
        operands.extend_from_slice(forwarded);
    } else if let Some(reg) = abi.float_count.filter(|_| signature.is_variadic) {
        operands.push(Operand::fixed(cx.int(Type::I32, arguments.used[Bank::Float as usize] as i64).reg, reg));
    }
    if is_tail {
        operands.extend(op.inputs.last().copied());
        insert(cx, TAIL_CALL, 0, &operands);
        erase_rest_of_block(cx);
        return op.undefined();
    }
    // The callee may use or release stack that holds no argument.
    if abi.is_positional || site.popped_bytes != 0 {
        outgoing(cx, arguments.stack_bytes().max(site.popped_bytes.into()), arguments.stack_align);
    }
    operands.push(clobbers(cx, abi, op.opcode == G_INVOKE));
    // The landing pad and the call site.
    operands.extend_from_slice(&op.inputs[op.inputs.len() - if op.opcode == G_INVOKE { 2 } else { 1 }..]);
    cx.func_mut().frame.has_calls = true;
    insert(cx, if op.opcode == G_INVOKE { INVOKE } else { CALL }, def_count, &operands);
    if op.opcode == G_INVOKE {
        continue_after_invoke(cx);
    }

    let Some(places) = result_places else {
        let offsets = ResultArea::of(&results).offsets;
        return op
            .types
            .iter()
            .zip(offsets)
            .map(|(&ty, offset)| values[0].load(ty, MemAccess::default(), offset))
            .collect();
    };
    for (piece, _) in pieces.iter().zip(places).filter(|&(_, place)| place == Place::Pushed) {
        cx.with_builder(|b| cx.env.convention.pop_result(b, piece.reg));
    }
    let mut rest = &pieces[..];
    let join = |carrier: &Carrier| {
        let own;
        (own, rest) = rest.split_at(carrier.count as usize);
        carrier.join(abi, own)
    };
    results.iter().map(join).collect()
}

/// The unwinder restores no more than a C function preserves.
#[inline]
pub(super) fn clobbers(cx: Cx, abi: &Abi, is_invoke: bool) -> Operand {
    let unwound = if is_invoke { cx.env.convention.abi(Convention::C) } else { None };
    Operand::clobbers(abi.clobbers | unwound.unwrap_or(abi).clobbers)
}

#[inline]
pub(super) fn callee(target: Val, register: Option<PhysReg>) -> Operand {
    let address = target.cx.func().address_of(target.reg);
    match (address, register) {
        (Some((anchor @ (Anchor::Symbol(_) | Anchor::External(_)), 0)), _) => Operand::address(anchor, 0),
        (_, Some(register)) => Operand::fixed(target.reg, register),
        (_, None) => target.into(),
    }
}

fn erase_rest_of_block(cx: Cx) {
    let (mut func, call) = (cx.func_mut(), cx.anchor.get());
    while let Some(last) = func.last(func.block_of(call)).filter(|&last| last != call) {
        func.erase(last);
    }
}

/// An invoke ends its block, so its results are put together where control goes on.
fn continue_after_invoke(cx: Cx) {
    let func = cx.func();
    let normal = func.next(cx.anchor.get()).and_then(|jump| func.inputs(jump).first()?.as_block());
    if let Some(Position::Before(first)) = normal.map(|block| func.start_of(block)) {
        cx.anchor.set(first);
    }
}

/// Stores the stack arguments, and adds those in registers to `operands`.
fn pass_arguments<'a>(
    carriers: &[Carrier],
    pieces_of: impl Fn(usize) -> Values<'a>,
    arguments: &Arguments,
    tail_start: Option<u32>,
    operands: &mut Operands,
) {
    let mut places = arguments.places.iter();
    let mut on_stack = Vec::new();
    for (index, carrier) in carriers.iter().enumerate() {
        let copied = carrier.param.flags.contains(ParamFlags::BY_VALUE).then_some(carrier.param.size);
        for (piece, place) in pieces_of(index).into_iter().zip(places.by_ref()) {
            match (*place, copied) {
                (Place::Register(reg), _) => operands.push(Operand::fixed(piece.reg, reg)),
                (Place::Stack(_), Some(0)) => {}
                // A tail call overwrites the function's own arguments, which may be what it copies.
                (Place::Stack(offset), Some(bytes)) if tail_start.is_some() => {
                    let temporary = piece.cx.temporary(bytes);
                    copy(temporary, piece, bytes, MemAccess::default());
                    on_stack.push((temporary, offset, copied));
                }
                (Place::Stack(offset), _) => on_stack.push((carrier.stored(piece), offset, copied)),
                (Place::Pushed, _) => {}
            }
        }
    }
    for (value, offset, copied) in on_stack {
        let (address, flags) = match tail_start {
            Some(start) => {
                (incoming(value.cx, start + offset, copied.unwrap_or(value.ty().bytes())), MemFlags::VOLATILE)
            }
            None => {
                (outgoing(value.cx, arguments.stack_bytes(), arguments.stack_align).offset(offset), MemFlags::empty())
            }
        };
        let access = MemAccess { flags, ..MemAccess::default() };
        match copied {
            Some(bytes) => copy(address, value, bytes, access),
            None => address.store(value, access, 0),
        }
    }
}

pub(super) fn copy(to: Val, from: Val, bytes: u32, access: MemAccess) {
    to.cx.effect(G_MEMCPY, operands![to, from, to.cx.int(Type::I64, bytes.into()), MemAccess::default(), access]);
}

/// The address of the outgoing area, grown to hold `bytes`.
fn outgoing<'a>(cx: Cx<'a>, bytes: u32, align: Align) -> Val<'a> {
    let mut func = cx.func_mut();
    let slot = cx.caller.outgoing.get().unwrap_or_else(|| func.new_slot(0, Align::ONE, SlotKind::Outgoing));
    cx.caller.outgoing.set(Some(slot));
    let (size, align) = (func.frame.outgoing_size.max(bytes), func.frame.outgoing_align.max(align));
    (func.frame.outgoing_size, func.frame.outgoing_align) = (size, align);
    func.slots[slot.index()] = SlotData { size: size.into(), align, kind: SlotKind::Outgoing };
    cx.val(func.const_address(Anchor::Slot(slot), 0))
}
