//! Stands in for rustc and rustdoc: has them write bitcode, and compiles the archives that no linker sees.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use super::objects::{self, Level, Settings};
use super::tools::{self, Tools};
use super::unit::Unit;
use super::{IDENTITY, Outcome, archive, become_process, keeps_llvms_optimizer, linker, scratch, wait_for};
use crate::cli::cc::jobserver::Jobserver;
use crate::targets::Triple;

/// `arguments` start with the compiler's path.
pub fn wrap_rustc(arguments: &[OsString], tools: &Tools) -> Outcome {
    let jobserver = Jobserver::from_environment();
    let mut words = tools::users_wrapper().into_iter().chain(arguments.iter().cloned());
    let mut rustc = Command::new(words.next().ok_or("cargo named no compiler")?);
    rustc.args(words);
    let unit = Unit::read(arguments)?;
    if !unit.generates_code() || !unit.value("--out-dir").is_some_and(|folder| tools.owns(folder.as_ref())) {
        return Err(become_process(&mut rustc));
    }
    if let Some(kind) = ["asm", "obj"].into_iter().find(|kind| unit.lists("--emit", kind)) {
        return Err(format!("--emit={kind} is not supported: use --emit=llvm-bc, and give that file to `gisel llc`"));
    }
    let settings = take_over(&mut rustc, &unit, tools)?;
    let status = wait_for(&mut rustc)?;
    if status != ExitCode::SUCCESS {
        return Ok(status);
    }
    for path in archives_to_compile(&unit) {
        let bytes = objects::map(&path)?;
        let members = archive::members(&bytes).map_err(|error| format!("{}: {error}", path.display()))?;
        let modules: Vec<_> = members.iter().copied().filter(objects::is_bitcode).collect();
        let compiled = objects::compile(&modules, &settings, &jobserver)?;
        scratch::replace(&path, &archive::with_objects(&members, &mut compiled.iter())?)?;
    }
    depend_on_gisel(&unit)?;
    Ok(status)
}

/// rustdoc passes its `-C` flags on to the rustc that builds each test.
pub fn wrap_rustdoc(arguments: &[OsString], tools: &Tools) -> Outcome {
    let (mut rustdoc, unit) = (Command::new(tools::users_rustdoc()), Unit::read(arguments)?);
    rustdoc.args(arguments);
    // A test has no output folder, but links with the library that it is about.
    if unit.value("--test").is_some() && unit.libraries().any(|library| tools.owns(library)) {
        take_over(&mut rustdoc, &unit, tools)?;
    }
    Err(become_process(&mut rustdoc))
}

/// Adds the flags that leave code generation to gisel. They come last, and so override cargo's.
fn take_over(rustc: &mut Command, unit: &Unit, tools: &Tools) -> Result<Settings, String> {
    let target = unit.value("--target").unwrap_or("");
    if !target.ends_with(".json") {
        Triple::choose([target, ""]).map_err(|error| error.to_string())?;
    }
    let default_linker = if target.contains("-none") { "rust-lld" } else { "cc" };
    let real_linker = Path::new(unit.value("linker").unwrap_or(default_linker));
    let mut linker_flag = OsString::from("-Clinker=");
    linker_flag.push(tools.linker(real_linker)?);
    rustc.arg(linker_flag).args(["-Clinker-plugin-lto", "-Csplit-debuginfo=off"]);

    // LLVM's optimiser is what reads and writes profiles.
    let uses_profile = unit.value("profile-generate").or(unit.value("profile-use")).is_some();
    let level = match unit.value("opt-level").unwrap_or("0") {
        // At this level LLVM only inlines what is marked `inline(always)`.
        "0" => Level::Unoptimized,
        _ if uses_profile => Level::AfterLlvm,
        level if keeps_llvms_optimizer()? => {
            // rustc's own list of passes would stop short of the vectorisers, and leave them to the linker.
            rustc.args(["-Cno-prepopulate-passes", &format!("-Cpasses=default<O{level}> name-anon-globals")]);
            Level::AfterLlvm
        }
        _ => {
            rustc.args(["-Cno-prepopulate-passes", "-Cpasses=name-anon-globals"]);
            Level::Optimize
        }
    };
    if unit.value("lto") == Some("thin") {
        rustc.arg("-Clto=fat");
    }
    // gisel shares one module among threads, and several would each repeat the inline functions.
    let incremental = unit.value("incremental");
    if incremental.is_none() {
        rustc.arg("-Ccodegen-units=1");
    }
    let settings = Settings {
        level,
        is_static: unit.value("relocation-model") == Some("static"),
        cache: incremental.zip(unit.stem()).map(|(folder, stem)| Path::new(folder).join(format!("gisel-{stem}"))),
    };
    linker::instruct(rustc, real_linker, &settings);
    Ok(settings)
}

/// A library that may take part in link-time optimisation stays bitcode, and is compiled with each program.
fn archives_to_compile(unit: &Unit) -> impl Iterator<Item = PathBuf> {
    let makes = |kind| unit.lists("--crate-type", kind);
    let library = (makes("lib") || makes("rlib")) && unit.is_off("embed-bitcode");
    let suffixes = [library.then_some(".rlib"), makes("staticlib").then_some(".a")];
    suffixes.into_iter().flatten().filter_map(|suffix| unit.output("lib", suffix))
}

/// Tells cargo that the unit read a variable, as rustc does for `env!`.
fn depend_on_gisel(unit: &Unit) -> Result<(), String> {
    let Some(path) = unit.output("", ".d").filter(|_| unit.lists("--emit", "dep-info")) else { return Ok(()) };
    let line = format!("\n# env-dep:{IDENTITY}={}\n", std::env::var(IDENTITY).unwrap_or_default());
    let file = std::fs::File::options().append(true).open(&path);
    file.and_then(|mut file| file.write_all(line.as_bytes()))
        .map_err(|error| format!("cannot write {}: {error}", path.display()))
}
