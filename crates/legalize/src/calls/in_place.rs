//! Most calls, returns and parameter lists pass each value in one register. Such an instruction needs no other beside
//! it, so it only gets its fixed registers, at a fifth of the cost of building it anew.

use gisel_mir::op::*;
use gisel_mir::{Bank, CallData, Convention, Function, Inst, Opcode, Operand, ParamFlags, ParamList, TailCall, Type};

use super::callee::Operands;
use super::pieces::Carrier;
use super::place::{Carriers, Place};
use super::{Abi, caller, tail};
use crate::Cx;

/// Gives whether `inst` was of that kind. If not, nothing has changed.
pub(crate) fn lower_in_place(cx: Cx, inst: Inst) -> bool {
    let opcode = cx.func().opcode(inst);
    let mut operands = Operands::new();
    let lowered = match opcode {
        G_CALL | G_INVOKE => call(cx, inst, &mut operands),
        G_ARGUMENTS => parameters(cx, inst, &mut operands),
        G_RETURN => results(cx, inst, &mut operands),
        _ => None,
    };
    let Some(opcode) = lowered else { return false };
    let mut func = cx.func_mut();
    let def_count = func.def_count(inst);
    func.rewrite(inst, opcode, def_count, &operands);
    func.set_flags(inst, Default::default());
    true
}

fn plain_abi(cx: Cx<'_>, convention: Convention) -> Option<&Abi> {
    cx.env.convention.abi(convention).filter(|abi| !abi.is_positional && abi.popped_bytes.is_none())
}

/// Lists the carriers of the registers among `operands`. Gives whether each is one piece.
#[inline(always)]
fn list_carriers(
    cx: Cx,
    abi: &Abi,
    func: &Function,
    operands: &[Operand],
    params: ParamList,
    list: &mut Carriers,
) -> bool {
    for (index, reg) in operands.iter().map_while(Operand::as_reg).enumerate() {
        let carrier = Carrier::of(cx, abi, func.ty(reg), func.param(params, index));
        if !carrier.is_one_piece() {
            return false;
        }
        list.push(carrier);
    }
    true
}

fn are_registers(places: &[Place]) -> bool {
    places.iter().all(|place| place.register().is_some())
}

/// Adds results that are written straight to their registers. The low bits of an extended integer are its value.
#[inline]
fn receive(cx: Cx, defs: &[Operand], carriers: &[Carrier], places: &[Place], operands: &mut Operands) -> Option<()> {
    for ((def, carrier), place) in defs.iter().zip(carriers).zip(places) {
        if !cx.is_register(carrier.ty) {
            return None;
        }
        operands.push(Operand::fixed(def.as_reg()?, place.register()?));
    }
    Some(())
}

/// Adds the inputs of `inst` from `first` on, and extends those that need it.
#[inline]
fn pass(
    cx: Cx,
    abi: &Abi,
    (inst, first): (Inst, usize),
    carriers: &[Carrier],
    places: &[Place],
    operands: &mut Operands,
) {
    for (index, (carrier, place)) in carriers.iter().zip(places.iter().filter_map(|place| place.register())).enumerate()
    {
        let mut value = cx.func().reg(inst, first + index);
        if carrier.piece != carrier.ty {
            cx.anchor.set(inst);
            value = carrier.split(abi, cx.val(value))[0].reg;
        }
        operands.push(Operand::fixed(value, place));
    }
}

fn call(cx: Cx, inst: Inst, operands: &mut Operands) -> Option<Opcode> {
    let func = cx.func();
    let &CallData { signature, tail, .. } = func.call_data(inst)?;
    let abi = plain_abi(cx, signature.convention)?;
    if tail == TailCall::Required || tail == TailCall::Allowed && tail::following_return(&func, inst).is_some() {
        return None;
    }
    let (defs, inputs) = func.operands(inst).split_at(func.def_count(inst));
    let (def_count, is_invoke, mut carriers) = (defs.len(), func.opcode(inst) == G_INVOKE, Carriers::new());
    if def_count > 0 {
        if !list_carriers(cx, abi, &func, defs, signature.results, &mut carriers) {
            return None;
        }
        receive(cx, defs, &carriers, &(abi.place_results)(&carriers)?, operands)?;
        carriers.clear();
    }
    let (callee, arguments) = inputs.split_first()?;
    if !list_carriers(cx, abi, &func, arguments, signature.params, &mut carriers) {
        return None;
    }
    let placed = (abi.place_arguments)(&carriers, signature.is_variadic);
    if placed.refused.is_some() || !are_registers(&placed.places) {
        return None;
    }
    let (pad, site) = (is_invoke.then(|| inputs[inputs.len() - 2]), inputs[inputs.len() - 1]);
    operands.push(caller::callee(cx.val(callee.as_reg()?), None));
    drop(func);

    pass(cx, abi, (inst, def_count + 1), &carriers, &placed.places, operands);
    if let Some(reg) = abi.float_count.filter(|_| signature.is_variadic) {
        operands.push(Operand::fixed(cx.int(Type::I32, placed.used[Bank::Float as usize] as i64).reg, reg));
    }
    operands.push(caller::clobbers(cx, abi, is_invoke));
    if let Some(pad) = pad {
        operands.push(pad);
    }
    operands.push(site);
    cx.func_mut().frame.has_calls = true;
    Some(if is_invoke { INVOKE } else { CALL })
}

fn parameters(cx: Cx, inst: Inst, operands: &mut Operands) -> Option<Opcode> {
    let func = cx.func();
    let (signature, defs, mut carriers) = (func.signature, func.operands(inst), Carriers::new());
    let abi = plain_abi(cx, signature.convention).filter(|_| !signature.is_variadic)?;
    if !list_carriers(cx, abi, &func, defs, signature.params, &mut carriers) {
        return None;
    }
    // The combiner is told which parameters are extended, and that takes instructions.
    if cx.env.optimize && carriers.iter().any(|carrier| carrier.piece != carrier.ty) {
        return None;
    }
    if !func.result_types.is_empty() {
        (abi.place_results)(&super::callee::result_carriers(cx, abi))?;
    }
    let placed = (abi.place_arguments)(&carriers, false);
    let is_scratch = |place: &Place| place.register().is_some_and(|reg| abi.scratch.contains(reg));
    if placed.refused.is_some() || !placed.places.iter().all(is_scratch) {
        return None;
    }
    receive(cx, defs, &carriers, &placed.places, operands)?;
    let result_address = carriers.iter().position(|carrier| carrier.param.flags.contains(ParamFlags::STRUCT_RETURN));
    cx.caller.result_address.set(result_address.map(|index| func.reg(inst, index)));
    cx.caller.incoming.set((placed.stack_bytes(), placed.stack_align));
    Some(ARGUMENTS)
}

fn results(cx: Cx, inst: Inst, operands: &mut Operands) -> Option<Opcode> {
    let func = cx.func();
    let (abi, values, mut carriers) = (plain_abi(cx, func.signature.convention)?, func.operands(inst), Carriers::new());
    if values.is_empty() {
        let address = cx.caller.result_address.get().zip(abi.returned_address);
        operands.extend(address.map(|(address, reg)| Operand::fixed(address, reg)));
        return Some(RETURN);
    }
    if !list_carriers(cx, abi, &func, values, func.signature.results, &mut carriers) {
        return None;
    }
    let places = (abi.place_results)(&carriers).filter(|places| are_registers(places))?;
    drop(func);
    pass(cx, abi, (inst, 0), &carriers, &places, operands);
    Some(RETURN)
}
