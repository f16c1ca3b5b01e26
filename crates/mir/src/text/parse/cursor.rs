//! Reads words, numbers and punctuation from a stretch of the file, and knows where in the file it is.

use crate::text::spelling::is_name_byte;
use crate::{Align, MAX_INTEGER_BITS, MAX_LANES, Type};

pub(super) struct Fault {
    pub offset: usize,
    pub message: String,
    /// It may be something that LLVM has and gisel does not, which makes an instruction of LLVM's opaque.
    pub is_unknown: bool,
}

pub(super) type Parsed<T> = Result<T, Fault>;

/// The text that is left, and its offset in the file. Each reading method skips white space first.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub rest: &'a str,
    pub offset: usize,
}

impl<'a> Cursor<'a> {
    pub fn fault(mut self, message: impl Into<String>) -> Fault {
        self.skip_space();
        Fault { offset: self.offset, message: message.into(), is_unknown: false }
    }

    pub fn unknown(self, message: impl Into<String>) -> Fault {
        Fault { is_unknown: true, ..self.fault(message) }
    }

    pub fn take(&mut self, len: usize) -> Cursor<'a> {
        let taken = Cursor { rest: &self.rest[..len], offset: self.offset };
        *self = Cursor { rest: &self.rest[len..], offset: self.offset + len };
        taken
    }

    /// Takes ASCII bytes as long as `accepts` does, without skipping white space.
    pub fn take_while(&mut self, accepts: impl Fn(u8) -> bool) -> &'a str {
        self.take(self.rest.bytes().take_while(|&byte| byte.is_ascii() && accepts(byte)).count()).rest
    }

    /// With its line ending.
    pub fn line(&mut self) -> Option<Cursor<'a>> {
        self.rest.split_inclusive('\n').next().map(|line| self.take(line.len()))
    }

    pub fn skip_space(&mut self) {
        self.take_while(|byte| byte.is_ascii_whitespace());
    }

    pub fn trimmed(mut self) -> Cursor<'a> {
        self.skip_space();
        Cursor { rest: self.rest.trim_end(), ..self }
    }

    /// The index of the first of `wanted` that is outside quotes.
    pub fn find_unquoted(self, wanted: &str) -> Option<usize> {
        let (bytes, mut quote) = (self.rest.as_bytes(), None);
        (0..bytes.len()).find(|&index| {
            let found = quote.is_none() && bytes[index..].starts_with(wanted.as_bytes());
            match (quote, bytes[index]) {
                (None, byte @ (b'"' | b'`')) => quote = Some(byte),
                (Some(open), byte) if open == byte => quote = None,
                _ => {}
            }
            found
        })
    }

    /// The part before a comment that starts with `marker`.
    pub fn before(mut self, marker: &str) -> Cursor<'a> {
        self.take(self.find_unquoted(marker).unwrap_or(self.rest.len())).trimmed()
    }

    /// Takes everything up to the next comma or closing bracket that is not nested or quoted.
    pub fn item(&mut self) -> Cursor<'a> {
        let (mut depth, mut quote) = (0u32, None);
        let end = self.rest.bytes().position(|byte| {
            match (quote, byte) {
                (Some(open), _) => quote = (open != byte).then_some(open),
                (_, b'"' | b'`' | b'\'') => quote = Some(byte),
                (_, b',' | b')' | b'}' | b']') if depth == 0 => return true,
                (_, b'(' | b'{' | b'[') => depth += 1,
                (_, b')' | b'}' | b']') => depth -= 1,
                _ => {}
            }
            false
        });
        self.take(end.unwrap_or(self.rest.len())).trimmed()
    }

    pub fn at(&mut self, text: &str) -> bool {
        self.skip_space();
        self.rest.starts_with(text)
    }

    pub fn is_done(&mut self) -> bool {
        self.skip_space();
        self.rest.is_empty()
    }

    pub fn finish(&mut self) -> Parsed<()> {
        if self.is_done() { Ok(()) } else { Err(self.fault("unexpected text")) }
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.at(text) && self.take(text.len()).rest == text
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.fault(format!("expected '{text}'"))) }
    }

    /// Empty if no word comes next.
    pub fn word(&mut self) -> &'a str {
        self.skip_space();
        self.take_while(is_name_byte)
    }

    pub fn peek_word(mut self) -> &'a str {
        self.word()
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.peek_word() == word && self.eat(word)
    }

    /// Takes the next word if `table` has it.
    pub fn eat_from<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        table.iter().find(|entry| self.eat_word(entry.0)).map(|entry| entry.1)
    }

    pub fn one_of<T: Copy>(&mut self, table: &[(&str, T)], what: &str) -> Parsed<T> {
        self.eat_from(table).ok_or_else(|| self.fault(format!("expected {what}")))
    }

    /// Sets the switch that the next word names, if it names one.
    pub fn eat_switch<'s>(&mut self, switches: impl IntoIterator<Item = (&'s str, &'s mut bool)>) -> bool {
        switches.into_iter().find(|entry| self.eat_word(entry.0)).map(|entry| *entry.1 = true).is_some()
    }

    /// A decimal or hexadecimal integer, wrapped to 128 bits if it is negative.
    pub fn bits(&mut self) -> Parsed<u128> {
        let start = *self;
        let is_negative = self.eat("-");
        let radix = if self.eat("0x") { 16 } else { 10 };
        let magnitude = u128::from_str_radix(self.take_while(|byte| char::from(byte).is_digit(radix)), radix);
        let magnitude = magnitude.map_err(|_| start.fault("expected a number of at most 128 bits"))?;
        Ok(if is_negative { magnitude.wrapping_neg() } else { magnitude })
    }

    pub fn number<T: TryFrom<i128>>(&mut self) -> Parsed<T> {
        let start = *self;
        T::try_from(self.bits()? as i128).map_err(|_| start.fault("the number is out of range"))
    }

    pub fn align(&mut self) -> Parsed<Align> {
        let start = *self;
        let bytes: u64 = self.number()?;
        if bytes.is_power_of_two() { Ok(Align::of(bytes)) } else { Err(start.fault("expected a power of two")) }
    }

    /// In double quotes, where a backslash starts two hex digits or another backslash.
    pub fn string(&mut self) -> Parsed<Vec<u8>> {
        self.expect("\"")?;
        let mut text = self.take(self.rest.find('"').ok_or_else(|| self.fault("the string is not closed"))?);
        self.take(1);
        let mut bytes = Vec::new();
        while let Some(backslash) = text.rest.find('\\') {
            bytes.extend(text.take(backslash).rest.bytes());
            text.take(1);
            bytes.push(if text.rest.starts_with('\\') { text.take(1).rest.as_bytes()[0] } else { text.hex_byte()? });
        }
        bytes.extend(text.rest.bytes());
        Ok(bytes)
    }

    fn hex_byte(&mut self) -> Parsed<u8> {
        let byte = self.rest.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        let byte = byte.ok_or_else(|| self.fault("expected two hex digits"))?;
        self.take(2);
        Ok(byte)
    }

    /// Pairs of hex digits in double quotes.
    pub fn hex(&mut self) -> Parsed<Vec<u8>> {
        self.expect("\"")?;
        let mut bytes = Vec::new();
        while !self.eat("\"") {
            bytes.push(self.hex_byte()?);
        }
        Ok(bytes)
    }

    /// A word or a string.
    pub fn name(&mut self) -> Parsed<Vec<u8>> {
        match self.word() {
            "" if self.at("\"") => self.string(),
            "" => Err(self.fault("expected a name")),
            word => Ok(word.into()),
        }
    }

    /// What `read` takes, which must be UTF-8.
    pub fn text(&mut self, read: fn(&mut Self) -> Parsed<Vec<u8>>) -> Parsed<String> {
        let start = *self;
        String::from_utf8(read(self)?).map_err(|_| start.fault("the text is not UTF-8"))
    }

    /// Items with commas between them, up to the end or a closing bracket.
    pub fn items<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !(self.is_done() || self.rest.starts_with([')', ']', '}'])) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// [`Self::items`] in parentheses.
    pub fn list<T>(&mut self, item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.parenthesized(|cursor| cursor.items(item))
    }

    pub fn parenthesized<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect("(")?;
        let value = inner(self)?;
        self.expect(")")?;
        Ok(value)
    }

    pub fn ty(&mut self) -> Parsed<Type> {
        let start = *self;
        if !self.eat("<") {
            return self.scalar_type();
        }
        if self.eat_word("vscale") {
            return Err(start.unknown("scalable vectors are not supported"));
        }
        let lanes = self.number()?;
        self.expect("x")?;
        let element = self.scalar_type()?;
        self.expect(">")?;
        if (2..=MAX_LANES).contains(&lanes) {
            Ok(element.with_lanes(lanes))
        } else {
            Err(start.fault(format!("a vector has 2 to {MAX_LANES} lanes")))
        }
    }

    fn scalar_type(&mut self) -> Parsed<Type> {
        let start = *self;
        let word = self.word();
        let (kind, size) = word.split_at(word.bytes().take_while(u8::is_ascii_alphabetic).count());
        Ok(match (kind, size.parse()) {
            ("s" | "i", Ok(bits @ 1..=MAX_INTEGER_BITS)) => Type::int(bits),
            ("p", Ok(space)) => Type::pointer(space),
            ("bf", Ok(16)) => Type::BF16,
            ("m", Ok(64)) => Type::MASK,
            ("f", Ok(bits @ (16 | 32 | 64 | 80 | 128))) => {
                Type::int(bits).float_format().map_or(Type::NONE, Type::float)
            }
            _ => return Err(start.fault("expected a type")),
        })
    }
}
