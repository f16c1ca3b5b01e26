//! From processor and feature names to the bits of `Function::features`.

use gisel_mir::Features;
use gisel_mir::request::{Row, Table};

pub struct Feature {
    pub name: &'static str,
    pub bit: Features,
    /// Its own bit and those of all that it implies.
    pub implied: Features,
}

/// Generated from a target's `SubtargetFeature` and `Processor` records.
pub struct Subtargets {
    pub features: &'static [Feature],
    /// The first is the default.
    pub processors: &'static [(&'static str, Features)],
}

/// What a target says of every feature that LLVM has, most of which have no bit.
pub struct OtherFeatures {
    /// A row names a feature with a sign if it holds only for adding it, or only for removing it.
    pub table: Table,
    /// The features without which no vector register is used. Without the first, none holds an argument either.
    pub vector_registers: &'static [&'static str],
    /// The bit that comes with each of these, in which `start*` is every name that starts so.
    pub implied: &'static [(Features, &'static [&'static str])],
}

/// What a function's features leave of the vector registers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum VectorRegisters {
    Usable,
    /// The code does not use them, but its callers may pass floats in them.
    Unusable,
    Absent,
}

impl OtherFeatures {
    pub fn vector_registers(&self, changes: &[Change]) -> VectorRegisters {
        let is_removed =
            |name: &&str| changes.iter().rfind(|change| change.name == *name).is_some_and(|last| !last.adds);
        match self.vector_registers.iter().position(is_removed) {
            None => VectorRegisters::Usable,
            Some(0) => VectorRegisters::Absent,
            Some(_) => VectorRegisters::Unusable,
        }
    }

    /// The row for a change such as `+fma`. Undoing what has a row asks for nothing, and gives `Some(None)`.
    pub fn row(&self, change: Change) -> Option<Option<&'static Row>> {
        let signed = |change: Change| self.table.find(&change.to_string(), "");
        match signed(change).or_else(|| self.table.find(change.name, "")) {
            Some(row) => Some(Some(row)),
            None => signed(Change { adds: !change.adds, ..change }).map(|_| None),
        }
    }

    fn bits_with(&self, name: &str) -> Features {
        let is_meant =
            |pattern: &&str| pattern.strip_suffix('*').map_or(*pattern == name, |start| name.starts_with(start));
        self.implied.iter().filter(|(_, names)| names.iter().any(is_meant)).fold(0, |bits, (bit, _)| bits | bit)
    }
}

/// One entry of a list such as `+fma,-aes`.
#[derive(Debug, Clone, Copy)]
pub struct Change<'a> {
    pub name: &'a str,
    pub adds: bool,
}

impl Change<'_> {
    pub fn list(text: &str) -> impl DoubleEndedIterator<Item = Change<'_>> {
        let entries = text.split(',').filter(|entry| !entry.is_empty());
        entries.map(|entry| Change { name: entry.trim_start_matches(['+', '-']), adds: !entry.starts_with('-') })
    }
}

impl std::fmt::Display for Change<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", if self.adds { '+' } else { '-' }, self.name)
    }
}

impl Subtargets {
    pub fn processor(&self, name: &str) -> Option<Features> {
        self.processors.iter().find(|processor| processor.0 == name).map(|processor| processor.1)
    }

    /// Applies changes to a processor's features. An unknown processor counts as the default.
    pub fn resolve(&self, processor: &str, changes: &[Change], others: &OtherFeatures) -> Features {
        let default = self.processors.first().map_or(0, |processor| processor.1);
        let mut bits = self.processor(processor).unwrap_or(default);
        for change in changes {
            let own = self.features.iter().find(|feature| feature.name == change.name).map(|feature| feature.bit);
            if change.adds {
                let added = own.unwrap_or_else(|| others.bits_with(change.name));
                self.features.iter().filter(|feature| feature.bit & added != 0).for_each(|added| bits |= added.implied);
            } else if let Some(removed) = own {
                let dependants = self.features.iter().filter(|feature| feature.implied & removed != 0);
                dependants.for_each(|dependant| bits &= !dependant.bit);
            }
        }
        bits
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TOY: Subtargets = Subtargets {
        features: &[Feature { name: "short", bit: 1, implied: 1 }, Feature { name: "long", bit: 2, implied: 3 }],
        processors: &[("plain", 0), ("best", 3)],
    };
    static OTHERS: OtherFeatures =
        OtherFeatures { table: Table::new("feature", &[]), vector_registers: &[], implied: &[(2, &["longer*"])] };

    fn resolve(processor: &str, list: &str) -> Features {
        TOY.resolve(processor, &Change::list(list).collect::<Vec<_>>(), &OTHERS)
    }

    #[test]
    fn features_follow_their_implications() {
        assert_eq!(resolve("unheard-of", "+long,+novel"), 3);
        assert_eq!(resolve("plain", "+longer-still"), 3);
        assert_eq!(resolve("best", "-short"), 0);
        assert_eq!(resolve("best", "-long,"), 1);
        assert_eq!(resolve("best", "-longer"), 3);
    }
}
