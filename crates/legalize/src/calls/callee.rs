//! A function's own side of a call: its parameters, its results, and its unnamed arguments.

use gisel_mir::op::*;
use gisel_mir::{Align, Anchor, MemAccess, Opcode, Operand, ParamFlags, PhysReg, SlotKind, TailCall, Type, operands};
use smallvec::SmallVec;

use super::pieces::Carrier;
use super::place::{self, Arguments, Place};
use super::{Abi, SaveArea, positional};
use crate::{Cx, Op, Val, Values};

pub(super) type Operands = SmallVec<[Operand; 12]>;

/// The sizes of a general and of a float register in the save area.
const SAVED_BYTES: [usize; 2] = [8, 16];

/// Adds a pseudo-instruction whose first `def_count` operands are results.
pub(super) fn insert(cx: Cx, opcode: Opcode, def_count: usize, operands: &[Operand]) {
    cx.func_mut().insert_operands(cx.position(), opcode, def_count, operands);
}

/// The address of the `bytes` bytes at `offset` among the function's own stack arguments.
pub(super) fn incoming(cx: Cx, offset: u32, bytes: u32) -> Val {
    let mut func = cx.func_mut();
    let slot = func.new_slot(bytes.into(), Align(3).at_offset(offset.into()), SlotKind::Incoming(offset));
    cx.val(func.const_address(Anchor::Slot(slot), 0))
}

pub(super) fn result_carriers(cx: Cx, abi: &Abi) -> place::Carriers {
    let func = cx.func();
    place::carriers(cx, abi, func.result_types.iter().copied(), func.signature.results)
}

pub(super) fn receive_arguments<'a>(op: &Op<'a>, abi: &Abi) -> Values<'a> {
    let (cx, signature) = (op.cx, op.cx.func().signature);
    let mut carriers = place::carriers(cx, abi, op.types.iter().copied(), signature.params);
    let is_demoted = (abi.place_results)(&result_carriers(cx, abi)).is_none();
    if is_demoted {
        carriers.insert(0, place::hidden_pointer(cx, abi));
    }
    let declared_carriers = abi.is_positional.then(|| positional::pass_addresses(&mut carriers));
    let arguments = Arguments::place(cx, abi, &carriers, signature.is_variadic);
    let popped = arguments.popped_bytes(cx, abi);
    cx.func_mut().frame.popped_bytes = popped;
    cx.caller.incoming.set((arguments.stack_bytes().max(popped.into()), arguments.stack_align));
    let parameter = |index: usize| Some(cx.func().reg(cx.anchor.get(), index.checked_sub(is_demoted.into())?));
    let preserved = arguments.registers(&carriers).filter(|&(_, reg)| !abi.scratch.contains(reg));
    cx.caller.preserved.get_or_init(|| preserved.filter_map(|(index, reg)| Some((parameter(index)?, reg))).collect());
    let types = carriers.iter().flat_map(|carrier| std::iter::repeat_n(carrier.piece, carrier.count as usize));
    let mut registers = Operands::new();
    for (ty, place) in types.zip(&arguments.places) {
        if let Place::Register(reg) = *place {
            registers.push(Operand::fixed(cx.fresh(ty).reg, reg));
        }
    }
    let named = registers.len();
    let unnamed = if signature.is_variadic { unnamed_registers(cx, abi, &arguments) } else { Vec::new() };
    registers.extend(unnamed.iter().map(|&(operand, _)| operand));
    if signature.is_variadic && cx.func().calls.iter().any(|call| call.tail == TailCall::Required) {
        let is_free = |&reg: &PhysReg| arguments.registers(&carriers).all(|taken| taken.1 != reg);
        let others = abi.unnamed_extra.filter(is_free);
        registers.extend(others.map(|reg| Operand::fixed(cx.fresh(Type::I64).reg, reg)));
        cx.caller.forwarded.get_or_init(|| registers[named..].to_vec());
    }
    insert(cx, ARGUMENTS, registers.len(), &registers);
    if signature.is_variadic && abi.is_positional {
        positional::save_unnamed(cx, &arguments, &unnamed);
    } else if signature.is_variadic {
        save_unnamed(cx, abi, &arguments, &unnamed);
    }

    let mut in_registers = registers[..named].iter().filter_map(Operand::as_reg).map(|reg| cx.val(reg));
    let mut places = arguments.places.iter();
    let trusts_extensions = cx.env.optimize && abi.extends_arguments;
    let mut receive = |(index, carrier): (usize, &Carrier)| {
        let piece = |place: &Place| match *place {
            Place::Stack(offset) if carrier.param.flags.contains(ParamFlags::BY_VALUE) => {
                Some(incoming(cx, offset, carrier.param.size).bitcast(carrier.piece))
            }
            Place::Stack(offset) => {
                let stored = carrier.stored_type();
                Some(carrier.piece_of(incoming(cx, offset, stored.bytes()).load(stored, MemAccess::default(), 0)))
            }
            // Only in a register is a value certain to be extended.
            _ => {
                in_registers.next().map(|piece| if trusts_extensions { carrier.assert_extended(piece) } else { piece })
            }
        };
        let pieces: Values = places.by_ref().take(carrier.count as usize).filter_map(piece).collect();
        match &declared_carriers {
            Some(declared) => positional::join(abi, &declared[index], pieces),
            None => carrier.join(abi, &pieces),
        }
    };
    let mut values: Values = carriers.iter().enumerate().map(&mut receive).collect();
    let declared = carriers.iter().position(|carrier| carrier.param.flags.contains(ParamFlags::STRUCT_RETURN));
    let address = match is_demoted {
        true => Some(values.remove(0).reg),
        false => declared.map(|index| cx.func().reg(cx.anchor.get(), index)),
    };
    cx.caller.result_address.set(address);
    values
}

/// A result for each argument register that no named argument took, with its offset in the save area.
fn unnamed_registers(cx: Cx, abi: &Abi, arguments: &Arguments) -> Vec<(Operand, u32)> {
    let whole = [Type::I64.with_lanes(2), Type::F128].into_iter().find(|&ty| cx.handles(G_STORE, ty));
    let banks = [
        (abi.general_arguments, Type::I64, 0),
        (abi.float_arguments, whole.unwrap_or(Type::F64), abi.general_arguments.len()),
    ];
    let mut unnamed = Vec::new();
    let bank_count = if abi.is_positional || !cx.env.has_float_registers { 1 } else { 2 };
    for (bank, (registers, ty, before)) in banks.into_iter().enumerate().take(bank_count) {
        for (index, &reg) in registers.iter().enumerate().skip(arguments.used[bank]) {
            let offset = before * SAVED_BYTES[0] + index * SAVED_BYTES[bank];
            unnamed.push((Operand::fixed(cx.fresh(ty).reg, reg), offset as u32));
        }
    }
    unnamed
}

fn save_unnamed(cx: Cx, abi: &Abi, arguments: &Arguments, unnamed: &[(Operand, u32)]) {
    let bytes = abi.general_arguments.len() * SAVED_BYTES[0] + abi.float_arguments.len() * SAVED_BYTES[1];
    let area = cx.temporary(bytes as u32);
    for (reg, offset) in unnamed.iter().filter_map(|&(operand, offset)| Some((operand.as_reg()?, offset))) {
        area.store(cx.val(reg), MemAccess { align: Align(4), ..MemAccess::default() }, offset);
    }
    let [general_used, float_used] = arguments.used.map(|used| used as u32);
    let float_used = if cx.env.has_float_registers { float_used } else { abi.float_arguments.len() as u32 };
    let stack = incoming(cx, arguments.stack_bytes(), 0).reg;
    cx.caller.save_area.set(Some(SaveArea { registers: area.reg, general_used, float_used, stack }));
}

pub(super) fn send_results<'a>(op: &Op<'a>, abi: &Abi) -> Values<'a> {
    let cx = op.cx;
    let carriers = place::carriers(cx, abi, op.values().map(Val::ty), cx.func().signature.results);
    let (address, mut operands) = (cx.caller.result_address.get(), Operands::new());
    match ((abi.place_results)(&carriers), address) {
        (Some(places), _) => {
            let pieces: Values =
                carriers.iter().zip(op.values()).flat_map(|(carrier, value)| carrier.split(abi, value)).collect();
            for (piece, place) in pieces.iter().zip(places).rev() {
                match place {
                    Place::Register(reg) => operands.insert(0, Operand::fixed(piece.reg, reg)),
                    _ => cx.with_builder(|b| cx.env.convention.push_result(b, piece.reg)),
                }
            }
        }
        (None, Some(address)) => {
            for (value, offset) in op.values().zip(place::ResultArea::of(&carriers).offsets) {
                cx.val(address).store(value, MemAccess::default(), offset);
            }
        }
        (None, None) => return op.refuse(),
    }
    if let Some((address, reg)) = address.zip(abi.returned_address).filter(|_| operands.is_empty()) {
        operands.push(Operand::fixed(address, reg));
    }
    insert(cx, RETURN, 0, &operands);
    Values::new()
}

pub(super) fn receive_exception<'a>(op: &Op<'a>, abi: &Abi) -> Values<'a> {
    let cx = op.cx;
    if op.types.len() > abi.exception.len() || !op.types.iter().all(|&ty| cx.is_register(ty)) {
        return op.refuse();
    }
    let values: Values = op.types.iter().map(|&ty| cx.fresh(ty)).collect();
    let operands: Operands =
        values.iter().zip(abi.exception).map(|(value, reg)| Operand::fixed(value.reg, reg)).collect();
    insert(cx, LANDING_PAD, operands.len(), &operands);
    values
}

pub(super) fn access_list<'a>(op: &Op<'a>, abi: &Abi) -> Values<'a> {
    let (cx, list, convention) = (op.cx, op.arg(0), op.cx.env.convention);
    match (op.opcode, cx.caller.save_area.get()) {
        (G_VASTART, Some(area)) if abi.is_positional => list.store(cx.val(area.stack), MemAccess::default(), 0),
        (G_VAARG, _) if abi.is_positional => return positional::next_in_list(op),
        (G_VASTART, Some(area)) => cx.with_builder(|b| convention.start_list(b, list.reg, area)),
        (G_VASTART, None) => cx.fail(format_args!("va_start in a function that is not variadic")),
        (G_VACOPY, _) => {
            let (size, access) = (cx.int(Type::I64, abi.list_bytes.into()), MemAccess::default());
            cx.effect(G_MEMCPY, operands![list, op.arg(1), size, access, access]);
        }
        _ => {
            let address = cx.with_builder(|b| convention.next_in_list(b, list.reg, op.ty()));
            return address.map_or_else(|| op.refuse(), |at| cx.val(at).load(op.ty(), MemAccess::default(), 0).into());
        }
    }
    Values::new()
}
