//! Rules to Rust: a function for each rule, and the match tree that picks among them.
//!
//! The code calls `gisel_combine::matcher`, as the interpreter of rules that are loaded at run time does.

use std::collections::{BTreeMap, BTreeSet};

use super::stages::Stage;
use super::{
    Branch, CandidateSet, Condition, FlagGrant, Hint, Number, Predicate, Rule, Shape, Signature, Sort, Source, Term,
    TypeCheck, input_position, match_tree, orders, signature,
};

/// Rust that defines `static RULES: CompiledRules`, to be included where `gisel_combine::matcher::*` is in scope.
pub fn emit(rules: &[Rule]) -> String {
    let mut out = format!("static INFO: [RuleInfo<'static>; {}] = [\n", rules.len());
    for Rule { name, group, file, line, .. } in rules {
        out += &format!("    RuleInfo {{ name: {name:?}, group: {group:?}, file: {file:?}, line: {line} }},\n");
    }
    out +=
        "];\n\npub static RULES: CompiledRules = CompiledRules { rules: &INFO, combine, late_roots: LATE_ROOTS };\n\n";
    let waiting =
        rules.iter().filter(|rule| !Stage::BeforeLegalization.admits(rule) && Stage::AfterLegalization.admits(rule));
    let roots: BTreeSet<&str> = waiting.map(|rule| rule.pattern[0].opcode.as_str()).collect();
    let roots = list(roots, ", ", |opcode| format!("op::{opcode}"));
    out += &format!("static LATE_ROOTS: &[Opcode] = &[{roots}];\n\n");
    out += "fn combine(cx: &mut Rewriter, root: Inst) -> bool {\n    match cx.func.opcode(root) {\n";
    let mut branches = String::new();
    for (opcode, all) in match_tree(rules) {
        let names: Vec<String> = (0..all.len()).map(|index| format!("{}_{index}", opcode.to_lowercase())).collect();
        let calls: Vec<String> = names.iter().map(|name| format!("{name}(cx, root)")).collect();
        out += &format!("        op::{opcode} => {},\n", calls.join(" || "));
        branches.extend(names.iter().zip(&all).map(|(name, all)| branch(rules, name, signature(opcode), all)));
    }
    out += "        _ => false,\n    }\n}\n";
    out += &branches;
    out.extend(rules.iter().enumerate().map(|(index, rule)| Emitter { rule, body: String::new() }.function(index)));
    out
}

fn branch(rules: &[Rule], name: &str, signature: Signature, branch: &Branch) -> String {
    let candidates: Vec<String> =
        branch.candidates.iter().map(|it| format!("(rule_{}, {})", it.rule, it.swaps)).collect();
    let mut out = format!("\nfn {name}(cx: &mut Rewriter, root: Inst) -> bool {{\n");
    out += &format!("    static CANDIDATES: [Candidate; {}] = [{}];\n", candidates.len(), candidates.join(", "));
    let set_of = |is_member: &dyn Fn(&Rule) -> bool| -> CandidateSet {
        branch
            .candidates
            .iter()
            .enumerate()
            .map(|(bit, it)| CandidateSet::from(is_member(&rules[it.rule])) << bit)
            .sum()
    };
    let admitted = list(Stage::ALL, ", ", |stage| format!("{:#x}", set_of(&|rule| stage.admits(rule))));
    out += &format!("    let mut live = [{admitted}][cx.stage() as usize];\n");
    let stop = "    if live == 0 { return false; }\n";
    for switch in &branch.switches {
        let mut arms: BTreeMap<CandidateSet, Vec<String>> = BTreeMap::new();
        for (shape, &set) in &switch.cases {
            arms.entry(set).or_default().push(match shape {
                Shape::Defined(opcode) => format!("op::{opcode}"),
                Shape::Predicate(index) => format!("Opcode({index})"),
                constant => format!("shape::{}", format!("{constant:?}").to_uppercase()),
            });
        }
        let index = signature.results.len() + switch.input;
        out += &format!("{stop}    live &= match cx.shape(root, {index}) {{\n");
        out.extend(arms.iter().map(|(set, shapes)| format!("        {} => {set:#x},\n", shapes.join(" | "))));
        out += &format!("        _ => {:#x},\n    }};\n", switch.otherwise);
    }
    let repeating = set_of(&|rule| matches!(rule.pattern[0].inputs[..], [.., lhs, rhs] if lhs == rhs));
    if repeating != 0 {
        out += &format!("    live &= if cx.repeats_last_input(root) {{ !0 }} else {{ !{repeating:#x} }};\n");
    }
    out + "    cx.try_candidates(root, &CANDIDATES, live)\n}\n"
}

/// In the code, `v3` is value 3, `t1` type 1 and `i2` instruction 2 of the pattern, with the operands `o2`.
struct Emitter<'a> {
    rule: &'a Rule,
    body: String,
}

fn list<T>(items: impl IntoIterator<Item = T>, separator: &str, show: impl Fn(T) -> String) -> String {
    items.into_iter().map(show).collect::<Vec<_>>().join(separator)
}

impl Emitter<'_> {
    fn line(&mut self, line: String) {
        self.body += &format!("    {line}\n");
    }

    fn require(&mut self, condition: String) {
        self.line(format!("if !({condition}) {{ return None; }}"));
    }

    fn function(mut self, index: usize) -> String {
        self.pattern();
        self.checks();
        self.line(format!("let rewrite = cx.begin(&INFO[{index}], i0)?;"));
        self.result();
        let header = format!("fn rule_{index}(cx: &mut Rewriter, i0: Inst, swaps: u32) -> Option<Rewrite> {{");
        format!("\n// {:?}\n#[allow(unused_variables, unused_parens)]\n{header}\n{}}}\n", self.rule.name, self.body)
    }

    fn pattern(&mut self) {
        let (rule, orders) = (self.rule, orders(self.rule));
        let mut bound = vec![false; rule.values.len()];
        for (id, inst) in rule.pattern.iter().enumerate() {
            if let Some(index) = inst.results.iter().position(|&result| bound[result]) {
                self.line(format!(
                    "let i{id} = cx.definition(v{}, op::{}, {index})?;",
                    inst.results[index], inst.opcode
                ));
            }
            self.line(format!("let o{id} = cx.operands(i{id});"));
            let swaps = id < 32 && orders.iter().any(|swaps| swaps >> id & 1 != 0);
            let is_swapped = if swaps { format!("swaps & {} != 0", 1u32 << id) } else { "false".to_owned() };
            let is_found = inst.results.iter().any(|&result| bound[result]);
            for (index, &value) in inst.results.iter().chain(&inst.inputs).enumerate() {
                let other = index.checked_sub(inst.results.len()).map(|input| input_position(inst, input, swaps));
                let position = match other.map(|input| input + inst.results.len()) {
                    Some(other) if other != index => format!("if {is_swapped} {{ {other} }} else {{ {index} }}"),
                    None if is_found && inst.results.len() == 1 => continue,
                    _ => index.to_string(),
                };
                let source = &rule.values[value].source;
                let operand = match source {
                    Source::Immediate => format!("cx.immediate(i{id}, {position})"),
                    Source::IntPredicate | Source::FloatPredicate => format!("cx.predicate(i{id}, {is_swapped})"),
                    _ => format!("reg(o{id}, {position})?"),
                };
                if std::mem::replace(&mut bound[value], true) {
                    self.require(format!("v{value} == {operand}"));
                    continue;
                }
                self.line(format!("let v{value} = {operand};"));
                match source {
                    Source::Constant => self.line(format!("let n{value} = cx.number(v{value})?;")),
                    Source::Immediate => self.line(format!("let n{value} = v{value};")),
                    Source::Undef => self.require(format!("cx.func.is_undef(v{value})")),
                    _ => {}
                }
            }
        }
    }

    fn checks(&mut self) {
        let rule = self.rule;
        for (id, ty) in rule.types.iter().enumerate() {
            self.line(match rule.witness(id) {
                Some(value) => format!("let t{id} = cx.ty(v{value});"),
                None => format!("let t{id} = t0.with_int_lanes({});", ty.width.unwrap_or(1)),
            });
        }
        for check in &rule.type_checks {
            self.require(match *check {
                TypeCheck::Same(first, second) => format!("cx.ty(v{first}) == cx.ty(v{second})"),
                TypeCheck::Narrower(narrow, wide) => format!("t{narrow}.lane_bits() < t{wide}.lane_bits()"),
                TypeCheck::Kind(value, kind) => format!("has_kind(cx.ty(v{value}), TypeKind::{kind:?})"),
                TypeCheck::Width(value, bits) => format!("cx.ty(v{value}).lane_bits() == {bits}"),
            });
        }
        rule.conditions.iter().for_each(|it| self.require(condition(it)));
        let roles = list(rule.roles(), ", ", |role| format!("Role::{role:?}"));
        let types = list(0..rule.types.len(), ", ", |ty| format!("t{ty}"));
        self.require(format!("proof_covers(&[{roles}], &[{types}])"));
        rule.duplicated_inputs().for_each(|value| self.require(format!("!cx.has_undef(v{value})")));
        for inst in &rule.built {
            let types =
                list(rule.register_types(inst), ", ", |ty| ty.map_or("Type::NONE".to_owned(), |ty| format!("t{ty}")));
            self.require(format!("cx.can_build(op::{}, &[{types}])", inst.opcode));
        }
    }

    fn result(&mut self) {
        let rule = self.rule;
        let matched = rule.pattern.iter().flat_map(|inst| inst.results.iter().chain(&inst.inputs)).max();
        for (id, value) in rule.values.iter().enumerate().skip(matched.map_or(0, |last| last + 1)) {
            match (&value.source, value.ty) {
                (Source::Undef, Some(ty)) => self.line(format!("let v{id} = cx.func.undef(t{ty});")),
                (Source::Computed(it), ty) => {
                    self.line(format!("let v{id} = {};", number(it)));
                    ty.into_iter().for_each(|ty| self.line(format!("let v{id} = cx.constant(t{ty}, v{id});")));
                }
                (Source::ComputedPredicate(it), _) => self.line(format!("let v{id} = {};", predicate(it))),
                _ => {}
            }
        }
        for (id, inst) in rule.built.iter().enumerate() {
            let flags = if inst.flags.is_empty() { "0".to_owned() } else { list(&inst.flags, " | ", grant) };
            self.line(format!("let f{id} = {flags};"));
        }
        for (id, inst) in rule.built.iter().enumerate() {
            let results = list(&inst.results, ", ", |value| format!("v{value}"));
            let types =
                list(inst.results.iter().filter_map(|&value| rule.values[value].ty), ", ", |ty| format!("t{ty}"));
            let inputs = list(&inst.inputs, ", ", |value| format!("v{value}.into()"));
            self.line(format!("let [{results}] = cx.build(op::{}, [{types}], &[{inputs}], f{id});", inst.opcode));
        }
        self.line(format!(
            "cx.replace(i0, &[{}]); Some(rewrite)",
            list(&rule.results, ", ", |value| format!("v{value}"))
        ));
    }
}

fn grant(grant: &FlagGrant) -> String {
    let flags =
        format!("{:#x}{}", grant.flags, list(&grant.from, "", |inst| format!(" & cx.func.flags(i{inst}).bits()")));
    grant.when.as_ref().map_or(flags.clone(), |when| format!("(if {} {{ {flags} }} else {{ 0 }})", condition(when)))
}

fn number(it: &Number) -> String {
    let width = match it.sort {
        Sort::Lane(ty) => format!("t{ty}.lane_bits()"),
        Sort::Wide => "128".to_owned(),
    };
    match &it.term {
        Term::Literal(value) => format!("Num::literal({value}, {width})"),
        Term::Float(value) => match it.sort {
            Sort::Lane(ty) => format!("Num::float(f64::from_bits({:#x}), t{ty})", value.to_bits()),
            Sort::Wide => unreachable!("the reader gives every float a type"),
        },
        Term::Value(value) => format!("n{value}"),
        Term::Width(ty) => format!("Num::wide(t{ty}.lane_bits())"),
        Term::KnownZeros(value) => format!("cx.known_zeros(v{value})"),
        Term::KnownOnes(value) => format!("cx.known_ones(v{value})"),
        Term::SignBits(value) => format!("Num::wide(cx.sign_bits(v{value}))"),
        Term::Binary(op, lhs, rhs) => format!("{}.binary(BinaryOp::{op:?}, {})", number(lhs), number(rhs)),
        Term::Count(op, of) => format!("{}.count(CountOp::{op:?})", number(of)),
        Term::Unsigned(of) => format!("{}.unsigned({width})", number(of)),
        Term::Signed(of) => format!("{}.signed({width})", number(of)),
        Term::If(test, then, otherwise) => {
            format!("(if {} {{ {} }} else {{ {} }})", condition(test), number(then), number(otherwise))
        }
    }
}

fn predicate(it: &Predicate) -> String {
    match it {
        Predicate::Int(index) => format!("Comparison::int({index})"),
        Predicate::Float(index) => format!("Comparison::float({index})"),
        Predicate::Value(value) => format!("v{value}"),
        Predicate::Inverse(of) => format!("{}.inverse()", predicate(of)),
        Predicate::Swapped(of) => format!("{}.swapped()", predicate(of)),
        Predicate::Both(first, second) => format!("{}.both({})", predicate(first), predicate(second)),
        Predicate::Either(first, second) => format!("{}.either({})", predicate(first), predicate(second)),
    }
}

fn condition(it: &Condition) -> String {
    match it {
        Condition::Compare(test, lhs, rhs) => format!("{}.holds({}, {})", predicate(test), number(lhs), number(rhs)),
        Condition::SamePredicate(first, second) => format!("({} == {})", predicate(first), predicate(second)),
        Condition::HasFlags(inst, flags) => format!("cx.has_flags(i{inst}, {flags:#x})"),
        Condition::NeverPoison(value) => format!("cx.never_poison(v{value})"),
        Condition::NeverNan(value) => format!("cx.never_nan(v{value})"),
        Condition::Unused(value) => format!("(cx.func.use_count(v{value}) == 0)"),
        Condition::Not(of) => format!("!{}", condition(of)),
        Condition::All(parts) if parts.is_empty() => "true".to_owned(),
        Condition::Any(parts) if parts.is_empty() => "false".to_owned(),
        Condition::All(parts) => format!("({})", list(parts, " && ", condition)),
        Condition::Any(parts) => format!("({})", list(parts, " || ", condition)),
        Condition::Hint(hint) => match hint {
            Hint::OneUse(value) => format!("cx.is_only_for(v{value}, i0)"),
            Hint::IsConstant(value) => format!("cx.func.is_constant(v{value})"),
            Hint::IsVector => "t0.is_vector()".to_owned(),
            Hint::DecidesBranch => "cx.decides_branch(i0)".to_owned(),
            Hint::FeedsAddress => "cx.feeds_address(i0)".to_owned(),
            Hint::BeforeLegalization => "cx.is_before_legalization()".to_owned(),
            Hint::Optimizing => "cx.is_optimizing()".to_owned(),
            Hint::Legal(opcode, value) => format!("cx.selects(op::{opcode}, cx.ty(v{value}))"),
            Hint::Prefers(what, value) => format!("cx.prefers(Preference::{what}, cx.ty(v{value}))"),
            Hint::KeepsAddressing(inner, outer) => format!("cx.keeps_addressing(i0, v{inner}, v{outer})"),
        },
    }
}
