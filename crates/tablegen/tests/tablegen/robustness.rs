//! No input overflows the stack, panics or hangs, and files load however an editor saved them.

use crate::{OPERATORS, STATEMENTS, error, load, printed};
use gisel_tablegen::Loader;

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    let text = format!("#ifndef X\n{STATEMENTS}def Text {{ code C = [{{é\nb}}]; }} // ünï\n#endif\n");
    let expected = printed(&load(&text));
    for saved in [text.replace('\n', "\r\n"), format!("\u{feff}{text}"), text.trim_end().to_owned()] {
        assert_eq!(printed(&load(&saved)), expected);
    }
}

#[test]
fn runaway_input_is_refused_by_a_named_limit() {
    let doubled = |start, step| format!("def op; defvar v = !foldl({start}, !range(100), a, i, {step});");
    let cases = [
        (format!("defvar v = {};", "[".repeat(100_000)), "nested syntax"),
        ("if 1 then ".repeat(100_000), "nested syntax"),
        (format!("deftype T = {}", "list<".repeat(100_000)), "nested syntax"),
        ("class C<int n> { int V = C<!add(n, 1)>.V; } def A : C<0>;".to_owned(), "recursion"),
        ("def op; defvar v = !foldl((op), !range(5000), a, i, (op a));".to_owned(), "nesting in a value"),
        (doubled("(op)", "(op a, a)"), "parts in a value"),
        (doubled("\"ab\"", "a # a"), "bytes in a string"),
        ("defvar v = !range(1000000000000);".to_owned(), "parts in a value"),
        ("foreach i = 0...9223372036854775807 in def;".to_owned(), "parts in a value"),
        ("def A { bits<4000000000> B; }".to_owned(), "bits in a value"),
        ("defvar r = !range(99999); foreach i = r in foreach j = r in {}".to_owned(), "evaluation steps"),
    ];
    for (text, limit) in cases {
        let error = error(&text);
        assert!(error.message().contains(limit) && error.position().is_some(), "{}", error.message());
    }
    let looping = "include \"self.td\"";
    let error = Loader::new().embed("self.td", looping).load_text("top.td", looping).unwrap_err();
    assert_eq!(error.message(), "the limit of 200 nested includes is exceeded");
}

#[test]
fn deep_but_finite_input_loads_and_prints() {
    let records = load(
        "class Sum<int n> { int V = !if(n, !add(n, Sum<!sub(n, 1)>.V), 0); } def op;
         def A : Sum<2000> { list<dag> Deep = [!foldl((op), !range(1990), a, i, (op a))]; }",
    );
    assert_eq!(records.def("A").unwrap().int("V"), Ok(2_001_000));
    assert!(printed(&records).contains(&")".repeat(1991)));
    records.dump_json(&mut std::io::sink()).unwrap();
}

#[test]
fn mutated_input_loads_or_fails_with_a_position() {
    let mut state = 0x2545_f491_4f6c_dd1d_u64;
    let mut random = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % bound
    };
    let oddities = ["?", "-1", "\"\"", "[]", "[?]", "{}", "NAME", "é", "\0", "\n#else\n", "9223372036854775807", ""];
    let mut loaded = 0;
    for round in 0..1200 {
        let source = [OPERATORS, STATEMENTS][round % 2];
        let mut pieces: Vec<&str> = source.split_inclusive(|c: char| !c.is_alphanumeric()).collect();
        let place = random(pieces.len());
        let (word, sign) = pieces[place].split_at(pieces[place].len() - 1);
        let other = pieces[random(pieces.len())];
        let new = match random(4) {
            0 => [word, &other[other.len() - 1..]].concat(),
            1 => [&other[..other.len() - 1], sign].concat(),
            _ => [oddities[random(oddities.len())], sign].concat(),
        };
        pieces[place] = &new;
        match Loader::new().load_text("mutant.td", &pieces.concat()) {
            Ok(records) => loaded += usize::from(!printed(&records).is_empty()),
            Err(error) => assert!(error.to_string().starts_with("mutant.td:"), "{error}"),
        }
    }
    assert!((50..1100).contains(&loaded), "{loaded} mutants loaded");
}
