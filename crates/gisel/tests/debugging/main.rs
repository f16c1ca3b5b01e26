//! gdb and lldb on programs that gisel has compiled with debug information.

#[expect(dead_code, reason = "each test binary uses a part")]
#[path = "../support/folder.rs"]
mod folder;
mod generate;
mod sections;
mod stepping;
#[expect(dead_code, reason = "each test binary uses a part")]
#[path = "../support/mod.rs"]
mod support;

use std::path::Path;
use std::process::Command;

use support::{GISEL, TARGETS, output_of};

/// Builds `tests/debugged/NAME` as `program` in a new folder. Gives that, and the line that says to stop there.
fn build(name: &str, level: &str) -> (tempfile::TempDir, String) {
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
    (folder, format!("{name}:{line}"))
}

/// What gdb prints at that line.
fn debug(name: &str, level: &str, commands: &[&str]) -> String {
    let ((folder, line), mut gdb) = (build(name, level), Command::new("gdb"));
    gdb.args(["-batch", "-nx", "-ex", &format!("break {line}"), "-ex", "run", "-ex", "backtrace"]);
    output_of(gdb.args(commands.iter().flat_map(|command| ["-ex", command])).arg(folder.path().join("program")))
        .unwrap()
}

/// What lldb prints there, in optimised code: the frames, and the variables of one.
fn debug_in_lldb(name: &str, frame: u32) -> String {
    let ((folder, line), mut lldb) = (build(name, "-O2"), Command::new("lldb-22"));
    let commands = [&format!("b {line}"), "run", "bt", &format!("frame select {frame}"), "frame variable"];
    lldb.args(["--batch", "--no-lldbinit"]).args(commands.iter().flat_map(|command| ["-o", command]));
    output_of(lldb.arg(folder.path().join("program"))).unwrap()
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
fn an_inlined_function_that_starts_a_block_has_its_argument_on_its_first_line() {
    let source = "static inline __attribute__((always_inline)) int scale(int factor) {
            int base = 3;
            return base * factor;
        }
        int main(int count) { if (count > 5) return 1; else return scale(1234567); }";
    let printed = folder::Folder::with(&[("a.c", source)])
        .succeeds("gisel cc -O0 -g -w a.c -o a; gdb -nx -batch -ex 'break a.c:2' -ex run -ex 'print factor' a");
    folder::assert_has(&printed, "$1 = 1234567");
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

#[test]
fn optimised_c_shows_arguments_in_outer_inlined_and_replaced_frames() {
    let printed = debug("calls.c", "-O2", &["frame 2", "info locals", "up", "print/x wide"]);
    let frames = [
        "innermost (code=",
        "21",
        "forwarding (code=",
        "20",
        "helper (amount=<optimized out>)",
        "gone@entry=-7",
        "g=7",
    ];
    assert_in_order(&printed, &frames);
    assert_in_order(&printed, &["scaled = 60", "= 0x5000000000000000000"]);
    let frames = ["innermost(code=21)", "forwarding", "helper(", "[inlined]", "outer(gone=-7, kept=20", "scaled = 60"];
    assert_in_order(&debug_in_lldb("calls.c", 2), &frames);
}

#[test]
fn optimised_cpp_shows_its_variables() {
    let printed = debug("sections.cpp", "-O2", &["up", "info locals", "up", "print pair"]);
    assert_in_order(
        &printed,
        &["twice (step=<optimized out>)", "depth@entry=42", "doubled = 86", "first = 1, second = 2"],
    );
    let frames = ["consume(value=86)", "twice", "[inlined]", "work(depth=42", "doubled = 86"];
    assert_in_order(&debug_in_lldb("sections.cpp", 1), &frames);
}

#[test]
fn optimised_rust_shows_its_variables() {
    let printed = debug("frames.rs", "-O2", &["frame function frames::scaled", "info locals", "print pair.0"]);
    assert_in_order(&printed, &["report (value=42)", "frames::scaled", "factor=7", "product = 42", "$1 = 6"]);
    let printed = debug_in_lldb("frames.rs", 2);
    assert_in_order(&printed, &["frames::report", "(value=42)", "frames::scaled", "(factor=7)", "product = 42"]);
}

#[test]
fn og_keeps_variables_that_nothing_reads_again() {
    let folder = folder::Folder::with(&[("a.c", include_str!("../debugged/calls.c"))]);
    let printed = folder.succeeds(
        "gisel cc -Og -g -Dinline= a.c -o a; gdb -nx -batch -ex 'break innermost' -ex run -ex 'backtrace -full' a",
    );
    assert!(printed.contains("scaled = 60") && !printed.contains("optimized out"), "{printed}");
}

#[test]
fn stack_arguments_show_from_the_first_instruction_to_the_last_call() {
    let source = "__attribute__((noinline)) void sink(int x) { asm volatile(\"\" :: \"r\"(x)); }
        __attribute__((weak)) int many(long a, long b, long c, long d, long e, long f, long g, long h,
                                           short used, signed char unused, long wide) {
            sink(used); sink(a + b + c + d + e + f + g + h + wide); sink(0); return 1;
        }
        int (*volatile pointer)(long, long, long, long, long, long, long, long, short, signed char, long) = many;
        int main(void) { return !pointer(1, 2, 3, 4, 5, 6, 7, 8, -300, 65, 1l << 40); }";
    let printed = folder::Folder::with(&[("a.c", source)]).succeeds(
        "gisel cc -O2 -g a.c -o a
         gdb -nx -batch -ex 'break *many' -ex run -ex 'info args' -ex 'break sink' -ex 'ignore 2 2' -ex continue \
             -ex up -ex 'info args' a",
    );
    let arguments = ["\nused = -300", "\nunused = 65", "\nwide = 1099511627776"];
    assert_in_order(&printed, &[arguments, arguments].concat());
}

/// More variables and spill slots than a word has bits, in scopes that share their columns.
#[test]
fn many_variables_keep_their_values() {
    let block = |first: usize| {
        let each = |line: &dyn Fn(usize) -> String| (first..first + 150).map(line).collect::<String>();
        let (made, used) = (each(&|n| format!("long v{n} = next();\n")), each(&|n| format!("sum = sum * 3 + v{n};\n")));
        format!("{{ {made} stop(); sum = next();\n{used} }}\n")
    };
    let source = format!(
        "volatile long count; volatile unsigned long sum;
         __attribute__((noinline)) long next(void) {{ return count++; }}
         __attribute__((noinline)) void stop(void) {{ count += 849; }}
         int main(void) {{ {} {} }}",
        block(0),
        block(1000)
    );
    let printed = folder::Folder::with(&[("a.c", &source)]).succeeds(
        "gisel cc -O2 -g a.c -o a
         gdb -nx -batch -ex 'break stop' -ex run -ex up -ex 'info locals' -ex continue -ex up -ex 'info locals' a",
    );
    (0..150).chain(1000..1150).for_each(|n| folder::assert_has(&printed, &format!("\nv{n} = {n}\n")));
}

/// The 32-bit instruction needs no extension, but a debugger that repeats it calculates in words.
#[test]
fn a_wide_variable_shows_no_carry_out_of_its_narrow_source() {
    let source = "volatile long sink; volatile unsigned zero;
        __attribute__((noinline)) void mark(long x) { sink = x; }
        __attribute__((noinline)) long f(unsigned c) { unsigned long n = c - 1; mark(n); mark(1); return c; }
        int main(void) { f(zero); }";
    let printed = folder::Folder::with(&[("a.c", source)]).succeeds(
        "gisel cc -O2 -g a.c -o a
         gdb -nx -batch -ex 'break mark' -ex run -ex continue -ex up -ex 'print n' a",
    );
    assert!(printed.contains("$1 = 4294967295") || printed.contains("$1 = <optimized out>"), "{printed}");
}

/// Before LLVM 19 the records were calls.
#[test]
fn intrinsics_describe_variables_too() {
    let folder = folder::Folder::with(&[("a.ll", include_str!("../debugged/intrinsics.ll"))]);
    let printed = folder.succeeds(
        "gisel llc -O2 -filetype=obj -relocation-model=pic a.ll; gcc a.o -o a
         gdb -nx -batch -ex start -ex 'break getpid' -ex continue -ex up -ex 'info locals' a",
    );
    assert_in_order(&printed, &["negative = -3", "sum = 2", "halved = -2", "removed = <optimized out>", "stored = 9"]);
}
