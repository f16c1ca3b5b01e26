//! A gisel target's patterns, ready to be written as Rust, proved or explained.
//!
//! Each becomes a list of checks and a list of steps. The generator writes those out, and the prover follows the same
//! steps, so what is proved is what runs.

mod checks;
mod formulas;
mod matched;
mod steps;

use std::collections::BTreeSet;

use gisel_tablegen::{Record, Result};

use crate::formula::Library;
use crate::target::{listed, text};
use crate::{Op, Pattern, Patterns, Target, import};
pub use checks::{complex_pattern, opcodes_of};
pub use formulas::{ACCESS_FACTS, Formula, Part, parts_of};
pub use matched::{Binding, Check, Match, Site, Test};
pub use steps::Step;

pub struct Selection<'t, 'a> {
    pub target: &'t Target<'a>,
    pub library: Library<'a>,
    /// In the order to try them.
    pub rules: Vec<Rule<'a>>,
}

/// Where a rule is tried.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Root<'a> {
    Instruction(BTreeSet<&'a str>),
    /// On a constant that needs a register.
    Constant,
    /// On the subject of this `Matcher` or `Builder`.
    Case(Record<'a>),
}

pub struct Rule<'a> {
    pub pattern: Pattern<'a>,
    pub root: Root<'a>,
    pub found: Match<'a>,
    pub steps: Vec<Step<'a>>,
}

impl<'t, 'a> Selection<'t, 'a> {
    pub fn new(target: &'t Target<'a>) -> Result<Self> {
        let (mut all, library) = (import(target)?, Library::new(target.records)?);
        if let Some(dropped) = all.dropped.iter().find(|dropped| is_unused(&all, dropped.record)) {
            return Err(dropped.record.error(dropped.reason.to_string()));
        }
        let mut patterns = std::mem::take(&mut all.patterns);
        patterns.sort_by_key(|pattern| pattern.record.is_a("Case").then_some((pattern.record, pattern.serial)));
        let mut selection = Selection { target, library, rules: Vec::new() };
        for pattern in patterns {
            for root in roots(&pattern)? {
                let found = checks::analyse(&selection, &pattern, &root)?;
                let steps = steps::render(target, &all, &pattern, &root, &found)?;
                selection.rules.push(Rule { pattern: pattern.clone(), root, found, steps });
            }
        }
        selection.check_builders()?;
        Ok(selection)
    }

    /// A builder has no way to decline.
    fn check_builders(&self) -> Result<()> {
        for builder in self.target.records.defs_of("Builder") {
            if !self.rules.iter().any(|rule| rule.root == Root::Case(builder) && rule.found.checks.is_empty()) {
                return Err(builder.error(format!("'{builder}' needs a case that matches everything")));
            }
        }
        Ok(())
    }

    /// The records of the patterns, each once, in order of definition.
    pub fn records(&self) -> Vec<Record<'a>> {
        self.rules.iter().map(|rule| rule.pattern.record).collect::<BTreeSet<_>>().into_iter().collect()
    }

    pub fn rules_of(&self, record: Record<'a>) -> impl Iterator<Item = &Rule<'a>> {
        self.rules.iter().filter(move |rule| rule.pattern.record == record)
    }

    /// The records that `name` stands for: a record's own name, a file, or a file and line such as `bits.td:20`.
    pub fn named(&self, name: &str) -> Vec<Record<'a>> {
        let answers = |record: &Record| {
            let place = if name.ends_with(".td") { record.position().file.to_string() } else { place_of(*record) };
            record.name() == name
                || place == name
                || place.ends_with(&format!("/{name}"))
                || name.ends_with(&format!("/{place}"))
        };
        self.records().into_iter().filter(answers).collect()
    }
}

/// The file and line of a pattern.
pub fn place_of(record: Record) -> String {
    format!("{}:{}", record.position().file, record.position().line)
}

impl Rule<'_> {
    /// The source, after the name of what it is a case of.
    pub fn title(&self, target: &Target) -> String {
        let source = self.pattern.source.display(&target.types);
        match self.root {
            Root::Case(owner) => format!("{owner}: {source}"),
            _ => source.to_string(),
        }
    }
}

fn is_unused(patterns: &Patterns, record: Record) -> bool {
    patterns.patterns.iter().all(|pattern| pattern.record != record)
}

fn roots<'a>(pattern: &Pattern<'a>) -> Result<Vec<Root<'a>>> {
    if pattern.record.is_a("Case") {
        return Ok(vec![Root::Case(pattern.record.def("Owner")?)]);
    }
    let nodes = match (complex_pattern(&pattern.source), pattern.source.op) {
        (Some(complex), _) => listed(complex, "RootNodes").collect(),
        (None, Op::Node(node)) => vec![node],
        (None, Op::Int(_)) => return Ok(vec![Root::Constant]),
        _ => Vec::new(),
    };
    if nodes.is_empty() {
        return Err(pattern.record.error("the root must be a node, a constant, or a complex pattern with root nodes"));
    }
    let opcodes: BTreeSet<&str> = nodes.iter().flat_map(|&node| opcodes_of(node)).collect();
    let has_constant = nodes.iter().any(|&node| text(node, "Opcode").is_empty());
    let roots = [(!opcodes.is_empty()).then_some(Root::Instruction(opcodes)), has_constant.then_some(Root::Constant)];
    Ok(roots.into_iter().flatten().collect())
}
