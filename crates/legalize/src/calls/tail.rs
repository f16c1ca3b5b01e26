//! Which calls become jumps: those marked `musttail`, and sibling calls, which need no more stack than the function got.

use gisel_mir::analysis::Cfg;
use gisel_mir::module::Linkage;
use gisel_mir::op::*;
use gisel_mir::sort::sort;
use gisel_mir::{
    Anchor, Block, CallData, Function, Inst, Operand, ParamFlags, PhysReg, Props, Reg, SlotKind, TailCall, Type,
};

use super::STACK_ALIGN;
use super::callee::result_carriers;
use super::pieces::Carrier;
use super::place::{Arguments, Place};
use super::{Abi, abi_of};
use crate::Op;

/// Whether `returned` is the low bits of the first results of `call`, as far as it is defined.
fn returns_results(func: &Function, call: Inst, returned: impl Iterator<Item = Reg>) -> bool {
    let source = |&value: &Reg| {
        let cast = func.def(value).filter(|&inst| matches!(func.opcode(inst), G_TRUNC | G_PTRTOINT | G_INTTOPTR))?;
        Some(func.reg(cast, 1)).filter(|&source| func.ty(source).bits() >= func.ty(value).bits())
    };
    let mut results = func.defs(call);
    returned.map(|value| (value, results.next())).all(|(value, result)| {
        func.is_undef(value) || std::iter::successors(Some(value), source).any(|source| Some(source) == result)
    })
}

/// The return after `call`, if nothing between them has an effect.
pub(super) fn following_return(func: &Function, call: Inst) -> Option<Inst> {
    let effects = [Props::SIDE_EFFECTS, Props::STORES, Props::LOADS, Props::CALL, Props::TERMINATOR];
    let mut rest = std::iter::successors(func.next(call), |&inst| func.next(inst));
    let last = rest.find(|&inst| effects.iter().any(|&effect| func.is(inst, effect)))?;
    (func.opcode(last) == G_RETURN && returns_results(func, call, func.uses(last))).then_some(last)
}

/// The call at the anchor, with a place for each value.
pub(super) struct Call<'a> {
    pub abi: &'a Abi,
    pub site: CallData,
    pub carriers: &'a [Carrier],
    pub arguments: &'a Arguments,
    /// `None` if they go through memory.
    pub results: Option<&'a [Place]>,
    /// It passes the addresses of copies in the caller's frame.
    pub passes_copies: bool,
}

/// If the call can be a jump, the register for the address of its callee. The rest of the block is then not needed.
pub(super) fn jump(op: &Op, call: &Call) -> Option<PhysReg> {
    let (cx, tail) = (op.cx, call.site.tail);
    if tail == TailCall::No || tail == TailCall::Allowed && !cx.env.sibling_calls {
        return None;
    }
    let (func, inst) = (cx.func(), cx.anchor.get());
    let own = abi_of(cx, func.signature.convention)?;
    let exit = following_return(&func, inst);
    // Between two functions that release their own arguments, their sizes may differ.
    let can_resize = own.popped_bytes.is_some() && call.abi.popped_bytes.is_some();
    if !can_resize && call.site.popped_bytes != func.frame.popped_bytes {
        if tail == TailCall::Required {
            cx.fail(format_args!("a musttail call where only one of the two functions releases its arguments"));
        }
        return None;
    }
    if tail == TailCall::Allowed {
        let has_room = can_resize || call.arguments.stack_bytes() <= cx.caller.incoming.get().0;
        return (has_room && is_sibling(op, call, own, exit?)).then_some(own.tail_callee);
    }
    let is_plain = !own.is_positional
        && call.site.signature.is_variadic
        && own.general_arguments.iter().all(|&reg| own.scratch.contains(reg));
    if func.signature.is_variadic && !(is_plain && func.signature.convention == call.site.signature.convention) {
        cx.fail(format_args!("a musttail call that forwards variadic arguments under {}", func.signature.convention));
    } else if call.passes_copies {
        cx.fail(format_args!("a musttail call that passes an argument as the address of a copy"));
    } else if exit.is_none() {
        cx.fail(format_args!("a musttail call that no return follows"));
    } else if !arguments_outlive_epilogue(op, call, own) {
        cx.fail(format_args!(
            "a musttail call with a new value in a register that {} preserves",
            func.signature.convention
        ));
    }
    exit.map(|_| own.tail_callee)
}

/// Where among the function's own arguments those of a jump start, whose callee releases `bytes`. The two areas end
/// together, so the function claims more stack on entry if it has too little.
pub(super) fn make_room(func: &mut Function, bytes: u16) -> u32 {
    let lacking = bytes.saturating_sub(func.frame.popped_bytes);
    if lacking > 0 {
        func.frame.popped_bytes += lacking;
        func.frame.claimed_bytes += lacking;
        for slot in &mut func.slots {
            if let SlotKind::Incoming(offset) = &mut slot.kind {
                *offset += u32::from(lacking);
            }
        }
    }
    (func.frame.popped_bytes - bytes).into()
}

fn is_sibling(op: &Op, call: &Call, own: &Abi, exit: Inst) -> bool {
    let (cx, func) = (op.cx, op.cx.func());
    let (_, align) = cx.caller.incoming.get();
    let is_weak = matches!(func.address_of(op.arg(0).reg),
        Some((Anchor::Symbol(symbol), _)) if cx.env.module[symbol].linkage == Linkage::ExternalWeak);
    !call.passes_copies
        && call.arguments.stack_align <= align.max(STACK_ALIGN)
        && (call.abi.scratch - own.scratch).is_empty()
        && passes_results(op, call, own, exit)
        && passes_address(op, call, own)
        && arguments_outlive_epilogue(op, call, own)
        && (!is_weak || cx.env.convention.may_jump_to_weak_symbols())
        && !func.frame.calls_returns_twice
}

/// Whether the callee leaves each result where and as the function has to, and harms nothing with any others.
fn passes_results(op: &Op, call: &Call, own: &Abi, exit: Inst) -> bool {
    let (func, carriers) = (op.cx.func(), result_carriers(op.cx, own));
    let (Some(theirs), Some(ours)) = (call.results, (own.place_results)(&carriers)) else { return false };
    let is_spare = |place: &Place| place.register().is_some_and(|reg| own.scratch.contains(reg));
    if func.uses(exit).all(|value| func.is_undef(value)) && !ours.contains(&Place::Pushed) {
        return theirs.iter().all(is_spare);
    }
    let is_alike = |(index, carrier): (usize, &Carrier)| {
        let (Some(&ty), flags) = (op.types.get(index), func.param(call.site.signature.results, index).flags) else {
            return false;
        };
        let extension = carrier.param.flags & (ParamFlags::SIGN_EXTEND | ParamFlags::ZERO_EXTEND);
        let is_word = |ty: Type| !ty.is_vector() && !ty.is_float() && (2..=64).contains(&ty.bits());
        (flags ^ carrier.param.flags) & ParamFlags::ONE_LANE == ParamFlags::empty()
            && match ty == carrier.ty {
                true => flags.contains(extension),
                false => extension.is_empty() && is_word(ty) && is_word(carrier.ty),
            }
    };
    carriers.iter().enumerate().all(is_alike)
        && theirs.strip_prefix(&ours[..]).is_some_and(|rest| rest.iter().all(is_spare))
}

/// Whether the callee hands back the address of the function's result in memory, if that is needed.
fn passes_address(op: &Op, call: &Call, own: &Abi) -> bool {
    let Some(address) = op.cx.caller.result_address.get().filter(|_| own.returned_address.is_some()) else {
        return true;
    };
    let is_passed = |(index, carrier): (usize, &Carrier)| {
        carrier.param.flags.contains(ParamFlags::STRUCT_RETURN) && op.arg(1 + index).reg == address
    };
    call.abi.returned_address.is_some() && call.carriers.iter().enumerate().any(is_passed)
}

/// The epilogue restores the registers that the function preserves, so those can pass on only what came in them.
fn arguments_outlive_epilogue(op: &Op, call: &Call, own: &Abi) -> bool {
    let hidden = usize::from(call.results.is_none());
    let preserved = op.cx.caller.preserved.get().map_or(&[][..], Vec::as_slice);
    // Between other signatures, a value may be cut or extended in another way.
    let is_alike =
        |carrier: &Carrier| carrier.count == 1 && carrier.piece == carrier.ty || call.site.tail == TailCall::Required;
    let is_unchanged = |index: usize, reg| {
        index < hidden || is_alike(&call.carriers[index]) && preserved.contains(&(op.arg(1 + index - hidden).reg, reg))
    };
    let count = call.abi.float_count.filter(|_| call.site.signature.is_variadic);
    call.arguments.registers(call.carriers).all(|(index, reg)| own.scratch.contains(reg) || is_unchanged(index, reg))
        && count.is_none_or(|reg| own.scratch.contains(reg) && reg != own.tail_callee)
}

/// Gives each tail call that jumps to a shared return a return of its own.
pub(crate) fn duplicate_returns(func: &mut Function, cfg: &mut Cfg) {
    let mut jumps: Vec<(Block, Block)> =
        func.blocks().filter_map(|block| Some((shared_return(func, block)?, block))).collect();
    sort(&mut jumps);
    let mut changed = false;
    for group in jumps.chunk_by(|a, b| a.0 == b.0) {
        let (exit, mut detached) = (group[0].0, Vec::new());
        let Some(ret) = func.last(exit) else { continue };
        // For each returned value that is a phi of the exit, what it takes from each predecessor.
        let choices = |value: Reg| {
            let phi = func.def_with(value, G_PHI).filter(|&phi| func.block_of(phi) == exit);
            let mut choices: Vec<_> =
                phi.iter().flat_map(|&phi| func.incoming(phi)).map(|(value, from)| (from, value)).collect();
            sort(&mut choices);
            (value, choices)
        };
        let returned: Vec<_> = func.uses(ret).map(choices).collect();
        for &(_, block) in group {
            let chosen = |(value, choices): &(Reg, Vec<(Block, Reg)>)| {
                choices.binary_search_by_key(&block, |choice| choice.0).map_or(*value, |index| choices[index].1)
            };
            let Some((jump, call)) = func.last(block).and_then(|jump| Some((jump, func.previous(jump)?))) else {
                continue;
            };
            if returns_results(func, call, returned.iter().map(chosen)) {
                let operands: Vec<Operand> = returned.iter().map(|entry| chosen(entry).into()).collect();
                func.rewrite(jump, G_RETURN, 0, &operands);
                detached.push(block);
            }
        }
        func.retain_predecessors(exit, |from| detached.binary_search(&from).is_err());
        changed |= !detached.is_empty();
    }
    if changed {
        cfg.compute(func);
        cfg.remove_unreachable(func);
    }
}

/// The block that only returns, if `block` ends with a tail call and a jump to it.
fn shared_return(func: &Function, block: Block) -> Option<Block> {
    let jump = func.last(block).filter(|&jump| func.opcode(jump) == G_BR)?;
    let call = func.previous(jump).filter(|&call| func.opcode(call) == G_CALL)?;
    func.call_data(call).filter(|site| site.tail == TailCall::Allowed && !site.no_return)?;
    let exit = func.inputs(jump)[0].as_block()?;
    let ret = func.last(exit).filter(|&ret| func.opcode(ret) == G_RETURN)?;
    func.previous(ret).is_none_or(|before| func.opcode(before) == G_PHI).then_some(exit)
}
