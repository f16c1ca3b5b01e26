//! What a rule claims at particular types, as a formula that is true where the claim fails.
//!
//! Where an instruction may choose, as for `undef` or the bits of a NaN, the new code must be right for every choice,
//! and the old code needs only one that agrees. So the old code's choices are kept apart from all other variables.

mod axioms;
mod conditions;
mod guesses;
mod program;

use gisel_mir::semantics::Lane;
use gisel_mir::{Flags, FloatFormat, Opcode, Type};
use gisel_rules::combine::{Hint, InstId, Rule, Source, ValueId};

use crate::term::{Bits, Graph, Term};
pub use program::{FlagBits, type_of};
use program::{Side, Site};

pub type Value<'g> = Lane<Term<'g>>;

pub struct Claim<'g> {
    pub rule: &'g Rule,
    pub types: &'g [Type],
    /// The rule's conditions hold.
    pub applies: Bits<'g>,
    /// With these values of `choices`, the old code is defined and the new code does something else.
    pub differs: Bits<'g>,
    /// The variables that the old code may choose.
    pub choices: Vec<Bits<'g>>,
    /// Terms for `choices` that make most rules hold.
    pub guesses: Vec<Vec<Bits<'g>>>,
    /// The terms from which further guesses are made.
    pub ingredients: Vec<Bits<'g>>,

    /// By value: the pattern's leaves, and the constants that the rule computes.
    pub leaves: Vec<Option<Leaf<'g>>>,
    pub matched_flags: Vec<FlagBits<'g>>,
    pub built_flags: Vec<FlagBits<'g>>,
    pub before: Vec<Value<'g>>,
    pub after: Vec<Value<'g>>,
    /// The new code has undefined behaviour, or an instruction that the verifier rejects.
    pub is_undefined: Bits<'g>,
    /// The variables that are yes-or-no facts, such as flags. A counterexample reads best with few of them set.
    pub switches: Vec<Bits<'g>>,
}

#[derive(Clone, Copy)]
pub struct Leaf<'g> {
    pub value: Value<'g>,
    pub is_undef: Bits<'g>,
}

/// What an analysis may have said of a value.
#[derive(Clone, PartialEq)]
enum Fact {
    Zeros(ValueId),
    Ones(ValueId),
    SignBits(ValueId),
    /// What the analyses take the value to be if it is poison, when they may say anything.
    Shadow(ValueId),
    NeverPoison(ValueId),
    NeverNan(ValueId),
    Unused(ValueId),
    Hint(Hint),
}

struct Encoder<'g> {
    graph: &'g Graph,
    rule: &'g Rule,
    types: &'g [Type],
    /// What every well-formed function satisfies.
    assumptions: Vec<Bits<'g>>,
    leaves: Vec<Option<Leaf<'g>>>,
    facts: Vec<(Fact, Bits<'g>)>,
    /// A flag becomes a variable when a condition or the new code depends on it. Any other only lets the old code do
    /// more, so it is taken as clear.
    matched_flags: Vec<FlagBits<'g>>,
    built_flags: Vec<FlagBits<'g>>,
    /// These are indexed by [`Side`].
    values: [Vec<Option<Value<'g>>>; 2],
    undefined: [Bits<'g>; 2],
    sites: Vec<Site<'g>>,
    /// Which way of computing the old result is being encoded: zero, or one that an axiom permits.
    form: usize,
}

pub fn opcode(name: &str) -> Opcode {
    Opcode::from_name(name).expect("every opcode with a signature exists")
}

impl<'g> Claim<'g> {
    pub fn new(graph: &'g Graph, rule: &'g Rule, types: &'g [Type]) -> Claim<'g> {
        let (never, count) = (graph.truth(false), rule.values.len());
        let mut encoder = Encoder {
            graph,
            rule,
            types,
            assumptions: Vec::new(),
            leaves: vec![None; count],
            facts: Vec::new(),
            matched_flags: vec![FlagBits::none(graph); rule.pattern.len()],
            built_flags: vec![FlagBits::none(graph); rule.built.len()],
            values: [vec![None; count], vec![None; count]],
            undefined: [never; 2],
            sites: Vec::new(),
            form: 0,
        };
        let conditions: Vec<Bits> = rule.conditions.iter().map(|condition| encoder.condition(condition)).collect();
        let after: Vec<Value> = rule.results.iter().map(|&value| encoder.read(Side::New, value)).collect();
        let before: Vec<Value> = rule.pattern[0].results.iter().map(|&value| encoder.read(Side::Old, value)).collect();

        let [was_undefined, is_undefined] = encoder.undefined;
        let changes = rule.pattern[0].results.iter().zip(before.iter().zip(&after)).map(|(&value, (&old, &new))| {
            !encoder.known_fact(&Fact::Unused(value)).unwrap_or(never) & disallows(old, new)
        });
        let mut differs = !was_undefined & (is_undefined | graph.any(changes));
        for (is_permitted, result) in encoder.permitted_results() {
            differs = differs & (!is_permitted | is_undefined | disallows(result, after[0]));
        }

        let flags = encoder.matched_flags.iter().flat_map(|flags| flags.0);
        let leaves = encoder.leaves.iter().flatten().flat_map(|leaf| [leaf.value.poison, leaf.is_undef]);
        Claim {
            rule,
            types,
            applies: graph.all(conditions.into_iter().chain(encoder.assumptions.iter().copied())),
            differs,
            choices: encoder.old_sites().flat_map(|site| site.choices.iter().copied()).collect(),
            guesses: encoder.guesses(after[0].bits),
            ingredients: encoder.ingredients(&after),
            switches: flags.chain(leaves).filter(|switch| switch.0.is_variable()).collect(),
            leaves: encoder.leaves,
            matched_flags: encoder.matched_flags,
            built_flags: encoder.built_flags,
            before,
            after,
            is_undefined,
        }
    }

    /// [`Self::differs`], with `guess` for the old code's choices.
    pub fn differs_from(&self, guess: &[Bits<'g>]) -> Bits<'g> {
        self.differs.0.substitute(&self.choices.iter().copied().zip(guess.iter().copied()).collect::<Vec<_>>())
    }
}

fn disallows<'g>(old: Value<'g>, new: Value<'g>) -> Bits<'g> {
    !old.poison & (new.poison | old.bits.differs(new.bits))
}

impl<'g> Encoder<'g> {
    fn known_fact(&self, fact: &Fact) -> Option<Bits<'g>> {
        self.facts.iter().find(|known| known.0 == *fact).map(|known| known.1)
    }

    /// A variable that is the same each time it is asked for.
    fn fact(&mut self, fact: Fact, width: u32) -> Bits<'g> {
        self.known_fact(&fact).unwrap_or_else(|| {
            let variable = self.graph.variable(width);
            self.facts.push((fact, variable));
            variable
        })
    }

    /// The flags of an instruction of the pattern, among which `wanted` are variables.
    fn flags(&mut self, inst: InstId, wanted: Flags) -> FlagBits<'g> {
        let possible = opcode(&self.rule.pattern[inst].opcode).desc().flags | Flags::UNPREDICTABLE;
        for flag in wanted & possible {
            let bit = self.matched_flags[inst].get_mut(flag);
            if !bit.0.is_variable() {
                *bit = self.graph.variable(1);
            }
        }
        self.matched_flags[inst]
    }

    /// A value that no instruction of the rule defines.
    fn leaf(&mut self, value: ValueId) -> Leaf<'g> {
        if let Some(leaf) = self.leaves[value] {
            return leaf;
        }
        let (graph, ty, source) = (self.graph, type_of(self.rule, self.types, value), &self.rule.values[value].source);
        let bits = match source {
            Source::Computed(number) => self.number(number).zext(ty.bits()),
            Source::ComputedPredicate(predicate) => self.predicate(predicate).0,
            _ => graph.variable(ty.bits()),
        };
        if *source == Source::IntPredicate {
            self.assumptions.push(!bits.is_at_least(10));
        } else if ty.float_format() == Some(FloatFormat::X87) && bits.0.is_variable() {
            // The stored leading bit agrees with the exponent in every number that arithmetic accepts.
            self.assumptions.push(bits.bit(63) ^ (bits >> bits.number(64)).zext(15).is_zero());
        }
        let unknown_if = |is_possible: bool| if is_possible { graph.variable(1) } else { graph.truth(false) };
        let is_undef = match source {
            Source::Undef => graph.truth(true),
            _ => unknown_if(*source == Source::Input && undef_matters(self.rule, value)),
        };
        let poison = unknown_if(*source == Source::Input);
        *self.leaves[value].insert(Leaf { value: Lane { bits, poison }, is_undef })
    }
}

/// New code that reads `undef` once sees one value, which the old code may have seen at every use. And the combiner
/// gives no `undef` to a rule that adds uses.
fn undef_matters(rule: &Rule, input: ValueId) -> bool {
    let mut reads: Vec<ValueId> =
        rule.built.iter().flat_map(|inst| &inst.inputs).chain(&rule.results).copied().collect();
    let (mut is_kept, mut next) = (vec![false; rule.pattern.len()], 0);
    while let Some(&value) = reads.get(next) {
        if let Source::Matched(inst) = rule.values[value].source
            && !std::mem::replace(&mut is_kept[inst], true)
        {
            reads.extend(&rule.pattern[inst].inputs);
        }
        next += 1;
    }
    reads.iter().filter(|&&read| read == input).count() > 1 && rule.duplicated_inputs().all(|other| other != input)
}
