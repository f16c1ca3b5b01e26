//! Instructions other than calls.

use gisel_mir::op::*;
use gisel_mir::{Align, MemFlags, Opcode, Ordering};
use smallvec::SmallVec;

use super::body::BodyParser;
use super::keywords;
use crate::attributes::alignment;
use crate::error::Result;
use crate::translate::{ATOMIC_UPDATES, Access, Value};
use crate::types::TypeId;

impl BodyParser<'_> {
    pub(super) fn instruction(&mut self) -> Result<Value> {
        let before = self.lexer;
        match self.lexer.advance().word() {
            "load" => self.load(),
            "store" => self.store(),
            "getelementptr" => self.element_pointer(),
            "alloca" => self.alloca(),
            "cmpxchg" => self.compare_exchange(),
            "atomicrmw" => self.atomic_update(),
            "fence" => self.atomic(Access::default()).and_then(|access| self.scope.translator.fence(access)),
            word @ ("call" | "tail" | "musttail" | "notail" | "invoke") => self.call(word),
            "br" => self.branch(),
            "switch" => self.switch(),
            "indirectbr" => self.indirect_branch(),
            "ret" => {
                let ty = self.ty()?;
                let value = if ty == TypeId::VOID { Value::VOID } else { self.value(ty)? };
                self.scope.translator.ret(value)
            }
            "unreachable" => self.scope.translator.unreachable(),
            "resume" => self.typed_value().and_then(|value| self.scope.translator.resume(value)),
            "landingpad" => self.landing_pad(),
            "phi" => self.phi(),
            "icmp" => self.compare(G_ICMP),
            "fcmp" => self.compare(G_FCMP),
            "select" => {
                let (flags, [condition, if_true, if_false]) = (self.flags(G_SELECT)?, self.operands()?);
                self.scope.translator.select(condition, if_true, if_false, flags)
            }
            "fneg" => {
                let (flags, source) = (self.flags(G_FNEG)?, self.typed_value()?);
                self.scope.translator.negate(source, flags)
            }
            "freeze" => self.typed_value().and_then(|value| self.scope.translator.freeze(value)),
            "extractvalue" => {
                let (aggregate, indices) = (self.typed_value()?, self.indices()?);
                self.scope.translator.extract_value(aggregate, &indices)
            }
            "insertvalue" => {
                let ([aggregate, member], indices) = (self.operands()?, self.indices()?);
                self.scope.translator.insert_value(aggregate, member, &indices)
            }
            "extractelement" => {
                let [vector, index] = self.operands()?;
                self.scope.translator.extract_element(vector, index)
            }
            "insertelement" => {
                let [vector, element, index] = self.operands()?;
                self.scope.translator.insert_element(vector, element, index)
            }
            "shufflevector" => {
                let [first, second, mask] = self.operands()?;
                self.scope.translator.shuffle(first, second, mask)
            }
            "va_arg" => {
                let (list, (), ty) = (self.typed_value()?, self.lexer.expect(b',')?, self.ty()?);
                self.scope.translator.va_arg(list, ty)
            }
            "callbr" => self.call("callbr"),
            "catchswitch" | "catchpad" | "catchret" | "cleanuppad" | "cleanupret" => {
                bail!("unsupported: Windows exception handling")
            }
            word => match keywords::binary(word) {
                Some(opcode) => {
                    let (flags, [lhs, rhs]) = (self.flags(opcode)?, self.pair()?);
                    self.scope.translator.binary(opcode, lhs, rhs, flags)
                }
                None => self.cast(keywords::cast(word).ok_or_else(|| before.expected("an instruction"))?),
            },
        }
    }

    /// Values, each with its type.
    fn operands<const N: usize>(&mut self) -> Result<[Value; N]> {
        let mut values = [self.typed_value()?; N];
        for value in &mut values[1..] {
            self.lexer.expect(b',')?;
            *value = self.typed_value()?;
        }
        Ok(values)
    }

    /// Two values after one type.
    fn pair(&mut self) -> Result<[Value; 2]> {
        let lhs = self.typed_value()?;
        self.lexer.expect(b',')?;
        Ok([lhs, self.value(lhs.ty())?])
    }

    fn indices(&mut self) -> Result<SmallVec<[u64; 4]>> {
        std::iter::from_fn(|| self.lexer.eat_operand_comma().then(|| self.lexer.unsigned())).collect()
    }

    fn cast(&mut self, opcode: Opcode) -> Result<Value> {
        let (flags, source) = (self.flags(opcode)?, self.typed_value()?);
        self.lexer.expect_word("to")?;
        let ty = self.ty()?;
        self.scope.translator.cast(opcode, source, ty, flags)
    }

    fn compare(&mut self, opcode: Opcode) -> Result<Value> {
        let (flags, predicate, [lhs, rhs]) = (self.flags(opcode)?, self.predicate(opcode)?, self.pair()?);
        self.scope.translator.compare(predicate, lhs, rhs, flags)
    }

    fn branch(&mut self) -> Result<Value> {
        if self.lexer.token.word() == "label" {
            return self.label().and_then(|target| self.scope.translator.jump(target));
        }
        let condition = self.typed_value()?;
        let mut target = || self.lexer.expect(b',').and_then(|()| self.label());
        let (if_true, if_false) = (target()?, target()?);
        self.scope.translator.branch(condition, if_true, if_false)
    }

    fn switch(&mut self) -> Result<Value> {
        let value_and_label = |parser: &mut Self| {
            let value = parser.typed_value()?;
            parser.lexer.expect(b',')?;
            Ok((value, parser.label()?))
        };
        let ((value, default), mut cases) = (value_and_label(self)?, Vec::new());
        self.lexer.expect(b'[')?;
        while !self.lexer.eat(b']') {
            cases.push(value_and_label(self)?);
        }
        self.scope.translator.switch(value, default, &cases)
    }

    fn indirect_branch(&mut self) -> Result<Value> {
        let (address, mut targets) = (self.typed_value()?, Vec::new());
        self.lexer.expect(b',')?;
        self.lexer.expect(b'[')?;
        self.list(b']', |parser| parser.label().map(|target| targets.push(target)))?;
        self.scope.translator.indirect_branch(address, &targets)
    }

    fn phi(&mut self) -> Result<Value> {
        let (flags, ty, mut incoming) = (self.flags(G_PHI)?, self.ty()?, SmallVec::<[_; 8]>::new());
        let mut has_more = self.lexer.is(b'[');
        while has_more {
            self.lexer.expect(b'[')?;
            let (value, (), block) = (self.value(ty)?, self.lexer.expect(b',')?, self.block()?);
            incoming.push((value, block));
            self.lexer.expect(b']')?;
            has_more = self.lexer.eat_operand_comma();
        }
        self.scope.translator.phi(ty, &incoming, flags)
    }

    fn landing_pad(&mut self) -> Result<Value> {
        let (ty, is_cleanup, mut clauses) = (self.ty()?, self.lexer.eat_word("cleanup"), Vec::new());
        while let Some(word) = self.lexer.eat_with(|word| matches!(word, "catch" | "filter").then_some(word)) {
            clauses.push((word == "filter", self.typed_value()?));
        }
        self.scope.translator.landing_pad(ty, is_cleanup, &clauses)
    }

    fn element_pointer(&mut self) -> Result<Value> {
        let (flags, source, ()) = (self.flags(G_PTR_ADD)?, self.ty()?, self.lexer.expect(b',')?);
        let (base, mut indices) = (self.typed_value()?, SmallVec::<[_; 4]>::new());
        while self.lexer.eat_operand_comma() {
            indices.push(self.typed_value()?);
        }
        self.scope.translator.element_pointer(source, base, &indices, flags)
    }

    fn alloca(&mut self) -> Result<Value> {
        let is_special = matches!(self.lexer.token.word(), "inalloca" | "swifterror");
        ensure!(!is_special, "unsupported: an alloca with `inalloca` or `swifterror`");
        let (ty, mut count, mut align) = (self.ty()?, None, None);
        while self.lexer.eat_operand_comma() {
            match self.lexer.token.word() {
                "align" => align = Some(self.alignment()?),
                "addrspace" => {
                    let pointer = self.pointer_in_address_space()?;
                    ensure!(pointer == TypeId::PTR, "unsupported: an alloca in another address space");
                }
                _ => count = Some(self.typed_value()?),
            }
        }
        self.scope.translator.alloca(ty, count, align)
    }

    fn alignment(&mut self) -> Result<Align> {
        self.lexer.expect_word("align")?;
        self.located(|parser| alignment(parser.lexer.unsigned()?))
    }

    fn volatility(&mut self) -> Access {
        let flags = if self.lexer.eat_word("volatile") { MemFlags::VOLATILE } else { MemFlags::empty() };
        Access { flags, ..Access::default() }
    }

    fn ordering(&mut self) -> Result<Ordering> {
        self.lexer.expect_with("an ordering", |word| Ordering::ALL[1..].iter().copied().find(|it| it.name() == word))
    }

    /// Adds a scope and an ordering.
    fn atomic(&mut self, mut access: Access) -> Result<Access> {
        if self.lexer.eat_word("syncscope") {
            let scope = self.in_parentheses(|parser| parser.lexer.string())?;
            access.flags.set(MemFlags::SINGLE_THREAD, *scope == *b"singlethread");
        }
        Ok(Access { ordering: self.ordering()?, ..access })
    }

    /// What follows the operands of a memory access.
    fn access(&mut self, access: Access, is_atomic: bool) -> Result<Access> {
        let access = if is_atomic { self.atomic(access)? } else { access };
        Ok(Access { align: self.lexer.eat_operand_comma().then(|| self.alignment()).transpose()?, ..access })
    }

    fn load(&mut self) -> Result<Value> {
        let (is_atomic, access) = (self.lexer.eat_word("atomic"), self.volatility());
        let (ty, (), pointer) = (self.ty()?, self.lexer.expect(b',')?, self.typed_value()?);
        let access = self.access(access, is_atomic)?;
        self.scope.translator.load(ty, pointer, access)
    }

    fn store(&mut self) -> Result<Value> {
        let (is_atomic, access) = (self.lexer.eat_word("atomic"), self.volatility());
        let ([value, pointer], access) = (self.operands()?, self.access(access, is_atomic)?);
        self.scope.translator.store(value, pointer, access)
    }

    fn atomic_update(&mut self) -> Result<Value> {
        let access = self.volatility();
        let operation = |word| ATOMIC_UPDATES.into_iter().find(|&(name, _)| name == word);
        let (_, opcode) = self.lexer.expect_with("an atomic operation", operation)?;
        let ([pointer, value], access) = (self.operands()?, self.access(access, true)?);
        self.scope.translator.atomic_update(opcode, pointer, value, access)
    }

    fn compare_exchange(&mut self) -> Result<Value> {
        // A strong exchange is a valid weak one.
        self.lexer.eat_word("weak");
        let (access, [pointer, expected, new]) = (self.volatility(), self.operands()?);
        let (access, failure_ordering) = (self.atomic(access)?, self.ordering()?);
        let access = self.access(Access { failure_ordering, ..access }, false)?;
        self.scope.translator.compare_exchange(pointer, expected, new, access)
    }
}
