//! Interprets one rule on one instruction, with the checks of the compiled form in the same order.

use gisel_rules::combine::{
    Condition, FlagGrant, FlagSet, Hint, InstId, Number, PREFERENCES, Predicate, Rule, Sort, Source, Term, TypeCheck,
    ValueId, input_position,
};

use super::{
    Comparison, Inst, Num, Opcode, Operand, Preference, Reg, Rewriter, RuleInfo, Type, has_kind, proof_covers,
};

#[derive(Clone, Copy, PartialEq)]
enum Bound {
    Reg(Reg),
    Immediate(Num),
    Predicate(Comparison),
}

/// The check that failed.
#[derive(Clone, Copy)]
pub enum Failure {
    Opcode(ValueId, InstId),
    Different(ValueId),
    NotConstant(ValueId),
    NotUndef(ValueId),
    Type(TypeCheck),
    Condition(usize),
    Uncovered,
    Undef(ValueId),
    Illegal(usize),
    Disabled,
}

pub struct Attempt<'a, 'f> {
    cx: &'a mut Rewriter<'f>,
    rule: &'a Rule,
    insts: Vec<Inst>,
    values: Vec<Option<Bound>>,
    types: Vec<Type>,
    /// How many checks have passed.
    pub progress: usize,
}

fn opcode(name: &str) -> Opcode {
    Opcode::from_name(name).expect("every opcode with a signature exists")
}

impl<'a, 'f> Attempt<'a, 'f> {
    pub fn new(cx: &'a mut Rewriter<'f>, rule: &'a Rule, root: Inst) -> Self {
        Attempt { cx, rule, insts: vec![root], values: vec![None; rule.values.len()], types: Vec::new(), progress: 0 }
    }

    fn require(&mut self, holds: bool, failure: Failure) -> Result<(), Failure> {
        self.progress += usize::from(holds);
        if holds { Ok(()) } else { Err(failure) }
    }

    fn reg(&self, value: ValueId) -> Reg {
        let Some(Bound::Reg(reg)) = self.values[value] else { unreachable!("the reader checks kinds and order") };
        reg
    }

    fn ty(&self, value: ValueId) -> Type {
        self.cx.ty(self.reg(value))
    }

    fn declared_type(&self, value: ValueId) -> Type {
        self.rule.values[value].ty.map_or(Type::NONE, |ty| self.types[ty])
    }

    pub fn check(&mut self, swaps: u32) -> Result<(), Failure> {
        let rule = self.rule;
        for id in 0..rule.pattern.len() {
            self.bind_instruction(id, swaps.unbounded_shr(id as u32) & 1 != 0)?;
        }
        for (id, ty) in rule.types.iter().enumerate() {
            let fixed = || self.types[0].with_int_lanes(ty.width.unwrap_or(1));
            self.types.push(rule.witness(id).map_or_else(fixed, |value| self.ty(value)));
        }
        for &check in &rule.type_checks {
            let holds = match check {
                TypeCheck::Same(first, second) => self.ty(first) == self.ty(second),
                TypeCheck::Narrower(narrow, wide) => self.types[narrow].lane_bits() < self.types[wide].lane_bits(),
                TypeCheck::Kind(value, kind) => has_kind(self.ty(value), kind),
                TypeCheck::Width(value, bits) => self.ty(value).lane_bits() == bits,
            };
            self.require(holds, Failure::Type(check))?;
        }
        for (index, condition) in rule.conditions.iter().enumerate() {
            let holds = self.holds(condition);
            self.require(holds, Failure::Condition(index))?;
        }
        self.require(proof_covers(&rule.roles(), &self.types), Failure::Uncovered)?;
        for value in rule.duplicated_inputs() {
            self.require(!self.cx.has_undef(self.reg(value)), Failure::Undef(value))?;
        }
        for (index, inst) in rule.built.iter().enumerate() {
            let types: Vec<Type> =
                rule.register_types(inst).map(|ty| ty.map_or(Type::NONE, |ty| self.types[ty])).collect();
            self.require(self.cx.can_build(opcode(&inst.opcode), &types), Failure::Illegal(index))?;
        }
        self.require(self.cx.is_enabled(&RuleInfo::of(rule)), Failure::Disabled)
    }

    fn bind_instruction(&mut self, id: InstId, is_swapped: bool) -> Result<(), Failure> {
        let pattern = &self.rule.pattern[id];
        if let Some(index) = pattern.results.iter().position(|&result| self.values[result].is_some()) {
            let found = self.cx.definition(self.reg(pattern.results[index]), opcode(&pattern.opcode), index);
            self.insts.extend(found);
            self.require(found.is_some(), Failure::Opcode(pattern.results[index], id))?;
        }
        let (inst, first) = (self.insts[id], pattern.results.len());
        for (index, &value) in pattern.results.iter().chain(&pattern.inputs).enumerate() {
            let position =
                index.checked_sub(first).map_or(index, |input| first + input_position(pattern, input, is_swapped));
            let source = &self.rule.values[value].source;
            let operand = match source {
                Source::Immediate => Bound::Immediate(self.cx.immediate(inst, position)),
                Source::IntPredicate | Source::FloatPredicate => Bound::Predicate(self.cx.predicate(inst, is_swapped)),
                _ => Bound::Reg(self.cx.func.reg(inst, position)),
            };
            let earlier = *self.values[value].get_or_insert(operand);
            self.require(earlier == operand, Failure::Different(value))?;
            match source {
                Source::Constant => {
                    self.require(self.cx.number(self.reg(value)).is_some(), Failure::NotConstant(value))?
                }
                Source::Undef => self.require(self.cx.func.is_undef(self.reg(value)), Failure::NotUndef(value))?,
                _ => {}
            }
        }
        Ok(())
    }

    pub fn apply(&mut self) -> Option<super::Rewrite> {
        let rule = self.rule;
        let rewrite = self.cx.begin(&RuleInfo::of(rule), self.insts[0])?;
        for (id, value) in rule.values.iter().enumerate() {
            let ty = self.declared_type(id);
            self.values[id] = Some(match &value.source {
                Source::Undef if self.values[id].is_none() => Bound::Reg(self.cx.func.undef(ty)),
                Source::Computed(number) => match self.number(number) {
                    number if value.ty.is_some() => Bound::Reg(self.cx.constant(ty, number)),
                    number => Bound::Immediate(number),
                },
                Source::ComputedPredicate(predicate) => Bound::Predicate(self.predicate(predicate)),
                _ => continue,
            });
        }
        for inst in &rule.built {
            let flags = inst.flags.iter().fold(0, |flags, grant| flags | self.granted(grant));
            let inputs = inst.inputs.iter().filter_map(|&input| self.values[input]).map(|bound| match bound {
                Bound::Reg(reg) => reg.into(),
                Bound::Immediate(number) => number.into(),
                Bound::Predicate(predicate) => predicate.into(),
            });
            let (opcode, inputs): (_, Vec<Operand>) = (opcode(&inst.opcode), inputs.collect());
            let types: Vec<Type> = inst.results.iter().map(|&result| self.declared_type(result)).collect();
            let results = match *types {
                [first, second] => self.cx.build(opcode, [first, second], &inputs, flags).to_vec(),
                _ => self.cx.build(opcode, [types[0]], &inputs, flags).to_vec(),
            };
            inst.results.iter().zip(results).for_each(|(&value, reg)| self.values[value] = Some(Bound::Reg(reg)));
        }
        let results: Vec<Reg> = rule.results.iter().map(|&value| self.reg(value)).collect();
        self.cx.replace(self.insts[0], &results);
        Some(rewrite)
    }

    fn granted(&mut self, grant: &FlagGrant) -> FlagSet {
        let flags =
            grant.from.iter().fold(grant.flags, |flags, &inst| flags & self.cx.func.flags(self.insts[inst]).bits());
        if grant.when.as_ref().is_none_or(|when| self.holds(when)) { flags } else { 0 }
    }

    fn number(&mut self, number: &Number) -> Num {
        let ty = if let Sort::Lane(ty) = number.sort { self.types[ty] } else { Type::I128 };
        match &number.term {
            Term::Literal(value) => Num::literal(*value, ty.lane_bits()),
            Term::Float(value) => Num::float(*value, ty),
            Term::Value(value) => match self.values[*value] {
                Some(Bound::Immediate(number)) => number,
                _ => self.cx.number(self.reg(*value)).expect("the pattern bound a constant"),
            },
            Term::Width(of) => Num::wide(self.types[*of].lane_bits()),
            Term::KnownZeros(value) => self.cx.known_zeros(self.reg(*value)),
            Term::KnownOnes(value) => self.cx.known_ones(self.reg(*value)),
            Term::SignBits(value) => Num::wide(self.cx.sign_bits(self.reg(*value))),
            Term::Binary(op, lhs, rhs) => self.number(lhs).binary(*op, self.number(rhs)),
            Term::Count(op, of) => self.number(of).count(*op),
            Term::Unsigned(of) => self.number(of).unsigned(ty.lane_bits()),
            Term::Signed(of) => self.number(of).signed(ty.lane_bits()),
            Term::If(test, then, otherwise) => match self.holds(test) {
                true => self.number(then),
                false => self.number(otherwise),
            },
        }
    }

    fn predicate(&self, predicate: &Predicate) -> Comparison {
        match predicate {
            Predicate::Int(index) => Comparison::int(*index),
            Predicate::Float(index) => Comparison::float(*index),
            Predicate::Value(value) => match self.values[*value] {
                Some(Bound::Predicate(bound)) => bound,
                _ => unreachable!("the reader checks kinds"),
            },
            Predicate::Inverse(of) => self.predicate(of).inverse(),
            Predicate::Swapped(of) => self.predicate(of).swapped(),
            Predicate::Both(first, second) => self.predicate(first).both(self.predicate(second)),
            Predicate::Either(first, second) => self.predicate(first).either(self.predicate(second)),
        }
    }

    fn holds(&mut self, condition: &Condition) -> bool {
        match condition {
            Condition::Compare(test, lhs, rhs) => self.predicate(test).holds(self.number(lhs), self.number(rhs)),
            Condition::SamePredicate(first, second) => self.predicate(first) == self.predicate(second),
            Condition::HasFlags(inst, flags) => self.cx.has_flags(self.insts[*inst], *flags),
            Condition::NeverPoison(value) => self.cx.never_poison(self.reg(*value)),
            Condition::NeverNan(value) => self.cx.never_nan(self.reg(*value)),
            Condition::Unused(value) => self.cx.func.use_count(self.reg(*value)) == 0,
            Condition::Not(of) => !self.holds(of),
            Condition::All(parts) => parts.iter().all(|part| self.holds(part)),
            Condition::Any(parts) => parts.iter().any(|part| self.holds(part)),
            Condition::Hint(hint) => self.answer(hint),
        }
    }

    fn answer(&self, hint: &Hint) -> bool {
        match hint {
            Hint::OneUse(value) => self.cx.is_only_for(self.reg(*value), self.insts[0]),
            Hint::IsConstant(value) => self.cx.func.is_constant(self.reg(*value)),
            Hint::IsVector => self.types[0].is_vector(),
            Hint::DecidesBranch => self.cx.decides_branch(self.insts[0]),
            Hint::FeedsAddress => self.cx.feeds_address(self.insts[0]),
            Hint::BeforeLegalization => self.cx.is_before_legalization(),
            Hint::Optimizing => self.cx.is_optimizing(),
            Hint::Legal(name, value) => self.cx.selects(opcode(name), self.ty(*value)),
            Hint::Prefers(name, value) => {
                let mut all = PREFERENCES.iter().zip(Preference::ALL);
                all.any(|(known, preference)| known == name && self.cx.prefers(preference, self.ty(*value)))
            }
            Hint::KeepsAddressing(inner, outer) => {
                self.cx.keeps_addressing(self.insts[0], self.reg(*inner), self.reg(*outer))
            }
        }
    }

    /// A value of the rule, and what it was bound to.
    fn show(&self, value: ValueId) -> String {
        let name = &self.rule.values[value].name;
        let bound = match self.values[value] {
            Some(Bound::Reg(reg)) => self.cx.func.signed_of(reg).map_or(format!("%{}", reg.0), |it| it.to_string()),
            Some(Bound::Immediate(number)) => number.bits.to_string(),
            Some(Bound::Predicate(Comparison::Int(predicate))) => predicate.name().to_owned(),
            Some(Bound::Predicate(Comparison::Float(predicate))) => predicate.name().to_owned(),
            None => return format!("${name}"),
        };
        if name.starts_with(|first: char| first.is_ascii_digit()) { bound } else { format!("${name} = {bound}") }
    }

    pub fn describe(&self, failure: Failure) -> String {
        match failure {
            Failure::Opcode(value, inst) => {
                format!("{} is not the result of {}", self.show(value), self.rule.pattern[inst].opcode)
            }
            Failure::Different(value) => format!("another operand is not {}", self.show(value)),
            Failure::NotConstant(value) => format!("{} is not a constant", self.show(value)),
            Failure::NotUndef(value) => format!("{} is not undef", self.show(value)),
            Failure::Type(TypeCheck::Same(first, second)) => {
                format!("{} and {} differ in type", self.show(first), self.show(second))
            }
            Failure::Type(TypeCheck::Narrower(narrow, wide)) => {
                format!("{} is not narrower than {}", self.types[narrow], self.types[wide])
            }
            Failure::Type(TypeCheck::Kind(value, _) | TypeCheck::Width(value, _)) => {
                format!("{} has the wrong type, {}", self.show(value), self.ty(value))
            }
            Failure::Condition(index) => {
                let text = &self.rule.condition_texts[index];
                let words: Vec<&str> = text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$').collect();
                let is_mentioned =
                    |&value: &ValueId| words.contains(&format!("${}", self.rule.values[value].name).as_str());
                let mentioned =
                    (0..self.values.len()).filter(is_mentioned).map(|value| format!(", {}", self.show(value)));
                format!("{text} does not hold{}", mentioned.collect::<String>().replacen(", ", " for ", 1))
            }
            Failure::Uncovered => {
                let types: Vec<String> = self.types.iter().map(Type::to_string).collect();
                format!("no proof covers its types, {}", types.join(", "))
            }
            Failure::Undef(value) => format!("{} is undefined, and would be read more often", self.show(value)),
            Failure::Illegal(index) => format!("the new {} would not be legal", self.rule.built[index].opcode),
            Failure::Disabled => "the rule is turned off".to_owned(),
        }
    }
}
