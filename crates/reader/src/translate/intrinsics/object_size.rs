//! `llvm.objectsize`: how many bytes lie between a pointer and the end of its object.
//!
//! The optimiser answers these. Those of unoptimised code are left, and `_FORTIFY_SOURCE` checks nothing where the
//! answer is "unknown".

use gisel_mir::module::Linkage;
use gisel_mir::op::*;
use gisel_mir::{Anchor, Inst, Opcode, ParamFlags, Reg, Type, low_mask};

use super::wrong_arguments;
use crate::error::Result;
use crate::header::Definition;
use crate::translate::values::Form;
use crate::translate::{Call, Translator, Value};

/// How many instructions one question may look at, and how far back it looks for a phi.
const MOST_STEPS: u32 = 64;
const MOST_PHIS: usize = 256;

struct Question {
    /// Where there are several objects, the least answer counts, and else the greatest.
    wants_least: bool,
    null_is_unknown: bool,
    /// The answer may be computed when the program runs.
    is_dynamic: bool,
    steps_left: u32,
}

impl Translator<'_> {
    pub(super) fn object_size(&mut self, call: &Call) -> Result<Value> {
        // Old text leaves out the last arguments.
        let (&[pointer, _, ..], ..=4) = (call.arguments, call.arguments.len()) else { return wrong_arguments() };
        let ty = self.mir(call.result_type);
        ensure!(ty.is_int() && !ty.is_vector(), "wrong result type");
        let is_set =
            |index: usize| call.arguments.get(index).map_or(Ok(false), |&it| self.immediate(it).map(|bit| bit != 0));
        let mut question = Question {
            wants_least: is_set(1)?,
            null_is_unknown: is_set(2)?,
            is_dynamic: is_set(3)?,
            steps_left: MOST_STEPS,
        };
        let (pointer, zero) = (self.address(pointer)?, self.func.const_int(Type::I64, 0));
        let bytes = self.bytes_left(&mut question, pointer, zero);
        let answer = match bytes.map(|bytes| (bytes, self.func.bits_of(bytes))) {
            Some((_, Some(known))) if known <= low_mask(ty.bits().min(63)) => self.integer(ty, known as i64),
            Some((computed, None)) if ty == Type::I64 => computed,
            _ => self.integer(ty, if question.wants_least { 0 } else { -1 }),
        };
        Ok(Value::reg(call.result_type, answer))
    }

    /// The answer for `offset` bytes past `pointer`, as an `i64`.
    fn bytes_left(&mut self, question: &mut Question, pointer: Reg, offset: Reg) -> Option<Reg> {
        question.steps_left = question.steps_left.checked_sub(1)?;
        if let Some((anchor, start)) = self.func.address_of(pointer) {
            let size = self.size_of_anchor(question, anchor)?;
            let [size, start] = [size as i64, start.into()].map(|number| self.func.const_int(Type::I64, number));
            let offset = self.combine(question, G_ADD, offset, start)?;
            return self.combine(question, G_USUBSAT, size, offset);
        }
        if self.func.bits_of(pointer) == Some(0) && self.func.ty(pointer) == Type::PTR && !question.null_is_unknown {
            return Some(self.func.const_int(Type::I64, 0));
        }
        let Some(def) = self.func.def(pointer) else { return self.bytes_left_of_phi(question, pointer, offset) };
        let size = match self.func.opcode(def) {
            G_PTR_ADD => {
                let [_, base, step] = self.func.regs(def);
                let offset = self.combine(question, G_ADD, offset, step)?;
                return self.bytes_left(question, base, offset);
            }
            G_SELECT => {
                let [_, condition, if_true, if_false] = self.func.regs(def);
                let if_true = self.bytes_left(question, if_true, offset)?;
                let if_false = self.bytes_left(question, if_false, offset)?;
                if question.is_dynamic {
                    return Some(self.build().select(condition, if_true, if_false));
                }
                return self.bound(question, if_true, if_false);
            }
            G_DYN_STACKALLOC => self.func.reg(def, 1),
            G_CALL | G_INVOKE if self.func.def_count(def) == 1 => self.allocated_size(question, def)?,
            G_ARGUMENTS => {
                let position = self.func.defs(def).position(|reg| reg == pointer)?;
                let param = self.func.param(self.func.signature.params, position);
                let size = param.flags.contains(ParamFlags::BY_VALUE).then_some(param.size)?;
                self.func.const_int(Type::I64, size.into())
            }
            _ => return None,
        };
        self.combine(question, G_USUBSAT, size, offset)
    }

    fn size_of_anchor(&self, question: &Question, anchor: Anchor) -> Option<u64> {
        match anchor {
            Anchor::Slot(slot) if self.empty_slots.binary_search(&slot).is_ok() => Some(0),
            Anchor::Slot(slot) => Some(self.func.slots[slot.index()].size),
            Anchor::Symbol(symbol) => {
                let (global, linkage) = (&self.header.globals[symbol.index()], self.module[symbol].linkage);
                let Definition::Variable { initializer, .. } = global.definition else { return None };
                // The definition that the linker picks may be larger.
                let is_final = initializer.is_some() && !matches!(linkage, Linkage::Weak | Linkage::Common);
                let is_known = is_final || question.wants_least && linkage != Linkage::ExternalWeak;
                self.types().sized(global.value_type).ok().filter(|_| is_known).map(|data| data.size)
            }
            _ => None,
        }
    }

    /// What the callee's `allocsize` says of a call.
    fn allocated_size(&mut self, question: &Question, call: Inst) -> Option<Reg> {
        let (Anchor::Symbol(callee), 0) = self.func.address_of(self.func.reg(call, 1))? else { return None };
        let (size, count) = self.header.attributes_of(callee).function.as_ref()?.allocation_size?;
        // An aggregate would take several operands.
        let params = &self.types().as_function(self.header.globals[callee.index()].value_type).ok()?.params;
        if !params.iter().all(|&ty| self.types()[ty].is_leaf()) {
            return None;
        }
        let mut argument = |position: u32| {
            let reg = self.func.operands(call).get(2 + position as usize)?.as_reg()?;
            let ty = self.func.ty(reg);
            match self.func.bits_of(reg) {
                _ if !ty.is_int() || ty.is_vector() || ty.bits() > 64 => None,
                Some(bits) => Some(self.func.const_bits(Type::I64, bits)),
                None => question.is_dynamic.then(|| self.build().resize(G_ZEXT, Type::I64, reg)),
            }
        };
        let size = argument(size)?;
        let Some(count) = count else { return Some(size) };
        let count = argument(count)?;
        self.combine(question, G_MUL, size, count)
    }

    /// A phi has no instruction until the function ends.
    fn bytes_left_of_phi(&mut self, question: &mut Question, pointer: Reg, offset: Reg) -> Option<Reg> {
        let mut phis = self.scratch.flow.phis.iter().rev().take(MOST_PHIS);
        let phi = phis.find(|phi| matches!(phi.result.form(), Form::Reg(result) if result == pointer))?;
        // Only constants can be used away from the edge that they come by.
        let was_dynamic = std::mem::replace(&mut question.is_dynamic, false);
        let (ty, mut answer) = (phi.result.ty, None);
        for index in phi.incoming.clone() {
            let value = self.scratch.flow.incoming[index].0;
            if value.ty != ty || matches!(value.form(), Form::Forward(_)) {
                return None;
            }
            let incoming = self.reg(value).ok()?;
            let bytes = self.bytes_left(question, incoming, offset)?;
            answer = Some(self.bound(question, answer.unwrap_or(bytes), bytes)?);
        }
        question.is_dynamic = was_dynamic;
        answer
    }

    fn bound(&mut self, question: &Question, first: Reg, second: Reg) -> Option<Reg> {
        let is_less = self.func.bits_of(first)? < self.func.bits_of(second)?;
        Some(if is_less == question.wants_least { first } else { second })
    }

    /// An operation on `i64`s: a constant, or an instruction if the question allows one.
    fn combine(&mut self, question: &Question, opcode: Opcode, lhs: Reg, rhs: Reg) -> Option<Reg> {
        let (Some(lhs), Some(rhs)) = (self.func.bits_of(lhs), self.func.bits_of(rhs)) else {
            return question.is_dynamic.then(|| self.build().binary(opcode, lhs, rhs));
        };
        let bits = match opcode {
            G_ADD => lhs + rhs,
            G_MUL => Some(lhs * rhs).filter(|&product| product <= u64::MAX.into())?,
            _ => lhs.saturating_sub(rhs),
        };
        Some(self.func.const_bits(Type::I64, bits))
    }
}
