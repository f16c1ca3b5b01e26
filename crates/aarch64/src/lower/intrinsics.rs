//! The `llvm.aarch64` intrinsics, which `td/intrinsics.td` lists.

use gisel_legalize::Custom;
use gisel_mir::intrinsic::{self, Call};
use gisel_mir::{
    Bank, Builder, Constant, Constraint, Function, Inst, Opcode, Operand, PhysReg, Reg, Type, Unsupported, operands,
    unsupported,
};

use crate::feature;
use crate::op::*;
use crate::reg::V28;
use crate::tables::{Action, Description, INTRINSICS, Kind};

pub fn lower(b: &mut Builder, inst: Inst) -> Result<Custom, Unsupported> {
    let find = |func: &Function| intrinsic::find(INTRINSICS, "llvm.aarch64.", func, inst);
    let Call { action, results, arguments } = find(b.func).or_else(|_| {
        spread_first_lane(b.func, inst);
        find(b.func)
    })?;
    let mut regs = b.func.operands(inst).iter().filter_map(Operand::as_reg);
    if b.func.features & feature::NEON == 0 && regs.any(|reg| b.ty(reg).is_vector()) {
        return Err(unsupported!("the intrinsic {} without NEON", intrinsic::name_of(b.func, inst)));
    }
    match action {
        Action::Plain(opcode) => build(b, opcode, &results, &arguments, G_ZEXT),
        Action::Signed(opcode) => build(b, opcode, &results, &arguments, G_SEXT),
        Action::ByLane(opcode) => {
            let [result, factor, vector] = [0, 2, 3].map(|index| b.func.reg(inst, index));
            let lane = b.extract_lane(vector, constant(arguments[2]) as u32);
            let splat = b.build_vector(&vec![lane; b.ty(result).lanes() as usize]);
            b.inst(opcode, &results, operands![factor, splat]);
        }
        Action::Prefetch => {
            let [writes, level, streams, is_data] = [1, 2, 3, 4].map(|index| constant(arguments[index]));
            let purpose = if is_data == 0 { 8 } else { 16 * writes };
            b.inst(PRFMui, &[], operands![purpose + 2 * level + streams, arguments[0], 0i64]);
        }
        Action::Reduce(opcode, extension) => {
            let vector = b.func.reg(inst, 2);
            let value = b.value(opcode, b.ty(vector).element(), operands![vector]);
            return Ok(Custom::Value(b.resize(extension, b.ty(results[0]), value)));
        }
    }
    Ok(Custom::Replaced)
}

/// For a scalar shift, clang gives a vector of counts in which only the first is defined.
fn spread_first_lane(func: &mut Function, inst: Inst) {
    let last = func.operands(inst).len() - 1;
    let Some(counts) = func.operand(inst, last).as_reg() else { return };
    let Some(Constant::Lanes(list)) = func.constant(counts) else { return };
    if let [first, ref others @ ..] = *func.lanes(list)
        && others.iter().all(|&lane| func.is_undef(lane))
        && let Some(bits) = func.bits_of(first)
    {
        let splat = func.const_bits(func.ty(counts), bits);
        func.set_reg(inst, last, splat);
    }
}

fn constant(argument: Operand) -> i64 {
    argument.as_imm().expect("the signature asks for a constant")
}

/// The type in which a value of `ty` is given to an operand of this kind, or taken from it.
fn carrier(kind: Kind, ty: Type) -> Type {
    match ty.element() {
        _ if kind.is_float() && ty.bank() == Bank::General => Type::F64,
        Type::BF16 => ty.as_int(),
        _ => ty,
    }
}

fn build(b: &mut Builder, opcode: Opcode, results: &[Reg], arguments: &[Operand], extension: Opcode) {
    let (outputs, inputs) = Description::of(opcode).fields.split_at(results.len());
    let mut made = Vec::new();
    for (field, &result) in outputs.iter().zip(results) {
        let ty = carrier(field.kind, b.ty(result));
        made.push(if ty == b.ty(result) { result } else { b.func.new_reg(ty) });
    }
    let mut given = arguments.to_vec();
    for (field, argument) in inputs.iter().zip(&mut given) {
        let Some(reg) = argument.as_reg() else { continue };
        let ty = carrier(field.kind, b.ty(reg));
        if ty != b.ty(reg) {
            *argument = b.value(if ty.is_vector() { G_BITCAST } else { COPY }, ty, operands![reg]).into();
        }
    }
    let inst = b.inst(opcode, &made, &given);
    make_list_consecutive(b.func, inst);
    for ((field, &result), made) in outputs.iter().zip(results).zip(made) {
        if made == result {
            continue;
        }
        let value = if b.ty(result).is_vector() {
            b.cast(G_BITCAST, b.ty(result), made)
        } else {
            let bits = if let Kind::Scalar { bits } = field.kind { bits } else { 64 };
            let narrow = b.value(COPY, Type::int(bits), operands![made]);
            b.resize(extension, b.ty(result), narrow)
        };
        b.inst(COPY, &[result], operands![value]);
    }
}

/// The allocator knows no runs of registers, so a list of several is fixed in the last four.
fn make_list_consecutive(func: &mut Function, inst: Inst) {
    let Description { syntax, fields, .. } = *Description::of(func.opcode(inst));
    let list = syntax.split(['{', '}']).nth(1).unwrap_or("");
    let members: Vec<usize> = list.split('$').skip(1).map(|rest| usize::from(rest.as_bytes()[0] - b'a')).collect();
    for (nth, &index) in members.iter().enumerate().filter(|_| members.len() > 1) {
        let tied = match func.operand(inst, index) {
            Operand::Reg(_, Constraint::Tied(input)) => input.into(),
            _ => index,
        };
        debug_assert!(fields[index].kind.is_float());
        for index in [index, tied] {
            func.operands_mut(inst)[index] = Operand::fixed(func.reg(inst, index), PhysReg(V28.0 + nth as u8));
        }
    }
}
