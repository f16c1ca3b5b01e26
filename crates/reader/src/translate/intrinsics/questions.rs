//! Intrinsics whose value depends on how much the compiler knows. In an open function they wait for the optimiser.

use gisel_mir::object_size::{self, SizeQuestion};
use gisel_mir::op::*;
use gisel_mir::{Flags, Inst, Type, operands};

use super::wrong_arguments;
use crate::constants::ConstKind;
use crate::error::Result;
use crate::translate::values::Form;
use crate::translate::{Call, Translator, Value};
use crate::types::TypeId;

/// How often, in 65,536 times, a value is what `llvm.expect` says.
const LIKELY: i64 = 65_503;

impl Translator<'_> {
    pub(super) fn object_size(&mut self, call: &Call) -> Result<Value> {
        // Old text leaves out the last arguments.
        let (&[pointer, _, ..], ..=4) = (call.arguments, call.arguments.len()) else { return wrong_arguments() };
        let ty = self.mir(call.result_type);
        ensure!(ty.is_int() && !ty.is_vector() && ty.bits() <= 128, "wrong result type");
        let mut question = SizeQuestion::empty();
        for (part, &argument) in SizeQuestion::all().iter().zip(&call.arguments[1..]) {
            question.set(part, self.immediate(argument)? != 0);
        }
        let inputs = operands![self.address(pointer)?, question.bits()];
        self.scratch.size_questions.push(Inst::new(self.func.inst_count()));
        Ok(self.emit(G_OBJECT_SIZE, call.result_type, inputs, Flags::empty()))
    }

    /// Runs when the function's phis exist.
    pub(in crate::translate) fn answer_size_questions(&mut self) {
        let func = &mut *self.func;
        for &inst in &self.scratch.size_questions {
            if func.is_erased(inst) {
                continue;
            }
            let answer = object_size::answer(func, self.module, inst, &self.empty_slots);
            if let Some(answer) = answer.or_else(|| (!func.is_open).then(|| object_size::no_answer(func, inst))) {
                func.replace_uses(func.reg(inst, 0), answer);
                func.erase(inst);
            }
        }
        func.forget_users();
    }

    pub(super) fn is_constant(&mut self, value: Value, ty: TypeId) -> Result<Value> {
        let is_number = match value.form() {
            Form::Constant(id) => matches!(
                self.pool().get(id)?.kind,
                ConstKind::Zero | ConstKind::Bits(_) | ConstKind::Wide(_) | ConstKind::Bytes(_)
            ),
            Form::Reg(reg) => self.func.bits_of(reg).is_some(),
            Form::Parts(_) | Form::Inserted(_) | Form::Forward(_) => false,
        };
        if is_number || !self.func.is_open || self.mir(value.ty()) == Type::NONE || ty != TypeId::I1 {
            return self.number(ty, is_number.into());
        }
        let inputs = operands![self.reg(value)?];
        Ok(self.emit(G_IS_CONSTANT, ty, inputs, Flags::empty()))
    }

    pub(super) fn expect(&mut self, value: Value, expected: Value, probability: &[Value]) -> Result<Value> {
        let ty = self.expect_int(value)?;
        self.types().expect(expected.ty(), value.ty())?;
        let (value_reg, mut chance) = (self.reg(value)?, LIKELY);
        if !self.func.is_open || ty.is_vector() {
            return Ok(Value::reg(value.ty(), value_reg));
        }
        if let &[probability] = probability {
            let probability = self.reg(probability)?;
            let bits = self.func.bits_of(probability).unwrap_or(0);
            chance = (f64::from_bits(bits as u64).clamp(0.0, 1.0) * 65_536.0) as i64;
        }
        let inputs = operands![value_reg, self.reg(expected)?, chance];
        Ok(self.emit(G_EXPECT, value.ty(), inputs, Flags::empty()))
    }

    /// Inlining gives the types of exceptions other numbers.
    pub(super) fn type_id_value(&mut self, type_info: Value, ty: TypeId) -> Result<Value> {
        let id = i64::from(self.type_id(type_info)?);
        if self.func.is_open && matches!(ty, TypeId::I32 | TypeId::I64) {
            return Ok(self.emit(G_TYPE_ID, ty, operands![id], Flags::empty()));
        }
        self.number(ty, id)
    }
}
