//! What the generic instructions in a source give, from the meanings that folding and the interpreter use.

use gisel_mir::op::*;
use gisel_mir::semantics::{Context, Lane, Operation, evaluate};
use gisel_mir::{Flags, Opcode, Traits, Type};
use gisel_rules::formula::{Gate, Input};
use gisel_rules::meaning::{Meaning, Typed};

use super::claim::{Choice, Claim, Encoded, Obstacle, Operand, Text, Value, uncheckable};
use super::wide::{Wide, Wires};
use crate::term::{Bits, Graph, Term};

/// One lane of one instruction.
struct Site<'s, 'g> {
    graph: &'g Graph,
    flags: Flags,
    choices: &'s mut Vec<Choice<'g>>,
    bit_count: usize,
}

impl<'g> Context<Term<'g>> for Site<'_, 'g> {
    fn choose(&mut self, width: u32) -> Bits<'g> {
        let variable = self.graph.variable(width);
        self.choices.push(Choice { variable, ordinal: self.bit_count });
        self.bit_count += usize::from(width == 1);
        variable
    }

    /// Any flag that the pattern does not ask for only lets the source do more.
    fn has_flag(&mut self, flags: Flags) -> Option<Bits<'g>> {
        self.flags.intersects(flags).then(|| self.graph.truth(true))
    }
}

fn lanes<'g>(value: &Value<'g>) -> Vec<Lane<Term<'g>>> {
    let bits = value.bits.lanes(value.ty.lane_bits());
    bits.into_iter().zip(&value.poison).map(|(bits, &poison)| Lane { bits, poison }).collect()
}

pub fn typed(operand: &Operand) -> Typed {
    if let Operand::Register(value) = operand { typed_value(value.ty) } else { Typed::Number }
}

pub fn typed_value(ty: Type) -> Typed {
    Typed::Value { bits: ty.bits(), lane_bits: ty.lane_bits(), is_float: ty.element().is_float() }
}

impl<'g> Claim<'g, '_> {
    fn of_lanes(&self, ty: Type, lanes: &[Lane<Term<'g>>]) -> Value<'g> {
        let bits = Wide(lanes.iter().map(|lane| lane.bits).collect());
        Value { poison: lanes.iter().map(|lane| lane.poison).collect(), ..self.value(ty, bits, Text::default()) }
    }

    pub(super) fn generic(
        &mut self,
        opcode: Opcode,
        flags: Flags,
        types: &[Type],
        inputs: &[Value<'g>],
    ) -> Encoded<Vec<Value<'g>>> {
        let (graph, first) = (self.graph, lanes(&inputs[0]));
        let is_lane =
            |index: &Value<'g>, lane: usize| index.bits.scalar().equals(index.bits.scalar().number(lane as u128));
        let is_beyond = |index: &Value<'g>| index.poison[0] | index.bits.scalar().is_at_least(first.len() as u32);
        let choose = |condition: Bits<'g>, a: Lane<Term<'g>>, b: Lane<Term<'g>>| Lane {
            bits: condition.select(a.bits, b.bits),
            poison: condition.select(a.poison, b.poison),
        };
        let result = match opcode {
            G_BRCOND => {
                self.assumptions.push(!first[0].poison);
                self.source.branch = Some(first[0].bits);
                return Ok(Vec::new());
            }
            G_BITCAST => {
                // Taking no lane for poison asks no less of the result.
                let poison = graph.all(first.iter().map(|lane| lane.poison));
                inputs[0].bits.lanes(types[0].lane_bits()).into_iter().map(|bits| Lane { bits, poison }).collect()
            }
            G_CONCAT_VECTORS => inputs.iter().flat_map(lanes).collect(),
            G_EXTRACT_VECTOR_ELT => {
                let chosen = (1..first.len())
                    .fold(first[0], |others, lane| choose(is_lane(&inputs[1], lane), first[lane], others));
                vec![Lane { poison: chosen.poison | is_beyond(&inputs[1]), ..chosen }]
            }
            G_INSERT_VECTOR_ELT => {
                let each =
                    (0..first.len()).map(|lane| choose(is_lane(&inputs[2], lane), lanes(&inputs[1])[0], first[lane]));
                each.map(|lane| Lane { poison: lane.poison | is_beyond(&inputs[2]), ..lane }).collect()
            }
            _ if opcode.is(Traits::REDUCES) && inputs.len() == 1 => vec![self.reduce(opcode, flags, types[0], &first)?],
            _ => return self.lane_wise(opcode, flags, types, inputs),
        };
        Ok(vec![self.of_lanes(types[0], &result)])
    }

    /// The lanes may be joined in any order. This one joins neighbours first.
    fn reduce(&mut self, opcode: Opcode, flags: Flags, ty: Type, all: &[Lane<Term<'g>>]) -> Encoded<Lane<Term<'g>>> {
        let (Some(base), [_, _, ..]) = (opcode.desc().base, all) else { return Ok(all[0]) };
        let (low, high) = all.split_at(all.len() / 2);
        let halves = [self.reduce(opcode, flags, ty, low)?, self.reduce(opcode, flags, ty, high)?];
        let joined = self.lane_wise(base, flags, &[ty], &halves.map(|half| self.of_lanes(ty, &[half])))?;
        Ok(lanes(&joined[0])[0])
    }

    fn lane_wise(
        &mut self,
        opcode: Opcode,
        flags: Flags,
        types: &[Type],
        inputs: &[Value<'g>],
    ) -> Encoded<Vec<Value<'g>>> {
        let results = [0, 1].map(|index| types.get(index).copied().unwrap_or(Type::NONE));
        let operation = Operation {
            opcode,
            results,
            inputs: [0, 1, 2].map(|index| inputs.get(index).map_or(Type::NONE, |it| it.ty)),
        };
        if opcode == G_SELECT {
            // Each lane of a mask is all zeros or all ones.
            self.assumptions.extend(lanes(&inputs[0]).iter().map(|lane| lane.bits.is_zero() | (!lane.bits).is_zero()));
        }
        if opcode == G_SEXT_INREG {
            let length = inputs[1].bits.scalar();
            self.assumptions.push(!length.is_zero() & !length.is_at_least(results[0].lane_bits()));
        }
        let (inputs, mut outputs): (Vec<_>, _) = (inputs.iter().map(lanes).collect(), [Vec::new(), Vec::new()]);
        for lane in 0..results[0].lanes() as usize {
            let lanes: Vec<_> = inputs.iter().map(|input| input[lane % input.len()]).collect();
            let mut site = Site { graph: self.graph, flags, choices: &mut self.choices, bit_count: 0 };
            let Some(outcome) = evaluate(&operation, &lanes, &mut site) else {
                return uncheckable(format!("{} has no meaning", opcode.desc().name));
            };
            self.assumptions.push(!outcome.undefined);
            outputs.iter_mut().zip(outcome.results).for_each(|(output, result)| output.push(result));
        }
        Ok(types.iter().zip(&outputs).map(|(&ty, lanes)| self.of_lanes(ty, lanes)).collect())
    }

    /// A generic instruction of the target's own. What its meaning leaves undefined, it may choose.
    pub(super) fn own_generic(
        &mut self,
        name: &str,
        types: &[Type],
        inputs: &[Operand<'g>],
    ) -> Encoded<Vec<Value<'g>>> {
        let target = self.selection.target;
        let instruction = target.records.def(name).and_then(|record| target.instruction(record));
        let all: Vec<Typed> = types.iter().map(|&ty| typed_value(ty)).chain(inputs.iter().map(typed)).collect();
        let meaning =
            instruction.map(|instruction| Meaning::of(&self.selection.library, instruction, &all)).transpose()?;
        let Some(meaning) = meaning.flatten() else { return uncheckable(format!("{name} has no meaning")) };
        let (circuit, graph) = (&meaning.circuit, self.graph);
        let roots = [meaning.outputs(), vec![meaning.accepts]].concat();
        let wires = Wires::run(circuit, &roots, graph.truth(false), |wire, _| match circuit.gate(wire) {
            &Gate::Input(Input::Operand(index)) => Ok::<_, Obstacle>(self.register(&inputs[index])?.bits),
            Gate::Undefined(_) => {
                let bits = Wide::from_fn(circuit.width(wire), |width| graph.variable(width));
                self.choices.extend(bits.0.iter().map(|&variable| Choice { variable, ordinal: 0 }));
                Ok(bits)
            }
            _ => uncheckable(format!("{name} reads memory or the flags")),
        })?;
        self.assumptions.push(wires.scalar(meaning.accepts));
        self.wanted_flags = meaning.effects.flags.iter().map(|flag| flag.map(|wire| wires.scalar(wire))).collect();
        let results = types.iter().zip(&meaning.results);
        Ok(results
            .map(|(&ty, &(_, wire))| self.value(ty, wires.get(wire).slice(0, ty.bits()), Text::default()))
            .collect())
    }
}
