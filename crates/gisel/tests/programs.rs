//! Compiles and runs each program in `tests/programs`, on each target and at each level.
//!
//! A program passes by exiting with 0. One in a folder named after a target runs only there. A C or C++ program can
//! give clang flags in a line that starts with `// flags:`.

mod support;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use libtest_mimic::{Arguments, Trial};
use support::{TARGETS, link_and_run, llc, output_of};

/// The route from IR to an object.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Route {
    Object,
    /// Through assembly text, for a fixed address.
    StaticAssembly,
    /// Through assembly text in Intel's syntax.
    IntelAssembly,
    /// Through gisel's optimiser, and not LLVM's.
    Optimizer,
}

fn programs_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut programs: Vec<_> = entries.filter(|path| path.is_file()).collect();
    programs.sort();
    programs
}

fn front_end(source: &Path, target: &str, level: &str, route: Route, module: &Path) -> Result<(), String> {
    let text = fs::read_to_string(source).map_err(|error| error.to_string())?;
    let flags = text.lines().filter_map(|line| line.strip_prefix("// flags:")).flat_map(str::split_whitespace);
    let model = if route == Route::StaticAssembly { "-fno-pic" } else { "-fPIE" };
    let mut clang = Command::new("clang-22");
    clang.args([&format!("--target={target}-linux-gnu"), level, model, "-w", "-c", "-emit-llvm"]).args(flags);
    if route == Route::Optimizer {
        clang.args(["-Xclang", "-disable-llvm-passes"]);
    }
    output_of(clang.arg(source).arg("-o").arg(module)).map(drop)
}

fn run(source: &Path, target: &str, level: &str, route: Route) -> Result<(), String> {
    let folder = tempfile::tempdir().map_err(|error| error.to_string())?;
    let [bitcode, assembly, object] = ["program.bc", "program.s", "program.o"].map(|name| folder.path().join(name));
    let extension = source.extension().unwrap_or_default();
    let mut compile = llc(target, level);
    if extension == "ll" {
        compile.arg(source);
    } else {
        front_end(source, target, level, route, &bitcode)?;
        compile.arg(&bitcode);
    }
    let linkage = match route {
        Route::Object | Route::Optimizer => {
            compile.args((route == Route::Optimizer).then_some("--optimize-ir"));
            output_of(compile.args(["-filetype=obj", "-relocation-model=pic", "-o"]).arg(&object))?;
            "-pie"
        }
        Route::StaticAssembly | Route::IntelAssembly => {
            if route == Route::IntelAssembly {
                compile.args(["-x86-asm-syntax=intel", "-relocation-model=pic"]);
            }
            output_of(compile.arg("-o").arg(&assembly))?;
            let mut assemble = Command::new("llvm-mc-22");
            assemble.args([&format!("-triple={target}-linux-gnu"), "-filetype=obj"]).arg(&assembly);
            output_of(assemble.arg("-o").arg(&object))?;
            "-no-pie"
        }
    };
    let driver = if extension == "cpp" { "g++" } else { "gcc" };
    link_and_run(target, driver, &[object.as_ref(), linkage.as_ref()], folder.path()).map(drop)
}

fn main() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs");
    let mut trials = Vec::new();
    for target in TARGETS {
        for source in programs_in(&folder).into_iter().chain(programs_in(&folder.join(target))) {
            for (level, route) in [
                ("-O0", Route::Object),
                ("-O2", Route::Object),
                ("-O2", Route::StaticAssembly),
                ("-O2", Route::Optimizer),
                ("-O2", Route::IntelAssembly),
            ] {
                // The flag is also about the syntax of the module's own text.
                let has_text = || fs::read_to_string(&source).is_ok_and(|text| text.contains("asm"));
                if route == Route::IntelAssembly && (target != "x86_64" || has_text()) {
                    continue;
                }
                let name = format!("{target}{level}-{route:?}::{}", source.file_name().unwrap_or_default().display());
                let source = source.clone();
                trials.push(Trial::test(name, move || Ok(run(&source, target, level, route)?)));
            }
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
