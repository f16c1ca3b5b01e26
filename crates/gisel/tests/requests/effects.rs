//! What the honoured requests do, through `gisel cc` as builds make them.

use crate::folder::{Folder, assert_has};

const X86: &str = "--target=x86_64-linux-gnu";
const ARM: &str = "--target=aarch64-linux-gnu";
const GUARDED: &str = "void use(char *); void guarded(void) { char b[32]; use(b); }";
const THREAD: &str = "__thread int t; int get(void) { return t; }";
const CALL: &str = "void other(void); int call(void) { other(); return 1; }";

/// The sections, symbols, notes and code of the object. The route through assembly text must give the same.
#[track_caller]
fn assert_object(flags: &str, source: &str, wanted: &[&str], unwanted: &[&str]) {
    let folder = Folder::with(&[("a.c", source)]);
    for route in ["-c a.c", "-S a.c; clang-22 -w $flags -c a.s"] {
        let line = format!(
            "flags='-O2 {flags}'; gisel cc $flags {route}; llvm-objdump-22 -dr a.o; llvm-readelf-22 -SsnrW -p .comment -p .eh_frame a.o"
        );
        let dump = folder.succeeds(&line).split_whitespace().collect::<Vec<_>>().join(" ");
        wanted.iter().for_each(|part| assert!(dump.contains(part), "{flags} {route}: no `{part}` in {dump}"));
        unwanted.iter().for_each(|part| assert!(!dump.contains(part), "{flags} {route}: `{part}` in {dump}"));
    }
}

#[test]
fn protection_is_noted_for_the_linker() {
    assert_object(&format!("{X86} -fcf-protection"), CALL, &["IBT, SHSTK", "endbr64", "] gisel 0."], &[]);
    assert_object(&format!("{X86} -fcf-protection=return"), "", &["feature: SHSTK"], &["IBT"]);
    assert_object(&format!("{ARM} -mbranch-protection=standard"), CALL, &["BTI, PAC, GCS", "paciasp", "$x"], &[]);
    assert_object(&format!("{ARM} -mbranch-protection=pac-ret"), CALL, &["feature: PAC"], &["BTI"]);
    assert_object(
        &format!("{ARM} -mbranch-protection=pac-ret+b-key"),
        CALL,
        &["pacibsp", "autibsp", "zRB"],
        &["paciasp"],
    );
    assert_object(X86, CALL, &[], &[".note.gnu.property"]);
}

#[test]
fn untracked_functions_and_calls_have_no_mark() {
    let source = "#define LOOSE __attribute__((nocf_check))
        LOOSE int call(int (*f)(void) LOOSE) { return f() + 1; }
        LOOSE int jump(int (*f)(void) LOOSE) { return f(); }";
    assert_object(&format!("{X86} -fcf-protection"), source, &["3e ff d7 callq", "3e 41 ff e3 jmpq"], &["endbr64"]);
}

#[test]
fn the_guard_is_read_where_the_module_says() {
    let check =
        |flags: &str, wanted: &[&str]| assert_object(&format!("-fstack-protector {flags}"), GUARDED, wanted, &[]);
    check(X86, &["%fs:0x28"]);
    check("--target=x86_64-unknown-none-elf", &["__stack_chk_guard"]);
    check(&format!("{X86} -mstack-protector-guard=global"), &["__stack_chk_guard"]);
    check(&format!("{X86} -mstack-protector-guard-reg=gs -mstack-protector-guard-offset=-8"), &["%gs:-0x8"]);
    check(&format!("{X86} -mstack-protector-guard-symbol=own_guard"), &["own_guard", "%fs:("]);
    let register =
        "-mstack-protector-guard=sysreg -mstack-protector-guard-reg=sp_el0 -mstack-protector-guard-offset=16";
    check(&format!("{ARM} {register}"), &["SP_EL0", "#0x10]"]);
}

#[test]
fn small_buffers_and_throws_are_guarded() {
    let small = "void use(char *); void guarded(void) { char b[4]; use(b); }";
    assert_object("-fstack-protector --param ssp-buffer-size=4", small, &["__stack_chk_fail"], &[]);
    assert_object("-fstack-protector", small, &[], &["__stack_chk_fail"]);
    let smash = "#include <cstring>\nvolatile int size = 48;
        [[gnu::noinline]] void smash() { char b[32]; memset(b, 1, size); asm(\"\" :: \"r\"(b) : \"memory\"); throw 1; }
        int main() { try { smash(); } catch (int) {} }";
    let line = "gisel c++ -O2 -fstack-protector-all a.cpp; ulimit -c 0; ./a.out 2>&1 || true";
    assert_has(&Folder::with(&[("a.cpp", smash)]).succeeds(line), "stack smashing detected");
}

#[test]
fn calls_and_thread_locals_take_the_route_that_is_asked_for() {
    assert_object(&format!("{X86} -fno-plt -fPIC"), CALL, &["GOTPCRELX other"], &["PLT32"]);
    assert_object(&format!("{ARM} -fno-plt -fPIC"), CALL, &["ADR_GOT_PAGE other"], &["CALL26"]);
    assert_object(&format!("{X86} -fno-plt -fPIC"), THREAD, &["GOTPCRELX __tls_get_addr"], &["PLT32"]);
    assert_object(&format!("{X86} -mtls-dialect=gnu2 -fPIC"), THREAD, &["TLSDESC_CALL t"], &["TLSGD"]);
    assert_object(&format!("{X86} -mno-tls-direct-seg-refs"), THREAD, &["%fs:0x0, %r"], &["movl %fs:"]);
    assert_object(&format!("{ARM} -mtp=el1"), THREAD, &["TPIDR_EL1"], &["TPIDR_EL0"]);
    assert_object("-ftrap-function=own_trap", "void f(void) { __builtin_trap(); }", &["own_trap"], &[]);
}

#[test]
fn a_multiply_add_never_follows_an_access_on_a_cortex_a53() {
    let source = "long sum(long a, long b, long *p) { return *p + a * b; }";
    assert_object(&format!("{ARM} -mfix-cortex-a53-835769"), source, &["nop", "madd"], &[]);
    assert_object(ARM, source, &["madd"], &["nop"]);
}

#[test]
fn calls_that_must_stay_apart_are_not_merged() {
    let source = "__attribute__((nomerge)) void note(int); void left(void), right(void);
        int f(int x) { if (x) { left(); note(1); } else { right(); note(1); } return 0; }";
    let count = Folder::with(&[("a.c", source)]).succeeds("gisel cc -O2 -S a.c -o - | grep -Ec '(call|bl).*note'");
    assert_eq!(count, "2\n");
}

#[test]
fn variables_and_notes_get_their_sections() {
    assert_object("-fno-zero-initialized-in-bss", "int zero = 0;", &[".data"], &[".bss"]);
    assert_object("-fno-ident", "", &[], &["gisel 0."]);
    assert_object("-frecord-command-line", "", &[".GCC.command.line"], &[]);
    assert_object("", "#pragma comment(lib, \"helper\")", &[".deplibs LLVM_DEPENDENT_LIBRARIES"], &[]);
    let large = "static int far __attribute__((model(\"large\"))) = 1; int *f(void) { return &far; }";
    assert_object(X86, large, &[".ldata PROGBITS", "WAl", "GOTPCRELX far"], &[]);
    let pragma = "#pragma clang section bss=\"b\" data=\"d\" rodata=\"r\" relro=\"p\" text=\"t\"
        int zero, one = 1; const int two = 2; int *const address = &one; void f(void) {}";
    assert_object("", pragma, &["] b NOBITS", "] d PROGBITS", "] r PROGBITS", "] p PROGBITS", "] t PROGBITS"], &[]);
}

#[test]
fn the_default_flags_of_distributions_work_and_say_nothing() {
    let library =
        "__thread int calls; int twice(int x) { char b[9000]; asm(\"\" :: \"r\"(b)); return calls += 2 * x; }";
    let main = "int twice(int); extern __thread int calls; int main(void) { return twice(4) + calls != 16; }";
    let folder = Folder::with(&[("library.c", library), ("main.c", main)]);
    let common = "-O2 -g -grecord-gcc-switches -pipe -Wall -Werror -flto=auto -ffat-lto-objects -fexceptions -fno-plt \
        -D_FORTIFY_SOURCE=3 -fstack-protector-strong -fstack-clash-protection -fasynchronous-unwind-tables \
        -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer -ffile-prefix-map=/tmp=. -Wl,-z,now -Wl,--fatal-warnings \
        -Wno-unused-command-line-argument";
    for (target, own) in [
        ("x86_64", "-march=x86-64 -mtune=generic -fcf-protection -mtls-dialect=gnu2"),
        ("x86_64", "-fcf-protection -fuse-ld=lld"),
        ("aarch64", "-march=armv8-a -mbranch-protection=standard"),
    ] {
        let emulator = if target == std::env::consts::ARCH {
            String::new()
        } else {
            format!("qemu-{target} -L /usr/{target}-linux-gnu")
        };
        let cc = format!("gisel cc --target={target}-linux-gnu {common} {own}");
        let line = format!(
            "exec 2>&1; {cc} -fPIC -shared library.c -o libtwice.so; {cc} main.c ./libtwice.so; {emulator} ./a.out
            {cc} -fPIC library.c main.c; {emulator} ./a.out"
        );
        assert_eq!(folder.succeeds(&line), "", "{target}");
        let producer = folder.succeeds("llvm-dwarfdump-22 a.out | grep DW_AT_producer");
        assert!(producer.contains("-fstack-clash-protection") && !producer.contains("###"), "{producer}");
    }
}

#[test]
fn a_library_reaches_its_own_local_symbols_directly() {
    let library = "int value = 1; __attribute__((noinline)) int which(void) { volatile int own = 1; return own; }
        int ask(void) { return which(); } void *address(void) { return which; }";
    let main = "int ask(void); int which(void) { return 2; } int main(void) { return ask() != 1; }";
    let folder = Folder::with(&[("library.c", library), ("main.c", main)]);
    for assembler in ["-fintegrated-as", "-fno-integrated-as"] {
        let flags = format!("-O2 -fPIC -fno-semantic-interposition -shared {assembler}");
        folder.succeeds(&format!("gisel cc {flags} library.c -o own.so; gcc main.c ./own.so; ./a.out"));
        folder.succeeds(&format!("gisel cc {ARM} {flags} library.c -o own.so"));
    }
}

#[test]
fn relative_tables_and_associated_sections_link() {
    let ir = r#"declare void @elsewhere()
        @table = hidden constant i32 trunc (i64 sub (i64 ptrtoint (ptr dso_local_equivalent @elsewhere to i64),
                                                     i64 ptrtoint (ptr @table to i64)) to i32)
        @live = global i32 1, section "live_data"
        @dead = hidden global i32 2, section "dead_data"
        @live_entry = internal global ptr @live, section "entries", !associated !{ptr @live}
        @dead_entry = internal global ptr @dead, section "entries", !associated !{ptr @dead}
        @gone = constant i8 1, section "excluded", !exclude !{}"#;
    let folder = Folder::with(&[("a.ll", ir)]);
    for target in crate::support::TARGETS {
        let llc = format!("gisel llc -mtriple={target}-linux-gnu -relocation-model=pic");
        for route in [
            format!("{llc} -filetype=obj a.ll"),
            format!("llvm-as-22 a.ll; {llc} a.bc; llvm-mc-22 -triple={target} -filetype=obj a.s -o a.o"),
        ] {
            let line =
                format!("{route}; ld.lld-22 -shared --gc-sections -u table a.o -o a.so; llvm-readelf-22 -SsW a.so");
            let dump = folder.succeeds(&line);
            assert!(
                dump.contains("live_entry") && !dump.contains("dead_entry") && !dump.contains("excluded"),
                "{dump}"
            );
        }
    }
}

#[test]
fn the_sanitizer_sees_a_call_of_the_wrong_type() {
    let source = "int narrow(int x) { return x; }
        int main(void) { long (*volatile wide)(long) = (void *)narrow; int (*volatile own)(int) = narrow; own(1); wide(1); }";
    let said = Folder::with(&[("a.c", source)]).succeeds("gisel cc -O1 -fsanitize=function a.c; ./a.out 2>&1");
    assert_eq!(said.matches("incorrect function type").count(), 1, "{said}");
}

#[test]
fn objects_do_not_depend_on_the_folder() {
    let build = |name| {
        format!(
            "mkdir {name}; cp a.c {name}; cd {name}; gisel cc -g -ffile-prefix-map=\"$PWD\"=. -c \"$PWD/a.c\"; cd .."
        )
    };
    Folder::with(&[("a.c", CALL)]).succeeds(&format!("{}; {}; cmp one/a.o two/a.o", build("one"), build("two")));
}

#[test]
fn the_program_gets_the_diagnostics_that_it_asks_for() {
    let folder = Folder::with(&[
        ("error.c", "void never(void) __attribute__((error(\"too big\")));\nvoid f(void) { never(); }"),
        ("dead.c", "void no(void) __attribute__((error(\"\"))); void f(int x) { if (__builtin_constant_p(x)) no(); }"),
        ("warning.c", "void rarely(void) __attribute__((warning(\"too big\"))); void f(void) { rarely(); }"),
        ("frame.c", "void use(char *); void big(void) { char b[4000]; use(b); }"),
    ]);
    assert_has(
        &folder.fails("gisel cc -g -c error.c"),
        "at error.c:2: call to 'never' declared with 'error' attribute: too big",
    );
    assert_eq!(folder.succeeds("gisel cc -c dead.c 2>&1; gisel cc -O2 -c dead.c 2>&1"), "");
    assert_has(&folder.succeeds("gisel cc -c warning.c 2>&1"), "too big [-Wattribute-warning]");
    assert_has(&folder.fails("gisel cc -Werror -c warning.c"), "too big");
    assert_has(&folder.succeeds("gisel cc -Werror -Wno-error=attribute-warning -c warning.c 2>&1"), "warning:");
    assert_eq!(folder.succeeds("gisel cc -w -c warning.c 2>&1; gisel cc -Wno-attribute-warning -c warning.c 2>&1"), "");
    assert_has(&folder.succeeds("gisel cc -Wframe-larger-than=100 -c frame.c 2>&1"), "exceeds limit (100)");
    assert_has(&folder.fails("gisel cc -Wframe-larger-than=100 -Werror=frame-larger-than -c frame.c"), "'big'");
    assert_eq!(folder.succeeds("gisel cc -Wframe-larger-than=5000 -c frame.c 2>&1"), "");
}

#[test]
fn refusals_name_the_line_of_source() {
    let folder = Folder::with(&[
        ("a.c", "void f(void) {\n\n__asm__(\"no_such_instruction\"); }"),
        ("b.c", "\nvoid g(void (*f)(void)) { f(); }"),
    ]);
    assert_has(&folder.fails("gisel cc -g -c a.c"), "at a.c:3");
    assert_has(&folder.fails("gisel cc -g -fsanitize=safe-stack -c b.c"), "at b.c:2");
    folder.succeeds(
        "clang-22 -g -S -emit-llvm b.c; sed -i 's/call void %[0-9]*()/& [\"deopt\"()]/' b.ll; llvm-as-22 b.ll",
    );
    for input in ["b.ll", "b.bc"] {
        assert_has(&folder.fails(&format!("gisel llc {input}")), "the operand bundle `deopt` (at b.c:2)");
    }
}

#[test]
fn flags_for_the_back_end_are_refused_or_warned_of_in_the_users_words() {
    let folder = Folder::with(&[("a.c", CALL)]);
    for flag in ["-fstack-usage", "-mllvm -x86-speculative-load-hardening"] {
        assert_has(&folder.fails(&format!("gisel cc {X86} -g {flag} -c a.c")), &format!("{flag} is not supported"));
    }
    assert_has(&folder.succeeds(&format!("gisel cc {X86} -masm=intel -S a.c -o -")), ".intel_syntax noprefix");
    for flag in ["-gembed-source", "-fdebug-types-section"] {
        assert_has(
            &folder.succeeds(&format!("gisel cc -Werror -g {flag} -c a.c 2>&1")),
            &format!("{flag} is not supported"),
        );
    }
}

#[test]
fn the_command_line_reaches_ir_and_assembly_in_the_input() {
    let folder = Folder::with(&[
        (
            "wide.ll",
            "define <8 x float> @twice(<8 x float> %x) { %sum = fadd <8 x float> %x, %x ret <8 x float> %sum }",
        ),
        (
            "include.c",
            "__asm__(\".data; blob: .incbin \\\"blob\\\", 1, 3; .byte 0; .text\"); extern char blob[];
            int puts(const char *); int main(void) { puts(blob); }",
        ),
        ("feature.c", "__asm__(\"swap: casal x0, x1, [x2]\");"),
        ("intel.c", "__asm__(\"one: mov eax, 1\");"),
    ]);
    assert_has(&folder.succeeds(&format!("gisel cc {X86} -w -O2 -mavx2 -S wide.ll -o -")), "ymm0");
    assert_eq!(folder.succeeds("mkdir in; echo stuff >in/blob; gisel cc -Iin include.c 2>&1; ./a.out"), "tuf\n");
    assert_has(&folder.fails("gisel cc -c include.c"), "there is no file 'blob'");
    folder.succeeds(&format!("gisel cc {ARM} -march=armv8.1-a -c feature.c"));
    assert_has(
        &folder.succeeds(&format!("gisel cc {X86} -masm=intel -c -xc - -o a.o <intel.c; objdump -d a.o")),
        "$0x1,%eax",
    );
}

#[test]
fn profilers_are_called_and_entries_can_be_patched() {
    assert_object(&format!("{X86} -pg"), CALL, &["PLT32 mcount"], &["__fentry__"]);
    assert_object(&format!("{ARM} -pg"), CALL, &["CALL26 _mcount"], &[]);
    assert_object(&format!("{X86} -pg -mfentry"), CALL, &["<call>: 0: e8", "__fentry__"], &["mcount"]);
    let hooks = ["__cyg_profile_func_enter", "__cyg_profile_func_exit"];
    assert_object("-finstrument-functions-after-inlining", CALL, &hooks, &[]);
    let listed = "__patchable_function_entries PROGBITS";
    let after_mark = format!("{X86} -fcf-protection -fpatchable-function-entry=2");
    assert_object(&after_mark, CALL, &["endbr64 4: 90 nop 5: 90 nop 6:", listed, "WAL", ".text + 4"], &[]);
    assert_object(
        &format!("{X86} -fpatchable-function-entry=3,2"),
        CALL,
        &["<call>: 10: 90 nop 11:", ".text + e"],
        &[],
    );
    assert_object(&format!("{ARM} -fpatchable-function-entry=2,1"), CALL, &["<call>: 4: d503201f nop", listed], &[]);
    let source = "__attribute__((noinline)) int leaf(int x) { volatile int y = x; return y; }
        int main(void) { return leaf(1) + leaf(2) + leaf(3) != 6; }";
    let line = "gisel cc -O2 -pg a.c; ./a.out; gprof -bq | grep -c ' 3  *leaf'";
    assert_eq!(Folder::with(&[("a.c", source)]).succeeds(line), "1\n");
}

#[test]
fn registers_are_cleared_before_a_return() {
    let source = "int sum(int a, int b) { return a + b; }";
    let check = |target, choice, wanted: &[&str], unwanted: &[&str]| {
        assert_object(&format!("{target} -fzero-call-used-regs={choice}"), source, wanted, unwanted);
    };
    check(X86, "used-gpr", &["xorl %edi, %edi", "xorl %esi, %esi"], &["%eax, %eax", "%r8d", "xmm"]);
    check(X86, "all-arg", &["xorl %r9d, %r9d", "xorps %xmm7, %xmm7"], &["%r10d", "%xmm8"]);
    check(X86, "all", &["xorl %r11d, %r11d", "xorps %xmm15, %xmm15", "fldz"], &["%eax, %eax", "%ebx"]);
    check(ARM, "used", &["w1, #0x0"], &["w0, #0x0", "w2, #0x0"]);
    check(ARM, "all", &["w17, #0x0", "fmov d31, xzr"], &["w19", "d8,"]);
}

#[test]
fn general_registers_are_enough_for_integers() {
    let source = "struct Big { long words[12]; }; void list(__builtin_va_list);
        void copy(struct Big *to, struct Big *from) { to[0] = *from; to[1] = (struct Big){0}; }
        int count(unsigned long bits) { return __builtin_popcountl(bits); }
        void variadic(int n, ...) { __builtin_va_list l; __builtin_va_start(l, n); list(l); }";
    assert_object(&format!("{X86} -mgeneral-regs-only"), source, &["<variadic>"], &["xmm"]);
    assert_object(&format!("{X86} -mno-sse"), source, &["<variadic>"], &["xmm"]);
    assert_object(&format!("{ARM} -mgeneral-regs-only"), source, &["<variadic>"], &[" q0", " v0", " d0,"]);
    let folder = Folder::with(&[("a.ll", "define double @f(double %x) { %y = fadd double %x, %x ret double %y }")]);
    for flags in ["-march=x86-64 -mattr=-sse", "-march=aarch64 -mattr=-fp-armv8"] {
        assert_has(&folder.fails(&format!("gisel llc {flags} a.ll")), "only general registers");
    }
}

#[test]
fn strict_alignment_splits_only_unaligned_accesses() {
    let flags = format!("{ARM} -mstrict-align");
    let packed =
        "struct __attribute__((packed)) P { long word; }; void f(struct P *to, struct P *from) { *to = *from; }";
    assert_object(&flags, packed, &["ldrb", "strb"], &["ldr x8, [x1]", "str x8, [x0]"]);
    assert_object(&flags, "long f(long *from) { return *from; }", &["ldr x0, [x0]"], &["ldrb"]);
}

#[test]
fn hot_and_cold_functions_have_their_own_sections() {
    let source = "void e(void); __attribute__((cold)) void f(void) { e(); } __attribute__((hot)) void g(void) { e(); }";
    assert_object("", source, &["] .text.unlikely. ", "] .text.hot. "], &[]);
    assert_object("-ffunction-sections", source, &["] .text.unlikely.f ", "] .text.hot.g "], &[]);
}

#[test]
fn the_linker_folds_only_functions_whose_addresses_do_not_matter() {
    let source = "#define TWIN(name, n) __attribute__((noinline)) int name(int x) { return x * n + 3; }
        TWIN(a, 77) TWIN(b, 77) static TWIN(c, 99) static TWIN(d, 99)
        int (*volatile first)(int) = c, (*volatile second)(int) = d;
        int main(int n, char **v) { return a(n) == b(n + 1) || first == second; }";
    let line = "gisel cc -O2 -ffunction-sections -fuse-ld=lld -Wl,--icf=safe,--print-icf-sections a.c; ./a.out";
    assert_has(&Folder::with(&[("a.c", source)]).succeeds(line), "(.text.b)");
}

#[test]
fn bitcode_among_the_inputs_of_a_link_is_compiled() {
    let folder = Folder::with(&[
        ("a.c", "int a(void) { return 1; }"),
        ("b.c", "int b(void) { return 2; }"),
        ("main.c", "int a(void), b(void); int main(void) { return a() + b() != 3; }"),
    ]);
    folder.succeeds(
        "clang-22 -O2 -flto -c a.c; clang-22 -O2 -flto=thin -c b.c; llvm-ar-22 rc libb.a b.o
         gisel cc -O2 -flto main.c a.o -L. -lb; ./a.out; gisel cc -static main.c a.o libb.a; ./a.out",
    );
}
