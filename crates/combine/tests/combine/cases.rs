//! Runs `cases.txt`: for each combine, a function on which it fires and near misses on which it must not.

use gisel_mir::interpret::Random;

use crate::notation::{entries, first_choice, function};
use crate::{TestTarget, check, combine, tracing};

/// The text with every first alternative, and then each text that differs from it in one choice.
fn variants(text: &str) -> Vec<String> {
    let Some((choice, alternatives)) = first_choice(text, ['{', '}']) else { return vec![text.to_owned()] };
    let mut all = variants(&text.replace(choice, alternatives[0]));
    all.extend(alternatives[1..].iter().map(|other| variants(&text.replace(choice, other)).swap_remove(0)));
    all
}

#[test]
fn each_combine_fires_and_stops_at_its_limits() {
    let mut faults = Vec::new();
    for (key, text) in entries(include_str!("cases.txt")) {
        let rule = key.rsplit(' ').next().unwrap();
        let variants = variants(&text);
        assert!(variants.len() > 1, "{key} has no case in which it must not fire");
        for (index, text) in variants.iter().enumerate() {
            let (target, text) = TestTarget::named_in(text);
            let input = function(text, &mut Random::new(0));
            let output = combine(&input, &target, &tracing());
            let was_compared = check(&input, &output, &target, 24);
            if output.has_fired(rule) != (index == 0) || index == 0 && !was_compared {
                faults.push(format!("{key}: {:?} fired on {text}; compared: {was_compared}", output.rules));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
