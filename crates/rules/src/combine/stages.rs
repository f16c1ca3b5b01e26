//! When a rule can fire at all, as far as the hints in its conditions tell.

use super::{Condition, Hint, Rule};

/// In the order of `gisel_combine::Stage`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Optimizing,
    BeforeLegalization,
    AfterLegalization,
}

impl Stage {
    pub const ALL: [Stage; 3] = [Stage::Optimizing, Stage::BeforeLegalization, Stage::AfterLegalization];

    /// Whether `rule` is worth trying.
    pub fn admits(self, rule: &Rule) -> bool {
        rule.conditions.iter().all(|condition| self.may_be(condition, true))
    }

    fn may_be(self, condition: &Condition, truth: bool) -> bool {
        match (condition, truth) {
            (Condition::Hint(Hint::Optimizing), _) => truth == (self == Stage::Optimizing),
            (Condition::Hint(Hint::BeforeLegalization), _) => truth == (self != Stage::AfterLegalization),
            (Condition::Not(of), _) => self.may_be(of, !truth),
            (Condition::All(parts), true) | (Condition::Any(parts), false) => {
                parts.iter().all(|part| self.may_be(part, truth))
            }
            (Condition::All(parts) | Condition::Any(parts), _) => parts.iter().any(|part| self.may_be(part, truth)),
            _ => true,
        }
    }
}
