//! Reductions, and the intrinsics that are shuffles by another name.

use gisel_mir::{Flags, MAX_LANES, Opcode, Props, Reg, operands};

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
        self.types().expect(start.ty(), element)?;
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
            // Before LLVM 22 a negative offset counted from the end.
            (LaneIntrinsic::Splice { from_end }, &[first, second, offset]) => {
                let offset = self.immediate(offset)? as i32;
                ensure!(offset.unsigned_abs() <= lanes as u32, "the offset is out of range");
                let start = if from_end || offset < 0 { lanes - offset.abs() } else { offset };
                self.shuffle_by(first, second, &mask(lanes, &|at| start + at))
            }
            (LaneIntrinsic::Interleave, &[even, odd]) => {
                self.shuffle_by(even, odd, &mask(2 * lanes, &|at| at / 2 + at % 2 * lanes))
            }
            (LaneIntrinsic::Interleave, &[first, ref rest @ ..]) => {
                let factor = arguments.len() as i32;
                let spread = mask(factor * lanes, &|at| at / factor);
                let mut whole = self.shuffle_by(first, first, &spread)?;
                for (index, &source) in (1..).zip(rest) {
                    let source = self.shuffle_by(source, source, &spread)?;
                    let pick = |at| if at % factor == index { factor * lanes + at } else { at };
                    whole = self.shuffle_by(whole, source, &mask(factor * lanes, &pick))?;
                }
                Ok(whole)
            }
            (LaneIntrinsic::Deinterleave(factor), &[source]) => {
                let (mut types, mut regs) = (Vec::new(), Vec::new());
                for index in 0..factor {
                    let part = self.shuffle_by(source, source, &mask(lanes / factor, &|at| factor * at + index))?;
                    types.push(part.ty());
                    regs.push(self.reg(part)?);
                }
                let tuple = self.scratch.types.structure(&types, false)?;
                Ok(self.value_of_regs(tuple, &regs))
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
