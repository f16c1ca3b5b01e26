//! A recursive-descent parser that evaluates as it reads.
//!
//! There is no syntax tree: what a name means, and what type a value has, depend on the records defined so far.

mod list;
mod operator;
mod record;
mod scope;
mod signature;
mod statement;
mod template;
mod value;

use crate::diagnostic::Result;
use crate::eval::{Draft, Entry, Evaluator, Loop, Outcome};
use crate::lex::{Keyword, Lexer, Token};
use crate::limits;
use crate::loader::Loader;
use crate::pool::Val;
use crate::record::RecordId;
use crate::records::Records;
use crate::source::Loc;
use crate::store::TemplateId;
use crate::symbol::{Symbol, SymbolMap};
use crate::types::Type;
use rustc_hash::FxHashMap;

/// One item of a `let ... in`.
struct Override {
    loc: Loc,
    field: Symbol,
    bits: Vec<usize>,
    value: Val,
}

struct Parser<'a> {
    loader: &'a Loader,
    lexer: Lexer<'a>,
    eval: Evaluator,
    token: Token,
    loc: Loc,
    depth: usize,
    scopes: Vec<scope::Scope>,
    /// The variables of the `!foreach`, `!filter` and `!foldl` being parsed.
    iterators: Vec<(Symbol, Val)>,
    /// Top-level `defvar`s and `defset`s.
    globals: SymbolMap<Option<Val>>,
    type_aliases: FxHashMap<Symbol, Type>,
    multiclasses: FxHashMap<Symbol, (TemplateId, Vec<Entry>)>,
    overrides: Vec<Override>,
    loops: Vec<Loop>,
    /// The multiclass being parsed, and its entries so far.
    multiclass: Option<(TemplateId, Vec<Entry>)>,
    /// The class or def being parsed. Outside one, an empty record.
    record: Draft,
    class: Option<RecordId>,
}

pub(crate) fn load(loader: &Loader, name: String, text: String, on_disk: bool) -> Result<Records> {
    let mut eval = Evaluator::new();
    let mut parser = Parser {
        loader,
        lexer: Lexer::new(loader, &mut eval),
        eval,
        token: Token::End,
        loc: Loc::default(),
        depth: 0,
        scopes: Vec::new(),
        iterators: Vec::new(),
        globals: SymbolMap::default(),
        type_aliases: FxHashMap::default(),
        multiclasses: FxHashMap::default(),
        overrides: Vec::new(),
        loops: Vec::new(),
        multiclass: None,
        record: Draft::default(),
        class: None,
    };
    match parser.file(name, text, on_disk) {
        Ok(()) => Ok(Records::new(parser.eval.store, parser.eval.messages)),
        Err(_) => Err(parser.eval.into_error()),
    }
}

impl Parser<'_> {
    fn file(&mut self, name: String, text: String, on_disk: bool) -> Outcome {
        self.lexer.check_macros(&mut self.eval)?;
        self.lexer.enter_file((name, text), on_disk, None, &mut self.eval)?;
        self.advance()?;
        while self.token != Token::End {
            self.statement()?;
        }
        Ok(())
    }

    #[inline]
    fn advance(&mut self) -> Outcome {
        (self.token, self.loc) = self.lexer.next(&mut self.eval)?;
        Ok(())
    }

    #[inline]
    fn is_at(&self, sign: u8) -> bool {
        matches!(self.token, Token::Sign(found) if found == sign)
    }

    #[inline]
    fn eat(&mut self, sign: u8) -> Outcome<bool> {
        if self.is_at(sign) { self.advance().map(|()| true) } else { Ok(false) }
    }

    fn eat_keyword(&mut self, keyword: Keyword) -> Outcome<bool> {
        if self.token == Token::Keyword(keyword) { self.advance().map(|()| true) } else { Ok(false) }
    }

    #[inline]
    fn expect(&mut self, sign: u8) -> Outcome {
        if self.is_at(sign) { self.advance() } else { self.expected(&format!("'{}'", char::from(sign))) }
    }

    fn expect_keyword(&mut self, keyword: Keyword) -> Outcome {
        if self.eat_keyword(keyword)? { Ok(()) } else { self.expected(&format!("'{keyword:?}'").to_lowercase()) }
    }

    #[cold]
    fn expected<T>(&mut self, what: &str) -> Outcome<T> {
        let suffix = if self.token == Token::End { " before the end of the input" } else { "" };
        self.eval.fail_at(self.loc, format!("expected {what}{suffix}"))
    }

    fn name(&mut self, what: &str) -> Outcome<Symbol> {
        let Token::Name(name) = self.token else { return self.expected(what) };
        self.advance()?;
        Ok(name)
    }

    /// Fails with a message about a name, which replaces the `{}` in it.
    #[cold]
    fn fail_about<T>(&mut self, loc: Loc, name: Symbol, message: &str) -> Outcome<T> {
        self.eval.fail_at(loc, message.replace("{}", self.eval.text(name)))
    }

    /// Parses something that can nest. An error without a place is put at its first token.
    #[inline(always)]
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let loc = self.loc;
        self.depth += 1;
        let limit = limits::SYNTAX_DEPTH;
        let result = if self.depth > limit.most { self.eval.exceed(limit) } else { parse(self) };
        self.depth -= 1;
        result.map_err(|_| self.eval.blame(loc))
    }
}
