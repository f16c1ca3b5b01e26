//! Reads all of a file but its function bodies.

use gisel_mir::debug::{Kind as NodeKind, Metadata};
use gisel_mir::module::{Comdat, ComdatData, SymbolData};
use gisel_mir::sort::sort_by_key;
use gisel_mir::{Module, Symbol};

use super::lexer::{HASH, Kind, Name, place};
use super::outline::{Entity, Sort, entities};
use super::{Parser, Scope, Text};
use crate::Body;
use crate::constants::{Const, ConstKind};
use crate::error::{Place, Result};
use crate::header::{Global, Header, add_assembly, add_named_metadata};
use crate::types::{TypeId, Types};

pub(super) struct ModuleScope<'m> {
    pub header: &'m mut Header,
    pub module: &'m mut Module,
}

impl Scope for &mut ModuleScope<'_> {
    const IS_MODULE: bool = true;

    fn types(&mut self) -> &mut Types {
        &mut self.header.types
    }

    fn constants(&mut self) -> (&mut Vec<Const>, usize) {
        (&mut self.header.constants, 0)
    }

    fn metadata(&mut self) -> &mut Metadata {
        &mut self.module.debug.metadata
    }
}

pub(super) type ModuleParser<'a, 't, 'm> = Parser<'a, 't, &'t mut ModuleScope<'m>>;

impl<'a> Text<'a> {
    pub fn read(bytes: &'a [u8], header: &mut Header, module: &mut Module) -> Result<(Text<'a>, Vec<Body>)> {
        if matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
            let error = error!("the file starts with a UTF-16 byte-order mark; save it as UTF-8");
            return Err(error.at(|| Place::Text { line: 1, column: 1 }));
        }
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let (mut text, scope) = (Text { bytes, ..Text::default() }, &mut ModuleScope { header, module });
        let mut entities = entities(bytes)?;
        for entity in &entities {
            text.declare(entity, scope).map_err(|error| error.at(|| place(bytes, entity.start)))?;
        }
        // An initialiser may name a function's block, so functions go before it.
        sort_by_key(&mut entities, |entity| if entity.sort == Sort::Variable { Sort::Alias } else { entity.sort });
        let mut bodies = Vec::new();
        for entity in &entities {
            text.define(entity, scope, &mut bodies)?;
        }
        header.finish(module, |offset| place(bytes, offset))?;
        Ok((text, bodies))
    }

    /// Gives a definition its number.
    fn declare(&mut self, entity: &Entity<'a>, ModuleScope { header, module }: &mut ModuleScope) -> Result<()> {
        let Some(name) = &entity.name else { return Ok(()) };
        let key = name.clone();
        let (sigil, is_new) = match entity.sort {
            Sort::Type => ('%', self.types.insert(key, (entity.start, Default::default())).is_none()),
            Sort::Comdat => ('$', self.comdats.insert(key, Comdat::new(self.comdats.len())).is_none()),
            Sort::Metadata => ('!', self.nodes.insert(key, module.debug.metadata.push(NodeKind::Null).0).is_none()),
            Sort::Variable | Sort::Function | Sort::Alias | Sort::Ifunc => {
                let symbol = Symbol::new(module.symbols.len());
                module.symbols.push(SymbolData { name: name.text().into(), ..SymbolData::default() });
                header.constants.push(Const { ty: TypeId::PTR, kind: ConstKind::Symbol(symbol) });
                header.globals.push(Global::undefined(entity.start));
                ('@', self.symbols.insert(key, symbol).is_none())
            }
            _ => return Ok(()),
        };
        ensure!(is_new, "{sigil}{name} is defined twice");
        Ok(())
    }

    fn define(&mut self, entity: &Entity<'a>, scope: &mut ModuleScope, bodies: &mut Vec<Body>) -> Result<()> {
        const BYTES_PER_INSTRUCTION: usize = 40;
        match entity.sort {
            Sort::Property => self.parse(entity, scope, |parser| parser.property())?,
            Sort::Type => self.parse(entity, scope, |parser| {
                let (_, known) = &parser.text.types[&parser.lexer.token.name()];
                parser.type_definition().map(|ty| _ = known.set(ty))
            })?,
            Sort::Comdat => self.parse(entity, scope, |parser| parser.comdat())?,
            Sort::Attributes => {
                let (name, group) = self.parse(entity, scope, |parser| {
                    parser.lexer.advance();
                    let name = parser.lexer.take(HASH, "the number of a group")?.name();
                    parser.lexer.expect(b'=')?;
                    Ok((name, parser.attribute_group()?))
                })?;
                self.groups.insert(name, group);
            }
            Sort::Variable | Sort::Alias | Sort::Ifunc => {
                self.parse(entity, scope, |parser| parser.variable(entity))?
            }
            Sort::Function => {
                let Some((symbol, body)) = self.parse(entity, scope, |parser| parser.function(entity))? else {
                    return Ok(());
                };
                if scope.header.reads_body_of(&scope.header.globals[symbol.index()]) {
                    bodies.push(Body { symbol, size: body.range.len() / BYTES_PER_INSTRUCTION, index: 0 });
                }
                self.bodies.insert(symbol, body);
            }
            Sort::Metadata => self.parse(entity, scope, |parser| {
                let id = parser.text.nodes[&parser.defined_name()?];
                parser.metadata().map(|contents| parser.scope.metadata().fill(id, contents.id()))
            })?,
            Sort::NamedMetadata => self.parse(entity, scope, |parser| parser.named_metadata())?,
            Sort::Ignored => {}
        }
        Ok(())
    }

    /// Runs `parse`, which must take the whole of `entity`.
    fn parse<'m, T>(
        &self,
        entity: &Entity<'a>,
        scope: &mut ModuleScope<'m>,
        parse: impl for<'t> FnOnce(&mut ModuleParser<'a, 't, 'm>) -> Result<T>,
    ) -> Result<T> {
        let mut parser = Parser { lexer: entity.lexer(self.bytes), text: self, scope, depth: 0 };
        let result = parser.located(parse)?;
        parser.lexer.take(Kind::End, "the next definition").map(|_| result)
    }
}

impl<'a> ModuleParser<'a, '_, '_> {
    /// `NAME =`.
    pub(super) fn defined_name(&mut self) -> Result<Name<'a>> {
        let name = self.lexer.advance().name();
        self.lexer.expect(b'=').map(|()| name)
    }

    fn property(&mut self) -> Result<()> {
        let mut keyword = self.lexer.advance().word();
        if keyword == "module" {
            self.lexer.expect_word("asm")?;
            // The assembler takes every instruction, so it needs no list of features.
            if self.lexer.is(b'(') {
                self.lexer.skip_brackets(b"()")?;
            }
            add_assembly(self.scope.module, &self.lexer.string()?)?;
            while self.lexer.token.kind == Kind::String {
                add_assembly(self.scope.module, &self.lexer.string()?)?;
            }
            return Ok(());
        }
        if keyword == "target" {
            let known = |word| matches!(word, "triple" | "datalayout").then_some(word);
            keyword = self.lexer.expect_with("`triple` or `datalayout`", known)?;
        }
        self.lexer.expect(b'=')?;
        let value = self.lexer.string()?;
        match keyword {
            "datalayout" => self.scope.header.types.set_layout(&value)?,
            "triple" => self.scope.module.triple = String::from_utf8_lossy(&value).into_owned(),
            _ => self.scope.module.source_file = String::from_utf8_lossy(&value).into_owned(),
        }
        Ok(())
    }

    fn comdat(&mut self) -> Result<()> {
        let name = self.defined_name()?.text().into();
        self.lexer.expect_word("comdat")?;
        let kind = self.lexer.take(Kind::Word, "a kind of comdat")?.word();
        ensure!(matches!(kind, "any" | "nodeduplicate"), "unsupported: a comdat other than `any` or `nodeduplicate`");
        self.scope.module.comdats.push(ComdatData { name, deduplicate: kind == "any" });
        Ok(())
    }

    fn named_metadata(&mut self) -> Result<()> {
        let (name, mut nodes) = (self.defined_name()?, Vec::new());
        self.lexer.expect(b'!')?;
        self.lexer.expect(b'{')?;
        self.list(b'}', |parser| parser.metadata().map(|node| nodes.push(node.id())))?;
        add_named_metadata(self.scope.module, name.text(), &nodes);
        Ok(())
    }
}
