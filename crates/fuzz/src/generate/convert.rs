//! Conversions between any two types.

use super::body::{Body, Value};
use super::constants::zero;
use super::types::{BFLOAT, FLOAT, Lane, Type, X87};

impl Body<'_, '_> {
    /// Changes the type of some value.
    pub fn conversion(&mut self, ty: Type) -> Value {
        let (value, other) = (self.variable(ty), self.palette_type());
        if self.chance(25) {
            return self.reinterpret(&value, other.lane);
        }
        let lane = if other.lane == ty.lane || other.lanes != ty.lanes {
            Lane::Int(self.pick(&[1, 8, 16, 32, 64]))
        } else {
            other.lane
        };
        self.convert(&value, ty.with_lane(lane))
    }

    /// The same bits as lanes of `lane`, or else as one integer.
    fn reinterpret(&mut self, value: &Value, lane: Lane) -> Value {
        let (bits, element) = (value.ty.bits(), Type { lane, lanes: None });
        let lanes = bits / element.width();
        let ty = match lanes {
            _ if !bits.is_multiple_of(element.width()) || lane == Lane::Float(X87) => Type::int(bits),
            1 => element,
            2..=32 if self.chance(70) => element.with_lanes(lanes),
            _ => Type::int(bits),
        };
        if ty.width() > 300 {
            return value.clone();
        }
        let value = self.canonical(value);
        self.cast("bitcast", &value, ty)
    }

    /// Converts each lane.
    pub fn convert(&mut self, value: &Value, ty: Type) -> Value {
        let is_wider = ty.width() > value.ty.width();
        let opcode = match (value.ty.lane, ty.lane) {
            _ if value.ty == ty => return value.clone(),
            (Lane::Float(_), Lane::Int(_)) => return self.float_to_integer(value, ty),
            // llc rounds twice on the way to `bfloat`, or calls what libgcc lacks.
            (from, to)
                if from != Lane::Float(FLOAT)
                    && to != Lane::Float(FLOAT)
                    && [from, to].contains(&Lane::Float(BFLOAT)) =>
            {
                let single = self.convert(value, ty.with_lane(Lane::Float(FLOAT)));
                return self.convert(&single, ty);
            }
            (Lane::Float(_), _) if is_wider => "fpext",
            (Lane::Float(_), _) => "fptrunc",
            // From more than 128 bits, llc gets signs and overflows wrong.
            (Lane::Int(129..), Lane::Float(_)) => {
                let narrow = self.convert(value, ty.with_lane(Lane::Int(128)));
                return self.convert(&narrow, ty);
            }
            (_, Lane::Float(_)) => self.pick(&["sitofp", "uitofp"]),
            _ if is_wider => self.pick(&["sext", "zext"]),
            _ => "trunc",
        };
        let is_poison = match opcode {
            _ if self.chance(90) => None,
            "zext" | "uitofp" => Some(("nneg", self.compare("icmp slt", value, &zero(value.ty)))),
            "trunc" => {
                let ((flag, extension), low) =
                    (self.pick(&[("nuw", "zext"), ("nsw", "sext")]), self.cast(opcode, value, ty));
                let restored = self.cast(extension, &low, value.ty);
                Some((flag, self.compare("icmp ne", &restored, value)))
            }
            _ => None,
        };
        let Some((flag, is_poison)) = is_poison else { return self.cast(opcode, value, ty) };
        let (flagged, other) = (self.cast(&format!("{opcode} {flag}"), value, ty), self.constant(ty));
        self.select(&is_poison, &other, &flagged)
    }
}
