//! The C++ in combine rules, where `${name}` stands for something that the rule matched.

use gisel_tablegen::{Record, Result};
use rustc_hash::FxHashMap;

/// The C++ expression for each name.
#[derive(Default)]
pub struct Bindings<'a>(FxHashMap<&'a str, String>);

impl<'a> Bindings<'a> {
    /// The first binding of a name stays. Later ones are other operands with the same register.
    pub fn bind(&mut self, name: &'a str, expression: String) {
        self.0.entry(name).or_insert(expression);
    }

    pub fn get(&self, name: &str) -> Option<String> {
        self.0.get(name).cloned()
    }

    /// A backslash makes the next character plain text, and is dropped.
    pub fn expand(&self, code: &str, owner: Record) -> Result<String> {
        let (mut expanded, mut rest) = (String::new(), code.chars());
        while let Some(next) = rest.next() {
            if next == '\\' {
                expanded.extend(rest.next());
            } else if let Some(reference) = rest.as_str().strip_prefix('{').filter(|_| next == '$') {
                let (name, after) =
                    reference.split_once('}').ok_or_else(|| owner.error("'${' in C++ code has no '}'"))?;
                let unknown = || owner.error(format!("the C++ code uses ${{{name}}}, which the rule does not match"));
                expanded += self.0.get(name).ok_or_else(unknown)?;
                rest = after.chars();
            } else {
                expanded.push(next);
            }
        }
        Ok(expanded)
    }
}

/// Distinct pieces of C++, numbered in the order in which they were met.
#[derive(Default)]
pub struct Pool(pub Vec<String>);

impl Pool {
    pub fn add(&mut self, code: String) -> u32 {
        self.0.iter().position(|known| *known == code).unwrap_or_else(|| {
            self.0.push(code);
            self.0.len() - 1
        }) as u32
    }
}

/// All the C++ that a combiner's table refers to.
#[derive(Default)]
pub struct Pools {
    pub predicates: Pool,
    pub actions: Pool,
    /// Sets of instruction flags.
    pub texts: Pool,
}
