//! Textual IR. An outline of the file gives each name its number; then each definition is parsed on its own, and
//! function bodies wait for a worker.

mod attributes;
mod body;
mod calls;
mod constants;
mod debug_names;
mod globals;
mod instructions;
mod keywords;
mod lexer;
mod metadata;
mod module;
mod numbers;
mod outline;
mod records;
mod types;

use std::sync::OnceLock;

use gisel_mir::Symbol;
use gisel_mir::debug::{Metadata, NodeId};
use gisel_mir::module::Comdat;
use rustc_hash::FxHashMap;

use crate::constants::{Const, ConstId};
use crate::error::Result;
use crate::types::{MAX_NESTING, TypeId, Types};
pub use body::read_body;
use lexer::{Kind, Lexer, Name};
use outline::BodyText;

/// What the names of a module stand for.
#[derive(Default)]
pub struct Text<'a> {
    bytes: &'a [u8],
    /// Where each is defined. It is parsed at its first use, and before any body is.
    types: FxHashMap<Name<'a>, (usize, OnceLock<TypeId>)>,
    symbols: FxHashMap<Name<'a>, Symbol>,
    comdats: FxHashMap<Name<'a>, Comdat>,
    groups: FxHashMap<Name<'a>, attributes::Group>,
    nodes: FxHashMap<Name<'a>, NodeId>,
    bodies: FxHashMap<Symbol, BodyText<'a>>,
    has_block_address: OnceLock<bool>,
}

impl Text<'_> {
    fn takes_block_addresses(&self) -> bool {
        *self.has_block_address.get_or_init(|| memchr::memmem::find(self.bytes, b"blockaddress").is_some())
    }
}

/// Where a parser puts what it makes: in the module, or with the function that a worker is reading.
trait Scope {
    /// Whether [`Self::metadata`] also holds the numbered nodes.
    const IS_MODULE: bool;

    fn types(&mut self) -> &mut Types;
    /// The constants, and the number of the first.
    fn constants(&mut self) -> (&mut Vec<Const>, usize);
    fn metadata(&mut self) -> &mut Metadata;

    fn push_constant(&mut self, constant: Const) -> ConstId {
        let (constants, first) = self.constants();
        constants.push(constant);
        ConstId::new(first + constants.len() - 1)
    }
}

/// `'a` is the life of the file, and `'t` that of the names.
struct Parser<'a, 't, S> {
    lexer: Lexer<'a>,
    text: &'t Text<'a>,
    scope: S,
    depth: u32,
}

impl<'a, 't, S: Scope> Parser<'a, 't, S> {
    /// Parses something that may hold more of its kind.
    fn nested<T>(&mut self, what: &str, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        ensure!(self.depth < MAX_NESTING, "unsupported: {what} nested more than {MAX_NESTING} deep");
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    /// Parses items, with commas between them, up to and including `closing`.
    fn list(&mut self, closing: u8, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        if self.lexer.eat(closing) {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.lexer.eat(b',') {
                return self.lexer.expect(closing);
            }
        }
    }

    fn in_parentheses<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.lexer.expect(b'(')?;
        let result = parse(self)?;
        self.lexer.expect(b')').map(|()| result)
    }

    /// Takes a name of this kind, which `table` must have.
    fn defined<T>(&mut self, kind: Kind, what: &str, table: &'t FxHashMap<Name<'a>, T>) -> Result<&'t T> {
        let token = self.lexer.take(kind, what)?;
        table.get(&token.name()).ok_or_else(|| {
            let sigil = char::from(self.text.bytes[token.start]);
            self.lexer.locate_at(error!("{sigil}{} is not defined", token.name()), token.start)
        })
    }

    /// Reports the errors of `parse` that have no place yet at the token that it starts with.
    fn located<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let start = self.lexer.token.start;
        parse(self).map_err(|error| self.lexer.locate_at(error, start))
    }
}
