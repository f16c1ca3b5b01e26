//! `gisel prove --selection`: proves a target's patterns.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::ExitCode;

use gisel_prove::selection::{Report, Verdict, prove_all};
use gisel_rules::selection::{Selection, place_of};
use gisel_tablegen::{Loader, Record, Records};

use super::Arguments;
use crate::cli::patterns::{BUILT_IN, with_selection};
use crate::cli::{Outcome, files};

/// `target` names a built-in target, or the top file of another.
pub fn run(arguments: &Arguments, target: &str) -> Outcome {
    let records = load(arguments, target)?;
    with_selection(&records, |selection| {
        let mut verdicts = BTreeMap::<Verdict, usize>::new();
        let receive = |record: Record, report: Report| {
            *verdicts.entry(report.verdict).or_default() += 1;
            Ok::<(), Box<dyn std::error::Error>>(files::print(&describe(record, &report))?)
        };
        prove_all(selection, &chosen(arguments, selection)?, &arguments.options()?, arguments.thread_count(), receive)
            .map_err(|error| error.to_string())?;
        let counts: Vec<String> = verdicts.iter().map(|(verdict, count)| format!("{count} {verdict}")).collect();
        files::print(&format!("\n{}\n", counts.join(", ")))?;
        Ok(if verdicts.keys().any(|verdict| verdict.is_failure()) { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    })
}

fn load(arguments: &Arguments, target: &str) -> Result<Records, String> {
    if let Some(built_in) = BUILT_IN.iter().find(|built_in| built_in.name == target) {
        return built_in.records();
    }
    let path = Path::new(target);
    if path.extension().is_none() {
        let names: Vec<&str> = BUILT_IN.iter().map(|built_in| built_in.name).collect();
        return Err(format!("there is no target '{target}'; give {} or a .td file", names.join(", ")));
    }
    let folders = arguments.include_dirs.iter().map(|folder| folder.as_path()).chain(path.parent());
    folders.fold(gisel_rules::rust::loader(), Loader::include_dir).load_file(path).map_err(|error| error.to_string())
}

fn chosen<'r>(arguments: &Arguments, selection: &Selection<'r, 'r>) -> Result<Vec<Record<'r>>, String> {
    if arguments.names.is_empty() {
        let all = selection.records();
        return if all.is_empty() { Err("the target has no patterns".into()) } else { Ok(all) };
    }
    let mut records = Vec::new();
    for name in &arguments.names {
        let named = selection.named(name);
        if named.is_empty() {
            return Err(format!(
                "no pattern is named '{name}', and no pattern's `def` is in that file or on that line"
            ));
        }
        records.extend(named);
    }
    Ok(records)
}

fn describe(record: Record, report: &Report) -> String {
    let reason = if report.reason.is_empty() { String::new() } else { format!(": {}", report.reason) };
    let lines: String = report.counterexample.lines().map(|line| format!("    {line}\n")).collect();
    format!("{} {}: {}{reason}\n{lines}", place_of(record), report.source, report.verdict)
}
