//! Runs gisel on damaged files. It may accept or refuse each, but never crash, hang or take much memory.

mod damage;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result};
use clap::Args;
use fastrand::Rng;
use wait4::Wait4;

use crate::findings::{Findings, Verdict};
use crate::tools::Tools;

const MOST_SECONDS: &str = "20";
const MOST_BYTES: u64 = 1 << 30;

#[derive(Args)]
pub struct Arguments {
    /// Good .bc, .ll, .mir or .td files
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// The first seed. Each gives the same damage on every run
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Stop after this many files
    #[arg(long, default_value_t = u64::MAX)]
    count: u64,
    /// Or after this time
    #[arg(long, default_value_t = 600)]
    seconds: u64,
    #[command(flatten)]
    tools: Tools,
}

pub fn run(Arguments { files, seed, count, seconds, tools }: &Arguments) -> Result<bool> {
    let originals = files.iter().map(|path| fs::read(path).with_context(|| format!("cannot read {}", path.display())));
    let (originals, scratch) = (originals.collect::<Result<Vec<_>>>()?, tools.scratch()?);
    let (start, mut findings) = (Instant::now(), Findings::default());
    for seed in (*seed..seed.saturating_add(*count)).take_while(|_| start.elapsed().as_secs() < *seconds) {
        let mut rng = Rng::with_seed(seed);
        let index = rng.usize(..files.len());
        let extension = files[index].extension().unwrap_or_default();
        let damaged = damage::apply(&originals[index], extension != "bc", &mut rng);
        let [input, messages] =
            [Path::new("input").with_extension(extension), "messages".into()].map(|name| scratch.path().join(name));
        fs::write(&input, &damaged)?;

        let mut command = Command::new("timeout");
        command.arg(MOST_SECONDS).arg(tools.gisel()?).env("RUST_BACKTRACE", "0");
        match extension.to_str() {
            Some("td") => command.arg("tblgen").arg("-I").arg(std::path::absolute(&files[index])?.with_file_name("")),
            Some("mir") if rng.bool() => command.args(["llc", "-run-pass=prelegalizer-combiner"]),
            _ => command.args([
                "llc",
                if rng.bool() { "-O0" } else { "-O2" },
                "-j1",
                "-filetype=obj",
                "-relocation-model=pic",
            ]),
        };
        command.arg(&input).args(["-o", "-"]).stdout(Stdio::null()).stderr(File::create(&messages)?);
        let ended = command.spawn()?.wait4()?;
        match ended.status.code().filter(|_| ended.rusage.maxrss <= MOST_BYTES) {
            Some(0) => findings.count(Verdict::Passed),
            Some(1) => findings.count(Verdict::Refused),
            _ => {
                let message = String::from_utf8_lossy(&fs::read(&messages)?).replace('\n', " ");
                let name = format!("damaged_{seed:08}.{}", extension.display());
                let detail = format!("{}, {} MiB: {message:.200}", ended.status, ended.rusage.maxrss >> 20);
                findings.report(tools, Verdict::Crashed, &name, &damaged, &detail)?;
            }
        }
    }
    Ok(findings.conclude(Verdict::Refused))
}
