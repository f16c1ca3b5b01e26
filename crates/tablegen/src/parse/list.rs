//! List literals, slices, and ranges of integers.

use super::Parser;
use crate::eval::Outcome;
use crate::lex::Token;
use crate::op::Op;
use crate::pool::Val;
use crate::source::Loc;
use crate::types::Type;

impl Parser<'_> {
    pub(super) fn element_type(&self, list: Val) -> Option<Type> {
        self.eval.store.types.element(self.eval.type_of(list))
    }

    /// The type that `value` has in common with earlier values of type `so_far`.
    pub(super) fn widen(&mut self, so_far: Type, value: Val, loc: Loc) -> Outcome<Type> {
        match self.eval.store.common_type(so_far, self.eval.type_of(value)) {
            Some(ty) => Ok(ty),
            None => self.wrong_type(loc, so_far, value),
        }
    }

    pub(super) fn wrong_type<T>(&mut self, loc: Loc, expected: Type, found: Val) -> Outcome<T> {
        self.mismatch(loc, &format!("a value that suits type '{}'", self.eval.store.show_type(expected)), found)
    }

    /// Fails unless a value of type `found` may become one of type `expected`. Either may be unknown.
    pub(super) fn require_convertible(&mut self, found: Type, expected: Type) -> Outcome {
        if found == Type::NONE || expected == Type::NONE || self.eval.store.is_convertible(found, expected) {
            return Ok(());
        }
        let [found, expected] = [found, expected].map(|ty| self.eval.store.show_type(ty));
        self.eval.fail(format!("expected type '{expected}', but found type '{found}'"))
    }

    /// The hint for the items of a list, given the hint for the list.
    pub(super) fn expected_element(&mut self, expected: Type) -> Outcome<Type> {
        match self.eval.store.types.element(expected) {
            Some(element) => Ok(element),
            None if expected == Type::NONE => Ok(Type::NONE),
            None => {
                self.eval.fail(format!("expected type '{}', but found a list", self.eval.store.show_type(expected)))
            }
        }
    }

    /// `[a, b, ...]` with an optional `<type>`.
    pub(super) fn list(&mut self, expected: Type) -> Outcome<Val> {
        let expected = self.expected_element(expected)?;
        let (base, mut element) = (self.eval.stack.len(), Type::NONE);
        while !self.is_at(b']') {
            let (loc, item) = (self.loc, self.value_of(expected)?);
            element = self.widen(element, item, loc)?;
            self.eval.stack.push(item);
            if !self.eat(b',')? {
                break;
            }
        }
        if !self.eat(b']')? {
            return self.expected("',' or ']'");
        }
        if self.is_at(b'<') {
            let stated = self.type_argument()?;
            self.require_convertible(element, stated)?;
            element = stated;
        }
        self.require_convertible(element, expected)?;
        match (element, expected) {
            (Type::NONE, Type::NONE) => self.eval.fail("the type of this list is unknown; write it as in '[]<int>'"),
            (Type::NONE, element) | (element, _) => self.eval.pop_list(element, base),
        }
    }

    /// The end of a range, if `...` or `-` follows. In `1-3`, the lexer sees the number `-3`.
    fn range_end(&mut self) -> Outcome<Option<Val>> {
        match self.token {
            Token::Ellipsis | Token::Sign(b'-') => self.advance().and_then(|()| self.value()).map(Some),
            Token::Int(negated @ ..=0) => self.advance().map(|()| Some(self.eval.int(negated.wrapping_neg()))),
            Token::Int(_) => self.expected("'...' or ',' between the numbers"),
            _ => Ok(None),
        }
    }

    /// Pushes the integers of the range that begins with `first`.
    pub(super) fn push_range(&mut self, loc: Loc, first: Val) -> Outcome {
        let last = self.range_end()?.unwrap_or(first);
        match [first, last].map(|end| self.eval.store.pool.int(end)) {
            [Some(first @ 0..), Some(last @ 0..)] => self.eval.push_span(first, last),
            [Some(0..), _] => self.mismatch(loc, "a known integer that is not negative", last),
            _ => self.mismatch(loc, "a known integer that is not negative", first),
        }
    }

    /// Pushes the integers of `a...b, c, ...`, and takes the sign that closes them.
    pub(super) fn push_ranges(&mut self, close: u8) -> Outcome {
        loop {
            let (loc, first) = (self.loc, self.value()?);
            self.push_range(loc, first)?;
            if !self.eat(b',')? {
                return self.expect(close);
            }
        }
    }

    /// Ranges of bits, which are written from the most significant and returned from the least.
    pub(super) fn bit_indices(&mut self, close: u8) -> Outcome<Vec<usize>> {
        let base = self.eval.stack.len();
        self.push_ranges(close)?;
        let pool = &self.eval.store.pool;
        let indices = self.eval.stack.drain(base..).rev().filter_map(|index| pool.int(index));
        Ok(indices.map(|index| usize::try_from(index).unwrap_or(usize::MAX)).collect())
    }

    /// An index, a range of them, or a list of them.
    fn subscript(&mut self, indices: Type) -> Outcome<Val> {
        let (loc, first) = (self.loc, self.value()?);
        let last = self.range_end()?;
        let ty = self.eval.type_of(first);
        match last {
            None if ty == Type::INT || ty == indices => Ok(first),
            Some(last) if ty == Type::INT && self.eval.type_of(last) == Type::INT => {
                self.eval.apply(Op::Span, indices, &[first, last])
            }
            Some(last) if ty == Type::INT => self.mismatch(loc, "an integer to end the range", last),
            _ => self.mismatch(loc, "an integer or a list of integers", first),
        }
    }

    /// `list[index]` is an item. With anything more, even a comma, it is a list.
    pub(super) fn slice(&mut self, list: Val, _: Type) -> Outcome<Val> {
        let Some(element) = self.element_type(list) else {
            return self.eval.fail(format!("only a list can be indexed, not {}", self.eval.describe(list)));
        };
        let (ty, base) = (self.eval.store.types.list(Type::INT), self.eval.stack.len());
        // Lists of indices, with neighbouring single ones gathered on the stack.
        let mut parts = Vec::new();
        loop {
            let subscript = self.subscript(ty)?;
            let is_single = self.eval.type_of(subscript) == Type::INT;
            if is_single && parts.is_empty() && self.eval.stack.len() == base && self.eat(b']')? {
                return self.eval.apply(Op::Element, element, &[list, subscript]);
            } else if is_single {
                self.eval.stack.push(subscript);
            }
            let is_last = !self.eat(b',')? || self.is_at(b']');
            if (is_last || !is_single) && self.eval.stack.len() > base {
                parts.push(self.eval.pop_node(Op::List, ty, base)?);
            }
            parts.extend((!is_single).then_some(subscript));
            if is_last {
                break;
            }
        }
        self.expect(b']')?;
        let indices =
            parts[1..].iter().try_fold(parts[0], |all, &part| self.eval.apply(Op::ListConcat, ty, &[all, part]))?;
        self.eval.apply(Op::Slice, self.eval.type_of(list), &[list, indices])
    }
}
