//! Variables, aliases, and functions up to their bodies.

use gisel_mir::Symbol;
use gisel_mir::debug::NodeId;
use gisel_mir::module::{Linkage, SymbolData, TlsModel};

use super::lexer::{COMDAT, GLOBAL, Kind, LOCAL, METADATA, Name};
use super::module::ModuleParser;
use super::outline::{BodyText, Entity};
use super::{Scope, keywords};
use crate::attributes::{AttributeList, alignment};
use crate::error::Result;
use crate::header::{Definition, Global, Role, utf8};
use crate::requests::{PROPERTIES, admit};
use crate::translate::Attachment;
use crate::types::TypeId;

/// A global as far as it has been read.
#[derive(Default)]
struct Draft {
    data: SymbolData,
    role: Role,
    /// Its linkage is written, and is one that a declaration can have.
    is_external: bool,
    attributes: AttributeList,
}

impl<'a> ModuleParser<'a, '_, '_> {
    fn linkage(&mut self) -> Draft {
        let written = self.lexer.eat_with(keywords::linkage);
        let (linkage, role) = written.unwrap_or_default();
        let dso_local = !self.lexer.eat_word("dso_preemptable") && self.lexer.eat_word("dso_local");
        let visibility = self.lexer.eat_with(keywords::visibility).unwrap_or_default();
        self.lexer.skip_if(matches!(self.lexer.token.word(), "dllimport" | "dllexport"));
        let is_external = matches!(written, Some((Linkage::External | Linkage::ExternalWeak, Role::Ordinary)));
        let data = SymbolData { linkage, dso_local, visibility, ..SymbolData::default() };
        Draft { data, role, is_external, ..Draft::default() }
    }

    fn unnamed_addr(&mut self, data: &mut SymbolData) {
        data.unnamed_addr = self.lexer.eat_word("unnamed_addr");
        data.local_unnamed_addr = data.unnamed_addr || self.lexer.eat_word("local_unnamed_addr");
    }

    /// Takes one of the properties that variables and functions share, if one comes next.
    fn placement(&mut self, name: &Name<'a>, data: &mut SymbolData) -> Result<bool> {
        if self.lexer.eat_word("section") {
            let section = self.lexer.string()?;
            data.section = Some(utf8(&section, "a section name")?).filter(|name| !name.is_empty()).map(Box::from);
        } else if self.lexer.eat_word("align") {
            data.align = Some(self.located(|parser| alignment(parser.lexer.unsigned()?))?);
        } else if self.lexer.eat_word("prefalign") {
            self.in_parentheses(|parser| parser.lexer.unsigned())?;
        } else if self.lexer.eat_word("comdat") {
            let comdats = &self.text.comdats;
            data.comdat = Some(*match self.lexer.is(b'(') {
                true => self.in_parentheses(|parser| parser.defined(COMDAT, "a comdat", comdats))?,
                false => comdats.get(name).ok_or_else(|| error!("${name} is not defined"))?,
            });
        } else if self.lexer.eat_word("code_model") {
            data.is_large = *self.lexer.string()? == *b"large";
        } else if self.lexer.token.word() == "partition" {
            self.property_of(name)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Takes a word that is a hint, or refuses it.
    fn property_of(&mut self, name: &Name) -> Result<()> {
        let word = self.lexer.token.word();
        if PROPERTIES.find(word, "").is_none() {
            return Err(self.lexer.expected("a property of a variable"));
        }
        admit(&PROPERTIES, word, "").map_err(|error| self.lexer.locate(error.within(name.text())))?;
        self.lexer.advance();
        Ok(())
    }

    /// Takes `!kind !node` pairs.
    fn attachments(&mut self) -> Result<Vec<(Attachment, NodeId)>> {
        let mut attachments = Vec::new();
        while self.lexer.token.kind == METADATA {
            let kind =
                self.located(|parser| Attachment::named(&String::from_utf8_lossy(parser.lexer.advance().text)))?;
            let node = self.metadata()?.id();
            attachments.extend(kind.map(|kind| (kind, node)));
        }
        Ok(attachments)
    }

    fn attach_all(&mut self, symbol: Symbol, attachments: Vec<(Attachment, NodeId)>) {
        self.scope.header.attachments.extend(attachments.into_iter().map(|(kind, node)| (symbol, kind, node)));
    }

    fn commit(&mut self, symbol: Symbol, draft: Draft, types: [TypeId; 2], definition: Definition) {
        let ([pointer, value_type], header) = (types, &mut *self.scope.header);
        let data = &mut self.scope.module.symbols[symbol.index()];
        *data = SymbolData { name: std::mem::take(&mut data.name), ..draft.data };
        header.constants[symbol.index()].ty = pointer;
        let global = &mut header.globals[symbol.index()];
        let attributes = header.attribute_lists.len() as u32;
        *global = Global { value_type, definition, role: draft.role, attributes, ..*global };
        header.attribute_lists.push(draft.attributes);
    }

    /// A variable, an alias or an ifunc.
    pub(super) fn variable(&mut self, entity: &Entity<'a>) -> Result<()> {
        let name = self.defined_name().map(|written| entity.name.clone().unwrap_or(written))?;
        let (symbol, mut draft) = (self.text.symbols[&name], self.linkage());
        if self.lexer.eat_word("thread_local") {
            draft.data.thread_local = Some(match self.lexer.is(b'(') {
                true => self.in_parentheses(|parser| parser.lexer.expect_with("a TLS model", keywords::tls_model))?,
                false => TlsModel::GeneralDynamic,
            });
        }
        self.unnamed_addr(&mut draft.data);
        let mut pointer = self.pointer_in_address_space()?;
        draft.data.is_set_outside = self.lexer.eat_word("externally_initialized");
        let known = |word| matches!(word, "global" | "constant" | "alias" | "ifunc").then_some(word);
        let (keyword, ty) = (self.lexer.expect_with("`global`, `constant`, `alias` or `ifunc`", known)?, self.ty()?);
        let definition = if let "alias" | "ifunc" = keyword {
            self.lexer.expect(b',')?;
            // An expression stands here without its type.
            pointer = match self.lexer.token.word() {
                "getelementptr" | "bitcast" | "addrspacecast" | "inttoptr" => self.type_of_expression()?,
                _ => self.ty()?,
            };
            self.constant(pointer).map(if keyword == "alias" { Definition::Alias } else { Definition::Ifunc })?
        } else {
            let initializer = if draft.is_external { None } else { Some(self.constant(ty)?) };
            Definition::Variable { initializer, is_constant: keyword == "constant" }
        };
        while self.lexer.eat(b',') {
            if self.lexer.token.kind == METADATA {
                let attachments = self.attachments()?;
                self.attach_all(symbol, attachments);
            } else if !self.placement(&name, &mut draft.data)? {
                self.property_of(&name)?;
            }
        }
        if self.lexer.token.kind != Kind::End {
            self.global_attributes(&mut draft.attributes)?;
        }
        self.commit(symbol, draft, [pointer, ty], definition);
        Ok(())
    }

    /// Looks ahead for the type of a cast, or of the base of a `getelementptr`.
    fn type_of_expression(&mut self) -> Result<TypeId> {
        let start = self.lexer;
        let is_cast = self.lexer.advance().word() != "getelementptr";
        if !is_cast {
            self.element_pointer_flags()?;
        }
        self.lexer.expect(b'(')?;
        if is_cast {
            self.typed_constant()?;
            self.lexer.expect_word("to")?;
        } else {
            self.ty()?;
            self.lexer.expect(b',')?;
        }
        let ty = self.ty()?;
        self.lexer = start;
        Ok(ty)
    }

    /// A declaration, or a definition with where its body is.
    pub(super) fn function(&mut self, entity: &Entity<'a>) -> Result<Option<(Symbol, BodyText<'a>)>> {
        let has_body = self.lexer.advance().text == b"define";
        let mut attachments = self.attachments()?;
        let (mut draft, convention) = (self.linkage(), self.convention()?);
        draft.attributes.result = self.param_attributes()?;
        let (result, written) = (self.ty()?, self.lexer.take(GLOBAL, "the name of the function")?.name());
        let Some(name) = entity.name.clone().filter(|name| *name == written || !written.is_given()) else {
            bail!("a function has two names")
        };
        let symbol = self.text.symbols[&name];

        let (mut types, mut params, mut is_variadic) = (Vec::new(), Vec::new(), false);
        self.lexer.expect(b'(')?;
        self.list(b')', |parser| {
            is_variadic = parser.ellipsis()?;
            if !is_variadic {
                types.push(parser.ty()?);
                draft.attributes.set_param(params.len() as u32, parser.param_attributes()?);
                params.push((parser.lexer.token.kind == LOCAL).then(|| parser.lexer.advance().name()));
            }
            Ok(())
        })?;
        let ty = self.scope.types().function(result, &types, is_variadic);

        self.unnamed_addr(&mut draft.data);
        let pointer = self.pointer_in_address_space()?;
        draft.data.align = self.global_attributes(&mut draft.attributes)?;
        while self.placement(&name, &mut draft.data)? {}
        let start = self.lexer.token.start;
        if self.lexer.eat_word("gc") {
            let collector = self.lexer.string()?;
            if has_body {
                let admitted = admit(&PROPERTIES, "gc", &String::from_utf8_lossy(&collector));
                admitted.map_err(|error| self.lexer.locate_at(error.within(name.text()), start))?;
            }
        }
        let prefix = if self.lexer.eat_word("prefix") { Some(self.typed_constant()?) } else { None };
        if self.lexer.token.word() == "prologue" {
            self.property_of(&name)?;
        }
        let personality = if self.lexer.eat_word("personality") { Some(self.typed_constant()?) } else { None };
        attachments.extend(self.attachments()?);
        self.commit(symbol, draft, [pointer, ty], Definition::Function { has_body, convention, personality, prefix });
        if !has_body {
            self.attach_all(symbol, attachments);
            return Ok(None);
        }
        let range = self.lexer.token.start + 1..entity.end;
        // The outline has found the end of the body already.
        match self.lexer.is(b'{') && self.lexer.token.start == entity.last {
            true => self.lexer.seek(entity.end),
            false => self.lexer.skip_brackets(b"{}")?,
        }
        Ok(Some((symbol, BodyText { params, range, labels: Default::default(), attachments })))
    }
}
