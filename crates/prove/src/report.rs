//! What became of one rule.

use std::fmt;

use gisel_mir::Type;

use crate::{Combinations, Counterexample};

/// Each list has the widths, or float formats, at which the rule can apply.
#[derive(Clone, Default)]
pub struct Report {
    pub proved: Vec<Type>,
    /// Listed as stalling the solver, and right on random and edge values.
    pub tested: Vec<Type>,
    /// Not listed, and not decided in time.
    pub timed_out: Vec<Type>,
    /// Types over the widest that was asked for were left out.
    pub is_partial: bool,
    pub combinations: Combinations,
    pub counterexample: Option<Box<Counterexample>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Proved,
    /// Proved at each width but those listed, where it passed its tests.
    Tested,
    /// It applies at none of the widths that were asked for.
    Skipped,
    /// It has too many combinations of widths, and no counterexample at some of them.
    Sampled,
    TimedOut,
    /// Its conditions hold at no width.
    NeverApplies,
    Refuted,
}

impl Verdict {
    pub fn is_failure(self) -> bool {
        !matches!(self, Verdict::Proved | Verdict::Tested | Verdict::Skipped)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let names =
            ["proved", "tested at listed widths", "skipped", "only sampled", "timed out", "never applying", "refuted"];
        out.write_str(names[*self as usize])
    }
}

impl Report {
    pub fn verdict(&self) -> Verdict {
        match () {
            _ if self.counterexample.is_some() => Verdict::Refuted,
            _ if !self.timed_out.is_empty() => Verdict::TimedOut,
            _ if self.combinations == Combinations::TooMany => Verdict::Sampled,
            _ if !self.tested.is_empty() => Verdict::Tested,
            _ if self.proved.is_empty() && self.is_partial => Verdict::Skipped,
            _ if self.proved.is_empty() => Verdict::NeverApplies,
            _ => Verdict::Proved,
        }
    }
}

/// Such as `1-64 128`, or `f16 f32`.
fn widths(types: &[Type]) -> String {
    let runs = types.chunk_by(|before, after| !after.is_float() && before.bits() + 1 == after.bits());
    let words = runs.map(|run| match run {
        [only] if only.is_float() => only.to_string(),
        [first, .., last] => format!("{}-{}", first.bits(), last.bits()),
        _ => run[0].bits().to_string(),
    });
    words.collect::<Vec<_>>().join(" ")
}

/// One line, without the counterexample.
impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(counterexample) = &self.counterexample {
            return write!(out, "refuted at {}", widths(&[counterexample.ty]));
        }
        match self.verdict() {
            Verdict::NeverApplies if self.combinations == Combinations::WhereItFires => {
                return out
                    .write_str("never applies: combinations of widths are sampled, and its conditions hold at none");
            }
            Verdict::NeverApplies => return out.write_str("never applies: its conditions hold at no width"),
            Verdict::Skipped => return out.write_str("skipped: it needs wider types"),
            Verdict::Sampled => {
                return out
                    .write_str("only sampled: it has too many combinations of widths, and some were not checked");
            }
            _ => {}
        }
        let lists = [("timed out", &self.timed_out), ("proved", &self.proved), ("tested", &self.tested)];
        let parts =
            lists.iter().filter(|list| !list.1.is_empty()).map(|list| format!("{} at {}", list.0, widths(list.1)));
        out.write_str(&parts.collect::<Vec<_>>().join("; "))?;
        match self.combinations {
            Combinations::All => Ok(()),
            Combinations::WhereItFires => {
                out.write_str("; combinations of widths are sampled, and it fires at no other")
            }
            Combinations::TooMany => out.write_str("; combinations of widths are sampled"),
        }
    }
}
