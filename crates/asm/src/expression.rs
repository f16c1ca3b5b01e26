//! Expressions: read into trees, and evaluated as far as the positions of labels are known.

use std::rc::Rc;

use super::text::{self, first_word};
use super::{NameId, Outcome, Program, Value};

/// Bounds the size of a tree, and the work of evaluating one through names that may stand for themselves.
const MOST_NODES: u32 = 400;

#[derive(Debug, Clone)]
pub(super) enum Node {
    Number(i64),
    Name(NameId),
    Binary(&'static str, Rc<(Node, Node)>),
}

#[derive(Debug, Clone)]
pub struct Expression {
    pub(super) node: Node,
    /// Its value, if that is known already.
    pub constant: Option<i64>,
    /// What follows a name after `@`, in lower case.
    pub modifier: Option<String>,
}

impl Expression {
    pub fn of(value: i64) -> Expression {
        Expression { node: Node::Number(value), constant: Some(value), modifier: None }
    }
}

/// `plus - minus + addend`.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Sum {
    pub plus: Option<NameId>,
    pub minus: Option<NameId>,
    pub addend: i64,
}

/// Each operator with how tightly it binds in the GNU syntax and in Intel's. Longer ones come first.
const OPERATORS: [(&str, [u8; 2]); 19] = [
    ("||", [1, 1]),
    ("&&", [2, 2]),
    ("==", [3, 6]),
    ("!=", [3, 6]),
    ("<>", [3, 6]),
    ("<=", [3, 6]),
    (">=", [3, 6]),
    ("<<", [6, 7]),
    (">>", [6, 7]),
    ("<", [3, 6]),
    (">", [3, 6]),
    ("+", [4, 8]),
    ("-", [4, 8]),
    ("|", [5, 3]),
    ("^", [5, 4]),
    ("&", [5, 5]),
    ("*", [6, 9]),
    ("/", [6, 9]),
    ("%", [6, 9]),
];

impl Node {
    fn binary(operator: &'static str, lhs: Node, rhs: Node) -> Node {
        Node::Binary(operator, Rc::new((lhs, rhs)))
    }

    /// A name's value goes into each expression that uses it, so trees could otherwise grow without bound.
    pub fn is_small(&self) -> bool {
        let mut waiting = vec![self];
        for _ in 0..MOST_NODES {
            match waiting.pop() {
                Some(Node::Binary(_, operands)) => waiting.extend([&operands.0, &operands.1]),
                Some(_) => {}
                None => return true,
            }
        }
        false
    }

    pub fn plus(&self, addend: i64) -> Node {
        Node::binary("+", self.clone(), Node::Number(addend))
    }
}

struct Parser<'p, 't> {
    program: &'p mut Program,
    rest: &'t str,
    is_intel: bool,
    modifier: Option<String>,
    budget: u32,
}

impl Parser<'_, '_> {
    fn eat(&mut self, token: &str) -> bool {
        let rest = self.rest.strip_prefix(token);
        self.rest = rest.unwrap_or(self.rest).trim_start();
        rest.is_some()
    }

    fn above(&mut self, level: u8) -> Option<Node> {
        let mut node = self.atom()?;
        loop {
            let next = OPERATORS.iter().find(|(operator, _)| self.rest.starts_with(operator));
            match next.map(|&(operator, levels)| (operator, levels[usize::from(self.is_intel)])) {
                Some((operator, tighter)) if tighter > level && self.eat(operator) => {
                    node = Node::binary(operator, node, self.above(tighter)?);
                }
                _ => return Some(node),
            }
        }
    }

    fn atom(&mut self) -> Option<Node> {
        self.budget = self.budget.checked_sub(2)?;
        for (prefix, operator, lhs) in [("-", "-", 0), ("+", "+", 0), ("~", "^", -1), ("!", "!", 0)] {
            if self.eat(prefix) {
                return Some(Node::binary(operator, Node::Number(lhs), self.atom()?));
            }
        }
        if self.eat("(") {
            return self.above(0).filter(|_| self.eat(")"));
        }
        if self.rest.starts_with('\'') {
            let (value, rest) = text::character(self.rest)?;
            self.rest = rest.trim_start();
            return Some(Node::Number(value.into()));
        }
        if self.rest.starts_with(|c: char| c.is_ascii_digit()) {
            let (word, rest) = first_word(self.rest);
            self.rest = rest;
            return self.numbered_label(word).or_else(|| number(word, self.is_intel).map(Node::Number));
        }
        let (name, rest) = text::leading_name(self.rest)?;
        self.rest = rest;
        if self.eat("@") {
            let (modifier, rest) = first_word(self.rest);
            (self.modifier, self.rest) = (Some(modifier.to_ascii_lowercase()), rest);
        }
        let id = if name == "." { self.program.here() } else { self.program.name(&name) };
        // A name may be set again later, so its present value is what counts.
        Some(match &self.program.names[id.index()].value {
            Value::Equals(node) => node.clone(),
            _ => Node::Name(id),
        })
    }

    fn numbered_label(&mut self, word: &str) -> Option<Node> {
        let number = word.strip_suffix(['b', 'f'])?.parse().ok()?;
        let mut labels = self.program.numbered.get(&number).copied().unwrap_or_default();
        if word.ends_with('f') && labels[1].is_none() {
            labels[1] = Some(self.program.nameless());
            self.program.numbered.insert(number, labels);
        }
        labels[usize::from(word.ends_with('f'))].map(Node::Name)
    }
}

fn number(word: &str, is_intel: bool) -> Option<i64> {
    let word = word.to_ascii_lowercase();
    let word = word.trim_end_matches(['u', 'l']);
    let (digits, radix) = match word.split_at_checked(2) {
        _ if is_intel && word.ends_with('h') => (&word[..word.len() - 1], 16),
        Some(("0x", digits)) => (digits, 16),
        Some(("0b", digits)) => (digits, 2),
        _ => (word, if word.starts_with('0') { 8 } else { 10 }),
    };
    u64::from_str_radix(digits, radix).ok().map(|value| value as i64)
}

fn apply(operator: &str, lhs: i64, rhs: i64) -> Option<i64> {
    let truth = |holds: bool| -i64::from(holds);
    Some(match operator {
        "*" => lhs.wrapping_mul(rhs),
        "/" => lhs.checked_div(rhs)?,
        "%" => lhs.checked_rem(rhs)?,
        "<<" => lhs.checked_shl(rhs.try_into().ok()?)?,
        ">>" => (lhs as u64).checked_shr(rhs.try_into().ok()?)? as i64,
        "|" => lhs | rhs,
        "^" => lhs ^ rhs,
        "&" => lhs & rhs,
        "==" => truth(lhs == rhs),
        "!=" | "<>" => truth(lhs != rhs),
        "<" => truth(lhs < rhs),
        "<=" => truth(lhs <= rhs),
        ">" => truth(lhs > rhs),
        ">=" => truth(lhs >= rhs),
        "&&" => i64::from(lhs != 0 && rhs != 0),
        "||" => i64::from(lhs != 0 || rhs != 0),
        _ => i64::from(rhs == 0),
    })
}

impl Program {
    /// Reads all of `text`, with the operators of an instruction's operand.
    pub fn expression(&mut self, text: &str) -> Outcome<Expression> {
        self.parse(text, self.other_syntax)
    }

    pub(super) fn parse(&mut self, text: &str, is_intel: bool) -> Outcome<Expression> {
        let mut parser = Parser { program: self, rest: text.trim(), is_intel, modifier: None, budget: MOST_NODES };
        let node = parser.above(0).filter(|_| parser.rest.is_empty());
        let (node, modifier) = (node.ok_or_else(|| format!("cannot read the expression '{text}'"))?, parser.modifier);
        let constant = self.constant_of(&node).filter(|_| modifier.is_none());
        Ok(Expression { node: constant.map_or(node, Node::Number), constant, modifier })
    }

    /// Reads an expression whose value must be known here.
    pub fn constant(&mut self, text: &str) -> Outcome<i64> {
        self.parse(text, false)?.constant.ok_or_else(|| format!("'{text}' is not a constant that is known here"))
    }

    pub(super) fn constant_of(&self, node: &Node) -> Option<i64> {
        self.evaluate(node)?.constant()
    }

    pub(super) fn evaluate(&self, node: &Node) -> Option<Sum> {
        self.evaluate_within(node, &mut (2 * MOST_NODES))
    }

    fn evaluate_within(&self, node: &Node, budget: &mut u32) -> Option<Sum> {
        *budget = budget.checked_sub(1)?;
        let (operator, operands) = match *node {
            Node::Number(addend) => return Some(Sum { addend, ..Sum::default() }),
            Node::Name(id) => match &self.names[id.index()].value {
                Value::Equals(node) => return self.evaluate_within(node, budget),
                _ => return Some(Sum { plus: Some(id), ..Sum::default() }),
            },
            Node::Binary(operator, ref operands) => (operator, operands),
        };
        let (lhs, rhs) = (self.evaluate_within(&operands.0, budget)?, self.evaluate_within(&operands.1, budget)?);
        match operator {
            "+" => self.add(lhs, rhs),
            "-" => self.add(lhs, Sum { plus: rhs.minus, minus: rhs.plus, addend: rhs.addend.wrapping_neg() }),
            _ => Some(Sum { addend: apply(operator, lhs.constant()?, rhs.constant()?)?, ..Sum::default() }),
        }
    }

    fn add(&self, lhs: Sum, rhs: Sum) -> Option<Sum> {
        let (mut plus, mut minus) = ([lhs.plus, rhs.plus], [lhs.minus, rhs.minus]);
        let mut addend = lhs.addend.wrapping_add(rhs.addend);
        for (to, from) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            if let Some(distance) = plus[to].zip(minus[from]).and_then(|(to, from)| self.distance(from, to)) {
                (plus[to], minus[from], addend) = (None, None, addend.wrapping_add(distance));
            }
        }
        let single = |[first, second]: [Option<NameId>; 2]| first.and(second).is_none().then_some(first.or(second));
        Some(Sum { plus: single(plus)?, minus: single(minus)?, addend })
    }

    pub(super) fn distance(&self, from: NameId, to: NameId) -> Option<i64> {
        match (&self.names[from.index()].value, &self.names[to.index()].value) {
            (Value::Label(from), Value::Label(to)) if (from.stream, from.run) == (to.stream, to.run) => {
                Some(to.offset as i64 - from.offset as i64)
            }
            _ => (from == to).then_some(0),
        }
    }
}

impl Sum {
    pub fn constant(self) -> Option<i64> {
        self.plus.or(self.minus).is_none().then_some(self.addend)
    }
}
