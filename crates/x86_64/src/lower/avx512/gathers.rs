//! Gathers and scatters.

use gisel_mir::{Builder, Opcode, Reg, Type, operands};

use super::masks;
use crate::address::Address;
use crate::lower::vector::Vectors;
use crate::op::*;
use crate::tables::Encoding;

/// Each lane's address is `base + index * scale`.
pub fn addresses(b: &Builder, base: Reg, indices: Reg, scale: i64) -> Address {
    Address { index: indices, shift: scale.ilog2() as u8, ..Address::of_pointer(b.func, base) }
}

/// `mask` has a bit for each lane, or under AVX2 a lane whose sign counts.
pub fn gather(b: &mut Builder, opcode: Opcode, at: Address, others: Reg, mask: Reg) -> Reg {
    let mask = if Encoding::of(opcode).is_evex() { masks::in_register(b, mask) } else { mask };
    let [base, indices, layout] = at.operands();
    let types = [b.ty(others), b.ty(mask)];
    b.values(opcode, types, operands![base, indices, layout, others, mask])[0]
}

pub fn scatter(b: &mut Builder, opcode: Opcode, at: Address, values: Reg, mask: Reg) {
    let mask = masks::in_register(b, mask);
    let [base, indices, layout] = at.operands();
    b.value(opcode, Type::MASK, operands![base, indices, layout, values, mask]);
}

/// A generic gather that merges with `value`, or a scatter of it, through a vector of pointers.
pub fn through_pointers(b: &mut Builder, opcode: Opcode, value: Reg, pointers: Reg, bits: Reg) -> Option<Reg> {
    let (ty, pointer_type) = (b.ty(value), b.ty(pointers));
    let is_in_register = masks::are_taken_by(b.func, pointer_type.as_int());
    if ty.lane_bits() < 32 || !is_in_register || pointer_type.address_space() != Some(0) {
        return None;
    }
    let loads = opcode == G_MASKED_GATHER;
    let forms = if loads { [VPGATHERQDZ128, VPGATHERQQZ128] } else { [VPSCATTERQDZ128, VPSCATTERQQZ128] };
    let opcode = Vectors::new(b, pointer_type).sized(forms[usize::from(ty.lane_bits() == 64)]);
    let at = Address { index: pointers, ..Address::at(Reg::NONE) };
    if loads {
        return Some(gather(b, opcode, at, value, bits));
    }
    scatter(b, opcode, at, value, bits);
    Some(value)
}
