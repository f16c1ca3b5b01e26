//! Modules from llvm-stress, which cannot run: each must compile with the verifier on, or be refused.

use std::fs;
use std::process::Command;

use anyhow::Result;

use crate::findings::{Campaign, Findings, Verdict};
use crate::tools::{Compiler, output_of};

pub fn run(campaign: &Campaign) -> Result<bool> {
    let (tools, mut findings) = (&campaign.tools, Findings::default());
    let folder = tools.scratch()?;
    for seed in campaign.seeds() {
        let name = format!("stress_{seed:08}");
        let flags = [format!("-seed={seed}"), format!("-size={}", [20, 100, 300][seed as usize % 3])];
        let module = tools.cached(&flags, |path| {
            output_of(Command::new("llvm-stress-22").args(&flags).arg("-o").arg(path)).map(drop)
        })?;
        for level in campaign.levels().filter(|_| !campaign.prepare) {
            match tools.compile(Compiler::Gisel(level), &module, &folder.path().join("object"))? {
                Ok(()) => findings.count(Verdict::Passed),
                Err(rejection) => {
                    let verdict = if rejection.is_refusal { Verdict::Refused } else { Verdict::Crashed };
                    let detail = format!("{level} {}", rejection.summary());
                    findings.report(tools, verdict, &name, &fs::read(&module)?, &detail)?;
                }
            }
        }
    }
    Ok(campaign.prepare || findings.conclude(Verdict::Refused))
}
