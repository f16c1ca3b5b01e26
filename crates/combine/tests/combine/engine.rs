//! The rules together: on random programs, turned off, traced, and on very long functions.

use gisel_combine::{Combiner, Event, LoadedRules, Options, Stage};
use gisel_mir::interpret::Random;

use crate::declarative::{RULES, assert_interpreter_agrees};
use crate::language::read;
use crate::native::instance;
use crate::notation::function;
use crate::{TestTarget, check, combine, effort, tracing};

/// Steps that read and write the narrow values `n0` and `n1`, the wide ones `w0` and `w1`, and the truth value `t`.
const STEPS: [&str; 12] = [
    "n<0|1> = <add|sub|mul|and|or|xor><||.nsw|.nuw>(n<0|1>, <n0|n1|?|?>)",
    "w<0|1> = <add|sub|mul|and|or|xor|umin|smax>(<w0|w1|w0|w1|?.$wide>, <w0|w1|?|?>)",
    "w<0|1> = <shl|lshr|ashr|rotl><|||.exact|.nuw>(w<0|1>, <1|2|3|7|8|15|and(w1, 7)>)",
    "n<0|1> = <shl|lshr|ashr|udiv|sdiv|urem|srem>(n<0|1>, <1|2|3|4|7>)",
    "w<0|1> = <zext|sext|zext.nneg>.$wide(<n0|n1|t>)",
    "n<0|1> = <trunc.$narrow(w0)|trunc.$narrow(w1)|xor(n0, -1)|sub(0, n1)|abs(n0)|freeze(n1)>",
    "t = icmp.<eq|ne|ult|ule|ugt|slt|sge|sgt>(<n0, n1|n1, ?|n0, 0|w0, w1|w1, ?|w0, 0>)",
    "t = <and|or|xor>(t, <1|icmp.<eq|ne|ult|sgt>(n0, ?)>)",
    "w<0|1> = select(t, <w0|w1|?.$wide>, <w0|w1|?|0>)",
    "<n0|n1>, t = <uaddo|ssubo|umulo>(n0, <n1|?>)",
    "<n0 = load.$narrow|w0 = load.$wide>(ptr_add(p, <0|1|2|4|8>))",
    "store(<n0|n1|w1|?.$narrow>, ptr_add(<p|p|q>, <0|1|2|4|8>))",
];

#[test]
fn random_programs_keep_their_meaning() {
    let macros = [("$narrow", "{i8|i8|i16|i32}".to_owned()), ("$wide", "{i33|i64|i64}".to_owned())];
    let (mut compared, count) = (0, 500 * effort());
    for seed in 0..count {
        let mut random = Random::new(seed);
        let steps: Vec<&str> = (0..3 + random.below(16)).map(|_| random.pick(&STEPS)).collect();
        let start = "<|||plain |late >n0 = x.$narrow; n1 = y.$narrow; w0 = a.$wide; w1 = b.$wide; t = c";
        let text =
            instance(&format!("{start}; {}; return(n0, w0<||, t|, n1, w1>)", steps.join("; ")), &macros, &mut random);
        let (target, text) = TestTarget::named_in(&text);
        let input = function(text, &mut random);
        let output = combine(&input, &target, &tracing());
        compared += u32::from(check(&input, &output, &target, 16));
        if seed % 4 == 0 {
            assert_interpreter_agrees(&input, &output, &target);
        }
    }
    assert!(compared > count * 9 / 10);
}

fn events(text: &str, options: &Options) -> Vec<Event> {
    let (mut func, mut combiner) = (function(text, &mut Random::new(0)), Combiner::default());
    combiner.run(&mut func, &TestTarget::EARLY, TestTarget::EARLY.legality(), Stage::BeforeLegalization, options);
    combiner.take_events()
}

#[test]
fn a_rule_is_turned_off_by_name() {
    let input = function("return(mul(x, 8), copy(y))", &mut Random::new(0));
    for (off, left) in [("mul_power_of_two", "propagate_copy"), ("propagate_copy", "mul_power_of_two")] {
        let options = Options { disabled: vec![off.to_owned()], ..tracing() };
        assert_eq!(combine(&input, &TestTarget::EARLY, &options).rules, [left]);
        assert_eq!(options.unknown_rule(), None);
    }
    assert_eq!(Options { disabled: vec!["none".to_owned()], ..tracing() }.unknown_rule(), Some("none"));
}

#[test]
fn a_firing_names_its_source_line() {
    for (text, wanted) in [("return(mul(x, 8))", "def mul_power_of_two"), ("return(copy(x))", "cx.commit(inst)")] {
        let [Event::Fired(firing)] = &events(text, &tracing())[..] else { panic!("not one firing on {text}") };
        let source = std::fs::read_to_string(format!("{}/{}", env!("CARGO_MANIFEST_DIR"), firing.file)).unwrap();
        assert!(source.lines().nth(firing.line as usize - 1).unwrap().contains(wanted), "{firing:?}");
        assert_eq!(firing.before.len(), 1);
    }
}

#[test]
fn a_miss_names_the_first_failed_check() {
    let reason = |rule: &str, text: &str| {
        let watched = RULES.iter().find(|known| known.name == rule).cloned();
        let misses = events(text, &Options { watched, ..Options::default() });
        let Some(Event::Missed(miss)) = misses.last() else { panic!("no miss on {text}") };
        miss.reason.clone()
    };
    assert_eq!(reason("mul_power_of_two", "return(mul(x, 7))"), "(is_power_of_two $c) does not hold for $c = 7");
    assert!(reason("mul_power_of_two", "return(mul(x, y))").ends_with("is not a constant"));
    assert!(reason("sub_cancels_add", "return(sub(mul(x, y), y))").ends_with("is not the result of G_ADD"));
}

#[test]
fn rules_that_undo_each_other_stop() {
    let rules = read("def flip : Rule<(G_ADD $x, $y), (G_ADD $y, $x)>;").unwrap();
    let input = function("return(add(x, y))", &mut Random::new(0));
    let output = combine(&input, &TestTarget::EARLY, &Options { loaded: LoadedRules::new(rules), ..tracing() });
    assert!((1000..2000).contains(&output.rules.len()));
    assert_eq!(output.func.insts(output.func.entry()).count(), 3);
}

#[test]
fn a_rule_fires_only_at_widths_that_the_prover_takes() {
    for (rule, text, fires) in [
        ("sub_cancels_add", "return(sub(add(x.i24, y.i24), y))", true),
        ("sub_cancels_add", "return(sub(add(x.i65, y.i65), y))", false),
        ("sub_cancels_add", "return(sub(add(x.i128, y.i128), y))", true),
        ("trunc_of_trunc", "return(trunc.i8(trunc.i24(x.i64)))", true),
        ("trunc_of_trunc", "return(trunc.i7(trunc.i24(x.i64)))", false),
        ("lshr_undoes_shl", "return(lshr(shl.nuw(x.i32, n.i64), n))", true),
        ("lshr_undoes_shl", "return(lshr(shl.nuw(x.i32, n.i24), n))", false),
    ] {
        let input = function(text, &mut Random::new(0));
        let output = combine(&input, &TestTarget::EARLY, &tracing());
        assert_eq!(output.rules.iter().any(|fired| fired == rule), fires, "{text}");
        assert_interpreter_agrees(&input, &output, &TestTarget::EARLY);
    }
}

#[test]
fn rewrites_grow_with_the_function_and_no_faster() {
    for step in [
        "x = add(add(x, 1), y);",
        "p = ptr_add(ptr_add(p, 8), a);",
        "x = shl(xor(x, y), 1);",
        "c = xor(and(c, icmp.eq(x, y)), 1);",
    ] {
        let rewrites = |length| {
            let input = function(&format!("{} return(x, p, c)", step.repeat(length)), &mut Random::new(0));
            combine(&input, &TestTarget::EARLY, &tracing()).rules.len()
        };
        assert!(rewrites(400) <= 4 * 400, "{step} takes {} rewrites", rewrites(400));
    }
}
