//! The compilers under comparison, and linking and running what they make.

use std::collections::HashMap;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, Result, ensure};
use clap::Args;

use crate::configuration::{Image, Linker, Linking};
use crate::target::Target;

pub const LEVELS: [&str; 3] = ["-O0", "-O2", "--optimize-ir"];
/// Starts a module that is C, before the flags to compile it with.
pub const C_FLAGS: &str = "// flags:";
/// A compiler that takes longer than this has hung.
const COMPILE_SECONDS: &str = "300";

#[derive(Clone, Args)]
pub struct Tools {
    /// The name of a target's crate, and perhaps the flag of a level in its `fuzz.txt`, which every case then has
    #[arg(long, value_parser = Target::named, default_value = std::env::consts::ARCH)]
    pub target: Target,
    /// The gisel command to test [default: the one built beside this program]
    #[arg(long, value_name = "PATH")]
    gisel: Option<PathBuf>,
    /// Holds the findings, and what the other tools made, for later runs
    #[arg(long, value_name = "FOLDER", default_value = "target/fuzz")]
    pub work: PathBuf,
    #[command(flatten)]
    pub linking: Linking,
    /// IR text is verified and turned into bitcode first, which is quicker for a module that is read many times.
    #[arg(skip)]
    pub assembles: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Compiler {
    Gisel(&'static str),
    Llc(&'static str),
    /// llc at `-O0`, without the quick selector, which passes some types in a way of its own.
    PlainLlc,
    /// Takes only C.
    Gcc,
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
        Tools { target, ..self.clone() }
    }

    pub fn gisel(&self) -> Result<PathBuf> {
        let path =
            self.gisel.clone().map_or_else(|| std::env::current_exe().map(|own| own.with_file_name("gisel")), Ok)?;
        ensure!(path.is_file(), "{} does not exist: run `cargo build` for the whole workspace", path.display());
        Ok(path)
    }

    /// The flags with which every compiler writes an object.
    pub fn object_flags(&self) -> [String; 3] {
        let model = if self.linking.image == Image::Static { "static" } else { "pic" };
        [format!("-mtriple={}", self.target.triple()), "-filetype=obj".into(), format!("-relocation-model={model}")]
    }

    /// clang as a front end, which writes bitcode.
    pub fn clang(&self) -> Command {
        let mut clang = Command::new("clang-22");
        clang.arg(format!("--target={}", self.target.triple()));
        clang.args(["-w", "-c", "-emit-llvm", "-Xclang", "-disable-O0-optnone"]);
        clang
    }

    /// `module` is IR, or C that starts with [`C_FLAGS`].
    pub fn compile(&self, compiler: Compiler, module: &Path, object: &Path) -> Result<Result<(), Rejection>> {
        let text = fs::read(module)?;
        let first_line = String::from_utf8_lossy(text.split(|&byte| byte == b'\n').next().unwrap_or_default());
        let c_flags = first_line.strip_prefix(C_FLAGS).map(|flags| flags.split_whitespace().chain(["-fPIC", "-xc"]));
        let mut module = module.to_owned();
        if let Some(flags) = c_flags.clone().filter(|_| compiler != Compiler::Gcc) {
            let translate =
                |made: &Path| output_of(self.clang().args(flags).arg(&module).arg("-o").arg(made)).map(drop);
            module = self.cached(&text, translate)?;
        } else if self.assembles && c_flags.is_none() {
            let assemble =
                |made: &Path| output_of(Command::new("llvm-as-22").arg(&module).arg("-o").arg(made)).map(drop);
            module = self.cached(&text, assemble)?;
        }
        let mut command = Command::new("timeout");
        command.arg(COMPILE_SECONDS).env("LLVM_DISABLE_SYMBOLIZATION", "1").env("RUST_BACKTRACE", "0");
        match compiler {
            Compiler::Gisel(level) => command
                .arg(self.gisel()?)
                .args(["llc", level, "-j1", "-verify-machineinstrs"])
                .args(self.object_flags()),
            // Without the trap, a case that loops for ever would run on into the next one's code.
            Compiler::Llc(level) => command
                .args(["llc-22", level, "-global-isel=0", "-disable-verify", "-trap-unreachable"])
                .args(self.object_flags()),
            Compiler::PlainLlc => command
                .args(["llc-22", "-O0", "-global-isel=0", "-fast-isel=0", "-disable-verify"])
                .args(self.object_flags()),
            Compiler::Gcc => command.arg(self.gcc()).args(["-w", "-Wno-psabi", "-c"]).args(c_flags.context("not C")?),
        };
        let output = spawn(command.arg(module).arg("-o").arg(object))?;
        let message = format!("{}{}", String::from_utf8_lossy(&output.stderr), output.status);
        ensure!(output.status.code() != Some(127), "{message}");
        let is_refusal = output.status.code() == Some(1) && message.contains("unsupported");
        Ok(if output.status.success() { Ok(()) } else { Err(Rejection { is_refusal, message }) })
    }

    /// Links the objects with the driver, and gives each of their cases `milliseconds` to run.
    pub fn run(&self, objects: &[PathBuf], program: &Path, milliseconds: u32) -> Result<Printed> {
        self.link(objects, program)?;
        let mut command = Command::new(program);
        if self.target.name != std::env::consts::ARCH {
            command = Command::new(format!("qemu-{}", self.target.name));
            command.args(["-L", &format!("/usr/{}", self.target.triple())]).arg(program);
        }
        let printed = output_of(command.arg(milliseconds.to_string()))?;
        Ok(parse_printed(&String::from_utf8_lossy(&printed)))
    }

    fn link(&self, objects: &[PathBuf], program: &Path) -> Result<()> {
        let linker = || {
            let mut clang = Command::new("clang-22");
            clang.arg(format!("--target={}", self.target.triple()));
            clang.arg(if self.linking.linker == Linker::Lld { "-fuse-ld=lld" } else { "-fuse-ld=bfd" });
            // A case that calls a function missing from libgcc crashes, and leaves the others to run.
            clang.arg("-Wl,--unresolved-symbols=ignore-all,--allow-shlib-undefined");
            clang
        };
        let library = program.with_extension("so");
        let (flag, output) = match self.linking.image {
            Image::Static => ("-static", program),
            Image::Pie => ("-pie", program),
            Image::Shared => ("-shared", library.as_path()),
        };
        let driver = self.support_object(include_str!("driver.c"))?;
        output_of(linker().arg(driver).args(objects).args([flag, "-lm", "-latomic", "-o"]).arg(output))?;
        if self.linking.image == Image::Shared {
            output_of(linker().arg(&library).arg("-o").arg(program))?;
        }
        Ok(())
    }

    /// C that the cases rely on, compiled by GCC.
    pub fn support_object(&self, text: &str) -> Result<PathBuf> {
        self.cached(text, |object| {
            let source = object.with_extension("c");
            fs::write(&source, text)?;
            output_of(Command::new(self.gcc()).args(["-O2", "-fPIC", "-c"]).arg(source).arg("-o").arg(object)).map(drop)
        })
    }

    fn gcc(&self) -> String {
        format!("{}-gcc", self.target.triple())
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
