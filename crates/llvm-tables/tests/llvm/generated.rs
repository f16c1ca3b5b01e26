//! Reads a generated file back, whichever program wrote it. It shares no code with the writer.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use regex_lite::Regex;

use crate::subject::OPCODE_NUMBERS;

pub struct Generated {
    pub text: String,
    /// The C++ around the table, without comments and spaces.
    code: String,
    pub ops: Vec<Op>,
    /// The bits of each set of features.
    pub feature_sets: BTreeMap<String, BTreeSet<String>>,
    /// The place in `ops` of each offset at which an instruction starts.
    starts: HashMap<usize, usize>,
}

/// An instruction of the table. The forms that are short for instruction 0 are spelled out.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Op {
    pub name: String,
    pub args: Vec<String>,
}

/// The checks on the way to a rule, and its actions.
#[derive(Clone, PartialEq, Debug)]
pub struct Rule {
    pub checks: Vec<Op>,
    pub actions: Vec<Op>,
}

impl Op {
    fn new(name: &str, args: &[&str]) -> Self {
        Op { name: name.to_owned(), args: args.iter().map(|&arg| arg.to_owned()).collect() }
    }

    pub fn is_action(&self) -> bool {
        self.name.starts_with("GIR_")
    }
}

fn squeeze(mut text: &str) -> String {
    let mut kept = String::new();
    while let Some(next) = text.chars().next() {
        text = match text.get(..2) {
            Some("/*") => text.split_once("*/").unwrap().1,
            Some("//") => text.split_once('\n').unwrap().1,
            _ => {
                kept.extend(Some(next).filter(|next| !next.is_whitespace()));
                &text[next.len_utf8()..]
            }
        };
    }
    kept
}

impl Generated {
    pub fn new(text: String) -> Self {
        let squeezed = squeeze(&text);
        let (before, rest) = squeezed.split_once("MatchTable0[]={").unwrap();
        let (table, after) = rest.split_once("};").unwrap();
        let (mut ops, mut starts, mut offset) = (Vec::<Op>::new(), HashMap::new(), 0);
        for token in table.split_terminator(',') {
            let sized =
                token.strip_prefix("GIMT_Encode").map(|rest| (rest[..1].parse().unwrap(), &rest[2..rest.len() - 1]));
            let (size, value) = sized.unwrap_or((1, token));
            if token.starts_with("GIM_") || token.starts_with("GIR_") {
                starts.insert(offset, ops.len());
                let checked = token.strip_prefix("GIM_Root");
                ops.push(checked.map_or_else(|| Op::new(token, &[]), |check| Op::new(&format!("GIM_{check}"), &["0"])));
            } else {
                ops.last_mut().unwrap().args.push(value.to_owned());
            }
            offset += size;
        }
        let this = Generated { code: format!("{before}{after}"), text, ops, starts, feature_sets: BTreeMap::new() };
        Generated { feature_sets: this.table("GIFBS_Invalid", "FeatureBitsets"), ..this }
    }

    /// Where a jump goes.
    pub fn target(&self, offset: &str) -> usize {
        self.starts[&offset.parse().unwrap()]
    }

    /// The names in the enum that starts with `first`.
    fn enumeration(&self, first: &str) -> Vec<&str> {
        let start = self.code.find(&format!("enum{{{first}")).map(|start| &self.code[start + "enum{".len()..]);
        start.map_or(Vec::new(), |list| list.split_once('}').unwrap().0.split_terminator(',').collect())
    }

    /// The check that each case of a switch stands for and where it goes, and then the default.
    pub fn cases(&self, switch: &Op) -> (Vec<(Op, usize)>, usize) {
        let (subject, rest) = switch.args.split_at(if switch.name == "GIM_SwitchType" { 2 } else { 1 });
        let (first, end): (usize, usize) = (rest[0].parse().unwrap(), rest[1].parse().unwrap());
        assert_eq!(rest.len(), 3 + end - first);
        let types = self.enumeration("GILLT_");
        let cases = (first..end).zip(&rest[3..]).filter(|(_, offset)| *offset != "0").map(|(number, offset)| {
            let check = match subject {
                [insn, operand] => Op::new("GIM_CheckType", &[insn, operand, types[number]]),
                _ => {
                    let name = OPCODE_NUMBERS.iter().find(|entry| *entry.1 == number).unwrap().0;
                    Op::new("GIM_CheckOpcode", &[&subject[0], name])
                }
            };
            (check, self.target(offset))
        });
        (cases.collect(), self.target(&rest[2]))
    }

    /// The check at a place, with an opcode named as in [`Generated::cases`].
    pub fn check(&self, at: usize) -> Op {
        match &self.ops[at] {
            Op { name, args } if name == "GIM_CheckOpcode" => {
                Op::new(name, &[&args[0], args[1].rsplit(':').next().unwrap()])
            }
            op => op.clone(),
        }
    }

    /// In the order in which they are tried.
    pub fn rules(&self) -> Vec<Rule> {
        let mut rules = Vec::new();
        self.collect(0, Vec::new(), &mut rules);
        rules
    }

    fn collect(&self, mut at: usize, mut checks: Vec<Op>, rules: &mut Vec<Rule>) {
        loop {
            let op = &self.ops[at];
            at = match op.name.as_str() {
                "GIM_Reject" => return,
                "GIM_Try" => {
                    self.collect(at + 1, checks.clone(), rules);
                    self.target(&op.args[0])
                }
                "GIM_SwitchOpcode" | "GIM_SwitchType" => {
                    let (cases, default) = self.cases(op);
                    cases.into_iter().for_each(|(check, to)| self.collect(to, [&checks[..], &[check]].concat(), rules));
                    default
                }
                _ if op.is_action() => return rules.push(Rule { checks, actions: self.actions(at).to_vec() }),
                _ => {
                    checks.push(self.check(at));
                    at + 1
                }
            };
        }
    }

    pub fn actions(&self, first: usize) -> &[Op] {
        let count = self.ops[first..].iter().position(|op| op.name.contains("Done")).unwrap() + 1;
        &self.ops[first..first + count]
    }

    /// The code of each predicate and custom action, by its name.
    pub fn bodies(&self) -> BTreeMap<&str, &str> {
        let bodies = self.code.split("caseGICXX").skip(1).filter_map(|case| {
            let (name, rest) = case.split_once(':')?;
            let mut depth = 0;
            let is_end = |next| {
                depth += i32::from(next == '{') - i32::from(next == '}');
                depth == 0
            };
            let body = &rest.strip_prefix('{')?[..rest.find(is_end)? - 1];
            // One that may not return is followed by a call that says so, in each program's own words.
            let guard = body.rfind("llvm_unreachable(").filter(|&guard| body[guard..].contains("return"));
            Some((name, &body[..guard.unwrap_or(body.len())]))
        });
        bodies.collect()
    }

    /// Each feature's condition, with whether it is worked out for each function.
    pub fn features(&self) -> BTreeMap<String, (String, bool)> {
        let setting = Regex::new(r"if\((.*?)\)Features\.set\((\w+)\);").unwrap();
        let mut features = BTreeMap::new();
        for (function, is_per_function) in [("::computeAvailableModule", false), ("::computeAvailableFunction", true)] {
            let body = self.code.split_once(function).unwrap().1.split_once("returnFeatures;").unwrap().0;
            features.extend(
                setting.captures_iter(body).map(|set| (set[2].to_owned(), (set[1].to_owned(), is_per_function))),
            );
        }
        features
    }

    /// Each name of an enum with its entry in the array that the enum indexes.
    pub fn table(&self, first: &str, array: &str) -> BTreeMap<String, BTreeSet<String>> {
        let entries = self.code.rsplit_once(&format!("{array}[]")).unwrap().1.trim_start_matches('=');
        let entries = entries[1..].split_once("};").unwrap().0;
        let entries: Vec<&str> = entries.split_terminator(if entries.starts_with('{') { "}," } else { "," }).collect();
        let names = self.enumeration(first);
        assert_eq!(names.len(), entries.len());
        let members = entries.into_iter().map(|entry| entry.trim_start_matches('{').split_terminator(','));
        names.into_iter().map(str::to_owned).zip(members.map(|members| members.map(str::to_owned).collect())).collect()
    }

    /// How many complex patterns the state has room for.
    pub fn renderer_count(&self) -> &str {
        self.code.rsplit_once(",State(").unwrap().1.split_once(')').unwrap().0
    }
}
