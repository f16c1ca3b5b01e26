//! Comparisons, selects and accesses under a mask of bits.
//!
//! The legalizer carries a `<N x i1>` as a vector. Where that vector was made from bits, its users take the bits, and
//! the vector is left unused.

use gisel_mir::{
    Builder, FloatPredicate, Function, Inst, IntPredicate, Opcode, Operand, Reg, Type, low_mask, operands,
};

use super::{Family, by_lane, member};
use crate::address::Address;
use crate::feature;
use crate::machine::{Control, PASSING_MASK};
use crate::op::*;

const MOVES: Family = [
    [VMOVDQU8Z128k, VMOVDQU8Z256k, VMOVDQU8Zk],
    [VMOVDQU16Z128k, VMOVDQU16Z256k, VMOVDQU16Zk],
    [VMOVDQU32Z128k, VMOVDQU32Z256k, VMOVDQU32Zk],
    [VMOVDQU64Z128k, VMOVDQU64Z256k, VMOVDQU64Zk],
];
const LOADS: Family = [
    [VMOVDQU8Z128mk, VMOVDQU8Z256mk, VMOVDQU8Zmk],
    [VMOVDQU16Z128mk, VMOVDQU16Z256mk, VMOVDQU16Zmk],
    [VMOVDQU32Z128mk, VMOVDQU32Z256mk, VMOVDQU32Zmk],
    [VMOVDQU64Z128mk, VMOVDQU64Z256mk, VMOVDQU64Zmk],
];
const STORES: Family = [
    [VMOVDQU8_STOREZ128k, VMOVDQU8_STOREZ256k, VMOVDQU8_STOREZk],
    [VMOVDQU16_STOREZ128k, VMOVDQU16_STOREZ256k, VMOVDQU16_STOREZk],
    [VMOVDQU32_STOREZ128k, VMOVDQU32_STOREZ256k, VMOVDQU32_STOREZk],
    [VMOVDQU64_STOREZ128k, VMOVDQU64_STOREZ256k, VMOVDQU64_STOREZk],
];
const EXPANDING_LOADS: Family = [
    [VPEXPANDBZ128mk, VPEXPANDBZ256mk, VPEXPANDBZmk],
    [VPEXPANDWZ128mk, VPEXPANDWZ256mk, VPEXPANDWZmk],
    [VPEXPANDDZ128mk, VPEXPANDDZ256mk, VPEXPANDDZmk],
    [VPEXPANDQZ128mk, VPEXPANDQZ256mk, VPEXPANDQZmk],
];
const COMPRESSING_STORES: Family = [
    [VPCOMPRESSB_STOREZ128k, VPCOMPRESSB_STOREZ256k, VPCOMPRESSB_STOREZk],
    [VPCOMPRESSW_STOREZ128k, VPCOMPRESSW_STOREZ256k, VPCOMPRESSW_STOREZk],
    [VPCOMPRESSD_STOREZ128k, VPCOMPRESSD_STOREZ256k, VPCOMPRESSD_STOREZk],
    [VPCOMPRESSQ_STOREZ128k, VPCOMPRESSQ_STOREZ256k, VPCOMPRESSQ_STOREZk],
];

/// Whether instructions on `ty` take a mask of bits.
pub fn are_taken_by(func: &Function, ty: Type) -> bool {
    let has = |feature| func.features & feature != 0;
    let has_size = match ty.bits() {
        128 | 256 => has(feature::AVX512VL),
        512 => has(feature::ZMM),
        _ => false,
    };
    let has_lanes = match ty.lane_bits() {
        8 | 16 => has(feature::AVX512BW) && ty.is_int(),
        bits => matches!(bits, 32 | 64),
    };
    has_size && has_lanes && ty.is_vector()
}

fn masked() -> i64 {
    Control::default().with_mask(PASSING_MASK).0.into()
}

fn blend(b: &mut Builder, bits: Reg, if_set: Reg, if_clear: Reg) -> Reg {
    let ty = b.ty(if_set);
    b.value(member(&MOVES, ty), ty, operands![if_clear, if_set, bits, masked()])
}

/// The vector with ones in each lane whose bit is set.
pub fn from_bits(b: &mut Builder, ty: Type, bits: Reg) -> Reg {
    let (ones, zeros) = (b.int(ty, -1), b.int(ty, 0));
    blend(b, bits, ones, zeros)
}

/// The bits that [`from_bits`] made `mask` from.
pub fn origin(func: &Function, mask: Reg) -> Option<Reg> {
    let ty = Some(func.ty(mask)).filter(|&ty| are_taken_by(func, ty))?;
    let [_, if_clear, if_set, bits] = func.regs(func.def_with(mask, member(&MOVES, ty))?);
    let is_plain = func.bits_of(if_clear) == Some(0) && func.bits_of(if_set) == Some(low_mask(ty.lane_bits()));
    is_plain.then_some(bits)
}

/// `mask` has 512 bits, or an origin.
pub fn to_bits(b: &mut Builder, mask: Reg) -> Option<Reg> {
    let ty = b.ty(mask);
    if let Some(bits) = origin(b.func, mask) {
        return Some(bits);
    }
    let test = by_lane(ty, [VPTESTMBZ, VPTESTMWZ, VPTESTMDZ, VPTESTMQZ]);
    (ty.bits() == 512 && are_taken_by(b.func, ty)).then(|| b.value(test, Type::I64, operands![mask, mask]))
}

pub fn select(b: &mut Builder, inst: Inst) -> Option<Reg> {
    let [_, mask, if_true, if_false] = b.func.regs(inst);
    let bits = to_bits(b, mask)?;
    Some(blend(b, bits, if_true, if_false))
}

pub fn compare(b: &mut Builder, inst: Inst) -> Option<Reg> {
    let (lhs, rhs) = (b.func.reg(inst, 2), b.func.reg(inst, 3));
    let ty = b.ty(lhs);
    let (opcode, test) = match b.func.operand(inst, 1) {
        Operand::IntPredicate(predicate) if predicate.is_signed() => {
            (by_lane(ty, [VPCMPBZ, VPCMPWZ, VPCMPDZ, VPCMPQZ]), integer_test(predicate))
        }
        Operand::IntPredicate(predicate) => {
            (by_lane(ty, [VPCMPUBZ, VPCMPUWZ, VPCMPUDZ, VPCMPUQZ]), integer_test(predicate))
        }
        Operand::FloatPredicate(predicate) => {
            (if ty.lane_bits() == 32 { VCMPPSZ } else { VCMPPDZ }, quiet_float_test(predicate))
        }
        _ => return None,
    };
    let bits = b.value(opcode, Type::I64, operands![lhs, rhs, test]);
    Some(from_bits(b, ty.as_int(), bits))
}

fn integer_test(predicate: IntPredicate) -> i64 {
    use IntPredicate::*;
    match predicate {
        Eq => 0,
        Slt | Ult => 1,
        Sle | Ule => 2,
        Ne => 4,
        Sge | Uge => 5,
        Sgt | Ugt => 6,
    }
}

fn quiet_float_test(predicate: FloatPredicate) -> i64 {
    use FloatPredicate::*;
    match predicate {
        Oeq => 0x00,
        Uno => 0x03,
        Une => 0x04,
        Ord => 0x07,
        Ueq => 0x08,
        False => 0x0B,
        One => 0x0C,
        True => 0x0F,
        Olt => 0x11,
        Ole => 0x12,
        Uge => 0x15,
        Ugt => 0x16,
        Ult => 0x19,
        Ule => 0x1A,
        Oge => 0x1D,
        Ogt => 0x1E,
    }
}

/// A masked load that merges with `value`, or a masked store of it. Gives what is loaded, or else `value`.
pub fn access(b: &mut Builder, opcode: Opcode, value: Reg, pointer: Reg, bits: Reg) -> Option<Reg> {
    let ty = b.ty(value);
    let can_pack = ty.lane_bits() >= 32 || b.func.features & feature::AVX512VBMI2 != 0;
    let (family, loads) = match opcode {
        G_MASKED_LOAD => (&LOADS, true),
        G_MASKED_STORE => (&STORES, false),
        G_MASKED_EXPAND_LOAD if can_pack => (&EXPANDING_LOADS, true),
        G_MASKED_COMPRESS_STORE if can_pack => (&COMPRESSING_STORES, false),
        _ => return None,
    };
    let [base, index, layout] = Address::of_pointer(b.func, pointer).operands();
    if loads {
        return Some(b.value(member(family, ty), ty, operands![value, base, index, layout, bits, masked()]));
    }
    b.inst(member(family, ty), &[], operands![base, index, layout, value, bits, masked()]);
    Some(value)
}
