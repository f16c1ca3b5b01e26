//! Builds a small function, legalizes it, and has the interpreter check that the result refines it.

use gisel_mir::interpret::{Options, RefinementError, Stop, check_refinement};
use gisel_mir::op::*;
use gisel_mir::verify::{Stage, verify};
use gisel_mir::{Builder, Function, Operand, Position, Reg, Type, operands};

use crate::target::Toy;

const RUNS: u32 = 6;

/// Arguments and results pass as scalars of register types, which the interpreter can compare.
pub struct Subject<'a> {
    pub b: Builder<'a>,
    arguments: Vec<Operand>,
}

impl Subject<'_> {
    fn argument(&mut self, ty: Type) -> Reg {
        let reg = self.b.func.new_reg(ty);
        self.arguments.push(reg.into());
        reg
    }

    fn scalar(&mut self, ty: Type) -> Reg {
        if ty == Type::BF16 {
            let bits = self.argument(Type::I16);
            return self.b.cast(G_BITCAST, ty, bits);
        }
        if !ty.is_int() || matches!(ty.bits(), 8 | 16 | 32 | 64) {
            return self.argument(ty);
        }
        let low = self.argument(Type::int(ty.bits().next_power_of_two().clamp(8, 64)));
        if ty.bits() < 64 {
            return self.b.cast(G_TRUNC, ty, low);
        }
        let high = self.argument(Type::I64);
        let whole = self.b.value(G_MERGE_VALUES, Type::I128, operands![low, high]);
        self.b.cast(G_TRUNC, ty, whole)
    }

    /// Any value of `ty`. Later lanes repeat the first four, so that all arguments find registers.
    pub fn input(&mut self, ty: Type) -> Reg {
        let lanes: Vec<Reg> = (0..ty.lanes().min(4)).map(|_| self.scalar(ty.element())).collect();
        let lanes: Vec<Reg> = (0..ty.lanes() as usize).map(|lane| lanes[(lane + lane / 4) % 4]).collect();
        self.b.build_vector(&lanes)
    }

    /// A value that is less than `limit` in each lane.
    pub fn input_below(&mut self, ty: Type, limit: u32) -> Reg {
        let any = self.input(ty);
        self.b.binary_imm(G_AND, any, (1 << limit.ilog2()) - 1)
    }

    pub fn finish(&mut self, results: &[Reg]) {
        let mut returned = Vec::new();
        for &result in results {
            for lane in 0..self.b.ty(result).lanes() {
                let mut scalar = self.b.extract_lane(result, lane);
                if self.b.ty(scalar) == Type::BF16 {
                    scalar = self.b.cast(G_BITCAST, Type::I16, scalar);
                }
                let ty = self.b.ty(scalar);
                if !ty.is_int() {
                    returned.push(scalar.into());
                    continue;
                }
                for start in (0..ty.bits()).step_by(64) {
                    let shifted = if start == 0 { scalar } else { self.b.binary_imm(G_LSHR, scalar, start.into()) };
                    returned.push(self.b.resize(G_ZEXT, Type::I64, shifted).into());
                }
            }
        }
        self.b.func.result_types = returned.iter().filter_map(Operand::as_reg).map(|reg| self.b.ty(reg)).collect();
        self.b.inst(G_RETURN, &[], &returned);
    }
}

/// `write` gives the results. If the legal code calls a library, it is only verified.
pub fn check(toy: &Toy, write: impl Fn(&mut Subject) -> Vec<Reg>) {
    let mut before = Function::default();
    let entry = before.new_block();
    let mut subject = Subject { b: Builder::new(&mut before, Position::End(entry)), arguments: Vec::new() };
    let results = write(&mut subject);
    subject.finish(&results);
    let arguments = subject.arguments;
    before.insert_operands(before.start_of(entry), G_ARGUMENTS, arguments.len(), &arguments);

    let mut after = before.clone();
    toy.legalize(&mut after).unwrap_or_else(|refusal| panic!("{refusal}\n{before}"));
    verify(&after, Stage::Legal(&toy.0)).unwrap_or_else(|fault| panic!("{fault}\n{before}\n{after}"));
    if after.frame.has_calls {
        return;
    }
    let mut options = Options { runs: RUNS, tracks_poison: false, ..Options::default() };
    let mut outcome = check_refinement(&before, &after, &options);
    // Few inputs are defined for some operations.
    if matches!(outcome, Err(RefinementError::Inconclusive(Stop::Undefined(_) | Stop::OutOfSteps))) {
        options.runs *= 20;
        outcome = check_refinement(&before, &after, &options);
    }
    outcome.unwrap_or_else(|fault| panic!("{fault}\n{before}"));
}
