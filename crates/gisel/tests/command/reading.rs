//! IR at the edge of what LLVM takes. `llvm-as` says which side each case is on.

use crate::{Folder, assert_has};

/// Text that LLVM's printer would never write.
const ODD_TEXT: &[&str] = &[
    "define <8x i8> @f(<8 x i8>%a) { ret <8x i8> %a } @a = global [2x[1x i8]] zeroinitializer",
    "@a = global <2 x i16> <i16-1, i16 1> @b = global double-1.5e+3 @c = global {float,i8} {float 1.,i8 u0xF}",
    "define void @f() { %a = alloca [u0x20 x i8], align u0x10 ret void }",
    "@a = global fp128 0xL01 @b = global x86_fp80 0xK00001 @c = global fp128 0xL00000000000000003fff00000000000000",
    "define i8 @f(ptr %p) { load i8, ptr %p br label %2 load i8, ptr %p br i1 true, label %4, label %5 ret i8 %1 ret i8 %3 }",
    "define i32 @f(i32) { add i32 %0, 1 call i32 @f(i32 %2) br label %4 phi i32 [%3, %1] ret i32 %5ret i32 1 }",
    "define void @f() { br label %$a $a: br label %-1 -1: br label %.b .b: br label %i8 i8: ret void }",
    "@\"\" = global i8 1 @\"\" = global ptr @0 define i8 @\"\"(i8) { %\"\" = load i8, ptr @1 ret i8 %2 }",
    "@a = addrspace(\"G\") global i8 1 @b = alias i8, addrspacecast (ptr @a to ptr addrspace(3))",
    "@a = global <2 x i32> bitcast (i64 -2 to <2 x i32>) @b = global i16 bitcast (<2 x i8> <i8 1, i8 2> to i16)",
    "declare spir_func void @a() declare riscv_vls_cc(64) void @b() declare <2 x ppc_fp128> @c()",
    "!\\61b = !{!0} !0 = !{}",
    "define void @f(i1 %c) { br i1 %c, label %a, label %a a: ret void uselistorder label %a, {1, 0} }",
    "declare i32 @llvm.ctlz.i32(i32) define i32 @f(i32 %x) { %n = call i32 @llvm.ctlz.i32(i32 %x) ret i32 %n }",
    "declare void @llvm.memset.p0.i64(ptr, i8, i64, i32, i1)
     define void @f(ptr %p) { call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 9, i32 1, i1 false) ret void }",
];

#[test]
fn odd_text_gives_the_code_of_its_bitcode() {
    for text in ODD_TEXT {
        Folder::with(&[("in.ll", text)]).succeeds(
            "code() { gisel llc -O0 -verify-machineinstrs | sed '/[.]file/d; s/[.]L[0-9]*_/.L/'; }
             set -o pipefail; llvm-as-22 <in.ll | code >expected; code <in.ll | diff - expected >&2",
        );
    }
}

const PROLOGUE: &str = "declare i32 @g() define i32 @f(i1 %c, i32 %x) personality ptr @g {";

/// Bodies in which the last line uses a value that is not always defined there.
const NOT_DOMINATED: &[&str] = &[
    "\n%a = freeze i32 %b %b = freeze i32 %a ret i32 %b",
    "\n%a = add i32 %a, 1 ret i32 %a",
    "\n%a = bitcast i32 %a to i32 ret i32 %a",
    "\n%a = insertvalue {i32, i32} %a, i32 1, 0 %b = extractvalue {i32, i32} %a, 1 ret i32 %b",
    "br i1 %c, label %one, label %two one: %a = add i32 %x, 1 br label %two two:\nret i32 %a",
    "br i1 %c, label %one, label %two two:\nret i32 %a one: %a = add i32 %x, 1 br label %two",
    "br label %two dead: %a = add i32 %x, 1 br label %two two:\nret i32 %a",
    "e: br i1 %c, label %one, label %two one: %a = add i32 %x, 1 br label %two two:\n%p = phi i32 [%a, %e], [%a, %one] ret i32 %p",
    "br i1 %c, label %one, label %two one: %a = call {i8, i8} @g() br label %two two:\ncall i32 @g({i8, i8} %a) ret i32 0",
    "%a = invoke i32 @g() to label %ok unwind label %pad ok: ret i32 %a pad: landingpad {ptr, i32} cleanup\nret i32 %a",
];

#[test]
fn a_use_that_its_definition_does_not_dominate_is_an_error() {
    for body in NOT_DOMINATED {
        let folder = Folder::with(&[("in.ll", &format!("{PROLOGUE} {body} }}"))]);
        folder.succeeds("! llvm-as-22 in.ll 2>/dev/null && llvm-as-22 -disable-verify in.ll");
        assert_has(&folder.fails("gisel llc -O0 in.ll"), "2:1: an instruction uses a value that is not defined");
        assert_has(&folder.fails("gisel llc -O2 in.bc"), "is not defined on every path");
    }
}

#[test]
fn types_and_aliases_that_hold_themselves_are_errors() {
    for (text, message) in [
        ("%a = type {%b} %b = type [2 x %a]", "types nested"),
        ("@a = alias i8, ptr @b @b = alias i8, getelementptr (i8, ptr @a, i64 1)", "aliases form a cycle"),
        ("@a = ifunc void (), ptr @b @b = alias ptr (), ptr @a", "must be a defined function"),
    ] {
        assert_has(&Folder::with(&[("in.ll", text)]).fails("gisel llc in.ll"), message);
    }
}

#[test]
fn code_that_never_runs_may_hold_cycles() {
    let body = "e: br label %end
        dead: %a = freeze i32 %b %b = add i32 %a, %late %s = bitcast i32 %s to i32 br i1 %c, label %dead, label %end
        end: %p = phi i32 [%x, %e], [%s, %dead] br label %last
        out: ret i32 %late
        last: %late = add i32 %p, 1 br label %out";
    Folder::with(&[("in.ll", &format!("{PROLOGUE} {body} }}"))]).succeeds(
        "llvm-as-22 in.ll; for input in in.ll in.bc; do for level in 0 2; do
           gisel llc -O$level -verify-machineinstrs $input; done; done",
    );
}

#[test]
fn a_long_chain_of_insertions_is_not_copied_at_each_step() {
    const LENGTH: usize = 8000;
    let ty = format!("[{LENGTH} x i32]");
    let step = |index| format!("%v{} = insertvalue {ty} %v{index}, i32 %x, {index}\n", index + 1);
    let steps: String = (0..LENGTH).map(step).collect();
    let text = format!(
        "define void @f(ptr %p, i32 %x) {{ %v0 = freeze {ty} poison {steps} store {ty} %v{LENGTH}, ptr %p ret void }}"
    );
    let stores =
        Folder::with(&[("in.ll", &text)]).succeeds("gisel llc -stop-after=irtranslator in.ll -o - | grep -c G_STORE");
    assert_eq!(stores, format!("{LENGTH}\n"));
}
