//! Comparisons, selects and accesses under a mask of bits.
//!
//! The legalizer carries a `<N x i1>` as a vector. Where that vector was made from bits, its users take the bits, and
//! the vector is left unused. The bits are an integer, and `select/masks.rs` takes out the moves to and from it.

use gisel_mir::{
    Builder, FloatPredicate, Function, Inst, IntPredicate, Opcode, Operand, Reg, Type, low_mask, operands,
};

use super::gathers;
use crate::address::Address;
use crate::feature;
use crate::lower::vector::Vectors;
use crate::machine::Control;
use crate::op::*;
use crate::tables::{wide_form, widest_form};

// These have an opcode for each width of lane.
const BLENDS: [Opcode; 4] = [VPBLENDMBZ128k, VPBLENDMWZ128k, VPBLENDMDZ128k, VPBLENDMQZ128k];
const MOVES: [Opcode; 4] = [VMOVDQU8Z128k, VMOVDQU16Z128k, VMOVDQU32Z128k, VMOVDQU64Z128k];
const LOADS: [Opcode; 4] = [VMOVDQU8Z128mk, VMOVDQU16Z128mk, VMOVDQU32Z128mk, VMOVDQU64Z128mk];
const STORES: [Opcode; 4] = [VMOVDQU8_STOREZ128k, VMOVDQU16_STOREZ128k, VMOVDQU32_STOREZ128k, VMOVDQU64_STOREZ128k];
const EXPANDING_LOADS: [Opcode; 4] = [VPEXPANDBZ128mk, VPEXPANDWZ128mk, VPEXPANDDZ128mk, VPEXPANDQZ128mk];
const COMPRESSING_STORES: [Opcode; 4] =
    [VPCOMPRESSB_STOREZ128k, VPCOMPRESSW_STOREZ128k, VPCOMPRESSD_STOREZ128k, VPCOMPRESSQ_STOREZ128k];
const TO_LANES: [Opcode; 4] = [VPMOVM2BZ128, VPMOVM2WZ128, VPMOVM2DZ128, VPMOVM2QZ128];
const SIGNS: [Opcode; 4] = [VPMOVB2MZ128, VPMOVW2MZ128, VPMOVD2MZ128, VPMOVQ2MZ128];
const SIGNED_COMPARES: [Opcode; 4] = [VPCMPBZ128, VPCMPWZ128, VPCMPDZ128, VPCMPQZ128];
const UNSIGNED_COMPARES: [Opcode; 4] = [VPCMPUBZ128, VPCMPUWZ128, VPCMPUDZ128, VPCMPUQZ128];
const ANY_BIT: [Opcode; 4] = [VPTESTMBZ128, VPTESTMWZ128, VPTESTMDZ128, VPTESTMQZ128];
const NO_BIT: [Opcode; 4] = [VPTESTNMBZ128, VPTESTNMWZ128, VPTESTNMDZ128, VPTESTNMQZ128];

fn is_among(opcode: Opcode, family: [Opcode; 4]) -> bool {
    family.into_iter().any(|member| [member, wide_form(member), widest_form(member)].contains(&opcode))
}

/// Whether the instruction takes the other lanes, the chosen lanes, a mask and a control, and only moves lanes.
pub fn is_blend(opcode: Opcode) -> bool {
    is_among(opcode, BLENDS) || is_among(opcode, MOVES)
}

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

/// Picks the form for masks of 16 bits or of 64. Only instructions on bytes and words have more than 16 lanes.
pub fn for_mask_width<T>(func: &Function, [short, long]: [T; 2]) -> T {
    if func.features & feature::AVX512BW != 0 { long } else { short }
}

/// The moves into a mask register and out of one.
pub fn mask_moves(func: &Function) -> [Opcode; 2] {
    for_mask_width(func, [[KMOVW_IN, KMOVW_OUT], [KMOVQ_IN, KMOVQ_OUT]])
}

/// `mask` is an integer or a vector of `i1`.
pub fn in_register(b: &mut Builder, mask: Reg) -> Reg {
    let integer = b.cast(G_BITCAST, Type::int(b.ty(mask).bits()), mask);
    let bits = b.resize(G_ANYEXT, Type::I64, integer);
    b.value(mask_moves(b.func)[0], Type::MASK, operands![bits])
}

pub fn bits_in(b: &mut Builder, mask: Reg) -> Reg {
    b.value(mask_moves(b.func)[1], Type::I64, operands![mask])
}

/// Builds an instruction that gives a bit for each lane, and clears the other bits.
fn tested(v: &mut Vectors, opcode: Opcode, inputs: &[Operand]) -> Reg {
    let mask = v.b.value(v.sized(opcode), Type::MASK, inputs);
    let bits = bits_in(v.b, mask);
    match v.ty.lanes() {
        64 => bits,
        lanes => v.b.value(G_ASSERT_ZEXT, Type::I64, operands![bits, i64::from(lanes)]),
    }
}

/// The tied input and the control with which the lanes that are masked off become those of `others`.
pub fn merging(b: &mut Builder, others: Reg) -> (Reg, Control) {
    match b.func.bits_of(others) {
        Some(0) => (b.func.undef(b.ty(others)), Control::MASKED.zeroing()),
        _ if b.func.is_undef(others) => (others, Control::MASKED.zeroing()),
        _ => (others, Control::MASKED),
    }
}

fn blend(v: &mut Vectors, bits: Reg, if_set: Reg, if_clear: Reg) -> Reg {
    let (mask, (others, control)) = (in_register(v.b, bits), merging(v.b, if_clear));
    v.op(v.by_lane(if control.zeroes() { MOVES } else { BLENDS }), operands![others, if_set, mask, control])
}

fn has_sign_moves(v: &Vectors) -> bool {
    v.ty.lane_bits() < 32 || v.has(feature::AVX512DQ)
}

/// The vector with ones in each lane whose bit is set.
pub fn from_bits(v: &mut Vectors, bits: Reg) -> Reg {
    if has_sign_moves(v) {
        let mask = in_register(v.b, bits);
        return v.op(v.by_lane(TO_LANES), operands![mask]);
    }
    let (ones, zeros) = (v.b.int(v.ty, -1), v.b.int(v.ty, 0));
    blend(v, bits, ones, zeros)
}

/// The bits that [`from_bits`] made `mask` from, or those of the comparison that gave it.
pub fn origin(v: &mut Vectors, mask: Reg) -> Option<Reg> {
    let func = &*v.b.func;
    let def = func.def(mask).filter(|_| are_taken_by(func, v.ty))?;
    let is = |opcode| func.opcode(def) == v.sized(opcode);
    let bits_of = |mask| func.def_with(mask, mask_moves(func)[0]).map(|moved| func.reg(moved, 1));
    if is(v.by_lane(TO_LANES)) {
        return bits_of(func.reg(def, 1));
    }
    if is(v.by_lane(MOVES)) {
        let clears = Control(func.imm(def, 4) as u8).zeroes();
        let is_plain = clears && func.bits_of(func.reg(def, 2)) == Some(low_mask(v.ty.lane_bits()));
        return bits_of(func.reg(def, 3)).filter(|_| is_plain);
    }
    let (opcode, test) = match v.ty.lane_bits() {
        _ if v.ty.bits() == 512 => return None,
        _ if is(v.by_lane([PCMPEQB, PCMPEQW, PCMPEQD, PCMPEQQ])) => {
            (v.by_lane(SIGNED_COMPARES), integer_test(IntPredicate::Eq))
        }
        _ if is(v.by_lane([PCMPGTB, PCMPGTW, PCMPGTD, PCMPGTQ])) => {
            (v.by_lane(SIGNED_COMPARES), integer_test(IntPredicate::Sgt))
        }
        32 if is(CMPPS) && !func.strict_floats => (VCMPPSZ128, func.imm(def, 3)),
        64 if is(CMPPD) && !func.strict_floats => (VCMPPDZ128, func.imm(def, 3)),
        _ => return None,
    };
    let [_, lhs, rhs] = func.regs(def);
    Some(tested(v, opcode, operands![lhs, rhs, test]))
}

/// `mask` has 512 bits, or an origin.
pub fn to_bits(v: &mut Vectors, mask: Reg) -> Option<Reg> {
    let has_no_other_way = v.ty.bits() == 512 && are_taken_by(v.b.func, v.ty);
    origin(v, mask).or_else(|| has_no_other_way.then(|| tested(v, v.by_lane(ANY_BIT), operands![mask, mask])))
}

pub fn select(v: &mut Vectors, inst: Inst) -> Option<Reg> {
    let [_, mask, if_true, if_false] = v.b.func.regs(inst);
    let bits = to_bits(&mut v.of(v.ty.as_int()), mask)?;
    Some(blend(v, bits, if_true, if_false))
}

/// Leaves to AVX2 what that does in one instruction, of which [`origin`] can still make bits.
pub fn compare(v: &mut Vectors, inst: Inst) -> Option<Reg> {
    use IntPredicate::*;
    let (lhs, rhs) = (v.b.func.reg(inst, 2), v.b.func.reg(inst, 3));
    let mut v = v.of(if v.ty.is_pointer() { v.ty.as_int() } else { v.ty });
    let is_short = v.ty.bits() < 512;
    let bits = match v.b.func.operand(inst, 1) {
        _ if !are_taken_by(v.b.func, v.ty) => return None,
        Operand::IntPredicate(Eq | Sgt | Slt) | Operand::FloatPredicate(_) if is_short => return None,
        Operand::IntPredicate(Slt) if v.b.func.bits_of(rhs) == Some(0) && has_sign_moves(&v) => {
            let opcode = v.by_lane(SIGNS);
            tested(&mut v, opcode, operands![lhs])
        }
        Operand::IntPredicate(predicate @ (Eq | Ne)) if v.b.func.bits_of(rhs) == Some(0) => {
            let [first, second] = common_bits(v.b.func, lhs);
            let opcode = v.by_lane(if predicate == Ne { ANY_BIT } else { NO_BIT });
            tested(&mut v, opcode, operands![first, second])
        }
        Operand::IntPredicate(predicate) => {
            let opcode = v.by_lane(if predicate.is_signed() { SIGNED_COMPARES } else { UNSIGNED_COMPARES });
            tested(&mut v, opcode, operands![lhs, rhs, integer_test(predicate)])
        }
        Operand::FloatPredicate(predicate) => {
            let opcode = if v.ty.lane_bits() == 32 { VCMPPSZ128 } else { VCMPPDZ128 };
            tested(&mut v, opcode, operands![lhs, rhs, quiet_float_test(predicate)])
        }
        _ => return None,
    };
    Some(from_bits(&mut v.of(v.ty.as_int()), bits))
}

/// Two values whose `and` is `value`.
fn common_bits(func: &Function, value: Reg) -> [Reg; 2] {
    let source = func.def_with(value, G_BITCAST).map_or(value, |cast| func.reg(cast, 1));
    let both = func.def_with(source, G_AND).filter(|_| func.ty(source).is_vector() && func.has_one_use(source));
    both.map_or([value; 2], |both| [func.reg(both, 1), func.reg(both, 2)])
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
pub fn access(v: &mut Vectors, opcode: Opcode, value: Reg, pointer: Reg, bits: Reg) -> Option<Reg> {
    let can_pack = v.ty.lane_bits() >= 32 || v.has(feature::AVX512VBMI2);
    let (family, loads) = match opcode {
        G_MASKED_GATHER | G_MASKED_SCATTER => return gathers::through_pointers(v.b, opcode, value, pointer, bits),
        G_MASKED_LOAD => (LOADS, true),
        G_MASKED_STORE => (STORES, false),
        G_MASKED_EXPAND_LOAD if can_pack => (EXPANDING_LOADS, true),
        G_MASKED_COMPRESS_STORE if can_pack => (COMPRESSING_STORES, false),
        _ => return None,
    };
    let (opcode, mask) = (v.by_lane(family), in_register(v.b, bits));
    let [base, index, layout] = Address::of_pointer(v.b.func, pointer).operands();
    if loads {
        let (others, control) = merging(v.b, value);
        return Some(v.op(opcode, operands![others, base, index, layout, mask, control]));
    }
    v.b.inst(v.sized(opcode), &[], operands![base, index, layout, value, mask, Control::MASKED]);
    Some(value)
}
