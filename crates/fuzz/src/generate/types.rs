//! The types of generated values.

use std::fmt;

use fastrand::Rng;

use crate::target::Target;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Format {
    pub name: &'static str,
    /// As it is spelled in the name of an intrinsic.
    pub suffix: &'static str,
    pub bits: u32,
    pub exponent_bits: u32,
}

pub const HALF: Format = Format { name: "half", suffix: "f16", bits: 16, exponent_bits: 5 };
pub const BFLOAT: Format = Format { name: "bfloat", suffix: "bf16", bits: 16, exponent_bits: 8 };
pub const FLOAT: Format = Format { name: "float", suffix: "f32", bits: 32, exponent_bits: 8 };
pub const DOUBLE: Format = Format { name: "double", suffix: "f64", bits: 64, exponent_bits: 11 };
pub const X87: Format = Format { name: "x86_fp80", suffix: "f80", bits: 80, exponent_bits: 15 };
pub const QUAD: Format = Format { name: "fp128", suffix: "f128", bits: 128, exponent_bits: 15 };

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lane {
    Int(u32),
    Float(Format),
    Pointer,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Type {
    pub lane: Lane,
    /// `None` for a scalar.
    pub lanes: Option<u32>,
}

impl Type {
    pub const PTR: Type = Type { lane: Lane::Pointer, lanes: None };

    pub const fn int(bits: u32) -> Type {
        Type { lane: Lane::Int(bits), lanes: None }
    }

    pub fn with_lane(self, lane: Lane) -> Type {
        Type { lane, ..self }
    }

    pub fn with_width(self, bits: u32) -> Type {
        self.with_lane(Lane::Int(bits))
    }

    pub fn with_lanes(self, lanes: u32) -> Type {
        Type { lanes: Some(lanes), ..self }
    }

    pub fn element(self) -> Type {
        Type { lanes: None, ..self }
    }

    pub fn count(self) -> u32 {
        self.lanes.unwrap_or(1)
    }

    /// The bits of a lane.
    pub fn width(self) -> u32 {
        match self.lane {
            Lane::Int(bits) | Lane::Float(Format { bits, .. }) => bits,
            Lane::Pointer => 64,
        }
    }

    pub fn bits(self) -> u32 {
        self.width() * self.count()
    }

    pub fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    pub fn is_float(self) -> bool {
        matches!(self.lane, Lane::Float(_))
    }

    /// Whether any bytes in memory are a value of this type.
    pub fn fills_bytes(self) -> bool {
        self.width().is_multiple_of(8) && self.lane != Lane::Float(X87)
    }

    /// As it is spelled in the name of an intrinsic.
    pub fn suffix(self) -> String {
        let lanes = self.lanes.map_or(String::new(), |lanes| format!("v{lanes}"));
        match self.lane {
            Lane::Int(bits) => format!("{lanes}i{bits}"),
            Lane::Float(format) => format!("{lanes}{}", format.suffix),
            Lane::Pointer => format!("{lanes}p0"),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.lanes, self.lane) {
            (Some(lanes), _) => write!(f, "<{lanes} x {}>", self.element()),
            (_, Lane::Int(bits)) => write!(f, "i{bits}"),
            (_, Lane::Float(format)) => f.write_str(format.name),
            (_, Lane::Pointer) => f.write_str("ptr"),
        }
    }
}

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// The few types that one function computes on, so that its operations feed each other.
pub fn palette(rng: &mut Rng, target: &Target) -> Vec<Type> {
    let (odd_share, float_share) = (pick(rng, &[0.0, 0.0, 0.2, 0.8]), pick(rng, &[0.0, 0.0, 0.3, 0.8]));
    let lanes = match rng.u32(..10) {
        0..5 => None,
        5..9 => Some(pick(rng, &[2, 2, 4, 4, 4, 8, 8, 16, 32])),
        _ => Some(pick(rng, &[1, 3, 3, 5, 6, 7, 12, 17])),
    };
    let extended = if target.long_double == X87.name { X87 } else { QUAD };
    let ty = |_| {
        let (is_odd, any_width) = (rng.f32() < odd_share, rng.u32(1..=130));
        let lane = match (rng.f32() < float_share, is_odd) {
            (false, false) => Lane::Int(pick(rng, &[8, 16, 32, 32, 64, 64])),
            (false, true) => {
                Lane::Int(pick(rng, &[1, 1, 2, 7, 24, 33, 48, 65, 128, 128, 192, 257, any_width, any_width]))
            }
            (true, false) => Lane::Float(pick(rng, &[FLOAT, DOUBLE])),
            (true, true) => Lane::Float(pick(rng, &[HALF, HALF, BFLOAT, extended, QUAD])),
        };
        let ty = Type { lane, lanes: lanes.filter(|_| rng.u32(..8) > 0) };
        let is_plain = ty.width() <= 64 && (ty.width().is_power_of_two() || ty.count() <= 8);
        if is_plain && ty.bits() <= 1024 || ty.count() <= 3 && lane != Lane::Float(X87) { ty } else { ty.element() }
    };
    (0..3).map(ty).collect()
}
