//! The types of generated C signatures.

use std::fmt::Write;

use fastrand::Rng;

use super::ir_types::long_double;
use crate::generate::types::{DOUBLE, FLOAT, HALF, Lane, Type, pick};
use crate::target::Target;

const MOST_LEAVES: usize = 12;

/// Each with its width. A name that starts with `u` or `_` is that of an unsigned type.
const INTEGERS: [(&str, u32); 10] = [
    ("_Bool", 1),
    ("signed char", 8),
    ("unsigned char", 8),
    ("short", 16),
    ("unsigned short", 16),
    ("int", 32),
    ("unsigned", 32),
    ("long", 64),
    ("long", 64),
    ("signed __int128", 128),
];

/// A scalar or vector within a value.
#[derive(Clone)]
pub struct Leaf {
    /// An lvalue, with `$` for the whole value.
    pub path: String,
    pub name: String,
    pub ty: Type,
    pub is_signed: bool,
}

#[derive(Clone)]
pub struct CType {
    pub name: String,
    pub leaves: Vec<Leaf>,
}

impl CType {
    pub fn leaf(name: &str, ty: Type) -> CType {
        let is_signed = !name.starts_with(['u', '_']);
        CType { name: name.into(), leaves: vec![Leaf { path: "$".into(), name: name.into(), ty, is_signed }] }
    }

    /// Whether a value of this type is converted to another when it has no parameter.
    pub fn is_promoted(&self) -> bool {
        matches!(&self.leaves[..], [Leaf { path, ty, .. }] if path == "$" && ty.lanes.is_none() && ty.bits() <= 32)
            && !matches!(&*self.name, "int" | "unsigned")
    }

    /// The leaves, where the value is reached as `path` says.
    fn leaves_at(&self, path: &str) -> Vec<Leaf> {
        self.leaves.iter().map(|leaf| Leaf { path: leaf.path.replace('$', path), ..leaf.clone() }).collect()
    }
}

/// Makes types, and collects their definitions.
pub struct Types<'a> {
    pub rng: &'a mut Rng,
    pub target: &'a Target,
    pub prefix: &'a str,
    pub definitions: String,
}

impl Types<'_> {
    pub fn random(&mut self) -> CType {
        loop {
            let ty = self.nested(0);
            if ty.leaves.len() <= MOST_LEAVES {
                return ty;
            }
        }
    }

    fn nested(&mut self, depth: u32) -> CType {
        match self.rng.u32(..100) {
            chance if chance < 50 >> (2 * depth) => self.record(depth),
            50..60 => self.vector(),
            60..64 => {
                let part = self.float();
                let leaves = ["__real__ $", "__imag__ $"].map(|path| part.leaves_at(path)).concat();
                CType { name: format!("_Complex {}", part.name), leaves }
            }
            chance if chance % 2 == 0 => self.float(),
            _ => self.integer(),
        }
    }

    fn integer(&mut self) -> CType {
        let (name, bits) = pick(self.rng, &INTEGERS);
        CType::leaf(name, Type::int(bits))
    }

    fn float(&mut self) -> CType {
        let [single, double] = [("float", Lane::Float(FLOAT)), ("double", Lane::Float(DOUBLE))];
        let rare = [("_Float16", Lane::Float(HALF)), ("long double", long_double(self.target).lane)];
        let (name, lane) = pick(self.rng, &[single, single, single, double, double, double, rare[0], rare[1]]);
        CType::leaf(name, Type { lane, lanes: None })
    }

    fn vector(&mut self) -> CType {
        let floats = [("float", Lane::Float(FLOAT)), ("double", Lane::Float(DOUBLE))];
        let (name, bits) = pick(self.rng, &INTEGERS[1..8]);
        let (element, lane) = if self.rng.bool() { pick(self.rng, &floats) } else { (name, Lane::Int(bits)) };
        let width = Type { lane, lanes: None }.width();
        let bits = pick(self.rng, &[16, 32, 64, 64, 128, 128, 128, 256, 512]).max(width);
        let name = self.define(&format!("{element} __attribute__((vector_size({})))", bits / 8));
        CType::leaf(&name, Type { lane, lanes: Some(bits / width) })
    }

    /// A structure or a union. Many have members of one type, which some targets pass in a way of their own.
    fn record(&mut self, depth: u32) -> CType {
        let (is_union, mut members, mut leaves) = (self.rng.u32(..8) == 0, String::new(), Vec::new());
        let uniform = match self.rng.u32(..8) {
            0 | 1 => Some(self.float()),
            2 => Some(self.vector()),
            _ => None,
        };
        for index in 0..pick(self.rng, &[0, 1, 1, 2, 2, 2, 3, 3, 4, 5]) {
            let (declaration, own) = self.member(index, uniform.clone(), depth);
            members += &declaration;
            leaves = if is_union { own } else { [leaves, own].concat() };
        }
        let layout = pick(self.rng, &["", "", "", "", "", "", "packed", "packed", "aligned(16)", "aligned(32)"]);
        let keyword = if is_union { "union" } else { "struct" };
        CType { name: self.define(&format!("{keyword} __attribute__(({layout})) {{ {members}}}")), leaves }
    }

    fn member(&mut self, index: u32, uniform: Option<CType>, depth: u32) -> (String, Vec<Leaf>) {
        let path = format!("$.m{index}");
        if uniform.is_none() && self.rng.u32(..8) == 0 {
            let (name, most) = pick(self.rng, &INTEGERS[1..8]);
            let bits = self.rng.u32(1..=most);
            return (format!("{name} m{index} : {bits}; "), CType::leaf(name, Type::int(bits)).leaves_at(&path));
        }
        let ty = uniform.unwrap_or_else(|| self.nested(depth + 1));
        if self.rng.u32(..5) > 0 {
            let align = if self.rng.u32(..20) == 0 { " __attribute__((aligned(16)))" } else { "" };
            return (format!("{} m{index}{align}; ", ty.name), ty.leaves_at(&path));
        }
        let count = self.rng.u32(..5);
        let leaves = (0..count).flat_map(|at| ty.leaves_at(&format!("{path}[{at}]"))).collect();
        (format!("{} m{index}[{count}]; ", ty.name), leaves)
    }

    fn define(&mut self, ty: &str) -> String {
        let name = format!("{}_t{}", self.prefix, self.definitions.len());
        let _ = writeln!(self.definitions, "typedef {ty} {name};");
        name
    }
}
