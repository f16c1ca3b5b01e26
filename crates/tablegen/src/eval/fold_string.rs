//! The operators on strings. Offsets count bytes. A result is `code` if a string that went into it was.

use super::fold::Folded;
use super::{Evaluator, Outcome};
use crate::limits;
use crate::op::Op;
use crate::pool::Val;
use crate::symbol::Symbol;
use std::fmt::Write;

impl Evaluator {
    pub fn string(&mut self, text: &str) -> Outcome<Val> {
        self.text.clear();
        self.text.push_str(text);
        self.take_text(false)
    }

    /// Interns the string that was built in `self.text`.
    fn take_text(&mut self, is_code: bool) -> Outcome<Val> {
        if self.text.len() > limits::STRING_BYTES.most {
            return self.exceed(limits::STRING_BYTES);
        }
        self.spend(self.text.len() / 2)?;
        Ok(Val::of_text(self.store.symbols.intern(&self.text), is_code))
    }

    pub(super) fn numbered(&mut self, prefix: &str, number: i64) -> Outcome<Val> {
        self.text.clear();
        let _ = write!(self.text, "{prefix}{number}");
        self.take_text(false)
    }

    pub(super) fn concatenate(&mut self, a: Val, b: Val) -> Folded {
        let is_code = a.is_code() || b.is_code();
        match a.symbol().zip(b.symbol()) {
            None => Ok(None),
            Some((Symbol::EMPTY, text) | (text, Symbol::EMPTY)) => Ok(Some(Val::of_text(text, is_code))),
            Some((a, b)) => {
                self.text.clear();
                self.text.push_str(self.store.symbols.text(a));
                self.text.push_str(self.store.symbols.text(b));
                self.take_text(is_code).map(Some)
            }
        }
    }

    /// `!subst` replaces a def or variable as a whole, and a string wherever it occurs.
    #[inline(never)]
    pub(super) fn subst(&mut self, from: Val, to: Val, within: Val) -> Folded {
        let operands = [from, to, within];
        if operands.iter().all(|val| val.def().is_some()) {
            return Ok(Some(if within == from { to } else { within }));
        }
        if let [Some(from), Some(_), Some(name)] = operands.map(|val| self.store.pool.variable_name(val)) {
            return Ok(Some(if name == from { to } else { within }));
        }
        let [Some(from), Some(to), Some(within)] = operands.map(Val::symbol) else { return Ok(None) };
        if from == Symbol::EMPTY {
            return self.fail("!subst cannot replace the empty string");
        }
        self.spend(self.text(within).len() / 8)?;
        let [from, to, whole] = [from, to, within].map(|text| self.store.symbols.text(text));
        if !whole.contains(from) {
            return Ok(Some(Val::of_string(within)));
        } else if to.len() > from.len() && whole.matches(from).count() > limits::STRING_BYTES.most / to.len() {
            return self.exceed(limits::STRING_BYTES);
        }
        self.text = whole.replace(from, to);
        self.take_text(false).map(Some)
    }

    #[inline(never)]
    pub(super) fn fold_string(&mut self, op: Op, operands: &[Val]) -> Folded {
        let first = operands[0];
        match (op, first.symbol(), &operands[1..]) {
            (Op::Repr, ..) if !first.is_open() => {
                self.text.clear();
                match first.def() {
                    Some(def) => self.store.write_record(&mut self.text, def),
                    None => self.store.write_value(&mut self.text, first),
                }
            }
            (Op::ToLower, Some(text), _) => self.text = self.text(text).to_ascii_lowercase(),
            (Op::ToUpper, Some(text), _) => self.text = self.text(text).to_ascii_uppercase(),
            (Op::Interleave, _, &[separator]) => return self.interleave(first, separator),
            (Op::Match, Some(text), &[regex]) => {
                let Some(regex) = regex.symbol() else { return Ok(None) };
                return Ok(Some(Val::of_bit(self.matches(regex, text)?)));
            }
            (Op::Substr, Some(text), &[start, length]) => {
                let pool = &self.store.pool;
                let Some((start, length)) = pool.int(start).zip(pool.int(length)) else { return Ok(None) };
                let start = self.offset_in(op, text, start)?;
                let Ok(length) = usize::try_from(length) else {
                    return self.fail("the length for !substr must not be negative");
                };
                let rest = &self.text(text).as_bytes()[start..];
                self.text = String::from_utf8_lossy(&rest[..length.min(rest.len())]).into_owned();
                return self.take_text(first.is_code()).map(Some);
            }
            (Op::Find, Some(text), &[wanted, start]) => {
                let Some((wanted, start)) = wanted.symbol().zip(self.store.pool.int(start)) else { return Ok(None) };
                let start = self.offset_in(op, text, start)?;
                self.spend(self.text(text).len() / 8)?;
                let (text, wanted) = (self.text(text), self.text(wanted));
                let start = (start..text.len()).find(|&at| text.is_char_boundary(at)).unwrap_or(text.len());
                let found = text[start..].find(wanted).map_or(-1, |offset| (start + offset) as i64);
                return Ok(Some(self.int(found)));
            }
            _ => return Ok(None),
        }
        self.take_text(false).map(Some)
    }

    fn offset_in(&mut self, op: Op, text: Symbol, offset: i64) -> Outcome<usize> {
        let len = self.text(text).len();
        match usize::try_from(offset) {
            Ok(offset) if offset <= len => Ok(offset),
            _ => self.fail(format!("the start for !{} must be in 0...{len}, but is {offset}", op.name())),
        }
    }

    fn interleave(&mut self, list: Val, separator: Val) -> Folded {
        let store = &self.store;
        let Some((items, separator)) = store.pool.operands_of(list, Op::List).zip(separator.symbol()) else {
            return Ok(None);
        };
        self.text.clear();
        for (index, &item) in items.iter().enumerate() {
            if self.text.len() > limits::STRING_BYTES.most {
                break;
            } else if index > 0 {
                self.text.push_str(store.symbols.text(separator));
            }
            match (item.symbol(), store.pool.to_int(item)) {
                (Some(text), _) => self.text.push_str(store.symbols.text(text)),
                (_, Some(int)) => _ = write!(self.text, "{int}"),
                _ => return Ok(None),
            }
        }
        // As in LLVM, the first item has no say in whether the result is code.
        let is_code = items.iter().skip(1).any(|item| item.is_code());
        self.spend(items.len())?;
        self.take_text(is_code).map(Some)
    }

    pub(super) fn matches(&mut self, regex: Symbol, text: Symbol) -> Outcome<bool> {
        if !self.regexes.contains_key(&regex) {
            self.spend(1000)?;
            match regex_lite::RegexBuilder::new(self.text(regex)).dot_matches_new_line(true).size_limit(1 << 20).build()
            {
                Ok(compiled) => self.regexes.insert(regex, compiled),
                Err(error) => return self.fail(format!("invalid regex '{}': {error}", self.text(regex))),
            };
        }
        self.spend(self.text(text).len().saturating_mul(1 + self.text(regex).len() / 8))?;
        Ok(self.regexes[&regex].is_match(self.text(text)))
    }
}
