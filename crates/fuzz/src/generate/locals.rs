//! Locals as an unoptimised front end leaves them: loaded, stored and copied in overlapping parts, across branches.

use super::body::{Body, Value};
use super::constants::int;
use super::types::Type;

const MOST_LOCALS: u32 = 3;
const LOCAL_BYTES: u32 = 96;

impl Body<'_, '_> {
    /// One of the function's locals. Each is set where the function starts.
    fn local(&mut self) -> Value {
        let index = self.below(MOST_LOCALS) as usize;
        if let Some(local) = self.locals.get(index) {
            return local.clone();
        }
        let (local, size) =
            (self.slot(format_args!("[{LOCAL_BYTES} x i8], align 16")), int(Type::int(64), LOCAL_BYTES.into()));
        let source = if self.chance(60) {
            Value { ty: Type::PTR, name: "%in".into() }
        } else {
            int(Type::int(8), self.pick(&[0, 0, 0x3c]))
        };
        let call = self.block_call(&local, &source, &size);
        self.line_at_entry(&call);
        self.locals.push(local.clone());
        local
    }

    fn block_call(&mut self, to: &Value, from: &Value, size: &Value) -> String {
        let arguments = [to, from, size, &int(Type::int(1), 0)];
        match from.ty {
            Type::PTR => self.call_text("void", "memmove", &[Type::PTR, Type::PTR, size.ty], &arguments),
            _ => self.call_text("void", "memset", &[Type::PTR, size.ty], &arguments),
        }
    }

    /// The address of `bytes` bytes in a local. Now and then it is one of two, or has passed through another local.
    fn place_in_local(&mut self, bytes: u32) -> Value {
        let (local, step) = (self.local(), self.pick(&[1, 4, 4, 8, 8, 16]));
        let offset = (self.below(4) * step).min(LOCAL_BYTES - bytes);
        let address = self.inst(Type::PTR, format_args!("getelementptr inbounds i8, {local}, i64 {offset}"));
        match self.below(25) {
            0 => {
                let (other, condition) = (self.local(), self.condition(Type::int(1)));
                self.select(&condition, &address, &other)
            }
            1..4 => {
                let holder = self.slot(Type::PTR);
                self.line(format_args!("store {address}, {holder}"));
                self.inst(Type::PTR, format_args!("load ptr, {holder}"))
            }
            _ => address,
        }
    }

    pub fn use_locals(&mut self, ty: Type) {
        for _ in 0..1 + self.below(4) {
            let ty = Some(ty).filter(|ty| ty.fills_bytes() && ty.bytes() <= 64 && self.chance(50));
            let ty = ty.unwrap_or_else(|| Type::int(self.pick(&[8, 16, 32, 64])));
            match self.below(10) {
                0..4 => {
                    let value = self.operand(ty);
                    let (value, address) = (self.canonical(&value), self.place_in_local(ty.bytes()));
                    self.line(format_args!("store {value}, {address}, align 1"));
                }
                4..8 => {
                    let address = self.place_in_local(ty.bytes());
                    let value = self.inst(ty, format_args!("load {ty}, {address}, align 1"));
                    self.offer(value);
                }
                _ => self.copy_locals(),
            }
        }
    }

    fn copy_locals(&mut self) {
        let bytes = self.pick(&[3, 8, 12, 16, 24, 40, 64, LOCAL_BYTES]);
        let (local, shared) = (self.place_in_local(bytes), Value { ty: Type::PTR, name: "%out".into() });
        let (to, from) = match self.below(6) {
            0 => (local, int(Type::int(8), self.pick(&[0, 0x41]))),
            1 => (local, shared),
            2 | 3 => (shared, local),
            _ => (local, self.place_in_local(bytes)),
        };
        let call = self.block_call(&to, &from, &int(Type::int(64), bytes.into()));
        self.line(call);
    }
}
