//! A JIT for a tiny Lisp over 64-bit integers. Each form becomes a module of textual IR, which is compiled into memory.
//!
//! `cargo run --example lisp` runs the program below, and `cargo run --example lisp '(print (* 6 7))'` runs yours.

use std::collections::{BTreeSet, HashMap};
use std::error::Error;
use std::fmt::Write;
use std::iter::Peekable;

use gisel::{Compiler, Options, Symbols};

const PROGRAM: &str = "
    (define (fib n) (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2)))))
    (define (sum-of-fibs n) (if (= n 0) 0 (+ (fib n) (sum-of-fibs (- n 1)))))
    (print (fib 30))
    (print (sum-of-fibs 10))";

type Result<T> = std::result::Result<T, Box<dyn Error>>;

enum Form<'a> {
    Atom(&'a str),
    List(Vec<Form<'a>>),
}

fn parse<'a>(tokens: &mut Peekable<impl Iterator<Item = &'a str>>) -> Result<Form<'a>> {
    match tokens.next().ok_or("a list does not end")? {
        ")" => Err("a list ends that did not begin".into()),
        "(" => {
            let mut items = Vec::new();
            while tokens.next_if_eq(&")").is_none() {
                items.push(parse(tokens)?);
            }
            Ok(Form::List(items))
        }
        atom => Ok(Form::Atom(atom)),
    }
}

/// A name in IR, with each byte escaped so that any name stays a name.
fn global(name: &str) -> String {
    format!("@\"{}\"", name.bytes().map(|byte| format!("\\{byte:02X}")).collect::<String>())
}

/// Writes the IR of one function.
struct Writer<'a> {
    arities: &'a HashMap<&'a str, usize>,
    parameters: &'a [&'a str],
    callees: BTreeSet<&'a str>,
    body: String,
    values: usize,
    block: String,
}

impl<'a> Writer<'a> {
    fn instruction(&mut self, text: &str) -> Result<String> {
        self.values += 1;
        writeln!(self.body, "  %v{} = {text}", self.values)?;
        Ok(format!("%v{}", self.values))
    }

    fn expression(&mut self, form: &Form<'a>) -> Result<String> {
        match form {
            Form::Atom(atom) => match self.parameters.iter().position(|parameter| parameter == atom) {
                Some(index) => Ok(format!("%p{index}")),
                None => Ok(atom.parse::<i64>().map_err(|_| format!("'{atom}' is not defined"))?.to_string()),
            },
            Form::List(items) => match &items[..] {
                [Form::Atom("if"), condition, then, otherwise] => self.choice(condition, [then, otherwise]),
                [Form::Atom(name), arguments @ ..] => {
                    let values =
                        arguments.iter().map(|argument| self.expression(argument)).collect::<Result<Vec<_>>>()?;
                    self.apply(name, &values)
                }
                _ => Err("a list must start with a name".into()),
            },
        }
    }

    fn apply(&mut self, name: &'a str, values: &[String]) -> Result<String> {
        match (name, values) {
            ("+", [a, b]) => self.instruction(&format!("add i64 {a}, {b}")),
            ("-", [a, b]) => self.instruction(&format!("sub i64 {a}, {b}")),
            ("*", [a, b]) => self.instruction(&format!("mul i64 {a}, {b}")),
            ("<" | "=", [a, b]) => {
                let truth =
                    self.instruction(&format!("icmp {} i64 {a}, {b}", if name == "<" { "slt" } else { "eq" }))?;
                self.instruction(&format!("zext i1 {truth} to i64"))
            }
            _ if self.arities.get(name) == Some(&values.len()) => {
                self.callees.insert(name);
                let arguments: Vec<_> = values.iter().map(|value| format!("i64 {value}")).collect();
                self.instruction(&format!("call i64 {}({})", global(name), arguments.join(", ")))
            }
            _ => Err(format!("no function '{name}' takes {} arguments", values.len()).into()),
        }
    }

    fn choice(&mut self, condition: &Form<'a>, arms: [&Form<'a>; 2]) -> Result<String> {
        let condition = self.expression(condition)?;
        let truth = self.instruction(&format!("icmp ne i64 {condition}, 0"))?;
        let (id, mut incoming) = (self.values, Vec::new());
        writeln!(self.body, "  br i1 {truth}, label %arm{id}.0, label %arm{id}.1")?;
        for (nth, arm) in arms.into_iter().enumerate() {
            self.start_block(format!("arm{id}.{nth}"))?;
            let value = self.expression(arm)?;
            incoming.push(format!("[ {value}, %{} ]", self.block));
            writeln!(self.body, "  br label %join{id}")?;
        }
        self.start_block(format!("join{id}"))?;
        self.instruction(&format!("phi i64 {}", incoming.join(", ")))
    }

    fn start_block(&mut self, label: String) -> Result<()> {
        self.block = label;
        Ok(writeln!(self.body, "{}:", self.block)?)
    }
}

/// A module that defines one function, and declares those that it calls.
fn module(name: &str, parameters: &[&str], body: &Form, arities: &HashMap<&str, usize>) -> Result<String> {
    let (callees, block) = (BTreeSet::new(), "entry".into());
    let mut writer = Writer { arities, parameters, callees, body: String::new(), values: 0, block };
    let result = writer.expression(body)?;
    let header = |name, count| {
        let parameters: Vec<_> = (0..count).map(|index| format!("i64 %p{index}")).collect();
        format!("i64 {}({})", global(name), parameters.join(", "))
    };
    let mut ir =
        format!("define {} {{\nentry:\n{}  ret i64 {result}\n}}\n", header(name, parameters.len()), writer.body);
    for callee in writer.callees.into_iter().filter(|&callee| callee != name) {
        writeln!(ir, "declare {}", header(callee, arities[callee]))?;
    }
    Ok(ir)
}

extern "C" fn print(value: i64) -> i64 {
    println!("{value}");
    value
}

fn main() -> Result<()> {
    let source = std::env::args().nth(1).unwrap_or(PROGRAM.into()).replace('(', " ( ").replace(')', " ) ");
    let mut tokens = source.split_whitespace().peekable();
    let (mut compiler, mut symbols) = (Compiler::new(Options::new()), Symbols::new());
    symbols.define("print", print as *const _);
    let (mut arities, mut definitions) = (HashMap::from([("print", 1)]), Vec::new());

    while tokens.peek().is_some() {
        let form = parse(&mut tokens)?;
        if let Form::List(items) = &form
            && let [Form::Atom("define"), Form::List(head), body] = &items[..]
        {
            let names = head.iter().map(|item| if let Form::Atom(name) = item { Some(*name) } else { None });
            let names: Vec<_> = names.collect::<Option<_>>().unwrap_or_default();
            let (&name, parameters) = names.split_first().ok_or("a definition starts with names")?;
            arities.insert(name, parameters.len());
            // SAFETY: the module has no constructors.
            let loaded = unsafe { compiler.load(module(name, parameters, body, &arities)?.as_bytes(), &symbols)? };
            symbols.define(name, loaded.address(name).ok_or("the function is missing")?);
            definitions.push(loaded);
        } else {
            // SAFETY: the module has no constructors, and its function takes nothing and gives an `i64`.
            unsafe {
                let loaded = compiler.load(module("top level", &[], &form, &arities)?.as_bytes(), &symbols)?;
                loaded.function::<extern "C" fn() -> i64>("top level").ok_or("the function is missing")?();
            }
        }
    }
    Ok(())
}
