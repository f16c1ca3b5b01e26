//! `--optimize-ir`, and `gisel cc -O1`.

use crate::{Folder, assert_has};

fn assembly(module: &str) -> String {
    let folder = Folder::with(&[("module.ll", module)]);
    folder.succeeds("gisel llc --optimize-ir -verify-machineinstrs -mtriple=x86_64-linux-gnu module.ll -o -")
}

/// What `gisel explain` says of the call of a function with this linkage and these attributes.
fn verdict(linkage: &str, attributes: &str, caller: &str, more: &str) -> String {
    let module = format!(
        "define {linkage} i32 @callee(i32 %x) {attributes} {{\n%y = add i32 %x, 1\nret i32 %y\n}}
         define i32 @caller(i32 %x) {caller} {{\n%y = call i32 @callee(i32 %x)\nret i32 %y\n}}\n{more}"
    );
    let folder = Folder::with(&[("module.ll", &module)]);
    let text = folder.succeeds("gisel explain --optimize-ir -mtriple=x86_64-linux-gnu --function caller module.ll");
    text.lines().find(|line| line.contains("@callee: ")).unwrap().trim().to_owned()
}

#[test]
fn explain_says_what_was_inlined_and_why_not() {
    const SEMANTIC: &str = "!llvm.module.flags = !{!0}\n!0 = !{i32 1, !\"SemanticInterposition\", i32 1}";
    const AVX2: &str = "\"target-features\"=\"+avx2\"";
    for (linkage, attributes, caller, more, expected) in [
        ("", "", "", "", "inlined @callee: its cost is"),
        ("linkonce_odr", "", "", "", "inlined"),
        ("available_externally", "", "", "", "inlined"),
        ("", "", AVX2, "", "inlined"),
        ("", "alwaysinline", "noinline optnone", "", "inlined @callee: it is alwaysinline"),
        ("dso_local", "", "", SEMANTIC, "inlined"),
        ("", "", "", SEMANTIC, "did not inline @callee: the linker or the loader"),
        ("weak", "", "", "", "did not inline @callee: the linker or the loader"),
        ("linkonce", "", "", "", "did not inline @callee: the linker or the loader"),
        ("", "noinline", "", "", "did not inline @callee: it is noinline"),
        ("", "returns_twice", "", "", "did not inline"),
        ("", "noinline optnone", "", "", "did not inline @callee: it or the caller is optnone"),
        ("", "", "noinline optnone", "", "did not inline @callee: it or the caller is optnone"),
        ("", AVX2, "", "", "did not inline @callee: it is compiled for other processor features"),
        ("", "strictfp", "", "", "did not inline @callee: only one of the two has strict floats"),
        ("", "sspreq", "ssp", "", "did not inline @callee: it has a protection"),
        ("", "\"probe-stack\"=\"inline-asm\"", "", "", "did not inline @callee: it has a protection"),
    ] {
        assert_has(&verdict(linkage, attributes, caller, more), &format!("inline: {expected}"));
    }
}

#[test]
fn only_the_definitions_that_are_needed_are_left() {
    let text = assembly(
        "$pair = comdat any
         @llvm.compiler.used = appending global [1 x ptr] [ptr @used]
         @table = internal constant ptr @in_dead_table
         @partner = linkonce_odr global i32 1, comdat($pair)
         module asm \".quad in_assembly\"
         define internal void @in_dead_table() { ret void }
         define internal void @used() { ret void }
         define internal void @in_assembly() { ret void }
         define linkonce_odr void @inlined() { ret void }
         define weak_odr void @weak() { ret void }
         define linkonce_odr void @grouped() noinline comdat($pair) { ret void }
         define internal void @refused() safestack { ret void }
         define void @root() {
           call void @inlined()
           call void @grouped()
           ret void
         }",
    );
    let names = ["table", "in_dead_table", "inlined", "refused", "used", "in_assembly", "weak", "grouped", "partner"];
    let left: Vec<_> = names.into_iter().filter(|name| text.contains(&format!("\n{name}:"))).collect();
    assert_eq!(left, ["used", "in_assembly", "weak", "grouped", "partner"]);
}

#[test]
fn a_refused_request_is_not_inlined_away() {
    let module = "define internal void @guarded(ptr %p) safestack {\nstore i8 0, ptr %p\nret void\n}
         define void @f(ptr %p) {\ncall void @guarded(ptr %p)\nret void\n}";
    assert_has(&Folder::with(&[("module.ll", module)]).fails("gisel llc --optimize-ir module.ll"), "safestack");
}

#[test]
fn only_final_constants_are_read() {
    for (definition, is_read) in [
        ("constant", true),
        ("linkonce_odr constant", true),
        ("internal global", true),
        ("global", false),
        ("weak constant", false),
        ("internal externally_initialized global", false),
    ] {
        let text =
            assembly(&format!("@v = {definition} i32 77\ndefine i32 @f() {{\n%x = load i32, ptr @v\nret i32 %x\n}}"));
        assert_eq!(text.contains("$77"), is_read, "{definition}");
    }
}

#[test]
fn a_call_that_only_prefetches_stays() {
    let source = "static void fetch(char *p) { __builtin_prefetch(p); } void f(char *p) { fetch(p); }";
    let folder = Folder::with(&[("fetch.c", source)]);
    assert_has(&folder.succeeds("gisel cc --target=x86_64-linux-gnu -O1 -S fetch.c -o -"), "prefetcht0");
}

#[test]
fn builtins_see_through_inlined_calls() {
    let source = r#"
        #include <string.h>
        void missing(void) __attribute__((error("not a constant")));
        static inline int checked(int n) { if (!__builtin_constant_p(n)) missing(); return n; }
        static inline size_t room(char *p) { return __builtin_object_size(p, 0); }
        int main(int count, char **words) {
            char unused = checked(1), fixed[12];
            memcpy(fixed, words[count - 1], strlen(words[count - 1]));
            return room(fixed + 2) != 10 || room(words[0]) != (size_t)-1 || fixed[0] != 'a';
        }"#;
    let folder = Folder::with(&[("main.c", source)]);
    folder.succeeds("gisel cc -O1 -D_FORTIFY_SOURCE=2 main.c -o program; ./program abc");
    assert_has(&folder.succeeds("! ./program abcdefghijklmnop 2>&1"), "buffer overflow detected");
}

#[test]
fn inlined_code_keeps_its_lines_and_frames() {
    let source = "#include <stdlib.h>\nstatic void inner(int x) {\n  if (x) abort();\n}\nstatic void outer(int x) {\n  inner(x);\n}\n\
                  int main(int count, char **words) {\n  outer(count);\n}\n";
    let folder = Folder::with(&[("frames.c", source)]);
    assert_eq!(folder.succeeds("gisel cc -O1 -g -c frames.c; llvm-nm-22 --defined-only -j frames.o"), "main\n");
    folder.succeeds("llvm-dwarfdump-22 --verify frames.o; gisel cc frames.o -o program");
    let trace = folder.succeeds("gdb -batch -nx -ex run -ex backtrace ./program");
    for (function, line) in [("inner", 3), ("outer", 6), ("main", 9)] {
        let is_frame =
            |text: &str| text.contains(&format!(" {function} (")) && text.ends_with(&format!("frames.c:{line}"));
        assert!(trace.lines().any(is_frame), "{trace}");
    }
}

#[test]
fn the_bytes_do_not_depend_on_the_threads() {
    let source =
        "#include <map>\n#include <string>\nint count(std::map<std::string, int> &map) { return ++map[\"key\"]; }";
    Folder::with(&[("map.cpp", source)]).succeeds(
        "clang-22 -O2 -g -Xclang -disable-llvm-passes -c -emit-llvm map.cpp
         for threads in 1 8; do gisel llc --optimize-ir -j$threads -filetype=obj map.bc -o $threads.o; done; cmp 1.o 8.o",
    );
}

#[test]
fn run_takes_the_flag() {
    let folder = Folder::with(&[("primes.ll", crate::EXAMPLE)]);
    for level in ["-O0", "-O2"] {
        assert_eq!(folder.succeeds(&format!("gisel run {level} --optimize-ir primes.ll")), crate::EXAMPLE_PRINTS);
    }
}

#[test]
fn each_level_gets_its_optimiser() {
    let source = "int sum(int *a, int n) { int s = 0; while (n--) s += a[n]; return s; }";
    let folder = Folder::with(&[("sum.c", source)]);
    for (flags, level, is_own) in
        [("-O1", "-O1", true), ("-Og", "-Og", true), ("-O2 --optimize-ir", "-O2", true), ("-O1 -O2", "-O2", false)]
    {
        let (front, back) = if is_own { ("-Xclang -disable-llvm-passes", "--optimize-ir") } else { ("", "") };
        folder.succeeds(&format!(
            "clang-22 {level} {front} -c -emit-llvm sum.c; gisel llc {back} -addrsig -filetype=obj -relocation-model=pic \\
               sum.bc -o wanted.o
             gisel cc {flags} -c sum.c; cmp sum.o wanted.o; gisel cc {flags} -c -x c sum.c -v; cmp sum.o wanted.o"
        ));
    }
}

#[test]
fn what_needs_llvms_passes_gets_them() {
    let coroutine = "#include <coroutine>
        struct Task { struct promise_type {
            Task get_return_object() { return {}; }
            std::suspend_never initial_suspend() { return {}; }
            std::suspend_never final_suspend() noexcept { return {}; }
            void return_void() {} void unhandled_exception() {}
        }; };
        Task set(int &x) { x = 0; co_return; }
        int main() { int x = 1; set(x); return x; }";
    let overflow = "int a[2]; int main(int n, char **w) { return a[n + 1]; }";
    let parallel = "int main(void) { int s = 0;\n#pragma omp simd reduction(+:s)\nfor (int i = 0; i < 9; i++) s += i; return s != 36; }";
    let folder = Folder::with(&[("task.cpp", coroutine), ("overflow.c", overflow), ("parallel.c", parallel)]);
    folder.succeeds("gisel c++ -std=c++20 -O1 -c task.cpp; gisel c++ task.o -o task; ./task");
    folder.succeeds("gisel cc -O1 -fopenmp-simd parallel.c -o parallel; ./parallel");
    for (flag, symbol) in [
        ("-fsanitize=address", "__asan_report_load4"),
        ("--coverage", "llvm_gcda_emit_arcs"),
        ("-fprofile-generate", "__profc_main"),
        ("-finstrument-functions", "__cyg_profile_func_enter"),
    ] {
        assert_has(&folder.succeeds(&format!("gisel cc -O1 {flag} -S overflow.c -o -")), symbol);
    }
}

#[test]
fn always_inline_holds_beside_musttail_and_strict_floats() {
    let source = r#"
        #include <string.h>
        #define INLINE inline __attribute__((always_inline))
        #define TAIL __attribute__((musttail)) return
        int step(int n);
        void missing(void);
        INLINE int dispatch(int n) { if (n == 0) return 7; TAIL step(n - 1); }
        __attribute__((noinline)) int step(int n) { volatile char room[64]; room[0] = 0; TAIL dispatch(n); }
        INLINE double add(double a, double b) {
            #pragma STDC FENV_ACCESS ON
            return a + b;
        }
        int main(int count, char **words) {
            const char *text = "abc";
            if (strcmp(text, "abc") || strncmp(text, "abd", 2) || strcmp(text, "ab\xff") >= 0) missing();
            return dispatch(count * 50000000) + 1 != 8 || add(count, 2) != 3;
        }"#;
    Folder::with(&[("main.c", source)]).succeeds("gisel cc -O1 main.c -o program; ./program");
}

#[test]
fn a_function_whose_bytes_are_read_stays() {
    let text = assembly(
        "define internal i32 @once(i32 %x) { ret i32 %x }
         define i8 @peek() {\n%byte = load i8, ptr @once\nret i8 %byte\n}
         define i32 @caller() {\n%x = call i32 @once(i32 1)\nret i32 %x\n}",
    );
    assert_has(&text, "\nonce:");
}

#[test]
fn a_call_reads_what_it_passes_by_value() {
    let text = assembly(
        "declare i32 @first(ptr byval(i32)) memory(none)
         define i32 @f() {\n%p = alloca i32\nstore i32 77, ptr %p\n%x = call i32 @first(ptr byval(i32) %p)\nret i32 %x\n}",
    );
    assert_has(&text, "$77");
}

#[test]
fn earlier_tests_of_the_same_floats_decide_a_branch() {
    let source = "void impossible(void), unordered(void), other(void);
        void f(float x, float y) {
            if (x < y) other();
            if (x < y && y < x) impossible();
            if (!(x < y) && !(x >= y)) unordered();
            if (!(x < y) && !(x >= y) && !__builtin_isunordered(y, x)) impossible();
        }";
    let text = Folder::with(&[("floats.c", source)]).succeeds("gisel cc -O1 -S floats.c -o -");
    assert!(text.contains("unordered") && !text.contains("impossible"), "{text}");
}

/// LLVM's optimiser gets this wrong, so it cannot be among the programs that go through both.
#[test]
fn a_store_may_give_memory_a_new_type() {
    Folder::with(&[("main.c", include_str!("retyped.c"))]).succeeds("gisel cc -O1 main.c -o program; ./program");
}
