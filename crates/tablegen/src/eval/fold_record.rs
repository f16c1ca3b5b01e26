//! The operators that look at records: casts by name, field access, and tests of class and existence.
//!
//! A def that does not exist yet may exist by the time its user is final, so a failed look-up waits until then.

use super::fold::Folded;
use super::{Evaluator, Outcome, Owner};
use crate::op::Op;
use crate::pool::Val;
use crate::record::RecordId;
use crate::records::compare_numeric;
use crate::symbol::Symbol;
use crate::types::Type;

impl Evaluator {
    /// Applies `!cast`, `!exists` or `!instances` when there will be no later chance.
    pub(super) fn apply_finally(&mut self, op: Op, ty: Type, operands: &[Val]) -> Outcome<Val> {
        let folded = match (op, operands) {
            (Op::Exists, &[name, class]) => self.exists(name, Type::from_operand(class), true),
            (Op::Instances, &[regex, class]) => self.matching_defs(regex, Type::from_operand(class), true)?,
            _ => self.cast(operands[0], ty, true)?,
        };
        folded.map_or_else(|| self.node(op, ty, operands), Ok)
    }

    fn find_def(&self, name: Symbol, is_final: bool) -> Option<RecordId> {
        self.store.defs.get(name).or_else(|| match self.owner {
            Owner::Def(own) if is_final && self.store.record(own).name == name => Some(own),
            _ => None,
        })
    }

    pub(super) fn cast(&mut self, val: Val, to: Type, is_final: bool) -> Folded {
        if to == Type::STRING {
            if let Some(def) = val.def() {
                return Ok(Some(Val::of_string(self.store.record(def).name)));
            } else if let Some(int) = self.store.pool.to_int(val) {
                return self.numbered("", int).map(Some);
            }
        } else if let Some(name) = val.symbol()
            && self.store.types.classes(to).is_some()
        {
            return match self.find_def(name, is_final).map(Val::of_def) {
                Some(def) if self.is_subtype(self.type_of(def), to) => Ok(Some(def)),
                Some(def) => self.fail(format!("cannot cast {} to '{}'", self.describe(def), self.store.show_type(to))),
                None if is_final => self.fail(format!("there is no def named '{}'", self.text(name))),
                None => Ok(None),
            };
        }
        self.convert(val, to)
    }

    #[inline(always)]
    pub(super) fn field(&mut self, record: Val, name: Symbol) -> Folded {
        let Some(def) = record.def() else { return Ok(None) };
        if self.owner == Owner::Def(def) {
            return self.reads_itself(def, name);
        }
        let value = self.store.shape_of(def).find(name).map(|slot| self.store.record(def).values[slot]);
        Ok(value.filter(|value| !value.is_open()))
    }

    #[cold]
    fn reads_itself(&mut self, def: RecordId, field: Symbol) -> Folded {
        let (def, field) = (self.store.name_of(def), self.text(field));
        self.fail(format!("'{def}' cannot read its own field '{field}' through a reference to itself"))
    }

    pub(super) fn is_a(&self, val: Val, wanted: Type) -> Option<Val> {
        let ty = self.type_of(val);
        if self.store.is_convertible(ty, wanted) {
            return Some(Val::of_index(1));
        }
        let may_turn_out_so = val.is_open() && self.store.types.classes(wanted).is_some();
        (val != Val::UNSET && !may_turn_out_so).then_some(Val::of_index(0))
    }

    pub(super) fn exists(&self, name: Val, wanted: Type, is_final: bool) -> Option<Val> {
        let def = self.find_def(name.symbol()?, is_final);
        let exists = def.is_some_and(|def| self.store.is_subtype(self.store.shape_of(def).ty, wanted));
        (def.is_some() || is_final).then_some(Val::of_index(usize::from(exists)))
    }

    /// `!instances`. Inside a record it waits, to see every def that precedes the finished record.
    #[inline(never)]
    pub(super) fn matching_defs(&mut self, regex: Val, class: Type, is_final: bool) -> Folded {
        let Some(regex) = regex.symbol().filter(|_| is_final || self.owner == Owner::None) else { return Ok(None) };
        self.matches(regex, Symbol::EMPTY)?;
        self.spend(self.store.records.len())?;
        let (mut defs, prefix) = (Vec::new(), required_prefix(self.text(regex)).to_owned());
        for id in (0..self.store.records.len() as u32).map(RecordId) {
            let name = self.store.record(id).name;
            if self.text(name).starts_with(&prefix)
                && self.store.defs.get(name) == Some(id)
                && self.store.is_subtype(self.store.shape_of(id).ty, class)
                && self.matches(regex, name)?
            {
                defs.push(id);
            }
        }
        defs.sort_by(|&a, &b| compare_numeric(self.store.name_of(a), self.store.name_of(b)));
        let base = self.stack.len();
        self.stack.extend(defs.into_iter().map(Val::of_def));
        self.pop_list(class, base).map(Some)
    }
}

/// Text that every match of `regex` starts with. Most names fail this test, which is far cheaper than the regex.
fn required_prefix(regex: &str) -> &str {
    let Some(rest) = regex.strip_prefix('^').filter(|_| !regex.contains('|')) else { return "" };
    let plain = rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
    // A quantifier may make the last character optional.
    &rest[..plain.saturating_sub(1)]
}
