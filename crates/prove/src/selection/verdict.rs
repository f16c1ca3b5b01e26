//! What became of one pattern.

use std::fmt::{self, Write};

use gisel_mir::sign_extend;

use super::claim::{Claim, Obligation, Text, WideBits};
use crate::term::Model;

/// The weakest comes last.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// Its conditions never hold. A pattern has this verdict only if all its forms do.
    NeverApplies,
    Proved,
    /// It only gives an intrinsic's operands to an instruction.
    RenamesIntrinsic,
    /// It is listed as stalling the solver, and random and edge values found nothing.
    Tested,
    /// A case in Rust, which is taken at its word.
    Assumed,
    NotCheckable,
    TimedOut,
    Refuted,
}

impl Verdict {
    pub fn is_failure(self) -> bool {
        self == Verdict::NeverApplies || self >= Verdict::NotCheckable
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Verdict::NeverApplies => "never applies",
            Verdict::Proved => "proved",
            Verdict::RenamesIntrinsic => "renames an intrinsic",
            Verdict::Tested => "tested",
            Verdict::Assumed => "assumed",
            Verdict::NotCheckable => "not checkable",
            Verdict::TimedOut => "timed out",
            Verdict::Refuted => "refuted",
        })
    }
}

#[derive(Debug, Clone)]
pub struct Report {
    pub verdict: Verdict,
    /// The form of the pattern that got the verdict.
    pub source: String,
    /// The reason, on one line.
    pub reason: String,
    /// Values, and both sides as MIR.
    pub counterexample: String,
}

fn hexadecimal(model: &mut Model, bits: &WideBits) -> String {
    let pieces: Vec<String> = bits.0.iter().map(|&piece| format!("{:#x}", model.value(piece).unwrap_or(0))).collect();
    if let [only] = &pieces[..] { only.clone() } else { format!("<{}>", pieces.join(", ")) }
}

fn filled_in(model: &mut Model, text: &Text) -> String {
    let mut line = String::new();
    for (words, number) in &text.0 {
        line += words;
        if let &Some(number) = number {
            _ = write!(line, "{}", sign_extend(model.value(number).unwrap_or(0), number.width()));
        }
    }
    line
}

pub(super) fn counterexample(claim: &Claim, obligation: &Obligation, mut model: Model) -> String {
    let mut text = String::new();
    for (name, bits) in &claim.shown {
        _ = writeln!(text, "{name} = {}", hexadecimal(&mut model, bits));
    }
    if let Some(values) = obligation.values {
        let [wanted, found] = values.map(|bits| hexadecimal(&mut model, &bits.into()));
        _ = writeln!(text, "the source gives {wanted}, and the result {found}");
    }
    for (title, side) in [("source", &claim.source), ("result", &claim.result)] {
        _ = writeln!(text, "{title}:");
        side.lines.iter().for_each(|line| _ = writeln!(text, "  {}", filled_in(&mut model, line)));
    }
    text
}
