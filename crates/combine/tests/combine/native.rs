//! The rules that no solver checks, on the random inputs of `native.txt`.

use gisel_mir::interpret::Random;

use crate::notation::{entries, first_choice, function};
use crate::{TestTarget, check, combine, effort, tracing};

const INPUTS: u32 = 60;

/// Expands the macros of a template and makes its choices.
pub fn instance(template: &str, macros: &[(&str, String)], random: &mut Random) -> String {
    let mut text = macros.iter().fold(template.to_owned(), |text, (name, body)| text.replace(name, body.trim()));
    while let Some((choice, alternatives)) = first_choice(&text, ['{', '}']) {
        text = text.replace(choice, random.pick(&alternatives));
    }
    while let Some((choice, alternatives)) = first_choice(&text, ['<', '>']) {
        text = text.replacen(choice, random.pick(&alternatives), 1);
    }
    text
}

#[test]
fn each_rust_rule_refines_random_inputs() {
    let (macros, templates): (Vec<_>, Vec<_>) =
        entries(include_str!("native.txt")).into_iter().partition(|(key, _)| key.starts_with('$'));
    for rule in gisel_combine::rule_list().filter(|rule| rule.file.ends_with(".rs")) {
        assert!(templates.iter().any(|(key, _)| *key == rule.name), "{} has no inputs", rule.name);
    }
    let mut rare = Vec::new();
    for (rule, template) in &templates {
        let mut checked = 0;
        for seed in 0..INPUTS * effort() {
            let mut random = Random::new((template, seed));
            let text = instance(template, &macros, &mut random);
            let (target, text) = TestTarget::named_in(&text);
            let input = function(text, &mut random);
            let output = combine(&input, &target, &tracing());
            checked +=
                u32::from(!output.rules.is_empty() && check(&input, &output, &target, 16) && output.has_fired(rule));
        }
        rare.extend((checked < INPUTS * effort() / 10).then_some((rule, checked)));
    }
    assert!(rare.is_empty(), "too few inputs matched: {rare:?}");
}
