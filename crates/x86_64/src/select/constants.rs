//! Puts floats, vectors and far addresses in registers. Nothing here touches the flags, so a constant may go between a
//! test and its reader.

use gisel_codegen::select::Selector;
use gisel_mir::{Anchor, Constant, Reg, Type, low_mask, operands};

use super::addresses::can_name;
use crate::address::{Address, modifier};
use crate::op::*;

pub fn materialize(s: &mut Selector, constant: Reg) -> bool {
    let (ty, destination) = (s.func.ty(constant), s.destination);
    match s.func.constant(constant) {
        Some(Constant::Address(anchor, offset)) => far_address(s, anchor, offset),
        Some(Constant::Bits(0)) => _ = s.builder().inst(ZEROS, &[destination], &[]),
        Some(Constant::Bits(bits))
            if bits == low_mask(ty.lane_bits()) && (ty.bits() <= 128 || s.has(crate::feature::AVX2)) =>
        {
            s.builder().inst(ONES, &[destination], operands![i64::from(ty.bytes())]);
        }
        _ => {
            let opcode = match ty.bytes() {
                4 => MOVSS_CONST,
                8 => MOVSD_CONST,
                9..=16 => MOVAPS_CONST,
                32 => VMOVAPS_CONSTY,
                64 => VMOVAPS_CONSTZ,
                _ => return false,
            };
            let address = Address::from_origin(s.address_of(constant));
            s.builder().inst(opcode, &[destination], &address.operands());
        }
    }
    true
}

fn far_address(s: &mut Selector, anchor: Anchor, offset: i32) {
    let (destination, start) = (s.destination, s.func.const_address(anchor, 0));
    if offset == 0 {
        s.builder().inst(MOV64const, &[destination], &Address::modified(modifier::GOT, anchor).operands());
        return;
    }
    let entry = s.func.new_reg(Type::PTR);
    match can_name(s, start, 0, Reg::NONE) {
        true => s.builder().inst(LEA64, &[entry], &Address::of(anchor, 0).operands()),
        false => s.builder().inst(MOV64const, &[entry], &Address::modified(modifier::GOT, anchor).operands()),
    };
    s.builder().inst(LEA64, &[destination], &Address { displacement: offset, ..Address::at(entry) }.operands());
}
