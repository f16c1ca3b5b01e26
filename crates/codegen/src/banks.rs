//! Register banks. A value's bank follows from its type, so choosing a bank is choosing a type.

use gisel_mir::op::*;
use gisel_mir::{Function, Inst, Legality, Position, Props, Reg, Type, operands};

/// Moves loads and stores to the bank where their value is used or made, which saves a move between banks.
pub fn run(func: &mut Function, legality: &Legality) {
    let is_float_constant = |reg| func.is_constant(reg) & func.ty(reg).is_float();
    if !func.opcodes_from(0).any(|(_, opcode)| opcode == G_BITCAST)
        && !(0..func.reg_count()).map(Reg::new).any(is_float_constant)
    {
        return;
    }
    for inst in (0..func.inst_count()).map(Inst::new) {
        if func.is_erased(inst) {
            continue;
        }
        match func.opcode(inst) {
            G_BITCAST => load_in_bank(func, legality, inst),
            G_STORE => store_from_bank(func, legality, inst),
            _ => {}
        }
    }
}

fn is_retypable(func: &Function, legality: &Legality, access: Inst, ty: Type) -> bool {
    func.mem(access).is_some_and(|mem| mem.is_plain() && mem.bits == ty.bits())
        && legality.is_legal(func.opcode(access), ty, ty)
}

fn load_in_bank(func: &mut Function, legality: &Legality, cast: Inst) {
    let [dst, src] = func.regs(cast);
    if let Some(load) = func.def_with(src, G_LOAD)
        && func.has_one_use(src)
        && is_retypable(func, legality, load, func.ty(dst))
    {
        func.erase(cast);
        func.set_reg(load, 0, dst);
    }
}

fn store_from_bank(func: &mut Function, legality: &Legality, store: Inst) {
    let value = func.reg(store, 0);
    let ty = func.ty(value);
    let source = match (func.def_with(value, G_BITCAST), func.bits_of(value)) {
        (Some(cast), _) => func.reg(cast, 1),
        (None, Some(bits)) if ty.is_float() && !ty.is_vector() && ty.bits() <= 64 => func.const_bits(ty.as_int(), bits),
        _ => return,
    };
    if is_retypable(func, legality, store, func.ty(source)) {
        func.set_reg(store, 0, source);
    }
}

/// LLVM's MIR calls floats and integers alike `s32`. This casts such values where float opcodes meet them.
pub fn give_floats_their_types(func: &mut Function) {
    func.has_untyped_floats = true;
    for inst in (0..func.inst_count()).map(Inst::new) {
        if func.is_erased(inst) || func.opcode(inst).is_target() {
            continue;
        }
        let opcode = func.opcode(inst);
        let float_results =
            if matches!(opcode, G_FMODF | G_FSINCOS) { 2 } else { func.is(inst, Props::FLOAT_RESULT).into() };
        for index in 0..func.operands(inst).len() {
            let is_result = index < func.def_count(inst);
            let is_float = match is_result {
                true => index < float_results,
                false => func.is(inst, Props::FLOAT_USES) || matches!(opcode, G_FPOWI | G_FLDEXP) && index == 1,
            };
            let Some(reg) = func.operand(inst, index).as_reg().filter(|_| is_float) else { continue };
            let ty = func.ty(reg);
            let Some(format) = ty.float_format().filter(|_| ty.is_int()) else { continue };
            let float = func.new_reg(ty.with_element(Type::float(format)));
            func.set_reg(inst, index, float);
            match is_result {
                true => func.insert(func.after(inst), G_BITCAST, &[reg], operands![float]),
                false => func.insert(Position::Before(inst), G_BITCAST, &[float], operands![reg]),
            };
        }
    }
}
