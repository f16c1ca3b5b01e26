//! `gisel prove --legalizer`: proves the legalizer's formulas, for the legality tables of each target.

use std::collections::BTreeMap;
use std::process::ExitCode;

use gisel_codegen::Change;
use gisel_prove::legalizer::{Formula, Plan, QUICK_WIDTHS, Target, all_widths, formulas, prove_all, stalls};
use gisel_prove::{Options, Verdict};

use super::Arguments;
use crate::cli::{Outcome, files};
use crate::targets::Triple;

/// Each architecture, with the changes to its default features that give its formulas other ways to go.
const TABLES: &[(&str, &[&str])] = &[
    #[cfg(feature = "x86_64")]
    ("x86_64", &["", "+ssse3", "+sse4.2,+popcnt", "+avx", "+avx2,+fma,+popcnt"]),
    #[cfg(feature = "aarch64")]
    ("aarch64", &["", "+fullfp16", "-neon"]),
];

fn targets() -> Result<Vec<Target<'static>>, crate::Error> {
    let mut all = Vec::new();
    for &(architecture, lists) in TABLES {
        let target = Triple::choose([architecture, ""])?.target;
        for list in lists {
            let changes: Vec<Change> = Change::list(list).collect();
            let features = target.subtargets().resolve("", &changes, target.other_features());
            let name = format!("{architecture} {list}").trim_end().to_owned();
            all.push(Target::new(name, target.legality(features), target, target.isa(), features));
        }
    }
    all.extend(Target::minimal());
    Ok(all)
}

/// The formulas that `--rule` names. An opcode stands for all of its formulas.
fn choose(mut all: Vec<Formula>, names: &[String]) -> Result<Vec<Formula>, String> {
    let answers_to =
        |formula: &Formula, name: &String| formula.names().contains(name) || formula.opcode.desc().name == name;
    all.retain(|formula| names.is_empty() || names.iter().any(|name| answers_to(formula, name)));
    match names.iter().find(|name| !all.iter().any(|formula| answers_to(formula, name))) {
        Some(name) => Err(format!("the legalizer has no formula '{name}'")),
        None => Ok(all),
    }
}

pub fn run(arguments: &Arguments) -> Outcome {
    let options = arguments.options()?;
    let stalls = if arguments.stalls.is_some() { options.stalls.clone() } else { stalls() };
    let widths = if arguments.quick { QUICK_WIDTHS.to_vec() } else { all_widths() };
    let formulas = choose(formulas(&widths), &arguments.names)?;
    let targets = targets().map_err(|error| error.to_string())?;
    // The default is the widest type of a rule, and formulas go further.
    let max_width = if options.max_width == Options::default().max_width { u32::MAX } else { options.max_width };
    let plan = Plan { targets: &targets, stalls: &stalls, max_width, is_quick: arguments.quick };
    let threads = arguments.threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));

    let (mut verdicts, mut proved, mut tested) = (BTreeMap::<Verdict, usize>::new(), 0, 0);
    prove_all(&formulas, plan, &options, threads, |outcome| {
        let verdict = outcome.report.verdict();
        let mut text = format!("{outcome}\n");
        for line in outcome.report.counterexample.map(|found| found.to_string()).unwrap_or_default().lines() {
            text += format!("    {line}").trim_end();
            text.push('\n');
        }
        files::print(&text)?;
        *verdicts.entry(verdict).or_default() += 1;
        (proved, tested) = (proved + outcome.proved, tested + outcome.tested);
        Ok::<(), Box<dyn std::error::Error>>(())
    })
    .map_err(|error| error.to_string())?;

    let counts: Vec<String> = verdicts.iter().map(|(verdict, count)| format!("{count} {verdict}")).collect();
    files::print(&format!("\n{proved} rewrites proved, {tested} only tested\n{}\n", counts.join(", ")))?;
    Ok(if verdicts.keys().any(|verdict| verdict.is_failure()) { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `.ci/legalizer-reach` runs this too, and counts lines.
    #[test]
    fn the_quick_proofs_reach_every_opcode() {
        let repeats = usize::from(std::env::var_os("GISEL_REPEAT").is_some());
        let (formulas, targets, stalls) = (formulas(&QUICK_WIDTHS), targets().unwrap(), stalls());
        let plan = Plan { targets: &targets, stalls: &stalls, max_width: u32::MAX, is_quick: true };
        for opcode in gisel_prove::legalizer::opcodes() {
            let own = formulas.iter().filter(|formula| formula.opcode == opcode);
            assert_ne!(own.map(|formula| plan.rehearse(formula, repeats)).sum::<usize>(), 0, "{opcode:?}");
        }
    }
}
