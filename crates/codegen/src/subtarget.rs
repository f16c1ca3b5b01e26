//! From processor and feature names to the bits of `Function::features`.

pub struct Feature {
    pub name: &'static str,
    pub bit: u64,
    /// Its own bit and those of all that it implies.
    pub implied: u64,
}

/// Generated from a target's `SubtargetFeature` and `Processor` records.
pub struct Subtargets {
    pub features: &'static [Feature],
    /// The first is the default.
    pub processors: &'static [(&'static str, u64)],
}

impl Subtargets {
    pub fn processor(&self, name: &str) -> Option<u64> {
        self.processors.iter().find(|processor| processor.0 == name).map(|processor| processor.1)
    }

    /// Applies lists such as `+fma,-aes` to a processor's features. An unknown processor counts as the default and
    /// an unknown feature is left unused, which gives code that runs on the machine that was meant.
    pub fn resolve<'a>(&self, processor: &str, lists: impl IntoIterator<Item = &'a str>) -> u64 {
        let default = self.processors.first().map_or(0, |processor| processor.1);
        let changes = lists.into_iter().flat_map(|list| list.split(','));
        changes.fold(self.processor(processor).unwrap_or(default), |bits, change| {
            let name = change.trim_start_matches(['+', '-']);
            match self.features.iter().find(|feature| feature.name == name) {
                None => bits,
                Some(removed) if change.starts_with('-') => {
                    let dependants = self.features.iter().filter(|feature| feature.implied & removed.bit != 0);
                    dependants.fold(bits, |bits, feature| bits & !feature.bit)
                }
                Some(added) => bits | added.implied,
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TOY: Subtargets = Subtargets {
        features: &[Feature { name: "short", bit: 1, implied: 1 }, Feature { name: "long", bit: 2, implied: 3 }],
        processors: &[("plain", 0), ("best", 3)],
    };

    #[test]
    fn features_follow_their_implications() {
        assert_eq!(TOY.resolve("unheard-of", ["+long,+novel"]), 3);
        assert_eq!(TOY.resolve("best", ["-short"]), 0);
        assert_eq!(TOY.resolve("best", ["-long", ""]), 1);
    }
}
