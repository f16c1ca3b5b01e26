//! `gisel explain`: which rules fired on a function, and why a named one did not.

mod page;
mod watch;

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;

use super::llc::CodeFlags;
use super::{Outcome, files, messages};
use crate::pipeline::{Explained, Firing, History, Pass, WatchedPatterns};
use crate::{Compiler, RelocationModel};

const EXAMPLES: &str = "Examples:
  gisel explain program.ll --function main
  gisel explain program.ll --rule mul_power_of_two
  gisel explain program.ll --rule arithmetic.td:12
  gisel explain program.bc --function main --html main.html";

/// Show which rules fired on a function, and why a named one did not
#[derive(Args)]
#[command(after_help = EXAMPLES, args_override_self = true)]
pub struct Arguments {
    /// A .bc or .ll file, or - for standard input
    input: PathBuf,
    /// The function, by its symbol [default: all]
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Show only this combine rule, or the selection pattern at a place such as bits.td:20, and why it did not fire
    #[arg(long, value_name = "NAME")]
    rule: Option<String>,
    /// Write one self-contained page with the passes side by side
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    code: CodeFlags,
}

pub fn run(arguments: Arguments) -> Outcome {
    let mut options = arguments.code.options().relocation_model(RelocationModel::Pic);
    options.combines.trace = true;
    let mut patterns = WatchedPatterns::default();
    if let Some(name) = &arguments.rule
        && !watch::combine_rule(&mut options, name)?
    {
        patterns = watch::patterns(name)?;
        if patterns.0.is_empty() {
            return Err(format!("no combine rule is named '{name}', and no selection pattern has that name or place"));
        }
    }
    let mut compiler = Compiler::new(options);
    compiler.plan.watched = patterns;
    compiler.plan.retain(|pass| pass < Pass::Emit);
    compiler.plan.explained = arguments.function.clone().map_or(Explained::All, Explained::Named);
    let input = files::read(&arguments.input)?;
    let result = compiler.explain(&input);
    messages::warnings(&arguments.input, &compiler);
    result.map_err(|error| format!("{}: {error}", arguments.input.display()))?;
    let histories = &compiler.report.histories;
    if histories.is_empty() {
        let name = arguments.function.map(|name| format!(" named '{name}'")).unwrap_or_default();
        return Err(format!("{} defines no function{name}", arguments.input.display()));
    }
    match &arguments.html {
        Some(path) => files::write(path, page::render(histories).as_bytes())?,
        None => {
            let text: String = histories.iter().map(|history| describe(history, arguments.rule.as_deref())).collect();
            files::print(&text)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn describe(history: &History, only: Option<&str>) -> String {
    let mut text = String::new();
    history.calls.iter().filter(|_| only.is_none()).for_each(|call| _ = writeln!(text, "  inline: {call}"));
    for stage in &history.stages {
        for firing in
            stage.firings.iter().filter(|firing| only.is_none_or(|name| name == firing.rule || firing.is_watched))
        {
            _ = writeln!(text, "  {}: {}", stage.pass.name(), describe_firing(firing, "    "));
        }
        for miss in &stage.misses {
            _ = writeln!(text, "  {}: not on {}\n    because {}", stage.pass.name(), miss.instruction, miss.reason);
        }
    }
    if text.is_empty() {
        text = only.map_or("  no rule fired\n".into(), |name| format!("  {name} found nothing of its shape\n"));
    }
    format!("function {}\n{text}", history.name.escape_debug())
}

fn describe_firing(firing: &Firing, indent: &str) -> String {
    let lines = firing.before.iter().map(|line| ('-', line)).chain(firing.after.iter().map(|line| ('+', line)));
    lines.fold(format!("{} at {}", firing.rule, firing.place), |text, (sign, line)| {
        format!("{text}\n{indent}{sign} {line}")
    })
}
