//! `gisel coverage`: how often each combine rule fires on a set of inputs.

mod selection;
#[cfg(all(test, feature = "x86_64", feature = "aarch64"))]
mod tests;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use gisel_combine::Event;

use super::llc::CodeFlags;
use super::{Outcome, files, messages};
use crate::compiler::Output;
use crate::pipeline::Pass;
use crate::{Compiler, RelocationModel};

const EXAMPLES: &str = "Examples:
  gisel coverage build/*.bc
  gisel coverage --selection -O2 build/*.bc
  gisel coverage --rules mine.td -mtriple=aarch64-linux-gnu tests/*.mir";

/// Count how often each combine rule or selection pattern fires, and list those that never do
#[derive(Args)]
#[command(after_help = EXAMPLES, args_override_self = true)]
pub struct Arguments {
    /// .bc, .ll or .mir files. On MIR, only the combiner before legalization runs, or the legalizer and selection
    #[arg(required = true)]
    inputs: Vec<PathBuf>,
    /// Count selection patterns, and prove with z3 those that fire
    #[arg(long)]
    selection: bool,
    #[command(flatten)]
    code: CodeFlags,
}

pub fn run(arguments: Arguments) -> Outcome {
    let mut options = arguments.code.options();
    if arguments.selection {
        return selection::run(options.relocation_model(RelocationModel::Pic), &arguments.inputs);
    }
    options.combines.trace = true;
    let mut compiler = Compiler::new(options.clone());
    compiler.plan.retain(|pass| pass <= Pass::PostLegalizerCombiner);
    let plan = compiler.plan.clone();
    let mut firings: HashMap<String, usize> = HashMap::new();
    for path in &arguments.inputs {
        let input = files::read(path)?;
        compiler.plan = plan.clone();
        let result = if is_mir(path) {
            compiler.plan.retain(|pass| pass == Pass::PreLegalizerCombiner);
            compiler.compile_mir(&input, Output::Mir(Default::default()))
        } else {
            compiler.compile_ir(&input, Output::Mir(Default::default()))
        };
        messages::warnings(path, &compiler);
        result.map_err(|error| format!("{}: {error}", path.display()))?;
        for event in compiler.report.combines.drain(..).flat_map(|run| run.2) {
            if let Event::Fired(firing) = event {
                *firings.entry(firing.rule).or_default() += 1;
            }
        }
    }

    let count = |name: &str| firings.get(name).copied().unwrap_or(0);
    let mut rules: Vec<_> = options.combines.all_rules().collect();
    rules.sort_by_key(|rule| std::cmp::Reverse(count(rule.name)));
    let rows: String =
        rules.iter().map(|rule| format!("{:9}  {:36} {}\n", count(rule.name), rule.name, rule.file)).collect();
    let fired = rules.iter().filter(|rule| count(rule.name) > 0).count();
    files::print(&format!("{rows}{fired} of {} rules fired\n", rules.len()))?;
    Ok(ExitCode::SUCCESS)
}

fn is_mir(path: &Path) -> bool {
    path.extension().is_some_and(|name| name.eq_ignore_ascii_case("mir"))
}
