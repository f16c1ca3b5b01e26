//! From the text of a formula to its gates: names, statements and definitions.

use super::circuit::{Circuit, Gate, Input, Wire};
use super::syntax::{self, Expr, Program};
use super::{Library, Problem};

/// These stop a definition that calls itself, and lanes within lanes within lanes.
const MOST_DEPTH: usize = 200;
const MOST_STEPS: usize = 1 << 20;
/// The widest value.
pub(super) const MOST_BITS: u32 = 2048;

#[derive(Debug, Clone, Copy)]
pub enum Value {
    /// A number that is known now. It takes the width of what it meets.
    Known(i128),
    Truth(bool),
    /// A signed number of 64 bits, such as an immediate. It too takes the width of what it meets.
    Number(Wire),
    Bits(Wire),
    /// A memory operand, which is loaded if it is read.
    Memory {
        address: Wire,
        bits: u32,
    },
    Register(Wire),
    /// A constant of a pattern, which serves as either.
    Constant {
        number: Wire,
        register: Wire,
    },
}

/// What a meaning does besides giving results.
#[derive(Debug, Clone, Default)]
pub struct Effects {
    /// The new value of each of [`Library::flags`], where there is one.
    pub flags: Vec<Option<Wire>>,
    /// An address and a value each.
    pub stores: Vec<(Wire, Wire)>,
}

pub struct Lowering<'l> {
    pub(super) library: &'l Library<'l>,
    pub circuit: Circuit,
    pub effects: Effects,
    /// The latest value of a name comes last.
    pub(super) scope: Vec<(String, Value)>,
    /// The names that [`Self::statements`] set and did not mention again.
    unread: Vec<String>,
    depth: usize,
    steps: usize,
}

impl<'l> Lowering<'l> {
    pub fn new(library: &'l Library<'l>) -> Self {
        let effects = Effects { flags: vec![None; library.flags.len()], stores: Vec::new() };
        Lowering {
            library,
            circuit: Circuit::default(),
            effects,
            scope: Vec::new(),
            unread: Vec::new(),
            depth: 0,
            steps: 0,
        }
    }

    pub fn input(&mut self, input: Input, width: u32) -> Wire {
        self.circuit.add(Gate::Input(input), &[], width)
    }

    pub fn bind(&mut self, name: &str, value: Value) {
        self.scope.push((name.to_owned(), value));
    }

    /// Makes `name` an input of a pattern's formula.
    pub fn bind_input(&mut self, name: &str, is_number: bool, is_register: bool) {
        let number = is_number.then(|| self.input(Input::Number(name.into()), 64));
        let register = is_register.then(|| self.input(Input::Register(name.into()), 64));
        match (number, register) {
            (Some(number), Some(register)) => self.bind(name, Value::Constant { number, register }),
            (Some(number), None) => self.bind(name, Value::Number(number)),
            (None, Some(register)) => self.bind(name, Value::Register(register)),
            (None, None) => {}
        }
    }

    /// The value that was last bound or assigned to `name`.
    pub fn lookup(&self, name: &str) -> Option<Value> {
        self.scope.iter().rev().find(|entry| entry.0 == name).map(|entry| entry.1)
    }

    /// Runs statements, whose names then stay in scope.
    pub fn statements(&mut self, text: &str) -> Result<(), Problem> {
        let earlier = self.scope.len();
        self.run(&syntax::program(text)?)?;
        let mentions =
            |name: &str| text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|&it| it == name).count();
        self.unread.extend(self.scope[earlier..].iter().map(|it| it.0.clone()).filter(|name| mentions(name) == 1));
        Ok(())
    }

    pub fn unread(&self) -> impl Iterator<Item = &str> {
        self.unread.iter().map(String::as_str)
    }

    /// The value of a formula that sees only `names`.
    pub fn value_with(&mut self, names: Vec<(String, Value)>, text: &str) -> Result<Value, Problem> {
        self.run_apart(names, &syntax::program(text)?)
    }

    pub fn value(&mut self, text: &str) -> Result<Value, Problem> {
        self.value_with(self.scope.clone(), text)
    }

    /// An empty text is true.
    pub fn condition(&mut self, text: &str) -> Result<Wire, Problem> {
        let value = if text.is_empty() { Value::Truth(true) } else { self.value(text)? };
        self.truth(value)
    }

    fn run_apart(&mut self, names: Vec<(String, Value)>, program: &Program) -> Result<Value, Problem> {
        let outer = std::mem::replace(&mut self.scope, names);
        let value = self.run(program);
        self.scope = outer;
        value?.ok_or_else(|| "it must end with a value".into())
    }

    fn run(&mut self, program: &Program) -> Result<Option<Value>, Problem> {
        let mut last = None;
        for (name, expr) in program {
            let value = self.evaluate(expr)?;
            last = name.is_none().then_some(value);
            match self.library.flags.iter().position(|&flag| Some(flag) == name.as_deref()) {
                Some(flag) => self.effects.flags[flag] = Some(self.truth(value)?),
                None => self.scope.extend(name.clone().map(|name| (name, value))),
            }
        }
        Ok(last)
    }

    pub(super) fn evaluate(&mut self, expr: &Expr) -> Result<Value, Problem> {
        (self.depth, self.steps) = (self.depth + 1, self.steps + 1);
        if self.depth > MOST_DEPTH || self.steps > MOST_STEPS {
            return Err("it is too large; does a definition call itself?".into());
        }
        let value = match expr {
            Expr::Number(number) => Ok(Value::Known(*number)),
            Expr::Name(name) => self.named(name),
            Expr::Call(name, arguments) => self.call(name, arguments),
            Expr::Not(inner) => self.evaluate(inner).and_then(|value| self.not(value)),
            Expr::Binary(operator, a, b) => {
                let (a, b) = (self.evaluate(a)?, self.evaluate(b)?);
                self.operate(operator, a, b)
            }
            Expr::Choice(parts) => match self.evaluate(&parts[0])? {
                Value::Truth(truth) => self.evaluate(&parts[if truth { 1 } else { 2 }]),
                condition => {
                    let (if_set, if_clear) = (self.evaluate(&parts[1])?, self.evaluate(&parts[2])?);
                    self.choose(condition, if_set, if_clear)
                }
            },
        };
        self.depth -= 1;
        value
    }

    fn named(&mut self, name: &str) -> Result<Value, Problem> {
        match (self.lookup(name), self.library.flags.iter().position(|&flag| flag == name)) {
            (Some(Value::Memory { address, bits }), _) => {
                Ok(Value::Bits(self.circuit.add(Gate::Load, &[address], bits)))
            }
            (Some(value), _) => Ok(value),
            (None, Some(flag)) => Ok(Value::Bits(self.input(Input::Flag(flag), 1))),
            (None, None) => self.call(name, &[]),
        }
    }

    fn call(&mut self, name: &str, arguments: &[Expr]) -> Result<Value, Problem> {
        if let Some(value) = self.over_lanes(name, arguments)? {
            return Ok(value);
        }
        let values = arguments.iter().map(|argument| self.evaluate(argument)).collect::<Result<Vec<_>, _>>()?;
        let value = match self.library.definitions.get(name) {
            Some(definition) if definition.parameters.len() == values.len() => {
                let names = definition.parameters.iter().cloned().zip(values).collect();
                self.run_apart(names, &definition.body).map(Some)
            }
            _ => match self.primitive(name, &values) {
                Ok(None) => self.builtin(name, &values),
                found => found,
            },
        };
        match value {
            Ok(Some(value)) => Ok(value),
            Ok(None) if arguments.is_empty() => Err(format!("nothing is named '{name}'")),
            Ok(None) => Err(format!("there is no '{name}' with {} arguments", arguments.len())),
            Err(problem) if self.depth > MOST_DEPTH || problem.len() > 200 => Err(problem),
            Err(problem) => Err(format!("{name}: {problem}")),
        }
    }

    /// The width of a value that has one of its own.
    pub fn own_width(&self, value: Value) -> Option<u32> {
        match value {
            Value::Bits(wire) => Some(self.circuit.width(wire)),
            Value::Truth(_) => Some(1),
            _ => None,
        }
    }

    /// `value`, which must have `width` bits unless it is a number.
    pub fn bits(&mut self, value: Value, width: u32) -> Result<Wire, Problem> {
        match value {
            _ if self.own_width(value).is_some_and(|own| own != width) => {
                Err(format!("expected {width} bits, but found {}", self.own_width(value).unwrap_or(0)))
            }
            Value::Known(number) => Ok(self.circuit.constant(number, width)),
            Value::Truth(truth) => Ok(self.circuit.constant(truth.into(), 1)),
            Value::Number(number) | Value::Constant { number, .. } => Ok(self.circuit.resize(number, width, true)),
            Value::Bits(wire) => Ok(wire),
            Value::Memory { .. } | Value::Register(_) => Err("a register's value is not known at compile time".into()),
        }
    }

    /// `value` in its own width, or in 64 bits.
    pub fn wire(&mut self, value: Value) -> Result<Wire, Problem> {
        self.bits(value, self.own_width(value).unwrap_or(64))
    }

    pub fn truth(&mut self, value: Value) -> Result<Wire, Problem> {
        match value {
            Value::Known(0 | 1) | Value::Truth(_) | Value::Bits(_) => self.bits(value, 1),
            _ => Err("expected a condition, but found a number".into()),
        }
    }
}
