//! The same output and the same verdicts as `llvm-tblgen-22`.

use crate::{OPERATORS, STATEMENTS, errors, printed, write_file};
use gisel_tablegen::Loader;
use std::path::Path;
use std::process::Command;

/// From the package `llvm-22-dev`.
const LLVM_INCLUDES: &str = "/usr/include/llvm-22";

fn llvm_tblgen(action: &str, file: &Path) -> Option<String> {
    let output = Command::new("llvm-tblgen-22").args([action, "-I", LLVM_INCLUDES]).arg(file).output();
    let output = output.expect("llvm-tblgen-22 should be installed");
    output.status.success().then(|| String::from_utf8(output.stdout).unwrap())
}

fn assert_same_output(file: &Path) {
    let records = Loader::new().include_dir(LLVM_INCLUDES).load_file(file).unwrap();
    let mut json = Vec::new();
    records.dump_json(&mut json).unwrap();
    for (action, ours) in [("-print-records", printed(&records)), ("-dump-json", String::from_utf8(json).unwrap())] {
        let theirs = llvm_tblgen(action, file).expect("LLVM should accept the file");
        for (ours, theirs) in ours.split(['\n', '}']).zip(theirs.split(['\n', '}'])) {
            assert_eq!(ours, theirs, "{action} {}", file.display());
        }
        assert!(ours == theirs, "{action} {}", file.display());
    }
}

#[test]
fn every_operator_and_statement() {
    assert_same_output(&write_file("operators.td", OPERATORS));
    assert_same_output(&write_file("statements.td", STATEMENTS));
}

#[test]
fn llvms_own_target_description_classes() {
    assert_same_output(&Path::new(LLVM_INCLUDES).join("llvm/Target/Target.td"));
}

#[test]
fn corners_where_the_order_of_evaluation_shows() {
    let corners = [
        // A default sees the def that its parameter hides.
        "class C; def c : C; class D<C c = c> { C X = c; } def E : D;",
        // A base multiclass gets the integer 0, not the bit, and so a second instance.
        "class C<bit b>; multiclass M<bit b> { def a { C c = C<b>; } } multiclass N : M<0>; defm X : M<0>; defm Y : N;",
        "multiclass M { def a; } foreach i = [1, 2] in defm : M;",
        // Variables are substituted by name, so an inner loop captures an outer one's variable.
        "multiclass M<int n, list<int> l> { foreach i = l in def _#i { int N = n; } }
         foreach i = [7] in defm A : M<i, [1, 2]>;",
        "class C { int N = 1; } class D { int N = 2; string S = \"\"; } def A : C, D; def B : D, C;",
        "class C<string s> { int Known = !exists<C>(s); } def A : C<\"A\">; def B : C<\"Z\">; def Z : C<\"B\">;",
        "def A { bits<70> Wide = -2; bits<0> None = 0; bits<65> One = 1; int N = One; }",
    ];
    for (index, text) in corners.into_iter().enumerate() {
        assert_same_output(&write_file(&format!("corner{index}.td"), text));
    }
}

#[test]
fn what_is_refused_here_is_refused_there() {
    for (marked, _) in errors::WRONG {
        assert_eq!(llvm_tblgen("-null-backend", &write_file("wrong.td", &marked.replace('^', ""))), None, "{marked}");
    }
}
