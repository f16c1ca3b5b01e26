//! Which calls become jumps: those marked `musttail`, and sibling calls, which need no more stack than the function got.

use gisel_mir::analysis::Cfg;
use gisel_mir::module::Linkage;
use gisel_mir::op::*;
use gisel_mir::*;

use super::pieces::Carrier;
use super::place::{Arguments, Place};
use super::{Abi, abi_of};
use crate::frame::STACK_ALIGN;
use crate::legalize::Op;

/// Whether `returned` is what `call` gives, as far as it is defined, or nothing at all.
fn returns_results(func: &Function, call: Inst, returned: impl Iterator<Item = Reg> + Clone) -> bool {
    let is_result =
        |(value, result): (Reg, Reg)| value == result || func.is_undef(value) && func.ty(value) == func.ty(result);
    let count = returned.clone().count();
    count == 0 || count == func.def_count(call) && returned.zip(func.defs(call)).all(is_result)
}

/// The call at the anchor, with a place for each value.
pub(super) struct Call<'a> {
    pub abi: &'a Abi,
    pub site: CallData,
    pub carriers: &'a [Carrier],
    pub arguments: &'a Arguments,
    /// `None` if they go through memory.
    pub results: Option<&'a [Place]>,
}

#[derive(Clone, Copy)]
pub(super) struct Jump {
    pub replaced_return: Inst,
    pub callee_register: PhysReg,
}

/// How the call becomes a jump, if it can.
pub(super) fn jump(op: &Op, call: &Call) -> Option<Jump> {
    let (cx, tail) = (op.cx, call.site.tail);
    if tail == TailCall::No || tail == TailCall::Allowed && !cx.env.sibling_calls {
        return None;
    }
    let (func, inst) = (cx.func(), cx.anchor.get());
    let own = abi_of(cx, func.signature.convention)?;
    let is_return = |&next: &Inst| func.opcode(next) == G_RETURN && returns_results(&func, inst, func.uses(next));
    let next = func.next(inst).filter(is_return);
    let jump = next.map(|replaced_return| Jump { replaced_return, callee_register: own.tail_callee });
    if tail == TailCall::Allowed {
        return jump.filter(|_| is_sibling(op, call, own));
    }
    if func.signature.is_variadic {
        cx.fail(format_args!("a musttail call that forwards variadic arguments"));
    } else if jump.is_none() {
        cx.fail(format_args!("a musttail call that no return follows"));
    } else if !arguments_outlive_epilogue(op, call, own) {
        cx.fail(format_args!(
            "a musttail call with a new value in a register that {} preserves",
            func.signature.convention
        ));
    }
    jump
}

fn is_sibling(op: &Op, call: &Call, own: &Abi) -> bool {
    let (cx, func) = (op.cx, op.cx.func());
    let (room, align) = cx.caller.incoming.get();
    let is_weak = matches!(func.address_of(op.arg(0).reg),
        Some((Anchor::Symbol(symbol), _)) if cx.env.module[symbol].linkage == Linkage::ExternalWeak);
    call.arguments.stack_bytes() <= room
        && call.arguments.stack_align <= align.max(STACK_ALIGN)
        && (call.abi.scratch - own.scratch).is_empty()
        && passes_results(op, call, own)
        && arguments_outlive_epilogue(op, call, own)
        && (!is_weak || cx.env.convention.may_jump_to_weak_symbols())
        && !func.frame.calls_returns_twice
}

/// Whether the callee leaves behind what the function has to.
fn passes_results(op: &Op, call: &Call, own: &Abi) -> bool {
    let (func, signature) = (op.cx.func(), call.site.signature);
    let Some(places) = call.results else { return false };
    if !func.result_types.is_empty() {
        let extension = |list, at| func.param(list, at).flags & (ParamFlags::SIGN_EXTEND | ParamFlags::ZERO_EXTEND);
        let shape = |list, at| func.param(list, at).flags & ParamFlags::ONE_LANE;
        let (theirs, ours) = (signature.results, func.signature.results);
        return own.general_results == call.abi.general_results
            && op.types.iter().eq(&func.result_types)
            && (0..op.types.len())
                .all(|at| extension(theirs, at).contains(extension(ours, at)) && shape(theirs, at) == shape(ours, at));
    }
    let is_returned = |address: Reg| {
        let takes_address = |at| func.param(signature.params, at).flags.contains(ParamFlags::STRUCT_RETURN);
        call.abi.returns_address() && (0..2).any(|at| takes_address(at) && op.arg(1 + at).reg == address)
    };
    places.iter().all(|place| place.register().is_some_and(|reg| own.scratch.contains(reg)))
        && (!own.returns_address() || op.cx.caller.result_address.get().is_none_or(is_returned))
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
    jumps.sort_unstable();
    let mut changed = false;
    for group in jumps.chunk_by(|a, b| a.0 == b.0) {
        let (exit, mut detached) = (group[0].0, Vec::new());
        let Some(ret) = func.last(exit) else { continue };
        // For each returned value that is a phi of the exit, what it takes from each predecessor.
        let choices = |value: Reg| {
            let phi = func.def_with(value, G_PHI).filter(|&phi| func.block_of(phi) == exit);
            let mut choices: Vec<_> =
                phi.iter().flat_map(|&phi| func.incoming(phi)).map(|(value, from)| (from, value)).collect();
            choices.sort_unstable();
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
