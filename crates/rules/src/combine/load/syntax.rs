//! A rule's dags as plain trees, with macros expanded.

use gisel_tablegen::{Dag, Record, Value, ValueKind};

use crate::combine::FlagSet;

/// What is wrong with a rule. The caller adds its name and position.
pub type Outcome<T> = Result<T, String>;

const DEEPEST_MACRO: usize = 32;

#[derive(Debug, Clone, PartialEq)]
pub enum Head {
    /// A bare `$name`.
    Unset,
    Int(i64),
    Text(String),
    Word(String),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Node {
    pub head: Head,
    pub name: Option<String>,
    pub args: Vec<Node>,
    /// The call of a macro that this came from, for messages.
    pub written: Option<String>,
}

impl Node {
    pub fn call(word: &str, args: Vec<Node>) -> Node {
        Node { head: Head::Word(word.to_owned()), name: None, args, written: None }
    }

    pub fn variable(name: &str) -> Node {
        Node { head: Head::Unset, name: Some(name.to_owned()), args: Vec::new(), written: None }
    }

    /// Empty unless the head is a word.
    pub fn word(&self) -> &str {
        if let Head::Word(word) = &self.head { word } else { "" }
    }

    pub fn is_instruction(&self) -> bool {
        self.word().starts_with("G_")
    }

    pub fn exactly<const N: usize>(&self) -> Outcome<&[Node; N]> {
        let wrong = |_| format!("'{}' takes {N} argument{}, in {self}", self.word(), if N == 1 { "" } else { "s" });
        self.args.as_slice().try_into().map_err(wrong)
    }

    /// The flags that this word names, in the order of `gisel_mir::Flags`.
    pub fn flags(&self) -> Option<FlagSet> {
        const NAMES: &str = "nnan ninf nsz arcp contract afn reassoc nuw nsw exact unpredictable nneg disjoint nusw \
                             samesign inbounds";
        match self.word() {
            "fast" => Some(0x7f),
            word => NAMES.split(' ').position(|name| name == word).map(|bit| 1 << bit),
        }
    }

    /// The width of the integer type that this word names.
    pub fn int_type(&self) -> Option<u32> {
        self.word().strip_prefix('i')?.parse().ok().filter(|width| (1..=128).contains(width))
    }

    /// Puts `arguments` in place of the variables that `parameters` name.
    pub fn substitute(&mut self, parameters: &[&str], arguments: &[Node]) {
        let position = parameters.iter().position(|&parameter| Some(parameter) == self.name.as_deref());
        match position.map(|position| &arguments[position]) {
            Some(argument) if self.head == Head::Unset => return *self = argument.clone(),
            Some(argument) => self.name.clone_from(&argument.name),
            None => {}
        }
        self.args.iter_mut().for_each(|arg| arg.substitute(parameters, arguments));
    }

    pub fn from_dag(dag: Dag) -> Outcome<Node> {
        Node::convert(dag.as_value(), None, 0)
    }

    fn convert(value: Value, name: Option<&str>, depth: usize) -> Outcome<Node> {
        let leaf = |head| Node { head, name: None, args: Vec::new(), written: None };
        let (mut node, inner_name) = match value.kind() {
            ValueKind::Unset => (leaf(Head::Unset), None),
            ValueKind::String(text) => (leaf(Head::Text(text.to_owned())), None),
            ValueKind::Def(record) => (Node::expand(record, Vec::new(), depth)?, None),
            ValueKind::Dag(dag) => {
                let operator = dag.operator().as_def().ok_or_else(|| format!("{dag} has no operator"))?;
                let args = dag.args().map(|arg| Node::convert(arg.value, arg.name, depth)).collect::<Outcome<_>>()?;
                (Node::expand(operator, args, depth)?, dag.name())
            }
            _ => (leaf(Head::Int(value.to_int().ok_or_else(|| format!("{value} means nothing here"))?)), None),
        };
        node.name = name.or(inner_name).map(str::to_owned).or(node.name);
        Ok(node)
    }

    fn expand(word: Record, args: Vec<Node>, depth: usize) -> Outcome<Node> {
        if !word.is_a("Macro") {
            return Ok(Node::call(word.name(), args));
        }
        if depth == DEEPEST_MACRO {
            return Err(format!("macro '{}' never ends", word.name()));
        }
        let parameters: Vec<&str> = field(word, "Parameters")?.args().filter_map(|arg| arg.name).collect();
        if parameters.len() != args.len() {
            return Err(format!("'{}' takes {} argument(s), not {}", word.name(), parameters.len(), args.len()));
        }
        let mut body = Node::convert(field(word, "Body")?.as_value(), None, depth + 1)?;
        body.substitute(&parameters, &args);
        Ok(Node { written: Some(Node::call(word.name(), args).to_string()), ..body })
    }
}

impl std::fmt::Display for Node {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        if let Some(written) = &self.written {
            return out.write_str(written);
        }
        match &self.head {
            Head::Unset => write!(out, "${}", self.name.as_deref().unwrap_or("?")),
            Head::Int(int) => write!(out, "{int}"),
            Head::Text(text) => write!(out, "{text:?}"),
            Head::Word(word) if self.args.is_empty() => match &self.name {
                Some(name) => write!(out, "{word}:${name}"),
                None => out.write_str(word),
            },
            Head::Word(word) => {
                let args: Vec<String> = self.args.iter().map(Node::to_string).collect();
                write!(out, "({word} {})", args.join(", "))
            }
        }
    }
}

pub fn field<'a>(record: Record<'a>, name: &str) -> Outcome<Dag<'a>> {
    record.dag(name).map_err(|error| error.message().to_owned())
}

/// The three parts of a `GICombineRule`.
#[derive(Clone)]
pub struct RuleText {
    pub root: String,
    pub matches: Vec<Node>,
    pub applies: Vec<Node>,
}

impl RuleText {
    pub fn new(record: Record) -> Outcome<RuleText> {
        let part = |name| Ok::<_, String>(Node::from_dag(field(record, name)?)?.args);
        let root = part("Defs")?.into_iter().find(|def| def.word() == "root").and_then(|def| def.name);
        Ok(RuleText { root: root.ok_or("'defs' names no root")?, matches: part("Match")?, applies: part("Apply")? })
    }
}
