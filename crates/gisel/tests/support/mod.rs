//! Runs the `gisel` command and the tools around it.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

pub const GISEL: &str = env!("CARGO_BIN_EXE_gisel");
pub const TARGETS: [&str; 2] = ["x86_64", "aarch64"];

/// The standard output of a command that must succeed.
pub fn output_of(command: &mut Command) -> Result<String, String> {
    let output = command.output().map_err(|error| format!("cannot run {command:?}: {error}"))?;
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    if output.status.success() { Ok(stdout) } else { Err(format!("{command:?}: {}\n{stderr}{stdout}", output.status)) }
}

/// `gisel llc` for a target, with every check on.
pub fn llc(target: &str, level: &str) -> Command {
    let mut command = Command::new(GISEL);
    command.args(["llc", level, &format!("-mtriple={target}-linux-gnu"), "-verify-machineinstrs"]);
    command
}

/// Links `arguments` with `driver`, which is `gcc` or `g++`, and gives what the program prints.
pub fn link_and_run(target: &str, driver: &str, arguments: &[&OsStr], folder: &Path) -> Result<String, String> {
    let program = folder.join("program");
    let mut link = Command::new(format!("{target}-linux-gnu-{driver}"));
    output_of(link.args(arguments).arg("-o").arg(&program).args(["-lm", "-latomic", "-Wl,--as-needed"]))?;
    let mut run = Command::new("timeout");
    run.arg("60");
    if target != std::env::consts::ARCH {
        run.args([format!("qemu-{target}"), "-L".into(), format!("/usr/{target}-linux-gnu")]);
    }
    output_of(run.arg(program))
}
