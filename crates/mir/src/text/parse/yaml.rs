//! Cuts a file into documents and their top-level keys. A YAML library would lose the positions that errors need,
//! and the spelling of the keys that are carried through.

use super::cursor::{Cursor, Parsed};

pub(super) struct Document<'a> {
    /// What follows `---` on its line.
    pub tag: &'a str,
    pub text: Cursor<'a>,
}

pub(super) struct Key<'a> {
    pub name: &'a str,
    /// From the start of the name to the next key.
    pub whole: Cursor<'a>,
    /// From after the colon.
    pub value: Cursor<'a>,
}

fn is_blank(line: Cursor<'_>) -> bool {
    line.before("#").rest.is_empty()
}

/// Takes whole lines as long as `accepts` does.
fn take_lines<'a>(text: &mut Cursor<'a>, accepts: impl Fn(&str) -> bool) -> Cursor<'a> {
    text.take(text.rest.split_inclusive('\n').take_while(|line| accepts(line)).map(str::len).sum())
}

pub(super) fn documents(mut file: Cursor<'_>) -> Vec<Document<'_>> {
    let (mut documents, mut tag) = (Vec::new(), "");
    loop {
        let text = take_lines(&mut file, |line| !line.starts_with("---") && !line.starts_with("..."));
        let mut lines = text;
        if std::iter::from_fn(|| lines.line()).any(|line| !is_blank(line)) {
            documents.push(Document { tag, text });
        }
        let Some(mut marker) = file.line() else { return documents };
        tag = if marker.eat("---") { marker.before("#").rest } else { "" };
    }
}

/// Whether the document is a function's body with no keys around it.
pub(super) fn is_only_blocks(mut document: Cursor<'_>) -> bool {
    let mut lines = std::iter::from_fn(|| document.line()).filter(|&line| !is_blank(line.before(";")));
    lines.next().is_some_and(|mut line| line.at("bb."))
}

pub(super) fn keys(mut document: Cursor<'_>) -> Parsed<Vec<Key<'_>>> {
    let mut keys = Vec::<Key<'_>>::new();
    loop {
        let mut start = document;
        let Some(mut line) = document.line() else { return Ok(keys) };
        if is_blank(line) {
            continue;
        }
        let name = line.take_while(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
        if name.is_empty() || !line.rest.starts_with(':') {
            return Err(start.fault("expected a key and a colon at the start of the line"));
        }
        if keys.iter().any(|key| key.name == name) {
            return Err(start.fault(format!("the key '{name}' comes twice")));
        }
        take_lines(&mut document, |line| line.starts_with([' ', '\t', '\r', '\n', '-', '#']));
        let whole = start.take(document.offset - start.offset);
        let mut value = whole;
        value.take(name.len() + 1);
        keys.push(Key { name, whole, value });
    }
}

/// A value of one line, without its single quotes.
pub(super) fn scalar(mut value: Cursor<'_>) -> Parsed<Cursor<'_>> {
    value.skip_space();
    let mut line = value.line().unwrap_or(value);
    if !line.eat("'") {
        return Ok(line.before(" #"));
    }
    Ok(line.take(line.rest.rfind('\'').ok_or_else(|| line.fault("the quote is not closed"))?))
}

/// The items of a list with one `-` for each, or of `[]`.
pub(super) fn sequence(mut value: Cursor<'_>) -> Parsed<Vec<Cursor<'_>>> {
    let mut items = Vec::new();
    loop {
        while value.at("#") {
            value.line();
        }
        if value.is_done() || items.is_empty() && value.eat("[]") {
            return Ok(items);
        }
        value.expect("-")?;
        value.skip_space();
        let mut start = value;
        value.line();
        take_lines(&mut value, |line| !line.trim_start().starts_with(['-', '#']));
        items.push(start.take(value.offset - start.offset).trimmed());
    }
}

/// The fields of `{ name: value, ... }`, or of the same with a line for each field.
pub(super) fn fields<'a>(mut item: Cursor<'a>) -> Parsed<Vec<(&'a str, Cursor<'a>)>> {
    let field = |text: &mut Cursor<'a>| {
        let name = text.word();
        text.expect(":")?;
        Ok((name, scalar(text.item())?))
    };
    if !item.eat("{") {
        let lines = std::iter::from_fn(|| item.line()).filter(|&line| !is_blank(line));
        return lines.map(|mut line| field(&mut line)).collect();
    }
    let fields = item.items(field)?;
    item.expect("}")?;
    Ok(fields)
}
