//! Compiles each shape of input at two sizes, to catch passes whose cost grows faster than their input.

mod shapes;

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::Args;
use clap::builder::PossibleValuesParser;
use wait4::Wait4;

use crate::tools::{LEVELS, Tools, output_of};
use shapes::{SHAPES, Shape};

const FACTOR: usize = 10;
const WORST_RATIO: f64 = 13.0;

#[derive(Args)]
pub struct Arguments {
    /// [default: all]
    #[arg(value_parser = PossibleValuesParser::new(SHAPES.map(|shape| shape.name)))]
    shapes: Vec<String>,
    /// Multiplies the size of every input
    #[arg(long, default_value_t = 1.0)]
    scale: f64,
    /// The least time of this many runs counts
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    #[command(flatten)]
    tools: Tools,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    time: Duration,
    bytes: u64,
}

pub fn run(Arguments { shapes, scale, rounds, tools }: &Arguments) -> Result<bool> {
    let mut is_linear = true;
    println!(
        "{:<16}{:<14}{:>9}{:>10}{:>12}{:>8}{:>14}",
        "shape", "level", "size", "ms", "time ratio", "MB", "memory ratio"
    );
    for shape in SHAPES.iter().filter(|shape| shapes.is_empty() || shapes.iter().any(|name| name == shape.name)) {
        let size = ((shape.size as f64 * scale) as usize).max(2);
        let modules = [write_module(tools, shape, size)?, write_module(tools, shape, size * FACTOR)?];
        for level in LEVELS {
            let [mut small, mut large] = [Cost { time: Duration::MAX, bytes: 0 }; 2];
            for _ in 0..*rounds {
                small = small.min(measure(tools, level, &modules[0])?);
                large = large.min(measure(tools, level, &modules[1])?);
            }
            let (time, memory) = (large.time.div_duration_f64(small.time), large.bytes as f64 / small.bytes as f64);
            let (name, size, milliseconds, megabytes) =
                (shape.name, size * FACTOR, large.time.as_millis(), large.bytes >> 20);
            println!("{name:<16}{level:<14}{size:>9}{milliseconds:>10}{time:>12.1}{megabytes:>8}{memory:>14.1}");
            is_linear &= time.max(memory) <= WORST_RATIO;
        }
    }
    Ok(is_linear)
}

/// The text goes straight to a file: a child's peak memory is never reported below its parent's.
fn write_module(tools: &Tools, shape: &Shape, size: usize) -> Result<PathBuf> {
    let text = tools.folder(&format!("growth-{}", tools.target.name))?.join(format!("{}-{size}.ll", shape.name));
    let mut out = BufWriter::new(File::create(&text)?);
    (shape.write)(&mut out, size)?;
    out.flush()?;
    output_of(Command::new("llvm-as-22").arg("-disable-verify").arg(&text))?;
    Ok(text.with_extension("bc"))
}

fn measure(tools: &Tools, level: &str, module: &Path) -> Result<Cost> {
    let mut command = Command::new(tools.gisel()?);
    command
        .args(["llc", level, "-j1"])
        .args(tools.object_flags())
        .arg(module)
        .arg("-o")
        .arg(module.with_extension("o"));
    let ended = command.spawn()?.wait4()?;
    ensure!(ended.status.success(), "{command:?}: {}", ended.status);
    Ok(Cost { time: ended.rusage.utime + ended.rusage.stime, bytes: ended.rusage.maxrss })
}
