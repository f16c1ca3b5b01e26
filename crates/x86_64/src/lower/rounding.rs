//! The rounding mode, which the x87 and SSE units each keep in two bits of a control register. They count nearest,
//! down, up and toward zero, where `FLT_ROUNDS` counts toward zero, nearest, up and down.

use gisel_mir::{Builder, Reg, Type};

use super::scratch::{Scratch, stored_by};
use crate::op::*;

const X87_POSITION: i64 = 10;
const SSE_POSITION: i64 = 13;

/// The entry of `table` at `index`, where both are of two bits.
fn look_up(b: &mut Builder, table: [i64; 4], index: Reg) -> Reg {
    let packed = b.int(Type::I32, table.iter().rev().fold(0, |packed, entry| packed << 2 | entry));
    let index = b.binary_imm(G_AND, index, 3);
    let position = b.binary_imm(G_SHL, index, 1);
    let entry = b.binary(G_LSHR, packed, position);
    b.binary_imm(G_AND, entry, 3)
}

pub fn get(b: &mut Builder) -> Reg {
    let control = stored_by(b, FNSTCW, Type::I16);
    let control = b.resize(G_ZEXT, Type::I32, control);
    let field = b.binary_imm(G_LSHR, control, X87_POSITION);
    look_up(b, [1, 3, 2, 0], field)
}

pub fn set(b: &mut Builder, mode: Reg) {
    let field = look_up(b, [3, 0, 2, 1], mode);
    let units = [(Type::I16, X87_POSITION, FNSTCW, FLDCW), (Type::I32, SSE_POSITION, STMXCSR, LDMXCSR)];
    for (ty, position, save, restore) in units {
        let control = stored_by(b, save, ty);
        let others = b.binary_imm(G_AND, control, !(3 << position));
        let field = b.resize(G_ZEXT, ty, field);
        let placed = b.binary_imm(G_SHL, field, position);
        let control = b.or(others, placed);
        Scratch::holding(b, control).run(b, restore);
    }
}
