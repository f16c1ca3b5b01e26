//! Float operations whose results are exactly defined.

use super::body::{Body, Value, list};
use super::constants::{int, nan, power_of_two, splat, zero};
use super::types::{DOUBLE, FLOAT, Lane, Type};

const PREDICATES: [&str; 16] =
    ["false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true"];
const DYNAMIC_ROUNDING: &str = "round.dynamic";
const UNARY: [&str; 10] = ["fabs", "fabs", "sqrt", "floor", "ceil", "trunc", "rint", "nearbyint", "round", "roundeven"];

impl Body<'_, '_> {
    pub fn float_operation(&mut self, ty: Type) -> Value {
        let (a, b) = self.operands(ty);
        let opcode = self.pick(&["fadd", "fsub", "fmul", "fdiv"]);
        match self.below(100) {
            0..42 if self.is_strict(ty) => self.constrained(ty, opcode, &[&a, &b], DYNAMIC_ROUNDING),
            0..42 => self.binary(opcode, &a, &b),
            42..47 => {
                let (flagged, plain) = (self.binary(&format!("{opcode} nnan"), &a, &b), self.binary(opcode, &a, &b));
                let is_nan = self.compare("fcmp uno", &plain, &plain);
                self.unless(&is_nan, &flagged)
            }
            47..49 => self.binary("frem", &a, &b),
            49..56 => self.inst(ty, format_args!("fneg {a}")),
            56..70 => {
                let name = self.pick(&UNARY);
                self.intrinsic(name, &[&a])
            }
            70..75 => {
                let sign = self.canonical(&b);
                self.intrinsic("copysign", &[&a, &sign])
            }
            75..79 if ty.width() > 16 => {
                let addend = self.operand(ty);
                self.intrinsic("fma", &[&a, &b, &addend])
            }
            79..86 => {
                let name = self.pick(&["minimum", "maximum", "minimumnum", "maximumnum"]);
                self.intrinsic(name, &[&a, &b])
            }
            86..92 => {
                // These may return either of two zeros, and anything for a signalling NaN.
                let (name, a, b) = (self.pick(&["minnum", "maxnum"]), self.canonical(&a), self.canonical(&b));
                let extreme = self.intrinsic(name, &[&a, &b]);
                self.binary("fadd", &extreme, &zero(ty))
            }
            92..95 if matches!(ty.lane, Lane::Float(FLOAT | DOUBLE)) => self.scaled_or_rounded(&a),
            _ => {
                let predicate = self.pick(&PREDICATES);
                let condition = self.compare(&format!("fcmp {predicate}"), &a, &b);
                self.select(&condition, &a, &b)
            }
        }
    }

    /// Whether operations on `ty` are constrained. llc cannot compile those on every type.
    fn is_strict(&self, ty: Type) -> bool {
        let is_ordinary = matches!(ty.lane, Lane::Float(FLOAT | DOUBLE)) || ty.lanes.is_none() && ty.width() > 16;
        self.module.configuration.has_strict_floats && is_ordinary
    }

    /// `detail` is the rounding mode or the predicate.
    fn constrained(&mut self, result: Type, name: &str, operands: &[&Value], detail: &str) -> Value {
        let callee = format!("{result} @llvm.experimental.constrained.{name}.{}", operands[0].ty.suffix());
        let parameters = list(operands.iter().map(|operand| operand.ty));
        self.module.declarations.insert(format!("declare {callee}({parameters}, metadata, metadata)\n"));
        let arguments = format!("{}, metadata !\"{detail}\", metadata !\"fpexcept.strict\"", list(operands));
        self.inst(result, format_args!("call {callee}({arguments}) strictfp"))
    }

    fn scaled_or_rounded(&mut self, a: &Value) -> Value {
        let (ty, integers) = (a.ty, a.ty.with_width(32));
        if ty.lanes.is_some() || self.chance(50) {
            let power = self.operand(integers);
            let power = self.binary("ashr", &power, &int(integers, 24));
            return self.overloaded(ty, "ldexp", &[ty, integers], &[a, &power]);
        }
        let (name, integer) = (self.pick(&["lrint", "llrint", "lround", "llround"]), Type::int(64));
        let small = self.overloaded(integers, "fptosi.sat", &[integers, ty], &[a]);
        let (whole, quarter) = (self.cast("sitofp", &small, ty), splat(ty, "0.25".into()));
        let fraction = self.binary("fmul", &whole, &quarter);
        let rounded = self.overloaded(integer, name, &[integer, ty], &[&fraction]);
        self.cast("sitofp", &rounded, ty)
    }

    pub fn float_comparison(&mut self, ty: Type) -> Value {
        let ((a, b), predicate) = (self.operands(ty), self.pick(&PREDICATES));
        if self.is_strict(ty) && !matches!(predicate, "false" | "true") {
            let name = self.pick(&["fcmp", "fcmps"]);
            return self.constrained(ty.with_width(1), name, &[&a, &b], predicate);
        }
        if self.chance(90) {
            return self.compare(&format!("fcmp {predicate}"), &a, &b);
        }
        // The two kinds of NaN are tested together.
        let classes = int(Type::int(32), (self.below(256) << 2 | self.pick(&[0, 3])).into());
        self.overloaded(ty.with_width(1), "is.fpclass", &[ty], &[&a, &classes])
    }

    /// `value` with one pattern of bits for every NaN.
    pub fn canonical(&mut self, value: &Value) -> Value {
        let Lane::Float(format) = value.ty.lane else { return value.clone() };
        let is_nan = self.compare("fcmp uno", value, value);
        self.select(&is_nan, &nan(value.ty, format), value)
    }

    pub fn float_to_integer(&mut self, value: &Value, ty: Type) -> Value {
        let (opcode, Lane::Float(format)) = (self.pick(&["fptosi", "fptoui"]), value.ty.lane) else { return zero(ty) };
        if self.chance(30) {
            return self.overloaded(ty, &format!("{opcode}.sat"), &[ty, value.ty], &[value]);
        }
        let magnitude = self.intrinsic("fabs", &[value]);
        let limit = power_of_two(value.ty, format, ty.width() - u32::from(opcode == "fptosi"));
        let converted = self.cast(opcode, if opcode == "fptosi" { value } else { &magnitude }, ty);
        let is_too_large = self.compare("fcmp uge", &magnitude, &limit);
        let other = self.constant(ty);
        self.select(&is_too_large, &other, &converted)
    }
}
