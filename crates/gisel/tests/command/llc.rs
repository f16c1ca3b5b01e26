use crate::support::TARGETS;
use crate::{EXAMPLE, EXAMPLE_PRINTS, Folder, assert_has};

#[test]
fn the_example_links_and_runs() {
    let folder = Folder::with(&[("primes.ll", EXAMPLE)]);
    let object = "gisel llc -filetype=obj -relocation-model=pic primes.ll; cc primes.o; ./a.out";
    assert_eq!(folder.succeeds(object), EXAMPLE_PRINTS);
    let through_link = "ln -s $(which gisel) llc; ./llc -O0 <primes.ll | cc -no-pie -x assembler -; ./a.out";
    assert_eq!(folder.succeeds(through_link), EXAMPLE_PRINTS);
}

#[test]
fn failures_leave_the_output_as_it_was() {
    let unsupported = "declare i32 @llvm.wasm.memory.size.i32(i32)
        define i32 @pages() {\n %n = call i32 @llvm.wasm.memory.size.i32(i32 0)\n ret i32 %n\n}";
    let folder = Folder::with(&[
        ("primes.ll", EXAMPLE),
        ("syntax.ll", "define void @f() {\n  ret 3 4\n}"),
        ("unsupported.ll", unsupported),
        ("out.o", "before"),
    ]);
    folder.succeeds("llvm-as-22 primes.ll; head -c 1200 primes.bc >cut.bc");
    let before = folder.names();
    for (arguments, cause) in [
        ("cut.bc", "cut.bc"),
        ("syntax.ll", "2:7"),
        ("unsupported.ll", "llvm.wasm.memory.size"),
        ("missing.ll", "cannot read missing.ll"),
        ("primes.ll -mtriple=riscv64-linux-gnu", "riscv64-linux-gnu"),
        ("primes.ll -mtriple=x86_64-apple-darwin", "x86_64-apple-darwin"),
        ("primes.ll -mcpu=abacus", "unknown processor 'abacus'"),
        ("primes.ll -run-pass=polish", "the passes are"),
    ] {
        assert_has(&folder.fails(&format!("gisel llc -filetype=obj {arguments} -o out.o")), cause);
        assert_eq!((folder.read("out.o"), folder.names()), (b"before".to_vec(), before.clone()));
    }
}

#[test]
fn a_huge_alignment_is_kept_without_padding_the_object() {
    let module = r#"@first = constant i32 1
        @number = constant i32 2, align 16777216
        @one = unnamed_addr constant [2 x i8] c"1\00", align 16777216
        @two = unnamed_addr constant [2 x i8] c"2\00", align 16777216
        define i32 @main() { ret i32 0 }
        define void @code() align 16777216 { ret void }"#;
    let folder = Folder::with(&[("aligned.ll", module)]);
    let symbols = folder.succeeds("gisel llc -filetype=obj aligned.ll; cc -no-pie aligned.o; ./a.out; nm -P a.out");
    assert!(folder.read("aligned.o").len() < 1 << 16);
    for name in ["number ", "one ", "two ", "code "] {
        let line = symbols.lines().find(|line| line.starts_with(name)).unwrap();
        assert!(line.split(' ').nth(2).unwrap().ends_with("000000"), "{line}");
    }
}

#[test]
fn a_write_that_is_cut_short_leaves_nothing() {
    let module = format!("@big = global [9000 x i8] c\"{}\"", "x".repeat(9000));
    let folder = Folder::with(&[("big.ll", &module), ("out.o", "before")]);
    let compile = "ulimit -c 0 -f 1; gisel llc -filetype=obj big.ll -o out.o";
    // With the signal ignored, the write fails as on a full disk. Without, the signal kills the process.
    assert_has(&folder.fails(&format!("trap '' XFSZ; {compile}")), "cannot write out.o");
    assert!(!folder.shell(compile).output().unwrap().status.success());
    assert_eq!((folder.read("out.o"), folder.names()), (b"before".to_vec(), vec!["big.ll".into(), "out.o".into()]));
    assert_has(&folder.fails("gisel llc big.ll -o /dev/full"), "No space left");
}

#[test]
fn output_depends_on_neither_threads_nor_input_form() {
    let function = |nth: usize| {
        let cases: String = (0..nth % 9).map(|case| format!("case {case}: x = x * {nth} / (y + {case}.5); ")).collect();
        format!("double f{nth}(int n, double x, double y) {{ while (n--) switch (n) {{ {cases} }} return x; }}\n")
    };
    let folder = Folder::with(&[("many.c", &(0..60).map(function).collect::<String>())]);
    for (target, level) in TARGETS.into_iter().flat_map(|target| [(target, "-O0"), (target, "-O2")]) {
        folder.succeeds(&format!(
            "clang-22 --target={target}-linux-gnu {level} -w -c -emit-llvm many.c; llvm-dis-22 many.bc
            compile='gisel llc {level} -filetype=obj -relocation-model=pic'
            $compile -j1 many.bc -o 1.o; $compile -j8 many.bc -o 8.o; $compile -j3 many.ll -o text.o
            cmp 1.o 8.o; cmp 1.o text.o"
        ));
    }
}

#[test]
fn compilation_can_stop_after_any_pass_and_go_on_from_mir() {
    let folder = Folder::with(&[("primes.ll", EXAMPLE)]);
    for pass in
        ["irtranslator", "prelegalizer-combiner", "legalizer", "regbankselect", "instruction-select", "regalloc"]
    {
        let line = format!(
            "gisel llc -exact-types -stop-after={pass} primes.ll -o primes.mir
            gisel llc -verify-machineinstrs -start-after={pass} -filetype=obj primes.mir; cc -no-pie primes.o; ./a.out"
        );
        assert_eq!(folder.succeeds(&line), EXAMPLE_PRINTS);
    }
}

#[test]
fn floats_stay_strict_through_mir() {
    let source = r#"define void @f() strictfp {
      call float @llvm.experimental.constrained.fdiv(float 1.0, float 0.0, metadata !"round.dynamic", metadata !"fpexcept.strict")
      ret void
    }"#;
    let folder = Folder::with(&[("f.ll", source)]);
    folder.succeeds("gisel llc -stop-after=irtranslator f.ll -o f.mir");
    assert_has(&folder.succeeds("gisel llc -O2 -start-after=irtranslator f.mir -o -"), "div");
}

#[test]
fn reports_name_the_passes() {
    let folder = Folder::with(&[("primes.ll", EXAMPLE)]);
    assert_has(&folder.succeeds("gisel llc -filetype=null -time-passes primes.ll 2>&1"), "%  regalloc");
    assert_has(&folder.succeeds("gisel llc -filetype=null -print-after-all primes.ll 2>&1"), "# After legalizer");
    assert_eq!(folder.names(), ["primes.ll"]);
}

#[test]
fn every_help_has_examples() {
    let folder = Folder::with(&[]);
    for subcommand in ["", "llc", "run", "cc", "c++", "tblgen", "prove", "explain"] {
        assert_has(&folder.succeeds(&format!("gisel {subcommand} --help")), "Examples:");
    }
}

#[test]
fn files_give_the_same_code_however_they_were_saved() {
    let source = EXAMPLE.replace("@main", "@\"größte zahl\"");
    let folder = Folder::with(&[("plain.ll", &source)]);
    folder.succeeds("gisel llc plain.ll -stop-after=irtranslator -o plain.mir");
    for extension in ["ll", "mir"] {
        let text = String::from_utf8(folder.read(&format!("plain.{extension}"))).unwrap();
        let expected = folder.succeeds(&format!("gisel llc plain.{extension} -o -"));
        assert_has(&expected, "größte zahl");
        for saved in [text.replace('\n', "\r\n"), text.trim_end().into(), format!("\u{feff}{text}")] {
            std::fs::write(folder.path(&format!("é 1.{extension}")), saved).unwrap();
            assert_eq!(folder.succeeds(&format!("gisel llc 'é 1.{extension}' -o -")), expected);
        }
    }
    assert_has(&folder.fails("tr '\\n' '\\r' <plain.mir >old.mir; gisel llc old.mir"), "CR alone");
}

#[test]
fn typed_pointers_are_read_as_opaque() {
    let typed =
        "define i32 @f(i32* %p) {\n %q = getelementptr i32, i32* %p, i64 1\n %v = load i32, i32* %q\n ret i32 %v\n}";
    let folder = Folder::with(&[("typed.ll", typed), ("opaque.ll", &typed.replace("i32*", "ptr"))]);
    assert_eq!(folder.succeeds("gisel llc <typed.ll"), folder.succeeds("gisel llc <opaque.ll"));
}

#[test]
fn flags_that_scripts_pass_to_llc_are_taken() {
    let folder = Folder::with(&[("a.ll", "module asm \"mov eax, 1\""), ("b.ll", "define i32 @f() { ret i32 7 }")]);
    assert_has(&folder.succeeds("gisel llc -march=x86-64 -code-model=small -x86-asm-syntax=att b.ll -o -"), "%eax");
    assert_has(&folder.succeeds("gisel llc -mtriple=x86_64-linux-gnu -march=arm64 b.ll -o -"), "w0");
    let intel = "gisel llc -march=x86-64 -x86-asm-syntax=intel a.ll";
    assert_has(&folder.succeeds(&format!("{intel} -filetype=obj -addrsig; llvm-objdump-22 -dh a.o")), ".llvm_addrsig");
    assert_has(&folder.succeeds("gisel llc -march=x86-64 -x86-asm-syntax=intel b.ll -o -"), "mov\teax, 7");
}
