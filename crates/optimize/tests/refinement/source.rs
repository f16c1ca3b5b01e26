//! Random functions in the manner of an unoptimised front end: every variable is a local, and pointers may alias.

use std::fmt::Write;

use fastrand::Rng;

const VARIABLES: u32 = 3;
const CALLEES: u64 = 3;
/// The size of each array, and how much lies behind each pointer.
const BYTES: u32 = 32;

#[derive(Clone, Copy, PartialEq)]
pub enum Calls {
    None,
    Kept,
    /// Each callee's body stands in the place of its call, as the inliner should put it.
    Expanded,
}

/// A module whose function `f` means the same for either way of calling.
pub fn module(seed: u64, calls: Calls) -> String {
    let mut text = String::from("@g = global [32 x i8] zeroinitializer\ndeclare i32 @outside(i32, ptr)\n");
    for level in 0..=CALLEES {
        let mut writer = Writer { seed, calls, slots: String::new(), code: String::new(), names: 0 };
        writer.body(level, ["%p", "%q", "%x"].map(String::from), None);
        let (name, linkage) = if level == 0 { ("f".into(), "") } else { (format!("callee{level}"), "internal") };
        let Writer { slots, code, .. } = writer;
        _ = writeln!(text, "define {linkage} i32 @{name}(ptr %p, ptr %q, i32 %x) alwaysinline {{\n{slots}{code}}}");
    }
    text
}

struct Writer {
    seed: u64,
    calls: Calls,
    slots: String,
    code: String,
    names: u32,
}

impl Writer {
    fn name(&mut self) -> String {
        self.names += 1;
        format!("n{}", self.names)
    }

    /// With `exit`, a return stores to that local and jumps to that label.
    fn body(&mut self, level: u64, [p, q, x]: [String; 3], exit: Option<(String, String)>) {
        let (rng, prefix) = (Rng::with_seed(self.seed << 8 | level), self.name());
        let mut body = Body { out: self, rng, level, prefix, exit, depth: 0, counters: Vec::new() };
        for (local, ty) in [("a0", "[32 x i8]"), ("a1", "[32 x i8]"), ("r0", "ptr"), ("r1", "ptr")] {
            body.declare(local, ty);
        }
        (0..VARIABLES).for_each(|index| body.declare(&format!("v{index}"), "i32"));
        let prefix = body.prefix.clone();
        body.line(format!("call void @llvm.memset.p0.i64(ptr %{prefix}.a0, i8 0, i64 {BYTES}, i1 false)"));
        body.line(format!("call void @llvm.memmove.p0.p0.i64(ptr %{prefix}.a1, ptr {q}, i64 {BYTES}, i1 false)"));
        body.line(format!("store ptr {p}, ptr %{prefix}.r0\nstore ptr {q}, ptr %{prefix}.r1"));
        body.line(format!(
            "store i32 {x}, ptr %{prefix}.v0\nstore i32 1, ptr %{prefix}.v1\nstore i32 0, ptr %{prefix}.v2"
        ));
        body.statements(if level == 0 { 8 } else { 4 });
        body.leave();
    }
}

struct Body<'a> {
    out: &'a mut Writer,
    rng: Rng,
    level: u64,
    prefix: String,
    exit: Option<(String, String)>,
    depth: u32,
    /// The locals that count the loops around this code.
    counters: Vec<String>,
}

impl Body<'_> {
    fn line(&mut self, text: String) {
        _ = writeln!(self.out.code, "{text}");
    }

    fn value(&mut self, text: String) -> String {
        let name = format!("%{}", self.out.name());
        self.line(format!("{name} = {text}"));
        name
    }

    fn declare(&mut self, local: &str, ty: &str) {
        _ = writeln!(self.out.slots, "%{}.{local} = alloca {ty}", self.prefix);
        self.line(format!("call void @llvm.lifetime.start.p0(ptr %{}.{local})", self.prefix));
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn variable(&mut self) -> String {
        format!("%{}.v{}", self.prefix, self.rng.u32(..VARIABLES))
    }

    fn pointer_variable(&mut self) -> String {
        format!("%{}.r{}", self.prefix, self.rng.u32(..2))
    }

    fn object(&mut self) -> String {
        match self.rng.u32(..8) {
            0 => "@g".into(),
            1..4 => {
                let holder = self.pointer_variable();
                self.value(format!("load ptr, ptr {holder}"))
            }
            _ => format!("%{}.a{}", self.prefix, self.rng.u32(..2)),
        }
    }

    fn place(&mut self, bytes: u32) -> String {
        let object = self.object();
        if let Some(counter) = self.counters.last().cloned().filter(|_| bytes <= 8 && self.rng.u32(..3) == 0) {
            let index = self.value(format!("load i32, ptr {counter}"));
            let index = self.value(format!("sext i32 {index} to i64"));
            return self.value(format!("getelementptr i32, ptr {object}, i64 {index}"));
        }
        let offset = self.pick(&[0, 0, 0, 2, 4, 4, 8, 16]).min(BYTES - bytes);
        self.value(format!("getelementptr i8, ptr {object}, i64 {offset}"))
    }

    fn expression(&mut self) -> String {
        match self.rng.u32(..12) {
            0..3 => self.pick(&["0", "1", "2", "3", "-1"]).into(),
            3..7 => {
                let variable = self.variable();
                self.value(format!("load i32, ptr {variable}"))
            }
            7..10 => {
                let (bits, cast) =
                    self.pick(&[(8, "zext"), (16, "sext"), (32, "bitcast"), (32, "bitcast"), (64, "trunc")]);
                let place = self.place(bits / 8);
                let loaded = self.value(format!("load i{bits}, ptr {place}, align 1"));
                self.value(format!("{cast} i{bits} {loaded} to i32"))
            }
            _ => {
                let (opcode, lhs, rhs) =
                    (self.pick(&["add", "sub", "and", "xor", "mul"]), self.expression(), self.expression());
                self.value(format!("{opcode} i32 {lhs}, {rhs}"))
            }
        }
    }

    fn condition(&mut self) -> String {
        let predicate = self.pick(&["eq", "ne", "eq", "ne", "ult", "ule", "ugt", "slt", "sge", "sgt"]);
        let (lhs, rhs) = (self.expression(), self.expression());
        self.value(format!("icmp {predicate} i32 {lhs}, {rhs}"))
    }

    fn statements(&mut self, most: u32) {
        self.depth += 1;
        (0..self.rng.u32(1..=most)).for_each(|_| self.statement());
        self.depth -= 1;
    }

    fn statement(&mut self) {
        match self.rng.u32(..if self.depth < 4 { 24 } else { 14 }) {
            0..6 => {
                let (value, variable) = (self.expression(), self.variable());
                self.line(format!("store i32 {value}, ptr {variable}"));
            }
            6..10 => {
                let (value, (bits, cast)) =
                    (self.expression(), self.pick(&[(8, "trunc"), (32, "bitcast"), (32, "bitcast"), (64, "sext")]));
                let (value, place) = (self.value(format!("{cast} i32 {value} to i{bits}")), self.place(bits / 8));
                self.line(format!("store i{bits} {value}, ptr {place}, align 1"));
            }
            10 | 11 => {
                let bytes = self.pick(&[4, 12, 16, BYTES]);
                let (to, from) = (self.place(bytes), self.place(bytes));
                self.line(format!("call void @llvm.memmove.p0.p0.i64(ptr {to}, ptr {from}, i64 {bytes}, i1 false)"));
            }
            12 => {
                let (object, holder) = (self.object(), self.pointer_variable());
                self.line(format!("store ptr {object}, ptr {holder}"));
            }
            13 => self.call_outside(),
            14..18 => self.branch(),
            18 => self.switch(),
            19..22 => self.repeat(),
            _ => self.call(),
        }
    }

    /// Only the locals of `f` have the same addresses however callees are inlined.
    fn call_outside(&mut self) {
        let pointer = if self.level == 0 && self.rng.u32(..3) == 0 { self.object() } else { "null".into() };
        let (argument, variable) = (self.expression(), self.variable());
        let result = self.value(format!("call i32 @outside(i32 {argument}, ptr {pointer})"));
        self.line(format!("store i32 {result}, ptr {variable}"));
    }

    fn call(&mut self) {
        if self.level == CALLEES || self.out.calls == Calls::None {
            return;
        }
        let (level, variable) = (self.rng.u64(self.level + 1..=CALLEES), self.variable());
        let [p, q, x] = [self.object(), self.object(), self.expression()];
        if self.out.calls == Calls::Kept {
            let result = self.value(format!("call i32 @callee{level}(ptr {p}, ptr {q}, i32 {x})"));
            return self.line(format!("store i32 {result}, ptr {variable}"));
        }
        let end = self.out.name();
        self.out.body(level, [p, q, x], Some((variable, end.clone())));
        self.line(format!("{end}:"));
    }

    fn leave(&mut self) {
        let result = self.expression();
        ["a0", "a1"]
            .iter()
            .for_each(|local| self.line(format!("call void @llvm.lifetime.end.p0(ptr %{}.{local})", self.prefix)));
        match self.exit.clone() {
            Some((variable, end)) => self.line(format!("store i32 {result}, ptr {variable}\nbr label %{end}")),
            None => self.line(format!("ret i32 {result}")),
        }
    }

    fn arm(&mut self, label: &str, end: &str) {
        self.line(format!("{label}:"));
        if self.rng.u32(..5) > 0 {
            self.statements(2);
        }
        if self.rng.u32(..10) == 0 { self.leave() } else { self.line(format!("br label %{end}")) }
    }

    fn branch(&mut self) {
        let (condition, [first, second, end]) = (self.condition(), [(); 3].map(|()| self.out.name()));
        self.line(format!("br i1 {condition}, label %{first}, label %{second}"));
        [first, second].iter().for_each(|label| self.arm(label, &end));
        self.line(format!("{end}:"));
    }

    fn switch(&mut self) {
        let (value, [first, second, end]) = (self.expression(), [(); 3].map(|()| self.out.name()));
        let shared = self.pick(&[&first, &second, &end]);
        self.line(format!(
            "switch i32 {value}, label %{end} [i32 0, label %{first} i32 1, label %{second} i32 3, label %{shared}]"
        ));
        [first, second].iter().for_each(|label| self.arm(label, &end));
        self.line(format!("{end}:"));
    }

    /// Writes through a pointer that the last trip left, and that is undefined in the first.
    fn take_previous(&mut self, index: &str) {
        let (holder, first, next) = (self.out.name(), self.object(), self.object());
        _ = writeln!(self.out.slots, "%{holder} = alloca ptr");
        let is_first = self.value(format!("icmp eq i32 {index}, 0"));
        let previous = self.value(format!("load ptr, ptr %{holder}"));
        let chosen = self.value(format!("select i1 {is_first}, ptr {first}, ptr {previous}"));
        self.line(format!("store i8 1, ptr {next}\nstore i8 2, ptr {chosen}"));
        let (seen, variable) = (self.value(format!("load i8, ptr {next}")), self.variable());
        let seen = self.value(format!("zext i8 {seen} to i32"));
        let left = self.value(format!("getelementptr i8, ptr {next}, i32 {index}"));
        self.line(format!("store i32 {seen}, ptr {variable}\nstore ptr {left}, ptr %{holder}"));
    }

    /// A `for` loop of at most seven trips, perhaps with a `break` or a `continue`.
    fn repeat(&mut self) {
        let (limit, [counter, test, body, rest, step, end]) = (self.expression(), [(); 6].map(|()| self.out.name()));
        let limit = self.value(format!("and i32 {limit}, 7"));
        _ = writeln!(self.out.slots, "%{counter} = alloca i32");
        self.line(format!("store i32 0, ptr %{counter}\nbr label %{test}\n{test}:"));
        let index = self.value(format!("load i32, ptr %{counter}"));
        let goes_on = self.value(format!("icmp slt i32 {index}, {limit}"));
        self.line(format!("br i1 {goes_on}, label %{body}, label %{end}\n{body}:"));
        if self.rng.u32(..3) == 0 {
            self.take_previous(&index);
        }
        self.counters.push(format!("%{counter}"));
        self.statements(3);
        if self.rng.u32(..3) == 0 {
            let (condition, skip) = (self.condition(), self.pick(&[&step, &end]));
            self.line(format!("br i1 {condition}, label %{skip}, label %{rest}\n{rest}:"));
            self.statements(1);
        }
        self.counters.pop();
        self.line(format!("br label %{step}\n{step}:"));
        let next = self.value(format!("add nsw i32 {index}, 1"));
        self.line(format!("store i32 {next}, ptr %{counter}\nbr label %{test}\n{end}:"));
    }
}
