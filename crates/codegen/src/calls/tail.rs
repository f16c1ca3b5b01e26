//! Which calls become jumps: those marked `musttail`, and when optimizing the sibling calls, which need no stack.

use gisel_mir::analysis::Cfg;
use gisel_mir::op::*;
use gisel_mir::*;

use super::place::{Arguments, Place};
use super::{Abi, StructReturn, abi_of};
use crate::legalize::Op;

/// Whether `returned` is what `call` gives, as far as it is defined, or nothing at all.
fn returns_results(func: &Function, call: Inst, returned: impl Iterator<Item = Reg> + Clone) -> bool {
    let is_result =
        |(value, result): (Reg, Reg)| value == result || func.is_undef(value) && func.ty(value) == func.ty(result);
    let count = returned.clone().count();
    count == 0 || count == func.def_count(call) && returned.zip(func.defs(call)).all(is_result)
}

/// The return that the call at the anchor replaces, if it can be a jump.
pub(super) fn replaced_return(
    op: &Op,
    abi: &Abi,
    site: CallData,
    arguments: &Arguments,
    results: Option<&[Place]>,
) -> Option<Inst> {
    let cx = op.cx;
    if site.tail == TailCall::No || site.tail == TailCall::Allowed && !cx.env.sibling_calls {
        return None;
    }
    let (func, call) = (cx.func(), cx.anchor.get());
    let (own, next) = (func.signature, func.next(call));
    let next = next.filter(|&next| func.opcode(next) == G_RETURN && returns_results(&func, call, func.uses(next)));
    if site.tail == TailCall::Required {
        if own.is_variadic {
            cx.fail(format_args!("a musttail call that forwards variadic arguments"));
        } else if next.is_none() {
            cx.fail(format_args!("a musttail call that no return follows"));
        }
        return next;
    }
    let own_abi = abi_of(cx, own.convention)?;
    let extension = |list, index| func.param(list, index).flags & (ParamFlags::SIGN_EXTEND | ParamFlags::ZERO_EXTEND);
    let is_void = func.result_types.is_empty();
    let passes_results = match results {
        Some(places) if is_void => !places.contains(&Place::Pushed),
        Some(_) => own_abi.general_results == abi.general_results && op.types.iter().eq(&func.result_types),
        None => false,
    };
    // The callee has to return the function's own `sret` pointer.
    let passes_address = cx.caller.result_address.get().is_none_or(|address| {
        let is_forwarded = func.param(site.signature.params, 0).flags.contains(ParamFlags::STRUCT_RETURN);
        own_abi.struct_return != StructReturn::FirstArgument || is_forwarded && op.arg(1).reg == address
    });
    let is_sibling = arguments.stack_size == 0
        && passes_results
        && passes_address
        && (0..func.result_types.len())
            .all(|at| extension(site.signature.results, at).contains(extension(own.results, at)))
        && (abi.clobbers - own_abi.clobbers).is_empty()
        && own_abi.clobbers.contains(abi.tail_callee)
        && !func.frame.calls_returns_twice;
    next.filter(|_| is_sibling)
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
