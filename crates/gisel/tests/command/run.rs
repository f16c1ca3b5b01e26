use crate::{EXAMPLE, EXAMPLE_PRINTS, Folder, assert_has};

/// Checks that a program prints the same in memory as when clang builds it, and gives that.
#[track_caller]
fn prints_as_linked(name: &str, source: &str) -> String {
    let folder = Folder::with(&[(name, source)]);
    let expected = folder.succeeds(&format!("clang-22 -w {name} -lstdc++ -lm; ./a.out one -two"));
    for flags in ["-O0 -fno-pic -fcommon", "-O2"] {
        let level = &flags[..3];
        let line = format!("clang-22 {flags} -w -c -emit-llvm {name} -o in.bc; gisel run {level} -j 1 in.bc one -two");
        assert_eq!(folder.succeeds(&line), expected);
    }
    expected
}

#[test]
fn the_example_runs() {
    assert_eq!(Folder::with(&[("primes.ll", EXAMPLE)]).succeeds("gisel run - <primes.ll"), EXAMPLE_PRINTS);
}

#[test]
fn programs_start_and_end_in_order() {
    let source = r#"#include <math.h>
        #include <stdio.h>
        #include <stdlib.h>
        int common; extern int absent __attribute__((weak));
        _Alignas(65536) char aligned[3];
        __attribute__((section("listed"), used)) static int first = 3, second = 4;
        extern int __start_listed[], __stop_listed[];
        static int chosen(void) { return 5; }
        static void *choose(void) { return chosen; }
        int indirect(void) __attribute__((ifunc("choose")));
        __attribute__((constructor(300))) static void late(void) { puts("late"); }
        __attribute__((constructor(200))) static void early(void) { puts("early"); }
        __attribute__((destructor(200))) static void last(void) { puts("last"); }
        __attribute__((destructor)) static void before_last(void) { puts("before last"); }
        static void leaving(void) { puts("leaving"); }
        int (*volatile print)(const char *) = puts;
        int main(int argc, char **argv) {
            atexit(leaving);
            print(argv[2]);
            char *volatile place = aligned;
            fprintf(stdout, "%d %d %d %d %d %.3f\n", common + argc, !&absent, (int)((long)place & 65535),
                    (int)(__stop_listed - __start_listed), indirect(), cbrt(argc));
            exit(0);
        }"#;
    assert_eq!(prints_as_linked("in.c", source), "early\nlate\n-two\n3 1 0 2 5 1.442\nleaving\nbefore last\nlast\n");
}

#[test]
fn threads_and_exceptions_work() {
    let source = r#"#include <cstdio>
        #include <mutex>
        #include <stdexcept>
        #include <thread>
        struct Noisy { int value = 10; ~Noisy() { std::printf("end %d\n", value); } };
        thread_local Noisy noisy;
        thread_local int numbers[2] = {1, 2};
        Noisy global;
        int main() {
            numbers[1] += 5;
            std::thread([] { noisy.value += numbers[1]; }).join();
            std::once_flag once;
            std::call_once(once, [] { std::printf("%d\n", numbers[1]); });
            try { Noisy local{3}; throw std::range_error("far"); } catch (std::exception &e) { std::puts(e.what()); }
        }"#;
    assert_eq!(prints_as_linked("in.cpp", source), "end 12\n7\nend 3\nfar\nend 10\n");
}

#[test]
fn signals_are_as_a_program_finds_them() {
    let source = r#"#include <signal.h>
        #include <stdio.h>
        int main(void) {
            stack_t stack;
            sigaltstack(0, &stack);
            printf("%d", stack.ss_flags == SS_DISABLE);
            for (int number = 1; number < 32; number++) {
                struct sigaction action;
                sigaction(number, 0, &action);
                if (action.sa_handler != SIG_DFL) printf(" %d", number);
            }
        }"#;
    assert!(prints_as_linked("in.c", source).starts_with('1'));
}

#[test]
fn the_program_has_its_own_name() {
    let source = r#"#include <err.h>
        extern char *program_invocation_name;
        int main(void) { warnx("%s", program_invocation_name); }"#;
    let line = "clang-22 -c -emit-llvm in.c; gisel run ./in.bc 2>&1; gisel run in.bc 2>&1";
    assert_eq!(Folder::with(&[("in.c", source)]).succeeds(line), "in.bc: ./in.bc\nin.bc: in.bc\n");
}

#[test]
#[cfg(target_arch = "x86_64")]
fn programs_can_ask_about_the_processor() {
    let source = r#"#include <stdio.h>
        __attribute__((target_clones("avx2", "default"))) int next(int x) { return x + 1; }
        int main(int argc, char **argv) {
            printf("%d %d %d %d %d\n", next(argc), !!__builtin_cpu_supports("sse2"), !!__builtin_cpu_supports("avx2"),
                   !!__builtin_cpu_supports("avx512f"), __builtin_cpu_is("intel"));
        }"#;
    assert!(prints_as_linked("in.c", source).starts_with("4 1 "));
}

#[test]
fn no_memory_is_writable_and_executable() {
    let source = r#"#include <stdio.h>
        int main(void) {
            FILE *maps = fopen("/proc/self/maps", "r");
            for (int c; (c = getc(maps)) >= 0;) putchar(c);
        }"#;
    let maps = Folder::with(&[("in.c", source)]).succeeds("clang-22 -c -emit-llvm in.c; gisel run in.bc");
    assert_has(&maps, " r-xp ");
    assert!(!maps.contains("wxp "), "{maps}");
}

#[test]
fn libraries_are_those_that_the_user_names() {
    let main = "declare i32 @answer()\ndefine i32 @main() {\n %status = call i32 @answer()\n ret i32 %status\n}";
    let folder = Folder::with(&[("main.ll", main), ("answer.c", "int answer(void) { return 42; }"), ("empty.ll", "")]);
    assert_has(&folder.fails("gisel run main.ll"), "undefined symbol 'answer'");
    assert_has(&folder.fails("gisel run -load ./answer.so main.ll"), "answer.so");
    assert_has(&folder.fails("gisel run empty.ll"), "no function 'main'");
    let foreign = if cfg!(target_arch = "x86_64") { "aarch64" } else { "x86_64" };
    assert_has(&folder.fails(&format!("gisel run -mtriple {foreign} main.ll")), "can run in this process");
    let line = "cc -shared answer.c -o answer.so; gisel run -load ./answer.so -O0 main.ll || echo $?";
    assert_eq!(folder.succeeds(line), "42\n");
}
