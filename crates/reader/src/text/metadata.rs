//! Metadata: tuples, strings, constants and the nodes of debug information.

use gisel_mir::debug::{Field, Kind as NodeKind, NodeId};
use smallvec::SmallVec;

use super::lexer::{GLOBAL, Kind, METADATA};
use super::{Parser, Scope, debug_names, numbers};
use crate::constants::{Const, join};
use crate::error::Result;
use crate::header::push_constant_node;

#[derive(Clone, Copy)]
pub enum Reference {
    /// One of the module's nodes.
    Numbered(NodeId),
    /// One that was written in place, and is in the scope's own store.
    Inline(NodeId),
}

impl Reference {
    pub fn id(self) -> NodeId {
        let (Reference::Numbered(id) | Reference::Inline(id)) = self;
        id
    }
}

impl<S: Scope> Parser<'_, '_, S> {
    pub(super) fn metadata(&mut self) -> Result<Reference> {
        match self.lexer.token {
            token if token.kind == METADATA && token.text[0].is_ascii_digit() => {
                Ok(Reference::Numbered(*self.defined(METADATA, "metadata", &self.text.nodes)?))
            }
            _ if self.lexer.eat_word("null") => Ok(Reference::Numbered(NodeId::NULL)),
            _ => self.located(|parser| parser.nested("metadata", Self::inline_node)).map(Reference::Inline),
        }
    }

    fn inline_node(&mut self) -> Result<NodeId> {
        self.lexer.eat_word("distinct");
        if self.lexer.token.kind == METADATA {
            let kind = debug_names::kind(self.lexer.advance().text);
            return self.debug_node(kind);
        }
        if !self.lexer.eat(b'!') {
            let ty = self.ty()?;
            if self.lexer.token.kind == GLOBAL {
                // A symbol's number is that of its constant.
                return self.constant(ty).map(|id| self.scope.metadata().push_index(NodeKind::Symbol, id.0));
            }
            let constant = Const { ty, kind: self.constant_kind(ty)? };
            let mir = self.scope.types()[ty].mir;
            let store = self.scope.metadata();
            return Ok(push_constant_node(store, &constant, mir).unwrap_or_else(|| store.push(NodeKind::Other).0));
        }
        if self.lexer.token.kind == Kind::String {
            return Ok(self.scope.metadata().intern_string(&self.lexer.string()?));
        }
        self.lexer.expect(b'{')?;
        let mut elements = SmallVec::<[NodeId; 8]>::new();
        self.list(b'}', |parser| {
            // A function's own tuples are read for their strings and numbers alone.
            let element = parser.metadata()?;
            let is_kept = S::IS_MODULE || matches!(element, Reference::Inline(_));
            elements.push(if is_kept { element.id() } else { NodeId::NULL });
            Ok(())
        })?;
        Ok(self.scope.metadata().push_list(NodeKind::Tuple, elements))
    }

    fn debug_node(&mut self, kind: NodeKind) -> Result<NodeId> {
        let mut fields = SmallVec::<[_; 16]>::from_iter(debug_names::default(kind));
        let mut words = SmallVec::<[u64; 8]>::new();
        if kind == NodeKind::Other {
            self.lexer.skip_brackets(b"()")?;
        } else {
            self.lexer.expect(b'(')?;
            self.list(b')', |parser| {
                match kind {
                    NodeKind::Expression => words.push(parser.debug_number()?),
                    _ => fields.extend(parser.debug_field(kind)?),
                }
                Ok(())
            })?;
        }
        if kind == NodeKind::Expression {
            return Ok(self.scope.metadata().push_expression(&words));
        }
        let (id, mut node) = self.scope.metadata().push(kind);
        fields.into_iter().for_each(|(field, value)| node.set(field, value));
        Ok(id)
    }

    fn debug_field(&mut self, kind: NodeKind) -> Result<Option<(Field, u64)>> {
        let name = self.lexer.take(Kind::Label, "the name of a field")?.text;
        let token = self.lexer.token;
        let starts_node = token.kind == METADATA || self.lexer.is(b'!');
        let Some(field) = debug_names::field(kind, name) else {
            if starts_node {
                self.metadata()?;
            }
            while !matches!(self.lexer.token.kind, Kind::Punctuation(b',' | b')') | Kind::End) {
                self.lexer.advance();
            }
            return Ok(None);
        };
        let node = match token.kind {
            // Such as the size of a type that has no fixed one.
            _ if !field.is_reference() && starts_node => return self.metadata().map(|_| None),
            _ if !field.is_reference() => return Ok(Some((field, self.debug_number()?))),
            Kind::String => Reference::Inline(self.scope.metadata().intern_string(&self.lexer.string()?)),
            Kind::Number => {
                let words = numbers::integer(token.text, 128).ok_or_else(|| self.lexer.expected("an integer"))?;
                self.lexer.advance();
                let width = if field == Field::Value { 128 } else { 64 };
                Reference::Inline(self.scope.metadata().push_integer(join([words[0], words[1]]) as i128, width))
            }
            _ => self.metadata()?,
        };
        // A function's own debug nodes are read for the module's nodes that they name.
        Ok((S::IS_MODULE || matches!(node, Reference::Numbered(_))).then(|| (field, node.id().0.into())))
    }

    /// A number, a named one, or several with `|` between them.
    fn debug_number(&mut self) -> Result<u64> {
        let mut value = 0;
        loop {
            value |= match self.lexer.token.kind {
                Kind::Number => self.lexer.unsigned()?,
                _ => self.lexer.expect_with("a number or a known constant", debug_names::constant)?,
            };
            if !self.lexer.eat(b'|') {
                return Ok(value);
            }
        }
    }
}
