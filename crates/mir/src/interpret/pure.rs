//! Instructions that only compute. Lane-wise ones take their meaning from [`crate::semantics`].

use super::machine::{Machine, undefined};
use super::value::{exact, is_poison, lane};
use super::{Partial, Stop, Value};
use crate::op::*;
use crate::semantics::{Bv, Context, Lane, Operation, evaluate};
use crate::{Flags, Inst, Opcode, Props, Traits, Type};

struct Running<'m, 'a> {
    machine: &'m mut Machine<'a>,
    flags: Flags,
}

impl Context<Partial> for Running<'_, '_> {
    fn choose(&mut self, width: u32) -> Bv<Partial> {
        Bv(self.machine.choose(width))
    }

    fn has_flag(&mut self, flags: Flags) -> Option<Bv<Partial>> {
        self.flags.intersects(flags).then(|| Bv(Partial::new(1, 1, 0)))
    }
}

impl Machine<'_> {
    pub(super) fn pure(&mut self, inst: Inst) -> Result<(), Stop> {
        let func = self.func;
        let opcode = func.opcode(inst);
        let unsupported = || Stop::Unsupported("the opcode".into());
        let ty = func.ty(func.defs(inst).next().ok_or_else(unsupported)?);
        let (width, inputs) = (ty.lane_bits(), self.all(func.uses(inst))?);
        let joined = || Value(inputs.iter().flat_map(|value| value.0.iter().copied()).collect());
        let resized = |lane: Lane<Partial>| Lane { bits: lane.bits.zext(width), ..lane };
        let result = match opcode {
            IMPLICIT_DEF => Value((0..ty.lanes()).map(|_| self.undef(width)).collect()),
            COPY | G_BITCAST | G_MERGE_VALUES | G_BUILD_VECTOR | G_CONCAT_VECTORS => {
                joined().regrouped(width, ty.lanes())
            }
            G_BUILD_VECTOR_TRUNC => Value(joined().0.into_iter().map(resized).collect()),
            G_UNMERGE_VALUES => {
                let pieces = inputs[0].regrouped(width, ty.lanes() * func.def_count(inst) as u32);
                for (reg, lanes) in func.defs(inst).zip(pieces.0.chunks(ty.lanes() as usize)) {
                    self.set(reg, Value(lanes.into()));
                }
                return Ok(());
            }
            G_EXTRACT_VECTOR_ELT | G_INSERT_VECTOR_ELT => {
                let mut vector = inputs[0].clone();
                let index = exact(inputs[inputs.len() - 1].0[0]).filter(|&index| index < vector.0.len() as u128);
                match index.map(|index| index as usize) {
                    None => Value::new(width, vec![None; ty.lanes() as usize]),
                    Some(index) if opcode == G_EXTRACT_VECTOR_ELT => Value(vec![vector.0[index]]),
                    Some(index) => {
                        vector.0[index] = inputs[1].0[0];
                        vector
                    }
                }
            }
            // IR gives poison for a lane that the mask leaves out, so any lane of the sources may take its place.
            // The reader takes poison for `undef`, so such a lane may also take the place of an undefined one.
            G_SHUFFLE_VECTOR => {
                let (sources, left_out) = (joined(), lane(self.choose(width), self.chooser.is_none()));
                let pick = |&index: &i32| sources.0.get(index as usize).copied().unwrap_or(left_out);
                Value(func.shuffle_mask(inst).iter().map(pick).collect())
            }
            _ if opcode.is(Traits::REDUCES) => {
                let lanes = joined().0;
                let element = func.ty(func.reg(inst, inputs.len())).element();
                let mut total = lanes[0];
                for &next in &lanes[1..] {
                    let step = opcode.desc().base.ok_or_else(unsupported)?;
                    // These two may add in any order.
                    let freedom = matches!(opcode, G_VECREDUCE_FADD | G_VECREDUCE_FMUL).then_some(Flags::REASSOC);
                    total = self.binary(step, element, func.flags(inst) | freedom.unwrap_or_default(), total, next)?;
                }
                Value(vec![resized(total)])
            }
            _ => return self.lanewise(inst, Operation::of(func, inst).ok_or_else(unsupported)?, inputs),
        };
        self.set(func.reg(inst, 0), result);
        Ok(())
    }

    fn lanewise(&mut self, inst: Inst, operation: Operation, regs: Vec<Value>) -> Result<(), Stop> {
        let func = self.func;
        let mut regs = regs.into_iter();
        let literal = |(&operand, ty)| Operation::literal(operand).map(|bits| Value::splat(ty, bits));
        let operands = func.inputs(inst).iter().zip(operation.inputs);
        let inputs: Vec<Value> = operands.filter_map(|operand| literal(operand).or_else(|| regs.next())).collect();
        let mut results = [Value::default(), Value::default()];
        for index in 0..operation.results[0].lanes() as usize {
            // A scalar among vectors serves every lane.
            let lanes: Vec<_> = inputs.iter().map(|value| value.0[index % value.0.len()]).collect();
            let computed = self.lane(&operation, func.flags(inst), &lanes)?;
            results.iter_mut().zip(computed).for_each(|(result, lane)| result.0.push(lane));
        }
        func.defs(inst).zip(results).for_each(|(reg, value)| self.set(reg, value));
        Ok(())
    }

    pub(super) fn binary(
        &mut self,
        opcode: Opcode,
        ty: Type,
        flags: Flags,
        lhs: Lane<Partial>,
        rhs: Lane<Partial>,
    ) -> Result<Lane<Partial>, Stop> {
        let operation = Operation { opcode, results: [ty, Type::NONE], inputs: [ty, ty, Type::NONE] };
        Ok(self.lane(&operation, flags, &[lhs, rhs])?[0])
    }

    fn lane(
        &mut self,
        operation: &Operation,
        flags: Flags,
        inputs: &[Lane<Partial>],
    ) -> Result<[Lane<Partial>; 2], Stop> {
        let outcome = evaluate(operation, inputs, &mut Running { machine: self, flags });
        let mut outcome = outcome.ok_or_else(|| Stop::Unsupported("the opcode".into()))?;
        if outcome.undefined.0.exact() != Some(0) {
            return undefined("the division is undefined");
        }
        let may_round_otherwise = flags.intersects(Flags::CONTRACT | Flags::REASSOC | Flags::ARCP | Flags::AFN)
            && operation.opcode.desc().props.contains(Props::FLOAT_RESULT | Props::FLOAT_ENVIRONMENT)
            && operation.opcode.desc().flags.contains(Flags::FAST_MATH);
        if may_round_otherwise && self.chooser.is_none() {
            let may_break_promise = flags.intersects(Flags::NNAN | Flags::NINF);
            let result = outcome.results[0];
            outcome.results[0] = lane(Partial::any(result.bits.width()), is_poison(result) || may_break_promise);
        }
        Ok(outcome.results)
    }
}
