//! Reads the text of formulas.

use super::Problem;

/// Deeper nesting than this is refused, so that no text can overflow the stack.
const MOST_DEPTH: usize = 100;

/// From the operators that bind least to those that bind most, as in Rust.
const LEVELS: [&[&str]; 9] = [
    &["||"],
    &["&&"],
    &["==", "!=", "<=", ">=", "<", ">"],
    &["|"],
    &["^"],
    &["&"],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];
const PAIRS: [&str; 8] = ["||", "&&", "==", "!=", "<=", ">=", "<<", ">>"];

#[derive(Debug, Clone)]
pub enum Expr {
    Number(i128),
    Name(String),
    Call(String, Vec<Expr>),
    Not(Box<Expr>),
    Binary(&'static str, Box<Expr>, Box<Expr>),
    Choice(Box<[Expr; 3]>),
}

/// Statements with `;` between. One without a name gives the value of the whole.
pub type Program = Vec<(Option<String>, Expr)>;

pub fn program(text: &str) -> Result<Program, Problem> {
    let (mut parser, mut statements) = (Parser { rest: text, depth: 0 }, Vec::new());
    while !parser.peek().is_empty() {
        let mut ahead = parser;
        let name = Some(ahead.next()).filter(|name| is_name(name) && ahead.eat("="));
        if name.is_some() {
            parser = ahead;
        }
        statements.push((name.map(str::to_owned), parser.expression()?));
        if !parser.peek().is_empty() {
            parser.expect(";")?;
        }
    }
    Ok(statements)
}

/// The name and the parameters in `name(first, second)`, or in `name` alone.
pub fn head(text: &str) -> Result<(String, Vec<String>), Problem> {
    let name_of = |expr: &Expr| if let Expr::Name(name) = expr { Some(name.clone()) } else { None };
    let found = match &program(text)?[..] {
        [(None, Expr::Name(name))] => Some((name.clone(), Vec::new())),
        [(None, Expr::Call(name, parameters))] => Some(name.clone()).zip(parameters.iter().map(name_of).collect()),
        _ => None,
    };
    found.ok_or_else(|| "expected a name, and perhaps names in parentheses".into())
}

fn is_name(token: &str) -> bool {
    token.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
}

#[derive(Clone, Copy)]
struct Parser<'t> {
    rest: &'t str,
    depth: usize,
}

impl<'t> Parser<'t> {
    /// The next token, which is empty at the end.
    fn peek(&self) -> &'t str {
        let text = self.rest.trim_start();
        let word = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '.').unwrap_or(text.len());
        let length = match text.chars().next() {
            _ if word > 0 => word,
            _ if PAIRS.iter().any(|pair| text.starts_with(pair)) => 2,
            first => first.map_or(0, char::len_utf8),
        };
        &text[..length]
    }

    fn next(&mut self) -> &'t str {
        let token = self.peek();
        self.rest = &self.rest.trim_start()[token.len()..];
        token
    }

    fn eat(&mut self, token: &str) -> bool {
        let is_next = self.peek() == token;
        if is_next {
            self.next();
        }
        is_next
    }

    fn expect(&mut self, token: &str) -> Result<(), Problem> {
        if self.eat(token) { Ok(()) } else { Err(self.unexpected(&format!("'{token}'"))) }
    }

    fn unexpected(&self, wanted: &str) -> Problem {
        match self.rest.trim() {
            "" => format!("expected {wanted} at the end"),
            rest => format!("expected {wanted} before '{rest:.24}'"),
        }
    }

    fn deeper(&mut self) -> Result<(), Problem> {
        self.depth += 1;
        if self.depth > MOST_DEPTH { Err(format!("it nests more than {MOST_DEPTH} deep")) } else { Ok(()) }
    }

    fn expression(&mut self) -> Result<Expr, Problem> {
        let outer = self.depth;
        self.deeper()?;
        let mut expr = self.operation(0)?;
        if self.eat("?") {
            let if_true = self.expression()?;
            self.expect(":")?;
            expr = Expr::Choice(Box::new([expr, if_true, self.expression()?]));
        }
        self.depth = outer;
        Ok(expr)
    }

    fn operation(&mut self, least_level: usize) -> Result<Expr, Problem> {
        let (outer, mut expr) = (self.depth, self.operand()?);
        loop {
            let token = self.peek();
            let mut levels = LEVELS.iter().enumerate().skip(least_level);
            let found = levels.find_map(|(level, all)| Some((level, *all.iter().find(|&&it| it == token)?)));
            let Some((level, operator)) = found else { break };
            self.next();
            self.deeper()?;
            expr = Expr::Binary(operator, expr.into(), self.operation(level + 1)?.into());
        }
        self.depth = outer;
        Ok(expr)
    }

    fn operand(&mut self) -> Result<Expr, Problem> {
        let before = *self;
        match self.next() {
            sign @ ("!" | "-") => {
                self.deeper()?;
                let inner = self.operand()?.into();
                Ok(if sign == "!" { Expr::Not(inner) } else { Expr::Binary("-", Expr::Number(0).into(), inner) })
            }
            "(" => {
                let inner = self.expression()?;
                self.expect(")")?;
                Ok(inner)
            }
            name if is_name(name) && self.eat("(") => {
                let mut arguments = vec![self.expression()?];
                while self.eat(",") {
                    arguments.push(self.expression()?);
                }
                self.expect(")")?;
                Ok(Expr::Call(name.to_owned(), arguments))
            }
            name if is_name(name) => Ok(Expr::Name(name.to_owned())),
            token => {
                let digits = token.replace('_', "");
                let number = digits.strip_prefix("0x").map_or(digits.parse(), |hex| i128::from_str_radix(hex, 16));
                number.map(Expr::Number).map_err(|_| before.unexpected("a value"))
            }
        }
    }
}
