//! The list of rules and widths on which the solver takes too long.

use std::collections::BTreeMap;

use gisel_mir::Type;

/// `bf16` has the exponents of `f32`, which make it harder than `f16`, so it counts as wider.
const BFLOAT: u32 = 17;

/// For each listed rule, the least width from which it is tested and not proved.
#[derive(Debug, Clone, Default)]
pub struct Stalls(BTreeMap<String, u32>);

impl Stalls {
    /// The list for the rules that gisel is built with.
    pub fn builtin() -> Stalls {
        Stalls::parse(include_str!("../stalls.txt")).expect("a test reads it")
    }

    /// Each line is a rule's name and a width, or `bf16`. `#` starts a comment. An error starts with its line's number.
    pub fn parse(text: &str) -> Result<Stalls, String> {
        let mut stalls = BTreeMap::new();
        for (index, line) in text.lines().enumerate() {
            let words: Vec<&str> = line.split_whitespace().take_while(|word| !word.starts_with('#')).collect();
            let Some((&name, rest)) = words.split_first() else { continue };
            let width = rest
                .first()
                .and_then(|&word| if word == "bf16" { Some(BFLOAT) } else { word.parse().ok() })
                .filter(|_| rest.len() == 1);
            let wrong = || format!("{}: expected a rule's name and a width", index + 1);
            stalls.insert(name.to_owned(), width.ok_or_else(wrong)?);
        }
        Ok(Stalls(stalls))
    }

    pub fn lists(&self, rule: &str, ty: Type) -> bool {
        self.0.get(rule).is_some_and(|&width| width <= if ty == Type::BF16 { BFLOAT } else { ty.bits() })
    }

    pub fn rules(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }
}
