//! Constants, mostly those at the edges where rewrites go wrong.

use fastrand::Rng;

use super::body::{Body, Value};
use super::types::{BFLOAT, DOUBLE, FLOAT, Format, HALF, Lane, Type, X87, pick};

/// `value`, truncated to the lanes of `ty`.
pub fn int(ty: Type, value: i128) -> Value {
    splat(ty, spell_int(ty.width(), value))
}

/// Two to the power `exponent`, or infinity if that is too large.
pub fn power_of_two(ty: Type, format: Format, exponent: u32) -> Value {
    splat(ty, spell_float(format, false, (bias(format) + exponent).min(2 * bias(format) + 1), 0))
}

pub fn nan(ty: Type, format: Format) -> Value {
    splat(ty, spell_float(format, false, 2 * bias(format) + 1, 1 << 63))
}

pub fn zero(ty: Type) -> Value {
    Value { ty, name: "zeroinitializer".into() }
}

pub fn splat(ty: Type, lane: String) -> Value {
    Value { ty, name: if ty.lanes.is_some() { format!("splat ({} {lane})", ty.element()) } else { lane } }
}

pub fn vector(ty: Type, lanes: impl Iterator<Item = String>) -> Value {
    let lanes: Vec<_> = lanes.map(|lane| format!("{} {lane}", ty.element())).collect();
    Value { ty, name: format!("<{}>", lanes.join(", ")) }
}

fn spell_int(bits: u32, value: i128) -> String {
    let unused = 128u32.saturating_sub(bits);
    (value << unused >> unused).to_string()
}

fn bias(format: Format) -> u32 {
    (1 << (format.exponent_bits - 1)) - 1
}

/// The highest bits of `fraction` follow the binary point.
fn spell_float(format: Format, is_negative: bool, biased: u32, fraction: u64) -> String {
    let head = u128::from(is_negative) << format.exponent_bits | u128::from(biased);
    let bits = (head << (127 - format.exponent_bits) | u128::from(fraction) << (63 - format.exponent_bits))
        >> (128 - format.bits);
    match format {
        HALF => format!("0xH{bits:04X}"),
        BFLOAT => format!("0xR{bits:04X}"),
        FLOAT => format!("0x{:016X}", f64::from(f32::from_bits(bits as u32)).to_bits()),
        DOUBLE => format!("0x{bits:016X}"),
        X87 => format!("0xK{head:04X}{:016X}", u64::from(biased > 0) << 63 | fraction >> 1),
        _ => format!("0xL{:016X}{:016X}", bits as u64, bits >> 64),
    }
}

fn random_int(rng: &mut Rng, bits: u32) -> i128 {
    let width = bits.min(128);
    let power = 1i128 << rng.u32(..width);
    match rng.u32(..12) {
        0..3 => rng.i128(-2..=2),
        3 => rng.i128(0..=bits.into()),
        4 => rng.i128(-300..300),
        5 => (1i128 << (width - 1)).wrapping_sub(rng.i128(0..2)),
        6 => power,
        7 => power.wrapping_sub(1),
        8 => power.wrapping_neg(),
        9 => pick(rng, &[0xff, 0xffff, 0xffff_ffff]) << pick(rng, &[0, 0, 8, 16, 32]),
        10 => power.wrapping_add(rng.i128(-1..2)) << rng.u32(..width),
        _ => rng.i128(..),
    }
}

fn random_lane(rng: &mut Rng, lane: Lane) -> String {
    match lane {
        Lane::Int(bits) => spell_int(bits, random_int(rng, bits)),
        Lane::Pointer => "null".into(),
        Lane::Float(format) => {
            let (one, top, any) = (bias(format), 2 * bias(format) + 1, rng.u64(..));
            let biased = pick(rng, &[0, 0, one, one, one, one + 1, one - 1, one + 7, one + 31, one + 63, top - 1, top]);
            let fraction = pick(rng, &[0, 0, 0, 1 << 63, any | 1 << 63]);
            spell_float(format, rng.u32(..3) == 0, biased.min(top), fraction)
        }
    }
}

impl Body<'_, '_> {
    pub fn constant(&mut self, ty: Type) -> Value {
        self.constant_of(ty, |rng| random_lane(rng, ty.lane))
    }

    /// A constant below `limit` in each lane.
    pub fn constant_below(&mut self, ty: Type, limit: u32) -> Value {
        self.constant_of(ty, |rng| spell_int(ty.width(), rng.u32(..limit).into()))
    }

    /// A constant that no division traps on.
    pub fn divisor(&mut self, ty: Type) -> Value {
        self.constant_of(ty, |rng| match random_lane(rng, ty.lane) {
            lane if lane == "0" || lane == "-1" => "1".into(),
            lane => lane,
        })
    }

    fn constant_of(&mut self, ty: Type, mut lane: impl FnMut(&mut Rng) -> String) -> Value {
        if ty.lanes.is_none() || self.chance(60) {
            return splat(ty, lane(self.rng()));
        }
        vector(ty, (0..ty.count()).map(|_| lane(self.rng())))
    }
}
