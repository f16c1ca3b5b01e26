//! Finds rules that can never fire, because an earlier one matches all that they do.
//!
//! Conditions are compared as they were written, so one that follows from another only by arithmetic is not noticed.

use crate::combine::{Condition, Hint, Rule, Source, TypeCheck, TypeId, ValueId, input_position, orders};

/// The first rule that an earlier one makes unreachable, with that earlier rule.
pub fn first_unreachable(rules: &[Rule]) -> Option<(usize, &Rule)> {
    rules.iter().enumerate().find_map(|(index, rule)| {
        let earlier = rules[..index].iter().find(|earlier| shadows(earlier, rule))?;
        Some((index, earlier))
    })
}

fn shadows(general: &Rule, special: &Rule) -> bool {
    // Where what the general rule builds is illegal, the other still gets its turn.
    let after_legalization = Condition::Not(Box::new(Condition::Hint(Hint::BeforeLegalization)));
    let is_fallback = !general.built.is_empty() && special.conditions.contains(&after_legalization);
    general.pattern[0].opcode == special.pattern[0].opcode
        && !is_fallback
        && orders(general).into_iter().filter_map(|swaps| embed(general, special, swaps)).any(|image| {
            general.type_checks.iter().all(|&check| is_implied(check, general, special, &image))
                && general.condition_texts.iter().all(|text| {
                    let renamed = rename(text, general, special, &image);
                    special.condition_texts.contains(&renamed)
                })
        })
}

/// For each value of the pattern of `general`, the value of `special` that it binds.
fn embed(general: &Rule, special: &Rule, swaps: u32) -> Option<Vec<Option<ValueId>>> {
    let mut image: Vec<Option<ValueId>> = vec![None; general.values.len()];
    for (id, inst) in general.pattern.iter().enumerate() {
        let other = match inst.results.iter().find_map(|&result| image[result]).map(|it| &special.values[it].source) {
            None => &special.pattern[0],
            Some(&Source::Matched(other)) => &special.pattern[other],
            Some(_) => return None,
        };
        let is_swapped = swaps.unbounded_shr(id as u32) & 1 != 0;
        if other.opcode != inst.opcode || is_swapped && inst.opcode.ends_with("CMP") {
            return None;
        }
        let inputs = (0..inst.inputs.len()).map(|index| other.inputs[input_position(inst, index, is_swapped)]);
        for (&own, bound) in inst.results.iter().chain(&inst.inputs).zip(other.results.iter().copied().chain(inputs)) {
            let source = &general.values[own].source;
            if *image[own].get_or_insert(bound) != bound
                || source.is_constant() && *source != special.values[bound].source
            {
                return None;
            }
        }
    }
    Some(image)
}

fn is_implied(check: TypeCheck, general: &Rule, special: &Rule, image: &[Option<ValueId>]) -> bool {
    let type_of = |value: ValueId| special.values[image[value]?].ty;
    let counterpart = |ty: TypeId| type_of(general.witness(ty)?);
    match check {
        TypeCheck::Same(first, second) => type_of(first) == type_of(second),
        TypeCheck::Narrower(narrow, wide) => {
            counterpart(narrow).zip(counterpart(wide)).is_some_and(|pair| special.narrower.contains(&pair))
        }
        TypeCheck::Kind(value, kind) => type_of(value).is_some_and(|ty| special.types[ty].kind == kind),
        TypeCheck::Width(value, bits) => type_of(value).is_some_and(|ty| special.types[ty].width == Some(bits)),
    }
}

/// A condition of `general`, with the names that `special` has for its values.
fn rename(text: &str, general: &Rule, special: &Rule, image: &[Option<ValueId>]) -> String {
    let mut parts = text.split('$');
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |renamed, part| {
        let (name, rest) = part.split_at(part.find([',', ')']).unwrap_or(part.len()));
        let bound = general.values.iter().position(|value| value.name == name).and_then(|value| image[value]);
        format!("{renamed}${}{rest}", bound.map_or("?", |value| &special.values[value].name))
    })
}
