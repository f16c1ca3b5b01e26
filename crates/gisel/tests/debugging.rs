//! gdb on programs that gisel has compiled with debug information.

#[expect(dead_code, reason = "each test binary uses a part")]
mod support;

use std::path::Path;
use std::process::Command;

use support::{GISEL, TARGETS, output_of};

/// Stops at the line that says so in `tests/debugged/NAME`, and gives what gdb prints there.
fn debug(name: &str, level: &str, commands: &[&str]) -> String {
    let (source, folder) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/debugged").join(name), tempfile::tempdir().unwrap());
    let [module, object, program] = ["program.bc", "program.o", "program"].map(|name| folder.path().join(name));
    let is_rust = name.ends_with(".rs");
    for target in TARGETS.into_iter().filter(|&target| !is_rust || target == std::env::consts::ARCH) {
        let mut front_end = Command::new(if is_rust { "rustc" } else { "clang-22" });
        match is_rust {
            true => front_end.args([
                "--emit=llvm-bc",
                "-Cpanic=abort",
                "-Coverflow-checks=off",
                &level.replace("-O", "-Copt-level="),
            ]),
            false => front_end.args([&format!("--target={target}-linux-gnu"), level, "-fPIE", "-c", "-emit-llvm"]),
        };
        output_of(front_end.arg("-g").arg(&source).arg("-o").arg(&module)).unwrap();
        let mut compile = Command::new(GISEL);
        output_of(
            compile.args(["llc", level, "-filetype=obj", "-relocation-model=pic"]).arg(&module).arg("-o").arg(&object),
        )
        .unwrap();
        assert!(
            output_of(Command::new("llvm-dwarfdump-22").arg("--verify").arg(&object)).unwrap().contains("No errors.")
        );
        if target == std::env::consts::ARCH {
            output_of(Command::new("g++").arg(&object).arg("-o").arg(&program)).unwrap();
        }
    }
    let line =
        1 + std::fs::read_to_string(&source).unwrap().lines().position(|line| line.contains("// stop here")).unwrap();
    let mut gdb = Command::new("gdb");
    gdb.args(["-batch", "-nx", "-ex", &format!("break {name}:{line}"), "-ex", "run", "-ex", "backtrace"]);
    output_of(gdb.args(commands.iter().flat_map(|command| ["-ex", command])).arg(program)).unwrap()
}

#[track_caller]
fn assert_in_order(text: &str, parts: &[&str]) {
    parts.iter().fold(text, |rest, part| rest.split_once(part).unwrap_or_else(|| panic!("no `{part}` in:\n{text}")).1);
}

#[test]
fn backtraces_have_lines_and_inlined_frames() {
    for level in ["-O0", "-O2"] {
        let frames = [
            "#0 ",
            "area",
            "shapes.c:13",
            "#1 ",
            "doubled",
            "shapes.c:17",
            "#2 ",
            "measure",
            "shapes.c:20",
            "#3 ",
            "main",
            "shapes.c:25",
        ];
        assert_in_order(&debug("shapes.c", level, &[]), &frames);
    }
}

#[test]
fn c_variables_print() {
    let printed = debug("shapes.c", "-O0", &["print *shape", "print product", "print scale", "print last"]);
    assert_in_order(&printed, &["{name = ", "\"box\", sides = {3, 4}, kind = SOLID, flag = 1}", "= 24", "= 2", "= 0"]);
}

#[test]
fn variables_can_be_changed() {
    let printed = debug("shapes.c", "-O0", &["set var product = 500", "finish"]);
    assert_in_order(&printed, &["Value returned", "= 500"]);
}

#[test]
fn cpp_variables_print() {
    let printed = debug("classes.cpp", "-O0", &["print *this", "print step", "print next"]);
    assert_in_order(
        &printed,
        &["tally::Counter<int>::advance", "main", "start = 5", "count = 7", "= (const int &) ", ": 3", "= 15"],
    );
}

#[test]
fn rust_variables_print() {
    let printed = debug("enums.rs", "-O0", &["print *point", "info args", "print total"]);
    assert_in_order(&printed, &["enums::shifted", "enums.rs:", "Point {x: 3, y: 4}", "Some(5)", "= 7"]);
}
