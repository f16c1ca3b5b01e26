//! The form of the table of requests.
//!
//! A request is anything in the input that changes what `llc` would emit. Each has a row, which says what gisel does
//! with it and why. The rows stand beside the code that meets them: the reader has those for IR, each target those for
//! its features, and `gisel cc` those for clang's flags.

use crate::sort::sort_by_key;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Honoured,
    /// Dropping it cannot change behaviour, ABI or protection.
    Hint,
    /// It is dropped with a warning. Only tools that read the object can miss it.
    Warned,
    Refused,
}

#[derive(Debug)]
pub struct Row {
    pub verdict: Verdict,
    /// `name` takes any value and `name=value` only that one. `start*` is every name that starts so.
    pub names: &'static [&'static str],
    /// What it does, why it can be dropped, or what is missing.
    pub reason: &'static str,
}

pub const fn honoured(reason: &'static str, names: &'static [&'static str]) -> Row {
    Row { verdict: Verdict::Honoured, names, reason }
}

pub const fn hint(reason: &'static str, names: &'static [&'static str]) -> Row {
    Row { verdict: Verdict::Hint, names, reason }
}

pub const fn warned(reason: &'static str, names: &'static [&'static str]) -> Row {
    Row { verdict: Verdict::Warned, names, reason }
}

pub const fn refused(reason: &'static str, names: &'static [&'static str]) -> Row {
    Row { verdict: Verdict::Refused, names, reason }
}

/// The rows for one kind of request.
pub struct Table {
    /// What a message calls one of them, such as "module flag".
    pub subject: &'static str,
    pub rows: &'static [Row],
    index: OnceLock<Index>,
}

#[derive(Default)]
struct Index {
    by_value: FxHashMap<(&'static str, &'static str), &'static Row>,
    by_name: FxHashMap<&'static str, &'static Row>,
    by_start: Vec<(&'static str, &'static Row)>,
}

impl Table {
    pub const fn new(subject: &'static str, rows: &'static [Row]) -> Table {
        Table { subject, rows, index: OnceLock::new() }
    }

    /// The row that names the value, or else the name, or else the longest start of the name.
    pub fn find(&self, name: &str, value: &str) -> Option<&'static Row> {
        let index = self.index.get_or_init(|| Index::new(self.rows));
        let by_start = || index.by_start.iter().find(|(start, _)| name.starts_with(start)).map(|(_, row)| row);
        index.by_value.get(&(name, value)).or_else(|| index.by_name.get(name)).or_else(by_start).copied()
    }

    pub fn verdict(&self, name: &str, value: &str) -> Option<Verdict> {
        self.find(name, value).map(|row| row.verdict)
    }
}

impl Index {
    fn new(rows: &'static [Row]) -> Index {
        let mut index = Index::default();
        for row in rows {
            for &pattern in row.names {
                if let Some(start) = pattern.strip_suffix('*') {
                    index.by_start.push((start, row));
                } else if let Some(name_and_value) = pattern.split_once('=') {
                    index.by_value.insert(name_and_value, row);
                } else {
                    index.by_name.insert(pattern, row);
                }
            }
        }
        sort_by_key(&mut index.by_start, |(start, _)| std::cmp::Reverse(start.len()));
        index
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    static TOY: Table = Table::new(
        "toy",
        &[refused("", &["guard", "guard-*"]), hint("", &["guard=none", "guard-size*"]), honoured("", &["guard-reg"])],
    );

    #[test]
    fn the_most_specific_row_wins() {
        assert_eq!(TOY.verdict("guard", "tls"), Some(Verdict::Refused));
        assert_eq!(TOY.verdict("guard", "none"), Some(Verdict::Hint));
        assert_eq!(TOY.verdict("guard-reg", "fs"), Some(Verdict::Honoured));
        assert_eq!(TOY.verdict("guard-sizes", ""), Some(Verdict::Hint));
        assert_eq!(TOY.verdict("guard-page", ""), Some(Verdict::Refused));
        assert_eq!(TOY.verdict("guardian", ""), None);
    }
}
