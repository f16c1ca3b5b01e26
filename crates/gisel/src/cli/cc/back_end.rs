//! The part of a clang job that gisel takes over: from bitcode to an object or assembly text.

use std::path::{Path, PathBuf};

use jobserver::{Acquired, Client, FromEnvErrorKind};

use super::jobs::Job;
use crate::cli::files;
use crate::compiler::Output;
use crate::{Compiler, OptLevel, Options, RelocationModel};

/// Flags that only LLVM's back end acts on, and that change what the user gets: as the front end has them, and as
/// the user wrote them. All that the front end records in the IR is checked there.
const REFUSED: [(&str, &str); 6] = [
    ("-femulated-tls", "-femulated-tls"),
    ("-split-dwarf-file", "-gsplit-dwarf"),
    ("-fno-use-init-array", "-fno-use-init-array"),
    ("-fstack-size-section", "-fstack-size-section"),
    ("-stack-usage-file", "-fstack-usage"),
    ("-fbasic-block-sections=", "-fbasic-block-sections"),
];

pub struct BackEnd {
    options: Options,
    kind: Output,
    output: PathBuf,
    source: PathBuf,
}

impl BackEnd {
    /// If the job generates code, this makes it stop at `bitcode`, and gives the rest of its work.
    pub fn split_from(job: &mut Job, bitcode: &Path) -> Result<Option<BackEnd>, String> {
        let action = job.0.iter().position(|word| word == "-emit-obj" || word == "-S");
        let output = job.0.iter().rposition(|word| word == "-o").filter(|&flag| flag + 1 < job.0.len());
        let (Some(action), Some(output), true) = (action, output, job.has("-cc1")) else { return Ok(None) };
        if let Some((_, flag)) = REFUSED.iter().find(|(flag, _)| job.words().any(|word| word.starts_with(flag))) {
            return Err(format!("{flag} is not supported"));
        }
        let kind = if job.0[action] == "-S" { Output::Assembly } else { Output::Object };
        job.0[action] = "-emit-llvm-bc".into();
        let output = std::mem::replace(&mut job.0[output + 1], bitcode.into()).into();
        let source = job.0.last().cloned().unwrap_or_default().into();
        Ok(Some(BackEnd { options: options_of(job), kind, output, source }))
    }

    pub fn run(self, bitcode: &Path, jobserver: &Jobserver) -> Result<(), String> {
        let (threads, _tokens) = jobserver.threads();
        let bytes = Compiler::new(self.options.threads(threads)).compile_ir(&files::read(bitcode)?, self.kind);
        files::write(&self.output, &bytes.map_err(|error| format!("{}: {error}", self.source.display()))?)
    }
}

fn options_of(job: &Job) -> Options {
    let optimizes = job.words().rfind(|word| word.starts_with("-O")).is_some_and(|level| level != "-O0");
    let is_static = job.value("-mrelocation-model").is_some_and(|model| model == "static");
    Options::new()
        .opt_level(if optimizes { OptLevel::O2 } else { OptLevel::O0 })
        .relocation_model(if is_static { RelocationModel::Static } else { RelocationModel::Pic })
        .function_sections(job.has("-ffunction-sections"))
        .data_sections(job.has("-fdata-sections"))
}

/// make's limit on how many things run at once.
pub enum Jobserver {
    Absent,
    /// make has one, and did not pass it to this command.
    Withheld,
    Present(Client),
}

impl Jobserver {
    pub fn from_environment() -> Jobserver {
        // SAFETY: this process has opened no file yet, so the descriptors that the environment names are make's.
        match unsafe { Client::from_env_ext(true) }.client {
            Ok(client) => Jobserver::Present(client),
            Err(error) if matches!(error.kind(), FromEnvErrorKind::NoEnvVar | FromEnvErrorKind::NoJobserver) => {
                Jobserver::Absent
            }
            Err(_) => Jobserver::Withheld,
        }
    }

    /// How many threads may run now, and the tokens to hold while they do.
    fn threads(&self) -> (usize, Vec<Acquired>) {
        let Jobserver::Present(client) = self else { return (matches!(self, Jobserver::Withheld).into(), Vec::new()) };
        let spare_cores = std::thread::available_parallelism().map_or(0, |cores| cores.get() - 1);
        let tokens: Vec<_> = std::iter::from_fn(|| client.try_acquire().ok().flatten()).take(spare_cores).collect();
        (1 + tokens.len(), tokens)
    }
}
