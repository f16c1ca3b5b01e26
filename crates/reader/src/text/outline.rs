//! The first look at a file: where its definitions are. Any name may be used before it is defined, so all are
//! collected before anything is parsed.

use std::sync::OnceLock;

use gisel_mir::Block;
use gisel_mir::sort::sort_by_key;
use rustc_hash::FxHashMap;

use super::lexer::{COMDAT, GLOBAL, Kind, LOCAL, Lexer, METADATA, Name};
use crate::error::Result;

/// What a definition defines. They are parsed in this order, and symbols are numbered in it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sort {
    /// The triple, data layout, source file or module assembly.
    Property,
    Type,
    Comdat,
    Attributes,
    Variable,
    Function,
    Alias,
    Ifunc,
    Metadata,
    NamedMetadata,
    /// A summary entry or the order of a use list, which only LLVM's optimiser reads.
    Ignored,
}

pub struct Entity<'a> {
    pub sort: Sort,
    pub name: Option<Name<'a>>,
    pub start: usize,
    /// Where its last token starts. Braces and all within them count as one.
    pub last: usize,
    pub end: usize,
}

impl<'a> Entity<'a> {
    pub fn lexer(&self, bytes: &'a [u8]) -> Lexer<'a> {
        Lexer::new(&bytes[..self.end], self.start)
    }
}

fn sort_starting_at(lexer: &Lexer) -> Option<Sort> {
    Some(match lexer.token.kind {
        Kind::Named(b'#') => return None,
        Kind::Named(_) if lexer.peek() != b'=' => return None,
        LOCAL => Sort::Type,
        GLOBAL => Sort::Variable,
        COMDAT => Sort::Comdat,
        METADATA if lexer.token.text[0].is_ascii_digit() => Sort::Metadata,
        METADATA => Sort::NamedMetadata,
        Kind::Named(_) => Sort::Ignored,
        Kind::Word => match lexer.token.text {
            b"define" | b"declare" => Sort::Function,
            b"attributes" => Sort::Attributes,
            b"target" if lexer.peek() != b'(' => Sort::Property,
            b"module" | b"source_filename" => Sort::Property,
            b"uselistorder" | b"uselistorder_bb" => Sort::Ignored,
            _ => return None,
        },
        _ => return None,
    })
}

/// The definitions of a file, by sort and then by position.
pub fn entities(bytes: &[u8]) -> Result<Vec<Entity<'_>>> {
    let (mut lexer, mut entities) = (Lexer::new(bytes, 0), Vec::<Entity>::new());
    let mut next_global = 0;
    while lexer.token.kind != Kind::End {
        let token = lexer.token;
        if let Some(sort) = sort_starting_at(&lexer) {
            if let Some(previous) = entities.last_mut() {
                previous.end = token.start;
            }
            entities.push(Entity { sort, name: None, start: token.start, last: token.start, end: bytes.len() });
        }
        let Some(entity) = entities.last_mut() else {
            return Err(lexer.expected("bitcode or a definition in LLVM IR"));
        };
        entity.last = token.start;
        match (token.kind, entity.sort) {
            (Kind::Punctuation(b'{'), _) => {
                lexer.skip_brackets(b"{}")?;
                continue;
            }
            (Kind::Word, Sort::Variable) if token.text == b"alias" => entity.sort = Sort::Alias,
            (Kind::Word, Sort::Variable) if token.text == b"ifunc" => entity.sort = Sort::Ifunc,
            (Kind::Named(_), sort) if entity.name.is_none() && (sort != Sort::Function || token.kind == GLOBAL) => {
                let name = token.name();
                let is_unnamed = token.kind == GLOBAL && !name.is_given();
                entity.name = Some(if is_unnamed { Name::Number(next_global) } else { name });
                if token.kind == GLOBAL {
                    next_global = number_after(entity.name.as_ref(), next_global);
                }
            }
            _ => {}
        }
        lexer.advance();
    }
    sort_by_key(&mut entities, |entity| entity.sort);
    Ok(entities)
}

/// The blocks of a function. They are numbered by position, as in bitcode, so they are found ahead of their uses.
#[derive(Clone, Default)]
pub struct Labels<'a> {
    pub blocks: FxHashMap<Name<'a>, Block>,
    pub count: u32,
    /// The numbers of later blocks that have no label. They are too low if a value before them has no name.
    pub guessed: Vec<Name<'a>>,
}

/// Where a function's body is.
pub struct BodyText<'a> {
    pub params: Vec<Option<Name<'a>>>,
    /// From just after the opening brace to the end of the definition.
    pub range: std::ops::Range<usize>,
    /// Kept only for a function that `blockaddress` names.
    pub labels: OnceLock<Labels<'static>>,
    pub attachments: Vec<(crate::translate::Attachment, gisel_mir::debug::NodeId)>,
}

impl<'a> BodyText<'a> {
    pub fn lexer(&self, bytes: &'a [u8]) -> Lexer<'a> {
        Lexer::new(&bytes[..self.range.end], self.range.start)
    }

    /// A block without a label gets the number after the last one that is written.
    pub fn find_labels(&self, bytes: &'a [u8]) -> Result<Labels<'a>> {
        let mut next_number = self.params.iter().fold(0, |next, name| number_after(name.as_ref(), next));
        let (mut lexer, mut labels, mut starts_block) = (self.lexer(bytes), Labels::default(), true);
        while lexer.token.kind != Kind::End {
            let (token, block) = (lexer.token, Block(labels.count));
            let mut name = None;
            match token.kind {
                Kind::Punctuation(b'(') if lexer.skip_brackets(b"()").is_ok() => continue,
                // The parser reports the bracket that is not closed, and needs no labels beyond it.
                Kind::Punctuation(b'(') => break,
                Kind::Label if !token.text.is_empty() => {
                    if labels.blocks.insert(token.name(), block).is_some() {
                        return Err(lexer.locate(error!("%{} is defined twice", token.name())));
                    }
                    (name, starts_block) = (Some(token.name()), false);
                }
                LOCAL if lexer.peek() == b'=' => name = Some(token.name()),
                _ => {}
            }
            let ends_block = token.kind == Kind::Word && is_terminator(token.text);
            if starts_block && (ends_block || name.is_some()) {
                labels.blocks.entry(Name::Number(next_number)).or_insert(block);
                labels.guessed.extend((block.0 > 0).then_some(Name::Number(next_number)));
                (next_number, starts_block) = (number_after(None, next_number), false);
            }
            if let Some(name) = name {
                next_number = number_after(Some(&name), next_number);
            }
            (labels.count, starts_block) = (labels.count + u32::from(ends_block), starts_block || ends_block);
            lexer.advance();
        }
        Ok(labels)
    }

    pub fn shared_labels(&self, bytes: &'a [u8]) -> Result<&Labels<'static>> {
        if let Some(labels) = self.labels.get() {
            return Ok(labels);
        }
        let Labels { blocks, count, .. } = self.find_labels(bytes)?;
        let blocks = blocks.into_iter().map(|(name, block)| (name.into_owned(), block)).collect();
        Ok(self.labels.get_or_init(|| Labels { blocks, count, guessed: Vec::new() }))
    }
}

/// The number of the next unnamed value, after one called `name` when it was `next`.
pub fn number_after(name: Option<&Name>, next: u32) -> u32 {
    match name {
        Some(Name::Text(text)) if !text.is_empty() => next,
        Some(Name::Number(number)) => number.saturating_add(1),
        _ => next.saturating_add(1),
    }
}

fn is_terminator(word: &[u8]) -> bool {
    matches!(word, b"ret" | b"br" | b"switch" | b"indirectbr" | b"invoke" | b"resume" | b"unreachable" | b"callbr")
        || matches!(word, b"catchswitch" | b"catchret" | b"cleanupret")
}
