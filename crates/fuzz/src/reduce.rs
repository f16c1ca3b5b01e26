//! Shrinks a finding with llvm-reduce, which calls back here to ask whether the fault is still there.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Args;

use crate::compare::{Build, Case};
use crate::tools::{Compiler, LEVELS, Printed, Tools};

const MILLISECONDS: u32 = 1000;
/// The passes that seldom add undefined behaviour.
const PASSES: &str = "functions,simplify-conditionals-true,simplify-conditionals-false,simplify-cfg,instructions,\
    operands-skip,instruction-flags,global-variables,simplify-instructions";

#[derive(Args)]
pub struct Arguments {
    /// A file that a run has reported. The result is written beside it
    module: PathBuf,
    /// Only tests whether the module has this fault
    #[arg(long, hide = true, allow_hyphen_values = true)]
    fault: Option<String>,
    #[command(flatten)]
    tools: Tools,
}

pub fn run(Arguments { module, fault, tools }: &Arguments) -> Result<bool> {
    if let Some(fault) = fault {
        let level = LEVELS.into_iter().find(|level| fault.starts_with(level)).context("the fault has no level")?;
        return Ok(fault_at(tools, level, module)?.as_ref() == Some(fault));
    }
    let found = LEVELS.into_iter().find_map(|level| fault_at(tools, level, module).transpose());
    let fault = found.context("gisel compiles this module correctly")??;
    let (reduced, gisel) = (module.with_extension("reduced.ll"), tools.gisel()?);
    let own = [
        "reduce".into(),
        format!("--fault={fault}"),
        format!("--target={}", tools.target.name),
        format!("--gisel={}", gisel.display()),
        format!("--work={}", tools.work.display()),
    ];
    let linking = tools.linking.to_string();
    let own = own.iter().map(String::as_str).chain(linking.split(' '));
    let mut command = Command::new("llvm-reduce-22");
    command.arg("--test").arg(std::env::current_exe()?).args(own.map(|argument| format!("--test-arg={argument}")));
    let status = command.arg(format!("--delta-passes={PASSES}")).arg("-o").arg(&reduced).arg(module).status()?;
    ensure!(status.success(), "llvm-reduce-22: {status}");
    println!("{}: {fault}", reduced.display());
    Ok(true)
}

/// Describes what goes wrong, in words that stay the same as the module shrinks.
fn fault_at(tools: &Tools, level: &'static str, module: &Path) -> Result<Option<String>> {
    let case = Case { name: "reduced".into(), module: fs::read(module).context("cannot read the module")? };
    let subject = Build::of(tools, Compiler::Gisel(level), &[&case], 1)?;
    if let Some(rejection) = subject.rejections.values().next() {
        let words = rejection.summary().replace(|letter: char| !letter.is_ascii_alphabetic(), "");
        return Ok(Some(format!("{level} {words:.80}")));
    }
    let (got, expected) = (subject.run(MILLISECONDS)?, by_llc(tools, "-O0", &case)?);
    if got == expected || expected.is_empty() || expected.values().any(|printed| printed.contains("signal")) {
        return Ok(None);
    }
    // Undefined behaviour that reduction has added seldom survives the optimiser unchanged.
    let optimized = Command::new("opt-22").arg("-O1").arg(module).args(["-o", "-"]).output()?.stdout;
    let is_defined = by_llc(tools, "-O2", &Case { module: optimized, ..case })? == expected;
    Ok(is_defined.then(|| format!("{level} wrong")))
}

fn by_llc(tools: &Tools, level: &'static str, case: &Case) -> Result<Printed> {
    Build::of(tools, Compiler::Llc(level), &[case], 1)?.run(MILLISECONDS)
}
