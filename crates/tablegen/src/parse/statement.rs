//! The statements that are not records: `let`, `foreach`, `if`, `defset`, `deftype`, `assert` and `dump`.

use super::scope::Scope;
use super::{Override, Parser};
use crate::eval::{Defset, Entry, Loop, Outcome, VariableKind};
use crate::lex::{Keyword, Token};
use crate::op::Op;
use crate::pool::Val;
use crate::source::Loc;
use crate::store::Check;
use crate::symbol::Symbol;
use crate::types::Type;

impl Parser<'_> {
    pub(super) fn statement(&mut self) -> Outcome {
        use Keyword::*;
        let Token::Keyword(keyword) = self.token else { return self.expected("a statement") };
        let parse = match keyword {
            Class | Multiclass | Defset if self.multiclass.is_some() => {
                return self.eval.fail_at(self.loc, "this statement is not allowed in a multiclass");
            }
            Class | Multiclass if !self.loops.is_empty() => {
                return self.eval.fail_at(self.loc, "this statement is not allowed in a 'foreach' or 'if'");
            }
            Assert => |this: &mut Self| this.assert().and_then(|check| this.add_entry(Entry::Check(check))),
            Dump => Self::dump_statement,
            Class => Self::class,
            Def => Self::def,
            Defm => Self::defm,
            Defset => Self::defset,
            Deftype => Self::deftype,
            Defvar => Self::defvar,
            Foreach => Self::foreach,
            If => Self::conditional,
            Let => Self::let_in,
            Multiclass => Self::multiclass,
            _ => return self.expected("a statement"),
        };
        self.nested(|this| this.advance().and_then(|()| parse(this)))
    }

    /// The statements up to and including a `}`.
    pub(super) fn statements(&mut self) -> Outcome {
        while !self.eat(b'}')? {
            if self.token == Token::End {
                return self.expected("'}'");
            }
            self.statement()?;
        }
        Ok(())
    }

    /// One statement, or several in braces.
    fn block(&mut self, scope: Scope) -> Outcome {
        self.scoped(scope, |this| if this.eat(b'{')? { this.statements() } else { this.statement() })
    }

    pub(super) fn add_entry(&mut self, entry: Entry) -> Outcome {
        match self.loops.last_mut() {
            Some(innermost) => {
                innermost.body.push(entry);
                Ok(())
            }
            None => self.eval.add_entry(entry, self.multiclass.as_mut().map(|multiclass| &mut multiclass.1)),
        }
    }

    pub(super) fn assert(&mut self) -> Outcome<Check> {
        let loc = self.loc;
        let condition = Some(self.value()?);
        self.expect(b',')?;
        let message = self.value()?;
        self.expect(b';')?;
        Ok(Check { loc, condition, message })
    }

    pub(super) fn dump(&mut self) -> Outcome<Check> {
        let loc = self.loc;
        let mut message = self.value()?;
        if message.def().is_some() {
            message = self.eval.apply(Op::Repr, Type::STRING, &[message])?;
        }
        self.expect(b';')?;
        Ok(Check { loc, condition: None, message })
    }

    /// Outside a record there is no final pass to wait for, so names are looked up at once.
    fn dump_statement(&mut self) -> Outcome {
        let mut check = self.dump()?;
        check.message = self.eval.resolve_names(check.message)?;
        self.add_entry(Entry::Check(check))
    }

    fn let_in(&mut self) -> Outcome {
        let outer = self.overrides.len();
        loop {
            let loc = self.loc;
            let field = self.name("the name of a field")?;
            let bits = if self.eat(b'<')? { self.bit_indices(b'>')? } else { Vec::new() };
            self.expect(b'=')?;
            let value = self.value()?;
            self.overrides.push(Override { loc, field, bits, value });
            if !self.eat(b',')? {
                break;
            }
        }
        self.expect_keyword(Keyword::In)?;
        self.block(Scope::Block)?;
        self.overrides.truncate(outer);
        Ok(())
    }

    fn loop_body(&mut self, loc: Loc, variable: Option<Symbol>, list: Val, scope: Scope) -> Outcome {
        self.loops.push(Loop { loc, variable, list, body: Vec::new() });
        self.block(scope)?;
        self.loops.pop().map_or(Ok(()), |finished| self.add_entry(Entry::Loop(finished)))
    }

    fn foreach(&mut self) -> Outcome {
        let loc = self.loc;
        let name = self.name("a name for the iteration variable")?;
        self.expect(b'=')?;
        let base = self.eval.stack.len();
        let list = if self.eat(b'{')? {
            self.push_ranges(b'}')?;
            self.eval.pop_list(Type::INT, base)?
        } else {
            let (loc, first) = (self.loc, self.value()?);
            if self.element_type(first).is_some() {
                first
            } else if self.eval.store.pool.int(first).is_some() {
                self.push_range(loc, first)?;
                self.eval.pop_list(Type::INT, base)?
            } else {
                return self.mismatch(loc, "a list or a range of known integers", first);
            }
        };
        self.expect_keyword(Keyword::In)?;
        let variable =
            self.eval.variable(name, self.element_type(list).unwrap_or(Type::INT), VariableKind::Iterator)?;
        self.loop_body(loc, Some(name), list, Scope::Local(name, variable))
    }

    /// Each arm becomes a loop that runs once or never, so that it can wait for a multiclass's arguments.
    fn conditional(&mut self) -> Outcome {
        let (loc, condition) = (self.loc, self.value()?);
        self.expect_keyword(Keyword::Then)?;
        let ty = self.eval.store.types.list(Type::BIT);
        let (once, never) = (self.eval.node(Op::List, ty, &[Val::of_bit(true)])?, self.eval.node(Op::List, ty, &[])?);
        let list = self.eval.apply(Op::If, ty, &[condition, once, never])?;
        self.loop_body(loc, None, list, Scope::Block)?;
        if self.eat_keyword(Keyword::Else)? {
            let list = self.eval.apply(Op::If, ty, &[condition, never, once])?;
            self.loop_body(loc, None, list, Scope::Block)?;
        }
        Ok(())
    }

    fn defset(&mut self) -> Outcome {
        let (loc, ty) = (self.loc, self.type_name()?);
        let Some(element) = self.eval.store.types.element(ty) else {
            return self.eval.fail_at(loc, "a defset must have a list type");
        };
        let (name_loc, name) = (self.loc, self.name("a name for the defset")?);
        if self.global(name).is_some() {
            return self.fail_about(name_loc, name, "'{}' is already defined");
        }
        self.expect(b'=')?;
        self.expect(b'{')?;
        self.eval.defsets.push(Defset { loc, element, defs: Vec::new() });
        self.statements()?;
        let defs = self.eval.defsets.pop().map_or(Vec::new(), |set| set.defs);
        *self.globals.entry(name) = Some(self.eval.node(Op::List, ty, &defs)?);
        Ok(())
    }

    fn deftype(&mut self) -> Outcome {
        let (loc, name) = (self.loc, self.name("a name for the type")?);
        if self.type_aliases.contains_key(&name) || self.eval.store.classes.get(name).is_some() {
            return self.fail_about(loc, name, "there is already a type named '{}'");
        }
        self.expect(b'=')?;
        let (loc, ty) = (self.loc, self.type_name()?);
        if self.eval.store.types.classes(ty).is_some() {
            return self.eval.fail_at(loc, "deftype cannot rename a class");
        }
        self.type_aliases.insert(name, ty);
        self.expect(b';')
    }
}
