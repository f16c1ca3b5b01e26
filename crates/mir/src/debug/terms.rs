//! Terms: how the value of a source variable follows from the function's values.
//!
//! A term is a 64-bit word, of which the reader takes the low bits that it needs. The others may hold anything, as in a
//! register. No term counts as a use, so none can change the code.

use crate::op::*;
use crate::{Anchor, Constant, Function, Inst, IntPredicate, Opcode, Operand, Reg, SlotKind, sign_extend};

crate::index_types! {
    pub struct TermId;
}

impl TermId {
    pub const UNKNOWN: TermId = TermId(0);
}

/// The widest constant that is described.
const MOST_CONSTANT_BITS: u32 = 512;

/// Operations on whole words, with DWARF's numbers. Division and comparisons are signed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Operator {
    And = 0x1a,
    Divide = 0x1b,
    Subtract = 0x1c,
    Multiply = 0x1e,
    Or = 0x21,
    Add = 0x22,
    ShiftLeft = 0x24,
    ShiftRight = 0x25,
    ShiftRightSigned = 0x26,
    Xor = 0x27,
    Equal = 0x29,
    GreaterOrEqual = 0x2a,
    Greater = 0x2b,
    LessOrEqual = 0x2c,
    Less = 0x2d,
    NotEqual = 0x2e,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Term {
    Unknown,
    /// A virtual register, and another way to its value.
    Value(Reg, TermId),
    /// What a `Value` becomes when its register is replaced.
    Same(TermId),
    Number(i64),
    Address(Anchor, i32),
    Binary(Operator, TermId, TermId),
    /// This many bytes at an address.
    Load(TermId, u8),
    /// The variable itself lies at this address.
    Memory(TermId),
    /// So many bits of the first, and then the second. It may be wider than a word.
    Join(TermId, u32, TermId),
}

impl Term {
    /// The same operation on the `image` of each operand.
    pub fn map(self, mut image: impl FnMut(TermId) -> TermId) -> Term {
        match self {
            Term::Binary(operator, lhs, rhs) => Term::Binary(operator, image(lhs), image(rhs)),
            Term::Load(address, bytes) => Term::Load(image(address), bytes),
            Term::Memory(address) => Term::Memory(image(address)),
            Term::Join(low, bits, high) => Term::Join(image(low), bits, image(high)),
            _ => self,
        }
    }
}

/// Each register has at most one term, which all others name. Changing that one redirects them all.
#[derive(Debug, Clone, Default)]
pub struct Terms {
    /// Term 1 comes first.
    list: Vec<Term>,
    /// By register.
    names: Vec<TermId>,
}

impl Terms {
    pub fn clear(&mut self) {
        self.list.clear();
        self.names.clear();
    }

    #[inline]
    pub fn add(&mut self, term: Term) -> TermId {
        let unknown = |id| id == TermId::UNKNOWN;
        match term {
            Term::Unknown => return TermId::UNKNOWN,
            Term::Binary(_, lhs, rhs) if unknown(lhs) || unknown(rhs) => return TermId::UNKNOWN,
            Term::Load(address, _) | Term::Memory(address) if unknown(address) => return TermId::UNKNOWN,
            _ => self.list.push(term),
        }
        TermId::new(self.list.len())
    }

    /// Never `Same`.
    #[inline]
    pub fn get(&self, mut id: TermId) -> Term {
        loop {
            match self.list.get(id.index().wrapping_sub(1)) {
                Some(&Term::Same(next)) => id = next,
                term => return term.copied().unwrap_or(Term::Unknown),
            }
        }
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Term> {
        self.list.iter_mut()
    }

    /// The term of a register, if anything has asked for it.
    #[inline]
    pub fn name_of(&self, reg: Reg) -> Option<TermId> {
        self.names.get(reg.index()).copied().filter(|&id| id != TermId::UNKNOWN)
    }

    /// More than the highest register that has a term.
    pub fn name_count(&self) -> usize {
        self.names.len()
    }

    /// Whoever asks for the register's term next gets a new one.
    pub(super) fn take_name(&mut self, reg: Reg) -> Option<TermId> {
        self.name_of(reg).inspect(|_| self.names[reg.index()] = TermId::UNKNOWN)
    }

    pub(super) fn forget(&mut self, name: TermId) {
        self.list[name.index() - 1] = Term::Unknown;
    }

    /// What named `reg` so far stands for `meaning` from now on.
    fn redefine(&mut self, reg: Reg, meaning: TermId) {
        if let Some(name) = self.take_name(reg) {
            self.list[name.index() - 1] = Term::Same(meaning);
        }
    }

    pub fn with_number(&mut self, operator: Operator, lhs: TermId, number: i64) -> TermId {
        let rhs = self.add(Term::Number(number));
        self.add(Term::Binary(operator, lhs, rhs))
    }

    /// Fills the word from the low `bits` of `value`.
    pub fn extend(&mut self, value: TermId, bits: u32, is_signed: bool) -> TermId {
        let unused = 64 - i64::from(bits);
        match self.get(value) {
            _ if unused == 0 => value,
            _ if !(1..64).contains(&bits) => TermId::UNKNOWN,
            Term::Number(number) if is_signed => self.add(Term::Number(number << unused >> unused)),
            Term::Number(number) => self.add(Term::Number(number & !(-1 << bits))),
            _ if is_signed => {
                let raised = self.with_number(Operator::ShiftLeft, value, unused);
                self.with_number(Operator::ShiftRightSigned, raised, unused)
            }
            _ => self.with_number(Operator::And, value, !(-1 << bits)),
        }
    }

    /// A generic opcode on integers of `bits` bits. A shift's amount must fill its word.
    pub fn calculate(&mut self, opcode: Opcode, bits: u32, lhs: TermId, rhs: TermId) -> TermId {
        let (operator, lhs, rhs) = match opcode {
            _ if bits > 64 => return TermId::UNKNOWN,
            G_ADD | G_PTR_ADD => (Operator::Add, lhs, rhs),
            G_SUB => (Operator::Subtract, lhs, rhs),
            G_MUL => (Operator::Multiply, lhs, rhs),
            G_AND => (Operator::And, lhs, rhs),
            G_OR => (Operator::Or, lhs, rhs),
            G_XOR => (Operator::Xor, lhs, rhs),
            G_SHL => (Operator::ShiftLeft, lhs, rhs),
            G_LSHR => (Operator::ShiftRight, self.extend(lhs, bits, false), rhs),
            G_ASHR => (Operator::ShiftRightSigned, self.extend(lhs, bits, true), rhs),
            G_SDIV => (Operator::Divide, self.extend(lhs, bits, true), self.extend(rhs, bits, true)),
            G_UDIV if bits < 64 => (Operator::Divide, self.extend(lhs, bits, false), self.extend(rhs, bits, false)),
            // Debuggers disagree on the sign of DWARF's own remainder.
            G_SREM | G_UREM => {
                let quotient = self.calculate(if opcode == G_SREM { G_SDIV } else { G_UDIV }, bits, lhs, rhs);
                (Operator::Subtract, lhs, self.add(Term::Binary(Operator::Multiply, quotient, rhs)))
            }
            _ => return TermId::UNKNOWN,
        };
        self.add(Term::Binary(operator, lhs, rhs))
    }

    pub fn compare(&mut self, predicate: IntPredicate, bits: u32, lhs: TermId, rhs: TermId) -> TermId {
        let [lhs, rhs] =
            [lhs, rhs].map(|side| match bits == 64 && !predicate.is_signed() && !predicate.is_equality() {
                true => self.with_number(Operator::Xor, side, i64::MIN),
                false => self.extend(side, bits, predicate.is_signed()),
            });
        let operator = match predicate {
            IntPredicate::Eq => Operator::Equal,
            IntPredicate::Ne => Operator::NotEqual,
            IntPredicate::Ult | IntPredicate::Slt => Operator::Less,
            IntPredicate::Ule | IntPredicate::Sle => Operator::LessOrEqual,
            IntPredicate::Ugt | IntPredicate::Sgt => Operator::Greater,
            IntPredicate::Uge | IntPredicate::Sge => Operator::GreaterOrEqual,
        };
        self.add(Term::Binary(operator, lhs, rhs))
    }

    /// `parts` have `bits` bits each, and the lowest comes first.
    pub fn join(&mut self, parts: &[TermId], bits: u32) -> TermId {
        parts.iter().rev().copied().reduce(|high, low| self.add(Term::Join(low, bits, high))).unwrap_or(TermId::UNKNOWN)
    }

    /// A scalar constant of at most 128 bits.
    pub fn constant(&mut self, value: u128, bits: u32) -> TermId {
        let low = self.add(Term::Number(sign_extend(value, bits.clamp(1, 64)) as i64));
        if bits <= 64 {
            return low;
        }
        let high = self.add(Term::Number((value >> 64) as i64));
        self.join(&[low, high], 64)
    }
}

impl Function {
    /// The term for the value of `reg`.
    #[inline]
    pub fn term_of(&mut self, reg: Reg) -> TermId {
        self.debug.terms.name_of(reg).filter(|_| !self.is_constant(reg)).unwrap_or_else(|| self.new_term(reg))
    }

    fn new_term(&mut self, reg: Reg) -> TermId {
        let (ty, constant) = (self.ty(reg), self.constant(reg));
        let terms = &mut self.debug.terms;
        match constant {
            None if reg.is_physical() => TermId::UNKNOWN,
            None => {
                if terms.names.len() <= reg.index() {
                    terms.names.resize((reg.index() + 1).next_multiple_of(64), TermId::UNKNOWN);
                }
                terms.names[reg.index()] = terms.add(Term::Value(reg, TermId::UNKNOWN));
                terms.names[reg.index()]
            }
            Some(Constant::Address(anchor @ (Anchor::Slot(_) | Anchor::Symbol(_)), offset)) => {
                terms.add(Term::Address(anchor, offset))
            }
            Some(Constant::Bits(bits)) if !ty.is_vector() => terms.constant(bits, ty.bits()),
            Some(Constant::Bits(_) | Constant::Lanes(_)) if ty.bits() <= MOST_CONSTANT_BITS => {
                let bytes = self.const_bytes(reg).unwrap_or_default();
                let word = |chunk: &[u8]| chunk.iter().rev().fold(0, |word, &byte| word << 8 | i64::from(byte));
                let terms = &mut self.debug.terms;
                let words: Vec<_> = bytes.chunks(8).map(|chunk| terms.add(Term::Number(word(chunk)))).collect();
                terms.join(&words, 64)
            }
            Some(_) => TermId::UNKNOWN,
        }
    }

    /// The term for a variable that is set to `reg`. Its bytes are whole.
    pub fn variable_term_of(&mut self, reg: Reg) -> TermId {
        let (term, bits) = (self.term_of(reg), self.ty(reg).bits());
        if bits.is_multiple_of(8) { term } else { self.debug.terms.extend(term, bits, false) }
    }

    /// Says that `old` is no longer computed, and that `new` has its low bits.
    #[inline]
    pub fn replace_term(&mut self, old: Reg, new: Reg) {
        if self.debug.terms.name_of(old).is_some() && old != new {
            let meaning = self.term_of(new);
            self.debug.terms.redefine(old, meaning);
        }
    }

    /// Says that `whole` is carried by `parts`, which have one type. The lowest comes first.
    pub fn split_term(&mut self, whole: Reg, parts: &[Reg]) {
        let terms: Vec<_> = parts.iter().map(|&part| self.term_of(part)).collect();
        let meaning = self.debug.terms.join(&terms, self.ty(parts[0]).bits());
        self.debug.terms.redefine(whole, meaning);
    }

    /// Says that `reg` is about to get another value, in place.
    pub fn retire_term(&mut self, reg: Reg) {
        if self.debug.terms.name_of(reg).is_some() {
            let meaning = self.def(reg).map_or(TermId::UNKNOWN, |def| self.recipe(def));
            self.debug.terms.redefine(reg, meaning);
        }
    }

    /// Says that `reg` is about to get a wider type, with zeros above its present one. Its recipe has to give those too.
    pub fn extend_term(&mut self, reg: Reg) {
        if let Some(name) = self.debug.terms.name_of(reg)
            && let Term::Value(_, recipe) = self.debug.terms.get(name)
        {
            let extended = self.debug.terms.extend(recipe, self.ty(reg).bits(), false);
            self.debug.terms.list[name.index() - 1] = Term::Value(reg, extended);
        }
    }

    /// Notes how to compute the result of `inst` without it, if a term names that.
    #[inline]
    pub fn salvage(&mut self, inst: Inst) {
        let Some(reg) = self.defs(inst).next() else { return };
        if let Some(name) = self.debug.terms.name_of(reg)
            && self.def(reg) == Some(inst)
            && self.debug.terms.get(name) == Term::Value(reg, TermId::UNKNOWN)
        {
            self.debug.terms.list[name.index() - 1] = Term::Value(reg, self.recipe(inst));
        }
    }

    /// Does that for every instruction that a term names, and for those that the new terms name in turn.
    pub fn salvage_all(&mut self) {
        let mut index = 0;
        while let Some(&term) = self.debug.terms.list.get(index) {
            if let Term::Value(reg, TermId::UNKNOWN) = term
                && let Some(def) = self.def(reg)
            {
                self.debug.terms.list[index] = Term::Value(reg, self.recipe(def));
            }
            index += 1;
        }
    }

    /// The result of a generic instruction, in terms of its inputs.
    fn recipe(&mut self, inst: Inst) -> TermId {
        let opcode = self.opcode(inst);
        if opcode.is_target() || self.def_count(inst) != 1 {
            return TermId::UNKNOWN;
        }
        let ty = self.ty(self.reg(inst, 0));
        match (opcode, self.inputs(inst)) {
            (
                COPY | G_BITCAST | G_FREEZE | G_ASSERT_ZEXT | G_ASSERT_SEXT | G_ASSERT_ALIGN,
                &[Operand::Reg(from, _), ..],
            ) => self.term_of(from),
            (G_MERGE_VALUES, &[Operand::Reg(first, _), ..]) => {
                let parts: Vec<_> = self.uses(inst).collect();
                let terms: Vec<_> = parts.into_iter().map(|part| self.term_of(part)).collect();
                self.debug.terms.join(&terms, self.ty(first).bits())
            }
            (G_LOAD | G_ZEXTLOAD | G_SEXTLOAD, &[Operand::Reg(address, _), Operand::Mem(access)])
                if self.is_stack_argument(address, access.bits.div_ceil(8)) && !ty.is_vector() =>
            {
                let address = self.term_of(address);
                let loaded = self.debug.terms.add(Term::Load(address, access.bits.div_ceil(8) as u8));
                if opcode == G_SEXTLOAD { self.debug.terms.extend(loaded, access.bits, true) } else { loaded }
            }
            _ if ty.is_vector() => TermId::UNKNOWN,
            (G_TRUNC | G_ANYEXT, &[Operand::Reg(from, _)]) => self.term_of(from),
            (G_ZEXT | G_SEXT | G_PTRTOINT | G_INTTOPTR, &[Operand::Reg(from, _)]) if ty.bits() <= 64 => {
                let (term, bits) = (self.term_of(from), self.ty(from).bits());
                self.debug.terms.extend(term, bits, opcode == G_SEXT)
            }
            (G_ICMP, &[Operand::IntPredicate(predicate), Operand::Reg(lhs, _), Operand::Reg(rhs, _)]) => {
                let (bits, lhs, rhs) = (self.ty(lhs).bits(), self.term_of(lhs), self.term_of(rhs));
                self.debug.terms.compare(predicate, bits, lhs, rhs)
            }
            (G_SHL | G_LSHR | G_ASHR, &[Operand::Reg(lhs, _), Operand::Reg(rhs, _)]) => {
                let (amount_bits, lhs, rhs) = (self.ty(rhs).bits(), self.term_of(lhs), self.term_of(rhs));
                let amount = self.debug.terms.extend(rhs, amount_bits, false);
                self.debug.terms.calculate(opcode, ty.bits(), lhs, amount)
            }
            (
                G_ADD | G_PTR_ADD | G_SUB | G_MUL | G_AND | G_OR | G_XOR | G_SDIV | G_UDIV | G_SREM | G_UREM,
                &[Operand::Reg(lhs, _), Operand::Reg(rhs, _)],
            ) if opcode != G_PTR_ADD || self.ty(rhs).bits() == 64 => {
                let (lhs, rhs) = (self.term_of(lhs), self.term_of(rhs));
                self.debug.terms.calculate(opcode, ty.bits(), lhs, rhs)
            }
            _ => TermId::UNKNOWN,
        }
    }

    /// Whether `address` is that of a scalar argument on the stack, which only one load knows of.
    fn is_stack_argument(&self, address: Reg, bytes: u32) -> bool {
        let Some((Anchor::Slot(slot), 0)) = self.address_of(address) else { return false };
        let slot = self.slots[slot.index()];
        matches!(slot.kind, SlotKind::Incoming(_))
            && (bytes.into()..=8).contains(&slot.size)
            && self.has_one_use(address)
    }
}
