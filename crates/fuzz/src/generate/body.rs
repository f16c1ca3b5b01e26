//! The function that is being written, and the values in scope.

use std::collections::BTreeSet;
use std::fmt::{self, Display, Write};

use fastrand::Rng;

use super::types::{Type, pick};
use crate::configuration::Configuration;

#[derive(Clone)]
pub struct Value {
    pub ty: Type,
    /// A register or a constant.
    pub name: String,
}

impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.name)
    }
}

/// One case: its function, and those that it calls.
pub struct Module<'c> {
    rng: Rng,
    name: String,
    pub configuration: Configuration<'c>,
    palette: Vec<Type>,
    pub declarations: BTreeSet<String>,
    pub definitions: String,
    names_taken: u32,
    /// The number of the next node of metadata.
    next_node: u64,
    /// How much of the output buffer holds results.
    pub output_taken: u32,
}

impl<'c> Module<'c> {
    pub fn new(rng: Rng, name: String, configuration: Configuration<'c>, palette: Vec<Type>, next_node: u64) -> Self {
        let (declarations, definitions) = Default::default();
        Module {
            rng,
            name,
            configuration,
            palette,
            declarations,
            definitions,
            next_node,
            names_taken: 0,
            output_taken: 0,
        }
    }

    pub fn text(&self) -> String {
        self.declarations.iter().chain([&self.definitions]).map(String::as_str).collect()
    }
}

pub struct Body<'a, 'c> {
    pub module: &'a mut Module<'c>,
    /// The node that describes the function, if there is debug information.
    subprogram: Option<u64>,
    /// The label of the current block.
    pub block: String,
    /// How many branches, loops and calls this code is within.
    pub depth: u32,
    pub locals: Vec<Value>,
    slots: String,
    code: String,
    /// Each with whether something has read it.
    in_scope: Vec<(Value, bool)>,
}

impl<'a, 'c> Body<'a, 'c> {
    pub fn new(module: &'a mut Module<'c>) -> Self {
        module.next_node += 1;
        Body {
            subprogram: module.configuration.shared.has_debug_info.then_some(module.next_node),
            module,
            block: "entry".into(),
            depth: 0,
            locals: Vec::new(),
            slots: String::new(),
            code: String::new(),
            in_scope: Vec::new(),
        }
    }

    /// Defines the function. `parameters` follow the two buffers, each after a comma.
    pub fn finish(self, result: &str, name: &str, parameters: &str, last: &str) {
        let Body { slots, code, module, subprogram, .. } = self;
        let mut attributes = module.configuration.function_attributes();
        if let Some(node) = subprogram {
            attributes += &format!(" !dbg !{node}");
            module.definitions += &format!(
                "!{node} = distinct !DISubprogram(name: \"{name}\", file: !1, type: !2, unit: !0, \
                 spFlags: DISPFlagDefinition)\n"
            );
        }
        module.definitions += &format!(
            "define {result} @{name}(ptr %in, ptr %out{parameters}) {attributes} {{\nentry:\n{slots}{code}  {last}\n}}\n"
        );
    }

    pub fn rng(&mut self) -> &mut Rng {
        &mut self.module.rng
    }

    pub fn chance(&mut self, percent: u32) -> bool {
        self.rng().u32(..100) < percent
    }

    pub fn below(&mut self, limit: u32) -> u32 {
        self.rng().u32(..limit)
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        pick(self.rng(), choices)
    }

    pub fn new_name(&mut self, prefix: &str) -> String {
        self.module.names_taken += 1;
        format!("{prefix}{}", self.module.names_taken)
    }

    pub fn new_global_name(&mut self) -> String {
        self.new_name(&format!("{}.", self.module.name))
    }

    pub fn line(&mut self, text: impl Display) {
        let line = self.module.names_taken;
        let location = self.subprogram.map(|node| format!(", !dbg !DILocation(line: {line}, scope: !{node})"));
        let _ = writeln!(self.code, "  {text}{}", location.unwrap_or_default());
    }

    pub fn start_block(&mut self, label: &str) {
        let _ = writeln!(self.code, "{label}:");
        self.block = label.into();
    }

    /// Writes an instruction of any type, and gives its register.
    pub fn register(&mut self, text: impl Display) -> String {
        let name = self.new_name("%v");
        self.line(format_args!("{name} = {text}"));
        name
    }

    pub fn inst(&mut self, ty: Type, text: impl Display) -> Value {
        Value { ty, name: self.register(text) }
    }

    pub fn slot(&mut self, ty: impl Display) -> Value {
        let name = self.new_name("%slot");
        let _ = writeln!(self.slots, "  {name} = alloca {ty}");
        Value { ty: Type::PTR, name }
    }

    pub fn line_at_entry(&mut self, text: &str) {
        let _ = writeln!(self.slots, "  {text}");
    }

    pub fn binary(&mut self, opcode: &str, lhs: &Value, rhs: &Value) -> Value {
        self.inst(lhs.ty, format_args!("{opcode} {lhs}, {}", rhs.name))
    }

    /// `test` is the opcode and the predicate.
    pub fn compare(&mut self, test: &str, lhs: &Value, rhs: &Value) -> Value {
        self.inst(lhs.ty.with_width(1), format_args!("{test} {lhs}, {}", rhs.name))
    }

    pub fn cast(&mut self, opcode: &str, value: &Value, ty: Type) -> Value {
        if value.ty == ty { value.clone() } else { self.inst(ty, format_args!("{opcode} {value} to {ty}")) }
    }

    pub fn select(&mut self, condition: &Value, if_true: &Value, if_false: &Value) -> Value {
        self.inst(if_true.ty, format_args!("select {condition}, {if_true}, {if_false}"))
    }

    /// Declares an intrinsic, which is overloaded on `types`, and gives the text of a call.
    pub fn call_text(&mut self, result: impl Display, name: &str, types: &[Type], arguments: &[&Value]) -> String {
        let suffix: String = types.iter().map(|ty| format!(".{}", ty.suffix())).collect();
        let parameters = list(arguments.iter().map(|argument| argument.ty));
        self.module.declarations.insert(format!("declare {result} @llvm.{name}{suffix}({parameters})\n"));
        format!("call {result} @llvm.{name}{suffix}({})", list(arguments))
    }

    /// Calls an intrinsic whose one type is that of its first argument.
    pub fn intrinsic(&mut self, name: &str, arguments: &[&Value]) -> Value {
        let ty = arguments[0].ty;
        self.overloaded(ty, name, &[ty], arguments)
    }

    pub fn overloaded(&mut self, ty: Type, name: &str, types: &[Type], arguments: &[&Value]) -> Value {
        let call = self.call_text(ty, name, types, arguments);
        self.inst(ty, call)
    }

    pub fn offer(&mut self, value: Value) {
        self.in_scope.push((value, false));
    }

    /// Runs `write`, and stores the values that it offered if nothing read them, and a few others.
    pub fn scope<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.in_scope.len();
        self.depth += 1;
        let result = write(self);
        self.depth -= 1;
        for (value, is_read) in self.in_scope.split_off(outer) {
            if !is_read || self.chance(20) {
                self.observe(&value);
            }
        }
        result
    }

    /// A value in scope that `accepts` its type, most likely a recent one.
    pub fn recent(&mut self, accepts: impl Fn(Type) -> bool) -> Option<Value> {
        let matching: Vec<_> = (0..self.in_scope.len()).rev().filter(|&at| accepts(self.in_scope[at].0.ty)).collect();
        let rank = (self.rng().f32().powi(3) * matching.len() as f32) as usize;
        let (value, is_read) = &mut self.in_scope[*matching.get(rank)?];
        *is_read = true;
        Some(value.clone())
    }

    /// A value that is not a constant.
    pub fn variable(&mut self, ty: Type) -> Value {
        if let Some(value) = self.chance(80).then(|| self.recent(|other| other == ty)).flatten() {
            return value;
        }
        let source = self.chance(50).then(|| self.recent(|other| other.lanes == ty.lanes)).flatten();
        let value = match source {
            Some(source) => self.convert(&source, ty),
            None => self.input(ty),
        };
        self.in_scope.push((value.clone(), true));
        value
    }

    pub fn operand(&mut self, ty: Type) -> Value {
        if self.chance(35) { self.constant(ty) } else { self.variable(ty) }
    }

    /// Two operands, of which the second is more often the constant.
    pub fn operands(&mut self, ty: Type) -> (Value, Value) {
        (if self.chance(8) { self.constant(ty) } else { self.variable(ty) }, self.operand(ty))
    }

    pub fn palette_type(&mut self) -> Type {
        pick(&mut self.module.rng, &self.module.palette)
    }

    /// One of the function's types, or that of the last value.
    pub fn some_type(&mut self) -> Type {
        match self.in_scope.last().map(|(value, _)| value.ty) {
            Some(ty) if self.chance(50) => ty,
            _ => self.palette_type(),
        }
    }

    pub fn steps(&mut self, count: u32) {
        (0..count).for_each(|_| self.step());
    }

    fn step(&mut self) {
        let ty = self.some_type();
        let value = match self.below(100) {
            0..8 if self.depth < 3 => return self.control(ty),
            8..11 if self.depth < 3 => return self.call(),
            11..14 => return self.global_variable(ty),
            14..21 => return self.memory(ty),
            21..28 => return self.use_locals(ty),
            28..37 => self.conversion(ty),
            37..43 => {
                let condition = if self.chance(30) { self.condition(Type::int(1)) } else { self.condition(ty) };
                let (if_true, if_false) = (self.operand(ty), self.operand(ty));
                self.select(&condition, &if_true, &if_false)
            }
            43..47 => self.comparison(ty),
            47..66 if ty.lanes.is_some() => self.rearrangement(ty),
            _ if ty.is_float() => self.float_operation(ty),
            _ => return self.integer_operation(ty),
        };
        self.offer(value);
    }

    fn comparison(&mut self, ty: Type) -> Value {
        if ty.is_float() { self.float_comparison(ty) } else { self.integer_comparison(ty) }
    }

    /// Booleans with the shape of `ty`.
    pub fn condition(&mut self, ty: Type) -> Value {
        let compared = Some(self.some_type()).filter(|other| other.lanes == ty.lanes);
        match compared {
            _ if self.chance(25) => self.variable(ty.with_width(1)),
            Some(compared) => self.comparison(compared),
            None => self.comparison(if ty.width() > 1 { ty } else { ty.with_width(32) }),
        }
    }
}

/// The items, with commas between them.
pub fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
