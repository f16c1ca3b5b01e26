//! Rules in the dialect of LLVM's `Combine.td`, rewritten as trees of gisel's.
//!
//! LLVM gives every new instruction the flags of the root, unless the rule lists flags itself.

use gisel_tablegen::{Record, Records};

use super::syntax::{Head, Node, Outcome, RuleText, field};
use crate::combine::Rule;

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
    let (records, text) = (record.records(), RuleText::new(record, "Action0", "Action1")?);
    let choices = expand_fragments(records, &text.matches)?;
    let is_single = choices.len() == 1;
    let mut rules = Vec::new();
    for (index, matches) in choices.into_iter().enumerate() {
        let text = translate(records, RuleText { matches, ..text.clone() })?;
        let rule = super::read::read(record, &text)?;
        rules.push(if is_single { rule } else { Rule { name: format!("{}[{index}]", rule.name), ..rule } });
    }
    Ok(rules)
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
        let declared = field(def, "OutOperands")?.args().chain(field(def, "InOperands")?.args());
        let parameters: Vec<&str> = declared.filter_map(|arg| arg.name).collect();
        if parameters.len() != nodes[at].args.len() {
            return Err(format!("{} takes {} operands", def.name(), parameters.len()));
        }
        let alternatives = def.list("Alternatives").map_err(|error| error.message().to_owned())?;
        for alternative in alternatives.iter().rev().filter_map(|value| value.as_dag()) {
            let mut body = Node::from_dag(alternative)?;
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

fn translate(records: &Records, mut text: RuleText) -> Outcome<RuleText> {
    let all = || text.matches.iter().chain(&text.applies);
    if all().any(|node| matches!(node.head, Head::Text(_))) {
        return Err("it embeds C++".to_owned());
    }
    if all().any(|node| node.word() == "wip_match_opcode") {
        return Err("it names no operands".to_owned());
    }
    for node in text.matches.iter_mut().chain(&mut text.applies) {
        node.args.iter_mut().for_each(|arg| translate_type(records, arg));
    }
    inline_constants(&mut text);
    let mut conditions = Vec::new();
    for node in &mut text.matches {
        let (listed, removed, _) = take_flags(node).unwrap_or_default();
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
    Ok(text)
}

/// `GITypeOf<"$x">` becomes `(type_of $x)`.
fn translate_type(records: &Records, node: &mut Node) {
    let def = records.def(node.word()).filter(|def| def.is_a("GITypeOf"));
    if let Some(name) = def.and_then(|def| def.string("OpName").ok()) {
        node.head = Head::Word("type_of".to_owned());
        node.args.insert(0, Node::variable(name.trim_start_matches('$')));
    }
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
fn take_flags(node: &mut Node) -> Option<(Vec<Node>, Vec<Node>, Vec<Node>)> {
    let list = node.args.remove(node.args.iter().position(|arg| arg.word() == "MIFlags")?).args;
    let ours = |flag: &Node| FLAGS.iter().find(|names| names.0 == flag.word()).map(|names| Node::call(names.1, vec![]));
    let removed = list.iter().filter(|arg| arg.word() == "not").flat_map(|not| &not.args).filter_map(ours).collect();
    let sources = list.iter().filter(|arg| arg.head == Head::Unset).cloned().collect();
    Some((list.iter().filter_map(ours).collect(), removed, sources))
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
        Some((listed, removed, sources)) => {
            let kept = every_flag.filter(|flag| !removed.contains(flag));
            node.args.extend(listed);
            node.args.extend(sources.into_iter().map(|from| Node::call("keep", kept.clone().chain([from]).collect())));
        }
    }
    Node { name: None, ..node }
}
