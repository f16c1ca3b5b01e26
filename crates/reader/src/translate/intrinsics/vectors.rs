//! Reductions, and the intrinsics that are shuffles by another name.

use gisel_mir::*;

use super::table::LaneIntrinsic;
use super::wrong_arguments;
use crate::error::Result;
use crate::translate::{Translator, Value};
use crate::types::TypeId;

impl Translator<'_> {
    pub(super) fn reduce(&mut self, opcode: Opcode, vector: Value, flags: Flags) -> Result<Value> {
        let (element, lanes) = self.expect_vector(vector)?;
        match opcode.desc().props.contains(Props::FLOAT_RESULT) {
            true => self.expect_float(vector)?,
            false => self.expect_int(vector)?,
        };
        let source = self.reg(vector)?;
        Ok(if lanes == 1 { Value::reg(element, source) } else { self.emit(opcode, element, operands![source], flags) })
    }

    pub(super) fn reduce_from(
        &mut self,
        [any_order, in_order, join]: [Opcode; 3],
        start: Value,
        vector: Value,
        flags: Flags,
    ) -> Result<Value> {
        let (element, lanes) = self.expect_vector(vector)?;
        if lanes == 1 || flags.contains(Flags::REASSOC) {
            let reduced = self.reduce(any_order, vector, flags)?;
            return self.binary(join, start, reduced, flags);
        }
        self.expect_float(start)?;
        self.types().expect(start.ty, element)?;
        let inputs = operands![self.reg(start)?, self.reg(vector)?];
        Ok(self.emit(in_order, element, inputs, flags))
    }

    pub(super) fn move_lanes(&mut self, operation: LaneIntrinsic, ty: TypeId, arguments: &[Value]) -> Result<Value> {
        let count = self.mir(ty).lanes() as i32;
        let lanes =
            arguments.first().map_or(Ok(0), |&first| self.expect_vector(first).map(|(_, lanes)| lanes as i32))?;
        let mask = |count: i32, pick: &dyn Fn(i32) -> i32| (0..count).map(pick).collect::<Vec<_>>();
        let position = |index: Value| Ok(self.immediate(index)?.min(u64::from(MAX_LANES) * 2) as i32);
        match (operation, arguments) {
            (LaneIntrinsic::Reverse, &[source]) => self.shuffle_by(source, source, &mask(lanes, &|at| lanes - 1 - at)),
            (LaneIntrinsic::Extract, &[source, start]) => {
                let start = position(start)?;
                self.shuffle_by(source, source, &mask(count, &|at| start + at))
            }
            (LaneIntrinsic::Insert, &[whole, part, start]) => {
                let (start, len) = (position(start)?, self.expect_vector(part)?.1 as i32);
                let part = self.shuffle_by(part, part, &mask(lanes, &|at| if at < len { at } else { -1 }))?;
                let pick = |at| if (start..start + len).contains(&at) { lanes + at - start } else { at };
                self.shuffle_by(whole, part, &mask(lanes, &pick))
            }
            (LaneIntrinsic::Interleave, &[even, odd]) => {
                self.shuffle_by(even, odd, &mask(2 * lanes, &|at| at / 2 + at % 2 * lanes))
            }
            (LaneIntrinsic::Deinterleave, &[source]) => {
                let even = self.shuffle_by(source, source, &mask(lanes / 2, &|at| 2 * at))?;
                let odd = self.shuffle_by(source, source, &mask(lanes / 2, &|at| 2 * at + 1))?;
                let (pair, halves) =
                    (self.scratch.types.structure(&[even.ty; 2], false)?, [self.reg(even)?, self.reg(odd)?]);
                Ok(self.value_of_regs(pair, &halves))
            }
            (LaneIntrinsic::Step, []) if self.mir(ty).is_int() => {
                self.expand(count as usize)?;
                let steps: Vec<Reg> = (0..count).map(|at| self.integer(self.mir(ty).element(), at.into())).collect();
                Ok(Value::reg(ty, self.build().build_vector(&steps)))
            }
            _ => wrong_arguments(),
        }
    }
}
