//! What the functions of libgcc and the C library are assumed to compute, by their names.

use gisel_mir::op::*;
use gisel_mir::semantics::Operation;
use gisel_mir::{FloatPredicate, IntPredicate, Opcode, Type};

pub struct Routine {
    pub operation: Operation,
    /// For a compare of floats: its predicate holds exactly if the `int` that is returned compares so with zero.
    pub compare: Option<(FloatPredicate, IntPredicate)>,
}

const MODES: [(&str, Type); 8] = [
    ("hf", Type::F16),
    ("sf", Type::F32),
    ("df", Type::F64),
    ("xf", Type::F80),
    ("tf", Type::F128),
    ("si", Type::I32),
    ("di", Type::I64),
    ("ti", Type::I128),
];

pub fn routine(name: &str, long_double: Type) -> Option<Routine> {
    match name.strip_prefix("__") {
        Some(name) => of_libgcc(name.trim_end_matches(['2', '3'])),
        None => [("", Type::F64), ("f", Type::F32), ("l", long_double), ("f128", Type::F128)]
            .into_iter()
            .find_map(|(suffix, ty)| of_libm(name.strip_suffix(suffix)?, ty)),
    }
}

fn plain(opcode: Opcode, result: Type, input: Type) -> Option<Routine> {
    let inputs = [0, 1, 2].map(|index| if index < opcode.desc().shape.inputs().len() { input } else { Type::NONE });
    Some(Routine { operation: Operation { opcode, results: [result, Type::NONE], inputs }, compare: None })
}

fn without_mode(name: &str) -> Option<(&str, Type)> {
    MODES.iter().find_map(|&(mode, ty)| Some((name.strip_suffix(mode)?, ty)))
}

fn of_libgcc(name: &str) -> Option<Routine> {
    let (stem, ty) = without_mode(name)?;
    let compare = |predicate, test| {
        let inputs = [Operation::PREDICATE, ty, ty];
        let operation = Operation { opcode: G_FCMP, results: [Type::I1, Type::NONE], inputs };
        Some(Routine { operation, compare: Some((predicate, test)) })
    };
    let opcode = match stem {
        "add" => G_FADD,
        "sub" => G_FSUB,
        "mul" => G_FMUL,
        "div" if ty.is_float() => G_FDIV,
        "div" => G_SDIV,
        "udiv" => G_UDIV,
        "mod" => G_SREM,
        "umod" => G_UREM,
        "eq" => return compare(FloatPredicate::Oeq, IntPredicate::Eq),
        "gt" => return compare(FloatPredicate::Ogt, IntPredicate::Sgt),
        "ge" => return compare(FloatPredicate::Oge, IntPredicate::Sge),
        "lt" => return compare(FloatPredicate::Olt, IntPredicate::Slt),
        "le" => return compare(FloatPredicate::Ole, IntPredicate::Sle),
        "unord" => return compare(FloatPredicate::Uno, IntPredicate::Ne),
        _ => return conversion(stem, ty),
    };
    plain(opcode, ty, ty)
}

fn conversion(name: &str, to: Type) -> Option<Routine> {
    let (stem, from) = without_mode(name)?;
    let opcode = match stem {
        "extend" => G_FPEXT,
        "trunc" => G_FPTRUNC,
        "fix" => G_FPTOSI,
        "fixuns" => G_FPTOUI,
        "float" => G_SITOFP,
        "floatun" => G_UITOFP,
        _ => return None,
    };
    plain(opcode, to, from)
}

fn of_libm(stem: &str, ty: Type) -> Option<Routine> {
    let opcode = match stem {
        "fma" => G_FMA,
        "fmin" => G_FMINNUM,
        "fmax" => G_FMAXNUM,
        "sqrt" => G_FSQRT,
        "ceil" => G_FCEIL,
        "floor" => G_FFLOOR,
        "rint" => G_FRINT,
        "nearbyint" => G_FNEARBYINT,
        "trunc" => G_INTRINSIC_TRUNC,
        "round" => G_INTRINSIC_ROUND,
        "roundeven" => G_INTRINSIC_ROUNDEVEN,
        "lround" => return plain(G_LROUND, Type::I64, ty),
        "lrint" => return plain(G_INTRINSIC_LRINT, Type::I64, ty),
        _ => return None,
    };
    plain(opcode, ty, ty)
}
