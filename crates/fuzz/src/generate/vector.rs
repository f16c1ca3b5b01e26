//! Operations across the lanes of vectors.

use super::body::{Body, Value};
use super::constants::{self, int, zero};
use super::types::Type;

const REDUCTIONS: [&str; 9] = ["add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"];

impl Body<'_, '_> {
    pub fn rearrangement(&mut self, ty: Type) -> Value {
        let vector = self.variable(ty);
        match self.below(20) {
            0..3 => {
                let index = self.lane_index(ty);
                self.inst(ty.element(), format_args!("extractelement {vector}, {index}"))
            }
            3..6 => {
                let (element, index) = (self.operand(ty.element()), self.lane_index(ty));
                self.inst(ty, format_args!("insertelement {vector}, {element}, {index}"))
            }
            6 => self.build(ty),
            7..9 => {
                let element = self.variable(ty.element());
                let first = self.inst(ty, format_args!("insertelement {ty} poison, {element}, i64 0"));
                self.inst(ty, format_args!("shufflevector {first}, {ty} poison, {}", zero(ty.with_width(32))))
            }
            9..13 => self.reduction(&vector),
            13 => self.with_undefined_lanes(&vector),
            _ => self.shuffle(&vector),
        }
    }

    fn lane_index(&mut self, vector: Type) -> Value {
        let ty = Type::int(self.pick(&[8, 32, 64, 64]));
        let index = if self.chance(25) { self.variable(ty) } else { int(ty, 0) };
        self.limited(&index, vector.count())
    }

    fn build(&mut self, ty: Type) -> Value {
        (0..ty.count()).fold(Value { ty, name: "poison".into() }, |vector, lane| {
            let element = self.operand(ty.element());
            self.inst(ty, format_args!("insertelement {vector}, {element}, i64 {lane}"))
        })
    }

    fn reduction(&mut self, vector: &Value) -> Value {
        let (ty, element) = (vector.ty, vector.ty.element());
        let name =
            if ty.is_float() { self.pick(&["fadd", "fmul", "fminimum", "fmaximum"]) } else { self.pick(&REDUCTIONS) };
        let start = matches!(name, "fadd" | "fmul").then(|| self.operand(element));
        let arguments: Vec<_> = start.iter().chain([vector]).collect();
        self.overloaded(element, &format!("vector.reduce.{name}"), &[ty], &arguments)
    }

    /// Scatters the lanes among undefined ones, operates on them all, and takes back some of those that count.
    fn with_undefined_lanes(&mut self, vector: &Value) -> Value {
        let (ty, count, mask_type) = (vector.ty, vector.ty.count(), vector.ty.with_width(32));
        let kept: Vec<u32> = (0..count).filter(|&lane| lane == count - 1 || self.chance(60)).collect();
        let source = |lane| if kept.contains(&lane) { self.below(2 * count).to_string() } else { "poison".into() };
        let (mask, second) = (constants::vector(mask_type, (0..count).map(source)), self.operand(ty));
        let scattered = self.inst(ty, format_args!("shufflevector {vector}, {second}, {mask}"));
        let sum = self.binary(if ty.is_float() { "fadd" } else { "add" }, &scattered, vector);
        let mask = constants::vector(mask_type, (0..count).map(|_| self.pick(&kept).to_string()));
        self.inst(ty, format_args!("shufflevector {sum}, {ty} poison, {mask}"))
    }

    /// Mostly the regular masks that targets have instructions for.
    fn shuffle(&mut self, first: &Value) -> Value {
        let (from, second) = (first.ty.count(), self.operand(first.ty));
        let doubled = if first.ty.bits() <= 256 && from <= 16 { from * 2 } else { from };
        let count = self.pick(&[from, from, from, from, from.div_ceil(2), doubled]);
        let (kind, start, flip) = (self.below(9), self.below(2 * from), self.below(2));
        let sources = if self.chance(40) { from } else { 2 * from };
        let mut source = |lane: u32| match kind {
            0 => start + lane,
            1 => flip * from / 2 + lane / 2 + lane % 2 * from,
            2 => lane * 2 + flip,
            3 => lane ^ start,
            4 => lane + self.below(2) * from,
            5 => (lane & !1) + flip + lane % 2 * from,
            6 => flip * count + lane,
            _ => self.below(sources),
        };
        let mask = constants::vector(
            Type::int(32).with_lanes(count),
            (0..count).map(|lane| (source(lane) % sources).to_string()),
        );
        self.inst(first.ty.with_lanes(count), format_args!("shufflevector {first}, {second}, {mask}"))
    }
}
