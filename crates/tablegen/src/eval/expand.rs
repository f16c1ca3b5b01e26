//! Unrolling loops and instantiating multiclasses.
//!
//! The body of either is a list of entries. Expanding copies them with variables substituted, into an enclosing
//! multiclass or, at the top level, into defs.

use super::{Draft, Evaluator, Outcome, Owner};
use crate::op::Op;
use crate::pool::Val;
use crate::source::{Loc, Step};
use crate::store::{Check, TemplateId};
use crate::symbol::Symbol;

#[derive(Clone)]
pub(crate) enum Entry {
    Def(Draft),
    Loop(Loop),
    Check(Check),
}

/// A `foreach`, or one arm of an `if`, which is a loop over a list of one item or none.
#[derive(Clone)]
pub(crate) struct Loop {
    pub loc: Loc,
    pub variable: Option<Symbol>,
    pub list: Val,
    pub body: Vec<Entry>,
}

impl Entry {
    /// Calls `change` on each def, also inside loops.
    pub fn for_each_def(&mut self, change: &mut dyn FnMut(&mut Draft) -> Outcome) -> Outcome {
        match self {
            Entry::Def(draft) => change(draft),
            Entry::Loop(inner) => inner.body.iter_mut().try_for_each(|entry| entry.for_each_def(change)),
            Entry::Check(_) => Ok(()),
        }
    }
}

#[derive(Clone, Copy)]
struct Expansion {
    /// Where its bindings begin.
    base: usize,
    /// Whether every loop must unroll now.
    is_final: bool,
    /// The `defm` to add to each def's trail.
    site: Option<Loc>,
    is_in_loop: bool,
}

impl Evaluator {
    /// Carries out an entry that is in no loop, or adds it to the multiclass that it is in.
    pub fn add_entry(&mut self, entry: Entry, multiclass: Option<&mut Vec<Entry>>) -> Outcome {
        match entry {
            Entry::Loop(body) => {
                let how = Expansion {
                    base: self.bindings.len(),
                    is_final: multiclass.is_none(),
                    site: None,
                    is_in_loop: true,
                };
                self.unroll(&body, how, multiclass)
            }
            entry => self.emit(entry, multiclass),
        }
    }

    /// Adds the entries of a multiclass to `out`, with its parameters and `NAME` substituted.
    pub fn instantiate_multiclass(
        &mut self,
        (template, body): (TemplateId, &[Entry]),
        arguments: &[Val],
        name: Val,
        site: Option<Loc>,
        is_final: bool,
        out: &mut Vec<Entry>,
    ) -> Outcome {
        let base = self.bindings.len();
        self.bind_arguments(template, arguments);
        self.bind(self.store.template(template).name_variable, name);
        self.expand(body, Expansion { base, is_final, site, is_in_loop: false }, Some(out))?;
        self.bindings.truncate(base);
        Ok(())
    }

    fn emit(&mut self, entry: Entry, out: Option<&mut Vec<Entry>>) -> Outcome {
        match (entry, out) {
            (entry, Some(out)) => {
                out.push(entry);
                Ok(())
            }
            (Entry::Def(draft), None) => self.define(draft),
            (Entry::Check(check), None) => self.run_check(&check),
            (entry @ Entry::Loop(_), None) => self.add_entry(entry, None),
        }
    }

    fn expand(&mut self, entries: &[Entry], how: Expansion, mut out: Option<&mut Vec<Entry>>) -> Outcome {
        let mut pass = self.bindings_pass(how.base);
        for entry in entries {
            let expanded = match entry {
                Entry::Loop(inner) => {
                    self.nested(|this| this.unroll(inner, Expansion { is_in_loop: true, ..how }, out.as_deref_mut()))?;
                    None
                }
                Entry::Check(check) => {
                    let mut check = *check;
                    self.spend(10)?;
                    self.resolve_check(&mut check, &pass).map_err(|_| self.blame(check.loc))?;
                    Some(Entry::Check(check))
                }
                Entry::Def(draft) => {
                    let mut draft = draft.clone();
                    draft.serial = self.next_serial();
                    if let Some(loc) = how.site {
                        let step = Step { loc, earlier: Some(draft.trail), is_through_loop: how.is_in_loop };
                        draft.trail = self.store.sources.add_step(step);
                    }
                    let owner = std::mem::replace(&mut self.owner, Owner::Draft);
                    draft.name = self.resolve(draft.name, &pass).map_err(|_| self.blame_record(draft.trail))?;
                    self.resolve_draft(&mut draft, &pass).map_err(|_| self.blame_record(draft.trail))?;
                    self.owner = owner;
                    Some(Entry::Def(draft))
                }
            };
            if let Some(expanded) = expanded {
                self.emit(expanded, out.as_deref_mut())?;
            }
            // New defs change what a `!cast` finds. Until there are any, the entries share their results.
            if out.is_none() {
                pass = self.bindings_pass(how.base);
            }
        }
        Ok(())
    }

    fn unroll(&mut self, source: &Loop, how: Expansion, mut out: Option<&mut Vec<Entry>>) -> Outcome {
        let list = self.loop_list(source.list, how).map_err(|_| self.blame(source.loc))?;
        let Some(items) = self.store.pool.node_of(list, Op::List) else {
            let Some(out) = out.filter(|_| !how.is_final) else {
                return self.fail_at(source.loc, format!("cannot loop over {}", self.describe(list)));
            };
            let mut body = Vec::new();
            self.expand(&source.body, how, Some(&mut body))?;
            out.push(Entry::Loop(Loop { list, body, ..*source }));
            return Ok(());
        };
        let bound = self.bindings.len();
        for position in items.span() {
            self.spend(4).map_err(|_| self.blame(source.loc))?;
            if let Some(variable) = source.variable {
                self.bind(variable, self.store.pool.operand(position));
            }
            self.expand(&source.body, how, out.as_deref_mut())?;
            self.bindings.truncate(bound);
        }
        Ok(())
    }

    /// The condition of an `if` cannot wait for the defs inside it, so it is made final before them.
    fn loop_list(&mut self, list: Val, how: Expansion) -> Outcome<Val> {
        let pass = self.bindings_pass(how.base);
        let list = self.resolve(list, &pass)?;
        let (true, Some(&[condition, yes, no])) = (how.is_final, self.store.pool.operands_of(list, Op::If)) else {
            return Ok(list);
        };
        let pass = self.bindings_pass(how.base).made_final();
        let condition = self.resolve(condition, &pass)?;
        match self.store.pool.to_int(condition) {
            Some(holds) => Ok(if holds != 0 { yes } else { no }),
            None => self.fail(format!("the condition is not resolved: {}", self.describe(condition))),
        }
    }
}
