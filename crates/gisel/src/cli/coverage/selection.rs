//! `gisel coverage --selection`: how often each pattern fires, and how much of the code proved patterns built.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use gisel_prove::selection::{Verdict, prove_all};
use gisel_rules::selection::{Selection, place_of};
use gisel_tablegen::Record;

use crate::cli::patterns::{BUILT_IN, BuiltIn, with_selection};
use crate::cli::{Outcome, files, messages};
use crate::compiler::Output;
use crate::pipeline::{Pass, PatternCounts};
use crate::{Compiler, Options};

/// MIR starts at the legalizer.
pub fn count(compiler: &mut Compiler, path: &Path, input: &[u8]) -> Result<Vec<PatternCounts>, String> {
    let plan = compiler.plan.clone();
    compiler.plan.counts_patterns = true;
    compiler.plan.retain(|pass| pass <= Pass::Select);
    let result = if super::is_mir(path) {
        compiler.plan.retain(|pass| matches!(pass, Pass::Legalize | Pass::Select));
        compiler.compile_mir(input, Output::Mir(Default::default()))
    } else {
        compiler.compile_ir(input, Output::Mir(Default::default()))
    };
    compiler.plan = plan;
    messages::warnings(path, compiler);
    result.map_err(|error| format!("{}: {error}", path.display()))?;
    Ok(std::mem::take(&mut compiler.report.patterns))
}

pub fn run(options: Options, inputs: &[PathBuf]) -> Outcome {
    let (mut compiler, mut counts) = (Compiler::new(options), Vec::new());
    for path in inputs {
        counts.extend(count(&mut compiler, path, &files::read(path)?)?);
    }
    let (mut text, mut totals) = (String::new(), Totals::default());
    for target in BUILT_IN {
        let own: Vec<_> = counts.iter().filter(|counts| std::ptr::eq(counts.isa, target.isa)).collect();
        if !own.is_empty() {
            text += &with_selection(&target.records()?, |selection| describe(target, selection, &own, &mut totals))?;
        }
    }
    let share = if totals.selected == 0 { 1.0 } else { totals.proved as f64 / totals.selected as f64 };
    // Rounding down never claims a share that was not reached.
    files::print(&format!("{text}proved_share={:.2}\n", (share * 100.0).floor() / 100.0))?;
    Ok(ExitCode::SUCCESS)
}

#[derive(Default)]
struct Totals {
    selected: usize,
    proved: usize,
}

fn describe<'r>(
    target: &BuiltIn,
    selection: &'r Selection<'r, 'r>,
    counts: &[&PatternCounts],
    totals: &mut Totals,
) -> Result<String, String> {
    let mut firings = BTreeMap::<u32, usize>::new();
    counts.iter().flat_map(|counts| &counts.fired).for_each(|&record| *firings.entry(record).or_default() += 1);
    let number = |record: Record| record.id().index() as u32;
    let count = |record: Record| firings.get(&number(record)).copied().unwrap_or(0);
    let mut records = selection.records();
    records.sort_by_key(|&record| std::cmp::Reverse(count(record)));

    let (fired, mut verdicts) = (&records[..records.partition_point(|&record| count(record) > 0)], BTreeMap::new());
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    prove_all(selection, fired, &Default::default(), threads, |record, report| {
        verdicts.insert(number(record), report.verdict);
        Ok(())
    })
    .map_err(|error: gisel_prove::Error| error.to_string())?;

    let mut text = String::new();
    for &record in &records {
        let verdict = verdicts.get(&number(record)).map_or("never fired".into(), ToString::to_string);
        let title = selection.rules_of(record).next().map(|rule| rule.title(selection.target)).unwrap_or_default();
        _ = writeln!(text, "{:9}  {verdict:11}  {} {title}", count(record), place_of(record));
    }
    _ = writeln!(text, "{} of {} patterns of {} fired", fired.len(), records.len(), target.name);

    let (mut unproved, mut selected) = (BTreeMap::<&str, usize>::new(), 0);
    for (name, builders) in counts.iter().flat_map(|counts| &counts.instructions) {
        selected += 1;
        if builders.is_empty() || builders.iter().any(|record| verdicts[record] != Verdict::Proved) {
            *unproved.entry(name).or_default() += 1;
        }
    }
    let proved = selected - unproved.values().sum::<usize>();
    let mut unproved: Vec<_> = unproved.into_iter().collect();
    unproved.sort_by_key(|entry| std::cmp::Reverse(entry.1));
    let most: Vec<String> = unproved.iter().take(8).map(|(name, count)| format!("{count} {name}")).collect();
    let others = if most.is_empty() { String::new() } else { format!("; the most of the others: {}", most.join(", ")) };
    _ = writeln!(text, "proved patterns built {proved} of {selected} instructions{others}");
    (totals.selected, totals.proved) = (totals.selected + selected, totals.proved + proved);
    Ok(text)
}
