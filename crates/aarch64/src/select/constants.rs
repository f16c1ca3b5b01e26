//! Puts far addresses, floats and vectors in registers. Nothing here touches the flags.

use gisel_codegen::select::Selector;
use gisel_mir::{Anchor, Opcode, Operand, Reg, Type, low_mask, operands};

use super::hints::can_name;
use crate::machine::immediates::{byte_mask, float_field, moves};
use crate::memory::modifier;
use crate::op::*;
use crate::tables::family;

pub fn materialize(s: &mut Selector, constant: Reg) -> bool {
    let (ty, destination) = (s.func.ty(constant), s.destination);
    if let Some((anchor, offset)) = s.func.address_of(constant) {
        far_address(s, anchor, offset);
        return true;
    }
    let repeated = s.func.bits_of(constant).and_then(|bits| in_every_lane(s, ty, bits));
    let (opcode, inputs) =
        repeated.unwrap_or_else(|| (LOAD_POOL, vec![s.address_of(constant), i64::from(ty.bytes().ilog2()).into()]));
    s.builder().inst(opcode, &[destination], &inputs);
    true
}

/// A way to fill each lane with `bits` that needs no memory.
fn in_every_lane(s: &Selector, ty: Type, bits: u128) -> Option<(Opcode, Vec<Operand>)> {
    let make = |opcode, values: &[i64]| Some((opcode, values.iter().map(|&value| Operand::Imm(value)).collect()));
    let (lane, has_neon) = (ty.lane_bits(), s.has(crate::feature::NEON));
    if lane == 128 {
        return make(MOVI_2D, &[0]).filter(|_| bits == 0 && has_neon);
    }
    let (bits, log) = (bits as u64, lane.ilog2() as usize - 3);
    if let Some(field) =
        ty.float_format().filter(|_| ty.is_float() && lane > 16).and_then(|format| float_field(bits, format))
    {
        return make(
            if ty.is_vector() { [FMOVi_4S, FMOVi_2D][log - 2] } else { family::FMOV_IMMEDIATE[log - 1] },
            &[field.into()],
        );
    }
    let whole = bits * (u64::MAX / low_mask(lane) as u64);
    if has_neon && byte_mask(whole).is_some() {
        return make(MOVI_2D, &[whole as i64]);
    }
    for (size, forms) in [(8, [MOVI_16B; 2]), (16, [MOVI_8H, MVNI_8H]), (32, [MOVI_4S, MVNI_4S])] {
        for (form, value) in
            forms.into_iter().zip([whole, !whole]).filter(|_| has_neon && whole.rotate_left(size) == whole)
        {
            let value = value & low_mask(size) as u64;
            let shift = value.trailing_zeros() / 8 * 8 % size;
            if value >> shift < 256 {
                return make(form, &[(value >> shift) as i64, shift.into()][..if size == 8 { 1 } else { 2 }]);
            }
        }
    }
    make(SPLATi, &[bits as i64, log as i64, ty.is_vector().into()]).filter(|_| moves(bits).len() <= 2)
}

fn far_address(s: &mut Selector, anchor: Anchor, offset: i32) {
    let (destination, constant) = (s.destination, s.func.const_address(anchor, 0));
    let is_near = can_name(s, constant, 0);
    let mut b = s.builder();
    let start = if offset == 0 { destination } else { b.func.new_reg(Type::PTR) };
    match is_near {
        true => b.inst(ADDRESS, &[start], &[Operand::address(anchor, 0)]),
        false => b.inst(LOAD_TABLE, &[start], &[Operand::Address { modifier: modifier::TABLE, anchor, offset: 0 }]),
    };
    if offset != 0 {
        let offset = b.int(Type::I64, offset.into());
        b.inst(G_PTR_ADD, &[destination], operands![start, offset]);
    }
}
