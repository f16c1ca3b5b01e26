//! Random C programs from csmith, through clang at each of its levels.

use std::fs;
use std::process::Command;

use anyhow::Result;

use crate::compare::{Case, Source};
use crate::tools::{Tools, output_of};

pub const SOURCE: Source = Source { make, cases_per_program: 50, cases_per_module: 1, is_portable: false };

/// Smaller programs than the default find as much for less time, and fewer of them loop for ever.
const CSMITH_FLAGS: &str =
    "--no-argc --concise --quiet --max-funcs 4 --max-block-depth 3 --max-array-dim 2 --max-array-len-per-dim 6";

fn make(tools: &Tools, seed: u64) -> Result<Case> {
    let name = format!("csmith_{seed:08}");
    let level = ["-O0", "-O1", "-O2", "-Os"][seed as usize % 4];
    let module = tools.cached((&name, level, CSMITH_FLAGS), |module| {
        let folder = tools.scratch()?;
        let mut csmith = Command::new("csmith");
        let program =
            output_of(csmith.current_dir(&folder).args(CSMITH_FLAGS.split(' ')).args(["--seed", &seed.to_string()]))?;
        let entry = format!(
            "static const struct {{ const char *name; int (*run)(void); long rounds; }} entry\n\
             __attribute__((used, section(\"cases\"))) = {{\"{name}\", main, 1}};\n"
        );
        let source = folder.path().join("program.c");
        fs::write(&source, [&program, entry.as_bytes()].concat())?;
        let mut clang = Command::new("clang-22");
        clang.args([level, &format!("--target={}", tools.target.triple()), &format!("-Dmain={name}")]);
        clang.args(["-w", "-fPIE", "-c", "-emit-llvm", "-Xclang", "-disable-O0-optnone", "-I/usr/include/csmith"]);
        output_of(clang.arg(source).arg("-o").arg(module)).map(drop)
    })?;
    Ok(Case { name, module: fs::read(module)? })
}
