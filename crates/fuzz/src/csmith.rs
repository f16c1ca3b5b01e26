//! Random C programs from csmith, through clang at each of its levels.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::process::Command;

use anyhow::Result;
use fastrand::Rng;

use crate::compare::{Case, Source};
use crate::configuration::{Configuration, Shared};
use crate::generate::types::pick;
use crate::target::Target;
use crate::tools::{Tools, output_of};

pub const SOURCE: Source = Source { make, cases_per_program: 25, cases_per_module: 1, is_portable: false };
/// Programs of csmith's default size, as clang gives them to its optimiser.
pub const RAW_SOURCE: Source = Source { make: make_raw, ..SOURCE };

/// Smaller programs than the default find as much in a back end for less time, and fewer of them loop for ever.
const SMALL: &[&str] =
    &["--max-funcs", "4", "--max-block-depth", "3", "--max-array-dim", "2", "--max-array-len-per-dim", "6"];

fn make(tools: &Tools, shared: &Shared, seed: u64) -> Result<Case> {
    make_with(tools, shared, seed, SMALL, &["-O0", "-O1", "-O2", "-Os"])
}

fn make_raw(tools: &Tools, shared: &Shared, seed: u64) -> Result<Case> {
    make_with(tools, shared, seed, &[], &["-O2 -Xclang -disable-llvm-passes"])
}

/// The text is the same for every target, so it is kept under the first.
fn generate(tools: &Tools, seed: u64, flags: &[&str]) -> Result<String> {
    let tools = tools.for_target(Target::all()?.swap_remove(0));
    let file = tools.cached(("csmith", seed, flags), |file| {
        let (folder, mut csmith) = (tools.scratch()?, Command::new("csmith"));
        csmith.current_dir(&folder).args(["--no-argc", "--concise", "--quiet", "--seed", &seed.to_string()]);
        Ok(fs::write(file, output_of(csmith.args(flags))?)?)
    })?;
    Ok(fs::read_to_string(file)?)
}

fn make_with(tools: &Tools, shared: &Shared, seed: u64, size: &[&str], levels: &[&str]) -> Result<Case> {
    let (name, mut rng) = (format!("csmith_{seed:08}"), Rng::with_seed(seed));
    let configuration = Configuration::draw(&mut rng, shared, &tools.target);
    let mut flags = configuration.c_flags();
    flags.extend(pick(&mut rng, levels).split(' '));
    flags.push(pick(&mut rng, &["-ftls-model=global-dynamic", "-ftls-model=initial-exec"]));
    let module = tools.cached((&name, &flags, include_str!("csmith.rs")), |module| {
        let folder = tools.scratch()?;
        let floats = if configuration.has_strict_floats { &["--float"][..] } else { &[] };
        let program = generate(tools, seed, &[size, floats].concat())?;
        let program = vary_storage(&program, &name, configuration.has_thread_locals, &mut rng);
        let entry = format!(
            "static const struct {{ const char *name; int (*run)(void); long rounds; }} entry\n\
             __attribute__((used, retain, section(\"cases\"))) = {{\"{name}\", main, 1}};\n"
        );
        let source = folder.path().join("program.c");
        fs::write(&source, program + &entry)?;
        let mut clang = tools.clang();
        clang.args(&flags).args([
            &format!("-Dmain={name}"),
            "-I/usr/include/csmith",
            "-Wno-incompatible-pointer-types",
        ]);
        output_of(clang.arg(source).arg("-o").arg(module)).map(drop)
    })?;
    Ok(Case { name, module: fs::read(module)? })
}

/// The names of csmith's variables and functions in `text`.
fn global_names(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    words.filter(|word| word.starts_with("g_") || word.starts_with("func_"))
}

/// csmith makes everything `static`. This exports some of it, under names that start with `prefix`, and makes some
/// variables thread-local.
fn vary_storage(program: &str, prefix: &str, has_thread_locals: bool, rng: &mut Rng) -> String {
    let declarations = program.lines().filter(|line| line.starts_with("static "));
    let initialisers = declarations.filter_map(|line| line.split_once(" = "));
    let has_constant_address: HashSet<_> = initialisers.flat_map(|(_, value)| global_names(value)).collect();
    let (mut storages, mut renamings, mut text) = (HashMap::new(), String::new(), String::new());
    for line in program.lines() {
        let declared = line.strip_prefix("static ").and_then(|rest| Some((global_names(rest).next()?, rest)));
        let Some((name, rest)) = declared else {
            text += &format!("{line}\n");
            continue;
        };
        let storage = storages.entry(name).or_insert_with(|| {
            renamings += &format!("#define {name} {prefix}_{name}\n");
            let may_be_local = has_thread_locals && name.starts_with("g_") && !has_constant_address.contains(name);
            let linkage = pick(rng, &["static", "static", "", "__attribute__((visibility(\"hidden\")))"]);
            format!("{linkage} {}", if may_be_local && rng.bool() { "_Thread_local" } else { "" })
        });
        text += &format!("{storage} {rest}\n");
    }
    renamings + &text
}
