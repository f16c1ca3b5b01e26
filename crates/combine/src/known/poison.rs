//! Values that cannot be poison, `undef` or NaN.

use gisel_mir::op::*;
use gisel_mir::{Constant, Flags, Function, Inst, Props, Reg, low_mask};

const DEPTH: u8 = 4;

/// Whether `reg` is `undef`, or a constant with an undefined lane.
pub fn has_undef(func: &Function, reg: Reg) -> bool {
    match func.constant(reg) {
        Some(Constant::Lanes(list)) => func.lanes(list).iter().any(|&lane| func.is_undef(lane)),
        constant => constant == Some(Constant::Undef),
    }
}

/// Whether `inst`, without its flags, might turn defined inputs into poison or undefined bits.
pub fn can_make_poison(func: &Function, inst: Inst) -> bool {
    let is_below = |index, limit: u32| func.bits_of(func.reg(inst, index)).is_some_and(|bits| bits < limit.into());
    let ty = |index| func.ty(func.reg(inst, index));
    match func.opcode(inst) {
        G_ADD
        | G_SUB
        | G_MUL
        | G_AND
        | G_OR
        | G_XOR
        | G_UMULH
        | G_SMULH
        | G_SMIN
        | G_SMAX
        | G_UMIN
        | G_UMAX
        | G_ABS
        | G_UADDSAT
        | G_SADDSAT
        | G_USUBSAT
        | G_SSUBSAT
        | G_UADDO
        | G_SADDO
        | G_USUBO
        | G_SSUBO
        | G_UMULO
        | G_SMULO
        | G_ROTL
        | G_ROTR
        | G_FSHL
        | G_FSHR
        | G_BSWAP
        | G_BITREVERSE
        | G_CTLZ
        | G_CTTZ
        | G_CTPOP
        | G_TRUNC
        | G_ZEXT
        | G_SEXT
        | G_SEXT_INREG
        | G_PTR_ADD
        | G_PTRTOINT
        | G_INTTOPTR
        | G_BITCAST
        | G_ICMP
        | G_FCMP
        | G_SELECT
        | G_FNEG
        | G_FABS
        | G_BUILD_VECTOR
        | G_CONCAT_VECTORS
        | G_MERGE_VALUES
        | G_UNMERGE_VALUES
        | G_CONSTANT_FOLD_BARRIER
        | G_FADD
        | G_FSUB
        | G_FMUL
        | G_FDIV
        | G_FREM => false,
        // What could be poison in a division is undefined behaviour.
        G_UDIV | G_SDIV | G_UREM | G_SREM => false,
        G_SHL | G_LSHR | G_ASHR => !is_below(2, ty(0).lane_bits()),
        G_EXTRACT_VECTOR_ELT => !is_below(2, ty(1).lanes()),
        G_INSERT_VECTOR_ELT => !is_below(3, ty(1).lanes()),
        G_SHUFFLE_VECTOR => func.shuffle_mask(inst).iter().any(|&lane| lane < 0),
        _ => true,
    }
}

/// Whether `reg` is surely neither poison nor `undef`.
pub fn never_poison(func: &Function, reg: Reg) -> bool {
    is_defined(func, reg, DEPTH)
}

fn is_defined(func: &Function, reg: Reg, depth: u8) -> bool {
    match func.def(reg) {
        None => func.is_constant(reg) && !has_undef(func, reg),
        Some(inst) if func.opcode(inst) == G_FREEZE => true,
        Some(inst) => {
            depth > 0
                && func.flags(inst).is_empty()
                && func.inputs(inst).len() <= super::MOST_OPERANDS
                && !can_make_poison(func, inst)
                && func.uses(inst).all(|input| is_defined(func, input, depth - 1))
        }
    }
}

/// Whether `reg` is poison or else no NaN.
pub fn never_nan(func: &Function, reg: Reg) -> bool {
    if let (Some(bits), ty) = (func.bits_of(reg), func.ty(reg)) {
        let infinity = crate::matcher::Num::float(f64::INFINITY, ty).bits;
        return ty.lane_bits() != 80 && bits & low_mask(ty.lane_bits() - 1) <= infinity;
    }
    func.def(reg).is_some_and(|inst| {
        matches!(func.opcode(inst), G_SITOFP | G_UITOFP)
            || func.is(inst, Props::FLOAT_RESULT) && func.def_count(inst) == 1 && func.flags(inst).contains(Flags::NNAN)
    })
}
