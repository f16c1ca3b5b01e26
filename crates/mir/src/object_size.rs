//! `G_OBJECT_SIZE`: how many bytes lie between a pointer and the end of its object.
//!
//! `_FORTIFY_SOURCE` checks nothing where the answer is "unknown", so even unoptimised code gets a real one.

use crate::module::{Linkage, SymbolKind};
use crate::op::*;
use crate::{Anchor, Builder, Function, Inst, Module, Opcode, ParamFlags, Reg, Slot, Type, low_mask};

/// How many instructions one question may look at.
const MOST_STEPS: u32 = 64;

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    pub struct SizeQuestion: i64 {
        /// Where there are several objects, the least answer counts, and else the greatest.
        const LEAST = 1;
        const NULL_IS_UNKNOWN = 1 << 1;
        /// The answer may be computed when the program runs.
        const DYNAMIC = 1 << 2;
    }
}

/// The answer to `inst`, if it is known. `empty_slots` is a sorted list of those whose one byte is only padding.
pub fn answer(func: &mut Function, module: &Module, inst: Inst, empty_slots: &[Slot]) -> Option<Reg> {
    let ([result, pointer], question) = (func.regs(inst), SizeQuestion::from_bits_truncate(func.imm(inst, 2)));
    let (ty, zero) = (func.ty(result), func.const_int(Type::I64, 0));
    let mut search = Search { b: Builder::before(func, inst), module, empty_slots, question, steps_left: MOST_STEPS };
    let bytes = search.bytes_left(pointer, zero)?;
    match func.bits_of(bytes) {
        Some(known) => (known <= low_mask(ty.bits().min(63))).then(|| func.const_bits(ty, known)),
        None => (ty == Type::I64).then_some(bytes),
    }
}

/// The answer that means "unknown".
pub fn no_answer(func: &mut Function, inst: Inst) -> Reg {
    let wants_least = SizeQuestion::from_bits_truncate(func.imm(inst, 2)).contains(SizeQuestion::LEAST);
    func.const_int(func.ty(func.reg(inst, 0)), if wants_least { 0 } else { -1 })
}

struct Search<'a> {
    b: Builder<'a>,
    module: &'a Module,
    empty_slots: &'a [Slot],
    question: SizeQuestion,
    steps_left: u32,
}

impl Search<'_> {
    fn is_dynamic(&self) -> bool {
        self.question.contains(SizeQuestion::DYNAMIC)
    }

    /// The answer for `offset` bytes past `pointer`, as an `i64`.
    fn bytes_left(&mut self, pointer: Reg, offset: Reg) -> Option<Reg> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        if let Some((anchor, start)) = self.b.func.address_of(pointer) {
            let [size, start] = [self.size_of(anchor)? as i64, start.into()].map(|it| self.b.int(Type::I64, it));
            let offset = self.combine(G_ADD, offset, start)?;
            return self.combine(G_USUBSAT, size, offset);
        }
        let func = &*self.b.func;
        if func.bits_of(pointer) == Some(0) && func.ty(pointer) == Type::PTR {
            return (!self.question.contains(SizeQuestion::NULL_IS_UNKNOWN)).then(|| self.b.int(Type::I64, 0));
        }
        let def = func.def(pointer)?;
        let size = match func.opcode(def) {
            G_PTR_ADD => {
                let [_, base, step] = func.regs(def);
                let offset = self.combine(G_ADD, offset, step)?;
                return self.bytes_left(base, offset);
            }
            G_SELECT => {
                let [_, condition, if_true, if_false] = func.regs(def);
                let (if_true, if_false) = (self.bytes_left(if_true, offset)?, self.bytes_left(if_false, offset)?);
                if self.is_dynamic() {
                    return Some(self.b.select(condition, if_true, if_false));
                }
                return self.bound(if_true, if_false);
            }
            G_PHI => return self.bytes_left_of_phi(def, offset),
            G_DYN_STACKALLOC => func.reg(def, 1),
            G_CALL | G_INVOKE if func.def_count(def) == 1 => self.allocated_size(def)?,
            G_ARGUMENTS => {
                let param = func.param(func.signature.params, func.defs(def).position(|reg| reg == pointer)?);
                let size = param.flags.contains(ParamFlags::BY_VALUE).then_some(param.size)?;
                self.b.int(Type::I64, size.into())
            }
            _ => return None,
        };
        self.combine(G_USUBSAT, size, offset)
    }

    fn size_of(&self, anchor: Anchor) -> Option<u64> {
        match anchor {
            Anchor::Slot(slot) if self.empty_slots.binary_search(&slot).is_ok() => Some(0),
            Anchor::Slot(slot) => Some(self.b.func.slots[slot.index()].size),
            Anchor::Symbol(symbol) => {
                let data = self.module.symbols.get(symbol.index())?;
                // The definition that the linker picks may be larger.
                let is_final = matches!(data.kind, SymbolKind::Variable(_))
                    && !matches!(data.linkage, Linkage::Weak | Linkage::Common);
                let is_bound = self.question.contains(SizeQuestion::LEAST) && data.linkage != Linkage::ExternalWeak;
                data.size.filter(|_| is_final || is_bound)
            }
            _ => None,
        }
    }

    /// What the callee's `allocsize` says of a call.
    fn allocated_size(&mut self, call: Inst) -> Option<Reg> {
        let func = &*self.b.func;
        let (size, count) = self.module.symbols.get(func.callee(call)?.index())?.attributes.as_ref()?.allocation_size?;
        // An aggregate takes several operands.
        if func.params(func.call_data(call)?.signature.params).iter().any(|it| it.flags.contains(ParamFlags::MEMBER)) {
            return None;
        }
        let size = self.argument(call, size)?;
        let Some(count) = count else { return Some(size) };
        let count = self.argument(call, count)?;
        self.combine(G_MUL, size, count)
    }

    fn argument(&mut self, call: Inst, position: u32) -> Option<Reg> {
        let reg = self.b.func.operands(call).get(2 + position as usize)?.as_reg()?;
        let ty = self.b.ty(reg);
        let is_usable = ty.is_int() && !ty.is_vector() && ty.bits() <= 64;
        (is_usable && (self.is_dynamic() || self.b.func.bits_of(reg).is_some()))
            .then(|| self.b.resize(G_ZEXT, Type::I64, reg))
    }

    fn bytes_left_of_phi(&mut self, phi: Inst, offset: Reg) -> Option<Reg> {
        // Only constants can be used away from the edge that they come by.
        let (question, mut answer) = (self.question, None);
        self.question.remove(SizeQuestion::DYNAMIC);
        for index in (1..self.b.func.operands(phi).len()).step_by(2) {
            let bytes = self.bytes_left(self.b.func.reg(phi, index), offset)?;
            answer = Some(self.bound(answer.unwrap_or(bytes), bytes)?);
        }
        self.question = question;
        answer
    }

    fn bound(&self, first: Reg, second: Reg) -> Option<Reg> {
        let is_less = self.b.func.bits_of(first)? < self.b.func.bits_of(second)?;
        Some(if is_less == self.question.contains(SizeQuestion::LEAST) { first } else { second })
    }

    /// An operation on `i64`s: a constant, or an instruction if the question allows one.
    fn combine(&mut self, opcode: Opcode, lhs: Reg, rhs: Reg) -> Option<Reg> {
        let (Some(lhs), Some(rhs)) = (self.b.func.bits_of(lhs), self.b.func.bits_of(rhs)) else {
            return self.is_dynamic().then(|| self.b.binary(opcode, lhs, rhs));
        };
        let bits = match opcode {
            G_ADD => lhs + rhs,
            G_MUL => Some(lhs * rhs).filter(|&product| product <= u64::MAX.into())?,
            _ => lhs.saturating_sub(rhs),
        };
        Some(self.b.func.const_bits(Type::I64, bits))
    }
}
