//! Every constrained float operation at each type, in each rounding mode: its result and its exceptions.
//!
//! `llc` pads some vectors and raises exceptions for the padding, so it gets each lane as an operation of its own.

use std::fmt::Write;

use gisel_mir::Type;

use crate::compare::{self, ALL_EXCEPTIONS, Case, INVALID};
use crate::values::spell;

const ROWS: usize = 256;
const ROUNDS: &str = r#"metadata !"round.dynamic", metadata !"fpexcept.strict""#;
const EXACT: &str = r#"metadata !"fpexcept.strict""#;

/// The names, the number of operands, and the arguments that follow them.
const UNIFORM: [(&str, usize, &str); 5] = [
    ("sqrt rint nearbyint sin cos tan asin acos atan sinh cosh tanh exp exp2 log log2 log10", 1, ROUNDS),
    ("ceil floor round roundeven trunc", 1, EXACT),
    ("fadd fsub fmul fdiv frem pow atan2", 2, ROUNDS),
    ("minnum maxnum", 2, EXACT),
    ("fma fmuladd", 3, ROUNDS),
];
const PREDICATES: &str = "oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno";

struct Operation {
    name: &'static str,
    result: Type,
    operands: Vec<Type>,
    metadata: String,
}

fn operations(floats: &[Type]) -> Vec<Operation> {
    let mut all = Vec::new();
    let mut add = |name, result, operands: &[Type], metadata: &str| {
        all.push(Operation { name, result, operands: operands.to_vec(), metadata: metadata.into() });
    };
    for &ty in floats {
        for (names, count, metadata) in UNIFORM {
            names.split(' ').for_each(|name| add(name, ty, &vec![ty; count], metadata));
        }
        for predicate in PREDICATES.split(' ') {
            for name in ["fcmp", "fcmps"] {
                add(name, Type::I1, &[ty, ty], &format!("metadata !\"{predicate}\", {EXACT}"));
            }
        }
        for &other in floats.iter().filter(|other| other.bits() > ty.bits()) {
            add("fpext", other, &[ty], EXACT);
            add("fptrunc", ty, &[other], ROUNDS);
        }
        for integer in [Type::I8, Type::I16, Type::I32, Type::I64, Type::I128] {
            for (to_float, to_integer) in [("sitofp", "fptosi"), ("uitofp", "fptoui")] {
                add(to_float, ty, &[integer], ROUNDS);
                add(to_integer, integer, &[ty], EXACT);
            }
        }
        for (name, metadata) in [("lrint", ROUNDS), ("llrint", ROUNDS), ("lround", EXACT), ("llround", EXACT)] {
            add(name, Type::I64, &[ty], metadata);
        }
        add("ldexp", ty, &[ty, Type::I32], ROUNDS);
        add("powi", ty, &[ty, Type::I32], ROUNDS);
    }
    all
}

impl Operation {
    fn has_vectors(&self) -> bool {
        let is_lane = |ty: &Type| ty.bits() <= 64;
        !matches!(self.name, "lrint" | "llrint" | "lround" | "llround" | "powi")
            && self.operands.iter().chain([&self.result]).all(is_lane)
    }

    fn call(&self, lanes: u32, arguments: &[String]) -> String {
        let result = spell(self.result.with_lanes(lanes), lanes > 1);
        format!(
            "call {result} @llvm.experimental.constrained.{}({}, {})",
            self.name,
            arguments.join(", "),
            self.metadata
        )
    }

    /// The instructions that make `%result` from scalar operations.
    fn by_lanes(&self, lanes: u32, arguments: &[String]) -> String {
        let (mut text, mut vector) = (String::new(), "poison".to_owned());
        let (whole, element) = (spell(self.result.with_lanes(lanes), true), spell(self.result, false));
        for lane in 0..lanes {
            let mut scalars = Vec::new();
            for (index, (argument, &ty)) in arguments.iter().zip(&self.operands).enumerate() {
                _ = writeln!(text, "  %in{index}.{lane} = extractelement {argument}, i32 {lane}");
                scalars.push(format!("{} %in{index}.{lane}", spell(ty, false)));
            }
            let next = if lane + 1 == lanes { "%result".to_owned() } else { format!("%part{lane}") };
            _ = writeln!(text, "  %out{lane} = {}", self.call(1, &scalars));
            _ = writeln!(text, "  {next} = insertelement {whole} {vector}, {element} %out{lane}, i32 {lane}");
            vector = next;
        }
        text
    }

    fn case(&self, lanes: u32, features: &str) -> Case {
        let result = if self.result == Type::I1 { Type::I8 } else { self.result }.with_lanes(lanes);
        let is_compare = self.result == Type::I1;
        // `llc` picks the library's function for `fp128` by the predicate alone.
        let misses_signals = is_compare && self.operands[0] == Type::F128;
        // Whether a number counts as out of range depends on the width in which it is converted.
        let is_resized = result.lane_bits() < 32 || result == Type::I128 && self.operands[0] == Type::F16;
        let has_no_range = !is_compare && result.is_int() && is_resized;
        let mut case = Case {
            title: format!("{} to {result} from {}, {}, {features}", self.name, self.operands[0], self.metadata),
            attributes: format!("strictfp \"target-features\"=\"{features}\""),
            bytes: result.bytes() as usize,
            any_nan: result.is_float().then_some(result),
            exceptions: if misses_signals || has_no_range { ALL_EXCEPTIONS & !INVALID } else { ALL_EXCEPTIONS },
            is_poison_if_invalid: result.is_int() && !is_compare,
            ..Case::default()
        };
        let load = |&ty: &Type| case.operand(ty.with_lanes(lanes), &spell(ty.with_lanes(lanes), lanes > 1));
        let arguments: Vec<String> = self.operands.iter().map(load).collect();
        let (made, stored) = (spell(self.result.with_lanes(lanes), lanes > 1), spell(result, lanes > 1));
        let cast = if is_compare { "zext" } else { "bitcast" };
        let store = format!("  %stored = {cast} {made} %result to {stored}\n  store {stored} %stored, ptr %memory\n");
        if lanes > 1 {
            case.reference = Some(case.body.clone() + &self.by_lanes(lanes, &arguments) + &store);
        }
        _ = write!(case.body, "  %result = {}\n{store}", self.call(lanes, &arguments));
        case
    }
}

fn check(target: &str, floats: &[Type], feature_lists: [&str; 2]) {
    let mut cases = Vec::new();
    // For these on `half`, `llc` has no code for x86-64 or wrong code.
    let lacking = "sin cos tan asin acos atan sinh cosh tanh frem atan2 lrint llrint lround llround powi";
    let has_reference = |it: &&Operation| {
        target != "x86_64" || it.operands[0] != Type::F16 || !lacking.split(' ').any(|name| name == it.name)
    };
    for (index, operation) in operations(floats).iter().filter(has_reference).enumerate() {
        // Each operation gets a vector with padding and one without, of lengths that take turns.
        let lengths = [1, [3, 2, 5][index % 3], [4, 8][index % 2]];
        for &lanes in &lengths[..if operation.has_vectors() { 3 } else { 1 }] {
            cases.extend(feature_lists.map(|features| operation.case(lanes, features)));
        }
        // Narrow lanes need more of them to fill a second register.
        if operation.has_vectors() && operation.operands[0].bits() == 16 && operation.result.bits() == 16 {
            cases.extend(feature_lists.map(|features| operation.case(16, features)));
        }
    }
    compare::by_running(target, &cases, ROWS, 4);
}

#[test]
fn x86_64_strict_floats_agree_with_llc() {
    check("x86_64", &[Type::F16, Type::F32, Type::F64, Type::F80, Type::F128], ["+sse2", "+avx2,+fma"]);
}

#[test]
fn aarch64_strict_floats_agree_with_llc() {
    check("aarch64", &[Type::F16, Type::F32, Type::F64, Type::F128], ["+neon", "+fullfp16"]);
}
