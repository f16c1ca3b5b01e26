//! Loads and stores: of inputs, of results, and in a shared area where accesses overlap.

use super::body::{Body, Value};
use super::constants::int;
use super::types::{DOUBLE, Lane, Type, X87};

/// The buffers' sizes. The output starts with the shared area.
const INPUT_BYTES: u32 = 1024;
const OUTPUT_BYTES: u32 = 4096;
const SHARED_BYTES: u32 = 512;

const UPDATES: [&str; 15] = [
    "xchg",
    "add",
    "sub",
    "and",
    "nand",
    "or",
    "xor",
    "max",
    "min",
    "umax",
    "umin",
    "uinc_wrap",
    "udec_wrap",
    "usub_cond",
    "usub_sat",
];

/// The type with whole bytes for each lane that stands for `ty` in the buffers.
fn padded(ty: Type) -> Type {
    if ty.is_float() { ty } else { ty.with_width(ty.width().next_multiple_of(8)) }
}

impl Body<'_, '_> {
    fn offset(&mut self, base: &str, bytes: u32) -> Value {
        self.inst(Type::PTR, format_args!("getelementptr inbounds i8, ptr {base}, i64 {bytes}"))
    }

    /// An address in `base`, and its alignment. Addresses are close, so that accesses often touch or overlap.
    fn address(&mut self, base: &str, align: u32) -> (Value, u32) {
        let align = align.max(self.pick(&[1, 2, 4, 8, 8, 16, 32]));
        let bytes = self.below(64 / align + 1) * align;
        let address = self.offset(base, bytes);
        if self.chance(8) {
            let (other, condition) = (self.offset(base, 2 * align), self.condition(Type::int(1)));
            let is_below = self.compare("icmp ult", &address, &other);
            let condition = self.binary("xor", &condition, &is_below);
            return (self.select(&condition, &address, &other), align);
        }
        if self.chance(75) {
            return (address, align);
        }
        let ty = Type::int(self.pick(&[8, 32, 64, 64]));
        let index = self.recent(|other| other == ty).unwrap_or_else(|| self.load_input(ty));
        let index = self.limited(&index, 4);
        (self.inst(Type::PTR, format_args!("getelementptr [{align} x i8], {address}, {index}")), align)
    }

    fn load_input(&mut self, ty: Type) -> Value {
        let align = self.pick(&[1, 8, 8, 16, 32]);
        let bytes = self.below((INPUT_BYTES.saturating_sub(ty.bytes()) / align).clamp(1, 24)) * align;
        let address = self.offset("%in", bytes);
        self.inst(ty, format_args!("load {ty}, {address}, align {align}"))
    }

    pub fn input(&mut self, ty: Type) -> Value {
        let loaded = match ty.lane {
            Lane::Float(_) if self.chance(40) => ty.with_width(self.pick(&[8, 16, 32])),
            Lane::Float(X87) => ty.with_lane(Lane::Float(DOUBLE)),
            _ => padded(ty),
        };
        let value = self.load_input(loaded);
        self.convert(&value, ty)
    }

    /// Stores `value` in a part of the output of its own.
    pub fn observe(&mut self, value: &Value) {
        let (value, extension) = (self.canonical(value), self.pick(&["zext", "sext"]));
        let value = self.cast(extension, &value, padded(value.ty));
        let (start, bytes) = (self.module.output_taken, value.ty.bytes().next_multiple_of(16));
        let start = if SHARED_BYTES + start + bytes > OUTPUT_BYTES { 0 } else { start };
        self.module.output_taken = start + bytes;
        let address = self.offset("%out", SHARED_BYTES + start);
        self.line(format_args!("store {value}, {address}, align 16"));
    }

    pub fn memory(&mut self, ty: Type) {
        let volatile = if self.chance(10) { "volatile " } else { "" };
        match self.below(20) {
            _ if !ty.fills_bytes() || ty.bytes() > 256 => self.through_slot(ty, volatile),
            0 => self.through_slot(ty, volatile),
            1..3 => self.block_operation(),
            3..6 if ty.lanes.is_some() && ty.width().is_power_of_two() => self.masked(ty),
            3..6 if ty.lanes.is_none() && matches!(ty.width(), 8 | 16 | 32 | 64 | 128) && !ty.is_float() => {
                self.atomic(ty)
            }
            6..9 => {
                let (address, align) = self.address("%out", 1);
                let old = self.inst(ty, format_args!("load {ty}, {address}, align {align}"));
                let opcode =
                    self.pick(if ty.is_float() { &["fadd", "fmul"][..] } else { &["add", "sub", "and", "or", "xor"] });
                let operand = self.operand(ty);
                let new = self.binary(opcode, &old, &operand);
                let new = self.canonical(&new);
                self.line(format_args!("store {new}, {address}, align {align}"));
            }
            9..15 => {
                let value = self.operand(ty);
                let (value, (address, align)) = (self.canonical(&value), self.address("%out", 1));
                self.line(format_args!("store {volatile}{value}, {address}, align {align}"));
            }
            _ => {
                let base = self.pick(&["%in", "%out", "%out"]);
                let (address, align) = self.address(base, 1);
                let value = self.inst(ty, format_args!("load {volatile}{ty}, {address}, align {align}"));
                self.offer(value);
            }
        }
    }

    /// Copies between elements of arrays, as a loop with this small `index` would.
    pub fn strided(&mut self, index: &Value) {
        let (ty, extension) = (Type::int(self.pick(&[8, 16, 32, 64])), self.pick(&["zext", "sext"]));
        let index = self.cast(extension, index, Type::int(64));
        let [from, to] = [self.pick(&["%in", "%out"]), "%out"].map(|base| {
            let (stride, base) = (self.pick(&[1, 2, 4, 8, 12, 24]), self.address(base, 1).0);
            self.inst(Type::PTR, format_args!("getelementptr inbounds [{stride} x i8], {base}, {index}"))
        });
        let value = self.inst(ty, format_args!("load {ty}, {from}, align 1"));
        self.line(format_args!("store {value}, {to}, align 1"));
        self.offer(value);
    }

    fn through_slot(&mut self, ty: Type, volatile: &str) {
        let slot = if self.chance(15) { self.dynamic_slot(ty) } else { self.slot(ty) };
        let value = self.operand(ty);
        self.line(format_args!("store {volatile}{value}, {slot}"));
        let value = self.inst(ty, format_args!("load {volatile}{ty}, {slot}"));
        self.offer(value);
    }

    fn dynamic_slot(&mut self, ty: Type) -> Value {
        let count = self.variable(Type::int(32));
        let count = self.limited(&count, 8);
        let count = self.binary("add", &count, &int(count.ty, 1));
        self.inst(Type::PTR, format_args!("alloca {ty}, {count}"))
    }

    fn block_operation(&mut self) {
        let (name, limit) = (self.pick(&["memcpy", "memmove", "memset"]), self.pick(&[20, 70, 200]));
        let size = if self.chance(20) { self.variable(Type::int(64)) } else { int(Type::int(64), 0) };
        let (size, to, is_volatile) = (self.limited(&size, limit), self.address("%out", 1).0, self.chance(10));
        let (from, types) = match name {
            "memset" => (self.operand(Type::int(8)), &[Type::PTR, size.ty][..]),
            "memcpy" => (self.address("%in", 1).0, &[Type::PTR, Type::PTR, size.ty][..]),
            _ => (self.address("%out", 1).0, &[Type::PTR, Type::PTR, size.ty][..]),
        };
        let call = self.call_text("void", name, types, &[&to, &from, &size, &int(Type::int(1), is_volatile.into())]);
        self.line(call);
    }

    fn masked(&mut self, ty: Type) {
        let (value, mask, base) = (self.operand(ty), self.condition(ty), self.address("%out", 1).0);
        let name = self.pick(&["load", "store", "gather", "scatter", "expandload", "compressstore"]);
        let address = if matches!(name, "gather" | "scatter") {
            let indices = self.variable(ty.with_width(32));
            let indices = self.limited(&indices, 8);
            self.inst(ty.with_lane(Lane::Pointer), format_args!("getelementptr {}, {base}, {indices}", ty.element()))
        } else {
            base
        };
        let types = &[ty, address.ty][..if matches!(name, "expandload" | "compressstore") { 1 } else { 2 }];
        if matches!(name, "load" | "gather" | "expandload") {
            let loaded = self.overloaded(ty, &format!("masked.{name}"), types, &[&address, &mask, &value]);
            return self.offer(loaded);
        }
        let value = self.canonical(&value);
        let call = self.call_text("void", &format!("masked.{name}"), types, &[&value, &address, &mask]);
        self.line(call);
    }

    fn atomic(&mut self, ty: Type) {
        let (address, value, align) = (self.address("%out", ty.bytes()).0, self.operand(ty), ty.bytes());
        let order = self.pick(&["monotonic", "acquire", "release", "acq_rel", "seq_cst"]);
        let plain_order = self.pick(&["unordered", "monotonic", "seq_cst"]);
        let old = match self.below(6) {
            0 => return self.line(format_args!("store atomic {value}, {address} {plain_order}, align {align}")),
            1 => self.inst(ty, format_args!("load atomic {ty}, {address} {plain_order}, align {align}")),
            2 => {
                let expected = if self.chance(50) { int(ty, 0) } else { self.variable(ty) };
                let pair = self.register(format_args!("cmpxchg {address}, {expected}, {value} {order} monotonic"));
                let succeeded = self.inst(Type::int(1), format_args!("extractvalue {{ {ty}, i1 }} {pair}, 1"));
                self.offer(succeeded);
                self.inst(ty, format_args!("extractvalue {{ {ty}, i1 }} {pair}, 0"))
            }
            _ => {
                let update = self.pick(&UPDATES);
                self.inst(ty, format_args!("atomicrmw {update} {address}, {value} {order}"))
            }
        };
        if self.chance(70) {
            self.offer(old);
        }
    }
}
