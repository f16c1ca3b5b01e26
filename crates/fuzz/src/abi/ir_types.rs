//! The types and attributes of generated IR signatures.

use std::fmt;

use fastrand::Rng;

use crate::generate::body::list;
use crate::generate::types::{BFLOAT, DOUBLE, FLOAT, HALF, Lane, QUAD, Type, X87, pick};
use crate::target::Target;

/// More than the registers of any bank, and few enough to keep a case cheap.
const MOST_LEAVES: usize = 12;
const MOST_VECTOR_BITS: u32 = 1024;

#[derive(Clone, PartialEq)]
pub enum Shape {
    Leaf(Type),
    Array(Box<Shape>, usize),
    Structure { fields: Vec<Shape>, is_packed: bool },
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Shape::Leaf(ty) => ty.fmt(f),
            Shape::Array(element, count) => write!(f, "[{count} x {element}]"),
            Shape::Structure { fields, is_packed: false } => write!(f, "{{ {} }}", list(fields)),
            Shape::Structure { fields, is_packed: true } => write!(f, "<{{ {} }}>", list(fields)),
        }
    }
}

impl Shape {
    /// Each scalar or vector, after the indices that lead to it.
    pub fn leaves(&self) -> Vec<(String, Type)> {
        let members = match self {
            Shape::Leaf(ty) => return vec![(String::new(), *ty)],
            Shape::Array(element, count) => vec![&**element; *count],
            Shape::Structure { fields, .. } => fields.iter().collect(),
        };
        let within = |(index, member): (usize, &Shape)| {
            member.leaves().into_iter().map(move |(path, ty)| (format!(", {index}{path}"), ty))
        };
        members.into_iter().enumerate().flat_map(within).collect()
    }

    /// The bits of a register for each scalar and each lane.
    pub fn bits(&self) -> u32 {
        self.leaves().iter().map(|(_, ty)| ty.count() * ty.width().next_multiple_of(64)).sum()
    }

    pub fn random(rng: &mut Rng, target: &Target) -> Shape {
        loop {
            let shape = Shape::nested(rng, target, 0);
            if shape.leaves().len() <= MOST_LEAVES {
                return shape;
            }
        }
    }

    fn nested(rng: &mut Rng, target: &Target, depth: u32) -> Shape {
        match rng.u32(..10 + 15 * depth) {
            0 | 1 => Shape::Array(Shape::nested(rng, target, depth + 1).into(), pick(rng, &[0, 1, 2, 2, 3, 4, 5, 9])),
            2 | 3 => {
                let fields = (0..rng.usize(..6)).map(|_| Shape::nested(rng, target, depth + 1)).collect();
                Shape::Structure { fields, is_packed: rng.u32(..4) == 0 }
            }
            _ => Shape::Leaf(leaf(rng, target)),
        }
    }
}

pub fn long_double(target: &Target) -> Type {
    Type { lane: Lane::Float(if target.long_double == X87.name { X87 } else { QUAD }), lanes: None }
}

fn leaf(rng: &mut Rng, target: &Target) -> Type {
    let any_width = rng.u32(1..=260);
    let lane = match rng.u32(..20) {
        0..7 => Lane::Int(pick(rng, &[8, 16, 32, 64])),
        7..11 => Lane::Int(pick(rng, &[1, 1, 1, 7, 24, 33, 65, 128, 128, 128, 192, 256, any_width])),
        11 => Lane::Pointer,
        12..17 => Lane::Float(pick(rng, &[FLOAT, DOUBLE])),
        _ => pick(rng, &[Lane::Float(HALF), Lane::Float(BFLOAT), Lane::Float(QUAD), long_double(target).lane]),
    };
    let lanes = pick(rng, &[1, 1, 2, 2, 2, 3, 3, 4, 4, 4, 5, 6, 7, 8, 8, 12, 16, 17, 32, 64]);
    let vector = Type { lane, lanes: Some(lanes) };
    let is_cheap = vector.bits() <= MOST_VECTOR_BITS && (lanes <= 16 || vector.width().is_power_of_two());
    if rng.u32(..5) < 2 && is_cheap && lane != Lane::Float(X87) { vector } else { vector.element() }
}

#[derive(Clone, PartialEq)]
pub enum Passing {
    /// With its attributes.
    Direct(Shape, &'static str),
    /// A pointer to `size` bytes, with its `byval` or `byref` attributes.
    Memory { attributes: String, size: usize, align: usize },
    /// A pointer through which the callee stores a word, with its attributes.
    Result(&'static str),
}

impl fmt::Display for Passing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Passing::Direct(shape, attributes) => write!(f, "{shape} {attributes}"),
            Passing::Memory { attributes, .. } => write!(f, "ptr {attributes}"),
            Passing::Result(attributes) => write!(f, "ptr {attributes}"),
        }
    }
}

/// An attribute that suits a value of `shape`, or none.
pub fn extension(rng: &mut Rng, shape: &Shape) -> &'static str {
    match shape {
        Shape::Leaf(Type { lane: Lane::Int(_), lanes: None }) => pick(rng, &["", "", "signext", "zeroext", "inreg"]),
        _ => pick(rng, &["", "", "", "", "", "", "", "inreg"]),
    }
}

impl Passing {
    pub fn random(rng: &mut Rng, target: &Target) -> Passing {
        if rng.u32(..8) == 0 {
            return Passing::in_memory(rng);
        }
        let shape = Shape::random(rng, target);
        let attributes = match shape {
            Shape::Array(..) => pick(rng, &["", "", "alignstack(8)", "alignstack(16)", "alignstack(32)"]),
            _ => extension(rng, &shape),
        };
        Passing::Direct(shape, attributes)
    }

    fn in_memory(rng: &mut Rng) -> Passing {
        let (element, bytes) =
            pick(rng, &[("i8", 1), ("i8", 1), ("i32", 4), ("i64", 8), ("i128", 16), ("<8 x i32>", 32)]);
        let count = pick(rng, &[0, 0, 1, 1, 2, 3, 5, 9, 17]);
        let mut attributes = format!("{}([{count} x {element}])", if rng.u32(..10) == 0 { "byref" } else { "byval" });
        let align = rng.bool().then(|| 1 << rng.u32(..7));
        attributes.extend(align.map(|align| format!(" align {align}")));
        Passing::Memory { attributes, size: count * bytes, align: align.unwrap_or(bytes) }
    }
}
