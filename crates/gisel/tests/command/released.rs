//! What users have from release 0.1.0 keeps working: the files that it wrote, and the names in its manual.
//!
//! The files in `tests/stored` are as that release wrote and read them, and never change.

use gisel::{Compiler, FramePointer, OptLevel, Options, RelocationModel, Symbols};

use crate::support::{TARGETS, link_and_run, llc, output_of};
use crate::{EXAMPLE, EXAMPLE_PRINTS, Folder, assert_has};

const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored");

const SCALED_DIFFERENCE: &str = "define i32 @f(i32 %x, i32 %y) {
  %either = or i32 %x, %y
  %both = and i32 %x, %y
  %difference = sub i32 %either, %both
  %scaled = mul i32 %difference, 8
  ret i32 %scaled
}";

#[test]
fn stored_mir_resumes_and_runs() {
    let folder = Folder::with(&[]);
    let object = folder.path("program.o");
    for target in TARGETS {
        for pass in ["irtranslator", "legalizer", "instruction-select", "regalloc"] {
            for level in ["-O0", "-O2"] {
                let mut resume = llc(target, level);
                resume.arg(format!("-start-after={pass}")).arg(format!("{STORED}/{target}-{pass}.mir"));
                let printed = output_of(resume.args(["-filetype=obj", "-o"]).arg(&object))
                    .and_then(|_| link_and_run(target, "gcc", &[object.as_ref(), "-no-pie".as_ref()], folder.0.path()));
                assert_eq!(printed.as_deref(), Ok(EXAMPLE_PRINTS), "{target}-{pass}.mir at {level}");
            }
        }
    }
}

#[test]
fn stored_rules_load_fire_and_are_proved() {
    let folder = Folder::with(&[("f.ll", SCALED_DIFFERENCE), ("rules.td", include_str!("../stored/rules.td"))]);
    let firings = folder.succeeds("gisel explain --rules rules.td f.ll");
    assert_has(&firings, "or_minus_and at rules.td:3");
    assert_has(&firings, "times_power_of_two at rules.td:4");
    assert_has(&folder.succeeds("gisel prove --max-width 8 rules.td"), "2 proved");
}

/// Stopping after a pass and starting after it together run each pass once.
/// MIR text numbers blocks in the order of their layout, so labels are compared by where each first appears.
fn with_labels_in_order(assembly: &str) -> String {
    let mut pieces = assembly.split(".L");
    let (mut text, mut labels) = (pieces.next().unwrap().to_owned(), Vec::new());
    for piece in pieces {
        let (label, rest) = piece.split_at(piece.find(|c: char| !c.is_ascii_digit() && c != '_').unwrap());
        if !labels.contains(&label) {
            labels.push(label);
        }
        text += &format!(".L{}{rest}", labels.iter().position(|&known| known == label).unwrap());
    }
    text
}

#[test]
fn each_pass_name_splits_the_pipeline() {
    let folder = Folder::with(&[("primes.ll", EXAMPLE)]);
    let passes = [
        ("irtranslator", "-O2"),
        ("share-slots", "-O2"),
        ("stack-protector", "-O2"),
        ("quick-combiner", "-O0"),
        ("prelegalizer-combiner", "-O2"),
        ("aarch64-prelegalizer-combiner", "-O2 -mtriple=aarch64-linux-gnu"),
        ("x86-prelegalizer-combiner", "-O2 -mtriple=x86_64-linux-gnu"),
        ("shape-code", "-O2"),
        ("lower-switches", "-O2"),
        ("promote-locals", "-O0"),
        ("legalizer", "-O2"),
        ("postlegalizer-combiner", "-O2"),
        ("regbankselect", "-O2"),
        ("instruction-select", "-O2"),
        ("move-code", "-O2"),
        ("regalloc", "-O2"),
        ("block-placement", "-O2"),
    ];
    for (pass, flags) in passes {
        let llc = format!("gisel llc {flags} -verify-machineinstrs");
        let whole = folder.succeeds(&format!("{llc} primes.ll -o -"));
        folder.succeeds(&format!("{llc} --exact-types -stop-after={pass} primes.ll -o half.mir"));
        let resumed = folder.succeeds(&format!("{llc} -start-after={pass} half.mir -o -"));
        assert_eq!(with_labels_in_order(&resumed), with_labels_in_order(&whole), "{pass}");
    }
    folder.succeeds("gisel llc -stop-after=instruction-select primes.ll -o selected.mir");
    assert_eq!(
        folder.succeeds("gisel llc -run-pass=move-code selected.mir -o -"),
        folder.succeeds("gisel llc -stop-after=move-code primes.ll -o -")
    );
}

const MODULE: &str = "@count = dso_local global i32 1
declare void @other()
define dso_local i32 @leaf(i32 %x, i32 %y) {
  %not = xor i32 %x, -1
  %and = and i32 %not, %y
  ret i32 %and
}
define ptr @caller() {
  call void @other()
  ret ptr @leaf
}";

#[test]
fn each_flag_of_llc_has_its_effect() {
    let folder = Folder::with(&[("in.ll", MODULE), ("f.ll", SCALED_DIFFERENCE)]);
    let compile = |flags: &str| folder.succeeds(&format!("gisel llc -mtriple=x86_64-linux-gnu {flags} - -o - <in.ll"));
    let plain = compile("");
    for defaults in ["-O1", "-O2", "-O3", "-filetype=asm", "-relocation-model=static", "-frame-pointer=none", "-j 2"] {
        assert_eq!(compile(defaults), plain, "{defaults}");
    }
    for (flag, sign, count) in [
        ("-mcpu=haswell", "andn", 1),
        ("-mattr=+bmi", "andn", 1),
        ("-relocation-model=pic", ".L.leaf$local(%rip)", 1),
        ("-function-sections", ".section .text.leaf", 1),
        ("-data-sections", ".section .data.count", 1),
        ("-frame-pointer=non-leaf", "%rsp, %rbp", 1),
        ("-frame-pointer=all", "%rsp, %rbp", 2),
    ] {
        let count_in = |text: &str| text.replace('\t', " ").matches(sign).count();
        assert_eq!([&plain, &compile(flag)].map(|text| count_in(text)), [0, count], "{flag}");
        assert_eq!(compile(&format!("-{flag}")), compile(flag));
    }
    let combined = |flags| folder.succeeds(&format!("gisel llc {flags} -stop-after=prelegalizer-combiner f.ll -o -"));
    assert!(!combined("").contains("G_MUL"));
    assert_has(&combined("-disable-rule mul_power_of_two"), "G_MUL");
    assert_has(&folder.succeeds("gisel help llc"), "--disable-rule");
}

#[test]
fn the_library_has_each_option_of_the_command() {
    let folder = Folder::with(&[("in.ll", &format!("{MODULE}\n{SCALED_DIFFERENCE}"))]);
    let options = Options::new()
        .opt_level(OptLevel::O2)
        .triple("x86_64-linux-gnu")
        .cpu("haswell")
        .features("-bmi")
        .relocation_model(RelocationModel::Static)
        .frame_pointer(FramePointer::NonLeaf)
        .function_sections(true)
        .data_sections(true)
        .threads(1)
        .verify(true);
    let llc = "gisel llc -mtriple=x86_64-linux-gnu -mcpu=haswell -mattr=-bmi -frame-pointer=non-leaf \
        -function-sections -data-sections <in.ll";
    let (mut compiler, module) = (Compiler::new(options), folder.read("in.ll"));
    assert_eq!(compiler.assembly(&module).unwrap(), folder.succeeds(llc));
    folder.succeeds(&format!("{llc} -filetype=obj -o out.o"));
    assert_eq!(compiler.object(&module).unwrap(), folder.read("out.o"));
}

#[test]
fn loaded_code_calls_the_host_and_its_libraries() {
    extern "C" fn square(x: i64) -> i64 {
        x * x
    }
    let ir = b"declare i64 @square(i64)
        declare i64 @one()
        define i64 @square_plus_one(i64 %x) {
          %square = call i64 @square(i64 %x)
          %one = call i64 @one()
          %sum = add i64 %square, %one
          ret i64 %sum
        }";
    let folder = Folder::with(&[("one.c", "long one(void) { return 1; }")]);
    folder.succeeds("cc -shared one.c -o one.so");
    let mut symbols = Symbols::new();
    symbols.define("square", square as *const _);
    // SAFETY: neither the library nor the module has constructors, and the function has this type.
    unsafe {
        symbols.open_library(folder.path("one.so")).unwrap();
        let loaded = Compiler::new(Options::new().opt_level(OptLevel::O0)).load(ir, &symbols).unwrap();
        let function: extern "C" fn(i64) -> i64 = loaded.function("square_plus_one").unwrap();
        assert_eq!(function(7), 50);
    }
}
