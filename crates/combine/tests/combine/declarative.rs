//! Each declarative rule, on random instances of its own pattern.
//!
//! The prover shows that a rule is right. This shows that it can fire among all the others, that the code compiled from
//! it does what it says, and that interpreting it does exactly the same.

use std::sync::LazyLock;

use gisel_combine::matcher::{Comparison, Num};
use gisel_combine::{LoadedRules, Options, Stage, builtin_rules};
use gisel_mir::interpret::Random;
use gisel_mir::op::*;
use gisel_mir::{
    Builder, Flags, Function, Module, Opcode, Operand, Position, Props, Reg, Type, low_mask, text, verify,
};
use gisel_rules::combine::{Condition, Predicate, Rule, Source, Term, TypeKind, ValueId};

use crate::{Combined, TestTarget, check, combine, effort, tracing};

const FIRINGS: u32 = 3;
const MOST_ATTEMPTS: u32 = 20_000;

pub static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| builtin_rules().rules);

/// Runs interpreted copies of the rules in place of the compiled ones.
static INTERPRETED: LazyLock<Options> = LazyLock::new(|| {
    let copies = RULES.iter().map(|rule| Rule { name: format!("loaded {}", rule.name), ..rule.clone() });
    let disabled = RULES.iter().map(|rule| rule.name.clone()).collect();
    Options { loaded: LoadedRules::new(copies.collect()), disabled, ..tracing() }
});

pub fn assert_interpreter_agrees(input: &Function, compiled: &Combined, target: &TestTarget) {
    let interpreted = combine(input, target, &INTERPRETED);
    let names: Vec<&str> = interpreted.rules.iter().map(|name| name.trim_start_matches("loaded ")).collect();
    assert_eq!(names, compiled.rules, "on\n{input}");
    let print = |func| text::print_body(func, &Module::default(), text::Types::Exact);
    assert_eq!(print(&interpreted.func), print(&compiled.func), "on\n{input}");
}

struct Instance<'a> {
    rule: &'a Rule,
    random: &'a mut Random,
    func: Function,
    types: Vec<Type>,
    values: Vec<Option<Operand>>,
    arguments: Vec<Reg>,
    last_constant: u128,
}

fn choose_types(rule: &Rule, random: &mut Random) -> Option<Vec<Type>> {
    let lanes = random.pick(&[1, 1, 1, 4]);
    let mut types: Vec<Type> = Vec::new();
    for variable in &rule.types {
        let any_width = random.pick(&[1, 3, 8, 8, 16, 32, 32, 32, 64, 64, 128]);
        let scalar = match (variable.kind, variable.width) {
            (TypeKind::Pointer, _) => Type::PTR,
            (TypeKind::Float, _) => random.pick(&[Type::F16, Type::F32, Type::F64]),
            (_, None) if variable.is_amount && !random.one_in(4) => types[0].element(),
            (_, width) => Type::int(width.unwrap_or(any_width)),
        };
        types.push(scalar.with_lanes(lanes));
    }
    rule.narrower.iter().all(|&(narrow, wide)| types[narrow].bits() < types[wide].bits()).then_some(types)
}

/// A function that returns the root of the rule's pattern, unless the types that were drawn do not fit.
fn instance(rule: &Rule, random: &mut Random) -> Option<Function> {
    let (types, values) = (choose_types(rule, random)?, vec![None; rule.values.len()]);
    let mut it =
        Instance { rule, random, func: Function::default(), types, values, arguments: vec![], last_constant: 0 };
    it.func.new_block();
    let is_unused = |value| rule.conditions.contains(&Condition::Unused(value));
    let mut results: Vec<Operand> =
        rule.pattern[0].results.iter().filter(|&&value| !is_unused(value)).map(|&value| it.value(value)).collect();
    let root = results[0].as_reg()?;
    // A second use keeps the rules that want a single one from getting there first.
    let inner = it.random.pick(&rule.pattern.iter().map(|inst| inst.results[0]).collect::<Vec<_>>());
    if inner != rule.pattern[0].results[0] && it.random.one_in(4) {
        results.push(it.value(inner));
    }
    if it.func.ty(root) == Type::I64 && it.random.one_in(3) {
        let base = it.argument(Type::PTR);
        results[0] = it.builder().ptr_add(base, root).into();
    }
    it.func.result_types = results.iter().filter_map(Operand::as_reg).map(|reg| it.func.ty(reg)).collect();
    it.builder().inst(G_RETURN, &[], &results);
    it.func.insert(it.func.start_of(it.func.entry()), G_ARGUMENTS, &it.arguments, &[]);
    verify::verify(&it.func, verify::Stage::Generic).is_ok().then_some(it.func)
}

impl Instance<'_> {
    fn builder(&mut self) -> Builder<'_> {
        let end = Position::End(self.func.entry());
        Builder::new(&mut self.func, end)
    }

    fn argument(&mut self, ty: Type) -> Reg {
        self.arguments.push(self.func.new_reg(ty));
        self.arguments[self.arguments.len() - 1]
    }

    fn value(&mut self, id: ValueId) -> Operand {
        if let Some(known) = self.values[id] {
            return known;
        }
        let value = &self.rule.values[id];
        let ty = value.ty.map_or(Type::NONE, |ty| self.types[ty]);
        let operand = match value.source {
            Source::Matched(inst) => {
                self.instruction(inst);
                return self.value(id);
            }
            Source::Undef => self.func.undef(ty).into(),
            Source::Constant => self.constant(id, ty).into(),
            Source::Immediate => {
                let any = 1 + self.random.below(self.types[0].lane_bits());
                Operand::Imm(self.random.pick(&[any, any, 8, 16, 32]).into())
            }
            Source::IntPredicate => Comparison::int(self.predicate(id, 10)).into(),
            Source::FloatPredicate => Comparison::float(self.predicate(id, 16)).into(),
            _ => self.input(ty).into(),
        };
        *self.values[id].insert(operand)
    }

    fn instruction(&mut self, id: usize) {
        let (rule, inst) = (self.rule, &self.rule.pattern[id]);
        let opcode = Opcode::from_name(&inst.opcode).unwrap();
        let mut inputs: Vec<Operand> = inst.inputs.iter().map(|&input| self.value(input)).collect();
        if opcode.desc().props.contains(Props::COMMUTATIVE) && self.random.one_in(2) {
            inputs.swap(0, 1);
        }
        let types = inst.results.iter().filter_map(|&result| rule.values[result].ty);
        let results: Vec<Reg> = types.map(|ty| self.func.new_reg(self.types[ty])).collect();
        inst.results.iter().zip(&results).for_each(|(&value, &reg)| self.values[value] = Some(reg.into()));
        let flags = rule.conditions.iter().fold(
            (self.random.word() & self.random.word()) as u16 as u32,
            |flags, it| match *it {
                Condition::HasFlags(of, needed) if of == id => flags | needed,
                _ => flags,
            },
        );
        let built = self.builder().inst(opcode, &results, &inputs);
        self.func.set_flags(built, Flags::from_bits_retain(flags) & opcode.desc().flags);
    }

    /// An argument, or a value of which something is known.
    fn input(&mut self, ty: Type) -> Reg {
        let argument = self.argument(ty);
        let opcode = self.random.pick(&[G_AND, G_OR, G_LSHR, G_ASHR, G_FREEZE, G_UMIN]);
        if self.random.one_in(2) || opcode != G_FREEZE && !ty.is_int() {
            return argument;
        }
        let (width, any) = (ty.lane_bits(), self.random.integer(ty.lane_bits()));
        let amount = self.random.below(width);
        let bits = if matches!(opcode, G_LSHR | G_ASHR) { self.random.pick(&[amount, width - 1]).into() } else { any };
        let constant = self.func.const_bits(ty, bits);
        if opcode == G_FREEZE {
            self.builder().unary(opcode, argument)
        } else {
            self.builder().binary(opcode, argument, constant)
        }
    }

    fn constant(&mut self, id: ValueId, ty: Type) -> Reg {
        let written = self.rule.conditions.iter().find_map(|condition| match condition {
            Condition::Compare(Predicate::Int(0), lhs, rhs) if lhs.term == Term::Value(id) => match rhs.term {
                Term::Literal(value) => Some(value as u128),
                Term::Float(value) => Some(Num::float(value, ty).bits()),
                _ => None,
            },
            _ => None,
        });
        let (width, last) = (self.types[0].lane_bits(), self.last_constant);
        let (wide, below) = (u128::from(width), self.random.below(width).into());
        let any = if ty.is_float() {
            self.random.float(ty.float_format().unwrap())
        } else {
            self.random.integer(ty.lane_bits())
        };
        let mask = low_mask(self.random.pick(&[8, 16, 32, 64]));
        let related = self.random.pick(&[
            wide,
            wide - 1,
            wide.wrapping_sub(last),
            last.wrapping_add(1),
            last.wrapping_sub(1),
            !last,
        ]);
        let bits = written.unwrap_or_else(|| self.random.pick(&[any, any, any, below, below, mask, related, related]));
        self.last_constant = written.map_or(bits, |_| last);
        self.func.const_bits(ty, bits)
    }

    fn predicate(&mut self, id: ValueId, count: u32) -> u8 {
        let written = self.rule.conditions.iter().find_map(|condition| match *condition {
            Condition::SamePredicate(Predicate::Value(of), Predicate::Int(index) | Predicate::Float(index))
                if of == id =>
            {
                Some(index)
            }
            _ => None,
        });
        written.unwrap_or(self.random.below(count) as u8)
    }
}

#[test]
fn each_declarative_rule_fires_alike_compiled_and_interpreted() {
    let (mut silent, options) = (Vec::new(), tracing());
    for rule in RULES.iter() {
        let firings = (0..MOST_ATTEMPTS * effort()).filter(|seed| {
            let mut random = Random::new((&rule.name, seed));
            let Some(input) = instance(rule, &mut random) else { return false };
            let stage = random.pick(&[Stage::Optimizing, Stage::BeforeLegalization, Stage::AfterLegalization]);
            let target = TestTarget { stage, is_rich: !random.one_in(3) };
            let output = combine(&input, &target, &options);
            if output.has_fired(&rule.name) || *seed < FIRINGS * effort() {
                check(&input, &output, &target, 8);
                assert_interpreter_agrees(&input, &output, &target);
            }
            output.has_fired(&rule.name)
        });
        silent.extend((firings.take((FIRINGS * effort()) as usize).count() == 0).then_some(&rule.name));
    }
    assert!(silent.is_empty(), "these rules never fire: {silent:?}");
}

#[test]
fn most_rules_are_declarative() {
    assert!(5 * RULES.len() >= 4 * gisel_combine::rule_list().count());
}
