//! Puts constants in registers. Nothing here touches the flags, so a constant may go between a test and its reader.

use gisel_codegen::select::Selector;
use gisel_mir::{Anchor, Bank, Constant, Reg, Type, low_mask, operands};

use super::addresses::is_direct;
use crate::address::{Address, modifier};
use crate::op::*;

pub fn materialize(s: &mut Selector, constant: Reg) -> bool {
    let (ty, destination) = (s.func.ty(constant), s.destination);
    match s.func.constant(constant) {
        Some(Constant::Address(anchor, offset)) => address(s, anchor, offset),
        Some(Constant::Bits(bits)) if ty.bank() == Bank::General => {
            let (value, signed) = (bits as i64, i32::try_from(bits as i64).is_ok());
            let opcode = if bits >> 32 == 0 {
                MOV32ri
            } else if signed {
                MOV64ri
            } else {
                MOVABS
            };
            s.builder().inst(opcode, &[destination], operands![value]);
        }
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
                _ => return false,
            };
            let address = Address::from_origin(s.address_of(constant));
            s.builder().inst(opcode, &[destination], &address.operands());
        }
    }
    true
}

fn address(s: &mut Selector, anchor: Anchor, offset: i32) {
    let destination = s.destination;
    let (opcode, address) = if is_direct(s, anchor, offset) {
        (LEA64, Address::of(anchor, offset))
    } else if offset == 0 {
        (MOV64const, Address::modified(modifier::GOT, anchor))
    } else {
        let start = s.func.new_reg(Type::PTR);
        s.destination = start;
        self::address(s, anchor, 0);
        (LEA64, Address { displacement: offset, ..Address::at(start) })
    };
    s.builder().inst(opcode, &[destination], &address.operands());
}
