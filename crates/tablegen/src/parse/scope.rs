//! What a name means where it stands.

use super::Parser;
use crate::eval::{Outcome, Owner, VariableKind};
use crate::lex::Token;
use crate::op::Op;
use crate::pool::Val;
use crate::source::Loc;
use crate::store::TemplateId;
use crate::symbol::Symbol;
use crate::types::Type;

/// An item of the stack of scopes, which is searched from the top.
#[derive(Clone, Copy)]
pub(super) enum Scope {
    /// The start of a block. Above it, no two `defvar`s have one name.
    Block,
    /// A `defvar` or the variable of a `foreach`.
    Local(Symbol, Val),
    /// The bang operators' variables, then the fields and parameters of the record being parsed.
    Record,
    Multiclass(TemplateId),
}

impl Parser<'_> {
    /// Parses with `scope` and a new block on the stack.
    pub(super) fn scoped<T>(&mut self, scope: Scope, parse: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let height = self.scopes.len();
        self.scopes.extend([scope, Scope::Block]);
        let result = parse(self);
        self.scopes.truncate(height);
        result
    }

    pub(super) fn global(&self, name: Symbol) -> Option<Val> {
        self.eval.store.defs.get(name).map(Val::of_def).or_else(|| self.globals.get(name))
    }

    pub(super) fn is_local_to_block(&self, name: Symbol) -> bool {
        let mut block = self.scopes.iter().rev().take_while(|scope| !matches!(scope, Scope::Block));
        block.any(|scope| matches!(*scope, Scope::Local(local, _) if local == name))
    }

    fn is_field(&self, name: Symbol) -> bool {
        self.eval.store.shape(self.record.shape).find(name).is_some()
    }

    fn parameter(&mut self, template: TemplateId, name: Symbol) -> Outcome<Option<Val>> {
        let template = self.eval.store.template_mut(template);
        if name == Symbol::NAME {
            let variable = template.name_variable;
            return self.eval.variable(variable, Type::STRING, VariableKind::Param).map(Some);
        }
        Ok(template.params.iter_mut().find(|param| param.short_name == name).map(|param| {
            param.is_used = true;
            param.variable
        }))
    }

    fn in_record(&mut self, name: Symbol) -> Outcome<Option<Val>> {
        let shape = self.eval.store.shape(self.record.shape);
        if let Some(&(_, variable)) = self.iterators.iter().find(|iterator| iterator.0 == name) {
            Ok(Some(variable))
        } else if let Some(slot) = shape.find(name) {
            self.eval.variable(name, shape.slots()[slot].ty, VariableKind::Field).map(Some)
        } else if let Some(template) = self.class.and_then(|class| self.eval.store.record(class).template) {
            self.parameter(template, name)
        } else {
            Ok(None)
        }
    }

    /// The value of a name. In a record's name and after `#`, a name that is not local stands for itself.
    pub(super) fn look_up(&mut self, name: Symbol, loc: Loc, is_text: bool) -> Outcome<Val> {
        self.eval.spend(self.scopes.len() / 8)?;
        for index in (0..self.scopes.len()).rev() {
            let found = match self.scopes[index] {
                Scope::Local(local, value) if local == name => Some(value),
                Scope::Record => self.in_record(name)?,
                Scope::Multiclass(template) => self.parameter(template, name)?,
                _ => None,
            };
            if let Some(value) = found {
                return Ok(value);
            }
        }
        let text = Val::of_string(name);
        if is_text {
            Ok(text)
        } else if let Some(value) = self.global(name) {
            Ok(value)
        } else if self.record.name == text && self.multiclass.is_none() {
            // A def may name itself. The cast finds it once it is final.
            self.eval.node(Op::Cast, self.eval.store.shape(self.record.shape).ty, &[text])
        } else {
            self.fail_about(loc, name, "'{}' is not defined")
        }
    }

    /// Parses the name of a bang operator's variable.
    pub(super) fn iterator_name(&mut self) -> Outcome<Symbol> {
        if let Token::Name(name) = self.token
            && (self.is_field(name) || self.iterators.iter().any(|iterator| iterator.0 == name))
        {
            return self.fail_about(self.loc, name, "'{}' is already a field or an iteration variable");
        }
        self.name("a name for the iteration variable")
    }

    /// Parses the last operand of a bang operator that has these variables.
    pub(super) fn iterated_value(&mut self, variables: &[(Symbol, Type)], expected: Type) -> Outcome<Val> {
        let (outer, owner) = (self.iterators.len(), std::mem::replace(&mut self.eval.owner, Owner::Draft));
        for &(name, ty) in variables {
            let variable = self.eval.variable(name, ty, VariableKind::Iterator)?;
            self.iterators.push((name, variable));
        }
        let value = self.scoped(Scope::Record, |this| this.value_of(expected));
        self.iterators.truncate(outer);
        self.eval.owner = owner;
        value
    }

    pub(super) fn defvar(&mut self) -> Outcome {
        let loc = self.loc;
        let name = self.name("a name for the variable")?;
        let is_global = self.scopes.is_empty();
        if self.is_local_to_block(name) || self.is_field(name) || is_global && self.global(name).is_some() {
            return self.fail_about(loc, name, "'{}' is already defined");
        }
        self.expect(b'=')?;
        let value = self.value()?;
        if is_global {
            *self.globals.entry(name) = Some(value);
        } else {
            self.scopes.push(Scope::Local(name, value));
        }
        self.expect(b';')
    }
}
