//! The intrinsics of MMX, without its registers.

use gisel_mir::{Builder, Opcode, Operand, Reg, Type, operands};

use super::vector::Vectors;
use crate::op::*;
use crate::tables::Mmx;

pub fn lower(b: &mut Builder, opcode: Opcode, way: Mmx, result: Type, arguments: &[Operand]) -> Reg {
    let mut v = Vectors::new(b, Type::I64.with_lanes(2));
    let mut in_vector = |argument: &Operand| match argument.as_reg() {
        Some(reg) if v.b.ty(reg) == Type::I64 => v.op(MOVQ_IN, operands![reg]).into(),
        _ => *argument,
    };
    let inputs: Vec<Operand> = arguments.iter().map(&mut in_vector).collect();
    let value = match way {
        Mmx::Plain if result != Type::I64 => return v.b.value(opcode, result, &inputs),
        Mmx::Plain => v.op(opcode, &inputs),
        Mmx::Upper => {
            let whole = v.op(opcode, &inputs);
            v.binary(PUNPCKHQDQ, whole, whole)
        }
        Mmx::Joined => {
            let both = v.op(PUNPCKLQDQ, &inputs);
            v.binary(opcode, both, both)
        }
        Mmx::Window => {
            let both = v.op(PUNPCKLQDQ, &[inputs[1], inputs[0]]);
            v.op(opcode, &[both.into(), inputs[2]])
        }
        Mmx::Doubled => {
            let twice = v.op(PUNPCKLQDQ, &[inputs[0]; 2]);
            v.op(opcode, &[twice.into(), inputs[1]])
        }
        Mmx::Count => {
            let count = v.op(MOVD, &inputs[1..]);
            v.op(opcode, &[inputs[0], count.into()])
        }
        Mmx::TwoFloats => {
            let low = v.op(MOVQ, &inputs);
            v.op(opcode, operands![low])
        }
        Mmx::Merged => {
            let low = v.op(opcode, &inputs[1..]);
            return v.b.value(MOVSD, result, &[inputs[0], low.into()]);
        }
    };
    v.b.value(MOVQ_OUT, Type::I64, operands![value])
}
