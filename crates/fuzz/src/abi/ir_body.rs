//! One function of a generated IR case: it takes values from the input, and stores those that it receives.

use std::fmt::{Display, Write};

use fastrand::Rng;

use super::buffers::{Buffers, extended, random_bytes, random_value};
use super::ir_types::{Passing, Shape};
use crate::generate::types::{Lane, Type};

/// An operand, with the bytes of each of its leaves as the buffers hold them.
#[derive(Clone)]
pub struct Value {
    pub operand: String,
    pub contents: Vec<Vec<u8>>,
    /// For the address of a result, what must be stored there.
    pub source: usize,
}

pub struct Body<'a> {
    pub rng: &'a mut Rng,
    pub buffers: &'a mut Buffers,
    pub code: String,
    pub has_plain_frame: bool,
}

pub fn input(offset: usize) -> String {
    format!("getelementptr (i8, ptr @abi_input, i64 {offset})")
}

pub fn output(offset: usize) -> String {
    format!("getelementptr (i8, ptr @abi_output, i64 {offset})")
}

/// The type that stands for `ty` in the buffers.
fn stored(ty: Type) -> Type {
    match ty.lane {
        Lane::Int(bits @ ..64) if ty.lanes.is_none() => Type::int(bits.next_multiple_of(64)),
        Lane::Int(bits) => ty.with_width(bits.next_power_of_two().max(8)),
        _ => ty,
    }
}

impl Body<'_> {
    pub fn line(&mut self, text: impl Display) {
        let _ = writeln!(self.code, "  {text}");
    }

    pub fn register(&mut self, text: impl Display) -> String {
        let name = format!("%v{}", self.code.len());
        self.line(format_args!("{name} = {text}"));
        name
    }

    pub fn produce(&mut self, shape: &Shape) -> Value {
        let mut value = Value { operand: "zeroinitializer".into(), contents: Vec::new(), source: 0 };
        for (path, ty) in shape.leaves() {
            let (wide, bytes) = (stored(ty), random_value(self.rng, stored(ty)));
            let address = input(self.buffers.supply(&bytes));
            let mut leaf = self.register(format_args!("load volatile {wide}, ptr {address}, align 16"));
            if wide != ty {
                leaf = self.register(format_args!("trunc {wide} {leaf} to {ty}"));
            }
            if !path.is_empty() {
                leaf = self.register(format_args!("insertvalue {shape} {}, {ty} {leaf}{path}", value.operand));
            }
            value.operand = leaf;
            value.contents.push(bytes);
        }
        value
    }

    /// Integers are extended as `attributes` promise, so that code which trusts the promise shows whether it was kept.
    pub fn observe(&mut self, shape: &Shape, attributes: &str, value: &Value) {
        let is_signed = attributes == "signext";
        for ((path, ty), bytes) in shape.leaves().into_iter().zip(&value.contents) {
            let (wide, mut leaf) = (stored(ty), value.operand.clone());
            if !path.is_empty() {
                leaf = self.register(format_args!("extractvalue {shape} {leaf}{path}"));
            }
            if wide != ty {
                leaf = self.register(format_args!("{} {ty} {leaf} to {wide}", if is_signed { "sext" } else { "zext" }));
            }
            let lanes = bytes.chunks(wide.element().bytes() as usize);
            let expected: Vec<_> = lanes.flat_map(|lane| extended(lane, ty.width(), is_signed, lane.len())).collect();
            let address = output(self.buffers.expect(&expected));
            self.line(format_args!("store {wide} {leaf}, ptr {address}, align 16"));
        }
    }

    pub fn argument(&mut self, passing: &Passing) -> Value {
        match *passing {
            Passing::Direct(ref shape, _) => self.produce(shape),
            Passing::Memory { size, align, .. } => {
                let bytes = random_bytes(self.rng, size);
                self.buffers.align_input(align);
                Value { operand: input(self.buffers.supply(&bytes)), contents: vec![bytes], source: 0 }
            }
            Passing::Result(_) => {
                let bytes = random_bytes(self.rng, size_of::<u64>());
                let (operand, source) = (output(self.buffers.expect(&bytes)), self.buffers.supply(&bytes));
                Value { operand, contents: Vec::new(), source }
            }
        }
    }

    pub fn receive(&mut self, passing: &Passing, value: &Value) {
        match *passing {
            Passing::Direct(ref shape, attributes) => self.observe(shape, attributes, value),
            Passing::Memory { size, align, .. } => {
                let (to, from) = (output(self.buffers.expect(&value.contents[0])), &value.operand);
                self.line(format_args!("call void @abi_record(ptr {to}, ptr {from}, i64 {size}, i64 {align})"));
            }
            Passing::Result(_) => {
                let word = self.register(format_args!("load i64, ptr {}", input(value.source)));
                self.line(format_args!("store i64 {word}, ptr {}", value.operand));
            }
        }
    }

    /// Sometimes gives the function a frame that is large, realigned or dynamic.
    pub fn vary_frame(&mut self) {
        let allocation = match self.rng.u32(..24) {
            _ if self.has_plain_frame => return,
            0 => "[9000 x i8]".into(),
            1 => "[40 x i8], align 64".into(),
            2 | 3 => {
                let count = self.produce(&Shape::Leaf(Type::int(6)));
                let count = self.register(format_args!("zext i6 {} to i64", count.operand));
                let count = self.register(format_args!("add i64 {count}, 1"));
                format!("i8, i64 {count}, align {}", if self.rng.bool() { 1 } else { 32 })
            }
            _ => return,
        };
        let address = self.register(format_args!("alloca {allocation}"));
        self.line(format_args!("store volatile i8 1, ptr {address}"));
    }
}
