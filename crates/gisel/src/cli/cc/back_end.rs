//! The part of a clang job that gisel takes over: from bitcode to an object or assembly text.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::jobs::Job;
use super::jobserver::Jobserver;
use super::{optimizer, requests};
use crate::cli::debug_flags::{DebugFlags, Method};
use crate::cli::{files, messages};
use crate::compiler::Output;
use crate::options::AssemblyOptions;
use crate::requests::Judge;
use crate::targets::Triple;
use crate::{Compiler, OptLevel, Options, RelocationModel, Warning};

pub struct BackEnd {
    pub options: Options,
    kind: Output,
    output: PathBuf,
    source: PathBuf,
    debug: DebugFlags,
    /// What was said of the flags.
    warnings: Vec<Warning>,
    /// `-w` and the flags that start with `-W`, in order.
    warning_flags: Vec<String>,
    /// Writes the preprocessed source to standard output.
    preprocessor: Job,
}

#[derive(PartialEq)]
enum Severity {
    Silent,
    Warning,
    Error,
}

impl BackEnd {
    /// If the job generates code, this makes it stop at `bitcode`, and gives the rest of its work.
    pub fn split_from(job: &mut Job, asks_optimizer: bool, bitcode: &Path) -> Result<Option<BackEnd>, String> {
        let action = job.0.iter().position(|word| word == "-emit-obj" || word == "-S");
        let output = job.0.iter().rposition(|word| word == "-o").filter(|&flag| flag + 1 < job.0.len());
        let (Some(action), Some(output), true) = (action, output, job.has("-cc1")) else { return Ok(None) };
        // For another target, any word about a flag would only mislead.
        let triple = job.value("-triple").unwrap_or_default().to_string_lossy();
        Triple::choose([&triple, ""]).map_err(|error| error.to_string())?;
        let mut judge = Judge::default();
        requests::judge(job, &mut judge).map_err(|flag| format!("{} is not supported", flag.construct))?;
        let (kind, options) = (
            if job.0[action] == "-S" { Output::Assembly } else { Output::Object },
            options_of(job).optimize_ir(optimizer::is_own(job.words(), asks_optimizer)),
        );
        let mut preprocessor = job.clone();
        (preprocessor.0[action], preprocessor.0[output + 1]) = ("-E".into(), "-".into());
        job.0[action] = "-emit-llvm-bc".into();
        let output = std::mem::replace(&mut job.0[output + 1], bitcode.into()).into();
        if options.optimize_ir {
            job.0.insert(action + 1, optimizer::SKIP_LLVM_PASSES.into());
        }
        let source = job.0.last().cloned().unwrap_or_default().into();
        let warning_flags =
            job.words().filter(|word| *word == "-w" || word.starts_with("-W")).map(String::from).collect();
        let debug = debug_flags(job);
        let options = Options { debug: debug.options(), ..options };
        Ok(Some(BackEnd {
            options,
            kind,
            output,
            source,
            debug,
            warnings: judge.warnings,
            warning_flags,
            preprocessor,
        }))
    }

    pub fn run(self, module: &[u8], jobserver: &Jobserver) -> Result<(), String> {
        let (threads, _tokens) = jobserver.threads();
        let (mut compiler, source) = (Compiler::new(self.options.clone().threads(threads)), self.source.display());
        crate::cli::huge_pages::prepare(module.len());
        let bytes = compiler.compile_ir(module, self.kind);
        for warning in self.warnings.iter().chain(compiler.warnings()) {
            let flag = warning.group.map_or(String::new(), |group| format!(" [-W{group}]"));
            match self.severity(warning) {
                Severity::Silent => {}
                Severity::Warning => messages::line(format_args!("gisel: warning: {source}: {warning}{flag}")),
                Severity::Error => return Err(format!("{source}: {warning}{flag}")),
            }
        }
        let bytes = bytes.map_err(|error| format!("{source}: {error}"))?;
        self.debug.write_split_file(&compiler)?;
        files::write(&self.output, &bytes)
    }

    /// `-Werror` reaches only the warnings that clang has too, so that it stops no build that clang would finish.
    fn severity(&self, warning: &Warning) -> Severity {
        let flags = || self.warning_flags.iter().map(String::as_str);
        if flags().any(|flag| flag == "-w") {
            return Severity::Silent;
        }
        let Some(group) = warning.group else { return Severity::Warning };
        let (mut is_on, mut all_fail, mut fails) = (true, false, None);
        for flag in flags() {
            match (flag, flag.trim_end_matches('=').strip_suffix(group)) {
                ("-Werror", _) => all_fail = true,
                ("-Wno-error", _) => all_fail = false,
                ("-Wno-everything", _) | (_, Some("-Wno-")) => is_on = false,
                (_, Some("-W")) => is_on = true,
                (_, Some("-Werror=")) => (is_on, fails) = (true, Some(true)),
                (_, Some("-Wno-error=")) => fails = Some(false),
                _ => {}
            }
        }
        match (is_on, fails.unwrap_or(all_fail)) {
            (false, _) => Severity::Silent,
            (true, false) => Severity::Warning,
            (true, true) if self.has_pragma_for(group) => Severity::Warning,
            (true, true) => Severity::Error,
        }
    }

    /// The IR does not say where a `#pragma` turns a warning off, so one anywhere keeps it from stopping the build.
    fn has_pragma_for(&self, group: &str) -> bool {
        let mut command = Command::new(&self.preprocessor.0[0]);
        let Ok(output) = command.args(&self.preprocessor.0[1..]).stdin(Stdio::null()).output() else { return false };
        let (text, flag) = (String::from_utf8_lossy(&output.stdout), format!("\"-W{group}"));
        text.lines().any(|line| line.starts_with("#pragma") && line.contains(&flag) && !line.contains(" error "))
    }
}

fn debug_flags(job: &Job) -> DebugFlags {
    DebugFlags {
        dwarf_version: None,
        split_dwarf_file: job.value("-split-dwarf-file").map(OsString::from),
        split_dwarf_output: job.value("-split-dwarf-output").map(PathBuf::from),
        compress_debug_sections: match job
            .words()
            .filter_map(|word| word.strip_prefix("--compress-debug-sections"))
            .next_back()
        {
            Some("=zstd") => Method::Zstd,
            Some("" | "=zlib") => Method::Zlib,
            _ => Method::None,
        },
        generate_arange_section: requests::llvm_options(job).any(|(name, _)| name == "generate-arange-section"),
        force_dwarf_frame_section: job.has("-fforce-dwarf-frame"),
    }
}

fn options_of(job: &Job) -> Options {
    let optimizes = job.words().rfind(|word| word.starts_with("-O")).is_some_and(|level| level != "-O0");
    let is_static = job.value("-mrelocation-model").is_some_and(|model| model == "static");
    let text = |flag| job.value(flag).unwrap_or_default().to_string_lossy().into_owned();
    let features: Vec<_> = job.values("-target-feature").map(|feature| feature.to_string_lossy()).collect();
    let syntax = requests::llvm_options(job).filter(|(name, _)| *name == "x86-asm-syntax").last();
    let include_folders = ["-iquote", "-I", "-isystem"].into_iter().flat_map(|flag| job.values(flag));
    let options = Options {
        fallback_cpu: text("-target-cpu"),
        fallback_features: features.join(","),
        tls_descriptors: job.has("-enable-tlsdesc"),
        zeros_in_data: job.has("-fno-zero-initialized-in-bss"),
        address_significance: job.has("-faddrsig"),
        anonymous: job.has("-Qn"),
        assembly: AssemblyOptions {
            include_folders: include_folders.map(PathBuf::from).collect(),
            other_syntax: syntax.is_some_and(|(_, syntax)| syntax == "intel"),
        },
        ..Options::new()
    };
    options
        .triple(text("-triple"))
        .opt_level(if optimizes { OptLevel::O2 } else { OptLevel::O0 })
        .relocation_model(if is_static { RelocationModel::Static } else { RelocationModel::Pic })
        .function_sections(job.has("-ffunction-sections"))
        .data_sections(job.has("-fdata-sections"))
}
