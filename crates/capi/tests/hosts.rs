//! Programs in other languages, built against the installed libraries as the manual says.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

const CRATE: &str = env!("CARGO_MANIFEST_DIR");
const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");
const C: &str = "cc -Wall -Wextra -Werror -pthread $(pkg-config --cflags gisel)";

static PREFIX: LazyLock<PathBuf> = LazyLock::new(|| {
    // cargo has built the archive beside this test, under a name with a hash.
    let folder = std::env::current_exe().unwrap().with_file_name("");
    let is_archive = |path: &PathBuf| {
        let name = path.file_name().unwrap().to_string_lossy();
        name.starts_with("libgisel_capi") && name.ends_with(".a")
    };
    let archives = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(is_archive);
    let newest = archives.max_by_key(|path| path.metadata().unwrap().modified().unwrap()).unwrap();
    let prefix = Path::new(SCRATCH).join("capi");
    assert!(Command::new(Path::new(CRATE).join("install")).arg(&prefix).arg(newest).status().unwrap().success());
    prefix
});

/// Runs a shell command in an empty folder, and gives both its streams.
#[track_caller]
fn run(line: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let mut shell = Command::new("bash");
    shell.args(["-ec", &format!("exec 2>&1; {line}")]).current_dir(&folder);
    shell.env("PKG_CONFIG_PATH", PREFIX.join("lib/pkgconfig")).env("LD_LIBRARY_PATH", PREFIX.join("lib"));
    shell.env("TESTS", format!("{CRATE}/tests")).env("EXAMPLES", format!("{CRATE}/../../examples"));
    let output = shell.env("SCRATCH", SCRATCH).output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(output.status.success(), "{line}: {}\n{said}", output.status);
    said
}

fn build(test: &str) -> String {
    format!("{C} \"$TESTS/{test}.c\" $(pkg-config --libs gisel) -o {test}")
}

#[test]
fn the_c_example_runs_with_either_library() {
    let statically = "-l:libgisel.a -Wl,--as-needed $(pkg-config --static --libs gisel)";
    for (libraries, path) in [("$(pkg-config --libs gisel)", "$LD_LIBRARY_PATH"), (statically, "")] {
        let said = run(&format!("{C} \"$EXAMPLES/embed.c\" {libraries} -o embed; LD_LIBRARY_PATH={path} ./embed"));
        assert_eq!(said, "is 2 even?\nis 1 even?\nis 0 even?\nyes\n");
    }
}

#[test]
fn the_library_exports_what_the_header_declares() {
    let exported = run("nm -D --defined-only -j \"$LD_LIBRARY_PATH/libgisel.so\" | LC_ALL=C sort");
    let declared = run("grep -o '\\bgisel_[a-z_]*(' \"$TESTS/../include/gisel.h\" | tr -d '(' | LC_ALL=C sort");
    let declared = declared.replace("gisel_resolver\n", "").replace("gisel_visitor\n", "");
    assert_eq!(exported, format!("__jit_debug_descriptor\n__jit_debug_register_code\n{declared}"));
}

#[test]
fn every_function_works_and_valgrind_is_clean() {
    // Static hash tables point into the middle of their blocks, which valgrind calls "possibly lost".
    let leaks = "--leak-check=full --show-leak-kinds=definite,indirect --errors-for-leak-kinds=definite,indirect";
    let valgrind = format!("valgrind -q --error-exitcode=1 {leaks}");
    let line = format!("{}; {}", build("interface"), build("churn"));
    let said = run(&format!("{line}; {valgrind} ./interface; GISEL_JIT_GDB=1 {valgrind} ./churn 40 >/dev/null"));
    assert_eq!(said.trim(), env!("CARGO_PKG_VERSION"));
}

#[test]
fn constructors_and_destructors_can_change_the_symbols() {
    let plugin = format!("{C} -DPLUGIN -shared -fPIC \"$TESTS/reentry.c\" -o plugin.so");
    assert_eq!(run(&format!("{plugin}; {} -rdynamic; timeout 60 ./reentry", build("reentry"))), "2\n");
}

#[test]
fn loading_and_unloading_holds_memory_flat() {
    let said = run(&format!("{}; ./churn 4000", build("churn")));
    let growth: Vec<i64> = said.split_whitespace().map(|kib| kib.parse().unwrap()).collect();
    assert!(growth[0] < 64 && growth[1] < 1024, "{said}");
}

#[test]
fn damaged_input_leaves_the_compiler_usable() {
    let modules = "cp \"$EXAMPLES/primes.ll\" .; llvm-as-22 <primes.ll >primes.bc";
    let said = run(&format!("{}; {modules}; ./damage primes.ll 500; ./damage primes.bc 500", build("damage")));
    assert!(said.lines().map(|errors| errors.parse::<u32>().unwrap() > 100).eq([true; 2]), "{said}");
}

#[test]
fn the_deepest_input_fits_the_stack() {
    let nested = |open: &str, core: &str, close: &str| format!("{}{core}{}", open.repeat(190), close.repeat(190));
    let (ty, address) = (nested("[1 x ", "i8", "]"), nested("getelementptr (i8, ptr ", "@a", ", i64 1)"));
    let module = format!(
        "@a = global {ty} zeroinitializer\n@b = global ptr {address}\ndefine ptr @f() {{\n ret ptr {address}\n}}"
    );
    assert_eq!(run(&format!("{}; echo '{module}' >deep.ll; ./damage deep.ll 0", build("damage"))), "0\n");
}

#[test]
fn gdb_sees_what_the_shared_library_loads() {
    let line = format!(
        "{C} \"$EXAMPLES/embed.c\" $(pkg-config --libs gisel) -o embed
        gdb -batch -nx -ex 'break report' -ex run -ex continue -ex backtrace embed"
    );
    let said = run(&line);
    let frames = said.lines().filter(|line| line.starts_with('#')).filter_map(|line| line.split_whitespace().nth(3));
    assert_eq!(frames.collect::<Vec<_>>(), ["report", "is_even", "is_odd", "is_even", "main"], "{said}");
}

#[test]
fn orc_compiles_with_gisel() {
    let flags = "$(llvm-config-22 --cxxflags --ldflags --libs) $(pkg-config --cflags --libs gisel)";
    let line = format!(
        "clang++-22 \"$EXAMPLES/orc.cpp\" {flags} -o orc; ./orc \"$EXAMPLES/primes.ll\"
        echo 'define i32 @main() safestack {{ ret i32 0 }}' >refused.ll; ! ./orc refused.ll"
    );
    let said = run(&line);
    assert!(
        said.starts_with("There are 78498 primes below 1000000.\n") && said.contains("gisel: in function"),
        "{said}"
    );
}

#[test]
fn numba_compiles_with_gisel() {
    let line = "python=$SCRATCH/numba/bin/python
        [ -x \"$python\" ] || python3 -m venv \"$SCRATCH/numba\"
        \"$python\" -m pip install --quiet --disable-pip-version-check numba==0.68.1 >/dev/null 2>&1
        \"$python\" \"$EXAMPLES/numba_back_end.py\"";
    let said = run(line);
    let (results, modules) = said.split_once("gisel compiled ").unwrap();
    assert_eq!(results, format!("Python gives {0}\nNumba gives {0}\n", spread()));
    assert!(modules.strip_suffix(" modules\n").unwrap().parse::<u32>().unwrap() > 5, "{said}");
}

fn spread() -> String {
    let values = || (0..1000).map(|index| (f64::from(index) * 3.0).sqrt());
    format!("{:.6}", values().fold(0.0, f64::max) - values().sum::<f64>() / 1000.0)
}
