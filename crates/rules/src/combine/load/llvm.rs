//! Rules in the dialect of LLVM's `Combine.td`, rewritten as trees of gisel's.
//!
//! LLVM gives every new instruction the flags of the root, unless the rule lists flags itself.

use gisel_tablegen::{Diagnostic, Record, Records};

use super::syntax::{Head, Node, Outcome, RuleText};
use crate::combine::Rule;
use crate::combine::dialect::{Definition, Flags, Fragment, Operand, OperandType, Operator, Pattern};

/// LLVM's names of the flags, with ours.
const FLAGS: [(&str, &str); 15] = [
    ("FmNoNans", "nnan"),
    ("FmNoInfs", "ninf"),
    ("FmNsz", "nsz"),
    ("FmArcp", "arcp"),
    ("FmContract", "contract"),
    ("FmAfn", "afn"),
    ("FmReassoc", "reassoc"),
    ("NoUWrap", "nuw"),
    ("NoSWrap", "nsw"),
    ("IsExact", "exact"),
    ("NonNeg", "nneg"),
    ("Disjoint", "disjoint"),
    ("NoUSWrap", "nusw"),
    ("SameSign", "samesign"),
    ("InBounds", "inbounds"),
];
const MOST_EXPANSIONS: usize = 4096;

/// A rule for each choice among the alternatives of the pattern fragments that `record` uses.
pub fn read(record: Record) -> Outcome<Vec<Rule>> {
    let Definition { root, matched, applied, .. } = Definition::parse(record).map_err(reason)?;
    let text = RuleText { root: root.to_owned(), matches: trees(&matched)?, applies: trees(&applied)? };
    let choices = expand_fragments(record.records(), &text.matches)?;
    let is_single = choices.len() == 1;
    let mut rules = Vec::new();
    for (index, matches) in choices.into_iter().enumerate() {
        let text = translate(RuleText { matches, ..text.clone() });
        let rule = super::read::read(record, &text)?;
        rules.push(if is_single { rule } else { Rule { name: format!("{}[{index}]", rule.name), ..rule } });
    }
    Ok(rules)
}

fn reason(fault: Diagnostic) -> String {
    fault.message().to_owned()
}

fn trees(patterns: &[Pattern]) -> Outcome<Vec<Node>> {
    if patterns.iter().any(|pattern| matches!(pattern.operator, Operator::Code(_))) {
        return Err("it embeds C++".to_owned());
    }
    let tree = |pattern: &Pattern| {
        let Operator::Named(operator) = pattern.operator else { return Err("it names no operands".to_owned()) };
        let mut args = pattern.operands.iter().map(operand).collect::<Outcome<Vec<_>>>()?;
        args.extend(pattern.flags.as_ref().map(flags));
        Ok(Node { name: pattern.name.map(str::to_owned), ..Node::call(operator.name(), args) })
    };
    patterns.iter().map(tree).collect()
}

fn operand(&Operand { name, value, ty }: &Operand) -> Outcome<Node> {
    let number = value.map(|number| Node { head: Head::Int(number), ..Node::call("", Vec::new()) });
    let node = match ty {
        None => number.unwrap_or_else(|| Node::variable("")),
        Some(OperandType::Named(ty)) => Node::call(ty.name(), number.into_iter().collect()),
        Some(OperandType::Of(other)) => {
            Node::call("type_of", [Node::variable(other)].into_iter().chain(number).collect())
        }
        Some(OperandType::Rest { .. }) => return Err("it takes any number of operands".to_owned()),
    };
    Ok(Node { name: name.map(str::to_owned), ..node })
}

/// Three lists, which [`take_flags`] takes apart once the fragments have renamed what they mention.
fn flags(Flags { set, clear, copied }: &Flags) -> Node {
    let ours =
        |flag: &Record| FLAGS.iter().find(|names| names.0 == flag.name()).map(|names| Node::call(names.1, vec![]));
    let [set, clear] = [set, clear].map(|flags| flags.iter().filter_map(ours).collect());
    let lists = [set, clear, copied.iter().map(|name| Node::variable(name)).collect()];
    Node::call("MIFlags", lists.map(|list| Node::call("", list)).into())
}

fn expand_fragments(records: &Records, matches: &[Node]) -> Outcome<Vec<Vec<Node>>> {
    let fragment = |node: &Node| records.def(node.word()).filter(|def| def.is_a("GICombinePatFrag"));
    let (mut open, mut done) = (vec![matches.to_vec()], Vec::new());
    for expansion in 0..MOST_EXPANSIONS {
        let Some(nodes) = open.pop() else { return Ok(done) };
        let Some((at, def)) = nodes.iter().enumerate().find_map(|(at, node)| Some((at, fragment(node)?))) else {
            done.push(nodes);
            continue;
        };
        let Fragment { parameters, alternatives, .. } = Fragment::parse(def).map_err(reason)?;
        if parameters.len() != nodes[at].args.len() {
            return Err(format!("{} takes {} operands", def.name(), parameters.len()));
        }
        for alternative in alternatives.iter().rev() {
            let mut body = Node::call("", trees(alternative)?);
            rename(&mut body, &|name| (!parameters.contains(&name)).then(|| format!("{name}.{expansion}")));
            body.substitute(&parameters, &nodes[at].args);
            open.push([&nodes[..at], &body.args, &nodes[at + 1..]].concat());
        }
    }
    Err("its pattern fragments have too many alternatives".to_owned())
}

fn rename(node: &mut Node, new_name: &dyn Fn(&str) -> Option<String>) {
    node.name = node.name.as_deref().and_then(new_name).or(node.name.take());
    node.args.iter_mut().for_each(|arg| rename(arg, new_name));
}

fn translate(mut text: RuleText) -> RuleText {
    inline_constants(&mut text);
    let mut conditions = Vec::new();
    for node in &mut text.matches {
        let [listed, removed, _] = take_flags(node).unwrap_or_default();
        node.args.extend(listed);
        let subject = Node::variable(node.args.first().and_then(|result| result.name.as_deref()).unwrap_or_default());
        let has = removed.into_iter().map(|flag| Node::call("has", vec![flag, subject.clone()]));
        conditions.extend(has.map(|has| Node::call("not", vec![has])));
    }
    text.matches.push(Node::call("when", conditions));
    text.applies.retain(|node| node.word() != "GIEraseRoot");
    for node in &mut text.applies {
        *node = translate_apply(node.clone());
    }
    text
}

/// Constants are operands here, not instructions.
fn inline_constants(text: &mut RuleText) {
    let constant = |node: &Node| {
        let name = node.args.first()?.name.clone().filter(|name| *name != text.root)?;
        let value = match (node.word(), node.args.get(1)) {
            ("G_IMPLICIT_DEF", _) => Node::call("undef", Vec::new()),
            ("G_CONSTANT" | "G_FCONSTANT", Some(value)) if value.head == Head::Unset => Node::call("const", Vec::new()),
            ("G_CONSTANT", Some(value)) => value.clone(),
            _ => return None,
        };
        Some(Node { name: Some(name), ..value })
    };
    for nodes in [&mut text.matches, &mut text.applies] {
        let constants: Vec<Node> = nodes.iter().filter_map(constant).collect();
        nodes.retain(|node| constant(node).is_none());
        let names: Vec<&str> = constants.iter().filter_map(|node| node.name.as_deref()).collect();
        nodes.iter_mut().for_each(|node| node.substitute(&names, &constants));
    }
}

/// Removes an instruction's `MIFlags`, and gives the flags it lists, those it excludes and the instructions it names.
fn take_flags(node: &mut Node) -> Option<[Vec<Node>; 3]> {
    let lists = node.args.remove(node.args.iter().position(|arg| arg.word() == "MIFlags")?).args;
    Some(<[Node; 3]>::try_from(lists).ok()?.map(|list| list.args))
}

fn translate_apply(mut node: Node) -> Node {
    let replacement = match (node.word(), node.args.as_slice()) {
        ("GIReplaceReg" | "COPY" | "G_CONSTANT", [_, value]) => Some(value.clone()),
        ("G_IMPLICIT_DEF", [_]) => Some(Node::call("undef", Vec::new())),
        _ => None,
    };
    if let Some(value) = replacement {
        return Node { name: node.args[0].name.clone(), ..Node::call("use", vec![value]) };
    }
    let every_flag = FLAGS.iter().map(|names| Node::call(names.1, Vec::new()));
    match take_flags(&mut node) {
        None => node.args.push(Node::call("keep", every_flag.collect())),
        Some([listed, removed, sources]) => {
            let kept = every_flag.filter(|flag| !removed.contains(flag));
            node.args.extend(listed);
            node.args.extend(sources.into_iter().map(|from| Node::call("keep", kept.clone().chain([from]).collect())));
        }
    }
    Node { name: None, ..node }
}
