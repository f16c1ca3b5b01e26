//! `x86_fp80`. A value rests in the low ten bytes of a vector register, where the allocator handles it like any other.
//! Each operation passes its operands through memory to the x87 stack, and leaves that stack empty.

use gisel_legalize::Custom;
use gisel_mir::{Builder, FloatPredicate, Inst, IntPredicate, MemAccess, Opcode, Operand, Reg, Type, operands};

use super::compares::truth_value;
use super::scratch::{Scratch, stored_by};
use crate::flags::FlagTest;
use crate::op::*;

/// The rounding control of the control word, set to truncate.
const TOWARD_ZERO: i64 = 0xC00;
/// 2^64 as a `float`.
const TWO_TO_THE_64: u128 = 0x5F80_0000;

/// The instructions that push and pop a value of `ty`.
fn transfers(ty: Type) -> (Opcode, Opcode) {
    match ty {
        Type::F32 => (FLD32, FSTP32),
        Type::F64 => (FLD64, FSTP64),
        Type::F80 => (FLD80, FSTP80),
        Type::I16 => (FILD16, FISTP16),
        Type::I32 => (FILD32, FISTP32),
        _ => (FILD64, FISTP64),
    }
}

pub fn push(b: &mut Builder, value: Reg) {
    Scratch::holding(b, value).run(b, transfers(b.ty(value)).0);
}

pub fn pop(b: &mut Builder, ty: Type) -> Reg {
    stored_by(b, transfers(ty).1, ty)
}

pub fn lower(b: &mut Builder, inst: Inst) -> Custom {
    let opcode = b.func.opcode(inst);
    match (opcode, b.func.mem(inst)) {
        (G_LOAD, Some(access)) => return Custom::Value(load(b, b.func.reg(inst, 1), access)),
        (G_STORE, Some(access)) => {
            store(b, b.func.regs(inst), access);
            return Custom::Replaced;
        }
        (G_FCMP | G_STRICT_FCMPS, _) => return compare(b, inst),
        _ => {}
    }
    let [dst, src] = b.func.regs(inst);
    push(b, src);
    match opcode {
        G_FADD | G_FSUB | G_FMUL | G_FDIV => {
            push(b, b.func.reg(inst, 2));
            let forms = [(G_FADD, FADDP), (G_FSUB, FSUBP), (G_FMUL, FMULP)];
            let form = forms.iter().find(|form| form.0 == opcode).map_or(FDIVP, |form| form.1);
            b.inst(form, &[], operands![1, 0]);
        }
        G_FSQRT => _ = b.inst(FSQRT, &[], &[]),
        G_FNEG => _ = b.inst(FCHS, &[], &[]),
        G_FABS => _ = b.inst(FABS, &[], &[]),
        G_UITOFP => {
            let is_negative = b.icmp_imm(IntPredicate::Slt, src, 0);
            let (excess, none) = (b.func.const_bits(Type::I32, TWO_TO_THE_64), b.int(Type::I32, 0));
            let correction = b.select(is_negative, excess, none);
            Scratch::holding(b, correction).run(b, FADD32);
        }
        G_FPTOSI => return Custom::Value(truncate(b, b.ty(dst))),
        _ => {}
    }
    Custom::Value(pop(b, b.ty(dst)))
}

fn load(b: &mut Builder, address: Reg, access: MemAccess) -> Reg {
    let upper = b.offset(address, 8);
    let (mantissa, exponent) =
        (b.load(Type::F64, address, access.part(0, 64)), b.load(Type::I16, upper, access.part(8, 16)));
    b.value(PINSRW, Type::F80, operands![mantissa, exponent, 4])
}

fn store(b: &mut Builder, [value, address]: [Reg; 2], access: MemAccess) {
    let (mantissa, exponent) =
        (b.value(COPY, Type::F64, operands![value]), b.value(PEXTRW, Type::I16, operands![value, 4]));
    let upper = b.offset(address, 8);
    b.store(mantissa, address, access.part(0, 64));
    b.store(exponent, upper, access.part(8, 16));
}

/// Pops an integer, rounded toward zero.
fn truncate(b: &mut Builder, ty: Type) -> Reg {
    let saved = Scratch::new(b, Type::I16);
    saved.run(b, FNSTCW);
    let control = saved.read(b, Type::I16);
    let control = b.binary_imm(G_OR, control, TOWARD_ZERO);
    Scratch::holding(b, control).run(b, FLDCW);
    let result = pop(b, ty);
    saved.run(b, FLDCW);
    result
}

fn compare(b: &mut Builder, inst: Inst) -> Custom {
    let Operand::FloatPredicate(predicate) = b.func.operand(inst, 1) else { return Custom::Declined };
    let Some((test, swaps)) = FlagTest::of_floats(predicate) else {
        return Custom::Value(b.int(Type::I1, (predicate == FloatPredicate::True).into()));
    };
    for index in if swaps { [2, 3] } else { [3, 2] } {
        push(b, b.func.reg(inst, index));
    }
    b.inst(if b.func.opcode(inst) == G_FCMP { FUCOMIP } else { FCOMIP }, &[], operands![1, 0]);
    let holds = truth_value(b, test);
    b.inst(FSTPr, &[], operands![0]);
    Custom::Value(holds)
}
