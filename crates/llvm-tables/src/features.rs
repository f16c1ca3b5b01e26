//! The subtarget features and hardware modes that rules require. Each gets a bit, and each set of them a name.

use gisel_rules::pattern::ModeChoice;
use gisel_rules::target::{Types, flag, listed, text};
use gisel_tablegen::Record;
use rustc_hash::FxHashMap;

/// A condition that is worked out once for a subtarget or function.
pub struct Feature {
    pub name: String,
    /// A C++ expression.
    pub condition: String,
    pub is_per_function: bool,
}

#[derive(Default)]
pub struct Features<'a> {
    pub all: Vec<Feature>,
    /// As places in `all`.
    pub sets: Vec<Vec<usize>>,
    predicates: FxHashMap<Record<'a>, Option<usize>>,
    modes: FxHashMap<ModeChoice, Option<usize>>,
    set_numbers: FxHashMap<Vec<usize>, u32>,
}

impl<'a> Features<'a> {
    /// The number of the set of these conditions, unless they always hold.
    pub fn set(&mut self, predicates: &[Record<'a>], mode: Option<ModeChoice>, types: &Types) -> Option<u32> {
        let mut set: Vec<usize> = predicates.iter().filter_map(|&predicate| self.predicate(predicate)).collect();
        set.extend(mode.and_then(|mode| self.mode(mode, types)));
        if set.is_empty() {
            return None;
        }
        Some(*self.set_numbers.entry(set).or_insert_with_key(|set| {
            self.sets.push(set.clone());
            self.sets.len() as u32 - 1
        }))
    }

    pub fn set_name(&self, set: &[usize]) -> String {
        set.iter().fold("GIFBS".to_owned(), |name, &feature| name + "_" + &self.all[feature].name)
    }

    fn predicate(&mut self, predicate: Record<'a>) -> Option<usize> {
        *self.predicates.entry(predicate).or_insert_with(|| {
            let (name, condition) = (predicate.name().to_owned(), text(predicate, "CondString").to_owned());
            add(&mut self.all, Feature { name, condition, is_per_function: flag(predicate, "RecomputePerFunction") })
        })
    }

    fn mode(&mut self, choice: ModeChoice, types: &Types) -> Option<usize> {
        if let Some(&known) = self.modes.get(&choice) {
            return known;
        }
        let holds = |mode: usize| {
            let conditions = listed(types.modes[mode - 1], "Predicates").map(|predicate| text(predicate, "CondString"));
            let conditions = conditions.filter(|condition| !condition.is_empty());
            conditions.map(|condition| format!("({condition})")).collect::<Vec<_>>().join(" && ")
        };
        let condition = match choice {
            ModeChoice::Is(mode) => holds(mode),
            ModeChoice::NoneOf(modes) => {
                let modes = (1..=types.modes.len()).filter(|mode| modes >> mode & 1 != 0);
                modes.map(|mode| format!("!({})", holds(mode))).collect::<Vec<_>>().join(" && ")
            }
        };
        let name = format!("HwMode{}", self.modes.values().flatten().count());
        let feature = add(&mut self.all, Feature { name, condition, is_per_function: false });
        self.modes.insert(choice, feature);
        feature
    }
}

fn add(all: &mut Vec<Feature>, feature: Feature) -> Option<usize> {
    (!feature.condition.is_empty()).then(|| {
        all.push(feature);
        all.len() - 1
    })
}
