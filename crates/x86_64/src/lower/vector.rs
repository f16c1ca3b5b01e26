//! Builds vector instructions. They take registers of any type, so one type serves for a whole sequence.

use gisel_mir::{Builder, Features, Opcode, Operand, Reg, Type, operands};

use crate::feature;
use crate::op::*;
use crate::tables::{wide_form, widest_form};

pub struct Vectors<'b, 'f> {
    pub b: &'b mut Builder<'f>,
    /// The type of the results, which also chooses the size of each instruction.
    pub ty: Type,
}

/// The low bits of `value`, as another type of its bank.
pub fn retype(b: &mut Builder, ty: Type, value: Reg) -> Reg {
    let is_cast = ty.bits() == b.ty(value).bits() && !ty.is_pointer() && !b.ty(value).is_pointer();
    b.cast(if is_cast { G_BITCAST } else { COPY }, ty, value)
}

impl<'b, 'f> Vectors<'b, 'f> {
    pub fn new(b: &'b mut Builder<'f>, ty: Type) -> Self {
        Vectors { b, ty }
    }

    /// A builder for another type.
    pub fn of(&mut self, ty: Type) -> Vectors<'_, 'f> {
        Vectors { b: self.b, ty }
    }

    /// A builder for 128 bits of this type's lanes.
    pub fn narrow(&mut self) -> Vectors<'_, 'f> {
        self.of(self.ty.with_lanes(128 / self.ty.lane_bits()))
    }

    pub fn has(&self, feature: Features) -> bool {
        self.b.func.features & feature != 0
    }

    pub fn is_wide(&self) -> bool {
        self.ty.bits() == 256
    }

    /// Whether integer instructions exist at this size.
    pub fn has_integers(&self) -> bool {
        !self.is_wide() || self.has(feature::AVX2)
    }

    /// Picks one of four things by the lane width: 8, 16, 32 or 64.
    pub fn by_lane<T: Copy>(&self, choices: [T; 4]) -> T {
        choices[self.ty.lane_bits().ilog2() as usize - 3]
    }

    pub fn sized(&self, opcode: Opcode) -> Opcode {
        match self.ty.bits() {
            512 => widest_form(opcode),
            256 => wide_form(opcode),
            _ => opcode,
        }
    }

    pub fn op(&mut self, opcode: Opcode, inputs: &[Operand]) -> Reg {
        self.b.value(self.sized(opcode), self.ty, inputs)
    }

    pub fn binary(&mut self, opcode: Opcode, lhs: Reg, rhs: Reg) -> Reg {
        self.op(opcode, operands![lhs, rhs])
    }

    pub fn with_imm(&mut self, opcode: Opcode, src: Reg, immediate: i64) -> Reg {
        self.op(opcode, operands![src, immediate])
    }

    /// A constant with `value` in every lane of `bits` bits.
    pub fn splat(&mut self, bits: u32, value: i64) -> Reg {
        self.b.int(Type::int(bits).with_lanes(self.ty.bits().max(128) / bits), value)
    }

    /// A constant whose lanes of `bits` bits are `lane(0)`, `lane(1)` and so on.
    pub fn constant(&mut self, bits: u32, lane: impl Fn(usize) -> i64) -> Reg {
        let count = (self.ty.bits() / bits) as usize;
        let lanes: Vec<Reg> = (0..count).map(|index| self.b.int(Type::int(bits), lane(index))).collect();
        self.b.build_vector(&lanes)
    }

    pub fn and_splat(&mut self, src: Reg, bits: u32, value: i64) -> Reg {
        let mask = self.splat(bits, value);
        self.binary(PAND, src, mask)
    }

    /// The bits of `if_set` where `mask` has ones, and of `if_clear` elsewhere.
    pub fn merge(&mut self, mask: Reg, if_set: Reg, if_clear: Reg) -> Reg {
        let (set, clear) = (self.binary(ANDPS, if_set, mask), self.binary(ANDNPS, mask, if_clear));
        self.binary(ORPS, set, clear)
    }

    /// One half of a 256-bit vector.
    pub fn half(&mut self, src: Reg, is_high: bool) -> Reg {
        let ty = self.narrow().ty;
        if is_high { self.b.value(VEXTRACTF128, ty, operands![src, 1]) } else { retype(self.b, ty, src) }
    }

    pub fn join(&mut self, low: Reg, high: Reg) -> Reg {
        self.op(VINSERTF128, operands![low, high, 1])
    }
}

/// The immediate with which `pshufd` and its like pick these four lanes.
pub const fn picks(lanes: [i64; 4]) -> i64 {
    lanes[0] | lanes[1] << 2 | lanes[2] << 4 | lanes[3] << 6
}
