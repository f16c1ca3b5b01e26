//! Values: literals, names, dags, and the suffixes `{bits}`, `[slice]`, `.field` and `# paste`.
//!
//! An *expected* type is a hint, which gives `[]` its element type. `Type::NONE` is no hint.

use super::Parser;
use crate::eval::Outcome;
use crate::lex::{Keyword, Token};
use crate::op::Op;
use crate::pool::Val;
use crate::source::Loc;
use crate::symbol::Symbol;
use crate::types::Type;

impl Parser<'_> {
    pub(super) fn value(&mut self) -> Outcome<Val> {
        self.value_of(Type::NONE)
    }

    pub(super) fn value_of(&mut self, expected: Type) -> Outcome<Val> {
        self.suffixed_value(expected, false)
    }

    /// A value in which global and unknown names stand for their own text, and which ends before a `{`.
    pub(super) fn name_value(&mut self, expected: Type) -> Outcome<Val> {
        self.suffixed_value(expected, true)
    }

    #[cold]
    pub(super) fn mismatch<T>(&mut self, loc: Loc, expected: &str, found: Val) -> Outcome<T> {
        self.eval.fail_at(loc, format!("expected {expected}, but found {}", self.eval.describe(found)))
    }

    fn suffixed_value(&mut self, expected: Type, is_name: bool) -> Outcome<Val> {
        self.nested(|this| {
            let mut value = this.simple_value(expected, is_name)?;
            loop {
                let suffix = match this.token {
                    Token::Sign(b'{') if !is_name => Self::bit_selection,
                    Token::Sign(b'[') => Self::slice,
                    Token::Sign(b'.') => Self::field_access,
                    Token::Sign(b'#') => Self::paste,
                    _ => return Ok(value),
                };
                let loc = this.loc;
                this.advance()?;
                value = suffix(this, value, expected).map_err(|_| this.eval.blame(loc))?;
            }
        })
    }

    fn simple_value(&mut self, expected: Type, is_name: bool) -> Outcome<Val> {
        let (token, loc) = (self.token, self.loc);
        self.advance()?;
        match token {
            Token::Int(int) => Ok(self.eval.int(int)),
            Token::Keyword(Keyword::True) => Ok(Val::of_index(1)),
            Token::Keyword(Keyword::False) => Ok(Val::of_index(0)),
            Token::Sign(b'?') => Ok(Val::UNSET),
            Token::Code(text) => Ok(Val::of_text(text, true)),
            Token::String(text) => self.adjacent_strings(text),
            Token::Binary { value, width } => {
                let base = self.eval.stack.len();
                self.eval.stack.extend((0..width).map(|bit| Val::of_bit(bit < 64 && value >> bit & 1 == 1)));
                self.eval.pop_bits(base)
            }
            // The name of a named argument.
            Token::Name(name) if self.is_at(b'=') => Ok(Val::of_string(name)),
            Token::Name(name) if self.is_at(b'<') => self.instance(name, loc),
            Token::Name(name) => self.look_up(name, loc, is_name),
            Token::Sign(b'{') => self.bits(),
            Token::Sign(b'[') => self.list(expected),
            Token::Sign(b'(') => self.dag(),
            Token::Bang(op) => self.operator(op, expected),
            _ => self.eval.fail_at(loc, "expected a value"),
        }
    }

    fn adjacent_strings(&mut self, first: Symbol) -> Outcome<Val> {
        if !matches!(self.token, Token::String(_)) {
            return Ok(Val::of_string(first));
        }
        let mut text = self.eval.text(first).to_owned();
        while let Token::String(next) = self.token {
            text.push_str(self.eval.text(next));
            self.advance()?;
        }
        self.eval.string(&text)
    }

    fn instance(&mut self, name: Symbol, loc: Loc) -> Outcome<Val> {
        let (class, arguments) = self.class_with_arguments(name, loc)?;
        let (ty, base) = (self.eval.store.record_type(vec![class]), self.eval.stack.len());
        self.eval.stack.push(Val::of_def(class));
        self.eval.stack.extend(arguments);
        self.eval.pop_instance(ty, base, loc)
    }

    /// `{a, b, ...}`, most significant first. Literal bits and `bits` variables are spliced in.
    fn bits(&mut self) -> Outcome<Val> {
        let base = self.eval.stack.len();
        while !self.is_at(b'}') {
            let (loc, part) = (self.loc, self.value()?);
            let store = &self.eval.store;
            let spliced = store.pool.node(part).filter(|node| matches!(node.op, Op::Bits | Op::Var));
            if let Some(width) = spliced.and_then(|node| store.types.width(node.ty)) {
                self.eval.spend(width)?;
                for index in (0..width).rev() {
                    let bit = self.eval.bit_of(part, index)?;
                    self.eval.stack.push(bit);
                }
            } else {
                let Some(bit) = self.eval.coerce(part, Type::BIT)? else { return self.mismatch(loc, "a bit", part) };
                self.eval.stack.push(bit);
            }
            if !self.eat(b',')? {
                break;
            } else if self.is_at(b'}') {
                return self.expected("a value");
            }
        }
        self.expect(b'}')?;
        self.eval.stack[base..].reverse();
        self.eval.pop_bits(base)
    }

    fn dag(&mut self) -> Outcome<Val> {
        if !matches!(self.token, Token::Name(_) | Token::Sign(b'?' | b'[') | Token::Bang(Op::Cast | Op::GetDagOperator))
        {
            return self.expected("the dag's operator");
        }
        let base = self.eval.stack.len();
        self.push_dag_pair()?;
        let mut has_more = !self.is_at(b')');
        while has_more {
            self.push_dag_pair()?;
            has_more = self.eat(b',')?;
        }
        if !self.eat(b')')? {
            return self.expected("',' or ')'");
        }
        self.eval.pop_node(Op::Dag, Type::DAG, base)
    }

    /// `value`, `value:$name` or `$name`.
    fn push_dag_pair(&mut self) -> Outcome {
        let is_bare_name = matches!(self.token, Token::Label(_));
        let value = if is_bare_name { Val::UNSET } else { self.value()? };
        let mut name = Val::UNSET;
        if is_bare_name || self.eat(b':')? {
            let Token::Label(label) = self.token else { return self.expected("a $name") };
            name = Val::of_string(label);
            self.advance()?;
        }
        self.eval.stack.extend([value, name]);
        Ok(())
    }

    fn bit_selection(&mut self, value: Val, _: Type) -> Outcome<Val> {
        let indices = self.bit_indices(b'}')?;
        match self.eval.select_bits(value, &indices)? {
            Some(bits) => Ok(bits),
            None => self.eval.fail(format!("these are not bits of {}", self.eval.describe(value))),
        }
    }

    fn field_access(&mut self, record: Val, _: Type) -> Outcome<Val> {
        let (loc, name) = (self.loc, self.name("the name of a field")?);
        match self.eval.store.field_type(record, name) {
            Some(ty) => self.eval.apply(Op::Field, ty, &[record, Val::of_string(name)]),
            None => {
                let message = format!("{} has no field '{}'", self.eval.describe(record), self.eval.text(name));
                self.eval.fail_at(loc, message)
            }
        }
    }

    /// `#` joins lists, or else strings. With nothing after it, it pastes nothing.
    fn paste(&mut self, left: Val, expected: Type) -> Outcome<Val> {
        if self.element_type(left).is_some() {
            if self.is_after_name() {
                return Ok(left);
            }
            let right = self.value_of(expected)?;
            return self.eval.apply(Op::ListConcat, self.eval.type_of(left), &[left, right]);
        }
        let left = self.pasted_text(left)?;
        let right = if self.is_after_name() { Val::of_string(Symbol::EMPTY) } else { self.name_value(Type::NONE)? };
        let right = self.pasted_text(right)?;
        self.eval.apply(Op::StrConcat, Type::STRING, &[left, right])
    }

    fn pasted_text(&mut self, value: Val) -> Outcome<Val> {
        match self.eval.type_of(value) {
            Type::NONE => self.eval.fail("'?' cannot be pasted"),
            Type::STRING => Ok(value),
            _ => self.eval.apply(Op::Cast, Type::STRING, &[value]),
        }
    }
}
