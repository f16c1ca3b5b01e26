//! The functions on a pattern's registers.

use super::Problem;
use super::builtins::size;
use super::circuit::{Gate, Primitive, Wire};
use super::lower::{Lowering, Value};

impl Lowering<'_> {
    pub fn register(&mut self, value: Value) -> Result<Wire, Problem> {
        match value {
            Value::Register(register) | Value::Constant { register, .. } => Ok(register),
            _ => Err("expected a register, but found a number".into()),
        }
    }

    pub(super) fn primitive(&mut self, name: &str, values: &[Value]) -> Result<Option<Value>, Problem> {
        let (primitive, register, number) = match (name, values) {
            ("none", []) => (Primitive::None, None, None),
            ("is_none", &[x]) => (Primitive::IsNone, Some(x), None),
            ("is_address", &[x]) => (Primitive::IsAddress, Some(x), None),
            ("offset", &[x]) => (Primitive::Offset, Some(x), None),
            ("anchor", &[x]) => (Primitive::Anchor, Some(x), None),
            ("named", &[x, offset]) => (Primitive::Named, Some(x), Some(offset)),
            ("lane_bits", &[x]) => (Primitive::LaneBits, Some(x), None),
            ("constant", &[like, lane]) => (Primitive::Constant, Some(like), Some(lane)),
            ("vector", &[like, lane]) => (Primitive::Vector, Some(like), Some(lane)),
            ("integer", &[width, value]) => (Primitive::Integer(size(width, 1)?.min(64)), None, Some(value)),
            (_, &[x]) if self.library.builders.contains(&name) => (Primitive::Build(name.into()), Some(x), None),
            _ => return Ok(None),
        };
        let mut args = Vec::new();
        args.extend(register.map(|value| self.register(value)).transpose()?);
        args.extend(number.map(|value| self.bits(value, 64)).transpose()?);
        let (width, value): (u32, fn(Wire) -> Value) = match primitive {
            Primitive::IsNone | Primitive::IsAddress => (1, Value::Bits),
            _ if primitive.gives_register() => (64, Value::Register),
            _ => (64, Value::Number),
        };
        Ok(Some(value(self.circuit.add(Gate::Primitive(primitive), &args, width))))
    }
}
