//! Substitution: replacing variables by values, and folding whatever that makes foldable.
//!
//! This is where loading spends its time. A pass skips closed values by their handle and unrelated ones by their
//! mask, and visits a shared node once.

use super::{Evaluator, Outcome};
use crate::op::Op;
use crate::pool::{Node, OpenNode, Val, mask};
use crate::record::RecordId;
use crate::store::Check;
use crate::symbol::Symbol;

#[derive(Clone, Copy)]
pub(super) struct Binding {
    name: Symbol,
    pub value: Val,
    /// `resolved` is the value with the other bindings of the pass numbered `stamp` substituted.
    stamp: u32,
    resolved: Val,
}

impl Binding {
    pub fn new(name: Symbol, value: Val) -> Self {
        Binding { name, value, stamp: 0, resolved: value }
    }
}

#[derive(Clone, Copy)]
enum Source<'p> {
    /// A range of `Evaluator::bindings`, in which later ones win.
    Bindings { start: usize, end: usize, stamp: u32 },
    /// The def's own fields. `anonymous` is the name that the def had before it got a unique one.
    Fields { def: RecordId, anonymous: Val },
    /// Another pass, without up to two of its variables.
    Within(&'p Pass<'p>, [Symbol; 2]),
}

/// One substitution. Its stamp marks the nodes whose result is remembered.
#[derive(Clone, Copy)]
pub(super) struct Pass<'p> {
    source: Source<'p>,
    mask: u64,
    stamp: u32,
}

impl Pass<'_> {
    /// In the final pass a name that is not defined is an error, instead of something to try again.
    fn is_final(&self) -> bool {
        self.mask & mask::FINAL != 0
    }

    pub fn made_final(self) -> Self {
        Pass { mask: self.mask | mask::FINAL, ..self }
    }
}

impl Evaluator {
    fn pass<'p>(&mut self, source: Source<'p>, mask: u64) -> Pass<'p> {
        self.last_stamp += 1;
        Pass { source, mask, stamp: self.last_stamp }
    }

    pub fn bind(&mut self, name: Symbol, value: Val) {
        self.bindings.push(Binding::new(name, value));
    }

    /// Substitutes the bindings made since there were `base` of them.
    pub(super) fn bindings_pass(&mut self, base: usize) -> Pass<'static> {
        let mask = self.bindings[base..].iter().fold(mask::ALWAYS, |mask, binding| mask | self.mask_of(binding.name));
        self.pass(Source::Bindings { start: base, end: self.bindings.len(), stamp: self.last_stamp + 1 }, mask)
    }

    pub(super) fn final_pass(&mut self, def: RecordId, anonymous: Val) -> Pass<'static> {
        self.pass(Source::Fields { def, anonymous }, !0)
    }

    /// Resolves `val` with one or two variables bound.
    #[inline(always)]
    pub(super) fn substitute(&mut self, val: Val, bindings: &[Binding]) -> Outcome<Val> {
        let base = self.bindings.len();
        self.bindings.extend_from_slice(bindings);
        let pass = self.bindings_pass(base);
        let result = self.resolve(val, &pass);
        self.bindings.truncate(base);
        self.spend(1)?;
        result
    }

    /// A final pass that binds no variable.
    pub fn resolve_names(&mut self, val: Val) -> Outcome<Val> {
        let pass = self.bindings_pass(self.bindings.len()).made_final();
        self.resolve(val, &pass)
    }

    pub(super) fn resolve_check(&mut self, check: &mut Check, pass: &Pass) -> Outcome {
        if let Some(condition) = &mut check.condition {
            *condition = self.resolve(*condition, pass)?;
        }
        check.message = self.resolve(check.message, pass)?;
        Ok(())
    }

    #[inline(always)]
    pub(super) fn resolve(&mut self, val: Val, pass: &Pass) -> Outcome<Val> {
        if !val.is_open() {
            return Ok(val);
        }
        let open = self.store.pool.open(val);
        if open.mask & pass.mask == 0 {
            Ok(val)
        } else if open.stamp == pass.stamp {
            Ok(open.resolved)
        } else {
            self.resolve_open(val, pass)
        }
    }

    fn resolve_open(&mut self, val: Val, pass: &Pass) -> Outcome<Val> {
        let node = self.store.pool.open(val).node;
        let resolved = match node.op {
            Op::Var => self.look_up(val, self.store.pool.operand(node.span().start).name(), pass)?,
            _ => self.nested(|this| match node.op {
                Op::Field => this.resolve_field_access(val, node, pass),
                Op::If => this.resolve_if(val, node, pass),
                Op::Bits => this.resolve_bits(val, node, pass),
                Op::List | Op::Dag | Op::Cond => this.resolve_variadic(val, node, pass),
                Op::Instance => this.resolve_instance(val, node, pass),
                Op::Foreach | Op::Filter | Op::Foldl => this.resolve_binder(val, node, pass),
                Op::Anonymous => Ok(this.resolve_anonymous_name(val, node, pass)),
                _ => this.resolve_operator(val, node, pass),
            })?,
        };
        let open = self.store.pool.open(val);
        (open.stamp, open.resolved) = (pass.stamp, resolved);
        Ok(resolved)
    }

    #[inline]
    fn look_up(&mut self, variable: Val, name: Symbol, mut pass: &Pass) -> Outcome<Val> {
        loop {
            match pass.source {
                Source::Within(_, hidden) if hidden.contains(&name) => return Ok(variable),
                Source::Within(outer, _) => pass = outer,
                Source::Bindings { start, end, stamp } => {
                    let bindings = &self.bindings[start..end];
                    let Some(index) = bindings.iter().rposition(|binding| binding.name == name) else {
                        return Ok(variable);
                    };
                    let value = bindings[index].value;
                    if self.store.pool.mask(value) & pass.mask == 0 || end - start == 1 {
                        return Ok(value);
                    }
                    return self.resolve_binding(start + index, stamp, pass);
                }
                Source::Fields { def, .. } => {
                    let slot = self.store.shape_of(def).find(name);
                    return match slot.map_or(Val::UNSET, |slot| self.store.record(def).values[slot]) {
                        Val::UNSET => Ok(variable),
                        value if !value.is_open() => Ok(value),
                        _ if self.fields_in_progress.contains(&name) => Ok(variable),
                        value => self.resolve_field(name, value, pass),
                    };
                }
            }
        }
    }

    /// A default may refer to other arguments, so a bound value is itself resolved, by all bindings but its own.
    #[inline(never)]
    fn resolve_binding(&mut self, index: usize, stamp: u32, pass: &Pass) -> Outcome<Val> {
        let binding = self.bindings[index];
        if binding.stamp == stamp {
            return Ok(binding.resolved);
        }
        self.bindings[index].name = Symbol::UNKNOWN;
        let others = self.pass(pass.source, pass.mask);
        let resolved = self.nested(|this| this.resolve(binding.value, &others))?;
        self.bindings[index] = Binding { stamp, resolved, ..binding };
        Ok(resolved)
    }

    #[inline(never)]
    fn resolve_field(&mut self, name: Symbol, value: Val, pass: &Pass) -> Outcome<Val> {
        self.fields_in_progress.push(name);
        let result = self.nested(|this| this.resolve(value, pass));
        self.fields_in_progress.pop();
        result
    }

    #[inline(never)]
    fn resolve_anonymous_name(&mut self, val: Val, node: Node, mut pass: &Pass) -> Val {
        while let Source::Within(outer, _) = pass.source {
            pass = outer;
        }
        match pass.source {
            Source::Fields { def, anonymous } if anonymous == val => Val::of_string(self.store.record(def).name),
            _ => self.store.pool.operand(node.span().start),
        }
    }

    #[inline(never)]
    fn resolve_bits(&mut self, val: Val, node: Node, pass: &Pass) -> Outcome<Val> {
        // An encoding keeps its references to operand fields, whose bits are all unset.
        let keeps_references = matches!(pass.source, Source::Fields { .. });
        let base = self.stack.len();
        self.push_operands(node.span())?;
        let mut changed = false;
        // Neighbouring bits mostly come from one value: that value, its result, and the result's bits.
        let (mut source, mut resolved, mut bits) = (Val::UNSET, Val::UNSET, 0..0);
        for place in base..self.stack.len() {
            let bit = self.stack[place];
            if !bit.is_open() {
                continue;
            }
            let pool = &mut self.store.pool;
            let OpenNode { mask, node: part, .. } = *pool.open(bit);
            if mask & pass.mask == 0 {
                continue;
            }
            let (whole, index) = match (part.op, part.span().start) {
                (Op::BitOf, start) => (pool.operand(start), pool.operand(start + 1).index()),
                _ => (bit, 0),
            };
            if whole != source {
                (source, resolved) = (whole, self.resolve(whole, pass)?);
                bits = self.store.pool.node_of(resolved, Op::Bits).map_or(0..0, Node::span);
            }
            if resolved != whole {
                let new = if index < bits.len() {
                    self.store.pool.operand(bits.start + index)
                } else {
                    self.bit_of(resolved, index)?
                };
                if new != Val::UNSET || !keeps_references {
                    self.stack[place] = new;
                    changed = true;
                }
            }
        }
        if changed {
            return self.pop_node(Op::Bits, node.ty, base);
        }
        self.stack.truncate(base);
        Ok(val)
    }

    /// Pushes the resolved operands if any of them changed.
    #[inline(always)]
    fn push_resolved(&mut self, node: Node, pass: &Pass) -> Outcome<bool> {
        let (base, mut changed) = (self.stack.len(), false);
        self.spend(node.span().len())?;
        for position in node.span() {
            let old = self.store.pool.operand(position);
            let new = self.resolve(old, pass)?;
            changed |= new != old;
            self.stack.push(new);
        }
        if !changed {
            self.stack.truncate(base);
        }
        Ok(changed)
    }

    #[inline(never)]
    fn resolve_variadic(&mut self, val: Val, node: Node, pass: &Pass) -> Outcome<Val> {
        let base = self.stack.len();
        match self.push_resolved(node, pass)? {
            false => Ok(val),
            true if node.op == Op::Cond => self.pop_cond(node.ty, base),
            true => self.pop_node(node.op, node.ty, base),
        }
    }

    #[inline(never)]
    fn resolve_instance(&mut self, val: Val, node: Node, pass: &Pass) -> Outcome<Val> {
        let base = self.stack.len();
        // The arguments become final with the new record, not with this one.
        let changed = if pass.is_final() {
            let inner = self.pass(Source::Within(pass, [Symbol::UNKNOWN; 2]), pass.mask & !mask::FINAL);
            self.push_resolved(node, &inner)?
        } else {
            self.push_resolved(node, pass)?
        };
        let (loc, _) = self.instances[self.store.pool.open(val).instance as usize - 1];
        if changed { self.pop_instance(node.ty, base, loc) } else { Ok(val) }
    }

    #[inline(never)]
    fn resolve_binder(&mut self, val: Val, node: Node, pass: &Pass) -> Outcome<Val> {
        let mut buffer = [Val::UNSET; 5];
        let operands = &mut buffer[..node.span().len()];
        operands.copy_from_slice(self.store.pool.slice(node.span()));
        let hidden = node.op.binders().unwrap_or_default().map(|binder| operands[binder].name());
        let inner = self.pass(Source::Within(pass, hidden), pass.mask);
        let body = operands.len() - 1;
        for (index, operand) in operands.iter_mut().enumerate() {
            *operand = self.resolve(*operand, if index == body { &inner } else { pass })?;
        }
        if operands == self.store.pool.slice(node.span()) { Ok(val) } else { self.apply(node.op, node.ty, operands) }
    }

    #[inline]
    fn resolve_field_access(&mut self, val: Val, node: Node, pass: &Pass) -> Outcome<Val> {
        let [old, name] = [0, 1].map(|index| self.store.pool.operand(node.span().start + index));
        let record = self.resolve(old, pass)?;
        if record == old {
            return Ok(val);
        }
        self.field(record, name.name())?.map_or_else(|| self.node(Op::Field, node.ty, &[record, name]), Ok)
    }

    /// Only the arm that is taken is evaluated, which is what ends a recursion.
    #[inline]
    fn resolve_if(&mut self, val: Val, node: Node, pass: &Pass) -> Outcome<Val> {
        let start = node.span().start;
        let condition = self.resolve(self.store.pool.operand(start), pass)?;
        match self.store.pool.to_int(condition) {
            Some(holds) => self.resolve(self.store.pool.operand(start + if holds != 0 { 1 } else { 2 }), pass),
            None => self.resolve_other_operands(val, node, condition, pass),
        }
    }

    #[inline]
    fn resolve_operator(&mut self, val: Val, node: Node, pass: &Pass) -> Outcome<Val> {
        let first = self.resolve(self.store.pool.operand(node.span().start), pass)?;
        if matches!(node.op, Op::And | Op::Or)
            && let Some(result) = self.short_circuit(node.op, first)
        {
            return Ok(self.int(result));
        }
        self.resolve_other_operands(val, node, first, pass)
    }

    #[inline(always)]
    fn resolve_other_operands(&mut self, val: Val, node: Node, first: Val, pass: &Pass) -> Outcome<Val> {
        let span = node.span();
        let (mut operands, mut changed) = ([first; 3], first != self.store.pool.operand(span.start));
        for index in [1, 2] {
            if index < span.len() {
                let old = self.store.pool.operand(span.start + index);
                operands[index] = self.resolve(old, pass)?;
                changed |= operands[index] != old;
            }
        }
        let operands = &operands[..span.len()];
        match node.op {
            Op::Cast | Op::Exists | Op::Instances if pass.is_final() => self.apply_finally(node.op, node.ty, operands),
            _ if changed => self.apply(node.op, node.ty, operands),
            _ => Ok(val),
        }
    }

    /// Whether `val` has a free variable: the given one, or with `None` any.
    pub fn mentions(&self, val: Val, wanted: Option<Symbol>) -> bool {
        self.mentions_outside(val, wanted, &mut Vec::new())
    }

    fn mentions_outside(&self, val: Val, wanted: Option<Symbol>, bound: &mut Vec<Symbol>) -> bool {
        let pool = &self.store.pool;
        if pool.mask(val) & wanted.map_or(mask::VARIABLES, |name| self.mask_of(name)) == 0 {
            return false;
        } else if wanted.is_none() && bound.is_empty() && pool.mask(val) & mask::BINDER == 0 {
            return true;
        } else if let Some(name) = pool.variable_name(val) {
            return wanted.is_none_or(|wanted| wanted == name) && !bound.contains(&name);
        }
        let operands = pool.operands(val);
        let Some((&last, others)) = operands.split_last() else { return false };
        if others.iter().any(|&operand| self.mentions_outside(operand, wanted, bound)) {
            return true;
        }
        let outside = bound.len();
        let binders = pool.node(val).and_then(|node| node.op.binders());
        bound.extend(binders.into_iter().flatten().map(|binder| operands[binder].name()));
        let found = self.mentions_outside(last, wanted, bound);
        bound.truncate(outside);
        found
    }
}
