//! What `contract` and `reassoc` permit. These are taken as given: the root may be computed in any form listed here.

use gisel_mir::op::*;
use gisel_mir::{Flags, Opcode, Type};
use gisel_rules::combine::{InstId, Rule, Source, ValueId};

use super::program::{FlagBits, Side};
use super::{Encoder, Value, opcode, type_of};
use crate::term::Bits;

#[derive(Clone)]
enum Form {
    Value(ValueId),
    /// It has the root's type, and the flags that all these instructions of the pattern have.
    Operation(Opcode, Vec<Form>, Vec<InstId>),
}

/// A form, and the flag that each of some instructions must have for it.
type Permitted = (Form, Vec<(InstId, Flags)>);

fn definition(rule: &Rule, value: ValueId) -> Option<(InstId, Opcode, &[ValueId])> {
    let Source::Matched(inst) = rule.values[value].source else { return None };
    Some((inst, opcode(&rule.pattern[inst].opcode), &rule.pattern[inst].inputs))
}

fn unary(opcode: Opcode, form: Form) -> Form {
    Form::Operation(opcode, vec![form], Vec::new())
}

/// The multiplication that gives `value`, perhaps through negations and one extension, with factors that include those.
fn factors(rule: &Rule, value: ValueId, is_extended: bool) -> Option<(InstId, [Form; 2])> {
    let (inst, opcode, inputs) = definition(rule, value)?;
    let factor = |&input: &ValueId| if is_extended { unary(G_FPEXT, Form::Value(input)) } else { Form::Value(input) };
    match opcode {
        G_FMUL => Some((inst, [factor(&inputs[0]), factor(&inputs[1])])),
        G_FNEG => factors(rule, inputs[0], is_extended).map(|(inst, [a, b])| (inst, [unary(G_FNEG, a), b])),
        G_FPEXT => factors(rule, inputs[0], true),
        _ => None,
    }
}

/// With `contract` on both, the root's sum or difference with a product may round once.
fn contracted(rule: &Rule, subtracts: bool, terms: [ValueId; 2]) -> Vec<Permitted> {
    let signed = |side: usize, form| if subtracts && side == 1 { unary(G_FNEG, form) } else { form };
    let fused = |side: usize| {
        let (product, [a, b]) = factors(rule, terms[side], false)?;
        let inputs = vec![signed(side, a), b, signed(1 - side, Form::Value(terms[1 - side]))];
        Some((Form::Operation(G_FMA, inputs, vec![0, product]), vec![(0, Flags::CONTRACT), (product, Flags::CONTRACT)]))
    };
    (0..2).filter_map(fused).collect()
}

/// With `reassoc` on both, `(a + b) + c` may be `a + (b + c)`, where `a` may be the product of a `G_FMA`. Likewise for
/// products.
fn regrouped(rule: &Rule, root: Opcode, grouped: ValueId, last: ValueId) -> Vec<Permitted> {
    let (inner, opcode, splits) = match definition(rule, grouped) {
        Some((inst, G_FMA, &[a, b, c])) if root == G_FADD => (inst, G_FMA, vec![(vec![a, b], c)]),
        Some((inst, opcode, &[a, b])) if opcode == root => (inst, opcode, vec![(vec![a], b), (vec![b], a)]),
        _ => return Vec::new(),
    };
    let mut all = Vec::new();
    for (kept, moved) in splits {
        let plain = (Form::Operation(root, vec![Form::Value(moved), Form::Value(last)], vec![0]), Vec::new());
        let fused = if root == G_FADD { contracted(rule, false, [moved, last]) } else { Vec::new() };
        for (group, mut needs) in fused.into_iter().chain([plain]) {
            needs.extend([(0, Flags::REASSOC), (inner, Flags::REASSOC)]);
            let inputs = kept.iter().map(|&value| Form::Value(value)).chain([group]).collect();
            all.push((Form::Operation(opcode, inputs, vec![0, inner]), needs));
        }
    }
    all
}

fn permitted(rule: &Rule) -> Vec<Permitted> {
    let (root, &[lhs, rhs]) = (opcode(&rule.pattern[0].opcode), &rule.pattern[0].inputs[..]) else { return Vec::new() };
    let regroupings = || [regrouped(rule, root, lhs, rhs), regrouped(rule, root, rhs, lhs)].concat();
    match root {
        G_FADD => [contracted(rule, false, [lhs, rhs]), regroupings()].concat(),
        G_FSUB => contracted(rule, true, [lhs, rhs]),
        G_FMUL => regroupings(),
        _ => Vec::new(),
    }
}

impl<'g> Encoder<'g> {
    /// The other results that the root may have, each with its condition.
    pub(super) fn permitted_results(&mut self) -> Vec<(Bits<'g>, Value<'g>)> {
        let mut results = Vec::new();
        for (form, needs) in permitted(self.rule) {
            let is_permitted = self.graph.all(needs.iter().map(|&(inst, flag)| self.matched_flags[inst].get(flag)));
            if is_permitted.0.as_constant() != Some(0) {
                self.form += 1;
                results.push((is_permitted, self.run_form(&form).1));
            }
        }
        results
    }

    fn run_form(&mut self, form: &Form) -> (Type, Value<'g>) {
        let (opcode, inputs, from) = match form {
            Form::Value(value) => return (type_of(self.rule, self.types, *value), self.read(Side::Old, *value)),
            Form::Operation(opcode, inputs, from) => (*opcode, inputs, from),
        };
        let inputs: Vec<_> = inputs.iter().map(|input| self.run_form(input)).collect();
        let mut flags = FlagBits::none(self.graph);
        for flag in Flags::all().iter().filter(|_| !from.is_empty()) {
            *flags.get_mut(flag) = self.graph.all(from.iter().map(|&inst| self.matched_flags[inst].get(flag)));
        }
        let ty = type_of(self.rule, self.types, self.rule.pattern[0].results[0]);
        (ty, self.operate(Side::Old, opcode, [ty, Type::NONE], &inputs, flags).0[0])
    }
}
