//! Types, the parameters of classes and multiclasses, and the arguments given to them.

use super::Parser;
use crate::diagnostic::Severity;
use crate::eval::{Outcome, VariableKind};
use crate::lex::{Keyword, Token};
use crate::limits;
use crate::pool::Val;
use crate::record::RecordId;
use crate::source::Loc;
use crate::store::{Param, Template, TemplateId};
use crate::symbol::Symbol;
use crate::types::Type;

impl Parser<'_> {
    pub(super) fn type_name(&mut self) -> Outcome<Type> {
        let (token, loc) = (self.token, self.loc);
        if !matches!(token, Token::Keyword(_) | Token::Name(_)) {
            return self.expected("a type");
        }
        self.advance()?;
        match token {
            Token::Keyword(Keyword::Bit) => Ok(Type::BIT),
            Token::Keyword(Keyword::Int) => Ok(Type::INT),
            Token::Keyword(Keyword::String | Keyword::Code) => Ok(Type::STRING),
            Token::Keyword(Keyword::Dag) => Ok(Type::DAG),
            Token::Keyword(Keyword::List) => self.type_argument().map(|element| self.eval.store.types.list(element)),
            Token::Keyword(Keyword::Bits) => {
                self.expect(b'<')?;
                let Token::Int(width @ 0..) = self.token else { return self.expected("the number of bits") };
                if width > limits::BITS_WIDTH.most as i64 {
                    return self.eval.fail_at(self.loc, limits::BITS_WIDTH.message());
                }
                self.advance()?;
                self.expect(b'>')?;
                Ok(self.eval.store.types.bits(width as usize))
            }
            Token::Name(name) => match (self.type_aliases.get(&name), self.eval.store.classes.get(name)) {
                (Some(&ty), _) => Ok(ty),
                (_, Some(class)) => Ok(self.eval.store.record_type(vec![class])),
                _ => self.fail_about(loc, name, "there is no class or type '{}'"),
            },
            _ => self.eval.fail_at(loc, "expected a type"),
        }
    }

    /// `<type>`
    pub(super) fn type_argument(&mut self) -> Outcome<Type> {
        self.expect(b'<')?;
        self.rest_of_type_argument()
    }

    /// The `<type>` of a bang operator.
    pub(super) fn operator_type(&mut self) -> Outcome<Type> {
        self.expect(b'<')?;
        if self.token == Token::Keyword(Keyword::Code) {
            return self.expected("'string', as operators do not take the type 'code'");
        }
        self.rest_of_type_argument()
    }

    fn rest_of_type_argument(&mut self) -> Outcome<Type> {
        let ty = self.nested(Self::type_name)?;
        self.expect(b'>')?;
        Ok(ty)
    }

    pub(super) fn new_template(&mut self, name: Symbol, separator: &str) -> TemplateId {
        let store = &mut self.eval.store;
        let prefix = [store.symbols.text(name), separator].concat();
        let name_variable = store.symbols.intern(&[&prefix, "NAME"].concat());
        store.templates.push(Template { prefix, params: Vec::new(), name_variable, checks: Vec::new() });
        TemplateId(store.templates.len() as u32 - 1)
    }

    /// `<type name = default, ...>`, if it is there.
    pub(super) fn parameters(&mut self, template: TemplateId) -> Outcome {
        if !self.eat(b'<')? {
            return Ok(());
        }
        loop {
            self.nested(|this| this.declare_parameter(template))?;
            if !self.eat(b',')? {
                return self.expect(b'>');
            }
        }
    }

    fn declare_parameter(&mut self, template: TemplateId) -> Outcome {
        self.eat_keyword(Keyword::Field)?;
        let ty = self.type_name()?;
        let (loc, short_name) = (self.loc, self.name("a name for the template argument")?);
        let Template { prefix, params, .. } = self.eval.store.template(template);
        if short_name == Symbol::NAME || params.iter().any(|param| param.short_name == short_name) {
            return self.fail_about(loc, short_name, "'{}' is already defined");
        }
        let name = [prefix, self.eval.text(short_name)].concat();
        self.eval.spend(params.len() + name.len())?;
        let name = self.eval.store.symbols.intern(&name);
        let variable = self.eval.variable(name, ty, VariableKind::Param)?;
        let default = self.eval.coerce_for_field(Val::UNSET, ty)?.unwrap_or(Val::UNSET);
        let mut param = Param { short_name, name, variable, ty, default, has_default: false, is_used: false, loc };

        if self.eat(b'=')? {
            let (loc, value) = (self.loc, self.value_of(ty)?);
            let Some(default) = self.eval.coerce_for_field(value, ty)? else {
                return self.wrong_argument(loc, param, value);
            };
            param.default = default;
        }
        param.has_default = self.eval.is_complete(param.default);
        self.eval.store.template_mut(template).params.push(param);
        Ok(())
    }

    fn wrong_argument<T>(&mut self, loc: Loc, param: Param, value: Val) -> Outcome<T> {
        let (ty, name) = (self.eval.store.show_type(param.ty), self.eval.text(param.name));
        self.mismatch(loc, &format!("a value of type '{ty}' for '{name}'"), value)
    }

    pub(super) fn warn_of_unused_parameters(&mut self, template: TemplateId) -> Outcome {
        for index in 0..self.eval.store.template(template).params.len() {
            let param = self.eval.store.template(template).params[index];
            if !param.is_used && !self.loader.allows_unused_arguments {
                let message = format!("template argument '{}' is never used", self.eval.text(param.name));
                self.eval.report(Severity::Warning, param.loc, message)?;
            }
        }
        Ok(())
    }

    /// `Class<...>`, or `Class` alone.
    pub(super) fn class_reference(&mut self) -> Outcome<(RecordId, Vec<Val>)> {
        let (loc, name) = (self.loc, self.name("the name of a class")?);
        self.class_with_arguments(name, loc)
    }

    pub(super) fn class_with_arguments(&mut self, name: Symbol, loc: Loc) -> Outcome<(RecordId, Vec<Val>)> {
        let store = &self.eval.store;
        match store.classes.get(name).and_then(|class| Some((class, store.record(class).template?))) {
            Some((class, template)) => Ok((class, self.arguments(template, loc, true)?)),
            None if self.multiclasses.contains_key(&name) => {
                self.fail_about(loc, name, "'{}' is a multiclass, which only 'defm' can instantiate")
            }
            None => self.fail_about(loc, name, "there is no class '{}'"),
        }
    }

    /// `<value, name = value, ...>`, if it is there, as pairs of a position or name and a value. If `converts`, the
    /// values get their parameters' types.
    pub(super) fn arguments(&mut self, template: TemplateId, loc: Loc, converts: bool) -> Outcome<Vec<Val>> {
        let count = self.eval.store.template(template).params.len();
        let mut arguments = Vec::with_capacity(2 * count);
        let mut positional = 0;
        if self.eat(b'<')? && !self.eat(b'>')? {
            loop {
                let [key, value] = self.argument(template, &arguments, positional, converts)?;
                positional += usize::from(key.symbol().is_none());
                arguments.extend([key, value]);
                if self.eat(b'>')? {
                    break;
                } else if !self.eat(b',')? {
                    return self.expected("',' or '>'");
                }
            }
        }
        self.eval.spend(count)?;
        let named = arguments[2 * positional..].as_chunks::<2>().0;
        let is_missing = |param: &&Param| !param.has_default && named.iter().all(|pair| pair[0].name() != param.name);
        if let Some(&param) = self.eval.store.template(template).params[positional..].iter().find(is_missing) {
            let _ = self.fail_about::<()>(loc, param.name, "template argument '{}' needs a value");
            return Err(self.eval.note(param.loc, "it is declared here"));
        }
        Ok(arguments)
    }

    /// The next argument, after `earlier` ones of which the first `positional` have no name.
    fn argument(
        &mut self,
        template: TemplateId,
        earlier: &[Val],
        positional: usize,
        converts: bool,
    ) -> Outcome<[Val; 2]> {
        let (mut loc, follows_named) = (self.loc, earlier.len() > 2 * positional);
        let Some(mut param) = self.eval.store.template(template).params.get(earlier.len() / 2).copied() else {
            return self.eval.fail_at(loc, "too many template arguments");
        };
        let mut value = self.value_of(if follows_named { Type::NONE } else { param.ty })?;
        let mut key = Val::of_index(positional);
        if self.eat(b'=')? {
            let Some(name) = value.symbol() else { return self.mismatch(loc, "the name of an argument", value) };
            let params = &self.eval.store.template(template).params;
            let Some(index) = params.iter().position(|param| param.short_name == name) else {
                return self.fail_about(loc, name, "there is no template argument '{}'");
            };
            param = params[index];
            key = Val::of_string(param.name);
            if index < positional || earlier.iter().step_by(2).any(|&other| other == key) {
                return self.fail_about(loc, name, "template argument '{}' is given twice");
            }
            (loc, value) = (self.loc, self.value_of(param.ty)?);
            if value == Val::UNSET {
                return self.eval.fail_at(loc, "a named argument cannot be '?'");
            }
        } else if follows_named {
            return self.eval.fail_at(loc, "an argument without a name cannot follow one with a name");
        }
        match if converts { self.eval.coerce(value, param.ty)? } else { Some(value) } {
            Some(value) => Ok([key, value]),
            None => self.wrong_argument(loc, param, value),
        }
    }
}
