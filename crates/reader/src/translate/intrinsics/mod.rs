//! Calls of intrinsics become instructions. A declaration proves nothing, so each call's types are checked here.

mod constrained;
mod formulas;
mod memory;
mod questions;
mod table;
mod vectors;

use gisel_mir::intrinsic::without_type_suffixes;
use gisel_mir::op::*;
use gisel_mir::{Flags, Opcode, Operand, Type, operands};

use super::{Call, MetadataArgument, Translator, Value};
use crate::attributes::Facts;
use crate::error::Result;
use crate::header::utf8;
use crate::types::TypeId;
pub use table::Intrinsic;

fn wrong_arguments<T>() -> Result<T> {
    bail!("wrong number or kind of arguments")
}

impl Translator<'_> {
    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, name: &[u8], facts: Facts, call: &Call) -> Result<Value> {
        if matches!(intrinsic, Intrinsic::Ignored) && call.result_type == TypeId::VOID {
            return Ok(Value::VOID);
        }
        self.func.strict_floats |= constrained::is_constrained(call);
        let checked = self.check_sizes(call).and_then(|()| {
            let result = match intrinsic {
                Intrinsic::Named => self.named_intrinsic(name, facts, call)?,
                _ => self.expand_intrinsic(intrinsic, call)?,
            };
            self.types().expect(call.result_type, result.ty()).map(|()| result)
        });
        checked.map_err(|error| error!("{} in a call of @{}", error.message(), name.escape_ascii()))
    }

    /// Refuses the types that gisel has no values of, such as scalable vectors.
    fn check_sizes(&self, call: &Call) -> Result<()> {
        let result = (call.result_type != TypeId::VOID).then_some(call.result_type);
        call.arguments
            .iter()
            .map(|argument| argument.ty())
            .chain(result)
            .try_for_each(|ty| self.types().sized(ty).map(drop))
    }

    fn named_intrinsic(&mut self, name: &[u8], facts: Facts, call: &Call) -> Result<Value> {
        let name = self.full_name(utf8(name, "a name")?, call)?;
        if name.starts_with("llvm.eh.sjlj.") || name.starts_with("llvm.eh.return") {
            ensure!(!self.module.is_set("cf-protection-return"), "unsupported: a jump past frames of a shadow stack");
            self.func.frame.calls_returns_twice |= name == "llvm.eh.sjlj.setjmp";
        }
        let name = self.func.intern_name(name);
        let result = self.begin_operands(call.result_type)?;
        let def_count = self.scratch.operands.len();
        self.scratch.operands.push(Operand::Name(name));
        call.arguments.iter().try_for_each(|&argument| self.push_operands(argument))?;
        let is_pure = def_count > 0 && facts.contains(Facts::NO_MEMORY);
        let inst = self.emit_operands(if is_pure { G_INTRINSIC } else { G_INTRINSIC_W_SIDE_EFFECTS }, def_count);
        self.func.set_flags(inst, call.flags);
        Ok(result)
    }

    /// The name of a register is part of the name of its intrinsic, as in `llvm.read_register.sp`.
    fn full_name(&self, name: &str, call: &Call) -> Result<String> {
        let stem = match without_type_suffixes(name) {
            "llvm.read_register" | "llvm.read_volatile_register" => "llvm.read_register",
            "llvm.write_register" | "llvm.write_volatile_register" => "llvm.write_register",
            _ => {
                ensure!(call.metadata.is_empty(), "unsupported: metadata as an argument of {name}");
                return Ok(name.to_owned());
            }
        };
        let &[MetadataArgument::Node(node)] = call.metadata else { return wrong_arguments() };
        let Some(register) = node.elements().next() else { return wrong_arguments() };
        let text = register.text().to_ascii_lowercase();
        Ok(format!("{stem}.{}", text.strip_suffix(b"\0").unwrap_or(&text).escape_ascii()))
    }

    fn expand_intrinsic(&mut self, intrinsic: Intrinsic, call: &Call) -> Result<Value> {
        let Call { result_type: ty, arguments, flags, .. } = *call;
        match (intrinsic, arguments) {
            (Intrinsic::Ignored, _) => Ok(Value::reg(TypeId::PTR, self.func.undef(Type::PTR))),
            (Intrinsic::Identity, &[value, ..]) => {
                self.parts(value).map(|parts| self.value_of_parts(value.ty(), parts.start))
            }
            (Intrinsic::True, _) => self.number(TypeId::I1, 1),
            (Intrinsic::Absolute, &[value, _least_is_poison]) => {
                self.expect_int(value)?;
                self.uniform(G_ABS, &[value], flags)
            }
            (Intrinsic::Integer(opcode, count), &[first, ..]) if arguments.len() == count.into() => {
                let bits = self.expect_int(first)?.lane_bits();
                ensure!(opcode != G_BSWAP || bits.is_multiple_of(16), "an odd number of bytes");
                self.uniform(opcode, arguments, flags)
            }
            (Intrinsic::Float(opcode, count), &[first, ..]) if arguments.len() == count.into() => {
                self.expect_float(first)?;
                self.uniform(opcode, arguments, flags)
            }
            // LLVM still reads this form, which is older than the flag.
            (Intrinsic::CountZeros(defined, _), &[value]) => {
                self.expect_int(value)?;
                self.uniform(defined, &arguments[..1], flags)
            }
            (Intrinsic::CountZeros(defined, undefined), &[value, zero_is_poison]) => {
                self.expect_int(value)?;
                let opcode = if self.immediate(zero_is_poison)? == 0 { defined } else { undefined };
                self.uniform(opcode, &[value], flags)
            }
            (Intrinsic::WithOverflow(opcode), &[lhs, rhs]) => {
                let sum = self.expect_int(lhs)?;
                self.types().expect(rhs.ty(), lhs.ty())?;
                let inputs = operands![self.reg(lhs)?, self.reg(rhs)?];
                self.two_results(opcode, ty, [sum, sum.with_int_lanes(1)], inputs)
            }
            (Intrinsic::ThreeWayCompare(opcode), &[lhs, rhs]) => {
                let (from, to) = (self.expect_int(lhs)?, self.mir(ty));
                self.types().expect(rhs.ty(), lhs.ty())?;
                ensure!(to.is_int() && to.lane_bits() >= 2 && to.lanes() == from.lanes(), "wrong result type");
                let inputs = operands![self.reg(lhs)?, self.reg(rhs)?];
                Ok(self.emit(opcode, ty, inputs, flags))
            }
            (Intrinsic::Convert(opcode), &[source]) => self.cast(opcode, source, ty, flags),
            (Intrinsic::Scale(opcode), &[value, power]) => {
                let (lanes, power_lanes) = (self.expect_float(value)?.lanes(), self.expect_int(power)?.lanes());
                ensure!(power_lanes == if opcode == G_FPOWI { 1 } else { lanes }, "wrong number of lanes");
                let inputs = operands![self.reg(value)?, self.reg(power)?];
                Ok(self.emit(opcode, value.ty(), inputs, flags))
            }
            (Intrinsic::Split(opcode), &[source]) => {
                let first = self.expect_float(source)?;
                let exponent_bits = self.mir(self.types().member(ty, 1)?.ty).lane_bits();
                let second = if opcode == G_FFREXP { first.with_int_lanes(exponent_bits) } else { first };
                let inputs = operands![self.reg(source)?];
                self.two_results(opcode, ty, [first, second], inputs)
            }
            (Intrinsic::IsClass, &[value, classes]) => {
                self.expect_float(value)?;
                let ty = self.scratch.types.shaped_like(value.ty(), TypeId::I1)?;
                let inputs = operands![self.reg(value)?, self.immediate(classes)? as i64 & 0x3ff];
                Ok(self.emit(G_IS_FPCLASS, ty, inputs, Flags::empty()))
            }
            (Intrinsic::ConstrainedCompare(opcode), _) => self.constrained_compare(opcode, call),
            (Intrinsic::FromHalf | Intrinsic::ToHalf, &[source]) => {
                let [first, second] = if matches!(intrinsic, Intrinsic::FromHalf) {
                    [G_BITCAST, G_FPEXT]
                } else {
                    [G_FPTRUNC, G_BITCAST]
                };
                let half = self.scratch.types.scalar(Type::F16);
                let half = self.cast(first, source, half, Flags::empty())?;
                self.cast(second, half, ty, Flags::empty())
            }
            (Intrinsic::Reduce(opcode), &[vector]) => self.reduce(opcode, vector, flags),
            (Intrinsic::ReduceFrom(any_order, in_order, join), &[start, vector]) => {
                self.reduce_from([any_order, in_order, join], start, vector, flags)
            }
            (Intrinsic::Formula(formula), _) => self.formula(formula, call),
            (Intrinsic::Lanes(operation), _) => self.move_lanes(operation, ty, arguments),
            (Intrinsic::TypeInfoId, &[type_info]) => self.type_id_value(type_info, ty),
            (Intrinsic::IsConstant, &[value]) => self.is_constant(value, ty),
            (Intrinsic::Expect, &[value, expected, ref probability @ ..]) => self.expect(value, expected, probability),
            (Intrinsic::ObjectSize, _) => self.object_size(call),
            (Intrinsic::KeepAlive, _) => {
                arguments.iter().try_for_each(|&value| self.keep_alive(value)).map(|()| Value::VOID)
            }
            (Intrinsic::Record(kind), _) => {
                self.record(kind, call.metadata, None);
                Ok(Value::VOID)
            }
            _ => self.memory_intrinsic(intrinsic, call),
        }
    }

    fn number(&mut self, ty: TypeId, value: i64) -> Result<Value> {
        ensure!(self.mir(ty).is_int(), "wrong result type");
        Ok(Value::reg(ty, self.integer(self.mir(ty), value)))
    }

    /// An instruction on at most three arguments, which have the type of its result.
    fn uniform(&mut self, opcode: Opcode, arguments: &[Value], flags: Flags) -> Result<Value> {
        let mut inputs = [Operand::Imm(0); 3];
        for (input, &argument) in inputs.iter_mut().zip(arguments) {
            self.types().expect(argument.ty(), arguments[0].ty())?;
            *input = self.reg(argument)?.into();
        }
        Ok(self.emit(opcode, arguments[0].ty(), &inputs[..arguments.len()], flags))
    }

    fn two_results(&mut self, opcode: Opcode, pair: TypeId, types: [Type; 2], inputs: &[Operand]) -> Result<Value> {
        self.flatten(pair)?;
        ensure!(self.scratch.leaves.iter().map(|leaf| self.mir(leaf.ty)).eq(types), "wrong result type");
        let results = self.build().values(opcode, types, inputs);
        Ok(self.value_of_regs(pair, &results))
    }
}
