//! Terms as SMT-LIB text. A term of one bit is a `Bool`.

use gisel_mir::semantics::{BitOp, Count, Domain, FloatOp, Rounding};
use gisel_mir::{FloatFormat, IntPredicate};

use super::{Bits, Op, Term, quiet_nan};

pub fn name(term: Term) -> String {
    match term.as_constant() {
        Some(bits) if term.width() == 1 => (bits != 0).to_string(),
        Some(bits) => number(term.width(), bits),
        None => format!("t{}", term.id),
    }
}

/// Declares the variables of `formula` and asserts it. `None` if it needs a function that the solver lacks.
pub fn assertion(formula: Bits) -> Option<String> {
    let (mut declarations, mut bindings, mut depth) = (String::new(), String::new(), 0);
    for part in formula.0.parts() {
        match (part.op(), part.width()) {
            (Op::Constant(_), _) => {}
            (Op::Variable(_), 1) => declarations += &format!("(declare-const {} Bool)", name(part)),
            (Op::Variable(_), width) => declarations += &format!("(declare-const {} (_ BitVec {width}))", name(part)),
            _ => {
                bindings += &format!("(let (({} {}))", name(part), definition(part)?);
                depth += 1;
            }
        }
    }
    Some(format!("{declarations}(assert {bindings} {}{})", name(formula.0), ")".repeat(depth)))
}

fn number(width: u32, bits: u128) -> String {
    format!("(_ bv{bits} {width})")
}

fn extract(text: &str, low: u32, count: u32) -> String {
    format!("((_ extract {} {low}) {text})", low + count - 1)
}

fn vector(term: Bits) -> String {
    if term.width() == 1 { format!("(ite {} #b1 #b0)", name(term.0)) } else { name(term.0) }
}

fn definition(term: Term) -> Option<String> {
    let (width, names) = (term.width(), term.args().map(|arg| name(arg.0)).collect::<Vec<_>>().join(" "));
    let vectors: Vec<String> = term.args().map(vector).collect();
    let (first, first_width) = (&vectors[0], term.arg(0).width());
    let bits = match term.op() {
        Op::Select => return Some(format!("(ite {names})")),
        Op::Compare(IntPredicate::Eq) => return Some(format!("(= {names})")),
        Op::Compare(predicate) => return Some(format!("(bv{} {})", predicate.name(), vectors.join(" "))),
        Op::Binary(op @ (BitOp::And | BitOp::Or | BitOp::Xor)) if width == 1 => {
            return Some(format!("({} {names})", lowercase(op)));
        }
        Op::Binary(BitOp::UMulHigh) => {
            let [a, b] = [0, 1].map(|index| format!("((_ zero_extend {width}) {})", vectors[index]));
            extract(&format!("(bvmul {a} {b})"), width, width)
        }
        Op::Binary(op) => format!("(bv{} {})", lowercase(op), vectors.join(" ")),
        Op::Resize { .. } if width < first_width => extract(first, 0, width),
        Op::Resize { signed } => {
            format!("((_ {}_extend {}) {first})", if signed { "sign" } else { "zero" }, width - first_width)
        }
        Op::Count(kind) => count(kind, first, width),
        Op::Reverse(group) => {
            let groups: Vec<String> = (0..width / group).map(|index| extract(first, index * group, group)).collect();
            format!("(concat {})", groups.join(" "))
        }
        Op::Float(op, format) => float(op, format, &vectors)?,
        Op::Constant(_) | Op::Variable(_) => unreachable!("a leaf has no arguments"),
    };
    Some(if width == 1 { format!("(= {bits} #b1)") } else { bits })
}

/// The operations are named as SMT-LIB names them.
fn lowercase(op: BitOp) -> String {
    format!("{op:?}").to_lowercase()
}

fn count(kind: Count, value: &str, width: u32) -> String {
    let size = width.ilog2() + 1;
    let if_set = |bit, then: u32| format!("(ite (= {} #b1) {} ", extract(value, bit, 1), number(size, then.into()));
    let zero = number(size, 0);
    let small = if kind == Count::Ones {
        format!("(bvadd {zero} {})", (0..width).map(|bit| format!("{}{zero})", if_set(bit, 1))).collect::<String>())
    } else {
        let bit_after = |zeros| if kind == Count::TrailingZeros { zeros } else { width - 1 - zeros };
        let tests: String = (0..width).map(|zeros| if_set(bit_after(zeros), zeros)).collect();
        format!("{tests}{}{}", number(size, width.into()), ")".repeat(width as usize))
    };
    format!("((_ zero_extend {}) {small})", width - size)
}

/// The solver's formats never store the leading one, and x87's does.
fn to_float(format: FloatFormat) -> String {
    let stored = format.bits() - u32::from(format == FloatFormat::X87);
    format!("(_ to_fp {} {})", format.exponent_bits(), stored - format.exponent_bits())
}

fn read_float(format: FloatFormat, bits: &str) -> String {
    match format {
        FloatFormat::X87 => {
            format!("({} (concat {} {}))", to_float(format), extract(bits, 64, 16), extract(bits, 0, 63))
        }
        _ => format!("({} {bits})", to_float(format)),
    }
}

fn float(op: FloatOp, format: FloatFormat, args: &[String]) -> Option<String> {
    let floats = args.iter().map(|arg| read_float(format, arg)).collect::<Vec<_>>().join(" ");
    let result = match op {
        FloatOp::Add => format!("(fp.add RNE {floats})"),
        FloatOp::Mul => format!("(fp.mul RNE {floats})"),
        FloatOp::Div => format!("(fp.div RNE {floats})"),
        FloatOp::MulAdd => format!("(fp.fma RNE {floats})"),
        FloatOp::Sqrt => format!("(fp.sqrt RNE {floats})"),
        FloatOp::Round(rounding) => {
            let mode = match rounding {
                Rounding::NearestEven => "RNE",
                Rounding::NearestAway => "RNA",
                Rounding::Up => "RTP",
                Rounding::Down => "RTN",
                Rounding::TowardZero => "RTZ",
            };
            format!("(fp.roundToIntegral {mode} {floats})")
        }
        FloatOp::Convert(from) => format!("({} RNE {})", to_float(format), read_float(from, &args[0])),
        FloatOp::FromInt { signed: true } => format!("({} RNE {})", to_float(format), args[0]),
        FloatOp::FromInt { signed: false } => format!("({} RNE (concat #b0 {}))", to_float(format), args[0]),
        FloatOp::ToInt { signed, width } => {
            return Some(format!("((_ fp.to_{}bv {width}) RTZ {floats})", if signed { 's' } else { 'u' }));
        }
        FloatOp::Library(_) => return None,
    };
    let mut bits = "(fp.to_ieee_bv r)".to_owned();
    if format == FloatFormat::X87 {
        let leading = "(ite (or (fp.isZero r) (fp.isSubnormal r)) #b0 #b1)";
        bits = format!("(concat {} {leading} {})", extract(&bits, 63, 16), extract(&bits, 0, 63));
    }
    Some(format!("(let ((r {result})) (ite (fp.isNaN r) {} {bits}))", number(format.bits(), quiet_nan(format))))
}
