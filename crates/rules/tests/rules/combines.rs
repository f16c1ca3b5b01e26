//! What the reader makes of combine rules, and the signatures that it takes from the table of opcodes.

use std::cmp::Ordering;

use gisel_opcodes::{Opcode, Traits};
use gisel_rules::combine::{self, Rule, Signature, Slot, Source, TypeKind, ValueId};

/// The text starts on line 2 of `mine.td`.
fn read(text: &str) -> gisel_tablegen::Result<Vec<Rule>> {
    let records = combine::loader().load_text("mine.td", &format!("include \"gisel/Combine.td\"\n{text}"))?;
    combine::read_runnable(&records)
}

fn named(rule: &Rule, name: &str) -> ValueId {
    rule.values.iter().position(|value| value.name == name).unwrap()
}

#[test]
fn signatures_come_from_the_table_of_opcodes() {
    const INT: Slot = Slot::Value(TypeKind::Int);
    let plain = Signature { results: &[INT], inputs: &[INT, INT], commutes_at: None, resizes: None };
    assert_eq!(Signature::of("G_SUB"), Some(plain));
    assert_eq!(Signature::of("G_ADD"), Some(Signature { commutes_at: Some(0), ..plain }));
    assert_eq!(Signature::of("G_SHL"), Some(Signature { inputs: &[INT, Slot::Amount], ..plain }));
    assert_eq!(Signature::of("G_UADDO").unwrap().results, [INT, Slot::Bool]);
    assert_eq!(Signature::of("G_ICMP").unwrap().commutes_at, Some(1));
    assert_eq!(Signature::of("G_TRUNC").unwrap().resizes, Some(Ordering::Less));
    assert_eq!(Signature::of("G_FPEXT").unwrap().resizes, Some(Ordering::Greater));
    assert_eq!(Signature::of("G_LOAD"), None);
    for opcode in Opcode::all() {
        let name = opcode.desc().name;
        assert_eq!(Signature::of(name).is_some(), opcode.is(Traits::PROVABLE), "{name}");
    }
}

#[test]
fn a_rule_becomes_a_pattern_and_what_replaces_it() {
    let rule = &read("def mine : Rule<(G_SUB (G_OR $x, $y), (G_AND $x, $y)), (G_XOR $y, $x)>;").unwrap()[0];
    assert_eq!((&*rule.name, &*rule.file, rule.line), ("mine", "mine.td", 2));
    let (x, y) = (named(rule, "x"), named(rule, "y"));
    let [root, or, and] = &rule.pattern[..] else { panic!("{:?}", rule.pattern) };
    assert_eq!([&root.opcode, &or.opcode, &and.opcode], ["G_SUB", "G_OR", "G_AND"]);
    assert_eq!([&root.inputs, &or.inputs, &and.inputs], [&[or.results[0], and.results[0]], &[x, y], &[x, y]]);
    let [built] = &rule.built[..] else { panic!("{:?}", rule.built) };
    assert_eq!((&*built.opcode, &built.inputs, &built.results), ("G_XOR", &vec![y, x], &rule.results));
    assert_eq!(rule.duplicated_inputs().count(), 0);
}

#[test]
fn types_and_sources_are_inferred() {
    let rule = &read("def mine : Rule<(G_MUL (G_ZEXT i8:$x), const:$c), (use $c), (when (eq $c, 0))>;").unwrap()[0];
    let [x, c, root] = ["x", "c", "root"].map(|name| &rule.values[named(rule, name)]);
    assert_eq!([&x.source, &c.source, &root.source], [&Source::Input, &Source::Constant, &Source::Matched(0)]);
    assert_eq!(c.ty, root.ty);
    let (narrow, wide) = (x.ty.unwrap(), root.ty.unwrap());
    assert_eq!([narrow, wide].map(|ty| rule.types[ty].width), [Some(8), None]);
    assert_eq!(rule.narrower, [(narrow, wide)]);
}

#[test]
fn an_input_that_the_result_reads_more_often_is_known() {
    let rule = &read("def mine : Rule<(G_MUL $x, 2), (G_ADD $x, $x)>;").unwrap()[0];
    assert_eq!(rule.duplicated_inputs().collect::<Vec<_>>(), [named(rule, "x")]);
}

#[test]
fn a_fault_is_reported_at_its_rule() {
    let sound = "def sound : Rule<(G_ADD $x, 0), (use $x)>;";
    for (rule, message) in [
        ("(G_SUB $x, 0), (use $y)", "in rule 'bad': $y is not defined"),
        ("(G_SUB i8:$x, i16:$y), (use $x)", "in rule 'bad': one value would have both 8 and 16 bits"),
        (
            "(G_ADD (G_MUL $a, $b), 0), (G_MUL $b, $a)",
            "rule 'bad' is unreachable: 'sound' at mine.td:2 comes first and matches all that it does",
        ),
    ] {
        let error = read(&format!("{sound}\r\n  def bad : Rule<{rule}>;")).unwrap_err();
        assert_eq!((error.position().unwrap().to_string(), error.message()), ("mine.td:3:7".to_owned(), message));
    }
}
