//! The operators of formulas, and how their operands come to have one width.

use super::Problem;
use super::circuit::{BitOp, CompareOp, Gate, Wire};
use super::lower::{Lowering, Value};

/// A domain computes on at most this many bits at once. Only logic and choices take more.
const ARITHMETIC_BITS: u32 = 128;

/// Makes a value of a wire.
type Kind = fn(Wire) -> Value;

impl Lowering<'_> {
    pub(super) fn not(&mut self, value: Value) -> Result<Value, Problem> {
        match value {
            Value::Truth(truth) => Ok(Value::Truth(!truth)),
            _ => self.operate("^", value, Value::Known(-1)),
        }
    }

    pub(super) fn operate(&mut self, operator: &str, a: Value, b: Value) -> Result<Value, Problem> {
        if let (Value::Known(a), Value::Known(b)) = (a, b) {
            return known(operator, a, b).ok_or_else(|| format!("{a} {operator} {b} has no value"));
        }
        match operator {
            "||" | "&&" => self.connect(operator == "&&", a, b),
            "==" => self.compare(CompareOp::Equal, a, b),
            "<" => self.compare(CompareOp::Less, a, b),
            ">" => self.compare(CompareOp::Less, b, a),
            "!=" => self.compare(CompareOp::Equal, a, b).and_then(|equal| self.not(equal)),
            ">=" => self.compare(CompareOp::Less, a, b).and_then(|less| self.not(less)),
            "<=" => self.compare(CompareOp::Less, b, a).and_then(|greater| self.not(greater)),
            "<<" => self.shift(BitOp::Shl, a, b),
            ">>" => self.shift(BitOp::LShr, a, b),
            "|" => self.binary(BitOp::Or, a, b),
            "^" => self.binary(BitOp::Xor, a, b),
            "&" => self.binary(BitOp::And, a, b),
            "+" => self.binary(BitOp::Add, a, b),
            "-" => self.binary(BitOp::Sub, a, b),
            "*" => self.binary(BitOp::Mul, a, b),
            _ => Err(format!("'{operator}' is for known numbers; use udiv, sdiv, urem or srem")),
        }
    }

    fn connect(&mut self, needs_both: bool, a: Value, b: Value) -> Result<Value, Problem> {
        let wires = [self.truth(a)?, self.truth(b)?];
        Ok(match (a, b) {
            (Value::Truth(known), other) | (other, Value::Truth(known)) => {
                if known == needs_both {
                    other
                } else {
                    Value::Truth(known)
                }
            }
            _ => {
                let op = if needs_both { BitOp::And } else { BitOp::Or };
                Value::Bits(self.circuit.binary(op, wires[0], wires[1]))
            }
        })
    }

    /// Both in one width, and what makes a value of a result of that width.
    fn unite(&mut self, a: Value, b: Value) -> Result<([Wire; 2], Kind), Problem> {
        let own = self.own_width(a).or(self.own_width(b));
        let wires = [self.bits(a, own.unwrap_or(64))?, self.bits(b, own.unwrap_or(64))?];
        Ok((wires, if own.is_some() { Value::Bits } else { Value::Number }))
    }

    pub(super) fn check_arithmetic(&self, wire: Wire) -> Result<(), Problem> {
        match self.circuit.width(wire) {
            ..=ARITHMETIC_BITS => Ok(()),
            width => Err(format!("arithmetic takes at most {ARITHMETIC_BITS} bits, not {width}")),
        }
    }

    pub(super) fn binary(&mut self, op: BitOp, a: Value, b: Value) -> Result<Value, Problem> {
        let ([a, b], value) = self.unite(a, b)?;
        if !matches!(op, BitOp::And | BitOp::Or | BitOp::Xor) {
            self.check_arithmetic(a)?;
        }
        Ok(value(self.circuit.binary(op, a, b)))
    }

    pub(super) fn compare(&mut self, op: CompareOp, a: Value, b: Value) -> Result<Value, Problem> {
        let (wires, _) = self.unite(a, b)?;
        self.check_arithmetic(wires[0])?;
        Ok(Value::Bits(self.circuit.add(Gate::Compare(op), &wires, 1)))
    }

    /// The amount is unsigned, and has any width.
    pub(super) fn shift(&mut self, op: BitOp, value: Value, amount: Value) -> Result<Value, Problem> {
        let (width, amount) = match (value, self.wire(amount)?) {
            (Value::Known(_), wire) if self.own_width(amount).is_some() => {
                return self.binary(op, value, Value::Bits(wire));
            }
            (_, wire) => (self.own_width(value).unwrap_or(64), wire),
        };
        let amount = match *self.circuit.gate(amount) {
            Gate::Constant(known) => self.circuit.constant(known.min(width.into()) as i128, width),
            _ if self.circuit.width(amount) <= width => self.circuit.resize(amount, width, false),
            _ => {
                let limit = Value::Known(width.into());
                let fits = self.compare(CompareOp::Below, Value::Bits(amount), limit)?;
                let narrow = Value::Bits(self.circuit.slice(amount, 0, width));
                self.choose(fits, narrow, limit).and_then(|amount| self.wire(amount))?
            }
        };
        let amount = if self.own_width(value).is_some() { Value::Bits(amount) } else { Value::Number(amount) };
        self.binary(op, value, amount)
    }

    pub(super) fn choose(&mut self, condition: Value, if_set: Value, if_clear: Value) -> Result<Value, Problem> {
        if let Value::Truth(truth) = condition {
            return Ok(if truth { if_set } else { if_clear });
        }
        let condition = self.truth(condition)?;
        let ([if_set, if_clear], value) = self.unite(if_set, if_clear)?;
        Ok(value(self.circuit.select(condition, if_set, if_clear)))
    }
}

fn known(operator: &str, a: i128, b: i128) -> Option<Value> {
    let number = match operator {
        "==" => return Some(Value::Truth(a == b)),
        "!=" => return Some(Value::Truth(a != b)),
        "<" => return Some(Value::Truth(a < b)),
        "<=" => return Some(Value::Truth(a <= b)),
        ">" => return Some(Value::Truth(a > b)),
        ">=" => return Some(Value::Truth(a >= b)),
        "|" => a | b,
        "^" => a ^ b,
        "&" => a & b,
        "<<" => a.checked_shl(b.try_into().ok()?)?,
        // How many zeros come in from above would depend on the width.
        ">>" if a >= 0 => a.checked_shr(b.try_into().ok()?)?,
        "+" => a.wrapping_add(b),
        "-" => a.wrapping_sub(b),
        "*" => a.wrapping_mul(b),
        "/" => a.checked_div(b)?,
        "%" => a.checked_rem(b)?,
        _ => return None,
    };
    Some(Value::Known(number))
}
