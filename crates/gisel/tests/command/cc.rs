use crate::{Folder, assert_has};

const MAIN: &str = "#include <stdio.h>\n#include \"twice.h\"\nint main(void) { printf(\"%d\\n\", twice(VALUE)); }";
const FILES: [(&str, &str); 3] =
    [("main.c", MAIN), ("twice.h", "int twice(int);"), ("twice é.c", "int twice(int x) { return 2 * x; }")];

#[test]
fn objects_come_from_gisel() {
    let folder = Folder::with(&FILES);
    folder.succeeds(
        "gisel cc -O2 -flto -ffunction-sections -c 'twice é.c' -o ours.o
        clang-22 -O2 -ffunction-sections -c -emit-llvm 'twice é.c' -o twice.bc
        gisel llc -filetype=obj -relocation-model=pic -function-sections -addrsig twice.bc; cmp ours.o twice.o",
    );
}

#[test]
fn several_inputs_and_response_files_link() {
    let folder = Folder::with(&FILES);
    std::fs::write(folder.path("flags"), "-DVALUE='20 + 1' -g\r\n\"twice é.c\"").unwrap();
    assert_eq!(
        folder.succeeds("mkdir tmp; TMPDIR=tmp gisel cc main.c @flags -o program; rmdir tmp; ./program"),
        "42\n"
    );
}

#[test]
fn stages_stop_where_asked() {
    let folder = Folder::with(&FILES);
    assert_has(&folder.succeeds("gisel cc -E -DVALUE=7 main.c"), "twice(7)");
    assert_has(
        &folder.succeeds("gisel cc -c -MMD -DVALUE=7 main.c -o first.o; cat first.d"),
        "first.o: main.c twice.h",
    );
    let through_assembly = "gisel cc -S -O1 -x c - -o twice.S <'twice é.c'; gisel cc first.o twice.S; ./a.out";
    assert_eq!(folder.succeeds(through_assembly), "14\n");
    assert_has(&folder.succeeds("gisel cc --version"), "clang version");
    assert_has(&folder.succeeds("gisel cc --version"), "gisel 0.");
}

#[test]
fn a_script_may_read_only_the_first_line_of_the_version() {
    // This clang lingers, so that the reader has gone before a second write.
    let folder = Folder::with(&[("slow-clang", "#!/bin/sh\necho first\nsleep 0.2\n")]);
    let commands = "chmod +x slow-clang; (GISEL_CLANG=./slow-clang gisel cc --version | sed q) 2>&1";
    assert_eq!(folder.succeeds(commands), "first\n");
}

#[test]
fn the_optimiser_makes_a_constant_of_64_inserted_bytes() {
    let source = "#include <immintrin.h>\n__m512i nibbles(void) { return _mm512_set1_epi8(15); }";
    let folder = Folder::with(&[("set.c", source)]);
    let assembly = folder.succeeds("gisel cc --target=x86_64-linux-gnu -O1 -mavx512bw -S set.c -o -");
    assert_has(&assembly, "%zmm0");
    assert!(!assembly.contains("vpinsrb"), "{assembly}");
}

#[test]
fn a_bad_source_stops_only_what_needs_it() {
    let folder = Folder::with(&[("bad.c", "int x = ;"), ("bad.o", "stale"), ("good.c", "int main(void) {}")]);
    folder.fails("gisel cc -c bad.c good.c");
    assert_eq!(folder.names(), ["bad.c", "good.c", "good.o"]);
    let said = folder.fails("gisel cc -c -femulated-tls good.c || gisel cc bad.c good.c");
    assert!(!said.contains("ld"), "{said}");
    assert_eq!(folder.names(), ["bad.c", "good.c"]);
}

#[test]
fn the_compilation_database_is_clangs() {
    let folder = Folder::with(&FILES);
    let entry = |cc| folder.succeeds(&format!("{cc} -MJ entry.json -O1 -c 'twice é.c'; cat entry.json; rm entry.json"));
    assert_eq!(entry("gisel cc"), entry("clang-22"));
}

#[test]
fn shared_libraries_pass_exceptions() {
    let library =
        "#include <stdexcept>\nthread_local int calls;\nvoid fail() { calls++; throw std::runtime_error(\"no\"); }";
    let main = "#include <cstdio>\n#include <exception>\nextern thread_local int calls; void fail();
        int main() { try { fail(); } catch (const std::exception &e) { std::printf(\"%s %d\\n\", e.what(), calls); } }";
    let folder = Folder::with(&[("fail.cpp", library), ("main.cpp", main)]);
    let line = "ln -s $(which gisel) gisel-c++; ./gisel-c++ -O2 -fPIC -shared fail.cpp -o libfail.so
        gisel c++ main.cpp -L. -lfail; LD_LIBRARY_PATH=. ./a.out";
    assert_eq!(folder.succeeds(line), "no 1\n");
}

#[test]
fn make_builds_in_parallel_and_keeps_its_tokens() {
    let rules = "program: main.o twice.o\n\t$(CC) $^ -o $@\n%.o: %.c\n\t+$(CC) -DVALUE=4 -c $<\n";
    let folder = Folder::with(&[FILES[0], FILES[1], ("twice.c", FILES[2].1), ("Makefile", rules)]);
    // make complains when a token is lost.
    assert_eq!(folder.succeeds("ln -s $(which gisel) gisel-cc; make -s -j3 CC=./gisel-cc 2>&1; ./program"), "8\n");
}

#[test]
fn failures_are_reported() {
    let folder = Folder::with(&FILES);
    assert_has(&folder.fails("gisel cc -c main.c"), "main.c:3");
    assert_has(&folder.fails("gisel cc -c missing.c"), "missing.c");
    assert_has(&folder.fails("gisel cc -c --no-such-flag 'twice é.c'"), "--no-such-flag");
    assert_has(&folder.fails("gisel cc -c -femulated-tls 'twice é.c'"), "-femulated-tls is not supported");
    assert_has(&folder.fails("gisel cc -c -mcmodel=large 'twice é.c'"), "code model");
    assert_has(&folder.fails("gisel cc -c --target=riscv64-linux-gnu 'twice é.c'"), "riscv64");
    assert_has(&folder.fails("gisel cc -DVALUE=1 main.c"), "twice");
    assert_has(&folder.fails("GISEL_CLANG=./nowhere gisel cc main.c"), "cannot run ./nowhere");
    assert_has(&folder.fails("PATH=. $(which gisel) cc main.c"), "GISEL_CLANG");
    assert_eq!(folder.names(), ["main.c", "twice é.c", "twice.h"]);
}

#[test]
fn calls_behind_a_constant_condition_are_not_reported() {
    let source = r#"void bad(void) __attribute__((error("bad")));
        void f(int n, char *p) {
            if (__builtin_object_size(p, 0) < 2) bad();
            if (__builtin_expect(__builtin_constant_p(n), 0)) bad();
            if (__builtin_constant_p(n) == 1) bad();
        }"#;
    let assembly = Folder::with(&[("f.c", source)]).succeeds("gisel cc -O0 -S f.c -o -");
    assert!(!assembly.contains("bad"), "{assembly}");
}

#[test]
fn a_pragma_keeps_a_warning_from_being_an_error() {
    let source = "void old(void) __attribute__((warning(\"old\"))); void f(void) { old(); }";
    let ignored = format!("#pragma GCC diagnostic ignored \"-Wattribute-warning\"\n{source}");
    let folder = Folder::with(&[("plain.c", source), ("ignored.c", &ignored)]);
    assert_has(&folder.fails("gisel cc -Werror -c plain.c"), "-Wattribute-warning");
    folder.succeeds("gisel cc -Werror -c ignored.c 2>&1");
}

#[test]
fn registers_that_must_stay_are_not_overwritten() {
    let bound = "long f(long a) { register long b asm(\"rbp\") = a; asm volatile(\"\" : \"+r\"(b)); return b; }";
    let floats = "double f(double a, double b) { return __builtin_copysign(a, b); }";
    let files =
        [("bound.c", bound), ("call.c", "void g(int, int, int); void f(void) { g(1, 2, 3); }"), ("floats.c", floats)];
    let folder = Folder::with(&files);
    assert_has(&folder.fails("gisel cc --target=x86_64-linux-gnu -O0 -c bound.c"), "it overwrites %rbp");
    let aarch64 = "gisel cc --target=aarch64-linux-gnu -O2";
    assert_has(&folder.fails(&format!("{aarch64} -ffixed-x2 -c call.c")), "x2, which is reserved");
    folder.succeeds(&format!(
        "{aarch64} -march=armv8-a+nosimd -S floats.c -o - | llvm-mc-22 -triple=aarch64 -mattr=-neon"
    ));
}

#[test]
fn an_ordinary_compile_starts_clang_once() {
    let folder = Folder::with(&FILES);
    std::fs::write(folder.path("counting"), "#!/bin/sh\necho \"$*\" >> starts; exec clang-22 \"$@\"").unwrap();
    let flags = "-O1 -g -DVALUE=1 -MD -c main.c -o 'a $b.o'";
    folder.succeeds(&format!("clang-22 {flags}; mv 'a $b.d' wanted.d; chmod +x counting"));
    let said = folder.succeeds(&format!("GISEL_CLANG=./counting gisel cc {flags}; cmp 'a $b.d' wanted.d; cat starts"));
    assert!(said.lines().count() == 1 && !said.contains("-###"), "{said}");
}

#[test]
fn a_terminal_gets_clangs_colours() {
    let folder = Folder::with(&[("unused.c", "void f(void) { int x; }"), ("nop.s", "nop\n")]);
    let said = |command: &str| folder.succeeds(&format!("TERM=xterm NO_COLOR= script -qec '{command}' /dev/null"));
    assert_has(&said("gisel cc -Wall -c unused.c"), "\x1b[");
    assert!(!said("gisel cc -Wall -fno-color-diagnostics -c unused.c").contains('\x1b'));
    assert_eq!(said("gisel cc -Werror -c nop.s"), "");
}
