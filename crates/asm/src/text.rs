//! Takes text apart: into statements, operands, names and strings.

use super::Outcome;

/// The length of the string or character literal that `text` starts with, or else of its first character.
fn unit_length(text: &str) -> usize {
    let mut chars = text.char_indices();
    let mut next = || chars.next().map(|(at, c)| (at + c.len_utf8(), c));
    match next() {
        Some((_, '"')) => loop {
            match next() {
                Some((_, '\\')) => drop(next()),
                Some((end, '"')) => return end,
                Some((end, '\n')) => return end - 1,
                Some(_) => {}
                None => return text.len(),
            }
        },
        Some((_, '\'')) => {
            let escaped = next().and_then(|(end, c)| if c == '\\' { next() } else { Some((end, c)) });
            escaped.map_or(1, |(end, _)| end + usize::from(text[end..].starts_with('\'')))
        }
        first => first.map_or(0, |(end, _)| end),
    }
}

/// The statements of `text`, without comments.
pub(super) fn statements(mut text: &str, comment: &str) -> Vec<String> {
    let (mut all, mut current) = (Vec::new(), String::new());
    loop {
        let is_comment = text.starts_with(comment) || text.starts_with("//");
        if is_comment || text.starts_with('#') && current.trim().is_empty() {
            text = &text[text.find('\n').unwrap_or(text.len())..];
        } else if let Some(inner) = text.strip_prefix("/*") {
            text = inner.split_once("*/").map_or("", |(_, after)| after);
            current.push(' ');
        } else if text.is_empty() || text.starts_with(['\n', ';']) {
            all.extend(Some(current.trim()).filter(|statement| !statement.is_empty()).map(str::to_owned));
            current.clear();
            let Some(rest) = text.get(1..) else { return all };
            text = rest;
        } else {
            let (unit, rest) = text.split_at(unit_length(text));
            current += unit;
            text = rest;
        }
    }
}

/// Splits before each separator that is outside all brackets and literals. Later parts start with their separator.
pub fn split_before<'t>(text: &'t str, separators: &[char]) -> Vec<&'t str> {
    let (mut parts, mut start, mut at, mut depth) = (Vec::new(), 0, 0, 0);
    while let Some(c) = text[at..].chars().next() {
        if depth == 0 && separators.contains(&c) {
            parts.push(&text[start..at]);
            start = at;
        }
        depth += i32::from(matches!(c, '(' | '[' | '{')) - i32::from(matches!(c, ')' | ']' | '}'));
        at += unit_length(&text[at..]);
    }
    parts.push(&text[start..]);
    parts
}

/// The parts between commas, trimmed.
pub fn operands(text: &str) -> Vec<&str> {
    let parts = split_before(text, &[',']).into_iter().filter(|_| !text.trim().is_empty());
    parts.map(|part| part.strip_prefix(',').unwrap_or(part).trim()).collect()
}

pub fn is_name_part(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '.' | '$') || !c.is_ascii()
}

/// The run of name characters at the start, and the rest without its leading spaces.
pub fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_at(text.find(|c| !is_name_part(c)).unwrap_or(text.len()));
    (word, rest.trim_start())
}

/// A plain or quoted name at the start, and the rest without its leading spaces.
pub(super) fn leading_name(text: &str) -> Option<(String, &str)> {
    if !text.starts_with('"') {
        return Some(first_word(text)).filter(|(word, _)| !word.is_empty()).map(|(word, rest)| (word.into(), rest));
    }
    let (literal, rest) = text.split_at(unit_length(text));
    Some((String::from_utf8(string(literal).ok()?).ok()?, rest.trim_start()))
}

pub(super) fn whole_name(text: &str) -> Outcome<String> {
    let name = leading_name(text).filter(|(name, rest)| !name.is_empty() && !name.contains('\0') && rest.is_empty());
    name.map(|(name, _)| name).ok_or_else(|| format!("'{text}' is not a name"))
}

/// The bytes of a string literal.
pub(super) fn string(literal: &str) -> Outcome<Vec<u8>> {
    let inner = literal.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let inner = inner.filter(|_| unit_length(literal) == literal.len());
    inner.and_then(unescape).ok_or_else(|| format!("{literal} is not a string"))
}

/// The value of the character literal at the start, and the rest.
pub(super) fn character(text: &str) -> Option<(u8, &str)> {
    let (literal, rest) = text.split_at(unit_length(text));
    let inner = literal[1..].strip_suffix('\'').filter(|inner| !matches!(*inner, "" | "\\")).unwrap_or(&literal[1..]);
    if let [byte] = unescape(inner)?[..] { Some((byte, rest)) } else { None }
}

fn unescape(text: &str) -> Option<Vec<u8>> {
    let (mut bytes, mut rest) = (Vec::new(), text);
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend_from_slice(plain.as_bytes());
        let (radix, digits, most) = escape.strip_prefix(['x', 'X']).map_or((8, escape, 3), |hex| (16, hex, usize::MAX));
        let values: Vec<u32> = digits.chars().take(most).map_while(|c| c.to_digit(radix)).collect();
        if values.is_empty() {
            let known = "btnfr\"'\\".find(escape.chars().next()?)?;
            bytes.push(b"\x08\t\n\x0c\r\"'\\"[known]);
            rest = &escape[1..];
        } else {
            bytes.push(values.iter().fold(0, |byte, &digit| (u32::from(byte) * radix + digit) as u8));
            rest = &digits[values.len()..];
        }
    }
    bytes.extend_from_slice(rest.as_bytes());
    Some(bytes)
}
