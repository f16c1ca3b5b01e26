//! Float operations as calls of libgcc and the C library.

use gisel_mir::op::*;
use gisel_mir::{FloatPredicate, IntPredicate, MemAccess, Opcode, Type};

use crate::{Op, Val, Values};

/// The C functions whose parameters and result are the operation's, by their names for `double`.
const MATH: &[(Opcode, &str)] = &[
    (G_FREM, "fmod"),
    (G_FPOW, "pow"),
    (G_FATAN2, "atan2"),
    (G_FMINNUM, "fmin"),
    (G_FMAXNUM, "fmax"),
    (G_FMA, "fma"),
    (G_FSQRT, "sqrt"),
    (G_FCEIL, "ceil"),
    (G_FFLOOR, "floor"),
    (G_FRINT, "rint"),
    (G_FNEARBYINT, "nearbyint"),
    (G_INTRINSIC_TRUNC, "trunc"),
    (G_INTRINSIC_ROUND, "round"),
    (G_INTRINSIC_ROUNDEVEN, "roundeven"),
    (G_FSIN, "sin"),
    (G_FCOS, "cos"),
    (G_FTAN, "tan"),
    (G_FASIN, "asin"),
    (G_FACOS, "acos"),
    (G_FATAN, "atan"),
    (G_FSINH, "sinh"),
    (G_FCOSH, "cosh"),
    (G_FTANH, "tanh"),
    (G_FEXP, "exp"),
    (G_FEXP2, "exp2"),
    (G_FEXP10, "exp10"),
    (G_FLOG, "log"),
    (G_FLOG2, "log2"),
    (G_FLOG10, "log10"),
];

const ARITHMETIC: &[(Opcode, &str)] = &[(G_FADD, "add"), (G_FSUB, "sub"), (G_FMUL, "mul"), (G_FDIV, "div")];

/// How libgcc's names spell a type.
pub(super) fn mode(ty: Type) -> &'static str {
    match ty {
        Type::F16 => "hf",
        Type::F32 => "sf",
        Type::F64 => "df",
        Type::F80 => "xf",
        Type::F128 => "tf",
        Type::I32 => "si",
        Type::I64 => "di",
        _ => "ti",
    }
}

pub(super) fn call<'a>(op: &Op<'a>) -> Values<'a> {
    let (cx, x, arguments) = (op.cx, op.arg(0), op.values().collect::<Values>());
    let ty = x.ty();
    let suffix = match ty {
        Type::F32 => "f",
        Type::F64 => "",
        _ if ty == cx.env.lowering.long_double() => "l",
        Type::F128 => "f128",
        _ => return op.refuse(),
    };
    let math =
        |name: &str, result, arguments: &[Val<'a>]| cx.call(format!("{name}{suffix}"), Some(result), arguments)[0];
    let with_output = |name, output: Type| {
        let slot = cx.temporary(output.bytes().next_power_of_two());
        (math(name, ty, &[x, slot]), slot.load(output, MemAccess::default(), 0))
    };
    let find = |table: &[(Opcode, &'static str)]| table.iter().find(|entry| entry.0 == op.opcode).map(|entry| entry.1);
    match op.opcode {
        G_FCMP if ty == Type::F128 && op.is_strict() => compare_quietly(op.float_predicate(), x, op.arg(1)).into(),
        G_FCMP if ty == Type::F128 => compare(op.float_predicate(), x, op.arg(1)).into(),
        G_STRICT_FCMPS if ty == Type::F128 => {
            if !signals(op.float_predicate()) {
                compare(FloatPredicate::Olt, x, op.arg(1));
            }
            compare(op.float_predicate(), x, op.arg(1)).into()
        }
        // The library's result is a `long`. A number that is out of range gives some value, and not poison.
        G_LROUND | G_LLROUND | G_INTRINSIC_LRINT | G_INTRINSIC_LLRINT if op.ty().bits() > 64 => {
            let whole = x.unary(if matches!(op.opcode, G_LROUND | G_LLROUND) { G_INTRINSIC_ROUND } else { G_FRINT });
            whole.cast(G_FPTOSI, op.ty()).unary(G_FREEZE).into()
        }
        G_LROUND | G_LLROUND => math("lround", Type::I64, &[x]).signed(op.ty().bits()).into(),
        G_INTRINSIC_LRINT | G_INTRINSIC_LLRINT => math("lrint", Type::I64, &[x]).signed(op.ty().bits()).into(),
        G_FPOWI => cx.call(format!("__powi{}2", mode(ty)), Some(ty), &[x, op.arg(1).signed(32)]),
        G_FLDEXP => math("ldexp", ty, &[x, clamp_to_int(op.arg(1))]).into(),
        G_FSINCOS => Values::from_slice(&[x.unary(G_FSIN), x.unary(G_FCOS)]),
        G_FFREXP => {
            let (fraction, exponent) = with_output("frexp", Type::I32);
            Values::from_slice(&[fraction, exponent.signed(op.types[1].bits())])
        }
        G_FMODF => Values::from_slice(&<[Val; 2]>::from(with_output("modf", ty))),
        _ => match (find(MATH), find(ARITHMETIC)) {
            (Some(name), _) => math(name, ty, &arguments).into(),
            (_, Some(name)) if ty == Type::F128 => cx.call(format!("__{name}tf3"), Some(ty), &arguments),
            _ => op.refuse(),
        },
    }
}

fn clamp_to_int(value: Val) -> Val {
    if value.lane_bits() <= 32 { value } else { value.binary(G_SMAX, i32::MIN).binary(G_SMIN, i32::MAX) }.signed(32)
}

/// Whether the function for this comparison raises the invalid exception for a quiet NaN, as C's `<` does.
fn signals(predicate: FloatPredicate) -> bool {
    use FloatPredicate::*;
    matches!(predicate, Ogt | Oge | Olt | Ole | Ugt | Uge | Ult | Ule)
}

fn compare_quietly<'a>(predicate: FloatPredicate, a: Val<'a>, b: Val<'a>) -> Val<'a> {
    use FloatPredicate::*;
    if !signals(predicate) {
        return compare(predicate, a, b);
    }
    let if_unordered = a.cx.int(Type::I1, matches!(predicate, Ugt | Uge | Ult | Ule).into());
    a.cx.when(compare(Ord, a, b), [if_unordered], || [compare(predicate, a, b)])[0]
}

/// Each function's result compares with zero as its ordered operands do with each other.
fn compare<'a>(predicate: FloatPredicate, a: Val<'a>, b: Val<'a>) -> Val<'a> {
    let (name, test) = match predicate {
        FloatPredicate::Oeq => ("eq", IntPredicate::Eq),
        FloatPredicate::Ogt => ("gt", IntPredicate::Sgt),
        FloatPredicate::Oge => ("ge", IntPredicate::Sge),
        FloatPredicate::Olt => ("lt", IntPredicate::Slt),
        FloatPredicate::Ole => ("le", IntPredicate::Sle),
        FloatPredicate::Uno => ("unord", IntPredicate::Ne),
        FloatPredicate::False => return a.cx.int(Type::I1, 0),
        FloatPredicate::Ueq => return compare(FloatPredicate::Uno, a, b) | compare(FloatPredicate::Oeq, a, b),
        _ => return !compare(predicate.inverse(), a, b),
    };
    a.cx.call(format!("__{name}tf2"), Some(Type::I32), &[a, b])[0].cmp(test, 0)
}
