//! What the reader of rules refuses.

use gisel_rules::combine::{self, Rule};

pub fn read(text: &str) -> Result<Vec<Rule>, String> {
    let records = combine::loader().load_text("mine.td", &format!("include \"gisel/Combine.td\"\n{text}"));
    records.and_then(|records| combine::read_runnable(&records)).map_err(|fault| fault.to_string())
}

#[test]
fn a_faulty_rule_is_reported_with_its_line() {
    for (rule, wanted) in [
        ("(G_ADD $x), (use $x)", "G_ADD takes 2 input(s)"),
        ("(G_ADD $x, 0), (use $y)", "$y is not defined"),
        ("(G_ADD $x, $c), (use $x), (when (eq $c, 0))", "the pattern must say const:$c"),
        ("(G_ADD $x, $y), (G_FADD $x, $y)", "of two kinds"),
        ("(G_ADD $x, $y), (G_ZEXT $x)", "keep its type"),
        ("(G_ADD $x, $y), (G_ZEXT (G_TRUNC $x))", "nothing tells the type"),
        ("(G_ADD $x, $y), (use $x), (when (prefers \"Speed\", $x))", "is not one of"),
        ("(G_ADD $x, $y), (use $x), (when (add $x, $y))", "is not a condition"),
        ("(G_FADD $x, (float \"0.1\")), (use $x)", "must be exact"),
        ("(G_ICMP olt, $x, $y), (use 0)", "is not a predicate of G_ICMP"),
    ] {
        let message = read(&format!("def bad : Rule<{rule}>;")).unwrap_err();
        assert!(message.starts_with("mine.td:2:") && message.contains(wanted), "{rule}: {message}");
    }
}

#[test]
fn an_unreachable_rule_is_an_error() {
    let after = |first: &str, second: &str| read(&format!("def first : Rule<{first}>;\ndef second : Rule<{second}>;"));
    let general = "(G_ADD $x, (G_NEG $y)), (G_SUB $x, $y)";
    let special = "(G_ADD (G_NEG (one_use (G_MUL $a, $b))), $a), (G_MUL $a, (G_SUB 1, $b))";
    let message = after(general, special).unwrap_err();
    assert!(message.contains("rule 'second' is unreachable: 'first' at mine.td:2"), "{message}");
    assert!(after(general, general).is_err());
    assert!(after(special, general).is_ok());
    assert!(after("(G_TRUNC (G_ZEXT $x)), (use $x)", "(G_TRUNC (G_ZEXT $x)), (G_ZEXT $x)").is_ok());
    assert!(after(general, &format!("{special}, (when (not before_legalization))")).is_ok());
}
