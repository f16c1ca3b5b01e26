//! Integer operations, with the flags and operands that can make poison or trap kept harmless.

use super::body::{Body, Value};
use super::constants::{int, zero};
use super::types::Type;

const PREDICATES: [&str; 12] = ["eq", "ne", "eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"];
const BINARY: [&str; 8] = ["smin", "smax", "umin", "umax", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"];

impl Body<'_, '_> {
    pub fn integer_operation(&mut self, ty: Type) {
        let (a, b) = self.operands(ty);
        let value = match self.below(100) {
            0..42 => {
                let opcode = self.pick(&["add", "add", "sub", "mul", "and", "and", "or", "xor"]);
                self.binary(opcode, &a, &b)
            }
            42..57 => self.shift(&a, &b),
            57..65 => self.division(&a, &b),
            65..72 => self.flagged(&a, &b),
            72..80 => {
                let name = self.pick(&BINARY);
                self.intrinsic(name, &[&a, &b])
            }
            80..85 => {
                let (sign, opcode) = (self.pick(&["s", "u"]), self.pick(&["add", "sub", "mul"]));
                let (value, overflow) = self.checked(sign, opcode, &a, &b);
                self.offer(overflow);
                value
            }
            85..90 => {
                let (name, low) =
                    (self.pick(&["fshl", "fshr"]), if self.chance(50) { a.clone() } else { self.operand(ty) });
                self.intrinsic(name, &[&a, &low, &b])
            }
            90..92 => {
                let (name, result) = (self.pick(&["scmp", "ucmp"]), ty.with_width(self.pick(&[2, 8, 32, 64])));
                self.overloaded(result, name, &[result, ty], &[&a, &b])
            }
            92 if (8..=64).contains(&ty.width()) && ty.bits() <= 128 => {
                let (name, scale) = (self.pick(&["smul.fix.sat", "umul.fix.sat"]), self.below(ty.width()));
                self.intrinsic(name, &[&a, &b, &int(Type::int(32), scale.into())])
            }
            _ => self.of_one_operand(&a),
        };
        self.offer(value);
    }

    pub fn integer_comparison(&mut self, ty: Type) -> Value {
        let ((a, b), predicate) = (self.operands(ty), self.pick(&PREDICATES));
        if self.chance(95) {
            return self.compare(&format!("icmp {predicate}"), &a, &b);
        }
        let (result, signs) = (self.compare(&format!("icmp samesign {predicate}"), &a, &b), self.binary("xor", &a, &b));
        let differ = self.compare("icmp slt", &signs, &zero(ty));
        self.unless(&differ, &result)
    }

    /// `value`, with something else in the lanes where it may be poison.
    pub fn unless(&mut self, is_poison: &Value, value: &Value) -> Value {
        let other = self.operand(value.ty);
        self.select(is_poison, &other, value)
    }

    fn checked(&mut self, sign: &str, opcode: &str, a: &Value, b: &Value) -> (Value, Value) {
        let flag = a.ty.with_width(1);
        let ty = format!("{{ {}, {flag} }}", a.ty);
        let call = self.call_text(&ty, &format!("{sign}{opcode}.with.overflow"), &[a.ty], &[a, b]);
        let pair = self.register(call);
        (
            self.inst(a.ty, format_args!("extractvalue {ty} {pair}, 0")),
            self.inst(flag, format_args!("extractvalue {ty} {pair}, 1")),
        )
    }

    fn flagged(&mut self, a: &Value, b: &Value) -> Value {
        let (sign, opcode, width) =
            (self.pick(&["s", "u"]), self.pick(&["add", "add", "sub", "mul", "or"]), a.ty.width());
        if opcode == "or" {
            let mask = self.constant(a.ty);
            let inverse = self.binary("xor", &mask, &int(a.ty, -1));
            let (a, b) = (self.binary("and", a, &mask), self.binary("and", b, &inverse));
            return self.binary("or disjoint", &a, &b);
        }
        if width > 4 && self.chance(50) {
            // Operands of less than half the width cannot overflow.
            let [a, b] = [a, b].map(|value| self.binary("lshr", value, &int(a.ty, (width / 2 + 2).into())));
            return self.binary(&format!("{opcode} {}nsw", if opcode == "sub" { "" } else { "nuw " }), &a, &b);
        }
        let (value, overflow) = (self.binary(&format!("{opcode} n{sign}w"), a, b), self.checked(sign, opcode, a, b).1);
        self.unless(&overflow, &value)
    }

    /// A number below `limit`, which the type of `value` can hold, in each lane.
    pub fn limited(&mut self, value: &Value, limit: u32) -> Value {
        match self.below(4) {
            _ if !value.name.starts_with('%') => self.constant_below(value.ty, limit),
            0 => self.intrinsic("umin", &[value, &int(value.ty, (limit - 1).into())]),
            _ => self.binary("and", value, &int(value.ty, (1 << limit.ilog2()) - 1)),
        }
    }

    fn shift(&mut self, value: &Value, amount: &Value) -> Value {
        let (ty, opcode) = (value.ty, self.pick(&["shl", "lshr", "ashr"]));
        if self.chance(10) {
            let shifted = self.binary(opcode, value, amount);
            let is_too_far = self.compare("icmp ugt", amount, &int(ty, (ty.width() - 1).into()));
            return self.unless(&is_too_far, &shifted);
        }
        let amount =
            if self.chance(40) { self.constant_below(ty, ty.width()) } else { self.limited(amount, ty.width()) };
        let (flag, back) = match (self.below(20), opcode) {
            (0, "shl") => ("nuw", "lshr"),
            (1, "shl") => ("nsw", "ashr"),
            (2, "shl") => {
                let name = self.pick(&["ushl.sat", "sshl.sat"]);
                return self.intrinsic(name, &[value, &amount]);
            }
            (0 | 1, _) => ("exact", "shl"),
            _ => return self.binary(opcode, value, &amount),
        };
        let (flagged, plain) =
            (self.binary(&format!("{opcode} {flag}"), value, &amount), self.binary(opcode, value, &amount));
        let restored = self.binary(back, &plain, &amount);
        let loses_bits = self.compare("icmp ne", &restored, value);
        self.unless(&loses_bits, &flagged)
    }

    fn division(&mut self, a: &Value, b: &Value) -> Value {
        let (ty, sign) = (a.ty, if a.ty.width() < 3 { "u" } else { self.pick(&["s", "u"]) });
        // Neither 0 nor -1.
        let divisor = if b.name.starts_with('%') {
            let next = self.binary("add", b, &int(ty, 1));
            let traps = self.compare("icmp ule", &next, &int(ty, 1));
            self.select(&traps, &int(ty, 1), b)
        } else {
            self.divisor(ty)
        };
        let (quotient, remainder) = (format!("{sign}div"), format!("{sign}rem"));
        match self.below(10) {
            0..4 => return self.binary(&quotient, a, &divisor),
            4..8 => return self.binary(&remainder, a, &divisor),
            _ => {}
        }
        let rest = self.binary(&remainder, a, &divisor);
        if self.chance(50) {
            self.offer(rest);
            return self.binary(&quotient, a, &divisor);
        }
        let multiple = self.binary("sub", a, &rest);
        self.binary(&format!("{quotient} exact"), &multiple, &divisor)
    }

    fn of_one_operand(&mut self, a: &Value) -> Value {
        let (no, yes) = (int(Type::int(1), 0), int(Type::int(1), 1));
        match self.pick(&["abs", "ctlz", "cttz", "ctpop", "bitreverse", "bswap", "freeze"]) {
            name @ ("ctlz" | "cttz") if self.chance(50) => {
                let (count, is_zero) = (self.intrinsic(name, &[a, &yes]), self.compare("icmp eq", a, &zero(a.ty)));
                self.unless(&is_zero, &count)
            }
            name @ ("abs" | "ctlz" | "cttz") => self.intrinsic(name, &[a, &no]),
            "bswap" if a.ty.width().is_multiple_of(16) => self.intrinsic("bswap", &[a]),
            "bswap" | "freeze" => self.inst(a.ty, format_args!("freeze {a}")),
            name => self.intrinsic(name, &[a]),
        }
    }
}
