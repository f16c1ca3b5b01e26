//! `class`, `def`, `multiclass` and `defm`, and the bodies of records.

use super::scope::Scope;
use super::{Override, Parser};
use crate::eval::{Draft, Entry, Evaluator, Outcome, Owner, VariableKind};
use crate::lex::{Keyword, Token};
use crate::op::Op;
use crate::pool::Val;
use crate::record::RecordId;
use crate::shape::{ShapeId, Slot};
use crate::store::{Stored, TemplateId};
use crate::symbol::Symbol;
use crate::types::Type;

fn apply_overrides(eval: &mut Evaluator, overrides: &[Override], draft: &mut Draft) -> Outcome {
    eval.spend(overrides.len())?;
    for Override { loc, field, bits, value } in overrides {
        if eval.find_field(draft, *field).and_then(|slot| eval.assign(draft, slot, bits, *value)).is_err() {
            eval.blame(*loc);
            return Err(eval.blame_record(draft.trail));
        }
    }
    Ok(())
}

impl Parser<'_> {
    pub(super) fn class(&mut self) -> Outcome {
        let (loc, name) = (self.loc, self.name("a name for the class")?);
        if self.type_aliases.contains_key(&name) {
            return self.fail_about(loc, name, "there is already a type named '{}'");
        }
        let trail = self.eval.store.sources.trail(loc);
        let template = self.new_template(name, ":");
        let (store, shape) = (&mut self.eval.store, ShapeId::default());
        let class = *store.classes.entry(name).get_or_insert(RecordId(store.records.len() as u32));
        // A class with nothing in it counts as a forward declaration.
        if let Some(earlier) = store.records.get(class.index())
            && (earlier.shape != shape || earlier.template.is_some_and(|id| !store.template(id).params.is_empty()))
        {
            return self.fail_about(loc, name, "class '{}' is already defined");
        }
        let name_variable = self.name_variable(template)?;
        self.record = self.eval.draft(name_variable, trail, false);
        let (serial, values) = (self.record.serial, Box::default());
        let stored = Stored { name, shape, values, trail, serial, template: Some(template), is_anonymous: false };
        match self.eval.store.records.get_mut(class.index()) {
            Some(declared) => *declared = stored,
            None => self.eval.store.records.push(stored),
        }
        self.class = Some(class);
        self.record_body(Some(template))?;
        self.class = None;
        self.warn_of_unused_parameters(template)
    }

    /// A class can be used inside itself, so the stored class follows the draft.
    fn publish_class(&mut self) -> Outcome {
        let Some(class) = self.class else { return Ok(()) };
        let stored = &mut self.eval.store.records[class.index()];
        (stored.shape, stored.values) = (self.record.shape, self.record.values.as_slice().into());
        if let Some(template) = stored.template {
            self.eval.store.template_mut(template).checks.clone_from(&self.record.checks);
        }
        self.eval.spend(self.record.values.len() / 16 + self.record.checks.len())
    }

    fn name_variable(&mut self, template: TemplateId) -> Outcome<Val> {
        self.eval.variable(self.eval.store.template(template).name_variable, Type::STRING, VariableKind::Param)
    }

    /// Whether what follows a record's name is next.
    pub(super) fn is_after_name(&self) -> bool {
        matches!(self.token, Token::Sign(b':' | b';' | b'{'))
    }

    /// The name of a `def` or `defm`, if it has one.
    fn record_name(&mut self) -> Outcome<Option<Val>> {
        if self.is_after_name() {
            return Ok(None);
        }
        let (loc, name) = (self.loc, self.name_value(Type::STRING)?);
        match self.eval.type_of(name) {
            _ if self.multiclass.is_some() => self.within_multiclass(name).map(Some),
            Type::NONE => Ok(None),
            Type::STRING => Ok(Some(name)),
            _ => self.mismatch(loc, "a string for the name", name),
        }
    }

    /// In a multiclass, a name that does not use `NAME` begins with it.
    fn within_multiclass(&mut self, name: Val) -> Outcome<Val> {
        let Some((template, _)) = self.multiclass else { return Ok(name) };
        if self.eval.mentions(name, Some(self.eval.store.template(template).name_variable)) {
            return Ok(name);
        }
        let prefix = self.name_variable(template)?;
        self.eval.node(Op::StrConcat, Type::STRING, &[prefix, name])
    }

    pub(super) fn def(&mut self) -> Outcome {
        let trail = self.eval.store.sources.trail(self.loc);
        let given = self.record_name()?;
        let name = given.map_or_else(|| self.eval.anonymous_name(), Ok)?;
        self.record = self.eval.draft(name, trail, given.is_none());
        let draft = self.record_body(None)?;
        self.add_entry(Entry::Def(draft))
    }

    /// Everything after the name of a class or def.
    fn record_body(&mut self, template: Option<TemplateId>) -> Outcome<Draft> {
        self.eval.owner = Owner::Draft;
        self.scoped(Scope::Record, |this| {
            if let Some(template) = template {
                this.parameters(template)?;
            }
            let mut has_more = this.eat(b':')?;
            while has_more {
                this.nested(Self::superclass)?;
                has_more = this.eat(b',')?;
            }
            apply_overrides(&mut this.eval, &this.overrides, &mut this.record)?;
            this.publish_class()?;
            if this.eat(b';')? {
                return Ok(());
            } else if !this.eat(b'{')? {
                return this.expected("'{' or ';'");
            }
            while !this.eat(b'}')? {
                this.nested(Self::body_item)?;
                this.publish_class()?;
            }
            this.forbid_semicolon()
        })?;
        self.eval.owner = Owner::None;
        Ok(std::mem::take(&mut self.record))
    }

    fn forbid_semicolon(&mut self) -> Outcome {
        if self.is_at(b';') { self.eval.fail_at(self.loc, "a body in braces takes no ';' after it") } else { Ok(()) }
    }

    fn superclass(&mut self) -> Outcome {
        let (class, arguments) = self.class_reference()?;
        if self.class.is_some_and(|own| own == class || self.eval.store.shape_of(class).classes.contains(&own)) {
            return self.eval.fail("a class cannot derive from itself");
        }
        let name = Some(self.record.name);
        self.eval.inherit(&mut self.record, class, &arguments, name)?;
        self.publish_class()
    }

    fn body_item(&mut self) -> Outcome {
        let check = match self.token {
            Token::Keyword(Keyword::Let) => return self.advance().and_then(|()| self.let_field()),
            Token::Keyword(Keyword::Defvar) => return self.advance().and_then(|()| self.defvar()),
            Token::Keyword(Keyword::Assert) => self.advance().and_then(|()| self.assert())?,
            Token::Keyword(Keyword::Dump) => self.advance().and_then(|()| self.dump())?,
            Token::End => return self.expected("'}'"),
            _ => return self.field(),
        };
        self.record.checks.push(check);
        Ok(())
    }

    fn field(&mut self) -> Outcome {
        let is_loose = self.eat_keyword(Keyword::Field)?;
        let ty = self.type_name()?;
        let (loc, name) = (self.loc, self.name("a name for the field")?);
        if name == Symbol::NAME || self.is_local_to_block(name) {
            return self.fail_about(loc, name, "'{}' is already defined");
        }
        let slot = self.eval.declare(&mut self.record, Slot { name, ty, is_loose })?;
        if self.eat(b'=')? {
            self.publish_class()?;
            let (loc, value) = (self.loc, self.value_of(ty)?);
            self.eval.assign(&mut self.record, slot, &[], value).map_err(|_| self.eval.blame(loc))?;
        }
        self.expect(b';')
    }

    fn let_field(&mut self) -> Outcome {
        let (loc, name) = (self.loc, self.name("the name of a field")?);
        let bits = if self.eat(b'{')? { self.bit_indices(b'}')? } else { Vec::new() };
        self.expect(b'=')?;
        let slot = self.eval.find_field(&self.record, name).map_err(|_| self.eval.blame(loc))?;
        let store = &mut self.eval.store;
        let ty = if bits.is_empty() {
            store.shape(self.record.shape).slots()[slot].ty
        } else {
            store.types.bits(bits.len())
        };
        let value = self.value_of(ty)?;
        self.expect(b';')?;
        self.eval.assign(&mut self.record, slot, &bits, value).map_err(|_| self.eval.blame(loc))
    }

    pub(super) fn multiclass(&mut self) -> Outcome {
        let (loc, name) = (self.loc, self.name("a name for the multiclass")?);
        let template = self.new_template(name, "::");
        if self.multiclasses.insert(name, (template, Vec::new())).is_some() {
            return self.fail_about(loc, name, "multiclass '{}' is already defined");
        }
        self.multiclass = Some((template, Vec::new()));
        self.scoped(Scope::Multiclass(template), |this| {
            this.parameters(template)?;
            let (mut inherited, name) = (Vec::new(), this.name_variable(template)?);
            let inherits = this.eat(b':')?;
            let mut has_more = inherits;
            while has_more {
                this.instantiate_multiclass(name, false, &mut inherited)?;
                has_more = this.eat(b',')?;
            }
            this.multiclass = Some((template, inherited));
            if inherits && this.eat(b';')? {
                return Ok(());
            }
            this.expect(b'{')?;
            if this.is_at(b'}') {
                return this.expected("at least one statement in the multiclass");
            }
            this.statements()?;
            this.forbid_semicolon()
        })?;
        self.multiclasses.extend(self.multiclass.take().map(|finished| (name, finished)));
        self.warn_of_unused_parameters(template)
    }

    /// Parses `Multiclass<...>`, and adds its entries to `out`.
    fn instantiate_multiclass(&mut self, name: Val, is_defm: bool, out: &mut Vec<Entry>) -> Outcome {
        let (loc, multiclass) = (self.loc, self.name("the name of a multiclass")?);
        let Some(&(template, _)) = self.multiclasses.get(&multiclass) else {
            return self.fail_about(loc, multiclass, "there is no multiclass '{}'");
        };
        // LLVM hands arguments to a base multiclass unconverted, which shows in how it numbers anonymous records.
        let arguments = self.arguments(template, loc, is_defm)?;
        let own = self.multiclass.as_ref().filter(|own| own.0 == template);
        let body = &own.unwrap_or(&self.multiclasses[&multiclass]).1;
        let is_final = self.multiclass.is_none() && self.loops.is_empty();
        self.eval
            .instantiate_multiclass((template, body), &arguments, name, is_defm.then_some(loc), is_final, out)
            .map_err(|_| self.eval.note(loc, "instantiated from multiclass"))
    }

    pub(super) fn defm(&mut self) -> Outcome {
        let name = match self.record_name()? {
            Some(name) => name,
            None => self.eval.anonymous_name().and_then(|name| self.within_multiclass(name))?,
        };
        self.expect(b':')?;
        let mut entries = Vec::new();
        self.instantiate_multiclass(name, true, &mut entries)?;
        // Multiclasses come first. From the first class on, all are classes for each new def to inherit.
        let mut is_class = false;
        while self.eat(b',')? {
            is_class |= matches!(self.token, Token::Name(next) if self.eval.store.classes.get(next).is_some());
            if !is_class {
                self.instantiate_multiclass(name, true, &mut entries)?;
                continue;
            }
            let (loc, (class, arguments)) = (self.loc, self.class_reference()?);
            self.eval.owner = Owner::Draft;
            for entry in &mut entries {
                let inherited =
                    entry.for_each_def(&mut |def| self.eval.inherit(def, class, &arguments, Some(def.name)));
                inherited.map_err(|_| self.eval.blame(loc))?;
            }
            self.eval.owner = Owner::None;
        }
        for mut entry in entries {
            entry.for_each_def(&mut |def| apply_overrides(&mut self.eval, &self.overrides, def))?;
            self.add_entry(entry)?;
        }
        self.expect(b';')
    }
}
