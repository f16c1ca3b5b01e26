//! Runs the instructions of a rule on terms.

use gisel_mir::op::*;
use gisel_mir::semantics::{Context, Lane, Operation, evaluate};
use gisel_mir::{Flags, Opcode, Type};
use gisel_rules::combine::{BuiltInst, Condition, Hint, InstId, Rule, Slot, Source, ValueId, signature};

use super::{Encoder, Value, opcode};
use crate::term::{Bits, Graph, Term};

/// An instruction of the pattern that the new code or a condition reads is run on both sides.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Old,
    New,
}

const FLAG_COUNT: usize = Flags::all().bits().count_ones() as usize;

/// Whether an instruction has each flag.
#[derive(Clone, Copy)]
pub struct FlagBits<'g>(pub [Bits<'g>; FLAG_COUNT]);

impl<'g> FlagBits<'g> {
    pub fn none(graph: &'g Graph) -> Self {
        FlagBits([graph.truth(false); FLAG_COUNT])
    }

    pub fn get(&self, flag: Flags) -> Bits<'g> {
        self.0[flag.bits().trailing_zeros() as usize]
    }

    pub fn get_mut(&mut self, flag: Flags) -> &mut Bits<'g> {
        &mut self.0[flag.bits().trailing_zeros() as usize]
    }

    pub fn has_all(&self, flags: Flags) -> Bits<'g> {
        self.0[0].0.graph.all(flags.iter().map(|flag| self.get(flag)))
    }
}

/// One run of an instruction, or one use of `undef`, with the choices that it made.
pub struct Site<'g> {
    pub side: Side,
    pub form: usize,
    pub opcode: Opcode,
    pub flags: FlagBits<'g>,
    pub choices: Vec<Bits<'g>>,
}

impl<'g> Context<Term<'g>> for Site<'g> {
    fn choose(&mut self, width: u32) -> Bits<'g> {
        let choice = self.flags.0[0].0.graph.variable(width);
        self.choices.push(choice);
        choice
    }

    fn has_flag(&mut self, flags: Flags) -> Option<Bits<'g>> {
        let is_set = self.flags.0[0].0.graph.any(flags.iter().map(|flag| self.flags.get(flag)));
        (is_set.0.as_constant() != Some(0)).then_some(is_set)
    }
}

/// Immediates and predicates have the types that [`Operation`] gives them.
pub fn type_of(rule: &Rule, types: &[Type], value: ValueId) -> Type {
    match (rule.values[value].ty, &rule.values[value].source) {
        (Some(ty), _) => types[ty],
        (None, Source::Immediate | Source::Computed(_)) => Operation::IMMEDIATE,
        (None, _) => Operation::PREDICATE,
    }
}

impl<'g> Encoder<'g> {
    /// One use of a value.
    pub(super) fn read(&mut self, side: Side, value: ValueId) -> Value<'g> {
        if let Some(known) = self.values[side as usize][value] {
            return known;
        }
        let rule = self.rule;
        match rule.values[value].source {
            Source::Matched(inst) if side == Side::Old && is_shared_freeze(rule, inst) => {
                self.read_inputs(side, &rule.pattern[inst].inputs);
                return self.read(Side::New, value);
            }
            Source::Matched(inst) => self.run_matched(side, inst),
            Source::Built(inst) => self.run_built(inst),
            _ => return self.read_leaf(side, value),
        }
        self.read(side, value)
    }

    fn read_leaf(&mut self, side: Side, value: ValueId) -> Value<'g> {
        let leaf = self.leaf(value);
        if leaf.is_undef.0.as_constant() == Some(0) {
            return leaf.value;
        }
        let mut site = self.site(side, IMPLICIT_DEF, FlagBits::none(self.graph));
        let bits = leaf.is_undef.select(site.choose(leaf.value.bits.width()), leaf.value.bits);
        self.sites.push(site);
        Lane { bits, ..leaf.value }
    }

    fn read_inputs(&mut self, side: Side, inputs: &[ValueId]) -> Vec<(Type, Value<'g>)> {
        inputs.iter().map(|&input| (type_of(self.rule, self.types, input), self.read(side, input))).collect()
    }

    fn run_matched(&mut self, side: Side, id: InstId) {
        let inst = &self.rule.pattern[id];
        let flags = self.flags(id, if side == Side::New { Flags::all() } else { Flags::empty() });
        let (is_valid, undefined) = self.run(side, &inst.opcode, &inst.results, &inst.inputs, flags);
        self.assumptions.push(is_valid);
        if side == Side::Old {
            self.undefined[0] = self.undefined[0] | undefined;
        }
    }

    fn run_built(&mut self, id: usize) {
        let inst = &self.rule.built[id];
        self.built_flags[id] = self.granted(inst);
        let (is_valid, undefined) =
            self.run(Side::New, &inst.opcode, &inst.results, &inst.inputs, self.built_flags[id]);
        self.undefined[1] = self.undefined[1] | undefined | !is_valid;
    }

    fn granted(&mut self, inst: &BuiltInst) -> FlagBits<'g> {
        let mut flags = FlagBits::none(self.graph);
        for grant in &inst.flags {
            let granted = Flags::from_bits_retain(grant.flags);
            let when = grant.when.as_ref().map_or(self.graph.truth(true), |when| self.condition(when));
            let sources: Vec<FlagBits> = grant.from.iter().map(|&from| self.flags(from, granted)).collect();
            for flag in granted {
                let is_granted = when & self.graph.all(sources.iter().map(|source| source.get(flag)));
                *flags.get_mut(flag) = flags.get(flag) | is_granted;
            }
        }
        flags
    }

    /// Sets the results. Gives whether the verifier accepts the instruction, and whether it has undefined behaviour.
    fn run(
        &mut self,
        side: Side,
        name: &str,
        results: &[ValueId],
        inputs: &[ValueId],
        flags: FlagBits<'g>,
    ) -> (Bits<'g>, Bits<'g>) {
        let (mut opcode, inputs) = (opcode(name), self.read_inputs(side, inputs));
        let types = [0, 1].map(|index| results.get(index).map_or(Type::NONE, |&it| type_of(self.rule, self.types, it)));
        let mut is_valid = self.graph.truth(true);
        if signature(name).inputs.last() == Some(&Slot::Immediate) {
            is_valid = !inputs[1].1.bits.is_zero() & !inputs[1].1.bits.is_at_least(types[0].bits());
        } else if opcode == G_BSWAP && types[0].bits() % 8 != 0 {
            (opcode, is_valid) = (COPY, !is_valid);
        }
        let (values, undefined) = self.operate(side, opcode, types, &inputs, flags);
        results.iter().zip(values).for_each(|(&result, value)| self.values[side as usize][result] = Some(value));
        (is_valid, undefined)
    }

    pub(super) fn operate(
        &mut self,
        side: Side,
        opcode: Opcode,
        results: [Type; 2],
        inputs: &[(Type, Value<'g>)],
        flags: FlagBits<'g>,
    ) -> ([Value<'g>; 2], Bits<'g>) {
        let types = [0, 1, 2].map(|index| inputs.get(index).map_or(Type::NONE, |input| input.0));
        let lanes: Vec<Value> = inputs.iter().map(|input| input.1).collect();
        let mut site = self.site(side, opcode, flags);
        let outcome = evaluate(&Operation { opcode, results, inputs: types }, &lanes, &mut site);
        let outcome = outcome.expect("every opcode with a signature has a meaning");
        self.sites.push(site);
        (outcome.results, outcome.undefined)
    }

    fn site(&self, side: Side, opcode: Opcode, flags: FlagBits<'g>) -> Site<'g> {
        Site { side, form: self.form, opcode, flags, choices: Vec::new() }
    }
}

/// All users of a `G_FREEZE` see the same value, so a rule cannot choose it for just one of them.
fn is_shared_freeze(rule: &Rule, inst: InstId) -> bool {
    let one_use = Condition::Hint(Hint::OneUse(rule.pattern[inst].results[0]));
    inst != 0 && rule.pattern[inst].opcode == "G_FREEZE" && !rule.conditions.contains(&one_use)
}
