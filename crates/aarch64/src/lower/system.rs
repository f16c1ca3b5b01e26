//! Frames, counters and the rounding mode.

use gisel_mir::{Align, Builder, MemAccess, Reg, Type, operands};

use crate::op::*;
use crate::reg::X29;

/// The number of `cntvct_el0`.
const VIRTUAL_COUNTER: i64 = 0x5F02;
/// Where `fpcr` has the two bits of the rounding mode. They count one less than `FLT_ROUNDS`.
const ROUNDING_POSITION: i64 = 22;

fn load_pointer(b: &mut Builder, address: Reg) -> Reg {
    b.load(Type::PTR, address, MemAccess::new(Type::PTR, Align::of(8)))
}

pub fn frame_address(b: &mut Builder, depth: i64) -> Reg {
    b.func.frame.needs_frame_pointer = true;
    let own = b.value(MOVX, Type::PTR, operands![X29]);
    (0..depth).fold(own, |frame, _| load_pointer(b, frame))
}

pub fn return_address(b: &mut Builder, depth: i64) -> Reg {
    let frame = frame_address(b, depth);
    let address = b.offset(frame, 8);
    let signed = load_pointer(b, address);
    b.value(STRIP_SIGNATURE, Type::PTR, operands![signed])
}

pub fn read_counter(b: &mut Builder) -> Reg {
    b.value(MRS, Type::I64, operands![VIRTUAL_COUNTER])
}

pub fn rounding_mode(b: &mut Builder) -> Reg {
    let control = b.value(GET_FPCR, Type::I64, &[]);
    let field = b.binary_imm(G_LSHR, control, ROUNDING_POSITION);
    let field = b.resize(G_ZEXT, Type::I32, field);
    let mode = b.binary_imm(G_ADD, field, 1);
    b.binary_imm(G_AND, mode, 3)
}

pub fn set_rounding_mode(b: &mut Builder, mode: Reg) {
    let field = b.binary_imm(G_ADD, mode, -1);
    let field = b.binary_imm(G_AND, field, 3);
    let field = b.resize(G_ZEXT, Type::I64, field);
    let placed = b.binary_imm(G_SHL, field, ROUNDING_POSITION);
    let control = b.value(GET_FPCR, Type::I64, &[]);
    let others = b.binary_imm(G_AND, control, !(3 << ROUNDING_POSITION));
    let control = b.or(others, placed);
    b.inst(SET_FPCR, &[], operands![control]);
}
