//! What became of a target's patterns, for people and as JSON.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;

use gisel_tablegen::{Diagnostic, Record};
use serde_json::{Value, json};

use crate::Reason;

/// How many of the most blamed names a summary shows for each reason.
const SUBJECTS_SHOWN: usize = 3;

pub struct Report<'a> {
    pub rule_count: usize,
    pub skipped: Vec<Skipped<'a>>,
    pub hidden: Vec<Hidden<'a>>,
}

/// A pattern that did not become a rule.
pub struct Skipped<'a> {
    pub record: Record<'a>,
    /// Its source tree with types, if it got that far.
    pub source: Option<String>,
    pub reason: Reason,
    /// The name of what is to blame.
    pub subject: String,
}

/// A rule that an earlier one always beats. The numbers are those in the table's comments.
pub struct Hidden<'a> {
    pub record: Record<'a>,
    pub rule: usize,
    pub by_record: Record<'a>,
    pub by_rule: usize,
}

impl Skipped<'_> {
    pub fn warning(&self) -> Diagnostic {
        let message = format!("Skipped pattern: {} [{}]", self.reason.problem(&self.subject), self.reason.code());
        let source = self.source.iter().map(|source| format!("it matches {source}"));
        let notes = source.chain([format!("to import it, {}", self.reason.fix(&self.subject))]);
        notes.fold(self.record.warning(message), |warning, note| warning.with_note(None, note))
    }
}

impl Hidden<'_> {
    pub fn warning(&self) -> Diagnostic {
        let note = format!("rule {} comes first, and matches whenever it does", self.by_rule);
        self.record
            .warning(format!("rule {} can never fire", self.rule))
            .with_note(Some(self.by_record.position()), note)
    }
}

/// Names, each with the number of patterns that it keeps out.
type Blamed<'a> = Vec<(&'a str, usize)>;

impl Report<'_> {
    /// Each reason with its count and the counts of what it blames, the commonest first.
    fn by_reason(&self) -> Vec<(Reason, usize, Blamed<'_>)> {
        let mut counts = BTreeMap::<Reason, BTreeMap<&str, usize>>::new();
        for skipped in &self.skipped {
            *counts.entry(skipped.reason).or_default().entry(&skipped.subject).or_default() += 1;
        }
        let mut reasons: Vec<(_, usize, Vec<_>)> =
            counts.into_iter().map(|(reason, all)| (reason, all.values().sum(), all.into_iter().collect())).collect();
        reasons.iter_mut().for_each(|(.., subjects)| subjects.sort_by_key(|&(_, count)| Reverse(count)));
        reasons.sort_by_key(|&(_, count, _)| Reverse(count));
        reasons
    }

    /// A line of totals, and a line for each reason.
    pub fn summary(&self) -> String {
        let (skipped, hidden) = (self.skipped.len(), self.hidden.len());
        let mut text =
            format!("{} rules, of which {hidden} can never fire; {skipped} patterns skipped\n", self.rule_count);
        for (reason, count, subjects) in self.by_reason() {
            let shown = subjects.iter().take(SUBJECTS_SHOWN).map(|(subject, count)| format!("{subject} ({count})"));
            let shown: Vec<_> = shown.chain((subjects.len() > SUBJECTS_SHOWN).then(|| "...".to_owned())).collect();
            let _ = writeln!(text, "{count:7}  {:26}  {}", reason.code(), shown.join(", "));
        }
        text
    }

    pub fn to_json(&self) -> String {
        let summary = self.by_reason().into_iter().map(|(reason, count, subjects)| {
            json!({ "reason": reason.code(), "count": count, "subjects": BTreeMap::from_iter(subjects) })
        });
        let skipped = self.skipped.iter().map(|Skipped { record, source, reason, subject }| {
            json!({
                "record": locate(*record),
                "source": source,
                "reason": reason.code(),
                "subject": subject,
                "problem": reason.problem(subject),
                "fix": reason.fix(subject),
            })
        });
        let hidden = self.hidden.iter().map(|hidden| {
            let by = json!({ "record": locate(hidden.by_record), "rule": hidden.by_rule });
            json!({ "record": locate(hidden.record), "rule": hidden.rule, "by": by })
        });
        let (summary, skipped, hidden) =
            (Value::from_iter(summary), Value::from_iter(skipped), Value::from_iter(hidden));
        format!("{:#}\n", json!({ "rules": self.rule_count, "summary": summary, "skipped": skipped, "hidden": hidden }))
    }
}

fn locate(record: Record) -> Value {
    let positions = record.positions().into_iter().map(|at| json!({ "file": at.file, "line": at.line }));
    json!({ "name": record.name(), "positions": Value::from_iter(positions) })
}
