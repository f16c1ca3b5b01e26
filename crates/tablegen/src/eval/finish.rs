//! Turning a draft into a def: fields see each other's last values, assertions run, and the name is taken.

use super::{Draft, Evaluator, Outcome, Owner};
use crate::diagnostic::Severity;
use crate::op::Op;
use crate::pool::Val;
use crate::record::RecordId;
use crate::source::Loc;
use crate::store::{Check, Stored};
use crate::symbol::Symbol;
use crate::types::Type;

pub(crate) struct Defset {
    pub loc: Loc,
    pub element: Type,
    pub defs: Vec<Val>,
}

impl Evaluator {
    fn fresh_name(&mut self) -> Outcome<Val> {
        self.anonymous_count += 1;
        self.numbered("anonymous_", i64::from(self.anonymous_count - 1))
    }

    /// A name for a `def` or `defm` without one. In a loop it serves the first def, and the others get new ones.
    pub fn anonymous_name(&mut self) -> Outcome<Val> {
        let name = self.fresh_name()?;
        self.node(Op::Anonymous, Type::STRING, &[name])
    }

    pub(super) fn define(&mut self, draft: Draft) -> Outcome {
        let trail = draft.trail;
        self.define_unblamed(draft).map_err(|_| self.blame_record(trail))
    }

    fn define_unblamed(&mut self, draft: Draft) -> Outcome {
        let anonymous = self.store.pool.operands_of(draft.name, Op::Anonymous).map(|operands| operands[0]);
        let mut name = anonymous.unwrap_or(draft.name).symbol();
        if let Some(earlier) = name.and_then(|name| self.store.defs.get(name)) {
            if !draft.is_anonymous {
                let _ = self.fail::<()>(format!("def '{}' is already defined", self.store.name_of(earlier)));
                let locs = self.store.sources.locs(self.store.record(earlier).trail);
                self.failure.locs = self.store.sources.locs(draft.trail);
                return Err(self.note(locs[locs.len() - 1], "the earlier definition comes from here"));
            }
            name = self.fresh_name()?.symbol();
        }
        let (def, checks) = self.make_final(draft, name)?;
        self.require_resolved(def)?;
        checks.iter().try_for_each(|check| self.run_check(check))?;
        let val = Val::of_def(def);
        if let Some(set) = self.defsets.iter().find(|set| !self.store.is_subtype(self.type_of(val), set.element)) {
            let (loc, element) = (set.loc, self.store.show_type(set.element));
            let _ = self.fail::<()>(format!("a defset of '{element}' cannot hold {}", self.describe(val)));
            return Err(self.note(loc, "the defset is here"));
        }
        self.defsets.iter_mut().for_each(|set| set.defs.push(val));
        // An anonymous `defm` in a loop repeats its defs' names. LLVM keeps the first of each.
        let Stored { name, trail, .. } = *self.store.record(def);
        if *self.store.defs.entry(name).get_or_insert(def) != def {
            let message = format!("def '{}' is already defined, so this one is dropped", self.text(name));
            self.report(Severity::Warning, self.store.sources.locs(trail)[0], message)?;
        }
        Ok(())
    }

    /// Stores the def and resolves it against itself. Without `name`, the draft's name is resolved too.
    fn make_final(&mut self, draft: Draft, name: Option<Symbol>) -> Outcome<(RecordId, Vec<Check>)> {
        let Draft { shape, values, mut checks, trail, serial, is_anonymous, .. } = draft;
        let (def, count) = (RecordId(self.store.records.len() as u32), values.len());
        let (values, known_name) = (values.into_boxed_slice(), name.unwrap_or(Symbol::EMPTY));
        self.store.records.push(Stored {
            name: known_name,
            shape,
            values,
            trail,
            serial,
            template: None,
            is_anonymous,
        });
        let owner = std::mem::replace(&mut self.owner, Owner::Def(def));
        let outer_fields = std::mem::take(&mut self.fields_in_progress);
        let pass = self.final_pass(def, draft.name);
        if name.is_none() {
            let resolved = self.resolve(draft.name, &pass)?;
            let Some(name) = resolved.symbol() else {
                return self.fail(format!("the def's name is not resolved: {}", self.store.show(resolved)));
            };
            self.store.records[def.index()].name = name;
        }
        let mut slot = 0;
        while let Some(skipped) = self.store.record(def).values[slot..count].iter().position(|value| value.is_open()) {
            slot += skipped;
            let value = self.store.record(def).values[slot];
            let resolved = self.resolve(value, &pass)?;
            if resolved != value {
                self.store.records[def.index()].values[slot] = self.fit(shape, slot, resolved)?;
            }
            slot += 1;
        }
        checks.iter_mut().try_for_each(|check| self.resolve_check(check, &pass))?;
        (self.owner, self.fields_in_progress) = (owner, outer_fields);
        Ok((def, checks))
    }

    /// Every field must end as a plain value, except that bits may refer to the def's other fields.
    fn require_resolved(&mut self, def: RecordId) -> Outcome {
        let (pool, shape) = (&self.store.pool, self.store.shape_of(def));
        let is_allowed_bit = |&bit: &Val| match pool.operands_of(bit, Op::BitOf) {
            Some(&[whole, _]) => pool.variable_name(whole).is_some_and(|name| shape.find(name).is_some()),
            _ => !bit.is_open() || pool.variable_name(bit).is_some(),
        };
        let unresolved = self.store.record(def).values.iter().zip(shape.slots()).find(|&(&value, slot)| {
            value.is_open()
                && !slot.is_loose
                && !pool.operands_of(value, Op::Bits).is_some_and(|bits| bits.iter().all(is_allowed_bit))
        });
        let Some((&value, slot)) = unresolved else { return Ok(()) };
        let (field, def) = (self.text(slot.name), self.store.name_of(def));
        self.fail(format!("field '{field}' of '{def}' is not resolved: {}", self.describe(value)))
    }

    pub(super) fn run_check(&mut self, check: &Check) -> Outcome {
        let text = check.message.symbol();
        let Some(condition) = check.condition else {
            let Some(text) = text else {
                return self.fail_at(check.loc, format!("dump needs a string, not {}", self.describe(check.message)));
            };
            return self.report(Severity::Note, check.loc, self.text(text).to_owned());
        };
        match self.store.pool.to_int(condition) {
            Some(0) => {
                let text = text.map_or_else(|| self.store.show(check.message), |text| self.text(text).to_owned());
                self.fail_at(check.loc, format!("assertion failed: {text}"))
            }
            Some(_) => Ok(()),
            None => self.fail_at(check.loc, format!("assert needs a number, not {}", self.describe(condition))),
        }
    }

    /// `Class<...>`, whose operands are on the stack. Once no variable is left in them it is a def, and the same
    /// arguments always give the same def.
    pub fn pop_instance(&mut self, ty: Type, base: usize, loc: Loc) -> Outcome<Val> {
        let instance = self.pop_node(Op::Instance, ty, base)?;
        let number = &mut self.store.pool.open(instance).instance;
        if *number == 0 {
            self.instances.push((loc, None));
            *number = self.instances.len() as u32;
        }
        let index = *number as usize - 1;
        let (loc, def) = self.instances[index];
        if let Some(def) = def {
            return Ok(Val::of_def(def));
        } else if self.mentions(instance, None) {
            return Ok(instance);
        }
        let operands = self.store.pool.operands(instance).to_vec();
        let Some(class) = operands[0].def() else { return Ok(instance) };
        let trail = self.store.sources.trail(loc);
        let def = self.nested(|this| {
            let name = this.fresh_name()?;
            let mut draft = this.draft(name, trail, true);
            let owner = std::mem::replace(&mut this.owner, Owner::Draft);
            this.inherit(&mut draft, class, &operands[1..], None)?;
            this.owner = owner;
            let (def, checks) = this.make_final(draft, name.symbol())?;
            this.store.defs.entry(name.name()).get_or_insert(def);
            checks.iter().try_for_each(|check| this.run_check(check)).map(|()| def)
        });
        let def = def.map_err(|_| self.blame_record(trail))?;
        self.instances[index].1 = Some(def);
        Ok(Val::of_def(def))
    }
}
