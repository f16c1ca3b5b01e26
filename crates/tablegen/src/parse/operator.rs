//! Parsing and type-checking the bang operators.

use super::Parser;
use super::signature::{Operand, signature};
use crate::eval::Outcome;
use crate::op::Op;
use crate::pool::Val;
use crate::types::Type;

impl Parser<'_> {
    /// Everything after `!name`.
    pub(super) fn operator(&mut self, op: Op, expected: Type) -> Outcome<Val> {
        let stated = match op {
            Op::Cast | Op::IsA | Op::Exists | Op::Instances | Op::GetDagArg => self.operator_type()?,
            Op::GetDagOperator if self.is_at(b'<') => self.operator_type()?,
            _ => Type::ANY_RECORD,
        };
        if matches!(op, Op::Instances | Op::GetDagOperator) && self.eval.store.types.classes(stated).is_none() {
            return self.eval.fail(format!("the type for !{} must be a class", op.name()));
        }
        self.expect(b'(')?;
        let value = match op {
            Op::If => self.choice(expected),
            Op::Cond => self.cond(expected),
            Op::Foreach | Op::Filter => self.map(op, expected),
            Op::Foldl => self.foldl(),
            Op::Range => self.range(),
            Op::Instances if self.is_at(b')') => {
                let (ty, any_name) = (self.eval.store.types.list(stated), self.eval.string(".*")?);
                self.eval.apply(op, ty, &[any_name, stated.to_operand()])
            }
            Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge => self.comparison(op, expected),
            Op::ListConcat | Op::ListRemove => self.list_operator(op, expected),
            _ => self.plain_operator(op, stated, expected),
        }?;
        self.expect(b')')?;
        Ok(value)
    }

    fn operand(&mut self, kind: Operand, expected: Type) -> Outcome<Val> {
        let (loc, value) = (self.loc, self.value_of(expected)?);
        if kind.accepts(self.eval.type_of(value), &mut self.eval.store) {
            return Ok(value);
        }
        self.mismatch(loc, &kind.describe(&self.eval.store), value)
    }

    /// Applies a binary operator to all the operands on the stack, from the right.
    fn pop_chain(&mut self, op: Op, ty: Type, base: usize) -> Outcome<Val> {
        let mut result = self.eval.stack[self.eval.stack.len() - 1];
        for place in (base..self.eval.stack.len() - 1).rev() {
            result = self.eval.apply(op, ty, &[self.eval.stack[place], result])?;
        }
        self.eval.stack.truncate(base);
        Ok(result)
    }

    fn plain_operator(&mut self, op: Op, stated: Type, expected: Type) -> Outcome<Val> {
        let signature = signature(op);
        let (mut operands, count) = ([Val::UNSET; 3], signature.operands.len());
        for (index, &kind) in signature.operands.iter().enumerate() {
            if let Some(default) = signature.default.filter(|_| index + 1 == count && !self.is_at(b',')) {
                operands[index] = self.eval.int(default);
                break;
            } else if index > 0 {
                self.expect(b',')?;
            }
            let hint = match kind {
                Operand::Like(ty) => ty,
                _ if op == Op::Subst && index > 0 => expected,
                _ => Type::NONE,
            };
            operands[index] = self.operand(kind, hint)?;
        }
        let ty = self.result_type(op, stated, operands)?.unwrap_or(signature.result);
        if count == 2 || signature.default.is_some() {
            self.require_convertible(ty, expected)?;
        }
        match op {
            Op::IsA | Op::Exists | Op::Instances => self.eval.apply(op, ty, &[operands[0], stated.to_operand()]),
            Op::Add | Op::Mul | Op::And | Op::Or | Op::Xor | Op::StrConcat | Op::Con => {
                let base = self.eval.stack.len();
                self.eval.stack.extend(&operands[..2]);
                while self.eat(b',')? {
                    let next = self.operand(Operand::Like(ty), ty)?;
                    self.eval.stack.push(next);
                }
                self.pop_chain(op, ty, base)
            }
            _ => self.eval.apply(op, ty, &operands[..count]),
        }
    }

    /// The type of an operator whose signature does not give it.
    fn result_type(&mut self, op: Op, stated: Type, operands: [Val; 3]) -> Outcome<Option<Type>> {
        let (first, element) = (self.eval.type_of(operands[0]), self.element_type(operands[0]));
        let store = &mut self.eval.store;
        Ok(match op {
            Op::Cast | Op::GetDagOperator | Op::GetDagArg => Some(stated),
            Op::Instances => Some(store.types.list(stated)),
            Op::ListSplat => Some(store.types.list(first)),
            Op::ListFlatten => element.filter(|&inner| store.types.element(inner).is_some()).or(Some(first)),
            Op::Subst => Some(store.type_of(operands[2])),
            Op::Head => element,
            Op::Tail => Some(first),
            Op::MakeDag if operands[1..] == [Val::UNSET; 2] => {
                return self.eval.fail("!dag needs a list of arguments or a list of names");
            }
            _ => None,
        })
    }

    fn comparison(&mut self, op: Op, expected: Type) -> Outcome<Val> {
        self.require_convertible(Type::BIT, expected)?;
        let (loc, left) = (self.loc, self.value()?);
        let (store, ty) = (&self.eval.store, self.eval.type_of(left));
        if ty != Type::STRING && !store.is_convertible(ty, Type::INT) {
            if !matches!(op, Op::Eq | Op::Ne) {
                return self.mismatch(loc, "a number or a string", left);
            } else if store.types.classes(ty).is_none() {
                return self.mismatch(loc, "a number, a string or a record", left);
            }
        }
        self.expect(b',')?;
        let right = self.operand(Operand::Like(ty), ty)?;
        self.eval.apply(op, Type::BIT, &[left, right])
    }

    /// `!listconcat` and `!listremove`, where each list is a hint for the next.
    fn list_operator(&mut self, op: Op, expected: Type) -> Outcome<Val> {
        let (base, mut ty) = (self.eval.stack.len(), if op == Op::ListConcat { expected } else { Type::NONE });
        loop {
            let (loc, list) = (self.loc, self.operand(Operand::List, ty)?);
            ty = self.widen(ty, list, loc)?;
            self.eval.stack.push(list);
            if self.eval.stack.len() == base + 1 {
                self.expect(b',')?;
            } else if op == Op::ListRemove || !self.eat(b',')? {
                return self.pop_chain(op, ty, base);
            }
        }
    }

    fn require_a_type(&mut self, op: Op, ty: Type) -> Outcome {
        if ty == Type::NONE { self.eval.fail(format!("every result of this !{} is '?'", op.name())) } else { Ok(()) }
    }

    fn choice(&mut self, expected: Type) -> Outcome<Val> {
        let condition = self.value()?;
        self.expect(b',')?;
        let yes = self.value_of(expected)?;
        self.expect(b',')?;
        let (loc, no) = (self.loc, self.value_of(expected)?);
        let ty = self.widen(self.eval.type_of(yes), no, loc)?;
        self.require_a_type(Op::If, ty)?;
        self.eval.apply(Op::If, ty, &[condition, yes, no])
    }

    fn cond(&mut self, expected: Type) -> Outcome<Val> {
        let (base, mut ty) = (self.eval.stack.len(), Type::NONE);
        loop {
            let condition = self.value()?;
            self.expect(b':')?;
            let (loc, value) = (self.loc, self.value_of(expected)?);
            ty = self.widen(ty, value, loc)?;
            self.eval.stack.extend([condition, value]);
            if !self.eat(b',')? || self.is_at(b')') {
                self.require_a_type(Op::Cond, ty)?;
                return self.eval.pop_cond(ty, base);
            }
        }
    }

    /// `!foreach` and `!filter`.
    fn map(&mut self, op: Op, expected: Type) -> Outcome<Val> {
        let name = self.iterator_name()?;
        self.expect(b',')?;
        let (loc, sequence) = (self.loc, self.value()?);
        self.expect(b',')?;
        let mut ty = self.eval.type_of(sequence);
        let body = match self.element_type(sequence) {
            Some(element) => {
                let hint = self.expected_element(expected)?;
                let hint = if op == Op::Filter && hint != Type::NONE { Type::INT } else { hint };
                let (loc, body) = (self.loc, self.iterated_value(&[(name, element)], hint)?);
                if op == Op::Foreach {
                    if body == Val::UNSET {
                        return self.mismatch(loc, "a value with a type", body);
                    }
                    ty = self.eval.store.types.list(self.eval.store.type_of(body));
                }
                body
            }
            None if op == Op::Foreach && ty == Type::DAG => {
                self.require_convertible(ty, expected)?;
                self.iterated_value(&[(name, ty)], Type::NONE)?
            }
            None => return self.mismatch(loc, if op == Op::Foreach { "a list or a dag" } else { "a list" }, sequence),
        };
        self.eval.apply(op, ty, &[Val::of_string(name), sequence, body])
    }

    fn foldl(&mut self) -> Outcome<Val> {
        let start = self.operand(Operand::Typed, Type::NONE)?;
        self.expect(b',')?;
        let list = self.operand(Operand::List, Type::NONE)?;
        self.expect(b',')?;
        let total = self.iterator_name()?;
        self.expect(b',')?;
        let (loc, item) = (self.loc, self.iterator_name()?);
        if item == total {
            return self.fail_about(loc, item, "'{}' already names the accumulator");
        }
        self.expect(b',')?;
        let (ty, element) = (self.eval.type_of(start), self.element_type(list).unwrap_or(Type::NONE));
        let (loc, body) = (self.loc, self.iterated_value(&[(total, ty), (item, element)], Type::NONE)?);
        if self.eval.type_of(body) != ty {
            let ty = self.eval.store.show_type(ty);
            return self.mismatch(loc, &format!("a value of type '{ty}', like the start of the !foldl"), body);
        }
        self.eval.apply(Op::Foldl, ty, &[start, list, Val::of_string(total), Val::of_string(item), body])
    }

    /// `!range(list)`, or `!range([start,] end [, step])`.
    fn range(&mut self) -> Outcome<Val> {
        let (loc, first) = (self.loc, self.value()?);
        let mut operands = [Val::of_index(0), first, Val::of_index(1)];
        if self.element_type(first).is_some() {
            operands[1] = self.eval.apply(Op::Size, Type::INT, &[first])?;
        } else if self.eval.type_of(first) != Type::INT {
            return self.mismatch(loc, "a list or an integer", first);
        } else if self.eat(b',')? {
            operands[0] = first;
            operands[1] = self.operand(Operand::Exactly(Type::INT), Type::NONE)?;
            if self.eat(b',')? {
                operands[2] = self.operand(Operand::Exactly(Type::INT), Type::NONE)?;
            }
        }
        let ty = self.eval.store.types.list(Type::INT);
        self.eval.apply(Op::Range, ty, &operands)
    }
}
