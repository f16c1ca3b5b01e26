//! The compilers under comparison, and linking and running what they make.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, Result, ensure};
use clap::Args;

use crate::target::Target;

pub const LEVELS: [&str; 2] = ["-O0", "-O2"];
/// A compiler that takes longer than this has hung.
const COMPILE_SECONDS: &str = "300";

#[derive(Args)]
pub struct Tools {
    /// The name of a target's crate
    #[arg(long, value_parser = Target::named, default_value = std::env::consts::ARCH)]
    pub target: Target,
    /// The gisel command to test [default: the one built beside this program]
    #[arg(long, value_name = "PATH")]
    gisel: Option<PathBuf>,
    /// Holds the findings, and what the other tools made, for later runs
    #[arg(long, value_name = "FOLDER", default_value = "target/fuzz")]
    pub work: PathBuf,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Compiler {
    Gisel(&'static str),
    Llc(&'static str),
}

/// Why a compiler wrote no object.
#[derive(Clone)]
pub struct Rejection {
    /// It is the error for a construct that is not supported, and no crash or internal error.
    pub is_refusal: bool,
    pub message: String,
}

impl Rejection {
    /// The start of the message, on one line.
    pub fn summary(&self) -> String {
        self.message.lines().filter(|line| !line.is_empty()).take(2).collect::<Vec<_>>().join(" ")
    }
}

/// What each case printed, by its name.
pub type Printed = HashMap<String, String>;

fn spawn(command: &mut Command) -> Result<Output> {
    command.output().with_context(|| format!("cannot run {command:?}"))
}

/// The standard output of a command that must succeed.
pub fn output_of(command: &mut Command) -> Result<Vec<u8>> {
    let output = spawn(command)?;
    ensure!(output.status.success(), "{command:?}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
    Ok(output.stdout)
}

impl Tools {
    pub fn for_target(&self, target: Target) -> Tools {
        Tools { target, gisel: self.gisel.clone(), work: self.work.clone() }
    }

    pub fn gisel(&self) -> Result<PathBuf> {
        let path =
            self.gisel.clone().map_or_else(|| std::env::current_exe().map(|own| own.with_file_name("gisel")), Ok)?;
        ensure!(path.is_file(), "{} does not exist: run `cargo build` for the whole workspace", path.display());
        Ok(path)
    }

    /// The flags with which every compiler writes an object.
    pub fn object_flags(&self) -> [String; 3] {
        [format!("-mtriple={}", self.target.triple()), "-filetype=obj".into(), "-relocation-model=pic".into()]
    }

    pub fn compile(&self, compiler: Compiler, module: &Path, object: &Path) -> Result<Result<(), Rejection>> {
        let mut command = Command::new("timeout");
        command.arg(COMPILE_SECONDS).env("LLVM_DISABLE_SYMBOLIZATION", "1").env("RUST_BACKTRACE", "0");
        match compiler {
            Compiler::Gisel(level) => command.arg(self.gisel()?).args(["llc", level, "-j1", "-verify-machineinstrs"]),
            // Without the trap, a case that loops for ever would run on into the next one's code.
            Compiler::Llc(level) => {
                command.args(["llc-22", level, "-global-isel=0", "-disable-verify", "-trap-unreachable"])
            }
        };
        let output = spawn(command.args(self.object_flags()).arg(module).arg("-o").arg(object))?;
        let message = format!("{}{}", String::from_utf8_lossy(&output.stderr), output.status);
        ensure!(output.status.code() != Some(127), "{message}");
        let is_refusal = output.status.code() == Some(1) && message.contains("unsupported");
        Ok(if output.status.success() { Ok(()) } else { Err(Rejection { is_refusal, message }) })
    }

    /// Links the objects with the driver, and gives each of their cases `milliseconds` to run.
    pub fn run(&self, objects: &[PathBuf], program: &Path, milliseconds: u32) -> Result<Printed> {
        let driver = include_str!("driver.c");
        let driver = self.cached(driver, |object| {
            let source = object.with_extension("c");
            fs::write(&source, driver)?;
            output_of(self.c_compiler().args(["-O2", "-c"]).arg(source).arg("-o").arg(object)).map(drop)
        })?;
        // A case that calls a function missing from libgcc crashes, and leaves the others to run.
        let flags = ["-static", "-Wl,--unresolved-symbols=ignore-all", "-lm", "-latomic"];
        output_of(self.c_compiler().arg(driver).args(objects).args(flags).arg("-o").arg(program))?;
        let emulator = format!("qemu-{}", self.target.name);
        let is_native = self.target.name == std::env::consts::ARCH;
        let mut command = Command::new(if is_native { program.as_os_str() } else { OsStr::new(&emulator) });
        let printed = output_of(command.args((!is_native).then_some(program)).arg(milliseconds.to_string()))?;
        Ok(parse_printed(&String::from_utf8_lossy(&printed)))
    }

    fn c_compiler(&self) -> Command {
        Command::new(format!("{}-gcc", self.target.triple()))
    }

    /// The file that `make` writes, now or in an earlier run with the same key and target.
    pub fn cached(&self, key: impl Hash, make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let mut hasher = DefaultHasher::new();
        (key, &self.target.name).hash(&mut hasher);
        let path = self.folder("cache")?.join(format!("{:016x}", hasher.finish()));
        if !path.exists() {
            let scratch = self.scratch()?;
            let made = scratch.path().join("made");
            make(&made)?;
            fs::rename(made, &path)?;
        }
        Ok(path)
    }

    pub fn scratch(&self) -> Result<tempfile::TempDir> {
        Ok(tempfile::tempdir_in(self.folder("scratch")?)?)
    }

    pub fn folder(&self, name: &str) -> Result<PathBuf> {
        let folder = std::path::absolute(self.work.join(name))?;
        fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
        Ok(folder)
    }
}

/// Reads the driver's output, in which a line of `@` and a name starts each case.
pub fn parse_printed(text: &str) -> Printed {
    let case = |record: &str| record.split_once('\n').map(|(name, printed)| (name.into(), printed.into()));
    text.split('@').filter_map(case).collect()
}
