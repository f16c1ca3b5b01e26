//! Extensions and truncations of scalars. Only these know which bits of a promoted integer count.

use gisel_mir::op::*;
use gisel_mir::{Opcode, Type, low_mask, operands};

use crate::layout::{LIMB_BITS, Layout};
use crate::{Val, Values};

pub(super) fn rewrite<'a>(opcode: Opcode, src: Val<'a>, ty: Type) -> Val<'a> {
    let (cx, from) = (src.cx, src.lane_bits());
    let (part, count) = cx.layout(ty).parts(ty);
    if opcode == G_TRUNC {
        return cx.assemble(ty, &(0..count).map(|index| src.part(index).low(part.bits())).collect::<Values>());
    }
    let mut parts = src.parts();
    let last = parts.len() - 1;
    let (top, top_bits) = (parts[last], from - last as u32 * LIMB_BITS);
    let work = part.bits().max(32);
    parts[last] = if src.layout() == Layout::Register && cx.is_register(ty) {
        extend_register(opcode, src, work)
    } else if top_bits == top.lane_bits() {
        top.resize(opcode, part.bits())
    } else {
        extend_in_register(opcode, top.low(work), top_bits)
    }
    .low(part.bits());
    if parts.len() < count as usize {
        let fill = match opcode {
            G_SEXT => parts[last].sign(),
            _ => cx.int(part, 0),
        };
        parts.resize(count as usize, fill);
    }
    cx.assemble(ty, &parts)
}

/// An extension between register types that the target lacks. The result has at least `bits` bits.
fn extend_register(opcode: Opcode, src: Val, bits: u32) -> Val {
    let (cx, from) = (src.cx, src.ty());
    let handles = |bits| cx.env.legality.is_legal(opcode, Type::int(bits), from);
    if handles(bits) {
        src.resize(opcode, bits)
    } else if bits == 64 && opcode == G_ZEXT && from.bits() < 32 {
        src.unsigned(32).unsigned(64)
    } else {
        extend_in_register(opcode, src.low(bits), from.bits())
    }
}

/// Extends the low `bits` bits of `value` over the rest.
fn extend_in_register(opcode: Opcode, value: Val, bits: u32) -> Val {
    match opcode {
        G_ZEXT => value & value.cx.bits(value.ty(), low_mask(bits)),
        G_SEXT => value.cx.value(G_SEXT_INREG, value.ty(), operands![value, i64::from(bits)]),
        _ => value,
    }
}
