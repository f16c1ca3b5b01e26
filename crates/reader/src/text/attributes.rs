//! Attributes, written in place or in numbered groups.

use std::sync::Arc;

use gisel_mir::Convention;
use gisel_mir::module::FunctionAttributes;
use gisel_mir::sort::sort_by_key;
use smallvec::SmallVec;

use super::lexer::{HASH, Kind, Lexer};
use super::{Parser, Scope, keywords};
use crate::attributes::{
    Argument, AttributeList, Attributes, Facts, KEPT_PROVENANCE, ParamAttributes, convention, memory,
};
use crate::error::Result;

pub struct Group {
    /// Just inside its braces.
    start: usize,
    facts: Facts,
    function: Arc<FunctionAttributes>,
}

impl<'t, S: Scope> Parser<'_, 't, S> {
    /// The braces of `attributes #N = { ... }`.
    pub(super) fn attribute_group(&mut self) -> Result<Group> {
        self.lexer.expect(b'{')?;
        let (start, mut attributes) = (self.lexer.token.start, Attributes::default());
        self.attributes(&mut attributes)?;
        if !self.lexer.eat(b'}') {
            return Err(self.lexer.expected("an attribute or `}`"));
        }
        Ok(Group { start, facts: attributes.facts, function: Arc::new(attributes.function) })
    }

    pub(super) fn param_attributes(&mut self) -> Result<ParamAttributes> {
        if !matches!(self.lexer.token.kind, Kind::Word | Kind::String) {
            return Ok(ParamAttributes::default());
        }
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes).map(|()| attributes.param)
    }

    /// The attributes of a function, a variable or a call. An `align` among them is given back.
    pub(super) fn global_attributes(&mut self, list: &mut AttributeList) -> Result<Option<gisel_mir::Align>> {
        let (mut attributes, mut groups) = (Attributes::default(), SmallVec::<[_; 2]>::new());
        loop {
            self.attributes(&mut attributes)?;
            let Some(group) = self.group() else { break };
            groups.push(group);
        }
        match groups[..] {
            [] if attributes.function == FunctionAttributes::default() => list.facts = attributes.facts,
            [only] if attributes.function == FunctionAttributes::default() => {
                (list.facts, list.function) = (attributes.facts | only.facts, Some(only.function.clone()));
            }
            _ => {
                let here = self.lexer;
                sort_by_key(&mut groups, |group| group.start);
                groups.dedup_by_key(|group| group.start);
                for group in groups {
                    self.lexer = Lexer::new(self.text.bytes, group.start);
                    self.attributes(&mut attributes)?;
                }
                self.lexer = here;
                (list.facts, list.function) = (attributes.facts, Some(Arc::new(attributes.function)));
            }
        }
        Ok(attributes.param.align)
    }

    pub(super) fn convention(&mut self) -> Result<Convention> {
        let takes_argument = self.lexer.token.word() == "riscv_vls_cc";
        let number = match self.lexer.eat_word("cc") {
            true => self.lexer.unsigned()?,
            false => self.lexer.eat_with(keywords::convention).unwrap_or(0),
        };
        if takes_argument && self.lexer.is(b'(') {
            self.lexer.skip_brackets(b"()")?;
        }
        Ok(convention(number))
    }

    fn attributes(&mut self, into: &mut Attributes) -> Result<()> {
        loop {
            let token = self.lexer.token;
            if token.kind == Kind::String {
                let key = self.lexer.string()?;
                let value = if self.lexer.eat(b'=') { self.lexer.string()? } else { Default::default() };
                into.add_string(&key, &value);
            } else if self.lexer.skip_if(keywords::is_attribute(token.word())) {
                let added = self.attribute_argument(token.word()).and_then(|argument| into.add(token.word(), argument));
                added.map_err(|error| self.lexer.locate_at(error, token.start))?;
            } else {
                return Ok(());
            }
        }
    }

    fn attribute_argument(&mut self, name: &str) -> Result<Argument> {
        Ok(match (name, self.lexer.is(b'(')) {
            ("align" | "alignstack", true) => Argument::Number(self.in_parentheses(|parser| parser.lexer.unsigned())?),
            ("align" | "alignstack", false) => {
                self.lexer.eat(b'=');
                Argument::Number(self.lexer.unsigned()?)
            }
            // Bitcode packs the two positions in one number.
            ("allocsize", true) => self.in_parentheses(|parser| {
                let size = parser.lexer.unsigned()?;
                let count = if parser.lexer.eat(b',') { parser.lexer.unsigned()? } else { u32::MAX.into() };
                Ok(Argument::Number(size << 32 | count))
            })?,
            ("byval" | "elementtype", true) => Argument::Type(self.in_parentheses(Self::ty)?),
            ("dereferenceable", true) => Argument::Number(self.in_parentheses(|parser| parser.lexer.unsigned())?),
            (_, true) => {
                let mut inside = self.lexer;
                self.lexer.skip_brackets(b"()")?;
                let end = self.lexer.token.start;
                let words = std::iter::from_fn(|| (inside.token.start < end).then(|| inside.advance().text));
                match name {
                    "memory" => Argument::Number(memory_accesses(words)),
                    "captures" => {
                        let is_kept = { words }.any(|word| word.ends_with(b"provenance"));
                        Argument::Number(if is_kept { KEPT_PROVENANCE } else { 0 })
                    }
                    _ => Argument::None,
                }
            }
            (_, false) => Argument::None,
        })
    }

    /// As in LLVM, a group that is not defined is empty.
    fn group(&mut self) -> Option<&'t Group> {
        while self.lexer.token.kind == HASH && self.lexer.token.text[0].is_ascii_digit() {
            if let Some(group) = self.text.groups.get(&self.lexer.advance().name()) {
                return Some(group);
            }
        }
        None
    }
}

/// The value that bitcode has for `memory(...)`, with all places but the arguments taken as one.
fn memory_accesses<'a>(words: impl Iterator<Item = &'a [u8]>) -> u64 {
    let (mut accesses, mut places) = (0, u64::MAX);
    for word in words {
        match word {
            b"read" => accesses |= places & memory::READS,
            b"write" => accesses |= places & memory::WRITES,
            b"readwrite" => accesses |= places & (memory::READS | memory::WRITES),
            b"," => places = u64::MAX,
            _ if word.starts_with(b"argmem") => places = memory::ARGUMENTS,
            _ => {}
        }
    }
    accesses
}
