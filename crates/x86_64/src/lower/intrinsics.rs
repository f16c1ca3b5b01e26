//! The `llvm.x86` intrinsics, which `td/intrinsics.td` lists.

use gisel_legalize::Custom;
use gisel_mir::intrinsic::{self, Call};
use gisel_mir::{
    Align, Builder, Inst, IntPredicate, MemAccess, Opcode, Operand, Reg, Type, Unsupported, operands, unsupported,
};

use super::vector::retype;
use crate::address::Address;
use crate::convention::VECTORS;
use crate::feature;
use crate::machine::Condition;
use crate::op::*;
use crate::tables::{Action, INTRINSICS};

pub fn lower(b: &mut Builder, inst: Inst) -> Result<Custom, Unsupported> {
    let Call { action, results, arguments } = intrinsic::find(INTRINSICS, "llvm.x86.", b.func, inst)?;
    let regs: Vec<Reg> = arguments.iter().filter_map(Operand::as_reg).collect();
    let types: Vec<Type> = results.iter().map(|&result| b.ty(result)).collect();
    let is_wide = results.iter().chain(&regs).any(|&reg| b.ty(reg).bits() == 256);
    if is_wide && b.func.features & feature::AVX == 0 {
        return Err(unsupported!("the intrinsic {} without AVX", intrinsic::name_of(b.func, inst)));
    }
    let values = match action {
        Action::Plain(opcode) => instruction(b, opcode, &types, &arguments),
        Action::Swapped(opcode) => instruction(b, opcode, &types, operands![regs[1], regs[0]]),
        Action::Repeated(opcode) => instruction(b, opcode, &types, operands![regs[0], regs[0]]),
        Action::Shift(by_vector, by_constant) => match b.func.bits_of(regs[1]) {
            Some(count) => instruction(b, by_constant, &types, operands![regs[0], count.min(255) as i64]),
            None => {
                let count = b.value(MOVD, Type::I32.with_lanes(4), operands![regs[1]]);
                instruction(b, by_vector, &types, operands![regs[0], count])
            }
        },
        Action::Halves(opcode) => {
            let mut values = instruction(b, opcode, &[&[Type::I64], &types[..]].concat(), &arguments);
            let high = b.binary_imm(G_SHL, values.remove(1), 32);
            values[0] = b.or(values[0], high);
            values
        }
        Action::Flag(opcode, condition) => {
            let mut values = instruction(b, opcode, &types[..types.len() - 1], &arguments);
            values.push(flag(b, condition));
            values
        }
        Action::FlagForIndex(opcode, condition) => {
            instruction(b, opcode, &[Type::I32], &arguments);
            vec![flag(b, condition)]
        }
        Action::ClearsVectors(opcode) => instruction(b, opcode, &[], &[Operand::clobbers(VECTORS)]),
        Action::Carry(opcode) => {
            let carry = b.icmp_imm(IntPredicate::Ne, regs[0], 0);
            let [value, carry] = b.values(opcode, [types[1], Type::I1], operands![regs[1], regs[2], carry]);
            vec![b.cast(G_ZEXT, Type::I8, carry), value]
        }
        Action::Compare(opcode, predicate) => {
            let (lhs, rhs) = (b.extract_lane(regs[0], 0), b.extract_lane(regs[1], 0));
            let holds = b.value(opcode, Type::I1, operands![predicate, lhs, rhs]);
            vec![b.cast(G_ZEXT, Type::I32, holds)]
        }
        Action::Gather if b.ty(regs[1]) != Type::PTR => {
            return Err(unsupported!("the intrinsic {} in another address space", intrinsic::name_of(b.func, inst)));
        }
        Action::Gather => {
            let scale = arguments[4].as_imm().expect("the signature asks for a constant");
            vec![gather(b, types[0], [regs[0], regs[1], regs[2], regs[3]], scale)]
        }
    };
    for (result, value) in results.into_iter().zip(values) {
        b.inst(COPY, &[result], operands![value]);
    }
    Ok(Custom::Replaced)
}

/// A pointer among the arguments becomes a memory operand.
fn instruction(b: &mut Builder, opcode: Opcode, types: &[Type], arguments: &[Operand]) -> Vec<Reg> {
    let mut inputs = Vec::new();
    for &argument in arguments {
        match argument.as_reg().filter(|&reg| b.ty(reg).is_pointer()) {
            Some(pointer) => inputs.extend(Address::of_pointer(b.func, pointer).operands()),
            None => inputs.push(argument),
        }
    }
    let values: Vec<Reg> = types.iter().map(|&ty| b.func.new_reg(ty)).collect();
    b.inst(opcode, &values, &inputs);
    values
}

fn flag(b: &mut Builder, condition: Condition) -> Reg {
    let holds = b.value(SETCC, Type::I1, operands![condition]);
    b.cast(G_ZEXT, Type::I32, holds)
}

/// Lanes that are masked off load from a local, so that no branch is needed.
fn gather(b: &mut Builder, ty: Type, [others, base, indices, mask]: [Reg; 4], scale: i64) -> Reg {
    let (harmless, signs) = (b.func.new_temporary(8, Align::of(8)), retype(b, ty.as_int(), mask));
    let lane = |index: u32| {
        if index >= b.ty(indices).lanes() {
            return b.int(ty.element(), 0);
        }
        let [other, sign, offset] = [others, signs, indices].map(|vector| b.extract_lane(vector, index));
        let (is_wanted, offset) = (b.icmp_imm(IntPredicate::Slt, sign, 0), b.resize(G_SEXT, Type::I64, offset));
        let offset = b.binary_imm(G_MUL, offset, scale);
        let address = b.ptr_add(base, offset);
        let address = b.select(is_wanted, address, harmless);
        let loaded = b.load(ty.element(), address, MemAccess::new(ty.element(), Align::ONE));
        b.select(is_wanted, loaded, other)
    };
    let lanes: Vec<Reg> = (0..ty.lanes()).map(lane).collect();
    b.build_vector(&lanes)
}
