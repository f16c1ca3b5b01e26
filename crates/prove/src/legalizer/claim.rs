//! That legal code refines what it came from, as formulas that are true where it does not.
//!
//! The legal code must be right for every choice that it may make, and the original needs only one that agrees. Its
//! choices are guessed: a bad guess fails a proof, and never passes one.

use gisel_mir::op::*;
use gisel_mir::semantics::Lane;
use gisel_mir::text::{Types, print_body};
use gisel_mir::{FloatFormat, Function, Module, Opcode, Reg, Traits, Type};

use super::carriers::{gather, spread};
use super::machine::{Choice, Machine, Ran, Value, variable};
use super::wide::{Number, Wide};
use crate::Counterexample;
use crate::counterexample::show;
use crate::term::{Bits, Graph, Model};

pub struct Claim<'a, 'g> {
    graph: &'g Graph,
    opcode: Opcode,
    functions: [&'a Function; 2],
    /// Of each function.
    pub arguments: [Vec<(Reg, Value<'g>)>; 2],
    result_types: Vec<Type>,
    results: [Vec<Value<'g>>; 2],
    /// The inputs are well formed, and the original has no undefined behaviour.
    premises: Vec<Bits<'g>>,
    choices: Vec<Choice<'g>>,
    undefined: Vec<Bits<'g>>,
}

/// One way to go wrong.
pub struct Fault<'g> {
    happens: Bits<'g>,
    /// The lane of the legal code's first result, from which the original's choices are guessed.
    result: Number<'g>,
}

fn parameters(func: &Function) -> impl Iterator<Item = Reg> {
    func.first(func.entry()).into_iter().flat_map(|inst| func.defs(inst))
}

pub fn text(func: &Function) -> String {
    print_body(func, &Module::default(), Types::Exact)
}

impl<'a, 'g> Claim<'a, 'g> {
    pub fn new(graph: &'g Graph, opcode: Opcode, functions: [&'a Function; 2], long_double: Type) -> Ran<Self> {
        let [before, after] = functions;
        let (mut arguments, mut contents, mut premises) = (Vec::new(), Vec::new(), Vec::new());
        let mut carriers = parameters(after).map(|reg| after.ty(reg));
        for reg in parameters(before) {
            let ty = before.ty(reg);
            let lane = |_| Lane { bits: variable(graph, ty.lane_bits()), poison: variable(graph, 1) };
            let value: Value = (0..ty.lanes()).map(lane).collect();
            if ty.is_float() && ty.float_format() == Some(FloatFormat::X87) {
                // The stored leading bit agrees with the exponent in every number that arithmetic accepts.
                premises
                    .extend(value.iter().map(|lane| lane.bits.0.slice(63, 1) ^ lane.bits.0.slice(64, 15).is_zero()));
            }
            contents.extend(spread(&value, ty, &mut carriers).ok_or("too few arguments")?);
            arguments.push((reg, value));
        }
        let arguments = [arguments, parameters(after).zip(contents).collect()];

        let [mut old, mut new] = functions.map(|func| Machine::new(graph, func, long_double));
        new.is_quiet = true;
        let (expected, mut returned) = (old.run(arguments[0].clone())?, new.run(arguments[1].clone())?.into_iter());
        let returns = before.last(before.entry()).into_iter().flat_map(|inst| before.uses(inst));
        let result_types: Vec<Type> = returns.map(|reg| before.ty(reg)).collect();
        let found = result_types.iter().map(|&ty| gather(ty, &mut returned)).collect::<Option<_>>();
        premises.extend(old.undefined.iter().map(|&undefined| !undefined));
        Ok(Claim {
            graph,
            opcode,
            functions,
            arguments,
            result_types,
            results: [expected, found.ok_or("too few results")?],
            premises,
            choices: old.choices,
            undefined: new.undefined,
        })
    }

    /// Each lane may be wrong, and each instruction may have undefined behaviour.
    pub fn faults(&self) -> Vec<Fault<'g>> {
        let [expected, found] = &self.results;
        let of_lane = |index: usize| {
            let differs = |(old, new): (&Value<'g>, &Value<'g>)| {
                let (old, new) = (old[index], new[index]);
                (!old.poison & (new.poison | old.bits.differs(new.bits))).0.term()
            };
            Fault { happens: self.graph.any(expected.iter().zip(found).map(differs)), result: found[0][index].bits }
        };
        let undefined = self.undefined.iter().map(|&happens| Fault { happens, result: found[0][0].bits });
        (0..found[0].len()).map(of_lane).chain(undefined).collect()
    }

    /// True for the inputs on which the fault happens with each guess.
    pub fn whole(&self, fault: &Fault<'g>) -> Bits<'g> {
        self.guessed(fault.happens & self.graph.all(self.premises.iter().copied()), fault.result)
    }

    /// The same without the premises about other lanes, which makes most lanes' formulas alike.
    pub fn alone(&self, fault: &Fault<'g>) -> Bits<'g> {
        let variables = fault.happens.0.variables();
        let matters = |premise: &Bits| premise.0.variables().iter().any(|variable| variables.contains(variable));
        self.guessed(fault.happens & self.graph.all(self.premises.iter().copied().filter(matters)), fault.result)
    }

    /// Single bits take every value. `undef` is zero or else the result, and any other choice is the result.
    fn guessed(&self, formula: Bits<'g>, result: Number<'g>) -> Bits<'g> {
        let variables = formula.0.variables();
        let matters = |choice: &&Choice<'g>| choice.bits.0.chunks().iter().any(|chunk| variables.contains(chunk));
        self.choices.iter().filter(matters).fold(formula, |formula, &Choice { bits, is_operand }| {
            let (zero, result) = (bits.number(0), result.zext(bits.width()));
            let guesses = match self.opcode {
                _ if bits.width() == 1 => vec![zero, !zero],
                G_SELECT | G_FREEZE | G_CONSTANT_FOLD_BARRIER if is_operand => vec![result],
                G_ASSERT_ZEXT | G_ASSERT_SEXT | G_ASSERT_ALIGN => vec![result],
                opcode if is_operand && opcode.is(Traits::WIDENS | Traits::NARROWS) => vec![zero, result],
                _ if is_operand => vec![zero],
                // Out of range, their meaning flips the sign of what it chooses.
                G_LROUND | G_LLROUND | G_INTRINSIC_LRINT | G_INTRINSIC_LLRINT => vec![result ^ result.sign_bit()],
                _ => vec![result],
            };
            self.graph.all(guesses.into_iter().map(|guess| {
                let bindings = bits.0.chunks().iter().copied().zip(guess.0.chunks().iter().copied());
                formula.0.substitute(&bindings.collect::<Vec<_>>())
            }))
        })
    }

    /// True for the choices of the original that excuse the fault on these inputs.
    pub fn excuses(&self, fault: &Fault<'g>, model: &Model) -> Bits<'g> {
        let choices: Vec<Bits> = self.choices.iter().flat_map(|choice| choice.bits.0.chunks()).copied().collect();
        let is_input = |part: Bits<'g>| part.0.is_variable() && !choices.contains(&part);
        let holds = !(fault.happens & self.graph.all(self.premises.iter().copied()));
        holds.0.rewrite(|part| if is_input(part) { part.number(model.get(part)) } else { part })
    }

    pub fn counterexample(&self, mut model: Model, ty: Type, target: &str) -> Counterexample {
        let mut values = format!("on {target}\n");
        for ((label, func), arguments) in ["before", "after"].into_iter().zip(self.functions).zip(&self.arguments) {
            let shown: Vec<String> =
                arguments.iter().map(|(reg, value)| describe(&mut model, func.ty(*reg), value)).collect();
            values += &format!("the arguments {label}: {}\n", shown.join(", "));
        }
        let [before, mut after] = self.results.each_ref().map(|results| {
            let shown = self.result_types.iter().zip(results).map(|(&ty, value)| describe(&mut model, ty, value));
            shown.collect::<Vec<_>>().join(", ")
        });
        if self.undefined.iter().any(|&undefined| model.holds(undefined)) {
            after = "undefined behaviour".into();
        }
        values += &format!("the instruction gives {before}, and the legal code {after}\n");
        let lanes = self.arguments[1].iter().flat_map(|(_, value)| value);
        let arguments =
            lanes.map(|lane| model.value(lane.bits.0.term()).filter(|_| !model.holds(lane.poison.0.term())));
        let [before, after] = self.functions.map(Function::clone);
        Counterexample { ty, values, before, after, arguments: arguments.collect() }
    }
}

fn describe(model: &mut Model, ty: Type, value: &Value) -> String {
    let lane = |lane: &Lane<Wide>| {
        let is_poison = model.holds(lane.poison.0.term());
        let chunks: Vec<u128> = lane.bits.0.chunks().iter().map(|&chunk| model.value(chunk).unwrap_or(0)).collect();
        match chunks[..] {
            [_, _, ..] if !is_poison => {
                let digits: String = chunks.iter().rev().map(|chunk| format!("{chunk:032x}")).collect();
                format!("{} 0x{}", ty.element(), &digits[digits.len() - ty.lane_bits().div_ceil(4) as usize..])
            }
            _ => show(ty.element(), Some(chunks[0]).filter(|_| !is_poison)),
        }
    };
    let lanes = value.iter().map(lane).collect::<Vec<_>>().join(", ");
    if ty.is_vector() { format!("<{lanes}>") } else { lanes }
}
