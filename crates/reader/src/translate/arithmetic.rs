//! Operators, conversions and comparisons.

use gisel_mir::op::*;
use gisel_mir::{Flags, Opcode, Operand, Props, Type, operands};

use super::{Translator, Value};
use crate::constants::Predicate;
use crate::error::Result;
use crate::types::TypeId;

impl Translator<'_> {
    #[inline]
    pub(super) fn expect_class(&self, value: Value, is_member: fn(Type) -> bool, class: &str) -> Result<Type> {
        let ty = self.mir(value.ty());
        if !is_member(ty) {
            self.types().sized(value.ty())?;
            bail!("expected {class}, found {}", self.types().show(value.ty()));
        }
        Ok(ty)
    }

    #[inline]
    pub(super) fn expect_int(&self, value: Value) -> Result<Type> {
        self.expect_class(value, Type::is_int, "an integer")
    }

    #[inline]
    pub(super) fn expect_float(&self, value: Value) -> Result<Type> {
        self.expect_class(value, Type::is_float, "a float")
    }

    #[inline]
    pub fn is_float(&self, ty: TypeId) -> bool {
        self.mir(ty).is_float()
    }

    pub fn binary(&mut self, opcode: Opcode, lhs: Value, rhs: Value, flags: Flags) -> Result<Value> {
        self.types().expect(rhs.ty(), lhs.ty())?;
        match opcode.desc().props.contains(Props::FLOAT_RESULT) {
            true => self.expect_float(lhs)?,
            false => self.expect_int(lhs)?,
        };
        let inputs = operands![self.reg(lhs)?, self.reg(rhs)?];
        Ok(self.emit_inline(opcode, lhs.ty(), inputs, flags))
    }

    pub fn negate(&mut self, source: Value, flags: Flags) -> Result<Value> {
        self.expect_float(source)?;
        let inputs = operands![self.reg(source)?];
        Ok(self.emit(G_FNEG, source.ty(), inputs, flags))
    }

    pub fn cast(&mut self, opcode: Opcode, source: Value, ty: TypeId, flags: Flags) -> Result<Value> {
        let reg = self.reg(source)?;
        let (from, to) = (self.mir(source.ty()), self.mir(ty));
        // The byte types, which are integers here, can be cast to and from pointers.
        let opcode = match opcode {
            G_BITCAST if from.is_pointer() && to == from.as_int() => G_PTRTOINT,
            G_BITCAST if to.is_pointer() && from == to.as_int() => G_INTTOPTR,
            _ => opcode,
        };
        let (narrows, widens) = (to.lane_bits() < from.lane_bits(), to.lane_bits() > from.lane_bits());
        let is_valid = match opcode {
            G_BITCAST => from == to || from.bits() == to.bits() && !from.is_pointer() && !to.is_pointer(),
            _ if from.lanes() != to.lanes() => false,
            G_TRUNC => from.is_int() && to.is_int() && narrows,
            G_ZEXT | G_SEXT => from.is_int() && to.is_int() && widens,
            G_FPTRUNC => from.is_float() && to.is_float() && narrows,
            G_FPEXT => from.is_float() && to.is_float() && widens,
            G_FPTOUI | G_FPTOSI | G_FPTOUI_SAT | G_FPTOSI_SAT => from.is_float() && to.is_int(),
            G_LROUND | G_LLROUND | G_INTRINSIC_LRINT | G_INTRINSIC_LLRINT => from.is_float() && to.is_int(),
            G_UITOFP | G_SITOFP => from.is_int() && to.is_float(),
            G_PTRTOINT => from.is_pointer() && to.is_int(),
            G_INTTOPTR => from.is_int() && to.is_pointer(),
            _ => from.is_pointer() && to.is_pointer(),
        };
        if !is_valid {
            let types = self.types();
            types.sized(ty)?;
            bail!("this conversion cannot turn {} into {}", types.show(source.ty()), types.show(ty));
        }
        let result = match opcode {
            _ if from == to => reg,
            G_PTRTOINT => {
                let address = self.build().cast(G_PTRTOINT, from.as_int(), reg);
                self.build().resize(G_ZEXT, to, address)
            }
            G_INTTOPTR => {
                let address = self.build().resize(G_ZEXT, to.as_int(), reg);
                match self.func.bits_of(address) {
                    Some(bits) => self.func.const_bits(to, bits),
                    None => self.build().cast(G_INTTOPTR, to, address),
                }
            }
            _ => return Ok(self.emit_inline(opcode, ty, operands![reg], flags)),
        };
        Ok(Value::reg(ty, result))
    }

    pub fn compare(&mut self, predicate: Predicate, lhs: Value, rhs: Value, flags: Flags) -> Result<Value> {
        self.types().expect(rhs.ty(), lhs.ty())?;
        let (opcode, predicate) = match predicate {
            Predicate::Int(predicate) => {
                self.expect_class(lhs, |ty| ty.is_int() || ty.is_pointer(), "an integer or pointer")?;
                (G_ICMP, Operand::IntPredicate(predicate))
            }
            Predicate::Float(predicate) => {
                self.expect_float(lhs)?;
                (G_FCMP, Operand::FloatPredicate(predicate))
            }
        };
        let ty = self.scratch.types.shaped_like(lhs.ty(), TypeId::I1)?;
        let inputs = operands![predicate, self.reg(lhs)?, self.reg(rhs)?];
        Ok(self.emit_inline(opcode, ty, inputs, flags))
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value, flags: Flags) -> Result<Value> {
        let ty = if_true.ty();
        self.types().expect(if_false.ty(), ty)?;
        if condition.ty() != TypeId::I1 {
            let mask = self.scratch.types.shaped_like(ty, TypeId::I1)?;
            self.types().expect(condition.ty(), mask)?;
        }
        let condition = self.reg(condition)?;
        if self.types()[ty].is_leaf() {
            let inputs = operands![condition, self.reg(if_true)?, self.reg(if_false)?];
            return Ok(self.emit(G_SELECT, ty, inputs, flags));
        }
        let pairs = self.parts(if_true)?.zip(self.parts(if_false)?);
        let start = self.scratch.parts.len();
        for (if_true, if_false) in pairs {
            let (if_true, if_false) = (self.scratch.parts[if_true], self.scratch.parts[if_false]);
            let chosen = self.build().select(condition, if_true, if_false);
            self.scratch.parts.push(chosen);
        }
        Ok(Value::parts(ty, start))
    }

    pub fn freeze(&mut self, source: Value) -> Result<Value> {
        let parts = self.parts(source)?;
        let start = self.scratch.parts.len();
        for index in parts {
            let part = self.scratch.parts[index];
            let frozen = self.build().unary(G_FREEZE, part);
            self.scratch.parts.push(frozen);
        }
        Ok(self.value_of_parts(source.ty(), start))
    }
}
