//! What `-time-passes` and `-print-after-all` show.

use std::fmt::Write;
use std::time::{Duration, Instant};

use gisel_combine::Event;
use gisel_mir::Symbol;
use gisel_mir::sort::sort_by_key;

use super::{History, Pass, PatternCounts};
use crate::Warning;

#[derive(Default)]
pub struct Report {
    times: [Duration; Pass::ALL.len()],
    /// Each function's MIR after each pass.
    pub dumps: Vec<(Symbol, Pass, String)>,
    /// What each run of the combiner recorded, if its options asked for anything.
    pub combines: Vec<(Symbol, Pass, Vec<Event>)>,
    pub histories: Vec<History>,
    pub patterns: Vec<PatternCounts>,
    /// Those about the whole module, and then those of each function.
    pub warnings: Vec<(Option<Symbol>, Warning)>,
}

impl Report {
    pub fn time<T>(&mut self, pass: Pass, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.add_time(pass, start);
        result
    }

    pub fn add_time(&mut self, pass: Pass, start: Instant) {
        self.times[pass as usize] += start.elapsed();
    }

    /// Takes over what a worker has gathered.
    pub fn absorb(&mut self, other: &mut Report) {
        let other = std::mem::take(other);
        self.times.iter_mut().zip(other.times).for_each(|(total, time)| *total += time);
        self.combines.extend(other.combines);
        sort_by_key(&mut self.combines, |run| (run.0, run.1));
        self.histories.extend(other.histories);
        sort_by_key(&mut self.histories, |history| history.symbol);
        self.patterns.extend(other.patterns);
        self.warnings.extend(other.warnings);
        sort_by_key(&mut self.warnings, |warning| warning.0);
        self.dumps.extend(other.dumps);
        sort_by_key(&mut self.dumps, |dump| (dump.0, dump.1));
    }

    /// The time of each pass, added up over the threads.
    pub fn time_table(&self) -> String {
        let total: Duration = self.times.iter().sum();
        let rows = Pass::ALL.iter().map(|pass| pass.name()).zip(self.times).filter(|row| !row.1.is_zero());
        rows.chain([("total", total)]).fold(String::new(), |mut table, (name, time)| {
            let share = 100.0 * time.as_secs_f64() / total.as_secs_f64();
            let _ = writeln!(table, "{:10.3} ms {share:6.1}%  {name}", 1000.0 * time.as_secs_f64());
            table
        })
    }
}
