//! The functions on bits that formulas start from. `td/Formulas.td` defines the rest with them.

use super::Problem;
use super::circuit::{BitOp, CompareOp, CountOp, FloatOp, Gate, Wire};
use super::lower::{Lowering, MOST_BITS, Value};

/// A number that must be known now, such as a width.
pub(super) fn size(value: Value, least: u32) -> Result<u32, Problem> {
    let number = if let Value::Known(number) = value { u32::try_from(number).ok() } else { None };
    let number = number.filter(|number| (least..=MOST_BITS).contains(number));
    number.ok_or_else(|| format!("expected a known number from {least} to {MOST_BITS}"))
}

impl Lowering<'_> {
    pub(super) fn builtin(&mut self, name: &str, values: &[Value]) -> Result<Option<Value>, Problem> {
        let value = match (name, values) {
            ("width", &[x]) => Value::Known(self.own_width(x).unwrap_or(64).into()),
            ("undefined", &[width]) => Value::Bits(self.circuit.undefined(size(width, 1)?)),
            ("slice", &[x, low, width]) => self.slice(x, size(low, 0)?, size(width, 1)?)?,
            ("zext" | "sext", &[x @ Value::Known(_), width]) => Value::Bits(self.bits(x, size(width, 1)?)?),
            ("zext" | "sext", &[x, width]) => {
                let wire = self.wire(x)?;
                Value::Bits(self.circuit.resize(wire, size(width, 1)?, name == "sext"))
            }
            ("number", &[x]) => {
                let wire = self.wire(x)?;
                Value::Number(self.circuit.resize(wire, 64, false))
            }
            ("concat", [_, ..]) => self.concat(values)?,
            ("lane", &[x, width, index]) => self.lane(x, size(width, 1)?, index)?,
            ("pick", [index, choices @ ..]) => self.pick(*index, choices)?,
            ("below", &[a, b]) => self.compare(CompareOp::Below, a, b)?,
            ("ashr", &[a, b]) => self.shift(BitOp::AShr, a, b)?,
            ("umulh", &[a, b]) => self.binary(BitOp::UMulHigh, a, b)?,
            ("smulh", &[a, b]) => self.binary(BitOp::SMulHigh, a, b)?,
            ("udiv", &[a, b]) => self.binary(BitOp::UDiv, a, b)?,
            ("sdiv", &[a, b]) => self.binary(BitOp::SDiv, a, b)?,
            ("urem", &[a, b]) => self.binary(BitOp::URem, a, b)?,
            ("srem", &[a, b]) => self.binary(BitOp::SRem, a, b)?,
            ("leading_zeros", &[x]) => self.unary(Gate::Count(CountOp::LeadingZeros), x)?,
            ("trailing_zeros", &[x]) => self.unary(Gate::Count(CountOp::TrailingZeros), x)?,
            ("count_ones", &[x]) => self.unary(Gate::Count(CountOp::Ones), x)?,
            ("reverse", &[x, group]) => match size(group, 1)? {
                group if self.own_width(x).unwrap_or(64).is_multiple_of(group) => {
                    self.unary(Gate::Reverse(group), x)?
                }
                _ => return Err("the groups do not fill the value".into()),
            },
            ("load", &[address, width]) => {
                let address = self.bits(address, 64)?;
                Value::Bits(self.circuit.add(Gate::Load, &[address], whole_bytes(size(width, 8)?)?))
            }
            ("store", &[address, x]) => {
                let stored = (self.bits(address, 64)?, self.wire(x)?);
                whole_bytes(self.circuit.width(stored.1))?;
                self.effects.stores.push(stored);
                x
            }
            _ => return self.float_builtin(name, values),
        };
        Ok(Some(value))
    }

    fn unary(&mut self, gate: Gate, x: Value) -> Result<Value, Problem> {
        let wire = self.wire(x)?;
        self.check_arithmetic(wire)?;
        let result = self.circuit.add(gate, &[wire], self.circuit.width(wire));
        Ok(if self.own_width(x).is_some() { Value::Bits(result) } else { Value::Number(result) })
    }

    pub(super) fn slice(&mut self, x: Value, low: u32, width: u32) -> Result<Value, Problem> {
        let wire = self.wire(x)?;
        match self.circuit.width(wire) {
            whole if low + width > whole => Err(format!("{whole} bits have no bit {}", low + width - 1)),
            _ => Ok(Value::Bits(self.circuit.slice(wire, low, width))),
        }
    }

    pub(super) fn concat(&mut self, values: &[Value]) -> Result<Value, Problem> {
        let widths = values.iter().map(|&value| self.own_width(value)).sum::<Option<u32>>();
        match widths {
            None => return Err("a number has no width; use zext".into()),
            Some(width) if width > MOST_BITS => return Err(format!("a value has at most {MOST_BITS} bits")),
            Some(_) => {}
        }
        let wires = values.iter().map(|&value| self.wire(value)).collect::<Result<Vec<_>, _>>()?;
        Ok(Value::Bits(self.circuit.concat(&wires)))
    }

    fn lane(&mut self, x: Value, width: u32, index: Value) -> Result<Value, Problem> {
        if let Value::Known(_) = index {
            return self.slice(x, size(index, 0)? * width, width);
        }
        let count = self.own_width(x).unwrap_or(64) / width;
        let lanes = (0..count).map(|lane| self.slice(x, lane * width, width)).collect::<Result<Vec<_>, _>>()?;
        self.pick(index, &lanes)
    }

    /// The choice with this number, from zero. It is zero if there is none.
    fn pick(&mut self, index: Value, choices: &[Value]) -> Result<Value, Problem> {
        if let Value::Known(_) = index {
            return choices.get(size(index, 0)? as usize).copied().ok_or_else(|| "there is no such choice".into());
        }
        let index = self.wire(index)?;
        let index = Value::Number(self.circuit.resize(index, 64, false));
        let nibble = |choice: &Value| if let &Value::Known(nibble @ 0..16) = choice { Some(nibble) } else { None };
        if let Some(nibbles) = choices.iter().map(nibble).collect::<Option<Vec<_>>>().filter(|all| all.len() <= 16) {
            // A table in one word is as quick as the `match` that it replaces.
            let table = Value::Known(nibbles.iter().rev().fold(0, |table, nibble| table << 4 | nibble));
            let names = [("table".to_owned(), table), ("index".to_owned(), index)];
            return self.value_with(names.into(), "below(index, 16) ? (table >> (index << 2)) & 15 : 0");
        }
        let mut chosen = Value::Known(0);
        for (number, &choice) in choices.iter().enumerate().rev() {
            let is_chosen = self.compare(CompareOp::Equal, index, Value::Known(number as i128))?;
            chosen = self.choose(is_chosen, choice, chosen)?;
        }
        Ok(chosen)
    }

    fn float_builtin(&mut self, name: &str, values: &[Value]) -> Result<Option<Value>, Problem> {
        let (op, inputs, width) = match (name, values) {
            ("ieee_add", [_, _]) => (FloatOp::Add, values, None),
            ("ieee_mul", [_, _]) => (FloatOp::Mul, values, None),
            ("ieee_div", [_, _]) => (FloatOp::Div, values, None),
            ("ieee_fma", [_, _, _]) => (FloatOp::MulAdd, values, None),
            ("ieee_sqrt", [_]) => (FloatOp::Sqrt, values, None),
            ("ieee_round", &[_, Value::Known(mode @ 0..=4)]) => (FloatOp::Round(mode as u8), &values[..1], None),
            ("ieee_convert", &[_, width]) => (FloatOp::Convert, &values[..1], Some(width)),
            ("from_signed", &[_, width]) => (FloatOp::FromInt { signed: true }, &values[..1], Some(width)),
            ("from_unsigned", &[_, width]) => (FloatOp::FromInt { signed: false }, &values[..1], Some(width)),
            ("to_signed", &[_, width]) => (FloatOp::ToInt { signed: true }, &values[..1], Some(width)),
            ("to_unsigned", &[_, width]) => (FloatOp::ToInt { signed: false }, &values[..1], Some(width)),
            _ => return Ok(None),
        };
        let from = self.own_width(values[0]).unwrap_or(64);
        let to = width.map_or(Ok(from), |width| size(width, 1))?;
        let wires = inputs.iter().map(|&input| self.bits(input, from)).collect::<Result<Vec<Wire>, _>>()?;
        let fits = |width: u32, is_integer: bool| if is_integer { width <= 128 } else { matches!(width, 16 | 32 | 64) };
        if !fits(from, matches!(op, FloatOp::FromInt { .. })) || !fits(to, matches!(op, FloatOp::ToInt { .. })) {
            return Err("a float has 16, 32 or 64 bits, and an integer at most 128".into());
        }
        Ok(Some(Value::Bits(self.circuit.add(Gate::Float(op), &wires, to))))
    }
}

fn whole_bytes(bits: u32) -> Result<u32, Problem> {
    if bits.is_multiple_of(8) { Ok(bits) } else { Err(format!("{bits} bits are not whole bytes")) }
}
