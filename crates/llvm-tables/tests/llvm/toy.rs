//! What must hold for the test target.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use gisel_llvm_tables::SelectorOptions;
use regex_lite::Regex;

use crate::subject::*;

#[test]
fn uses_every_check_and_action() {
    let header =
        fs::read_to_string(format!("{}/llvm/CodeGen/GlobalISel/GIMatchTableExecutor.h", *LLVM_INCLUDE)).unwrap();
    let covered = selector(SelectorOptions { coverage: true, ..SelectorOptions::default() });
    let tables = [&PLAIN.ours, &OPTIMIZED.ours, &COMBINER.ours, &covered];
    let declared = Regex::new(r"(?m)^  (GI[MR]_\w+),").unwrap();
    let declared = declared.captures_iter(&header).map(|name| name.get(1).unwrap().as_str());
    let unused: Vec<_> =
        declared.filter(|name| !tables.iter().any(|table| table.text.contains(&format!("{name},")))).collect();
    // Nothing in a `.td` file makes llvm-tblgen write these either.
    let unreachable = [
        "GIM_CheckMemorySizeGreaterThanLLT",
        "GIM_CheckAllSameOperand",
        "GIM_CheckAllSameOperandIgnoreCopies",
        "GIR_EraseFromParent",
    ];
    assert_eq!(unused, unreachable);
}

#[test]
fn generated_files_compile_against_llvms_headers() {
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("Selector.inc"), &OPTIMIZED.ours.text).unwrap();
    fs::write(dir.path().join("Combiner.inc"), &COMBINER.ours.text).unwrap();
    fs::write(dir.path().join("Instructions.inc"), &*INSTRUCTION_INFO).unwrap();
    llvm_tblgen(&["-gen-register-info", "-o", dir.path().join("Registers.inc").to_str().unwrap()]);
    let mut clang = Command::new("clang++-22");
    clang.args(["-std=c++17", "-fsyntax-only", "-Wall", "-Werror", "-isystem", &LLVM_INCLUDE, "-I"]).arg(dir.path());
    output_of(clang.arg(format!("{TOY_DIR}/Toy.cpp")));
}

#[test]
fn works_without_the_numbers_of_opcodes() {
    let table = selector(SelectorOptions { optimize: true, ..SelectorOptions::default() });
    assert!(!table.text.contains("GIM_SwitchOpcode"));
    let rules = |table: &crate::generated::Generated| -> BTreeSet<_> {
        table.rules().into_iter().map(|rule| (rule.checks, rule.actions)).collect()
    };
    assert_eq!(rules(&table), rules(&OPTIMIZED.ours));
}

#[test]
fn reports_what_it_skips_and_what_is_hidden() {
    let options = SelectorOptions { report: true, ..SelectorOptions::default() };
    let report = gisel_llvm_tables::selector(&RECORDS, options).unwrap().report.unwrap();
    for skipped in &report.skipped {
        assert_eq!(skipped.record.name().replace('_', "-"), skipped.reason.code());
    }
    assert_eq!(report.skipped.len(), 15);
    let hidden: Vec<_> = report.hidden.iter().map(|hidden| (hidden.record.name(), hidden.by_record.name())).collect();
    assert_eq!(hidden, [("hidden", "hides"); 2]);

    let opaque = report.skipped.iter().find(|skipped| skipped.subject == "opaque").unwrap().warning().to_string();
    assert!(
        opaque.contains("Skipped.td:4:5: warning: Skipped pattern: no generic opcode stands for 'opaque'"),
        "{opaque}"
    );
    assert!(opaque.contains("GINodeEquiv<G_..., opaque>"), "{opaque}");

    let json: serde_json::Value = serde_json::from_str(&report.to_json()).unwrap();
    assert_eq!(json["rules"], PLAIN.llvms.rules().len());
    assert_eq!(json["summary"].as_array().unwrap().len(), 15);
    assert_eq!(json["hidden"][0]["by"]["record"]["name"], "hides");
    assert!(report.summary().contains("of which 2 can never fire; 15 patterns skipped"));
}
