//! Every pattern fires on some legal function. One that cannot is hidden by another, or matches what is never legal.

mod examples;

use std::collections::BTreeSet;
use std::path::Path;

use gisel_mir::interpret::Random;
use gisel_rules::selection::place_of;

use super::selection::count;
use crate::cli::patterns::{BUILT_IN, with_selection};
use crate::{Compiler, OptLevel, Options, RelocationModel};

/// The rarest patterns need several constants to agree.
const MOST_TRIES: usize = 4000;

fn every_pattern_fires(name: &str, features: [&str; 2]) {
    let target = BUILT_IN.iter().find(|target| target.name == name).unwrap();
    let options = Options::new().triple(name).threads(1).verify(true);
    let mut compilers = [
        options.clone().opt_level(OptLevel::O2).features(features[0]).relocation_model(RelocationModel::Pic),
        options.clone().opt_level(OptLevel::O2).features(features[1]).relocation_model(RelocationModel::Static),
        options.opt_level(OptLevel::O0),
    ]
    .map(Compiler::new);
    let silent = with_selection(&target.records().unwrap(), |selection| {
        let (mut fired, mut silent, mut random) = (BTreeSet::<u32>::new(), String::new(), Random::new(name));
        let examples = examples::Examples::new(selection);
        for record in selection.records() {
            let (rules, mut last): (Vec<_>, _) = (selection.rules_of(record).collect(), String::new());
            for _ in 0..MOST_TRIES {
                if fired.contains(&(record.id().index() as u32)) {
                    break;
                }
                last = examples.function(random.pick(&rules), &mut random);
                match count(&mut compilers[random.below(3) as usize], Path::new("example.mir"), last.as_bytes()) {
                    Ok(counts) => fired.extend(counts.iter().flat_map(|counts| &counts.fired)),
                    Err(error) => panic!("{error}\n{last}"),
                }
            }
            if !fired.contains(&(record.id().index() as u32)) {
                let example = if silent.is_empty() { last.as_str() } else { "" };
                silent += &format!("{} {}\n{example}\n", place_of(record), rules[0].title(selection.target));
            }
        }
        Ok(silent)
    });
    assert!(silent.as_ref().unwrap().is_empty(), "these never fire:\n{}", silent.unwrap());
}

#[test]
fn every_pattern_of_x86_64_fires() {
    let features = "+avx512bitalg,+avx512cd,+avx512dq,+avx512vpopcntdq,+bmi,+bmi2,+lzcnt,+popcnt";
    every_pattern_fires("x86_64", [features, &format!("{features},+avx512vl")]);
}

#[test]
fn every_pattern_of_aarch64_fires() {
    every_pattern_fires("aarch64", ["+fullfp16,+rcpc"; 2]);
}
