//! A solver's model, told as values and as MIR.

use std::fmt::Write;

use gisel_mir::op::*;
use gisel_mir::semantics::convert_float;
use gisel_mir::text::{Types, print_body};
use gisel_mir::{
    Builder, Flags, FloatFormat, FloatPredicate, Function, IntPredicate, Module, Operand, Position, Reg, Type,
    sign_extend,
};
use gisel_rules::combine::{Slot, Source, ValueId, signature};

use crate::claim::{Claim, FlagBits, Value, opcode, type_of};
use crate::term::Model;

/// Inputs on which a rule is wrong.
#[derive(Clone)]
pub struct Counterexample {
    /// The type under which the rule is reported.
    pub ty: Type,
    /// The inputs and both results, a line each.
    pub values: String,
    /// A function that the rule matches. Its parameters are the inputs that are not `undef`.
    pub before: Function,
    /// What the rule makes of it.
    pub after: Function,
    /// The bits of each parameter, or `None` for poison.
    pub arguments: Vec<Option<u128>>,
}

impl std::fmt::Display for Counterexample {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let [before, after] =
            [&self.before, &self.after].map(|func| print_body(func, &Module::default(), Types::Exact));
        write!(out, "{}\nbefore:\n{before}\nafter:\n{after}", self.values)
    }
}

struct Teller<'a, 'g> {
    claim: &'a Claim<'g>,
    model: Model,
}

impl Counterexample {
    pub(crate) fn new(claim: &Claim, model: Model, ty: Type) -> Counterexample {
        let mut teller = Teller { claim, model };
        let parameters: Vec<ValueId> = (0..claim.leaves.len())
            .filter(|&value| claim.rule.values[value].source == Source::Input && !teller.is_undef(value))
            .collect();
        Counterexample {
            ty,
            values: teller.values(),
            before: teller.function(&parameters, &claim.rule.pattern[0].results),
            after: teller.function(&parameters, &claim.rule.results),
            arguments: parameters.iter().map(|&value| teller.bits(claim.leaves[value]?.value)).collect(),
        }
    }
}

pub(crate) fn show(ty: Type, bits: Option<u128>) -> String {
    let Some(bits) = bits else { return format!("{ty} poison") };
    match (ty.float_format().filter(|_| ty.is_float()), sign_extend(bits, ty.bits())) {
        (Some(format), _) => {
            format!("{ty} {:?} ({bits:#x})", f64::from_bits(convert_float(format, FloatFormat::Double, bits) as u64))
        }
        (None, signed) if signed < 0 && ty.bits() > 1 => format!("{ty} {signed} ({bits:#x})"),
        (None, _) => format!("{ty} {bits}"),
    }
}

impl<'g> Teller<'_, 'g> {
    fn ty(&self, value: ValueId) -> Type {
        type_of(self.claim.rule, self.claim.types, value)
    }

    fn bits(&mut self, value: Value<'g>) -> Option<u128> {
        self.model.value(value.bits).filter(|_| !self.model.holds(value.poison))
    }

    fn is_undef(&mut self, value: ValueId) -> bool {
        self.claim.leaves[value].is_some_and(|leaf| self.model.holds(leaf.is_undef))
    }

    fn values(&mut self) -> String {
        let (claim, mut text) = (self.claim, String::new());
        for (id, value) in claim.rule.values.iter().enumerate() {
            let is_named = !value.name.starts_with(|first: char| first.is_ascii_digit());
            let Some(leaf) = claim.leaves[id].filter(|_| is_named && value.ty.is_some()) else { continue };
            let shown = if self.is_undef(id) { "undef".into() } else { show(self.ty(id), self.bits(leaf.value)) };
            let _ = writeln!(text, "${} = {shown}", value.name);
        }
        let [before, after] = [&claim.before, &claim.after].map(|results| {
            let typed = claim.rule.results.iter().zip(results);
            typed.map(|(&id, &value)| show(self.ty(id), self.bits(value))).collect::<Vec<_>>().join(", ")
        });
        let after = if self.model.holds(claim.is_undefined) { "undefined behaviour or invalid MIR" } else { &after };
        text + &format!("the pattern gives {before}, and the rule's result {after}\n")
    }

    fn function(&mut self, parameters: &[ValueId], results: &[ValueId]) -> Function {
        let (mut func, mut regs) = (Function::default(), vec![None; self.claim.leaves.len()]);
        let at = Position::End(func.new_block());
        let arguments: Vec<Reg> =
            parameters.iter().map(|&value| *regs[value].insert(func.new_reg(self.ty(value)))).collect();
        func.insert(at, G_ARGUMENTS, &arguments, &[]);
        func.result_types = results.iter().map(|&value| self.ty(value)).collect();
        let mut builder = Builder::new(&mut func, at);
        let returned: Vec<Operand> =
            results.iter().map(|&value| self.reg(&mut builder, &mut regs, value).into()).collect();
        builder.inst(G_RETURN, &[], &returned);
        func
    }

    fn leaf_bits(&mut self, value: ValueId) -> u128 {
        self.claim.leaves[value].and_then(|leaf| self.model.value(leaf.value.bits)).unwrap_or(0)
    }

    fn reg(&mut self, builder: &mut Builder, regs: &mut [Option<Reg>], value: ValueId) -> Reg {
        let (claim, rule) = (self.claim, self.claim.rule);
        let (name, results, inputs, flags) = match (regs[value], &rule.values[value].source) {
            (Some(reg), _) => return reg,
            (_, &Source::Matched(id)) => {
                let inst = &rule.pattern[id];
                (&inst.opcode, &inst.results, &inst.inputs, claim.matched_flags[id])
            }
            (_, &Source::Built(id)) => {
                let inst = &rule.built[id];
                (&inst.opcode, &inst.results, &inst.inputs, claim.built_flags[id])
            }
            _ if self.is_undef(value) => return builder.func.undef(self.ty(value)),
            _ => return builder.func.const_bits(self.ty(value), self.leaf_bits(value)),
        };
        let operands = inputs.iter().zip(signature(name).inputs).map(|(&input, slot)| match slot {
            Slot::Immediate => Operand::Imm(self.leaf_bits(input) as i64),
            Slot::IntPredicate => IntPredicate::ALL[self.leaf_bits(input) as usize].into(),
            Slot::FloatPredicate => FloatPredicate::ALL[self.leaf_bits(input) as usize].into(),
            _ => self.reg(builder, regs, input).into(),
        });
        let operands: Vec<Operand> = operands.collect();
        let defs: Vec<Reg> =
            results.iter().map(|&result| *regs[result].insert(builder.func.new_reg(self.ty(result)))).collect();
        let inst = builder.inst(opcode(name), &defs, &operands);
        builder.func.set_flags(inst, self.flags(flags));
        self.reg(builder, regs, value)
    }

    fn flags(&mut self, flags: FlagBits<'g>) -> Flags {
        Flags::all().iter().filter(|&flag| self.model.holds(flags.get(flag))).collect()
    }
}
