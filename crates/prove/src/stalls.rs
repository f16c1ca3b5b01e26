//! The list of rules and widths on which the solver takes too long.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use gisel_mir::Type;

/// `bf16` has the exponents of `f32`, which make it harder than `f16`, so it counts as wider.
const BFLOAT: u32 = 17;

/// For each listed rule, the widths at which it is tested and not proved.
#[derive(Debug, Clone, Default)]
pub struct Stalls(BTreeMap<String, Vec<RangeInclusive<u32>>>);

fn widths(word: &str) -> Option<RangeInclusive<u32>> {
    match word.split_once('-') {
        Some((first, last)) => Some(first.parse().ok()?..=last.parse().ok()?),
        None if word == "bf16" => Some(BFLOAT..=u32::MAX),
        None => Some(word.parse().ok()?..=u32::MAX),
    }
}

impl Stalls {
    /// The list for the rules that gisel is built with.
    pub fn builtin() -> Stalls {
        Stalls::parse(include_str!("../stalls.txt")).expect("a test reads it")
    }

    /// Each line is a rule's name and its widths: a range such as `34-63`, or a width or `bf16` with all that are wider.
    /// `#` starts a comment. An error starts with its line's number.
    pub fn parse(text: &str) -> Result<Stalls, String> {
        let mut stalls = BTreeMap::new();
        for (index, line) in text.lines().enumerate() {
            let mut words = line.split_whitespace().take_while(|word| !word.starts_with('#'));
            let Some(name) = words.next() else { continue };
            let ranges = words.map(widths).collect::<Option<Vec<_>>>().filter(|ranges| !ranges.is_empty());
            let wrong = || format!("{}: expected a rule's name and a width", index + 1);
            stalls.insert(name.to_owned(), ranges.ok_or_else(wrong)?);
        }
        Ok(Stalls(stalls))
    }

    pub fn lists(&self, rule: &str, ty: Type) -> bool {
        let width = if ty == Type::BF16 { BFLOAT } else { ty.bits() };
        self.0.get(rule).into_iter().flatten().any(|range| range.contains(&width))
    }

    pub fn rules(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }
}
