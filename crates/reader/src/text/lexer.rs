//! Splits textual IR into tokens. Lexing never fails: what is not a token is `Invalid`, which no rule accepts.

use std::borrow::Cow;
use std::fmt;

use crate::error::{Error, Place, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    End,
    /// A keyword, or anything else that starts with a letter.
    Word,
    /// `name:`, which starts a block or names a field.
    Label,
    /// A name after one of `%`, `@`, `$`, `!`, `#` and `^`.
    Named(u8),
    String,
    /// An integer or float, in decimal or hexadecimal.
    Number,
    Ellipsis,
    Punctuation(u8),
    Invalid,
}

pub const LOCAL: Kind = Kind::Named(b'%');
pub const GLOBAL: Kind = Kind::Named(b'@');
pub const COMDAT: Kind = Kind::Named(b'$');
pub const METADATA: Kind = Kind::Named(b'!');
pub const HASH: Kind = Kind::Named(b'#');

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    pub start: usize,
    /// Without the sigil, quotes or colon.
    pub text: &'a [u8],
    is_quoted: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Name<'a> {
    Number(u32),
    Text(Cow<'a, [u8]>),
}

impl Name<'_> {
    pub fn into_owned(self) -> Name<'static> {
        match self {
            Name::Number(number) => Name::Number(number),
            Name::Text(text) => Name::Text(text.into_owned().into()),
        }
    }

    /// A name of no letters, as in `%""`, is the same as none.
    pub fn is_given(&self) -> bool {
        !matches!(self, Name::Text(text) if text.is_empty())
    }

    /// Empty for a number, which only stands in for a name.
    pub fn text(&self) -> &[u8] {
        if let Name::Text(text) = self { text } else { &[] }
    }
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Name::Number(number) => number.fmt(f),
            Name::Text(text) => String::from_utf8_lossy(text).fmt(f),
        }
    }
}

impl<'a> Token<'a> {
    pub fn name(&self) -> Name<'a> {
        match decimal(self.text).and_then(|number| number.try_into().ok()) {
            Some(number) if !self.is_quoted => Name::Number(number),
            _ => Name::Text(self.unescaped()),
        }
    }

    /// Empty unless it is a word.
    pub fn word(&self) -> &'a str {
        if self.kind == Kind::Word { str::from_utf8(self.text).unwrap_or("") } else { "" }
    }

    /// The text with each `\XX` and `\\` replaced. Any other backslash stands for itself.
    pub fn unescaped(&self) -> Cow<'a, [u8]> {
        if !self.text.contains(&b'\\') {
            return self.text.into();
        }
        let digit = |byte: Option<&u8>| char::from(*byte?).to_digit(16);
        let (mut bytes, mut rest) = (Vec::with_capacity(self.text.len()), self.text);
        while let Some((&first, after)) = rest.split_first() {
            let (byte, skipped) = match (first, digit(after.first()), digit(after.get(1))) {
                (b'\\', Some(high), Some(low)) => ((high << 4 | low) as u8, 2),
                (b'\\', ..) if after.first() == Some(&b'\\') => (first, 1),
                _ => (first, 0),
            };
            bytes.push(byte);
            rest = &after[skipped..];
        }
        bytes.into()
    }
}

pub fn decimal(digits: &[u8]) -> Option<u64> {
    in_radix(digits, 10)
}

#[inline]
fn in_radix(digits: &[u8], radix: u32) -> Option<u64> {
    let push = |value: u64, digit: &u8| {
        value.checked_mul(radix.into())?.checked_add(char::from(*digit).to_digit(radix)?.into())
    };
    digits.iter().try_fold(0, push).filter(|_| !digits.is_empty())
}

fn is_name_byte(byte: u8) -> bool {
    static TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([true; 256], 0u8);
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_');
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

fn is_keyword_byte(byte: u8) -> bool {
    is_name_byte(byte) && !matches!(byte, b'-' | b'$' | b'.')
}

/// The line and column of the byte at `offset`.
pub fn place(bytes: &[u8], offset: usize) -> Place {
    let before = &bytes[..offset.min(bytes.len())];
    let line_start = memchr::memrchr(b'\n', before).map_or(0, |end| end + 1);
    let column = String::from_utf8_lossy(&before[line_start..]).chars().count() + 1;
    Place::Text { line: memchr::memchr_iter(b'\n', before).count() + 1, column }
}

#[derive(Clone, Copy)]
pub struct Lexer<'a> {
    /// From the start of the file to the end of the part that is being read.
    bytes: &'a [u8],
    /// Just after `token`.
    position: usize,
    pub token: Token<'a>,
}

impl<'a> Lexer<'a> {
    pub fn new(bytes: &'a [u8], position: usize) -> Self {
        let token = Token { kind: Kind::End, start: position, text: &[], is_quoted: false };
        let mut lexer = Lexer { bytes, position, token };
        lexer.advance();
        lexer
    }

    pub fn seek(&mut self, position: usize) {
        *self = Lexer::new(self.bytes, position);
    }

    fn byte(&self, at: usize) -> u8 {
        self.bytes.get(at).copied().unwrap_or(0)
    }

    /// Where the comment that starts at `at` ends, if one does.
    fn comment_end(&self, at: usize) -> Option<usize> {
        match self.bytes.get(at..)? {
            [b';', rest @ ..] => Some(at + 1 + memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())),
            [b'/', b'*', rest @ ..] => {
                Some(memchr::memmem::find(rest, b"*/").map_or(self.bytes.len(), |len| at + len + 4))
            }
            _ => None,
        }
    }

    fn next_start(&self) -> usize {
        let mut at = self.position;
        loop {
            match self.byte(at) {
                b' ' | b'\n' | b'\r' | b'\t' => at += 1,
                0 if at < self.bytes.len() => at += 1,
                b';' | b'/' => match self.comment_end(at) {
                    Some(end) => at = end,
                    None => return at,
                },
                _ => return at,
            }
        }
    }

    /// The first byte of the token after this one.
    pub fn peek(&self) -> u8 {
        self.byte(self.next_start())
    }

    fn name_end(&self, start: usize) -> usize {
        self.end_of(start, is_name_byte)
    }

    fn end_of(&self, start: usize, belongs: impl Fn(u8) -> bool) -> usize {
        start + self.bytes[start..].iter().take_while(|&&byte| belongs(byte)).count()
    }

    fn digits_end(&self, start: usize) -> usize {
        self.end_of(start, |byte| byte.is_ascii_digit())
    }

    /// A number ends with its last digit, so `8x` is two tokens.
    fn number_end(&self, start: usize) -> usize {
        let hexadecimal_end = |digits| self.end_of(digits, |byte| byte.is_ascii_hexdigit());
        let whole = match self.bytes[start..] {
            [b'+' | b'-', b'a'..=b'z', ..] => return self.special_float_end(start + 1),
            [b'+' | b'-', b'0', b'x', ..] => return self.hexadecimal_float_end(hexadecimal_end(start + 3)),
            [b'0', b'x', b'H' | b'K' | b'L' | b'M' | b'R', digit, ..] | [b'u' | b's' | b'f', b'0', b'x', digit, ..]
                if digit.is_ascii_hexdigit() =>
            {
                return hexadecimal_end(start + 3);
            }
            [b'0', b'x', digit, ..] if digit.is_ascii_hexdigit() => {
                return self.hexadecimal_float_end(hexadecimal_end(start + 2));
            }
            _ => self.digits_end(start + 1),
        };
        if self.byte(whole) != b'.' {
            return whole;
        }
        let fraction = self.digits_end(whole + 1);
        let exponent = fraction + 1 + usize::from(matches!(self.byte(fraction + 1), b'+' | b'-'));
        let has_exponent = matches!(self.byte(fraction), b'e' | b'E') && self.byte(exponent).is_ascii_digit();
        if has_exponent { self.digits_end(exponent) } else { fraction }
    }

    /// The end of a word such as `inf` or `nan(0x1)`.
    fn special_float_end(&self, start: usize) -> usize {
        let word = self.end_of(start, |byte| byte.is_ascii_lowercase());
        if self.byte(word) != b'(' {
            return word;
        }
        let payload = self.end_of(word + 1, |byte| byte.is_ascii_alphanumeric());
        payload + usize::from(self.byte(payload) == b')')
    }

    /// The end of any fraction and exponent, as in `0x1.8p-3`, after the digits that end at `whole`.
    fn hexadecimal_float_end(&self, whole: usize) -> usize {
        if self.byte(whole) != b'.' {
            return whole;
        }
        let fraction = self.end_of(whole + 1, |byte| byte.is_ascii_hexdigit());
        if !matches!(self.byte(fraction), b'p' | b'P') {
            return fraction;
        }
        self.digits_end(fraction + 1 + usize::from(matches!(self.byte(fraction + 1), b'+' | b'-')))
    }

    /// A label, or else a number or a keyword. Those end before the first byte that cannot continue them.
    fn bare_token(&self, start: usize) -> (Kind, usize) {
        let (kind, end) = match self.bytes[start..] {
            [b'0'..=b'9' | b'-' | b'+', ..] | [b'u' | b's' | b'f', b'0', b'x', ..] => {
                (Kind::Number, self.number_end(start))
            }
            [b'i', b'0'..=b'9', ..] => (Kind::Word, self.digits_end(start + 1)),
            [b'.', b'.', b'.', ..] => (Kind::Ellipsis, start + 3),
            _ => (Kind::Word, self.end_of(start + 1, is_keyword_byte)),
        };
        let label_end = self.name_end(end);
        if self.byte(label_end) == b':' { (Kind::Word, label_end) } else { (kind, end) }
    }

    /// The name of metadata may hold escapes. It cannot start with a digit, and nor can any other.
    fn sigil_name_end(&self, sigil: u8, start: usize) -> usize {
        match sigil {
            _ if self.byte(start).is_ascii_digit() && sigil != b'$' => self.digits_end(start),
            b'!' => self.end_of(start, |byte| is_name_byte(byte) || byte == b'\\'),
            _ => self.name_end(start),
        }
    }

    fn closing_quote(&self, opening: usize) -> Option<usize> {
        memchr::memchr(b'"', &self.bytes[opening + 1..]).map(|len| opening + 1 + len)
    }

    /// Moves to the next token, and gives the one that it leaves.
    pub fn advance(&mut self) -> Token<'a> {
        let start = self.next_start();
        let (first, second) = (self.byte(start), self.byte(start + 1));
        let quoted = |kind, opening| match self.closing_quote(opening) {
            Some(closing) => (kind, opening + 1..closing, closing + 1),
            None => (Kind::Invalid, opening..opening + 1, self.bytes.len()),
        };
        let (mut kind, text, mut end) = match first {
            _ if start >= self.bytes.len() => (Kind::End, 0..0, start),
            b'"' => quoted(Kind::String, start),
            b'%' | b'@' | b'$' if second == b'"' => quoted(Kind::Named(first), start + 1),
            b'$' if self.byte(self.name_end(start)) == b':' => {
                let end = self.name_end(start);
                (Kind::Word, start..end, end)
            }
            b'%' | b'@' | b'$' | b'!' | b'#' | b'^' if is_name_byte(second) || [first, second] == *b"!\\" => {
                let end = self.sigil_name_end(first, start + 1);
                (Kind::Named(first), start + 1..end, end)
            }
            b'=' | b',' | b'*' | b'|' | b'!' | b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'<' | b'>' => {
                (Kind::Punctuation(first), start..start + 1, start + 1)
            }
            _ if is_name_byte(first) || first == b'+' => {
                let (kind, end) = self.bare_token(start);
                (kind, start..end, end)
            }
            _ => (Kind::Invalid, start..start + 1, start + 1),
        };
        let is_quoted = text.end + 1 == end && kind != Kind::Invalid;
        if self.byte(end) == b':' && matches!(kind, Kind::Word | Kind::String) {
            (kind, end) = (Kind::Label, end + 1);
        }
        self.position = end;
        std::mem::replace(&mut self.token, Token { kind, start, text: &self.bytes[text], is_quoted })
    }

    /// Moves past the bracket that is the token, all within it, and its partner, without making tokens.
    pub fn skip_brackets(&mut self, [opening, closing]: &[u8; 2]) -> Result<()> {
        if !self.is(*opening) {
            return Err(self.expected(format_args!("`{}`", char::from(*opening))));
        }
        let (mut at, mut depth) = (self.position, 1);
        while depth > 0 {
            let matters = |byte: &u8| byte == opening || byte == closing || matches!(byte, b'"' | b';' | b'/');
            let found = self.bytes[at..].iter().position(matters).map(|distance| at + distance);
            let next = found.and_then(|found| match self.bytes[found] {
                b'"' => self.closing_quote(found).map(|quote| quote + 1),
                byte => {
                    depth += i32::from(byte == *opening) - i32::from(byte == *closing);
                    Some(self.comment_end(found).unwrap_or(found + 1))
                }
            });
            at = next.ok_or_else(|| self.locate(error!("this `{}` is never closed", char::from(*opening))))?;
        }
        self.seek(at);
        Ok(())
    }

    #[cold]
    pub fn locate_at(&self, error: Error, offset: usize) -> Error {
        error.at(|| place(self.bytes, offset))
    }

    #[cold]
    pub fn locate(&self, error: Error) -> Error {
        self.locate_at(error, self.token.start)
    }

    #[cold]
    pub fn expected(&self, what: impl fmt::Display) -> Error {
        const MOST_SHOWN: usize = 40;
        let spelling = &self.bytes[self.token.start..self.position.min(self.token.start + MOST_SHOWN)];
        let shown: String = String::from_utf8_lossy(spelling).chars().take_while(|it| !it.is_control()).collect();
        self.locate(match self.token.kind {
            Kind::End => error!("expected {what} before this point"),
            Kind::Invalid if self.token.text == b"\"" => error!("this string is never closed"),
            Kind::Invalid => error!("expected {what}, found `{}`", self.token.text.escape_ascii()),
            _ => error!("expected {what}, found `{shown}`"),
        })
    }

    pub fn is(&self, punctuation: u8) -> bool {
        self.token.kind == Kind::Punctuation(punctuation)
    }

    pub fn skip_if(&mut self, condition: bool) -> bool {
        if condition {
            self.advance();
        }
        condition
    }

    pub fn eat(&mut self, punctuation: u8) -> bool {
        self.skip_if(self.is(punctuation))
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.skip_if(self.token.kind == Kind::Word && self.token.text == word.as_bytes())
    }

    /// Takes a word, if `meaning` knows it.
    pub fn eat_with<T>(&mut self, meaning: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        meaning(self.token.word()).inspect(|_| _ = self.advance())
    }

    /// Takes a comma, unless metadata attachments follow it.
    pub fn eat_operand_comma(&mut self) -> bool {
        self.skip_if(self.is(b',') && self.peek() != b'!')
    }

    pub fn expect(&mut self, punctuation: u8) -> Result<()> {
        if self.eat(punctuation) { Ok(()) } else { Err(self.expected(format_args!("`{}`", char::from(punctuation)))) }
    }

    pub fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(format_args!("`{word}`"))) }
    }

    pub fn expect_with<T>(&mut self, what: &str, meaning: impl FnOnce(&'a str) -> Option<T>) -> Result<T> {
        self.eat_with(meaning).ok_or_else(|| self.expected(what))
    }

    pub fn take(&mut self, kind: Kind, what: &str) -> Result<Token<'a>> {
        if self.token.kind == kind { Ok(self.advance()) } else { Err(self.expected(what)) }
    }

    pub fn string(&mut self) -> Result<Cow<'a, [u8]>> {
        Ok(self.take(Kind::String, "a string")?.unescaped())
    }

    pub fn unsigned(&mut self) -> Result<u64> {
        let value = match (self.token.kind, self.token.text) {
            (Kind::Number, [b'u', b'0', b'x', digits @ ..]) => in_radix(digits, 16),
            (Kind::Number, digits) => decimal(digits),
            _ => None,
        };
        value.inspect(|_| _ = self.advance()).ok_or_else(|| self.expected("an unsigned number"))
    }
}
