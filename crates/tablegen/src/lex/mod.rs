//! Text to tokens. Includes and conditional sections are dealt with here, so the parser sees one stream.

mod directive;
mod token;

pub(crate) use token::{Keyword, Token};

use crate::eval::{Evaluator, Outcome};
use crate::loader::Loader;
use crate::op::{BANG_OPERATORS, Op};
use crate::source::Loc;
use crate::symbol::{Symbol, SymbolMap};
use std::sync::Arc;

/// The place in one file.
#[derive(Default)]
struct Cursor {
    text: Arc<String>,
    base: u32,
    offset: usize,
    conditionals: Vec<directive::Conditional>,
}

pub(crate) struct Lexer<'a> {
    loader: &'a Loader,
    file: Cursor,
    /// The files to return to.
    includers: Vec<Cursor>,
    macros: std::collections::HashSet<String>,
    keywords: SymbolMap<Option<Keyword>>,
    operators: SymbolMap<Option<Op>>,
}

const IS_NAME_BYTE: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

fn starts_name(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

impl Cursor {
    /// The byte `ahead` of the cursor, or zero past the end.
    #[inline(always)]
    fn peek(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.offset + ahead).copied().unwrap_or(0)
    }

    #[inline]
    fn loc(&self) -> Loc {
        Loc(self.base + self.offset as u32)
    }

    #[inline]
    fn rest(&self) -> &str {
        &self.text[self.offset..]
    }

    fn is_at_end(&self) -> bool {
        self.offset >= self.text.len()
    }

    #[inline(always)]
    fn count_while(&self, accept: impl Fn(u8) -> bool) -> usize {
        let rest = &self.text.as_bytes()[self.offset..];
        rest.iter().position(|&byte| !accept(byte)).unwrap_or(rest.len())
    }

    #[inline(always)]
    fn take_while(&mut self, accept: impl Fn(u8) -> bool) -> &str {
        let start = self.offset;
        self.offset += self.count_while(accept);
        &self.text[start..self.offset]
    }

    #[inline]
    fn take_name(&mut self) -> &str {
        self.take_while(|byte| IS_NAME_BYTE[usize::from(byte)])
    }

    fn skip_to_line_end(&mut self) {
        let ends_line = |byte| byte == b'\n' || byte == b'\r';
        // Comments are a third of a typical file, and testing a whole chunk compiles to vector code.
        let chunks = self.text.as_bytes()[self.offset..].as_chunks::<16>().0.iter();
        self.offset +=
            16 * chunks.take_while(|chunk| !chunk.iter().fold(false, |any, &byte| any | ends_line(byte))).count();
        self.offset += self.count_while(|byte| !ends_line(byte));
    }

    /// Skips a `/* */` comment. They nest.
    #[inline(never)]
    fn skip_block_comment(&mut self, eval: &mut Evaluator) -> Outcome {
        let (start, mut depth) = (self.loc(), 0);
        while !self.is_at_end() {
            match [self.peek(0), self.peek(1)] {
                [b'/', b'*'] => (depth, self.offset) = (depth + 1, self.offset + 2),
                [b'*', b'/'] => (depth, self.offset) = (depth - 1, self.offset + 2),
                _ => self.offset += 1,
            }
            if depth == 0 {
                return Ok(());
            }
        }
        eval.fail_at(start, "this comment has no end")
    }

    /// A number, or a name that begins with digits, such as `3DNow`.
    #[inline(never)]
    fn number(&mut self, eval: &mut Evaluator) -> Outcome<Token> {
        let (loc, start) = (self.loc(), self.offset);
        let digits = self.count_while(|byte| byte.is_ascii_digit());
        let radix = match [self.peek(digits), self.peek(digits + 1)] {
            [b'x', digit] if digits > 0 && digit.is_ascii_hexdigit() => 16,
            [b'b', b'0' | b'1'] if digits > 0 => 2,
            [next, _] if starts_name(next) => return Ok(Token::Name(eval.store.symbols.intern(self.take_name()))),
            _ => 10,
        };
        let radix = if digits == 1 && self.peek(0) == b'0' { radix } else { 10 };
        self.offset += if radix == 10 { usize::from(digits == 0) } else { 2 };
        let digits = self.take_while(|byte| char::from(byte).is_digit(radix));
        let (width, magnitude) = (digits.len() as u32, u64::from_str_radix(digits, radix).ok());
        let value = match self.text.as_bytes()[start] {
            b'-' => magnitude.and_then(|magnitude| 0i64.checked_sub_unsigned(magnitude)),
            _ => magnitude.map(u64::cast_signed),
        };
        match value {
            None => eval.fail_at(loc, "this number does not fit in 64 bits"),
            Some(value) if radix == 2 => Ok(Token::Binary { value, width }),
            Some(value) => Ok(Token::Int(value)),
        }
    }

    #[inline(never)]
    fn string(&mut self, eval: &mut Evaluator) -> Outcome<Symbol> {
        let start = self.loc();
        let mut unescaped = String::new();
        self.offset += 1;
        loop {
            let from = self.offset;
            self.offset += self.count_while(|byte| !matches!(byte, b'"' | b'\\' | b'\n' | b'\r'));
            let plain = &self.text[from..self.offset];
            let escaped = match [self.peek(0), self.peek(1)] {
                [b'"', _] => {
                    self.offset += 1;
                    let text = if unescaped.is_empty() { plain } else { &(unescaped + plain) };
                    return Ok(eval.store.symbols.intern(text));
                }
                [b'\\', b't'] => '\t',
                [b'\\', b'n'] => '\n',
                [b'\\', byte @ (b'\\' | b'\'' | b'"')] => char::from(byte),
                [b'\\', _] => return eval.fail_at(self.loc(), r#"the only escapes are \\, \', \", \t and \n"#),
                _ => return eval.fail_at(start, "this string does not end on its line"),
            };
            unescaped.push_str(plain);
            unescaped.push(escaped);
            self.offset += 2;
        }
    }

    /// `[{ ... }]`. Its value is the same whichever line endings the file has.
    #[inline(never)]
    fn code(&mut self, eval: &mut Evaluator) -> Outcome<Symbol> {
        let Some((code, _)) = self.rest()[2..].split_once("}]") else {
            return eval.fail_at(self.loc(), "this code block has no end");
        };
        let symbol = eval.store.symbols.intern(&code.replace("\r\n", "\n"));
        self.offset += code.len() + 4;
        Ok(symbol)
    }
}

impl<'a> Lexer<'a> {
    pub fn new(loader: &'a Loader, eval: &mut Evaluator) -> Self {
        let (mut keywords, mut operators) = (SymbolMap::default(), SymbolMap::default());
        for &(text, keyword) in token::KEYWORDS {
            *keywords.entry(eval.store.symbols.intern(text)) = Some(keyword);
        }
        for &(text, op) in BANG_OPERATORS {
            *operators.entry(eval.store.symbols.intern(text)) = Some(op);
        }
        let macros = loader.macros.iter().cloned().collect();
        Lexer { loader, file: Cursor::default(), includers: Vec::new(), macros, keywords, operators }
    }

    pub fn next(&mut self, eval: &mut Evaluator) -> Outcome<(Token, Loc)> {
        let mut starts_line = self.file.offset == 0;
        loop {
            let file = &mut self.file;
            file.offset += file.count_while(|byte| byte == b' ');
            let loc = file.loc();
            let token = match file.peek(0) {
                b'\n' | b'\r' => {
                    (file.offset, starts_line) = (file.offset + 1, true);
                    continue;
                }
                b'\t' => {
                    file.offset += 1;
                    continue;
                }
                b'/' if file.peek(1) == b'/' => {
                    file.skip_to_line_end();
                    continue;
                }
                b'/' if file.peek(1) == b'*' => {
                    file.skip_block_comment(eval)?;
                    continue;
                }
                b'#' if starts_line && file.directive().is_some() => {
                    self.preprocess(eval)?;
                    continue;
                }
                b'a'..=b'z' | b'A'..=b'Z' | b'_' => {
                    let name = eval.store.symbols.intern(file.take_name());
                    match self.keywords.get(name) {
                        None => Token::Name(name),
                        Some(Keyword::Include) => {
                            self.include(eval)?;
                            starts_line = true;
                            continue;
                        }
                        Some(keyword) => Token::Keyword(keyword),
                    }
                }
                b'0'..=b'9' => file.number(eval)?,
                b'-' | b'+' if file.peek(1).is_ascii_digit() => file.number(eval)?,
                b'"' => Token::String(file.string(eval)?),
                b'[' if file.peek(1) == b'{' => Token::Code(file.code(eval)?),
                b'$' if starts_name(file.peek(1)) => {
                    file.offset += 1;
                    Token::Label(eval.store.symbols.intern(file.take_name()))
                }
                b'!' => {
                    file.offset += 1;
                    let name = file.take_while(|byte| byte.is_ascii_alphabetic());
                    match self.operators.get(eval.store.symbols.find(name)) {
                        Some(op) => Token::Bang(op),
                        None => return eval.fail_at(loc, format!("there is no operator '!{name}'")),
                    }
                }
                b'.' if file.rest().starts_with("...") => {
                    file.offset += 3;
                    Token::Ellipsis
                }
                sign @ (b':' | b';' | b',' | b'<' | b'>' | b'[' | b']' | b'{' | b'}' | b'(' | b')' | b'=' | b'?')
                | sign @ (b'#' | b'.' | b'-' | b'+') => {
                    file.offset += 1;
                    Token::Sign(sign)
                }
                _ => match file.rest().chars().next() {
                    Some(other) => return eval.fail_at(loc, format!("unexpected character {other:?}")),
                    None if self.leave_file(eval)? => {
                        starts_line = false;
                        continue;
                    }
                    None => Token::End,
                },
            };
            return Ok((token, loc));
        }
    }
}
