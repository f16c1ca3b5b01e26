//! Generates C programs that can keep a record of their own variables.
//!
//! Every variable and field has a name of its own, `v` and a number, and nothing recurses. Time is counted in calls of
//! `tick`, which the compiler cannot see into. With `RECORD` defined, each assignment prints the time and the value.

use std::collections::HashMap;
use std::fmt::Write;

use fastrand::Rng;

const PRELUDE: &str = r#"long tick(long); void fill(long *); extern long now;
#ifdef RECORD
int printf(const char *, ...);
#define NOTE(name, value) printf("%ld " #name " %ld\n", now, (long)(value))
#else
#define NOTE(name, value) (void)0
#endif
typedef unsigned long U;
"#;

/// It is compiled without debug information.
pub const RUNTIME: &str = "long now;
long tick(long seed) { now++; return (long)((unsigned long)seed * 0x9e3779b97f4a7c15 + now) >> (now * 7 % 60); }
void fill(long *place) { *place = *place / 3 + 1000; }
";

const TYPES: [&str; 10] =
    ["int", "int", "long", "long", "unsigned", "short", "unsigned char", "_Bool", "double", "__int128"];
const FUNCTIONS: usize = 4;

pub struct Program {
    pub source: String,
    /// By name, the last line on which a variable may still have no value.
    pub declared_on: HashMap<String, usize>,
}

#[derive(Clone)]
struct Variable {
    name: String,
    /// How the source names it.
    path: String,
    ty: &'static str,
    is_counter: bool,
}

struct Generator {
    rng: Rng,
    program: Program,
    visible: Vec<Variable>,
    /// The types of each function's parameters.
    functions: Vec<Vec<&'static str>>,
    calls_left: usize,
}

pub fn program(seed: u64) -> Program {
    let program = Program { source: PRELUDE.into(), declared_on: HashMap::new() };
    let mut generator =
        Generator { rng: Rng::with_seed(seed), program, visible: vec![], functions: vec![], calls_left: 0 };
    (0..FUNCTIONS).for_each(|_| generator.function());
    generator.visible.clear();
    let call = generator.call(FUNCTIONS - 1, |generator, ty| converted(ty, &format!("tick({})", generator.rng.u8(..))));
    generator.line(&format!("int main(void) {{\ntick({call});\nreturn 0;\n}}"));
    generator.program
}

fn converted(ty: &str, value: &str) -> String {
    match ty {
        "double" => format!("(double)(short)({value})"),
        "__int128" => format!("(__int128)(long)({value})"),
        _ => format!("({ty})({value})"),
    }
}

impl Generator {
    fn line(&mut self, text: &str) {
        writeln!(self.program.source, "{text}").unwrap();
    }

    /// Its declaration has to be the next line.
    fn new_variable(&mut self, ty: &'static str, prefix: &str) -> Variable {
        let name = format!("v{}", self.program.declared_on.len());
        self.program.declared_on.insert(name.clone(), self.program.source.lines().count() + 1);
        Variable { path: format!("{prefix}{name}"), name, ty, is_counter: false }
    }

    fn any_type(&mut self) -> &'static str {
        TYPES[self.rng.usize(..TYPES.len())]
    }

    fn function(&mut self) {
        let types: Vec<_> = (0..[1, 2, 3, 8][self.rng.usize(..4)]).map(|_| self.any_type()).collect();
        self.visible = types.iter().map(|ty| self.new_variable(ty, "")).collect();
        let parameters: Vec<_> = self.visible.iter().map(|it| format!("{} {}", it.ty, it.name)).collect();
        let traits = ["static", "static inline __attribute__((always_inline))", "__attribute__((noinline))"];
        let (traits, notes) = (traits[self.rng.usize(..4).min(2)], notes(&self.visible));
        self.line(&format!("{traits} long f{}({}) {{ {notes}", self.functions.len(), parameters.join(", ")));
        self.calls_left = 2;
        self.statements(0);
        let result = match self.functions.len().checked_sub(1) {
            Some(last) if self.calls_left == 2 => self.call(last, |generator, ty| converted(ty, &generator.value(1))),
            _ => self.value(2),
        };
        self.line(&format!("return {result};\n}}"));
        self.functions.push(types);
    }

    fn call(&mut self, callee: usize, mut argument: impl FnMut(&mut Generator, &str) -> String) -> String {
        let arguments: Vec<_> = self.functions[callee].clone().into_iter().map(|ty| argument(self, ty)).collect();
        format!("f{callee}({})", arguments.join(", "))
    }

    /// An expression with no effect, whose value is defined.
    fn value(&mut self, depth: u32) -> String {
        if depth == 0 || self.rng.u32(..4) == 0 {
            return match self.rng.choice(&self.visible).filter(|_| self.rng.u32(..6) != 0) {
                Some(variable) => format!("(U)(long){}", variable.path),
                None => format!("(U){}", self.rng.i32(-40..300)),
            };
        }
        let (lhs, rhs, small) = (self.value(depth - 1), self.value(depth - 1), self.rng.u32(1..12));
        match self.rng.u32(..12) {
            0 => format!("({lhs} >> {small})"),
            1 => format!("(U)((int){lhs} >> {small})"),
            2 => format!("(U)((int){lhs} {} {})", ["/", "%"][small as usize % 2], small + 1),
            3 => format!("(U)((int){lhs} < (int){rhs})"),
            4 => format!("({lhs} + {small})"),
            choice => format!("({lhs} {} {rhs})", ["+", "-", "*", "^", "&", "|", "+"][choice as usize - 5]),
        }
    }

    /// What a variable is set to.
    fn source(&mut self, ty: &str) -> String {
        let value = match self.rng.u32(..8) {
            0..2 => format!("tick({})", self.value(1)),
            2 if self.calls_left > 0 && !self.functions.is_empty() => {
                self.calls_left -= 1;
                let callee = self.functions.len() - 1 - self.rng.usize(..self.functions.len().min(2));
                self.call(callee, |generator, ty| converted(ty, &generator.value(1)))
            }
            _ => self.value(2),
        };
        converted(ty, &value)
    }

    fn statements(&mut self, depth: u32) {
        for _ in 0..self.rng.u32(if depth == 0 { 5..9 } else { 1..4 }) {
            match self.rng.u32(..if depth < 2 { 14 } else { 11 }) {
                0..3 => self.declare(),
                3 => self.declare_pair(),
                4..8 => self.assign(),
                8..11 => {
                    let value = self.value(2);
                    self.line(&format!("tick({value});"));
                }
                11..13 => self.branch(depth),
                _ => self.repeat(depth),
            }
        }
    }

    fn block(&mut self, depth: u32) {
        let outer = self.visible.len();
        self.statements(depth + 1);
        self.visible.truncate(outer);
    }

    fn declare(&mut self) {
        let ty = self.any_type();
        let (value, variable) = (self.source(ty), self.new_variable(ty, ""));
        self.line(&format!("{ty} {} = {value}; {}", variable.name, notes(std::slice::from_ref(&variable))));
        self.visible.push(variable);
    }

    fn declare_pair(&mut self) {
        let name = format!("s{}", self.program.declared_on.len());
        let fields = ["int", "long"].map(|ty| self.new_variable(ty, &format!("{name}.")));
        let ([first, second], values) = (&fields, [self.value(1), self.value(1)].join(", "));
        let declaration = format!("struct {{ int {}; long {}; }} {name} = {{ {values} }};", first.name, second.name);
        self.line(&format!("{declaration} {}", notes(&fields)));
        self.visible.extend(fields);
    }

    fn assign(&mut self) {
        let Some(variable) = self.rng.choice(&self.visible).filter(|variable| !variable.is_counter).cloned() else {
            return;
        };
        let statement = match variable.ty == "long" && self.rng.u32(..3) == 0 {
            true => format!("fill(&{})", variable.path),
            false => format!("{} = {}", variable.path, self.source(variable.ty)),
        };
        self.line(&format!("{statement}; {}", notes(&[variable])));
    }

    fn branch(&mut self, depth: u32) {
        let condition = self.value(1);
        self.line(&format!("if ({condition} & 2) {{"));
        self.block(depth);
        if self.rng.bool() {
            self.line("} else {");
            self.block(depth);
        }
        self.line("}");
    }

    fn repeat(&mut self, depth: u32) {
        let limit = if self.rng.bool() { "2".into() } else { format!("(int)({} & 3)", self.value(0)) };
        let counter = Variable { is_counter: true, ..self.new_variable("int", "") };
        let name = &counter.name;
        self.line(&format!("for (int {name} = 0; NOTE({name}, {name}), {name} < {limit}; {name}++) {{"));
        self.visible.push(counter);
        let calls_left = std::mem::take(&mut self.calls_left);
        self.block(depth);
        self.calls_left = calls_left;
        self.visible.pop();
        self.line("}");
    }
}

fn notes(variables: &[Variable]) -> String {
    variables
        .iter()
        .map(|variable| format!("NOTE({}, {});", variable.name, variable.path))
        .collect::<Vec<_>>()
        .join(" ")
}
