//! The seeds to try, and the record of what became of them.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;

use anyhow::Result;
use clap::Args;

use crate::tools::{LEVELS, Tools};

#[derive(Args)]
pub struct Campaign {
    /// The first seed. Each gives the same program on every run
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many programs to try
    #[arg(long, default_value_t = 1000)]
    count: u64,
    /// Only makes the programs and llc's results, which later runs find in the work folder
    #[arg(long)]
    pub prepare: bool,
    /// Tries only this one of gisel's ways, as in --only=-O2
    #[arg(long, value_parser = LEVELS)]
    only: Option<String>,
    #[command(flatten)]
    pub tools: Tools,
}

impl Campaign {
    pub fn levels(&self) -> impl Iterator<Item = &'static str> {
        LEVELS.into_iter().filter(|&level| self.only.as_ref().is_none_or(|only| only == level))
    }

    pub fn seeds(&self) -> Range<u64> {
        self.seed..self.seed.saturating_add(self.count)
    }

    /// The seeds in numbered batches of `size`. A seed is in the same batch wherever a run starts.
    pub fn batches(&self, size: u64) -> impl Iterator<Item = (u64, Range<u64>)> {
        let Range { start, end } = self.seeds();
        (start / size..end.div_ceil(size))
            .map(move |batch| (batch, start.max(batch * size)..end.min((batch + 1).saturating_mul(size))))
    }
}

/// What became of a program at one level.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Passed,
    /// llc gave different results, at its two levels or on two targets, and gisel gave one of them.
    Disputed,
    /// llc gave no result.
    Skipped,
    Refused,
    /// gisel crashed, hung or found a fault of its own.
    Crashed,
    Wrong,
}

#[derive(Default)]
pub struct Findings(BTreeMap<Verdict, usize>);

impl Findings {
    pub fn count(&mut self, verdict: Verdict) {
        *self.0.entry(verdict).or_default() += 1;
    }

    /// Keeps `module` in a file, and prints its path and size beside `detail`.
    pub fn report(&mut self, tools: &Tools, verdict: Verdict, name: &str, module: &[u8], detail: &str) -> Result<()> {
        self.count(verdict);
        let extension = if module.starts_with(b"BC") { "bc" } else { "ll" };
        let mut path = tools.folder(&tools.target.name)?.join(name);
        if path.extension().is_none() {
            path.set_extension(extension);
        }
        fs::write(&path, module)?;
        println!("{verdict:?} {} ({} bytes) {detail}", path.display(), module.len());
        Ok(())
    }

    /// Prints the counts. Gives whether something passed, and nothing was worse than `tolerated`.
    pub fn conclude(&self, tolerated: Verdict) -> bool {
        let counts: Vec<_> = self.0.iter().map(|(verdict, count)| format!("{verdict:?}={count}")).collect();
        println!("{}", counts.join(" ").to_lowercase());
        self.0.contains_key(&Verdict::Passed) && self.0.keys().all(|&verdict| verdict <= tolerated)
    }
}
