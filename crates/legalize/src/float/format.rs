//! The fields of each float format.

use gisel_mir::{FloatFormat, Type, low_mask};

use crate::{Cx, Val};

#[derive(Clone, Copy)]
pub(super) struct Fields {
    /// The bits after the binary point.
    pub fraction: u32,
    pub exponent: u32,
    /// The position of the exponent. x87 stores the bit before the point below it.
    pub exponent_shift: u32,
}

impl Fields {
    pub fn of(ty: Type) -> Fields {
        let (fraction, exponent) = match ty.float_format() {
            Some(FloatFormat::Half) => (10, 5),
            Some(FloatFormat::BFloat) => (7, 8),
            Some(FloatFormat::Single) => (23, 8),
            Some(FloatFormat::X87) => (63, 15),
            Some(FloatFormat::Quad) => (112, 15),
            Some(FloatFormat::Double) | None => (52, 11),
        };
        Fields { fraction, exponent, exponent_shift: ty.lane_bits() - 1 - exponent }
    }

    pub fn bias(self) -> u32 {
        low_mask(self.exponent - 1) as u32
    }

    /// The exponent field of infinities and NaNs.
    pub fn top_exponent(self) -> u32 {
        low_mask(self.exponent) as u32
    }

    /// What a normal number stores for the bit before the point.
    pub fn stored_one(self) -> u128 {
        u128::from(self.exponent_shift - self.fraction) << self.fraction
    }
}

/// Two to the power `exponent`, or infinity if that is too large.
pub(super) fn power_of_two(cx: Cx, ty: Type, exponent: u32, is_negative: bool) -> Val {
    let fields = Fields::of(ty);
    let biased = u128::from((exponent + fields.bias()).min(fields.top_exponent()));
    cx.bits(ty, u128::from(is_negative) << (ty.lane_bits() - 1) | biased << fields.exponent_shift | fields.stored_one())
}
