//! The operands of the opcodes that rules can name: those that work lane by lane and touch no memory.

use super::TypeKind;

/// What an operand is. Within one instruction, equal slots have the same type.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Slot {
    Value(TypeKind),
    /// A value of the instruction's second type.
    Other(TypeKind),
    Amount,
    Bool,
    /// An integer as wide as a pointer.
    Offset,
    Immediate,
    IntPredicate,
    FloatPredicate,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Signature {
    pub results: &'static [Slot],
    pub inputs: &'static [Slot],
    /// This input and the next may be exchanged. A compare's predicate is then swapped.
    pub commutes_at: Option<usize>,
    /// How the result's width compares with the input's, for a cast that changes it.
    pub resizes: Option<std::cmp::Ordering>,
}

impl Signature {
    pub fn of(opcode: &str) -> Option<Signature> {
        use Slot::*;
        use std::cmp::Ordering::{Greater, Less};
        const ANY: Slot = Value(TypeKind::Any);
        const INT: Slot = Value(TypeKind::Int);
        const FLOAT: Slot = Value(TypeKind::Float);
        const POINTER: Slot = Value(TypeKind::Pointer);
        const OTHER_INT: Slot = Other(TypeKind::Int);
        const OTHER_FLOAT: Slot = Other(TypeKind::Float);
        let plain = |results, inputs| Signature { results, inputs, commutes_at: None, resizes: None };
        let commuting = |at, results, inputs| Signature { commutes_at: Some(at), ..plain(results, inputs) };
        let cast = |order, results, inputs| Signature { resizes: Some(order), ..plain(results, inputs) };
        Some(match opcode.strip_prefix("G_")? {
            "ADD" | "MUL" | "AND" | "OR" | "XOR" | "UMULH" | "SMULH" | "SMIN" | "SMAX" | "UMIN" | "UMAX"
            | "UADDSAT" | "SADDSAT" | "ABDS" | "ABDU" => commuting(0, &[INT], &[INT, INT]),
            "SUB" | "USUBSAT" | "SSUBSAT" | "SDIV" | "UDIV" | "SREM" | "UREM" => plain(&[INT], &[INT, INT]),
            "SDIVREM" | "UDIVREM" => plain(&[INT, INT], &[INT, INT]),
            "SHL" | "LSHR" | "ASHR" | "ROTL" | "ROTR" | "USHLSAT" | "SSHLSAT" => plain(&[INT], &[INT, Amount]),
            "FSHL" | "FSHR" => plain(&[INT], &[INT, INT, Amount]),
            "UBFX" | "SBFX" => plain(&[INT], &[INT, Amount, Amount]),
            "UADDO" | "SADDO" | "UMULO" | "SMULO" => commuting(0, &[INT, Bool], &[INT, INT]),
            "USUBO" | "SSUBO" => plain(&[INT, Bool], &[INT, INT]),
            "UADDE" | "SADDE" | "USUBE" | "SSUBE" => plain(&[INT, Bool], &[INT, INT, Bool]),
            "ABS" | "BSWAP" | "BITREVERSE" => plain(&[INT], &[INT]),
            "FREEZE" => plain(&[ANY], &[ANY]),
            "CTLZ" | "CTTZ" | "CTLZ_ZERO_UNDEF" | "CTTZ_ZERO_UNDEF" | "CTPOP" => plain(&[INT], &[OTHER_INT]),
            "SCMP" | "UCMP" => plain(&[INT], &[OTHER_INT, OTHER_INT]),
            "TRUNC" => cast(Less, &[INT], &[OTHER_INT]),
            "ANYEXT" | "ZEXT" | "SEXT" => cast(Greater, &[INT], &[OTHER_INT]),
            "SEXT_INREG" => plain(&[INT], &[INT, Immediate]),
            "PTR_ADD" | "PTRMASK" => plain(&[POINTER], &[POINTER, Offset]),
            "PTRTOINT" => plain(&[INT], &[POINTER]),
            "INTTOPTR" => plain(&[POINTER], &[INT]),
            "ICMP" => commuting(1, &[Bool], &[IntPredicate, ANY, ANY]),
            "FCMP" => commuting(1, &[Bool], &[FloatPredicate, FLOAT, FLOAT]),
            "SELECT" => plain(&[ANY], &[Bool, ANY, ANY]),
            "FADD" | "FMUL" | "FMINNUM" | "FMAXNUM" | "FMINIMUM" | "FMAXIMUM" | "FMINIMUMNUM" | "FMAXIMUMNUM" => {
                commuting(0, &[FLOAT], &[FLOAT, FLOAT])
            }
            "FSUB" | "FDIV" | "FREM" => plain(&[FLOAT], &[FLOAT, FLOAT]),
            "FCOPYSIGN" => plain(&[FLOAT], &[FLOAT, OTHER_FLOAT]),
            "FMA" | "FMAD" | "FMULADD" => commuting(0, &[FLOAT], &[FLOAT, FLOAT, FLOAT]),
            "FNEG"
            | "FABS"
            | "FSQRT"
            | "FCANONICALIZE"
            | "FCEIL"
            | "FFLOOR"
            | "FRINT"
            | "FNEARBYINT"
            | "INTRINSIC_TRUNC"
            | "INTRINSIC_ROUND"
            | "INTRINSIC_ROUNDEVEN" => plain(&[FLOAT], &[FLOAT]),
            "FPEXT" => cast(Greater, &[FLOAT], &[OTHER_FLOAT]),
            "FPTRUNC" => cast(Less, &[FLOAT], &[OTHER_FLOAT]),
            "FPTOSI" | "FPTOUI" | "FPTOSI_SAT" | "FPTOUI_SAT" => plain(&[INT], &[FLOAT]),
            "SITOFP" | "UITOFP" => plain(&[FLOAT], &[INT]),
            _ => return None,
        })
    }
}
