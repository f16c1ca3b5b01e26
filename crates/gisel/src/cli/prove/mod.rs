//! `gisel prove`: proves combine rules, or prints a counterexample.

mod legalizer;
mod selection;

use std::collections::BTreeMap;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::{Args, value_parser};
use gisel_prove::{Options, Report, Stalls, Verdict};
use gisel_rules::combine::{self, Rule, Rules};
use gisel_tablegen::Loader;

use super::{Outcome, files, messages};

const EXAMPLES: &str = "Examples:
  gisel prove                          the built-in rules
  gisel prove --rule mul_power_of_two  one of them
  gisel prove mine.td                  your own, before gisel llc --rules mine.td
  gisel prove --selection aarch64      the selection patterns of a target
  gisel prove --legalizer              the legalizer's formulas
  gisel prove -I $(llvm-config --includedir) --max-width 8 llvm.td

It fails if a rule is refuted, times out, is only sampled, or applies at no width.";

/// Prove combine rules with z3, or print a counterexample
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A .td file of rules, gisel's or LLVM's [default: the built-in rules]
    input: Option<PathBuf>,
    /// Prove the selection patterns of x86_64, aarch64 or a .td file. --rule takes places such as bits.td:20
    #[arg(long, value_name = "TARGET", conflicts_with_all = ["input", "stalls", "max_width", "max_combinations"])]
    selection: Option<String>,
    /// Prove the legalizer's formulas, which --rule names by their opcodes
    #[arg(long, conflicts_with_all = ["input", "selection", "max_combinations"])]
    legalizer: bool,
    /// With --legalizer, prove one case for each way that a formula goes
    #[arg(long, requires = "legalizer")]
    quick: bool,
    /// Search this folder for included files
    #[arg(short = 'I', value_name = "FOLDER")]
    include_dirs: Vec<PathBuf>,
    /// Prove only these rules
    #[arg(long = "rule", value_name = "NAMES", value_delimiter = ',')]
    names: Vec<String>,
    /// Leave out types that are wider
    #[arg(long, value_name = "BITS", default_value_t = Options::default().max_width, value_parser = value_parser!(u32).range(1..))]
    max_width: u32,
    /// Only sample a rule that has more combinations of widths
    #[arg(long, value_name = "N", default_value_t = Options::default().most_combinations as u32, value_parser = value_parser!(u32).range(1..))]
    max_combinations: u32,
    /// The time for one rule at one choice of types
    #[arg(long, value_name = "SECONDS", default_value_t = Options::default().timeout.as_secs() as u32)]
    timeout: u32,
    /// Lines of a rule's name and the width from which it is tested, not proved [default: the built-in rules' list]
    #[arg(long, value_name = "FILE")]
    stalls: Option<PathBuf>,
    /// The z3 program
    #[arg(long, value_name = "PROGRAM", default_value_os_t = Options::default().solver)]
    solver: PathBuf,
    /// How many solvers to run [default: one on each core]
    #[arg(short = 'j', value_name = "N")]
    threads: Option<usize>,
}

impl Arguments {
    fn rules(&self) -> Result<Rules, String> {
        let Some(path) = &self.input else { return gisel_combine::try_builtin_rules() };
        let folders = self.include_dirs.iter().map(PathBuf::as_path).chain(path.parent());
        let records = folders.fold(combine::loader(), Loader::include_dir).load_file(path);
        records.and_then(|records| combine::read(&records)).map_err(|diagnostic| diagnostic.to_string())
    }

    /// Keeps the rules that `--rule` names. LLVM's rules with alternatives are named `rule[0]`, `rule[1]` and so on.
    fn choose(&self, all: &mut Rules) -> Result<(), String> {
        let answers_to = |rule: &str, name: &str| rule == name || rule.split('[').next() == Some(name);
        let is_wanted = |rule: &str| self.names.is_empty() || self.names.iter().any(|name| answers_to(rule, name));
        all.rules.retain(|rule| is_wanted(&rule.name));
        all.unchecked.retain(|rule| is_wanted(&rule.name));
        let kept = || all.rules.iter().map(|rule| &rule.name).chain(all.unchecked.iter().map(|rule| &rule.name));
        match self.names.iter().find(|name| !kept().any(|rule| answers_to(rule, name))) {
            Some(name) => Err(format!("there is no declarative rule '{name}'")),
            None if all.rules.is_empty() && all.unchecked.is_empty() => Err("the file defines no rules".into()),
            None => Ok(()),
        }
    }

    fn thread_count(&self) -> usize {
        self.threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from))
    }

    fn options(&self) -> Result<Options, String> {
        let stalls = match &self.stalls {
            Some(path) => Stalls::parse(&String::from_utf8_lossy(&files::read(path)?))
                .map_err(|problem| format!("{}:{problem}", path.display()))?,
            None if self.input.is_none() => Stalls::builtin(),
            None => Stalls::default(),
        };
        let timeout = Duration::from_secs(self.timeout.into());
        Ok(Options {
            solver: self.solver.clone(),
            timeout,
            stalls,
            max_width: self.max_width,
            most_combinations: self.max_combinations as usize,
            ..Options::default()
        })
    }
}

pub fn run(arguments: Arguments) -> Outcome {
    if let Some(target) = &arguments.selection {
        return selection::run(&arguments, target);
    }
    if arguments.legalizer {
        return legalizer::run(&arguments);
    }
    let mut all = match arguments.rules() {
        Ok(all) => all,
        Err(diagnostic) => {
            messages::line(diagnostic);
            return Ok(ExitCode::FAILURE);
        }
    };
    arguments.choose(&mut all)?;

    let mut verdicts = BTreeMap::<Verdict, usize>::new();
    let show_progress = |done: usize| {
        if let Some(rule) = all.rules.get(done).filter(|_| io::stderr().is_terminal()) {
            messages::print(format_args!("[{}/{}] {}", done + 1, all.rules.len(), rule.name));
        }
    };
    show_progress(0);
    gisel_prove::prove_all(&all.rules, &arguments.options()?, arguments.thread_count(), |rule, report| {
        if io::stderr().is_terminal() {
            messages::print("\r\x1b[K");
        }
        files::print(&describe(rule, &report))?;
        *verdicts.entry(report.verdict()).or_default() += 1;
        show_progress(verdicts.values().sum());
        Ok::<(), Box<dyn std::error::Error>>(())
    })
    .map_err(|error| error.to_string())?;

    let unchecked = all.unchecked.iter().map(|rule| format!("{}: not checkable: {}\n", rule.name, rule.reason));
    let mut counts: Vec<String> = verdicts.iter().map(|(verdict, count)| format!("{count} {verdict}")).collect();
    counts.extend((!all.unchecked.is_empty()).then(|| format!("{} not checkable", all.unchecked.len())));
    files::print(&format!("{}\n{}\n", unchecked.collect::<String>(), counts.join(", ")))?;
    Ok(if verdicts.keys().any(|verdict| verdict.is_failure()) { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn describe(rule: &Rule, report: &Report) -> String {
    let mut text = format!("{}: {report}\n", rule.name);
    if report.verdict().is_failure() {
        text += &format!("    at {}:{}\n", rule.file, rule.line);
    }
    for line in report.counterexample.as_ref().map(ToString::to_string).unwrap_or_default().lines() {
        text += format!("    {line}").trim_end();
        text.push('\n');
    }
    text
}
